//! Reading a value as a declared type that JSON and serde have no form for.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use kcel_libs::go;
use kcel_value::{Arena, Type, Value, View};

use crate::time;

/// Doubles up to here tell every whole number from the next.
const EXACT_DOUBLES: f64 = (1u64 << 53) as f64;

/// `given` as a value of `declared`, which does not admit it as it is.
pub(crate) fn conform<'a>(
    given: Value<'a>,
    declared: &Type,
    arena: &'a Arena,
) -> Result<Value<'a>, String> {
    let converted = match (declared.unwrapped(), given.view()) {
        (Type::Double, View::Int(number)) => Some(Value::double(number as f64)),
        (Type::Double, View::Uint(number)) => Some(Value::double(number as f64)),
        (Type::Uint, View::Int(number)) => u64::try_from(number).ok().map(Value::uint),
        (Type::Int | Type::Uint, View::Double(number))
            if number.fract() == 0.0 && number.abs() < EXACT_DOUBLES =>
        {
            let whole = Value::int(number as i64);
            return if declared.admits(whole) {
                Ok(whole)
            } else {
                conform(whole, declared, arena)
            };
        }
        (Type::Uint, View::String(text)) => text.parse().ok().map(Value::uint),
        (Type::Bytes, View::String(text)) => {
            BASE64_STANDARD.decode(text).ok().map(|bytes| Value::bytes(arena.slice(&bytes)))
        }
        (Type::Duration, View::String(text)) => {
            go::parse_duration(text).ok().or_else(|| time::parse_iso(text)).map(Value::duration)
        }
        (Type::Timestamp, View::String(text)) => {
            go::parse_rfc3339(text).or_else(|| go::parse_date(text)).map(Value::timestamp)
        }
        (Type::Duration | Type::Timestamp, View::Map(_)) => time::from_struct(given, declared),
        (Type::Object(object), _) if object.message.is_some() => {
            return Err(format!("a {declared} is bound from the wire format, with set_protobuf"));
        }
        _ => None,
    };
    converted
        .ok_or_else(|| format!("expected {declared}, found {}", kcel_libs::literal::brief(given)))
}

/// A map's key, which as in JSON is text unless it is declared otherwise.
pub(crate) fn conform_key<'a>(
    given: Value<'a>,
    declared: &Type,
    arena: &'a Arena,
) -> Result<Value<'a>, String> {
    let name = match given.view() {
        View::String(name) => name,
        View::Int(number) => arena.str(&number.to_string()),
        View::Uint(number) => arena.str(&number.to_string()),
        View::Bool(truth) => arena.str(&truth.to_string()),
        View::Double(number) if number.is_finite() => arena.str(&format!("{number:?}")),
        _ => return Err(format!("a key cannot be of type {}", given.type_name())),
    };
    let key = match declared {
        Type::Int => name.parse().ok().map(Value::int),
        Type::Uint => name.parse().ok().map(Value::uint),
        Type::Bool => name.parse().ok().map(Value::bool),
        _ => Some(Value::measured_string(name)).filter(|&key| declared.admits(key)),
    };
    key.ok_or_else(|| format!("expected keys of type {declared}, found {}", go::Quoted(name)))
}
