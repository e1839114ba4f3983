//! What is wrong with the rules of the kinds that have been used: expressions that do not compile,
//! and keywords that the server does not know.

use kcel_rules::{Definition, Problem};
use kcel_status::{Finding, UnknownFields};

use super::Role;
use crate::answer::Answer;
use crate::diagnostic::{Diagnostic, Severity};
use crate::validator::Validator;

impl Validator {
    pub fn broken_rules(&self) -> Vec<Diagnostic> {
        let broken = self.broken_rules_of(|source| !self.is_neighbour(source));
        self.deferred_errors().chain(self.unknown_keywords()).chain(broken).collect()
    }

    pub(super) fn broken_rules_of(&self, is_wanted: impl Fn(usize) -> bool) -> Vec<Diagnostic> {
        let problems = self.catalogue.compiled().flat_map(|schema| schema.problems());
        self.describe(
            problems.filter(|problem| is_wanted(problem.source)).collect(),
            Severity::Error,
        )
    }

    pub(super) fn describe(
        &self,
        mut broken: Vec<&Problem>,
        severity: Severity,
    ) -> Vec<Diagnostic> {
        broken.sort_by_key(|problem| (problem.source, &problem.location));
        broken.dedup_by_key(|problem| (problem.source, &problem.location, problem.error.keyword));
        let describe = |problem: &Problem| {
            let finding = match &problem.error.issues {
                Some(issues) => Finding::of_issues(&problem.path(), issues),
                None => Finding::at(problem.path(), &problem.error.detail),
            };
            match self.sources.get(problem.source) {
                Some(document) => Diagnostic::of(severity, finding, document),
                None => Diagnostic::unplaced(severity, finding),
            }
        };
        broken.into_iter().map(describe).collect()
    }

    /// The advice that a lazy validator has come upon since it was
    /// built: on deferred CRDs, and unknown keywords that do not keep their CRD from loading.
    pub fn late_advice(&self) -> Vec<Diagnostic> {
        let keywords = self.keyword_findings().filter(|one| one.severity != Severity::Error);
        let keywords = keywords.map(|one| one.with_code("unknown-field"));
        self.deferred_advice().into_iter().chain(keywords).collect()
    }

    fn unknown_keywords(&self) -> impl Iterator<Item = Diagnostic> {
        self.keyword_findings().filter(|one| one.severity == Severity::Error)
    }

    /// Whether kubectl would have refused the kind's CRD. The first call for a kind checks it.
    #[inline]
    pub(crate) fn is_refused(&self, definition: &Definition) -> bool {
        self.keyword_checks.get(definition.source).is_some_and(|check| {
            let found = check.get_or_init(|| self.check_keywords(definition.source));
            found.as_ref().is_some_and(|answer| answer.status().is_some())
        })
    }

    /// Has the CRD of a kind checked that no object has come for, since other rules rest on it.
    pub(crate) fn rely_on(&self, group: &str, kind: &str) {
        _ = self.catalogue.definition(group, kind).map(|definition| self.is_refused(definition));
    }

    #[cold]
    fn check_keywords(&self, source: usize) -> Option<Box<Answer>> {
        let json = self.sources[source].json();
        let is_checked = self.unknown_fields != UnknownFields::Ignore
            && !self.is_neighbour(source)
            && Role::holding_rules(&self.sources[source].header()) == Some(Role::Crd);
        is_checked.then(|| {
            let options = self.lint_options(self.unknown_fields);
            Box::new(self.word(kcel_lint::unknown_fields(json, options).into_verdict().0, None))
        })
    }

    /// Of the kinds that have been used so far.
    fn keyword_findings(&self) -> impl Iterator<Item = Diagnostic> {
        self.catalogue.compiled().for_each(|schema| _ = self.is_refused(schema.definition()));
        let checks = self.keyword_checks.iter().zip(&self.sources);
        checks.filter_map(|(check, crd)| Some(check.get()?.as_ref()?.diagnostics(crd))).flatten()
    }
}
