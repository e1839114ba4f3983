//! Writing JSON as block YAML.

use serde_json::{Value as Json, json};

/// YAML needs a `?` before a key of more than 1,024 characters.
const LONGEST_KEY: usize = 1_000;
/// A longer text is folded.
const WIDTH: usize = 100;
/// These go first and last, as people write them. The rest are in the order of their names.
const LEADING_KEYS: [&str; 6] = ["apiVersion", "kind", "metadata", "name", "rule", "type"];
const TRAILING_KEYS: [&str; 6] =
    ["message", "messageExpression", "mutations", "validations", "properties", "items"];

/// With no line break at the end. A text that stands alone takes one line.
pub fn to_yaml(value: &Json) -> String {
    match value {
        Json::String(text) => word(text),
        _ => lines(value).join("\n"),
    }
}

fn lines(value: &Json) -> Vec<String> {
    match value {
        Json::Array(items) if let Some(line) = flow(items) => vec![line],
        Json::Array(items) => items.iter().flat_map(item).collect(),
        Json::Object(members) if !members.is_empty() => {
            let mut members: Vec<_> = members.iter().collect();
            members.sort_by_key(|(name, _)| {
                (!LEADING_KEYS.contains(&name.as_str()), TRAILING_KEYS.contains(&name.as_str()))
            });
            members.into_iter().flat_map(|(name, value)| member(name, value)).collect()
        }
        Json::String(text) => block(text).unwrap_or_else(|| vec![word(text)]),
        other => vec![other.to_string()],
    }
}

fn member(name: &str, value: &Json) -> Vec<String> {
    let (key, mut below) = (word(name), lines(value).into_iter());
    let mut all = match key.len() {
        ..=LONGEST_KEY => vec![format!("{key}:")],
        _ => vec![format!("? {key}"), ":".to_owned()],
    };
    let is_collection = value.as_array().is_some_and(|it| flow(it).is_none())
        || value.as_object().is_some_and(|it| !it.is_empty());
    if let Some(last) = all.last_mut().filter(|_| !is_collection) {
        *last += &format!(" {}", below.next().unwrap_or_default());
    }
    all.extend(below.map(indented));
    all
}

fn item(value: &Json) -> Vec<String> {
    let mut lines = lines(value).into_iter();
    lines.next().map(|first| format!("- {first}")).into_iter().chain(lines.map(indented)).collect()
}

/// A short list of simple words, on one line.
fn flow(items: &[Json]) -> Option<String> {
    let is_simple =
        |text: &&str| text.chars().all(|c| c.is_ascii_alphanumeric() || "./-".contains(c));
    let words = items.iter().map(|item| item.as_str().filter(is_simple).map(word));
    let line = format!("[{}]", words.take(WIDTH).collect::<Option<Vec<_>>>()?.join(", "));
    (line.len() <= WIDTH / 2).then_some(line)
}

fn indented(line: String) -> String {
    if line.is_empty() { line } else { format!("  {line}") }
}

fn is_printable(c: char) -> bool {
    c == ' ' || !(c.is_control() || c.is_whitespace() || ('\u{fe00}'..='\u{ffff}').contains(&c))
}

fn reads_back(written: &str, text: &str) -> bool {
    let read = crate::documents(format!("a: {written}\n").as_bytes()).flatten().next();
    read.and_then(|one| serde_json::from_str::<Json>(one.json()).ok()) == Some(json!({"a": text}))
}

/// A block scalar, for a text of several lines or a long one.
fn block(text: &str) -> Option<Vec<String>> {
    text.chars().all(|c| is_printable(c) || c == '\n').then_some(())?;
    let (header, lines) = match (text.contains('\n'), text.ends_with('\n')) {
        (true, is_ended) => (if is_ended { "|" } else { "|-" }, text.lines().collect()),
        _ => (">-", (text.len() > WIDTH).then(|| folded(text))?),
    };
    let lines = Vec::from_iter([header].into_iter().chain(lines).map(str::to_owned));
    reads_back(&lines.join("\n  "), text).then_some(lines)
}

/// Breaks after an operator of CEL where there is one, and otherwise at any space.
fn folded(mut rest: &str) -> Vec<&str> {
    let mut lines = Vec::new();
    while rest.len() > WIDTH {
        let is_lone = |at: &usize| !rest[..*at].ends_with(' ') && !rest[at + 1..].starts_with(' ');
        let mut spaces =
            rest.match_indices(' ').map(|(at, _)| at).filter(is_lone).filter(|at| *at > WIDTH / 3);
        let near = Vec::from_iter(spaces.clone().take_while(|at| *at <= WIDTH));
        let after = |ends: &&[&str]| {
            near.iter().rfind(|at| ends.iter().any(|end| rest[..**at].ends_with(end)))
        };
        let best = [&["||", "&&", " ?", " :"][..], &[","], &[""]].iter().find_map(after);
        let Some(space) = best.copied().or_else(|| spaces.next()) else { break };
        lines.push(&rest[..space]);
        rest = &rest[space + 1..];
    }
    lines.push(rest);
    lines
}

/// The plainest spelling on one line that reads back as this text. Other readers of YAML take more
/// texts for dates and numbers than kubectl does, so a plain one starts with a letter or a slash.
fn word(text: &str) -> String {
    let plain = text.starts_with(|c: char| c.is_alphabetic() || c == '/').then(|| text.to_owned());
    let single = (!text.contains('\'') || text.contains(['"', '\\']))
        .then(|| format!("'{}'", text.replace('\'', "''")));
    let mut plainer = plain.into_iter().chain(single).filter(|_| text.chars().all(is_printable));
    plainer.find(|written| reads_back(written, text)).unwrap_or_else(|| {
        let escape = |c: char| {
            if is_printable(c) { c.to_string() } else { format!("\\u{:04x}", u32::from(c)) }
        };
        json!(text).to_string().chars().map(escape).collect()
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_string_is_quoted_only_where_it_must_be() {
        for (text, written) in [
            ("spec.rules[0]", "spec.rules[0]"),
            ("no", "'no'"),
            ("!has(self.a) || self.a == 'b'", r#""!has(self.a) || self.a == 'b'""#),
            ("Invalid value: \"it's\"", "'Invalid value: \"it''s\"'"),
            ("a\nb\u{85}", r#""a\nb\u0085""#),
        ] {
            assert_eq!(to_yaml(&text.into()), written);
        }
    }

    #[test]
    fn long_texts_and_those_of_several_lines_read_back() {
        let long = "a == 'x' || ".repeat(30);
        let texts = [
            long.trim_end(),
            &long,
            &long.replace("' ", "'  "),
            "a\n\n  b\n",
            " a\nb",
            "a\n\n",
            "a\n--- \n#b",
        ];
        let value = json!({"a": texts, "b": [{"c": texts[0], "d": texts[3]}]});
        let yaml = to_yaml(&value);
        assert!(yaml.contains("- c: >-\n") && yaml.contains("- |\n"), "{yaml}");
        let read = crate::documents(yaml.as_bytes()).flatten().next().unwrap();
        assert_eq!(serde_json::from_str::<Json>(read.json()).unwrap(), value);
    }
}
