//! The answers recorded for built-in kinds, and those that differ by release.

use std::collections::{BTreeSet, HashMap};
use std::fs;
use std::path::{Path, PathBuf};

use kcel::{LintOptions, Operation, Request, Scratch, Strictness, Validator, Verdict};
use serde_json::Value as Json;

/// Their messages hold a diff of Go structs that kcel words differently, or one of several errors,
/// picked in the order of a Go map.
const OTHER_WORDS: [&str; 3] = ["pods/pod/update-drop-19", "corners/19", "corners/188"];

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

/// A syntax error in CEL is worded by the server's parser generator, which kcel does not have. Nor
/// does a message hold cel-go's guess at a misspelt name.
fn comparable(mut answer: Answer, is_dump: bool) -> Answer {
    let cut = |[reason, field, message]: [String; 3]| {
        let kept = match message.split_once("ERROR: ") {
            _ if is_dump => "",
            Some((start, rest)) if rest.contains("Syntax error") => start,
            _ => &message,
        };
        let mut pieces = kept.split(" (did you mean ");
        let first = pieces.next().unwrap();
        let rest: String = pieces.map(|piece| piece.split_once("?)").unwrap().1).collect();
        [reason, field, format!("{first}{rest}")]
    };
    answer.errors = answer.errors.into_iter().map(cut).collect();
    answer
}

fn corpus(folder: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("corpus").join(folder)
}

/// Replays the files of a folder whose names start so, and gives the number of cases.
fn replay(folder: &str, start: &str) -> usize {
    let folder = corpus(folder);
    let (mut validators, mut cases, mut misses) = (HashMap::new(), 0, Vec::new());
    for file in fs::read_dir(&folder).unwrap().map(Result::unwrap) {
        let name = file.file_name().into_string().unwrap();
        if !name.starts_with(start) || !name.ends_with(".jsonl") {
            continue;
        }
        for line in fs::read_to_string(file.path()).unwrap().lines() {
            let case: Json = serde_json::from_str(line).unwrap();
            let validator = validators.entry(format!("{}{}", case["release"], case["rules"]));
            let verdict = judge(validator.or_insert_with(|| validator_for(&case, &folder)), &case);
            misses.extend(
                miss(&case, &verdict).map(|miss| format!("{name} {}:\n{miss}", case["id"])),
            );
            cases += 1;
        }
    }
    assert!(misses.is_empty(), "{}", misses.join("\n"));
    cases
}

fn strings(list: &Json) -> Vec<String> {
    list.as_array().into_iter().flatten().map(|one| one.as_str().unwrap().to_owned()).collect()
}

fn validator_for(case: &Json, folder: &Path) -> Validator {
    let release = case["release"].as_str().map(|release| release.parse().unwrap());
    let mut builder = Validator::builder().release(release.unwrap_or_default());
    for file in strings(&case["rules"]) {
        builder = builder.file(&file, fs::read(folder.join(&file)).unwrap());
    }
    builder.build().unwrap()
}

fn judge(validator: &Validator, case: &Json) -> Verdict {
    let kind = case["object"]["kind"].as_str().unwrap_or_default();
    if kind == "CustomResourceDefinition" || kind.starts_with("ValidatingAdmissionPolicy") {
        let options = LintOptions::new().unknown_fields(Strictness::Warn);
        return validator.lint_with(&case["object"].to_string(), &options).verdict().clone();
    }
    let (old, groups) = (case.get("old").map(Json::to_string), strings(&case["user"]["groups"]));
    let request = Request::new()
        .unknown_fields(Strictness::Warn)
        .keep_stored(true)
        .subresource(case["subresource"].as_str().unwrap_or_default());
    let request =
        case["user"]["username"].as_str().map_or(request, |user| request.user(user, &groups));
    let request = old.as_deref().map_or(request, |old| request.old(old));
    let (object, request) = match case.get("object") {
        Some(object) => (object, request),
        None => (&case["old"], request.operation(Operation::Delete)),
    };
    validator.validate_with(&mut Scratch::new(), &object.to_string(), &request)
}

fn miss(case: &Json, verdict: &Verdict) -> Option<String> {
    let is_worded_otherwise =
        OTHER_WORDS.contains(&case["id"].as_str().unwrap()) || has_old_dump(case);
    let [wanted, got] =
        [recorded(case), given(verdict)].map(|it| comparable(it, is_worded_otherwise));
    if wanted != got {
        return Some(format!("  want {wanted:?}\n  got  {got:?}"));
    }
    let stored = verdict.stored().map(|text| serde_json::from_str::<Json>(text).unwrap());
    let wanted = case.get("stored").filter(|&it| Some(it) != stored.as_ref())?;
    Some(format!("  want {wanted}\n  got  {}", stored.unwrap_or_default()))
}

/// Before 1.34 a message shows a struct in Go's syntax.
fn has_old_dump(case: &Json) -> bool {
    let mut messages =
        case["errors"].as_array().unwrap().iter().map(|it| it["message"].as_str().unwrap());
    case["release"].as_str().is_some_and(|release| release < "1.34")
        && messages
            .any(|text| ["{", "(nil)", "\"null\"", "\n"].iter().any(|sign| text.contains(sign)))
}

#[test]
fn volumes_pods_and_decoding_get_the_servers_answers() {
    assert!(replay("native", "") > 700);
}

#[test]
fn each_kinds_own_cases_get_the_servers_answers() {
    assert!(replay("built-in", "") > 800);
}

#[test]
fn a_survey_of_all_kinds_gets_the_servers_answers() {
    assert!(replay("built-in/survey", "") > 3400);
}

#[test]
fn pod_security_gives_the_servers_answers() {
    assert_eq!(replay("pod-security", ""), 175);
}

#[test]
fn well_known_types_in_rules_get_the_servers_answers() {
    assert_eq!(replay("well-known", ""), 24);
}

#[test]
fn built_in_kinds_get_the_answers_of_older_servers() {
    assert!(replay("releases", "built-in-1.") > 1000);
}

#[test]
fn later_features_get_the_answers_of_a_server_that_has_their_gates_on() {
    assert!(replay("releases", "built-in-gates") > 50);
}

#[test]
fn crds_their_objects_and_policies_get_each_releases_answers() {
    assert!(replay("releases", "custom-") > 1500);
}
