//! Changing a CRD: `lint --old`, `diff`, `generate` and `validate --audit`.

use serde_json::json;

use crate::support::{Folder, scaler};

/// With new.yaml, which is crd.yaml after these replacements.
fn changed(replacements: &[(&str, &str)]) -> Folder {
    let folder = Folder::new();
    let new = replacements.iter().fold(folder.read("crd.yaml"), |text, (old, new)| {
        assert!(text.contains(old), "{old}");
        text.replace(old, new)
    });
    folder.write("new.yaml", new);
    folder
}

#[test]
fn lint_and_validate_answer_an_update() {
    let folder = changed(&[("Namespaced", "Cluster")]);
    for command in ["lint", "validate"] {
        folder.run(&format!("{command} new.yaml")).exits(0);
        let run = folder.run(&format!("{command} -o json --old crd.yaml new.yaml")).exits(1);
        assert_eq!(run.each("/errors/0/field"), json!(["spec.scope"]));
    }
}

#[test]
fn a_witness_is_allowed_by_the_old_crd_and_denied_by_the_new() {
    let folder = changed(&[("'30s'", "'1m'")]);
    let [line] = &folder.run("diff -o json crd.yaml new.yaml").exits(1).lines()[..] else {
        panic!()
    };
    let place = (&line["file"], &line["line"], &line["change"], &line["ratcheted"]);
    assert_eq!(json!(place), json!(["new.yaml", 41, "rule-changed", true]));
    folder.write("witness.json", line["witness"].to_string());
    folder.run("validate --rules crd.yaml witness.json").exits(0);
    folder.run("validate --rules new.yaml witness.json").exits(1);
}

#[test]
fn diff_has_every_output() {
    let folder = changed(&[("maxLength: 63", "maxLength: 9")]);
    folder.run("diff crd.yaml new.yaml").exits(1).prints("1 change: 1 breaking");
    folder.run("diff -o github crd.yaml new.yaml").exits(1).prints("::error file=new.yaml,line=");
    let sarif = folder.run("diff -o sarif crd.yaml new.yaml").exits(1).stdout;
    let sarif: serde_json::Value = serde_json::from_str(&sarif).unwrap();
    assert_eq!(sarif["runs"][0]["results"][0]["ruleId"], "bound-narrowed");
    let junit = folder.run("diff -o junit crd.yaml new.yaml").exits(1).stdout;
    let junit = roxmltree::Document::parse(&junit).unwrap();
    assert_eq!(junit.descendants().filter(|node| node.has_tag_name("failure")).count(), 1);

    folder.run("diff new.yaml crd.yaml").exits(0).prints("no breaking change found");
    assert_eq!(folder.run("diff -o json new.yaml crd.yaml").exits(0).stdout, "");
}

#[test]
fn a_rule_with_no_witness_fails_only_with_deny_advice() {
    let folder = changed(&[("'30s'", "'20s'")]);
    folder.run("diff crd.yaml new.yaml").exits(0).prints("witness: none found");
    let run = folder.run("diff -o json --deny-advice crd.yaml new.yaml").exits(1);
    assert_eq!(
        json!([run.each("/search"), run.each("/breaking")]),
        json!([["none found"], [false]])
    );
}

#[test]
fn diff_refuses_what_it_cannot_compare() {
    let folder = changed(&[("maxLength", "maxLenght")]);
    folder.run("diff crd.yaml new.yaml").exits(2).complains("did you mean `maxLength`");
    folder.run("diff good.yaml crd.yaml").exits(2).complains("no CRD found in good.yaml");
    folder.run("diff crd.yaml absent").exits(2).complains("absent");
}

#[test]
fn a_generated_test_passes_wherever_it_is_saved() {
    let folder = changed(&[(
        "self == oldSelf",
        r#"'!(self in ["on", "1:30", "a: b", "*"]) || size(self) > 9'"#,
    )]);
    for name in ["crd.yaml", "new.yaml"] {
        let generate =
            format!("generate --deny-advice --rules {}", folder.path().join(name).display());
        let run = folder.run(&generate).exits(0).complains("3 of 3 rules");
        folder.write("far/away/a.test.yaml", run.stdout);
        folder.run("test --coverage --deny-advice far").exits(0).prints("3 of 3 rules fail");
    }
}

#[test]
fn generate_names_a_dead_rule_and_a_sample_that_it_cannot_use() {
    let folder = changed(&[("self == oldSelf", "size(self) < 64")]);
    let run = folder
        .run("generate --rules new.yaml good.yaml bad.yaml")
        .exits(0)
        .prints("target: storefront");
    run.complains("may be dead: Scaler spec.target").complains("this sample is not valid");
}

#[test]
fn an_audit_shows_all_errors_at_once() {
    let folder = changed(&[]);
    let spec = "minReplicas: 5, maxReplicas: 3, cooldown: 7, gone: 1";
    folder.write("stored.yaml", scaler("a", spec));
    let run = folder.run("validate --audit -o json --rules crd.yaml stored.yaml").exits(1);
    let errors = run.each("/errors")[0].as_array().unwrap().clone();
    let mut fields: Vec<_> = errors.iter().map(|error| error["field"].as_str().unwrap()).collect();
    fields.sort();
    assert_eq!(fields, ["", "spec.cooldown", "spec.minReplicas", "spec.target"]);
}

#[test]
fn an_audit_judges_the_status() {
    let folder = Folder::new();
    let crd = "{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: as.example.com}, \
        spec: {group: example.com, names: {kind: A, plural: as}, scope: Cluster, versions: [{name: v1, served: true, \
        storage: true, subresources: {status: {}}, schema: {openAPIV3Schema: {type: object, properties: \
        {status: {type: object, required: [phase]}}}}}]}}";
    let list = "{apiVersion: v1, kind: List, items: [{apiVersion: example.com/v1, kind: A, metadata: {name: a}, status: {}}]}";
    folder.write("a.yaml", crd).pipe("validate --rules a.yaml -", list).exits(0);
    folder
        .pipe("validate --audit --rules a.yaml -", list)
        .exits(1)
        .prints("status.phase: Required");
}
