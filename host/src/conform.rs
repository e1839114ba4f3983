//! Reading JSON as a declared type.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use kcel_libs::go;
use kcel_value::{Arena, MapBuilder, Type, Value, View};

/// Doubles up to here tell every whole number from the next.
const EXACT_DOUBLES: f64 = (1u64 << 53) as f64;

/// `json` as a value of `declared`, or where and why it is none.
pub(crate) fn conform<'a>(
    json: Value<'a>,
    declared: &Type,
    arena: &'a Arena,
) -> Result<Value<'a>, String> {
    let within = |place: &dyn std::fmt::Display, problem| format!("in {place}: {problem}");
    let converted = match (declared, json.view()) {
        (Type::Optional(_), View::Null) => Some(Value::NONE),
        (Type::Optional(inner), _) => Some(arena.optional(Some(conform(json, inner, arena)?))),
        (Type::Double, View::Int(number)) => Some(Value::double(number as f64)),
        (Type::Uint, View::Int(number)) => u64::try_from(number).ok().map(Value::uint),
        (Type::Int | Type::Uint, View::Double(number))
            if number.fract() == 0.0 && number.abs() < EXACT_DOUBLES =>
        {
            return conform(Value::int(number as i64), declared, arena);
        }
        (Type::Uint, View::String(text)) => text.parse().ok().map(Value::uint),
        (Type::Bytes, View::String(text)) => {
            BASE64_STANDARD.decode(text).ok().map(|bytes| Value::bytes(arena.slice(&bytes)))
        }
        (Type::Duration, View::String(text)) => go::parse_duration(text).ok().map(Value::duration),
        (Type::Timestamp, View::String(text)) => go::parse_rfc3339(text).map(Value::timestamp),
        (Type::List(item), View::List(list)) => {
            let mut items = arena.vec(list.items.len());
            for (index, &json) in list.items.iter().enumerate() {
                items.push(
                    conform(json, item, arena)
                        .map_err(|problem| within(&format_args!("item {index}"), problem))?,
                );
            }
            Some(Value::list(items.into_bump_slice()))
        }
        (Type::Map(_) | Type::Object(_), View::Map(map)) => {
            let mut entries = MapBuilder::with_capacity(arena, map.len());
            for (key, json) in map.iter() {
                let name = key.as_str().unwrap_or_default();
                let (key, field) = match declared {
                    Type::Map(types) => (map_key(name, &types.0)?, &types.1),
                    Type::Object(object)
                        if !json.is_null()
                            && let Some(field) = object.fields.get(name) =>
                    {
                        (key, field)
                    }
                    _ => continue,
                };
                entries.insert(
                    key,
                    conform(json, field, arena)
                        .map_err(|problem| within(&go::Quoted(name), problem))?,
                );
            }
            Some(entries.finish())
        }
        _ => declared.admits(json).then_some(json),
    };
    converted
        .ok_or_else(|| format!("expected {declared}, found {}", kcel_libs::literal::brief(json)))
}

fn map_key<'a>(name: &'a str, declared: &Type) -> Result<Value<'a>, String> {
    let key = match declared {
        Type::Int => name.parse().ok().map(Value::int),
        Type::Uint => name.parse().ok().map(Value::uint),
        Type::Bool => name.parse().ok().map(Value::bool),
        _ => Some(Value::string(name)).filter(|&key| declared.admits(key)),
    };
    key.ok_or_else(|| format!("expected keys of type {declared}, found {}", go::Quoted(name)))
}
