//! What policies make of a request.

use std::sync::Arc;

use kcel_libs::Trace;
use kcel_status::{Note, Path, RuleOutcome, Status};

/// An empty one holds no allocation.
#[derive(Clone, Debug, Default)]
pub struct Outcome {
    /// The first denial; the server reports no other.
    pub denial: Option<(Finding, Status)>,
    pub warnings: Vec<Finding>,
    /// Under the server's keys. The first value for a key stands.
    pub audit_annotations: Vec<(String, String)>,
    /// Where a failure policy decided because something only the cluster knows was needed.
    pub unknowns: Vec<String>,
    pub advice: Vec<Note>,
    /// For a kind with no schema: whether a policy matched it by its group or resource, which a
    /// misspelt kind would not have.
    pub vouches_for_kind: bool,
    /// Whether it was given up half way, so that the rest means nothing.
    pub interrupted: bool,
    pub cost: u64,
    pub runs: Vec<Run>,
}

/// One evaluation of one validation.
#[derive(Clone, Debug)]
pub struct Run {
    pub site: Site,
    pub outcome: RuleOutcome,
    pub cost: u64,
}

#[derive(Clone, Debug)]
pub struct Finding {
    /// The server's words.
    pub message: String,
    pub kind: FindingKind,
    pub site: Option<Site>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FindingKind {
    /// A validation does not hold. Its author wrote the message.
    Violation,
    /// An expression failed, or the budget ran out.
    Error,
    /// The policy or its binding lacks something, such as its parameters.
    Misconfiguration,
}

/// An expression in a policy.
#[derive(Clone, Debug)]
pub struct Site {
    /// The caller's number for the policy's document.
    pub source: usize,
    pub path: Path,
    pub expression: String,
    pub trace: Option<Arc<Trace>>,
}

impl Outcome {
    pub(crate) fn annotate(&mut self, key: String, value: String) {
        if self.audit_annotations.iter().all(|(known, _)| *known != key) {
            self.audit_annotations.push((key, value));
        }
    }

    pub(crate) fn note_unknown(&mut self, text: String) {
        if !self.unknowns.contains(&text) {
            self.unknowns.push(text);
        }
    }

    pub(crate) fn advise(&mut self, path: Path, text: String) {
        if self.advice.iter().all(|note| note.text != text) {
            self.advice.push(Note::new(path, text));
        }
    }
}
