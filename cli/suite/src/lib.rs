//! Internal to kcel: reading a `RuleTest`, and judging its cases.

mod case;
mod expectation;
mod judged;
mod stored;
mod suite;

pub use case::Case;
pub use expectation::{Expectation, difference, is_unjudged};
pub use judged::Judged;
pub use suite::{Suite, Written, find};
