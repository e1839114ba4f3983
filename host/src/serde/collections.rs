//! The serializer's lists, maps and objects.

use kcel_value::{ArenaVec, MapBuilder, ObjectBuilder, Type, Value};
use serde::Serialize;
use serde::ser::{
    SerializeMap, SerializeSeq, SerializeStruct, SerializeStructVariant, SerializeTuple,
    SerializeTupleStruct, SerializeTupleVariant,
};

use super::Problem;
use super::serializer::{Builder, Built, Decoded};
use crate::conform::conform_key;
use crate::guide::{ANYTHING, Guide, Part};

/// A length is only a hint, so no more than this is set aside at once.
const MOST_RESERVED: usize = 4096;

pub(super) struct Items<'a> {
    list: Builder<'a>,
    /// `None` if the items are not read.
    guide: Option<&'a Guide>,
    items: ArenaVec<'a, Value<'a>>,
    /// In their place, if the declared type is bytes.
    bytes: ArenaVec<'a, u8>,
}

impl<'a> Items<'a> {
    #[inline]
    pub fn new(list: Builder<'a>, length: usize) -> Self {
        let guide = list.guide.items.as_ref().map(Part::guide);
        let (guide, items, bytes) = match list.guide.declared {
            Type::Dyn | Type::List(_) => (guide, guide.map_or(0, |_| length), 0),
            Type::Bytes => (Some(&ANYTHING), 0, length),
            // It is of the wrong type, and is kept for the error to show.
            _ => (Some(&ANYTHING), length, 0),
        };
        let items = list.arena.vec(items.min(MOST_RESERVED));
        Self { list, guide, items, bytes: list.arena.vec(bytes.min(MOST_RESERVED)) }
    }

    #[inline]
    fn push<T: Serialize + ?Sized>(&mut self, item: &T) -> Result<(), Problem> {
        let Some(guide) = self.guide else { return Ok(()) };
        let item = item.serialize(self.list.inner(guide)?);
        let item = item.map_err(|problem| problem.in_item(self.items.len()))?;
        if let Type::Bytes = self.list.guide.declared {
            let byte = item.as_int().and_then(|number| number.try_into().ok());
            self.bytes.push(byte.ok_or_else(|| no_byte(item).in_item(self.bytes.len()))?);
        } else {
            self.items.push(item);
        }
        Ok(())
    }

    #[inline]
    fn finish(self) -> Built<'a> {
        let list = Value::list(self.items.into_bump_slice());
        match self.list.guide.declared {
            Type::Dyn | Type::List(_) => Ok(self.list.wrapped(list)),
            Type::Bytes => Ok(self.list.wrapped(Value::bytes(self.bytes.into_bump_slice()))),
            _ => self.list.conformed(list),
        }
    }
}

#[cold]
fn no_byte(item: Value<'_>) -> Problem {
    Problem::new(format_args!("expected a byte, found {}", kcel_libs::literal::brief(item)))
}

macro_rules! sequences {
    ($($trait:ident::$method:ident),*) => {$(
        impl<'a> $trait for Items<'a> {
            type Ok = Value<'a>;
            type Error = Problem;

            #[inline]
            fn $method<T: Serialize + ?Sized>(&mut self, item: &T) -> Result<(), Problem> {
                self.push(item)
            }

            #[inline]
            fn end(self) -> Built<'a> {
                self.finish()
            }
        }
    )*};
}

sequences!(
    SerializeSeq::serialize_element,
    SerializeTuple::serialize_element,
    SerializeTupleStruct::serialize_field
);

pub(super) struct Entries<'a> {
    map: Builder<'a>,
    /// The map's own, unless that is of another type.
    guide: &'a Guide,
    object: Option<ObjectBuilder<'a>>,
    /// The entries that have no slot.
    rest: MapBuilder<'a>,
    /// The key whose value comes next.
    key: Value<'a>,
    /// Whether its one field is the JSON of the value that it stands for.
    is_json_text: bool,
}

/// Where an entry goes.
#[derive(Clone, Copy)]
struct Place<'a> {
    key: Value<'a>,
    slot: Option<usize>,
    guide: &'a Guide,
}

impl<'a> Entries<'a> {
    #[inline]
    pub fn new(map: Builder<'a>, length: usize) -> Self {
        Self::guided(map, if map.guide.takes_entries() { map.guide } else { &ANYTHING }, length)
    }

    pub fn of_json_text(map: Builder<'a>) -> Self {
        Self { is_json_text: true, ..Self::guided(map, &ANYTHING, 1) }
    }

    #[inline]
    fn guided(map: Builder<'a>, guide: &'a Guide, length: usize) -> Self {
        let object = guide.fields.as_ref().map(|(layout, _)| ObjectBuilder::new(map.arena, layout));
        let kept = if guide.others.is_some() { length.min(MOST_RESERVED) } else { 0 };
        let rest = MapBuilder::with_capacity(map.arena, kept);
        Self { map, guide, object, rest, key: Value::ABSENT, is_json_text: false }
    }

    /// `None` if the entry is not read.
    #[inline(always)]
    fn place(&self, key: Value<'a>) -> Option<Place<'a>> {
        if let Some((layout, parts)) = &self.guide.fields
            && let Some(slot) = key.as_str().and_then(|name| layout.slot(name))
        {
            return Some(Place { key, slot: Some(slot), guide: parts[slot].guide() });
        }
        Some(Place { key, slot: None, guide: self.guide.others.as_ref()?.guide() })
    }

    #[inline]
    fn builder(&self, place: Place<'a>) -> Result<Builder<'a>, Problem> {
        let is_field = matches!(self.guide.declared, Type::Object(_));
        Ok(Builder { is_field, ..self.map.inner(place.guide)? })
    }

    #[inline]
    fn put(&mut self, place: Place<'a>, value: Built<'a>) -> Result<(), Problem> {
        let value = value.map_err(|problem| problem.in_entry(place.key))?;
        match self.object.as_mut().zip(place.slot) {
            Some((object, slot)) => object.set(slot, value),
            None => _ = self.rest.insert(place.key.measured(), value),
        }
        Ok(())
    }

    #[inline(always)]
    fn add<T: Serialize + ?Sized>(&mut self, key: Value<'a>, value: &T) -> Result<(), Problem> {
        let Some(place) = self.place(key) else { return Ok(()) };
        let value = value.serialize(self.builder(place)?);
        self.put(place, value)
    }

    #[inline(always)]
    fn conformed_key(&self, key: Value<'a>) -> Built<'a> {
        let declared = match &self.guide.declared {
            Type::Map(types) => &types.0,
            _ => &Type::String,
        };
        match declared {
            Type::String | Type::Dyn if key.as_str().is_some() => Ok(key),
            _ => conform_key(key, declared, self.map.arena).map_err(Problem::new),
        }
    }

    #[inline]
    fn finish(self) -> Built<'a> {
        let value = match self.object {
            Some(object) if self.rest.is_empty() => object.finish(),
            Some(mut object) => {
                object.set_extras(self.rest.finish());
                object.finish()
            }
            None => self.rest.finish(),
        };
        match self.map.guide.takes_entries() {
            _ if self.is_json_text => from_json_text(value, self.map),
            true => Ok(self.map.wrapped(value)),
            false => self.map.conformed(value),
        }
    }
}

#[cold]
fn from_json_text<'a>(wrapper: Value<'a>, builder: Builder<'a>) -> Built<'a> {
    let text = wrapper.as_map().and_then(|map| map.iter().next()?.1.as_str());
    let decoded = kcel_document::json::parse(text.unwrap_or_default(), builder.arena);
    Decoded(decoded.map_err(Problem::new)?).serialize(builder)
}

impl<'a> SerializeMap for Entries<'a> {
    type Ok = Value<'a>;
    type Error = Problem;

    #[inline]
    fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Result<(), Problem> {
        self.key = self.conformed_key(key.serialize(self.map.inner(&ANYTHING)?)?)?;
        Ok(())
    }

    #[inline]
    fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<(), Problem> {
        self.add(self.key, value)
    }

    #[inline]
    fn end(self) -> Built<'a> {
        self.finish()
    }
}

impl<'a> SerializeStruct for Entries<'a> {
    type Ok = Value<'a>;
    type Error = Problem;

    #[inline]
    fn serialize_field<T: Serialize + ?Sized>(
        &mut self,
        name: &'static str,
        value: &T,
    ) -> Result<(), Problem> {
        self.add(self.conformed_key(Value::string(name))?, value)
    }

    #[inline]
    fn end(self) -> Built<'a> {
        self.finish()
    }
}

/// An enum's variant, which is a map from its name to its content.
pub(super) struct Variant<'a, Content> {
    outer: Entries<'a>,
    /// `None` if it is not read.
    content: Option<(Place<'a>, Content)>,
}

impl<'a, Content> Variant<'a, Content> {
    pub fn new(
        builder: Builder<'a>,
        name: &'static str,
        start: impl FnOnce(Builder<'a>) -> Content,
    ) -> Result<Self, Problem> {
        let outer = Entries::new(builder, 1);
        let content = match outer.place(outer.conformed_key(Value::string(name))?) {
            Some(place) => Some((place, start(outer.builder(place)?))),
            None => None,
        };
        Ok(Self { outer, content })
    }

    fn add(
        &mut self,
        add: impl FnOnce(&mut Content) -> Result<(), Problem>,
    ) -> Result<(), Problem> {
        let Some((place, content)) = &mut self.content else { return Ok(()) };
        add(content).map_err(|problem| problem.in_entry(place.key))
    }

    fn finish(mut self, finish: impl FnOnce(Content) -> Built<'a>) -> Built<'a> {
        if let Some((place, content)) = self.content {
            self.outer.put(place, finish(content))?;
        }
        self.outer.finish()
    }
}

impl<'a> SerializeTupleVariant for Variant<'a, Items<'a>> {
    type Ok = Value<'a>;
    type Error = Problem;

    fn serialize_field<T: Serialize + ?Sized>(&mut self, item: &T) -> Result<(), Problem> {
        self.add(|items| items.push(item))
    }

    fn end(self) -> Built<'a> {
        self.finish(Items::finish)
    }
}

impl<'a> SerializeStructVariant for Variant<'a, Entries<'a>> {
    type Ok = Value<'a>;
    type Error = Problem;

    fn serialize_field<T: Serialize + ?Sized>(
        &mut self,
        name: &'static str,
        value: &T,
    ) -> Result<(), Problem> {
        self.add(|entries| SerializeStruct::serialize_field(entries, name, value))
    }

    fn end(self) -> Built<'a> {
        self.finish(Entries::finish)
    }
}
