use std::fmt;
use std::time::{Duration, SystemTime};

use kcel_host::time;
use serde::{Deserialize, Serialize, Serializer};

use super::{ConvertError, Opaque};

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
///
/// Each `as_` method gives `None` for a value of any other type: nothing is converted.
///
/// ```
/// let source = "[dyn(1), dyn(2u), dyn(0.5), dyn(b'a'), dyn(null), dyn(optional.of(true)), dyn({'k': 'v'})]";
/// let program = kcel::Environment::default().compile(source)?;
/// let mut bindings = program.bindings();
/// let items: Vec<_> = program.evaluate(&mut bindings)?.value().as_list().unwrap().collect();
///
/// assert_eq!((items[0].as_int(), items[0].as_double()), (Some(1), None));
/// assert_eq!((items[1].as_uint(), items[1].type_name()), (Some(2), "uint"));
/// assert_eq!((items[2].as_double(), items[3].as_bytes()), (Some(0.5), Some(&b"a"[..])));
/// assert!(items[4].is_null());
/// assert_eq!(items[5].as_optional().flatten().unwrap().as_bool(), Some(true));
/// assert_eq!(items[6].get("k").unwrap().as_str(), Some("v"));
/// assert_eq!(items[6].as_map().unwrap().count(), 1);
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

    /// A timestamp's instant.
    ///
    /// ```
    /// use std::time::{Duration, UNIX_EPOCH};
    ///
    /// let source = "[timestamp('1970-01-01T00:01:00Z'), duration('1m'), duration('-1ms')]";
    /// let program = kcel::Environment::default().with_mixed_literals().compile(source)?;
    /// let mut bindings = program.bindings();
    /// let times: Vec<_> = program.evaluate(&mut bindings)?.value().as_list().unwrap().collect();
    ///
    /// let minute = Duration::from_secs(60);
    /// assert_eq!((times[0].as_timestamp(), times[1].as_duration()), (Some(UNIX_EPOCH + minute), Some(minute)));
    /// assert_eq!((times[2].as_duration(), times[2].as_nanoseconds()), (None, Some(-1_000_000)));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn as_timestamp(self) -> Option<SystemTime> {
        time::system_time(self.0.as_timestamp()?)
    }

    /// A duration, unless it is negative.
    pub fn as_duration(self) -> Option<Duration> {
        time::std_duration(self.0.as_duration()?)
    }

    /// The length of any duration.
    pub fn as_nanoseconds(self) -> Option<i64> {
        self.0.as_duration()
    }

    /// A value of your own [`Opaque`] type.
    pub fn as_opaque<T: Opaque>(self) -> Option<&'a T> {
        kcel_host::as_opaque(self.0)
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

    /// A map's value for a string key, or a message's field as an expression reads it.
    pub fn get(self, key: &str) -> Option<Self> {
        self.0.field(key).or_else(|| self.0.as_message()?.get(key)).map(Self)
    }

    /// Converts it to a type of yours, much as its JSON would be. Bytes also fit a `Vec<u8>`, and times
    /// a `Duration` or a `SystemTime`. Strings can be borrowed.
    ///
    /// ```
    /// use std::time::Duration;
    ///
    /// #[derive(Debug, PartialEq, serde::Deserialize)]
    /// struct Retry<'a> { queue: &'a str, after: Duration, limit: Option<u8> }
    ///
    /// let source = "{'queue': 'slow', 'after': duration('90s')}";
    /// let program = kcel::Environment::default().with_mixed_literals().compile(source)?;
    /// let mut bindings = program.bindings();
    /// let retry: Retry = program.evaluate(&mut bindings)?.value().deserialize()?;
    /// assert_eq!(retry, Retry { queue: "slow", after: Duration::from_secs(90), limit: None });
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If it does not fit `T`, or would take more than 256 MiB.
    pub fn deserialize<T: Deserialize<'a>>(self) -> Result<T, ConvertError> {
        kcel_host::deserialize(self.0).map_err(ConvertError)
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
