use serde_json::json;

use crate::support::{Folder, scaler};

#[test]
fn what_cannot_run_exits_with_2() {
    let folder = Folder::new();
    folder.write("empty.yaml", "# nothing\n").write("broken.yaml", "a: 1\nb: [\n");
    folder.write("scope.yaml", folder.read("crd.yaml").replace("Namespaced", "Everywhere"));
    for (arguments, complaint) in [
        ("validate", "<PATH>"),
        ("validate --nonsense good.yaml", "--nonsense"),
        ("validate --kubernetes 1.2 good.yaml", "use 1.31 to 1.38"),
        ("validate --subresource status good.yaml", "--old"),
        ("validate empty.yaml", "no documents found"),
        ("validate -", "no documents found"),
        ("validate -r absent.yaml good.yaml", "cannot read absent.yaml"),
        ("validate -r empty.yaml good.yaml", "no rules found in empty.yaml"),
        ("validate -r broken.yaml good.yaml", "broken.yaml:2:4"),
        ("validate -r scope.yaml good.yaml", "scope.yaml:10:10"),
        ("validate -r crd.yaml --old broken.yaml good.yaml", "broken.yaml:2:4"),
    ] {
        assert_eq!(folder.run(arguments).exits(2).complains(complaint).stdout, "", "{arguments}");
    }
}

#[test]
fn a_missing_file_does_not_hide_the_others() {
    let run = Folder::new().run("validate -r crd.yaml absent.yaml good.yaml");
    run.exits(2).complains("cannot read absent.yaml").prints("1 allowed");
}

#[test]
fn a_rule_that_does_not_compile_is_marked_in_its_file() {
    let folder = Folder::new();
    folder.write(
        "typo.yaml",
        folder.read("crd.yaml").replace("self >= duration", "self >= duratoin"),
    );
    folder.write("plain.yaml", scaler("a", "target: a, maxReplicas: 1"));
    let run = folder.run("validate -r typo.yaml plain.yaml").exits(2);
    run.complains("typo.yaml:41:37")
        .complains("undeclared reference to 'duratoin'")
        .prints("1 allowed");
}

#[test]
fn an_unreadable_document_gets_a_line_and_hides_nothing() {
    let folder = Folder::new();
    let good = folder.read("good.yaml");
    let deep = format!("a: {}", "[".repeat(100_000));
    for bad in [
        &b"a: 'x"[..],
        b"just text",
        b"- 1",
        b"a: {{ .Values.a }}",
        b"\0\x01\xff\xfe",
        b"a: 1",
        deep.as_bytes(),
    ] {
        let stream = [good.as_bytes(), b"---\n", bad, b"\n---\n", good.as_bytes()].concat();
        let run = folder.pipe("validate -r crd.yaml -o json -", &stream).exits(1);
        assert_eq!(run.each("/errors/0/reason"), json!([null, "BadRequest", null]));
        assert_eq!(run.each("/line"), json!([1, 10, 12]));
        folder
            .pipe("validate -r crd.yaml -", &stream)
            .exits(1)
            .prints("<stdin>:10:")
            .prints("2 allowed");
    }
}

#[test]
fn a_broken_json_line_is_marked_where_it_breaks() {
    let folder = Folder::new();
    folder.write(
        "a.jsonl",
        "{\"apiVersion\":\"example.com/v1\",\"kind\":\"Scaler\",\"spec\":{]}\n[]\n{\"kind\n",
    );
    let run = folder.run("validate -r crd.yaml -o json a.jsonl").exits(1);
    assert_eq!(run.each("/status/code"), json!([400, 400, 400]));
    folder.run("validate -r crd.yaml a.jsonl").prints("a.jsonl:1:56").prints("a.jsonl:3:7");
}

#[test]
fn the_deepest_document_that_is_allowed_is_validated() {
    let nested = format!("{}{}", "[".repeat(498), "]".repeat(498));
    let object = scaler("a", &format!("target: a, maxReplicas: 1, deep: {nested}"));
    Folder::new()
        .pipe("validate -r crd.yaml --unknown-fields=warn --show-stored -", object)
        .exits(0);
}

#[cfg(unix)]
#[test]
fn links_that_loop_or_lead_nowhere_are_survived() {
    let folder = Folder::new();
    folder.write("in/good.yaml", folder.read("good.yaml"));
    std::os::unix::fs::symlink(".", folder.path().join("in/again")).unwrap();
    folder.run("validate -r crd.yaml in").exits(0).prints("1 document");
    std::os::unix::fs::symlink("gone", folder.path().join("in/dead.yaml")).unwrap();
    folder.run("validate -r crd.yaml in").exits(2).complains("cannot read in/dead.yaml");
}
