//! YAML and JSON as kubectl reads them. Internal to kcel.
//!
//! Every input becomes JSON text, so there is one decode path: [`json::Reader`].

pub mod json;

/// How deeply lists and objects may nest.
pub const MAX_DEPTH: u32 = 500;

/// The size of the largest document in bytes, also after its aliases are expanded.
pub const MAX_SIZE: usize = 32 << 20;
