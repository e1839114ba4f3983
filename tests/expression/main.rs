//! The expression API, as a user of the library meets it.

#![cfg(test)]

mod bindings;
mod explanations;
mod functions;
mod limits;
mod metering;
mod references;
mod schemas;
mod serde_values;

use kcel::{Bindings, Environment, Type};

fn dynamic(names: &[&str]) -> Environment {
    names.iter().fold(Environment::default(), |all, name| all.with_variable(name, Type::DYN))
}

/// The value as CEL, or the first line of the error.
fn shown(environment: &Environment, source: &str, bind: impl Fn(&mut Bindings)) -> String {
    let program = match environment.compile(source) {
        Ok(program) => program,
        Err(error) => return error.issues()[0].message().to_owned(),
    };
    let mut bindings = program.bindings();
    bind(&mut bindings);
    let mut answer = || match program.evaluate(&mut bindings) {
        Ok(result) => result.value().to_string(),
        Err(error) => error.to_string(),
    };
    // The second evaluation finds its slots in the caches.
    let first = answer();
    assert_eq!(first, answer(), "{source}");
    first
}
