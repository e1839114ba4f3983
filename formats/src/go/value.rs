//! Values as they appear in cel-go's error messages.

use std::fmt::{self, Write};

use kcel_value::{Value, View};

use super::Float;
use super::duration::write_duration;
use super::time::write_time;

/// A value can hold one part many times over at little cost, so no more parts than this are shown.
const MOST_PARTS: usize = 256;

/// Displays a value as Go's `%v` does with cel-go's types.
#[derive(Debug, Clone, Copy)]
pub struct Printed<'a>(pub Value<'a>);

impl fmt::Display for Printed<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Printer { out: f, parts_left: MOST_PARTS }.value(self.0)
    }
}

struct Printer<W> {
    out: W,
    parts_left: usize,
}

impl<W: Write> Printer<W> {
    fn value(&mut self, value: Value<'_>) -> fmt::Result {
        let out = &mut self.out;
        let Some(parts_left) = self.parts_left.checked_sub(1) else {
            return out.write_str("...");
        };
        self.parts_left = parts_left;
        match value.view() {
            // cel-go's null is the number of protobuf's enum.
            View::Absent | View::Null => out.write_char('0'),
            View::Bool(truth) => write!(out, "{truth}"),
            View::Int(number) => write!(out, "{number}"),
            View::Uint(number) => write!(out, "{number}"),
            View::Double(number) => write!(out, "{}", Float(number)),
            View::Duration(nanoseconds) => write_duration(out, nanoseconds),
            View::Timestamp(time) => write_time(out, time),
            View::String(text) | View::Type(text) | View::Invalid(text) => out.write_str(text),
            View::Opaque(opaque) => out.write_str(&(opaque.class.text)(opaque)),
            View::Optional(None) => out.write_str("optional.none()"),
            View::Optional(Some(inner)) => {
                self.sequence(["optional(", "", ")"], [inner], Self::value)
            }
            View::Bytes(bytes) => {
                self.sequence(["[", " ", "]"], bytes, |printer, byte| write!(printer.out, "{byte}"))
            }
            View::List(list) => {
                self.sequence(["[", ", ", "]"], list.items.iter().copied(), Self::value)
            }
            View::Message => {
                out.write_str(value.type_name())?;
                let fields = value.as_message().into_iter().flat_map(|message| message.entries());
                self.sequence(["{", ", ", "}"], fields, |printer, (name, value)| {
                    printer.sequence(["", ": ", ""], [name, value], Self::value)
                })
            }
            View::Map(map) => {
                self.sequence(["{", ", ", "}"], map.iter(), |printer, (key, value)| {
                    printer.sequence(["", ": ", ""], [key, value], Self::value)
                })
            }
        }
    }

    fn sequence<T>(
        &mut self,
        [open, separator, close]: [&str; 3],
        parts: impl IntoIterator<Item = T>,
        write_part: impl Fn(&mut Self, T) -> fmt::Result,
    ) -> fmt::Result {
        self.out.write_str(open)?;
        for (at, part) in parts.into_iter().enumerate() {
            self.out.write_str(if at == 0 { "" } else { separator })?;
            if self.parts_left == 0 {
                self.out.write_str("...")?;
                break;
            }
            write_part(self, part)?;
        }
        self.out.write_str(close)
    }
}

#[cfg(test)]
mod tests {
    use kcel_value::Arena;

    use super::*;
    use crate::go::parse_rfc3339;

    #[test]
    fn prints_as_go_does() {
        let arena = Arena::new();
        let time = parse_rfc3339("2020-01-02T03:04:05.5-01:30").unwrap();
        let map = arena.map([(Value::string("k"), arena.optional(Some(Value::double(1e6))))]);
        for (value, printed) in [
            (Value::duration(0), "0s"),
            (Value::duration(-1_500_000), "-1.5ms"),
            (Value::duration(3_690_500_000_000), "1h1m30.5s"),
            (Value::timestamp(time), "2020-01-02 03:04:05.5 -0130 -0130"),
            (arena.list([Value::bytes(b"ab"), map]), "[[97 98], {k: optional(1e+06)}]"),
        ] {
            assert_eq!(Printed(value).to_string(), printed);
        }
    }

    #[test]
    fn a_huge_value_is_cut_short() {
        let arena = Arena::new();
        let doubled = (0..64).fold(Value::TRUE, |value, _| arena.list([value, value]));
        assert!(Printed(doubled).to_string().len() < 4096);
    }
}
