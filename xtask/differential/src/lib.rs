//! Random CEL expressions, and kcel's answers to them in the form of the Go oracle's.
//!
//! `cargo xtask differential` compares the two. The tests here need no Go: they check properties
//! of kcel alone.

mod answer;
mod engine;
mod generator;
mod shape;
mod term;

pub use answer::{Answer, Difference, Estimate};
pub use engine::{answer, answer_with, environment};
pub use generator::Generator;
pub use term::{Case, GO_RELEASE, Term};
