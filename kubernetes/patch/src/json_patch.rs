//! JSON Patch as the API server applies it, which is with evanphx/json-patch v4: in its words, and
//! more leniently than RFC 6902 says.

use std::collections::HashSet;

use kcel_libs::go::atoi;
use kcel_openapi::MAX_REQUEST_BYTES;
use kcel_status::marshal;
use kcel_value::{Meter, Stop};
use serde_json::{Map, Value as Json};

use crate::diff::is_same;

#[derive(Clone, Debug)]
pub struct Operation<'a> {
    pub op: &'a str,
    pub path: &'a str,
    /// Empty if there is none.
    pub from: &'a str,
    pub value: Option<Json>,
}

#[derive(Debug)]
pub enum Error {
    /// A `test` does not hold.
    TestFailed,
    Invalid(String),
    Stopped(Stop),
}

impl From<Stop> for Error {
    fn from(stop: Stop) -> Self {
        Self::Stopped(stop)
    }
}

impl From<String> for Error {
    fn from(text: String) -> Self {
        Self::Invalid(text)
    }
}

/// A key as a step of a JSON Pointer.
pub fn escape(key: &str) -> String {
    key.replace('~', "~0").replace('/', "~1")
}

/// The key that a step of a JSON Pointer names.
pub fn unescape(step: &str) -> String {
    step.replace("~1", "/").replace("~0", "~")
}

/// The document after all of the operations.
pub fn apply(
    document: Json,
    operations: Vec<Operation<'_>>,
    meter: &Meter<'_>,
) -> Result<Json, Error> {
    let mut patcher = Patcher { document, meter, copied: 0, written_nulls: HashSet::new() };
    operations.into_iter().try_for_each(|operation| patcher.apply(operation))?;
    Ok(patcher.document)
}

struct Patcher<'a, 'm> {
    document: Json,
    meter: &'a Meter<'m>,
    /// In bytes.
    copied: u64,
    /// A `test` for null holds only for a null that the patch wrote itself.
    written_nulls: HashSet<&'a str>,
}

impl<'a> Patcher<'a, '_> {
    fn apply(&mut self, Operation { op, path, from, value }: Operation<'a>) -> Result<(), Error> {
        let missing =
            |what: String| format!("{op} operation does not apply: {what}: missing value");
        let failed = |at: &str, why| format!("error in {op} for path: '{at}': {why}");
        if op != "test" && value == Some(Json::Null) {
            self.written_nulls.insert(path);
        }
        match op {
            "add" | "remove" => {
                let value = self.fitting(value.unwrap_or_default(), path)?;
                let place = self.place(path)?;
                let place =
                    place.ok_or_else(|| missing(format!("doc is missing path: \"{path}\"")))?;
                let done = if op == "add" { place.insert(value) } else { place.remove().map(drop) };
                done.map_err(|why| failed(path, why))?;
            }
            "replace" if path.is_empty() => {
                let whole = value.filter(|value| value.is_object() || value.is_array());
                whole.into_iter().for_each(|whole| self.document = whole);
            }
            "replace" => {
                let value = self.fitting(value.unwrap_or_default(), path)?;
                let place = self.place(path)?;
                let place = place.ok_or_else(|| missing(format!("doc is missing path: {path}")))?;
                place.replace(value).map_err(|_| missing(format!("doc is missing key: {path}")))?;
            }
            "move" | "copy" => {
                if from.is_empty() {
                    let why = "operation, missing from field: missing value";
                    return Err(format!("{op} operation failed to decode from: {why}").into());
                }
                let source = self.place(from)?;
                let source =
                    source.ok_or_else(|| missing(format!("doc is missing from path: {from}")))?;
                let value = if op == "move" {
                    let key = source.key.clone();
                    source.remove().map_err(|why| failed(&key, why))?
                } else {
                    let found = source.get().map(|found| found.cloned().unwrap_or_default());
                    found.map_err(|why| format!("error in copy for from: '{from}': {why}"))?
                };
                let value = self.fitting(value, path)?;
                let is_copy = op == "copy" && !value.is_null();
                self.copied += if is_copy { marshal(&value).len() as u64 } else { 0 };
                let copied = self.copied;
                let target = self.place(path)?;
                let target = target
                    .ok_or_else(|| missing(format!("doc is missing destination path: {path}")))?;
                if copied > MAX_REQUEST_BYTES {
                    return Err(Error::Invalid(format!(
                        "Unable to complete the copy, the accumulated size increase of copy is \
                         {copied}, exceeding the limit {MAX_REQUEST_BYTES}"
                    )));
                }
                target.insert(value).map_err(|why| match op {
                    "move" => failed(path, why),
                    _ => format!("error while adding value during copy: {why}"),
                })?;
            }
            "test" => {
                let is_written = self.written_nulls.contains(path);
                let found = if path.is_empty() {
                    Some(&self.document)
                } else {
                    let place = self.place(path)?;
                    let place = place.ok_or_else(|| missing(format!("is missing path: {path}")))?;
                    place.get().map_err(|why| failed(path, why))?
                };
                let holds = match (found, &value) {
                    // The server panics here.
                    (None | Some(Json::Null), None) => {
                        return Err(missing(format!("it has no value: {path}")).into());
                    }
                    (Some(Json::Null), Some(Json::Null)) => is_written,
                    // `lazyNode.equal` reads a null as an object with no members.
                    (Some(Json::Object(members)), Some(Json::Null)) => members.is_empty(),
                    (found, value) => found.zip(value.as_ref()).is_some_and(|(a, b)| is_same(a, b)),
                };
                if !holds {
                    return Err(Error::TestFailed);
                }
            }
            _ => return Err(format!("Unexpected kind: {op}").into()),
        }
        Ok(())
    }

    /// The value, unless it would lie deeper at `path` than a document may go.
    fn fitting(&self, value: Json, path: &str) -> Result<Json, Error> {
        fn depth(value: &Json, meter: &Meter<'_>) -> Result<usize, Stop> {
            meter.spend(1)?;
            let items = value.as_array().into_iter().flatten();
            let mut parts = items.chain(value.as_object().into_iter().flat_map(Map::values));
            parts.try_fold(0, |deepest, part| Ok(deepest.max(1 + depth(part, meter)?)))
        }
        let most = kcel_document::MAX_DEPTH as usize;
        match path.matches('/').count() + depth(&value, self.meter)? < most {
            true => Ok(value),
            false => Err(format!("the object would be nested more than {most} deep").into()),
        }
    }

    /// `None` if nothing that has parts is above it. What comes before the first `/` is ignored.
    fn place(&mut self, path: &str) -> Result<Option<Place<'_>>, Stop> {
        let mut steps = path.split('/').skip(1).map(unescape);
        let Some(mut key) = steps.next() else { return Ok(None) };
        let mut parent = &mut self.document;
        for step in steps {
            let inner = match parent {
                Json::Object(members) => members.get_mut(&key),
                Json::Array(items) => index(&key, items.len()).ok().map(|index| &mut items[index]),
                _ => None,
            };
            let Some(inner) = inner else { return Ok(None) };
            (parent, key) = (inner, step);
        }
        // An item that comes or goes moves those after it.
        self.meter.spend(1 + parent.as_array().map_or(0, |items| items.len() as u64 / 4))?;
        let parent = match parent {
            Json::Object(members) => Parent::Object(members),
            Json::Array(items) => Parent::List(items),
            _ => return Ok(None),
        };
        Ok(Some(Place { parent, key }))
    }
}

struct Place<'d> {
    parent: Parent<'d>,
    key: String,
}

enum Parent<'d> {
    Object(&'d mut Map<String, Json>),
    List(&'d mut Vec<Json>),
}

impl<'d> Place<'d> {
    fn get(self) -> Result<Option<&'d Json>, String> {
        match self.parent {
            Parent::Object(members) => Ok(members.get(&self.key)),
            Parent::List(items) => Ok(items.get(index(&self.key, items.len())?)),
        }
    }

    fn insert(self, value: Json) -> Result<(), String> {
        let Self { parent, key } = self;
        match parent {
            Parent::Object(members) => _ = members.insert(key, value),
            Parent::List(items) if key == "-" => items.push(value),
            Parent::List(items) => {
                atoi(&key)
                    .map_err(|why| format!("value was not a proper array index: '{key}': {why}"))?;
                items.insert(index(&key, items.len() + 1)?, value);
            }
        }
        Ok(())
    }

    /// A key that is missing is added.
    fn replace(self, value: Json) -> Result<(), String> {
        match self.parent {
            Parent::Object(members) => _ = members.insert(self.key, value),
            Parent::List(items) => {
                let index = index(&self.key, items.len())?;
                items[index] = value;
            }
        }
        Ok(())
    }

    fn remove(self) -> Result<Json, String> {
        let Self { parent, key } = self;
        match parent {
            Parent::Object(members) => members
                .remove(&key)
                .ok_or_else(|| format!("Unable to remove nonexistent key: {key}: missing value")),
            Parent::List(items) => Ok(items.remove(index(&key, items.len())?)),
        }
    }
}

/// One of `count` places. A negative index counts from the end.
fn index(key: &str, count: usize) -> Result<usize, String> {
    let written = atoi(key)?;
    let index = if written < 0 { written + count as i64 } else { written };
    usize::try_from(index).ok().filter(|&index| index < count).ok_or_else(|| {
        format!("Unable to access invalid index: {written}: invalid index referenced")
    })
}
