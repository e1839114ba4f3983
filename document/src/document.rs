use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use crate::source::{Remark, Source};
use crate::tree::{NodeId, Place};

/// One document as JSON text, with the source it came from.
#[derive(Clone, Debug)]
pub struct Document {
    pub(crate) source: Arc<Source>,
    /// The JSON, unless the source is the body itself.
    pub(crate) converted: Option<String>,
    /// Its node in the source's tree; by default, the root.
    pub(crate) node: Option<NodeId>,
    pub(crate) start: usize,
    pub(crate) notices: Vec<Remark>,
}

impl Document {
    /// A request body as it stands. It is not checked here.
    pub fn from_body(json: String) -> Self {
        let source = Arc::new(Source::new(json, 1, 1));
        Self { source, converted: None, node: None, start: 0, notices: Vec::new() }
    }

    /// What kubectl would send.
    pub fn json(&self) -> &str {
        self.converted.as_deref().unwrap_or_else(|| self.source.text().trim_ascii_end())
    }

    /// The line of the file on which the document's content starts.
    pub fn line(&self) -> usize {
        self.source.position(self.start).0
    }

    pub fn source(&self) -> &Arc<Source> {
        &self.source
    }

    /// What kubectl would lose without a word.
    pub fn notices(&self) -> &[Remark] {
        &self.notices
    }

    /// The part of the source to mark for a field path in the server's notation: a scalar's value,
    /// a collection's key. A path that leads nowhere gives its nearest ancestor that exists.
    pub fn locate(&self, path: &str) -> Range<usize> {
        match self.place(path) {
            Some(place) if place.is_scalar && place.is_exact && !place.value.is_empty() => {
                place.value
            }
            place => self.name_of(place),
        }
    }

    /// As [`locate`](Self::locate), but the key also for a scalar.
    pub fn locate_key(&self, path: &str) -> Range<usize> {
        self.name_of(self.place(path))
    }

    /// Where the bytes `part` of the string at `path` are written, through quotes and folding.
    pub fn locate_within(&self, path: &str, part: Range<usize>) -> Option<Range<usize>> {
        let place = self.place(path).filter(|place| place.is_exact)?;
        let mut written = self.source.text().get(place.value.clone())?.char_indices();
        let mut found: Option<Range<usize>> = None;
        let mut end = 0;
        // Quoting and folding add characters and change white space, but keep the rest in order.
        for (offset, wanted) in place.text?.char_indices().filter(|(_, c)| !c.is_whitespace()) {
            if offset >= part.end && found.is_some() {
                break;
            }
            let start = place.value.start + written.find(|&(_, c)| c == wanted)?.0;
            end = start + wanted.len_utf8();
            if offset >= part.start {
                found = Some(found.map_or(start, |found| found.start)..end);
            }
        }
        found.or((end > 0).then_some(end..end))
    }

    /// The text at `path`, if it has no quotes and was not read as a string. It is masked if secret.
    pub fn bare_word(&self, path: &str) -> Option<&str> {
        let place = self.place(path).filter(|place| place.is_exact && place.is_scalar)?;
        self.source.shown().get(place.value).filter(|word| place.text.is_none() && !word.is_empty())
    }

    fn place(&self, path: &str) -> Option<Place<'_>> {
        let tree = self.source.tree().ok()?;
        Some(tree.locate(self.node.unwrap_or(tree.root()), path))
    }

    /// A place's key, or else the first line of its value.
    fn name_of(&self, place: Option<Place<'_>>) -> Range<usize> {
        let Some(place) = place else {
            let broken = self.source.tree().err().unwrap_or_default();
            return broken..broken;
        };
        place.key.unwrap_or_else(|| {
            let line = self.source.line_around(place.value.start);
            place.value.start..place.value.end.min(line.end).max(place.value.start)
        })
    }
}

/// A document that could not be read.
#[derive(Clone, Debug)]
pub struct Unreadable {
    pub source: Arc<Source>,
    pub remark: Remark,
}

impl fmt::Display for Unreadable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (line, column) = self.source.position(self.remark.span.start);
        write!(f, "{line}:{column}: {}", self.remark.message)
    }
}

impl std::error::Error for Unreadable {}
