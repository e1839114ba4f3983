//! Results in a JSON form that loses nothing. js/values.ts reads it.

use kcel::Value;
use serde_json::{Value as Json, json};

/// The caller has bounded the value's size and depth, by writing it as plain JSON.
pub fn tagged(value: Value<'_>) -> Json {
    let integer = value.as_int().map(i128::from).or(value.as_uint().map(i128::from));
    if let Some(integer) = integer {
        json!({"integer": integer.to_string()})
    } else if let Some(double) = value.as_double() {
        json!({"double": format!("{double:?}")})
    } else if let Some(bytes) = value.as_bytes() {
        json!({"bytes": bytes})
    } else if let Some(content) = value.as_optional() {
        content.map_or(Json::Null, tagged)
    } else if let Some(items) = value.as_list() {
        items.map(tagged).collect()
    } else if let Some(entries) = value.as_map() {
        let pairs = entries.map(|(key, value)| Json::Array(vec![tagged(key), tagged(value)]));
        Json::from_iter([("map", pairs.collect::<Json>())])
    } else {
        serde_json::to_value(value).unwrap_or_default()
    }
}
