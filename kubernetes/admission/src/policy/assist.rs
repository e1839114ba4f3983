//! What an editor offers in a policy that is being written.

use kcel_rules::Catalogue;
use kcel_runtime::Environment;
use kcel_value::Type;
use serde_json::Value as Json;

use super::Policy;
use super::spec::Spec;
use super::type_check::{kinds, type_of};
use crate::attributes::Qualified;
use crate::mutate::language::with_patch_types;
use crate::problem::read_spec;
use kcel_rules::embedded::admission::Scope;

impl Policy {
    /// The declarations of the expression at `field`, whether or not the policy compiles. Objects
    /// have the type of the first matched kind that has a schema.
    pub fn environment_at(
        document: &Json,
        field: &str,
        libraries: &Environment,
        catalogue: &Catalogue,
    ) -> Option<Environment> {
        let (_, spec) = read_spec::<Spec>(document, "").ok()?;
        let constraints = spec.match_constraints.unwrap_or_default();
        let object =
            kinds(&constraints, catalogue).into_iter().find_map(|(group, version, name)| {
                type_of(Qualified { group, version, name }, catalogue)
            });
        let params = spec.param_kind.map(|kind| {
            type_of(Qualified::new(&kind.api_version, &kind.kind), catalogue).unwrap_or(Type::Dyn)
        });
        let has_authorizer = !field.ends_with(".messageExpression");
        let mut scope =
            Scope { object: object.unwrap_or(Type::Dyn), params, has_authorizer, variables: None };
        for (index, variable) in spec.variables.iter().enumerate() {
            let own = format!("spec.variables[{index}]");
            if field.starts_with(&own) || field.starts_with("spec.matchConditions") {
                break;
            }
            let checked = scope.environment(libraries).check(&variable.expression).ok();
            scope.define(&variable.name, checked.as_ref().map(|checked| checked.result_type()));
        }
        let environment = scope.environment(libraries);
        Some(if field.starts_with("spec.mutations") {
            with_patch_types(environment)
        } else {
            environment
        })
    }
}
