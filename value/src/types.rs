//! The types that the checker knows.

use std::fmt;
use std::sync::Arc;

use crate::{Kind, MessageType, ScopedMap, Value};

/// A CEL type. Cloning it is cheap.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Type {
    Dyn,
    /// Protobuf's `Any`, as of a device's attribute: like `dyn`, but no macro can loop over it.
    Any,
    Null,
    Bool,
    Int,
    Uint,
    Double,
    String,
    Bytes,
    Duration,
    Timestamp,
    List(Arc<Type>),
    /// Key and value.
    Map(Arc<(Type, Type)>),
    Optional(Arc<Type>),
    /// A scalar or null, as `google.protobuf.Int64Value` is.
    Wrapper(Arc<Type>),
    /// The type of a type: `type(int)`, or plain `type`.
    Type(Option<Arc<Type>>),
    /// A library's own type, such as `kubernetes.Quantity`.
    Opaque(&'static str),
    Object(Arc<ObjectType>),
    /// A signature's type parameter.
    Param(&'static str),
    /// A type that the checker has yet to infer.
    Var(u32),
    /// The type of an expression that did not check.
    Error,
}

/// A schema's object, with its fields under the names that rules use. Two are the same type when
/// their names are.
#[derive(Debug)]
pub struct ObjectType {
    pub name: String,
    pub fields: ScopedMap<Type>,
    /// The type of any further field, which makes the type open.
    pub others: Option<Type>,
    /// Set for a protocol buffer message, whose values are no maps.
    pub message: Option<Arc<dyn MessageType>>,
}

impl<'a> Value<'a> {
    /// The name in a literal of an [open](ObjectType::others) type. The literal is the map of its
    /// fields, with that type as its first key.
    pub fn literal_type(self) -> Option<&'a str> {
        self.as_map()?.as_entries()?.first()?.0.as_type()
    }
}

impl PartialEq for ObjectType {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl Eq for ObjectType {}

impl Type {
    pub fn list(item: Type) -> Self {
        Self::List(Arc::new(item))
    }

    pub fn map(key: Type, value: Type) -> Self {
        Self::Map(Arc::new((key, value)))
    }

    pub fn optional(inner: Type) -> Self {
        Self::Optional(Arc::new(inner))
    }

    pub fn type_of(inner: Type) -> Self {
        Self::Type(Some(Arc::new(inner)))
    }

    pub fn object<N: Into<String>>(
        name: impl Into<String>,
        fields: impl IntoIterator<Item = (N, Type)>,
    ) -> Self {
        let fields = fields.into_iter().map(|(name, field)| (name.into(), field)).collect();
        Self::object_of(name, fields)
    }

    pub fn object_of(name: impl Into<String>, fields: ScopedMap<Type>) -> Self {
        Self::Object(Arc::new(ObjectType {
            name: name.into(),
            fields,
            others: None,
            message: None,
        }))
    }

    /// A wrapper's scalar; any other type is itself.
    pub fn unwrapped(&self) -> &Self {
        if let Self::Wrapper(scalar) = self { scalar } else { self }
    }

    /// cel-go's `IsExactType`, which does not tell a wrapper from its scalar.
    pub fn is_exactly(&self, other: &Self) -> bool {
        match (self.unwrapped(), other.unwrapped()) {
            (Self::List(left), Self::List(right))
            | (Self::Optional(left), Self::Optional(right))
            | (Self::Type(Some(left)), Self::Type(Some(right))) => {
                Arc::ptr_eq(left, right) || left.is_exactly(right)
            }
            (Self::Map(left), Self::Map(right)) => {
                Arc::ptr_eq(left, right)
                    || left.0.is_exactly(&right.0) && left.1.is_exactly(&right.1)
            }
            (left, right) => left == right,
        }
    }

    /// Whether `value` can be passed as this type. As in cel-go's `IsAssignableRuntimeType` with
    /// `runtimeTypeMatch`, only the first item of a list or map is looked at.
    #[inline]
    pub fn admits(&self, value: Value<'_>) -> bool {
        let kind = match self {
            Self::Dyn | Self::Any | Self::Param(_) | Self::Var(_) | Self::Error => return true,
            Self::List(_) | Self::Map(_) | Self::Object(_) | Self::Opaque(_) | Self::Wrapper(_) => {
                return self.admits_composite(value);
            }
            Self::Null => Kind::Null,
            Self::Bool => Kind::Bool,
            Self::Int => Kind::Int,
            Self::Uint => Kind::Uint,
            Self::Double => Kind::Double,
            Self::String => Kind::String,
            Self::Bytes => Kind::Bytes,
            Self::Duration => Kind::Duration,
            Self::Timestamp => Kind::Timestamp,
            Self::Optional(_) => Kind::Optional,
            Self::Type(_) => Kind::Type,
        };
        value.kind() == kind
    }

    fn admits_composite(&self, value: Value<'_>) -> bool {
        match self {
            Self::List(item) => value
                .as_items()
                .is_some_and(|items| items.first().is_none_or(|&first| item.admits(first))),
            Self::Map(types) => value.as_map().is_some_and(|map| {
                map.iter()
                    .next()
                    .is_none_or(|(key, value)| types.0.admits(key) && types.1.admits(value))
            }),
            Self::Opaque(name) => value.as_opaque().is_some_and(|it| it.class.name == *name),
            Self::Wrapper(scalar) => value.is_null() || scalar.admits(value),
            Self::Object(object) if object.message.is_some() => {
                value.kind() == Kind::Message && value.type_name() == object.name
            }
            _ => value.as_map().is_some(),
        }
    }
}

/// As the checker's messages write it.
impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Dyn => "dyn",
            Self::Any => "any",
            Self::Null => "null",
            Self::Bool => "bool",
            Self::Int => "int",
            Self::Uint => "uint",
            Self::Double => "double",
            Self::String => "string",
            Self::Bytes => "bytes",
            Self::Duration => "duration",
            Self::Timestamp => "timestamp",
            Self::Type(None) => "type",
            Self::Error => "!error!",
            Self::Opaque(name) | Self::Param(name) => name,
            Self::Object(object) => &object.name,
            Self::List(item) => return write!(f, "list({item})"),
            Self::Map(types) => return write!(f, "map({}, {})", types.0, types.1),
            Self::Optional(inner) => return write!(f, "optional_type({inner})"),
            Self::Wrapper(scalar) => return write!(f, "wrapper({scalar})"),
            Self::Type(Some(inner)) => return write!(f, "type({inner})"),
            Self::Var(number) => return write!(f, "_var{number}"),
        })
    }
}
