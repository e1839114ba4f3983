//! The formats `date`, `date-time` and `duration`. What passes the check of `date-time` and what
//! can be read for a rule are two different grammars.

use kcel_value::Timestamp;
use nom::branch::alt;
use nom::bytes::complete::{take_till, take_while, take_while_m_n};
use nom::character::complete::{char, digit1, none_of, one_of};
use nom::combinator::{all_consuming, opt, recognize, verify};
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
    parsed.ok_or_else(|| format!("parsing time {}{}", quoted(text), local_time_fault(text)))
}

/// Go's package `time` quotes in a way of its own, byte by byte.
fn quoted(text: &str) -> String {
    let escaped = text.bytes().map(|byte| match byte {
        b'"' | b'\\' => format!("\\{}", char::from(byte)),
        b' '..=0x7f => char::from(byte).into(),
        _ => format!("\\x{byte:02x}"),
    });
    format!("\"{}\"", escaped.collect::<String>())
}

/// Why `text` does not fit the layout without a zone, which Go tries last and so reports.
fn local_time_fault(text: &str) -> String {
    const LAYOUT: &str = "2006-01-02T15:04:05";
    let fields = [
        ("", "2006", "year", 0..=9999),
        ("-", "01", "month", 1..=12),
        ("-", "02", "day", 0..=99),
        ("T", "15", "hour", 0..=23),
        (":", "04", "minute", 0..=59),
        (":", "05", "second", 0..=59),
    ];
    let mismatch = |rest, element| {
        format!(" as {}: cannot parse {} as {}", quoted(LAYOUT), quoted(rest), quoted(element))
    };
    let mut rest = text;
    for (separator, element, name, range) in fields {
        let Some(field) = rest.strip_prefix(separator) else { return mismatch(rest, separator) };
        let fewest = if name == "hour" { 1 } else { element.len() };
        let digits: Parsed<'_, &str> =
            take_while_m_n(fewest, element.len(), |c: char| c.is_ascii_digit()).parse(field);
        let Ok((after, digits)) = digits else { return mismatch(field, element) };
        if !digits.parse().is_ok_and(|number: u32| range.contains(&number)) {
            return format!(": {name} out of range");
        }
        rest = after;
    }
    let fraction: Parsed<'_, _> = opt((one_of(".,"), digit1)).parse(rest);
    match fraction.map_or(rest, |(after, _)| after) {
        "" => ": day out of range".into(),
        extra => format!(": extra text: {}", quoted(extra)),
    }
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
