//! Cron schedules as a CronJob has them, with the errors of the parser that Kubernetes uses.

use crate::go;
use crate::standard::zone;

/// A field's least and greatest number, and the names of its numbers from the least on.
struct Field(i64, i64, &'static [&'static str]);

const MONTHS: [&str; 12] =
    ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];
const WEEKDAYS: [&str; 7] = ["sun", "mon", "tue", "wed", "thu", "fri", "sat"];
const FIELDS: [Field; 5] = [
    Field(0, 59, &[]),
    Field(0, 23, &[]),
    Field(1, 31, &[]),
    Field(1, 12, &MONTHS),
    Field(0, 6, &WEEKDAYS),
];
const DESCRIPTORS: [&str; 7] =
    ["@yearly", "@annually", "@monthly", "@weekly", "@daily", "@midnight", "@hourly"];

/// `cron.ParseStandard`, for its verdict.
pub(crate) fn check(schedule: &str) -> Result<(), String> {
    if schedule.is_empty() {
        return Err("empty spec string".into());
    }
    let schedule = without_zone(schedule)?;
    if schedule.starts_with('@') {
        return check_descriptor(schedule);
    }
    let (count, texts) = (schedule.split_whitespace().count(), schedule.split_whitespace());
    if count != FIELDS.len() {
        let texts = Vec::from_iter(texts).join(" ");
        return Err(format!("expected exactly 5 fields, found {count}: [{texts}]"));
    }
    texts.zip(&FIELDS).try_for_each(|(text, field)| {
        text.split(',').filter(|range| !range.is_empty()).try_for_each(|range| field.check(range))
    })
}

fn without_zone(schedule: &str) -> Result<&str, String> {
    let Some(rest) = schedule.strip_prefix("TZ=").or(schedule.strip_prefix("CRON_TZ=")) else {
        return Ok(schedule);
    };
    // `Parser.Parse` panics where no space follows the zone.
    let (name, rest) = rest
        .split_once(' ')
        .ok_or("invalid schedule format: runtime error: slice bounds out of range [:-1]")?;
    zone::load(name).map_err(|error| format!("provided bad location {name}: {error}"))?;
    Ok(rest.trim())
}

fn check_descriptor(text: &str) -> Result<(), String> {
    match text.strip_prefix("@every ").map(go::parse_duration) {
        Some(Ok(_)) => Ok(()),
        Some(Err(error)) => Err(format!("failed to parse duration {text}: {error}")),
        None if DESCRIPTORS.contains(&text) => Ok(()),
        None => Err(format!("unrecognized descriptor: {text}")),
    }
}

impl Field {
    /// `*`, `N` or `N-M`, perhaps with `/STEP`.
    fn check(&self, text: &str) -> Result<(), String> {
        let Self(min, max, _) = *self;
        let refuse = |fault: &str| Err(format!("{fault}: {text}"));
        let (range, step) = text.split_once('/').map_or((text, None), |(a, b)| (a, Some(b)));
        let (first, last) = range.split_once('-').map_or((range, None), |(a, b)| (a, Some(b)));
        // Whatever follows a wildcard's hyphen is never read.
        let is_wildcard = matches!(first, "*" | "?");
        let start = if is_wildcard { min } else { self.value(first)? };
        let end = match last {
            _ if is_wildcard => max,
            Some(last) if last.contains('-') => return refuse("too many hyphens"),
            Some(last) => self.value(last)?,
            None => step.map_or(start, |_| max),
        };
        let step = match step {
            Some(step) if step.contains('/') => return refuse("too many slashes"),
            step => step.map_or(Ok(1), number)?,
        };
        if start < min {
            refuse(&format!("beginning of range ({start}) below minimum ({min})"))
        } else if end > max {
            refuse(&format!("end of range ({end}) above maximum ({max})"))
        } else if start > end {
            refuse(&format!("beginning of range ({start}) beyond end of range ({end})"))
        } else if step == 0 {
            refuse("step of range should be a positive number")
        } else {
            Ok(())
        }
    }

    fn value(&self, text: &str) -> Result<i64, String> {
        let named = (self.0..).zip(self.2).find(|(_, name)| name.eq_ignore_ascii_case(text));
        named.map_or_else(|| number(text), |(value, _)| Ok(value))
    }
}

fn number(text: &str) -> Result<i64, String> {
    match go::atoi(text) {
        Ok(number @ ..0) => Err(format!("negative number ({number}) not allowed: {text}")),
        parsed => parsed.map_err(|error| format!("failed to parse int from {text}: {error}")),
    }
}
