//! The expression API, as a user of the library meets it.

#![cfg(test)]

mod bindings;
mod explanations;
mod limits;
mod metering;

use kcel::{Environment, Type};

fn dynamic(names: &[&str]) -> Environment {
    names.iter().fold(Environment::default(), |all, name| all.with_variable(name, Type::DYN))
}
