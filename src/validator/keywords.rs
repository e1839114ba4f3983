//! Keywords that the server does not know in the CRDs that were given as rules.

use kcel_rules::Definition;

use super::{Validator, is_crd, read_type};
use crate::diagnostic::{Diagnostic, Severity};
use crate::lint::Lint;
use crate::request::Strictness;
use crate::verdict::Verdict;

impl Validator {
    /// The advice that a [lazy](crate::ValidatorBuilder::lazy) validator has come upon since it was
    /// built: unknown keywords that do not keep their CRD from loading.
    ///
    /// ```
    /// let crd = std::fs::read_to_string("examples/quickstart/crd.yaml")?.replace("minimum", "minimun");
    /// let builder = kcel::Validator::builder().lazy(true).unknown_fields(kcel::Strictness::Warn);
    /// let validator = builder.file("crd.yaml", crd).build()?;
    /// assert!(validator.late_advice().is_empty());
    ///
    /// _ = validator.validate(r#"{"apiVersion": "example.com/v1", "kind": "Scaler"}"#);
    /// assert!(validator.late_advice()[0].message().contains("minimun"));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn late_advice(&self) -> Vec<Diagnostic> {
        self.keyword_findings().filter(|one| one.severity() != Severity::Error).collect()
    }

    pub(super) fn unknown_keywords(&self) -> impl Iterator<Item = Diagnostic> {
        self.keyword_findings().filter(|one| one.severity() == Severity::Error)
    }

    /// Whether kubectl would have refused the kind's CRD. The first call for a kind checks it.
    #[inline]
    pub(super) fn is_refused(&self, definition: &Definition) -> bool {
        self.keyword_checks.get(definition.source).is_some_and(|check| {
            let found = check.get_or_init(|| self.check_keywords(definition.source));
            found.as_ref().is_some_and(|verdict| !verdict.is_allowed())
        })
    }

    /// Has the CRD of a kind checked that no object has come for, since other rules rest on it.
    pub(super) fn rely_on(&self, group: &str, kind: &str) {
        _ = self.catalogue.definition(group, kind).map(|definition| self.is_refused(definition));
    }

    #[cold]
    fn check_keywords(&self, source: usize) -> Option<Box<Verdict>> {
        let json = self.sources[source].json();
        let is_checked = self.unknown_fields != Strictness::Ignore
            && !self.is_neighbour(source)
            && read_type(json).is_ok_and(|header| is_crd(&header));
        is_checked.then(|| {
            let options = self.lint_options(self.unknown_fields);
            Box::new(Lint::of(kcel_lint::unknown_fields(json, options)).verdict)
        })
    }

    /// Of the kinds that have been used so far.
    fn keyword_findings(&self) -> impl Iterator<Item = Diagnostic> {
        self.catalogue.compiled().for_each(|schema| _ = self.is_refused(schema.definition()));
        let checks = self.keyword_checks.iter().zip(&self.sources);
        checks.filter_map(|(check, crd)| Some(check.get()?.as_ref()?.diagnostics(crd))).flatten()
    }
}
