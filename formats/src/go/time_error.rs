//! Why `time.Parse` refuses a text.

use nom::bytes::complete::take_while_m_n;
use nom::character::complete::{char, digit1, one_of};
use nom::combinator::{opt, recognize};
use nom::{IResult, Parser};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TimeLayout {
    Date,
    /// A date and a time without a zone.
    Local,
    Rfc3339,
}

/// Go's error for a text that is known not to fit the layout.
pub fn time_error(text: &str, layout: TimeLayout) -> String {
    format!("parsing time {}{}", quoted(text), fault(text, layout))
}

fn fault(text: &str, layout: TimeLayout) -> String {
    let fields = [
        ("", "2006", "year", 0..=9999),
        ("-", "01", "month", 1..=12),
        ("-", "02", "day", 0..=99),
        ("T", "15", "hour", 0..=23),
        (":", "04", "minute", 0..=59),
        (":", "05", "second", 0..=59),
    ];
    let (written, count) = match layout {
        TimeLayout::Date => ("2006-01-02", 3),
        TimeLayout::Local => ("2006-01-02T15:04:05", 6),
        TimeLayout::Rfc3339 => ("2006-01-02T15:04:05Z07:00", 6),
    };
    let mismatch = |rest, element| {
        format!(" as {}: cannot parse {} as {}", quoted(written), quoted(rest), quoted(element))
    };
    let digits = |fewest, most| take_while_m_n(fewest, most, |c: char| c.is_ascii_digit());
    let mut rest = text;
    for (separator, element, name, range) in fields.into_iter().take(count) {
        let Some(field) = rest.strip_prefix(separator) else { return mismatch(rest, separator) };
        let fewest = if name == "hour" { 1 } else { element.len() };
        let number: IResult<&str, &str> = digits(fewest, element.len()).parse(field);
        let Ok((after, number)) = number else { return mismatch(field, element) };
        if !number.parse().is_ok_and(|number: u32| range.contains(&number)) {
            return format!(": {name} out of range");
        }
        rest = after;
    }
    if layout != TimeLayout::Date {
        let fraction: IResult<&str, _> = opt((one_of(".,"), digit1)).parse(rest);
        rest = fraction.map_or(rest, |(after, _)| after);
    }
    if layout == TimeLayout::Rfc3339 {
        let offset = recognize((one_of("+-"), digits(2, 2), char(':'), digits(2, 2)));
        let Ok((after, _)) = recognize(char('Z')).or(offset).parse(rest) else {
            return mismatch(rest, "Z07:00");
        };
        rest = after;
    }
    match rest {
        "" => ": day out of range".into(),
        extra => format!(": extra text: {}", quoted(extra)),
    }
}

/// Go's package `time` quotes in a way of its own, byte by byte.
fn quoted(text: &str) -> String {
    let escaped = text.bytes().map(|byte| match byte {
        b'"' | b'\\' => format!("\\{}", byte as char),
        b' '..=0x7f => (byte as char).into(),
        _ => format!("\\x{byte:02x}"),
    });
    format!("\"{}\"", escaped.collect::<String>())
}
