//! What recorded answers cannot show of `scale` and `ephemeralcontainers`.

use kcel::{Request, Scratch, Validator, Verdict};
use serde_json::{Value, json};

const RULES: &str = include_str!("../../corpus/policies/subresources/rules.yaml");

fn validator(more: &str) -> Validator {
    Validator::builder().file("rules.yaml", RULES).file("more.yaml", more).build().unwrap()
}

fn deployment(replicas: i64, image: &str) -> String {
    let spec = json!({"containers": [{"name": "app", "image": image}]});
    let template = json!({"metadata": {"labels": {"a": "b"}}, "spec": spec});
    let spec = json!({"replicas": replicas, "selector": {"matchLabels": {"a": "b"}}, "template": template});
    json!({"apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": "a"}, "spec": spec})
        .to_string()
}

fn scale(replicas: i64) -> String {
    json!({"apiVersion": "autoscaling/v1", "kind": "Scale", "metadata": {"name": "a"}, "spec": {"replicas": replicas}}).to_string()
}

fn pod(debugger: Option<&str>, cpu: &str) -> Value {
    let app = json!({"name": "app", "image": "app:1", "resources": {"limits": {"cpu": cpu}}});
    let debuggers: Vec<_> =
        debugger.iter().map(|image| json!({"name": "debug", "image": image})).collect();
    let spec = json!({"containers": [app], "ephemeralContainers": debuggers});
    json!({"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "a", "namespace": "b"}, "spec": spec})
}

fn said(verdict: &Verdict) -> String {
    verdict.causes().iter().map(ToString::to_string).collect::<Vec<_>>().join("; ")
}

#[test]
fn a_scale_alone_must_pass_the_policies_of_all_that_can_be_scaled() {
    let validator = validator("");
    assert!(validator.validate(&scale(8)).is_allowed());
    assert!(said(&validator.validate(&scale(-1))).starts_with("spec.replicas: Invalid value: -1"));
    let verdict = validator.validate(&scale(9));
    assert!(said(&verdict).ends_with("denied request: too many"));
    assert!(verdict.advice()[0].message().starts_with("a Scale does not say what it scales"));
}

#[test]
fn a_whole_object_gives_scale_only_its_count() {
    let (validator, old) = (validator(""), deployment(1, "app:1"));
    let request = Request::new().old(&old).subresource("scale").keep_stored(true);
    let judge = |json: String| validator.validate_with(&mut Scratch::new(), &json, &request);
    assert!(said(&judge(deployment(9, "app:1"))).ends_with("too many"));
    let stored: Value = serde_json::from_str(judge(deployment(3, "")).stored().unwrap()).unwrap();
    assert_eq!((&stored["kind"], &stored["spec"]), (&json!("Scale"), &json!({"replicas": 3})));
}

#[test]
fn a_kind_without_the_subresource_is_not_found() {
    let map = r#"{"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "a"}}"#;
    for (body, subresource) in [(&*scale(1), "scale"), (map, "ephemeralcontainers")] {
        let request = Request::new().old(map).subresource(subresource);
        let verdict = validator("").validate_with(&mut Scratch::new(), body, &request);
        assert_eq!(said(&verdict), format!("v1 ConfigMap has no {subresource} subresource"));
    }
}

#[test]
fn a_rule_for_updates_cannot_be_dodged_through_scale() {
    let old = deployment(1, "app:1");
    for (during, on_update, on_scale) in [
        ("update", true, true),
        ("scale", false, true),
        ("update, '!scale'", true, false),
        ("status", false, false),
    ] {
        let validator = validator(&format!(
            "{{apiVersion: kcel/v1, kind: RuleSet, metadata: {{name: a}}, spec: {{during: [{during}],
              targets: [{{group: apps, kind: Deployment}}], fields: {{spec.replicas: {{maximum: 2}}}}}}}}"
        ));
        let denies = |json: String| {
            !validator
                .validate_with(&mut Scratch::new(), &json, &Request::new().old(&old))
                .is_allowed()
        };
        assert_eq!(
            (denies(deployment(3, "app:1")), denies(scale(3))),
            (on_update, on_scale),
            "{during}"
        );
    }
}

#[test]
fn a_review_of_a_pods_subresource_is_not_held_to_what_an_update_may_change() {
    let validator = validator("");
    let review = |subresource: &str, old: Value, new: Value| {
        let request = json!({
            "uid": "1", "operation": "UPDATE", "name": "a", "namespace": "b", "subResource": subresource,
            "kind": {"version": "v1", "kind": "Pod"}, "resource": {"version": "v1", "resource": "pods"},
            "object": new, "oldObject": old,
        });
        let body = json!({"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview", "request": request});
        said(validator.review(body.to_string().as_bytes()).unwrap().verdict())
    };
    let (plain, debugged) = (pod(None, "1"), pod(Some("busybox:1"), "1"));
    assert_eq!(review("ephemeralcontainers", plain.clone(), debugged.clone()), "");
    assert!(review("", plain.clone(), debugged.clone()).starts_with("spec: Forbidden"));
    assert_eq!(review("resize", plain, pod(None, "2")), "");
    assert_eq!(
        review("ephemeralcontainers", debugged, pod(Some("other:1"), "1")),
        r#"spec.ephemeralContainers: Forbidden: existing ephemeral containers "debug" may not be changed"#
    );
}
