//! Places in a document, and the server's way of writing them.

use std::fmt;

/// One step into a document.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Segment {
    /// A property of an object, written `.name`.
    Field(String),
    /// A key of a map, written `[key]`.
    Key(String),
    /// An item of a list, written `[3]`.
    Index(usize),
}

/// A place in a document. It displays as Kubernetes' `field.Path` does, the root as `<nil>`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Path(Vec<Segment>);

impl Path {
    pub const fn root() -> Self {
        Self(Vec::new())
    }

    /// The path through these properties.
    pub fn of(fields: &[&str]) -> Self {
        fields.iter().map(|name| Segment::Field((*name).to_owned())).collect()
    }

    pub fn segments(&self) -> &[Segment] {
        &self.0
    }

    pub fn is_root(&self) -> bool {
        self.0.is_empty()
    }

    pub fn push(&mut self, segment: Segment) {
        self.0.push(segment);
    }

    pub fn pop(&mut self) -> Option<Segment> {
        self.0.pop()
    }

    pub fn append(&mut self, mut tail: Path) {
        self.0.append(&mut tail.0);
    }

    pub fn field(&self, name: impl Into<String>) -> Self {
        self.with(Segment::Field(name.into()))
    }

    pub fn key(&self, key: impl Into<String>) -> Self {
        self.with(Segment::Key(key.into()))
    }

    pub fn index(&self, index: usize) -> Self {
        self.with(Segment::Index(index))
    }

    pub fn join(&self, tail: &Path) -> Self {
        self.0.iter().chain(&tail.0).cloned().collect()
    }

    fn with(&self, segment: Segment) -> Self {
        self.0.iter().cloned().chain([segment]).collect()
    }

    /// As the server's errors write it.
    pub fn text(&self) -> String {
        /// Enough for most, which then need not grow.
        const USUAL_BYTES: usize = 64;
        if self.is_root() {
            return "<nil>".to_owned();
        }
        let mut text = String::with_capacity(USUAL_BYTES);
        for (position, segment) in self.0.iter().enumerate() {
            match segment {
                // `field.Path.String` takes a nameless step for a subscript.
                Segment::Field(name) if name.is_empty() => text.push_str("[]"),
                Segment::Field(name) if position == 0 => text.push_str(name),
                Segment::Field(name) => text.extend([".", name]),
                Segment::Key(key) => text.extend(["[", key, "]"]),
                Segment::Index(index) => {
                    text.extend(["[", itoa::Buffer::new().format(*index), "]"])
                }
            }
        }
        text
    }

    /// As the OpenAPI validator and the pruner write it: map keys after dots, the root empty.
    pub fn dotted(&self) -> String {
        let mut text = String::new();
        for (position, segment) in self.0.iter().enumerate() {
            match segment {
                Segment::Field(name) | Segment::Key(name) => {
                    if position > 0 {
                        text.push('.');
                    }
                    text.push_str(name);
                }
                Segment::Index(index) => text.push_str(&format!("[{index}]")),
            }
        }
        text
    }
}

impl FromIterator<Segment> for Path {
    fn from_iter<I: IntoIterator<Item = Segment>>(segments: I) -> Self {
        Self(segments.into_iter().collect())
    }
}

impl fmt::Display for Path {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text())
    }
}

/// A borrowed [`Segment`].
#[derive(Clone, Copy)]
pub enum SegmentRef<'a> {
    Field(&'a str),
    Key(&'a str),
    Index(usize),
}

impl From<SegmentRef<'_>> for Segment {
    fn from(step: SegmentRef<'_>) -> Self {
        match step {
            SegmentRef::Field(name) => Segment::Field(name.to_owned()),
            SegmentRef::Key(key) => Segment::Key(key.to_owned()),
            SegmentRef::Index(index) => Segment::Index(index),
        }
    }
}

/// A path kept on the stack of a walk, so that only a failure pays for a [`Path`].
#[derive(Clone, Copy)]
pub struct LinkedPath<'a>(Option<(&'a LinkedPath<'a>, SegmentRef<'a>)>);

impl<'a> LinkedPath<'a> {
    pub const ROOT: LinkedPath<'static> = LinkedPath(None);

    pub fn then(&'a self, step: SegmentRef<'a>) -> Self {
        Self(Some((self, step)))
    }

    pub fn field(&'a self, name: &'a str) -> Self {
        self.then(SegmentRef::Field(name))
    }

    pub fn last(&self) -> Option<SegmentRef<'a>> {
        self.0.map(|(_, step)| step)
    }

    pub fn path(&self) -> Path {
        let links = std::iter::successors(self.0, |(parent, _)| parent.0);
        let mut segments: Vec<Segment> = links.map(|(_, step)| step.into()).collect();
        segments.reverse();
        Path(segments)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn paths_are_written_in_both_of_the_servers_ways() {
        let path = Path::of(&["spec", "ports"]).key("a.b").index(2).field("name");
        assert_eq!(path.to_string(), "spec.ports[a.b][2].name");
        assert_eq!(path.dotted(), "spec.ports.a.b[2].name");
        assert_eq!(Path::root().to_string(), "<nil>");
        assert_eq!(Path::root().dotted(), "");
    }
}
