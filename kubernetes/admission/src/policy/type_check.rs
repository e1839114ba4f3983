//! What a policy's `status.typeChecking` would say, and what it would pass over.

use std::collections::BTreeSet;

use kcel_openapi::CelType;
use kcel_parser::Issues;
use kcel_rules::Catalogue;
use kcel_runtime::Environment;
use kcel_status::{Finding, Path};
use kcel_value::{ScopedMap, Type};

use super::Policy;
use super::typed::{Typed, schema_of};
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

    /// The mistakes that the server does not look for: those outside validations, and those in how
    /// a validation reads a variable. An expression may be meant for only some of the kinds, so a
    /// mistake must be one under all of them.
    pub fn type_advice(
        &self,
        libraries: &Environment,
        catalogue: &Catalogue,
        warnings: &[Finding],
    ) -> Vec<Finding> {
        let kinds = self.typed(libraries, catalogue);
        let has_others = self.constraints.resource_rules.iter().any(|rule| {
            let is_typed = |group: &str, resource: &str| {
                kinds.iter().any(|kind| (&*kind.group, &*kind.resource) == (group, resource))
            };
            // A rule pairs each of its groups with each resource, though most pairs do not exist.
            let is_known =
                |resource: &String| rule.api_groups.iter().any(|it| is_typed(it, resource));
            rule.api_groups.iter().any(|it| it == "*") || !rule.resources.iter().all(is_known)
        });
        let is_new = |path: &Path| !has_others && warnings.iter().all(|it| it.path() != path);
        let advice = self.expressions().filter(|it| is_new(&it.path)).filter_map(|expression| {
            let each = kinds.iter().map(|kind| kind.check(expression).err());
            let each: Vec<Issues> = each.collect::<Option<_>>()?;
            let mut common = Issues::new(expression.text.as_str().into());
            for issue in each.first()?.iter() {
                if each.iter().all(|all| all.iter().any(|other| other.span == issue.span)) {
                    common.push(issue.clone());
                }
            }
            let names: Vec<&str> = kinds.iter().map(|kind| &*kind.name).collect();
            let (path, first) = (&expression.path, &common.iter().next()?.message);
            let text = format!("{path}: {}: {first}", names.join(", "));
            let finding =
                Finding { code: "policy-types", text, ..Finding::of_issues(path, &common) };
            Some(
                finding
                    .with_note("the server does not look for this, and meets it only in a request"),
            )
        });
        advice.collect()
    }

    /// Its declarations under each kind that has a schema.
    pub(super) fn typed(&self, libraries: &Environment, catalogue: &Catalogue) -> Vec<Typed> {
        let (params, variables) = (self.param_kind.as_ref(), self.variable_sources());
        Typed::all(&self.constraints, params, &variables, libraries, catalogue)
    }

    pub(super) fn variable_sources(&self) -> Vec<(&str, &str)> {
        self.variables.iter().map(|(name, variable)| (&**name, &*variable.text)).collect()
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

fn type_of(kind: Qualified<'_>, catalogue: &Catalogue) -> Option<Type> {
    Some(CelType::by_path(&schema_of(kind, catalogue)?, true, kind.name)?.ty.clone())
}
