//! The format `byte`. The server checks it with the standard alphabet, then decodes it for rules
//! with the alphabet for URLs, so a valid value with `+` or `/` fails in a rule.

use base64::Engine;
use base64::alphabet::URL_SAFE;
use base64::engine::{GeneralPurpose, GeneralPurposeConfig};

const DECODER: GeneralPurpose = GeneralPurpose::new(
    &URL_SAFE,
    GeneralPurposeConfig::new().with_decode_allow_trailing_bits(true),
);

/// Whether `text` is padded standard base64, and not empty.
pub fn is_base64(text: &str) -> bool {
    let data = text.strip_suffix("==").or_else(|| text.strip_suffix('=')).unwrap_or(text);
    !text.is_empty()
        && text.len().is_multiple_of(4)
        && data.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'+' || byte == b'/')
}

/// `strfmt.Base64.UnmarshalText`: the bytes that a rule sees, or Go's error.
pub fn decode_base64(text: &str) -> Result<Vec<u8>, String> {
    let decoded = match text.contains(['\r', '\n']) {
        true => DECODER.decode(text.replace(['\r', '\n'], "")),
        false => DECODER.decode(text),
    };
    decoded.map_err(|_| format!("illegal base64 data at input byte {}", blamed_offset(text)))
}

/// The offset that Go reports for a text that does not decode.
fn blamed_offset(text: &str) -> usize {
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
            _ if byte.is_ascii_alphanumeric() || byte == b'-' || byte == b'_' => {}
            _ => return at,
        }
        in_group = (in_group + 1) % 4;
    }
    text.len() - in_group
}
