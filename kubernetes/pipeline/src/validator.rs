//! The rules that were loaded.

use std::sync::{Arc, OnceLock};

use kcel_admission::Policies;
use kcel_document::secret::Secrets;
use kcel_rules::Usage;
use kcel_rules::{Catalogue, RuleSet};
use kcel_runtime::Environment;
use kcel_status::UnknownFields;
use kcel_value::Release;

use crate::answer::Answer;
use crate::diagnostic::Diagnostic;
use crate::document::Document;
use crate::load::Reading;

/// Immutable, and shared between threads.
pub struct Validator {
    pub(crate) catalogue: Catalogue,
    pub(crate) policies: Policies,
    pub(crate) mutating: Policies,
    pub(crate) rule_sets: Vec<RuleSet>,
    /// Whether a rule set, or a CRD with the additions on, may read `request` or `authorizer`.
    pub(crate) reads_request: bool,
    pub(crate) advice: Vec<Diagnostic>,
    pub(crate) extensions: bool,
    /// For the keywords of CRDs.
    pub(crate) unknown_fields: UnknownFields,
    /// The documents that were loaded, by the numbers that definitions and rules remember.
    pub(crate) sources: Vec<Arc<Document>>,
    /// The values of the Secrets among them, which policies may take as parameters.
    pub(crate) secrets: OnceLock<Secrets>,
    /// The numbers, ascending, of the sources whose faults are left for their own verdicts.
    pub(crate) neighbours: Vec<usize>,
    /// The deferred CRDs that are no neighbours, each with the number of its source.
    pub(crate) deferred: Vec<(usize, Reading)>,
    /// For each source: what is said of its keywords, once its kind has been used.
    pub(crate) keyword_checks: Vec<OnceLock<Option<Box<Answer>>>>,
}

impl Validator {
    pub fn release(&self) -> Release {
        self.catalogue.release()
    }

    pub fn catalogue(&self) -> &Catalogue {
        &self.catalogue
    }

    /// The document that a definition or a rule remembers by this number.
    pub fn source(&self, number: usize) -> Option<&Document> {
        self.sources.get(number).map(Arc::as_ref)
    }

    pub fn rule_sets(&self) -> &[RuleSet] {
        &self.rule_sets
    }

    pub(crate) fn rule_set_name(&self, source: usize) -> Option<&str> {
        self.rule_sets.iter().find(|set| set.source() == source).map(RuleSet::name)
    }

    /// The language of policies: of those that are stored, or of new ones.
    pub(crate) fn libraries(&self, is_new: bool) -> Environment {
        let usage = if is_new { Usage::NewExpressions } else { Usage::StoredPolicies };
        self.catalogue.functions().environment(self.release(), self.extensions, usage)
    }

    /// What deserves a word about the rules.
    pub fn advice(&self) -> &[Diagnostic] {
        &self.advice
    }
}

impl std::fmt::Debug for Validator {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Validator").field("documents", &self.sources.len()).finish_non_exhaustive()
    }
}
