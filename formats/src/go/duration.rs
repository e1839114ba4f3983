//! Reading and printing Go's durations.

use std::fmt::{self, Write};

use nom::bytes::complete::take_till;
use nom::character::complete::{char, digit0, one_of};
use nom::combinator::opt;
use nom::sequence::preceded;
use nom::{IResult, Parser};

/// The magnitude of the most negative duration.
const LIMIT: u64 = 1 << 63;

/// A text that is not a duration. It displays as Go's error does.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct DurationError<'a> {
    text: &'a str,
    kind: ErrorKind<'a>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum ErrorKind<'a> {
    Invalid,
    MissingUnit,
    UnknownUnit(&'a str),
}

impl fmt::Display for DurationError<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let text = AsciiQuoted(self.text);
        match self.kind {
            ErrorKind::Invalid => write!(f, "time: invalid duration {text}"),
            ErrorKind::MissingUnit => write!(f, "time: missing unit in duration {text}"),
            ErrorKind::UnknownUnit(unit) => {
                write!(f, "time: unknown unit {} in duration {text}", AsciiQuoted(unit))
            }
        }
    }
}

/// Package `time` has a quoting of its own, which works on bytes.
struct AsciiQuoted<'a>(&'a str);

impl fmt::Display for AsciiQuoted<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_char('"')?;
        for byte in self.0.bytes() {
            match byte {
                b'"' | b'\\' => write!(f, "\\{}", char::from(byte))?,
                b' '..=0x7f => f.write_char(char::from(byte))?,
                _ => write!(f, "\\x{byte:02x}")?,
            }
        }
        f.write_char('"')
    }
}

/// `time.ParseDuration`: the nanoseconds of a text such as `-1h30.5m`.
pub fn parse_duration(text: &str) -> Result<i64, DurationError<'_>> {
    nanoseconds(text).map_err(|kind| DurationError { text, kind })
}

fn nanoseconds(text: &str) -> Result<i64, ErrorKind<'_>> {
    let (mut rest, sign) = sign(text).map_err(|_| ErrorKind::Invalid)?;
    if rest == "0" {
        return Ok(0);
    }
    let mut total = 0_u64;
    loop {
        let (after, term) = term(rest).map_err(|_| ErrorKind::Invalid)?;
        // Go's sum wraps too, when two terms both reach the limit.
        total = within_limit(Some(total.wrapping_add(term.nanoseconds()?)))?;
        rest = after;
        if rest.is_empty() {
            break;
        }
    }
    match sign {
        Some('-') => Ok(total.cast_signed().wrapping_neg()),
        _ => i64::try_from(total).map_err(|_| ErrorKind::Invalid),
    }
}

fn sign(input: &str) -> IResult<&str, Option<char>> {
    opt(one_of("+-")).parse(input)
}

/// A number and its unit. Any part may be empty.
struct Term<'a> {
    whole: &'a str,
    fraction: &'a str,
    unit: &'a str,
}

fn term(input: &str) -> IResult<&str, Term<'_>> {
    let fraction = opt(preceded(char('.'), digit0)).map(Option::unwrap_or_default);
    let unit = take_till(|c: char| c == '.' || c.is_ascii_digit());
    (digit0, fraction, unit)
        .map(|(whole, fraction, unit)| Term { whole, fraction, unit })
        .parse(input)
}

impl<'a> Term<'a> {
    fn nanoseconds(&self) -> Result<u64, ErrorKind<'a>> {
        let whole = match (self.whole, self.fraction) {
            ("", "") => return Err(ErrorKind::Invalid),
            ("", _) => 0,
            (digits, _) => within_limit(digits.parse().ok())?,
        };
        let unit: u64 = match self.unit {
            "ns" => 1,
            "us" | "\u{b5}s" | "\u{3bc}s" => 1_000,
            "ms" => 1_000_000,
            "s" => 1_000_000_000,
            "m" => 60_000_000_000,
            "h" => 3_600_000_000_000,
            "" => return Err(ErrorKind::MissingUnit),
            unit => return Err(ErrorKind::UnknownUnit(unit)),
        };
        let whole = within_limit(whole.checked_mul(unit))?;
        within_limit(whole.checked_add(self.fraction_of(unit)))
    }

    /// Go takes as many digits as fit 63 bits, and scales them in floating point.
    fn fraction_of(&self, unit: u64) -> u64 {
        let (mut numerator, mut denominator) = (0_u64, 1.0);
        for digit in self.fraction.bytes() {
            let next = numerator.saturating_mul(10).saturating_add(u64::from(digit - b'0'));
            if next > LIMIT {
                break;
            }
            numerator = next;
            denominator *= 10.0;
        }
        (numerator as f64 * (unit as f64 / denominator)) as u64
    }
}

fn within_limit<'a>(nanoseconds: Option<u64>) -> Result<u64, ErrorKind<'a>> {
    nanoseconds.filter(|&value| value <= LIMIT).ok_or(ErrorKind::Invalid)
}

/// Go's `Duration.String`: `1h30m0s`, `1.5ms`.
pub(super) fn write_duration(f: &mut impl Write, nanoseconds: i64) -> fmt::Result {
    if nanoseconds < 0 {
        f.write_char('-')?;
    }
    let magnitude = nanoseconds.unsigned_abs();
    let (decimals, unit) = match magnitude {
        1..1_000 => (0, "ns"),
        1_000..1_000_000 => (3, "µs"),
        1_000_000..1_000_000_000 => (6, "ms"),
        _ => (9, "s"),
    };
    let scale = 10_u64.pow(decimals);
    match magnitude / scale {
        whole @ 3600.. => write!(f, "{}h{}m{}", whole / 3600, whole / 60 % 60, whole % 60)?,
        whole @ 60.. if unit == "s" => write!(f, "{}m{}", whole / 60, whole % 60)?,
        whole => write!(f, "{whole}")?,
    }
    super::time::write_fraction(f, magnitude % scale, decimals as usize)?;
    f.write_str(unit)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values() {
        for (text, nanoseconds) in [
            ("-0", 0),
            ("+1h30m", 5_400_000_000_000),
            ("1.s.5s", 1_500_000_000),
            ("1µs1μs1us", 3_000),
            ("0.3333333333333333333333h", 1_200_000_000_000),
            ("-9223372036854775808ns", i64::MIN),
        ] {
            assert_eq!(parse_duration(text), Ok(nanoseconds), "{text}");
        }
    }

    #[test]
    fn errors() {
        for (text, message) in [
            ("", r#"time: invalid duration """#),
            (".s", r#"time: invalid duration ".s""#),
            ("00", r#"time: missing unit in duration "00""#),
            ("1é", r#"time: unknown unit "\xc3\xa9" in duration "1\xc3\xa9""#),
            ("9223372036854775808ns", r#"time: invalid duration "9223372036854775808ns""#),
        ] {
            assert_eq!(parse_duration(text).unwrap_err().to_string(), message);
        }
    }
}
