//! Internal to kcel: types, values and their arena.
//!
//! A [`Value`] is two words and `Copy`. Whatever does not fit in them is borrowed: from the input,
//! from a compiled program, or from an [`Arena`] that is reset between objects.

mod arena;
mod constant;
mod equality;
pub mod escape;
mod float;
mod hashing;
mod json;
mod layout;
mod list;
mod map;
mod message;
mod object;
mod opaque;
mod release;
mod repr;
mod scoped;
mod shape;
pub mod text;
mod types;
mod view;
pub mod work;

pub use arena::{Arena, ArenaString, ArenaVec};
pub use constant::Constant;
pub use equality::{Equality, compare_numbers};
pub use float::{Float, JsonFloat};
pub use hashing::ValueSet;
pub use json::{Json, from_json};
pub use layout::{Layout, LayoutKind};
pub use list::{List, ListKind};
pub use map::{Entry, Map, MapBuilder};
pub use message::{Message, MessageClass, MessageContext, MessageDecoder, MessageType, Refusal};
pub use object::Object;
pub use opaque::{Opaque, OpaqueClass};
pub use release::{Release, UnknownRelease};
pub use repr::{Kind, ObjectBuilder, Registers, SlotCache, Timestamp, Value};
pub use scoped::ScopedMap;
pub use shape::{Projection, Shape};
pub use types::{ObjectType, Type};
pub use view::View;
pub use work::{Interrupt, Meter, Stop};

/// The deepest value that is compared, hashed, copied or printed: a document's limit of 500, and
/// room for an expression to wrap it.
pub const MAX_DEPTH: usize = 768;

/// The most that one evaluation may build, in bytes.
pub const MAX_MEMORY: usize = 256 << 20;
