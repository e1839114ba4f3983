//! The grammar of format strings.

use nom::character::complete::{char, digit0};
use nom::combinator::opt;
use nom::sequence::preceded;
use nom::{IResult, Parser};

use crate::go;

/// A part of a format string.
pub(super) enum Piece<'a> {
    Text(&'a str),
    /// Takes one argument. Nothing follows a malformed clause.
    Clause(Result<Clause, String>),
    /// A `%` with nothing after it.
    Unfinished,
}

#[derive(Clone, Copy)]
pub(super) enum Clause {
    String,
    Decimal,
    Fixed { precision: i64 },
    Scientific { precision: i64 },
    Binary,
    Octal,
    LowerHex,
    UpperHex,
}

const DEFAULT_PRECISION: i64 = 6;

impl Clause {
    /// The error for an argument of a type that the clause does not take.
    pub fn refusal(self, type_name: &str) -> String {
        let rule = match self {
            Self::String => {
                "string clause can only be used on strings, bools, bytes, ints, doubles, maps, \
                 lists, types, durations, and timestamps"
            }
            Self::Decimal => "decimal clause can only be used on integers",
            Self::Fixed { .. } => "fixed-point clause can only be used on doubles",
            Self::Scientific { .. } => "scientific clause can only be used on doubles",
            Self::Binary => "only integers and bools can be formatted as binary",
            Self::Octal => "octal clause can only be used on integers",
            Self::LowerHex | Self::UpperHex => {
                "only integers, byte buffers, and strings can be formatted as hex"
            }
        };
        format!("error during formatting: {rule}, was given {type_name}")
    }
}

pub(super) const UNFINISHED: &str = "unexpected end of string";

pub(super) fn missing_argument(index: usize) -> String {
    format!("index {index} out of range")
}

pub(super) fn pieces(mut rest: &str) -> impl Iterator<Item = Piece<'_>> {
    std::iter::from_fn(move || {
        if let Some((text, after)) = text(rest) {
            rest = after;
            return Some(Piece::Text(text));
        }
        if let Some((clause @ ("%s" | "%d"), after)) = rest.split_at_checked(2) {
            rest = after;
            let clause = if clause == "%s" { Clause::String } else { Clause::Decimal };
            return Some(Piece::Clause(Ok(clause)));
        }
        let (after, precision) = clause_start(std::mem::take(&mut rest)).ok()?;
        if precision.is_none() && after.is_empty() {
            return Some(Piece::Unfinished);
        }
        let clause = clause(precision, after.bytes().next()).inspect(|_| rest = &after[1..]);
        Some(Piece::Clause(
            clause.map_err(|why| format!("could not parse formatting clause: {why}")),
        ))
    })
}

/// The text before the next clause, and the rest.
fn text(input: &str) -> Option<(&str, &str)> {
    match input.bytes().position(|byte| byte == b'%').unwrap_or(input.len()) {
        0 => Some(("%", input.strip_prefix("%%")?)),
        length => input.split_at_checked(length),
    }
}

/// The `%`, and the digits of a precision.
fn clause_start(input: &str) -> IResult<&str, Option<&str>> {
    preceded(char('%'), opt(preceded(char('.'), digit0))).parse(input)
}

fn clause(precision: Option<&str>, verb: Option<u8>) -> Result<Clause, String> {
    const BAD_PRECISION: &str = "error while parsing precision";
    let verb =
        verb.ok_or_else(|| format!("{BAD_PRECISION}: could not find end of precision specifier"))?;
    let precision = precision.map_or(Ok(DEFAULT_PRECISION), go::atoi).map_err(|why| {
        format!("{BAD_PRECISION}: error while converting precision to integer: {why}")
    })?;
    Ok(match verb {
        b's' => Clause::String,
        b'd' => Clause::Decimal,
        b'f' => Clause::Fixed { precision },
        b'e' => Clause::Scientific { precision },
        b'b' => Clause::Binary,
        b'o' => Clause::Octal,
        b'x' => Clause::LowerHex,
        b'X' => Clause::UpperHex,
        // cel-go's `parseFormattingClause` takes one byte for a whole character.
        _ => return Err(format!("unrecognized formatting clause \"{}\"", char::from(verb))),
    })
}
