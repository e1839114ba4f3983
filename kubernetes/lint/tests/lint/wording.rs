//! Where problems are placed, and that one does not hide another.

use kcel_lint::{Mark, Options, lint};
use serde_json::json;

use super::{advice, assert_each_contains, crd, crd_of, errors, root, stock};

#[test]
fn a_problem_is_marked_in_the_users_document_not_the_servers() {
    let report = stock("rules: [{rule: 1 > 0 && self.nope}]");
    let problem = &report.errors[0];
    let below = "openAPIV3Schema.properties[spec].x-kubernetes-validations[0].rule";
    assert_eq!(problem.cause.field, format!("spec.validation.{below}"));
    let finding = problem.finding.as_ref().unwrap();
    let [Mark::Within(path, span)] = &finding.marks[..] else { panic!("{finding:?}") };
    assert_eq!(path.to_string(), format!("spec.versions[0].schema.{below}"));
    assert!("1 > 0 && self.nope"[span.clone()].ends_with("nope"));
    assert_eq!(finding.text, "compilation failed: undefined field 'nope'");
}

#[test]
fn what_the_server_would_say_later_is_advice() {
    let rest = "b: {type: integer, default: x}, c: {type: string, rules: [{rule: self > 1}]}";
    let later = [
        "once the errors are mended, the server will say: properties[spec].properties[b].default",
        "no matching overload",
    ];
    for (first, error) in [
        ("a: {}", "must not be empty for specified object fields"),
        ("a: {type: [string, 'null']}", "expected a string, found a list"),
        ("a: {type: string, maxlength: 1}", "did you mean `maxLength`?"),
    ] {
        // The rule on `a` fails only for the first error's sake.
        let report =
            stock(&format!("properties: {{{first}, {rest}}}, rules: [{{rule: has(self.a)}}]"));
        assert_each_contains(&errors(&report), &[error]);
        let mut advice = advice(&report);
        advice.retain(|text| !text.starts_with("rules cannot see"));
        assert_each_contains(&advice, &later);
    }
}

#[test]
fn each_version_is_checked() {
    let crd = crd_of(&[root("properties: {a: {}}"), root("rules: [{rule: self.b}]")]);
    let report = lint(&crd.to_string(), Options::default());
    let fields: Vec<_> = report.errors.iter().map(|problem| problem.cause.field.clone()).collect();
    assert_each_contains(&fields, &["spec.versions[0].schema", "spec.versions[1].schema"]);
}

#[test]
fn a_misspelling_that_the_server_passes_over_is_advice() {
    let report = stock("additionalProperties: {type: string, maxLenght: 3}");
    assert!(report.is_allowed());
    assert_each_contains(
        &advice(&report),
        &["drops without a word here | did you mean `maxLength`?"],
    );
}

#[test]
fn what_is_not_a_v1_crd_is_refused_plainly() {
    let old = lint(&crd("").replace("k8s.io/v1", "k8s.io/v1beta1"), Options::default());
    assert_eq!(old.status().unwrap().code, 404);
    assert_each_contains(&errors(&old), &["removed in Kubernetes 1.22"]);
    for text in ["", "[]", "{\"spec\":", "{} {}"] {
        assert_eq!(lint(text, Options::default()).status().unwrap().code, 400, "{text}");
    }
}

#[test]
fn a_crd_too_large_for_an_annotation_gets_advice() {
    let report = stock(&format!("description: {}", "x".repeat(300_000)));
    assert_each_contains(&advice(&report), &["--server-side"]);
}

#[test]
fn deep_schemas_and_rules_fit_a_small_stack() {
    let nested = |depth, step: fn(String) -> String| {
        let rule = format!("{}true{}", "!(".repeat(120), ")".repeat(120));
        let leaf = json!({"type": "string", "default": "a", "x-kubernetes-validations": [{"rule": rule}, {"rule": "self == oldSelf"}]});
        let schema = (0..depth).fold(leaf.to_string(), |inner, _| step(inner));
        // Two storage versions make the server print both schemas.
        let crd =
            crd_of(&[json!({"type": "object", "properties": {"a": "here"}}), root("")]).to_string();
        errors(&lint(
            &crd.replace("\"here\"", &schema).replace("\"storage\":false", "\"storage\":true"),
            Options::default(),
        ))
    };
    let run = move || {
        let objects = nested(240, |inner| {
            format!(r#"{{"type":"object","default":{{}},"properties":{{"a":{inner}}}}}"#)
        });
        assert_each_contains(&objects, &["exactly one version"]);
        let lists = nested(480, |inner| format!(r#"{{"type":"array","items":{inner}}}"#));
        assert_each_contains(&lists, &["exactly one version", "nested more than 250 deep"]);
        let held =
            nested(240, |inner| format!(r#"{{"type":"object","definitions":{{"a":{inner}}}}}"#));
        assert_eq!(held.len(), 241);
    };
    std::thread::Builder::new().stack_size(2 << 20).spawn(run).unwrap().join().unwrap();
}
