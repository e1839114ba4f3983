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
    Map(Box<Map>),
    Optional(Box<Self>),
    Object(BTreeMap<String, Self>),
}

/// The types of its keys and of its values, and for completion those of some keys by name.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
pub struct Map(
    Declared,
    Declared,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")] BTreeMap<String, Declared>,
);

/// What becomes of the keys that a map is known to have.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Keys {
    Unknown,
    AsFields,
}

impl Declared {
    /// An object is named for its place, as in a CRD.
    pub fn to_type(&self, place: &str, keys: Keys) -> Type {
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
            Self::List(item) => Type::list(item.to_type(&format!("{place}[*]"), keys)),
            Self::Map(map) if keys == Keys::AsFields && !map.2.is_empty() => {
                Self::Object(map.2.clone()).to_type(place, keys)
            }
            Self::Map(map) => {
                Type::map(map.0.to_type(place, keys), map.1.to_type(&format!("{place}[*]"), keys))
            }
            Self::Optional(inner) => Type::optional(inner.to_type(place, keys)),
            Self::Object(fields) => {
                let fields = fields.iter().map(|(name, field)| {
                    (&**name, field.to_type(&format!("{place}.{name}"), keys))
                });
                Type::object(&format!("object({place})"), fields)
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
            Self::of_entries(entries.map(named).collect())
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

    fn of_entries(mut entries: BTreeMap<String, Self>) -> Self {
        if !entries.is_empty() && entries.keys().all(|name| is_field_name(name)) {
            return Self::Object(entries);
        }
        // Known keys are told once, or the type would double at each level.
        let values = Self::common(entries.values().map(Self::without_keys));
        entries.retain(|name, _| is_field_name(name));
        Self::Map(Box::new(Map(Self::String, values, entries)))
    }

    fn without_keys(&self) -> Self {
        match self {
            Self::List(item) => Self::List(Box::new(item.without_keys())),
            Self::Map(map) => {
                Self::Map(Box::new(Map(map.0.clone(), map.1.clone(), BTreeMap::new())))
            }
            Self::Object(fields) => Self::Object(
                fields.iter().map(|(name, field)| (name.clone(), field.without_keys())).collect(),
            ),
            other => other.clone(),
        }
    }

    fn common(types: impl Iterator<Item = Self>) -> Self {
        types.reduce(Self::join).unwrap_or(Self::Dyn)
    }

    fn join(self, other: Self) -> Self {
        match (self, other) {
            (Self::Object(own), Self::Object(other)) => Self::Object(joined(own, other)),
            (Self::Map(own), Self::Map(other)) => {
                Self::Map(Box::new(Map(own.0, own.1.join(other.1), joined(own.2, other.2))))
            }
            (Self::Map(map), Self::Object(fields)) | (Self::Object(fields), Self::Map(map)) => {
                let values = fields.values().map(Self::without_keys).fold(map.1, Self::join);
                Self::Map(Box::new(Map(map.0, values, joined(map.2, fields))))
            }
            (Self::List(own), Self::List(other)) => Self::List(Box::new(own.join(*other))),
            (own, other) if own == other => own,
            _ => Self::Dyn,
        }
    }
}

fn joined(
    mut fields: BTreeMap<String, Declared>,
    others: BTreeMap<String, Declared>,
) -> BTreeMap<String, Declared> {
    for (name, other) in others {
        let joined = fields.remove(&name).into_iter().fold(other, Declared::join);
        fields.insert(name, joined);
    }
    fields
}

fn is_field_name(name: &str) -> bool {
    kcel::tokens(name).eq([(kcel::TokenKind::Name, 0..name.len())])
}
