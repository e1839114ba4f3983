//! Internal to kcel: runs one expression for a Rust program. It binds variables to JSON, makes
//! functions of closures, and draws explanations.

mod bindings;
mod conform;
pub mod convert;
mod drawing;
mod function;
mod program;

pub use bindings::{Bindings, Values};
pub use drawing::draw;
pub use function::Declare;
pub use program::{Program, new_id};
