//! Completion and hover in documents that are being written.

use kcel_admission::Policy;
use kcel_document::json;

use super::{Validator, is_for_policies, is_rule_set, read_type};
use crate::expression::Environment;

impl Validator {
    /// For completion and hover: what the expression at `field` of a policy or a rule set sees,
    /// though its expressions need not compile. For a CRD, use [`scope`](Self::scope).
    ///
    /// Types come from the first kind that it applies to, also for a policy's `object`, which the
    /// server runs untyped. In `field`, a key that is not all letters and digits goes in brackets.
    ///
    /// ```
    /// let rules = r#"{"apiVersion": "kcel/v1", "kind": "RuleSet", "metadata": {"name": "a"},
    ///     "spec": {"targets": [{"kind": "Pod"}],
    ///         "fields": {"spec.containers[*]": {"rules": [{"rule": "self.ima"}]}}}}"#;
    /// let validator = kcel::Validator::builder().build()?;
    /// let found = validator.environment_at(rules, "spec.fields[spec.containers[*]].rules[0].rule");
    /// assert_eq!(found.unwrap().complete("self.ima", 8).candidates()[0].name(), "image");
    /// # Ok::<(), kcel::LoadError>(())
    /// ```
    pub fn environment_at(&self, json: &str, field: &str) -> Option<Environment> {
        let (header, document) = (read_type(json).ok()?, json::parse_serde(json).ok()?);
        let found = if is_rule_set(&header) {
            kcel_lint::environment_in_rule_set(&document, field, &self.catalogue, &self.rule_sets)
        } else if is_for_policies(&header) {
            let libraries = kcel_libs::environment(self.catalogue.release(), self.extensions);
            Policy::environment_at(&document, field, &libraries, &self.catalogue)
        } else {
            None
        };
        found.map(Environment::wrap)
    }
}
