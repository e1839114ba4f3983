//! The answers recorded from a real server, in corpus/objects.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use kcel_openapi::Reader;
use kcel_rules::{Catalogue, Definition};
use kcel_status::{Request, Subresource, UnknownFields, marshal};
use kcel_value::Release;
use serde_json::{Value as Json, json};

use crate::support::validate;

fn catalogue(folder: &Path, rules: &Json) -> Catalogue {
    let mut catalogue = Catalogue::new(Release::v1(34));
    for file in rules.as_array().unwrap() {
        let bytes = fs::read(folder.join(file.as_str().unwrap())).unwrap();
        for document in kcel_document::documents(&bytes) {
            let crd = kcel_document::json::parse_serde(document.unwrap().json()).unwrap();
            catalogue.add(Definition::from_crd(&crd, &Reader::new(false)).unwrap());
        }
    }
    catalogue
}

/// Errors and warnings come in the order of Go's maps, and some come more than once.
fn comparable(answer: &Json, with_stored: bool) -> [BTreeSet<String>; 3] {
    let set = |key: &str| answer[key].as_array().unwrap().iter().map(marshal).collect();
    [
        set("errors"),
        set("warnings"),
        with_stored.then(|| marshal(&answer["stored"])).into_iter().collect(),
    ]
}

fn answer(catalogue: &Catalogue, case: &Json) -> Json {
    let (object, old) = (&case["object"], case.get("old").map(Json::to_string));
    let request = Request {
        old: old.as_deref(),
        subresource: case.get("subresource").map(|_| Subresource::Status),
        unknown_fields: UnknownFields::Warn,
        want_stored: true,
        ..Request::default()
    };
    let validator = catalogue
        .find(object["apiVersion"].as_str().unwrap(), object["kind"].as_str().unwrap())
        .unwrap();
    let verdict = validate(validator, &object.to_string(), &request);
    let errors = verdict.causes.iter().map(|cause| json!({"reason": cause.reason.as_str(), "field": cause.field, "message": cause.message()}));
    let warnings = verdict.warnings.iter().map(|note| note.text.as_str());
    json!({"errors": errors.collect::<Json>(), "warnings": warnings.collect::<Json>(), "stored": verdict.stored})
}

/// `KCEL_OBJECTS` names another folder of such corpora.
#[test]
fn every_answer_is_the_servers() {
    let own = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../corpus/objects");
    let (mut cases, mut misses) = (0, Vec::new());
    for folder in fs::read_dir(std::env::var_os("KCEL_OBJECTS").map_or(own, PathBuf::from)).unwrap()
    {
        let (folder, mut catalogues) = (folder.unwrap().path(), BTreeMap::new());
        for line in fs::read_to_string(folder.join("cases.jsonl")).unwrap().lines() {
            let case: Json = serde_json::from_str(line).unwrap();
            let catalogue = catalogues
                .entry(case["rules"].to_string())
                .or_insert_with(|| catalogue(&folder, &case["rules"]));
            let with_stored = case.get("stored").is_some();
            let (wanted, got) = (
                comparable(&case, with_stored),
                comparable(&answer(catalogue, &case), with_stored),
            );
            for (wanted, got) in wanted.iter().zip(&got).filter(|(wanted, got)| wanted != got) {
                let only = |one: &BTreeSet<String>, other| {
                    one.difference(other).cloned().collect::<Vec<_>>().join("\n          ")
                };
                misses.push(format!(
                    "{}\n  missing {}\n  extra   {}",
                    case["id"],
                    only(wanted, got),
                    only(got, wanted)
                ));
            }
            cases += 1;
        }
    }
    assert!(cases > 300);
    assert!(
        misses.is_empty(),
        "{} differences in {cases} cases:\n{}",
        misses.len(),
        misses.join("\n")
    );
}
