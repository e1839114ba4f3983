//! Running an expression, with its answer in the form of the recorded cases.

use std::path::PathBuf;

use kcel_runtime::{Context, Environment, Planning};
use kcel_value::{Arena, Release, Type, from_json};
use serde_json::{Value as Json, json};

/// A path from the repository's root.
pub fn repository(path: &str) -> PathBuf {
    [env!("CARGO_MANIFEST_DIR"), "..", path].iter().collect()
}

/// The environment with those of `vars` that it lacks, as `dyn`.
pub fn declaring(environment: &Environment, vars: &Json) -> Environment {
    let names = vars.as_object().into_iter().flat_map(|vars| vars.keys());
    let lacking = names.filter(|name| environment.declarations.variable(name).is_none());
    lacking
        .fold(environment.clone(), |environment, name| environment.with_variable(name, Type::Dyn))
}

/// `{value, type, cost}`, `{error}` or `{compile_error}`.
pub fn outcome(environment: &Environment, source: &str, vars: &Json, planning: Planning) -> Json {
    let environment = declaring(environment, vars);
    let checked = environment.check(source).map_err(Into::into);
    let program = match checked.and_then(|checked| environment.plan_with(&checked, planning)) {
        Ok(program) => program,
        Err(error) => return json!({"compile_error": error.to_string()}),
    };
    let arena = Arena::new();
    let names = environment.declarations.variables().map(|(name, _)| name);
    let values: Vec<_> = names.map(|name| from_json(&vars[name], &arena)).collect();
    let mut cx = Context::new(&arena);
    match program.evaluate(&mut cx, &values) {
        Ok(value) => {
            json!({"value": kcel_libs::json(value), "type": value.type_name(), "cost": cx.cost()})
        }
        Err(_) => json!({"error": cx.failure().message}),
    }
}

/// The value as JSON, or the first line of the error.
pub fn answer(environment: &Environment, source: &str) -> String {
    let outcome = outcome(environment, source, &Json::Null, Planning::Optimised);
    match outcome["error"].as_str().or(outcome["compile_error"].as_str()) {
        Some(error) => error.lines().next().unwrap_or_default().into(),
        None => outcome["value"].to_string(),
    }
}

/// Holds each expression to its [`answer`], on the default release with the additions.
#[track_caller]
pub fn check(cases: &[(&str, &str)]) {
    let environment = kcel_libs::environment(Release::DEFAULT, true);
    for (source, expected) in cases {
        assert_eq!(answer(&environment, source), *expected, "{source}");
    }
}
