//! What policies make of a request.

use kcel_status::{Cause, Finding, Path, RuleRun, Verdict};

use crate::attributes::Origin;

/// An empty one holds no allocation.
#[derive(Default)]
pub(crate) struct Outcome {
    pub denials: Vec<Cause>,
    pub audited: Vec<Finding>,
    pub warnings: Vec<Finding>,
    /// Under the server's keys. The first value for a key stands.
    pub audit_annotations: Vec<(String, String)>,
    /// The failures that go into [one of them](crate::FAILURE_ANNOTATION).
    pub audit_records: Vec<String>,
    /// Where a failure policy decided because something only the cluster knows was needed.
    pub unknowns: Vec<Finding>,
    pub advice: Vec<Finding>,
    pub names_kind: bool,
    pub runs: Vec<RuleRun>,
    pub cost: u64,
}

/// A policy speaks of no field, so the object's name is marked.
pub(crate) fn whole_object() -> Path {
    Path::of(&["metadata", "name"])
}

impl Outcome {
    pub fn annotate(&mut self, key: String, value: String) {
        if self.audit_annotations.iter().all(|(known, _)| *known != key) {
            self.audit_annotations.push((key, value));
        }
    }

    pub fn note_unknown(&mut self, text: String) {
        add_once(&mut self.unknowns, whole_object(), text);
    }

    pub fn advise(&mut self, path: Path, text: String) {
        add_once(&mut self.advice, path, text);
    }

    /// Gives whether a policy names the kind. The server reports only the first denial.
    ///
    /// A webhook's user sees no advice, so what could not be decided is a warning there.
    pub fn add_to(self, verdict: &mut Verdict, origin: Origin) -> bool {
        let mut denials = self.denials.into_iter();
        verdict.causes.extend(denials.next());
        if denials.len() + self.audited.len() > 0 {
            let details = verdict.details_mut();
            details.further_denials.extend(denials);
            details.audited.extend(self.audited);
        }
        verdict.warnings.extend(self.warnings);
        let coded = |finding: Finding| finding.with_code("needs-cluster");
        match origin {
            Origin::Cluster => verdict.warnings.extend(self.unknowns),
            Origin::Manifest => verdict.advice.extend(self.unknowns.into_iter().map(coded)),
        }
        verdict.advice.extend(self.advice.into_iter().map(coded));
        verdict.runs.extend(self.runs);
        verdict.policy_cost = verdict.policy_cost.saturating_add(self.cost);
        if verdict.audit_annotations.is_empty() {
            verdict.audit_annotations = self.audit_annotations;
        }
        self.names_kind
    }
}

fn add_once(findings: &mut Vec<Finding>, path: Path, text: String) {
    if findings.iter().all(|known| known.text != text) {
        findings.push(Finding::at(path, text));
    }
}
