//! What the recorded cases leave out: other modes, versions and releases, and the ways in for tools.

use kcel_openapi::{Reader, parse_field};
use kcel_pipeline::{Pipeline, Stage};
use kcel_rules::{Catalogue, Definition, Validator};
use kcel_runtime::Context;
use kcel_status::{Path, Request, RuleOutcome, Subresource, UnknownFields, Verdict, Wording};
use kcel_value::{Arena, Release};
use serde_json::json;

use crate::support::{NONE, compile, crd, create, errors, stock, thing, validate, with_spec, yaml};

fn prepared<'a>(
    kind: &'a Validator,
    json: &'a str,
    request: &Request<'a>,
    arena: &'a kcel_value::Arena,
) -> kcel_rules::Decoded<'a> {
    let stages = Stage::Decode..=Stage::Prepare;
    let pipeline = Pipeline::of_kind(stages, Some(kind), arena);
    pipeline.run(json, request, &mut Verdict::default()).write.unwrap()
}

fn send(kind: &Validator, body: &str, request: Request<'_>) -> Verdict {
    validate(kind, body, &request)
}

#[test]
fn unknown_and_repeated_fields_follow_the_mode() {
    let kind = stock("{type: object, properties: {a: {type: integer}}}");
    let body = thing(r#"{"z":1,"a":"x","a":2,"b":[]}"#);
    let in_mode =
        |unknown_fields| send(&kind, &body, Request { unknown_fields, ..Request::default() });

    let strict = in_mode(UnknownFields::Error);
    let found = r#"duplicate field "spec.a", unknown field "spec.b", unknown field "spec.z""#;
    assert_eq!(
        errors(&strict),
        [format!(
            r#"Thing in version "v1" cannot be handled as a Thing: strict decoding error: {found}"#
        )]
    );
    let Wording::Own(finding) = &strict.causes[0].wording else { unreachable!() };
    assert_eq!((strict.status().unwrap().code, finding.marks.len()), (400, 3));
    let warned = in_mode(UnknownFields::Warn);
    assert_eq!((warned.is_allowed(), warned.warnings.len()), (true, 3));
    assert_eq!(in_mode(UnknownFields::Ignore), Verdict::default());
}

#[test]
fn a_body_that_is_not_this_kind_is_refused() {
    let kind = stock("{type: integer}");
    for (body, expected) in [
        ("[]".to_owned(), "expected an object"),
        (thing("1") + "x", "nothing after the value"),
        (thing("1").replace("/v1", "/v2"), "does not match the expected API version"),
        (thing("1").replace("Thing", "Other"), "must be Thing"),
        (thing("1").replace(r#""name":"a""#, ""), "name or generateName is required"),
    ] {
        assert!(errors(&send(&kind, &body, Request::default()))[0].contains(expected), "{body}");
    }
}

#[test]
fn a_name_is_generated_and_a_namespace_filled_in() {
    let body = thing("1").replace(r#""name":"a""#, r#""generateName":"a-""#);
    let verdict = send(
        &stock("{type: integer}"),
        &body,
        Request { namespace: "shop", want_stored: true, ..Request::default() },
    );
    assert_eq!(
        verdict.stored.unwrap()["metadata"],
        json!({"generateName": "a-", "name": "a-xxxxx", "namespace": "shop"})
    );
}

#[test]
fn admission_sees_defaults_and_the_next_generation() {
    let kind =
        stock("{type: object, properties: {a: {type: number}, b: {type: integer, default: 1}}}");
    let (new, old, arena) = (thing(r#"{"a":2.0}"#), thing("{}"), kcel_value::Arena::new());
    let request = Request { old: Some(&old), ..Request::default() };
    let admitted = kind.admitted(&prepared(&kind, &new, &request, &arena), &arena);
    let text = |object| serde_json::to_string(&kcel_value::Json::new(object)).unwrap();
    assert!(text(admitted.object).ends_with(
        r#""metadata":{"generation":2,"name":"a","namespace":"default"},"spec":{"a":2.0,"b":1}}"#
    ));
    assert!(text(admitted.old.unwrap()).ends_with(r#""spec":{"b":1}}"#));
}

fn two_versions(conversion: &str) -> Catalogue {
    let mut crd = crd(with_spec(json!({"type": "integer"})));
    let next = json!({"name": "v2", "served": false, "schema": {"openAPIV3Schema": with_spec(json!({"type": "string"}))}});
    crd["spec"]["versions"].as_array_mut().unwrap().push(next);
    crd["spec"]["conversion"] = json!({"strategy": conversion});
    let mut catalogue = Catalogue::new(Release::DEFAULT);
    assert!(catalogue.add(Definition::from_crd(&crd, &Reader::new(false)).unwrap()));
    catalogue
}

#[test]
fn a_version_must_exist_and_be_served() {
    let catalogue = two_versions("None");
    let why = |api_version| catalogue.find(api_version, "Thing").err().unwrap().to_string();
    assert_eq!(why("example.com/v2"), r#"version "v2" of Thing is not served; use v1"#);
    assert_eq!(why("example.com/v3"), r#"Thing has no version "v3"; use v1"#);
    assert_eq!(why("v1"), "no schema is known for this kind");
    assert_eq!(catalogue.compiled().count(), 0);
}

#[test]
fn an_object_is_tried_against_another_version() {
    let catalogue = two_versions("None");
    let next = catalogue.find_against("example.com/v1", "Thing", "v2").unwrap();
    let request = Request { convert: true, ..Request::default() };
    assert!(errors(&send(next, &thing("1"), request))[0].contains("must be of type string"));
    assert_eq!(errors(&send(next, &thing(r#""a""#), request)), NONE);
    let status =
        send(next, &thing("1"), Request { subresource: Some(Subresource::Status), ..request });
    assert_eq!(status.status().unwrap().code, 404);
    assert!(two_versions("Webhook").find_against("example.com/v1", "Thing", "v2").is_err());
}

#[test]
fn each_release_has_its_own_checks_and_words() {
    let ruled = "{type: integer, x-kubernetes-validations: [{rule: self > 0, message: m}]}";
    let set =
        "{type: array, x-kubernetes-list-type: set, items: {type: array, items: {type: string}}}";
    for (schema, spec, minor, expected) in [
        (ruled, "0", 34, Some(r#"spec: Invalid value: "integer": m"#)),
        (ruled, "0", 35, Some("spec: Invalid value: 0: m")),
        (
            "{type: object, x-kubernetes-validations: [{rule: 'false', message: m}]}",
            "{}",
            35,
            Some("spec: Invalid value: m"),
        ),
        (
            "{type: string, maxLength: 1}",
            r#""ab""#,
            31,
            Some("spec: Too long: may not be longer than 1"),
        ),
        (
            "{type: string, maxLength: 1}",
            r#""ab""#,
            33,
            Some("spec: Too long: may not be more than 1 bytes"),
        ),
        (set, r#"[["a"],["a"]]"#, 33, Some(r#"spec[1]: Duplicate value: []interface {}{"a"}"#)),
        ("{type: string, format: k8s-short-name}", r#""A""#, 34, None),
        (
            "{type: string, format: k8s-short-name}",
            r#""A""#,
            35,
            Some(r#"spec: Invalid value: "A": spec in body must be of type k8s-short-name: "A""#),
        ),
        ("{type: integer, format: int32}", "2147483648", 35, None),
        (
            "{type: integer, format: int32}",
            "2147483648",
            36,
            Some(
                r#"<nil>: Invalid value: "": Checked value must be of type integer with format int32 in spec"#,
            ),
        ),
    ] {
        let kind = compile(&crd(with_spec(yaml(schema))), false, Release::v1(minor));
        assert_eq!(errors(&create(&kind, spec)), expected.as_slice(), "{schema} in 1.{minor}");
    }
}

const PORTS: &str = "
type: array
x-kubernetes-list-type: map
x-kubernetes-list-map-keys: [name]
items:
  type: object
  properties: {name: {type: string}, port: {type: integer}}
  x-kubernetes-validations: [{rule: self.port > 0}, {rule: self.port >= oldSelf.port}]
";

#[test]
fn runs_are_recorded_and_can_be_repeated() {
    let (kind, arena) = (stock(PORTS), Arena::new());
    let (old, new) = (
        thing(r#"[{"name":"b","port":9}]"#),
        thing(r#"[{"name":"a","port":1},{"name":"b","port":2}]"#),
    );
    let request = Request { old: Some(&old), want_runs: true, ..Request::default() };
    let verdict = send(&kind, &new, request);
    let runs: Vec<_> = verdict
        .runs
        .iter()
        .map(|run| (run.site.rule.text.contains("oldSelf"), run.outcome, run.cost))
        .collect();
    let (passed, failed) = (RuleOutcome::Passed, RuleOutcome::Failed);
    assert_eq!(runs, [(false, passed, 3), (false, passed, 3), (true, failed, 5)]);
    assert_eq!((verdict.cost, verdict.runs[2].node.as_str()), (11, "spec[*]"));

    let at: &Path = &verdict.causes[0].rule.as_ref().unwrap().at;
    let environment = kind.typed_at(at).unwrap().scope.environment(false, false);
    let program = environment.compile("oldSelf.port - self.port").unwrap();
    let mut cx = Context::new(&arena);
    let write = prepared(&kind, &new, &request, &arena);
    let bound = kind.bound_at(&mut cx, &write, at).unwrap();
    let inputs = [bound.own, bound.old.unwrap()];
    assert_eq!(program.evaluate(&mut cx, &inputs).unwrap().as_int(), Some(7));
    assert_eq!(
        kind.bound_at(&mut cx, &write, &parse_field("spec[5]")).err().unwrap(),
        "the object has no spec[5]"
    );
}

#[test]
fn an_interrupt_refuses_the_object() {
    let kind = stock(
        "{type: array, items: {type: integer}, x-kubernetes-validations: [{rule: 'self.all(n, n == 0)'}]}",
    );
    let body = thing(&json!(vec![0; 1000]).to_string());
    let verdict = send(&kind, &body, Request { interrupt: Some(&|| true), ..Request::default() });
    assert!(verdict.interrupted && !verdict.is_allowed());
}
