//! Small inputs that ask for a great deal of memory, in a process that may have 1 GiB.

use std::process::Command;

use serde_json::{Value, json};

use crate::support::{Folder, KCEL, Run, isolate};

fn capped(folder: &Folder, arguments: &[&str]) -> Run {
    let mut command = Command::new("sh");
    // glibc sets 64 MiB of addresses aside for each thread, and there is a thread for each CPU.
    isolate(&mut command).current_dir(folder.path()).env("MALLOC_ARENA_MAX", "1");
    command.args(["-c", r#"ulimit -v 1048576 && exec "$0" "$@""#, KCEL]).args(arguments);
    Run::of(&mut command, b"")
}

/// The messages for an object whose `spec` has this schema.
fn errors(schema: Value, spec: Value) -> Vec<String> {
    let version = json!({"name": "v1", "served": true, "storage": true, "schema": {
        "openAPIV3Schema": {"type": "object", "properties": {"spec": schema}}}});
    let crd = json!({
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": "things.example.com"},
        "spec": {"group": "example.com", "scope": "Cluster", "versions": [version],
            "names": {"kind": "Thing", "plural": "things"}},
    });
    let thing = json!({"apiVersion": "example.com/v1", "kind": "Thing", "metadata": {"name": "a"}, "spec": spec});
    let folder = Folder::new();
    folder.write("things.json", crd.to_string()).write("thing.jsonl", thing.to_string());
    let run = capped(&folder, &["validate", "-r", "things.json", "-o", "json", "thing.jsonl"]);
    assert!(matches!(run.status, 0 | 1), "{}", run.stderr);
    let message = |error: &Value| error["message"].as_str().unwrap().to_owned();
    run.lines()[0]["errors"].as_array().unwrap().iter().map(message).collect()
}

#[test]
fn a_string_that_doubles_meets_the_memory_limit() {
    let doubled = |times| format!("[dyn('a')]{}.size()", ".map(x, dyn(x + x))".repeat(times));
    capped(&Folder::new(), &["eval", &doubled(26)]).exits(0);
    let run = capped(&Folder::new(), &["eval", "-o", "json", &doubled(28)]);
    run.exits(1).prints("memory limit of 256 MiB");
}

#[test]
fn empty_objects_with_many_slots_meet_the_memory_limit() {
    let properties: Value =
        (0..2000).map(|n| (format!("p{n}"), json!({"type": "integer"}))).collect();
    let schema = json!({"type": "array", "items": {"type": "object", "properties": properties}});
    assert!(errors(schema.clone(), vec![json!({}); 7_000].into()).is_empty());
    let refusal = errors(schema, vec![json!({}); 100_000].into());
    assert!(refusal[0].contains("memory limit of 256 MiB"), "{refusal:?}");
}

#[test]
fn errors_that_repeat_a_long_key_are_cut_off() {
    let in_map = |list: Value| json!({"type": "object", "additionalProperties": list});
    let items = |items: Value| json!({"type": "array", "items": items});
    let under_a_key = |item: Value| Value::from_iter([("k".repeat(100_000), vec![item; 20_000])]);
    for schema in [
        json!({"type": "integer", "minimum": 1}),
        json!({"type": "integer", "x-kubernetes-validations": [{"rule": "self > 0"}]}),
        json!({"type": "integer", "x-kubernetes-validations": [{"rule": "1 / self > 0"}]}),
    ] {
        let errors = errors(in_map(items(schema)), under_a_key(json!(0)));
        assert!((100..400).contains(&errors.len()), "{}", errors.len());
        assert!(errors.last().unwrap().ends_with("the limit of 64 MiB"));
    }
    let unknown = errors(in_map(items(json!({"type": "object"}))), under_a_key(json!({"a": 0})));
    assert!(unknown[0].contains("unknown field"));
}
