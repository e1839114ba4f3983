//! Keyed hashing that agrees with CEL's `==`, and the set built on it.

use std::hash::{BuildHasher, DefaultHasher, Hash, Hasher, RandomState};
use std::sync::LazyLock;

use ordered_float::OrderedFloat;

use crate::work::{self, Walk};
use crate::{Arena, ArenaVec, Kind, ListKind, MAX_DEPTH, Map, Value, View};

/// SipHash under a key of this process, so that no object can be written to collide.
static KEY: LazyLock<RandomState> = LazyLock::new(RandomState::new);

/// Up to this many items, comparing each pair beats hashing.
const SCANNED_ITEMS: usize = 12;

/// A value that is too large or too deep to hash [exhausts](work::exhaust) the evaluation.
fn hash(value: Value<'_>) -> u64 {
    within(value, 0, &mut Walk::new())
}

pub(crate) fn of_key(key: Value<'_>) -> u64 {
    within(key, 0, &mut Walk::of_key())
}

/// The hash of a part that lies at `depth` in what is being walked.
pub(crate) fn within(value: Value<'_>, depth: usize, walk: &mut Walk) -> u64 {
    let mut state = KEY.build_hasher();
    feed(value, &mut state, depth, walk);
    state.finish()
}

/// Every part counts, since values that differed only in a part left out would all collide.
fn feed(value: Value<'_>, state: &mut DefaultHasher, depth: usize, walk: &mut Walk) -> Option<()> {
    walk.take(if depth > MAX_DEPTH { work::MAX_WORK } else { work::PART }).then_some(())?;
    match feed_own(value, state, depth, walk) {
        Parts::InOrder(items) => {
            for &item in items {
                feed(item, state, depth + 1, walk)?;
            }
        }
        Parts::Inner(inner) => feed(inner, state, depth + 1, walk)?,
        Parts::Set(items) => {
            state.write_u64(in_any_order(items.iter().map(|&item| [item]), depth, walk)?);
        }
        Parts::Map(map) => {
            state.write_u64(in_any_order::<2>(map.iter().map(Into::into), depth, walk)?)
        }
    }
    Some(())
}

enum Parts<'a> {
    InOrder(&'a [Value<'a>]),
    Inner(Value<'a>),
    Set(&'a [Value<'a>]),
    Map(Map<'a>),
}

/// All but the parts. It is apart from [`feed`], which recurses, to spare the stack.
fn feed_own<'a>(
    value: Value<'a>,
    state: &mut DefaultHasher,
    depth: usize,
    walk: &mut Walk,
) -> Parts<'a> {
    if depth == 0 {
        // Memory bounds one string, so it never makes a walk too long.
        work::spend(work::of_text(value));
    } else {
        walk.take(work::of_text(value));
        state.write_u8(class(value));
    }
    match value.view() {
        // An int equals a double when it rounds to it.
        View::Int(number) => OrderedFloat(number as f64).hash(state),
        View::Uint(number) => OrderedFloat(number as f64).hash(state),
        View::Double(number) => OrderedFloat(number).hash(state),
        View::Bool(truth) => truth.hash(state),
        View::Duration(nanos) => nanos.hash(state),
        View::Timestamp(at) => (at.seconds, at.nanos).hash(state),
        View::String(text) | View::Type(text) => text.hash(state),
        View::Bytes(bytes) => bytes.hash(state),
        View::Opaque(opaque) => (opaque.class.hash)(opaque, state),
        View::Optional(inner) => {
            inner.is_some().hash(state);
            return inner.map_or(Parts::InOrder(&[]), Parts::Inner);
        }
        View::List(list) if list.kind == ListKind::Plain => {
            state.write_usize(list.items.len());
            return Parts::InOrder(list.items);
        }
        View::List(list) => return Parts::Set(list.items),
        View::Map(map) => return Parts::Map(map),
        View::Absent | View::Invalid(_) | View::Null => {}
    }
    Parts::InOrder(&[])
}

/// Values that can be equal are of one class. It keeps `[null, '']` apart from `['', null]`.
fn class(value: Value<'_>) -> u8 {
    (match value.kind() {
        Kind::Uint | Kind::Double => Kind::Int,
        Kind::Object => Kind::Map,
        kind => kind,
    }) as u8
}

fn in_any_order<'a, const N: usize>(
    groups: impl Iterator<Item = [Value<'a>; N]>,
    depth: usize,
    walk: &mut Walk,
) -> Option<u64> {
    let mut sum = 0u64;
    for group in groups {
        let mut state = KEY.build_hasher();
        for part in group {
            feed(part, &mut state, depth + 1, walk)?;
        }
        sum = sum.wrapping_add(state.finish());
    }
    Some(sum)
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
/// A plain list and a set of the same items hash apart, so they may be kept as two. Values that are
/// too large to compare are kept as two as well, and [exhaust](work::exhaust) the evaluation.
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
