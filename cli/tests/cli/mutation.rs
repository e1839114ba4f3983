//! Mutations and every violation, in each command.

use serde_json::json;

use crate::support::{Folder, Run, copy_tree, repository};

const DEFAULTS: &str = "{apiVersion: kcel/v1, kind: RuleSet, metadata: {name: floor}, spec: {
  targets: [{group: example.com, kind: Scaler}], fields: {spec.maxReplicas: {default: 4}}}}";

fn example() -> Folder {
    let folder = Folder::new();
    copy_tree(&repository().join("examples/mutation"), folder.path());
    folder
}

fn suite(case: &str) -> String {
    format!(
        "apiVersion: kcel/v1\nkind: RuleTest\nrules: [policy.yaml]\ncases:\n- name: a\n  object: deployment.yaml\n  {case}\n"
    )
}

#[test]
fn a_difference_is_coloured_and_names_its_policy() {
    let folder = example();
    let mut command = folder.command("validate --kubernetes 1.36 -");
    let input = folder.read("policy.yaml") + "---\n" + &folder.read("deployment.yaml");
    command.env("CLICOLOR_FORCE", "1").env_remove("NO_COLOR");
    Run::of(&mut command, input.as_bytes())
        .exits(0)
        .prints("is changed by policy 'ready' with binding 'ready'")
        .prints("\u{1b}[31m- spec.replicas: 1\u{1b}[0m\n  \u{1b}[32m+ spec.replicas: 2\u{1b}[0m");

    let run = folder.run("validate -o json -r policy.yaml deployment.yaml").exits(0);
    let change =
        json!({"field": "spec.replicas", "pointer": "/spec/replicas", "before": 1, "after": 2});
    assert_eq!(
        run.each("/mutations/1"),
        json!([{"name": "ready", "binding": "ready", "changes": [change]}])
    );
}

#[test]
fn the_same_change_to_many_objects_is_shown_once() {
    let folder = example();
    let named =
        |number| folder.read("deployment.yaml").replacen("web", &format!("web-{number}"), 1);
    folder.write("many.yaml", (0..6).map(named).collect::<Vec<_>>().join("---\n"));
    let run = folder.run("validate -r policy.yaml many.yaml").exits(0).prints("6 times in all");
    assert_eq!(run.stdout.matches("+ spec.replicas").count(), 1);
    let run = folder.run("validate -v -r policy.yaml many.yaml");
    assert_eq!(run.stdout.matches("+ spec.replicas").count(), 6);
}

#[test]
fn a_difference_shows_text_as_text() {
    let folder = example();
    folder.write(
        "policy.yaml",
        folder.read("policy.yaml").replace(
            "labels: {'team': object.metadata.namespace}",
            r"annotations: {'a': '\x1b[2J\n::error::'}",
        ),
    );
    let run = folder.run("validate -r policy.yaml deployment.yaml").exits(0).prints(r"\u001b[2J\n");
    assert!(!run.stdout.contains('\u{1b}'));
}

#[test]
fn with_mutate_the_schema_sees_the_defaults_of_rule_sets() {
    let folder = Folder::new();
    folder
        .write("floor.yaml", DEFAULTS)
        .write("a.yaml", crate::support::scaler("a", "target: web"));
    folder
        .run("validate -r crd.yaml -r floor.yaml a.yaml")
        .exits(1)
        .prints("maxReplicas: Required");
    let run = folder.run("validate --mutate -r crd.yaml -r floor.yaml a.yaml").exits(0);
    run.prints("the defaults of 'floor'").prints("+ spec.maxReplicas: 4");

    let case = "{name: a, object: a.yaml, request: {mutate: true}, expect: {stored: {spec: {maxReplicas: 4}}}}";
    folder.write("test.yaml", format!("{{apiVersion: kcel/v1, kind: RuleTest, rules: [crd.yaml, floor.yaml], cases: [{case}]}}"));
    folder.run("test test.yaml").exits(0);
}

#[test]
fn a_case_asserts_the_stored_object_or_a_part() {
    let folder = example();
    folder.run("test test.yaml").exits(0).prints("2 passed");
    for (case, status, said) in [
        ("expect: {stored: {spec: {replicas: 3}}}", 1, "+ spec.replicas: 2"),
        ("expect: {stored: {spec: {paused: null}}}", 0, "1 passed"),
        ("expect: {stored: {metadata: {labels: null}}}", 1, "+ metadata.labels"),
        (
            "expect: {stored: {spec: {template: {spec: {containers: [{name: web}]}}}}}",
            0,
            "1 passed",
        ),
        ("expect: {stored: {spec: {template: {spec: {containers: []}}}}}", 1, "containers[0]"),
        ("expect: {storedExactly: {spec: {replicas: 2}}}", 1, "+ spec.strategy"),
        ("expect: {stored: {}}", 1, "expected some fields"),
        ("expect: {stored: {a: 1}, errors: [{field: a}]}", 1, "is not stored"),
        ("expect: {stored: {a: null}}\n  request: {operation: DELETE}", 1, "stores none"),
        ("patch: [{op: remove, path: /spec/no}]", 1, "cannot apply this to /spec/no"),
        ("patch: [{op: ad, path: /spec/no}]", 1, "unknown variant `ad`"),
    ] {
        folder.write("case.yaml", suite(case)).run("test case.yaml").exits(status).prints(said);
    }
}

#[test]
fn update_records_what_was_mutated_or_as_much_as_the_case_had() {
    let folder = example();
    for (before, after) in [
        (
            "",
            "    stored:\n      metadata:\n        labels:\n          team: shop\n      spec:\n        replicas: 2\n",
        ),
        (
            "expect: {stored: {spec: {replicas: 9}}}",
            "  expect:\n    stored:\n      spec:\n        replicas: 2\n",
        ),
        ("expect: {storedExactly: {a: 1}}", "revisionHistoryLimit: 10"),
    ] {
        folder.write("case.yaml", suite(before)).run("test --update case.yaml").exits(0);
        assert!(folder.read("case.yaml").contains(after), "{}", folder.read("case.yaml"));
    }
}

#[test]
fn a_case_neither_shows_nor_records_a_stored_secret() {
    let folder = example();
    let object = "{apiVersion: v1, kind: Secret, metadata: {name: a}, stringData: {a: hunter2}}";
    let case =
        suite("expect: {stored: {data: {a: c3dvcmRmaXNo}}}").replace("deployment.yaml", object);
    for flags in ["", "-o json", "--update"] {
        let run = folder.write("case.yaml", &case).run(&format!("test {flags} case.yaml")).exits(1);
        let shown = run.stdout;
        assert!(!shown.contains("aHVudGVyMg") && !shown.contains("c3dvcmRmaXNo"), "{shown}");
        assert_eq!(folder.read("case.yaml"), case);
    }
    let patch = suite("patch: [{op: add, path: /data/no/a, value: c3dvcmRmaXNo}]");
    folder.write("case.yaml", patch.replace("deployment.yaml", object));
    assert!(!folder.run("test case.yaml").exits(1).prints("********").stdout.contains("c3dv"));
}

#[test]
fn the_repl_builds_patches_and_shows_the_difference() {
    let input = ":load policy.yaml deployment.yaml\n:validate\nJSONPatch{path: jsonpatch.escapeKey('a/b')}.path\nObject{a: object.kind}\n";
    example()
        .pipe("repl", input)
        .prints("+ spec.replicas: 2")
        .prints("a~1b")
        .prints("\"Deployment\"");
}

#[test]
fn one_run_shows_every_violation_and_can_fail_on_warnings() {
    let policy = |name: &str, action: &str| {
        format!("---
{{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingAdmissionPolicy, metadata: {{name: {name}}}, spec: {{
  matchConstraints: {{resourceRules: [{{apiGroups: [apps], apiVersions: [v1], operations: [CREATE], resources: [deployments]}}]}},
  validations: [{{expression: 'false', message: not-{name}}}]}}}}
---
{{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingAdmissionPolicyBinding, metadata: {{name: {name}}},
  spec: {{policyName: {name}, validationActions: [{action}]}}}}
")
    };
    let folder = example();
    folder.write(
        "all.yaml",
        [policy("a", "Deny"), policy("b", "Deny"), policy("c", "Audit")].concat(),
    );
    let command = "validate -r all.yaml deployment.yaml";
    folder
        .run(command)
        .exits(1)
        .prints("not-a")
        .prints("not-b")
        .prints("advice[audit]")
        .prints("not-c");
    let line = folder.run(&format!("{command} -o json")).lines().remove(0);
    for (member, name) in [("errors", "not-a"), ("furtherDenials", "not-b"), ("audited", "not-c")] {
        let only = matches!(&line[member].as_array().unwrap()[..], [one] if one.to_string().contains(name));
        assert!(only, "{line}");
    }

    folder.write("all.yaml", policy("a", "Warn")).run(command).exits(0);
    let strict = format!("{command} --deny-warnings");
    folder.run(&strict).exits(1).prints("1 allowed; 1 warning (denied by --deny-warnings)");
    assert_eq!(folder.run(&format!("{strict} -o json")).exits(1).each("/allowed"), json!([true]));
    folder.run(&format!("{strict} -o junit")).exits(1).prints("failures=\"1\"").prints("<failure");
    folder.write(".kcel.yaml", "{apiVersion: kcel/v1, kind: Config, denyWarnings: true}");
    folder.run(command).exits(1);
}
