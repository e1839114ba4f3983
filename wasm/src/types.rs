//! Types as JavaScript declares them, and as values suggest them.

use std::collections::BTreeMap;

use kcel::{Type, Value};
use serde::{Deserialize, Serialize};

/// Deeper than this nothing is inferred, so that the type can be sent back as a declaration.
const MAX_INFERRED_DEPTH: usize = 32;

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Declared {
    Dyn,
    Bool,
    Int,
    Uint,
    Double,
    String,
    Bytes,
    Duration,
    Timestamp,
    List(Box<Self>),
    Map(Box<(Self, Self)>),
    Optional(Box<Self>),
    Object(BTreeMap<String, Self>),
}

impl Declared {
    /// An object is named for its place, as in a CRD.
    pub fn to_type(&self, place: &str) -> Type {
        match self {
            Self::Dyn => Type::DYN,
            Self::Bool => Type::BOOL,
            Self::Int => Type::INT,
            Self::Uint => Type::UINT,
            Self::Double => Type::DOUBLE,
            Self::String => Type::STRING,
            Self::Bytes => Type::BYTES,
            Self::Duration => Type::DURATION,
            Self::Timestamp => Type::TIMESTAMP,
            Self::List(item) => Type::list(item.to_type(&format!("{place}[*]"))),
            Self::Map(entry) => {
                Type::map(entry.0.to_type(place), entry.1.to_type(&format!("{place}[*]")))
            }
            Self::Optional(inner) => Type::optional(inner.to_type(place)),
            Self::Object(fields) => {
                let fields = fields.iter();
                Type::object(
                    &format!("object({place})"),
                    fields
                        .map(|(name, field)| (&**name, field.to_type(&format!("{place}.{name}")))),
                )
            }
        }
    }

    /// For a value read from JSON. A map is taken for an object if all its keys could be fields.
    pub fn suggested_by(value: Value<'_>, depth: usize) -> Self {
        let of = |inner| Self::suggested_by(inner, depth + 1);
        if depth >= MAX_INFERRED_DEPTH {
            Self::Dyn
        } else if let Some(items) = value.as_list() {
            Self::List(Box::new(Self::common(items.map(of))))
        } else if let Some(entries) = value.as_map() {
            let named = |(key, field): (Value<'_>, _)| {
                (key.as_str().unwrap_or_default().to_owned(), of(field))
            };
            let fields: BTreeMap<_, _> = entries.map(named).collect();
            match !fields.is_empty() && fields.keys().all(|name| is_field_name(name)) {
                true => Self::Object(fields),
                false => Self::Map(Box::new((Self::String, Self::common(fields.into_values())))),
            }
        } else {
            match value.type_name() {
                "bool" => Self::Bool,
                "int" => Self::Int,
                "double" => Self::Double,
                "string" => Self::String,
                _ => Self::Dyn,
            }
        }
    }

    fn common(types: impl Iterator<Item = Self>) -> Self {
        types.reduce(Self::join).unwrap_or(Self::Dyn)
    }

    fn join(self, other: Self) -> Self {
        match (self, other) {
            (Self::Object(mut fields), Self::Object(others)) => {
                for (name, other) in others {
                    let joined = match fields.remove(&name) {
                        Some(own) => own.join(other),
                        None => other,
                    };
                    fields.insert(name, joined);
                }
                Self::Object(fields)
            }
            (Self::List(own), Self::List(other)) => Self::List(Box::new(own.join(*other))),
            (own, other) if own == other => own,
            _ => Self::Dyn,
        }
    }
}

fn is_field_name(name: &str) -> bool {
    kcel::tokens(name).eq([(kcel::TokenKind::Name, 0..name.len())])
}
