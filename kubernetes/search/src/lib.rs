//! Internal to kcel: a seeded search among the objects of a schema.
//!
//! A [`Generator`] builds values and mutates them, with the literals of a rule's [`Hints`]. A
//! [`Search`] climbs from one object to the next as its caller's judge directs, and shrinks what it
//! finds. Every loop is bounded by a count, so a seed always gives the same result.

mod climb;
mod generator;
mod hints;
pub mod keywords;
mod mutate;
mod node;
mod number;
mod pattern;
mod shrink;
mod text;

pub use climb::{Aim, Candidate, Fault, Judge, Outcome, Search};
pub use generator::Generator;
pub use hints::{Hints, Literals};
pub use node::{Node, Step, put, value_at};
