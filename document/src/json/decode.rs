//! JSON text as generic values, where no schema guides the reading.

use kcel_value::{Arena, MapBuilder, Value};

use super::error::{Malformed, SyntaxError};
use super::number::Number;
use super::reader::{Kind, Reader};

/// The next value, as plain maps and lists. The last of equal keys wins.
pub fn decode<'a>(reader: &mut Reader<'a>, arena: &'a Arena) -> Result<Value<'a>, Malformed> {
    Ok(match reader.peek()? {
        Kind::String => reader.string_value(arena)?.1,
        Kind::Null => reader.null().map(|()| Value::NULL)?,
        Kind::Bool => Value::bool(reader.bool()?),
        Kind::Number => match reader.number()? {
            Number::Int(int) => Value::int(int),
            Number::Double(double) => Value::double(double),
        },
        Kind::Array => {
            let mut more = reader.begin_array()?;
            let mut items = arena.vec(0);
            while more {
                reader.fits(arena)?;
                items.push(decode(reader, arena)?);
                more = reader.more_elements()?;
            }
            Value::list(items.into_bump_slice())
        }
        Kind::Object => {
            let mut more = reader.begin_object()?;
            let mut map = MapBuilder::new(arena);
            while more {
                let (_, key) = reader.key_value(arena)?;
                map.insert(key, decode(reader, arena)?);
                reader.fits(arena)?;
                more = reader.more_members()?;
            }
            map.finish()
        }
    })
}

/// A whole text, as [`decode`] reads it.
pub fn parse<'a>(text: &'a str, arena: &'a Arena) -> Result<Value<'a>, SyntaxError> {
    whole(text, |reader| decode(reader, arena))
}

/// A whole text as a serde value, but with the server's nesting, numbers and surrogates, which
/// serde_json's own parser does not share.
pub fn parse_serde(text: &str) -> Result<serde_json::Value, SyntaxError> {
    whole(text, decode_serde)
}

fn whole<'a, T>(
    text: &'a str,
    read: impl FnOnce(&mut Reader<'a>) -> Result<T, Malformed>,
) -> Result<T, SyntaxError> {
    let mut reader = Reader::new(text);
    let value = read(&mut reader).and_then(|value| reader.end().map(|()| value));
    value.map_err(|Malformed| reader.error())
}

fn decode_serde(reader: &mut Reader<'_>) -> Result<serde_json::Value, Malformed> {
    Ok(match reader.peek()? {
        Kind::String => reader.string_cow()?.into(),
        Kind::Null => reader.null()?.into(),
        Kind::Bool => reader.bool()?.into(),
        Kind::Number => match reader.number()? {
            Number::Int(int) => int.into(),
            Number::Double(double) => double.into(),
        },
        Kind::Array => {
            let mut more = reader.begin_array()?;
            let mut items = Vec::new();
            while more {
                items.push(decode_serde(reader)?);
                more = reader.more_elements()?;
            }
            items.into()
        }
        Kind::Object => {
            let mut more = reader.begin_object()?;
            let mut map = serde_json::Map::new();
            while more {
                map.insert(reader.key_cow()?.into_owned(), decode_serde(reader)?);
                more = reader.more_members()?;
            }
            map.into()
        }
    })
}
