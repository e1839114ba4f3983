#![cfg(test)]

mod bad_input;
mod docs;
mod eval;
mod kubectl;
mod lint;
mod outputs;
#[cfg(all(unix, feature = "serve"))]
mod serve;
mod support;
mod validate;
