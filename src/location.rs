//! Places in files.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use kcel_document::Source;

/// An excerpt reaches this many bytes to either side of the place on a long line.
const REACH: usize = 160;

/// An excerpt marks no more lines than this.
const MARKED_LINES: usize = 6;

/// A stretch of a file. It displays as `FILE:LINE:COLUMN`.
///
/// Lines and columns count from 1, and columns count characters.
///
/// ```
/// let document = kcel::Document::read("a.yaml", b"spec:\n  image: nginx\n").next().unwrap()?;
/// let location = document.locate("spec.image");
/// assert_eq!((location.file(), location.text()), ("a.yaml", "nginx"));
/// assert_eq!((location.line(), location.column()), (2, 10));
/// assert_eq!((location.end_line(), location.end_column()), (2, 15));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
pub struct Location {
    file: Arc<str>,
    source: Arc<Source>,
    span: Range<usize>,
}

impl Location {
    pub(crate) fn new(file: &Arc<str>, source: &Arc<Source>, span: Range<usize>) -> Self {
        let span = source.trimmed(span);
        Self { file: Arc::clone(file), source: Arc::clone(source), span }
    }

    /// The name of the file.
    pub fn file(&self) -> &str {
        &self.file
    }

    pub(crate) fn start(&self) -> (usize, usize) {
        self.source.position(self.span.start)
    }

    /// The line of its first character.
    pub fn line(&self) -> usize {
        self.start().0
    }

    /// The column of its first character.
    pub fn column(&self) -> usize {
        self.start().1
    }

    /// The line on which it ends.
    pub fn end_line(&self) -> usize {
        self.source.position(self.span.end).0
    }

    /// The column just after its last character.
    pub fn end_column(&self) -> usize {
        self.source.position(self.span.end).1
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
///
/// ```
/// let document = kcel::Document::read("a.yaml", b"spec:\n  image: nginx\n").next().unwrap()?;
/// let location = document.locate("spec.image");
/// let excerpt = location.excerpt();
/// assert_eq!((excerpt.text(), excerpt.marked()), ("  image: nginx", 9..14));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Excerpt<'a> {
    text: &'a str,
    marked: Range<usize>,
}

impl<'a> Excerpt<'a> {
    /// The text as it is in the file, control characters included, but with asterisks for the
    /// values of a Secret.
    pub fn text(&self) -> &'a str {
        self.text
    }

    /// The bytes of the text to mark.
    pub fn marked(&self) -> Range<usize> {
        self.marked.clone()
    }
}
