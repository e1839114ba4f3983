mod bad_input;
mod docs;
mod eval;
mod kubectl;
mod lint;
mod outputs;
mod support;
mod validate;
