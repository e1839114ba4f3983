//! Turns the YAML that people commonly write straight into JSON text, with no events and no tree.
//!
//! It knows block and flow collections, comments and the five styles of scalar. It gives up (`None`)
//! on everything else, and the full reader starts over: anchors, tags, `?`, `<<`, repeated keys, keys
//! that are not strings, tabs as white space, and any error. So it never words a message, and what it
//! does give must be what the full reader gives, byte for byte: see [`crate::check_yaml_shortcut`].
//!
//! Measured with callgrind, an HTTPRoute of 100 lines takes 840,000 instructions through the parser and
//! the tree, and 100,000 here. Of 6,400 documents from Go modules and our corpora, 92% are taken.

mod scalars;

use std::borrow::Cow;
use std::ops::Range;

use memchr::memchr;

use self::scalars::{Context, Word};
use super::errors::find_unusual;
use crate::MAX_SIZE;

/// Each level may copy its text once more to sort it, and takes a stack frame.
const DEEPEST: usize = 64;

/// The column at the end of the text: left of every line.
const END: usize = 0;

/// The JSON of a manifest, and the offset at which its content starts. Not for a list of objects.
pub(crate) fn manifest(text: &str) -> Option<(String, usize)> {
    let is_comment = |line: &&str| line.trim_start_matches(' ').starts_with(['#', '\r', '\n']);
    let heading: usize = text.split_inclusive('\n').take_while(is_comment).map(str::len).sum();
    let start = text.len() - text[heading..].trim_start_matches(' ').len();
    let is_doubtful = |c: char| {
        c.is_control()
            || matches!(c, '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}')
    };
    let has_returns = |text: &str| memchr(b'\r', text.as_bytes()).is_some();
    let text = match has_returns(text) {
        true => Cow::Owned(Some(text.replace("\r\n", "\n")).filter(|text| !has_returns(text))?),
        false => Cow::Borrowed(text),
    };
    if find_unusual(&text, is_doubtful).is_some() || !text.ends_with('\n') {
        return None;
    }
    let mut converter = Converter::new(&text);
    converter.next_line()?;
    let key = converter.key(Context::Block)?;
    converter.block_map(key)?;
    (converter.column == END && converter.json.len() <= MAX_SIZE).then_some((converter.json, start))
}

/// A member of an object that is still open.
struct Member<'a> {
    /// With its first byte, which settles most comparisons.
    key: (u8, &'a str),
    /// Its text in the JSON, with the comma after it.
    written: Range<usize>,
}

/// Whatever reads a block node leaves `at` and `column` on the first token of the next line.
struct Converter<'a> {
    text: &'a str,
    at: usize,
    /// Counted from 1.
    column: usize,
    depth: usize,
    json: String,
    members: Vec<Member<'a>>,
    /// For a scalar that is put together from pieces, and for members while they are sorted.
    spare: String,
}

impl<'a> Converter<'a> {
    fn new(text: &'a str) -> Self {
        Self {
            text,
            at: 0,
            column: END,
            depth: 0,
            json: String::with_capacity(text.len() + text.len() / 8),
            members: Vec::with_capacity(32),
            spare: String::with_capacity(text.len().min(1000)),
        }
    }

    /// A node that starts a line or follows a dash, in a collection at the column `parent`.
    fn node(&mut self, parent: usize) -> Option<()> {
        if self.is_at_dash() {
            return self.block_list();
        }
        let start = self.at;
        if let Some(key) = self.key(Context::Block) {
            return self.block_map(key);
        }
        self.at = start;
        self.leaf(parent)
    }

    fn block_map(&mut self, mut key: Word<'a>) -> Option<()> {
        let (column, first) = (self.column, self.members.len());
        self.open('{')?;
        loop {
            if self.depth == 1 && key.text == "items" {
                return None;
            }
            let start = self.start_member(key);
            if self.has_more_on_line() {
                self.leaf(column)?;
            } else {
                self.end_line()?;
                if self.column == column && self.is_at_dash() {
                    self.block_list()?;
                } else {
                    self.node_below(column)?;
                }
            }
            self.end_member(key, start);
            if self.column != column {
                return self.close_map(first).filter(|()| self.column < column);
            }
            key = self.key(Context::Block)?;
        }
    }

    fn block_list(&mut self) -> Option<()> {
        let column = self.column;
        self.open('[')?;
        while self.column == column && self.is_at_dash() {
            let dash = self.at;
            self.at += 1;
            if self.has_more_on_line() {
                self.column += self.at - dash;
                self.node(column)?;
            } else {
                self.end_line()?;
                self.node_below(column)?;
            }
            self.json.push(',');
        }
        self.close(']');
        (self.column <= column).then_some(())
    }

    /// The value of a key or dash that ends its line.
    fn node_below(&mut self, parent: usize) -> Option<()> {
        if self.column > parent {
            return self.node(parent);
        }
        self.json.push_str("null");
        Some(())
    }

    /// Anything but a block collection.
    fn leaf(&mut self, parent: usize) -> Option<()> {
        match self.byte() {
            b'|' | b'>' => self.block_scalar(parent),
            b'"' | b'\'' | b'[' | b'{' => self.flow_node(parent).and_then(|()| self.end_line()),
            _ => self.plain_lines(parent),
        }
    }

    fn flow_node(&mut self, parent: usize) -> Option<()> {
        match self.byte() {
            b'"' | b'\'' => self.quoted(parent),
            b'[' => {
                self.open('[')?;
                self.flow_entries(b']', parent, |this| {
                    this.flow_node(parent).map(|()| this.json.push(','))
                })?;
                self.close(']');
                Some(())
            }
            b'{' => {
                let first = self.members.len();
                self.open('{')?;
                self.flow_entries(b'}', parent, |this| {
                    let key = this.key(Context::Flow)?;
                    let start = this.start_member(key);
                    this.flow_space(parent)?;
                    this.flow_node(parent).map(|()| this.end_member(key, start))
                })?;
                self.close_map(first)
            }
            _ => self.plain(Context::Flow).and_then(|word| self.write_plain(word)),
        }
    }

    /// From the opening bracket to just after the closing one.
    fn flow_entries(
        &mut self,
        closing: u8,
        parent: usize,
        entry: impl Fn(&mut Self) -> Option<()>,
    ) -> Option<()> {
        loop {
            self.at += 1;
            self.flow_space(parent)?;
            if self.byte() != closing {
                entry(self)?;
                self.flow_space(parent)?;
            }
            if self.byte() != b',' {
                let is_closed = self.byte() == closing;
                self.at += 1;
                return is_closed.then_some(());
            }
        }
    }

    fn flow_space(&mut self, parent: usize) -> Option<()> {
        if self.has_more_on_line() {
            return Some(());
        }
        self.end_line().filter(|()| self.column > parent)
    }

    fn open(&mut self, bracket: char) -> Option<()> {
        self.depth += 1;
        self.json.push(bracket);
        (self.depth <= DEEPEST).then_some(())
    }

    fn close(&mut self, bracket: char) {
        self.depth -= 1;
        if self.json.ends_with(',') {
            self.json.pop();
        }
        self.json.push(bracket);
    }

    fn start_member(&mut self, key: Word<'a>) -> usize {
        let start = self.json.len();
        key.write(&mut self.json);
        self.json.push(':');
        start
    }

    fn end_member(&mut self, key: Word<'a>, start: usize) {
        self.json.push(',');
        let key = (key.text.bytes().next().unwrap_or(0), key.text);
        self.members.push(Member { key, written: start..self.json.len() });
    }

    /// Puts the members from `first` on in the order of their keys, as kubectl sends them.
    fn close_map(&mut self, first: usize) -> Option<()> {
        let members = &mut self.members[first..];
        if !members.is_sorted_by(|left, right| left.key < right.key) {
            let start = members[0].written.start;
            members.sort_unstable_by_key(|member| member.key);
            if members.windows(2).any(|pair| pair[0].key == pair[1].key) {
                return None;
            }
            self.spare.clear();
            members.iter().for_each(|member| self.spare += &self.json[member.written.clone()]);
            self.json.truncate(start);
            self.json += &self.spare;
        }
        self.members.truncate(first);
        self.close('}');
        Some(())
    }

    /// Zero at the end of the text, which has no other.
    fn byte_at(&self, at: usize) -> u8 {
        self.text.as_bytes().get(at).copied().unwrap_or(0)
    }

    fn byte(&self) -> u8 {
        self.byte_at(self.at)
    }

    fn is_at_dash(&self) -> bool {
        self.byte() == b'-' && matches!(self.byte_at(self.at + 1), b' ' | b'\n')
    }

    /// How many spaces there are in a row from `start` on.
    #[inline]
    fn spaces(&self, start: usize) -> usize {
        let (bytes, mut at) = (self.text.as_bytes(), start);
        while let Some(word) = bytes.get(at..).and_then(<[u8]>::first_chunk) {
            let others = u64::from_le_bytes(*word) ^ u64::from_le_bytes([b' '; 8]);
            if others != 0 {
                return at - start + others.trailing_zeros() as usize / 8;
            }
            at += 8;
        }
        at - start + bytes.iter().skip(at).take_while(|&&byte| byte == b' ').count()
    }

    /// Skips spaces. False if only a comment is left.
    #[inline]
    fn has_more_on_line(&mut self) -> bool {
        while self.byte() == b' ' {
            self.at += 1;
        }
        !matches!(self.byte(), b'\n' | b'#')
    }

    /// Leaves a line on which nothing but a comment may be left.
    #[inline]
    fn end_line(&mut self) -> Option<()> {
        self.skip_line_end().and_then(|()| self.next_line())
    }

    #[inline]
    fn skip_line_end(&mut self) -> Option<()> {
        if self.byte() != b'\n' {
            if self.has_more_on_line() || self.byte_at(self.at - 1) != b' ' {
                return None;
            }
            self.at = self.line_end(self.at)?;
        }
        self.at += 1;
        Some(())
    }

    fn line_end(&self, from: usize) -> Option<usize> {
        Some(from + memchr(b'\n', self.text.as_bytes().get(from..)?)?)
    }

    /// From the start of a line to the next token, past blank lines and comments.
    fn next_line(&mut self) -> Option<()> {
        loop {
            self.column = self.spaces(self.at) + 1;
            self.at += self.column - 1;
            match self.byte() {
                b'\n' => self.at += 1,
                b'#' => self.at = self.line_end(self.at)? + 1,
                0 => {
                    self.column = END;
                    return Some(());
                }
                // These may mark the end of the document.
                marker @ (b'-' | b'.') if self.column == 1 => {
                    return (self.byte_at(self.at + 1) != marker).then_some(());
                }
                _ => return Some(()),
            }
        }
    }
}
