//! What a rule's author asks for: scopes, explanations, and the runs of rules.

use kcel::{Request, RuleOutcome, Scratch, Validator, Verdict};

const CRD: &str = "
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: things.example.com}
spec:
  group: example.com
  names: {kind: Thing, plural: things}
  scope: Cluster
  versions:
  - {name: v1beta1, served: true, storage: false, schema: &schema {openAPIV3Schema: {
      type: object,
      properties: {ports: {
        type: array, maxItems: 8,
        x-kubernetes-list-type: map, x-kubernetes-list-map-keys: [name],
        x-kcel-variables: [{name: count, expression: self.size()}, {name: bad, expression: 'self[9]'}],
        items: {
          type: object, required: [name],
          properties: {name: {type: string, maxLength: 25}, port: {type: integer, default: 80}},
          x-kubernetes-validations: [{rule: self.port > 0}, {rule: self.port >= oldSelf.port}]}}}}}}
  - {name: v1, served: true, storage: true, schema: *schema}
";

const POLICY: &str = "
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: low}
spec:
  matchConstraints:
    resourceRules: [{apiGroups: ['*'], apiVersions: ['*'], operations: ['*'], resources: [things]}]
  variables: [{name: ports, expression: object.ports}]
  validations:
  - {expression: 'size(variables.ports) > 0', message: needs a port}
  - {expression: 'variables.ports.all(p, p.port < 100)'}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: low}
spec: {policyName: low, validationActions: [Deny]}
";

fn validator() -> Validator {
    let builder = Validator::builder().extensions(true);
    builder.file("crd.yaml", CRD).file("policy.yaml", POLICY).build().unwrap()
}

fn thing(ports: &str) -> String {
    format!(
        r#"{{"apiVersion":"example.com/v1","kind":"Thing","metadata":{{"name":"a"}},"ports":[{ports}]}}"#
    )
}

fn judge(ports: &str, request: Request<'_>) -> Verdict {
    validator().validate_with(&mut Scratch::new(), &thing(ports), &request)
}

#[test]
fn a_scope_binds_what_a_rule_would_see() {
    let validator = validator();
    let (new, old) = (thing(r#"{"name":"a"},{"name":"b"}"#), thing(r#"{"name":"b","port":9}"#));
    for (field, is_optional, source, has_old_value, expected) in [
        ("ports[1]", false, "[self.port, oldSelf.port, variables.count]", true, "[80, 9, 2]"),
        ("ports[0]", true, "oldSelf.hasValue()", false, "false"),
        ("ports[1].port", true, "oldSelf.orValue(0)", true, "9"),
        ("", false, "self.metadata.name", true, "\"a\""),
        ("ports", false, "variables.bad", true, "index out of bounds: 9"),
    ] {
        let scope = validator.scope("example.com/v1", "Thing", field).unwrap();
        let scope = scope.with_optional_old_self(is_optional);
        let (environment, request) = (scope.environment(), Request::new().old(&old));
        let mut bindings = environment.bindings();
        assert_eq!(scope.bind(&mut bindings, &new, &request).unwrap(), has_old_value, "{field}");
        let program = environment.compile(source).unwrap();
        let result = program.evaluate(&mut bindings).map(|result| result.value().to_string());
        let text = result.unwrap_or_else(|error| error.to_string());
        assert!(text.ends_with(expected), "{source}: {text}");
    }
}

#[test]
fn a_scope_estimates_as_lint_does() {
    let validator = validator();
    let scope = validator.scope("example.com/v1", "Thing", "ports[*]").unwrap();
    let program = scope.environment().compile("self.name.contains('0123456789')").unwrap();
    assert_eq!((*program.estimated_cost().end(), scope.cardinality()), (12, 8));
    assert_eq!((scope.node(), scope.rules().len()), ("ports[*]", 2));
    assert_eq!(scope.fields().collect::<Vec<_>>(), ["name", "port"]);
    assert_eq!(scope.location().unwrap().to_string(), "crd.yaml:16:9");
}

#[test]
fn a_place_that_does_not_exist_is_named() {
    let validator = validator();
    let error =
        |kind, field| validator.scope("example.com/v1", kind, field).unwrap_err().to_string();
    assert_eq!(error("Thing", "ports[0].host"), "the schema has no ports[0].host");
    assert_eq!(error("Thing", "ports.name"), "the schema has no ports.name");
    assert_eq!(error("Other", ""), "no schema is loaded for Other in example.com/v1");

    let scope = validator.scope("example.com/v1", "Thing", "ports[3]").unwrap();
    let bound = scope.bind(&mut scope.environment().bindings(), &thing(""), &Request::new());
    assert_eq!(bound.unwrap_err().to_string(), "the object has no ports[3]");
}

#[test]
fn explanations_are_made_on_request_and_change_nothing_else() {
    for (ports, expected) in [
        (
            r#"{"name":"a"},{"name":"b","port":0}"#,
            "self.port > 0\n^^^^^^^^^^^^^ false\n--------- 0",
        ),
        (r#"{"name":"a"},{"name":"b","port":443}"#, r#"p = {"name": "b", "port": 443}"#),
    ] {
        let [plain, explained] = [false, true].map(|on| judge(ports, Request::new().explain(on)));
        assert!(plain.causes()[0].explanation().is_none());
        assert_eq!(plain.causes()[0].to_string(), explained.causes()[0].to_string());
        assert_eq!(plain.cost(), explained.cost());
        let drawn = explained.causes()[0].explanation().unwrap().to_string();
        assert!(drawn.contains(expected), "{drawn}");
    }
}

#[test]
fn runs_name_the_rules_that_are_listed() {
    let rules = validator().rules();
    let listed: Vec<_> = rules.iter().map(|rule| (rule.subject(), rule.message())).collect();
    assert_eq!(listed, [("Thing", ""), ("Thing", ""), ("low", "needs a port"), ("low", "")]);
    assert_eq!(rules[3].location().unwrap().to_string(), "policy.yaml:11:18");

    let ports = r#"{"name":"a","port":443}"#;
    assert!(judge(ports, Request::new()).runs().is_empty());
    let verdict = judge(ports, Request::new().record_runs(true));
    let runs: Vec<_> =
        verdict.runs().iter().map(|run| (run.rule(), run.field(), run.outcome())).collect();
    let (passed, failed) = (RuleOutcome::Passed, RuleOutcome::Failed);
    assert_eq!(
        runs,
        [(&rules[0], "ports[0]", passed), (&rules[2], "", passed), (&rules[3], "", failed)]
    );
    assert_eq!(verdict.runs()[0].cost(), 3);
}

#[test]
fn the_cost_of_a_run_leaves_out_the_charge_for_its_error() {
    let verdict = judge(r#"{"name":"a","port":0}"#, Request::new().record_runs(true));
    let run = &verdict.runs()[0];
    assert_eq!((run.outcome(), run.cost()), (RuleOutcome::Failed, 3));
    assert!(verdict.cost() > 50, "the object's budget still pays for the error");
}
