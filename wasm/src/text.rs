//! Places in a text, as JavaScript counts them.

use std::ops::{Deref, Range};

use serde::Serialize;

/// A text that the caller gave. Its name is the `source` of its spans.
pub struct Text(&'static str, kcel_ide::Text);

/// In UTF-16 units.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Span {
    source: &'static str,
    pub from: usize,
    to: usize,
    line: usize,
    column: usize,
}

impl Text {
    pub fn new(name: &'static str, content: String) -> Self {
        Self(name, kcel_ide::Text::new(name, content))
    }

    pub fn span(&self, bytes: Range<usize>) -> Span {
        let (from, to) = (self.units_at(bytes.start), self.units_at(bytes.end));
        let (line, column) = self.position(bytes.start);
        Span { source: self.0, from, to, line: line + 1, column: column + 1 }
    }
}

impl Deref for Text {
    type Target = kcel_ide::Text;

    fn deref(&self) -> &kcel_ide::Text {
        &self.1
    }
}
