//! A node of a schema, with the way to it from the root.

use kcel_openapi::Schema;
use kcel_status::{Path, Segment};

/// From a schema to one inside it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Edge<'s> {
    Property(&'s str),
    Items,
    Values,
    /// Of `allOf`, `anyOf` or `oneOf`.
    Member(&'static str, usize),
    Not,
}

#[derive(Clone)]
pub(crate) struct Cursor<'s> {
    /// Where the root is in the document.
    base: &'s Path,
    pub root: &'s Schema,
    /// Each step, and the node that it leads to.
    pub steps: Vec<(Edge<'s>, &'s Schema)>,
}

impl<'s> Cursor<'s> {
    pub fn new(root: &'s Schema, base: &'s Path) -> Self {
        Self { base, root, steps: Vec::new() }
    }

    pub fn schema(&self) -> &'s Schema {
        self.ancestor(self.depth())
    }

    pub fn depth(&self) -> usize {
        self.steps.len()
    }

    /// The node that the first `depth` steps lead to.
    pub fn ancestor(&self, depth: usize) -> &'s Schema {
        self.steps[..depth].last().map_or(self.root, |(_, schema)| schema)
    }

    pub fn last_step(&self) -> Option<Edge<'s>> {
        self.steps.last().map(|(step, _)| *step)
    }

    /// Each step, with the depth and the node that it starts from.
    pub fn links(&self) -> impl DoubleEndedIterator<Item = (usize, &'s Schema, Edge<'s>)> {
        self.steps.iter().enumerate().map(|(depth, (step, _))| (depth, self.ancestor(depth), *step))
    }

    pub fn is_root(&self) -> bool {
        self.steps.is_empty()
    }

    /// Whether the ancestor at `depth` is a whole object: the root, or an embedded one.
    pub fn is_resource_at(&self, depth: usize) -> bool {
        depth == 0 || self.ancestor(depth).embedded_resource
    }

    /// Whether it is inside `allOf`, `anyOf`, `oneOf` or `not`.
    pub fn is_nested(&self) -> bool {
        self.steps.iter().any(|(step, _)| matches!(step, Edge::Member(..) | Edge::Not))
    }

    /// The depths of the resources whose `apiVersion`, `kind` or `metadata` it is in.
    pub fn resources_above_meta(&self) -> impl DoubleEndedIterator<Item = usize> {
        self.links().filter_map(|(depth, _, step)| {
            let is_meta = matches!(step, Edge::Property("apiVersion" | "kind" | "metadata"));
            (is_meta && self.is_resource_at(depth)).then_some(depth)
        })
    }

    pub fn then(&self, step: Edge<'s>, schema: &'s Schema) -> Self {
        let mut next = self.clone();
        next.steps.push((step, schema));
        next
    }

    /// The ancestor at `depth`.
    pub fn cut(&self, depth: usize) -> Self {
        Self { steps: self.steps[..depth].to_vec(), ..*self }
    }

    /// Its place in the document.
    pub fn path(&self) -> Path {
        let mut path = self.base.clone();
        for (step, _) in &self.steps {
            let (keyword, subscript) = match *step {
                Edge::Property(name) => ("properties", Some(Segment::Key(name.to_owned()))),
                Edge::Items => ("items", None),
                Edge::Values => ("additionalProperties", None),
                Edge::Member(keyword, index) => (keyword, Some(Segment::Index(index))),
                Edge::Not => ("not", None),
            };
            path.push(Segment::Field(keyword.to_owned()));
            subscript.into_iter().for_each(|subscript| path.push(subscript));
        }
        path
    }

    /// The place of one of its keywords.
    pub fn keyword(&self, keyword: &str) -> Path {
        self.path().field(keyword)
    }

    /// The field of an object that it describes, such as `spec.rules[*]`; empty for the root.
    pub fn field(&self) -> String {
        field_text(self.steps.iter().map(|(step, _)| *step))
    }

    /// Visits this node and all inside it, each before its children.
    pub fn walk(&self, visit: &mut dyn FnMut(&Self)) {
        self.clone().descend(visit);
    }

    fn descend(&mut self, visit: &mut dyn FnMut(&Self)) {
        visit(self);
        for child in children(self.schema()) {
            self.steps.push(child);
            self.descend(visit);
            self.steps.pop();
        }
    }
}

pub(crate) fn children(schema: &Schema) -> Vec<(Edge<'_>, &Schema)> {
    let mut all: Vec<_> =
        schema.additional_schema().map(|values| (Edge::Values, values)).into_iter().collect();
    all.extend(
        schema.properties.iter().map(|(name, property)| (Edge::Property(name), &**property)),
    );
    all.extend(schema.items.as_deref().map(|items| (Edge::Items, items)));
    all.extend(schema.not.as_deref().map(|not| (Edge::Not, not)));
    for (keyword, members) in
        [("allOf", &schema.all_of), ("oneOf", &schema.one_of), ("anyOf", &schema.any_of)]
    {
        all.extend(
            members
                .iter()
                .enumerate()
                .map(|(index, member)| (Edge::Member(keyword, index), member)),
        );
    }
    all
}

pub(crate) fn field_text<'s>(steps: impl IntoIterator<Item = Edge<'s>>) -> String {
    let mut text = String::new();
    for step in steps {
        match step {
            Edge::Property(name) => text.extend([if text.is_empty() { "" } else { "." }, name]),
            Edge::Items | Edge::Values => text += "[*]",
            Edge::Member(..) | Edge::Not => {}
        }
    }
    text
}
