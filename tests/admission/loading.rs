//! What is said about policies beyond the server's own answer.

use kcel::{Request, Scratch, Validator};
use serde_json::json;

use crate::{load, requiring, rules, texts};

const CRD: &str = include_str!("../../examples/quickstart/crd.yaml");
const SETTINGS: &str =
    r#"{"apiVersion":"v1","kind":"ConfigMap","metadata":{"name":"a","namespace":"shop"}}"#;

#[test]
fn what_the_server_would_refuse_does_not_load() {
    let typo = rules(json!({"matchCondition": []}), json!({}));
    let addition = rules(requiring("[1].isUnique()"), json!({}));
    for (rules, complaint) in [
        (typo, r#"unknown field "spec.matchCondition""#),
        (addition, "undeclared reference to 'isUnique'"),
        (rules(requiring("object.on"), json!({})), "must evaluate to bool but got dyn"),
        (rules(json!({}), json!({"validationActions": "Deny"})), "spec.validationActions of type"),
        (SETTINGS.to_owned(), "no rules found in rules.yaml"),
    ] {
        let error = Validator::builder().file("rules.yaml", rules).build().unwrap_err().to_string();
        assert!(error.starts_with("rules.yaml:") && error.contains(complaint), "{error}");
    }
}

#[test]
fn rules_that_have_no_effect_get_advice() {
    let validator = load(&rules(requiring("false"), json!({"policyName": "q"})));
    let advice: Vec<_> = validator.advice().iter().map(|one| one.message()).collect();
    assert_eq!(
        advice,
        [
            "policy 'p' has no effect: no binding names it",
            "binding 'b' has no effect: no policy 'q' is loaded"
        ]
    );
    assert!(validator.validate(SETTINGS).is_allowed());
}

#[test]
fn a_bare_word_is_refused_where_a_string_is_wanted() {
    let policy = json!({"paramKind": {"apiVersion": "a/v1", "kind": "Knob"}, "variables": [{"name": "NAME", "expression": "1"}], "validations": [{"expression": "params.on == true"}]});
    let binding = json!({"paramRef": {"name": "k", "parameterNotFoundAction": "Deny"}});
    let knob =
        "---\napiVersion: a/v1\nkind: Knob\nmetadata: {name: k, labels: {a: LABEL}}\n'on': y\n";
    let scaler = "---\n{apiVersion: example.com/v1, kind: Scaler, metadata: {name: s}, spec: {target: TARGET}}\n";
    let takes_scalers = json!({"paramKind": {"apiVersion": "example.com/v1", "kind": "Scaler"}});
    let knobs = rules(policy, binding) + knob;
    assert!(load(&knobs).validate(SETTINGS).is_allowed());
    for refused in [
        knobs.replace("LABEL", "n"),
        knobs.replace("\"NAME\"", "n"),
        format!("{CRD}{}{}", rules(takes_scalers, json!({})), scaler.replace("TARGET", "n")),
    ] {
        let error = Validator::builder().file("rules.yaml", refused).build().unwrap_err();
        let [error] = error.diagnostics() else { panic!("{error}") };
        assert_eq!(error.location().unwrap().text(), "n");
        assert_eq!(error.help(), ["write \"n\" in quotes to make it a string"]);
    }
}

#[test]
fn each_binding_finds_its_own_parameters_among_namesakes() {
    let policy = json!({"paramKind": {"apiVersion": "v1", "kind": "ConfigMap"}, "validations": [{"expression": "false", "messageExpression": "params.metadata.namespace + '/' + params.metadata.name"}]});
    let mut objects = String::new();
    for (namespace, name) in [("a", "x"), ("shop", "x"), ("shop", "z"), ("zoo", "x"), ("zoo", "z")]
    {
        let metadata = json!({"namespace": namespace, "name": name});
        objects += &format!(
            "---\n{}\n",
            json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata})
        );
    }
    for (mut reference, found) in [
        (json!({"name": "x"}), &["shop/x"][..]),
        (json!({"name": "z", "namespace": "zoo"}), &["zoo/z"]),
        (json!({"name": "z", "namespace": "a"}), &[]),
        (json!({"selector": {}, "namespace": "shop"}), &["shop/x", "shop/z"]),
    ] {
        reference["parameterNotFoundAction"] = "Allow".into();
        let binding = json!({"paramRef": reference, "validationActions": ["Warn"]});
        let verdict = load(&(rules(policy.clone(), binding) + &objects)).validate(SETTINGS);
        let warnings = texts(verdict.warnings());
        assert_eq!(Vec::from_iter(warnings.iter().filter_map(|one| one.rsplit(' ').next())), found);
    }
}

#[test]
fn a_policy_sees_the_servers_defaults() {
    let expression = "object.spec.replicas == 1 && object.spec.strategy.type == 'RollingUpdate' && \
        object.spec.template.spec.containers[0].imagePullPolicy == 'Always'";
    let validator = load(&rules(requiring(expression), json!({})));
    let is_allowed = |image: &str| {
        let template = json!({"metadata": {"labels": {"a": "b"}}, "spec": {"containers": [{"name": "a", "image": image}]}});
        let spec = json!({"selector": {"matchLabels": {"a": "b"}}, "template": template});
        let object = json!({"apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": "a"}, "spec": spec});
        validator.validate(&object.to_string()).is_allowed()
    };
    assert_eq!(["a", "a:1"].map(is_allowed), [true, false]);
}

#[test]
fn a_kind_with_no_schema_passes_only_if_a_policy_matches_it() {
    let rule = json!({"apiGroups": ["a"], "apiVersions": ["v1"], "operations": ["*"], "resources": ["proxies"]});
    let validator = load(&rules(json!({"matchConstraints": {"resourceRules": [rule]}}), json!({})));
    let code = |json: &str| validator.validate(json).status().map(|status| status.code());
    assert_eq!(code(r#"{"apiVersion":"a/v1","kind":"Proxy"}"#), None);
    assert_eq!(code(r#"{"apiVersion":"b/v1","kind":"Proxy"}"#), Some(404));
    assert_eq!(
        code(
            r#"{"apiVersion":"a/v1","kind":"Proxy","metadata":{"name":"a","namespace":"b"},"x":}"#
        ),
        Some(400)
    );
}

#[test]
fn audit_annotations_have_the_servers_keys() {
    let policy = json!({
        "validations": [{"expression": "true"}, {"expression": "false", "message": "<no>"}],
        "auditAnnotations": [{"key": "who", "valueExpression": "request.userInfo.username"}, {"key": "none", "valueExpression": "null"}],
    });
    let validator = load(&rules(policy, json!({"validationActions": ["Audit"]})));
    let verdict =
        validator.validate_with(&mut Scratch::new(), SETTINGS, &Request::new().user("jo", &[]));
    let failure = r#"[{"message":"\u003cno\u003e","policy":"p","binding":"b","expressionIndex":1,"validationActions":["Audit"]}]"#;
    assert!(verdict.is_allowed());
    assert_eq!(
        verdict.audit_annotations().collect::<Vec<_>>(),
        [("validation.policy.admission.k8s.io/validation_failure", failure), ("p/who", "jo")]
    );
}

#[test]
fn lint_checks_types_against_each_kind_that_is_matched() {
    let rule = |group, resource| json!({"apiGroups": [group], "apiVersions": ["v1"], "operations": ["*"], "resources": [resource]});
    let policy = json!({
        "matchConstraints": {"resourceRules": [rule("example.com", "scalers"), rule("apps", "deployments")]},
        "variables": [{"name": "least", "expression": "object.spec.minReplicas"}],
        "validations": [
            {"expression": "object.metadata.labels.team != ''"},
            {"expression": "object.spec.replicas > 1"},
            {"expression": "variables.least == 'one'"},
        ],
    });
    let documents = rules(policy, json!({}));
    let lint = load(CRD).lint(documents.lines().nth(1).unwrap());
    assert!(lint.verdict().is_allowed());
    assert_eq!(
        texts(lint.verdict().warnings()),
        [
            "spec.validations[1].expression: example.com/v1, Kind=Scaler: undefined field 'replicas'",
            "spec.validations[2].expression: example.com/v1, Kind=Scaler: found no matching overload for '_==_' applied to '(int, string)'",
        ]
    );
}

#[test]
fn from_1_37_the_audit_annotation_lists_up_to_fifty_failures() {
    let validations = vec![json!({"expression": "false"}); 60];
    let rules = rules(json!({"validations": validations}), json!({"validationActions": ["Audit"]}));
    for (release, count) in [("1.36", 1), ("1.37", 50)] {
        let builder = kcel::Validator::builder().release(release.parse().unwrap());
        let verdict = builder.file("rules.yaml", &rules).build().unwrap().validate(SETTINGS);
        let (_, failures) = verdict.audit_annotations().next().unwrap();
        assert_eq!(serde_json::from_str::<Vec<serde_json::Value>>(failures).unwrap().len(), count);
    }
}
