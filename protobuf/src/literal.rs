//! A message from the fields of a literal.

use kcel_libs::well_known::{Scalar, held, in_field, mismatch, no_such_field, unsupported_field};
use kcel_value::{Entry, MapBuilder, MessageContext, ObjectBuilder, Refusal, Value};

use crate::Pool;
use crate::descriptor::{Cardinality, Field, FieldKind, Schema, is_zero};

pub fn build<'a>(
    pool: &'a Pool,
    index: usize,
    fields: &[Entry<'a>],
    cx: MessageContext<'a, '_>,
) -> Result<Value<'a>, Refusal> {
    let (descriptor, plan) = (&pool.schema.messages[index], pool.whole(index));
    let cx = cx.enter(descriptor.fields.len() as u64)?;
    let mut message = ObjectBuilder::new(cx.arena, &plan.layout);
    for &(name, given) in fields {
        let name = name.as_str().unwrap_or_default();
        let slot = plan.layout.slot(name).ok_or_else(|| no_such_field(name))?;
        let value = field_value(&pool.schema, &descriptor.fields[slot], given, cx)
            .map_err(|refusal| in_field(&descriptor.name, name, refusal))?
            .ok_or_else(|| unsupported_field(&descriptor.name, name, given))?;
        if !value.is_absent() {
            let oneof = plan.steps[slot].oneof.as_deref().unwrap_or_default();
            oneof.iter().for_each(|&member| message.set(member, Value::ABSENT));
            message.set(slot, value);
        }
    }
    Ok(message.finish_message())
}

/// Absent if it leaves the field unset, and `None` if a list or a map was needed.
fn field_value<'a>(
    schema: &Schema,
    field: &Field,
    given: Value<'a>,
    cx: MessageContext<'a, '_>,
) -> Result<Option<Value<'a>>, Refusal> {
    let convert = |value| convert(schema, field.kind, value, cx.enter(0)?);
    let (value, is_unset) = match (field.cardinality, given.as_items(), given.as_map()) {
        (Cardinality::Explicit, ..) => (convert(given)?, false),
        (Cardinality::Implicit, ..) => convert(given).map(|value| (value, is_zero(value)))?,
        (Cardinality::Repeated { .. }, Some(given), _) => {
            let mut items = cx.arena.vec(given.len());
            for &item in given {
                items.extend(convert(item)?.present());
            }
            let items = items.into_bump_slice();
            (Value::list(items), items.is_empty())
        }
        (Cardinality::Map(key_type), _, Some(given)) => {
            let mut map = MapBuilder::with_capacity(cx.arena, given.len());
            for &(key, value) in given.visible(cx.arena) {
                if let (key, Some(value)) =
                    (key_type.convert(key, cx.arena)?, convert(value)?.present())
                {
                    map.try_insert(key, value, cx.meter).map_err(Refusal::Stopped)?;
                }
            }
            let is_empty = map.is_empty();
            (map.finish(), is_empty)
        }
        _ => return Ok(None),
    };
    Ok(Some(if is_unset { Value::ABSENT } else { value }))
}

/// Absent for a null that stands for no message.
fn convert<'a>(
    schema: &Schema,
    kind: FieldKind,
    value: Value<'a>,
    cx: MessageContext<'a, '_>,
) -> Result<Value<'a>, Refusal> {
    match kind {
        FieldKind::Scalar(scalar) => scalar.convert(value, cx.arena),
        FieldKind::Enum(_) => Scalar::Enum.convert(value, cx.arena),
        FieldKind::WellKnown(known) => known.convert(value, cx),
        FieldKind::Message(index) => {
            let (value, wanted) = (held(value)?, &schema.messages[index].name);
            match value.as_message() {
                Some(message) if message.class.name() == wanted => Ok(value),
                _ if value.is_null() => Ok(Value::ABSENT),
                _ => Err(mismatch(value, wanted)),
            }
        }
    }
}
