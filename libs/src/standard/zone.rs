//! Time zones, by IANA name or as an offset.

use jiff::tz::{TimeZone, TimeZoneDatabase};

use crate::go;

/// The seconds by which clocks in `zone` are ahead of UTC, `seconds` after the start of 1970.
pub(super) fn offset_at(zone: &str, seconds: i64) -> Result<i64, String> {
    if let Some((hours, minutes)) = zone.split_once(':') {
        return fixed_offset(hours, minutes);
    }
    let instant = jiff::Timestamp::from_second(seconds).unwrap_or(jiff::Timestamp::MAX);
    Ok(load(zone)?.to_offset(instant).seconds().into())
}

/// cel-go's `inTimeZone` takes any two integers, and its arithmetic wraps.
fn fixed_offset(hours: &str, minutes: &str) -> Result<i64, String> {
    let direction = if hours.starts_with('-') { -1 } else { 1 };
    let whole_hours = go::atoi(hours)?.wrapping_mul(60);
    let minutes = whole_hours.wrapping_add(go::atoi(minutes)?.wrapping_mul(direction));
    Ok(minutes.wrapping_mul(60_000_000_000) / 1_000_000_000)
}

/// `time.LoadLocation`.
pub(crate) fn load(name: &str) -> Result<TimeZone, String> {
    // The API server's own zone is UTC, as its image has no other.
    if matches!(name, "" | "UTC" | "Local") {
        return Ok(TimeZone::UTC);
    }
    if name.contains("..") || name.starts_with(['/', '\\']) {
        return Err("time: invalid location name".into());
    }
    // jiff matches names in any case, where Go opens a file of that name.
    let zone = TimeZoneDatabase::bundled().get(name).ok();
    zone.filter(|zone| zone.iana_name() == Some(name))
        .ok_or_else(|| format!("unknown time zone {name}"))
}
