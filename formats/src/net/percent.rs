//! Percent-encoding, which differs from one part of a URL to the next.

use std::borrow::Cow;
use std::fmt;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Component {
    User,
    Host,
    Zone,
    Path,
    Query,
    Fragment,
}

impl Component {
    /// Whether Go writes `byte` as it is here.
    pub fn keeps(self, byte: u8) -> bool {
        let punctuation: &[u8] = match self {
            _ if byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'_' | b'.' | b'~') => {
                return true;
            }
            Self::User => b"$&+,;=",
            Self::Host | Self::Zone => b":!$&'()*+,;=[]<>\"",
            Self::Path => b"/$&+,:;=@",
            Self::Query => b"",
            Self::Fragment => b"/$&+,:;=?@!()*",
        };
        punctuation.contains(&byte)
    }

    /// Whether Go leaves an encoded text as the user wrote it, instead of encoding it afresh.
    pub fn tolerates(self, encoded: &str) -> bool {
        encoded.bytes().all(|byte| self.keeps(byte) || b"%!'()*[]".contains(&byte))
    }
}

#[derive(Clone, Copy)]
pub(super) enum ErrorKind<'t> {
    Escape(&'t [u8]),
    HostCharacter(u8),
}

/// The byte that an escape at the start of `text` stands for.
fn escaped_byte(text: &[u8]) -> Option<u8> {
    let &[b'%', high, low, ..] = text else { return None };
    Some((char::from(high).to_digit(16)? * 16 + char::from(low).to_digit(16)?) as u8)
}

pub(super) fn check(text: &str, part: Component) -> Result<(), ErrorKind<'_>> {
    let text = text.as_bytes();
    for (at, &byte) in text.iter().enumerate() {
        if byte == b'%' {
            let allowed = escaped_byte(&text[at..]).is_some_and(|byte| match part {
                Component::Host => byte == b'%' || !byte.is_ascii(),
                Component::Zone => byte == b'%' || byte == b' ' || part.keeps(byte),
                _ => true,
            });
            if !allowed {
                return Err(ErrorKind::Escape(&text[at..text.len().min(at + 3)]));
            }
        } else if matches!(part, Component::Host | Component::Zone)
            && byte.is_ascii()
            && !part.keeps(byte)
        {
            return Err(ErrorKind::HostCharacter(byte));
        }
    }
    Ok(())
}

pub(super) fn decoded_bytes(text: &str, part: Component) -> impl Iterator<Item = u8> {
    let mut rest = text.as_bytes();
    std::iter::from_fn(move || {
        let (byte, width) = match *rest.first()? {
            b'+' if part == Component::Query => (b' ', 1),
            plain => escaped_byte(rest).map_or((plain, 1), |byte| (byte, 3)),
        };
        rest = &rest[width..];
        Some(byte)
    })
}

/// Decodes a text that passed [`check`]. Where Go would hold a byte that is not UTF-8, this has
/// U+FFFD, which is how Go counts and prints such a byte.
pub(super) fn decode(text: &str, part: Component) -> Cow<'_, str> {
    if !text.bytes().any(|byte| byte == b'%' || byte == b'+') {
        return text.into();
    }
    let bytes: Vec<u8> = decoded_bytes(text, part).collect();
    let mut decoded = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        decoded.push_str(chunk.valid());
        decoded.extend(chunk.invalid().iter().map(|_| char::REPLACEMENT_CHARACTER));
    }
    decoded.into()
}

/// Displays an encoded text as Go would encode its meaning.
pub(super) struct Recoded<'t>(pub &'t str, pub Component);

impl fmt::Display for Recoded<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        decoded_bytes(self.0, self.1).try_for_each(|byte| match self.1.keeps(byte) {
            true => fmt::Write::write_char(f, byte.into()),
            false => write!(f, "%{byte:02X}"),
        })
    }
}
