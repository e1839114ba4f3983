//! One module for each command: its arguments, and `run`.

pub mod completions;
pub mod diff;
pub mod eval;
pub mod export;
pub mod lint;
pub mod validate;
