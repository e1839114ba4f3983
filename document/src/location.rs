//! Places in files.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use crate::source::Source;

/// An excerpt reaches this many bytes to either side of the place on a long line.
const REACH: usize = 160;

/// An excerpt marks no more lines than this.
const MARKED_LINES: usize = 6;

/// A stretch of a file. It displays as `FILE:LINE:COLUMN`.
#[derive(Clone)]
pub struct Location {
    file: Arc<str>,
    source: Arc<Source>,
    span: Range<usize>,
}

impl Location {
    pub fn new(file: &Arc<str>, source: &Arc<Source>, span: Range<usize>) -> Self {
        let span = source.trimmed(span);
        Self { file: Arc::clone(file), source: Arc::clone(source), span }
    }

    pub fn in_plain_text(file: &str, text: &str, span: Range<usize>) -> Self {
        Self::new(&file.into(), &Arc::new(Source::plain(text.to_owned())), span)
    }

    /// The name of the file.
    pub fn file(&self) -> &str {
        &self.file
    }

    /// See [`Source::template`].
    pub fn template(&self) -> Option<&str> {
        self.source.template()
    }

    /// The line and column of its first character.
    pub fn start(&self) -> (usize, usize) {
        self.source.position(self.span.start)
    }

    /// The line and column just after its last character.
    pub fn end(&self) -> (usize, usize) {
        self.source.position(self.span.end)
    }

    /// The text that it covers, with asterisks for the values of a Secret.
    pub fn text(&self) -> &str {
        &self.source.shown()[self.span.clone()]
    }

    /// The lines that hold it, cut to a size that can be shown.
    pub fn excerpt(&self) -> Excerpt<'_> {
        let text = self.source.shown();
        let mut last = self.source.line_around(self.span.start);
        let start = text.ceil_char_boundary(last.start.max(self.span.start.saturating_sub(REACH)));
        for _ in 1..MARKED_LINES {
            match text.get(last.end..self.span.end).and_then(|rest| rest.find('\n')) {
                Some(newline) => last = self.source.line_around(last.end + newline + 1),
                None => break,
            }
        }
        let marked_end = self.span.end.min(self.span.start + MARKED_LINES * REACH);
        let end = text.floor_char_boundary(last.end.min(marked_end + REACH)).max(self.span.start);
        let marked_end = text.floor_char_boundary(marked_end).min(end);
        Excerpt { text: &text[start..end], marked: self.span.start - start..marked_end - start }
    }
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (line, column) = self.start();
        write!(f, "{}:{line}:{column}", self.file)
    }
}

impl fmt::Debug for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// The source around a [`Location`], starting on its first line.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Excerpt<'a> {
    pub text: &'a str,
    /// The bytes of the text to mark.
    pub marked: Range<usize>,
}
