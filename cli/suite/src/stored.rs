//! The stored object that a case expects: all of it, or a part.

use kcel::{FieldChange, Mutation};
use serde_json::{Map, Value as Json};

/// A place where the stored object is not as expected. `None` is an absent value.
pub struct Mismatch<'a> {
    pub field: String,
    pub expected: Option<&'a Json>,
    pub actual: Option<&'a Json>,
}

/// Unless `is_whole`, an object may have more fields than are expected, and a null stands for none.
pub fn mismatches<'a>(expected: &'a Json, actual: &'a Json, is_whole: bool) -> Vec<Mismatch<'a>> {
    let mut found = Vec::new();
    compare(String::new(), Some(expected), Some(actual), is_whole, &mut found);
    found
}

fn compare<'a>(
    field: String,
    expected: Option<&'a Json>,
    actual: Option<&'a Json>,
    is_whole: bool,
    found: &mut Vec<Mismatch<'a>>,
) {
    match (expected, actual) {
        (Some(Json::Object(expected)), Some(Json::Object(actual))) => {
            let others = actual.keys().filter(|name| is_whole && !expected.contains_key(*name));
            for name in expected.keys().chain(others) {
                compare(child(&field, name), expected.get(name), actual.get(name), is_whole, found);
            }
        }
        (Some(Json::Array(expected)), Some(Json::Array(actual))) => {
            for index in 0..expected.len().max(actual.len()) {
                let item = format!("{field}[{index}]");
                compare(item, expected.get(index), actual.get(index), is_whole, found);
            }
        }
        (Some(Json::Null), None) if !is_whole => {}
        (Some(Json::Number(a)), Some(Json::Number(b)))
            if (a.is_f64() || b.is_f64()) && a.as_f64() == b.as_f64() => {}
        _ if expected == actual => {}
        _ => found.push(Mismatch { field, expected, actual }),
    }
}

fn child(field: &str, name: &str) -> String {
    match (field, name.chars().all(char::is_alphanumeric)) {
        ("", true) => name.to_owned(),
        (_, true) => format!("{field}.{name}"),
        (_, false) => format!("{field}[{name}]"),
    }
}

/// What `actual` has of the fields that `shape` names.
pub fn part_like(shape: &Json, actual: &Json) -> Json {
    match (shape, actual) {
        (Json::Object(shape), Json::Object(_)) => {
            shape.iter().map(|(name, inner)| (name, part_like(inner, &actual[name]))).collect()
        }
        (Json::Array(shape), Json::Array(items)) if shape.len() == items.len() => {
            shape.iter().zip(items).map(|(shape, item)| part_like(shape, item)).collect()
        }
        _ => actual.clone(),
    }
}

/// The shape of the fields that have changed. A list counts as one, since its items may have moved.
pub fn changed(mutations: &[Mutation]) -> Option<Json> {
    fn add(shape: &mut Json, pointer: &str) {
        let (Some(members), Some(rest)) = (shape.as_object_mut(), pointer.strip_prefix('/')) else {
            return *shape = Json::Null;
        };
        let (step, rest) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
        let name = step.replace("~1", "/").replace("~0", "~");
        add(members.entry(name).or_insert_with(|| Map::new().into()), rest);
    }
    let mut shape = Json::Object(Map::new());
    let pointers = mutations.iter().flat_map(Mutation::changes).map(FieldChange::pointer);
    pointers.for_each(|pointer| add(&mut shape, pointer));
    Some(shape).filter(|_| !mutations.is_empty())
}
