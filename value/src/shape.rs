//! What to keep of a document that has no schema.

use std::sync::Arc;

use crate::{Arena, Layout, MapBuilder, ObjectBuilder, Value};

/// The parts of a value that some expressions can read. A scalar is always kept.
#[derive(Debug, Default)]
pub enum Shape {
    /// Everything, as plain maps and lists.
    #[default]
    Whole,
    Partial(Box<Projection>),
}

#[derive(Debug, Default)]
pub struct Projection {
    /// If the value is a map: the fields that are read by name, and the shape of each.
    pub fields: Option<(Arc<Layout>, Box<[Shape]>)>,
    /// The shape of its other values; without one they are left out.
    pub others: Option<Shape>,
    /// If the value is a list: the shape of its items; without one it is left empty.
    pub items: Option<Shape>,
}

impl Shape {
    /// A value that is already decoded, with slots for the fields that are read by name. Whatever
    /// layouts it had, the result is plain JSON.
    pub fn apply<'a>(&'a self, value: Value<'a>, arena: &'a Arena) -> Value<'a> {
        let (fields, others, items) = match self {
            Self::Whole => (None, Some(self), Some(self)),
            Self::Partial(parts) => {
                (parts.fields.as_ref(), parts.others.as_ref(), parts.items.as_ref())
            }
        };
        if let Some(list) = value.as_items() {
            return items.map_or(Value::list(&[]), |shape| {
                arena.list(list.iter().map(|&item| shape.apply(item, arena)))
            });
        }
        let Some(map) = value.as_map() else { return value };
        let mut rest = MapBuilder::new(arena);
        if let Some(shape) = others {
            let has_slot = |key: Value<'_>| {
                fields
                    .zip(key.as_str())
                    .is_some_and(|((layout, _), key)| layout.slot(key).is_some())
            };
            for (key, value) in map.iter().filter(|&(key, _)| !has_slot(key)) {
                rest.insert(key, shape.apply(value, arena));
            }
        }
        let Some((layout, shapes)) = fields else { return rest.finish() };
        let mut object = ObjectBuilder::new(arena, layout);
        for ((slot, name), shape) in object.slots().iter_mut().zip(layout.names()).zip(shapes) {
            *slot = map.field(name).map_or(Value::ABSENT, |field| shape.apply(field, arena));
        }
        if !rest.is_empty() {
            object.set_extras(rest.finish());
        }
        object.finish()
    }
}
