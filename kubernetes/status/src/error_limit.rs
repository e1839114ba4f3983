//! The limit on one object's errors. Two bytes of a list can make an error, and each error repeats
//! its path and perhaps a long `enum`.

use kcel_value::{Meter, Stop};
use serde_json::Value as Json;

use crate::cause::{Cause, Kind, Reason, Shown};
use crate::finding::Finding;
use crate::path::Path;
use crate::wording::{BYTES_A_JSON_OBJECT, BYTES_A_JSON_VALUE};

const MAX_ERROR_BYTES: usize = 64 << 20;
/// Where the caller limits memory, as a webhook does. It is more than a reply holds.
const FEW_ERROR_BYTES: usize = 2 << 20;
/// What an error takes beside its texts.
pub const BYTES_AN_ERROR: usize = 512;
const LEFT_OUT: &str = "further errors are not listed: they would pass";
/// An error is copied as it is worded for the caller and for people.
pub const COPIES_OF_AN_ERROR: usize = 3;

/// A list of errors or notes that stops growing at the limit. It keeps no count, but takes all of
/// them to be as large as the last.
pub trait BoundedList<T> {
    fn is_full(&self) -> bool;

    /// Counts the work of having built the item, and keeps it unless the list is full.
    fn add(&mut self, item: T, meter: &Meter<'_>);
}

/// `bytes` are those of its texts.
fn charge(bytes: usize, is_kept: bool, meter: &Meter<'_>) -> Result<(), Stop> {
    meter.spend((BYTES_AN_ERROR + bytes) as u64 / 4)?;
    meter.hold(if is_kept { COPIES_OF_AN_ERROR * (BYTES_AN_ERROR + bytes) } else { 0 })
}

fn bytes_of(value: &Json) -> usize {
    let member =
        |(name, value): (&String, _)| name.len() + 2 * BYTES_A_JSON_VALUE + bytes_of(value);
    match value {
        Json::String(text) => text.len(),
        Json::Array(items) => items.iter().map(|item| BYTES_A_JSON_VALUE + bytes_of(item)).sum(),
        Json::Object(members) => BYTES_A_JSON_OBJECT + members.iter().map(member).sum::<usize>(),
        _ => 0,
    }
}

pub fn max_error_bytes(meter: &Meter<'_>) -> usize {
    if meter.has_memory_limit() { FEW_ERROR_BYTES } else { MAX_ERROR_BYTES }
}

fn is_past_limit(count: usize, bytes_each: usize, limit: usize) -> bool {
    count.saturating_mul(BYTES_AN_ERROR + bytes_each) > limit
}

impl BoundedList<Cause> for Vec<Cause> {
    fn is_full(&self) -> bool {
        self.last().is_some_and(|last| last.kind == Kind::Truncated)
    }

    /// A meter that says to stop makes the list full.
    fn add(&mut self, cause: Cause, meter: &Meter<'_>) {
        if self.is_full() {
            return;
        }
        let value = match &cause.value {
            Shown::Nothing => 0,
            Shown::Verbatim(text) => text.len(),
            Shown::Json(value) => bytes_of(value),
        };
        let bytes = 2 * cause.field.len() + cause.detail.len() + value;
        let most = max_error_bytes(meter);
        let limit = match charge(bytes, true, meter) {
            Err(_) => Some("the work limit".to_owned()),
            Ok(()) => is_past_limit(self.len(), bytes, most)
                .then(|| format!("the limit of {} MiB", most >> 20)),
        };
        self.push(cause);
        if let Some(limit) = limit {
            self.push(
                Cause::new(
                    Reason::TooMany,
                    Path::root(),
                    Shown::Nothing,
                    format!("{LEFT_OUT} {limit}"),
                )
                .of_kind(Kind::Truncated),
            );
        }
    }
}

/// Only a few thousand characters of warnings are ever shown, so the rest go without a word.
impl BoundedList<Finding> for Vec<Finding> {
    fn is_full(&self) -> bool {
        self.last()
            .is_some_and(|last| is_past_limit(self.len(), 2 * last.text.len(), MAX_ERROR_BYTES))
    }

    fn add(&mut self, note: Finding, meter: &Meter<'_>) {
        let bytes = 2 * note.text.len();
        let is_kept = !is_past_limit(
            self.len(),
            self.last().map_or(0, |last| 2 * last.text.len()),
            max_error_bytes(meter),
        );
        if charge(bytes, is_kept, meter).is_ok() && is_kept {
            self.push(note);
        }
    }
}
