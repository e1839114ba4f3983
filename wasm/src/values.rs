//! Results in a JSON form that loses nothing. js/values.ts reads it.

use kcel::Value;
use serde::{Serialize, Serializer};

/// Numbers and text are strings whose first letter tells them apart. The caller has bounded the
/// value's size and depth, by writing it as plain JSON.
pub struct Tagged<'a>(pub Value<'a>);

#[derive(Serialize)]
#[serde(rename_all = "lowercase")]
enum Composite<'a> {
    Bytes(&'a [u8]),
    Map(Vec<[Tagged<'a>; 2]>),
    /// Its JSON form is its text.
    Other(Value<'a>),
}

impl Serialize for Tagged<'_> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        let value = self.0;
        if let Some(int) = value.as_int() {
            out.collect_str(&format_args!("i{int}"))
        } else if let Some(uint) = value.as_uint() {
            out.collect_str(&format_args!("i{uint}"))
        } else if let Some(double) = value.as_double() {
            out.collect_str(&format_args!("d{double:?}"))
        } else if let Some(text) = value.as_str() {
            out.collect_str(&format_args!("s{text}"))
        } else if let Some(content) = value.as_optional() {
            content.map(Tagged).serialize(out)
        } else if let Some(items) = value.as_list() {
            out.collect_seq(items.map(Tagged))
        } else if let Some(entries) = value.as_map() {
            let pairs = entries.map(|(key, value)| [Tagged(key), Tagged(value)]);
            Composite::Map(pairs.collect()).serialize(out)
        } else if let Some(bytes) = value.as_bytes() {
            Composite::Bytes(bytes).serialize(out)
        } else if value.is_null() || value.as_bool().is_some() {
            value.serialize(out)
        } else {
            Composite::Other(value).serialize(out)
        }
    }
}
