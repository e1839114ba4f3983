//! The values of number, string and bytes tokens.

use std::ops::Range;

use crate::{Literal, TokenKind};

/// The value of a number token, or the server's complaint and our advice.
pub(crate) fn number(
    kind: TokenKind,
    text: &str,
    negative: bool,
) -> Result<Literal, (&'static str, &'static str)> {
    let magnitude = |digits: &str| match digits.strip_prefix("0x") {
        Some(hex) => u64::from_str_radix(hex, 16).ok(),
        None => digits.parse().ok(),
    };
    match kind {
        TokenKind::Uint => magnitude(&text[..text.len() - 1])
            .map(Literal::Uint)
            .ok_or(("invalid uint literal", "a uint is at most 18446744073709551615")),
        TokenKind::Double => (text.parse::<f64>().ok().filter(|value| value.is_finite()))
            .map(|value| Literal::Double(if negative { -value } else { value }.into()))
            .ok_or(("invalid double literal", "a double is at most about 1.8e308")),
        _ => (magnitude(text).map(i128::from))
            .and_then(|value| i64::try_from(if negative { -value } else { value }).ok())
            .map(Literal::Int)
            .ok_or((
                "invalid int literal",
                "an int is between -9223372036854775808 and 9223372036854775807",
            )),
    }
}

pub(crate) enum BadEscape {
    /// These bytes of the token are no escape sequence.
    Malformed(Range<usize>),
    NotACodePoint,
    UnicodeInBytes,
}

/// The value of a closed string or bytes token.
pub(crate) fn string(token: &str, replaces_surrogates: bool) -> Result<Literal, BadEscape> {
    let prefix = &token[..token.find(['"', '\'']).unwrap_or(0)];
    let (is_bytes, is_raw) = (prefix.contains(['b', 'B']), prefix.contains(['r', 'R']));
    let quoted = &token[prefix.len()..];
    let quotes = if quoted.starts_with("\"\"\"") || quoted.starts_with("'''") { 3 } else { 1 };
    let end = token.len() - quotes;

    let mut value = Vec::with_capacity(quoted.len());
    // A malformed escape is a syntax error, so it goes before any other complaint.
    let mut complaint = None;
    let mut position = prefix.len() + quotes;
    while position < end {
        let rest = &token.as_bytes()[position..end];
        position += match rest {
            [b'\\', ..] if !is_raw => {
                let malformed =
                    || BadEscape::Malformed(position..token.ceil_char_boundary(position + 2));
                let (code, length) = escape(rest).ok_or_else(malformed)?;
                let is_replaced = replaces_surrogates && (0xD800..0xE000).contains(&code);
                match char::from_u32(code).or(is_replaced.then_some(char::REPLACEMENT_CHARACTER)) {
                    _ if is_bytes && matches!(rest[1], b'u' | b'U') => {
                        complaint = Some(BadEscape::UnicodeInBytes)
                    }
                    _ if is_bytes => value.push(code as u8),
                    Some(character) => value.extend(character.encode_utf8(&mut [0; 4]).bytes()),
                    None => complaint = Some(BadEscape::NotACodePoint),
                }
                length
            }
            // cel-go's unescape turns every kind of line end into \n, in raw literals too.
            [b'\r', after @ ..] => {
                value.push(b'\n');
                1 + usize::from(after.first() == Some(&b'\n'))
            }
            _ => {
                value.push(rest[0]);
                1
            }
        };
    }
    match complaint {
        Some(complaint) => Err(complaint),
        None if is_bytes => Ok(Literal::Bytes(value.into())),
        None => String::from_utf8(value)
            .map(|text| Literal::String(text.into()))
            .or(Err(BadEscape::NotACodePoint)),
    }
}

/// The code and the length of the escape sequence that starts `text`.
fn escape(text: &[u8]) -> Option<(u32, usize)> {
    let digits = |range: Range<usize>, radix| {
        let add_digit = |code: u32, &digit| Some(code * radix + char::from(digit).to_digit(radix)?);
        Some((text.get(range.clone())?.iter().try_fold(0, add_digit)?, range.end))
    };
    let character = match *text.get(1)? {
        b'x' | b'X' => return digits(2..4, 16),
        b'u' => return digits(2..6, 16),
        b'U' => return digits(2..10, 16),
        b'0'..=b'3' => return digits(1..4, 8),
        b'a' => 0x07,
        b'b' => 0x08,
        b'f' => 0x0c,
        b'n' => b'\n',
        b'r' => b'\r',
        b't' => b'\t',
        b'v' => 0x0b,
        itself @ (b'\\' | b'\'' | b'"' | b'`' | b'?') => itself,
        _ => return None,
    };
    Some((character.into(), 2))
}
