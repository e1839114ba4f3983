//! A result as the caller's own type.

use kcel_value::{Entry, Value, View};
use serde::de::value::{BorrowedStrDeserializer, MapAccessDeserializer, SeqDeserializer};
use serde::de::{DeserializeSeed, Error, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, forward_to_deserialize_any};

use super::Problem;
use crate::time;

pub fn deserialize<'a, T: Deserialize<'a>>(value: Value<'a>) -> Result<T, String> {
    if !value.is_within_limits() {
        return Err("the value is too large or too deep to convert".into());
    }
    T::deserialize(Reader::new(value)).map_err(|problem| problem.to_string())
}

#[derive(Clone, Copy)]
struct Reader<'a> {
    /// What lies inside any optionals; null for none.
    value: Value<'a>,
    /// As in JSON, a key's text may stand for a number or a bool, and the other way round.
    is_key: bool,
}

impl<'a> Reader<'a> {
    fn new(mut value: Value<'a>) -> Self {
        while let Some(inner) = value.as_optional() {
            value = inner.unwrap_or(Value::NULL);
        }
        Self { value, is_key: false }
    }

    /// A scalar as the value's JSON has it.
    fn text(self) -> Result<String, Problem> {
        Ok(match serde_json::to_value(kcel_libs::json(self.value)).map_err(Problem::new)? {
            serde_json::Value::String(text) => text,
            other => other.to_string(),
        })
    }

    fn entries(self) -> Option<Entries<'a>> {
        let all: Vec<_> = match self.value.as_message() {
            Some(message) => message.entries().collect(),
            None => self.value.as_map()?.iter().collect(),
        };
        Some(Entries { rest: all.into_iter(), current: (Value::NULL, Value::NULL) })
    }
}

macro_rules! parsed_from_keys {
    ($($method:ident: $visit:ident),*) => {$(
        fn $method<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Problem> {
            match self.value.as_str().filter(|_| self.is_key).and_then(|key| key.parse().ok()) {
                Some(parsed) => visitor.$visit(parsed),
                None => self.deserialize_any(visitor),
            }
        }
    )*};
}

impl<'a> Deserializer<'a> for Reader<'a> {
    type Error = Problem;

    fn deserialize_any<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Problem> {
        match self.value.view() {
            View::Absent | View::Null => visitor.visit_unit(),
            View::Bool(truth) => visitor.visit_bool(truth),
            View::Int(number) => visitor.visit_i64(number),
            View::Uint(number) => visitor.visit_u64(number),
            View::Double(number) => visitor.visit_f64(number),
            View::String(text) => visitor.visit_borrowed_str(text),
            View::List(list) => {
                let mut items = Items { all: list.items, taken: 0 };
                let value = visitor.visit_seq(&mut items)?;
                match items.taken < list.items.len() {
                    true => Err(Problem::invalid_length(list.items.len(), &"fewer items")),
                    false => Ok(value),
                }
            }
            _ => match self.entries() {
                Some(entries) => visitor.visit_map(entries),
                None => visitor.visit_string(self.text()?),
            },
        }
    }

    parsed_from_keys!(deserialize_bool: visit_bool);
    parsed_from_keys!(deserialize_i8: visit_i64, deserialize_i16: visit_i64);
    parsed_from_keys!(deserialize_i32: visit_i64, deserialize_i64: visit_i64);
    parsed_from_keys!(deserialize_u8: visit_u64, deserialize_u16: visit_u64);
    parsed_from_keys!(deserialize_u32: visit_u64, deserialize_u64: visit_u64);

    fn deserialize_str<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Problem> {
        match self.is_key && self.value.as_str().is_none() {
            true => visitor.visit_string(self.text()?),
            false => self.deserialize_any(visitor),
        }
    }

    fn deserialize_string<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Problem> {
        self.deserialize_str(visitor)
    }

    /// A number would otherwise pick a field by its position.
    fn deserialize_identifier<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Problem> {
        self.deserialize_str(visitor)
    }

    fn deserialize_bytes<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Problem> {
        match self.value.as_bytes() {
            Some(bytes) => visitor.visit_borrowed_bytes(bytes),
            None => self.deserialize_any(visitor),
        }
    }

    fn deserialize_byte_buf<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Problem> {
        self.deserialize_bytes(visitor)
    }

    /// A `Vec<u8>` asks for a sequence.
    fn deserialize_seq<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Problem> {
        match self.value.as_bytes() {
            Some(bytes) => SeqDeserializer::new(bytes.iter().copied()).deserialize_any(visitor),
            None => self.deserialize_any(visitor),
        }
    }

    fn deserialize_tuple<V: Visitor<'a>>(self, _: usize, visitor: V) -> Result<V::Value, Problem> {
        self.deserialize_seq(visitor)
    }

    fn deserialize_option<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Problem> {
        if self.value.is_null() { visitor.visit_none() } else { visitor.visit_some(self) }
    }

    fn deserialize_newtype_struct<V: Visitor<'a>>(
        self,
        _: &'static str,
        visitor: V,
    ) -> Result<V::Value, Problem> {
        visitor.visit_newtype_struct(self)
    }

    /// The standard library's times ask for structs of seconds and nanoseconds.
    fn deserialize_struct<V: Visitor<'a>>(
        self,
        name: &'static str,
        _: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Problem> {
        let span = match (name, self.value.view()) {
            ("Duration", View::Duration(nanos)) => time::std_duration(nanos),
            ("SystemTime", View::Timestamp(at)) => {
                time::system_time(at).and_then(|at| at.duration_since(std::time::UNIX_EPOCH).ok())
            }
            _ => return self.deserialize_any(visitor),
        };
        let span = span.ok_or_else(|| {
            let shown = kcel_libs::literal::brief(self.value);
            Problem::new(format_args!("serde's {name} cannot hold {shown}"))
        })?;
        SeqDeserializer::new([span.as_secs(), span.subsec_nanos().into()].into_iter())
            .deserialize_any(visitor)
    }

    fn deserialize_enum<V: Visitor<'a>>(
        self,
        _: &'static str,
        _: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Problem> {
        match (self.value.as_str(), self.entries()) {
            (Some(name), _) => visitor.visit_enum(BorrowedStrDeserializer::new(name)),
            (_, Some(entries)) if entries.rest.len() == 1 => {
                visitor.visit_enum(MapAccessDeserializer::new(entries))
            }
            _ => self.deserialize_any(visitor),
        }
    }

    fn deserialize_ignored_any<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Problem> {
        visitor.visit_unit()
    }

    forward_to_deserialize_any! { <V: Visitor<'a>> i128 u128 f32 f64 char unit unit_struct tuple_struct map }
}

struct Items<'a> {
    all: &'a [Value<'a>],
    taken: usize,
}

impl<'a> SeqAccess<'a> for Items<'a> {
    type Error = Problem;

    fn next_element_seed<T: DeserializeSeed<'a>>(
        &mut self,
        seed: T,
    ) -> Result<Option<T::Value>, Problem> {
        let index = self.taken;
        let Some(&item) = self.all.get(index) else { return Ok(None) };
        self.taken += 1;
        seed.deserialize(Reader::new(item)).map(Some).map_err(|problem| problem.in_item(index))
    }

    fn size_hint(&self) -> Option<usize> {
        Some(self.all.len() - self.taken)
    }
}

struct Entries<'a> {
    rest: std::vec::IntoIter<Entry<'a>>,
    current: Entry<'a>,
}

impl<'a> MapAccess<'a> for Entries<'a> {
    type Error = Problem;

    fn next_key_seed<K: DeserializeSeed<'a>>(
        &mut self,
        seed: K,
    ) -> Result<Option<K::Value>, Problem> {
        let Some(entry) = self.rest.next() else { return Ok(None) };
        self.current = entry;
        seed.deserialize(Reader { is_key: true, ..Reader::new(entry.0) }).map(Some)
    }

    fn next_value_seed<V: DeserializeSeed<'a>>(&mut self, seed: V) -> Result<V::Value, Problem> {
        let (key, value) = self.current;
        seed.deserialize(Reader::new(value)).map_err(|problem| problem.in_entry(key))
    }

    fn size_hint(&self) -> Option<usize> {
        Some(self.rest.len())
    }
}
