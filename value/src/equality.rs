//! CEL's `==`, and the order of numbers.

use std::cmp::Ordering;

use crate::list::ItemIndex;
use crate::{Arena, Kind, List, ListKind, MAX_DEPTH, MAX_MEMORY, Map, Value, View, text};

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
    pub fn equality(self, other: Value<'a>) -> Equality<'a> {
        Comparison { parts_left: MAX_MEMORY / size_of::<Value<'_>>() }.values(self, other, 0)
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
struct Comparison {
    parts_left: usize,
}

impl Comparison {
    fn values<'a>(&mut self, left: Value<'a>, right: Value<'a>, depth: usize) -> Equality<'a> {
        if let Some(message) = left.as_invalid().or(right.as_invalid()) {
            return Equality::Invalid(message);
        }
        if depth > MAX_DEPTH {
            return Equality::Invalid("values are nested too deeply to compare");
        }
        let Some(parts_left) = self.parts_left.checked_sub(1) else {
            return Equality::Invalid(
                "values are too large to compare: the memory limit is 256 MiB",
            );
        };
        self.parts_left = parts_left;
        match (left.view(), right.view()) {
            (View::String(a), View::String(b)) | (View::Type(a), View::Type(b)) => {
                text::same(a.as_bytes(), b.as_bytes()).into()
            }
            (View::Int(_) | View::Uint(_) | View::Double(_), _) => {
                (compare_numbers(left, right) == Some(Ordering::Equal)).into()
            }
            (View::Bytes(a), View::Bytes(b)) => (a == b).into(),
            (View::Timestamp(a), View::Timestamp(b)) => {
                (a.seconds == b.seconds && a.nanos == b.nanos).into()
            }
            (View::List(a), View::List(b)) => self.lists(a, b, depth + 1),
            (View::Map(a), View::Map(b)) => self.maps(a, b, depth + 1),
            (View::Optional(Some(a)), View::Optional(Some(b))) => self.values(a, b, depth + 1),
            (View::Opaque(_), View::Null) => Equality::Different,
            (View::Opaque(a), _) => {
                (a.class.equal)(a, right).map_or(Equality::Undefined, Equality::from)
            }
            _ => left.is_identical(right).into(),
        }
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
        let key_of = |item: Value<'a>, key: &str| item.field(key).unwrap_or(Value::NULL);
        let is_twin = |a: Value<'a>, b: Value<'a>| match keys {
            [] => a.equals(b),
            _ => keys.iter().all(|key| key_of(a, key).equals(key_of(b, key))),
        };
        let arena = Arena::new();
        let index = (left.items.len() > SCANNED_ITEMS).then(|| ItemIndex::new(left, &arena));
        for &item in right.items {
            let twin = match &index {
                Some(index) => index.position(item),
                None => left.items.iter().rposition(|&candidate| is_twin(candidate, item)),
            };
            match twin.map_or(Equality::Different, |at| self.values(left.items[at], item, depth)) {
                Equality::Equal => {}
                decided => return decided,
            }
        }
        Equality::Equal
    }

    fn maps<'a>(&mut self, left: Map<'a>, right: Map<'a>, depth: usize) -> Equality<'a> {
        if let (Some(a), Some(b)) = (left.as_value().as_object(), right.as_value().as_object())
            && std::ptr::eq(a.layout, b.layout)
            && a.extras.is_none()
            && b.extras.is_none()
        {
            let filled = a
                .slots
                .iter()
                .zip(b.slots)
                .filter(|(a, b)| (a.kind(), b.kind()) != (Kind::Absent, Kind::Absent));
            return self.all(filled.map(|(&a, &b)| (a, a.present().and(b.present()))), depth);
        }
        if left.len() != right.len() {
            return Equality::Different;
        }
        self.all(left.iter().map(|(key, value)| (value, right.entry(key))), depth)
    }
}
