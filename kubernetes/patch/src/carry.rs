//! Making a change to one form of an object that was made to another.

use serde_json::Value as Json;

use crate::align::origins;
use crate::diff::is_same;

/// Does to `target` what leads from `before` to `after`. `before` is `target` as something saw it,
/// perhaps pruned or with defaults: what only one of the two has stays that way, unless it changes.
pub fn carry(target: &mut Json, before: &Json, after: &Json) {
    match (before, after) {
        _ if is_same(before, after) => {}
        (Json::Object(before), Json::Object(after)) => {
            let mut fields = match target.take() {
                Json::Object(fields) => fields,
                _ => serde_json::Map::new(),
            };
            fields.retain(|name, _| after.contains_key(name) || !before.contains_key(name));
            for (name, new) in after {
                match before.get(name) {
                    Some(old) if is_same(old, new) => {}
                    Some(old) => carry(fields.entry(name).or_insert(Json::Null), old, new),
                    None => _ = fields.insert(name.clone(), new.clone()),
                }
            }
            *target = fields.into();
        }
        (Json::Array(before), Json::Array(after)) => {
            let mut items = match target.take() {
                Json::Array(items) if items.len() == before.len() => items,
                _ => before.clone(),
            };
            let item = |(origin, new): (Option<usize>, &Json)| {
                let Some(origin) = origin else { return new.clone() };
                carry(&mut items[origin], &before[origin], new);
                items[origin].take()
            };
            *target = origins(before, after, false).into_iter().zip(after).map(item).collect();
        }
        _ => target.clone_from(after),
    }
}
