use std::fmt;

use kcel_value::Type as Inner;

/// The type of a variable or of an expression. It displays as CEL writes it.
///
/// ```
/// use kcel::Type;
///
/// assert_eq!(Type::map(Type::STRING, Type::list(Type::INT)).to_string(), "map(string, list(int))");
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Type(pub(crate) Inner);

impl Type {
    /// Any type: checking is left until evaluation.
    pub const DYN: Self = Self(Inner::Dyn);
    /// `bool`.
    pub const BOOL: Self = Self(Inner::Bool);
    /// `int`: 64 bits, signed.
    pub const INT: Self = Self(Inner::Int);
    /// `uint`: 64 bits, unsigned.
    pub const UINT: Self = Self(Inner::Uint);
    /// `double`. In JSON, any number.
    pub const DOUBLE: Self = Self(Inner::Double);
    /// `string`.
    pub const STRING: Self = Self(Inner::String);
    /// `bytes`. In JSON, base64.
    pub const BYTES: Self = Self(Inner::Bytes);
    /// A span of time. In JSON, text such as `"1h30m"`.
    pub const DURATION: Self = Self(Inner::Duration);
    /// An instant. In JSON, RFC 3339 text.
    pub const TIMESTAMP: Self = Self(Inner::Timestamp);

    /// A list of `item`.
    pub fn list(item: Self) -> Self {
        Self(Inner::list(item.0))
    }

    /// A map. In JSON, keys that are ints or bools are written as text.
    pub fn map(key: Self, value: Self) -> Self {
        Self(Inner::map(key.0, value.0))
    }

    /// A value that may be missing. In JSON, null is none.
    pub fn optional(inner: Self) -> Self {
        Self(Inner::optional(inner.0))
    }

    /// An object with known fields, any of which may be absent. `name` tells it from other objects.
    ///
    /// ```
    /// use kcel::{Environment, Type};
    ///
    /// let port = Type::object("Port", [("number", Type::INT), ("name", Type::optional(Type::STRING))]);
    /// let environment = Environment::default().with_variable("port", port);
    /// assert_eq!(environment.compile("port.name.orValue('http')")?.result_type(), Type::STRING);
    /// assert!(environment.compile("port.nmuber").is_err());
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn object<'n>(name: &str, fields: impl IntoIterator<Item = (&'n str, Self)>) -> Self {
        Self(Inner::object(name, fields.into_iter().map(|(name, field)| (name, field.0))))
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}
