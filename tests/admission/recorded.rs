//! Replays what a real server answered.

use std::collections::{BTreeSet, HashMap};
use std::fs;
use std::path::{Path, PathBuf};

use kcel::{Operation, Request, Scratch, Strictness, Validator, Verdict};
use serde_json::{Value, json};

use crate::texts;

fn folder(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("corpus/policies").join(name)
}

/// Asserts that `judge` gives the recorded answer for each of `count` cases.
fn replay(name: &str, count: usize, judge: impl Fn(&Validator, &Value) -> Verdict) {
    let (mut validators, mut taken, mut misses) = (HashMap::new(), 0, Vec::new());
    for line in fs::read_to_string(folder(name).join("cases.jsonl")).unwrap().lines() {
        let case: Value = serde_json::from_str(line).unwrap();
        let validator = validators.entry(case["rules"].to_string()).or_insert_with(|| {
            let files = strings(&case["rules"])
                .into_iter()
                .map(|file| (fs::read(folder(name).join(&file)).unwrap(), file));
            files
                .fold(Validator::builder(), |builder, (bytes, file)| builder.file(&file, bytes))
                .build()
                .unwrap()
        });
        let verdict = judge(validator, &case);
        taken += 1;
        let errors = case["errors"].as_array().unwrap().iter();
        let wanted = (
            case["status"].clone(),
            errors
                .map(|one| ["reason", "field", "message"].map(|key| one[key].as_str().unwrap()))
                .collect::<BTreeSet<_>>(),
            strings(&case["warnings"]),
        );
        let found = (
            verdict.status().map_or(
                Value::Null,
                |status| json!({"code": status.code(), "reason": status.reason()}),
            ),
            verdict.causes().iter().map(|one| [one.reason(), one.field(), one.message()]).collect(),
            texts(verdict.warnings()).into_iter().map(str::to_owned).collect(),
        );
        if found != wanted {
            misses.push(format!("{}\n  wanted {wanted:?}\n  found  {found:?}", case["id"]));
        }
    }
    assert!(misses.is_empty(), "{}", misses.join("\n"));
    assert_eq!(taken, count);
}

fn strings(list: &Value) -> Vec<String> {
    list.as_array().into_iter().flatten().map(|one| one.as_str().unwrap().to_owned()).collect()
}

fn validate(validator: &Validator, case: &Value) -> Verdict {
    let (old, groups) = (case["old"].to_string(), strings(&case["user"]["groups"]));
    let mut request = Request::new()
        .unknown_fields(Strictness::Warn)
        .subresource(case["subresource"].as_str().unwrap_or_default());
    if let Some(user) = case["user"]["username"].as_str() {
        request = request.user(user, &groups);
    }
    let (body, request) = match (&case["object"], &case["old"]) {
        (Value::Null, _) => (old.clone(), request.operation(Operation::Delete)),
        (object, Value::Null) => (object.to_string(), request),
        (object, _) => (object.to_string(), request.old(&old)),
    };
    validator.validate_with(&mut Scratch::new(), &body, &request)
}

/// As the server would have sent it to a webhook.
fn review(validator: &Validator, case: &Value) -> Verdict {
    let (operation, subject) = match (&case["object"], &case["old"]) {
        (Value::Null, old) => ("DELETE", old),
        (object, Value::Null) => ("CREATE", object),
        (object, _) => ("UPDATE", object),
    };
    let (api_version, kind) =
        (subject["apiVersion"].as_str().unwrap(), subject["kind"].as_str().unwrap());
    let (group, version) = api_version.split_once('/').unwrap_or(("", api_version));
    let admin = json!({"username": "admin", "groups": ["system:masters", "system:authenticated"]});
    let request = json!({
        "uid": case["id"],
        "kind": {"group": group, "version": version, "kind": kind},
        "resource": {"group": group, "version": version, "resource": kind.to_lowercase() + "s"},
        "subResource": case["subresource"],
        "name": subject["metadata"]["name"],
        "namespace": subject["metadata"][if kind == "Namespace" { "name" } else { "namespace" }],
        "operation": operation,
        "userInfo": case.get("user").unwrap_or(&admin),
        "object": case["object"],
        "oldObject": case["old"],
    });
    let body =
        json!({"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview", "request": request});
    validator.review(body.to_string().as_bytes()).unwrap().verdict().clone()
}

#[test]
fn policies_give_the_servers_answers() {
    replay("semantics", 189, validate);
    replay("corners", 36, validate);
}

#[test]
fn writes_to_scale_and_ephemeralcontainers_get_the_servers_answers() {
    replay("subresources", 58, validate);
}

#[test]
fn reviews_give_the_same_answers() {
    replay("semantics", 189, review);
}

#[test]
fn lint_refuses_what_the_server_does() {
    replay("lint", 49, |validator, case| {
        let options = kcel::LintOptions::new().unknown_fields(Strictness::Warn);
        validator.lint_with(&case["object"].to_string(), &options).verdict().clone()
    });
}
