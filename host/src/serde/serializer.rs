//! Serializes straight into an arena. A part that no program reads is never asked for.

use kcel_value::{Arena, MAX_MEMORY, Type, Value, View};
use serde::{Serialize, Serializer};

use super::Problem;
use super::collections::{Entries, Items, Variant};
use crate::conform::conform;
use crate::guide::Guide;

pub(super) type Built<'a> = Result<Value<'a>, Problem>;

/// How serde_json names the structs that stand for JSON text: raw values, and with its feature
/// `arbitrary_precision`, numbers.
const JSON_TEXT: &str = "$serde_json::private::";

#[inline]
pub(crate) fn serialize<'a, T: Serialize + ?Sized>(
    value: &T,
    guide: &'a Guide,
    arena: &'a Arena,
) -> Result<Value<'a>, String> {
    let builder = Builder { guide, arena, depth: 0, is_field: false };
    value.serialize(builder).map_err(|problem| problem.to_string())
}

/// Builds one value.
#[derive(Clone, Copy)]
pub(super) struct Builder<'a> {
    pub guide: &'a Guide,
    pub arena: &'a Arena,
    pub depth: u32,
    /// Whether it is the field of an object, which is absent if it is null.
    pub is_field: bool,
}

impl<'a> Builder<'a> {
    /// Makes a value one of the declared type.
    #[inline]
    pub fn conformed(self, value: Value<'a>) -> Built<'a> {
        let declared = &self.guide.declared;
        if declared.admits(value) {
            return Ok(self.wrapped(value));
        }
        Ok(self.wrapped(conform(value, declared, self.arena).map_err(Problem::new)?))
    }

    #[inline]
    pub fn wrapped(self, value: Value<'a>) -> Value<'a> {
        (0..self.guide.optionals).fold(value, |inner, _| self.arena.optional(Some(inner)))
    }

    /// The builder of a part.
    #[inline]
    pub fn inner(self, guide: &'a Guide) -> Result<Self, Problem> {
        if self.depth >= kcel_document::MAX_DEPTH {
            return Err(too_deep());
        }
        self.afford(0)?;
        Ok(Self { guide, depth: self.depth + 1, is_field: false, ..self })
    }

    #[inline]
    pub fn afford(self, bytes: usize) -> Result<(), Problem> {
        if bytes > MAX_MEMORY || self.arena.is_overfull() {
            return Err(Problem::limit("the value needs more than the memory limit of 256 MiB"));
        }
        Ok(())
    }

    /// A whole number is an int if it fits one, as in JSON.
    fn wide(self, signed: Option<i64>, unsigned: Option<u64>, rounded: f64) -> Built<'a> {
        let whole = signed.map(Value::int).or(unsigned.map(Value::uint));
        self.conformed(whole.unwrap_or(Value::double(rounded)))
    }
}

#[cold]
fn too_deep() -> Problem {
    Problem::limit(format_args!("the value is nested more than {} deep", kcel_document::MAX_DEPTH))
}

macro_rules! ints {
    ($($method:ident: $rust:ty),*) => {$(
        #[inline]
        fn $method(self, number: $rust) -> Built<'a> {
            self.conformed(Value::int(number.into()))
        }
    )*};
}

impl<'a> Serializer for Builder<'a> {
    type Ok = Value<'a>;
    type Error = Problem;
    type SerializeSeq = Items<'a>;
    type SerializeTuple = Items<'a>;
    type SerializeTupleStruct = Items<'a>;
    type SerializeTupleVariant = Variant<'a, Items<'a>>;
    type SerializeMap = Entries<'a>;
    type SerializeStruct = Entries<'a>;
    type SerializeStructVariant = Variant<'a, Entries<'a>>;

    ints!(serialize_i8: i8, serialize_i16: i16, serialize_i32: i32, serialize_i64: i64);
    ints!(serialize_u8: u8, serialize_u16: u16, serialize_u32: u32);

    #[inline]
    fn serialize_u64(self, number: u64) -> Built<'a> {
        self.conformed(number.try_into().map_or(Value::uint(number), Value::int))
    }

    fn serialize_i128(self, number: i128) -> Built<'a> {
        self.wide(number.try_into().ok(), number.try_into().ok(), number as f64)
    }

    fn serialize_u128(self, number: u128) -> Built<'a> {
        self.wide(number.try_into().ok(), number.try_into().ok(), number as f64)
    }

    #[inline]
    fn serialize_bool(self, truth: bool) -> Built<'a> {
        self.conformed(Value::bool(truth))
    }

    /// By its decimal digits, so that `0.1f32` equals an expression's `0.1`.
    fn serialize_f32(self, number: f32) -> Built<'a> {
        self.serialize_f64(format!("{number:e}").parse().unwrap_or(number.into()))
    }

    #[inline]
    fn serialize_f64(self, number: f64) -> Built<'a> {
        self.conformed(Value::double(number))
    }

    fn serialize_char(self, character: char) -> Built<'a> {
        self.serialize_str(character.encode_utf8(&mut [0; 4]))
    }

    #[inline]
    fn serialize_str(self, text: &str) -> Built<'a> {
        self.afford(text.len())?;
        self.conformed(Value::measured_string(self.arena.str(text)))
    }

    fn serialize_bytes(self, bytes: &[u8]) -> Built<'a> {
        if let Type::List(_) = self.guide.declared {
            return self.collect_seq(bytes);
        }
        self.afford(bytes.len())?;
        self.conformed(Value::bytes(self.arena.slice(bytes)))
    }

    #[inline]
    fn serialize_none(self) -> Built<'a> {
        match self.guide.optionals {
            _ if self.is_field => Ok(Value::ABSENT),
            0 => self.conformed(Value::NULL),
            _ => Ok(Value::NONE),
        }
    }

    #[inline]
    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Built<'a> {
        value.serialize(self)
    }

    #[inline]
    fn serialize_unit(self) -> Built<'a> {
        self.serialize_none()
    }

    fn serialize_unit_struct(self, _: &'static str) -> Built<'a> {
        self.serialize_none()
    }

    #[inline]
    fn serialize_unit_variant(self, _: &'static str, _: u32, name: &'static str) -> Built<'a> {
        self.conformed(Value::measured_string(name))
    }

    #[inline]
    fn serialize_newtype_struct<T: Serialize + ?Sized>(
        self,
        _: &'static str,
        value: &T,
    ) -> Built<'a> {
        value.serialize(self)
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        _: &'static str,
        _: u32,
        name: &'static str,
        value: &T,
    ) -> Built<'a> {
        self.collect_map([(name, value)])
    }

    #[inline]
    fn serialize_seq(self, length: Option<usize>) -> Result<Items<'a>, Problem> {
        Ok(Items::new(self, length.unwrap_or(0)))
    }

    #[inline]
    fn serialize_tuple(self, length: usize) -> Result<Items<'a>, Problem> {
        Ok(Items::new(self, length))
    }

    fn serialize_tuple_struct(self, _: &'static str, length: usize) -> Result<Items<'a>, Problem> {
        Ok(Items::new(self, length))
    }

    fn serialize_tuple_variant(
        self,
        _: &'static str,
        _: u32,
        name: &'static str,
        length: usize,
    ) -> Result<Self::SerializeTupleVariant, Problem> {
        Variant::new(self, name, |inner| Items::new(inner, length))
    }

    #[inline]
    fn serialize_map(self, length: Option<usize>) -> Result<Entries<'a>, Problem> {
        Ok(Entries::new(self, length.unwrap_or(0)))
    }

    #[inline]
    fn serialize_struct(self, name: &'static str, length: usize) -> Result<Entries<'a>, Problem> {
        Ok(match name.starts_with(JSON_TEXT) {
            true => Entries::of_json_text(self),
            false => Entries::new(self, length),
        })
    }

    fn serialize_struct_variant(
        self,
        _: &'static str,
        _: u32,
        name: &'static str,
        length: usize,
    ) -> Result<Self::SerializeStructVariant, Problem> {
        Variant::new(self, name, |inner| Entries::new(inner, length))
    }
}

/// What JSON text was decoded to, on its way to a declared type.
pub(crate) struct Decoded<'a>(pub Value<'a>);

impl Serialize for Decoded<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.0.view() {
            View::Bool(truth) => serializer.serialize_bool(truth),
            View::Int(number) => serializer.serialize_i64(number),
            View::Double(number) => serializer.serialize_f64(number),
            View::String(text) => serializer.serialize_str(text),
            View::List(list) => serializer.collect_seq(list.items.iter().map(|&item| Self(item))),
            View::Map(map) => {
                serializer.collect_map(map.iter().map(|(key, value)| (Self(key), Self(value))))
            }
            _ => serializer.serialize_unit(),
        }
    }
}
