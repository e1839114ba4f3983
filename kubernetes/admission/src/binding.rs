//! The binding of a policy.

use std::collections::HashSet;

use kcel_libs::names;
use kcel_status::{Behaviour, Cause, Path};
use kcel_value::Release;
use serde::Deserialize;
use serde_json::Value as Json;

use crate::kinds::Phase;
use crate::matching::Criteria;
use crate::problem::{Problems, read_spec};
use crate::selector::Selector;

#[derive(Debug)]
pub struct Binding {
    pub(crate) name: String,
    /// The caller's number for its document.
    pub(crate) source: usize,
    pub(crate) spec: Spec,
    /// How many failures of a request the audit log is told of.
    pub(crate) most_audit_records: usize,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Spec {
    pub policy_name: String,
    pub param_ref: Option<ParamRef>,
    pub match_resources: Criteria,
    pub validation_actions: Vec<String>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct ParamRef {
    pub name: String,
    pub namespace: String,
    pub selector: Option<Selector>,
    parameter_not_found_action: String,
}

impl Binding {
    /// Reads a binding, and refuses what the server refuses in its `spec`.
    pub fn read(document: &Json, source: usize, release: Release) -> Result<Self, Vec<Cause>> {
        let (name, spec) = read_spec::<Spec>(document, "Binding")?;
        let (path, mut problems) = (Path::of(&["spec"]), Problems::new(release));
        if problems.require(path.field("policyName"), !spec.policy_name.is_empty(), "") {
            problems.name(&path.field("policyName"), &spec.policy_name, names::dns1123_subdomain);
        }
        if let Some(reference) = &spec.param_ref {
            reference.check(&path.field("paramRef"), &mut problems);
        }
        spec.match_resources.check(&path.field("matchResources"), &mut problems);
        if !Behaviour::of(release).spelt_match_resources {
            problems.rename("spec.matchResources", "spec.matchResouces");
        }
        match Phase::of(document) {
            Phase::Mutating => {
                spec.match_resources.check_mutable(&path.field("matchResources"), &mut problems)
            }
            Phase::Validating => check_actions(
                path.field("validationActions"),
                &spec.validation_actions,
                &mut problems,
            ),
        }
        let most_audit_records = if Behaviour::of(release).audits_every_failure { 50 } else { 1 };
        problems.finish(Self { name, source, spec, most_audit_records })
    }
}

impl ParamRef {
    pub fn denies_if_missing(&self) -> bool {
        self.parameter_not_found_action == "Deny"
    }

    fn check(&self, path: &Path, problems: &mut Problems) {
        problems.name(&path.field("name"), &self.name, names::path_segment_name);
        if !self.name.is_empty() && self.selector.is_some() {
            for field in ["name", "selector"] {
                let detail = "name and selector are mutually exclusive";
                problems.add(Cause::forbidden(path.field(field), detail));
            }
        }
        match &self.selector {
            Some(selector) => selector.check(&path.field("selector"), problems),
            None => {
                let detail = "one of name or selector must be specified";
                problems.require(path.clone(), !self.name.is_empty(), detail);
            }
        }
        let (at, action) =
            (path.field("parameterNotFoundAction"), &self.parameter_not_found_action);
        if problems.require(at.clone(), !action.is_empty(), "") {
            problems.one_of(at, Some(action), &["Deny", "Allow"]);
        }
    }
}

fn check_actions(path: Path, actions: &[String], problems: &mut Problems) {
    let mut seen = HashSet::new();
    for (index, action) in actions.iter().enumerate() {
        problems.one_of(path.index(index), Some(action), &["Audit", "Deny", "Warn"]);
        problems.unique(path.index(index), action, &mut seen);
    }
    if seen.contains("Deny") && seen.contains("Warn") {
        let detail = "must not contain both Deny and Warn (repeating the same validation failure \
                      information in the API response and headers serves no purpose)";
        problems.add(Cause::invalid(path.clone(), actions, detail));
    }
    problems.require(path, !actions.is_empty(), "at least one validation action is required");
}
