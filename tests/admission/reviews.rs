//! From the bytes of an AdmissionReview to those of its answer.

use kcel::{ReviewOptions, Scratch, Strictness, Validator};
use serde_json::{Value, json};

use crate::{load, requiring, rules};

const CRD: &str = include_str!("../../examples/quickstart/crd.yaml");

fn scaler(spec: Value) -> Value {
    json!({"apiVersion": "example.com/v1", "kind": "Scaler", "metadata": {"name": "web", "namespace": "shop"}, "spec": spec})
}

/// The create of a valid Scaler, with `changes` laid over the request.
fn body(changes: Value) -> Vec<u8> {
    let mut request = json!({
        "uid": "7",
        "kind": {"group": "example.com", "version": "v1", "kind": "Scaler"},
        "resource": {"group": "example.com", "version": "v1", "resource": "scalers"},
        "name": "web",
        "namespace": "shop",
        "operation": "CREATE",
        "userInfo": {"username": "jo", "groups": ["system:authenticated"]},
        "object": scaler(json!({"target": "web", "maxReplicas": 2})),
    });
    request.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
    json!({"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview", "request": request})
        .to_string()
        .into()
}

fn respond(validator: &Validator, changes: Value) -> Value {
    let bytes = validator.review(&body(changes)).unwrap().to_bytes();
    serde_json::from_slice::<Value>(&bytes).unwrap()["response"].take()
}

fn with_policy(policy: Value, binding: Value) -> Validator {
    load(&(CRD.to_owned() + &rules(policy, binding)))
}

#[test]
fn a_reply_does_not_quote_a_secret() {
    let rules = "
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: p}
spec:
  matchConstraints:
    resourceRules: [{apiGroups: [''], apiVersions: [v1], operations: [CREATE], resources: [secrets]}]
  validations: [{expression: 'isIP(object.data[object.data.a])'}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: b}
spec: {policyName: p, validationActions: [Deny, Audit]}";
    let validator = kcel::Validator::builder().file("rules.yaml", rules).build().unwrap();
    let body = json!({"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview", "request": {
        "uid": "1", "operation": "CREATE", "namespace": "shop", "name": "a",
        "kind": {"version": "v1", "kind": "Secret"}, "resource": {"version": "v1", "resource": "secrets"},
        "object": {"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "a"}, "data": {"a": "aHVudGVyMg=="}}}});
    let reply = validator.review(body.to_string().as_bytes()).unwrap().to_bytes();
    let reply = String::from_utf8(reply).unwrap();
    assert!(
        reply.contains("no such key: <hidden>") && reply.contains("validation_failure"),
        "{reply}"
    );
    assert!(!reply.contains("aHVudGVy"), "{reply}");
}

#[test]
fn a_denial_has_a_status_with_causes_and_defaults_come_first() {
    let review = load(CRD).review(&body(
        json!({"object": scaler(json!({"target": "web", "maxReplicas": 0, "x": 1}))}),
    ));
    let message = "Invalid value: \"object\": must not be above maxReplicas";
    let status = json!({
        "status": "Failure",
        "code": 422,
        "reason": "Invalid",
        "message": format!("Scaler.example.com \"web\" is invalid: spec.minReplicas: {message}"),
        "details": {
            "group": "example.com",
            "kind": "Scaler",
            "name": "web",
            "causes": [{"reason": "FieldValueInvalid", "field": "spec.minReplicas", "message": message}],
        },
    });
    let response = json!({"uid": "7", "allowed": false, "status": status, "warnings": ["unknown field \"spec.x\""]});
    assert_eq!(
        serde_json::from_slice::<Value>(&review.unwrap().to_bytes()).unwrap(),
        json!({"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview", "response": response})
    );
}

#[test]
fn each_operation_gets_the_checks_that_fit_it() {
    let (validator, old) = (load(CRD), scaler(json!({"target": "other", "maxReplicas": 2})));
    let scale = json!({"group": "autoscaling", "version": "v1", "kind": "Scale"});
    let scaled = |replicas: u8| json!({"apiVersion": "autoscaling/v1", "kind": "Scale", "metadata": {"name": "s"}, "spec": {"replicas": replicas}});
    let unknown = json!({"group": "example.com", "version": "v1", "kind": "Other"});
    for (changes, code) in [
        (json!({}), Value::Null),
        (json!({"operation": "UPDATE", "oldObject": old}), json!(422)),
        (json!({"operation": "UPDATE"}), json!(400)),
        (json!({"operation": "UPDATE", "oldObject": 1}), json!(400)),
        (
            json!({"operation": "DELETE", "object": null, "oldObject": scaler(json!({}))}),
            Value::Null,
        ),
        (
            json!({"operation": "UPDATE", "subResource": "scale", "kind": scale, "object": scaled(2), "oldObject": scaled(1)}),
            Value::Null,
        ),
        (json!({"object": null}), json!(400)),
        (json!({"object": [1]}), json!(400)),
        (json!({"object": scaler(json!({"target": 1, "maxReplicas": "many"}))}), json!(422)),
        (json!({"object": {"apiVersion": "v1", "kind": "ConfigMap"}}), json!(400)),
        (json!({"kind": unknown}), json!(404)),
    ] {
        let response = respond(&validator, changes.clone());
        assert_eq!(
            (&response["allowed"], &response["status"]["code"]),
            (&json!(code.is_null()), &code),
            "{changes}"
        );
    }
    let lax = ReviewOptions::new().unknown_kinds(Strictness::Ignore);
    let review = validator.review_with(&mut Scratch::new(), &body(json!({"kind": unknown})), &lax);
    assert!(review.unwrap().verdict().is_allowed());
}

#[test]
fn bytes_that_are_no_review_are_an_error_that_does_not_quote_them() {
    let validator = load(CRD);
    for (bytes, cause) in [
        (b"\xff".to_vec(), "invalid UTF-8 at byte 0"),
        (b"{\"secret\": secret}".to_vec(), "invalid JSON at byte 11"),
        (b"[]".to_vec(), "the body must be an object"),
        (
            br#"{"apiVersion":"admission.k8s.io/v1","kind":"AdmissionReview"}"#.to_vec(),
            "request must be an object",
        ),
        (body(json!({"uid": ""})), "request.uid must be set"),
        (body(json!({"name": 1})), "request.name must be a string"),
        (body(json!({"kind": "secret"})), "request.kind must be an object"),
        (
            body(json!({"operation": "secret"})),
            "request.operation must be CREATE, UPDATE, DELETE or CONNECT",
        ),
    ] {
        assert_eq!(
            validator.review(&bytes).unwrap_err().to_string(),
            format!("not an AdmissionReview: {cause}")
        );
    }
}

#[test]
fn policies_see_the_request_as_it_was_sent() {
    let expression = "request.dryRun && request.userInfo.extra.scopes == ['a'] && request.options.fieldManager == 'm' \
                      && object.spec.minReplicas == 1";
    let mut policy = requiring(expression);
    policy["auditAnnotations"] =
        json!([{"key": "who", "valueExpression": "request.userInfo.username"}]);
    let user = json!({"username": "jo", "extra": {"scopes": ["a"]}});
    let response = respond(
        &with_policy(policy, json!({})),
        json!({"dryRun": true, "userInfo": user, "options": {"fieldManager": "m"}}),
    );
    assert_eq!(response, json!({"uid": "7", "allowed": true, "auditAnnotations": {"p.who": "jo"}}));
}

#[test]
fn what_only_the_cluster_knows_follows_the_failure_policy_and_is_never_silent() {
    let selecting =
        json!({"matchResources": {"namespaceSelector": {"matchLabels": {"env": "prod"}}}});
    let no_namespace = "the Namespace \"shop\" is not loaded";
    for (expression, binding, cause) in [
        ("true", selecting, no_namespace),
        ("!has(namespaceObject.metadata.labels)", json!({}), no_namespace),
        (
            "!authorizer.requestResource.check('get').allowed()",
            json!({}),
            "only the API server's authorizer can make this check",
        ),
    ] {
        for (failure_policy, allowed) in [("Fail", false), ("Ignore", true)] {
            let mut policy = requiring(expression);
            policy["failurePolicy"] = failure_policy.into();
            let response = respond(&with_policy(policy, binding.clone()), json!({}));
            assert_eq!(response["allowed"], allowed, "{expression}");
            assert_eq!(
                response["warnings"],
                json!([format!("policy 'p' was left to its failurePolicy: {cause}")])
            );
        }
    }
}

#[test]
fn an_interrupted_review_is_denied_whatever_the_failure_policy() {
    let validator = with_policy(json!({"failurePolicy": "Ignore"}), json!({}));
    let options = ReviewOptions::new().interrupt(&|| true);
    let review = validator.review_with(&mut Scratch::new(), &body(json!({})), &options).unwrap();
    assert!(review.is_interrupted());
    assert_eq!(
        review.verdict().status().map(|status| (status.code(), status.reason())),
        Some((504, "Timeout"))
    );
}

#[test]
fn a_reply_lists_a_thousand_errors() {
    let validator = load(CRD);
    let causes = |count| {
        let mut object = scaler(json!({"target": "web", "maxReplicas": 2}));
        object["metadata"]["labels"] = (0..count).map(|n: u32| (format!("a{n}"), "-")).collect();
        let mut response = respond(&validator, json!({"object": object}));
        response["status"]["details"]["causes"].take().as_array().unwrap().clone()
    };
    assert_eq!(causes(1000).len(), 1000);
    let many = causes(3000);
    assert_eq!((many.len(), &many[1000]["reason"]), (1001, &json!("FieldValueTooMany")));
}
