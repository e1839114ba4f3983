//! What an editor offers in a policy that is being written.

use kcel_rules::Catalogue;
use kcel_rules::embedded::admission::Scope;
use kcel_runtime::Environment;
use serde_json::Value as Json;

use super::Policy;
use super::spec::Spec;
use super::typed::Typed;
use crate::problem::read_spec;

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
        let (constraints, params) =
            (spec.match_constraints.unwrap_or_default(), spec.param_kind.as_ref());
        let variables: Vec<_> =
            spec.variables.iter().map(|it| (&*it.name, &*it.expression)).collect();
        let kinds = Typed::all(&constraints, params, &variables, libraries, catalogue);
        let any_kind = || Typed::of_any_kind(params, &variables, libraries, catalogue);
        Some(kinds.into_iter().next().unwrap_or_else(any_kind).environment(field))
    }

    /// What its validations see when they run.
    pub(crate) fn scope(&self) -> Scope {
        let mut scope = Scope::new(true);
        for (name, variable) in &self.variables {
            scope.define(name, Some(variable.checked.result_type()));
        }
        scope
    }
}
