//! Internal to kcel: protocol buffer messages, from descriptors that are loaded at run time.
//!
//! A message is decoded from the wire into slots of the arena, as an object is from JSON, and only as
//! far as programs read it. The well-known types are in `kcel_libs`, since every build has them.

mod class;
mod decode;
mod descriptor;
mod encode;
mod json;
mod literal;
mod plan;
mod pool;

pub use encode::encode;
pub use pool::Pool;
