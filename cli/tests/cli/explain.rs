//! `--explain`, and how explanations are drawn.

use serde_json::json;

use crate::support::Folder;

fn drawn(source: &str) -> String {
    let folder = Folder::new();
    folder.write("vars.yaml", "k: 5\nxs: [1, 7, 8]");
    folder
        .pipe("eval --explain --vars vars.yaml -", source)
        .stdout
        .split_once("\n\n")
        .unwrap()
        .1
        .to_owned()
}

#[test]
fn values_are_drawn_under_what_decided_the_result() {
    for expected in [
        "
k > 0 && k < 3
         ^^^^^ false
         - 5
",
        "
xs.all(x, x < k)
^^^^^^^^^^^^^^^^ false
          ^^^^^ false at index 1, x = 7
              - 5
",
        "
xs.exists_one(x, x + 1 > 5)
^^^^^^^^^^^^^^^^^^^^^^^^^^^ false
-- [1, 7, 8]
                 ^^^^^^^^^ [1] true, x = 7
                           [2] true, x = 8
                 ----- [1] 8
                       [2] 9
",
        "
'日本' == string(xs[3])
                 ^^^^^ error: index out of bounds: 3
",
    ] {
        let source = expected.lines().nth(1).unwrap();
        assert_eq!(format!("\n{}", drawn(source)), expected);
    }
}

#[test]
fn a_long_rule_is_broken_and_its_quiet_lines_are_left_out() {
    let source = format!("{}k == 4", "k + 0 + 0 + 0 + 0 + 0 + 0 + 0 > 0 && ".repeat(12));
    let lines: Vec<_> = drawn(&source).lines().map(str::to_owned).collect();
    assert!(lines.len() <= 7 && lines.iter().all(|line| line.len() <= 96), "{lines:#?}");
    assert_eq!(lines[1], "...");
    let at = lines.iter().position(|line| line.ends_with("k == 4")).unwrap();
    assert_eq!(lines[at + 1].find("^^^^^^ false"), lines[at].find("k == 4"));
}

#[test]
fn a_rule_keeps_its_own_lines() {
    let expected = "xs.all(x,\n  x < 7\n  ^^^^^ false at index 1, x = 7\n)\n";
    assert_eq!(drawn("xs.all(x,\n  x < 7\n)\n"), expected);
}

#[test]
fn an_element_shows_its_name_first() {
    assert!(
        drawn("[{'a': 'x', 'name': 'y'}].all(e, e.a == '')").contains(r#"{"name": "y", "a": "x"}"#)
    );
}

#[test]
fn a_terminal_cannot_act_on_the_source_or_the_values() {
    let text = drawn("{'a': 1}['\x1b[2J' + string(k)] == 1");
    assert!(text.contains("no such key") && !text.contains('\x1b'), "{text:?}");
}

#[test]
fn validate_explains_in_text_and_in_json() {
    let folder = Folder::new();
    folder.run("validate --explain -r crd.yaml bad.yaml").exits(1).prints("---------------- 5\n");
    let explained = folder.run("validate --explain -o json -r crd.yaml bad.yaml");
    let operand = json!({"text": "self.minReplicas", "span": [0, 16], "value": "5"});
    assert_eq!(explained.each("/errors/0/explanation/causes/0"), json!([operand]));
    assert!(!folder.run("validate -o json -r crd.yaml bad.yaml").stdout.contains("explanation"));
}

#[test]
fn eval_explains_in_json() {
    let run = Folder::new().run("eval --explain -o json [1,0].all(x,1/x>0)").exits(1);
    let turn = &run.each("/explanation/causes")[0].as_array().unwrap().last().cloned().unwrap();
    assert_eq!(
        (&turn["error"], &turn["variables"]),
        (&json!("division by zero"), &json!({"x": "0"}))
    );
}
