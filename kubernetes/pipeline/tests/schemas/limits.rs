//! Memory and depth.

use kcel_openapi::Reader;
use kcel_rules::Definition;
use kcel_status::{Path, Request};
use kcel_value::Release;
use serde_json::{Value as Json, json};

use crate::support::{
    NONE, compile, crd, create, errors, stock, thing, update, validate, validate_in, with_spec,
};

const ROUTE: &str = "
type: object
required: [hosts]
oneOf: [{required: [hosts]}, {required: [everywhere]}]
properties:
  everywhere: {type: boolean}
  hosts:
    type: array
    x-kubernetes-list-type: set
    items: {type: string, maxLength: 253, pattern: '^[a-z.]+$'}
  timeout: {type: string, format: duration}
  weights: {type: object, additionalProperties: {type: number, minimum: 0}}
  backends:
    type: array
    x-kubernetes-list-type: map
    x-kubernetes-list-map-keys: [name, port]
    items:
      type: object
      properties:
        name: {type: string}
        port: {type: integer, default: 80, minimum: 1, maximum: 65535}
        protocol: {type: string, enum: [HTTP, GRPC], default: HTTP}
      x-kubernetes-validations:
      - rule: self.protocol == 'HTTP' || self.port != 80
      - rule: self.protocol == oldSelf.protocol
x-kubernetes-validations:
- rule: self.backends.all(a, self.backends.exists_one(b, a.name == b.name))
- rule: self.timeout < duration('1m') && self.weights.all(name, self.weights[name] <= 1.0)
";

#[test]
fn a_valid_object_allocates_nothing_once_warm() {
    let spec = r#"{"hosts":["a.example","b.example"],"timeout":"5s","weights":{"a":1,"b":0.5},
        "backends":[{"name":"a"},{"name":"b","port":9000,"protocol":"GRPC"}]}"#;
    let metadata = r#""name":"a","labels":{"example.com/tier":"web"},"annotations":{"Example.com/Finding":"say \"hi\""},
        "finalizers":["example.com/keep"],"creationTimestamp":"2024-01-01T00:00:00Z",
        "ownerReferences":[{"apiVersion":"v1","kind":"Pod","name":"p","uid":"u","controller":true}]"#;
    let (kind, body, mut arena) = (
        stock(ROUTE),
        thing(spec).replacen(r#""name":"a""#, metadata, 1),
        kcel_value::Arena::new(),
    );
    for old in [None, Some(body.as_str())] {
        let mut validate = || {
            assert_eq!(
                errors(&validate_in(
                    &mut arena,
                    &kind,
                    &body,
                    &Request { old, ..Request::default() }
                )),
                NONE
            )
        };
        (0..3).for_each(|_| validate());
        assert_eq!(allocation_counter::measure(validate).count_total, 0);
    }
}

#[test]
fn a_valid_built_in_object_allocates_nothing_once_warm() {
    /// What holds CEL, a certificate or JSON in a string, which is parsed on the heap.
    const PARSED: [&str; 5] = [
        "\"expression\"",
        "CertificateSigningRequest",
        "dockercfg",
        "dockerconfigjson",
        "alpha.kubernetes.io/tolerations",
    ];
    let validator = kcel_pipeline::Builder::default().build().unwrap();
    let (mut arena, mut counted, mut allocating) = (kcel_value::Arena::new(), 0, Vec::new());
    let seeds = concat!(env!("CARGO_MANIFEST_DIR"), "/../../corpus/built-in/seeds");
    for file in std::fs::read_dir(seeds).unwrap() {
        for seed in std::fs::read_to_string(file.unwrap().path()).unwrap().lines() {
            if PARSED.iter().any(|text| seed.contains(text)) {
                continue;
            }
            let mut is_silent = || {
                let answer = validator.validate(&mut arena, seed, &kcel_pipeline::Request::CREATE);
                answer.causes.len() + answer.warnings.len() + answer.advice.len() == 0
            };
            if (0..3).all(|_| is_silent()) {
                counted += 1;
                let count = allocation_counter::measure(|| _ = is_silent()).count_total;
                allocating.extend((count > 0).then(|| format!("{count}: {seed:.100}")));
            }
        }
    }
    assert_eq!(allocating, NONE);
    assert!(counted > 50, "{counted}");
}

#[test]
fn memory_grows_in_step_with_a_list_of_errors() {
    let kind = stock(
        "{type: array, x-kubernetes-list-type: map, x-kubernetes-list-map-keys: [id], items: {type: object, \
          properties: {id: {type: integer, maximum: -1}}, x-kubernetes-validations: [{rule: self.id < 0}]}}",
    );
    let bytes = |length| {
        let list = |start| {
            (start..start + length).map(|id| json!({"id": id})).collect::<Json>().to_string()
        };
        let (old, new) = (list(0), list(length / 2));
        allocation_counter::measure(|| assert_eq!(update(&kind, &old, &new).causes.len(), length))
            .bytes_total
    };
    assert!(bytes(2000) < 15 * bytes(200));
}

fn on_a_small_stack(test: impl FnOnce() + Send + 'static) {
    std::thread::Builder::new().stack_size(2 << 20).spawn(test).unwrap().join().unwrap();
}

#[test]
fn the_deepest_document_fits_a_small_stack() {
    on_a_small_stack(|| {
        let kind = stock(
            "{type: object, x-kubernetes-preserve-unknown-fields: true, x-kubernetes-validations: [{rule: self == oldSelf}]}",
        );
        let nested = |depth| format!("{}1{}", r#"{"a":"#.repeat(depth), "}".repeat(depth));
        assert!(create(&kind, &nested(499)).stored.is_some());
        assert_eq!(errors(&update(&kind, &nested(499), &nested(499))), NONE);
        assert!(errors(&create(&kind, &nested(500)))[0].contains("limit of 500"));
    });
}

#[test]
fn the_deepest_schema_fits_a_small_stack() {
    fn wrap(schema: Json, keyword: &str) -> Json {
        let kind = if keyword == "items" { "array" } else { "object" };
        let inner = if keyword == "properties" { Json::from_iter([("a", schema)]) } else { schema };
        Json::from_iter([("type", json!(kind)), (keyword, inner)])
    }
    on_a_small_stack(|| {
        for (keyword, open, close) in [
            ("items", "[", "]"),
            ("properties", r#"{"a":"#, "}"),
            ("additionalProperties", r#"{"a":"#, "}"),
        ] {
            let leaf = json!({"type": "number", "minimum": 1, "x-kubernetes-validations": [{"rule": "self > 0.0"}]});
            let nested = |depth| {
                let mut crd = crd(with_spec(Json::Null));
                let spec = (0..depth).fold(leaf.clone(), |schema, _| wrap(schema, keyword));
                crd["spec"]["versions"][0]["schema"]["openAPIV3Schema"]["properties"]["spec"] =
                    spec;
                crd
            };
            let (kind, spec) = (
                compile(&nested(248), true, Release::DEFAULT),
                format!("{}0{}", open.repeat(248), close.repeat(248)),
            );
            assert_eq!(create(&kind, &spec).causes.len(), 2);
            assert_eq!(errors(&update(&kind, &spec, &spec)), NONE);
            assert!(
                Definition::from_crd(&nested(249), &Reader::new(false))
                    .unwrap_err()
                    .message
                    .contains("more than 250 deep")
            );
        }
    });
}

#[test]
fn memory_to_compile_grows_in_step_with_the_variables() {
    let bytes = |count| {
        let variable =
            |n| json!({"name": format!("v{n}"), "expression": format!("variables.v{} + 1", n / 2)});
        let first = json!({"name": "v0", "expression": "self"});
        let variables: Json = [first].into_iter().chain((1..count).map(variable)).collect();
        let rules = json!([{"rule": "variables.v99 == 7"}]);
        let spec = json!({"type": "integer", "x-kcel-variables": variables, "x-kubernetes-validations": rules});
        let crd = crd(with_spec(spec));
        allocation_counter::measure(|| {
            assert_eq!(errors(&create(&compile(&crd, true, Release::DEFAULT), "0")), NONE);
        })
        .bytes_total
    };
    bytes(100);
    assert!(bytes(1000) < 15 * bytes(100));
}

#[test]
fn a_schema_may_have_50_000_nodes() {
    let read = |count| {
        let properties: Json = (1..count).map(|n: u32| (n.to_string(), json!({}))).collect();
        Reader::new(false).read(&json!({"properties": properties}), &Path::root()).map(drop)
    };
    assert_eq!(read(50_000), Ok(()));
    assert!(read(50_001).unwrap_err().message.contains("more than 50000 nodes"));
}

#[test]
fn a_chain_of_references_counts_as_nesting() {
    let read = |length: usize| {
        let link = |n| json!({"$ref": format!("#/definitions/{n}")});
        let last = (length.to_string(), json!({"type": "string"}));
        let mut root = link(1);
        root["definitions"] =
            (1..length).map(|n| (n.to_string(), link(n + 1))).chain([last]).collect();
        Reader::new(true).read(&root, &Path::root()).map(|schema| schema.type_name)
    };
    assert_eq!(read(249).unwrap(), "string");
    assert!(read(250).unwrap_err().message.contains("more than 250 deep"));
}

#[test]
fn references_may_copy_32_mib() {
    let read = |uses: u32| {
        let link = |n: u32| (n.to_string(), json!({"$ref": "#/definitions/a"}));
        let root = json!({
            "properties": (0..uses).map(link).collect::<Json>(),
            "definitions": {"a": {"description": "x".repeat(1_040_000)}},
        });
        Reader::new(true).read(&root, &Path::root()).map(drop)
    };
    assert_eq!(read(32), Ok(()));
    assert!(read(33).unwrap_err().message.contains("exceeds 32 MiB"));
}

#[test]
fn a_null_field_costs_the_same_however_the_rules_are_run() {
    let kind = stock(
        "{type: object, properties: {a: {type: object, nullable: true, properties: {b: {type: string}}}}, \
          x-kubernetes-validations: [{rule: \"self.?a.?b.orValue('') == ''\"}]}",
    );
    let body = thing(r#"{"a":null}"#);
    let costs = [false, true, false, true]
        .map(|want_runs| validate(&kind, &body, &Request { want_runs, ..Request::default() }).cost);
    assert_eq!(costs, [costs[0]; 4]);
}

#[test]
fn whatever_the_size_of_an_object_multiplies_heeds_the_interrupt() {
    let list = |items: Json| json!({"type": "array", "items": items});
    let many = |item: Json| Json::from(vec![item; 20_000]);
    let numbers: Json = (0..600).collect();
    let object = |more: Json| json!({"type": "object", "properties": {"a": {"type": "integer"}}, "x-kcel-defaults": more});
    let embedded = json!({"type": "object", "x-kubernetes-embedded-resource": true, "x-kubernetes-preserve-unknown-fields": true});
    for (schema, spec) in [
        (json!({"type": "string", "pattern": "[ab]{1000}\\Bc"}), json!("a".repeat(20_000))),
        (list(json!({"type": "integer", "enum": numbers})), many(json!(599))),
        (list(json!({"type": "string", "enum": ["a"]})), many(json!("b"))),
        (
            list(json!({"type": "integer", "allOf": vec![json!({"minimum": 0}); 50]})),
            many(json!(1)),
        ),
        (list(embedded), many(json!({}))),
        (
            list(json!({"type": "integer", "x-kubernetes-validations": [{"rule": "self > 0"}]})),
            many(json!(0)),
        ),
        (list(object(json!([{"field": "a", "expression": "1"}]))), many(json!({}))),
    ] {
        let kind = compile(&crd(with_spec(schema.clone())), true, Release::DEFAULT);
        let asked = std::cell::Cell::new(0);
        let interrupt = || asked.replace(asked.get() + 1) >= 10;
        let request = Request { interrupt: Some(&interrupt), ..Request::default() };
        let verdict = validate(&kind, &thing(&spec.to_string()), &request);
        assert!(verdict.interrupted && verdict.causes.len() == 1, "{schema}");
    }
}

#[test]
fn keywords_meet_the_work_limit_and_ratcheting_does_not_forgive_that() {
    let long = "a".repeat(2 << 20);
    let each = json!({"type": "string", "allOf": vec![json!({"minLength": 1}); 1000]});
    let (kind, spec) = (stock(&each.to_string()), json!(long).to_string());
    assert_eq!(errors(&create(&kind, &json!(long[..10_000]).to_string())), NONE);
    for verdict in [create(&kind, &spec), update(&kind, &spec, &spec)] {
        assert!(errors(&verdict).concat().contains("work limit exceeded"));
    }
}

#[test]
fn a_long_enum_is_searched_and_a_huge_value_is_not_shown() {
    let names: Json = (0..600).rev().map(|n| format!("v{n}")).collect();
    let kind =
        stock(&json!({"type": "array", "items": {"type": "string", "enum": names}}).to_string());
    assert_eq!(errors(&create(&kind, &names.to_string())), NONE);
    assert_eq!(errors(&create(&kind, r#"["v600"]"#)).len(), 1);

    let kind = stock("{type: array, enum: [[]], items: {type: object}}");
    let refusal = errors(&create(&kind, &json!(vec![json!({}); 10_000]).to_string()));
    assert!(refusal[0].contains("(too large to show)"));
}

#[test]
fn an_object_may_cost_ten_million() {
    // Each item costs a tenth of the length of the two texts, multiplied: 250,000, and a little more.
    let kind = stock(
        "{type: array, items: {type: string, x-kubernetes-validations: [{rule: self.contains(self)}]}}",
    );
    let texts = |count, length| Json::from(vec!["a".repeat(length); count]).to_string();
    assert_eq!(errors(&create(&kind, &texts(39, 5000))), NONE);
    assert!(errors(&create(&kind, &texts(40, 5000)))[0].contains("running out of cost budget"));
    assert_eq!(errors(&create(&kind, &texts(1, 9990))), NONE);
    assert!(errors(&create(&kind, &texts(1, 10_000)))[0].contains("call cost exceeds limit"));
}
