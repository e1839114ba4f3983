//! The specification's values, types and declarations, read from their protojson.

use anyhow::{Context, Result, bail};
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use kcel_libs::go;
use kcel_runtime::Overload;
use kcel_value::{Arena, Type, Value, View};
use serde_json::Value as Json;

/// The items of a repeated field, which is left out when it is empty.
pub fn items(repeated: &Json) -> &[Json] {
    repeated.as_array().map_or(&[], Vec::as_slice)
}

/// The name and content of the one field of a `oneof`.
fn variant(message: &Json) -> Result<(&str, &Json)> {
    let field = message.as_object().and_then(|fields| fields.iter().next());
    field.map(|(name, content)| (name.as_str(), content)).context("an empty value or type")
}

pub fn value<'a>(message: &'a Json, arena: &'a Arena) -> Result<Value<'a>> {
    let (kind, content) = variant(message)?;
    let text = || content.as_str().context("expected a string");
    Ok(match kind {
        "nullValue" => Value::NULL,
        "boolValue" => Value::bool(content == true),
        "int64Value" => Value::int(text()?.parse()?),
        "uint64Value" => Value::uint(text()?.parse()?),
        "doubleValue" if let Some(number) = content.as_f64() => Value::double(number),
        "doubleValue" => Value::double(text()?.parse()?),
        "stringValue" => Value::string(text()?),
        "bytesValue" => Value::bytes(arena.slice(&BASE64_STANDARD.decode(text()?)?)),
        "typeValue" => Value::type_named(text()?),
        "listValue" => {
            let values = items(&content["values"]).iter().map(|item| value(item, arena));
            arena.list(values.collect::<Result<Vec<_>>>()?)
        }
        "mapValue" => {
            let entries = items(&content["entries"])
                .iter()
                .map(|entry| Ok((value(&entry["key"], arena)?, value(&entry["value"], arena)?)));
            arena.map(entries.collect::<Result<Vec<_>>>()?)
        }
        "objectValue" => time(content).with_context(|| format!("unsupported message {content}"))?,
        _ => bail!("unsupported value {message}"),
    })
}

fn time(message: &Json) -> Option<Value<'static>> {
    let text = message["value"].as_str()?;
    match message["@type"].as_str()?.rsplit('/').next()? {
        "google.protobuf.Duration" => go::parse_duration(text).ok().map(Value::duration),
        "google.protobuf.Timestamp" => go::parse_rfc3339(text).map(Value::timestamp),
        _ => None,
    }
}

/// A text that two values share only if they have the same type and content.
pub fn exact_text(value: Value<'_>) -> String {
    match value.view() {
        View::List(list) => {
            format!(
                "[{}]",
                list.items.iter().copied().map(exact_text).collect::<Vec<_>>().join(", ")
            )
        }
        View::Map(map) => {
            let entry = |(key, value)| format!("{}: {}", exact_text(key), exact_text(value));
            let mut entries: Vec<_> = map.iter().map(entry).collect();
            entries.sort();
            format!("{{{}}}", entries.join(", "))
        }
        scalar => format!("{scalar:?}"),
    }
}

pub fn ty(message: &Json) -> Result<Type> {
    Ok(match variant(message)? {
        ("dyn", _) => Type::Dyn,
        ("null", _) => Type::Null,
        ("listType", list) => Type::list(ty(&list["elemType"])?),
        ("mapType", map) => Type::map(ty(&map["keyType"])?, ty(&map["valueType"])?),
        ("abstractType", named) => abstract_type(named)?,
        ("typeParam", name) => Type::Param(leaked(name)?),
        (_, name) => match name.as_str().unwrap_or("") {
            "BOOL" => Type::Bool,
            "INT64" => Type::Int,
            "UINT64" => Type::Uint,
            "DOUBLE" => Type::Double,
            "STRING" => Type::String,
            "BYTES" => Type::Bytes,
            "DURATION" | "google.protobuf.Duration" => Type::Duration,
            "TIMESTAMP" | "google.protobuf.Timestamp" => Type::Timestamp,
            _ => bail!("unsupported type {message}"),
        },
    })
}

/// Our own opaque types take no parameters, so `tuple(A, B)` is declared as
/// `map(map(tuple, A), B)`, which the checker unifies in the same way.
fn abstract_type(named: &Json) -> Result<Type> {
    match items(&named["parameterTypes"]) {
        [inner] if named["name"] == "optional_type" => Ok(Type::optional(ty(inner)?)),
        parameters => {
            parameters.iter().try_fold(Type::Opaque(leaked(&named["name"])?), |so_far, next| {
                Ok(Type::map(so_far, ty(next)?))
            })
        }
    }
}

/// The few names that the suite declares live as long as the command.
fn leaked(name: &Json) -> Result<&'static str> {
    Ok(name.as_str().context("expected a name")?.to_owned().leak())
}

pub fn overload(function: &str, message: &Json) -> Result<Overload> {
    let id = message["overloadId"].as_str().context("an overload has no id")?;
    let params = items(&message["params"]).iter().map(ty).collect::<Result<Vec<_>>>()?;
    let result = ty(&message["resultType"])?;
    Ok(if message["isInstanceFunction"] == true {
        Overload::member(function, id, params, result)
    } else {
        Overload::global(function, id, params, result)
    })
}
