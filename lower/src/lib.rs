//! Internal to kcel: rewriting checked expressions, and the stock form of each addition.
//!
//! A [`Term`] is a checked tree with its macros as they were called. A [`Rewrite`] replaces what
//! matches one CEL pattern by another. [`Target::lower`] applies those of `forms/` until a release
//! accepts the expression, and keeps the cheapest result.

mod cost;
mod failure;
mod forms;
mod logic;
mod print;
mod read;
mod rewrite;
mod stock;
mod term;

pub use cost::{LARGEST_SIZE, least_estimate, size_at_limit};
pub use forms::formats::{NamePattern, matches_format, name_pattern};
pub use forms::guarded;
pub use rewrite::{Match, Rewrite, rewrite};
pub use stock::{Lowered, Refusal, Target};
pub use term::{Op, Origin, Term, fresh};
