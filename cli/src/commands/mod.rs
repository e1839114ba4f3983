//! One module for each command: its arguments, and `run`.

pub mod completions;
pub mod diff;
pub mod eval;
pub mod export;
pub mod lint;
mod marker;
pub mod validate;
