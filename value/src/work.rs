//! A count of the work that Kubernetes' costs leave out.
//!
//! `x in list` on `dyn` costs 1 however long the list is, a value can hold one part many times
//! over, and a schema's `pattern` costs nothing. So whatever an input's size can multiply spends
//! steps on a [`Meter`], which says when to [`Stop`].

use std::cell::Cell;

use crate::{Arena, Kind, MAX_DEPTH, Value, text};

/// The steps of one evaluation. A step is about as long as reading eight bytes of a string.
pub const MAX_WORK: u64 = 200_000_000;

/// The interrupt and the arena's limit are looked at after this many steps: some tens of
/// microseconds.
const STEPS_BETWEEN_CHECKS: i64 = 8192;

/// The steps of comparing or hashing one part of a value.
pub(crate) const PART: u64 = 3;

/// The steps of one comparison or hash: as many parts as memory could hold if none were shared.
const MAX_WALK: u64 = PART * (crate::MAX_MEMORY / size_of::<Value<'_>>()) as u64;

/// The same for a map's key, which is hashed again with no meter when its map grows.
const MAX_KEY_WALK: u64 = 1 << 16;

/// Why work was given up, with no answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stop {
    WorkLimit,
    /// By the caller: through its interrupt, or its [limit](Arena::set_limit) on the arena.
    Interrupted,
}

/// Says true when the caller no longer wants the answer.
pub type Interrupt<'a> = &'a dyn Fn() -> bool;

/// Counts steps against a limit. Once it has said to stop, it always does.
pub struct Meter<'a> {
    /// The steps that are left are these and `after_check`.
    until_check: Cell<i64>,
    after_check: Cell<i64>,
    stop: Cell<Option<Stop>>,
    arena: Option<&'a Arena>,
    interrupt: Option<Interrupt<'a>>,
}

impl<'a> Meter<'a> {
    /// Allows [`MAX_WORK`] steps.
    #[inline(always)]
    pub fn new(arena: &'a Arena, interrupt: Option<Interrupt<'a>>) -> Self {
        Self {
            until_check: Cell::new(STEPS_BETWEEN_CHECKS),
            after_check: Cell::new(MAX_WORK.cast_signed() - STEPS_BETWEEN_CHECKS),
            stop: Cell::new(None),
            arena: Some(arena),
            interrupt,
        }
    }

    /// For work that is linear in a document that has been read.
    #[inline(always)]
    pub fn unlimited() -> Self {
        let (until_check, after_check) = (Cell::new(i64::MAX), Cell::new(0));
        Self { until_check, after_check, stop: Cell::new(None), arena: None, interrupt: None }
    }

    pub fn interrupt(&self) -> Option<Interrupt<'a>> {
        self.interrupt
    }

    #[inline]
    pub fn set_interrupt(&mut self, interrupt: Interrupt<'a>) {
        self.interrupt = Some(interrupt);
    }

    #[inline(always)]
    pub fn spend(&self, steps: u64) -> Result<(), Stop> {
        self.count(steps);
        if self.until_check.get() < 0 { self.check() } else { Ok(()) }
    }

    /// As [`spend`](Self::spend), for work that gives its answer whatever the limit.
    #[inline(always)]
    pub fn count(&self, steps: u64) {
        self.until_check.set(self.until_check.get().wrapping_sub_unsigned(steps));
    }

    /// Looks at the limits and asks the interrupt now.
    #[cold]
    pub fn check(&self) -> Result<(), Stop> {
        if let Some(stop) = self.stop.get() {
            return Err(stop);
        }
        let left = self.steps_left();
        if left < 0 {
            return Err(self.halt(Stop::WorkLimit));
        }
        self.afford(0)?;
        if self.interrupt.is_some_and(|interrupt| interrupt()) {
            return Err(self.halt(Stop::Interrupted));
        }
        self.refill(left);
        Ok(())
    }

    /// Whether the caller has set a [limit](Arena::set_limit) on the arena.
    pub fn has_memory_limit(&self) -> bool {
        self.arena.is_some_and(Arena::has_limit)
    }

    /// Stops unless the arena's limit leaves room for `bytes` more.
    pub fn afford(&self, bytes: usize) -> Result<(), Stop> {
        match self.arena {
            Some(arena) if !arena.has_room(bytes) => Err(self.halt(Stop::Interrupted)),
            _ => Ok(()),
        }
    }

    /// Counts memory outside the arena against the arena's limit.
    pub fn hold(&self, bytes: usize) -> Result<(), Stop> {
        self.arena.inspect(|arena| arena.lower_limit(bytes));
        self.afford(0)
    }

    /// What it has said, if it has said to stop.
    #[inline(always)]
    pub fn stopped(&self) -> Option<Stop> {
        self.stop.get()
    }

    pub fn steps_left(&self) -> i64 {
        self.until_check.get() + self.after_check.get()
    }

    /// Starts again with so many steps.
    pub fn refill(&self, steps: i64) {
        self.until_check.set(steps.min(STEPS_BETWEEN_CHECKS));
        self.after_check.set(steps - self.until_check.get());
        self.stop.set(None);
    }

    /// Has it say `stop` from now on.
    #[cold]
    pub fn halt(&self, stop: Stop) -> Stop {
        self.after_check.set(self.steps_left() + 1);
        self.until_check.set(-1);
        self.stop.set(Some(stop));
        stop
    }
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

/// The steps of finding a value's [size](Value::cost_size), which for a string that is not known
/// to be ASCII means counting its characters.
#[inline]
pub fn of_measuring(mut value: Value<'_>) -> u64 {
    while let Some(Some(inner)) = value.as_optional() {
        value = inner;
    }
    let unmeasured = value.as_str().filter(|_| value.as_ascii().is_none());
    unmeasured.map_or(0, |text| of_bytes(text.len()) / 4)
}

/// One comparison or hash, which has limits of its own.
pub(crate) struct Walk<'m> {
    pub meter: &'m Meter<'m>,
    left: u64,
}

impl<'m> Walk<'m> {
    #[inline(always)]
    pub fn new(meter: &'m Meter<'m>) -> Self {
        Self { meter, left: MAX_WALK }
    }

    #[inline(always)]
    pub fn of_key(meter: &'m Meter<'m>) -> Self {
        Self { meter, left: MAX_KEY_WALK }
    }

    /// Visits a part that lies at `depth`.
    #[inline(always)]
    pub fn enter(&mut self, depth: usize) -> Result<(), Stop> {
        if depth > MAX_DEPTH { Err(Stop::WorkLimit) } else { self.take(PART) }
    }

    #[inline(always)]
    pub fn take(&mut self, steps: u64) -> Result<(), Stop> {
        self.left = self.left.checked_sub(steps).ok_or(Stop::WorkLimit)?;
        self.meter.spend(steps)
    }
}
