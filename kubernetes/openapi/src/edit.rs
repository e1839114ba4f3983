//! Changing a decoded object, by copying it and sharing its parts.

use kcel_status::SegmentRef;
use kcel_value::{Arena, Object, ObjectBuilder, Value};

/// A builder that starts as a copy of `object`.
#[inline]
pub fn reopen<'a>(object: Object<'a>, arena: &'a Arena) -> ObjectBuilder<'a> {
    let mut copy = ObjectBuilder::new(arena, object.layout);
    copy.slots().copy_from_slice(object.slots);
    if let Some(extras) = object.extras {
        copy.set_extras(extras.as_value());
    }
    copy
}

/// The value that these fields lead to; absent if there is none.
pub fn field_at<'a>(value: Value<'a>, path: &[&str]) -> Value<'a> {
    path.iter().try_fold(value, |value, name| value.field(name)).unwrap_or(Value::ABSENT)
}

/// As [`with_field`], at the end of `path`. An object that is missing on the way becomes a map.
pub fn with_path<'a>(
    value: Value<'a>,
    path: &[&'a str],
    field: Value<'a>,
    arena: &'a Arena,
) -> Value<'a> {
    let Some((name, rest)) = path.split_first() else { return field };
    let inner = value.field(name).unwrap_or(Value::ABSENT);
    with_field(value, name, with_path(inner, rest, field, arena), arena)
}

/// The object or map with `name` set to `field`, or removed if that is absent.
pub fn with_field<'a>(
    value: Value<'a>,
    name: &'a str,
    field: Value<'a>,
    arena: &'a Arena,
) -> Value<'a> {
    if value.field(name).unwrap_or(Value::ABSENT).is_identical(field) {
        return value;
    }
    let Some(object) = value.as_object() else {
        let entries = value.as_map().into_iter().flat_map(|map| map.iter());
        let kept = entries.filter(|(key, _)| key.as_str() != Some(name));
        return arena.map(kept.chain(field.present().map(|field| (Value::string(name), field))));
    };
    let mut copy = reopen(object, arena);
    match object.layout.slot(name) {
        Some(slot) => copy.set(slot, field),
        None => {
            let extras = object.extras.map_or(Value::small_map(&[]), |extras| extras.as_value());
            copy.set_extras(with_field(extras, name, field, arena));
        }
    }
    copy.finish()
}

/// The value with `change` applied to each item or member. It is copied only if one changes.
/// One that becomes absent is removed.
pub fn map_children<'a>(
    value: Value<'a>,
    arena: &'a Arena,
    change: &mut dyn FnMut(SegmentRef<'a>, Value<'a>) -> Value<'a>,
) -> Value<'a> {
    let mut changed = false;
    let mut apply = |step, child: Value<'a>| {
        let result = change(step, child);
        changed |= !result.is_identical(child);
        result
    };
    let copy = if let Some(list) = value.as_list() {
        let mut items = arena.vec(list.items.len());
        items.extend(
            list.items
                .iter()
                .enumerate()
                .map(|(index, &item)| apply(SegmentRef::Index(index), item))
                .filter(|item| !item.is_absent()),
        );
        Value::list_of_kind(items.into_bump_slice(), list.kind)
    } else if let Some(object) = value.as_object() {
        let mut copy = reopen(object, arena);
        for (slot, name) in
            copy.slots().iter_mut().zip(object.layout.names()).filter(|(slot, _)| !slot.is_absent())
        {
            *slot = apply(SegmentRef::Field(name), *slot);
        }
        copy.finish()
    } else if let Some(map) = value.as_map() {
        arena.map(
            map.iter()
                .map(|(key, child)| {
                    (key, apply(SegmentRef::Key(key.as_str().unwrap_or_default()), child))
                })
                .filter(|(_, child)| !child.is_absent()),
        )
    } else {
        value
    };
    if changed { copy } else { value }
}
