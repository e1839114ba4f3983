use std::fmt;

use kcel_value::Type as Inner;

use super::{ConvertError, IntoCel};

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
    /// `bytes`. It is bound from base64 text, or from a `Vec<u8>`.
    pub const BYTES: Self = Self(Inner::Bytes);
    /// A span of time. It is bound from text such as `"1h30m"` or `"PT1H30M"`, or from a `Duration`.
    pub const DURATION: Self = Self(Inner::Duration);
    /// An instant. It is bound from RFC 3339 text, a date, or a `SystemTime`.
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

    /// An object with known fields, any of which may be absent, as a null one is. Reading an absent field
    /// is an error, unless it is optional: then it is none. `name` tells it from other objects.
    ///
    /// ```
    /// use kcel::{Environment, Type};
    ///
    /// let port = Type::object("Port", [("number", Type::INT), ("name", Type::optional(Type::STRING))]);
    /// let environment = Environment::default().with_variable("port", port);
    /// assert!(environment.compile("port.nmuber").is_err());
    ///
    /// let program = environment.compile("port.name.orValue('http')")?;
    /// let mut bindings = program.bindings();
    /// for (json, name) in [(r#"{"name": "web"}"#, "web"), (r#"{"name": null}"#, "http"), ("{}", "http")] {
    ///     bindings.set_json("port", json)?;
    ///     assert_eq!(program.evaluate(&mut bindings)?.value().as_str(), Some(name));
    /// }
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn object<'n>(name: &str, fields: impl IntoIterator<Item = (&'n str, Self)>) -> Self {
        Self(Inner::object(name, fields.into_iter().map(|(name, field)| (name, field.0))))
    }

    /// The type that a [`Function`](crate::Function) gives to the Rust type `T`. It is how an
    /// [`Opaque`](crate::Opaque) type is named.
    ///
    /// ```
    /// assert_eq!(kcel::Type::of::<Vec<Option<Vec<u8>>>>().to_string(), "list(optional_type(bytes))");
    /// ```
    pub fn of<T: IntoCel>() -> Self {
        Self(T::cel_type())
    }

    /// The type of a JSON Schema, or of an OpenAPI or a CRD's schema. `name` names its objects.
    ///
    /// | Schema | Type |
    /// |---|---|
    /// | `properties` | An [object](Self::object) with those fields, under their JSON names |
    /// | An object with `additionalProperties` or `patternProperties`, or with no properties | A map |
    /// | `integer`, `number` | `int`, `double` |
    /// | A string of the format `date-time` or `date`, `duration`, `byte` | `timestamp`, `duration`, `bytes` |
    /// | One type or null | As a field, that type, and absent if null; elsewhere `dyn` |
    /// | Several types, none, or a `$ref` inside itself | `dyn` |
    ///
    /// `$ref`s within the schema are followed, and `allOf` is merged. Only the type is taken: values are
    /// not held to bounds or to `required`, and get no defaults.
    ///
    /// ```
    /// use kcel::{Environment, Type};
    ///
    /// let schema = serde_json::json!({"type": "object", "properties": {
    ///     "placed": {"type": "string", "format": "date-time"},
    ///     "coupon": {"type": ["string", "null"]},
    /// }});
    /// let environment = Environment::default().with_variable("order", Type::from_schema("Order", &schema)?);
    /// assert!(environment.compile("order.coupon > 1").is_err());
    ///
    /// let program = environment.compile("order.placed.getFullYear() == 2030 && !has(order.coupon)")?;
    /// let mut bindings = program.bindings();
    /// bindings.set_json("order", r#"{"placed": "2030-05-01T09:00:00Z", "coupon": null}"#)?;
    /// assert_eq!(program.evaluate(&mut bindings)?.value().as_bool(), Some(true));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If it is not a schema, is nested more than 128 deep, or has a `$ref` to anything outside itself.
    pub fn from_schema(name: &str, schema: &serde_json::Value) -> Result<Self, ConvertError> {
        kcel_host::type_of_schema(name, schema).map(Self).map_err(ConvertError)
    }

    /// As [`from_schema`](Self::from_schema), for the schema that a `$ref` would name in a larger
    /// document, such as an OpenAPI one.
    ///
    /// ```
    /// let document = serde_json::json!({"components": {"schemas": {
    ///     "Pet": {"properties": {"name": {"type": "string"}}},
    ///     "Pets": {"type": "array", "items": {"$ref": "#/components/schemas/Pet"}},
    /// }}});
    /// let pets = kcel::Type::from_schema_in(&document, "#/components/schemas/Pets")?;
    /// assert_eq!(pets.to_string(), "list(Pet)");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    ///
    /// The same, or if the reference names nothing.
    pub fn from_schema_in(
        document: &serde_json::Value,
        reference: &str,
    ) -> Result<Self, ConvertError> {
        kcel_host::type_of_reference(document, reference).map(Self).map_err(ConvertError)
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}
