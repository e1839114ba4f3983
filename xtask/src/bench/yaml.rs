//! JSON to the block-style YAML that people write.

use serde_json::Value;

pub fn from_json(value: &Value) -> String {
    let mut text = String::new();
    write(value, 0, &mut text);
    text
}

/// Writes `value` from the current position, with later lines at `indent`.
fn write(value: &Value, indent: usize, text: &mut String) {
    let new_line = |index: usize, text: &mut String| *text += &" ".repeat(indent * index.min(1));
    match value {
        Value::Array(items) if is_block(value) => {
            for (index, item) in items.iter().enumerate() {
                new_line(index, text);
                *text += "- ";
                write(item, indent + 2, text);
            }
        }
        Value::Object(fields) if is_block(value) => {
            for (index, (name, field)) in fields.iter().enumerate() {
                new_line(index, text);
                *text += &scalar(name);
                *text += &if is_block(field) {
                    format!(":\n{:1$}", "", indent + 2)
                } else {
                    ": ".into()
                };
                write(field, indent + 2, text);
            }
        }
        Value::String(string) => *text += &(scalar(string) + "\n"),
        _ => *text += &format!("{value}\n"),
    }
}

fn is_block(value: &Value) -> bool {
    value.as_array().is_some_and(|items| !items.is_empty())
        || value.as_object().is_some_and(|fields| !fields.is_empty())
}

fn scalar(string: &str) -> String {
    let keywords = ["true", "false", "yes", "no", "on", "off", "y", "n", "null"];
    let is_plain = string.starts_with(|first: char| first.is_ascii_alphabetic() || first == '/')
        && string.chars().all(|each| each.is_ascii_alphanumeric() || "-._/".contains(each))
        && !keywords.contains(&&*string.to_ascii_lowercase());
    if is_plain { string.to_owned() } else { Value::from(string).to_string() }
}

#[cfg(test)]
mod tests {
    #[test]
    fn nests_blocks_and_quotes_what_would_change_type() {
        let json = serde_json::json!({"a": [{"b": "on", "c": {}}, "x.y"], "d": {"e": "1", "f": 1}});
        let yaml = "a:\n  - b: \"on\"\n    c: {}\n  - x.y\nd:\n  e: \"1\"\n  f: 1\n";
        assert_eq!(super::from_json(&json), yaml);
    }
}
