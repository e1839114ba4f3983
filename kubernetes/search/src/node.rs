//! Nodes of a schema, and the places in an object that they describe.

use std::fmt;

use kcel_openapi::Schema;
use kcel_status::{Path, Segment};
use serde_json::Value as Json;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Step {
    Property(String),
    /// Into the items of a list, or the values of a map.
    Each,
}

/// It displays as `spec.rules[*]`, and the root as nothing.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Node(pub Vec<Step>);

impl Step {
    pub(crate) fn below<'s>(&self, schema: &'s Schema) -> Option<&'s Schema> {
        match self {
            Self::Property(name) => schema.property(name).or(schema.additional_schema()),
            Self::Each => schema.items.as_deref().or(schema.additional_schema()),
        }
    }
}

impl Node {
    /// The node that displays as `text`. It takes the schema to tell where a name with dots ends.
    pub fn parse(text: &str, root: &Schema) -> Option<Self> {
        if text.is_empty() {
            return Some(Self::default());
        }
        let key = text.split(['.', '[']).next().filter(|key| !key.is_empty());
        let names = root.properties.keys().map(String::as_str).chain(key);
        let named = names
            .filter(|name| !name.is_empty())
            .filter_map(|name| Some((text.strip_prefix(name)?, Step::Property(name.to_owned()))));
        let each = text.strip_prefix("[*]").map(|rest| (rest, Step::Each));
        each.into_iter().chain(named).find_map(|(rest, step)| {
            let is_whole = rest.is_empty() || rest.starts_with("[*]");
            let rest = if is_whole { rest } else { rest.strip_prefix('.')? };
            let mut node = Self::parse(rest, step.below(root)?)?;
            node.0.insert(0, step);
            Some(node)
        })
    }

    pub fn then(&self, step: Step) -> Self {
        Self(self.0.iter().cloned().chain([step]).collect())
    }

    pub fn parent(&self) -> Option<Self> {
        self.0.split_last().map(|(_, above)| Self(above.to_vec()))
    }

    pub fn schema<'s>(&self, root: &'s Schema) -> Option<&'s Schema> {
        self.0.iter().try_fold(root, |schema, step| step.below(schema))
    }

    /// Whether `path` is one of its places.
    pub fn describes(&self, path: &[Segment]) -> bool {
        path.len() == self.0.len()
            && self.0.iter().zip(path).all(|pair| match pair {
                (Step::Each, _) => true,
                (Step::Property(own), Segment::Field(name) | Segment::Key(name)) => own == name,
                (Step::Property(_), Segment::Index(_)) => false,
            })
    }

    /// Its places that `object` has, with their values.
    pub fn instances<'j>(&self, object: &'j Json) -> Vec<(Path, &'j Json)> {
        self.0.iter().fold(vec![(Path::root(), object)], |found, step| {
            let below = found.into_iter().flat_map(|(path, value)| match step {
                Step::Property(name) => {
                    Vec::from_iter(value.get(name).map(|value| (path.field(name), value)))
                }
                Step::Each => children(value).map(|(at, value)| (with(&path, at), value)).collect(),
            });
            below.collect()
        })
    }
}

impl fmt::Display for Node {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().enumerate().try_for_each(|(position, step)| match step {
            Step::Property(name) if position == 0 => f.write_str(name),
            Step::Property(name) => write!(f, ".{name}"),
            Step::Each => f.write_str("[*]"),
        })
    }
}

pub(crate) fn with(path: &Path, segment: Segment) -> Path {
    let mut path = path.clone();
    path.push(segment);
    path
}

pub(crate) fn children(value: &Json) -> impl Iterator<Item = (Segment, &Json)> {
    let items = value.as_array().into_iter().flatten().enumerate();
    let members = value.as_object().into_iter().flatten();
    let items = items.map(|(index, item)| (Segment::Index(index), item));
    items.chain(members.map(|(name, member)| (Segment::Field(name.clone()), member)))
}

pub(crate) fn schema_at<'s>(root: &'s Schema, path: &[Segment]) -> Option<&'s Schema> {
    path.iter().try_fold(root, |schema, segment| match segment {
        Segment::Index(_) => schema.items.as_deref(),
        Segment::Field(name) | Segment::Key(name) => {
            schema.property(name).or(schema.additional_schema())
        }
    })
}

pub fn value_at<'j>(object: &'j Json, path: &[Segment]) -> Option<&'j Json> {
    path.iter().try_fold(object, |value, segment| match segment {
        Segment::Index(index) => value.get(index),
        Segment::Field(name) | Segment::Key(name) => value.get(name),
    })
}

pub(crate) fn value_at_mut<'j>(object: &'j mut Json, path: &[Segment]) -> Option<&'j mut Json> {
    path.iter().try_fold(object, |value, segment| match segment {
        Segment::Index(index) => value.get_mut(index),
        Segment::Field(name) | Segment::Key(name) => value.get_mut(name),
    })
}

/// Sets a place whose owner is there, or with `None` removes it.
pub fn put(object: &mut Json, path: &[Segment], value: Option<Json>) {
    let Some((last, above)) = path.split_last() else {
        return value.into_iter().for_each(|value| *object = value);
    };
    match (value_at_mut(object, above), last, value) {
        (Some(Json::Array(items)), &Segment::Index(index), value) => {
            items.splice(index.min(items.len())..items.len().min(index + 1), value);
        }
        (Some(Json::Object(members)), Segment::Field(name) | Segment::Key(name), value) => {
            match value {
                Some(value) => members.insert(name.clone(), value),
                None => members.remove(name),
            };
        }
        _ => {}
    }
}

/// Roughly what a value costs to copy and to judge: one for each part, and for 32 bytes of text.
pub(crate) fn weight(value: &Json) -> usize {
    1 + match value {
        Json::String(text) => text.len() / 32,
        Json::Array(items) => items.iter().map(weight).sum(),
        Json::Object(members) => members.values().map(weight).sum(),
        _ => 0,
    }
}
