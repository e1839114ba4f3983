//! Rust's times, and CEL's.

use std::time::{Duration, SystemTime, UNIX_EPOCH};

use kcel_libs::go;
use kcel_value::{Timestamp, Type, Value};

const NANOS_PER_SECOND: i128 = 1_000_000_000;
const NANOS_PER_DAY: i64 = 86_400 * NANOS_PER_SECOND as i64;

pub fn system_time(at: Timestamp) -> Option<SystemTime> {
    let whole = Duration::from_secs(at.seconds.unsigned_abs());
    let second =
        if at.seconds < 0 { UNIX_EPOCH.checked_sub(whole) } else { UNIX_EPOCH.checked_add(whole) };
    second?.checked_add(Duration::from_nanos(at.nanos.into()))
}

/// `None` if it is negative.
pub fn std_duration(nanos: i64) -> Option<Duration> {
    nanos.try_into().ok().map(Duration::from_nanos)
}

pub(crate) fn timestamp(at: SystemTime) -> Result<Value<'static>, &'static str> {
    since_epoch(match at.duration_since(UNIX_EPOCH) {
        Ok(after) => after.as_nanos() as i128,
        Err(before) => -(before.duration().as_nanos() as i128),
    })
}

fn since_epoch(nanos: i128) -> Result<Value<'static>, &'static str> {
    kcel_libs::within_calendar(Timestamp {
        seconds: nanos.div_euclid(NANOS_PER_SECOND).try_into().unwrap_or(i64::MAX),
        nanos: nanos.rem_euclid(NANOS_PER_SECOND) as u32,
        offset: 0,
    })
}

/// Reads the structs that serde makes of a `Duration` and a `SystemTime`.
pub(crate) fn from_struct(fields: Value<'_>, declared: &Type) -> Option<Value<'static>> {
    let total = |seconds, nanos| {
        let part = |name| fields.field(name)?.as_int().map(i128::from);
        Some(part(seconds)? * NANOS_PER_SECOND + part(nanos)?)
    };
    match declared {
        Type::Duration => total("secs", "nanos")?.try_into().ok().map(Value::duration),
        _ => since_epoch(total("secs_since_epoch", "nanos_since_epoch")?).ok(),
    }
}

/// An ISO 8601 duration such as `P1DT2H`, as JSON Schema and jiff write one, in nanoseconds. Years
/// and months have no fixed length, and are refused.
pub(crate) fn parse_iso(text: &str) -> Option<i64> {
    let (sign, rest) = text.strip_prefix('-').map_or((1, text), |rest| (-1, rest));
    let rest =
        rest.strip_prefix('P').filter(|rest| !rest.is_empty() && !rest.contains(['+', '-']))?;
    let (date, clock) = rest.split_once('T').unwrap_or((rest, "0S"));
    let days: i64 = match date.strip_suffix('W') {
        _ if date.is_empty() => 0,
        Some(weeks) => weeks.parse::<i64>().ok()?.checked_mul(7)?,
        None => date.strip_suffix('D')?.parse().ok()?,
    };
    let clock = go::parse_duration(&clock.to_ascii_lowercase()).ok()?;
    days.checked_mul(NANOS_PER_DAY)?.checked_add(clock).map(|nanos| sign * nanos)
}
