//! The specification's values, types and declarations, read from their protojson.

use anyhow::{Context, Result, bail};
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use kcel_libs::go;
use kcel_runtime::Overload;
use kcel_value::{Arena, Type, Value, View};
use serde_json::{Value as Json, json};

use super::Messages;

/// The items of a repeated field, which is left out when it is empty.
pub fn items(repeated: &Json) -> &[Json] {
    repeated.as_array().map_or(&[], Vec::as_slice)
}

/// The name and content of the one field of a `oneof`.
fn variant(message: &Json) -> Result<(&str, &Json)> {
    let field = message.as_object().and_then(|fields| fields.iter().next());
    field.map(|(name, content)| (name.as_str(), content)).context("an empty value or type")
}

pub fn value<'a>(message: &'a Json, messages: &Messages, arena: &'a Arena) -> Result<Value<'a>> {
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
            let values = items(&content["values"]).iter().map(|item| value(item, messages, arena));
            arena.list(values.collect::<Result<Vec<_>>>()?)
        }
        "mapValue" => {
            let entries = items(&content["entries"]).iter().map(|entry| {
                Ok((
                    value(&entry["key"], messages, arena)?,
                    value(&entry["value"], messages, arena)?,
                ))
            });
            arena.map(entries.collect::<Result<Vec<_>>>()?)
        }
        "objectValue" => messages.bind(content, arena)?,
        _ => bail!("unsupported value {message}"),
    })
}

/// The [`exact_text`] of an expected value. That of a message owes nothing to kcel's decoder.
pub fn wanted_text(wanted: &Json, messages: &Messages) -> Result<String> {
    let object = &wanted["objectValue"];
    match object["value"].as_str() {
        Some(text) if let Some(at) = go::parse_rfc3339(text) => {
            exact_text(Value::timestamp(at), messages)
        }
        Some(text) => {
            let nanos = go::parse_duration(text).ok().context("expected a time")?;
            exact_text(Value::duration(nanos), messages)
        }
        None if object.is_null() => exact_text(value(wanted, messages, &Arena::new())?, messages),
        None => messages.text_of_json(object),
    }
}

/// A text that two values share only if they have the same type and content.
pub fn exact_text(value: Value<'_>, messages: &Messages) -> Result<String> {
    let text = |part| exact_text(part, messages);
    Ok(match value.view() {
        View::List(list) => {
            let items: Vec<_> = list.items.iter().copied().map(text).collect::<Result<_>>()?;
            format!("[{}]", items.join(", "))
        }
        View::Map(map) => {
            let entry = |(key, value)| Ok(format!("{}: {}", text(key)?, text(value)?));
            let mut entries: Vec<_> = map.iter().map(entry).collect::<Result<_>>()?;
            entries.sort();
            format!("{{{}}}", entries.join(", "))
        }
        _ if let Some(message) = value.as_message() => messages.text_of(message)?,
        scalar => format!("{scalar:?}"),
    })
}

pub fn ty(message: &Json, messages: &Messages) -> Result<Type> {
    Ok(match variant(message)? {
        ("dyn", _) => Type::Dyn,
        ("null", _) => Type::Null,
        ("listType", list) => Type::list(ty(&list["elemType"], messages)?),
        ("mapType", map) => {
            Type::map(ty(&map["keyType"], messages)?, ty(&map["valueType"], messages)?)
        }
        ("abstractType", named) => abstract_type(named, messages)?,
        ("typeParam", name) => Type::Param(leaked(name)?),
        ("messageType", Json::String(name)) => messages.cel_type(name)?,
        ("wrapper", name) => Type::Wrapper(ty(&json!({"primitive": name}), messages)?.into()),
        (_, name) => match name.as_str().unwrap_or("") {
            "BOOL" => Type::Bool,
            "INT64" => Type::Int,
            "UINT64" => Type::Uint,
            "DOUBLE" => Type::Double,
            "STRING" => Type::String,
            "BYTES" => Type::Bytes,
            "DURATION" => Type::Duration,
            "TIMESTAMP" => Type::Timestamp,
            _ => bail!("unsupported type {message}"),
        },
    })
}

/// Our own opaque types take no parameters, so `tuple(A, B)` is declared as
/// `map(map(tuple, A), B)`, which the checker unifies in the same way.
fn abstract_type(named: &Json, messages: &Messages) -> Result<Type> {
    match items(&named["parameterTypes"]) {
        [inner] if named["name"] == "optional_type" => Ok(Type::optional(ty(inner, messages)?)),
        parameters => {
            parameters.iter().try_fold(Type::Opaque(leaked(&named["name"])?), |so_far, next| {
                Ok(Type::map(so_far, ty(next, messages)?))
            })
        }
    }
}

/// The few names that the suite declares live as long as the command.
fn leaked(name: &Json) -> Result<&'static str> {
    Ok(name.as_str().context("expected a name")?.to_owned().leak())
}

pub fn overload(function: &str, message: &Json, messages: &Messages) -> Result<Overload> {
    let id = message["overloadId"].as_str().context("an overload has no id")?;
    let params = items(&message["params"])
        .iter()
        .map(|param| ty(param, messages))
        .collect::<Result<Vec<_>>>()?;
    let result = ty(&message["resultType"], messages)?;
    Ok(if message["isInstanceFunction"] == true {
        Overload::member(function, id, params, result)
    } else {
        Overload::global(function, id, params, result)
    })
}
