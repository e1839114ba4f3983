//! Keyed hashing that agrees with CEL's `==`, and the set built on it.

use std::hash::{BuildHasher, DefaultHasher, Hash, Hasher, RandomState};
use std::sync::LazyLock;

use ordered_float::OrderedFloat;

use crate::{Arena, ArenaVec, Kind, ListKind, Value, View};

/// SipHash under a key of this process, so that no object can be written to collide.
static KEY: LazyLock<RandomState> = LazyLock::new(RandomState::new);

/// Deeper parts are left out of the hash, which equal values still share.
const HASHED_DEPTH: usize = 32;
/// A value may hold one part many times over, so the work is bounded too.
const HASHED_PARTS: usize = 1 << 20;

/// Up to this many items, comparing each pair beats hashing.
const SCANNED_ITEMS: usize = 12;

pub(crate) fn hash(value: Value<'_>) -> u64 {
    hash_within(value, HASHED_DEPTH, HASHED_PARTS)
}

fn hash_within(value: Value<'_>, depth: usize, parts: usize) -> u64 {
    let mut state = KEY.build_hasher();
    feed(value, &mut state, depth, parts);
    state.finish()
}

fn feed(value: Value<'_>, state: &mut DefaultHasher, depth: usize, parts: usize) {
    let share = |count: usize| if depth == 0 { 0 } else { parts / count.max(1) };
    match value.view() {
        // An int equals a double when it rounds to it.
        View::Int(number) => OrderedFloat(number as f64).hash(state),
        View::Uint(number) => OrderedFloat(number as f64).hash(state),
        View::Double(number) => OrderedFloat(number).hash(state),
        View::Bool(truth) => truth.hash(state),
        View::Duration(nanos) => nanos.hash(state),
        View::Timestamp(at) => (at.seconds, at.nanos).hash(state),
        View::String(text) | View::Type(text) => state.write(text.as_bytes()),
        View::Bytes(bytes) => state.write(bytes),
        View::Opaque(opaque) => (opaque.class.hash)(opaque, state),
        View::Optional(Some(inner)) if depth > 0 => feed(inner, state, depth - 1, parts),
        View::List(list) => {
            state.write_usize(list.items.len());
            let each = share(list.items.len());
            if each > 0 {
                let hashes = list.items.iter().map(|&item| hash_within(item, depth - 1, each));
                match list.kind {
                    ListKind::Plain => hashes.for_each(|hash| state.write_u64(hash)),
                    ListKind::Set | ListKind::Map => {
                        state.write_u64(hashes.fold(0, u64::wrapping_add))
                    }
                }
            }
        }
        View::Map(map) => {
            state.write_usize(map.len());
            let each = share(2 * map.len());
            if each > 0 {
                let of_entry = |(key, value)| {
                    KEY.hash_one((
                        hash_within(key, depth - 1, each),
                        hash_within(value, depth - 1, each),
                    ))
                };
                state.write_u64(map.iter().map(of_entry).fold(0, u64::wrapping_add));
            }
        }
        View::Absent | View::Invalid(_) | View::Null | View::Optional(_) => {}
    }
}

/// An open-addressed table of positions. A bucket holds the top half of a hash above the position
/// plus one; zero is empty.
#[derive(Default)]
pub(crate) struct Index<'a> {
    buckets: &'a mut [u64],
    /// Positions given out, which is at least the number of full buckets.
    len: usize,
}

impl<'a> Index<'a> {
    #[inline]
    pub fn len(&self) -> usize {
        self.len
    }

    #[inline]
    pub fn buckets(&self) -> &[u64] {
        self.buckets
    }

    #[inline]
    pub fn into_buckets(self) -> &'a [u64] {
        self.buckets
    }

    /// Files the next position under `hash`.
    pub fn push(&mut self, hash: u64, arena: &'a Arena) {
        self.len += 1;
        if self.len * 2 > self.buckets.len() {
            let larger =
                arena.bump().alloc_slice_fill_copy((self.len * 4).next_power_of_two().max(64), 0);
            let old = std::mem::replace(&mut self.buckets, larger);
            old.iter().filter(|&&bucket| bucket != 0).for_each(|&bucket| self.place(bucket));
        }
        self.place(hash >> 32 << 32 | self.len as u64);
    }

    fn place(&mut self, bucket: u64) {
        let mask = self.buckets.len() - 1;
        let mut at = (bucket >> 32) as usize & mask;
        while self.buckets[at] != 0 {
            at = (at + 1) & mask;
        }
        self.buckets[at] = bucket;
    }
}

/// The first position filed under `hash` that `matches`.
pub(crate) fn probe(buckets: &[u64], hash: u64, matches: impl Fn(usize) -> bool) -> Option<usize> {
    let mask = buckets.len().checked_sub(1)?;
    let mut at = (hash >> 32) as usize & mask;
    loop {
        let position = (buckets[at] as u32 as usize).checked_sub(1)?;
        if buckets[at] >> 32 == hash >> 32 && matches(position) {
            return Some(position);
        }
        at = (at + 1) & mask;
    }
}

/// Distinct values under CEL's `==`, in order of first appearance, in linear time.
///
/// A plain list and a set of the same items hash apart, so they may be kept as two.
pub struct ValueSet<'a> {
    items: ArenaVec<'a, Value<'a>>,
    index: Index<'a>,
    arena: &'a Arena,
}

impl<'a> ValueSet<'a> {
    #[inline]
    pub fn new(arena: &'a Arena) -> Self {
        Self { items: arena.vec(0), index: Index::default(), arena }
    }

    pub fn of(arena: &'a Arena, items: &[Value<'a>]) -> Self {
        let mut set = Self::new(arena);
        for &item in items {
            set.insert(item);
        }
        set
    }

    /// Where in [`ValueSet::items`] an equal value is.
    #[inline]
    pub fn position(&self, value: Value<'_>) -> Option<usize> {
        if self.index.len() == 0 {
            self.items.iter().position(|item| item.equals(value))
        } else {
            probe(self.index.buckets(), hash(value), |at| self.items[at].equals(value))
        }
    }

    #[inline]
    pub fn contains(&self, value: Value<'_>) -> bool {
        self.position(value).is_some()
    }

    /// Adds `value`, or returns the position of the equal one that is there.
    #[inline]
    pub fn insert(&mut self, value: Value<'a>) -> Option<usize> {
        if self.items.len() >= SCANNED_ITEMS {
            return self.insert_hashed(value);
        }
        let found = self.position(value);
        if found.is_none() {
            self.items.push(value);
        }
        found
    }

    fn insert_hashed(&mut self, value: Value<'a>) -> Option<usize> {
        for at in self.index.len()..self.items.len() {
            self.file(self.items[at], hash(self.items[at]));
        }
        let hash = hash(value);
        let found = probe(self.index.buckets(), hash, |at| self.items[at].equals(value));
        if found.is_none() {
            self.items.push(value);
            self.file(value, hash);
        }
        found
    }

    /// What holds a NaN equals nothing, so it stays out of the table, where all such would collide.
    fn file(&mut self, value: Value<'a>, hash: u64) {
        if value.kind() == Kind::String || value.equals(value) {
            self.index.push(hash, self.arena);
        } else {
            self.index.len += 1;
        }
    }

    #[inline]
    pub fn items(&self) -> &[Value<'a>] {
        &self.items
    }

    pub fn into_list(self) -> Value<'a> {
        Value::list(self.items.into_bump_slice())
    }
}
