//! A rule's `fieldPath`: `.name` and `['key']` steps below its node.

use kcel_status::{Path, Segment};

use crate::model::Schema;

/// Follows `text` through `schema` as `ValidFieldPath` does. An error is in the server's words.
pub fn resolve_field_path(mut schema: &Schema, text: &str) -> Result<Path, String> {
    const ENDED: &str = "unexpected end of JSON path";
    const NO_FIELD: &str = "does not refer to a valid field";
    // What is below `additionalProperties: true`.
    static NOTHING: std::sync::LazyLock<Schema> = std::sync::LazyLock::new(Schema::default);
    let (mut path, mut tokens) = (Path::root(), Tokens(text));
    while let Some(opening) = tokens.next() {
        let name = match opening {
            "." => tokens.next().ok_or(ENDED)?.to_owned(),
            "[" => unquote(tokens.next().ok_or(ENDED)?)?,
            other => return Err(format!("expected [ or . but got: {other}")),
        };
        if schema.properties.is_empty() && schema.additional_properties.is_some() {
            schema = schema.additional_schema().unwrap_or(&NOTHING);
            path.push(Segment::Key(name));
        } else {
            schema = schema.properties.get(&name).ok_or(NO_FIELD)?;
            path.push(Segment::Field(name));
        }
        if opening == "[" {
            match tokens.next().ok_or(ENDED)? {
                "]" => {}
                other => return Err(format!("expected ] but got {other}")),
            }
        }
    }
    Ok(path)
}

/// Reads a field as a message writes it, such as `ports[2].name` or `[key]`.
pub fn parse_field(text: &str) -> Path {
    let (mut path, mut rest) = (Path::root(), text);
    while !rest.is_empty() {
        if let Some((inside, tail)) = rest.strip_prefix('[').and_then(|rest| rest.split_once(']')) {
            path.push(
                inside.parse().map_or_else(|_| Segment::Key(inside.to_owned()), Segment::Index),
            );
            rest = tail;
            continue;
        }
        rest = rest.strip_prefix('.').unwrap_or(rest);
        let end = rest
            .char_indices()
            .skip(1)
            .find(|(_, c)| matches!(c, '.' | '['))
            .map_or(rest.len(), |(at, _)| at);
        path.push(Segment::Field(rest[..end].to_owned()));
        rest = &rest[end..];
    }
    path
}

/// Delimiters, quoted strings and what lies between them.
struct Tokens<'a>(&'a str);

impl<'a> Iterator for Tokens<'a> {
    type Item = &'a str;

    fn next(&mut self) -> Option<&'a str> {
        let bytes = self.0.as_bytes();
        let end = match bytes.first()? {
            b'.' | b'[' | b']' => Some(1),
            b'\'' => bytes
                .windows(2)
                .position(|pair| pair[0] != b'\\' && pair[1] == b'\'')
                .map(|at| at + 2),
            _ => self.0.find(['.', '[', ']']),
        };
        let (token, rest) = self.0.split_at(end.unwrap_or(bytes.len()));
        self.0 = rest;
        Some(token)
    }
}

fn unquote(token: &str) -> Result<String, String> {
    let inside = token.strip_prefix('\'').and_then(|rest| rest.strip_suffix('\''));
    let mut chars =
        inside.ok_or_else(|| format!("expected single quoted string but got {token}"))?.chars();
    let mut text = String::new();
    while let Some(c) = chars.next() {
        text.push(match if c == '\\' { chars.next() } else { None } {
            None => c,
            Some('a') => '\x07',
            Some('b') => '\x08',
            Some('f') => '\x0c',
            Some('n') => '\n',
            Some('r') => '\r',
            Some('t') => '\t',
            Some('v') => '\x0b',
            Some(quoted @ ('\'' | '\\')) => quoted,
            Some(other) => {
                return Err(format!("invalid string literal: invalid escape char \\{other}"));
            }
        });
    }
    Ok(text)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::Reader;

    #[test]
    fn field_paths_follow_the_schema() {
        let json = json!({"properties": {"a.b": {}, "map": {"additionalProperties": {"properties": {"n": {}}}}}});
        let schema = Reader::new(false).read(&json, &Path::root()).unwrap();
        for (text, expected) in [
            ("['a.b']", "a.b"),
            (r".map['it\'s'].n", "map[it's].n"),
            (".map.key", "map[key]"),
            (".missing", "does not refer to a valid field"),
            ("map", "expected [ or . but got: map"),
            (".map[0]", "expected single quoted string but got 0"),
            (".map['a'", "unexpected end of JSON path"),
        ] {
            assert_eq!(
                resolve_field_path(&schema, text)
                    .map_or_else(|error| error, |path| path.to_string()),
                expected
            );
        }
    }

    #[test]
    fn written_fields_are_read_back() {
        for text in ["ports[2].name", "[a.b].c", "é.ü"] {
            assert_eq!(parse_field(text).to_string(), text);
        }
        assert_eq!(parse_field(".a[1]"), Path::of(&["a"]).index(1));
    }
}
