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
