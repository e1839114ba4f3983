//! Values as the CEL that would build them.

use std::fmt::{self, Write};

use kcel_value::{MAX_DEPTH, Message, Value, View};

use crate::go;

/// A value that holds one part many times over may be far too long to print.
const MAX_TEXT: usize = 16 << 20;
const BRIEF_TEXT: usize = 120;

pub fn full(value: Value<'_>) -> String {
    within(value, MAX_TEXT)
}

/// Cut to about a line.
pub fn brief(value: Value<'_>) -> String {
    within(value, BRIEF_TEXT)
}

fn within(value: Value<'_>, room: usize) -> String {
    let mut printer = Printer { text: String::new(), room };
    if printer.value(value, 0).is_err() {
        printer.text.push('…');
    }
    printer.text
}

/// Fails once it is full.
struct Printer {
    text: String,
    room: usize,
}

impl Write for Printer {
    fn write_str(&mut self, part: &str) -> fmt::Result {
        let fits = part.floor_char_boundary(self.room - self.text.len());
        self.text.push_str(&part[..fits]);
        if fits == part.len() { Ok(()) } else { Err(fmt::Error) }
    }
}

impl Printer {
    fn value(&mut self, value: Value<'_>, depth: usize) -> fmt::Result {
        if depth > MAX_DEPTH {
            return Err(fmt::Error);
        }
        match value.view() {
            View::Absent | View::Null => self.write_str("null"),
            View::Invalid(message) => write!(self, "<error: {}>", go::Quoted(message)),
            View::Bool(truth) => write!(self, "{truth}"),
            View::Int(number) => write!(self, "{number}"),
            View::Uint(number) => write!(self, "{number}u"),
            View::Double(number) if number.is_finite() => write!(self, "{number:?}"),
            View::Double(number) => write!(self, "double(\"{}\")", go::Float(number)),
            View::String(text) => write!(self, "{}", go::Quoted(text)),
            View::Bytes(bytes) => write!(self, "b\"{}\"", bytes.escape_ascii()),
            View::Type(name) => self.write_str(name),
            View::Duration(_) => write!(self, "duration(\"{}\")", go::Printed(value)),
            View::Timestamp(at) => write!(self, "timestamp(\"{}\")", go::Rfc3339(at)),
            View::Opaque(opaque) => {
                let function = match opaque.class.name.rsplit('.').next().unwrap_or_default() {
                    "NamedFormat" => "format.named".to_owned(),
                    name => name.to_lowercase(),
                };
                write!(self, "{function}({})", go::Quoted(&(opaque.class.text)(opaque)))
            }
            View::Message => value.as_message().map_or(Ok(()), |it| self.message(it, depth)),
            View::Optional(None) => self.write_str("optional.none()"),
            View::Optional(Some(inner)) => {
                self.sequence(["optional.of(", ")"], [(None, inner)], depth)
            }
            View::List(list) => {
                self.sequence(["[", "]"], list.items.iter().map(|&item| (None, item)), depth)
            }
            // What is cut must still be told from its neighbours, so its name comes first.
            View::Map(map) if self.room == BRIEF_TEXT => {
                let is_name = |(key, _): &(Value<'_>, _)| key.as_str() == Some("name");
                let name = value.field("name").map(|name| (Value::string("name"), name));
                let entries = name.into_iter().chain(map.iter().filter(|one| !is_name(one)));
                self.sequence(["{", "}"], entries.map(|(key, value)| (Some(key), value)), depth)
            }
            View::Map(map) => {
                self.sequence(["{", "}"], map.iter().map(|(key, value)| (Some(key), value)), depth)
            }
        }
    }

    fn message(&mut self, message: Message<'_>, depth: usize) -> fmt::Result {
        write!(self, "{}{{", message.class.name())?;
        for (index, (name, value)) in message.fields().enumerate() {
            // An extension's name is qualified, and `in` is an operator.
            let quote = if name.contains('.') || name == "in" { "`" } else { "" };
            write!(self, "{}{quote}{name}{quote}: ", if index == 0 { "" } else { ", " })?;
            self.value(value, depth + 1)?;
        }
        self.write_str("}")
    }

    fn sequence<'a>(
        &mut self,
        [open, close]: [&str; 2],
        parts: impl IntoIterator<Item = (Option<Value<'a>>, Value<'a>)>,
        depth: usize,
    ) -> fmt::Result {
        self.write_str(open)?;
        for (index, (key, value)) in parts.into_iter().enumerate() {
            self.write_str(if index == 0 { "" } else { ", " })?;
            if let Some(key) = key {
                self.value(key, depth + 1)?;
                self.write_str(": ")?;
            }
            self.value(value, depth + 1)?;
        }
        self.write_str(close)
    }
}
