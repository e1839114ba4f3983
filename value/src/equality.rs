//! CEL's `==`, and the order of numbers.

use std::cmp::Ordering;

use crate::work::{self, Walk};
use crate::{Kind, List, ListKind, MAX_DEPTH, Map, Value, View, hashing, text};

/// The answer of `==`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Equality<'a> {
    Equal,
    Different,
    /// An opaque value met one of another type: "no such overload".
    Undefined,
    /// The comparison fails with this message.
    Invalid(&'a str),
}

impl From<bool> for Equality<'_> {
    #[inline(always)]
    fn from(equal: bool) -> Self {
        if equal { Self::Equal } else { Self::Different }
    }
}

/// Up to this many items, a set or map list is compared pair by pair, which allocates nothing.
const SCANNED_ITEMS: usize = 32;

/// The evaluation fails with the work limit, so no rule sees this.
const TOO_LARGE: &str = "values are too large or too deep to compare";

impl<'a> Value<'a> {
    /// Whether `self == other` is true.
    #[inline]
    pub fn equals(self, other: Value<'_>) -> bool {
        match (self.as_str(), other.as_str()) {
            (Some(left), Some(right)) => text::same(left.as_bytes(), right.as_bytes()),
            _ => self.equality(other) == Equality::Equal,
        }
    }

    /// `self == other`. As on the server, only the left side decides whether order matters.
    ///
    /// Values that are too large or too deep to compare [exhaust](work::exhaust) the evaluation.
    pub fn equality(self, other: Value<'a>) -> Equality<'a> {
        Comparison(Walk::new()).values(self, other, 0)
    }

    /// Keys of different types differ, even `1` and `1u`.
    #[inline]
    pub(crate) fn is_same_key(self, other: Value<'_>) -> bool {
        self.kind() == other.kind()
            && Comparison(Walk::of_key()).values(self, other, 0) == Equality::Equal
    }
}

/// The order of two numbers of any types; `None` if one is NaN or no number. As in cel-go, an
/// integer is compared with a double as a double.
#[inline]
pub fn compare_numbers(left: Value<'_>, right: Value<'_>) -> Option<Ordering> {
    let whole =
        |value: Value<'_>| value.as_int().map(i128::from).or(value.as_uint().map(i128::from));
    let real = |value: Value<'_>| match value.view() {
        View::Int(number) => Some(number as f64),
        View::Uint(number) => Some(number as f64),
        _ => value.as_double(),
    };
    match (whole(left), whole(right)) {
        (Some(left), Some(right)) => Some(left.cmp(&right)),
        _ => real(left)?.partial_cmp(&real(right)?),
    }
}

/// A value can hold one part many times over at little cost, so a comparison counts its steps.
struct Comparison(Walk);

enum Step<'a> {
    Decided(Equality<'a>),
    Lists(List<'a>, List<'a>),
    Maps(Map<'a>, Map<'a>),
    Inner(Value<'a>, Value<'a>),
}

impl Comparison {
    /// It recurses, so what needs much of the stack is left to other functions.
    fn values<'a>(&mut self, left: Value<'a>, right: Value<'a>, depth: usize) -> Equality<'a> {
        match self.step(left, right, depth) {
            Step::Decided(equality) => equality,
            Step::Lists(left, right) => self.lists(left, right, depth + 1),
            Step::Maps(left, right) => self.maps(left, right, depth + 1),
            Step::Inner(left, right) => self.values(left, right, depth + 1),
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn step<'a>(&mut self, left: Value<'a>, right: Value<'a>, depth: usize) -> Step<'a> {
        if let Some(message) = left.as_invalid().or(right.as_invalid()) {
            return Step::Decided(Equality::Invalid(message));
        }
        if !self.0.take(if depth > MAX_DEPTH { work::MAX_WORK } else { work::PART }) {
            return Step::Decided(Equality::Invalid(TOO_LARGE));
        }
        Step::Decided(match (left.view(), right.view()) {
            (View::String(a), View::String(b)) | (View::Type(a), View::Type(b)) => {
                self.texts(a.as_bytes(), b.as_bytes())
            }
            (View::Int(_) | View::Uint(_) | View::Double(_), _) => {
                (compare_numbers(left, right) == Some(Ordering::Equal)).into()
            }
            (View::Bytes(a), View::Bytes(b)) => self.texts(a, b),
            (View::Timestamp(a), View::Timestamp(b)) => {
                (a.seconds == b.seconds && a.nanos == b.nanos).into()
            }
            (View::List(a), View::List(b)) => return Step::Lists(a, b),
            (View::Map(a), View::Map(b)) => return Step::Maps(a, b),
            (View::Optional(Some(a)), View::Optional(Some(b))) => return Step::Inner(a, b),
            (View::Opaque(_), View::Null) => Equality::Different,
            (View::Opaque(a), _) => {
                self.0.take(work::of_text(left) + work::of_text(right));
                (a.class.equal)(a, right).map_or(Equality::Undefined, Equality::from)
            }
            _ => left.is_identical(right).into(),
        })
    }

    #[inline(always)]
    fn texts(&mut self, left: &[u8], right: &[u8]) -> Equality<'static> {
        if left.len() != right.len() {
            return Equality::Different;
        }
        self.0.take(work::of_bytes(left.len()));
        text::same(left, right).into()
    }

    /// cel-go's `baseList.Equal` and `baseMap.Equal` pass over parts whose equality is undefined.
    fn all<'a>(
        &mut self,
        pairs: impl Iterator<Item = (Value<'a>, Option<Value<'a>>)>,
        depth: usize,
    ) -> Equality<'a> {
        for (left, right) in pairs {
            match right.map_or(Equality::Different, |right| self.values(left, right, depth)) {
                Equality::Equal | Equality::Undefined => {}
                decided => return decided,
            }
        }
        Equality::Equal
    }

    fn lists<'a>(&mut self, left: List<'a>, right: List<'a>, depth: usize) -> Equality<'a> {
        if left.items.len() != right.items.len() {
            Equality::Different
        } else if left.kind == ListKind::Plain {
            self.all(left.items.iter().zip(right.items).map(|(&a, &b)| (a, Some(b))), depth)
        } else {
            self.unordered_lists(left, right, depth)
        }
    }

    #[inline(never)]
    fn unordered_lists<'a>(
        &mut self,
        left: List<'a>,
        right: List<'a>,
        depth: usize,
    ) -> Equality<'a> {
        let keys = left.keys();
        let hash = |item, walk: &mut Walk| match keys {
            [] => hashing::within(item, depth, walk),
            _ => keys.iter().fold(0, |all: u64, key| {
                all.rotate_left(7) ^ hashing::within(key_of(item, key), depth, walk)
            }),
        };
        let mut index = Vec::new();
        if left.items.len() > SCANNED_ITEMS {
            index.extend(left.items.iter().map(|&item| (hash(item, &mut self.0), item)));
            index.sort_by_key(|&(hash, _)| hash);
        }
        for &item in right.items {
            let equality = if index.is_empty() {
                self.with_twin(item, left.items.iter().rev().copied(), keys, depth)
            } else {
                let wanted = hash(item, &mut self.0);
                let upto = &index[..index.partition_point(|&(hash, _)| hash <= wanted)];
                let alike = upto.iter().rev().take_while(|&&(hash, _)| hash == wanted);
                self.with_twin(item, alike.map(|&(_, candidate)| candidate), keys, depth)
            };
            if equality != Equality::Equal {
                return equality;
            }
        }
        Equality::Equal
    }

    /// Compares `item` with the first candidate that has its keys, or with no keys that equals it.
    fn with_twin<'a>(
        &mut self,
        item: Value<'a>,
        candidates: impl Iterator<Item = Value<'a>>,
        keys: &[Box<str>],
        depth: usize,
    ) -> Equality<'a> {
        for candidate in candidates {
            let mut same = |left, right| self.values(left, right, depth) == Equality::Equal;
            if keys.is_empty() {
                if same(candidate, item) {
                    return Equality::Equal;
                }
            } else if keys.iter().all(|key| same(key_of(candidate, key), key_of(item, key))) {
                return self.values(candidate, item, depth);
            }
        }
        Equality::Different
    }

    fn maps<'a>(&mut self, left: Map<'a>, right: Map<'a>, depth: usize) -> Equality<'a> {
        let Some((left, right)) = matching_slots(left, right) else {
            return self.entries(left, right, depth);
        };
        self.0.take(left.len() as u64 / 4);
        let filled = left.iter().zip(right).filter(|(a, b)| !(a.is_absent() && b.is_absent()));
        self.all(filled.map(|(&a, &b)| (a, a.present().and(b.present()))), depth)
    }

    fn entries<'a>(&mut self, left: Map<'a>, right: Map<'a>, depth: usize) -> Equality<'a> {
        if left.len() != right.len() {
            return Equality::Different;
        }
        for (key, value) in left.iter() {
            let Some(twin) = self.entry(right, key, depth) else { return Equality::Different };
            match self.values(value, twin, depth) {
                Equality::Equal | Equality::Undefined => {}
                decided => return decided,
            }
        }
        Equality::Equal
    }

    fn entry<'a>(&mut self, map: Map<'a>, key: Value<'a>, depth: usize) -> Option<Value<'a>> {
        self.0.take(1 + work::of_text(key));
        let kind = key.kind();
        if !matches!(kind, Kind::List | Kind::Map | Kind::Object | Kind::Optional) {
            return map.entry(key);
        }
        // Looking it up would start a comparison of its own, which knows nothing of the depth.
        for &(other, value) in map.as_entries()? {
            if other.kind() == kind && self.values(other, key, depth) == Equality::Equal {
                return Some(value);
            }
        }
        None
    }
}

type Slots<'a> = &'a [Value<'a>];

/// The slots of two objects of one layout that have no other fields.
#[inline]
fn matching_slots<'a>(left: Map<'a>, right: Map<'a>) -> Option<(Slots<'a>, Slots<'a>)> {
    let (a, b) = (left.as_value().as_object()?, right.as_value().as_object()?);
    let is_match = std::ptr::eq(a.layout, b.layout) && a.extras.is_none() && b.extras.is_none();
    is_match.then_some((a.slots, b.slots))
}

fn key_of<'a>(item: Value<'a>, key: &str) -> Value<'a> {
    item.field(key).unwrap_or(Value::NULL)
}
