//! Changing a decoded object, by copying it and sharing its parts.

use kcel_status::SegmentRef;
use kcel_value::{Arena, Map, Object, ObjectBuilder, Value};

/// A builder that starts as a copy of `object`.
#[inline]
pub fn reopen<'a>(object: Object<'a>, arena: &'a Arena) -> ObjectBuilder<'a> {
    let mut copy = ObjectBuilder::starting_with(arena, object.layout, object.slots);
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
    if let Some(list) = value.as_list() {
        let mut results = (list.items.iter().enumerate())
            .map(|(index, &item)| (index, change(SegmentRef::Index(index), item)));
        let first = results.find(|&(index, result)| !result.is_identical(list.items[index]));
        let Some((index, result)) = first else { return value };
        let mut items = arena.vec(list.items.len());
        items.extend_from_slice_copy(&list.items[..index]);
        items.extend(result.present());
        items.extend(results.filter_map(|(_, result)| result.present()));
        return Value::list_of_kind(items.into_bump_slice(), list.kind);
    }
    if let Some(entries) = value.as_map().and_then(Map::as_entries) {
        let mut results = entries.iter().map(|&(key, child)| {
            (key, change(SegmentRef::Key(key.as_str().unwrap_or_default()), child))
        });
        let mut compared = results.by_ref().zip(entries).enumerate();
        let first = compared.find(|(_, (result, entry))| !result.1.is_identical(entry.1));
        let Some((index, (result, _))) = first else { return value };
        let all = entries[..index].iter().copied().chain([result]).chain(results);
        return arena.map(all.filter(|(_, child)| !child.is_absent()));
    }
    let Some(object) = value.as_object() else { return value };
    let mut copy = None;
    for (slot, (name, &field)) in object.layout.names().iter().zip(object.slots).enumerate() {
        let result = field.present().map_or(field, |field| change(SegmentRef::Field(name), field));
        if !result.is_identical(field) {
            copy.get_or_insert_with(|| reopen(object, arena)).set(slot, result);
        }
    }
    copy.map_or(value, ObjectBuilder::finish)
}
