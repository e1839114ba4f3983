//! Admission policies and reviews.
#![cfg(test)]

mod limits;
mod loading;
mod mutation;
mod recorded;
mod requester;
mod requests;
mod reviews;
mod subresources;
mod violations;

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

/// A rule set for one kind, with this YAML beside its targets.
fn rule_set(target: &str, spec: &str) -> String {
    format!(
        "---\n{{apiVersion: kcel/v1, kind: RuleSet, metadata: {{name: r}}, spec: {{targets: [{target}], {spec}}}}}\n"
    )
}

fn config_map(data: Value) -> Value {
    json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "a", "namespace": "shop"}, "data": data})
}

/// The review of a write by `jo`: a create, an update or a delete.
fn review_of(object: &Value, old: &Value) -> Vec<u8> {
    let (operation, subject) = match (object, old) {
        (Value::Null, _) => ("DELETE", old),
        (_, Value::Null) => ("CREATE", object),
        _ => ("UPDATE", object),
    };
    let [api_version, kind] = ["apiVersion", "kind"].map(|key| subject[key].as_str().unwrap());
    let (group, version) = api_version.split_once('/').unwrap_or(("", api_version));
    let request = json!({
        "uid": "1", "operation": operation, "name": "a", "namespace": "shop", "userInfo": {"username": "jo"},
        "kind": {"group": group, "version": version, "kind": kind},
        "resource": {"group": group, "version": version, "resource": kind.to_lowercase() + "s"},
        "object": object, "oldObject": old,
    });
    let body =
        json!({"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview", "request": request});
    body.to_string().into()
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
