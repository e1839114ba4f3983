//! CEL's `==`, and the order of numbers.

use std::cmp::Ordering;

use crate::work::{self, Meter, Stop, Walk};
use crate::{Kind, List, ListKind, Map, Value, View, hashing, text};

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

type Compared<'a> = Result<Equality<'a>, Stop>;

impl<'a> Value<'a> {
    /// Whether `self == other` is true, for parts of documents, whose size bounds the work.
    #[inline]
    pub fn equals(self, other: Value<'_>) -> bool {
        self.try_equals(other, &Meter::unlimited()) == Ok(true)
    }

    /// Whether `self == other` is true, where a set may hold anything.
    #[inline]
    pub fn try_equals(self, other: Value<'_>, meter: &Meter<'_>) -> Result<bool, Stop> {
        match (self.as_str(), other.as_str()) {
            (Some(left), Some(right)) if left.len() <= text::LONG => {
                Ok(text::same(left.as_bytes(), right.as_bytes()))
            }
            _ => {
                Ok(Comparison(Walk::new(meter), Sets::Any).values(self, other, 0)?
                    == Equality::Equal)
            }
        }
    }

    /// `self == other`. As on the server, only the left side decides whether order matters.
    ///
    /// It stops at values that are too large or too deep to compare.
    pub fn equality(self, other: Value<'a>, meter: &Meter<'_>) -> Result<Equality<'a>, Stop> {
        Comparison(Walk::new(meter), Sets::OfScalars).values(self, other, 0)
    }

    /// Keys of different types differ, even `1` and `1u`.
    #[inline]
    pub(crate) fn is_same_key(self, other: Value<'_>, meter: &Meter<'_>) -> Result<bool, Stop> {
        Ok(self.kind() == other.kind()
            && Comparison(Walk::of_key(meter), Sets::Any).same(self, other, 0)?)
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
struct Comparison<'m>(Walk<'m>, Sets);

/// Which sets can be compared. The server's `==` fails on one of lists or maps.
#[derive(Clone, Copy, PartialEq)]
enum Sets {
    Any,
    OfScalars,
}

/// What is left to do once the outsides of two values have been compared.
enum Remainder<'a> {
    Decided(Equality<'a>),
    Lists(List<'a>, List<'a>),
    Maps(Map<'a>, Map<'a>),
    Messages,
    Inner(Value<'a>, Value<'a>),
}

impl Comparison<'_> {
    /// It recurses, so what needs much of the stack is left to other functions.
    fn values<'a>(&mut self, left: Value<'a>, right: Value<'a>, depth: usize) -> Compared<'a> {
        match self.shallow(left, right, depth) {
            Err(stop) => Err(stop),
            Ok(Remainder::Decided(equality)) => Ok(equality),
            Ok(Remainder::Lists(left, right)) => self.lists(left, right, depth + 1),
            Ok(Remainder::Maps(left, right)) => self.maps(left, right, depth + 1),
            Ok(Remainder::Messages) => self.messages(left, right, depth + 1),
            Ok(Remainder::Inner(left, right)) => self.values(left, right, depth + 1),
        }
    }

    #[inline]
    fn same<'a>(&mut self, left: Value<'a>, right: Value<'a>, depth: usize) -> Result<bool, Stop> {
        self.values(left, right, depth).map(|equality| equality == Equality::Equal)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn shallow<'a>(
        &mut self,
        left: Value<'a>,
        right: Value<'a>,
        depth: usize,
    ) -> Result<Remainder<'a>, Stop> {
        if let Some(message) = left.as_invalid().or(right.as_invalid()) {
            return Ok(Remainder::Decided(Equality::Invalid(message)));
        }
        self.0.enter(depth)?;
        Ok(Remainder::Decided(match (left.view(), right.view()) {
            (View::String(a), View::String(b)) | (View::Type(a), View::Type(b)) => {
                self.texts(a.as_bytes(), b.as_bytes())?
            }
            (View::Int(_) | View::Uint(_) | View::Double(_), _) => {
                (compare_numbers(left, right) == Some(Ordering::Equal)).into()
            }
            (View::Bytes(a), View::Bytes(b)) => self.texts(a, b)?,
            (View::Timestamp(a), View::Timestamp(b)) => {
                (a.seconds == b.seconds && a.nanos == b.nanos).into()
            }
            (View::List(a), View::List(b)) => return Ok(Remainder::Lists(a, b)),
            (View::Map(a), View::Map(b)) => return Ok(Remainder::Maps(a, b)),
            (View::Optional(Some(a)), View::Optional(Some(b))) => {
                return Ok(Remainder::Inner(a, b));
            }
            (View::Message, View::Message) => return Ok(Remainder::Messages),
            (View::Opaque(_), View::Null) => Equality::Different,
            (View::Opaque(a), _) => {
                self.0.take(work::of_text(left) + work::of_text(right))?;
                (a.class.equal)(a, right).map_or(Equality::Undefined, Equality::from)
            }
            _ => left.is_identical(right).into(),
        }))
    }

    #[inline(always)]
    fn texts(&mut self, left: &[u8], right: &[u8]) -> Compared<'static> {
        if left.len() != right.len() {
            return Ok(Equality::Different);
        }
        self.0.take(work::of_bytes(left.len()))?;
        Ok(text::same(left, right).into())
    }

    /// cel-go's `baseList.Equal` and `baseMap.Equal` pass over parts whose equality is undefined.
    fn all<'a>(
        &mut self,
        pairs: impl Iterator<Item = (Value<'a>, Option<Value<'a>>)>,
        depth: usize,
    ) -> Compared<'a> {
        for (left, right) in pairs {
            let Some(right) = right else { return Ok(Equality::Different) };
            match self.values(left, right, depth) {
                Ok(Equality::Equal | Equality::Undefined) => {}
                decided => return decided,
            }
        }
        Ok(Equality::Equal)
    }

    fn lists<'a>(&mut self, left: List<'a>, right: List<'a>, depth: usize) -> Compared<'a> {
        if left.items.len() != right.items.len() {
            Ok(Equality::Different)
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
    ) -> Compared<'a> {
        if let Some(refusal) = left.refusal(right).filter(|_| self.1 == Sets::OfScalars) {
            return Ok(Equality::Invalid(refusal));
        }
        let is_strict = matches!(left.kind, ListKind::StrictSet | ListKind::StrictMap);
        match self.includes(left, right, left.keys(), depth)? {
            Equality::Equal if is_strict => self.includes(right, left, left.keys(), depth),
            one_way => Ok(one_way),
        }
    }

    /// Whether each item of `right` has its equal in `left`.
    fn includes<'a>(
        &mut self,
        left: List<'a>,
        right: List<'a>,
        keys: &[Box<str>],
        depth: usize,
    ) -> Compared<'a> {
        let hash = |item, walk: &mut Walk<'_>| match keys {
            [] => hashing::within(item, depth, walk),
            _ => keys.iter().try_fold(0, |all: u64, key| {
                Ok(all.rotate_left(7) ^ hashing::within(key_of(item, key), depth, walk)?)
            }),
        };
        let mut index = Vec::new();
        if left.items.len() > SCANNED_ITEMS {
            self.0.meter.afford(left.items.len() * size_of::<(u64, Value<'_>)>())?;
            index.reserve_exact(left.items.len());
            for &item in left.items {
                index.push((hash(item, &mut self.0)?, item));
            }
            index.sort_by_key(|&(hash, _)| hash);
        }
        for &item in right.items {
            let equality = if index.is_empty() {
                self.with_match(item, left.items.iter().rev().copied(), keys, depth)
            } else {
                let wanted = hash(item, &mut self.0)?;
                let upto = &index[..index.partition_point(|&(hash, _)| hash <= wanted)];
                let alike = upto.iter().rev().take_while(|&&(hash, _)| hash == wanted);
                self.with_match(item, alike.map(|&(_, candidate)| candidate), keys, depth)
            };
            if equality != Ok(Equality::Equal) {
                return equality;
            }
        }
        Ok(Equality::Equal)
    }

    /// Compares `item` with the first candidate that has its keys, or with no keys that equals it.
    fn with_match<'a>(
        &mut self,
        item: Value<'a>,
        candidates: impl Iterator<Item = Value<'a>>,
        keys: &[Box<str>],
        depth: usize,
    ) -> Compared<'a> {
        'candidates: for candidate in candidates {
            for key in keys {
                if !self.same(key_of(candidate, key), key_of(item, key), depth)? {
                    continue 'candidates;
                }
            }
            let equality = self.values(candidate, item, depth)?;
            if equality == Equality::Equal || !keys.is_empty() {
                return Ok(equality);
            }
        }
        Ok(Equality::Different)
    }

    fn maps<'a>(&mut self, left: Map<'a>, right: Map<'a>, depth: usize) -> Compared<'a> {
        let Some((left, right)) = matching_slots(left, right) else {
            return self.entries(left, right, depth);
        };
        self.0.take(left.len() as u64 / 4)?;
        let filled = left.iter().zip(right).filter(|(a, b)| !(a.is_absent() && b.is_absent()));
        self.all(filled.map(|(&a, &b)| (a, a.present().and(b.present()))), depth)
    }

    /// The same fields must be set. An `Any` that holds `1` differs from one that holds `1.0`.
    #[inline(never)]
    fn messages<'a>(&mut self, left: Value<'a>, right: Value<'a>, depth: usize) -> Compared<'a> {
        let Some((left, right)) = left.as_message().zip(right.as_message()) else {
            return Ok(Equality::Different);
        };
        self.0.take((left.slots.len() + right.slots.len()) as u64)?;
        if left.class.name() != right.class.name()
            || left.fields().count() != right.fields().count()
            || self.texts(left.unknown_fields(), right.unknown_fields())? != Equality::Equal
        {
            return Ok(Equality::Different);
        }
        let paired = |(name, value): (_, Value<'a>)| {
            (value, right.field(name).filter(|other| other.type_name() == value.type_name()))
        };
        self.all(left.fields().map(paired), depth)
    }

    fn entries<'a>(&mut self, left: Map<'a>, right: Map<'a>, depth: usize) -> Compared<'a> {
        if left.len() != right.len() {
            return Ok(Equality::Different);
        }
        for (key, value) in left.iter() {
            let Some(other) = self.entry(right, key, depth)? else {
                return Ok(Equality::Different);
            };
            match self.values(value, other, depth) {
                Ok(Equality::Equal | Equality::Undefined) => {}
                decided => return decided,
            }
        }
        Ok(Equality::Equal)
    }

    fn entry<'a>(
        &mut self,
        map: Map<'a>,
        key: Value<'a>,
        depth: usize,
    ) -> Result<Option<Value<'a>>, Stop> {
        self.0.take(1 + work::of_text(key))?;
        let kind = key.kind();
        if !matches!(kind, Kind::List | Kind::Map | Kind::Object | Kind::Optional | Kind::Message) {
            return map.entry(key, self.0.meter);
        }
        // Looking it up would start a comparison of its own, which knows nothing of the depth.
        for &(other, value) in map.as_entries().unwrap_or_default() {
            if other.kind() == kind && self.same(other, key, depth)? {
                return Ok(Some(value));
            }
        }
        Ok(None)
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
