//! The text that a document was read from, and things said about places in it.

use std::ops::Range;
use std::sync::OnceLock;

use memchr::memchr2_iter;

use crate::tree::Tree;
use crate::{secret, yaml};

/// Characters are counted ahead in blocks of this many bytes, so a column is quick to find even on
/// a line of megabytes.
const BLOCK: usize = 1024;

/// Something said about a place in a [`Source`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Remark {
    pub span: Range<usize>,
    pub message: String,
    pub help: Option<&'static str>,
    /// For a message that quotes the source: what to say if the place is secret.
    unquoted: Option<&'static str>,
}

impl Remark {
    pub(crate) fn new(span: Range<usize>, message: impl Into<String>) -> Self {
        Self { span, message: message.into(), help: None, unquoted: None }
    }

    pub(crate) fn with_help(self, help: &'static str) -> Self {
        Self { help: Some(help), ..self }
    }

    pub(crate) fn or_unquoted(self, message: &'static str) -> Self {
        Self { unquoted: Some(message), ..self }
    }

    /// The same, fit to be shown.
    pub(crate) fn concealed(self, source: &Source) -> Self {
        let line = source.line_around(self.span.start);
        let rest_of_line = self.span.start..line.end;
        let quoted = if self.span.is_empty() { rest_of_line } else { self.span.clone() };
        match self.unquoted.filter(|_| source.is_secret(quoted)) {
            Some(message) => Self { message: message.to_owned(), ..self },
            None => self,
        }
    }
}

/// The text between two separators, which the items of a list share.
#[derive(Debug)]
pub struct Source {
    text: String,
    line: usize,
    column: usize,
    is_yaml: bool,
    index: OnceLock<Index>,
    tree: OnceLock<Result<Tree, usize>>,
    masked: OnceLock<Option<String>>,
}

#[derive(Debug)]
struct Index {
    newlines: Vec<u32>,
    characters_before_block: Vec<usize>,
}

impl Source {
    pub(crate) fn new(text: String, line: usize, column: usize) -> Self {
        let (index, tree, masked) = Default::default();
        Self { text, line, column, is_yaml: false, index, tree, masked }
    }

    pub(crate) fn yaml(text: String, line: usize, column: usize) -> Self {
        Self { is_yaml: true, ..Self::new(text, line, column) }
    }

    /// A text that is no document, and so is not searched for a Secret.
    pub(crate) fn plain(text: String) -> Self {
        Self { masked: OnceLock::from(None), ..Self::new(text, 1, 1) }
    }

    pub(crate) fn text(&self) -> &str {
        &self.text
    }

    /// The text, with an asterisk for each byte of a Secret's values. No other crate sees more.
    pub fn shown(&self) -> &str {
        let masked = self.masked.get_or_init(|| secret::mask(&self.text, self.tree().ok()));
        masked.as_deref().unwrap_or(&self.text)
    }

    /// The file of a chart that Helm names in a comment above the document. It is shown for a
    /// Secret too, so no comment of another form counts.
    pub fn template(&self) -> Option<&str> {
        // Not even the first line of a long body is searched for its end.
        self.text.starts_with(['#', '\r', '\n']).then_some(())?;
        let mut comments =
            self.text.lines().take_while(|line| line.starts_with('#') || line.is_empty());
        let path = comments.find_map(|line| line.strip_prefix("# Source: "))?.trim_end();
        let is_of_chart = path.contains("/templates/") || path.contains("/crds/");
        (is_of_chart && !path.contains([' ', ':'])).then_some(path)
    }

    /// Whether any of these bytes are hidden.
    pub fn is_secret(&self, span: Range<usize>) -> bool {
        self.shown().as_bytes().get(span.clone()) != self.text.as_bytes().get(span)
    }

    /// A span within the text, of whole characters and with no white space at its end.
    pub fn trimmed(&self, span: Range<usize>) -> Range<usize> {
        let start = self.text.floor_char_boundary(span.start);
        let marked = &self.text[start..self.text.floor_char_boundary(span.end).max(start)];
        start..start + marked.trim_end().len()
    }

    /// The line of the file on which the text starts, counted from 1.
    pub fn first_line(&self) -> usize {
        self.line
    }

    /// The line and column in the file, from 1, of an offset in the text. Columns count characters.
    pub fn position(&self, offset: usize) -> (usize, usize) {
        if offset == 0 {
            return (self.line, self.column);
        }
        let offset = offset.min(self.text.len());
        let line = self.line_around(offset);
        let column = self.characters_before(offset) - self.characters_before(line.start);
        let lines = self.lines_before(offset);
        (self.line + lines, column + if lines == 0 { self.column } else { 1 })
    }

    /// The line that holds an offset, without its line break.
    pub fn line_around(&self, offset: usize) -> Range<usize> {
        let (newlines, line) = (&self.index().newlines, self.lines_before(offset));
        let start = line.checked_sub(1).map_or(0, |before| newlines[before] as usize + 1);
        let end = newlines.get(line).map_or(self.text.len(), |&newline| newline as usize);
        start..end - usize::from(self.text[start..end].ends_with('\r'))
    }

    pub(crate) fn keep_tree(&self, tree: Tree) {
        self.tree.get_or_init(|| Ok(tree));
    }

    /// A request body, or YAML that took the shortcut, has no tree until a place in it is wanted.
    /// If a body is not JSON, the error is the offset at which it breaks.
    pub(crate) fn tree(&self) -> Result<&Tree, usize> {
        let read = if self.is_yaml { yaml::parse } else { Tree::from_json };
        let parse = || read(&self.text).map(|(tree, _)| tree).map_err(|error| error.span.start);
        self.tree.get_or_init(parse).as_ref().map_err(|&offset| offset)
    }

    fn lines_before(&self, offset: usize) -> usize {
        self.index().newlines.partition_point(|&newline| (newline as usize) < offset)
    }

    fn characters_before(&self, offset: usize) -> usize {
        let block = offset / BLOCK;
        let in_block = characters(&self.text.as_bytes()[block * BLOCK..offset]);
        self.index().characters_before_block[block] + in_block
    }

    fn index(&self) -> &Index {
        self.index.get_or_init(|| {
            let bytes = self.text.as_bytes();
            let totals = bytes.chunks(BLOCK).scan(0, |total, block| {
                *total += characters(block);
                Some(*total)
            });
            // A carriage return alone also ends a line.
            let breaks =
                memchr2_iter(b'\n', b'\r', bytes).filter(|&at| !bytes[at..].starts_with(b"\r\n"));
            Index {
                newlines: breaks.map(|newline| newline as u32).collect(),
                characters_before_block: [0].into_iter().chain(totals).collect(),
            }
        })
    }
}

/// How many characters start in these bytes of UTF-8.
fn characters(bytes: &[u8]) -> usize {
    bytes.iter().filter(|&&byte| byte & 0xc0 != 0x80).count()
}
