//! Values to and from serde's JSON.

use std::borrow::Cow;
use std::cell::Cell;

use serde::ser::{Error, Serialize, SerializeMap, Serializer};
use serde_json::ser::Formatter;

use crate::{Arena, MAX_DEPTH, MAX_MEMORY, Map, Value, View};

/// Borrows a parsed JSON tree as plain maps and lists. A number is an int if it is written as one
/// and fits, else a double.
pub fn from_json<'a>(json: &'a serde_json::Value, arena: &'a Arena) -> Value<'a> {
    use serde_json::Value as Tree;
    match json {
        Tree::Null => Value::NULL,
        Tree::Bool(truth) => Value::bool(*truth),
        Tree::Number(number) => number
            .as_i64()
            .map_or_else(|| Value::double(number.as_f64().unwrap_or(f64::NAN)), Value::int),
        Tree::String(text) => Value::string(text),
        Tree::Array(items) => arena.list(items.iter().map(|item| from_json(item, arena))),
        Tree::Object(fields) => arena
            .map(fields.iter().map(|(name, field)| (Value::string(name), from_json(field, arena)))),
    }
}

/// Serializes a value as JSON, with sorted keys. An optional is its value or null.
#[derive(Clone, Copy)]
pub struct Json<'a> {
    value: Value<'a>,
    text: fn(Value<'_>) -> Option<String>,
}

impl<'a> Json<'a> {
    /// For data that came from JSON: a value with no JSON form is an error.
    pub fn new(value: Value<'a>) -> Self {
        Self::with_text(value, |_| None)
    }

    /// `text` writes what has no JSON form: bytes, times, NaN and the infinities, and map keys that
    /// are not strings. Types and opaque values write themselves.
    pub fn with_text(value: Value<'a>, text: fn(Value<'_>) -> Option<String>) -> Self {
        Self { value, text }
    }

    /// As text. With keys that are sorted below the top, that takes no memory but the arena's.
    pub fn write_in(
        mut self,
        arena: &'a Arena,
        formatter: impl Formatter,
    ) -> Result<&'a str, serde_json::Error> {
        if let Some(entries) = self.value.as_map().and_then(Map::as_entries) {
            let sorted = arena.bump().alloc_slice_copy(entries);
            sorted.sort_unstable_by_key(|(key, _)| key.as_str());
            self.value = Value::small_map(sorted);
        }
        let mut text = arena.vec(64);
        self.serialize(&mut serde_json::Serializer::with_formatter(&mut text, formatter))?;
        str::from_utf8(text.into_bump_slice()).map_err(Error::custom)
    }
}

impl Serialize for Json<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        BoundedValue { json: *self, depth: 0, bytes_left: &Cell::new(MAX_MEMORY) }
            .serialize(serializer)
    }
}

/// A value can hold one part many times over at little cost, so its output is bounded.
struct BoundedValue<'a, 'b> {
    json: Json<'a>,
    depth: usize,
    bytes_left: &'b Cell<usize>,
}

impl<'a> BoundedValue<'a, '_> {
    fn child(&self, value: Value<'a>) -> Self {
        Self {
            json: Json { value, ..self.json },
            depth: self.depth + 1,
            bytes_left: self.bytes_left,
        }
    }

    fn spend<E: Error>(&self, bytes: usize) -> Result<(), E> {
        let left = self.bytes_left.get().checked_sub(bytes + size_of::<Value<'_>>());
        self.bytes_left.set(left.ok_or_else(|| {
            E::custom("value is too large to print: the memory limit is 256 MiB")
        })?);
        Ok(())
    }

    fn text<E: Error>(&self, value: Value<'a>) -> Result<Cow<'a, str>, E> {
        let text = match value.view() {
            View::String(text) | View::Type(text) => text.into(),
            View::Opaque(opaque) => Cow::from((opaque.class.text)(opaque)),
            View::Invalid(message) => return Err(E::custom(message)),
            _ => (self.json.text)(value)
                .ok_or_else(|| E::custom(format_args!("a {} has no JSON form", value.type_name())))?
                .into(),
        };
        self.spend(text.len())?;
        Ok(text)
    }
}

fn in_order(key: Value<'_>, next: Value<'_>) -> bool {
    key.as_str().zip(next.as_str()).is_some_and(|(key, next)| key <= next)
}

impl Serialize for BoundedValue<'_, '_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if self.depth > MAX_DEPTH {
            return Err(S::Error::custom("value is nested too deeply to print"));
        }
        self.spend(0)?;
        match self.json.value.view() {
            View::Absent | View::Null | View::Optional(None) => serializer.serialize_unit(),
            View::Bool(truth) => serializer.serialize_bool(truth),
            View::Int(number) => serializer.serialize_i64(number),
            View::Uint(number) => serializer.serialize_u64(number),
            View::Double(number) if number.is_finite() => serializer.serialize_f64(number),
            View::Optional(Some(inner)) => self.child(inner).serialize(serializer),
            View::List(list) => {
                serializer.collect_seq(list.items.iter().map(|&item| self.child(item)))
            }
            View::Map(map) if map.iter().is_sorted_by(|a, b| in_order(a.0, b.0)) => {
                let mut members = serializer.serialize_map(Some(map.len()))?;
                for (key, value) in map.iter() {
                    members.serialize_entry(&self.text(key)?, &self.child(value))?;
                }
                members.end()
            }
            View::Map(map) => {
                let entries =
                    map.iter().map(|(key, value)| Ok((self.text(key)?, self.child(value))));
                let mut entries = entries.collect::<Result<Vec<_>, S::Error>>()?;
                entries.sort_by(|a, b| a.0.cmp(&b.0));
                serializer.collect_map(entries)
            }
            _ if let Some(message) = self.json.value.as_message() => {
                let mut fields = Vec::from_iter(message.fields());
                fields.sort_by_key(|&(name, _)| name);
                serializer.collect_map(fields.into_iter().map(|(name, it)| (name, self.child(it))))
            }
            _ => serializer.serialize_str(&self.text(self.json.value)?),
        }
    }
}
