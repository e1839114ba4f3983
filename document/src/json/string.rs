use std::borrow::Cow;

use kcel_value::{Arena, Value};

use super::error::{Malformed, Problem};
use super::reader::Reader;

impl<'a> Reader<'a> {
    /// Reads a string. It borrows from the text, unless it has escapes.
    #[inline(always)]
    pub fn string(&mut self, arena: &'a Arena) -> Result<&'a str, Malformed> {
        match self.plain_string()? {
            Some(plain) => Ok(plain),
            None => self.escaped_string_in(arena),
        }
    }

    /// As [`string`](Self::string), with the value that notes whether it is ASCII.
    #[inline(always)]
    pub fn string_value(&mut self, arena: &'a Arena) -> Result<(&'a str, Value<'a>), Malformed> {
        self.expect(b'"', Problem::String)?;
        let start = self.at;
        let (end, byte) = next_among::<true>(self.text.as_bytes(), start);
        match self.text.get(start..end) {
            Some(text) if byte == b'"' => {
                self.at = end + 1;
                Ok((text, Value::ascii(text)))
            }
            _ => self.unusual_string(arena).map(|text| (text, Value::string(text).measured())),
        }
    }

    /// As [`key`](Self::key), with the value that notes whether it is ASCII.
    #[inline(always)]
    pub fn key_value(&mut self, arena: &'a Arena) -> Result<(&'a str, Value<'a>), Malformed> {
        let key = self.string_value(arena)?;
        self.expect(b':', Problem::Colon)?;
        Ok(key)
    }

    /// Goes back over the opening quote.
    #[cold]
    #[inline(never)]
    fn unusual_string(&mut self, arena: &'a Arena) -> Result<&'a str, Malformed> {
        self.at -= 1;
        self.string(arena)
    }

    /// Reads a member's name and the colon after it.
    #[inline(always)]
    pub fn key(&mut self, arena: &'a Arena) -> Result<&'a str, Malformed> {
        let key = self.string(arena)?;
        self.expect(b':', Problem::Colon)?;
        Ok(key)
    }

    /// As [`string`](Self::string), for callers with no arena.
    #[inline]
    pub fn string_cow(&mut self) -> Result<Cow<'a, str>, Malformed> {
        match self.plain_string()? {
            Some(plain) => Ok(Cow::Borrowed(plain)),
            None => self.escaped_string().map(Cow::Owned),
        }
    }

    /// As [`key`](Self::key), for callers with no arena.
    #[inline]
    pub fn key_cow(&mut self) -> Result<Cow<'a, str>, Malformed> {
        let key = self.string_cow()?;
        self.expect(b':', Problem::Colon)?;
        Ok(key)
    }

    #[inline(always)]
    pub(super) fn skip_string(&mut self) -> Result<(), Malformed> {
        self.expect(b'"', Problem::String)?;
        let (end, byte) = next_special(self.text.as_bytes(), self.at);
        if byte == b'"' {
            self.at = end + 1;
            return Ok(());
        }
        self.pieces(&mut |_| ())
    }

    /// A string with no escapes; otherwise `None`, with only the opening quote consumed.
    #[inline(always)]
    fn plain_string(&mut self) -> Result<Option<&'a str>, Malformed> {
        self.expect(b'"', Problem::String)?;
        let start = self.at;
        let (end, byte) = next_special(self.text.as_bytes(), start);
        if byte != b'"' {
            return Ok(None);
        }
        self.at = end + 1;
        Ok(self.text.get(start..end))
    }

    #[cold]
    #[inline(never)]
    fn escaped_string_in(&mut self, arena: &'a Arena) -> Result<&'a str, Malformed> {
        let mut text = arena.string_builder(32);
        self.pieces(&mut |piece| text.push_str(piece))?;
        Ok(text.into_bump_str())
    }

    fn escaped_string(&mut self) -> Result<String, Malformed> {
        let mut text = String::new();
        self.pieces(&mut |piece| text.push_str(piece))?;
        Ok(text)
    }

    /// Hands over the rest of a string, piece by piece, and consumes the closing quote.
    #[inline(never)]
    fn pieces(&mut self, each: &mut impl FnMut(&str)) -> Result<(), Malformed> {
        loop {
            let start = self.at;
            let (end, byte) = next_special(self.text.as_bytes(), start);
            self.at = end;
            each(self.since(start));
            if byte != b'"' && byte != b'\\' {
                return Err(self.fail(Problem::Quote));
            }
            self.at += 1;
            if byte == b'"' {
                return Ok(());
            }
            each(self.escape()?.encode_utf8(&mut [0; 4]));
        }
    }

    /// Reads what follows a backslash.
    fn escape(&mut self) -> Result<char, Malformed> {
        let meaning = match self.byte() {
            byte @ (b'"' | b'\\' | b'/') => char::from(byte),
            b'b' => '\u{8}',
            b'f' => '\u{c}',
            b'n' => '\n',
            b'r' => '\r',
            b't' => '\t',
            b'u' => return self.unicode_escape(),
            _ => return Err(self.fail(Problem::Escape)),
        };
        self.at += 1;
        Ok(meaning)
    }

    /// Half a surrogate pair is U+FFFD, not an error (Go's `json.unquoteBytes`).
    fn unicode_escape(&mut self) -> Result<char, Malformed> {
        let Some(first) = code_unit(self.rest()) else {
            self.at += 1;
            self.at += self.rest().iter().take_while(|byte| byte.is_ascii_hexdigit()).count();
            return Err(self.fail(Problem::Escape));
        };
        self.at += 5;
        let second = self.rest().strip_prefix(b"\\").and_then(code_unit);
        let decoded = char::decode_utf16([first].into_iter().chain(second)).next();
        let meaning = decoded.and_then(Result::ok).unwrap_or(char::REPLACEMENT_CHARACTER);
        if meaning.len_utf16() == 2 {
            self.at += 6;
        }
        Ok(meaning)
    }
}

/// The value of a leading `uXXXX`.
fn code_unit(bytes: &[u8]) -> Option<u16> {
    let digits: &[u8; 4] = bytes.strip_prefix(b"u")?.first_chunk()?;
    digits
        .iter()
        .try_fold(0, |unit, &digit| Some(unit << 4 | char::from(digit).to_digit(16)? as u16))
}

/// The offset and value of the first quote, backslash or control character from `at` on; at the
/// end of the text, its length and zero.
#[inline(always)]
pub(super) fn next_special(bytes: &[u8], at: usize) -> (usize, u8) {
    next_among::<false>(bytes, at)
}

/// As [`next_special`]; with `WIDE`, it also stops at a byte that is not ASCII.
#[inline(always)]
fn next_among<const WIDE: bool>(bytes: &[u8], mut at: usize) -> (usize, u8) {
    const ONES: u64 = u64::MAX / 0xff;
    while let Some(chunk) = bytes.get(at..at.wrapping_add(8)).and_then(<[u8]>::first_chunk) {
        let word = u64::from_le_bytes(*chunk);
        // Flipping bit 1 turns a quote into 0x20 and keeps control characters below it, so one
        // subtraction finds both. Borrows only disturb the bytes after the first match.
        let quote_or_control = (word ^ (ONES * 0x02)).wrapping_sub(ONES * 0x21);
        let backslash = (word ^ (ONES * u64::from(b'\\'))).wrapping_sub(ONES);
        let marks = quote_or_control | backslash;
        let found = if WIDE { marks | word } else { marks & !word } & (ONES * 0x80);
        if found != 0 {
            let shift = found.trailing_zeros() & !7;
            return (at + (shift / 8) as usize, (word >> shift) as u8);
        }
        at += 8;
    }
    next_in_tail(bytes, at, WIDE)
}

#[inline(never)]
fn next_in_tail(bytes: &[u8], at: usize, wide: bool) -> (usize, u8) {
    let mut tail = bytes.iter().copied().enumerate().skip(at);
    tail.find(|&(_, byte)| matches!(byte, b'"' | b'\\' | ..b' ') || wide && !byte.is_ascii())
        .unwrap_or((bytes.len(), 0))
}
