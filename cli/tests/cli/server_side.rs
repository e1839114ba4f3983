//! `--server-side`, held to the answers in corpus/server-side.

use serde_json::{Value, json};

use crate::support::{Folder, copy_tree, object, repository};

/// Refused as by the server, but in other words: those of a create, or of a custom kind; or without
/// the value of a Secret.
const OTHER_WORDS: [&str; 4] =
    ["fraction-for-an-integer", "invalid-quantity", "generated-name", "number-in-a-secret"];

#[test]
fn each_recorded_case_gets_the_answer_of_the_server() {
    let folder = Folder::new();
    copy_tree(&repository().join("corpus/server-side"), folder.path());
    let cases = folder.read("cases.jsonl");
    assert!(cases.lines().count() > 90);
    let mut differences = Vec::new();
    for case in cases.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()) {
        let id = case["id"].as_str().unwrap();
        let fields = case["fieldValidation"].as_str().unwrap_or("error").to_lowercase();
        let mut arguments =
            format!("validate -o json -r crd.json --unknown-fields {fields} new.jsonl");
        folder.write("new.jsonl", case["object"].to_string());
        if let Some(old) = case.get("old") {
            folder.write("old.jsonl", old.to_string());
            arguments += " --old old.jsonl";
        }
        let answer = |line: &Value| {
            let errors = line["errors"].as_array().unwrap().iter();
            let errors: Value =
                errors.map(|error| json!([error["field"], error["message"]])).collect();
            if OTHER_WORDS.contains(&id) {
                line["allowed"].clone()
            } else {
                json!([line["status"], errors])
            }
        };
        let applied = answer(&folder.run(&format!("{arguments} --server-side")).lines()[0]);
        if applied != answer(&case) {
            differences.push(format!("{id}: {applied}\nthe server: {}", answer(&case)));
        }
        // The flag is what makes the difference.
        if case["allowedByCreate"] == true && case["allowed"] == false {
            folder.run(&arguments).exits(0);
        }
    }
    assert!(differences.is_empty(), "{}", differences.join("\n"));
}

#[test]
fn the_repeat_is_marked_and_no_secret_is_shown() {
    let folder = Folder::new();
    folder.write(".kcel.yaml", "{apiVersion: kcel/v1, kind: Config, serverSide: true}");
    let account =
        object("v1", "ServiceAccount", "a") + "secrets:\n- name: a\n- name: b\n- name: a\n";
    folder.pipe("validate -", account).exits(1).prints("<stdin>:7:");
    folder
        .pipe("validate -", object("v1", "ConfigMap", "a") + "dta: {}\n")
        .prints("did you mean `data`");
    for data in [
        "stringData: {a: 86753099}",
        "stringData: {a: [86753099]}",
        "data: [86753099]",
        "data: {a: 86753099, b: 1}",
    ] {
        for form in ["text", "json", "sarif"] {
            let run = folder
                .pipe(&format!("validate -o {form} -"), object("v1", "Secret", "a") + data)
                .exits(1);
            assert!(!run.stdout.contains("86753099"), "{}", run.stdout);
        }
    }
}
