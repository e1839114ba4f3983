//! Writing values as the clauses of a format string ask.

use std::fmt::{Display, Write};

use kcel_runtime::{Call, Context, Failed, Outcome};
use kcel_value::{ArenaString, MAX_DEPTH, Map, Value, View};

use super::english;
use super::template::{self, Clause, Piece};
use crate::go::{self, Quoted, QuotedBytes};
use crate::standard::NOT_UTF8;
use crate::text::Converted;

pub(super) fn format<'a>(call: &mut Call<'_, 'a>) -> Outcome<'a> {
    let (template, arguments) = (call.string(0)?, call.items(1)?);
    let mut out = Output { text: call.arena().string_builder(template.len() + 32), cx: call.cx };
    let mut used = 0;
    for piece in template::pieces(template) {
        let clause = match piece {
            Piece::Text(text) => {
                out.push(text)?;
                continue;
            }
            Piece::Clause(clause) => clause,
            Piece::Unfinished => Err(template::UNFINISHED.into()),
        };
        let &argument =
            arguments.get(used).ok_or_else(|| out.cx.fail(template::missing_argument(used)))?;
        let clause = clause.map_err(|problem| out.cx.fail(problem))?;
        out.clause(clause, argument)?;
        used += 1;
    }
    Ok(Value::string(out.text.into_bump_str()))
}

/// Text that counts against the memory limit as it grows.
struct Output<'c, 'a> {
    text: ArenaString<'a>,
    cx: &'c mut Context<'a>,
}

impl<'a> Output<'_, 'a> {
    fn push(&mut self, text: &str) -> Result<(), Failed> {
        // Twice over, since a string that grows leaves its old memory in the arena.
        self.cx.reserve(2 * text.len())?;
        self.text.push_str(text);
        Ok(())
    }

    fn display(&mut self, value: impl Display) -> Result<(), Failed> {
        struct Sink<'o, 'c, 'a>(&'o mut Output<'c, 'a>, Result<(), Failed>);
        impl Write for Sink<'_, '_, '_> {
            fn write_str(&mut self, text: &str) -> std::fmt::Result {
                self.1 = self.0.push(text);
                self.1.map_err(|_| std::fmt::Error)
            }
        }
        let mut sink = Sink(self, Ok(()));
        write!(sink, "{value}").or(sink.1)
    }

    #[cold]
    fn fail(&mut self, problem: impl Display) -> Failed {
        self.cx.fail(format_args!("error during formatting: {problem}"))
    }

    fn clause(&mut self, clause: Clause, value: Value<'a>) -> Result<(), Failed> {
        if let (Clause::String, Some(text)) = (clause, value.as_str()) {
            return self.push(text);
        }
        let whole = value.as_int().map(i128::from).or(value.as_uint().map(i128::from));
        if let Some(number) = whole {
            let (sign, magnitude) =
                (if number < 0 { "-" } else { "" }, number.unsigned_abs() as u64);
            return match clause {
                Clause::String | Clause::Decimal => self.push(itoa::Buffer::new().format(number)),
                Clause::Binary => self.display(format_args!("{sign}{magnitude:b}")),
                Clause::Octal => self.display(format_args!("{sign}{magnitude:o}")),
                Clause::LowerHex => self.display(format_args!("{sign}{magnitude:x}")),
                Clause::UpperHex => self.display(format_args!("{sign}{magnitude:X}")),
                _ => Err(self.cx.fail(clause.refusal(value.type_name()))),
            };
        }
        let real = match value.as_str() {
            Some(name @ ("NaN" | "Infinity" | "-Infinity")) => go::parse_float(name).ok(),
            _ => value.as_double(),
        };
        let bytes = value.as_bytes().or(value.as_str().map(str::as_bytes));
        match (clause, value.view(), real, bytes) {
            (Clause::String, View::Bytes(bytes), ..) => {
                let text = self.utf8(bytes)?;
                self.push(text)
            }
            (Clause::String, View::List(_) | View::Map(_), ..) => self.literal(value, 0),
            (Clause::String, view, ..) if is_scalar(view) => self.display(Converted(value)),
            (Clause::Fixed { precision }, _, Some(real), _) => {
                let text = english::fixed(real, precision);
                // Exact decimals take long division.
                self.cx.work(8 * text.len() as u64)?;
                self.push(&text)
            }
            (Clause::Scientific { precision }, _, Some(real), _) => {
                self.push(&english::scientific(real, precision))
            }
            (Clause::Binary, View::Bool(truth), ..) => self.display(u8::from(truth)),
            (Clause::LowerHex, .., Some(bytes)) => {
                bytes.iter().try_for_each(|byte| self.display(format_args!("{byte:02x}")))
            }
            (Clause::UpperHex, .., Some(bytes)) => {
                bytes.iter().try_for_each(|byte| self.display(format_args!("{byte:02X}")))
            }
            _ => Err(self.cx.fail(clause.refusal(value.type_name()))),
        }
    }

    fn utf8(&mut self, bytes: &'a [u8]) -> Result<&'a str, Failed> {
        str::from_utf8(bytes).map_err(|_| {
            self.fail(format_args!("could not convert argument {NOT_UTF8:?} to string"))
        })
    }

    /// A list, a map or a part of one, which is written much as it would be in an expression.
    fn literal(&mut self, value: Value<'a>, depth: usize) -> Result<(), Failed> {
        match value.view() {
            _ if depth > MAX_DEPTH => Err(self.fail("the value is nested too deeply")),
            View::List(list) => {
                self.push("[")?;
                for (index, &item) in list.items.iter().enumerate() {
                    self.push(if index == 0 { "" } else { ", " })?;
                    self.literal(item, depth + 1)?;
                }
                self.push("]")
            }
            View::Map(map) => {
                self.push("{")?;
                for (index, (key, value)) in self.sorted_entries(map)?.into_iter().enumerate() {
                    self.display(format_args!("{}{key}:", if index == 0 { "" } else { ", " }))?;
                    self.literal(value, depth + 1)?;
                }
                self.push("}")
            }
            _ => self.scalar_literal(value),
        }
    }

    #[inline(never)]
    fn scalar_literal(&mut self, value: Value<'a>) -> Result<(), Failed> {
        let text = Converted(value);
        match value.view() {
            View::String(text) => self.display(Quoted(text)),
            View::Bytes(bytes) => {
                self.utf8(bytes)?;
                self.display(format_args!("b{}", QuotedBytes(bytes)))
            }
            View::Double(number) if number.is_finite() => self.display(format_args!("{number:.6}")),
            View::Double(_) => self.display(format_args!("\"{text}\"")),
            View::Duration(_) => self.display(format_args!("duration(\"{text}\")")),
            View::Timestamp(_) => self.display(format_args!("timestamp(\"{text}\")")),
            view if is_scalar(view) => self.display(text),
            _ => Err(self.fail(format_args!("no formatting function for {}", value.type_name()))),
        }
    }

    /// The keys as they are written, in the order of that text, each with its value.
    #[inline(never)]
    fn sorted_entries(&mut self, map: Map<'a>) -> Result<Vec<(String, Value<'a>)>, Failed> {
        self.cx.reserve_values(2 * map.len())?;
        let mut entries = Vec::with_capacity(map.len());
        for &(key, value) in map.visible(self.cx.arena()) {
            let written = match key.view() {
                View::String(text) => Quoted(text).to_string(),
                View::Bool(_) | View::Int(_) | View::Uint(_) => Converted(key).to_string(),
                _ => {
                    let name = key.type_name();
                    return Err(self
                        .fail(format_args!("no formatting function for map key of type {name}")));
                }
            };
            self.cx.reserve(written.len())?;
            entries.push((written, value));
        }
        entries.sort_by(|a, b| a.0.cmp(&b.0));
        Ok(entries)
    }
}

fn is_scalar(view: View<'_>) -> bool {
    !matches!(
        view,
        View::Absent | View::Invalid(_) | View::Optional(_) | View::Opaque(_) | View::Message
    )
}
