//! The format `byte`. The server checks it with the standard alphabet. Before 1.38 it then decodes it
//! for rules with the alphabet for URLs, so a valid value with `+` or `/` fails in a rule.

use base64::Engine;
use base64::alphabet::{STANDARD, URL_SAFE};
use base64::engine::{GeneralPurpose, GeneralPurposeConfig};

const CONFIG: GeneralPurposeConfig =
    GeneralPurposeConfig::new().with_decode_allow_trailing_bits(true);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Alphabet {
    Standard,
    Url,
}

impl Alphabet {
    /// Its decoder, and its last two letters.
    const fn parts(self) -> (&'static GeneralPurpose, [u8; 2]) {
        match self {
            Self::Standard => (&const { GeneralPurpose::new(&STANDARD, CONFIG) }, *b"+/"),
            Self::Url => (&const { GeneralPurpose::new(&URL_SAFE, CONFIG) }, *b"-_"),
        }
    }
}

/// Whether `text` is padded standard base64, and not empty.
pub fn is_base64(text: &str) -> bool {
    let data = text.strip_suffix("==").or_else(|| text.strip_suffix('=')).unwrap_or(text);
    !text.is_empty()
        && text.len().is_multiple_of(4)
        && data.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'+' || byte == b'/')
}

/// The bytes, or Go's error.
pub fn decode_base64(text: &str, alphabet: Alphabet) -> Result<Vec<u8>, String> {
    let (decoder, signs) = alphabet.parts();
    let decoded = match text.contains(['\r', '\n']) {
        true => decoder.decode(text.replace(['\r', '\n'], "")),
        false => decoder.decode(text),
    };
    decoded.map_err(|_| format!("illegal base64 data at input byte {}", blamed_offset(text, signs)))
}

/// The offset that Go reports for a text that does not decode.
fn blamed_offset(text: &str, signs: [u8; 2]) -> usize {
    let mut marks = text.bytes().enumerate().filter(|(_, byte)| !matches!(byte, b'\r' | b'\n'));
    let mut in_group = 0;
    while let Some((at, byte)) = marks.next() {
        match (byte, in_group) {
            (b'=', 2) => match marks.next() {
                Some((_, b'=')) => return marks.next().map_or(at, |extra| extra.0),
                Some((other, _)) => return other - 1,
                None => return text.len(),
            },
            (b'=', 3) => return marks.next().map_or(at, |extra| extra.0),
            _ if byte.is_ascii_alphanumeric() || signs.contains(&byte) => {}
            _ => return at,
        }
        in_group = (in_group + 1) % 4;
    }
    text.len() - in_group
}
