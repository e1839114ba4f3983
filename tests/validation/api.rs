//! Promises of the public types that no signature shows.

use kcel::*;

fn shared<T: Send + Sync + Unpin>() {}
fn movable<T: Send>() {}
fn error<T: std::error::Error + Clone + Send + Sync + 'static>() {}

/// A private field can take one of these away, and then this does not compile.
const _: fn() = || {
    shared::<(Validator, ValidatorBuilder, Request, ReviewOptions, LintOptions, Scope)>();
    shared::<(Verdict, Cause, Note, Review, Rule, RuleRun)>();
    shared::<(Lint, SchemaCost, RuleCost, OldestRelease)>();
    shared::<(Environment, Program, Function, Type, Explanation, Decision)>();
    shared::<(Completions, Hover, FunctionHelp)>();
    shared::<(Document, Header, Chunk, Chunks<std::fs::File>, Location, Excerpt)>();
    movable::<(Scratch, Bindings)>();
    error::<LoadError>();
    error::<ReviewError>();
    error::<ScopeError>();
    error::<CompileError>();
    error::<BindError>();
    error::<EvalError>();
    error::<ParseReleaseError>();
    error::<Diagnostic>();
};

#[test]
fn only_supported_releases_can_be_made() {
    let made: Vec<_> = (0..100).filter_map(Release::from_minor).collect();
    assert_eq!(made, Release::supported().collect::<Vec<_>>());
}

#[test]
fn a_connect_is_refused_outside_a_review() {
    let validator = Validator::builder().build().unwrap();
    let json = r#"{"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "a"}}"#;
    let request = Request::new().operation(Operation::Connect);
    let verdict = validator.validate_with(&mut Scratch::new(), json, &request);
    assert_eq!(verdict.status().map(Status::code), Some(400));
}

#[test]
fn help_names_no_flag_of_the_command_line() {
    let yaml = b"{apiVersion: example.com/v1, kind: Unheard}";
    let object = Document::read("a.yaml", yaml).next().unwrap().unwrap();
    let verdict = Validator::builder().build().unwrap().validate(object.json());
    assert_eq!(
        verdict.diagnostics(&object)[0].help(),
        ["load its CRD among the rules, or pass over unknown kinds"]
    );
}
