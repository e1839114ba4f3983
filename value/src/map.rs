//! Maps: one way to read both entries and objects, and the builder for entries.

use std::borrow::Cow;
use std::fmt;

use crate::hashing::{self, Index};
use crate::{Arena, ArenaVec, Kind, LayoutKind, Meter, Stop, Value, View, escape, text, work};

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
        hashing::probe(self.index, hashing::of_name(key)).find(|&at| matches(&self.entries[at]))
    }

    #[inline]
    fn position(self, key: Value<'_>, meter: &Meter<'_>) -> Result<Option<usize>, Stop> {
        match key.as_str() {
            Some(name) => read_name(name, meter).map(|()| self.position_of_string(name)),
            None => self.position_of_other(key, meter),
        }
    }

    fn position_of_other(self, key: Value<'_>, meter: &Meter<'_>) -> Result<Option<usize>, Stop> {
        let matches = |at: usize| self.entries[at].0.is_same_key(key, meter);
        if self.index.is_empty() {
            return hashing::first(0..self.entries.len(), matches);
        }
        hashing::first(hashing::probe(self.index, hashing::of_key(key, meter)?), matches)
    }

    /// A number also finds the int or uint key that it converts to without loss.
    fn find(self, key: Value<'_>, meter: &Meter<'_>) -> Result<Option<Value<'a>>, Stop> {
        let whole = || match key.view() {
            View::Int(number) => Some(i128::from(number)),
            View::Uint(number) => Some(i128::from(number)),
            View::Double(number) if number.fract() == 0.0 => Some(number as i128),
            _ => None,
        };
        let mut position = self.position(key, meter)?;
        if let Some(whole) = whole().filter(|_| position.is_none()) {
            let as_int = i64::try_from(whole).map(Value::int);
            for key in as_int.into_iter().chain(u64::try_from(whole).map(Value::uint)) {
                position = position.or(self.position(key, meter)?);
            }
        }
        Ok(position.map(|at| self.entries[at].1))
    }
}

#[inline(always)]
fn read_name(name: &str, meter: &Meter<'_>) -> Result<(), Stop> {
    if name.len() > text::LONG { meter.spend(work::of_bytes(name.len())) } else { Ok(()) }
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
    pub(crate) fn entry(
        self,
        key: Value<'_>,
        meter: &Meter<'_>,
    ) -> Result<Option<Value<'a>>, Stop> {
        match key.as_str() {
            Some(name) => read_name(name, meter).map(|()| self.field(name)),
            None => self.0.as_entries().map_or(Ok(None), |entries| entries.find(key, meter)),
        }
    }

    /// Whether a map of entries has `key`, and not just a number that equals it.
    #[inline]
    pub fn has_exact_key(self, key: Value<'_>, meter: &Meter<'_>) -> Result<bool, Stop> {
        let Some(entries) = self.0.as_entries() else { return Ok(false) };
        Ok(entries.position(key, meter)?.is_some())
    }

    #[inline]
    fn is_typed(self) -> bool {
        self.0.as_cells().is_some_and(|(layout, ..)| layout.kind() == LayoutKind::Typed)
    }

    /// `map[key]` in a rule.
    #[inline]
    pub fn get(self, key: Value<'_>, meter: &Meter<'_>) -> Result<Option<Value<'a>>, Stop> {
        match key.as_str() {
            Some(name) => read_name(name, meter).map(|()| self.get_by_name(name)),
            None => self.entry(key, meter),
        }
    }

    #[inline]
    fn get_by_name(self, name: &str) -> Option<Value<'a>> {
        match self.0.as_cells() {
            Some((layout, _, slots)) if layout.kind() == LayoutKind::Typed => {
                slots.get(layout.slot_in_rule(name)?)?.present().filter(|value| !value.is_null())
            }
            _ => self.field(name),
        }
    }

    /// As [`get`](Self::get), for a key that is a constant or is not [long](text::LONG). It is
    /// quickest in a small map of entries.
    #[inline(always)]
    pub fn get_string(self, key: &str) -> Option<Value<'a>> {
        match self.0.as_entries() {
            Some(IndexedEntries { entries, index: [] }) => {
                for entry in entries {
                    if has_key(entry, key) {
                        return Some(entry.1);
                    }
                }
                None
            }
            _ => self.get_by_name(key),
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
    pub fn contains(&self, key: Value<'_>, meter: &Meter<'_>) -> Result<bool, Stop> {
        Ok(self.so_far().find(key, meter)?.is_some())
    }

    /// Returns the value that this one replaces. The key is a document's, or has been in a map.
    #[inline]
    pub fn insert(&mut self, key: Value<'a>, value: Value<'a>) -> Option<Value<'a>> {
        let position = match key.as_str() {
            Some(name) => self.so_far().position_of_string(name),
            None => self.so_far().position_of_other(key, &Meter::unlimited()).unwrap_or(None),
        };
        self.put(position, key, value)
    }

    /// As [`insert`](Self::insert), for a key that an expression computed.
    #[inline]
    pub fn try_insert(
        &mut self,
        key: Value<'a>,
        value: Value<'a>,
        meter: &Meter<'_>,
    ) -> Result<(), Stop> {
        if matches!(
            key.kind(),
            Kind::List | Kind::Map | Kind::Object | Kind::Optional | Kind::Message
        ) {
            // So that every key can be hashed when the map needs an index.
            hashing::of_key(key, meter)?;
        }
        let position = self.so_far().position(key, meter)?;
        self.put(position, key, value);
        Ok(())
    }

    #[inline(always)]
    fn put(
        &mut self,
        position: Option<usize>,
        key: Value<'a>,
        value: Value<'a>,
    ) -> Option<Value<'a>> {
        if let Some(at) = position {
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
            self.index.push(hashing::of_key(*key, &Meter::unlimited()).unwrap_or(0), self.arena);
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
