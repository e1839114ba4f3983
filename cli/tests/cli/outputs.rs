use std::io::Read;
use std::process::Stdio;

use serde_json::{Value, json};

use crate::support::{Folder, Run, scaler};

/// An unknown field whose name tries to be markup, a workflow command and a terminal escape.
fn hostile() -> Folder {
    let folder = Folder::new();
    let object = json!({"apiVersion": "example.com/v1", "kind": "Scaler", "metadata": {"name": "</a>&\"\u{1b}[2J"},
        "spec": {"target": "a", "maxReplicas": 1, "]]>\n::error::%\u{9b}\u{202e}\u{ffff}": 1}});
    folder.write("a,b.json", object.to_string());
    folder
}

#[test]
fn people_see_the_place_and_the_rule() {
    let run = Folder::new().run("validate -r crd.yaml good.yaml bad.yaml").exits(1);
    let expected = "\
error[FieldValueInvalid]: spec.minReplicas: must not be above maxReplicas
 --> bad.yaml:7:16
  |
7 |   minReplicas: 5
  |                ^ in Scaler search
  |
  = rule: self.minReplicas <= self.maxReplicas
  = from: crd.yaml:44:25

2 documents: 1 allowed, 1 denied (Kubernetes 1.34)
";
    assert_eq!(run.stdout, expected);
}

#[test]
fn a_word_that_yaml_takes_for_a_boolean_gets_help() {
    let run =
        Folder::new().pipe("validate -r crd.yaml -", scaler("a", "target: NO, maxReplicas: 1"));
    run.prints("help: write \"NO\" in quotes")
        .prints("note: some validation rules were not checked");
}

#[test]
fn an_unknown_field_gets_the_one_that_was_meant() {
    let folder = Folder::new();
    let run = |object: String| folder.pipe("validate -r crd.yaml -", object).exits(1);
    run(folder.read("good.yaml").replace("cooldown", "coolDown"))
        .prints("error[BadRequest]: unknown field \"spec.coolDown\"\n --> <stdin>:8:3")
        .prints("did you mean `cooldown`?");
    run(folder.read("good.yaml").replace("  cooldown", "cooldown"))
        .prints("a `cooldown` under `spec`");
    run(folder.read("good.yaml") + "  spec: {}").prints("a `spec` beside `spec`");
}

#[test]
fn a_long_line_is_cut_and_keeps_its_column() {
    let object = scaler("a", &format!("target: {}, maxReplicas: x", "é".repeat(5000)));
    let column = object.rfind('x').unwrap() - 5000 + 1;
    let run =
        Folder::new().pipe("validate -r crd.yaml -", object).prints(&format!("<stdin>:1:{column}"));
    assert!(run.stdout.len() < 5000);
}

#[test]
fn colour_is_for_those_who_ask() {
    let folder = Folder::new();
    let is_coloured = |flag: &str, variables: &[(&str, &str)]| {
        let mut command = folder.command(&format!("validate -r crd.yaml bad.yaml {flag}"));
        Run::of(command.envs(variables.iter().copied()), &[]).stdout.contains('\u{1b}')
    };
    assert!(!is_coloured("", &[]));
    assert!(is_coloured("--color always", &[]));
    assert!(is_coloured("", &[("CLICOLOR_FORCE", "1")]));
    assert!(!is_coloured("", &[("CLICOLOR_FORCE", "1"), ("NO_COLOR", "1")]));
}

#[test]
fn input_cannot_drive_the_terminal() {
    let run = hostile().run("validate -r crd.yaml a,b.json").exits(1);
    assert!(!run.stdout.contains(['\u{1b}', '\u{9b}', '\u{202e}']), "{:?}", run.stdout);
}

#[test]
fn no_text_starts_a_workflow_command_or_holds_a_control() {
    const TEXT: &str = "a\n ::error::b\r::error::c ##[error]\u{9b}\u{202e}\u{200f}";
    let (folder, quoted) = (Folder::new(), json!(TEXT).to_string().replace('\u{9b}', "\\u009b"));
    let rule = format!("rule: \"self == '''\\n::error::d'''\"\n{:22}message: {quoted}", "");
    let crd = folder.read("crd.yaml");
    let crd = crd.replace(&format!("rule: self == oldSelf\n{:22}message: is immutable", ""), &rule);
    let objects =
        [scaler(&quoted, "target: a, maxReplicas: 1"), scaler("a", &format!("{quoted}: 1"))];
    folder.write("rules.yaml", crd).write("a.yaml", objects.join("---\n"));
    folder.write(
        "b.yaml",
        format!(
            "{{apiVersion: v1, kind: ConfigMap, metadata: {{name: a}}, data: {{a: {quoted}}}}}"
        ),
    );
    folder.write("t.yaml", format!("{{apiVersion: kcel/v1, kind: RuleTest, rules: [rules.yaml], cases: [{{name: {quoted}, object: good.yaml}}]}}"));

    let commands = [
        "validate --explain --show-stored -r rules.yaml a.yaml b.yaml",
        "lint rules.yaml",
        "test --coverage t.yaml",
    ];
    let forms = ["text", "json", "sarif", "junit", "github"];
    let mut runs = Vec::from_iter(
        commands
            .iter()
            .flat_map(|command| forms.map(|form| folder.run(&format!("{command} -o {form}")))),
    );
    runs.extend(
        ["text", "json"].map(|form| {
            folder.run(&format!("eval --explain --vars b.yaml -o {form} data[data.a]"))
        }),
    );
    runs.push(folder.pipe("repl rules.yaml good.yaml --at spec.target", ":rules\n:validate\n"));
    runs.push(Run::of(folder.command("validate").arg(format!("--{TEXT}")), b""));
    runs.push(Run::of(folder.command("validate").arg(TEXT), b""));
    for run in runs {
        let all = run.stdout + &run.stderr;
        assert!(all.contains("::error::") || all.contains("rules.yaml"), "{all}");
        assert!(!all.lines().any(|line| line.trim_start().starts_with("::error::")), "{all}");
        assert!(
            !all.contains("##[") && !all.contains(['\r', '\u{9b}', '\u{202e}', '\u{200f}']),
            "{all}"
        );
    }
    assert_eq!(
        folder.run("validate --show-stored -o json b.yaml").each("/stored/data/a"),
        json!([TEXT])
    );
}

#[test]
fn sarif_has_a_result_for_each_finding() {
    let run =
        hostile().run("validate -r crd.yaml -o sarif good.yaml bad.yaml a,b.json absent").exits(2);
    let log: Value = serde_json::from_str(&run.stdout).unwrap();
    let (results, invocation) = (&log["runs"][0]["results"], &log["runs"][0]["invocations"][0]);
    assert_eq!(
        (&results[0]["ruleId"], &results[0]["level"]),
        (&json!("FieldValueInvalid"), &json!("error"))
    );
    assert_eq!(
        results[0]["locations"][0]["physicalLocation"],
        json!({"artifactLocation": {"uri": "bad.yaml"},
            "region": {"startLine": 7, "startColumn": 16, "endLine": 7, "endColumn": 17}})
    );
    assert_eq!(
        results[1]["locations"][0]["physicalLocation"]["artifactLocation"]["uri"],
        "a%2Cb.json"
    );
    let rules = log["runs"][0]["tool"]["driver"]["rules"].as_array().unwrap();
    assert_eq!(
        Value::from_iter(rules.iter().map(|rule| rule["id"].clone())),
        json!(["BadRequest", "FieldValueInvalid"])
    );
    assert_eq!(rules[1]["shortDescription"]["text"], "A value is not valid");
    assert_eq!(invocation["executionSuccessful"], false);

    let clean = Folder::new().run("validate -r crd.yaml -o sarif good.yaml").exits(0);
    assert_eq!(
        serde_json::from_str::<Value>(&clean.stdout).unwrap()["runs"][0]["results"],
        json!([])
    );
}

#[test]
fn sarif_escapes_what_would_be_a_link_or_a_placeholder() {
    let folder = Folder::new();
    let message_for = |pattern: &str| {
        let bound = format!("maxLength: 63\n{:18}pattern: '{pattern}'", "");
        folder.write("strict.yaml", folder.read("crd.yaml").replace("maxLength: 63", &bound));
        let run = folder.run("validate -r strict.yaml -o sarif good.yaml").exits(1);
        let log: Value = serde_json::from_str(&run.stdout).unwrap();
        let text = log["runs"][0]["results"][0]["message"]["text"].as_str().unwrap();
        text.split_once("should match ").unwrap().1.to_owned()
    };
    assert_eq!(message_for(r"^[0-9]\d$"), r"'^[0-9]\d$'");
    assert_eq!(message_for(r"^[0-9](\d){3}$"), r"'^\[0-9\](\\d){{3}}$'");
    assert_eq!(message_for(r"^\[$"), r"'^\\\[$'");
}

#[test]
fn a_line_break_in_a_key_is_shown_as_an_escape() {
    let volume = json!({"apiVersion": "v1", "kind": "PersistentVolume", "metadata": {"name": "a"},
        "spec": {"capacity": {"first\nsecond": "0"}}});
    let run = Folder::new().pipe("validate -", volume.to_string()).exits(1);
    let run = run.prints(r"spec.capacity[first\nsecond]: must be greater than zero");
    assert!(!run.stdout.lines().any(|line| line.trim().starts_with("second")), "{}", run.stdout);
    hostile().run("validate -r crd.yaml a,b.json").prints(r#"unknown field "spec.]]>\n::error"#);
}

#[test]
fn help_names_the_flag_that_mends_the_problem() {
    let folder = Folder::new();
    folder.run("validate good.yaml").prints("with --rules, or").prints("--unknown-kinds=ignore");
    folder.run("eval --no-extensions [1].isUnique()").prints("pass --extensions to allow it");
    let added = folder.read("crd.yaml").replace("format: duration", "format: portName");
    folder.pipe("lint -o json -", added).prints("pass --extensions if only kcel");
}

#[test]
fn junit_has_a_case_for_each_document() {
    let folder = hostile();
    let run =
        folder.pipe("validate -r crd.yaml -o junit good.yaml bad.yaml a,b.json -", "a: [").exits(1);
    let xml = roxmltree::Document::parse(&run.stdout).unwrap();
    let suite = xml.root_element().first_element_child().unwrap();
    assert_eq!(
        ["tests", "failures", "errors"].map(|name| suite.attribute(name).unwrap()),
        ["4", "2", "1"]
    );
    let cases = suite.children().filter(roxmltree::Node::is_element);
    let faults: Vec<_> =
        cases.map(|case| case.first_element_child().map(|it| it.tag_name().name())).collect();
    assert_eq!(faults, [None, Some("failure"), Some("failure"), Some("error")]);
}

#[test]
fn github_gets_one_command_for_each_finding() {
    let run = hostile().run("validate -r crd.yaml -o github bad.yaml a,b.json").exits(1);
    let lines: Vec<&str> = run.stdout.lines().collect();
    assert_eq!(
        lines[0],
        "::error file=bad.yaml,line=7,col=16,endColumn=16,title=Scaler search::\
         spec.minReplicas: must not be above maxReplicas%0Arule: self.minReplicas <= self.maxReplicas"
    );
    assert!(lines[1].starts_with("::error file=a%2Cb.json,line=1,"));
    assert_eq!(lines[2..], ["2 documents: 2 denied (Kubernetes 1.34)"]);
}

#[test]
fn a_closed_pipe_ends_the_run_quietly() {
    let folder = Folder::new();
    folder.write("many.yaml", (folder.read("bad.yaml") + "---\n").repeat(5000));
    let mut command = folder.command("validate -r crd.yaml many.yaml");
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    child.stdout.take().unwrap().read_exact(&mut [0; 10]).unwrap();
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), output.stderr), (Some(141), Vec::new()));
}

#[test]
fn every_command_has_an_example_and_completions() {
    let folder = Folder::new();
    let help = folder.run("--help").exits(0).stdout;
    let listed = help
        .lines()
        .skip_while(|line| *line != "Commands:")
        .skip(1)
        .take_while(|line| !line.is_empty());
    let commands: Vec<&str> = listed
        .filter(|line| !line.starts_with("   "))
        .filter_map(|line| line.split_whitespace().next())
        .collect();
    assert!(commands.contains(&"validate"));
    for command in commands.into_iter().filter(|command| *command != "help") {
        folder.run(&format!("{command} --help")).exits(0).prints("Example");
        folder.run("completions bash").exits(0).prints(command);
    }
}
