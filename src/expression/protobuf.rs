use std::fmt;
use std::sync::Arc;

use kcel_protobuf::Pool;

use super::{BindError, Bindings, ConvertError, Environment, Type, Value};

/// The messages, enums and extensions of some `.proto` files. It needs the feature `protobuf`.
/// Cloning it is cheap.
///
/// ```
/// use kcel::{Descriptors, Environment};
///
/// let shop = Descriptors::decode(&std::fs::read("examples/protobuf/shop.binpb")?)?;
/// let program = Environment::default()
///     .with_descriptors(&shop)
///     .with_variable("order", shop.message("shop.Order")?)
///     .compile("order.customer == 'ada' && order.shipping == shop.Shipping.EXPRESS")?;
///
/// let mut bindings = program.bindings();
/// bindings.set_protobuf("order", b"\x0a\x03ada\x18\x01")?;
/// assert_eq!(program.evaluate(&mut bindings)?.value().as_bool(), Some(true));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// <details><summary>The file that these examples use</summary>
///
/// ```proto
#[doc = include_str!("../../examples/protobuf/shop.proto")]
/// ```
///
/// </details>
#[derive(Clone, Debug)]
pub struct Descriptors(Arc<Pool>);

impl Descriptors {
    /// Reads an encoded `google.protobuf.FileDescriptorSet`, as `protoc --include_imports
    /// --descriptor_set_out` and `buf build` write it. Several sets may be given one after another.
    ///
    /// # Errors
    ///
    /// If the bytes are no such set, or it contradicts itself, or it lacks a type that it uses.
    ///
    /// ```
    /// let error = kcel::Descriptors::decode(b"\x0a\x7f").unwrap_err();
    /// assert_eq!(error.to_string(), "not a FileDescriptorSet: the bytes end in the middle of a field");
    /// ```
    pub fn decode(file_descriptor_set: &[u8]) -> Result<Self, DescriptorError> {
        Pool::decode(file_descriptor_set).map(Self).map_err(DescriptorError)
    }

    /// The type of the message with this full name, for a variable.
    ///
    /// # Errors
    ///
    /// If there is no such message, or it is a well-known type for which CEL has one of its own.
    ///
    /// ```
    /// let shop = kcel::Descriptors::decode(&std::fs::read("examples/protobuf/shop.binpb")?)?;
    /// assert_eq!(shop.message("shop.Item")?.to_string(), "shop.Item");
    /// let error = shop.message("Item").unwrap_err();
    /// assert_eq!(error.to_string(), r#"no message is named "Item"; did you mean shop.Item?"#);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn message(&self, name: &str) -> Result<Type, DescriptorError> {
        self.0.variable_type(name).map(Type).map_err(DescriptorError)
    }
}

/// Why [`Descriptors`] cannot be read, or have no such message.
#[derive(Clone, Debug)]
pub struct DescriptorError(String);

impl fmt::Display for DescriptorError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for DescriptorError {}

impl Environment {
    /// Lets expressions build these messages, and name their types, extensions and enums' values. It
    /// needs the feature `protobuf`.
    ///
    /// ```
    /// let shop = kcel::Descriptors::decode(&std::fs::read("examples/protobuf/shop.binpb")?)?;
    /// let environment = kcel::Environment::default().with_descriptors(&shop).with_container("shop");
    /// let program = environment.compile("Order{items: [Item{name: 'tea'}], shipping: Shipping.EXPRESS}")?;
    /// assert_eq!(
    ///     program.evaluate(&mut program.bindings())?.value().to_string(),
    ///     r#"shop.Order{items: [shop.Item{name: "tea"}], shipping: 1}"#,
    /// );
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[must_use]
    pub fn with_descriptors(mut self, descriptors: &Descriptors) -> Self {
        descriptors.0.add_to(&mut self.inner);
        self
    }
}

impl Bindings {
    /// Sets a variable of a [message type](Descriptors::message) from the wire format. Fields that no
    /// program reads are skipped, so a fault inside one of them is not seen. After an error the
    /// variable has no value. It needs the feature `protobuf`, and [`Descriptors`] has an example.
    ///
    /// # Errors
    ///
    /// If the variable is not declared as a message, or the bytes are malformed, over 32 MiB or
    /// nested more than 100 deep.
    #[inline]
    pub fn set_protobuf(&mut self, name: &str, bytes: impl AsRef<[u8]>) -> Result<(), BindError> {
        self.0.set_message(name, bytes.as_ref()).map_err(|problem| BindError::new(name, problem))
    }
}

impl Value<'_> {
    /// A message in the wire format, for prost or any other library to decode. It needs the feature
    /// `protobuf`.
    ///
    /// ```
    /// let shop = kcel::Descriptors::decode(&std::fs::read("examples/protobuf/shop.binpb")?)?;
    /// let program = kcel::Environment::default().with_descriptors(&shop).compile("shop.Item{count: 1 + 2}")?;
    /// assert_eq!(program.evaluate(&mut program.bindings())?.value().to_protobuf()?, [0x10, 3]);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If the value is no message, or its encoding would be over 256 MiB.
    pub fn to_protobuf(self) -> Result<Vec<u8>, ConvertError> {
        let no_message = || ConvertError(format!("expected a message, found {}", self.type_name()));
        let message = self.0.as_message().ok_or_else(no_message)?;
        kcel_protobuf::encode(message).map_err(|refusal| ConvertError(refusal.to_string()))
    }
}
