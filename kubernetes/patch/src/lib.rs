//! Internal to kcel: changing an object as the API server does, and finding what has changed.

mod align;
mod carry;
mod diff;
pub mod json_patch;
pub mod merge;

pub use carry::carry;
pub use diff::{changes, is_same, pointer, to_json_patch};
