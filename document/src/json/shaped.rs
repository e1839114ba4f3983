//! Decoding only what expressions can read.

use kcel_value::{Arena, MapBuilder, ObjectBuilder, Projection, Shape, Value};

use super::decode::decode;
use super::error::Malformed;
use super::reader::{Kind, Reader};

/// The next value, cut to `shape`. What is left out is still checked to be JSON.
#[inline]
pub fn decode_shaped<'a>(
    reader: &mut Reader<'a>,
    shape: &'a Shape,
    arena: &'a Arena,
) -> Result<Value<'a>, Malformed> {
    match (shape, reader.peek()?) {
        (_, Kind::String) => Ok(reader.string_value(arena)?.1),
        (Shape::Partial(parts), Kind::Object) => object(reader, parts, arena),
        (Shape::Partial(parts), Kind::Array) => list(reader, parts.items.as_ref(), arena),
        _ => decode(reader, arena),
    }
}

fn list<'a>(
    reader: &mut Reader<'a>,
    shape: Option<&'a Shape>,
    arena: &'a Arena,
) -> Result<Value<'a>, Malformed> {
    let Some(shape) = shape else { return reader.skip().map(|()| Value::list(&[])) };
    let mut items = arena.vec(0);
    let mut more = reader.begin_array()?;
    while more {
        reader.fits(arena)?;
        items.push(decode_shaped(reader, shape, arena)?);
        more = reader.more_elements()?;
    }
    Ok(Value::list(items.into_bump_slice()))
}

fn object<'a>(
    reader: &mut Reader<'a>,
    parts: &'a Projection,
    arena: &'a Arena,
) -> Result<Value<'a>, Malformed> {
    let mut named = parts
        .fields
        .as_ref()
        .map(|(layout, shapes)| (ObjectBuilder::new(arena, layout), layout, shapes));
    let mut rest = MapBuilder::new(arena);
    let mut more = reader.begin_object()?;
    while more {
        let (name, key) = reader.key_value(arena)?;
        if let Some((object, layout, shapes)) = &mut named
            && let Some(slot) = layout.slot(name)
        {
            object.set(slot, decode_shaped(reader, &shapes[slot], arena)?);
        } else if let Some(shape) = &parts.others {
            reader.fits(arena)?;
            rest.insert(key, decode_shaped(reader, shape, arena)?);
        } else {
            reader.skip()?;
        }
        more = reader.more_members()?;
    }
    let Some((mut object, ..)) = named else { return Ok(rest.finish()) };
    if !rest.is_empty() {
        object.set_extras(rest.finish());
    }
    Ok(object.finish())
}
