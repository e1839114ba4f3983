use kcel::{Environment, Type};
use serde_json::{Value, json};

use crate::shown;

fn type_of(schema: &Value) -> String {
    Type::from_schema("Root", schema).map_or_else(|error| error.to_string(), |ty| ty.to_string())
}

#[test]
fn each_dialect_gives_the_type_of_a_field() {
    let (text, pet) = (json!({"type": "string"}), json!({"$ref": "#/$defs/Pet"}));
    for (field, expected) in [
        (json!(true), "dyn"),
        (json!({"type": "number", "exclusiveMinimum": 0}), "double"),
        (json!({"type": "string", "contentEncoding": "base64"}), "bytes"),
        (json!({"type": "string", "format": "duration", "nullable": true}), "duration"),
        (json!({"type": ["null", "integer"]}), "int"),
        (json!({"type": ["string", "integer"]}), "dyn"),
        (json!({"x-kubernetes-int-or-string": true}), "dyn"),
        (json!({"enum": ["a", "b", null]}), "string"),
        (json!({"oneOf": [{"const": "a"}, {"const": "b"}]}), "string"),
        (json!({"anyOf": [pet, {"type": "null"}]}), "Pet"),
        (json!({"allOf": [pet], "description": "A pet"}), "Pet"),
        (json!({"anyOf": [pet, text]}), "dyn"),
        (json!({"type": "array", "items": pet}), "list(Pet)"),
        (json!({"type": "array", "items": {"type": ["string", "null"]}}), "list(dyn)"),
        (json!({"type": "array", "prefixItems": [text], "items": pet}), "list(dyn)"),
        (json!({"type": "object"}), "map(string, dyn)"),
        (json!({"type": "object", "additionalProperties": text}), "map(string, string)"),
        (json!({"properties": {}, "oneOf": [{"required": ["a"]}]}), "Root.field"),
        (json!({"$ref": "#"}), "dyn"),
    ] {
        let schema = json!({"properties": {"field": field}, "$defs": {"Pet": {"properties": {"name": text}}}});
        let environment =
            Environment::default().with_variable("x", Type::from_schema("Root", &schema).unwrap());
        assert_eq!(
            environment.compile("x.field").unwrap().result_type().to_string(),
            expected,
            "{field}"
        );
    }
}

#[test]
fn values_are_bound_by_the_schema() {
    let schema = json!({
        "$ref": "#/definitions/Node",
        "allOf": [{"properties": {"content-type": {"type": "string"}, "weight": {"type": "number"}}}],
        "definitions": {"Node": {"type": "object", "properties": {
            "weight": {}, "namespace": {"type": "string"},
            "children": {"type": "array", "items": {"$ref": "#/definitions/Node"}},
        }}},
    });
    let environment =
        Environment::default().with_variable("n", Type::from_schema("Tree", &schema).unwrap());
    let node = json!({"weight": 2, "namespace": "a", "content-type": "b", "other": 1, "children": [{"weight": 3}]});
    for (source, expected) in [
        ("n.weight / 4.0", "0.5"),
        ("n.namespace + n.`content-type`", r#""ab""#),
        ("n.children[0].weight", "3"),
        ("has(dyn(n).other)", "false"),
        ("n.other", "undefined field 'other'"),
    ] {
        assert_eq!(
            shown(&environment, source, |it| it.set("n", &node).unwrap()),
            expected,
            "{source}"
        );
    }
}

#[test]
fn a_bad_schema_is_refused_with_its_place() {
    let deep = (0..200).fold(json!({}), |inner, _| json!({"items": inner}));
    for (schema, error) in [
        (
            json!({"properties": {"a": {"type": "text"}}}),
            r#"#/properties/a/type: "text" is not a type of JSON Schema"#,
        ),
        (json!({"items": {"allOf": [1]}}), "#/items/allOf/0: expected a schema, found 1"),
        (json!({"$ref": "other.json"}), r#""other.json" names no schema of this document"#),
        (deep, "the schema is nested more than 128 deep"),
    ] {
        assert_eq!(type_of(&schema), error);
    }
}

#[test]
fn a_definition_that_is_used_many_times_is_read_once() {
    let level = |n: usize| {
        let next = json!({"$ref": format!("#/$defs/{}", n + 1)});
        (
            n.to_string(),
            if n < 60 { json!({"properties": {"a": next, "b": next}}) } else { json!({}) },
        )
    };
    let schema = json!({"$ref": "#/$defs/0", "$defs": Value::from_iter((0..=60).map(level))});
    let environment =
        Environment::default().with_variable("x", Type::from_schema("X", &schema).unwrap());
    let answer = shown(&environment, "x", |it| it.set_json("x", r#"{"b": {"a": {}}}"#).unwrap());
    assert_eq!(answer, r#"{"b": {"a": {}}}"#);
}
