//! JSON as the server's messages show it.

use std::fmt::Write;

use kcel_libs::go::JsonFloat;
use kcel_value::Value;
use serde_json::Value as Json;

/// Go's `json.Marshal`: keys sorted, HTML escaped, whole floats without a fraction.
pub fn marshal(value: &Json) -> String {
    let mut out = String::new();
    write_json(&mut out, value);
    out
}

/// A decoded value as a tree. What has no JSON form is written as `string()` would.
pub(crate) fn to_json(value: Value<'_>) -> Json {
    serde_json::to_value(kcel_value::Json::new(value)).unwrap_or_default()
}

fn write_json(out: &mut String, value: &Json) {
    match value {
        Json::String(text) => write_string(out, text),
        Json::Number(number) if number.is_f64() => {
            _ = write!(out, "{}", JsonFloat(number.as_f64().unwrap_or_default()));
        }
        Json::Array(items) => {
            out.push('[');
            for (position, item) in items.iter().enumerate() {
                out.push_str(if position > 0 { "," } else { "" });
                write_json(out, item);
            }
            out.push(']');
        }
        Json::Object(fields) => {
            let mut fields: Vec<_> = fields.iter().collect();
            fields.sort_by_key(|(name, _)| *name);
            out.push('{');
            for (position, (name, field)) in fields.into_iter().enumerate() {
                out.push_str(if position > 0 { "," } else { "" });
                write_string(out, name);
                out.push(':');
                write_json(out, field);
            }
            out.push('}');
        }
        Json::Null | Json::Bool(_) | Json::Number(_) => _ = write!(out, "{value}"),
    }
}

fn write_string(out: &mut String, text: &str) {
    for c in Json::from(text).to_string().chars() {
        match c {
            '<' | '>' | '&' | '\u{2028}' | '\u{2029}' => _ = write!(out, "\\u{:04x}", u32::from(c)),
            _ => out.push(c),
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    #[test]
    fn json_is_marshalled_as_in_go() {
        let value = json!({"b": [2.0, 1e21, 1e-7], "a": "<&>"});
        assert_eq!(super::marshal(&value), r#"{"a":"\u003c\u0026\u003e","b":[2,1e+21,1e-7]}"#);
    }
}
