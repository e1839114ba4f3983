//! Completion and hover in policies.

use kcel_admission::{POLICY_KIND, Policy};
use kcel_document::json;

use crate::expression::Environment;
use crate::validator::Validator;

impl Validator {
    /// For completion and hover: what the expression at `field` of a policy sees. The policy need
    /// not compile. `object` has the schema of the first kind that it matches, though the server
    /// runs it untyped. `None` if `json` is not shaped like a policy.
    ///
    /// ```
    /// let policy = r#"{"kind": "ValidatingAdmissionPolicy",
    ///     "spec": {"variables": [{"name": "most", "expression": "5"}]}}"#;
    /// let validator = kcel::Validator::builder().build()?;
    /// let environment = validator.policy_environment(policy, "spec.validations[0].expression");
    /// assert_eq!(environment.unwrap().complete("variables.", 10).candidates[0].name, "most");
    /// # Ok::<(), kcel::LoadError>(())
    /// ```
    pub fn policy_environment(&self, json: &str, field: &str) -> Option<Environment> {
        let policy = json::parse_serde(json).ok().filter(|json| json["kind"] == POLICY_KIND)?;
        let libraries = kcel_libs::environment(self.release(), self.extensions);
        Policy::environment_at(&policy, field, &libraries, &self.catalogue).map(Environment::wrap)
    }
}
