//! Telling a schema's defaults from the rest of an object.

use kcel_openapi::Schema;
use kcel_patch::is_same;
use kcel_status::to_json;
use kcel_value::Value;
use serde_json::Value as Json;

/// Adds to `object` what `filled` has where it has nothing, or a null.
pub(super) fn add_missing(object: &mut Json, filled: Value<'_>) {
    match object {
        Json::Null => *object = to_json(filled),
        Json::Array(items) => {
            let filled = filled.as_items().unwrap_or_default();
            items.iter_mut().zip(filled).for_each(|(item, &filled)| add_missing(item, filled));
        }
        Json::Object(members) => {
            for (name, filled) in filled.as_map().into_iter().flat_map(|map| map.iter()) {
                let name = name.as_str().unwrap_or_default();
                add_missing(members.entry(name).or_insert(Json::Null), filled);
            }
        }
        _ => {}
    }
}

/// Rule sets' values come with the schema's defaults inside them, which are the server's to add.
pub(super) fn without_new_defaults(schema: &Schema, before: &Json, after: &mut Json, is_new: bool) {
    match after {
        Json::Array(items) => {
            for (index, item) in items.iter_mut().enumerate() {
                let is_new = is_new || before.get(index).is_none();
                let schemas = schema.items.iter();
                schemas
                    .for_each(|schema| without_new_defaults(schema, &before[index], item, is_new));
            }
        }
        Json::Object(members) => members.retain(|name, member| {
            let Some(field) = schema.property(name).or(schema.additional_schema()) else {
                return true;
            };
            let is_added = is_new || before.get(name).is_none();
            let is_default = field.default.as_ref().is_some_and(|it| is_same(it, member));
            without_new_defaults(field, &before[name], member, is_added);
            let is_zero = field.go.always && member.as_object().is_some_and(|it| it.is_empty());
            !(is_new && schema.properties.contains_key(name) && (is_default || is_zero))
        }),
        _ => {}
    }
}
