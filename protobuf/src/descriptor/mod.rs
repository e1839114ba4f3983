//! What a `FileDescriptorSet` says of messages and enums, with every name resolved.

mod defaults;
mod link;
mod read;

use std::collections::HashMap;
use std::sync::Arc;

use kcel_libs::well_known::{Scalar, WellKnown};
use kcel_value::{Constant, Layout, Value};

#[derive(Debug)]
pub struct Schema {
    pub messages: Vec<MessageDescriptor>,
    pub enums: Vec<EnumDescriptor>,
    /// The messages that an expression can name.
    pub indexes: HashMap<String, usize>,
}

impl Schema {
    /// The message that stands for an `Any` of a type that is not known.
    pub const PACKED_ANY: usize = 0;
    /// The enum `google.protobuf.NullValue`.
    pub const NULL_VALUE: usize = 0;

    pub fn decode(bytes: &[u8]) -> Result<Self, String> {
        link::link(read::file_set(bytes)?)
    }
}

#[derive(Debug)]
pub struct MessageDescriptor {
    pub name: String,
    /// By number, extensions included.
    pub fields: Vec<Field>,
    /// Finds a field's index by its name.
    pub names: Arc<Layout>,
}

impl MessageDescriptor {
    pub fn field(&self, name: &str) -> Option<&Field> {
        self.fields.get(self.names.slot(name)?)
    }
}

#[derive(Debug)]
pub struct EnumDescriptor {
    pub name: String,
    pub values: Vec<(String, i32)>,
}

#[derive(Debug)]
pub struct Field {
    /// An extension has its full name.
    pub name: String,
    pub json_name: String,
    pub number: u32,
    /// That of an item or a map's value, if there are several.
    pub kind: FieldKind,
    pub cardinality: Cardinality,
    pub oneof: Option<u64>,
    /// Whether a message lies between two tags, and not after its length.
    pub is_group: bool,
    /// That of a scalar or an enum, unless it is the type's zero.
    pub default: Option<Constant>,
}

impl Field {
    /// What a scalar or an enum is where no value is given.
    pub fn scalar_default(&self) -> Value<'_> {
        let zero = || self.kind.scalar().map_or(Value::NULL, Scalar::zero);
        self.default.as_ref().map_or_else(zero, Constant::get)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FieldKind {
    Scalar(Scalar),
    Enum(usize),
    WellKnown(WellKnown),
    Message(usize),
}

impl FieldKind {
    pub fn scalar(self) -> Option<Scalar> {
        match self {
            Self::Scalar(scalar) => Some(scalar),
            Self::Enum(_) => Some(Scalar::Enum),
            Self::WellKnown(_) | Self::Message(_) => None,
        }
    }

    pub fn is_packable(self) -> bool {
        !matches!(self.scalar(), None | Some(Scalar::String | Scalar::Bytes))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cardinality {
    /// One value, which is set unless it is zero: a plain scalar of proto3.
    Implicit,
    /// One value, which can be set to anything.
    Explicit,
    Repeated {
        packed: bool,
    },
    /// With the type of its keys.
    Map(Scalar),
}

/// Whether a field of [implicit](Cardinality::Implicit) presence counts as unset. `-0.0` does not.
#[inline(always)]
pub fn is_zero(value: Value<'_>) -> bool {
    [Value::int(0), Value::FALSE, Value::uint(0), Value::double(0.0)]
        .into_iter()
        .any(|zero| value.is_identical(zero))
        || value.as_str().is_some_and(str::is_empty)
        || value.as_bytes().is_some_and(<[_]>::is_empty)
}
