//! The parts of timestamps and durations, and their arithmetic.

use kcel_runtime::{Availability, Library, Overload, body};
use kcel_value::Type::{Duration, Int, String, Timestamp};
use kcel_value::Value;

use super::zone;
use crate::go::Civil;

const MILLISECOND: i64 = 1_000_000;
pub(crate) const SECOND: i64 = 1_000 * MILLISECOND;
const MINUTE: i64 = 60 * SECOND;
const HOUR: i64 = 60 * MINUTE;

/// One getter of a timestamp.
struct Getter {
    function: &'static str,
    /// Its name in cel-go's overload ids.
    id: &'static str,
    /// From the calendar and clock, and the nanoseconds.
    read: fn(Civil, u32) -> i64,
    doc: &'static str,
    example: [&'static str; 2],
}

const PARTS: [Getter; 10] = [
    Getter {
        function: "getFullYear",
        id: "year",
        read: |civil, _| civil.year,
        doc: "The year.",
        example: ["timestamp('2024-12-31T23:30:00Z').getFullYear('Europe/Paris')", "2025"],
    },
    Getter {
        function: "getMonth",
        id: "month",
        read: |civil, _| i64::from(civil.month) - 1,
        doc: "The month, from 0 for January.",
        example: ["timestamp('2024-12-31T23:30:00Z').getMonth()", "11"],
    },
    Getter {
        function: "getDayOfYear",
        id: "day_of_year",
        read: |civil, _| i64::from(civil.day_of_year) - 1,
        doc: "The day of the year, from 0.",
        example: ["timestamp('2024-12-31T23:30:00Z').getDayOfYear()", "365"],
    },
    Getter {
        function: "getDayOfMonth",
        id: "day_of_month",
        read: |civil, _| i64::from(civil.day) - 1,
        doc: "The day of the month, from 0.",
        example: ["timestamp('2024-12-31T23:30:00Z').getDayOfMonth()", "30"],
    },
    Getter {
        function: "getDate",
        id: "day_of_month_1_based",
        read: |civil, _| civil.day.into(),
        doc: "The day of the month, from 1.",
        example: ["timestamp('2024-12-31T23:30:00Z').getDate()", "31"],
    },
    Getter {
        function: "getDayOfWeek",
        id: "day_of_week",
        read: |civil, _| civil.days_from_sunday.into(),
        doc: "The day of the week, from 0 for Sunday.",
        example: ["timestamp('2024-12-31T23:30:00Z').getDayOfWeek()", "2"],
    },
    Getter {
        function: "getHours",
        id: "hours",
        read: |civil, _| civil.hour.into(),
        doc: "The hour of the day.",
        example: ["timestamp('2024-12-31T23:30:00Z').getHours('-08:00')", "15"],
    },
    Getter {
        function: "getMinutes",
        id: "minutes",
        read: |civil, _| civil.minute.into(),
        doc: "The minute of the hour.",
        example: ["timestamp('2024-12-31T23:30:00Z').getMinutes('Asia/Kathmandu')", "15"],
    },
    Getter {
        function: "getSeconds",
        id: "seconds",
        read: |civil, _| civil.second.into(),
        doc: "The second of the minute.",
        example: ["timestamp('2024-12-31T23:30:45Z').getSeconds()", "45"],
    },
    Getter {
        function: "getMilliseconds",
        id: "milliseconds",
        read: |_, nanos| i64::from(nanos) / MILLISECOND,
        doc: "The millisecond of the second.",
        example: ["timestamp('2024-12-31T23:30:45.25Z').getMilliseconds()", "250"],
    },
];

pub(crate) fn library() -> Library {
    let total = |function, unit: &str, count: fn(i64) -> i64| {
        Overload::member(function, &["duration_to", unit].join("_"), [Duration], Int)
            .doc(format!("The whole length in {unit}, rounded towards zero."))
            .run(move |call| Ok(Value::int(count(call.duration(0)?))))
    };
    Library::new("Time", Availability::Always)
        .doc(
            "A timestamp's parts are those in UTC, or in the zone given: an IANA name such as \
             `'Europe/Paris'`, or an offset such as `'-08:00'`.",
        )
        .with(PARTS.iter().flat_map(getters))
        .with([
            total("getHours", "hours", |length| in_units(length, HOUR) as i64)
                .example("duration('90m').getHours()", "1"),
            total("getMinutes", "minutes", |length| in_units(length, MINUTE) as i64)
                .example("duration('1h30m').getMinutes()", "90"),
            total("getSeconds", "seconds", |length| in_units(length, SECOND) as i64)
                .example("duration('1m30s').getSeconds()", "90"),
            total("getMilliseconds", "milliseconds", |length| length / MILLISECOND)
                .example("duration('1.5s').getMilliseconds()", "1500"),
        ])
}

fn getters(part: &Getter) -> [Overload; 2] {
    let Getter { function, id, read, doc, example: [example, result] } = *part;
    let get = body(move |call| {
        let time = call.timestamp(0)?;
        let offset = call.arg(1).as_str().map_or(Ok(0), |name| zone::offset_at(name, time.seconds));
        let offset = offset.map_err(|problem| call.fail(problem))?;
        Ok(Value::int(read(Civil::at(time.seconds + offset), time.nanos)))
    });
    [
        Overload::member(function, &format!("timestamp_to_{id}"), [Timestamp], Int),
        Overload::member(function, &format!("timestamp_to_{id}_with_tz"), [Timestamp, String], Int),
    ]
    .map(|overload| overload.doc(doc).example(example, result).body(get.clone()))
}

/// A duration as Go's `Duration.Seconds` and its like give it, whose rounding shows in long ones.
pub(crate) fn in_units(nanoseconds: i64, unit: i64) -> f64 {
    (nanoseconds / unit) as f64 + (nanoseconds % unit) as f64 / unit as f64
}

/// The time as a value, if it is in the years 1 to 9999.
pub fn within_calendar(time: kcel_value::Timestamp) -> Result<Value<'static>, &'static str> {
    const SECONDS: std::ops::RangeInclusive<i64> = -62_135_596_800..=253_402_300_799;
    SECONDS.contains(&time.seconds).then(|| Value::timestamp(time)).ok_or("timestamp overflow")
}

pub(super) fn shift(
    time: kcel_value::Timestamp,
    nanoseconds: i64,
) -> Result<Value<'static>, &'static str> {
    let nanos = i64::from(time.nanos) + nanoseconds % SECOND;
    let seconds = time.seconds + nanoseconds / SECOND + nanos.div_euclid(SECOND);
    within_calendar(kcel_value::Timestamp {
        seconds,
        nanos: nanos.rem_euclid(SECOND) as u32,
        ..time
    })
}

/// The nanoseconds from `start` to `end`, if they fit a duration.
pub(super) fn between(start: kcel_value::Timestamp, end: kcel_value::Timestamp) -> Option<i64> {
    let whole_seconds = (end.seconds - start.seconds).checked_mul(SECOND)?;
    whole_seconds.checked_add(i64::from(end.nanos) - i64::from(start.nanos))
}
