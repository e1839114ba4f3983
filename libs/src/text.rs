//! Values as text: what `string()` gives, and results as JSON.

use std::fmt;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use kcel_value::{Json, Value, View};

use crate::go;
use crate::standard::time::{SECOND, in_units};

/// Displays a scalar as `string()` converts it. Any other value displays as nothing.
pub(crate) struct Converted<'a>(pub Value<'a>);

impl fmt::Display for Converted<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0.view() {
            View::Null => f.write_str("null"),
            View::Bool(truth) => truth.fmt(f),
            View::Int(number) => number.fmt(f),
            View::Uint(number) => number.fmt(f),
            View::Double(number) => go::Float(number).fmt(f),
            View::Duration(nanoseconds) => write!(f, "{}s", in_units(nanoseconds, SECOND)),
            View::Timestamp(time) => go::Rfc3339(time).fmt(f),
            View::String(text) | View::Type(text) => f.write_str(text),
            _ => Ok(()),
        }
    }
}

/// A result as JSON. What has no JSON form is the text that would build it; bytes are base64.
pub fn json(value: Value<'_>) -> Json<'_> {
    Json::with_text(value, text)
}

fn text(value: Value<'_>) -> Option<String> {
    match value.view() {
        View::Bytes(bytes) => Some(BASE64_STANDARD.encode(bytes)),
        View::List(_) | View::Map(_) | View::Optional(_) | View::Message => {
            Some(go::Printed(value).to_string())
        }
        _ => Some(Converted(value).to_string()),
    }
}
