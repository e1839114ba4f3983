//! A value unpacked for matching.

use std::fmt;

use crate::{Kind, List, Map, Opaque, Timestamp, Value};

/// A value as an enum.
#[derive(Clone, Copy, Debug)]
pub enum View<'a> {
    /// An empty slot, or a lazy variable that nobody has read.
    Absent,
    Invalid(&'a str),
    Null,
    Bool(bool),
    Int(i64),
    Uint(u64),
    Double(f64),
    /// In nanoseconds.
    Duration(i64),
    Timestamp(Timestamp),
    String(&'a str),
    Bytes(&'a [u8]),
    Type(&'a str),
    List(List<'a>),
    /// A map or an object.
    Map(Map<'a>),
    Optional(Option<Value<'a>>),
    Opaque(&'a Opaque<'a>),
    /// Read it with [`Value::as_message`].
    Message,
}

impl<'a> Value<'a> {
    #[inline(always)]
    pub fn view(self) -> View<'a> {
        let view = match self.kind() {
            Kind::Absent | Kind::Deferred => None,
            Kind::Invalid => self.as_invalid().map(View::Invalid),
            Kind::Null => Some(View::Null),
            Kind::Bool => self.as_bool().map(View::Bool),
            Kind::Int => self.as_int().map(View::Int),
            Kind::Uint => self.as_uint().map(View::Uint),
            Kind::Double => self.as_double().map(View::Double),
            Kind::Duration => self.as_duration().map(View::Duration),
            Kind::Timestamp => self.as_timestamp().map(View::Timestamp),
            Kind::String => self.as_str().map(View::String),
            Kind::Bytes => self.as_bytes().map(View::Bytes),
            Kind::Type => self.as_type().map(View::Type),
            Kind::List => self.as_list().map(View::List),
            Kind::Map | Kind::Object => self.as_map().map(View::Map),
            Kind::Optional => self.as_optional().map(View::Optional),
            Kind::Opaque => self.as_opaque().map(View::Opaque),
            Kind::Message => Some(View::Message),
        };
        view.unwrap_or(View::Absent)
    }

    #[inline(always)]
    pub fn is_absent(self) -> bool {
        self.kind() == Kind::Absent
    }

    #[inline(always)]
    pub fn is_null(self) -> bool {
        self.kind() == Kind::Null
    }

    /// `None` for an empty slot.
    #[inline(always)]
    pub fn present(self) -> Option<Self> {
        (!self.is_absent()).then_some(self)
    }

    /// The JSON field `name`, if this is a map or an object that has it.
    #[inline]
    pub fn field(self, name: &str) -> Option<Self> {
        self.as_map()?.field(name)
    }

    /// The name of the value's type, as `type()` gives it.
    pub fn type_name(self) -> &'a str {
        match self.kind() {
            Kind::Absent | Kind::Invalid | Kind::Deferred => "error",
            Kind::Null => "null_type",
            Kind::Bool => "bool",
            Kind::Int => "int",
            Kind::Uint => "uint",
            Kind::Double => "double",
            Kind::Duration => "google.protobuf.Duration",
            Kind::Timestamp => "google.protobuf.Timestamp",
            Kind::String => "string",
            Kind::Bytes => "bytes",
            Kind::Type => "type",
            Kind::List => "list",
            Kind::Map | Kind::Object => "map",
            Kind::Optional => "optional_type",
            Kind::Opaque => self.as_opaque().map_or("error", |opaque| opaque.class.name),
            Kind::Message => self.as_message().map_or("error", |message| message.class.name()),
        }
    }

    /// What `size()` gives: code points, bytes, items or entries.
    #[inline]
    pub fn size(self) -> Option<usize> {
        match self.view() {
            View::String(_) => Some(self.code_points()),
            View::Bytes(bytes) => Some(bytes.len()),
            View::List(list) => Some(list.items.len()),
            View::Map(map) => Some(map.len()),
            _ => None,
        }
    }

    /// The size that costs are reckoned from (cel-go's `actualSize`): an optional has its value's,
    /// and whatever has none counts as one.
    #[inline]
    pub fn cost_size(self) -> u64 {
        self.as_ascii().map_or_else(|| self.cost_size_in_general(), |text| text.len() as u64)
    }

    fn cost_size_in_general(self) -> u64 {
        let mut value = self;
        while let Some(Some(inner)) = value.as_optional() {
            value = inner;
        }
        match value.as_opaque() {
            Some(opaque) => opaque.class.size.map_or(1, |size| size(opaque)),
            None => value.size().map_or(1, |size| size as u64),
        }
    }
}

impl fmt::Debug for Value<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.as_message() {
            Some(message) => {
                f.write_str(message.class.name())?;
                f.debug_map().entries(message.fields()).finish()
            }
            None => self.view().fmt(f),
        }
    }
}
