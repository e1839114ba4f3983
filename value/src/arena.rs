//! The memory that values point into.

use std::cell::{Cell, OnceCell};

use bumpalo::Bump;

use crate::opaque::Owners;
use crate::{Interrupt, MAX_MEMORY, Meter, Value};

/// A growable vector in an [`Arena`]. `into_bump_slice` ends the building.
pub type ArenaVec<'a, T> = bumpalo::collections::Vec<'a, T>;
/// A growable string in an [`Arena`]. `into_bump_str` ends the building.
pub type ArenaString<'a> = bumpalo::collections::String<'a>;

/// An arena that has grown past this gives its memory back, so one huge object is not paid for
/// ever after.
const KEPT_BYTES: usize = 8 << 20;

/// Holds the values of one object or evaluation. It belongs to one thread, and drops nothing but the
/// data of [owned](Self::owned_opaque) opaque values.
#[derive(Debug)]
pub struct Arena {
    bump: Bump,
    /// The caller's limit, less what is held outside the arena.
    limit: Cell<u64>,
    /// The lower of that and [`MAX_MEMORY`].
    overfull_past: Cell<usize>,
    has_limit: bool,
    has_met_limit: Cell<bool>,
    pub(crate) owners: OnceCell<Box<Owners>>,
}

impl Default for Arena {
    fn default() -> Self {
        Self::new()
    }
}

impl Arena {
    pub fn new() -> Self {
        let (limit, overfull_past) = (Cell::new(u64::MAX), Cell::new(MAX_MEMORY));
        Self {
            bump: Bump::new(),
            limit,
            overfull_past,
            has_limit: false,
            has_met_limit: Cell::new(false),
            owners: OnceCell::new(),
        }
    }

    /// Limits all that is decoded and evaluated in it together, where [`MAX_MEMORY`] is for each
    /// stage. Work that would pass the limit is [interrupted](crate::Stop::Interrupted).
    #[inline]
    pub fn set_limit(&mut self, bytes: Option<usize>) {
        self.limit.set(bytes.map_or(u64::MAX, |bytes| bytes as u64));
        self.has_limit = bytes.is_some();
        self.has_met_limit.set(false);
        self.lower_limit(0);
    }

    pub(crate) fn has_limit(&self) -> bool {
        self.has_limit
    }

    /// Whether anything was given up for that limit. If so, no result is to be trusted.
    #[inline]
    pub fn has_met_limit(&self) -> bool {
        self.has_met_limit.get()
    }

    #[inline]
    pub(crate) fn lower_limit(&self, bytes: usize) {
        self.limit.set(self.limit.get().saturating_sub(bytes as u64));
        self.overfull_past.set(self.limit.get().min(MAX_MEMORY as u64) as usize);
    }

    pub(crate) fn has_room(&self, bytes: usize) -> bool {
        let has_room = self.used().saturating_add(bytes) as u64 <= self.limit.get();
        self.has_met_limit.set(self.has_met_limit.get() || !has_room);
        has_room
    }

    fn used(&self) -> usize {
        self.bump.allocated_bytes() - self.bump.chunk_capacity()
    }

    /// Drops every value and keeps the memory for the next ones.
    #[inline]
    pub fn reset(&mut self) {
        if self.bump.chunk_capacity() != self.bump.allocated_bytes() {
            self.reset_used();
        }
    }

    /// Gives the memory of a huge object back at once, where [`reset`](Self::reset) would later.
    #[inline(always)]
    pub fn release_if_large(&mut self) {
        if self.bump.allocated_bytes() > KEPT_BYTES {
            self.reset_used();
        }
    }

    #[inline(never)]
    fn reset_used(&mut self) {
        self.owners.take();
        if self.bump.allocated_bytes() <= KEPT_BYTES {
            self.bump.reset()
        } else {
            self.bump = Bump::new()
        }
    }

    #[inline]
    pub fn bump(&self) -> &Bump {
        &self.bump
    }

    /// Whether it holds more than [`MAX_MEMORY`], or than its own limit.
    #[inline(always)]
    pub fn is_overfull(&self) -> bool {
        self.bump.allocated_bytes() > self.overfull_past.get() && self.uses_too_much()
    }

    #[cold]
    fn uses_too_much(&self) -> bool {
        !self.has_room(0) || self.used() > MAX_MEMORY
    }

    /// A meter that lasts as long as the values do.
    #[inline]
    pub fn meter<'a>(&'a self, interrupt: Option<Interrupt<'a>>) -> &'a Meter<'a> {
        self.bump.alloc(Meter::new(self, interrupt))
    }

    #[inline]
    pub fn alloc<T: Copy>(&self, item: T) -> &T {
        self.bump.alloc(item)
    }

    #[inline]
    pub fn str(&self, text: &str) -> &str {
        self.bump.alloc_str(text)
    }

    #[inline]
    pub fn slice<T: Copy>(&self, items: &[T]) -> &[T] {
        self.bump.alloc_slice_copy(items)
    }

    #[inline]
    pub fn vec<T>(&self, capacity: usize) -> ArenaVec<'_, T> {
        match capacity {
            0 => ArenaVec::new_in(&self.bump),
            _ => ArenaVec::with_capacity_in(capacity, &self.bump),
        }
    }

    #[inline]
    pub fn string_builder(&self, capacity: usize) -> ArenaString<'_> {
        ArenaString::with_capacity_in(capacity, &self.bump)
    }

    /// A string value holding a copy of `text`.
    #[inline]
    pub fn string(&self, text: &str) -> Value<'_> {
        Value::string(self.str(text))
    }

    /// A plain list of `items`.
    #[inline]
    pub fn list<'a>(&'a self, items: impl IntoIterator<Item = Value<'a>>) -> Value<'a> {
        Value::list(ArenaVec::from_iter_in(items, &self.bump).into_bump_slice())
    }

    /// `optional.of(value)` or `optional.none()`.
    #[inline]
    pub fn optional<'a>(&'a self, value: Option<Value<'a>>) -> Value<'a> {
        value.map_or(Value::NONE, |value| Value::some(self.alloc(value)))
    }
}
