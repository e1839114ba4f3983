//! A stream of bytes as a window of text that slides forward.

use std::collections::VecDeque;
use std::io::{self, Read};

use memchr::memchr2_iter;

use crate::MAX_SIZE;

const BLOCK: usize = 64 << 10;

/// How much of what was searched is searched again, so that no boundary is split between blocks.
const OVERLAP: usize = 4;

#[derive(Clone, Copy)]
enum Encoding {
    Utf8,
    Utf16(fn([u8; 2]) -> u16),
}

/// Text cut from the stream, and where it stood.
pub(crate) struct Piece {
    pub text: String,
    pub line: usize,
    pub column: usize,
    /// Its place in the stream's bytes, if those up to its end are the text as it stands.
    pub offset: Option<u64>,
    /// The offset of the first character that stands for bytes that could not be decoded.
    pub damage: Option<usize>,
}

/// Decodes as kubectl does: UTF-16 after its byte-order mark, else UTF-8, with U+FFFD for the rest.
pub(crate) struct Text<R> {
    input: R,
    ended: bool,
    encoding: Option<Encoding>,
    undecoded: Vec<u8>,
    window: String,
    /// Where in the window the unconsumed text starts.
    start: usize,
    /// Where in the window undecodable bytes were replaced.
    damage: VecDeque<usize>,
    line: usize,
    column: usize,
    offset: Option<u64>,
}

impl<R: Read> Text<R> {
    pub fn new(input: R) -> Self {
        Self {
            input,
            ended: false,
            encoding: None,
            undecoded: Vec::new(),
            window: String::new(),
            start: 0,
            damage: VecDeque::new(),
            line: 1,
            column: 1,
            offset: Some(0),
        }
    }

    /// The text that has been read and not yet consumed.
    pub fn rest(&self) -> &str {
        &self.window[self.start..]
    }

    /// Adds to the rest. False at the end of the stream.
    pub fn fill(&mut self) -> io::Result<bool> {
        if self.ended {
            return Ok(false);
        }
        self.window.drain(..self.start);
        self.damage.iter_mut().for_each(|offset| *offset -= self.start);
        self.start = 0;
        // Doubling keeps a caller linear that starts over each time.
        let wanted = self.window.len().clamp(BLOCK, MAX_SIZE / 4);
        // The bytes are read in behind the text, where those of plain UTF-8 can stay.
        let (kept, mut all) = (self.window.len(), std::mem::take(&mut self.window).into_bytes());
        all.append(&mut self.undecoded);
        all.reserve(BLOCK);
        self.ended = (&mut self.input).take(wanted as u64).read_to_end(&mut all)? < wanted;
        if matches!(self.encoding, Some(Encoding::Utf8)) {
            match String::from_utf8(all) {
                Ok(window) => {
                    self.window = window;
                    return Ok(true);
                }
                Err(error) => all = error.into_bytes(),
            }
        }
        let mut bytes = all.split_off(kept);
        self.window = String::from_utf8(all).unwrap_or_default();
        let (encoding, mark) = match (self.encoding, bytes.as_slice()) {
            (Some(known), _) => (known, 0),
            (None, [0xef, 0xbb, 0xbf, ..]) => (Encoding::Utf8, 3),
            (None, [0xff, 0xfe, ..]) => (Encoding::Utf16(u16::from_le_bytes), 2),
            (None, [0xfe, 0xff, ..]) => (Encoding::Utf16(u16::from_be_bytes), 2),
            (None, _) => (Encoding::Utf8, 0),
        };
        self.encoding = Some(encoding);
        self.offset =
            self.offset.filter(|_| matches!(encoding, Encoding::Utf8)).map(|at| at + mark as u64);
        let decoded = match encoding {
            Encoding::Utf8 => self.decode_utf8(&bytes[mark..]),
            Encoding::Utf16(unit) => self.decode_utf16(&bytes[mark..], unit),
        };
        bytes.drain(..mark + decoded);
        if self.ended && !bytes.is_empty() {
            self.push_replacement();
        }
        self.undecoded = bytes;
        Ok(true)
    }

    /// Reads until `search` finds a boundary, and gives the length of the text before it: all of
    /// the rest if there is none, and `None` if that would pass the size limit.
    pub fn find(&mut self, search: fn(&[u8]) -> Option<usize>) -> io::Result<Option<usize>> {
        let mut from = 0;
        loop {
            let length = self.rest().len();
            if let Some(found) = search(&self.rest().as_bytes()[from..]) {
                return Ok(Some(from + found).filter(|&found| found <= MAX_SIZE));
            }
            if length > MAX_SIZE {
                return Ok(None);
            }
            if !self.fill()? {
                return Ok(Some(length));
            }
            from = length.saturating_sub(OVERLAP);
        }
    }

    /// Drops everything before the next boundary, however much that is.
    pub fn discard(&mut self, search: fn(&[u8]) -> Option<usize>) -> io::Result<()> {
        loop {
            if let Some(length) = self.find(search)? {
                self.consume(length);
                return Ok(());
            }
            self.consume(self.rest().floor_char_boundary(MAX_SIZE - OVERLAP));
        }
    }

    pub fn take(&mut self, length: usize) -> Piece {
        let damage = self.damage.front().map(|offset| offset - self.start);
        let piece = Piece {
            text: self.rest()[..length].to_owned(),
            line: self.line,
            column: self.column,
            offset: self.offset,
            damage: damage.filter(|&offset| offset < length),
        };
        self.consume(length);
        piece
    }

    pub fn consume(&mut self, length: usize) {
        let text = &self.window[self.start..][..length];
        let bytes = self.rest().as_bytes();
        // A lone carriage return ends a line, as it does within a document.
        let ends_line = |&at: &usize| {
            bytes[at] == b'\n' || bytes.get(at + 1).is_some_and(|&next| next != b'\n')
        };
        let ends = memchr2_iter(b'\n', b'\r', text.as_bytes()).filter(ends_line);
        let (lines, last) = ends.fold((0, None), |(lines, _), at| (lines + 1, Some(at)));
        self.line += lines;
        self.column = match last {
            Some(newline) => 1 + text[newline + 1..].chars().count(),
            None => self.column + text.chars().count(),
        };
        self.start += length;
        self.offset = self.offset.map(|offset| offset + length as u64);
        while self.damage.pop_front_if(|offset| *offset < self.start).is_some() {}
    }

    /// Returns how many bytes it used: all but a character that is cut short.
    fn decode_utf8(&mut self, bytes: &[u8]) -> usize {
        let mut rest = bytes;
        loop {
            let error = match str::from_utf8(rest) {
                Ok(text) => {
                    self.window.push_str(text);
                    return bytes.len();
                }
                Err(error) => error,
            };
            let (valid, after) = rest.split_at(error.valid_up_to());
            self.window.push_str(str::from_utf8(valid).unwrap_or_default());
            let Some(invalid) = error.error_len() else { return bytes.len() - after.len() };
            self.push_replacement();
            rest = &after[invalid..];
        }
    }

    fn decode_utf16(&mut self, bytes: &[u8], unit: fn([u8; 2]) -> u16) -> usize {
        let mut pairs = bytes.as_chunks().0;
        if let [before @ .., last] = pairs
            && (0xd800..0xdc00).contains(&unit(*last))
        {
            pairs = before;
        }
        for decoded in char::decode_utf16(pairs.iter().copied().map(unit)) {
            match decoded {
                Ok(character) => self.window.push(character),
                Err(_) => self.push_replacement(),
            }
        }
        pairs.len() * 2
    }

    fn push_replacement(&mut self) {
        self.offset = None;
        self.damage.push_back(self.window.len());
        self.window.push(char::REPLACEMENT_CHARACTER);
    }
}
