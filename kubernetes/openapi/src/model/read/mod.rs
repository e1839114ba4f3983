//! Reading a schema from JSON. Keywords are laid over what a node already has, which is
//! how a `$ref` takes its siblings.

mod keywords;

use std::collections::HashMap;
use std::fmt;
use std::sync::Arc;

use kcel_document::MAX_SIZE;
use kcel_status::{Path, Segment, SegmentRef};
use serde_json::{Map, Value as Json};

use super::{Additional, Schema, embed};

/// Schemas inside schemas, counting each `$ref`. Every walk of a schema recurses this deep.
const MAX_DEPTH: usize = 250;
/// Nodes after `$ref`s are expanded.
const MAX_NODES: usize = 50_000;
/// A recursive definition is unrolled further only while it stays under both of these.
const UNROLLED_NODES: usize = 2_000;
const UNROLLED_LEVELS: usize = 16;

/// A document that is not of the shape that its kind has.
#[derive(Clone, Debug, PartialEq)]
pub struct ReadError {
    pub path: Path,
    pub message: String,
    /// Whether the fault is in the key at `path`, and not in its value.
    pub is_about_key: bool,
}

impl ReadError {
    pub fn new(path: Path, message: impl Into<String>) -> Self {
        Self { path, message: message.into(), is_about_key: false }
    }

    pub fn expected(path: Path, what: &str, found: &Json) -> Self {
        let found = match found {
            Json::Null => "null",
            Json::Bool(_) => "a boolean",
            Json::Number(_) => "a number",
            Json::String(_) => "a string",
            Json::Array(_) => "a list",
            Json::Object(_) => "an object",
        };
        Self::new(path, format!("expected {what}, found {found}"))
    }
}

impl fmt::Display for ReadError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.path.is_root() {
            true => f.write_str(&self.message),
            false => write!(f, "{}: {}", self.path, self.message),
        }
    }
}

impl std::error::Error for ReadError {}

/// Finds what a `$ref` names, and where that is in its document.
type Resolve<'a> = &'a dyn Fn(&str) -> Option<(&'a Json, Path)>;

/// Gives the schema that a `$ref` names, if that has been read already.
type Known<'a> = &'a dyn Fn(&str) -> Option<Arc<Schema>>;

/// How to read the schemas of one document.
#[derive(Clone, Copy, Default)]
pub struct Reader<'a> {
    /// Whether `$ref` and our keywords mean anything.
    pub extensions: bool,
    /// The caller's number for the document, which each rule remembers.
    pub source: usize,
    /// What a `$ref` such as `#/components/schemas/Name` points into, and its place in the
    /// document. By default, the schema being read.
    pub root: Option<(&'a Json, &'a Path)>,
    /// Asked first about each `$ref`.
    pub known: Option<Known<'a>>,
    /// Asked next.
    pub resolve: Option<Resolve<'a>>,
}

impl<'a> Reader<'a> {
    pub fn new(extensions: bool) -> Self {
        Self { extensions, ..Self::default() }
    }

    /// Reads `json`, which is at `at` in its document.
    ///
    /// Beside a `$ref`, properties merge by name; `required`, `allOf`, rules and variables add up, a
    /// later one replacing its namesake; any other keyword replaces the earlier, and `null` removes it.
    pub fn read(&self, json: &Json, at: &Path) -> Result<Schema, ReadError> {
        let mut best = None;
        for levels in 1.. {
            let mut pass = Pass {
                reader: self,
                root: self.root.unwrap_or((json, at)),
                start: at.clone(),
                steps: Vec::new(),
                open: Vec::new(),
                levels,
                below: 0,
                depth: 0,
                nodes: 0,
                copied: 0,
                cut: false,
            };
            let mut schema = Schema::default();
            match pass.apply(&mut schema, json) {
                Err(error) if best.is_none() => return Err(error),
                Err(_) => break,
                Ok(()) => best = Some(schema),
            }
            if !pass.cut || pass.nodes > UNROLLED_NODES || levels == UNROLLED_LEVELS {
                break;
            }
        }
        let mut schema = best.unwrap_or_default();
        if self.extensions {
            embed::settle(&mut schema);
        }
        Ok(schema)
    }
}

struct Pass<'r, 'a> {
    reader: &'r Reader<'a>,
    root: (&'r Json, &'r Path),
    /// The place in hand: where the pass or the last `$ref` starts, and the way from there.
    start: Path,
    steps: Vec<SegmentRef<'r>>,
    /// The `$ref`s being expanded, and how often one may be among them.
    open: Vec<(&'r str, usize)>,
    /// How many properties, items and the like lead here, which each `$ref` remembers.
    below: usize,
    levels: usize,
    depth: usize,
    nodes: usize,
    /// The size of what `$ref`s have copied.
    copied: usize,
    cut: bool,
}

type Read<T = ()> = Result<T, ReadError>;

impl<'r> Pass<'r, '_> {
    fn apply(&mut self, schema: &mut Schema, json: &'r Json) -> Read {
        if json.is_null() {
            return Ok(());
        }
        let keywords = self.object(json)?;
        self.depth += 1;
        self.nodes += 1;
        if self.depth > MAX_DEPTH {
            return Err(self.error(format!("the schema is nested more than {MAX_DEPTH} deep")));
        } else if self.nodes > MAX_NODES {
            return Err(self.error(format!("the schema has more than {MAX_NODES} nodes")));
        }
        if self.reader.extensions {
            self.inherit(schema, keywords)?;
        }
        self.below += 1;
        for (keyword, value) in keywords {
            self.inside(SegmentRef::Field(keyword), |pass| pass.keyword(schema, keyword, value))?;
        }
        self.below -= 1;
        self.depth -= 1;
        Ok(())
    }

    /// Lays down what the node's own keywords go over: its `$ref`, and those in its `allOf`.
    fn inherit(&mut self, schema: &mut Schema, keywords: &'r Map<String, Json>) -> Read {
        if let Some(reference) = keywords.get("$ref") {
            self.inside(SegmentRef::Field("$ref"), |pass| pass.expand(schema, reference))?;
        }
        let Some(Json::Array(members)) = keywords.get("allOf") else { return Ok(()) };
        self.inside(SegmentRef::Field("allOf"), |pass| {
            let mut embedded =
                members.iter().enumerate().filter(|(_, member)| is_reference(member));
            embedded.try_for_each(|(index, member)| {
                pass.inside(SegmentRef::Index(index), |pass| pass.apply(schema, member))
            })
        })
    }

    /// A `$ref` copies descriptions, enums and rules as an alias does, and has the same limit.
    #[inline(never)]
    fn count_copy(&mut self, value: &Json) -> Read {
        self.copied += if self.open.is_empty() { 0 } else { size(value) };
        if self.copied > MAX_SIZE {
            let limit = MAX_SIZE >> 20;
            return Err(
                self.error(format!("the schema exceeds {limit} MiB once `$ref`s are expanded"))
            );
        }
        Ok(())
    }

    fn expand(&mut self, schema: &mut Schema, reference: &'r Json) -> Read {
        let name = reference.as_str().ok_or_else(|| self.expected("a string", reference))?;
        if let Some(known) = self.reader.known.and_then(|known| known(name)) {
            copy(schema, &known);
            return Ok(());
        }
        if self.open.iter().filter(|open| open.0 == name).count() >= self.levels {
            if self.open.contains(&(name, self.below)) {
                return Err(self.error(format!("{name:?} leads only to itself")));
            }
            self.cut = true;
            schema.truncated = true;
            schema.preserve_unknown_fields = Some(true);
            return Ok(());
        }
        let found =
            self.reader.resolve.and_then(|resolve| resolve(name)).or_else(|| self.point(name));
        let (target, place) =
            found.ok_or_else(|| self.error(format!("{name:?} names no schema")))?;
        self.open.push((name, self.below));
        let here = (std::mem::replace(&mut self.start, place), std::mem::take(&mut self.steps));
        self.apply(schema, target)?;
        (self.start, self.steps) = here;
        self.open.pop();
        Ok(())
    }

    fn point(&self, reference: &str) -> Option<(&'r Json, Path)> {
        let pointer = reference.strip_prefix('#')?;
        let steps = pointer.split('/').skip(1);
        let steps = steps.map(|step| Segment::Field(step.replace("~1", "/").replace("~0", "~")));
        Some((self.root.0.pointer(pointer)?, self.root.1.join(&steps.collect())))
    }

    /// The keywords that hold schemas. The rest are apart to keep the recursion's frames small.
    fn keyword(&mut self, schema: &mut Schema, keyword: &str, value: &'r Json) -> Read {
        match (keyword, value) {
            ("properties", Json::Object(properties)) => {
                properties.iter().try_for_each(|(name, json)| {
                    let property = property(schema, name);
                    self.inside(SegmentRef::Key(name), |pass| pass.apply(property, json))
                })
            }
            ("items", Json::Object(_)) => self.apply(boxed(&mut schema.items), value),
            ("not", Json::Object(_)) => {
                schema.not = None;
                self.apply(boxed(&mut schema.not), value)
            }
            ("additionalProperties", Json::Object(_)) => {
                let mut earlier = match schema.additional_properties.take() {
                    Some(Additional::Schema(values)) => Some(values),
                    _ => None,
                };
                self.apply(boxed(&mut earlier), value)?;
                schema.additional_properties = earlier.map(Additional::Schema);
                Ok(())
            }
            ("allOf", Json::Array(members)) => {
                self.members(&mut schema.all_of, members, self.reader.extensions)
            }
            ("anyOf" | "oneOf", Json::Array(members)) => {
                let list = if keyword == "anyOf" { &mut schema.any_of } else { &mut schema.one_of };
                list.clear();
                self.members(list, members, false)
            }
            _ => {
                self.count_copy(value)?;
                self.plain_keyword(schema, keyword, value)
            }
        }
    }

    fn members(
        &mut self,
        list: &mut Vec<Schema>,
        members: &'r [Json],
        skip_references: bool,
    ) -> Read {
        for (index, json) in members.iter().enumerate() {
            if !(skip_references && is_reference(json)) {
                list.resize_with(list.len() + 1, Schema::default);
                let Some(member) = list.last_mut() else { continue };
                self.inside(SegmentRef::Index(index), |pass| pass.apply(member, json))?;
            }
        }
        Ok(())
    }

    fn inside<T>(
        &mut self,
        step: SegmentRef<'r>,
        read: impl FnOnce(&mut Self) -> Read<T>,
    ) -> Read<T> {
        self.steps.push(step);
        let result = read(self);
        self.steps.pop();
        result
    }

    fn at(&self) -> Path {
        let steps = self.steps.iter().map(|&step| step.into());
        self.start.segments().iter().cloned().chain(steps).collect()
    }

    fn object(&self, json: &'r Json) -> Read<&'r Map<String, Json>> {
        json.as_object().ok_or_else(|| self.expected("an object", json))
    }

    fn expected(&self, what: &str, found: &Json) -> ReadError {
        ReadError::expected(self.at(), what, found)
    }

    fn error(&self, message: impl Into<String>) -> ReadError {
        ReadError::new(self.at(), message)
    }
}

fn is_reference(json: &Json) -> bool {
    json.get("$ref").is_some()
}

// A `Schema` is large: these build it outside the recursion's frames.
#[inline(never)]
fn property<'s>(schema: &'s mut Schema, name: &str) -> &'s mut Schema {
    unshared(schema.properties.entry(name.to_owned()).or_default())
}

#[inline(never)]
fn boxed(slot: &mut Option<Arc<Schema>>) -> &mut Schema {
    unshared(slot.get_or_insert_default())
}

#[inline(never)]
pub(super) fn unshared(schema: &mut Arc<Schema>) -> &mut Schema {
    Arc::make_mut(schema)
}

#[inline(never)]
fn copy(schema: &mut Schema, known: &Schema) {
    schema.clone_from(known);
}

/// Appends each entry, or puts it in the place of an earlier one of its name.
pub(super) fn add_named<T>(list: &mut Vec<T>, added: Vec<T>, name: impl Fn(&T) -> &String) {
    let mut places: HashMap<_, _> = list.iter().map(|entry| name(entry).clone()).zip(0..).collect();
    list.reserve(added.len());
    for entry in added {
        let place = match name(&entry) {
            name if name.is_empty() => list.len(),
            name => *places.entry(name.clone()).or_insert(list.len()),
        };
        match list.get_mut(place) {
            Some(earlier) => *earlier = entry,
            None => list.push(entry),
        }
    }
}

/// Roughly the length of its text.
fn size(json: &Json) -> usize {
    8 + match json {
        Json::String(text) => text.len(),
        Json::Array(items) => items.iter().map(size).sum(),
        Json::Object(members) => members.iter().map(|(key, member)| key.len() + size(member)).sum(),
        _ => 0,
    }
}
