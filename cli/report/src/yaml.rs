//! Pieces of block YAML, as lines.

use serde_json::{Value as Json, json};

pub fn lines(value: &Json) -> Vec<String> {
    kcel::to_yaml(&value.to_string()).unwrap_or_default().lines().map(str::to_owned).collect()
}

pub fn member(name: &str, value: &Json) -> Vec<String> {
    lines(&json!({name: value}))
}

pub fn item(lines: Vec<String>) -> Vec<String> {
    let mut lines = indented(lines);
    lines.iter_mut().take(1).for_each(|first| first.replace_range(..1, "-"));
    lines
}

pub fn indented(lines: Vec<String>) -> Vec<String> {
    lines.into_iter().map(|line| if line.is_empty() { line } else { format!("  {line}") }).collect()
}

/// On one line.
pub fn scalar(text: &str) -> String {
    lines(&text.into()).concat()
}
