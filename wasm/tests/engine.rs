//! The engines, called natively as JavaScript calls them.
#![cfg(test)]

use kcel_wasm::{Engine, Expressions, Rules};
use serde_json::{Value as Json, json};

const CRD: &str = "\
# \u{1f600}
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: notes.example.com}
spec:
  group: example.com
  names: {kind: Note, plural: notes}
  scope: Cluster
  versions:
  - name: v1
    served: true
    storage: true
    schema:
      openAPIV3Schema:
        type: object
        properties:
          properties:
            type: array
            items:
              type: object
              properties: {rule: {type: string}, weight: {type: integer}}
              x-kubernetes-validations:
              - RULE
";

const POLICY: &str = "\
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: p}
spec:
  matchConstraints:
    resourceRules:
    - {apiGroups: [apps], apiVersions: [v1], resources: [deployments], operations: [CREATE]}
  variables:
  - {name: pod, expression: object.spec.template}
  validations:
  - RULE
";

const RULE_SET: &str = "\
apiVersion: kcel/v1
kind: RuleSet
metadata: {name: r}
spec:
  targets: [{kind: Pod}]
  variables: {labels: self.metadata.labels}
  fields:
    spec.containers[*]:
              RULE
";

fn call(engine: &mut impl Engine, method: &str, request: &Json) -> Json {
    serde_json::from_str(&engine.call(method, &request.to_string())).unwrap()
}

fn marked(text: &str, span: &Json) -> String {
    let [from, to] = ["from", "to"].map(|end| span[end].as_u64().unwrap() as usize);
    String::from_utf16(&text.encode_utf16().collect::<Vec<_>>()[from..to]).unwrap()
}

/// The text, and the answer at its `^`.
fn ask(method: &str, frame: &str, rule: &str) -> (String, Json) {
    let text = frame.replace("RULE", &rule.replace('\n', "\n                "));
    let offset = text[..text.find('^').unwrap()].encode_utf16().count();
    let text = text.replace('^', "");
    let request = json!({"text": text, "offset": offset, "options": {}});
    (text, call(&mut Rules::default(), method, &request)["Ok"]["found"].take())
}

#[test]
fn completes_in_every_style_of_scalar() {
    for (frame, rule, replaced, first) in [
        (CRD, "rule: self.we^", "we", "weight"),
        (CRD, "rule: self.^", "", "rule"),
        (CRD, "rule: ^", "", "oldSelf"),
        (CRD, "rule: true &&  ^", "", "oldSelf"),
        (CRD, r#"rule: "\"é\" != self.r^""#, "r", "rule"),
        (CRD, "rule: '''a'' != self.r^'", "r", "rule"),
        (CRD, "rule: >-\n  'a' != '' &&\n  self.we^ > 0", "we", "weight"),
        (CRD, "rule: |\n  'a' != self.r^", "r", "rule"),
        (CRD, "{rule: 'true', messageExpression: self.r^}", "r", "rule"),
        (CRD, "optionalOldSelf: true\nrule: oldSelf.hasV^", "hasV", "hasValue"),
        (POLICY, "expression: object.spec.repl^", "repl", "replicas"),
        (POLICY, "expression: variables.^", "", "pod"),
        (RULE_SET, "when: self.ima^", "ima", "image"),
        (RULE_SET, "rules: [{rule: variables.^}]", "", "labels"),
        (RULE_SET, "variables: {was: oldSelf.hasV^}", "hasV", "hasValue"),
        (RULE_SET, "rules: [{forEach: self.ports, rule: item.prot^}]", "prot", "protocol"),
    ] {
        let (text, found) = ask("complete", frame, rule);
        assert_eq!(found["candidates"][0]["name"], first, "{rule}");
        assert_eq!(marked(&text, &found), replaced, "{rule}");
    }
}

#[test]
fn offers_nothing_outside_an_expression() {
    for rule in ["ru^le: self", "rule: self\nmessage: self.^", "rule: [^"] {
        assert_eq!(ask("complete", CRD, rule).1, Json::Null, "{rule}");
    }
}

#[test]
fn hover_gives_the_schemas_type() {
    let (text, found) = ask("hover", CRD, r#"rule: "\"\" != '' || self.wei^ght > 0""#);
    assert_eq!((&*marked(&text, &found), &found["type"]), ("self.weight", &json!("int")));
}

#[test]
fn places_a_failed_rule_in_both_texts() {
    let mut engine = Rules::default();
    let rules = CRD.replace("RULE", "{rule: self.weight > 0, fieldPath: .weight}");
    call(&mut engine, "validator", &json!({"id": 1, "rules": rules, "options": {}}));
    for start in ["", "\u{feff}", "# \u{1f600}\r\n---\r\n"] {
        let objects = format!(
            "{start}properties: [{{rule: \u{1f600}, weight: -7}}, {{weight: 1}}]\n\
             kind: Note\napiVersion: example.com/v1\nmetadata: {{name: a}}"
        );
        let request = json!({"id": 1, "objects": objects, "request": {"explain": true}});
        let verdict = &call(&mut engine, "validate", &request)["Ok"]["verdicts"][0];
        let (problem, rule) = (&verdict["diagnostics"][0], &verdict["rules"][0]);
        assert_eq!(marked(&objects, &problem["spans"][0]), "-7", "{start:?}");
        assert_eq!(marked(&rules, &problem["rule"]["span"]), "self.weight > 0");
        assert_eq!((&rule["runs"], &rule["failures"]), (&json!(2), &json!(1)));
    }
}

#[test]
fn infers_what_a_lists_items_have_in_common() {
    let values = "xs: [{a: 1}, {a: x, b: [1.0]}]\nlabels: {a/b: c}";
    assert_eq!(
        call(&mut Expressions::default(), "infer", &json!({"values": values}))["Ok"]["variables"],
        json!({
            "xs": {"list": {"object": {"a": "dyn", "b": {"list": "double"}}}},
            "labels": {"map": ["string", "string"]},
        })
    );
}

fn verdict(rules: &str, objects: &str, request: &Json) -> Json {
    let mut engine = Rules::default();
    let loaded = call(&mut engine, "validator", &json!({"id": 1, "rules": rules, "options": {}}));
    assert!(loaded["Ok"].is_object(), "{loaded}");
    let request = json!({"id": 1, "objects": objects, "request": request});
    call(&mut engine, "validate", &request)["Ok"]["verdicts"][0].take()
}

#[test]
fn a_run_and_its_estimate_are_placed_in_the_objects_version() {
    let first = CRD.replace("RULE", "rule: self.weight > 0");
    let again = &first[first.find("  - name: v1").unwrap()..];
    let again = again.replace("v1", "v2").replace("storage: true", "storage: false");
    for second in [again.clone(), again.replace("rule: {type: string}, ", "")] {
        let rules = first.clone() + &second;
        let object = "{apiVersion: example.com/v2, kind: Note, metadata: {name: a}, properties: [{weight: 1}]}";
        let used = verdict(&rules, object, &json!({"explain": true}))["rules"].take();
        assert_eq!(used[0]["span"]["line"], rules.lines().count());
        assert_eq!((&used[0]["runs"], &used[1]), (&json!(1), &Json::Null));
        let lint = call(&mut Rules::default(), "lint", &json!({"rules": rules, "options": {}}));
        let estimate = &lint["Ok"]["verdicts"][0]["estimates"][1];
        assert_eq!((&estimate["kind"], &estimate["version"]), (&json!("Note"), &json!("v2")));
        assert_eq!(estimate["span"], used[0]["span"]);
    }
}

#[test]
fn says_what_became_of_the_old_object() {
    let object = "{apiVersion: v1, kind: ConfigMap, metadata: {name: a}}";
    for (old, asked, operation, advice) in [
        (object.to_owned(), None, "UPDATE", ""),
        (object.replace("a}", "b}"), None, "CREATE", "no object matches"),
        (
            object.replace("a}", "a, namespace: b}"),
            None,
            "CREATE",
            "the old ConfigMap \"a\" is in another namespace",
        ),
        (object.to_owned(), Some("DELETE"), "DELETE", "a delete does not use"),
        (object.replace("v1,", "v1, data: {}, data: {},"), None, "UPDATE", "duplicate key"),
    ] {
        let verdict = verdict("", object, &json!({"old": old, "operation": asked}));
        let said = verdict["diagnostics"].as_array().unwrap();
        assert_eq!(verdict["operation"], operation, "{old}");
        assert_eq!(said.len(), usize::from(!advice.is_empty()), "{old}");
        for one in said {
            assert!(one["message"].as_str().unwrap().starts_with(advice), "{one}");
            assert_eq!(one["spans"][0]["source"], "old");
        }
    }
    let broken = verdict("", object, &json!({"old": object.replace("v1,", "v1, data: 3,")}));
    assert_eq!((&broken["allowed"], &broken["undecided"]), (&json!(false), &json!("input")));
    assert_eq!(broken["diagnostics"][0]["spans"][0]["source"], "old");
}

#[test]
fn tells_its_own_limits_from_the_servers_answers() {
    let binding = "---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: p}
spec: {policyName: p, validationActions: [Deny]}
";
    let policy = POLICY.replace("apps]", "'']").replace("deployments", "configmaps") + binding;
    let object = "{apiVersion: v1, kind: ConfigMap, metadata: {name: a}}";
    let doubled = format!("[1]{}", ".map(x, [x, x])".repeat(26));
    let costly = "lists.range(2000).all(a, lists.range(2000).all(b, a + b >= 0))";
    for (expression, undecided) in [
        (&*format!("{doubled} == {doubled}"), json!("limit")),
        ("authorizer.path('/').check('get').allowed()", json!("cluster")),
        (costly, Json::Null),
        ("object.data.missing == ''", Json::Null),
        ("'memory limit of' == ''", Json::Null),
    ] {
        let rules = policy.replace("RULE", &format!("expression: {expression:?}"));
        let verdict = verdict(&rules, object, &json!({"user": "jo"}));
        assert_eq!(
            (&verdict["allowed"], &verdict["undecided"]),
            (&json!(false), &undecided),
            "{verdict}"
        );
    }
    let lenient = policy
        .replace("RULE", &format!("expression: '{doubled} == {doubled}'\n  failurePolicy: Ignore"));
    let verdict = verdict(&lenient, object, &json!({}));
    assert_eq!((&verdict["allowed"], &verdict["undecided"]), (&json!(true), &json!("cluster")));
}
