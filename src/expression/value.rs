use std::fmt;

use serde::{Serialize, Serializer};

/// A CEL value, borrowed from an evaluation.
///
/// It displays as the CEL that would build it, with control characters escaped. It serializes as
/// JSON; what has no JSON form is its text (bytes are base64), and an optional is its value or null.
///
/// ```
/// let program = kcel::Environment::default().compile("{'wait': [duration('90s')]}")?;
/// let mut bindings = program.bindings();
/// let value = program.evaluate(&mut bindings)?.value();
/// assert_eq!(value.to_string(), r#"{"wait": [duration("1m30s")]}"#);
/// assert_eq!(serde_json::to_string(&value)?, r#"{"wait":["90s"]}"#);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy)]
pub struct Value<'a>(pub(crate) kcel_value::Value<'a>);

impl<'a> Value<'a> {
    /// The name of its type, as `type()` gives it: `int`, `list`, `kubernetes.Quantity`.
    pub fn type_name(self) -> &'a str {
        self.0.type_name()
    }

    /// Whether it is `null`.
    pub fn is_null(self) -> bool {
        self.0.is_null()
    }

    /// A bool's value.
    #[inline]
    pub fn as_bool(self) -> Option<bool> {
        self.0.as_bool()
    }

    /// An int's value.
    #[inline]
    pub fn as_int(self) -> Option<i64> {
        self.0.as_int()
    }

    /// A uint's value.
    #[inline]
    pub fn as_uint(self) -> Option<u64> {
        self.0.as_uint()
    }

    /// A double's value.
    #[inline]
    pub fn as_double(self) -> Option<f64> {
        self.0.as_double()
    }

    /// A string's text.
    #[inline]
    pub fn as_str(self) -> Option<&'a str> {
        self.0.as_str()
    }

    /// The content of bytes.
    pub fn as_bytes(self) -> Option<&'a [u8]> {
        self.0.as_bytes()
    }

    /// An optional's content.
    pub fn as_optional(self) -> Option<Option<Self>> {
        self.0.as_optional().map(|inner| inner.map(Self))
    }

    /// A list's items.
    pub fn as_list(self) -> Option<impl ExactSizeIterator<Item = Self> + use<'a>> {
        self.0.as_items().map(|items| items.iter().copied().map(Self))
    }

    /// A map's keys and values, in no particular order.
    pub fn as_map(self) -> Option<impl Iterator<Item = (Self, Self)> + use<'a>> {
        self.0.as_map().map(|map| map.iter().map(|(key, value)| (Self(key), Self(value))))
    }

    /// A map's value for a string key.
    pub fn get(self, key: &str) -> Option<Self> {
        self.0.field(key).map(Self)
    }
}

impl fmt::Display for Value<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&kcel_libs::literal::full(self.0))
    }
}

impl fmt::Debug for Value<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl Serialize for Value<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        kcel_libs::json(self.0).serialize(serializer)
    }
}
