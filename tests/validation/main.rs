//! The validation API, as a program that embeds kcel uses it.
#![cfg(test)]

mod api;
mod authoring;
mod built_in;
mod recorded;
mod releases;
mod rule_sets;

use kcel::{Document, Operation, Request, Scratch, Strictness, Validator};

const CRD: &str = include_str!("../../examples/quickstart/crd.yaml");

fn scaler(spec: &str) -> String {
    format!(
        r#"{{"apiVersion":"example.com/v1","kind":"Scaler","metadata":{{"name":"a"}},"spec":{{{spec}}}}}"#
    )
}

#[test]
fn one_validator_serves_many_threads() {
    let validator = Validator::builder().lazy(true).file("crd.yaml", CRD).build().unwrap();
    std::thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| {
                let mut scratch = Scratch::new();
                for max in -20..20 {
                    let json = scaler(&format!(r#""target":"a","maxReplicas":{max}"#));
                    let verdict = validator.validate_with(&mut scratch, &json, &Request::new());
                    assert_eq!(verdict.is_allowed(), max >= 1);
                }
            });
        }
    });
}

#[test]
fn a_request_decides_which_rules_apply() {
    let validator = Validator::builder().file("crd.yaml", CRD).build().unwrap();
    let old = scaler(r#""target":"a","maxReplicas":1"#);
    let new = scaler(r#""target":"b","maxReplicas":1,"extra":1"#);
    let code = |request: Request<'_>| {
        validator
            .validate_with(&mut Scratch::new(), &new, &request)
            .status()
            .map(|status| status.code())
    };
    let lax = Request::new().unknown_fields(Strictness::Ignore);
    assert_eq!(code(Request::new()), Some(400));
    assert_eq!(code(lax), None);
    assert_eq!(code(lax.old(&old)), Some(422));
    assert_eq!(code(lax.operation(Operation::Update)), Some(404));
    assert_eq!(code(lax.old(&old).subresource("scale")), Some(404));
    assert_eq!(code(lax.old(&old).subresource("resize")), Some(404));
    assert_eq!(code(Request::new().operation(Operation::Delete)), None);
}

#[test]
fn a_rule_that_does_not_compile_has_a_place_and_help() {
    let builder =
        Validator::builder().file("crd.yaml", CRD.replace("self.maxReplicas", "self.maxReplica"));
    let error = builder.clone().build().unwrap_err();
    let [problem] = error.diagnostics() else { panic!("{error}") };
    assert_eq!(problem.message(), "compilation failed: undefined field 'maxReplica'");
    assert_eq!(problem.location().unwrap().line(), 44);
    assert!(problem.location().unwrap().text().ends_with("maxReplica"));
    assert!(problem.help()[0].contains("maxReplicas"));

    let lazy = builder.lazy(true).build().unwrap();
    assert!(lazy.broken_rules().is_empty());
    assert!(!lazy.validate(&scaler(r#""target":"a","maxReplicas":1"#)).is_allowed());
    assert_eq!(lazy.broken_rules().len(), 1);
}

#[test]
fn every_load_error_is_reported() {
    let rules =
        format!("a: [\n---\nkind: RuleSet\n---\n{}", CRD.replace("type: integer", "type: [1]"));
    let error = Validator::builder().file("rules.yaml", rules).build().unwrap_err();
    let lines = error.diagnostics().iter().map(|problem| problem.location().unwrap().line());
    assert_eq!(lines.take(2).collect::<Vec<_>>(), [1, 3]);
    assert_eq!(error.diagnostics().len(), 3, "{error}");
}

#[test]
fn an_excerpt_holds_its_mark_whatever_the_text() {
    let block = format!("a: |\r\n{}b: 1", "  é😀 x\r\n".repeat(20));
    let long = format!("{{x: {0}, a: {0}}}", "😀".repeat(1000));
    for text in [&block, &long, "a:", "a: ''", "a: x\r  y\rb: 1", "a:\n- \n"] {
        let document = Document::read("a.yaml", text.as_bytes()).next().unwrap().unwrap();
        for location in ["", "a", "a[0]"].map(|field| document.locate(field)) {
            let excerpt = location.excerpt();
            assert!(location.text().starts_with(&excerpt.text()[excerpt.marked()]), "{text:?}");
            assert!(excerpt.text().len() < 1500 && excerpt.text().lines().count() <= 6, "{text:?}");
        }
    }
}

#[test]
fn the_deepest_documents_fit_a_small_stack() {
    let nested = |depth| format!("{}1{}", r#"{"a":"#.repeat(depth), "}".repeat(depth));
    let run = move || {
        let validator = Validator::builder().file("crd.yaml", CRD).build().unwrap();
        let json = scaler(&format!(r#""target":"a","maxReplicas":1,"deep":{}"#, nested(498)));
        for text in [format!("---\n{json}"), json] {
            let document = Document::read("deep.yaml", text.as_bytes()).next().unwrap().unwrap();
            let problems = validator.validate(document.json()).diagnostics(&document);
            assert_eq!(problems[0].location().unwrap().text(), r#""deep""#);
        }
    };
    std::thread::Builder::new().stack_size(2 << 20).spawn(run).unwrap().join().unwrap();
}
