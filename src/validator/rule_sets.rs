//! Applies the rule sets that were loaded, and lints others.

use kcel_document::json::{Header, parse_serde};
use kcel_schema::RuleSet;

use super::Validator;
use super::builder::misread;
use crate::diagnostic::Diagnostic;
use crate::lint::Lint;

pub(crate) fn is_rule_set(header: &Header<'_>) -> bool {
    RuleSet::is_type(&header.api_version, &header.kind)
}

impl Validator {
    /// Attaches each to its kinds and compiles those, since a rule set that names a field wrongly
    /// would otherwise let everything pass.
    pub(super) fn apply_given_rule_sets(&mut self) -> Vec<Diagnostic> {
        let applied: Vec<&RuleSet> =
            self.rule_sets.iter().filter(|set| !self.is_neighbour(set.source())).collect();
        let faults =
            applied.iter().filter_map(|set| set.add_to(&mut self.catalogue, &self.rule_sets).err());
        let errors = faults.map(|(source, error)| misread(&self.sources[source], &error)).collect();
        for (group, kind) in applied.iter().flat_map(|set| set.kinds()) {
            self.catalogue.definition(group, kind).into_iter().for_each(|kind| self.compile(kind));
        }
        errors
    }

    /// What is wrong with one of these is left for its own verdict.
    pub(super) fn apply_neighbouring_rule_sets(&mut self) {
        for set in &self.rule_sets {
            if self.is_neighbour(set.source()) {
                _ = set.add_to(&mut self.catalogue, &self.rule_sets);
                set.kinds().for_each(|(group, kind)| self.rely_on(group, kind));
            }
        }
    }

    pub(super) fn broken_rule_sets(&self) -> Vec<Diagnostic> {
        self.broken_rules_of(|source| self.rule_sets.iter().any(|set| set.source() == source))
    }

    #[cold]
    pub(crate) fn lint_rule_set(&self, json: &str) -> Lint {
        match parse_serde(json) {
            Ok(json) => Lint::of(RuleSet::lint(&json, &self.catalogue, &self.rule_sets)),
            Err(error) => Lint::without_costs(self.bad_request(format!("invalid JSON: {error}"))),
        }
    }
}
