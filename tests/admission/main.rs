//! Admission policies and reviews.
#![cfg(test)]

mod limits;
mod loading;
mod recorded;
mod reviews;
mod subresources;

use kcel::{Note, Validator};
use serde_json::{Value, json};

/// A policy `p` for everything, and its binding `b`. The arguments are laid over their specs.
fn rules(policy: Value, binding: Value) -> String {
    let all = json!({"apiGroups": ["*"], "apiVersions": ["*"], "operations": ["*"], "resources": ["*/*"]});
    let document = |kind: &str, name: &str, mut spec: Value, more: Value| {
        spec.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
        json!({"apiVersion": "admissionregistration.k8s.io/v1", "kind": kind, "metadata": {"name": name}, "spec": spec})
    };
    let policy_spec = json!({"matchConstraints": {"resourceRules": [all]}, "validations": [{"expression": "true"}]});
    let binding_spec = json!({"policyName": "p", "validationActions": ["Deny"]});
    format!(
        "---\n{}\n---\n{}\n",
        document("ValidatingAdmissionPolicy", "p", policy_spec, policy),
        document("ValidatingAdmissionPolicyBinding", "b", binding_spec, binding)
    )
}

fn requiring(expression: &str) -> Value {
    json!({"validations": [{"expression": expression}]})
}

fn load(rules: &str) -> Validator {
    Validator::builder().file("rules.yaml", rules).build().unwrap()
}

fn texts(notes: &[Note]) -> Vec<&str> {
    notes.iter().map(Note::message).collect()
}
