//! The Rust types that the host's functions take and return.

use std::collections::BTreeMap;
use std::fmt::Display;

use kcel_runtime::{Context, Outcome};
use kcel_value::{MapBuilder, Type, Value};

pub trait Typed {
    fn cel_type() -> Type;
}

pub trait Read: Typed + Sized {
    fn read(value: Value<'_>) -> Option<Self>;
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
            fn read(value: Value<'_>) -> Option<Self> {
                value.$unpack()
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
    fn read(value: Value<'_>) -> Option<Self> {
        value.as_str().map(str::to_owned)
    }
}

impl Write for String {
    fn write<'a>(self, cx: &mut Context<'a>) -> Outcome<'a> {
        cx.reserve(self.len())?;
        Ok(cx.arena().string(&self))
    }
}

impl<T: Typed> Typed for Vec<T> {
    fn cel_type() -> Type {
        Type::list(T::cel_type())
    }
}

impl<T: Read> Read for Vec<T> {
    fn read(value: Value<'_>) -> Option<Self> {
        value.as_items()?.iter().map(|&item| T::read(item)).collect()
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
    fn read(value: Value<'_>) -> Option<Self> {
        value.as_optional()?.map_or(Some(None), |inner| T::read(inner).map(Some))
    }
}

impl<T: Write> Write for Option<T> {
    fn write<'a>(self, cx: &mut Context<'a>) -> Outcome<'a> {
        let inner = self.map(|inner| inner.write(cx)).transpose()?;
        Ok(cx.arena().optional(inner))
    }
}

impl<T: Typed> Typed for BTreeMap<String, T> {
    fn cel_type() -> Type {
        Type::map(Type::String, T::cel_type())
    }
}

impl<T: Read> Read for BTreeMap<String, T> {
    fn read(value: Value<'_>) -> Option<Self> {
        value.as_map()?.iter().map(|(key, value)| String::read(key).zip(T::read(value))).collect()
    }
}

impl<T: Write> Write for BTreeMap<String, T> {
    fn write<'a>(self, cx: &mut Context<'a>) -> Outcome<'a> {
        cx.reserve_values(2 * self.len())?;
        let mut map = MapBuilder::with_capacity(cx.arena(), self.len());
        for (key, value) in self {
            map.insert(key.write(cx)?, value.write(cx)?);
        }
        Ok(map.finish())
    }
}

impl Typed for serde_json::Value {
    fn cel_type() -> Type {
        Type::Dyn
    }
}

impl Read for serde_json::Value {
    fn read(value: Value<'_>) -> Option<Self> {
        serde_json::to_value(kcel_libs::json(value)).ok()
    }
}

impl Write for serde_json::Value {
    fn write<'a>(self, cx: &mut Context<'a>) -> Outcome<'a> {
        match self {
            Self::Null => Ok(Value::NULL),
            Self::Bool(truth) => truth.write(cx),
            Self::Number(number) => match number.as_i64() {
                Some(whole) => whole.write(cx),
                None => number.as_f64().unwrap_or(f64::NAN).write(cx),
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
