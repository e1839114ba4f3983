//! The answers recorded from a real server, in corpus/crds.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use kcel_lint::{Options, Report, lint, lint_update};
use kcel_status::{UnknownFields, marshal};
use serde_json::Value as Json;

/// Each case of each file. `KCEL_CRDS` names another folder of such files.
pub fn cases() -> Vec<Json> {
    let own = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../corpus/crds");
    let files = fs::read_dir(std::env::var_os("KCEL_CRDS").map_or(own, PathBuf::from)).unwrap();
    let files = files
        .map(|file| file.unwrap().path())
        .filter(|path| path.extension().is_some_and(|end| end == "jsonl"));
    let lines = |text: String| {
        text.lines().map(|line| kcel_document::json::parse_serde(line).unwrap()).collect::<Vec<_>>()
    };
    files.flat_map(|path| lines(fs::read_to_string(path).unwrap())).collect()
}

pub fn report(crd: &Json) -> Report {
    lint(&marshal(crd), as_recorded())
}

fn as_recorded() -> Options<'static> {
    Options { unknown_fields: UnknownFields::Warn, ..Options::default() }
}

/// The wording of a syntax error is our own.
fn comparable(reason: &str, field: &str, message: &str) -> String {
    let message = match message.split_once("ERROR: <input>") {
        Some((opening, rest)) if rest.contains("Syntax error") => opening,
        _ => message,
    };
    format!("{reason} {field}: {message}")
}

#[test]
fn every_answer_is_the_servers() {
    let (cases, mut misses) = (cases(), Vec::new());
    for case in &cases {
        let listed = |key: &str| case[key].as_array().unwrap().iter();
        let text = |value: &Json| value.as_str().unwrap().to_owned();
        let errors = listed("errors").map(|error| {
            comparable(&text(&error["reason"]), &text(&error["field"]), &text(&error["message"]))
        });
        let wanted: BTreeSet<String> = errors.chain(listed("warnings").map(text)).collect();

        let report = match case.get("old") {
            Some(old) => lint_update(&marshal(&case["object"]), &marshal(old), as_recorded()),
            None => report(&case["object"]),
        };
        let causes = report.errors.iter().map(|problem| &problem.cause);
        let errors =
            causes.map(|cause| comparable(cause.reason.as_str(), &cause.field, &cause.message()));
        let got: BTreeSet<String> =
            errors.chain(report.warnings.iter().map(|warning| warning.text.clone())).collect();
        misses.extend(wanted.difference(&got).map(|one| format!("{} lacks {one}", case["id"])));
        misses.extend(got.difference(&wanted).map(|one| format!("{} adds  {one}", case["id"])));
        assert_eq!(
            report.is_allowed(),
            report.errors.iter().all(|problem| problem.finding.is_none()),
            "{} is refused without a word",
            case["id"]
        );
    }
    assert!(
        !cases.is_empty() && misses.is_empty(),
        "of {} cases:\n{}",
        cases.len(),
        misses.join("\n")
    );
}

#[test]
fn a_stored_crd_with_no_status_is_in_use() {
    let generated =
        serde_json::json!({"acceptedNames": {"kind": ""}, "conditions": [], "storedVersions": []});
    let old = super::crd_of(&[super::root("")]);
    let new = marshal(&old).replace("Cluster", "Namespaced").replace(r#""v1""#, r#""v2""#);
    for status in [Json::Null, generated] {
        let mut old = old.clone();
        old["status"] = status;
        let report = lint_update(&new, &marshal(&old), Options::default());
        let fields: Vec<_> = report.errors.iter().map(|problem| &*problem.cause.field).collect();
        assert_eq!(fields, ["spec.scope", "status.storedVersions[0]"]);
    }
}
