//! The string functions that count code points.

use kcel_runtime::{Call, Failed, Outcome};
use kcel_value::text::code_points;
use kcel_value::{Release, Value};

/// The byte at which the code point `position` starts; for the position after the last, the length.
fn byte_at(text: &str, position: i64) -> Option<usize> {
    let position = usize::try_from(position).ok()?;
    if text.as_bytes().get(..position)?.is_ascii() {
        return Some(position);
    }
    text.char_indices().map(|(byte, _)| byte).chain([text.len()]).nth(position)
}

#[cold]
fn out_of_range(call: &mut Call<'_, '_>, position: i64) -> Failed {
    call.fail(format_args!("index out of range: {position}"))
}

pub(super) fn char_at<'a>(call: &mut Call<'_, 'a>) -> Outcome<'a> {
    let (text, position) = (call.string(0)?, call.int(1)?);
    let rest = &text[byte_at(text, position).ok_or_else(|| out_of_range(call, position))?..];
    Ok(Value::string(&rest[..rest.chars().next().map_or(0, char::len_utf8)]))
}

pub(super) fn substring<'a>(call: &mut Call<'_, 'a>) -> Outcome<'a> {
    let (text, start, end) = (call.string(0)?, call.int(1)?, call.arg(2).as_int());
    if let Some(end) = end.filter(|&end| start > end) {
        return Err(call.fail(format_args!("invalid substring range. start: {start}, end: {end}")));
    }
    let rest = &text[byte_at(text, start).ok_or_else(|| out_of_range(call, start))?..];
    let length = match end {
        Some(end) => byte_at(rest, end - start).ok_or_else(|| out_of_range(call, end))?,
        None => rest.len(),
    };
    Ok(Value::string(&rest[..length]))
}

pub(super) fn index_of<'a>(call: &mut Call<'_, 'a>, server: Release) -> Outcome<'a> {
    let from = call.arg(2).as_int().unwrap_or(0);
    search(call, server, from, |text, part, from| Some(from + text[from..].find(part)?))
}

pub(super) fn last_index_of<'a>(call: &mut Call<'_, 'a>, server: Release) -> Outcome<'a> {
    let (text, part) = (call.string(0)?, call.string(1)?);
    let from = match call.arg(2).as_int() {
        Some(from) => from,
        None if part.is_empty() => code_points(text) as i64,
        // Older servers go on to search an empty text from position -1, which is an error.
        None if text.len() < part.len() && server >= Release::v1(34) => return Ok(Value::int(-1)),
        None => code_points(text) as i64 - 1,
    };
    search(call, server, from, |text, part, from| {
        text[..text.floor_char_boundary(from + part.len())].rfind(part)
    })
}

/// Has `find` search from a position, after the cases at the edges, which differ between releases.
#[inline]
fn search<'a>(
    call: &mut Call<'_, 'a>,
    server: Release,
    from: i64,
    find: impl Fn(&str, &str, usize) -> Option<usize>,
) -> Outcome<'a> {
    let (text, part) = (call.string(0)?, call.string(1)?);
    if part.is_empty() && server < Release::v1(37) {
        return Ok(Value::int(from));
    }
    let found = match byte_at(text, from).filter(|&byte| byte < text.len()) {
        Some(byte) => find(text, part, byte),
        None if from < 0 || server < Release::v1(32) => return Err(out_of_range(call, from)),
        None => part.is_empty().then_some(text.len()),
    };
    Ok(Value::int(found.map_or(-1, |byte| code_points(&text[..byte]) as i64)))
}
