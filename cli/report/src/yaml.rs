//! Writing values as lines of block YAML.

use kcel::Document;
use serde_json::{Value as Json, json};

/// YAML needs a `?` before a key of more than 1,024 characters.
const LONGEST_KEY: usize = 1_000;

pub fn lines(value: &Json) -> Vec<String> {
    match value {
        Json::Array(items) if !items.is_empty() => {
            items.iter().flat_map(|it| item(lines(it))).collect()
        }
        Json::Object(members) if !members.is_empty() => {
            let mut members: Vec<_> = members.iter().collect();
            members.sort_by_key(|(name, _)| {
                !["apiVersion", "kind", "metadata"].contains(&name.as_str())
            });
            members.into_iter().flat_map(|(name, value)| member(name, value)).collect()
        }
        Json::String(text) => vec![word(text)],
        other => vec![other.to_string()],
    }
}

pub fn member(name: &str, value: &Json) -> Vec<String> {
    let (key, below) = (word(name), lines(value));
    let mut all = match key.len() {
        ..=LONGEST_KEY => vec![format!("{key}:")],
        _ => vec![format!("? {key}"), ":".to_owned()],
    };
    let is_block = value.as_array().is_some_and(|it| !it.is_empty())
        || value.as_object().is_some_and(|it| !it.is_empty());
    match all.last_mut() {
        Some(last) if !is_block => *last += &format!(" {}", below.concat()),
        _ => all.extend(indented(below)),
    }
    all
}

pub fn item(lines: Vec<String>) -> Vec<String> {
    let mut lines = indented(lines);
    lines.iter_mut().take(1).for_each(|first| first.replace_range(..1, "-"));
    lines
}

pub fn indented(lines: Vec<String>) -> Vec<String> {
    lines.into_iter().map(|line| format!("  {line}")).collect()
}

/// Other readers of YAML take more texts for dates and numbers than kubectl does.
fn word(text: &str) -> String {
    match scalar(text) {
        plain if plain == text && !text.starts_with(|c: char| c.is_alphabetic() || c == '/') => {
            format!("'{}'", text.replace('\'', "''"))
        }
        written => written,
    }
}

/// The plainest spelling that reads back as this text.
pub fn scalar(text: &str) -> String {
    let is_printable = |c: char| {
        c == ' ' || !(c.is_control() || c.is_whitespace() || ('\u{fe00}'..='\u{ffff}').contains(&c))
    };
    let reads_back = |written: &String| {
        let yaml = format!("a: {written}\n");
        let read = Document::read("", yaml.as_bytes()).flatten().next();
        read.and_then(|one| serde_json::from_str::<Json>(one.json()).ok())
            == Some(json!({"a": text}))
    };
    let plainer = [text.to_owned(), format!("'{}'", text.replace('\'', "''"))];
    plainer.into_iter().filter(|_| text.chars().all(is_printable)).find(reads_back).unwrap_or_else(
        || {
            let quoted = json!(text).to_string();
            let escape = |c: char| {
                if is_printable(c) { c.to_string() } else { format!("\\u{:04x}", u32::from(c)) }
            };
            quoted.chars().map(escape).collect()
        },
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_string_is_quoted_only_where_it_must_be() {
        for (text, written) in [
            ("spec.rules[0]", "spec.rules[0]"),
            ("no", "'no'"),
            ("Invalid value: \"it's\"", "'Invalid value: \"it''s\"'"),
            ("a\nb\u{85}", r#""a\nb\u0085""#),
        ] {
            assert_eq!(scalar(text), written);
        }
    }
}
