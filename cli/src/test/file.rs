//! A test file's text, which is written back as it was encoded.

use std::fs::{self, OpenOptions};
use std::io::{self, Seek, Write};
use std::path::Path;

#[derive(Clone, Copy)]
pub enum Encoding {
    Utf8,
    Utf8WithMark,
    Utf16Le,
    Utf16Be,
}

/// The text without its byte-order mark.
pub fn read(path: &Path) -> io::Result<(String, Encoding)> {
    let utf8 = |bytes: &[u8]| String::from_utf8(bytes.to_vec()).ok();
    let utf16 = |bytes: &[u8], unit: fn([u8; 2]) -> u16| match bytes.as_chunks() {
        (pairs, []) => {
            char::decode_utf16(pairs.iter().copied().map(unit)).map(Result::ok).collect()
        }
        _ => None,
    };
    let (text, encoding) = match &fs::read(path)?[..] {
        [0xef, 0xbb, 0xbf, rest @ ..] => (utf8(rest), Encoding::Utf8WithMark),
        [0xff, 0xfe, rest @ ..] => (utf16(rest, u16::from_le_bytes), Encoding::Utf16Le),
        [0xfe, 0xff, rest @ ..] => (utf16(rest, u16::from_be_bytes), Encoding::Utf16Be),
        all => (utf8(all), Encoding::Utf8),
    };
    Ok((text.ok_or_else(|| io::Error::other("it is neither UTF-8 nor UTF-16"))?, encoding))
}

/// Writes into the same file, so that its owner, permissions and links stay.
pub fn overwrite(path: &Path, text: &str, encoding: Encoding) -> io::Result<()> {
    let units = || "\u{feff}".encode_utf16().chain(text.encode_utf16());
    let bytes: Vec<u8> = match encoding {
        Encoding::Utf8 => text.into(),
        Encoding::Utf8WithMark => format!("\u{feff}{text}").into(),
        Encoding::Utf16Le => units().flat_map(u16::to_le_bytes).collect(),
        Encoding::Utf16Be => units().flat_map(u16::to_be_bytes).collect(),
    };
    if fs::metadata(path)?.permissions().readonly() {
        return Err(io::ErrorKind::PermissionDenied.into());
    }
    let mut file = OpenOptions::new().write(true).open(path)?;
    // The file grows first, so that a full disk is found out before any of its text has changed.
    let length = file.seek(io::SeekFrom::End(0))?;
    let (start, growth) = bytes.split_at(bytes.len().min(length as usize));
    if let Err(error) = file.write_all(growth).and_then(|()| file.sync_data()) {
        return file.set_len(length).and(Err(error));
    }
    file.rewind()?;
    file.write_all(start)?;
    file.set_len(bytes.len() as u64)
}
