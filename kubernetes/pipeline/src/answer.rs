//! A verdict as it leaves the library: worded, and with no Secret's value in it.

use std::cmp::Reverse;
use std::sync::Arc;

use kcel_document::Location;
use kcel_libs::Trace;
use kcel_status::{Finding, Kind, Path, Reason, Segment, Status};

use crate::diagnostic::{Diagnostic, Severity};
use crate::document::Document;
use crate::rules::RuleRun;

/// An empty one holds no allocation.
#[derive(Clone, Debug, Default)]
pub struct Answer {
    pub causes: Vec<Cause>,
    pub warnings: Vec<Note>,
    pub advice: Vec<Note>,
    pub stored: Option<String>,
    pub cost: u64,
    pub runs: Vec<RuleRun>,
    pub is_skipped: bool,
    pub is_encrypted: bool,
    pub is_interrupted: bool,
    pub audit_annotations: Vec<(String, String)>,
    pub details: Option<Box<Details>>,
}

/// What kcel tells beside the server's answer.
#[derive(Clone, Debug, Default)]
pub struct Details {
    pub mutations: Vec<Mutation>,
    pub further_denials: Vec<Cause>,
    pub audited: Vec<Note>,
}

#[derive(Clone, Debug)]
pub struct Mutation {
    pub author: String,
    pub binding: Option<String>,
    /// The policy, and the path of the expression in it.
    pub(crate) expression: Option<(Arc<Document>, Path)>,
    pub changes: Vec<Change>,
}

#[derive(Clone, Debug)]
pub struct Change {
    pub field: String,
    pub pointer: String,
    /// JSON.
    pub before: Option<String>,
    pub after: Option<String>,
}

impl Mutation {
    pub fn location(&self) -> Option<Location> {
        self.expression.as_ref().map(|(policy, path)| policy.locate(&path.to_string()))
    }
}

/// An error in the server's words, and in ours.
#[derive(Clone, Debug)]
pub struct Cause {
    pub reason: Reason,
    pub(crate) path: Path,
    pub field: String,
    pub message: String,
    pub note: Note,
    /// It says nothing that another cause does not.
    pub(crate) is_repeat: bool,
}

#[derive(Clone, Debug)]
pub struct Note {
    pub severity: Severity,
    pub finding: Finding,
    /// The document that holds the finding's rule, unless that is built in.
    pub(crate) rule_document: Option<Arc<Document>>,
}

impl Answer {
    /// `None` when the request is allowed.
    #[inline]
    pub fn status(&self) -> Option<Status> {
        self.causes.first().map(|cause| cause.reason.status())
    }

    /// Errors, warnings, then advice with the document's own notices, each in the file's order.
    pub fn diagnostics(&self, document: &Document) -> Vec<Diagnostic> {
        let mut all: Vec<Diagnostic> = Vec::new();
        for Cause { note, .. } in self.causes.iter().filter(|cause| !cause.is_repeat) {
            match all.last_mut().filter(|_| note.finding.kind == Kind::RulesSkipped) {
                Some(before) => before.finding.notes.push(note.finding.text.clone()),
                None => all.push(note.diagnostic(document)),
            }
        }
        all.extend(self.warnings.iter().chain(&self.advice).map(|note| note.diagnostic(document)));
        if let Some(Details { further_denials, audited, .. }) = self.details.as_deref() {
            let further = further_denials.iter().map(|cause| &cause.note);
            all.extend(further.chain(audited).map(|note| note.diagnostic(document)));
        }
        all.extend(document.notices());
        all.sort_by_cached_key(|one| {
            (Reverse(one.severity), one.locations.first().map(Location::start))
        });
        all
    }
}

impl Cause {
    /// A policy speaks of no field, though the object's name is marked for it.
    pub fn path(&self) -> &[Segment] {
        if matches!(self.reason, Reason::Denied(_) | Reason::NotAdmitted) {
            &[]
        } else {
            self.path.segments()
        }
    }
}

impl Note {
    /// What decided its rule, if the request asked.
    pub fn trace(&self) -> Option<&Trace> {
        self.finding.rule.as_ref()?.trace.as_deref()
    }

    /// `document` is the one that was judged.
    pub fn diagnostic(&self, document: &Document) -> Diagnostic {
        let mut diagnostic = Diagnostic::of(self.severity, self.finding.clone(), document);
        let rule = self.finding.rule.as_ref().zip(self.rule_document.as_ref());
        diagnostic.rule_location =
            rule.map(|(site, written)| written.locate(&site.rule.location.to_string()));
        diagnostic
    }
}
