//! Replays what a real server answered.

use std::collections::{BTreeSet, HashMap};
use std::fs;
use std::path::Path;
use std::rc::Rc;

use kcel::{Document, Operation, Request, Scratch, Strictness, Validator, Verdict};
use serde_json::{Value, json};

use crate::texts;

/// The cases of a file in corpus/, each with the documents of its rules.
fn cases(name: &str) -> Vec<(Value, Rc<[Document]>)> {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("corpus").join(name);
    let read = |file: String| -> Vec<_> {
        let bytes = fs::read(path.with_file_name(&file)).unwrap();
        Document::read(&file, &bytes).map(Result::unwrap).collect()
    };
    let mut rules: HashMap<_, Rc<_>> = HashMap::new();
    let with_rules = |line: &str| {
        let case: Value = serde_json::from_str(line).unwrap();
        let documents = (rules.entry(case["rules"].to_string()))
            .or_insert_with(|| strings(&case["rules"]).into_iter().flat_map(read).collect());
        (case, Rc::clone(documents))
    };
    fs::read_to_string(&path).unwrap().lines().map(with_rules).collect()
}

fn load<'a>(rules: impl Iterator<Item = &'a Document>) -> Validator {
    let (builder, rules) = (Validator::builder().lazy(true), Vec::from_iter(rules.cloned()));
    if rules.is_empty() { builder } else { builder.bundle("rules", rules) }.build().unwrap()
}

/// Go's dump of a value and the words of a syntax error are not imitated.
fn comparable(message: &str) -> &str {
    ["got &", "Syntax error"].iter().fold(message, |text, from| text.split(from).next().unwrap())
}

fn stored(verdict: &Verdict) -> Value {
    verdict.stored().map_or(Value::Null, |json| serde_json::from_str(json).unwrap())
}

/// Asserts that `judge` gives the recorded answer for each of `count` cases.
fn replay(name: &str, count: usize, judge: impl Fn(&Validator, &Value) -> Verdict) {
    let (mut validators, mut taken, mut misses) = (HashMap::new(), 0, Vec::new());
    for (case, rules) in cases(name) {
        let validator =
            validators.entry(case["rules"].to_string()).or_insert_with(|| load(rules.iter()));
        let verdict = judge(validator, &case);
        taken += 1;
        let errors = case["errors"].as_array().unwrap().iter();
        let wanted = (
            case["status"].clone(),
            errors
                .map(|one| {
                    ["reason", "field", "message"].map(|key| comparable(one[key].as_str().unwrap()))
                })
                .collect::<BTreeSet<_>>(),
            strings(&case["warnings"]),
        );
        let found = (
            verdict.status().map_or(
                Value::Null,
                |status| json!({"code": status.code(), "reason": status.reason()}),
            ),
            verdict
                .causes()
                .iter()
                .map(|one| [one.reason(), one.field(), comparable(one.message())])
                .collect(),
            texts(verdict.warnings()).into_iter().map(str::to_owned).collect(),
        );
        if found != wanted {
            misses.push(format!("{}\n  wanted {wanted:?}\n  found  {found:?}", case["id"]));
        } else if name.starts_with("mutations") && stored(&verdict) != case["stored"] {
            misses.push(format!(
                "{}\n  wanted {}\n  found  {}",
                case["id"],
                case["stored"],
                stored(&verdict)
            ));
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
        .keep_stored(true)
        .every_violation(true)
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

fn review(validator: &Validator, case: &Value) -> Verdict {
    validator.review(&as_sent(case)).unwrap().verdict().clone()
}

/// As the server would have sent it to a webhook.
fn as_sent(case: &Value) -> Vec<u8> {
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
    body.to_string().into()
}

#[test]
fn policies_give_the_servers_answers() {
    replay("policies/semantics/cases.jsonl", 189, validate);
    replay("policies/corners/cases.jsonl", 36, validate);
}

#[test]
fn writes_to_scale_and_ephemeralcontainers_get_the_servers_answers() {
    replay("policies/subresources/cases.jsonl", 58, validate);
}

#[test]
fn reviews_give_the_same_answers() {
    replay("policies/semantics/cases.jsonl", 189, review);
}

#[test]
fn lint_refuses_what_the_server_does() {
    let lint = |validator: &Validator, case: &Value| {
        let options = kcel::LintOptions::new().unknown_fields(Strictness::Warn);
        validator.lint_with(&case["object"].to_string(), &options).verdict().clone()
    };
    replay("policies/lint/cases.jsonl", 49, lint);
    replay("mutations/semantics/lint.jsonl", 48, lint);
    replay("mutations/corners/lint.jsonl", 36, lint);
}

#[test]
fn mutating_policies_give_the_servers_answers_and_objects() {
    replay("mutations/semantics/cases.jsonl", 311, validate);
    replay("mutations/corners/cases.jsonl", 174, validate);
}

#[test]
fn a_server_that_applies_the_patch_stores_what_one_with_the_policies_does() {
    let (mut patched, mut misses) = (0, Vec::new());
    for (mut case, rules) in cases("mutations/semantics/cases.jsonl") {
        // Malformed metadata is dropped if a policy writes it, but refused in a request.
        if case["stored"].is_null() || case["id"] == "mutations/patch-label-not-string-1" {
            continue;
        }
        let review = load(rules.iter()).mutate(&as_sent(&case)).unwrap();
        let patch = review.patch().inspect(|_| patched += 1).unwrap_or("[]");
        let operations: json_patch::Patch = serde_json::from_str(patch).unwrap();
        json_patch::patch(&mut case["object"], &operations).unwrap();
        let others = rules.iter().filter(|one| !one.header().kind().contains("AdmissionPolicy"));
        let found = stored(&validate(&load(others), &case));
        if found != case["stored"] {
            misses.push(format!(
                "{} {patch}\n  wanted {}\n  found  {found}",
                case["id"], case["stored"]
            ));
        }
    }
    assert!(misses.is_empty(), "{}", misses.join("\n"));
    assert!(patched > 100, "{patched}");
}
