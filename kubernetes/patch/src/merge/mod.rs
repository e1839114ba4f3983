//! Merging an apply configuration into an object by its schema, as structured-merge-diff does.

mod check;
mod foreign;
mod node;

use std::collections::{BTreeSet, HashMap, HashSet};

use kcel_openapi::Schema;
use kcel_status::{LinkedPath, Path, SegmentRef, to_json};
use kcel_value::Value;
use serde_json::Value as Json;

pub use self::check::{Fault, Tolerance, describe};
pub use self::foreign::{foreign, foreign_type, nil_list};
use self::node::{List, Node};

/// A kind's schema, as merging reads it.
#[derive(Clone, Copy)]
pub struct Merger<'s>(Node<'s>);

pub struct Merged {
    pub object: Json,
    /// The places that now hold a [`nil_list`], and whether a null may be stored there.
    pub nil_lists: Vec<(Path, bool)>,
}

impl<'s> Merger<'s> {
    /// With no schema, only the metadata is known.
    pub fn new(schema: Option<&'s Schema>) -> Self {
        Self(Node::root(schema))
    }

    /// Everything in `object` that does not fit the schema, as one text.
    pub fn check(self, object: Value<'_>, tolerance: Tolerance) -> Result<(), String> {
        let faults = self.faults(object, tolerance);
        if faults.is_empty() { Ok(()) } else { Err(describe(&faults)) }
    }

    /// The same one by one.
    pub fn faults(self, object: Value<'_>, tolerance: Tolerance) -> Vec<Fault> {
        check::faults(self.0, object, tolerance)
    }

    /// The places in `patch` of what can only be replaced whole.
    pub fn atomic_parts(self, patch: Value<'_>) -> Vec<String> {
        check::atomic_parts(self.0, patch)
    }

    /// Both have passed [`check`](Self::check).
    pub fn merge(self, live: Value<'_>, patch: Value<'_>) -> Merged {
        let mut nil_lists = Vec::new();
        let object = merge(self.0, live, patch, &LinkedPath::ROOT, &mut nil_lists);
        Merged { object, nil_lists }
    }
}

/// Either value may be absent. A null in the patch leaves what has parts, and replaces the rest.
fn merge(
    node: Node<'_>,
    live: Value<'_>,
    patch: Value<'_>,
    at: &LinkedPath<'_>,
    nil_lists: &mut Vec<(Path, bool)>,
) -> Json {
    if patch.is_absent() {
        return to_json(live);
    }
    let is_filled = |value: Value<'_>| value.size().is_some_and(|size| size > 0);
    let leading = if patch.is_null() { live } else { patch };
    if leading.as_map().is_some() && node.has_members() && !node.is_atomic_map() {
        let maps = [live, patch].map(Value::as_map);
        let entries = maps.iter().flatten().flat_map(|map| map.iter());
        let names: BTreeSet<_> = entries.filter_map(|(name, _)| name.as_str()).collect();
        let member = |name| {
            let [live, patch] = [live, patch].map(|it| it.field(name).unwrap_or(Value::ABSENT));
            let node = node.member(name).unwrap_or(Node::Deduced);
            (name, merge(node, live, patch, &at.field(name), nil_lists))
        };
        if !names.is_empty() {
            return names.into_iter().map(member).collect();
        }
    } else if let Some(list) = node.list().filter(|list| list.is_associative)
        && (is_filled(live) || is_filled(patch))
    {
        let [live, patch] = [live, patch].map(|it| it.as_items().unwrap_or_default());
        let item = |(index, [live, patch]): (usize, [Value<'_>; 2])| {
            merge(list.item, live, patch, &at.then(SegmentRef::Index(index)), nil_lists)
        };
        return interleave(&list, live, patch).into_iter().enumerate().map(item).collect();
    }
    if foreign::is_nil_list(patch) {
        nil_lists.push((at.path(), node.is_nullable()));
    }
    to_json(patch)
}

/// The live item and the patch's for each item of the result.
///
/// The patch's items come in its order. The others keep theirs, and come as early as they can without
/// passing a live item that the patch names next.
fn interleave<'v>(list: &List<'_>, live: &[Value<'v>], patch: &[Value<'v>]) -> Vec<[Value<'v>; 2]> {
    let keys = |items: &[Value<'_>]| -> Vec<String> {
        items.iter().map(|&item| list.key(item).unwrap_or_default()).collect()
    };
    let (live_keys, patch_keys) = (keys(live), keys(patch));
    let named: HashSet<&String> = patch_keys.iter().collect();
    let mut by_key = HashMap::new();
    for (key, &item) in live_keys.iter().zip(live) {
        // An item that is there twice is replaced.
        by_key.entry(key).and_modify(|item| *item = Value::ABSENT).or_insert(item);
    }

    let mut shared = patch_keys.iter().filter(|key| by_key.contains_key(key)).peekable();
    let (mut rest, mut items) = (live_keys.iter().zip(live).peekable(), Vec::new());
    let mut keep_until = |stop: Option<&String>, items: &mut Vec<_>| {
        while let Some((key, &item)) = rest.next_if(|(key, _)| Some(*key) != stop) {
            items.extend((!named.contains(key)).then_some([item, Value::ABSENT]));
        }
    };
    for (key, &item) in patch_keys.iter().zip(patch) {
        keep_until(shared.peek().copied(), &mut items);
        shared.next_if_eq(&key);
        items.push([by_key.get(key).copied().unwrap_or(Value::ABSENT), item]);
    }
    keep_until(None, &mut items);
    items
}
