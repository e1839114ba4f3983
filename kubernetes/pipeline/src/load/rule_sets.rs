//! Applies the rule sets that were loaded.

use super::misread;
use crate::diagnostic::{Diagnostic, Severity};
use crate::validator::Validator;

impl Validator {
    /// Attaches each to its kinds and compiles those, since a rule set that names a field wrongly
    /// would otherwise let everything pass.
    pub(crate) fn apply_given_rule_sets(&mut self) -> Vec<Diagnostic> {
        let (mut kinds, mut errors) = (Vec::new(), Vec::new());
        for set in &self.rule_sets {
            if !self.is_neighbour(set.source()) {
                match set.add_to(&mut self.catalogue, &self.rule_sets) {
                    Ok(own) => kinds.extend(own),
                    Err((source, error)) => errors.push(misread(&self.sources[source], &error)),
                }
            }
        }
        for (group, kind) in &kinds {
            self.catalogue.definition(group, kind).into_iter().for_each(|kind| self.compile(kind));
        }
        // A lint error, but a released rule set that has one must still load.
        let idle = self.catalogue.compiled().flat_map(|schema| schema.idle_transitions());
        let idle = self.describe(idle.collect(), Severity::Advice);
        self.advice.extend(idle.into_iter().map(|one| one.with_code("idle-rule")));
        errors
    }

    /// What is wrong with one of these is left for its own verdict.
    pub(crate) fn apply_neighbouring_rule_sets(&mut self) {
        for set in &self.rule_sets {
            if self.is_neighbour(set.source()) {
                let kinds = set.add_to(&mut self.catalogue, &self.rule_sets).unwrap_or_default();
                kinds.iter().for_each(|(group, kind)| self.rely_on(group, kind));
            }
        }
    }

    pub(crate) fn broken_rule_sets(&self) -> Vec<Diagnostic> {
        self.broken_rules_of(|source| self.rule_sets.iter().any(|set| set.source() == source))
    }
}
