//! A policy as it is written.

use kcel_libs::names;
use kcel_status::{Cause, Path};
use serde::{Deserialize, Serialize};

use crate::matching::Criteria;
use crate::problem::Problems;

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Spec {
    pub failure_policy: Option<String>,
    pub param_kind: Option<ParamKind>,
    pub match_constraints: Option<Criteria>,
    pub match_conditions: Vec<Named>,
    pub variables: Vec<Named>,
    pub validations: Vec<Validation>,
    pub audit_annotations: Vec<AuditAnnotation>,
    pub mutations: Vec<Mutation>,
    pub reinvocation_policy: String,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Mutation {
    pub patch_type: String,
    pub apply_configuration: Option<Named>,
    pub json_patch: Option<Named>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct ParamKind {
    pub api_version: String,
    pub kind: String,
}

/// A variable, a match condition, or with no name a patch.
#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub(crate) struct Named {
    pub name: String,
    pub expression: String,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Validation {
    pub expression: String,
    pub message: String,
    pub message_expression: String,
    pub reason: Option<String>,
}

/// It serializes as the server dumps it in an error.
#[derive(Debug, Default, Deserialize, Serialize)]
#[serde(default)]
#[serde(rename_all(deserialize = "camelCase", serialize = "PascalCase"))]
pub(crate) struct AuditAnnotation {
    pub key: String,
    pub value_expression: String,
}

impl ParamKind {
    pub fn check(&self, path: &Path, problems: &mut Problems) {
        if problems.require(path.field("apiVersion"), !self.api_version.is_empty(), "") {
            self.check_api_version(&path.field("apiVersion"), problems);
        }
        if problems.require(path.field("kind"), !self.kind.is_empty(), "")
            && let Some(text) = problems.complaints(&self.kind.to_lowercase(), names::dns1035_label)
        {
            let detail = format!("may have mixed case, but should otherwise match: {text}");
            problems.add(Cause::invalid(path.field("kind"), self.kind.as_str(), detail));
        }
    }

    fn check_api_version(&self, path: &Path, problems: &mut Problems) {
        let whole = self.api_version.as_str();
        let (group, version) = whole.split_once('/').unwrap_or(("", whole));
        let invalid = |value: &str, detail: String| Cause::invalid(path.clone(), value, detail);
        if version.contains('/') {
            return problems
                .add(invalid(whole, format!("unexpected GroupVersion string: {whole}")));
        }
        if !group.is_empty()
            && let Some(text) = problems.complaints(group, names::dns1123_subdomain)
        {
            problems.add(invalid(group, text));
        }
        if version.is_empty() {
            problems.add(invalid(whole, "version must be specified".to_owned()));
        } else if let Some(text) = problems.complaints(version, names::dns1035_label) {
            problems.add(invalid(version, text));
        }
    }
}
