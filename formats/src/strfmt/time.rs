//! The formats `date`, `date-time` and `duration`. What passes the check of `date-time` and what
//! can be read for a rule are two different grammars.

use kcel_value::Timestamp;
use nom::branch::alt;
use nom::bytes::complete::{take_till, take_while, take_while_m_n};
use nom::character::complete::{char, digit1, none_of, one_of};
use nom::combinator::{all_consuming, recognize, verify};
use nom::{IResult, Parser};

use crate::go;

type Parsed<'t, T> = IResult<&'t str, T, ()>;

const SECOND: i64 = 1_000_000_000;
const HOUR: i64 = 3600 * SECOND;

/// Each unit's abbreviations, the start of its long name, and its nanoseconds.
const UNITS: [(&[&str], &str, i64); 8] = [
    (&["ns"], "nano", 1),
    (&["us", "µs"], "micro", 1_000),
    (&["ms"], "milli", 1_000_000),
    (&["s"], "sec", SECOND),
    (&["m"], "min", 60 * SECOND),
    (&["h", "hr"], "hour", HOUR),
    (&["d"], "day", 24 * HOUR),
    (&["w", "wk"], "week", 7 * 24 * HOUR),
];

/// Whether `text` is a day of the calendar, such as `2006-01-02`.
pub fn is_date(text: &str) -> bool {
    go::parse_date(text).is_some()
}

fn two_digits(largest: &str) -> impl Fn(&str) -> Parsed<'_, &str> {
    move |input| {
        let digits = take_while_m_n(2, 2, |c: char| c.is_ascii_digit());
        verify(digits, |digits: &str| digits <= largest).parse(input)
    }
}

/// `strfmt.IsDateTime`. It takes any case, any character before the fraction and any offset, and
/// does not look past a second `T`.
pub fn is_date_time(text: &str) -> bool {
    let mut halves = text.split(['t', 'T']);
    let (Some(date), Some(time)) = (halves.next(), halves.next()) else { return false };
    let zone = || {
        let numeric = (one_of("+-"), two_digits("99"), char(':'), two_digits("99"));
        all_consuming(alt((recognize(one_of("zZ")), recognize(numeric))))
    };
    let clock = (two_digits("23"), char(':'), two_digits("59"), char(':'), two_digits("59"));
    let tail = alt((zone(), recognize((none_of("\n"), digit1, zone()))));
    is_date(date) && (clock, tail).parse(time).is_ok()
}

/// `strfmt.ParseDateTime`: the instant that a rule sees, or Go's error.
pub fn parse_date_time(text: &str) -> Result<Timestamp, String> {
    if text.is_empty() {
        return Ok(Timestamp { seconds: 0, nanos: 0, offset: 0 });
    }
    let parsed = go::parse_rfc3339(text).or_else(|| go::parse_rfc3339(&format!("{text}Z")));
    // Go tries the layout without a zone last, and so reports its fault.
    parsed.ok_or_else(|| go::time_error(text, go::TimeLayout::Local))
}

/// The next number in `input`, and the word after it, which may be empty.
fn next_term(input: &str) -> Parsed<'_, (&str, &str)> {
    let word = take_while(|c: char| c.is_ascii_alphabetic() || c == 'µ');
    (take_till(|c: char| c.is_ascii_digit()), digit1, take_while(super::is_space), word)
        .map(|(_, number, _, word)| (number, word))
        .parse(input)
}

/// `strfmt.ParseDuration`: nanoseconds, or Go's error. Besides Go's own form it adds up whatever
/// looks like `3 days`, passes over all else (signs too), and wraps on overflow.
pub fn parse_duration(text: &str) -> Result<i64, String> {
    if let Ok(nanos) = go::parse_duration(text) {
        return Ok(nanos);
    }
    let (mut rest, mut total) = (text, None);
    while let Ok((after, (number, word))) = next_term(rest) {
        rest = after;
        if word.is_empty() {
            continue;
        }
        let number = go::atoi(number)?;
        let unit = UNITS.iter().find(|(short, long, _)| {
            short.iter().any(|short| short.eq_ignore_ascii_case(word))
                || word.get(..long.len()).is_some_and(|start| start.eq_ignore_ascii_case(long))
        });
        if let Some((_, _, nanos)) = unit {
            total = Some(number.wrapping_mul(*nanos).wrapping_add(total.unwrap_or(0)));
        }
    }
    total.ok_or_else(|| format!("unable to parse {text} as duration"))
}
