#![cfg(test)]

mod bad_input;
mod docs;
mod eval;
mod explain;
mod kubectl;
#[cfg(target_os = "linux")]
mod limits;
mod lint;
mod loading;
mod outputs;
mod repl;
mod rule_tests;
mod secrets;
#[cfg(all(unix, feature = "serve"))]
mod serve;
mod support;
#[cfg(unix)]
mod terminal;
mod validate;
mod variants;
mod version_1;
