//! The memory that values point into.

use bumpalo::Bump;

use crate::{MAX_MEMORY, Value};

/// A growable vector in an [`Arena`]. `into_bump_slice` ends the building.
pub type ArenaVec<'a, T> = bumpalo::collections::Vec<'a, T>;
/// A growable string in an [`Arena`]. `into_bump_str` ends the building.
pub type ArenaString<'a> = bumpalo::collections::String<'a>;

/// An arena that has grown past this gives its memory back, so one huge object is not paid for
/// ever after.
const KEPT_BYTES: usize = 8 << 20;

/// Holds the values of one object or evaluation. It runs no destructors and belongs to one thread.
#[derive(Debug, Default)]
pub struct Arena(Bump);

impl Arena {
    pub fn new() -> Self {
        Self::default()
    }

    /// Drops every value and keeps the memory for the next ones.
    #[inline]
    pub fn reset(&mut self) {
        if self.0.chunk_capacity() != self.0.allocated_bytes() {
            self.reset_used();
        }
    }

    /// Gives the memory of a huge object back at once, where [`reset`](Self::reset) would later.
    #[inline(always)]
    pub fn release_if_large(&mut self) {
        if self.0.allocated_bytes() > KEPT_BYTES {
            self.reset_used();
        }
    }

    #[inline(never)]
    fn reset_used(&mut self) {
        if self.0.allocated_bytes() <= KEPT_BYTES { self.0.reset() } else { self.0 = Bump::new() }
    }

    #[inline]
    pub fn bump(&self) -> &Bump {
        &self.0
    }

    /// Whether it holds more than the memory limit.
    #[inline(always)]
    pub fn is_overfull(&self) -> bool {
        let held = self.0.allocated_bytes();
        held > MAX_MEMORY && held - self.0.chunk_capacity() > MAX_MEMORY
    }

    #[inline]
    pub fn alloc<T: Copy>(&self, item: T) -> &T {
        self.0.alloc(item)
    }

    #[inline]
    pub fn str(&self, text: &str) -> &str {
        self.0.alloc_str(text)
    }

    #[inline]
    pub fn slice<T: Copy>(&self, items: &[T]) -> &[T] {
        self.0.alloc_slice_copy(items)
    }

    #[inline]
    pub fn vec<T>(&self, capacity: usize) -> ArenaVec<'_, T> {
        ArenaVec::with_capacity_in(capacity, &self.0)
    }

    #[inline]
    pub fn string_builder(&self, capacity: usize) -> ArenaString<'_> {
        ArenaString::with_capacity_in(capacity, &self.0)
    }

    /// A string value holding a copy of `text`.
    #[inline]
    pub fn string(&self, text: &str) -> Value<'_> {
        Value::string(self.str(text))
    }

    /// A plain list of `items`.
    #[inline]
    pub fn list<'a>(&'a self, items: impl IntoIterator<Item = Value<'a>>) -> Value<'a> {
        Value::list(ArenaVec::from_iter_in(items, &self.0).into_bump_slice())
    }

    /// `optional.of(value)` or `optional.none()`.
    #[inline]
    pub fn optional<'a>(&'a self, value: Option<Value<'a>>) -> Value<'a> {
        value.map_or(Value::NONE, |value| Value::some(self.alloc(value)))
    }
}
