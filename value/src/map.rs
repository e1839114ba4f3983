//! Maps: one way to read both entries and objects, and the builder for entries.

use std::borrow::Cow;
use std::fmt;

use crate::hashing::{self, Index};
use crate::{Arena, ArenaVec, Kind, LayoutKind, Value, View, escape, text, work};

/// A key and its value.
pub type Entry<'a> = (Value<'a>, Value<'a>);

/// Up to this many entries, a scan beats hashing the key.
const SCANNED_ENTRIES: usize = 24;

#[derive(Clone, Copy)]
pub(crate) struct IndexedEntries<'a> {
    pub entries: &'a [Entry<'a>],
    /// Empty for a small map.
    pub index: &'a [u64],
}

#[inline(always)]
fn has_key(entry: &Entry<'_>, key: &str) -> bool {
    entry.0.as_str().is_some_and(|name| text::same(name.as_bytes(), key.as_bytes()))
}

impl<'a> IndexedEntries<'a> {
    #[inline]
    fn position_of_string(self, key: &str) -> Option<usize> {
        let matches = |entry: &Entry<'_>| has_key(entry, key);
        if self.index.is_empty() {
            return self.entries.iter().position(matches);
        }
        hashing::probe(self.index, hashing::of_key(Value::string(key)), |at| {
            matches(&self.entries[at])
        })
    }

    #[inline]
    fn position(self, key: Value<'_>) -> Option<usize> {
        if let Some(name) = key.as_str() {
            return self.position_of_string(name);
        }
        let matches = |entry: &Entry<'_>| entry.0.is_same_key(key);
        if self.index.is_empty() {
            return self.entries.iter().position(matches);
        }
        hashing::probe(self.index, hashing::of_key(key), |at| matches(&self.entries[at]))
    }

    /// A number also finds the int or uint key that it converts to without loss.
    fn find(self, key: Value<'_>) -> Option<Value<'a>> {
        let whole = || match key.view() {
            View::Int(number) => Some(i128::from(number)),
            View::Uint(number) => Some(i128::from(number)),
            View::Double(number) if number.fract() == 0.0 => Some(number as i128),
            _ => None,
        };
        let position = self.position(key).or_else(|| {
            let whole = whole()?;
            let as_int =
                i64::try_from(whole).ok().and_then(|number| self.position(Value::int(number)));
            as_int.or_else(|| self.position(Value::uint(u64::try_from(whole).ok()?)))
        });
        position.map(|at| self.entries[at].1)
    }
}

/// A map or an object.
///
/// `field`, `iter` and `len` give the JSON: every field under its own name. `get` and `visible`
/// give what a rule sees, which differs for a [`LayoutKind::Typed`] object.
#[derive(Clone, Copy)]
pub struct Map<'a>(Value<'a>);

impl<'a> Value<'a> {
    #[inline(always)]
    pub fn as_map(self) -> Option<Map<'a>> {
        matches!(self.kind(), Kind::Map | Kind::Object).then_some(Map(self))
    }
}

impl<'a> Map<'a> {
    #[inline(always)]
    pub fn as_value(self) -> Value<'a> {
        self.0
    }

    /// An object's names and slots, and the entries of a map or of an object's extras.
    #[inline(always)]
    fn parts(self) -> (&'a [Box<str>], &'a [Value<'a>], IndexedEntries<'a>) {
        let none = IndexedEntries { entries: &[], index: &[] };
        match self.0.as_cells() {
            Some((layout, extras, slots)) => {
                (layout.names(), slots, extras.as_entries().unwrap_or(none))
            }
            None => (&[], &[], self.0.as_entries().unwrap_or(none)),
        }
    }

    /// The entries, if no field sits in a slot.
    #[inline(always)]
    pub fn as_entries(self) -> Option<&'a [Entry<'a>]> {
        self.0.as_entries().map(|map| map.entries)
    }

    #[inline]
    pub fn len(self) -> usize {
        let (_, slots, rest) = self.parts();
        slots.iter().filter(|slot| !slot.is_absent()).count() + rest.entries.len()
    }

    pub fn is_empty(self) -> bool {
        self.len() == 0
    }

    /// Fields in slots come first, then the rest in the order they were added.
    #[inline]
    pub fn iter(self) -> impl Iterator<Item = Entry<'a>> + Clone + use<'a> {
        let (names, slots, rest) = self.parts();
        let filled = names.iter().zip(slots).filter(|(_, slot)| !slot.is_absent());
        filled.map(|(name, &slot)| (Value::string(name), slot)).chain(rest.entries.iter().copied())
    }

    #[inline]
    pub fn field(self, name: &str) -> Option<Value<'a>> {
        if let Some((layout, _, slots)) = self.0.as_cells()
            && let Some(slot) = layout.slot(name)
        {
            return slots.get(slot)?.present();
        }
        let rest = self.parts().2;
        rest.position_of_string(name).map(|at| rest.entries[at].1)
    }

    /// The value under `key` in the JSON, which for a map of entries may be of any type.
    #[inline]
    pub(crate) fn entry(self, key: Value<'_>) -> Option<Value<'a>> {
        match key.as_str() {
            Some(name) if name.len() > text::LONG => self.long_field(name),
            Some(name) => self.field(name),
            None => self.0.as_entries()?.find(key),
        }
    }

    #[cold]
    fn long_field(self, name: &str) -> Option<Value<'a>> {
        work::spend(work::of_bytes(name.len()));
        self.field(name)
    }

    /// Whether a map of entries has `key`, and not just a number that equals it.
    #[inline]
    pub fn has_exact_key(self, key: Value<'_>) -> bool {
        self.0.as_entries().is_some_and(|entries| entries.position(key).is_some())
    }

    #[inline]
    fn is_typed(self) -> bool {
        self.0.as_cells().is_some_and(|(layout, ..)| layout.kind() == LayoutKind::Typed)
    }

    /// `map[key]` in a rule.
    #[inline]
    pub fn get(self, key: Value<'_>) -> Option<Value<'a>> {
        match self.0.as_cells() {
            Some((layout, _, slots)) if layout.kind() == LayoutKind::Typed => slots
                .get(layout.slot_in_rule(key.as_str()?)?)?
                .present()
                .filter(|value| !value.is_null()),
            _ => self.entry(key),
        }
    }

    /// As [`get`](Self::get), quickest in a small map of entries.
    #[inline(always)]
    pub fn get_string(self, key: &str) -> Option<Value<'a>> {
        match self.0.as_entries() {
            Some(IndexedEntries { entries, index: [] }) if key.len() <= text::LONG => {
                for entry in entries {
                    if has_key(entry, key) {
                        return Some(entry.1);
                    }
                }
                None
            }
            _ => self.get(Value::string(key)),
        }
    }

    /// The entries that a macro visits.
    #[inline]
    pub fn visible(self, arena: &'a Arena) -> &'a [Entry<'a>] {
        self.as_entries().unwrap_or_else(|| self.visible_fields(arena))
    }

    fn visible_fields(self, arena: &'a Arena) -> &'a [Entry<'a>] {
        if !self.is_typed() {
            return ArenaVec::from_iter_in(self.iter(), arena.bump()).into_bump_slice();
        }
        let (names, slots, _) = self.parts();
        let mut entries = arena.vec(slots.len());
        for (name, &slot) in names.iter().zip(slots).filter(|(_, slot)| !slot.is_absent()) {
            match escape::escape(name) {
                Some(Cow::Owned(spelt)) => entries.push((arena.string(&spelt), slot)),
                _ => entries.push((Value::string(name), slot)),
            }
        }
        entries.into_bump_slice()
    }
}

impl fmt::Debug for Map<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_map().entries(self.iter()).finish()
    }
}

/// Builds a map in linear time, keeping the order of first insertion.
pub struct MapBuilder<'a> {
    entries: ArenaVec<'a, Entry<'a>>,
    index: Index<'a>,
    arena: &'a Arena,
}

impl<'a> MapBuilder<'a> {
    #[inline]
    pub fn new(arena: &'a Arena) -> Self {
        Self::with_capacity(arena, 0)
    }

    #[inline]
    pub fn with_capacity(arena: &'a Arena, capacity: usize) -> Self {
        Self { entries: arena.vec(capacity), index: Index::default(), arena }
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.entries.len()
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    #[inline]
    fn so_far(&self) -> IndexedEntries<'_> {
        IndexedEntries { entries: &self.entries, index: self.index.buckets() }
    }

    /// Whether a rule would find `key` in the map so far.
    #[inline]
    pub fn contains(&self, key: Value<'_>) -> bool {
        self.so_far().find(key).is_some()
    }

    /// Returns the value that this one replaces.
    #[inline]
    pub fn insert(&mut self, key: Value<'a>, value: Value<'a>) -> Option<Value<'a>> {
        if let Some(at) = self.so_far().position(key) {
            return Some(std::mem::replace(&mut self.entries[at].1, value));
        }
        self.entries.push((key, value));
        if self.entries.len() > SCANNED_ENTRIES {
            self.index_new_entries();
        }
        None
    }

    #[cold]
    fn index_new_entries(&mut self) {
        for (key, _) in &self.entries[self.index.len()..] {
            self.index.push(hashing::of_key(*key), self.arena);
        }
    }

    #[inline]
    pub fn finish(self) -> Value<'a> {
        let (entries, index) = (self.entries.into_bump_slice(), self.index.into_buckets());
        if index.is_empty() {
            Value::small_map(entries)
        } else {
            Value::indexed_map(self.arena.alloc(IndexedEntries { entries, index }))
        }
    }
}

impl Arena {
    /// A map of `entries`, in which the last value for a key wins.
    pub fn map<'a>(&'a self, entries: impl IntoIterator<Item = Entry<'a>>) -> Value<'a> {
        let entries = entries.into_iter();
        let mut map = MapBuilder::with_capacity(self, entries.size_hint().0);
        for (key, value) in entries {
            map.insert(key, value);
        }
        map.finish()
    }
}
