//! What a policy's `status.typeChecking` would say.

use std::collections::BTreeSet;

use kcel_parser::Issues;
use kcel_runtime::Environment;
use kcel_schema::{Catalogue, CelType, Path, Reader, Schema};
use kcel_value::{ScopedMap, Type};
use serde_json::{Value as Json, json};

use super::Policy;
use super::scope::Scope;
use crate::attributes::Qualified;
use crate::matching::Criteria;

/// An expression that does not fit the schema of a kind that its policy matches.
#[derive(Clone, Debug)]
pub struct TypeWarning {
    pub path: Path,
    /// Such as `apps/v1, Kind=Deployment`.
    pub kind: String,
    pub issues: Issues,
}

impl Policy {
    /// The group and name of each known kind that it names without a wildcard.
    pub fn kinds<'c>(
        &'c self,
        catalogue: &'c Catalogue,
    ) -> impl Iterator<Item = (&'c str, &'c str)> {
        kinds(&self.constraints, catalogue).into_iter().map(|(group, _, kind)| (group, kind))
    }

    /// Checks the expressions against each kind that is named without a wildcard and has a schema.
    ///
    /// As on the server, only validations and their messages are reported; it stops at ten kinds,
    /// and this does not.
    pub fn type_warnings(
        &self,
        libraries: &Environment,
        catalogue: &Catalogue,
    ) -> Vec<TypeWarning> {
        let params = self.param_kind.as_ref().map(|kind| {
            type_of(Qualified::new(&kind.api_version, &kind.kind), catalogue).unwrap_or(Type::Dyn)
        });
        let mut warnings = Vec::new();
        for (group, version, name) in kinds(&self.constraints, catalogue) {
            let Some(object) = type_of(Qualified { group, version, name }, catalogue) else {
                continue;
            };
            let mut scope = Scope {
                object,
                params: params.clone(),
                has_authorizer: true,
                variables: Some(ScopedMap::default()),
            };
            for (name, variable) in &self.variables {
                let checked = scope.environment(libraries).check(&variable.text).ok();
                scope.define(name, checked.as_ref().map(|checked| checked.result_type()));
            }
            let environment = scope.environment(libraries);
            warnings.extend(self.validating().filter_map(|expression| {
                Some(TypeWarning {
                    issues: environment.check(&expression.text).err()?,
                    path: expression.path.clone(),
                    kind: format!("{group}/{version}, Kind={name}"),
                })
            }));
        }
        warnings.sort_by(|a, b| a.path.cmp(&b.path));
        warnings
    }
}

/// Group, version and kind.
pub(super) fn kinds<'c>(
    constraints: &'c Criteria,
    catalogue: &'c Catalogue,
) -> BTreeSet<(&'c str, &'c str, &'c str)> {
    let mut kinds = BTreeSet::new();
    for rule in &constraints.resource_rules {
        let in_groups =
            catalogue.kinds().filter(|(group, _)| rule.api_groups.iter().any(|one| one == group));
        for (group, kind) in in_groups {
            if catalogue
                .definition(group, kind)
                .is_some_and(|one| rule.resources.contains(&one.plural))
            {
                kinds.extend(
                    rule.api_versions.iter().map(|version| (group, version.as_str(), kind)),
                );
            }
        }
    }
    kinds
}

pub(super) fn type_of(kind: Qualified<'_>, catalogue: &Catalogue) -> Option<Type> {
    let versions = &catalogue.definition(kind.group, kind.name)?.versions;
    let mut schema = versions.iter().find(|one| one.name == kind.version)?.schema.clone()?;
    schema.properties.extend(common_fields()?.properties);
    Some(CelType::named(&schema, true, kind.name)?.ty.clone())
}

/// What every kind is published with. A CRD's own rules see less of `metadata` than this.
fn common_fields() -> Option<Schema> {
    let [text, integer, flag] = ["string", "integer", "boolean"].map(|name| json!({"type": name}));
    let time = json!({"type": "string", "format": "date-time"});
    let text_map = json!({"type": "object", "additionalProperties": text});
    let list = |items: &Json| json!({"type": "array", "items": items});
    let object = |texts: &[&str], mut properties: Json| {
        texts.iter().for_each(|&name| properties[name] = text.clone());
        json!({"type": "object", "properties": properties})
    };
    let owner = object(
        &["apiVersion", "kind", "name", "uid"],
        json!({"controller": flag, "blockOwnerDeletion": flag}),
    );
    let manager = object(
        &["manager", "operation", "apiVersion", "fieldsType", "subresource"],
        json!({"time": time, "fieldsV1": {"type": "object"}}),
    );
    let metadata = object(
        &["name", "generateName", "namespace", "selfLink", "uid", "resourceVersion"],
        json!({
            "generation": integer,
            "creationTimestamp": time,
            "deletionTimestamp": time,
            "deletionGracePeriodSeconds": integer,
            "labels": text_map,
            "annotations": text_map,
            "ownerReferences": list(&owner),
            "finalizers": list(&text),
            "managedFields": list(&manager),
        }),
    );
    let common = object(&["apiVersion", "kind"], json!({"metadata": metadata}));
    Reader::new(false).read(&common, &Path::root()).ok()
}
