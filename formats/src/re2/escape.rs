//! Escapes that stand for one code point.

use super::error::{ErrorKind, PatternError};

/// Takes the first character off `rest`.
pub(super) fn next_char(rest: &mut &str) -> Option<char> {
    let mut chars = rest.chars();
    let first = chars.next()?;
    *rest = chars.as_str();
    Some(first)
}

/// Takes `prefix` off `rest` if it is there.
pub(super) fn eat(rest: &mut &str, prefix: &str) -> bool {
    rest.strip_prefix(prefix).map(|after| *rest = after).is_some()
}

/// Takes a character or an escape off a `rest` that is not empty. The result may be a surrogate.
pub(super) fn code_point(rest: &mut &str) -> Result<u32, PatternError> {
    let start = *rest;
    let escaped = eat(rest, "\\");
    let first = next_char(rest).ok_or_else(|| ErrorKind::TrailingBackslash.at(""))?;
    let code = match first {
        _ if !escaped => Some(first.into()),
        'a' => Some(0x07),
        't' => Some(0x09),
        'n' => Some(0x0a),
        'v' => Some(0x0b),
        'f' => Some(0x0c),
        'r' => Some(0x0d),
        'x' if eat(rest, "{") => braced_hex(rest),
        'x' => two_hex_digits(rest),
        '0'..='7' => octal(first, rest),
        _ => (first.is_ascii() && !first.is_ascii_alphanumeric()).then_some(first.into()),
    };
    code.ok_or_else(|| ErrorKind::Escape.between(start, rest))
}

fn octal(first: char, rest: &mut &str) -> Option<u32> {
    let more = rest.bytes().take(2).take_while(|digit| matches!(digit, b'0'..=b'7')).count();
    if more == 0 && first != '0' {
        return None; // It would be a back reference.
    }
    let (digits, after) = rest.split_at(more);
    *rest = after;
    Some(digits.bytes().fold(first.to_digit(8)?, |code, digit| code * 8 + u32::from(digit - b'0')))
}

fn two_hex_digits(rest: &mut &str) -> Option<u32> {
    let (high, low) = (next_char(rest)?, next_char(rest)?);
    Some(high.to_digit(16)? * 16 + low.to_digit(16)?)
}

fn braced_hex(rest: &mut &str) -> Option<u32> {
    let mut code = next_char(rest)?.to_digit(16)?;
    while !eat(rest, "}") {
        code = code * 16 + next_char(rest)?.to_digit(16)?;
        if code > char::MAX.into() {
            return None;
        }
    }
    Some(code)
}
