//! Pairing the parts of an object with those of the stored one, for transition rules and ratcheting.

use kcel_value::{Arena, ArenaVec, Kind, ListKind, Value, ValueSet};

use crate::node::Node;

/// Go's `reflect.DeepEqual` on decoded JSON: order counts in every list, and 1 is not 1.0.
pub fn identical(left: Value<'_>, right: Value<'_>) -> bool {
    if left.is_identical(right) {
        true
    } else if let (Some(left), Some(right)) = (left.as_items(), right.as_items()) {
        left.len() == right.len()
            && left.iter().zip(right).all(|(&left, &right)| identical(left, right))
    } else if left.as_map().is_some() {
        same_members(left, right, |_, left, right| identical(left, right))
    } else {
        left.kind() == right.kind() && left.equals(right)
    }
}

fn same_members<'a, 'b>(
    left: Value<'a>,
    right: Value<'b>,
    same: impl Fn(&str, Value<'a>, Value<'b>) -> bool,
) -> bool {
    let (Some(left), Some(right)) = (left.as_map(), right.as_map()) else { return false };
    left.len() == right.len()
        && left.iter().all(|(name, member)| {
            let name = name.as_str().unwrap_or_default();
            right.field(name).is_some_and(|other| same(name, member, other))
        })
}

/// Whether ratcheting takes a value for unchanged (`CachedDeepEqual`). The items of a map list
/// may move. An object with a member that the schema does not describe always counts as changed,
/// and so does a whole resource's metadata, where the server keeps such members.
pub fn unchanged<'a>(node: &Node, new: Value<'a>, old: Value<'a>, arena: &'a Arena) -> bool {
    if let (Some(new_items), Some(old_items)) = (new.as_items(), old.as_items())
        && node.list_kind == ListKind::Map
    {
        let by_key = OldItems::of(node, Some(old), arena);
        new_items.len() == old_items.len()
            && new_items.iter().all(|&item| {
                let pair = node.items.as_deref().zip(by_key.find(item));
                pair.is_some_and(|(items, old)| unchanged(items, item, old, arena))
            })
    } else if new.as_map().is_some() {
        !node.is_root_metadata
            && same_members(new, old, |name, new, old| {
                node.child(name).is_some_and(|child| unchanged(child, new, old, arena))
            })
    } else {
        identical(new, old)
    }
}

/// Finds the stored item that has a new item's keys. Only a map list has any.
pub struct OldItems<'n, 'a>(Option<Index<'n, 'a>>);

struct Index<'n, 'a> {
    keys: &'n [Box<str>],
    identities: ValueSet<'a>,
    items: ArenaVec<'a, Value<'a>>,
    arena: &'a Arena,
}

impl<'n, 'a> OldItems<'n, 'a> {
    #[inline]
    pub fn of(list: &'n Node, old: Option<Value<'a>>, arena: &'a Arena) -> Self {
        let items = old
            .and_then(Value::as_items)
            .filter(|_| list.list_kind == ListKind::Map && !list.list_keys.is_empty());
        Self(items.map(|items| Index::new(&list.list_keys, items, arena)))
    }

    #[inline]
    pub fn find(&self, item: Value<'a>) -> Option<Value<'a>> {
        self.0.as_ref()?.find(item)
    }
}

impl<'n, 'a> Index<'n, 'a> {
    fn new(keys: &'n [Box<str>], items: &[Value<'a>], arena: &'a Arena) -> Self {
        let mut index =
            Self { keys, identities: ValueSet::new(arena), items: arena.vec(items.len()), arena };
        for &item in items {
            if index
                .identity(item)
                .is_some_and(|identity| index.identities.insert(identity).is_none())
            {
                index.items.push(item);
            }
        }
        index
    }

    fn find(&self, item: Value<'a>) -> Option<Value<'a>> {
        self.identities.position(self.identity(item)?).map(|position| self.items[position])
    }

    /// `None` unless every key is a scalar.
    fn identity(&self, item: Value<'a>) -> Option<Value<'a>> {
        let is_scalar = |key: Value<'_>| {
            matches!(key.kind(), Kind::Bool | Kind::Int | Kind::Double | Kind::String)
        };
        let complete = self.keys.iter().all(|key| item.field(key).is_some_and(is_scalar));
        complete.then(|| identity(self.keys, item, self.arena))
    }
}

/// What tells an item of a map list from the others.
pub fn identity<'a>(keys: &[Box<str>], item: Value<'a>, arena: &'a Arena) -> Value<'a> {
    let key = |name: &str| item.field(name).unwrap_or(Value::NONE);
    match keys {
        [only] => distinct(key(only), arena),
        _ => arena.list(keys.iter().map(|name| key(name))),
    }
}

/// As the key of a Go map, where 1.0 is not 1. Large ints hash as the double that they round to, so
/// they go as durations, which hash exactly.
pub fn distinct<'a>(value: Value<'a>, arena: &'a Arena) -> Value<'a> {
    match value.as_int() {
        Some(number) if number.unsigned_abs() > 1 << f64::MANTISSA_DIGITS => {
            Value::duration(number)
        }
        _ if value.kind() == Kind::Double => arena.optional(Some(value)),
        _ => value,
    }
}
