//! The checks that Kubernetes adds to OpenAPI: sets, map lists and embedded resources.

use kcel_libs::names;
use kcel_status::{Behaviour, BoundedList, Cause, Finding, LinkedPath, SegmentRef, Verdict, shown};
use kcel_value::{Arena, Kind, ListKind, Meter, Release, Value, ValueSet};
use serde_json::Value as Json;

use super::metadata::{self, Meta};
use crate::correlate::{distinct, identity};
use crate::formats::faults_in_lower_case;
use crate::node::Node;

/// Calls `visit` on a value and on each list and map in it that has a schema.
fn each_part<'a>(
    node: &Node,
    value: Value<'a>,
    at: &LinkedPath<'_>,
    visit: &mut dyn FnMut(&Node, Value<'a>, &LinkedPath<'_>),
) {
    visit(node, value, at);
    if let Some((item_node, items)) = node.items.as_deref().zip(value.as_items()) {
        for (index, &item) in items.iter().enumerate() {
            each_part(item_node, item, &at.then(SegmentRef::Index(index)), visit);
        }
    }
    let Some(map) = value.as_map() else { return };
    for (name, member) in map.iter().filter(|(_, member)| member.kind() >= Kind::List) {
        let name = name.as_str().unwrap_or_default();
        match (node.property(name), node.values()) {
            (Some(property), _) => each_part(property, member, &at.field(name), visit),
            (None, Some(values)) => {
                each_part(values, member, &at.then(SegmentRef::Key(name)), visit)
            }
            (None, None) => {}
        }
    }
}

fn identity_in<'a>(list: &Node, item: Value<'a>, arena: &'a Arena) -> Value<'a> {
    match list.list_kind {
        ListKind::Map => identity(&list.list_keys, item, arena),
        _ => distinct(item, arena),
    }
}

/// Whether no two items of a set or a map list are the same.
#[inline]
pub fn is_unique<'a>(list: &Node, items: &[Value<'a>], arena: &'a Arena) -> bool {
    items.len() <= 1 || list.allows_repeats || {
        let mut seen = ValueSet::new(arena);
        items.iter().all(|&item| seen.insert(identity_in(list, item, arena)).is_none())
    }
}

/// The errors and advice of every set and map list in a value.
pub fn list_types<'a>(
    root: &Node,
    value: Value<'a>,
    arena: &'a Arena,
    meter: &Meter<'_>,
) -> Verdict {
    let mut found = Verdict::default();
    each_part(root, value, &LinkedPath::ROOT, &mut |node, value, at| {
        let Some(items) =
            value.as_items().filter(|_| node.list_kind != ListKind::Plain && !node.allows_repeats)
        else {
            return;
        };
        if !node.advisory_list_keys {
            repeats(node, items, at, arena, meter, &mut found.causes);
        } else if !found.advice.is_full() && meter.stopped().is_none() {
            let mut causes = Vec::new();
            repeats(node, items, at, arena, meter, &mut causes);
            found.advice.extend(causes.into_iter().map(Finding::advising));
        }
    });
    found
}

/// An error at the second of each run of equal items, and none at the third.
fn repeats<'a>(
    list: &Node,
    items: &[Value<'a>],
    at: &LinkedPath<'_>,
    arena: &'a Arena,
    meter: &Meter<'_>,
    causes: &mut Vec<Cause>,
) {
    if causes.is_full() {
        return;
    }
    let is_map = list.list_kind == ListKind::Map;
    if let Some(index) =
        items.iter().position(|item| is_map && !item.is_null() && item.as_map().is_none())
    {
        let detail = "must be an object for an array of list-type map";
        return causes
            .add(Cause::invalid(at.path().index(index), shown(items[index]), detail), meter);
    }
    let (mut seen, mut reported) = (ValueSet::new(arena), ValueSet::new(arena));
    let repeated = items.iter().enumerate().filter(|&(_, &item)| {
        let identity = identity_in(list, item, arena);
        seen.insert(identity).is_some() && reported.insert(identity).is_none()
    });
    let identified = |item: Value<'_>| match is_map {
        true => Json::from_iter(
            list.list_keys.iter().filter_map(|key| Some((&**key, shown(item.field(key)?)))),
        ),
        false => shown(item),
    };
    for (index, &item) in repeated {
        causes.add(Cause::duplicate(at.path().index(index), identified(item)), meter);
        if causes.is_full() {
            return;
        }
    }
}

/// The errors of every `x-kubernetes-embedded-resource` in a value.
pub fn embedded_resources(
    root: &Node,
    value: Value<'_>,
    release: Release,
    meter: &Meter<'_>,
    causes: &mut Vec<Cause>,
) {
    each_part(root, value, &LinkedPath::ROOT, &mut |node, value, at| {
        if node.embedded && !causes.is_full() {
            resource(value, at, release, meter, causes);
        }
    });
}

pub(super) fn is_resource(value: Value<'_>, meter: &Meter<'_>) -> bool {
    let mut causes = Vec::new();
    resource(value, &LinkedPath::ROOT, Release::DEFAULT, meter, &mut causes);
    causes.is_empty()
}

fn resource(
    value: Value<'_>,
    at: &LinkedPath<'_>,
    release: Release,
    meter: &Meter<'_>,
    causes: &mut Vec<Cause>,
) {
    if value.as_map().is_none() {
        return;
    }
    for name in ["apiVersion", "kind"] {
        let path = || at.path().field(name);
        let Some(field) = value.field(name) else {
            causes.add(
                Cause::required(
                    path(),
                    if Behaviour::of(release).plain_wording { "" } else { "must not be empty" },
                ),
                meter,
            );
            continue;
        };
        let problem = match field.as_str() {
            None => Some("must be a string".to_owned()),
            Some("") => Some("must not be empty".to_owned()),
            Some(text) if name == "kind" => {
                let problems = faults_in_lower_case(names::dns1035_label, text, release).join(",");
                (!problems.is_empty())
                    .then(|| format!("may have mixed case, but should otherwise match: {problems}"))
            }
            Some(text) => (text.matches('/').count() > 1)
                .then(|| format!("unexpected GroupVersion string: {text}")),
        };
        if let Some(problem) = problem {
            causes.add(Cause::invalid(path(), shown(field), problem), meter);
        }
    }
    if let Some(meta) = value.field("metadata") {
        metadata::Check { at: &at.field("metadata"), release, meter, causes }
            .embedded(Meta::of(meta));
    }
}
