//! Quoting as Go's `%q` does.

use std::fmt::{self, Write};
use std::sync::LazyLock;

use regex_syntax::hir::ClassUnicode;

use crate::unicode::{PRINTABLE, of_pairs};

/// Displays a string as Go's `%q` and `strconv.Quote` do.
#[derive(Debug, Clone, Copy)]
pub struct Quoted<'a>(pub &'a str);

impl fmt::Display for Quoted<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        QuotedBytes(self.0.as_bytes()).fmt(f)
    }
}

/// Like [`Quoted`], for text that may not be UTF-8.
#[derive(Debug, Clone, Copy)]
pub struct QuotedBytes<'a>(pub &'a [u8]);

impl fmt::Display for QuotedBytes<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_char('"')?;
        for chunk in self.0.utf8_chunks() {
            for c in chunk.valid().chars() {
                match (short_escape(c), u32::from(c)) {
                    (Some(escape), _) => f.write_str(escape)?,
                    _ if is_print(c) => f.write_char(c)?,
                    (_, code @ ..0x80) => write!(f, "\\x{code:02x}")?,
                    (_, code @ ..0x1_0000) => write!(f, "\\u{code:04x}")?,
                    (_, code) => write!(f, "\\U{code:08x}")?,
                }
            }
            for byte in chunk.invalid() {
                write!(f, "\\x{byte:02x}")?;
            }
        }
        f.write_char('"')
    }
}

/// The two-character escape of `c` inside double quotes, if it has one.
pub fn short_escape(c: char) -> Option<&'static str> {
    Some(match c {
        '\x07' => r"\a",
        '\x08' => r"\b",
        '\x0c' => r"\f",
        '\n' => r"\n",
        '\r' => r"\r",
        '\t' => r"\t",
        '\x0b' => r"\v",
        '\\' => r"\\",
        '"' => "\\\"",
        _ => return None,
    })
}

/// `strconv.IsPrint`: the space, and the letters, marks, numbers, punctuation and symbols of
/// Unicode 15.0.
pub fn is_print(c: char) -> bool {
    static CLASS: LazyLock<ClassUnicode> = LazyLock::new(|| of_pairs(PRINTABLE));
    if c.is_ascii() {
        return !c.is_ascii_control();
    }
    let at = CLASS.ranges().partition_point(|range| range.end() < c);
    CLASS.ranges().get(at).is_some_and(|range| range.start() <= c)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn escapes_what_is_not_printable() {
        assert_eq!(Quoted("a\"\\\n\0\x7f'").to_string(), r#""a\"\\\n\x00\x7f'""#);
        assert_eq!(Quoted("é😀\u{a0}\u{200b}").to_string(), r#""é😀\u00a0\u200b""#);
        // Assigned in Unicode 16.
        assert_eq!(Quoted("\u{1fae9}").to_string(), r#""\U0001fae9""#);
        assert_eq!(QuotedBytes(b"a\xff\xc3").to_string(), r#""a\xff\xc3""#);
    }
}
