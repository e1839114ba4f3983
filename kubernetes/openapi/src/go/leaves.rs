//! The Go types that read themselves from JSON. Each gives the text that it would write back.

use std::fmt::{Display, Write};

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use kcel_libs::go::{Rfc3339, TimeLayout, parse_rfc3339, time_error};
use kcel_libs::quantity::Quantity;
use kcel_libs::strfmt::{Alphabet, decode_base64, is_base64};
use kcel_value::{Arena, Timestamp};

type Written<'a> = Result<&'a str, String>;

pub(super) fn spelt(value: impl Display, arena: &Arena) -> &str {
    let mut text = arena.string_builder(32);
    // Writing to memory cannot fail.
    _ = write!(text, "{value}");
    text.into_bump_str()
}

/// `resource.Quantity`. With `in_thousandths` it is rounded up, as those of a `ResourceList` are.
#[inline]
pub(super) fn quantity<'a>(text: &'a str, in_thousandths: bool, arena: &'a Arena) -> Written<'a> {
    if is_plain(text) {
        return Ok(text);
    }
    let canonical = |text: &str| text.parse::<Quantity>().map(|quantity| spelt(quantity, arena));
    let mut written = canonical(text.trim());
    if let Some(rounded) = written.ok().filter(|_| in_thousandths).and_then(rounded_up) {
        written = canonical(&rounded);
    }
    written.map_err(|error| error.to_string())
}

/// Whether it is sure to be canonical as it stands, like `250m` or `64Mi`.
#[inline]
pub(super) fn is_plain(text: &str) -> bool {
    let (digits, suffix) = text.split_at(text.bytes().take_while(u8::is_ascii_digit).count());
    let is_short = (1..=3).contains(&digits.len());
    !text.starts_with('0')
        && match suffix {
            "" | "m" | "k" | "M" | "G" | "T" => {
                is_short || digits.len() == 4 && !digits.ends_with("000")
            }
            "Ki" | "Mi" | "Gi" | "Ti" => is_short,
            _ => false,
        }
}

/// A canonical text that is finer than thousandths, rounded away from zero.
fn rounded_up(text: &str) -> Option<String> {
    let finer = [
        ("u", 1_000, "m"),
        ("n", 1_000_000, "m"),
        ("e-6", 1_000, "e-3"),
        ("e-9", 1_000_000, "e-3"),
    ];
    finer.into_iter().find_map(|(suffix, divisor, thousandths)| {
        let digits: i128 = text.strip_suffix(suffix)?.parse().ok()?;
        let sign = if digits < 0 { "-" } else { "" };
        Some(format!("{sign}{}{thousandths}", digits.unsigned_abs().div_ceil(divisor)))
    })
}

/// `metav1.Time`: in UTC and to the second.
pub(super) fn time<'a>(text: &str, arena: &'a Arena) -> Written<'a> {
    let Timestamp { seconds, .. } =
        parse_rfc3339(text).ok_or_else(|| time_error(text, TimeLayout::Rfc3339))?;
    Ok(spelt(Rfc3339(Timestamp { seconds, ..Timestamp::default() }), arena))
}

/// `metav1.MicroTime`, which has exactly six digits of a fraction.
pub(super) fn micro_time<'a>(text: &str, arena: &'a Arena) -> Written<'a> {
    const LAYOUT: &str = "2006-01-02T15:04:05.000000Z07:00";
    let whole = time(text, arena).map_err(|error| error.replace("05Z07:00", "05.000000Z07:00"))?;
    let rest = text.find(['.', ',']).or(text.rfind(['Z', '+', '-'])).map_or("", |at| &text[at..]);
    let digits = rest
        .strip_prefix(['.', ','])
        .map_or(0, |it| it.bytes().take_while(u8::is_ascii_digit).count());
    let (left, wanted) = match digits {
        6 => {
            return Ok(spelt(
                format_args!("{}.{}Z", whole.trim_end_matches('Z'), &rest[1..7]),
                arena,
            ));
        }
        ..6 => (rest, ".000000"),
        _ => (&rest[7..], "Z07:00"),
    };
    Err(format!("parsing time {text:?} as {LAYOUT:?}: cannot parse {left:?} as {wanted:?}"))
}

/// A `[]byte` in the standard alphabet of base64, without line breaks or stray bits at its end.
pub(super) fn bytes<'a>(text: &'a str, arena: &'a Arena) -> Written<'a> {
    if is_base64(text) && BASE64_STANDARD.decode_slice(&text[text.len() - 4..], &mut [0; 3]).is_ok()
    {
        return Ok(text);
    }
    decode_base64(text, Alphabet::Standard).map(|bytes| arena.str(&BASE64_STANDARD.encode(bytes)))
}
