//! The answers recorded from a real server for built-in kinds, in corpus/native.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use kcel::{Request, Scratch, Strictness, Validator, Verdict};
use serde_json::Value as Json;

/// The server repeats itself on an update, and its order comes from Go's maps.
fn recorded(case: &Json) -> BTreeSet<String> {
    let errors = case["errors"].as_array().unwrap().iter().map(|error| {
        let [reason, field, message] =
            ["reason", "field", "message"].map(|key| error[key].as_str().unwrap());
        format!("{reason} {field}: {message}")
    });
    let warnings = case["warnings"].as_array().unwrap().iter();
    errors.chain(warnings.map(|text| text.as_str().unwrap().to_owned())).collect()
}

fn given(verdict: &Verdict) -> BTreeSet<String> {
    let errors = verdict
        .causes()
        .iter()
        .map(|one| format!("{} {}: {}", one.reason(), one.field(), one.message()));
    errors.chain(verdict.warnings().iter().map(|note| note.message().to_owned())).collect()
}

#[test]
fn every_answer_is_the_servers() {
    let (validator, mut scratch) = (Validator::builder().build().unwrap(), Scratch::new());
    let (mut cases, mut misses) = (0, Vec::new());
    for file in fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("corpus/native")).unwrap() {
        let file = file.unwrap().path();
        if file.extension().is_none_or(|extension| extension != "jsonl") {
            continue;
        }
        for line in fs::read_to_string(file).unwrap().lines() {
            let case: Json = serde_json::from_str(line).unwrap();
            let old = case.get("old").map(Json::to_string);
            let request = Request::new()
                .unknown_fields(Strictness::Warn)
                .subresource(case["subresource"].as_str().unwrap_or_default());
            let request = old.as_deref().map_or(request, |old| request.old(old));
            let verdict =
                validator.validate_with(&mut scratch, &case["object"].to_string(), &request);
            let (wanted, got) = (recorded(&case), given(&verdict));
            let missing =
                wanted.difference(&got).map(|text| format!("{}: missing {text}", case["id"]));
            misses.extend(missing.chain(
                got.difference(&wanted).map(|text| format!("{}: extra {text}", case["id"])),
            ));
            cases += 1;
        }
    }
    assert!(cases > 700);
    assert!(misses.is_empty(), "{}", misses.join("\n"));
}
