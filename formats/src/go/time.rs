//! RFC 3339 and the calendar, as Go's package `time` has them.
//!
//! This is the only module that uses chrono.

use std::fmt;

use chrono::{Datelike, NaiveDate};
use kcel_value::Timestamp;
use nom::branch::alt;
use nom::bytes::complete::take_while_m_n;
use nom::character::complete::{char, digit1, one_of};
use nom::combinator::{all_consuming, opt, value, verify};
use nom::error::Error;
use nom::sequence::preceded;
use nom::{IResult, Parser};

const SECONDS_PER_DAY: i64 = 86_400;

/// The Gregorian calendar repeats, weekdays included, every 400 years.
const DAYS_PER_CYCLE: i64 = 146_097;

/// Displays a timestamp as Go's `time.RFC3339Nano` does, in the offset that it carries.
#[derive(Debug, Clone, Copy)]
pub struct Rfc3339(pub Timestamp);

/// What a calendar and a clock show. Months and days count from 1.
#[derive(Debug, Clone, Copy)]
pub struct Civil {
    pub year: i64,
    pub month: u32,
    pub day: u32,
    pub day_of_year: u32,
    pub days_from_sunday: u32,
    pub hour: u32,
    pub minute: u32,
    pub second: u32,
}

impl Civil {
    /// The reading `seconds` after the start of 1970.
    pub fn at(seconds: i64) -> Self {
        let days = seconds.div_euclid(SECONDS_PER_DAY);
        let clock = seconds.rem_euclid(SECONDS_PER_DAY) as u32;
        let date = NaiveDate::from_epoch_days(days.rem_euclid(DAYS_PER_CYCLE) as i32);
        let date = date.unwrap_or_default();
        Self {
            year: i64::from(date.year()) + 400 * days.div_euclid(DAYS_PER_CYCLE),
            month: date.month(),
            day: date.day(),
            day_of_year: date.ordinal(),
            days_from_sunday: date.weekday().num_days_from_sunday(),
            hour: clock / 3600,
            minute: clock / 60 % 60,
            second: clock % 60,
        }
    }
}

impl fmt::Display for Rfc3339 {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write_local_time(f, self.0, 'T')?;
        match self.0.offset {
            0 => f.write_str("Z"),
            offset => write_offset(f, offset, ":"),
        }
    }
}

/// Go's `Time.String`, for a time whose zone has no name but UTC.
pub(super) fn write_time(f: &mut impl fmt::Write, time: Timestamp) -> fmt::Result {
    write_local_time(f, time, ' ')?;
    if time.offset == 0 {
        return f.write_str(" +0000 UTC");
    }
    (0..2).try_for_each(|_| {
        f.write_char(' ')?;
        write_offset(f, time.offset, "")
    })
}

fn write_local_time(f: &mut impl fmt::Write, time: Timestamp, separator: char) -> fmt::Result {
    let Civil { year, month, day, hour, minute, second, .. } =
        Civil::at(time.seconds + i64::from(time.offset));
    write!(f, "{year:04}-{month:02}-{day:02}{separator}{hour:02}:{minute:02}:{second:02}")?;
    write_fraction(f, time.nanos.into(), 9)
}

fn write_offset(f: &mut impl fmt::Write, offset: i32, separator: &str) -> fmt::Result {
    let (sign, minutes) = (if offset < 0 { '-' } else { '+' }, offset.abs() / 60);
    write!(f, "{sign}{:02}{separator}{:02}", minutes / 60, minutes % 60)
}

/// Writes a point and the `digits` decimals in `fraction`, less trailing zeros; nothing for zero.
pub(super) fn write_fraction(
    f: &mut impl fmt::Write,
    mut fraction: u64,
    mut digits: usize,
) -> fmt::Result {
    if fraction == 0 {
        return Ok(());
    }
    while fraction.is_multiple_of(10) {
        fraction /= 10;
        digits -= 1;
    }
    write!(f, ".{fraction:0digits$}")
}

/// `time.Parse(time.RFC3339, text)`.
///
/// Beyond the RFC, Go takes an hour of one digit, a comma before the fraction and offsets up to
/// `24:60`. It refuses leap seconds, and `t` or `z` in lower case.
pub fn parse_rfc3339(text: &str) -> Option<Timestamp> {
    let fraction = opt(preceded(one_of(".,"), digit1)).map(Option::unwrap_or_default);
    let mut grammar = all_consuming((date, preceded(char('T'), clock), fraction, offset));
    let (_, (midnight, clock, fraction, offset)): (_, (_, _, &str, _)) =
        grammar.parse(text).ok()?;
    let nanos = decimal(fraction.bytes().chain(std::iter::repeat(b'0')).take(9));
    Some(Timestamp { seconds: midnight + i64::from(clock) - i64::from(offset), nanos, offset })
}

/// `time.Parse("2006-01-02", text)`: midnight of that day in UTC.
pub fn parse_date(text: &str) -> Option<Timestamp> {
    let (_, seconds) = all_consuming(date).parse(text).ok()?;
    Some(Timestamp { seconds, nanos: 0, offset: 0 })
}

/// Seconds from 1970 to the start of a day.
fn date(input: &str) -> IResult<&str, i64> {
    (number(4, 4, 9999), char('-'), number(2, 2, 12), char('-'), number(2, 2, 31))
        .map_opt(|(year, _, month, _, day)| NaiveDate::from_ymd_opt(year as i32, month, day))
        .map(|date| i64::from(date.to_epoch_days()) * SECONDS_PER_DAY)
        .parse(input)
}

/// Seconds since midnight.
fn clock(input: &str) -> IResult<&str, u32> {
    (number(1, 2, 23), char(':'), number(2, 2, 59), char(':'), number(2, 2, 59))
        .map(|(hour, _, minute, _, second)| hour * 3600 + minute * 60 + second)
        .parse(input)
}

/// Seconds east of UTC.
fn offset(input: &str) -> IResult<&str, i32> {
    let sign = alt((value(1, char('+')), value(-1, char('-'))));
    let numeric = (sign, number(2, 2, 24), char(':'), number(2, 2, 60))
        .map(|(sign, hours, _, minutes)| sign * (hours * 3600 + minutes * 60) as i32);
    alt((value(0, char('Z')), numeric)).parse(input)
}

fn number<'a>(
    fewest_digits: usize,
    most_digits: usize,
    largest: u32,
) -> impl Parser<&'a str, Output = u32, Error = Error<&'a str>> {
    let digits = take_while_m_n(fewest_digits, most_digits, |c: char| c.is_ascii_digit());
    verify(digits.map(|digits: &str| decimal(digits.bytes())), move |&number| number <= largest)
}

fn decimal(digits: impl Iterator<Item = u8>) -> u32 {
    digits.fold(0, |number, digit| number * 10 + u32::from(digit - b'0'))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_and_prints() {
        for (text, printed) in [
            ("0001-01-01T00:00:00Z", "0001-01-01T00:00:00Z"),
            ("2020-02-29T3:04:05,060-00:00", "2020-02-29T03:04:05.06Z"),
            ("1969-12-31T23:59:59.1234567899-00:30", "1969-12-31T23:59:59.123456789-00:30"),
            ("9999-12-31T23:59:59+24:60", "9999-12-31T23:59:59+25:00"),
        ] {
            assert_eq!(Rfc3339(parse_rfc3339(text).unwrap()).to_string(), printed);
        }
        assert_eq!(parse_rfc3339("1970-01-01T01:00:01+01:00").unwrap().seconds, 1);
        assert_eq!(parse_date("1970-01-02").unwrap().seconds, 86_400);
    }

    #[test]
    fn refuses() {
        for text in [
            "2021-02-29T00:00:00Z",
            "2016-12-31T23:59:60Z",
            "2020-01-01t00:00:00Z",
            "2020-01-01 00:00:00Z",
            "2020-01-01T00:00:00z",
            "2020-01-01T00:00:00.Z",
            "2020-01-01T00:00:00+0100",
            "2020-01-01T00:00:00+25:00",
            "2020-01-01T00:00:00",
        ] {
            assert!(parse_rfc3339(text).is_none(), "{text}");
        }
    }
}
