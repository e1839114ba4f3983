//! CEL's values as a `google.protobuf.Value` holds them.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use kcel_value::{MapBuilder, MessageContext, Refusal, Value, View, work};

use super::Scalar;
use super::scalar::{held, mismatch};
use crate::text::Converted;

/// A double tells each whole number up to here from the next.
const LARGEST_EXACT: u64 = (1 << 53) - 1;

/// Every number becomes a double, and what JSON lacks becomes text.
pub fn to_json<'a>(value: Value<'a>, cx: MessageContext<'a, '_>) -> Result<Value<'a>, Refusal> {
    let value = held(value)?;
    let cx = cx.enter(value.as_bytes().map_or(0, |bytes| work::of_bytes(bytes.len())))?;
    match value.view() {
        View::List(list) => {
            let mut items = cx.arena.vec(list.items.len());
            for &item in list.items {
                items.push(to_json(item, cx)?);
            }
            Ok(Value::list(items.into_bump_slice()))
        }
        View::Map(map) => {
            let mut fields = MapBuilder::with_capacity(cx.arena, map.len());
            for &(key, field) in map.visible(cx.arena) {
                let (key, field) = (Scalar::String.convert(key, cx.arena)?, to_json(field, cx)?);
                fields.try_insert(key, field, cx.meter).map_err(Refusal::Stopped)?;
            }
            Ok(fields.finish())
        }
        _ if let Some(message) = value.as_message() => message.class.to_json(message, cx),
        _ => scalar(value, cx),
    }
}

fn scalar<'a>(value: Value<'a>, cx: MessageContext<'a, '_>) -> Result<Value<'a>, Refusal> {
    Ok(match value.view() {
        View::Null | View::Bool(_) | View::Double(_) | View::String(_) => value,
        View::Int(number) if number.unsigned_abs() <= LARGEST_EXACT => Value::double(number as f64),
        View::Uint(number) if number <= LARGEST_EXACT => Value::double(number as f64),
        View::Int(_) | View::Uint(_) | View::Duration(_) | View::Timestamp(_) => {
            cx.arena.string(&Converted(value).to_string())
        }
        View::Bytes(bytes) => cx.arena.string(&BASE64_STANDARD.encode(bytes)),
        _ => return Err(mismatch(value, "*structpb.Value")),
    })
}
