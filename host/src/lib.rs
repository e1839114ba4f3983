//! Internal to kcel: runs one expression for a Rust program. It binds variables to JSON and to Rust
//! values, makes functions of closures and types of schemas, and draws explanations.

mod bindings;
mod conform;
pub mod convert;
mod drawing;
mod function;
mod guide;
mod opaque;
mod program;
mod references;
mod schema;
mod serde;
pub mod time;
mod variables;

pub use self::serde::deserialize;
pub use bindings::{Bindings, Values};
pub use drawing::draw;
pub use function::{Declare, cost_by_size};
pub use opaque::{Opaque, as_opaque};
pub use program::{Program, new_id};
pub use schema::{type_of_reference, type_of_schema};
