//! The limit on one object's errors. Two bytes of a list can make an error, and each error repeats
//! its path and perhaps a long `enum`.

use serde_json::Value as Json;

use crate::cause::{Cause, Reason, Shown};
use crate::path::Path;
use crate::verdict::Note;
use crate::wording::marshal;

pub const MAX_ERROR_BYTES: usize = 64 << 20;
/// What an error takes beside its texts.
pub const BYTES_AN_ERROR: usize = 512;
const TOO_MANY: &str = "further errors are not listed: they would pass the limit of 64 MiB";

/// A list of errors or notes that stops growing at the limit. It keeps no count, but takes all of
/// them to be as large as the last.
pub trait Crowded<T> {
    fn is_full(&self) -> bool;

    /// Does nothing if the list is full.
    fn add(&mut self, item: T);
}

fn is_past_limit(count: usize, bytes_each: usize) -> bool {
    count.saturating_mul(BYTES_AN_ERROR + bytes_each) > MAX_ERROR_BYTES
}

impl Crowded<Cause> for Vec<Cause> {
    fn is_full(&self) -> bool {
        self.last().is_some_and(|last| last.detail == TOO_MANY)
    }

    fn add(&mut self, cause: Cause) {
        if self.is_full() {
            return;
        }
        let value = match &cause.value {
            Shown::Nothing => 0,
            Shown::Verbatim(text) | Shown::Json(Json::String(text)) => text.len(),
            Shown::Json(value) => marshal(value).len(),
        };
        let is_last = is_past_limit(self.len(), 2 * cause.field.len() + cause.detail.len() + value);
        self.push(cause);
        if is_last {
            self.push(Cause::new(Reason::TooMany, Path::root(), Shown::Nothing, TOO_MANY));
        }
    }
}

/// Only a few thousand characters of warnings are ever shown, so the rest go without a word.
impl Crowded<Note> for Vec<Note> {
    fn is_full(&self) -> bool {
        self.last().is_some_and(|last| is_past_limit(self.len(), 2 * last.text.len()))
    }

    fn add(&mut self, note: Note) {
        if !self.is_full() {
            self.push(note);
        }
    }
}
