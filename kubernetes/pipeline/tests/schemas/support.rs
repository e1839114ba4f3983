//! A kind called Thing, made from the schema of its `spec`.

use std::sync::Arc;

use kcel_openapi::Reader;
use kcel_pipeline::{Pipeline, Stage};
use kcel_rules::{Definition, Validator};
use kcel_status::{Request, Verdict};
use kcel_value::{Arena, Release};
use serde_json::{Value as Json, json};

pub fn yaml(text: &str) -> Json {
    let document = kcel_document::documents(text.as_bytes()).next().unwrap().unwrap();
    kcel_document::json::parse_serde(document.json()).unwrap()
}

pub fn crd(root: Json) -> Json {
    let version = json!({"name": "v1", "served": true, "storage": true, "subresources": {"status": {}}, "schema": {"openAPIV3Schema": root}});
    json!({"spec": {"group": "example.com", "scope": "Namespaced", "names": {"kind": "Thing"}, "versions": [version]}})
}

pub fn with_spec(spec: Json) -> Json {
    json!({"type": "object", "properties": {"spec": spec}})
}

pub fn compile(crd: &Json, extensions: bool, release: Release) -> Validator {
    Validator::new(
        Arc::new(Definition::from_crd(crd, &Reader::new(extensions)).unwrap()),
        "v1",
        release,
    )
    .unwrap()
}

pub fn stock(spec: &str) -> Validator {
    compile(&crd(with_spec(yaml(spec))), false, Release::DEFAULT)
}

pub fn extended(spec: &str) -> Validator {
    let validator = compile(&crd(with_spec(yaml(spec))), true, Release::DEFAULT);
    assert!(validator.problems().is_empty(), "{:?}", validator.problems());
    validator
}

/// The body of a Thing whose `spec` is this JSON text.
pub fn thing(spec: &str) -> String {
    format!(
        r#"{{"apiVersion":"example.com/v1","kind":"Thing","metadata":{{"name":"a"}},"spec":{spec}}}"#
    )
}

pub fn validate(kind: &Validator, json: &str, request: &Request<'_>) -> Verdict {
    validate_in(&mut Arena::new(), kind, json, request)
}

pub fn validate_in(
    arena: &mut Arena,
    kind: &Validator,
    json: &str,
    request: &Request<'_>,
) -> Verdict {
    arena.reset();
    let pipeline = Pipeline::of_kind(Stage::ALL, Some(kind), arena);
    let mut verdict = Verdict::default();
    pipeline.run(json, request, &mut verdict);
    verdict
}

pub fn create(validator: &Validator, spec: &str) -> Verdict {
    validate(validator, &thing(spec), &Request { want_stored: true, ..Request::default() })
}

pub fn update(validator: &Validator, old: &str, new: &str) -> Verdict {
    validate(validator, &thing(new), &Request { old: Some(&thing(old)), ..Request::default() })
}

pub fn errors(verdict: &Verdict) -> Vec<String> {
    verdict.causes.iter().map(ToString::to_string).collect()
}

pub const NONE: [&str; 0] = [];
