//! A document's values with their places in the source, after duplicates and merges are resolved.
//!
//! An alias is the node that it refers to, so a tree never grows beyond its source.

mod build;
mod from_json;
mod locate;
mod to_json;

use std::ops::Range;

pub(crate) use build::{Builder, Mark};
pub(crate) use locate::Place;
pub(crate) use to_json::Doubles;

use crate::source::Remark;
use crate::{MAX_DEPTH, MAX_SIZE};

#[derive(Clone, Copy, Debug)]
pub(crate) struct NodeId(u32);

impl NodeId {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// A range in the source or in one of the tree's tables. The size limit makes it fit.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Span(u32, u32);

impl Span {
    pub fn range(self) -> Range<usize> {
        self.0 as usize..self.1 as usize
    }
}

impl From<Range<usize>> for Span {
    fn from(range: Range<usize>) -> Self {
        Self(range.start as u32, range.end as u32)
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Body {
    Null,
    Bool(bool),
    Int(i64),
    Double(f64),
    Text(Span),
    List(Span),
    /// Its entries are sorted by key, as kubectl sends them.
    Map(Span),
}

impl Body {
    pub fn is_scalar(self) -> bool {
        !matches!(self, Self::List(_) | Self::Map(_))
    }

    pub fn description(self) -> &'static str {
        match self {
            Self::Null => "null",
            Self::Bool(_) => "a boolean",
            Self::Int(_) | Self::Double(_) => "a number",
            Self::Text(_) => "a string",
            Self::List(_) => "a list",
            Self::Map(_) => "an object",
        }
    }
}

#[derive(Debug)]
pub(crate) struct Node {
    pub body: Body,
    span: Span,
    weight: Weight,
}

impl Node {
    pub fn span(&self) -> Range<usize> {
        self.span.range()
    }
}

/// What a node amounts to with its aliases expanded.
#[derive(Clone, Copy, Debug)]
struct Weight {
    /// No more than the length of its JSON.
    bytes: u32,
    nodes: u32,
    depth: u32,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Entry {
    key: Span,
    pub key_span: Span,
    pub value: NodeId,
    is_merged: bool,
}

#[derive(Debug, Default)]
pub(crate) struct Tree {
    /// Children come before their parents, so the root is last.
    nodes: Vec<Node>,
    items: Vec<NodeId>,
    entries: Vec<Entry>,
    strings: String,
}

impl Tree {
    pub fn root(&self) -> NodeId {
        NodeId(self.nodes.len() as u32 - 1)
    }

    /// Every node that was read, also those that a repeated key has replaced.
    pub fn ids(&self) -> impl ExactSizeIterator<Item = NodeId> + use<> {
        (0..self.nodes.len() as u32).map(NodeId)
    }

    pub fn key(&self, entry: &Entry) -> &str {
        self.text(entry.key)
    }

    pub fn node(&self, id: NodeId) -> &Node {
        &self.nodes[id.0 as usize]
    }

    pub fn items(&self, span: Span) -> &[NodeId] {
        &self.items[span.range()]
    }

    pub fn text_of(&self, id: NodeId) -> Option<&str> {
        match self.node(id).body {
            Body::Text(span) => Some(self.text(span)),
            _ => None,
        }
    }

    /// The entry with this key, if the node is a map that has one.
    pub fn get(&self, id: NodeId, key: &str) -> Option<&Entry> {
        let Body::Map(span) = self.node(id).body else { return None };
        let entries = self.entries(span);
        entries.get(entries.binary_search_by(|entry| self.text(entry.key).cmp(key)).ok()?)
    }

    pub fn entries(&self, span: Span) -> &[Entry] {
        &self.entries[span.range()]
    }

    fn text(&self, span: Span) -> &str {
        &self.strings[span.range()]
    }
}

pub(crate) fn too_large(span: Range<usize>) -> Remark {
    Remark::new(span, format!("the document exceeds the size limit of {} MiB", MAX_SIZE >> 20))
}

pub(crate) fn too_deep(span: Range<usize>) -> Remark {
    Remark::new(span, format!("nesting exceeds the limit of {MAX_DEPTH} levels"))
}
