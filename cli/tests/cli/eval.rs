use serde_json::json;

use crate::support::Folder;

#[test]
fn json_holds_a_value_an_error_or_a_compile_error() {
    let eval = |expression| Folder::new().pipe("eval --output=json -", expression);
    assert_eq!(eval("[1, 1 + 1]").exits(0).each("/value"), json!([[1, 2]]));
    assert_eq!(eval("duration('90s')").exits(0).each("/type"), json!(["google.protobuf.Duration"]));
    assert_eq!(eval("1 / 0").exits(1).lines(), [json!({"error": "division by zero"})]);
    eval("x")
        .exits(1)
        .prints(r#"{"compile_error":"ERROR: <input>:1:1: undeclared reference to 'x'"#);
}

#[test]
fn a_double_in_the_variables_stays_one() {
    let folder = Folder::new();
    folder
        .write("a.yaml", "a: 1.0\nb: 1\nitems: []\nkind: List")
        .write("a.json", r#"{"a": 1.0, "b": 1}"#);
    for file in ["a.yaml", "a.json"] {
        let run =
            folder.pipe(&format!("eval --vars {file} -"), "type(a) == double && type(b) == int");
        assert_eq!(run.exits(0).stdout, "true\n");
    }
}

#[test]
fn variables_must_be_one_object() {
    for (vars, complaint) in [
        ("[1]", "takes an object"),
        ("a: 1\n---\nb: 2", "<stdin>:3:1"),
        ("a: [", "invalid YAML"),
        ("", "no variables found"),
    ] {
        Folder::new().pipe("eval --vars - 1", vars).exits(2).complains(complaint);
    }
}

#[test]
fn additions_and_libraries_follow_the_flags() {
    let folder = Folder::new();
    folder.run("eval [1].isUnique()").exits(0);
    folder.run("eval --no-extensions [1].isUnique()").exits(1);
    folder.run("eval isSemver('1.0.0')").exits(0);
    folder.run("eval --kubernetes 1.31 isSemver('1.0.0')").exits(1);
}

#[test]
fn any_broken_expression_is_marked_without_harm() {
    for expression in
        ["", "1 +", "'é", "\u{1b}[2J", "a\r\n\tb\n", &"(".repeat(5000), &"é".repeat(100_001)]
    {
        let run = Folder::new().pipe("eval -", expression).exits(1).prints("error: ");
        assert!(run.stdout.len() < 20_000 && !run.stdout.contains('\u{1b}'));
    }
}
