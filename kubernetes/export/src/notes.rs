//! What is said to the author, at the places that they wrote.

use std::collections::{BTreeMap, HashSet};

use kcel_checker::Checked;
use kcel_lower::{Refusal, Term};
use kcel_pipeline::{Diagnostic, Document, Severity, Validator};
use kcel_status::{Finding, Mark, Path};

/// The code of what has no stock form.
pub const NEEDS_WEBHOOK: &str = "needs-webhook";
const COST_LIMIT: &str = "cost-limit";
const STORED_DEFAULT: &str = "stored-default";

/// A place in one of the validator's documents.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Spot {
    pub document: usize,
    pub path: Path,
    /// It is the `use` that leads to what is meant, since that is built in.
    pub is_borrowed: bool,
}

impl Spot {
    pub fn new(document: usize, path: Path) -> Self {
        Self { document, path, is_borrowed: false }
    }

    pub fn field(&self, name: &str) -> Self {
        Self {
            path: if self.is_borrowed { self.path.clone() } else { self.path.field(name) },
            ..*self
        }
    }
}

pub(crate) struct Notes<'v> {
    validator: &'v Validator,
    is_partial: bool,
    /// By the numbers that terms remember.
    expressions: Vec<Spot>,
    diagnostics: Vec<Diagnostic>,
    said: HashSet<(usize, Vec<Mark>, String)>,
    /// By document: the size from which a rule may meet the cost limit, its place, and what has that size.
    limits: BTreeMap<usize, Vec<(u64, Path, String)>>,
}

impl<'v> Notes<'v> {
    pub fn new(validator: &'v Validator, is_partial: bool) -> Self {
        let (expressions, diagnostics, said, limits) = Default::default();
        Self { validator, is_partial, expressions, diagnostics, said, limits }
    }

    pub fn document(&self, number: usize) -> Option<&'v Document> {
        self.validator.source(number)
    }

    pub fn term(&mut self, checked: &Checked, spot: Spot) -> Term {
        self.expressions.push(spot);
        Term::of(checked, self.expressions.len() - 1)
    }

    /// The rule at `spot` is left out. The fault may lie in a variable that it reads.
    pub fn refuse(&mut self, spot: &Spot, refusal: Refusal) {
        let origin =
            refusal.origin.as_ref().and_then(|it| Some((it, self.expressions.get(it.expression)?)));
        let (document, mark) = match origin.filter(|(_, written)| !written.is_borrowed) {
            Some((origin, it)) => (it.document, Mark::Within(it.path.clone(), origin.span.clone())),
            None => (spot.document, Mark::Value(spot.path.clone())),
        };
        let mut finding = Finding::new("", mark, &refusal.reason);
        let reader = self.document(spot.document).map(|it| it.locate(&spot.path.to_string()));
        if let Some(reader) =
            reader.filter(|_| !finding.path().segments().starts_with(spot.path.segments()))
        {
            finding.notes.push(format!("it is needed at {reader}"));
        }
        finding.help.extend(refusal.help());
        self.leave_out(document, finding);
    }

    pub fn refuse_with(&mut self, spot: &Spot, reason: impl Into<String>, help: &str) {
        let mut finding = Finding::at(spot.path.clone(), reason);
        finding.help.extend((!help.is_empty()).then(|| help.to_owned()));
        self.leave_out(spot.document, finding);
    }

    pub fn leave_out(&mut self, document: usize, finding: Finding) -> Option<&mut Diagnostic> {
        let severity = if self.is_partial { Severity::Advice } else { Severity::Error };
        self.add(severity, document, finding.with_code(NEEDS_WEBHOOK))
    }

    pub fn add(
        &mut self,
        severity: Severity,
        document: usize,
        finding: Finding,
    ) -> Option<&mut Diagnostic> {
        // A definition that is used twice is written once.
        let said = [finding.text.clone(), finding.notes.concat()].concat();
        self.said.insert((document, finding.marks.clone(), said)).then_some(())?;
        let diagnostic = Diagnostic::of(severity, finding, self.document(document)?);
        Some(self.diagnostics.push_mut(diagnostic))
    }

    pub fn reads_stored_default(&mut self, spot: &Spot, field: &str) {
        let text = format!("this reads the stored {field}, which a policy cannot give its default");
        let finding = Finding::new(STORED_DEFAULT, Mark::Value(spot.path.clone()), text)
            .with_note(
                "the verdict may differ for an object that was stored before the default came",
            )
            .with_help("write those objects anew, with the default in force, before this rule is");
        self.add(Severity::Advice, spot.document, finding);
    }

    pub fn may_meet_limit(&mut self, spot: &Spot, size: u64, of: String) {
        self.limits.entry(spot.document).or_default().push((size, spot.path.clone(), of));
    }

    pub fn finish(mut self) -> Vec<Diagnostic> {
        for (number, mut limits) in std::mem::take(&mut self.limits) {
            limits.sort();
            let mut seen = HashSet::new();
            limits.retain(|(_, path, _)| seen.insert(path.clone()));
            let (Some(((size, path, of), others)), Some(document)) =
                (limits.split_first(), self.document(number))
            else {
                continue;
            };
            let text = format!(
                "its stock form may meet the cost limit, and so deny, from a size of {size} in {of}"
            );
            let mut finding = Finding::new(COST_LIMIT, Mark::Value(path.clone()), text);
            finding.notes.extend(others.iter().map(|(size, path, of)| {
                format!(
                    "line {}: from {size} in {of}",
                    document.locate(&path.to_string()).start().0
                )
            }));
            self.add(Severity::Advice, number, finding);
        }
        self.diagnostics
    }
}
