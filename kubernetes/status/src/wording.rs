//! Values as the server's messages show them, and the wording of other releases.

use std::fmt::Write;
use std::io;

use kcel_libs::go::{Float, JsonFloat, Quoted};
use kcel_value::{Arena, Kind, Release, Value, View};
use serde_json::Value as Json;
use serde_json::ser::Formatter;

use crate::behaviour::Behaviour;
use crate::cause::{Cause, Reason, Shown};
use crate::path::Path;

impl Cause {
    /// Rewords the cause from the words of 1.34 to those of `release`.
    pub fn reword(&mut self, release: Release) {
        let behaviour = Behaviour::of(release);
        if behaviour.too_short_reasons {
            self.reword_minimum();
        }
        if behaviour.plain_wording {
            return;
        }
        match &self.value {
            Shown::Json(Json::Null) => self.value = "null".into(),
            Shown::Json(value @ (Json::Array(_) | Json::Object(_))) => {
                self.value = Shown::Verbatim(go_syntax(value));
            }
            _ => {}
        }
        if self.rule.is_some() {
            return;
        }
        let is_annotations =
            self.path.segments().ends_with(Path::of(&["metadata", "annotations"]).segments());
        self.detail = match self.kind {
            crate::Kind::TooMany(limit @ 0..) => format!("must have at most {limit} items"),
            crate::Kind::TooLong(limit @ 0..) if behaviour.length_in_bytes => {
                format!("may not be more than {limit} bytes")
            }
            crate::Kind::TooLong(limit @ 0..) if is_annotations => {
                format!("must have at most {limit} bytes")
            }
            crate::Kind::TooLong(limit @ 0..) => format!("may not be longer than {limit}"),
            _ => return,
        };
    }

    fn reword_minimum(&mut self) {
        let (reason, verb, limit, unit) = match self.kind {
            crate::Kind::TooShort(limit) => (Reason::TooShort, "be", limit, "character"),
            crate::Kind::TooFew(limit) => (Reason::TooFew, "have", limit, "item"),
            _ => return,
        };
        let plural = if limit == 1 { "" } else { "s" };
        (self.reason, self.preamble) = (reason, 0);
        self.detail = format!("must {verb} at least {limit} {unit}{plural}");
    }
}

impl Shown {
    /// A `[]string`, which is nil if empty.
    pub fn texts(texts: &[impl AsRef<str>], release: Release) -> Self {
        let texts = texts.iter().map(AsRef::as_ref);
        match (Behaviour::of(release).plain_wording, texts.len()) {
            (true, 0) => Json::Null.into(),
            (true, _) => texts.collect::<Json>().into(),
            (false, 0) => Self::Verbatim("[]string(nil)".into()),
            (false, _) => {
                let quoted: Vec<String> = texts.map(|text| Quoted(text).to_string()).collect();
                Self::Verbatim(format!("[]string{{{}}}", quoted.join(", ")))
            }
        }
    }
}

/// Go's `%#v` of decoded JSON.
fn go_syntax(value: &Json) -> String {
    match value {
        Json::Null => "interface {}(nil)".to_owned(),
        Json::String(text) => Quoted(text).to_string(),
        Json::Array(items) => {
            format!(
                "[]interface {{}}{{{}}}",
                items.iter().map(go_syntax).collect::<Vec<_>>().join(", ")
            )
        }
        Json::Object(fields) => {
            let fields =
                fields.iter().map(|(name, field)| format!("{}:{}", Quoted(name), go_syntax(field)));
            format!("map[string]interface {{}}{{{}}}", fields.collect::<Vec<_>>().join(", "))
        }
        Json::Bool(_) | Json::Number(_) => go_print(value),
    }
}

/// Go's `%v` of decoded JSON.
pub fn go_print(value: &Json) -> String {
    match value {
        Json::Null => "<nil>".to_owned(),
        Json::String(text) => text.clone(),
        Json::Number(number) if number.is_f64() => {
            Float(number.as_f64().unwrap_or_default()).to_string()
        }
        Json::Array(items) => {
            format!("[{}]", items.iter().map(go_print).collect::<Vec<_>>().join(" "))
        }
        Json::Object(fields) => {
            let fields = fields.iter().map(|(name, field)| format!("{name}:{}", go_print(field)));
            format!("map[{}]", fields.collect::<Vec<_>>().join(" "))
        }
        Json::Bool(_) | Json::Number(_) => value.to_string(),
    }
}

/// Go's `%T` of decoded JSON.
pub fn go_type(value: Value<'_>) -> &'static str {
    match value.kind() {
        Kind::Bool => "bool",
        Kind::Int => "int64",
        Kind::Double => "float64",
        Kind::String => "string",
        Kind::List => "[]interface {}",
        Kind::Map | Kind::Object => "map[string]interface {}",
        _ => "<nil>",
    }
}

/// Go's `json.Marshal`: keys sorted, HTML escaped, whole floats without a fraction.
pub fn marshal(value: &Json) -> String {
    let mut out = String::new();
    write_json(&mut out, value);
    out
}

/// Text that reads back as that of [`marshal`] would.
pub fn marshal_in<'a>(
    value: kcel_value::Json<'a>,
    arena: &'a Arena,
) -> Result<&'a str, serde_json::Error> {
    struct GoNumbers;

    impl Formatter for GoNumbers {
        fn write_f64<W: io::Write + ?Sized>(&mut self, out: &mut W, number: f64) -> io::Result<()> {
            write!(out, "{}", JsonFloat(number))
        }
    }
    value.write_in(arena, GoNumbers)
}

/// A decoded value as JSON text, in which a double stays one.
pub fn to_text(value: Value<'_>) -> String {
    serde_json::to_string(&to_json(value)).unwrap_or_default()
}

pub(crate) const BYTES_A_JSON_VALUE: usize = size_of::<Json>();
/// The first node of its B-tree.
pub(crate) const BYTES_A_JSON_OBJECT: usize = 640;
/// What a message shows in place of a value that is [too large](is_showable).
pub const NOT_SHOWN: &str = "(too large to show)";

/// About the memory of a value's [tree](to_json), apart from its texts; `None` past `most`.
pub fn tree_bytes(value: Value<'_>, most: usize) -> Option<usize> {
    fn room_after(value: Value<'_>, room: usize, depth: usize) -> Option<usize> {
        let room =
            room.checked_sub(BYTES_A_JSON_VALUE).filter(|_| depth <= kcel_value::MAX_DEPTH)?;
        let within = |room, part| room_after(part, room, depth + 1);
        match value.view() {
            View::List(list) => list.items.iter().copied().try_fold(room, within),
            View::Map(map) => (map.iter().flat_map(<[_; 2]>::from))
                .try_fold(room.checked_sub(BYTES_A_JSON_OBJECT)?, within),
            View::Optional(Some(inner)) => within(room, inner),
            _ => Some(room),
        }
    }
    room_after(value, most, 0).map(|room| most - room)
}

/// Seven bytes of JSON, `{"":0},`, take a hundred times as many in a tree.
pub fn is_showable(value: Value<'_>) -> bool {
    tree_bytes(value, 4 << 20).is_some()
}

/// A value for a message.
pub fn shown(value: Value<'_>) -> Json {
    if is_showable(value) { to_json(value) } else { NOT_SHOWN.into() }
}

/// A decoded value as a tree.
pub fn to_json(value: Value<'_>) -> Json {
    match value.view() {
        View::Bool(truth) => truth.into(),
        View::Int(number) => number.into(),
        View::Double(number) => number.into(),
        View::String(text) => text.into(),
        View::List(list) => {
            let mut items = Vec::with_capacity(list.items.len());
            for &item in list.items {
                items.push(to_json(item));
            }
            items.into()
        }
        View::Map(map) => {
            let mut members = serde_json::Map::new();
            for (name, member) in map.iter() {
                members.insert(name.as_str().unwrap_or_default().to_owned(), to_json(member));
            }
            members.into()
        }
        _ => Json::Null,
    }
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
