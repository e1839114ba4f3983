use serde_json::json;

use crate::support::{Folder, scaler};

#[test]
fn json_has_one_line_for_each_document() {
    let run =
        Folder::new().run("validate --rules crd.yaml --output=json good.yaml bad.yaml").exits(1);
    let message = "Invalid value: \"object\": must not be above maxReplicas";
    assert_eq!(
        run.lines(),
        [
            json!({"file": "good.yaml", "line": 1, "kind": "Scaler", "name": "shop", "allowed": true, "errors": [], "warnings": []}),
            json!({"file": "bad.yaml", "line": 1, "kind": "Scaler", "name": "search", "allowed": false,
                "errors": [{"reason": "FieldValueInvalid", "field": "spec.minReplicas", "message": message}],
                "warnings": [], "status": {"code": 422, "reason": "Invalid"}}),
        ]
    );
}

#[test]
fn results_keep_the_order_of_a_long_stream() {
    let names: Vec<String> = (0..3000).map(|index| format!("s{index}")).collect();
    let padding = format!("---\n# {}\n", "x".repeat(1500));
    let stream: String = names
        .iter()
        .map(|name| padding.clone() + &scaler(name, "target: a, maxReplicas: 1"))
        .collect();
    assert!(stream.len() > 4 << 20, "it must not fit in memory");
    let run = Folder::new().pipe("validate -r crd.yaml -o json -", stream).exits(0);
    assert!(run.each("/name") == json!(names));
    assert_eq!(run.lines()[2999]["line"], 9000);
}

#[test]
fn results_keep_the_order_of_small_and_large_files() {
    let folder = Folder::new();
    let names: Vec<String> = (0..200).map(|index| format!("s{index:03}")).collect();
    for (index, name) in names.iter().enumerate() {
        let padding = "#".repeat(if index % 50 == 7 { 100_000 } else { 10_000 });
        let text = format!("{padding}\n{}", scaler(name, "target: a, maxReplicas: 1"));
        folder.write(&format!("in/{name}.yaml"), text);
    }
    folder.write("in/z.yaml", folder.read("crd.yaml"));
    let run = folder.run("validate -o json in").exits(0);
    assert!(run.each("/name").as_array().unwrap()[..200] == names);
}

#[test]
fn a_crd_counts_wherever_it_stands() {
    let folder = Folder::new();
    let stream = format!("{}---\n{}", folder.read("bad.yaml"), folder.read("crd.yaml"));
    let utf16: Vec<u8> =
        [0xfeff].into_iter().chain(stream.encode_utf16()).flat_map(u16::to_le_bytes).collect();
    // The kind then lies across the end of the first block that is searched for it.
    let padding = "#".repeat((64 << 10) - stream.find("CustomResourceDefinition").unwrap() - 10);
    for bytes in [stream.as_bytes(), &utf16, format!("{padding}\n{stream}").as_bytes()] {
        let run = folder.pipe("validate -o json -", bytes).exits(1);
        assert_eq!(run.each("/errors/0/field"), json!(["spec.minReplicas", null]));
    }
}

#[test]
fn of_two_crds_for_a_kind_the_later_counts() {
    let folder = Folder::new();
    folder.write(
        "lax.yaml",
        folder.read("crd.yaml").replace("self.minReplicas <= self.maxReplicas", "'true'"),
    );
    let run = folder.run("validate -r crd.yaml -r lax.yaml bad.yaml").exits(0);
    run.complains("replaces a different one at crd.yaml:1:1");
    assert_eq!(folder.run("validate -r crd.yaml crd.yaml bad.yaml").exits(1).stderr, "");
}

#[test]
fn folders_are_searched_in_order_without_hidden_or_foreign_files() {
    let folder = Folder::new();
    let good = folder.read("good.yaml");
    folder.write("in/b.yml", &good).write("in/a/z.YAML", &good).write("in/empty.yaml", "");
    folder.write("in/.git/x.yaml", "[").write("in/notes.txt", "[");
    let run = folder.run("validate -r crd.yaml -o json in").exits(0);
    assert_eq!(run.each("/file"), json!(["in/a/z.YAML", "in/b.yml"]));
}

#[test]
fn an_old_object_makes_an_update() {
    let folder = Folder::new();
    folder.write("old.yaml", scaler("a, namespace: dev", "target: before, maxReplicas: 1"));
    folder.write("new.yaml", scaler("a", "target: after, maxReplicas: 1"));
    let command = "validate -r crd.yaml --old old.yaml new.yaml";
    folder.run(command).exits(0);
    folder.run(&format!("{command} --namespace dev")).exits(1).prints("spec.target: is immutable");
    folder.run(&format!("{command} --namespace dev --operation DELETE")).exits(0);
    folder.run(&format!("{command} --operation update")).exits(1).prints("no stored object");
}

#[test]
fn a_json_line_is_sent_as_it_stands() {
    let folder = Folder::new();
    let body = r#"{"apiVersion":"example.com/v1","kind":"Scaler","metadata":{"name":"a"},"spec":{"target":"a","maxReplicas":2.0}}"#;
    folder.write("a.json", body).write("a.jsonl", body);
    let run = folder.run("validate -r crd.yaml -o json a.json a.jsonl");
    assert_eq!(run.each("/allowed"), json!([true, false]));
}

#[test]
fn unknown_fields_and_kinds_are_as_strict_as_asked() {
    let folder = Folder::new();
    folder.write("field.yaml", scaler("a", "target: a, maxReplicas: 1, colour: red"));
    folder.write("kind.yaml", "{apiVersion: other.io/v1, kind: Thing}");
    for (flag, file) in [("--unknown-fields", "field.yaml"), ("--unknown-kinds", "kind.yaml")] {
        let run =
            |action| folder.run(&format!("validate -r crd.yaml -o json {flag}={action} {file}"));
        run("error").exits(1);
        assert_eq!(run("warn").exits(0).lines()[0]["warnings"].as_array().unwrap().len(), 1);
        assert_eq!(run("ignore").exits(0).each("/warnings"), json!([[]]));
    }
    folder
        .run("validate -r crd.yaml --unknown-kinds=ignore kind.yaml")
        .prints("1 document: 1 skipped");
}

#[test]
fn advice_fails_a_run_only_when_asked() {
    let folder = Folder::new();
    folder.write("twice.yaml", folder.read("good.yaml") + "  cooldown: 1m\n");
    let run = folder.run("validate -r crd.yaml -o json twice.yaml").exits(0);
    assert_eq!(run.each("/advice/0/line"), json!([9]));
    let run = folder.run("validate -r crd.yaml -o json --deny-advice twice.yaml").exits(1);
    assert_eq!(run.each("/allowed"), json!([true]));
}

#[test]
fn objects_can_be_tried_against_another_version() {
    let folder = Folder::new();
    let stricter = "    - {name: v2, served: true, storage: false, schema: {openAPIV3Schema: {type: object, \
        properties: {spec: {type: object, required: [owner], x-kubernetes-preserve-unknown-fields: true}}}}}\n";
    folder.write("two.yaml", folder.read("crd.yaml") + stricter);
    folder.run("validate -r two.yaml good.yaml").exits(0);
    folder
        .run("validate -r two.yaml --against-version v2 good.yaml")
        .exits(1)
        .prints("spec.owner: Required value");
    folder.run("validate -r two.yaml --against-version v3 good.yaml").exits(1).prints("v3");
}

const NOTES: &str = "\
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: notes.example.com}
spec:
  group: example.com
  names: {kind: Note, plural: notes}
  scope: Cluster
  versions:
  - name: v1
    served: true
    storage: true
    schema: {openAPIV3Schema: {type: object, properties: {port: PORT}}}
";
const NOTE: &str = "{apiVersion: example.com/v1, kind: Note, metadata: {name: a}, port: '--'}";

#[test]
fn an_addition_in_loaded_rules_is_named_when_it_is_ignored() {
    for (port, addition) in [
        ("{type: string, format: portName}", "`portName`"),
        ("{type: string, allOf: [{x-kubernetes-validations: [{rule: 'false'}]}]}", "`allOf`"),
        ("{type: string, x-kcel-variables: [{name: a, expression: '1'}]}", "x-kcel-variables"),
    ] {
        let folder = Folder::new();
        folder.write("crd.yaml", NOTES.replace("PORT", port)).write("note.yaml", NOTE);
        let run =
            folder.run("validate --deny-advice --unknown-fields=warn --rules crd.yaml note.yaml");
        assert!(
            run.stderr.contains(addition) && run.stderr.contains("an addition of kcel"),
            "{port}"
        );
        run.exits(1).prints("1 allowed");
        if addition.starts_with("x-kcel") {
            folder
                .run("validate --rules crd.yaml note.yaml")
                .exits(2)
                .complains("pass --extensions");
        }
    }
}

#[test]
fn an_object_that_kubectl_takes_for_an_empty_list_does_not_vanish() {
    for items in ["null", "[]"] {
        let folder = Folder::new();
        folder.write(
            "a.yaml",
            format!("apiVersion: v1\nkind: ConfigMap\nmetadata: {{name: a}}\nitems: {items}\n"),
        );
        folder.run("validate a.yaml").exits(1).prints("for an empty list");
    }
}
