#![cfg(test)]

mod bad_input;
mod docs;
mod eval;
mod explain;
mod kubectl;
mod lint;
mod outputs;
mod repl;
mod rule_tests;
#[cfg(all(unix, feature = "serve"))]
mod serve;
mod support;
#[cfg(unix)]
mod terminal;
mod validate;
mod version_1;
