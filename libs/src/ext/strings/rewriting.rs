//! The string functions that build new strings and lists.

use kcel_runtime::{Call, Outcome};
use kcel_value::Value;

use crate::cost;
use crate::go::{self, Printed};

pub(super) fn recase<'a>(
    call: &mut Call<'_, 'a>,
    changes: impl Fn(&u8) -> bool,
    change: impl Fn(&mut str),
) -> Outcome<'a> {
    let text = call.string(0)?;
    if !text.as_bytes().iter().any(changes) {
        return Ok(call.arg(0));
    }
    call.reserve(text.len())?;
    let copy = call.arena().bump().alloc_str(text);
    change(copy);
    Ok(Value::string(copy))
}

pub(super) fn reverse<'a>(call: &mut Call<'_, 'a>) -> Outcome<'a> {
    let text = call.string(0)?;
    call.reserve(text.len())?;
    let mut reversed = call.arena().string_builder(text.len());
    reversed.extend(text.chars().rev());
    Ok(Value::string(reversed.into_bump_str()))
}

pub(super) fn quote<'a>(call: &mut Call<'_, 'a>) -> Outcome<'a> {
    let text = call.string(0)?;
    let length = text.len() + text.chars().filter_map(go::short_escape).count() + 2;
    call.reserve(length)?;
    let mut quoted = call.arena().string_builder(length);
    quoted.push('"');
    for c in text.chars() {
        match go::short_escape(c) {
            Some(escape) => quoted.push_str(escape),
            None => quoted.push(c),
        }
    }
    quoted.push('"');
    Ok(Value::string(quoted.into_bump_str()))
}

/// The count in an optional argument. A negative one, like none, sets no limit.
fn limit(argument: Value<'_>) -> usize {
    argument.as_int().and_then(|limit| usize::try_from(limit).ok()).unwrap_or(usize::MAX)
}

pub(super) fn replace<'a>(call: &mut Call<'_, 'a>) -> Outcome<'a> {
    let (text, old, new) = (call.string(0)?, call.string(1)?, call.string(2)?);
    let matches = text.match_indices(old).take(limit(call.arg(3)));
    let count = matches.clone().count();
    if count == 0 {
        return Ok(call.arg(0));
    }
    let length = (text.len() - count * old.len()).saturating_add(count.saturating_mul(new.len()));
    call.reserve(length)?;
    let (mut replaced, mut copied) = (call.arena().string_builder(length), 0);
    for (at, _) in matches {
        replaced.push_str(&text[copied..at]);
        replaced.push_str(new);
        copied = at + old.len();
    }
    replaced.push_str(&text[copied..]);
    Ok(Value::string(replaced.into_bump_str()))
}

pub(super) fn split<'a>(call: &mut Call<'_, 'a>) -> Outcome<'a> {
    let (text, separator, limit) = (call.string(0)?, call.string(1)?, limit(call.arg(2)));
    match *separator.as_bytes() {
        [] => {
            let starts = text.char_indices().take(limit).enumerate();
            collect(
                call,
                starts.map(|(index, (at, c))| {
                    if index + 1 == limit { &text[at..] } else { &text[at..at + c.len_utf8()] }
                }),
            )
        }
        // Searching for a character needs no tables.
        [byte] => collect(call, text.splitn(limit, char::from(byte))),
        _ => collect(call, text.splitn(limit, separator)),
    }
}

fn collect<'a>(call: &mut Call<'_, 'a>, parts: impl Iterator<Item = &'a str>) -> Outcome<'a> {
    let mut list = call.arena().vec(4);
    for part in parts {
        // Twice over, since a vector that grows leaves its old memory in the arena.
        call.reserve_values(2)?;
        list.push(Value::string(part));
    }
    Ok(Value::list(list.into_bump_slice()))
}

pub(super) fn join<'a>(call: &mut Call<'_, 'a>) -> Outcome<'a> {
    let (items, separator) = (call.items(0)?, call.arg(1).as_str().unwrap_or(""));
    call.work(2 * items.len() as u64)?;
    let mut length = separator.len().saturating_mul(items.len().saturating_sub(1));
    for &item in items {
        let Some(text) = item.as_str() else {
            return Err(call.fail(format_args!("join: invalid input: {}", Printed(item))));
        };
        length = length.saturating_add(text.len());
    }
    // The price is for twice the code points, each of which is at most four bytes.
    call.afford(cost::characters(length as u64 / 2))?;
    call.reserve(length)?;
    let mut joined = call.arena().string_builder(length);
    for (index, text) in items.iter().filter_map(|item| item.as_str()).enumerate() {
        joined.push_str(if index == 0 { "" } else { separator });
        joined.push_str(text);
    }
    Ok(Value::string(joined.into_bump_str()))
}
