//! No output shows a Secret's values. Each value here holds `TOPSECRET` or `48151623`.

use serde_json::json;

use crate::support::{Folder, Run, copy_tree, repository};

const FORMS: [&str; 5] = ["text", "json", "sarif", "junit", "github"];
const HEAD: &str = "apiVersion: v1\nkind: Secret\nmetadata: {name: db}\n";
const LAST_APPLIED: &str = "kubectl.kubernetes.io/last-applied-configuration";

/// The second value is `x-TOPSECRET` in base64.
const SECRET: &str = "{apiVersion: v1, kind: Secret, metadata: {name: db, namespace: default}, \
    stringData: {password: hunter2-TOPSECRET}, data: {token: eC1UT1BTRUNSRVQ=}}";

#[track_caller]
fn discreet(run: Run) -> Run {
    let all = format!("{}{}", run.stdout, run.stderr);
    for value in ["topsecret", "hunter", "48151623", "ut1btrunsrv", "ahvudgvy", "ndgxnte2"] {
        assert!(!all.to_lowercase().contains(value), "{all}");
    }
    run
}

/// The text form's run.
#[track_caller]
fn in_every_form(folder: &Folder, arguments: &str, status: i32) -> Run {
    let [text, ..] =
        FORMS.map(|form| folder.run(&format!("{arguments} -o {form}")).exits(status)).map(discreet);
    text
}

fn policy(resource: &str, validation: &str) -> String {
    format!(
        "apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {{name: p}}
spec:
  matchConstraints:
    resourceRules: [{{apiGroups: [''], apiVersions: [v1], operations: ['*'], resources: [{resource}]}}]
  validations: [{{{validation}}}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {{name: b}}
spec: {{policyName: p, validationActions: [Deny]}}
"
    )
}

#[test]
fn errors_keep_their_places() {
    let folder = Folder::new();
    copy_tree(&repository().join("cli/tests/inputs/secrets"), folder.path());
    in_every_form(&folder, "validate alias.yaml", 1)
        .prints("invalid YAML: unknown anchor\n --> alias.yaml:6:13")
        .prints("6 |   password: ******************\n");
    in_every_form(&folder, "validate number.yaml", 1)
        .prints("number.yaml:5:8\n  |\n5 |   pin: ********\n  |        ^^^^^^^^ in Secret db")
        .prints("write the value in quotes");
    in_every_form(&folder, "validate one-line.json", 1)
        .prints("one-line.json:1:55")
        .prints(r#"{"name":"Db"},"stringData":{"password":*******************}}"#);
}

#[test]
fn no_excerpt_shows_a_value() {
    let one_line = SECRET.replace("db", "Db");
    let json = json!({"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "Db"}, "data": {"a": "TOPSECRET"}});
    for text in [
        format!("{HEAD}data:\n  a: é TOPSECRET # was hunter2\n"),
        format!("{HEAD}data: TOPSECRET\n"),
        format!("{HEAD}data:\n  a: |\n    user: TOPSECRET\n    hunter2: b\n"),
        format!("{HEAD}stringData: {{a: {{TOPSECRET: 1, TOPSECRET: 2}}}}\n"),
        format!("{HEAD}stringData: {{a: TOPSECRET, a: 48151623}}\n"),
        format!("{HEAD}stringData: {{a: !TOPSECRET , b: &hunter2 , c: 1}}\n"),
        format!("{HEAD}stringData:\n  a: !!int TOPSECRET\n"),
        format!("{HEAD}stringData:\n  a: |\n    b\n    hunter2: TOPSECRET\u{1}\n"),
        format!("{HEAD}stringData:\n  a: \"TOPSECRET\n"),
        format!("{HEAD}stringData:\n  a: x\n-----BEGIN KEY----- TOPSECRET\n"),
        format!("{HEAD}stringdata: {{a: TOPSECRET}}\n"),
        format!("{HEAD}stringData:\npassword: TOPSECRET\n"),
        format!("{HEAD}stringData: {{a: TOPSECRET}}\n{}", HEAD.replace("Secret", "ConfigMap")),
        "{apiVersion: v1, kind: Secret, metadata: {name: A, labels: {a: &a TOPSECRET}}, stringData: {a: *a}}".to_owned(),
        format!("{{apiVersion: v1, kind: Secret, metadata: {{name: A, annotations: {{{LAST_APPLIED}: TOPSECRET}}}}}}"),
        format!("{{apiVersion: v1, kind: List, items: [{SECRET}, {{apiVersion: v1, kind: ConfigMap, x: 1}}]}}"),
        "{apiVersion: v1, kind: SecretList, items: [{metadata: {name: A}, data: {a: TOPSECRET}}]}".to_owned(),
        one_line.replace("kind: Secret", "kind: secret"),
        one_line.replace("kind: Secret,", ""),
        "{apiVersion: v1, kind: Secert, stringData: {a: TOPSECRET}}".to_owned(),
        format!("{HEAD}stringData\n  a: TOPSECRET\n"),
        format!("{HEAD}stringData: {{a:TOPSECRET, b: 1}}\n"),
        format!("{json} {json}"),
        json.to_string().replace("}}", "}"),
        one_line,
    ] {
        let folder = Folder::new();
        folder.write("a.yaml", &text);
        discreet(folder.run("validate a.yaml")).exits(1).prints("*");
        discreet(folder.run("validate -o json a.yaml"));
        discreet(folder.run("lint a.yaml"));
        discreet(folder.run("validate -r crd.yaml --old a.yaml good.yaml"));
        discreet(folder.run("validate -r crd.yaml -r a.yaml good.yaml"));
    }
}

#[test]
fn what_is_no_secret_is_shown() {
    for text in [
        "{apiVersion: v1, kind: ConfigMap, metadata: {name: A}, data: {a: plain}}",
        "apiVersion: v1\nkind: ConfigMap\ndata:\n  a: *plain\n",
        "{apiVersion: v1, kind: ConfigMap, metadata: {name: A, labels: {a: plain}}}\n# data: later\n",
        "{apiVersion: v1, kind: ConfigMap, ref: {kind: Secret, name: plain}}",
    ] {
        Folder::new().pipe("validate -", text).exits(1).prints("plain");
    }
    Folder::new().pipe("validate --show-stored -", SECRET).exits(0).prints("eC1UT1BTRUNSRVQ=");
}

#[test]
fn no_explanation_or_error_of_a_policy_shows_a_value() {
    let folder = Folder::new();
    let copy = json!({"apiVersion": "v1", "kind": "Secret", "stringData": {"a": "48151623"}});
    let annotated = format!("name: db, annotations: {{{LAST_APPLIED}: '{copy}'}}");
    folder.write("new.yaml", SECRET.replace("name: db", &annotated));
    folder.write("old.yaml", SECRET.replace("hunter2", "48151623"));
    let password = "string(base64.decode(object.data.password))";
    for (expression, expected) in [
        ("object == null".to_owned(), "<hidden>"),
        ("oldObject.data == {}".to_owned(), r#""password": "<hidden>""#),
        ("object.data.all(k, k != 'token' || object.data[k] == '')".to_owned(), r#"k = "token""#),
        ("object.metadata.annotations.all(k, v, v == object.metadata.name)".to_owned(), r#""db""#),
        (format!("{password}.upperAscii().split('-')[0] == ''"), "<hidden>"),
        (format!("bytes('a' + {password}) == b''"), "<hidden>"),
        (format!("object.data[{password}] == ''"), "no such key: <hidden>"),
        (format!("ip({password}).family() == 4"), "<hidden>"),
    ] {
        folder.write("p.yaml", policy("secrets", &format!("expression: {expression:?}")));
        in_every_form(
            &folder,
            "validate --extensions --explain -r p.yaml --old old.yaml new.yaml",
            1,
        )
        .prints(expected);
    }
    let own = format!("expression: 'false', messageExpression: string({password})");
    folder.write("p.yaml", policy("secrets", &own));
    folder
        .run("validate --extensions -r p.yaml new.yaml")
        .exits(1)
        .prints("request: hunter2-TOPSECRET");
}

#[test]
fn a_secret_that_is_a_parameter_is_hidden() {
    let rules = policy("configmaps", "expression: \"params.data.password == object.data.a\"")
        .replace("spec:\n", "spec:\n  paramKind: {apiVersion: v1, kind: Secret}\n")
        .replace("[Deny]", "[Deny], paramRef: {name: db, parameterNotFoundAction: Deny}");
    let folder = Folder::new();
    folder.write("p.yaml", format!("{rules}---\n{SECRET}"));
    folder.write(
        "a.yaml",
        "{apiVersion: v1, kind: ConfigMap, metadata: {name: a}, data: {a: plain}}",
    );
    in_every_form(&folder, "validate --explain -r p.yaml a.yaml", 1)
        .prints("<hidden>")
        .prints("\"plain\"");
    in_every_form(&folder, "validate --explain p.yaml a.yaml", 1).prints("<hidden>");
    discreet(folder.pipe("repl -r p.yaml a.yaml", "params\n:validate\n")).prints("<hidden>");
}

#[test]
fn a_rule_set_shows_only_the_values_that_its_messages_ask_for() {
    let folder = Folder::new();
    let with = |checks: &str| {
        let spec =
            format!("{{targets: [{{kind: Secret}}], fields: {{data.password: {{{checks}}}}}}}");
        let rules =
            format!("{{apiVersion: kcel/v1, kind: RuleSet, metadata: {{name: a}}, spec: {spec}}}");
        folder.write("r.yaml", rules).write("a.yaml", SECRET)
    };
    for checks in [
        "pattern: '^a$'",
        "enum: [a]",
        "format: dns1123Label",
        "rules: [{rule: self == 'a', message: wrong}]",
        "rules: [{rule: \"{'a': true}[self]\"}]",
    ] {
        in_every_form(with(checks), "validate --explain -r r.yaml a.yaml", 1);
    }
    with("rules: [{rule: 'false', messageExpression: self}]")
        .run("validate -o json -r r.yaml a.yaml")
        .prints(r#"\"<hidden>\": aHVudGVyMi1UT1BTRUNSRVQ="#);
}

#[test]
fn tests_neither_show_nor_record_a_value() {
    let folder = Folder::new();
    let expression = "expression: 'object.data[object.data.password] == \"\"'";
    folder.write("p.yaml", policy("secrets", expression)).write("s.yaml", SECRET).write(
        "a.test.yaml",
        format!(
            "apiVersion: kcel/v1\nkind: RuleTest\nrules: [p.yaml]\ncases:
- {{name: inline, object: {SECRET}, expect: allowed}}
- {{name: patched, object: s.yaml, patch: {{stringData: {{password: '48151623'}}}}, expect: allowed}}
- name: quoted
  object: s.yaml
  expect:
    errors: [{{message: 'not hunter2-TOPSECRET'}}]
"
        ),
    );
    in_every_form(&folder, "test a.test.yaml", 1).prints("- not <hidden>").prints("3 failed");
    discreet(folder.run("test --update a.test.yaml")).exits(0);
    assert_eq!(folder.read("a.test.yaml").matches("<hidden>").count(), 3);
}

#[test]
fn the_repl_and_explanations_of_eval_hide_values() {
    let folder = Folder::new();
    folder.write("a.yaml", SECRET);
    let script = "self\nobject.data\n:ls\n:let\n:cd data\n:ls\nself.password == ''\nself[self.password]\n:cost self[self.password]\nsize(self.password)\n";
    discreet(folder.pipe("repl a.yaml", script))
        .prints(r#""password": "<hidden>""#)
        .prints("24  //");
    discreet(folder.run("eval --explain --vars a.yaml stringData==data")).prints("<hidden>");
    discreet(folder.run("eval --vars a.yaml data[stringData.password]")).prints("<hidden>");
}
