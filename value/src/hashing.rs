//! Keyed hashing that agrees with CEL's `==`, and the set built on it.

use std::hash::{BuildHasher, DefaultHasher, Hash, Hasher, RandomState};
use std::sync::LazyLock;

use ordered_float::OrderedFloat;

use crate::work::{self, Meter, Stop, Walk};
use crate::{Arena, ArenaVec, Kind, ListKind, Map, Value, View, text};

/// SipHash under a key of this process, so that no object can be written to collide.
static KEY: LazyLock<RandomState> = LazyLock::new(RandomState::new);

/// Up to this many items, comparing each pair beats hashing.
const SCANNED_ITEMS: usize = 12;

/// It stops at a value that is too large or too deep to hash.
fn hash(value: Value<'_>, meter: &Meter<'_>) -> Result<u64, Stop> {
    within(value, 0, &mut Walk::new(meter))
}

pub(crate) fn of_key(key: Value<'_>, meter: &Meter<'_>) -> Result<u64, Stop> {
    within(key, 0, &mut Walk::of_key(meter))
}

/// The same as [`of_key`] gives for a string.
pub(crate) fn of_name(name: &str) -> u64 {
    KEY.hash_one(name)
}

/// The hash of a part that lies at `depth` in what is being walked.
pub(crate) fn within(value: Value<'_>, depth: usize, walk: &mut Walk<'_>) -> Result<u64, Stop> {
    let mut state = KEY.build_hasher();
    feed(value, &mut state, depth, walk)?;
    Ok(state.finish())
}

/// Every part counts, since values that differed only in a part left out would all collide.
fn feed(
    value: Value<'_>,
    state: &mut DefaultHasher,
    depth: usize,
    walk: &mut Walk<'_>,
) -> Result<(), Stop> {
    walk.enter(depth)?;
    // Memory bounds one string, so it never makes a walk too long.
    let steps = work::of_text(value);
    (if depth == 0 { walk.meter.spend(steps) } else { walk.take(steps) })?;
    match feed_own(value, state, depth) {
        Children::InOrder(items) => {
            for &item in items {
                feed(item, state, depth + 1, walk)?;
            }
        }
        Children::Inner(inner) => feed(inner, state, depth + 1, walk)?,
        Children::Set(items) => {
            state.write_u64(in_any_order(items.iter().map(|&item| [item]), depth, walk)?);
        }
        Children::Map(map) => {
            state.write_u64(in_any_order::<2>(map.iter().map(Into::into), depth, walk)?)
        }
        Children::Fields => state.write_u64(of_fields(value, depth, walk)?),
    }
    Ok(())
}

enum Children<'a> {
    InOrder(&'a [Value<'a>]),
    Inner(Value<'a>),
    Set(&'a [Value<'a>]),
    Map(Map<'a>),
    Fields,
}

#[inline(never)]
fn of_fields(message: Value<'_>, depth: usize, walk: &mut Walk<'_>) -> Result<u64, Stop> {
    let Some(message) = message.as_message() else { return Ok(0) };
    walk.take(message.slots.len() as u64 + work::of_bytes(message.unknown_fields().len()))?;
    let own = KEY.hash_one((message.class.name(), message.unknown_fields()));
    Ok(own ^ in_any_order::<2>(message.entries().map(Into::into), depth, walk)?)
}

/// All but the parts. It is apart from [`feed`], which recurses, to spare the stack.
fn feed_own<'a>(value: Value<'a>, state: &mut DefaultHasher, depth: usize) -> Children<'a> {
    if depth > 0 {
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
            return inner.map_or(Children::InOrder(&[]), Children::Inner);
        }
        View::List(list) if list.kind == ListKind::Plain => {
            state.write_usize(list.items.len());
            return Children::InOrder(list.items);
        }
        View::List(list) => return Children::Set(list.items),
        View::Map(map) => return Children::Map(map),
        View::Message => return Children::Fields,
        View::Absent | View::Invalid(_) | View::Null => {}
    }
    Children::InOrder(&[])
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
    walk: &mut Walk<'_>,
) -> Result<u64, Stop> {
    let mut sum = 0u64;
    for group in groups {
        let mut state = KEY.build_hasher();
        for part in group {
            feed(part, &mut state, depth + 1, walk)?;
        }
        sum = sum.wrapping_add(state.finish());
    }
    Ok(sum)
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

/// The positions filed under `hash`, and perhaps a few others.
#[inline]
pub(crate) fn probe(buckets: &[u64], hash: u64) -> impl Iterator<Item = usize> {
    let (mask, mut at) = (buckets.len().wrapping_sub(1), (hash >> 32) as usize);
    std::iter::from_fn(move || {
        loop {
            let bucket = *buckets.get(at & mask)?;
            let position = (bucket as u32 as usize).checked_sub(1)?;
            at = at.wrapping_add(1);
            if bucket >> 32 == hash >> 32 {
                return Some(position);
            }
        }
    })
}

/// The first position that passes a test that can stop.
#[inline(always)]
pub(crate) fn first(
    positions: impl Iterator<Item = usize>,
    passes: impl Fn(usize) -> Result<bool, Stop>,
) -> Result<Option<usize>, Stop> {
    for position in positions {
        if passes(position)? {
            return Ok(Some(position));
        }
    }
    Ok(None)
}

/// Distinct values under CEL's `==`, in order of first appearance, in linear time.
///
/// A plain list and a set of the same items hash apart, so they may be kept as two.
///
/// The methods that take no meter are for parts of documents, whose size bounds the work.
pub struct ValueSet<'a> {
    items: ArenaVec<'a, Value<'a>>,
    index: Index<'a>,
    arena: &'a Arena,
}

#[inline(always)]
fn position_of_text(items: &[Value<'_>], text: &str) -> Option<usize> {
    let is_same = |item: &str| text::same(item.as_bytes(), text.as_bytes());
    items.iter().position(|item| item.as_str().is_some_and(is_same))
}

impl<'a> ValueSet<'a> {
    #[inline]
    pub fn new(arena: &'a Arena) -> Self {
        Self { items: arena.vec(0), index: Index::default(), arena }
    }

    /// With room for so many items, as far as they are only scanned.
    #[inline]
    pub fn with_capacity(arena: &'a Arena, items: usize) -> Self {
        Self { items: arena.vec(items.min(SCANNED_ITEMS)), ..Self::new(arena) }
    }

    pub fn of(arena: &'a Arena, items: &[Value<'a>]) -> Self {
        let mut set = Self::new(arena);
        for &item in items {
            set.insert(item);
        }
        set
    }

    /// Whether these are sure to be distinct, since they are a few ints or short strings that differ.
    pub fn are_plainly_distinct(items: &[Value<'_>]) -> bool {
        let is_new = |(at, item): (usize, &Value<'_>)| {
            let earlier = &items[..at];
            match item.as_str().filter(|text| text.len() <= text::LONG) {
                Some(text) => position_of_text(earlier, text).is_none(),
                None => item
                    .as_int()
                    .is_some_and(|int| earlier.iter().all(|it| it.as_int() != Some(int))),
            }
        };
        items.len() <= SCANNED_ITEMS && items.iter().enumerate().all(is_new)
    }

    /// Where in [`ValueSet::items`] an equal value is.
    #[inline]
    pub fn position(&self, value: Value<'_>) -> Option<usize> {
        self.try_position(value, &Meter::unlimited()).unwrap_or(None)
    }

    #[inline]
    pub fn try_position(&self, value: Value<'_>, meter: &Meter<'_>) -> Result<Option<usize>, Stop> {
        let is_equal = |at: usize| self.items[at].try_equals(value, meter);
        match self.index.len() {
            0 => first(0..self.items.len(), is_equal),
            _ => first(probe(self.index.buckets(), hash(value, meter)?), is_equal),
        }
    }

    /// Adds `value`, or returns the position of the equal one that is there.
    #[inline]
    pub fn insert(&mut self, value: Value<'a>) -> Option<usize> {
        self.try_insert(value, &Meter::unlimited()).unwrap_or(None)
    }

    #[inline]
    pub fn try_insert(
        &mut self,
        value: Value<'a>,
        meter: &Meter<'_>,
    ) -> Result<Option<usize>, Stop> {
        if self.items.len() >= SCANNED_ITEMS {
            return self.insert_hashed(value, meter);
        }
        let found = match value.as_str().filter(|text| text.len() <= text::LONG) {
            Some(text) => position_of_text(&self.items, text),
            None => first(0..self.items.len(), |at| {
                match self.items[at].as_int().zip(value.as_int()) {
                    Some((item, number)) => Ok(item == number),
                    None => self.items[at].try_equals(value, meter),
                }
            })?,
        };
        if found.is_none() {
            self.items.push(value);
        }
        Ok(found)
    }

    fn insert_hashed(
        &mut self,
        value: Value<'a>,
        meter: &Meter<'_>,
    ) -> Result<Option<usize>, Stop> {
        for at in self.index.len()..self.items.len() {
            self.file(self.items[at], hash(self.items[at], meter)?, meter)?;
        }
        let hash = hash(value, meter)?;
        let alike = probe(self.index.buckets(), hash);
        let found = first(alike, |at| self.items[at].try_equals(value, meter))?;
        if found.is_none() {
            self.items.push(value);
            self.file(value, hash, meter)?;
        }
        Ok(found)
    }

    /// What holds a NaN equals nothing, so it stays out of the table, where all such would collide.
    fn file(&mut self, value: Value<'a>, hash: u64, meter: &Meter<'_>) -> Result<(), Stop> {
        if value.kind() == Kind::String || value.try_equals(value, meter)? {
            self.index.push(hash, self.arena);
        } else {
            self.index.len += 1;
        }
        Ok(())
    }

    #[inline]
    pub fn items(&self) -> &[Value<'a>] {
        &self.items
    }

    pub fn into_list(self) -> Value<'a> {
        Value::list(self.items.into_bump_slice())
    }
}
