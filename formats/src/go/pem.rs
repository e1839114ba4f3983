//! PEM blocks, as `encoding/pem` finds them. It passes over whatever is not a sound block.

use std::borrow::Cow;

use base64::Engine;
use base64::alphabet::STANDARD;
use base64::engine::{GeneralPurpose, GeneralPurposeConfig};

const BASE64: GeneralPurpose = GeneralPurpose::new(
    &STANDARD,
    GeneralPurposeConfig::new().with_decode_allow_trailing_bits(true),
);

pub struct Block<'t> {
    /// What follows `BEGIN`, such as `CERTIFICATE`.
    pub label: Cow<'t, str>,
    pub headers: Vec<[Cow<'t, str>; 2]>,
    pub bytes: Vec<u8>,
}

pub fn blocks(text: &[u8]) -> impl Iterator<Item = Block<'_>> {
    let (mut label, mut inside) = (None, Vec::new());
    text.split(|&byte| byte == b'\n').map(trimmed).filter_map(move |line| {
        if let Some(rest) = line.strip_prefix(b"-----BEGIN ") {
            label = rest.strip_suffix(b"-----");
            inside.clear();
        } else if let Some(rest) = line.strip_prefix(b"-----END ") {
            let label = label.take().filter(|&label| rest.strip_suffix(b"-----") == Some(label))?;
            return block(label, &inside);
        } else if label.is_some() {
            inside.push(line);
        }
        None
    })
}

fn trimmed(line: &[u8]) -> &[u8] {
    let mut line = line.strip_suffix(b"\r").unwrap_or(line);
    while let [rest @ .., b' ' | b'\t'] = line {
        line = rest;
    }
    line
}

fn block<'t>(label: &'t [u8], lines: &[&'t [u8]]) -> Option<Block<'t>> {
    let header = |line: &&'t [u8]| {
        let colon = line.iter().position(|&byte| byte == b':')?;
        let halves = [&line[..colon], &line[colon + 1..]];
        Some(halves.map(|half| String::from_utf8_lossy(half.trim_ascii())))
    };
    let headers: Vec<_> = lines.iter().map_while(header).collect();
    if !headers.is_empty() && headers.len() == lines.len() {
        return None;
    }
    let mut encoded = lines[headers.len()..].concat();
    encoded.retain(|byte| !b" \t\r".contains(byte));
    let bytes = BASE64.decode(encoded).ok()?;
    Some(Block { label: String::from_utf8_lossy(label), headers, bytes })
}
