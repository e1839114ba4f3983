use kcel::{Operation, Request, Scratch, Status};
use serde_json::json;

use crate::{config_map, load, requiring, rule_set, rules};

#[test]
fn the_old_object_counts_whatever_the_order_of_the_calls() {
    let validator = load(&rules(requiring("oldObject.data.state == 'free'"), json!({})));
    let [free, held] =
        ["free", "held"].map(|state| config_map(json!({"state": state})).to_string());
    let code = |request: Request<'_>| {
        validator.validate_with(&mut Scratch::new(), &free, &request).status().map(Status::code)
    };
    let request = Request::new();
    assert_eq!(code(request.operation(Operation::Delete)), None);
    for operation in [Operation::Update, Operation::Delete] {
        for (old, expected) in [(&free, None), (&held, Some(422))] {
            assert_eq!(code(request.old(old).operation(operation)), expected, "{operation}");
            assert_eq!(code(request.operation(operation).old(old)), expected, "{operation}");
        }
    }
    assert_eq!(code(request.old(&free).operation(Operation::Create)), Some(400));
}

#[test]
fn a_verdict_has_the_cost_of_rules_and_of_policies() {
    let object = config_map(json!({"a": "b"})).to_string();
    let cost = |rules: &str| load(rules).validate(&object).cost();
    let own = rule_set("{kind: ConfigMap}", "rules: [{rule: has(self.data)}]");
    let validating = rules(requiring("object.data.a == 'b'"), json!({}));
    let mutation = json!({"patchType": "JSONPatch", "jsonPatch": {"expression": "[JSONPatch{op: 'replace', path: '/data/a', value: 'b'}]"}});
    let policy = json!({"validations": null, "reinvocationPolicy": "Never", "mutations": [mutation],
        "matchConstraints": {"resourceRules": [{"apiGroups": [""], "apiVersions": ["v1"], "operations": ["CREATE"], "resources": ["configmaps"]}]}});
    let mutating = rules(policy, json!({"validationActions": null}))
        .replace("Validating", "Mutating")
        .replace(r#","validations":null"#, "")
        .replace(r#","validationActions":null"#, "");
    assert_eq!(cost(&[&*own, &validating].concat()), cost(&own) + 4);
    assert_eq!(cost(&[&*own, &validating, &mutating].concat()), cost(&own) + 4 + 50);
}
