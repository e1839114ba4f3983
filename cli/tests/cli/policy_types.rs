//! A policy's expressions, against the kinds that it matches.

use serde_json::json;

use crate::support::{Folder, scaler};

fn policy(resources: &str, spec: &str) -> String {
    format!(
        "apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {{name: p}}
spec:
  matchConstraints:
    resourceRules: [{{apiGroups: [example.com, apps, ''], apiVersions: [v1], operations: ['*'], resources: [{resources}]}}]
  {spec}
"
    )
}

#[test]
fn a_mistake_under_every_matched_kind_gets_advice() {
    let folder = Folder::new();
    let variable = |text: &str| format!("variables: [{{name: v, expression: '{text}'}}]");
    let condition = "matchConditions: [{name: c, expression: has(object.spec.tagret)}]".to_owned();
    for (resources, spec, validation, found) in [
        ("scalers", condition, "true", Some("'tagret'")),
        ("scalers", variable("object.spec.tagret"), "true", Some("'tagret'")),
        ("scalers", variable("object.spec"), "variables.v.tagret == 1", Some("'tagret'")),
        ("pods, deployments", variable("object.sepc"), "true", Some("'sepc'")),
        ("pods, deployments", variable("object.spec.template.spec"), "true", None),
        ("pods", variable("object.spec.containers + object.spec.initContainers"), "true", None),
        ("pods, '*/scale'", variable("object.spec.replicas"), "true", None),
        // This one the server warns of.
        ("scalers", variable("1"), "object.sepc == 1", None),
    ] {
        let spec = format!("{spec}\n  validations: [{{expression: '{validation}'}}]");
        let run = folder.pipe("lint --rules crd.yaml -", policy(resources, &spec)).exits(0);
        let advice = run.stdout.lines().find(|line| line.starts_with("advice[policy-types]"));
        assert_eq!(advice.and_then(|line| line.rsplit(' ').next()), found, "{spec}");
    }
}

#[test]
fn costs_follow_the_schemas_bounds_through_variables() {
    let folder = Folder::new();
    let spec = "variables: [{name: names, expression: '[object.spec.target, object.spec.target]'}]
  validations: [{expression: 'variables.names.all(n, n.contains(\"abc\"))'}]";
    let run = folder.pipe("lint --cost -o json --rules crd.yaml -", policy("scalers", spec));
    let cost = &run.exits(0).lines()[0]["costs"][0];
    assert_eq!((&cost["versions"], &cost["limit"]), (&json!(["Scaler v1"]), &json!(10_000_000)));
    assert_eq!(
        (&cost["rules"][1]["node"], &cost["rules"][1]["limit"]),
        (&json!("validations[0]"), &json!(1_000_000))
    );
    assert!((50..100).contains(&cost["rules"][1]["estimate"].as_u64().unwrap()), "{cost}");
}

#[test]
fn the_repl_has_variables_and_an_authorizer() {
    let folder = Folder::new();
    let spec = "variables:
  - {name: most, expression: object.spec.maxReplicas}
  - {name: lost, expression: object.spec.cooldown}
  - {name: twice, expression: variables.most * 2}
  validations: [{expression: 'true'}]";
    folder
        .write("policy.yaml", policy("scalers", spec))
        .write("a.yaml", scaler("a", "target: a, maxReplicas: 21"));
    let run = |script| folder.pipe("repl crd.yaml policy.yaml a.yaml", script);
    run("variables.twice\nauthorizer.requestResource.check('scale').allowed()")
        .exits(0)
        .prints("42  //")
        .prints("true  //");
    run("variables.lost").exits(1).prints("no such key: cooldown");
    run("variables.mots").exits(1).prints("did you mean 'most'?");
}
