//! The answers recorded from a real server for built-in kinds.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use kcel::{Operation, Request, Scratch, Strictness, Validator, Verdict};
use serde_json::Value as Json;

/// Their messages hold a diff of Go structs that kcel words differently.
const DUMPS: [&str; 1] = ["pods/pod/update-drop-19"];

/// The server repeats itself on an update, and its order comes from Go's maps.
#[derive(Debug, PartialEq)]
struct Answer {
    errors: BTreeSet<[String; 3]>,
    warnings: BTreeSet<String>,
}

fn recorded(case: &Json) -> Answer {
    let text = |json: &Json| json.as_str().unwrap().to_owned();
    let errors = case["errors"].as_array().unwrap().iter();
    Answer {
        errors: errors.map(|it| ["reason", "field", "message"].map(|key| text(&it[key]))).collect(),
        warnings: case["warnings"].as_array().unwrap().iter().map(text).collect(),
    }
}

fn given(verdict: &Verdict) -> Answer {
    let errors = verdict.causes().iter();
    Answer {
        errors: errors
            .map(|it| [it.reason(), it.field(), it.message()].map(str::to_owned))
            .collect(),
        warnings: verdict.warnings().iter().map(|note| note.message().to_owned()).collect(),
    }
}

/// A syntax error in CEL is worded by the server's parser generator, which kcel does not have.
fn comparable(mut answer: Answer, is_dump: bool) -> Answer {
    let cut = |[reason, field, message]: [String; 3]| {
        let kept = match message.split_once("ERROR: ") {
            _ if is_dump => "",
            Some((start, rest)) if rest.contains("Syntax error") => start,
            _ => &message,
        };
        [reason, field, kept.to_owned()]
    };
    answer.errors = answer.errors.into_iter().map(cut).collect();
    answer
}

fn corpus(folder: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("corpus").join(folder)
}

/// Gives the number of cases.
fn replay(folder: &str, validator: &Validator) -> usize {
    let files = fs::read_dir(corpus(folder)).unwrap().map(|file| file.unwrap().path());
    replay_files(files.filter(|file| file.extension().is_some_and(|it| it == "jsonl")), validator)
}

/// Before 1.34 a message shows a struct in Go's syntax.
fn has_old_dump(case: &Json) -> bool {
    let mut messages =
        case["errors"].as_array().unwrap().iter().map(|it| it["message"].as_str().unwrap());
    case["release"].as_str().is_some_and(|release| release < "1.34")
        && messages
            .any(|text| ["{", "(nil)", "\"null\"", "\n"].iter().any(|sign| text.contains(sign)))
}

fn replay_files(files: impl Iterator<Item = PathBuf>, validator: &Validator) -> usize {
    let (mut scratch, mut cases, mut misses) = (Scratch::new(), 0, Vec::new());
    for file in files {
        for line in fs::read_to_string(file).unwrap().lines() {
            let case: Json = serde_json::from_str(line).unwrap();
            let (id, old) = (case["id"].as_str().unwrap(), case.get("old").map(Json::to_string));
            let request = Request::new()
                .unknown_fields(Strictness::Warn)
                .keep_stored(true)
                .subresource(case["subresource"].as_str().unwrap_or_default());
            let request = old.as_deref().map_or(request, |old| request.old(old));
            let (object, request) = match case.get("object") {
                Some(object) => (object, request),
                None => (&case["old"], request.operation(Operation::Delete)),
            };
            let verdict = validator.validate_with(&mut scratch, &object.to_string(), &request);
            let [wanted, got] = [recorded(&case), given(&verdict)]
                .map(|it| comparable(it, DUMPS.contains(&id) || has_old_dump(&case)));
            let stored = verdict.stored().map(|text| serde_json::from_str::<Json>(text).unwrap());
            if wanted != got {
                misses.push(format!("{id}:\n  want {wanted:?}\n  got  {got:?}"));
            } else if let Some(wanted) =
                case.get("stored").filter(|&it| Some(it) != stored.as_ref())
            {
                misses
                    .push(format!("{id}:\n  want {wanted}\n  got  {}", stored.unwrap_or_default()));
            }
            cases += 1;
        }
    }
    assert!(misses.is_empty(), "{}", misses.join("\n"));
    cases
}

fn stock() -> Validator {
    Validator::builder().build().unwrap()
}

#[test]
fn volumes_pods_and_decoding_get_the_servers_answers() {
    assert!(replay("native", &stock()) > 700);
}

#[test]
fn each_kinds_own_cases_get_the_servers_answers() {
    assert!(replay("built-in", &stock()) > 800);
}

#[test]
fn a_survey_of_all_kinds_gets_the_servers_answers() {
    assert!(replay("built-in/survey", &stock()) > 3400);
}

#[test]
fn pod_security_gives_the_servers_answers() {
    let namespaces = fs::read(corpus("pod-security/rules/namespaces.yaml")).unwrap();
    let validator = Validator::builder().file("namespaces.yaml", namespaces).build().unwrap();
    assert_eq!(replay("pod-security", &validator), 175);
}

fn replay_under(release: &str, file: &str) -> usize {
    let validator = Validator::builder().release(release.parse().unwrap()).build().unwrap();
    replay_files([corpus("releases").join(file)].into_iter(), &validator)
}

#[test]
fn older_releases_get_their_own_servers_answers() {
    for release in ["1.31", "1.32", "1.33"] {
        assert!(replay_under(release, &format!("built-in-{release}.jsonl")) > 100);
    }
}

#[test]
fn later_features_get_the_answers_of_a_server_that_has_their_gates_on() {
    assert!(replay_under("1.38", "built-in-gates.jsonl") > 50);
}
