//! The wire format of protocol buffers: tags, and the four kinds of payload.

use std::fmt;

use kcel_value::Refusal;

/// How deep messages may be nested, as in the C++ and Java libraries.
pub const MAX_NESTING: usize = 100;
pub const MAX_FIELD_NUMBER: u32 = (1 << 29) - 1;

/// Why bytes are no message.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Malformed {
    Truncated,
    Varint,
    Tag,
    Group,
    Utf8,
    Nesting,
}

impl fmt::Display for Malformed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Truncated => "the bytes end in the middle of a field",
            Self::Varint => "a varint is longer than 64 bits",
            Self::Tag => "a tag has no valid field number and wire type",
            Self::Group => "a group's end does not match its start",
            Self::Utf8 => "a string is not UTF-8",
            Self::Nesting => {
                return write!(f, "messages are nested more than {MAX_NESTING} deep");
            }
        })
    }
}

impl From<Malformed> for Refusal {
    #[cold]
    fn from(problem: Malformed) -> Self {
        Self::Invalid(problem.to_string())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Payload<'a> {
    Varint(u64),
    Fixed64(u64),
    Fixed32(u32),
    Bytes(&'a [u8]),
    /// The fields between a group's two tags.
    Group(&'a [u8]),
}

const VARINT: u64 = 0;
const FIXED64: u64 = 1;
const BYTES: u64 = 2;
const START_GROUP: u64 = 3;
const END_GROUP: u64 = 4;
const FIXED32: u64 = 5;

/// Reads the fields of one message, as numbers and payloads.
#[derive(Clone, Copy)]
pub struct Reader<'a> {
    pub rest: &'a [u8],
}

impl<'a> Reader<'a> {
    #[inline]
    pub fn new(bytes: &'a [u8]) -> Self {
        Self { rest: bytes }
    }

    #[inline(always)]
    pub fn field(&mut self) -> Result<Option<(u32, Payload<'a>)>, Malformed> {
        if self.rest.is_empty() {
            return Ok(None);
        }
        let (number, wire_type) = self.tag()?;
        self.payload(number, wire_type, 0).map(|payload| Some((number, payload)))
    }

    #[inline(always)]
    fn tag(&mut self) -> Result<(u32, u64), Malformed> {
        let tag = self.varint()?;
        let is_valid = (1..=u64::from(MAX_FIELD_NUMBER)).contains(&(tag >> 3));
        if is_valid { Ok(((tag >> 3) as u32, tag & 7)) } else { Err(Malformed::Tag) }
    }

    #[inline(always)]
    fn payload(&mut self, number: u32, kind: u64, depth: usize) -> Result<Payload<'a>, Malformed> {
        match kind {
            BYTES => {
                let length = usize::try_from(self.varint()?).unwrap_or(usize::MAX);
                self.rest.split_off(..length).map(Payload::Bytes).ok_or(Malformed::Truncated)
            }
            VARINT => self.varint().map(Payload::Varint),
            FIXED64 => self.fixed().map(u64::from_le_bytes).map(Payload::Fixed64),
            FIXED32 => self.fixed().map(u32::from_le_bytes).map(Payload::Fixed32),
            START_GROUP => {
                let (content, rest) = Self::group(self.rest, number, depth + 1)?;
                self.rest = rest;
                Ok(Payload::Group(content))
            }
            END_GROUP => Err(Malformed::Group),
            _ => Err(Malformed::Tag),
        }
    }

    /// A group's content, and what follows its end.
    #[cold]
    fn group(
        bytes: &'a [u8],
        number: u32,
        depth: usize,
    ) -> Result<(&'a [u8], &'a [u8]), Malformed> {
        if depth > MAX_NESTING {
            return Err(Malformed::Nesting);
        }
        let mut reader = Self::new(bytes);
        loop {
            let content = &bytes[..bytes.len() - reader.rest.len()];
            match reader.tag()? {
                (ended, END_GROUP) if ended == number => return Ok((content, reader.rest)),
                (inner, kind) => reader.payload(inner, kind, depth)?,
            };
        }
    }

    #[inline(always)]
    pub fn varint(&mut self) -> Result<u64, Malformed> {
        let mut number = 0;
        for shift in (0..64).step_by(7) {
            let &byte = self.rest.split_off_first().ok_or(Malformed::Truncated)?;
            number |= u64::from(byte & 0x7f) << shift;
            if byte < 0x80 {
                return if shift == 63 && byte > 1 { Err(Malformed::Varint) } else { Ok(number) };
            }
        }
        Err(Malformed::Varint)
    }

    #[inline(always)]
    pub fn fixed<const N: usize>(&mut self) -> Result<[u8; N], Malformed> {
        let (&bytes, rest) = self.rest.split_first_chunk().ok_or(Malformed::Truncated)?;
        self.rest = rest;
        Ok(bytes)
    }
}

pub fn text(bytes: &[u8]) -> Result<&str, Malformed> {
    str::from_utf8(bytes).map_err(|_| Malformed::Utf8)
}

/// Appends a field.
pub fn write(out: &mut Vec<u8>, number: u32, payload: Payload<'_>) {
    let tag = u64::from(number) << 3;
    write_varint(
        out,
        tag | match payload {
            Payload::Varint(_) => VARINT,
            Payload::Fixed64(_) => FIXED64,
            Payload::Fixed32(_) => FIXED32,
            Payload::Bytes(_) => BYTES,
            Payload::Group(_) => START_GROUP,
        },
    );
    write_payload(out, payload);
    if let Payload::Group(_) = payload {
        write_varint(out, tag | END_GROUP);
    }
}

/// Appends a payload with no tag, as in a packed list.
pub fn write_payload(out: &mut Vec<u8>, payload: Payload<'_>) {
    match payload {
        Payload::Varint(number) => write_varint(out, number),
        Payload::Fixed64(bits) => out.extend(bits.to_le_bytes()),
        Payload::Fixed32(bits) => out.extend(bits.to_le_bytes()),
        Payload::Bytes(bytes) => {
            write_varint(out, bytes.len() as u64);
            out.extend(bytes);
        }
        Payload::Group(fields) => out.extend(fields),
    }
}

fn write_varint(out: &mut Vec<u8>, mut number: u64) {
    while number >= 0x80 {
        out.push(number as u8 | 0x80);
        number >>= 7;
    }
    out.push(number as u8);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_is_written_is_read_back() {
        for payload in [
            Payload::Varint(u64::MAX),
            Payload::Fixed64(1 << 40),
            Payload::Fixed32(7),
            Payload::Bytes(&[1; 200]),
            Payload::Group(b"\x0b\x08\x01\x0c"),
        ] {
            let mut bytes = Vec::new();
            write(&mut bytes, MAX_FIELD_NUMBER, payload);
            let mut reader = Reader::new(&bytes);
            assert_eq!(reader.field(), Ok(Some((MAX_FIELD_NUMBER, payload))));
            assert_eq!(reader.field(), Ok(None));
        }
    }

    #[test]
    fn each_fault_is_named() {
        for (bytes, fault) in [
            (&b"\x08"[..], Malformed::Truncated),
            (b"\x0a\x02a", Malformed::Truncated),
            (b"\x0a\xff\xff\xff\xff\xff\xff\xff\xff\xff\x01", Malformed::Truncated),
            (b"\x08\xff\xff\xff\xff\xff\xff\xff\xff\xff\x02", Malformed::Varint),
            (b"\x00\x00", Malformed::Tag),
            (b"\x0e", Malformed::Tag),
            (b"\x0c", Malformed::Group),
            (b"\x0b\x14", Malformed::Group),
            (&[0x0b; 100_000], Malformed::Nesting),
        ] {
            assert_eq!(Reader::new(bytes).field(), Err(fault));
        }
    }
}
