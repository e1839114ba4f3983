//! Keys, and the five styles of scalar.

use std::iter::repeat_n;

use memchr::memchr3;

use super::Converter;
use crate::json::write_string;
use crate::tree::Doubles;
use crate::yaml::scalar::{self, Scalar};

/// YAML allows 1,024 characters before a key's colon.
const LONGEST_KEY: usize = 1000;

/// The bytes at which a plain scalar may end, or needs an escape in JSON.
const NOTABLE: [bool; 256] = set_of(b"\0\n\t:#\"\\,[]{}?");

/// The bytes that start something other than a plain scalar, or may.
const INDICATORS: [bool; 256] = set_of(b"\0\n\t -?:,[]{}#&*!|>'\"%@`");

const fn set_of(mut bytes: &[u8]) -> [bool; 256] {
    let mut set = [false; 256];
    while let [byte, rest @ ..] = bytes {
        (set[*byte as usize], bytes) = (true, rest);
    }
    set
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Context {
    Block,
    /// Inside brackets.
    Flow,
}

/// Text that means what it says in the source.
#[derive(Clone, Copy)]
pub(super) struct Word<'a> {
    pub text: &'a str,
    needs_escapes: bool,
}

impl Word<'_> {
    #[inline]
    pub fn write(self, json: &mut String) {
        if self.needs_escapes {
            return write_string(json, self.text);
        }
        json.push('"');
        json.push_str(self.text);
        json.push('"');
    }
}

impl<'a> Converter<'a> {
    /// A key that is a string, and its colon.
    #[inline]
    pub(super) fn key(&mut self, context: Context) -> Option<Word<'a>> {
        let (start, is_quoted) = (self.at, matches!(self.byte(), b'"' | b'\''));
        let key = if is_quoted { self.quoted_word()? } else { self.plain(context)? };
        let is_string =
            is_quoted || key.text != "<<" && matches!(scalar::plain(key.text), Scalar::Text(_));
        let is_spaced = matches!(self.byte_at(self.at + 1), b' ' | b'\n');
        let has_colon = self.byte() == b':' && (is_spaced || context == Context::Flow);
        self.at += 1;
        (is_string && has_colon && self.at - start <= LONGEST_KEY).then_some(key)
    }

    /// The first line of a plain scalar.
    #[inline]
    pub(super) fn plain(&mut self, context: Context) -> Option<Word<'a>> {
        let is_indicator = |at| INDICATORS[usize::from(self.byte_at(at))];
        if is_indicator(self.at) {
            // As in `-1` and `--flag`.
            let second = self.at + 1 + usize::from(self.byte_at(self.at + 1) == b'-');
            if self.byte() != b'-' || is_indicator(second) {
                return None;
            }
        }
        self.plain_line(context)
    }

    /// Up to the end of the line, a comment, a key's colon, or punctuation inside brackets.
    #[inline]
    fn plain_line(&mut self, context: Context) -> Option<Word<'a>> {
        let (bytes, start, mut needs_escapes) = (self.text.as_bytes(), self.at, false);
        let mut at = start;
        loop {
            at += bytes.get(at..)?.iter().position(|&byte| NOTABLE[usize::from(byte)])?;
            match (bytes[at], context) {
                (b'\n', _) | (b',' | b'[' | b']' | b'{' | b'}', Context::Flow) => break,
                (b'#', _) if self.byte_at(at - 1) == b' ' => break,
                (b':', _) if matches!(self.byte_at(at + 1), b' ' | b'\n') => break,
                (b':', Context::Flow) if NOTABLE[usize::from(self.byte_at(at + 1))] => return None,
                (b'\t', _) | (b'?', Context::Flow) => return None,
                (b'"' | b'\\', _) => needs_escapes = true,
                _ => {}
            }
            at += 1;
        }
        self.at = at;
        Some(Word { text: self.text.get(start..at)?.trim_ascii_end(), needs_escapes })
    }

    pub(super) fn write_plain(&mut self, word: Word<'a>) -> Option<()> {
        if let [b'1'..=b'9', rest @ ..] = word.text.as_bytes()
            && rest.len() < 18
            && rest.iter().all(u8::is_ascii_digit)
        {
            self.json.push_str(word.text);
            return Some(());
        }
        match scalar::plain(word.text) {
            Scalar::Text(_) => word.write(&mut self.json),
            Scalar::Other(body) => body.write_literal(&mut self.json, Doubles::AsKubectl)?,
        }
        Some(())
    }

    /// A plain scalar, which goes on over the lines that are indented further than `parent`.
    pub(super) fn plain_lines(&mut self, parent: usize) -> Option<()> {
        let first = self.plain(Context::Block)?;
        let mut end = self.at;
        self.end_line()?;
        if self.column <= parent {
            return self.write_plain(first);
        }
        self.spare.clear();
        self.spare.push_str(first.text);
        while self.column > parent {
            self.at = end;
            self.fold(parent)?;
            let line = self.plain_line(Context::Block).filter(|line| !line.text.is_empty())?;
            self.spare.push_str(line.text);
            end = self.at;
            self.end_line()?;
        }
        write_string(&mut self.json, &self.spare);
        Some(())
    }

    /// Goes from a line break to the next text of a scalar. One break stands for a space, and
    /// of several the first is dropped.
    fn fold(&mut self, parent: usize) -> Option<()> {
        match self.skip_breaks(parent)? {
            0 => self.spare.push(' '),
            blank_lines => self.spare.extend(repeat_n('\n', blank_lines)),
        }
        Some(())
    }

    /// Gives the number of blank lines.
    fn skip_breaks(&mut self, parent: usize) -> Option<usize> {
        let (mut breaks, mut column) = (0, 0);
        while self.byte() == b'\n' {
            column = self.spaces(self.at + 1) + 1;
            self.at += column;
            breaks += 1;
        }
        (column > parent && self.byte() != b'\t').then(|| breaks - 1)
    }

    /// A quoted scalar on one line, with no escapes.
    fn quoted_word(&mut self) -> Option<Word<'a>> {
        let quote = self.byte();
        self.at += 1;
        let text = self.quoted_run(quote)?;
        let is_closed = self.byte() == quote && self.byte_at(self.at + 1) != b'\'';
        self.at += 1;
        is_closed.then_some(Word { text, needs_escapes: true })
    }

    /// Up to a quote, an escape or the end of the line.
    fn quoted_run(&mut self, quote: u8) -> Option<&'a str> {
        let escape = if quote == b'"' { b'\\' } else { quote };
        let rest = self.text.get(self.at..)?;
        let length = memchr3(quote, escape, b'\n', rest.as_bytes())?;
        self.at += length;
        rest.get(..length)
    }

    pub(super) fn quoted(&mut self, parent: usize) -> Option<()> {
        let quote = self.byte();
        self.at += 1;
        self.spare.clear();
        loop {
            let run = self.quoted_run(quote)?;
            if self.byte() == b'\n' {
                self.spare.push_str(run.trim_ascii_end());
                self.fold(parent)?;
                continue;
            }
            self.spare.push_str(run);
            self.at += 1;
            match (self.byte_at(self.at - 1), self.byte()) {
                (b'\\', b'\n') => self.skip_breaks(parent).filter(|&blank| blank == 0).map(drop)?,
                (b'\\', _) | (b'\'', b'\'') => self.escape(quote)?,
                _ => break,
            }
        }
        write_string(&mut self.json, &self.spare);
        Some(())
    }

    /// What follows a backslash, or the first of two single quotes.
    fn escape(&mut self, quote: u8) -> Option<()> {
        let letter = self.byte();
        self.at += 1;
        let meaning = match letter {
            b'n' => '\n',
            b'r' => '\r',
            b't' => '\t',
            b'u' => {
                let digits = self.text.as_bytes().get(self.at..self.at + 4)?;
                self.at += 4;
                let add = |code, &digit| Some(code << 4 | char::from(digit).to_digit(16)?);
                char::from_u32(digits.iter().try_fold(0, add)?)?
            }
            _ if [quote, b'\\', b' '].contains(&letter) => char::from(letter),
            _ => return None,
        };
        self.spare.push(meaning);
        Some(())
    }

    /// A literal or folded scalar whose first line shows its indentation.
    pub(super) fn block_scalar(&mut self, parent: usize) -> Option<()> {
        let is_folded = self.byte() == b'>';
        let chomping = self.byte_at(self.at + 1);
        self.at += 1 + usize::from(matches!(chomping, b'-' | b'+'));
        self.skip_line_end()?;
        let indentation = self.spaces(self.at);
        if indentation < parent || matches!(self.byte_at(self.at + indentation), b'\n' | b'\t' | 0)
        {
            return None;
        }
        self.spare.clear();
        let (mut breaks, mut may_fold) = (0, false);
        loop {
            let spaces = self.spaces(self.at).min(indentation);
            let start = self.at + spaces;
            if self.byte_at(start) == b'\n' {
                (self.at, breaks) = (start + 1, breaks + 1);
                continue;
            }
            if spaces < indentation {
                break;
            }
            // Lines that are indented further keep their breaks.
            let folds = is_folded && !matches!(self.byte_at(start), b' ' | b'\t');
            match (may_fold && folds, breaks) {
                (true, 1) => self.spare.push(' '),
                (joins, _) => self.spare.extend(repeat_n('\n', breaks - usize::from(joins))),
            }
            let end = self.line_end(start)?;
            self.spare.push_str(self.text.get(start..end)?);
            (self.at, breaks, may_fold) = (end + 1, 1, folds);
        }
        let kept = match chomping {
            b'-' => 0,
            b'+' => breaks,
            _ => 1,
        };
        self.spare.extend(repeat_n('\n', kept));
        write_string(&mut self.json, &self.spare);
        self.next_line()
    }
}
