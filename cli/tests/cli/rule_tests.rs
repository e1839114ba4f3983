//! `kcel test`.

use serde_json::json;

use crate::support::{Folder, Run, copy_tree, repository};

const HEAD: &str = "apiVersion: kcel/v1\nkind: RuleTest\nrules: [crd.yaml]\ncases:\n";

/// Runs one case, given as the members of a flow mapping.
fn run(case: &str, flags: &str) -> Run {
    let folder = Folder::new();
    folder.write("a.yaml", format!("{HEAD}- {{name: one, {case}}}\n")).run(&format!("test {flags}"))
}

#[test]
fn cases_that_pass() {
    for case in [
        "object: good.yaml, expect: allowed",
        "object: good.yaml, expect: {errors: []}",
        "object: bad.yaml, expect: denied",
        "object: bad.yaml, patch: {spec: {minReplicas: null}}, expect: allowed",
        "object: bad.yaml, expect: {errors: [{field: spec.minReplicas, reason: FieldValueInvalid}]}",
        "old: good.yaml, patch: {spec: {target: b}}, expect: {errors: [{message: is immutable}]}",
        "old: bad.yaml, patch: {}, expect: {warnings: [must not be above]}",
        "object: good.yaml, patch: {spec: {typo: 1}}, expect: {errors: [{reason: BadRequest}]}",
    ] {
        run(case, "").exits(0).prints("1 case: 1 passed");
    }
}

#[test]
fn cases_that_fail_say_how() {
    for (case, expected) in [
        ("object: good.yaml", "has no expectation"),
        ("object: good.yaml, expect: null", "has no expectation"),
        ("object: good.yaml, expect: denied", "expected a denial, but the object is allowed"),
        (
            "object: bad.yaml, expect: allowed",
            "+ spec.minReplicas: Invalid value: \"object\": must not",
        ),
        ("object: bad.yaml, expect: allowed", "^^^^^^ false"),
        ("object: bad.yaml, expect: {errors: [{field: spec}]}", "- spec\n"),
        ("object: bad.yaml, expect: {errors: [{message: must}, {message: not}]}", "- not\n"),
        ("object: good.yaml, expect: {warnings: [old]}", "- warning: old"),
        ("old: bad.yaml, patch: {}, expect: {errors: []}", "+ warning: spec.minReplicas"),
        ("object: good.yaml, patch: {spec: {targt: a}}, expect: denied", "did you mean `target`"),
        (
            "object: {apiVersion: a.b/v1, kind: C}, expect: denied",
            "name the file that holds its CRD",
        ),
        ("object: good.yaml, expects: allowed", "unknown field `expects`"),
        ("object: good.yaml, expect: {error: []}", "unknown field `error`"),
        ("object: good.yaml, expect: {}", "expects nothing"),
        ("object: bad.yaml, expect: {errors: [{message: ''}]}", "would match any"),
        ("object: good.yaml, expect: true", "expected `allowed`, `denied`"),
        ("object: gone.yaml, expect: denied", "cannot read gone.yaml"),
        ("old: good.yaml, expect: allowed", "needs `object`"),
        ("object: good.yaml, request: {operation: UPDATE}, expect: denied", "needs `old`"),
        ("object: good.yaml, request: {users: [a]}, expect: allowed", "unknown field `users`"),
    ] {
        run(case, "").exits(1).prints(expected).prints("a.yaml:5:");
    }
}

#[test]
fn a_run_that_tests_nothing_does_not_pass() {
    let case = "- {name: one, object: good.yaml, expect: allowed}\n";
    for (suite, expected) in [
        (String::new(), "no tests found"),
        (HEAD.replace("cases:", "cases: []"), "has no cases"),
        (HEAD.replace("v1", "v2") + case, "the apiVersion of a test is kcel/v1"),
        (HEAD.replace("RuleTest", "Test") + case, "the kind of a test is RuleTest"),
        (HEAD.replace("rules", "rule") + case, "unknown field `rule`"),
        (HEAD.replace("crd", "gone") + case, "gone.yaml"),
        (format!("{HEAD}{case}cases:\n{case}"), "cases"),
        (format!("{HEAD}- [\n"), "invalid YAML"),
    ] {
        Folder::new().write("a.yaml", suite).run("test").exits(2).complains(expected);
    }
}

#[test]
fn update_records_answers_and_keeps_all_else() {
    let before = format!(
        "# Scalers\n{HEAD}  - name: stays\n    object: bad.yaml\n    expect: denied  # loose

  # A new one.
  - name: new
    object:   bad.yaml # spaced
  - name: wrong
    expect: denied # why
    object: good.yaml
---
{HEAD}- name: second
  old: bad.yaml
  patch: {{}}
"
    );
    let folder = Folder::new();
    folder
        .write("a.yaml", &before)
        .run("test --update")
        .exits(0)
        .prints("4 passed")
        .complains("\"new\"");
    let message = "Invalid value: \"object\": must not be above maxReplicas";
    let errors = format!(
        "# spaced\n    expect:\n      errors:\n        - field: spec.minReplicas\n          message: '{message}'\n"
    );
    let after = before.replace("# spaced\n", &errors).replace("denied # why", "allowed # why")
        + &format!("  expect:\n    warnings:\n    - 'spec.minReplicas: {message}'\n");
    assert_eq!(folder.read("a.yaml"), after);
    assert_eq!(folder.run("test --update").exits(0).stderr, "");
}

#[test]
fn update_does_not_record_that_the_rules_are_missing() {
    run("object: {apiVersion: a.b/v1, kind: C}", "--update").exits(1).prints("no expectation");
}

#[test]
fn update_does_not_record_an_unknown_field() {
    let folder = Folder::new();
    copy_tree(&repository().join("cli/tests/inputs/recorded-typo"), folder.path());
    let before = folder.read("scaler.test.yaml");
    let run = folder.run("test --update scaler.test.yaml").exits(1);
    run.prints("did you mean `minReplicas`").prints("--update records no refusal");
    assert_eq!(folder.read("scaler.test.yaml"), before + "    expect: allowed\n");
}

#[test]
fn update_keeps_the_file_and_its_encoding() {
    let before = format!("\u{feff}{HEAD}- name: \u{1f600}\n  object: good.yaml\n");
    let encodings: [fn(&str) -> Vec<u8>; 3] = [
        |text| text.into(),
        |text| text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        |text| text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
    ];
    for encode in encodings {
        let folder = Folder::new();
        let path = folder.write("a.yaml", encode(&before)).path();
        // A link sees the change only if it is still the same file, and so has the same owner.
        std::fs::hard_link(path.join("a.yaml"), path.join("link")).unwrap();
        folder.run("test --update a.yaml").exits(0);
        let after = encode(&format!("{before}  expect: allowed\n"));
        assert_eq!(std::fs::read(path.join("link")).unwrap(), after);
    }
}

#[test]
fn coverage_lists_the_rules_that_no_case_made_fail() {
    let case = "object: bad.yaml, patch: {spec: {cooldown: 1m}}, expect: denied";
    run(case, "--coverage")
        .exits(0)
        .prints("never failed: Scaler spec.cooldown: must be at least 30s")
        .prints("crd.yaml:28:29: never ran: Scaler spec.target: is immutable")
        .prints("made 1 of 3 rules fail");
    let run = run(case, "--coverage --deny-advice -o json").exits(1);
    assert_eq!(run.each("/coverage/covered"), json!([null, 1]));
}

#[test]
fn every_form_reports_a_failure_and_the_coverage() {
    let run =
        |form| run("object: bad.yaml, expect: allowed", &format!("--coverage -o {form}")).exits(1);
    let line = &run("json").lines()[0];
    assert_eq!(
        [&line["passed"], &line["expected"], &line["line"]],
        [&json!(false), &json!("allowed"), &json!(5)]
    );
    run("github").prints("::error file=a.yaml,line=5,").prints("::notice file=crd.yaml,line=44,");
    let sarif: serde_json::Value = serde_json::from_str(&run("sarif").stdout).unwrap();
    assert_eq!(sarif["runs"][0]["results"].as_array().unwrap().len(), 4);
    let junit = run("junit").stdout;
    let junit = roxmltree::Document::parse(&junit).unwrap();
    let count = |name| junit.descendants().filter(|node| node.has_tag_name(name)).count();
    assert_eq!((count("testcase"), count("failure")), (2, 1));
    assert_eq!(junit.root_element().attribute("tests"), Some("2"));
}

#[test]
fn a_policy_sees_the_request() {
    let policy = "
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: keep}
spec:
  matchConstraints:
    resourceRules: [{apiGroups: ['*'], apiVersions: ['*'], operations: [DELETE], resources: ['*']}]
  validations:
  - {expression: \"request.namespace != 'prod' || 'ops' in request.userInfo.groups\", message: ask ops}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: keep}
spec: {policyName: keep, validationActions: [Deny]}
";
    let cases = "
- {name: a, object: good.yaml, request: {operation: DELETE}, expect: allowed}
- {name: b, object: good.yaml, request: {operation: DELETE, namespace: prod, user: jo, groups: [ops]}, expect: allowed}
- {name: c, object: good.yaml, request: {operation: DELETE, namespace: prod}, expect: {errors: [{message: ask ops}]}}
";
    let folder = Folder::new();
    folder.write("policy.yaml", policy).write("a.yaml", format!("{HEAD}{cases}"));
    folder.run("test -r policy.yaml --coverage").exits(0).prints("3 passed").prints("1 of 4 rules");
}

#[test]
fn a_policy_that_cannot_run_is_not_the_expected_denial() {
    let folder = Folder::new();
    copy_tree(&repository().join("examples/policy"), folder.path());
    let case = "- {name: a, object: deployment.yaml, expect: denied}";
    folder.write("a.yaml", HEAD.replace("crd", "policy") + case).run("test").exits(0);
    folder.write("policy.yaml", folder.read("policy.yaml").replace("name: shop,", "name: other,"));
    folder.run("test").exits(1).prints("before any rule runs").prints("is not loaded");
}

#[test]
fn a_rule_set_is_tested_explained_and_covered() {
    let rules = "
apiVersion: kcel/v1
kind: RuleSet
metadata: {name: house}
spec:
  targets: [{kind: PersistentVolume}]
  variables: {prefix: \"'pv-'\"}
  rules: [{rule: self.metadata.name.startsWith(variables.prefix), message: has no prefix}]
";
    let spec = "{capacity: {storage: 1Gi}, accessModes: [ReadWriteOnce], hostPath: {path: /a}}";
    let volume =
        format!("{{apiVersion: v1, kind: PersistentVolume, metadata: {{name: a}}, spec: {spec}}}");
    let suite = |expect| {
        HEAD.replace("crd", "house") + &format!("- {{name: a, object: {volume}, expect: {expect}}}")
    };
    let folder = Folder::new();
    folder.write("house.yaml", rules).write("a.yaml", suite("allowed"));
    folder.run("test").exits(1).prints("the rule at house.yaml:8:18").prints("--- \"pv-\"");
    folder.write("a.yaml", suite("{errors: [{message: has no prefix}]}"));
    folder.run("test --coverage --deny-advice").exits(0).prints("1 of 1 rule");
}

#[test]
fn the_examples_pass() {
    let folder = Folder::new();
    copy_tree(&repository().join("examples"), &folder.path().join("examples"));
    folder.run("test examples").exits(0).prints("passed");
}
