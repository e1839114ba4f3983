//! The fewest and smallest changes that lead from one value to another.

use kcel_status::{Change, LinkedPath, Path, Segment, SegmentRef};
use serde_json::{Value as Json, json};

use crate::align::origins;

/// Equality in which 1 is 1.0, as it is once Go has written them.
pub fn is_same(one: &Json, other: &Json) -> bool {
    match (one, other) {
        (Json::Number(one), Json::Number(other)) if one.is_f64() || other.is_f64() => {
            one.as_f64() == other.as_f64()
        }
        (Json::Array(one), Json::Array(other)) => {
            one.len() == other.len() && one.iter().zip(other).all(|(a, b)| is_same(a, b))
        }
        (Json::Object(one), Json::Object(other)) => {
            // The names are mostly in one order, which saves looking them up.
            one.len() == other.len()
                && one.iter().zip(other).all(|((name, a), (beside, b))| {
                    let b = if name == beside { Some(b) } else { other.get(name) };
                    b.is_some_and(|b| is_same(a, b))
                })
        }
        _ => one == other,
    }
}

pub fn changes(before: &Json, after: &Json) -> Vec<Change> {
    let mut found = Vec::new();
    compare(Some(before), Some(after), &LinkedPath::ROOT, &mut found);
    found
}

fn compare(
    before: Option<&Json>,
    after: Option<&Json>,
    at: &LinkedPath<'_>,
    found: &mut Vec<Change>,
) {
    match (before, after) {
        (Some(before), Some(after)) if is_same(before, after) => {}
        (Some(Json::Object(before)), Some(Json::Object(after))) => {
            for name in before.keys().filter(|name| !after.contains_key(*name)).chain(after.keys())
            {
                let is_plain = name.chars().all(|one| one.is_alphanumeric() || "-_".contains(one));
                let step = if is_plain { SegmentRef::Field(name) } else { SegmentRef::Key(name) };
                compare(before.get(name), after.get(name), &at.then(step), found);
            }
        }
        (Some(Json::Array(before)), Some(Json::Array(after))) => {
            let mut compare_at = |index, before, after| {
                compare(before, after, &at.then(SegmentRef::Index(index)), found);
            };
            let mut next = 0;
            for (index, origin) in origins(before, after, true).into_iter().enumerate() {
                if let Some(origin) = origin {
                    let gone = &before[std::mem::replace(&mut next, origin + 1)..origin];
                    gone.iter().for_each(|item| compare_at(index, Some(item), None));
                }
                compare_at(index, origin.map(|origin| &before[origin]), Some(&after[index]));
            }
            before[next..].iter().for_each(|item| compare_at(after.len(), Some(item), None));
        }
        _ => found.push(Change { path: at.path(), before: before.cloned(), after: after.cloned() }),
    }
}

/// The place as a JSON Pointer.
pub fn pointer(path: &Path) -> String {
    let step = |segment: &Segment| match segment {
        Segment::Field(name) | Segment::Key(name) => {
            format!("/{}", crate::json_patch::escape(name))
        }
        Segment::Index(index) => format!("/{index}"),
    };
    path.segments().iter().map(step).collect()
}

pub fn to_json_patch(changes: Vec<Change>) -> Json {
    let operation = |Change { path, before, after }| match (before, after) {
        (_, None) => json!({"op": "remove", "path": pointer(&path)}),
        (None, Some(value)) => json!({"op": "add", "path": pointer(&path), "value": value}),
        (Some(_), Some(value)) => json!({"op": "replace", "path": pointer(&path), "value": value}),
    };
    changes.into_iter().map(operation).collect()
}
