//! The keywords that kcel adds, and what becomes of them without extensions.

use kcel_openapi::Reader;
use kcel_rules::Definition;
use kcel_status::Request;
use kcel_value::Release;
use serde_json::json;

use crate::support::{
    NONE, compile, crd, create, errors, extended, stock, thing, update, validate, with_spec, yaml,
};

const LIMITED: &str = r#"
type: object
x-kcel-variables:
- {name: limit, expression: self.limit}
- {name: twice, expression: variables.limit * 2}
properties:
  limit: {type: integer}
  sizes:
    type: array
    items:
      type: integer
      x-kubernetes-validations: [{rule: self <= variables.twice, message: too big}]
  inner:
    type: integer
    x-kcel-variables: [{name: limit, expression: variables.limit + 100}]
    x-kubernetes-validations: [{rule: self == variables.limit + variables.twice}]
"#;

#[test]
fn a_rule_reads_its_parents_through_variables() {
    let kind = extended(LIMITED);
    assert_eq!(
        errors(&create(&kind, r#"{"limit":2,"sizes":[4,5],"inner":106}"#)),
        [r#"spec.sizes[1]: Invalid value: "integer": too big"#]
    );
}

#[test]
fn a_variable_is_evaluated_only_if_read_and_only_once() {
    let kind = extended(LIMITED);
    assert_eq!(errors(&create(&kind, r#"{"sizes":[]}"#)), NONE);
    assert!(errors(&create(&kind, r#"{"sizes":[1]}"#))[0].contains("no such key: limit"));
    let [none, one, two] = ["[]", "[1]", "[1,1]"]
        .map(|sizes| create(&kind, &format!(r#"{{"limit":2,"sizes":{sizes}}}"#)).cost);
    assert!(none == 0 && two - one < one, "{none} {one} {two}");
}

#[test]
fn ratcheting_does_not_forgive_a_rule_whose_variables_may_have_changed() {
    let verdict =
        update(&extended(LIMITED), r#"{"limit":9,"sizes":[5]}"#, r#"{"limit":1,"sizes":[5]}"#);
    assert_eq!(verdict.causes.len(), 1);
}

#[test]
fn variables_are_typed() {
    let spec = yaml(&LIMITED.replace("self <= variables.twice", "variables.twice.startsWith('a')"));
    let kind = compile(&crd(with_spec(spec)), true, Release::DEFAULT);
    let [problem] = kind.problems() else { panic!("{:?}", kind.problems()) };
    assert!(problem.error.detail.contains("'startsWith' applied to 'int.(string)'"));
    assert!(
        problem
            .location
            .to_string()
            .ends_with("properties[sizes].items.x-kubernetes-validations[0]")
    );
}

#[test]
fn without_extensions_our_keywords_are_ignored_and_our_functions_refused() {
    assert!(
        errors(&create(&stock(LIMITED), r#"{"sizes":[1]}"#))[0]
            .contains("undeclared reference to 'variables'")
    );
    let kind = stock(
        "{type: string, format: portName, x-kubernetes-validations: [{rule: self == 'a', severity: Warning}]}",
    );
    assert_eq!(
        errors(&create(&kind, r#""A""#)),
        [r#"spec: Invalid value: "string": failed rule: self == 'a'"#]
    );
}

#[test]
fn a_rule_shapes_its_errors() {
    for (rule, expected) in [
        (
            "{rule: 'false', reason: FieldValueNotFound, valueExpression: 'self[0]'}",
            &[r#"spec: Not found: "a""#][..],
        ),
        (
            "{rule: 'false', reason: FieldValueUnsupported, message: m}",
            &[r#"spec: Unsupported value: "array": m"#],
        ),
        ("{rule: 'false', reason: FieldValueTooLong, message: m}", &["spec: Too long: m"]),
        (
            "{rule: 'false', reason: FieldValueTooMany, message: m, valueExpression: size(self)}",
            &["spec: Too many: 3: m"],
        ),
        (
            "{rule: 'false', message: m, valueExpression: optional.none()}",
            &["spec: Invalid value: m"],
        ),
        (
            "{rule: 'false', message: m, fieldExpression: \"'^other.x[k]'\", valueExpression: '1'}",
            &["other.x[k]: Invalid value: 1: m"],
        ),
        (
            "{rule: 'false', messageExpression: \"['one', 'two']\", valueExpression: '1'}",
            &["spec: Invalid value: 1: one", "spec: Invalid value: 1: two"],
        ),
        ("{messageExpression: 'format.portName().validate(self[0])'}", &[]),
        (
            "{messageExpression: 'self.filter(x, x == \"b\")', valueExpression: '1'}",
            &["spec: Invalid value: 1: b"],
        ),
        (
            "{forEach: self.duplicateIndexes(), reason: FieldValueDuplicate, \
              fieldExpression: \"'[%d]'.format([item])\", valueExpression: 'self[item]'}",
            &[r#"spec[2]: Duplicate value: "a""#],
        ),
        (
            "{forEach: self, rule: item == 'a', message: m, valueExpression: item}",
            &[r#"spec: Invalid value: "b": m"#],
        ),
    ] {
        let kind = extended(&format!(
            "{{type: array, items: {{type: string}}, x-kubernetes-validations: [{rule}]}}"
        ));
        assert_eq!(errors(&create(&kind, r#"["a","b","a"]"#)), expected, "{rule}");
    }
}

#[test]
fn a_rule_can_only_warn() {
    let verdict = create(
        &extended(
            "{type: integer, x-kubernetes-validations: [{rule: self > 0, severity: Warning, message: low}]}",
        ),
        "0",
    );
    assert!(verdict.is_allowed());
    assert_eq!(verdict.warnings[0].text, r#"spec: Invalid value: "integer": low"#);
}

#[test]
fn a_rule_marked_always_outlives_a_blocking_error() {
    let kind = extended(
        "{type: object, required: [a], properties: {a: {type: integer}}, x-kubernetes-validations: \
          [{rule: 'false', message: kept, always: true}, {rule: self.a > 0, always: true}]}",
    );
    assert_eq!(
        errors(&create(&kind, "{}")),
        ["spec.a: Required value", r#"spec: Invalid value: "object": kept"#]
    );
}

#[test]
fn all_of_holds_rules_and_additional_properties() {
    let kind = extended(
        "{type: object, allOf: [{additionalProperties: {type: integer, x-kubernetes-validations: [{rule: self > 0}]}}, \
          {x-kubernetes-validations: [{rule: size(self) < 2}]}]}",
    );
    let expected = [
        r#"spec: Invalid value: "object": failed rule: size(self) < 2"#,
        r#"spec[b]: Invalid value: "integer": failed rule: self > 0"#,
    ];
    assert_eq!(errors(&create(&kind, r#"{"a":1,"b":0}"#)), expected);
}

#[test]
fn keywords_mean_what_go_types_mean_by_them() {
    for (schema, good, bad, expected) in [
        (
            "{type: array, items: {type: string}, enum: [a]}",
            r#"["a"]"#,
            r#"["b"]"#,
            "spec[0]: Unsupported value",
        ),
        (
            "{oneOf: [{type: string}, {type: integer}]}",
            "1",
            "0.5",
            "must be of type integer,string",
        ),
        (
            "{oneOf: [{type: string}, {type: number}]}",
            "0.5",
            "true",
            "must be of type number,string",
        ),
        (
            "{type: string, format: port-name}",
            r#""http""#,
            r#""a--b""#,
            "must not contain consecutive hyphens",
        ),
        ("{type: string, format: no-such-format, maxLength: 1}", r#""a""#, r#""ab""#, "Too long"),
    ] {
        let kind = extended(schema);
        assert_eq!(errors(&create(&kind, good)), NONE, "{schema}");
        assert!(errors(&create(&kind, bad))[0].contains(expected), "{schema}");
    }
}

const SHARED: &str = r##"
type: object
definitions:
  Name:
    type: string
    maxLength: 5
    pattern: '^[a-z]*$'
    x-kcel-variables: [{name: prefix, expression: "''"}]
    x-kubernetes-validations:
    - {name: prefixed, rule: self.startsWith(variables.prefix)}
  Named:
    type: object
    required: [name]
    properties: {name: {$ref: '#/definitions/Name'}}
    x-kubernetes-validations: [{rule: self.name != 'no'}]
  Tree:
    type: object
    properties: {size: {type: integer}, child: {$ref: '#/definitions/Tree'}}
properties:
  spec:
    type: object
    properties:
      short: {$ref: '#/definitions/Name', maxLength: 1}
      free: {$ref: '#/definitions/Name', pattern: null}
      given: {$ref: '#/definitions/Name', x-kcel-variables: [{name: prefix, expression: "'x'"}]}
      replaced: {$ref: '#/definitions/Name', x-kubernetes-validations: [{name: prefixed, rule: self == 'r'}]}
      embedding: {allOf: [{$ref: '#/definitions/Named'}], properties: {size: {type: integer}}}
      tree: {$ref: '#/definitions/Tree'}
"##;

#[test]
fn a_shared_schema_is_tightened_overridden_and_given_parameters() {
    let kind = compile(&crd(yaml(SHARED)), true, Release::DEFAULT);
    let good =
        r#"{"short":"a","free":"A","given":"xa","replaced":"r","embedding":{"name":"a","size":1}}"#;
    assert_eq!(errors(&create(&kind, good)), NONE);
    for (spec, expected) in [
        (r#"{"short":"ab"}"#, "spec.short: Too long"),
        (r#"{"short":"A"}"#, "should match"),
        (r#"{"given":"a"}"#, "failed rule: self.startsWith"),
        (r#"{"replaced":"a"}"#, "failed rule: self == 'r'"),
        (r#"{"embedding":{}}"#, "spec.embedding.name: Required value"),
        (r#"{"embedding":{"name":"no"}}"#, "failed rule: self.name != 'no'"),
    ] {
        assert!(errors(&create(&kind, spec))[0].contains(expected), "{spec}");
    }
}

#[test]
fn a_recursive_schema_is_followed_some_way_and_says_where_it_stops() {
    let kind = compile(&crd(yaml(SHARED)), true, Release::DEFAULT);
    let nested = |depth| {
        format!(r#"{{"tree":{}{{"size":"a"}}{}}}"#, r#"{"child":"#.repeat(depth), "}".repeat(depth))
    };
    assert!(!create(&kind, &nested(10)).is_allowed());
    let deep = create(&kind, &nested(40));
    assert!(deep.is_allowed() && deep.advice[0].text.contains("was not checked"));
}

#[test]
fn bad_references_are_refused() {
    let doubling = (0..40).map(|n| {
        let next = json!({"$ref": format!("#/definitions/{}", n + 1)});
        (n.to_string(), json!({"properties": {"a": next, "b": next}}))
    });
    let doubling: serde_json::Value = doubling.chain([("40".into(), json!({}))]).collect();
    for (root, expected) in [
        (json!({"$ref": "#/definitions/missing"}), "names no schema"),
        (json!({"$ref": "#/definitions/0", "definitions": doubling}), "more than 50000 nodes"),
        (
            json!({"$ref": "#/definitions/a", "definitions": {"a": {"$ref": "#/definitions/a"}}}),
            "only to itself",
        ),
    ] {
        let error = Definition::from_crd(&crd(root), &Reader::new(true)).unwrap_err();
        assert!(error.message.contains(expected), "{error}");
    }
}

#[test]
fn defaults_can_be_computed() {
    let kind = extended(
        r#"
type: object
x-kcel-variables: [{name: shared, expression: 'self.?shared.orValue(false)'}]
x-kcel-defaults: [{field: requests, expression: 'self.?limits'}]
properties:
  shared: {type: boolean}
  limits: {type: object, additionalProperties: {type: integer}}
  requests: {type: object, additionalProperties: {type: integer, maximum: 5}}
  ports:
    type: array
    items:
      type: object
      properties: {port: {type: integer}, host: {type: integer}}
      x-kcel-defaults: [{field: host, expression: 'variables.shared ? self.?port : optional.none()'}]
"#,
    );
    let stored = |spec| create(&kind, spec).stored.unwrap()["spec"].clone();
    assert_eq!(
        stored(r#"{"limits":{"a":1,"b":2},"requests":{"a":0}}"#)["requests"],
        json!({"a": 0, "b": 2})
    );
    assert_eq!(stored(r#"{"ports":[{"port":1}]}"#), json!({"ports": [{"port": 1}]}));
    let ports =
        stored(r#"{"shared":true,"ports":[{"port":1},{"port":2,"host":3}]}"#)["ports"].clone();
    assert_eq!(ports, json!([{"port": 1, "host": 1}, {"port": 2, "host": 3}]));
    assert!(
        errors(&create(&kind, r#"{"limits":{"a":6}}"#))[0]
            .starts_with("spec.requests.a: Invalid value: 6")
    );
}

#[test]
fn advisory_keywords_change_no_verdict() {
    let kind = extended(
        "{type: object, required: [a], x-kcel-advisory: {required: [a]}, properties: {a: {type: string}, \
          b: {type: string, enum: [x], x-kcel-advisory: {enum: true}}, \
          c: {type: array, items: {type: integer}, x-kubernetes-list-type: set, x-kcel-advisory: {listKeys: true}}}}",
    );
    let verdict = create(&kind, r#"{"b":"y","c":[1,1]}"#);
    assert!(verdict.is_allowed());
    assert_eq!(
        verdict.advice.iter().map(|note| note.path().to_string()).collect::<Vec<_>>(),
        ["spec.b", "spec.a", "spec.c[1]"]
    );
}

#[test]
fn a_kind_declares_the_format_of_its_names() {
    let mut crd = crd(with_spec(json!({"type": "integer"})));
    crd["spec"]["names"]["x-kcel-format"] = json!("dns1035Label");
    let body = thing("1").replace(r#""a""#, r#""a.b""#);
    let allows = |extensions| {
        validate(&compile(&crd, extensions, Release::DEFAULT), &body, &Request::default())
            .is_allowed()
    };
    assert!(allows(false) && !allows(true));

    crd["spec"]["names"]["x-kcel-format"] = json!("dns");
    assert!(
        Definition::from_crd(&crd, &Reader::new(true))
            .unwrap_err()
            .message
            .contains("dns1035Label")
    );
}
