//! Rust values to CEL's and back, through serde.

mod collections;
mod deserializer;
mod serializer;

use std::fmt::{self, Display};

pub use deserializer::deserialize;
pub(crate) use serializer::{Decoded, serialize};

/// What is wrong, and where. It is boxed so that a result fits two registers.
#[derive(Debug)]
pub(crate) struct Problem(Box<Details>);

#[derive(Debug)]
struct Details {
    text: String,
    /// A limit is met by the value as a whole.
    has_place: bool,
}

impl Problem {
    #[cold]
    fn new(text: impl Display) -> Self {
        Self(Box::new(Details { text: text.to_string(), has_place: true }))
    }

    #[cold]
    fn limit(text: impl Display) -> Self {
        Self(Box::new(Details { text: text.to_string(), has_place: false }))
    }

    #[cold]
    fn within(self, place: impl Display) -> Self {
        if self.0.has_place { Self::new(format_args!("in {place}: {self}")) } else { self }
    }

    #[cold]
    fn in_item(self, index: usize) -> Self {
        self.within(format_args!("item {index}"))
    }

    #[cold]
    fn in_entry(self, key: kcel_value::Value<'_>) -> Self {
        self.within(kcel_libs::literal::brief(key))
    }
}

impl Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.text)
    }
}

impl std::error::Error for Problem {}

impl serde::ser::Error for Problem {
    fn custom<T: Display>(text: T) -> Self {
        Self::new(text)
    }
}

impl serde::de::Error for Problem {
    fn custom<T: Display>(text: T) -> Self {
        Self::new(text)
    }
}
