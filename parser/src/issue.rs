//! Compile errors, and the text that the API server gives for them.

use std::fmt::{self, Write};
use std::ops::Range;
use std::sync::Arc;

/// cel-go keeps this many errors, and counts the rest.
const MAX_REPORTED: usize = 100;
/// cel-go shows no source line longer than this many bytes.
const MAX_SNIPPET: usize = 16_384;

/// One compile error.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Issue {
    /// The byte that the server's caret points at; none for a limit on the whole expression.
    pub anchor: Option<usize>,
    /// The bytes to underline.
    pub span: Range<usize>,
    /// The server's words.
    pub message: String,
    /// Advice for people. It is no part of the server's text, and may have several lines.
    pub help: Option<String>,
}

impl Issue {
    /// An error in the bytes `span`, anchored at their start.
    pub fn new(span: Range<usize>, message: impl Into<String>) -> Self {
        Self { anchor: Some(span.start), span, message: message.into(), help: None }
    }

    #[must_use]
    pub fn with_help(mut self, help: impl Into<String>) -> Self {
        self.help = Some(help.into());
        self
    }
}

/// The errors of one expression, in source order. `Display` gives the server's text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Issues {
    source: Arc<str>,
    reported: Vec<Issue>,
    truncated: usize,
}

impl Issues {
    /// No errors yet.
    pub fn new(source: Arc<str>) -> Self {
        Self { source, reported: Vec::new(), truncated: 0 }
    }

    pub fn single(source: Arc<str>, issue: Issue) -> Self {
        Self { source, reported: vec![issue], truncated: 0 }
    }

    pub fn push(&mut self, issue: Issue) {
        self.push_with(|| issue);
    }

    /// Adds an error, and builds it only if it will be shown.
    pub fn push_with(&mut self, issue: impl FnOnce() -> Issue) {
        if self.reported.len() == MAX_REPORTED {
            self.truncated += 1;
            return;
        }
        let issue = issue();
        let place = self.reported.partition_point(|earlier| earlier.anchor <= issue.anchor);
        self.reported.insert(place, issue);
    }

    pub fn is_empty(&self) -> bool {
        self.reported.is_empty()
    }

    pub fn as_slice(&self) -> &[Issue] {
        &self.reported
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = &Issue> {
        self.reported.iter()
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = &mut Issue> {
        self.reported.iter_mut()
    }

    /// The expression's text.
    pub fn text(&self) -> &str {
        &self.source
    }

    /// The line and column of a byte, both from 1. Columns count code points.
    pub fn line_and_column(&self, offset: usize) -> (usize, usize) {
        let before = &self.source[..self.source.floor_char_boundary(offset)];
        let in_line = before.rsplit('\n').next().unwrap_or_default();
        (before.matches('\n').count() + 1, in_line.chars().count() + 1)
    }

    fn write_issue(&self, issue: &Issue, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some(anchor) = issue.anchor else {
            // cel-go's common.NoLocation.
            return write!(out, "ERROR: <input>:-1:0: {}", issue.message);
        };
        let (line, column) = self.line_and_column(anchor);
        write!(out, "ERROR: <input>:{line}:{column}: {}", issue.message)?;
        let snippet = self.source.split('\n').nth(line - 1).unwrap_or_default();
        if self.source.is_empty() || snippet.len() > MAX_SNIPPET {
            return Ok(());
        }
        write!(out, "\n | {}\n | ", snippet.replace('\t', " "))?;
        // Error.ToDisplayString takes every character outside ASCII to be a wide one.
        let mut characters = snippet.chars();
        for character in characters.by_ref().take(column - 1) {
            out.write_char(if character.is_ascii() { '.' } else { '\u{ff0e}' })?;
        }
        out.write_char(if characters.next().is_none_or(|next| next.is_ascii()) {
            '^'
        } else {
            '\u{ff3e}'
        })
    }
}

impl fmt::Display for Issues {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, issue) in self.reported.iter().enumerate() {
            if index > 0 {
                out.write_char('\n')?;
            }
            self.write_issue(issue, out)?;
        }
        if self.truncated > 0 {
            write!(out, "\n{} more errors were truncated", self.truncated)?;
        }
        Ok(())
    }
}

impl std::error::Error for Issues {}
