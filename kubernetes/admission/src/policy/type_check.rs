//! What a policy's `status.typeChecking` would say.

use std::collections::BTreeSet;
use std::sync::Arc;

use kcel_openapi::decode::metadata::OBJECT_META;
use kcel_openapi::{CelType, Schema};
use kcel_parser::Issues;
use kcel_rules::Catalogue;
use kcel_runtime::Environment;
use kcel_status::Path;
use kcel_value::{ScopedMap, Type};

use super::Policy;
use crate::attributes::Qualified;
use crate::matching::Criteria;
use kcel_rules::embedded::admission::Scope;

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
    // Every kind is published with these. A CRD's own rules see less of `metadata`.
    let text = Arc::new(Schema { type_name: "string".into(), ..Schema::default() });
    let metadata = Arc::new(OBJECT_META.schema("date-time"));
    let common = [("apiVersion", text.clone()), ("kind", text), ("metadata", metadata)];
    schema.properties.extend(common.map(|(name, schema)| (name.to_owned(), schema)));
    Some(CelType::by_path(&schema, true, kind.name)?.ty.clone())
}
