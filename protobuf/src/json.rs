//! A message as a `google.protobuf.Value`: the JSON mapping of protocol buffers.

use kcel_libs::go::{Printed, Rfc3339};
use kcel_libs::well_known::{Scalar, WellKnown, to_json};
use kcel_value::{
    MapBuilder, Message, MessageClass, MessageContext, Refusal, Timestamp, Value, View,
};

use crate::class::Class;
use crate::descriptor::{Cardinality, Field, FieldKind, Schema};
use crate::encode::{is_packed, packed_as, type_url};

const FIELD_MASK: &str = "google.protobuf.FieldMask";

type Converted<'a> = Result<Value<'a>, Refusal>;

pub fn message<'a>(
    class: &'a Class,
    message: Message<'a>,
    cx: MessageContext<'a, '_>,
) -> Converted<'a> {
    let cx = cx.enter(message.slots.len() as u64)?;
    if class.name() == WellKnown::Any.name() {
        return Err(Refusal::Invalid("an Any of an unknown type has no JSON form".into()));
    }
    if class.name() == FIELD_MASK {
        let mut text = cx.arena.string_builder(0);
        for path in message.field("paths").and_then(Value::as_items).unwrap_or_default() {
            let path = path.as_str().unwrap_or_default();
            cx.enter(path.len() as u64)?;
            text.push_str(if text.is_empty() { "" } else { "," });
            text.push_str(&camel_case(path));
        }
        return Ok(Value::string(text.into_bump_str()));
    }
    let mut fields = MapBuilder::new(cx.arena);
    for (declared, value) in class.fields(message) {
        fields
            .insert(Value::string(&declared.json_name), field(&class.schema, declared, value, cx)?);
    }
    Ok(fields.finish())
}

pub fn camel_case(name: &str) -> String {
    let mut words = name.split('_');
    let mut text = words.next().unwrap_or_default().to_owned();
    for mut letters in words.map(str::chars) {
        text.extend(
            letters.next().map(|first| first.to_ascii_uppercase()).into_iter().chain(letters),
        );
    }
    text
}

fn field<'a>(
    schema: &'a Schema,
    field: &Field,
    value: Value<'a>,
    cx: MessageContext<'a, '_>,
) -> Converted<'a> {
    let one = |value| single(schema, field.kind, value, cx.enter(0)?);
    match (field.cardinality, value.view()) {
        (Cardinality::Repeated { .. }, View::List(list)) => {
            let items = list.items.iter().map(|&item| one(item));
            Ok(cx.arena.list(items.collect::<Result<Vec<_>, _>>()?))
        }
        (Cardinality::Map(_), View::Map(map)) => {
            let mut entries = MapBuilder::with_capacity(cx.arena, map.len());
            for (key, value) in map.iter() {
                entries
                    .try_insert(as_text(key, cx), one(value)?, cx.meter)
                    .map_err(Refusal::Stopped)?;
            }
            Ok(entries.finish())
        }
        _ => one(value),
    }
}

fn as_text<'a>(value: Value<'a>, cx: MessageContext<'a, '_>) -> Value<'a> {
    value.as_str().map_or_else(|| cx.arena.string(&Printed(value).to_string()), |_| value)
}

fn single<'a>(
    schema: &'a Schema,
    kind: FieldKind,
    value: Value<'a>,
    cx: MessageContext<'a, '_>,
) -> Converted<'a> {
    match (kind, value.view()) {
        (FieldKind::WellKnown(WellKnown::Any), _) if !is_packed(value) => any(schema, value, cx),
        (FieldKind::Enum(Schema::NULL_VALUE), _) => Ok(Value::NULL),
        (FieldKind::Enum(index), View::Int(number)) => {
            let values = &schema.enums[index].values;
            cx.enter(values.len() as u64)?;
            let named = values.iter().find(|&&(_, known)| i64::from(known) == number);
            Ok(named.map_or(Value::double(number as f64), |(name, _)| Value::string(name)))
        }
        (FieldKind::Scalar(scalar) | FieldKind::WellKnown(WellKnown::Wrapper(scalar)), _) => {
            number(scalar, value, cx).map_or_else(|| to_json(value, cx), Ok)
        }
        (_, View::Duration(nanos)) => {
            let (sign, size) = (if nanos < 0 { "-" } else { "" }, nanos.unsigned_abs());
            let (seconds, fraction) = (size / 1_000_000_000, fraction(size % 1_000_000_000));
            Ok(cx.arena.string(&format!("{sign}{seconds}{fraction}s")))
        }
        (_, View::Timestamp(at)) => {
            let whole = Rfc3339(Timestamp { nanos: 0, offset: 0, ..at }).to_string();
            Ok(cx.arena.string(&whole.replace('Z', &(fraction(at.nanos.into()) + "Z"))))
        }
        _ => to_json(value, cx),
    }
}

/// The numbers that a field writes otherwise than CEL does.
fn number<'a>(scalar: Scalar, value: Value<'a>, cx: MessageContext<'a, '_>) -> Option<Value<'a>> {
    use Scalar::{Fixed64, Int64, Sfixed64, Sint64, Uint64};
    Some(match (scalar, value.as_double()) {
        (Int64 | Sint64 | Sfixed64 | Uint64 | Fixed64, _) => as_text(value, cx),
        (_, Some(f64::INFINITY)) => Value::string("Infinity"),
        (_, Some(f64::NEG_INFINITY)) => Value::string("-Infinity"),
        (_, Some(real)) if real.is_nan() => Value::string("NaN"),
        // The fewest digits that tell it from the next float.
        (Scalar::Float, Some(real)) => Value::double((real as f32).to_string().parse().ok()?),
        _ => return None,
    })
}

/// With 0, 3, 6 or 9 digits.
fn fraction(nanos: u64) -> String {
    if nanos == 0 { String::new() } else { format!(".{nanos:09}").trim_end_matches("000").into() }
}

fn any<'a>(schema: &'a Schema, value: Value<'a>, cx: MessageContext<'a, '_>) -> Converted<'a> {
    let url = (Value::string("@type"), cx.arena.string(&type_url(value)));
    let json = match packed_as(value) {
        Some(known) => single(schema, FieldKind::WellKnown(known), value, cx)?,
        None => to_json(value, cx)?,
    };
    Ok(match json.as_map().filter(|_| value.as_message().is_some()) {
        Some(fields) => cx.arena.map([url].into_iter().chain(fields.iter())),
        None => cx.arena.map([url, (Value::string("value"), json)]),
    })
}
