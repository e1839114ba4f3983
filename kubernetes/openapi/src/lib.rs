//! Internal to kcel: OpenAPI schemas, and all that the API server does by them alone.
//!
//! A [`Reader`] makes a [`Schema`], which a [builder](node::Builder) compiles to nodes. They guide
//! decoding, pruning, defaults and the keywords' checks.

mod cel_type;
pub mod check;
pub mod correlate;
pub mod decode;
pub mod difference;
pub mod edit;
mod field_path;
pub mod formats;
pub mod go;
mod model;
pub mod node;
pub mod view;

pub use cel_type::{CelType, MAX_REQUEST_BYTES, declares_identity};
pub use field_path::{parse_field, resolve_field_path};
pub use model::{
    Additional, Advisory, ComputedDefault, ForeignField, GoType, NamedType, ReadError, Reader,
    Rule, Schema, Variable,
};
