//! The Rust types that the host's functions take and return.

use std::collections::{BTreeMap, HashMap};
use std::fmt::Display;
use std::time::{Duration, SystemTime};

use kcel_runtime::{Context, Failed, Outcome};
use kcel_value::{MapBuilder, Type, Value};

use self::Unfit::{OtherType, OutOfRange};
use crate::opaque::{Opaque, as_opaque, opaque_value};
use crate::time;

/// Why a value is not of a Rust type.
pub enum Unfit {
    OtherType,
    OutOfRange(&'static str),
}

impl Unfit {
    pub(crate) fn fail(self, cx: &mut Context<'_>) -> Failed {
        match self {
            Self::OtherType => cx.no_such_overload(),
            Self::OutOfRange(why) => cx.fail_with(why),
        }
    }
}

pub trait Typed {
    fn cel_type() -> Type;
}

pub trait Read: Typed + Sized {
    fn read(value: Value<'_>) -> Result<Self, Unfit>;
}

pub trait Write: Typed {
    fn write<'a>(self, cx: &mut Context<'a>) -> Outcome<'a>;
}

macro_rules! scalars {
    ($($rust:ty: $cel:ident, $unpack:ident, $pack:ident;)*) => {$(
        impl Typed for $rust {
            fn cel_type() -> Type {
                Type::$cel
            }
        }

        impl Read for $rust {
            fn read(value: Value<'_>) -> Result<Self, Unfit> {
                value.$unpack().ok_or(OtherType)
            }
        }

        impl Write for $rust {
            fn write<'a>(self, _: &mut Context<'a>) -> Outcome<'a> {
                Ok(Value::$pack(self))
            }
        }
    )*};
}

scalars! {
    bool: Bool, as_bool, bool;
    i64: Int, as_int, int;
    u64: Uint, as_uint, uint;
    f64: Double, as_double, double;
}

impl Typed for String {
    fn cel_type() -> Type {
        Type::String
    }
}

impl Read for String {
    fn read(value: Value<'_>) -> Result<Self, Unfit> {
        value.as_str().map(str::to_owned).ok_or(OtherType)
    }
}

impl Write for String {
    fn write<'a>(self, cx: &mut Context<'a>) -> Outcome<'a> {
        cx.reserve(self.len())?;
        Ok(cx.arena().string(&self))
    }
}

impl Typed for &'static str {
    fn cel_type() -> Type {
        Type::String
    }
}

impl Write for &'static str {
    fn write<'a>(self, _: &mut Context<'a>) -> Outcome<'a> {
        Ok(Value::string(self))
    }
}

impl Typed for Vec<u8> {
    fn cel_type() -> Type {
        Type::Bytes
    }
}

impl Read for Vec<u8> {
    fn read(value: Value<'_>) -> Result<Self, Unfit> {
        value.as_bytes().map(<[u8]>::to_vec).ok_or(OtherType)
    }
}

impl Write for Vec<u8> {
    fn write<'a>(self, cx: &mut Context<'a>) -> Outcome<'a> {
        cx.reserve(self.len())?;
        Ok(Value::bytes(cx.arena().slice(&self)))
    }
}

impl Typed for Duration {
    fn cel_type() -> Type {
        Type::Duration
    }
}

impl Read for Duration {
    fn read(value: Value<'_>) -> Result<Self, Unfit> {
        time::std_duration(value.as_duration().ok_or(OtherType)?)
            .ok_or(OutOfRange("the function cannot take a negative duration"))
    }
}

impl Write for Duration {
    fn write<'a>(self, cx: &mut Context<'a>) -> Outcome<'a> {
        self.as_nanos()
            .try_into()
            .map(Value::duration)
            .map_err(|_| cx.fail_with("duration overflow"))
    }
}

impl Typed for SystemTime {
    fn cel_type() -> Type {
        Type::Timestamp
    }
}

impl Read for SystemTime {
    fn read(value: Value<'_>) -> Result<Self, Unfit> {
        time::system_time(value.as_timestamp().ok_or(OtherType)?)
            .ok_or(OutOfRange("the system's clock cannot hold the timestamp"))
    }
}

impl Write for SystemTime {
    fn write<'a>(self, cx: &mut Context<'a>) -> Outcome<'a> {
        time::timestamp(self).map_err(|why| cx.fail_with(why))
    }
}

impl<T: Opaque> Typed for T {
    fn cel_type() -> Type {
        Type::Opaque(T::NAME)
    }
}

impl<T: Opaque> Read for T {
    fn read(value: Value<'_>) -> Result<Self, Unfit> {
        as_opaque(value).cloned().ok_or(OtherType)
    }
}

impl<T: Opaque> Write for T {
    fn write<'a>(self, cx: &mut Context<'a>) -> Outcome<'a> {
        /// Its counts of references, and the arena's own share.
        const OVERHEAD: usize = 96;
        cx.reserve(size_of::<T>() + OVERHEAD)?;
        Ok(opaque_value(self, cx.arena()))
    }
}

impl<T: Typed> Typed for Vec<T> {
    fn cel_type() -> Type {
        Type::list(T::cel_type())
    }
}

impl<T: Read> Read for Vec<T> {
    fn read(value: Value<'_>) -> Result<Self, Unfit> {
        value.as_items().ok_or(OtherType)?.iter().map(|&item| T::read(item)).collect()
    }
}

impl<T: Write> Write for Vec<T> {
    fn write<'a>(self, cx: &mut Context<'a>) -> Outcome<'a> {
        cx.reserve_values(self.len())?;
        let mut items = cx.arena().vec(self.len());
        for item in self {
            items.push(item.write(cx)?);
        }
        Ok(Value::list(items.into_bump_slice()))
    }
}

impl<T: Typed> Typed for Option<T> {
    fn cel_type() -> Type {
        Type::optional(T::cel_type())
    }
}

impl<T: Read> Read for Option<T> {
    fn read(value: Value<'_>) -> Result<Self, Unfit> {
        value.as_optional().ok_or(OtherType)?.map(T::read).transpose()
    }
}

impl<T: Write> Write for Option<T> {
    fn write<'a>(self, cx: &mut Context<'a>) -> Outcome<'a> {
        let inner = self.map(|inner| inner.write(cx)).transpose()?;
        Ok(cx.arena().optional(inner))
    }
}

macro_rules! maps {
    ($($map:ident),*) => {$(
        impl<T: Typed> Typed for $map<String, T> {
            fn cel_type() -> Type {
                Type::map(Type::String, T::cel_type())
            }
        }

        impl<T: Read> Read for $map<String, T> {
            fn read(value: Value<'_>) -> Result<Self, Unfit> {
                let entries = value.as_map().ok_or(OtherType)?.iter();
                entries.map(|(key, value)| Ok((String::read(key)?, T::read(value)?))).collect()
            }
        }

        impl<T: Write> Write for $map<String, T> {
            fn write<'a>(self, cx: &mut Context<'a>) -> Outcome<'a> {
                cx.reserve_values(2 * self.len())?;
                let mut map = MapBuilder::with_capacity(cx.arena(), self.len());
                for (key, value) in self {
                    map.insert(key.write(cx)?, value.write(cx)?);
                }
                Ok(map.finish())
            }
        }
    )*};
}

maps!(BTreeMap, HashMap);

impl Typed for serde_json::Value {
    fn cel_type() -> Type {
        Type::Dyn
    }
}

impl Read for serde_json::Value {
    fn read(value: Value<'_>) -> Result<Self, Unfit> {
        serde_json::to_value(kcel_libs::json(value)).map_err(|_| OtherType)
    }
}

impl Write for serde_json::Value {
    fn write<'a>(self, cx: &mut Context<'a>) -> Outcome<'a> {
        match self {
            Self::Null => Ok(Value::NULL),
            Self::Bool(truth) => truth.write(cx),
            Self::Number(number) => match (number.as_i64(), number.as_u64()) {
                (Some(whole), _) => whole.write(cx),
                (_, Some(large)) => large.write(cx),
                _ => number.as_f64().unwrap_or(f64::NAN).write(cx),
            },
            Self::String(text) => text.write(cx),
            Self::Array(items) => items.write(cx),
            Self::Object(fields) => BTreeMap::from_iter(fields).write(cx),
        }
    }
}

impl<T: Typed, E> Typed for Result<T, E> {
    fn cel_type() -> Type {
        T::cel_type()
    }
}

impl<T: Write, E: Display> Write for Result<T, E> {
    fn write<'a>(self, cx: &mut Context<'a>) -> Outcome<'a> {
        self.map_err(|error| cx.fail(error))?.write(cx)
    }
}
