//! A count of the work that Kubernetes' costs leave out.
//!
//! `x in list` on `dyn` costs 1 however long the list is, and a value can hold one part many times
//! over. So whatever walks a value or a long string adds its steps to a counter of the thread, which
//! only goes up, and an evaluation fails once the counter has moved too far. Being the thread's, it
//! adds no parameter to the common paths.

use std::cell::Cell;

use crate::{Kind, Value, text};

/// The steps of one evaluation. A step is about as long as reading eight bytes of a string.
pub const MAX_WORK: u64 = 200_000_000;

/// The steps of comparing or hashing one part of a value.
pub(crate) const PART: u64 = 3;

/// The steps of one comparison or hash: as many parts as memory could hold if none were shared.
const MAX_WALK: u64 = PART * (crate::MAX_MEMORY / size_of::<Value<'_>>()) as u64;

thread_local! {
    static SPENT: Cell<u64> = const { Cell::new(0) };
}

#[inline(always)]
pub fn spend(steps: u64) {
    SPENT.set(SPENT.get().wrapping_add(steps));
}

/// Fails the evaluation under way, for an answer that could not be worked out.
#[cold]
pub fn exhaust() {
    spend(MAX_WORK + 1);
}

/// The steps of reading so many bytes.
#[inline(always)]
pub const fn of_bytes(length: usize) -> u64 {
    length as u64 / 8
}

/// The steps of reading a string or bytes, also inside an opaque value. Anything else has none.
#[inline]
pub fn of_text(value: Value<'_>) -> u64 {
    let bytes =
        |value: Value<'_>| value.as_str().map(str::len).or(value.as_bytes().map(<[_]>::len));
    match value.kind() {
        // A URL's query or a version's prerelease is parsed anew, which is slower than reading.
        Kind::Opaque => match value.as_opaque().and_then(|opaque| bytes(opaque.parts)) {
            Some(length) if length > text::LONG => 2 * length as u64,
            _ => 0,
        },
        _ => bytes(value).map_or(0, of_bytes),
    }
}

/// So many steps from now, on this thread.
#[derive(Clone, Copy, Debug)]
pub struct Allowance {
    deadline: u64,
}

impl Allowance {
    #[inline(always)]
    pub fn new(steps: i64) -> Self {
        Self { deadline: SPENT.get().wrapping_add_signed(steps) }
    }

    #[inline(always)]
    pub fn full() -> Self {
        Self::new(MAX_WORK.cast_signed())
    }

    /// Negative once it is spent.
    #[inline(always)]
    pub fn left(self) -> i64 {
        self.deadline.wrapping_sub(SPENT.get()).cast_signed()
    }

    #[inline(always)]
    pub fn is_spent(self) -> bool {
        self.left() < 0
    }
}

/// The steps of one comparison or hash, which are spent when it ends.
pub(crate) struct Walk {
    taken: u64,
    most: u64,
}

impl Walk {
    #[inline(always)]
    pub fn new() -> Self {
        Self { taken: 0, most: MAX_WALK }
    }

    /// For a map's key. Looking one up does not look at the limit, so it must be short.
    #[inline(always)]
    pub fn of_key() -> Self {
        Self { taken: 0, most: 1 << 16 }
    }

    /// False once it has gone too far.
    #[inline(always)]
    pub fn take(&mut self, steps: u64) -> bool {
        self.taken += steps;
        self.taken <= self.most
    }
}

impl Drop for Walk {
    #[inline(always)]
    fn drop(&mut self) {
        if self.taken > self.most { exhaust() } else { spend(self.taken) }
    }
}
