//! What a scalar means in go-yaml v2 (`resolve`): YAML 1.1, less its sexagesimal numbers.

use std::borrow::Cow;

use base64::Engine;
use base64::engine::general_purpose::{GeneralPurpose, PAD};
use granit_parser::Tag;

use crate::tree::Body;

const CORE_TAGS: &str = "tag:yaml.org,2002:";

const BASE64: GeneralPurpose =
    GeneralPurpose::new(&base64::alphabet::STANDARD, PAD.with_decode_allow_trailing_bits(true));

pub(super) enum Scalar<'a> {
    Text(Cow<'a, str>),
    Other(Body),
}

/// A scalar with no quotes and no tag. Dates stay strings.
#[inline]
pub(super) fn plain(text: &str) -> Scalar<'_> {
    let other = match text.as_bytes() {
        [b'0'..=b'9' | b'+' | b'-' | b'.', ..] => number(text),
        _ if text.len() <= "false".len() => keyword(text),
        _ => None,
    };
    other.map_or(Scalar::Text(text.into()), Scalar::Other)
}

fn keyword(text: &str) -> Option<Body> {
    Some(match text {
        "" | "~" | "null" | "Null" | "NULL" => Body::Null,
        "y" | "Y" | "yes" | "Yes" | "YES" | "true" | "True" | "TRUE" | "on" | "On" | "ON" => {
            Body::Bool(true)
        }
        "n" | "N" | "no" | "No" | "NO" | "false" | "False" | "FALSE" | "off" | "Off" | "OFF" => {
            Body::Bool(false)
        }
        _ => return None,
    })
}

/// A tag that go-yaml does not know makes a string; one that it knows must fit the text.
pub(super) fn tagged<'a>(text: &'a str, tag: &Tag) -> Result<Scalar<'a>, String> {
    let name = tag.suffix_in_namespace(CORE_TAGS).unwrap_or_default();
    match (&*name, plain(text)) {
        ("null", fits @ Scalar::Other(Body::Null))
        | ("bool", fits @ Scalar::Other(Body::Bool(_)))
        | ("int", fits @ Scalar::Other(Body::Int(_)))
        | ("float", fits @ Scalar::Other(Body::Double(_))) => Ok(fits),
        ("float", Scalar::Other(Body::Int(int))) => Ok(Scalar::Other(Body::Double(int as f64))),
        ("timestamp", fits @ Scalar::Text(_)) if starts_with_date(text) => Ok(fits),
        ("null" | "bool" | "int" | "float" | "timestamp", _) => {
            Err(format!("invalid YAML: the value does not fit its tag !!{name}"))
        }
        ("binary", _) => match BASE64.decode(text.replace(['\n', '\r'], "")) {
            Ok(bytes) => Ok(Scalar::Text(String::from_utf8_lossy(&bytes).into_owned().into())),
            Err(_) => Err("invalid YAML: the !!binary value is not base64".to_owned()),
        },
        _ => Ok(Scalar::Text(text.into())),
    }
}

pub(super) fn is_merge(tag: &Tag) -> bool {
    tag.suffix_in_namespace(CORE_TAGS).is_some_and(|name| name == "merge")
}

/// A key that is a double loses precision: it is printed as Go's `%g` prints a `float32`.
pub(super) fn double_key(value: f64) -> String {
    let value = value as f32;
    let scientific = format!("{value:e}");
    match scientific.split_once('e').and_then(|(digits, power)| Some((digits, power.parse().ok()?)))
    {
        Some((_, -4..6_i32)) => value.to_string(),
        Some((digits, power)) => format!("{digits}e{power:+03}"),
        None => scientific.to_lowercase().replace("inf", ".inf").replace("nan", ".nan"),
    }
}

fn number(text: &str) -> Option<Body> {
    match text {
        ".inf" | ".Inf" | ".INF" | "+.inf" | "+.Inf" | "+.INF" => Some(Body::Double(f64::INFINITY)),
        "-.inf" | "-.Inf" | "-.INF" => Some(Body::Double(f64::NEG_INFINITY)),
        ".nan" | ".NaN" | ".NAN" => Some(Body::Double(f64::NAN)),
        _ if text.starts_with('.') => double(text),
        _ if text.contains('_') => digits(&text.replace('_', "")),
        _ => digits(text),
    }
}

fn digits(text: &str) -> Option<Body> {
    integer(text).or_else(|| double(text))
}

/// Go's notation, in which a leading zero means octal.
fn integer(text: &str) -> Option<Body> {
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    let (radix, digits) = match unsigned.as_bytes() {
        [b'0', b'x' | b'X', ..] => (16, &unsigned[2..]),
        [b'0', b'o' | b'O', ..] => (8, &unsigned[2..]),
        [b'0', b'b' | b'B', ..] => (2, &unsigned[2..]),
        [b'0', ..] => (8, unsigned),
        _ => (10, unsigned),
    };
    let magnitude = u64::from_str_radix(digits, radix).ok().filter(|_| !digits.starts_with('+'))?;
    let value = if text.starts_with('-') { -i128::from(magnitude) } else { i128::from(magnitude) };
    match i64::try_from(value) {
        Ok(int) => Some(Body::Int(int)),
        Err(_) => (text == unsigned).then_some(Body::Double(magnitude as f64)),
    }
}

/// One that is too large stays a string, as do the words that Rust would take for numbers.
fn double(text: &str) -> Option<Body> {
    text.parse().ok().filter(|value: &f64| value.is_finite()).map(Body::Double)
}

fn starts_with_date(text: &str) -> bool {
    let date = text.split(['T', 't', ' ']).next().unwrap_or_default();
    let parts: Option<Vec<u16>> = date.split('-').map(|part| part.parse().ok()).collect();
    date.find('-') == Some(4) && matches!(parts.as_deref(), Some([_, 1..=12, 1..=31]))
}
