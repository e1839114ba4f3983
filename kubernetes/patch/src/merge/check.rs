//! What keeps a value from being merged, in structured-merge-diff's words.

use std::collections::HashSet;

use kcel_libs::go::Printed;
use kcel_status::Kind::{Other, UnknownField, WrongType};
use kcel_status::{Path, Segment, SegmentRef, go_print, go_type, shown};
use kcel_value::{Kind, Value};

use super::foreign::foreign_type;
use super::node::{List, Node, Scalar};

/// A message names no more places than this.
const MOST_FAULTS: usize = 100;

/// What an object may have that a patch may not.
#[derive(Clone, Copy, Default)]
pub struct Tolerance {
    pub repeated_keys: bool,
    pub unknown_fields: bool,
}

/// One thing that does not fit the schema.
pub struct Fault {
    pub path: Path,
    pub kind: kcel_status::Kind,
    /// With the place, as merging writes it.
    pub text: String,
}

/// Some faults as one text.
pub fn describe(faults: &[Fault]) -> String {
    match faults {
        [only] => only.text.clone(),
        all => all.iter().fold("errors:".to_owned(), |text, fault| text + "\n  " + &fault.text),
    }
}

pub(super) fn faults(node: Node<'_>, value: Value<'_>, tolerance: Tolerance) -> Vec<Fault> {
    let mut walk = Walk { tolerance, ..Walk::default() };
    walk.value(node, value);
    walk.found
}

pub(super) fn atomic_parts(node: Node<'_>, patch: Value<'_>) -> Vec<String> {
    let mut walk = Walk::default();
    walk.atomic_parts(node, patch);
    walk.found.into_iter().map(|part| part.text).collect()
}

#[derive(Default)]
struct Walk<'v> {
    tolerance: Tolerance,
    /// Each step, with how merging writes it if that is not the usual way.
    at: Vec<(SegmentRef<'v>, Option<String>)>,
    found: Vec<Fault>,
}

impl<'v> Walk<'v> {
    fn inside(
        &mut self,
        step: SegmentRef<'v>,
        written: Option<String>,
        visit: impl FnOnce(&mut Self),
    ) {
        self.at.push((step, written));
        visit(self);
        self.at.pop();
    }

    fn in_member(&mut self, name: &'v str, visit: impl FnOnce(&mut Self)) {
        self.inside(SegmentRef::Field(name), None, visit);
    }

    fn note(&mut self, kind: kcel_status::Kind, after_place: &str) {
        if self.found.len() < MOST_FAULTS {
            let place = self.at.iter().map(|step| match step {
                (_, Some(written)) => written.clone(),
                (SegmentRef::Index(index), None) => format!("[{index}]"),
                (SegmentRef::Field(name) | SegmentRef::Key(name), None) => format!(".{name}"),
            });
            let path = self.at.iter().map(|&(step, _)| Segment::from(step)).collect();
            self.found.push(Fault { path, kind, text: place.collect::<String>() + after_place });
        }
    }

    /// Merging reports what is wrong with an item at its list.
    fn note_item(&mut self, index: usize, after_list: &str) {
        self.inside(SegmentRef::Index(index), Some(String::new()), |walk| {
            walk.note(Other, after_list)
        });
    }

    fn value(&mut self, node: Node<'_>, value: Value<'v>) {
        let kind = value.kind();
        let is_number = matches!(kind, Kind::Int | Kind::Double);
        let fits = |scalar| match scalar {
            Scalar::Number => is_number,
            Scalar::Text => kind == Kind::String,
            Scalar::Boolean => kind == Kind::Bool,
            Scalar::Any => is_number || matches!(kind, Kind::String | Kind::Bool),
        };
        if value.is_null() || node.scalar().is_some_and(fits) {
            return;
        }
        if let Some((list, items)) = node.list().zip(value.as_items()) {
            return self.items(&list, items);
        }
        let Some(map) = value.as_map().filter(|_| node.has_members()) else {
            return self.note(WrongType, &mismatch(node, value));
        };
        for (name, member) in map.iter() {
            let name = name.as_str().unwrap_or_default();
            match node.member(name) {
                Some(node) => self.in_member(name, |walk| walk.value(node, member)),
                None if self.tolerance.unknown_fields => {}
                None => {
                    return self.in_member(name, |walk| {
                        walk.note(UnknownField, ": field not declared in schema")
                    });
                }
            }
        }
    }

    fn items(&mut self, list: &List<'_>, items: &[Value<'v>]) {
        let mut seen = HashSet::new();
        for (index, &item) in items.iter().enumerate() {
            let key = match list.is_associative.then(|| list.key(item)).transpose() {
                Ok(key) => key,
                Err(why) => return self.note_item(index, &format!(": element {index}: {why}")),
            };
            if let Some(key) = &key
                && !self.tolerance.repeated_keys
                && !seen.insert(key.clone())
            {
                self.note_item(index, &format!(": duplicate entries for key {key}"));
            }
            self.inside(SegmentRef::Index(index), key, |walk| walk.value(list.item, item));
        }
    }

    /// `findAtomics` does not look below a member that the schema does not name.
    fn atomic_parts(&mut self, node: Node<'_>, value: Value<'v>) {
        if let Some(map) = value.as_map() {
            if node.is_atomic_map() {
                self.note(Other, "");
            }
            for (name, member) in map.iter().filter_map(|(name, it)| Some((name.as_str()?, it))) {
                if let Some(node) = node.property(name) {
                    self.in_member(name, |walk| walk.atomic_parts(node, member));
                }
            }
        } else if let Some((list, items)) = node.list().zip(value.as_items()) {
            if !list.is_associative {
                self.note(Other, "");
            }
            for (index, &item) in items.iter().enumerate() {
                self.inside(SegmentRef::Index(index), None, |walk| {
                    walk.atomic_parts(list.item, item)
                });
            }
        }
    }
}

fn mismatch(node: Node<'_>, value: Value<'_>) -> String {
    let foreign = foreign_type(value);
    let printed = match foreign {
        Some(_) => Printed(value).to_string(),
        None => go_print(&shown(value)),
    };
    let expected = match node.scalar() {
        _ if node.has_members() => "map",
        None => "list",
        Some(Scalar::Boolean) => "boolean",
        Some(Scalar::Any) => "any scalar",
        Some(Scalar::Number) => {
            let found = foreign.unwrap_or(go_type(value));
            return format!(": expected numeric (int or float), got {found}");
        }
        Some(Scalar::Text) => {
            let printed = if foreign == Some("structpb.NullValue") { "0" } else { &printed };
            return format!(": expected string, got &value.valueUnstructured{{Value:{printed}}}");
        }
    };
    format!(": expected {expected}, got &{{{printed}}}")
}
