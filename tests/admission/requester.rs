//! Rules that see who asks, judge a delete, or call on the host.

use std::sync::Arc;

use kcel::{
    AccessCheck, Authorizer, Decision, Function, Operation, Request, Scratch, Validator, Verdict,
};
use serde_json::{Value, json};

use crate::{config_map, load, requiring, review_of, rule_set, rules};

const CRD: &str = include_str!("../../examples/quickstart/crd.yaml");

fn ask(validator: &Validator, object: &Value, request: Request<'_>) -> Verdict {
    validator.validate_with(&mut Scratch::new(), &object.to_string(), &request)
}

fn messages(verdict: &Verdict) -> Vec<&str> {
    verdict.causes().iter().map(|one| one.message().rsplit(": ").next().unwrap()).collect()
}

fn scaler(target: &str) -> Value {
    json!({"apiVersion": "example.com/v1", "kind": "Scaler", "metadata": {"name": "a"}, "spec": {"target": target, "maxReplicas": 2}})
}

#[test]
fn a_rule_set_reads_the_request_at_any_depth() {
    let tell = "[request.operation, request.userInfo.username, request.namespace, request.name, request.resource.resource].join(' ')";
    let validator = load(&rule_set(
        "{kind: ConfigMap}",
        &format!(
            "definitions: {{tell: {{inputs: {{}}, rules: [{{messageExpression: \"{tell}\"}}]}}}}, fields: {{'data[*]': {{use: tell}}}}"
        ),
    ));
    let object = config_map(json!({"a": "b"}));
    assert_eq!(
        messages(&ask(&validator, &object, Request::new())),
        ["CREATE admin shop a configmaps"]
    );
    let review = validator.review(&review_of(&object, &object)).unwrap();
    assert_eq!(messages(review.verdict()), ["UPDATE jo shop a configmaps"]);
}

#[test]
fn only_a_block_that_names_delete_judges_one() {
    let validator = load(&rule_set(
        "{kind: ConfigMap}",
        "fields: {data.written: {required: write}, data.keep: {during: [delete], rules: [{rule: \"self != 'yes'\", message: kept}]}}",
    ));
    let delete = Request::new().operation(Operation::Delete);
    for (keep, wanted) in [("yes", &["kept"][..]), ("no", &[])] {
        let object = config_map(json!({"keep": keep}));
        assert_eq!(messages(&ask(&validator, &object, delete)), wanted);
        assert_eq!(
            messages(validator.review(&review_of(&Value::Null, &object)).unwrap().verdict()),
            wanted
        );
        assert_eq!(messages(&ask(&validator, &object, Request::new())), ["write"]);
    }
}

#[test]
fn the_hosts_function_is_for_rule_sets_and_with_the_additions_for_all() {
    let target = "{group: example.com, kind: Scaler}";
    for (rules, is_stock) in [
        (
            CRD.to_owned()
                + &rule_set(target, "fields: {spec.target: {rules: [{rule: isKnown(self)}]}}"),
            false,
        ),
        (CRD.replace("self == oldSelf", "isKnown(self)"), true),
        (CRD.to_owned() + &rules(requiring("isKnown(object.spec.target)"), json!({})), true),
    ] {
        let build = |extensions| {
            let is_known = Function::global("isKnown", |name: String| name == "web");
            let builder = Validator::builder().extensions(extensions).function(is_known);
            builder.file("rules.yaml", rules.clone()).build()
        };
        assert_eq!(build(false).is_err(), is_stock);
        let validator = build(is_stock).unwrap();
        let verdicts =
            ["web", "wbe"].map(|name| ask(&validator, &scaler(name), Request::new()).is_allowed());
        assert_eq!(verdicts, [true, false], "{rules}");
    }
}

#[test]
fn the_hosts_authorizer_answers_every_kind_of_rule() {
    struct OnlyJo;
    impl Authorizer for OnlyJo {
        fn authorize(&self, check: &AccessCheck<'_>) -> Decision {
            if check.user() == "jo" { Decision::allow() } else { Decision::deny() }
        }
    }
    let check = "authorizer.group('apps').resource('deployments').check('scale').allowed()";
    let target = "{group: example.com, kind: Scaler}";
    for rules in [
        CRD.to_owned() + &rule_set(target, &format!("rules: [{{rule: \"{check}\"}}]")),
        CRD.replace("self == oldSelf", check),
        CRD.to_owned() + &rules(requiring(check), json!({})),
    ] {
        let builder = Validator::builder().extensions(true).authorizer(Arc::new(OnlyJo));
        let validator = builder.file("rules.yaml", rules.clone()).build().unwrap();
        let may =
            |name| ask(&validator, &scaler("web"), Request::new().user(name, &[])).is_allowed();
        assert_eq!(["jo", "sam"].map(may), [true, false], "{rules}");
    }
}
