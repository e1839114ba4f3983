//! What to keep of a document that has no schema.

use std::sync::Arc;

use crate::{Arena, Layout, Map, MapBuilder, ObjectBuilder, Value};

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
    #[inline]
    pub fn apply<'a>(&'a self, value: Value<'a>, arena: &'a Arena) -> Value<'a> {
        match (value.as_items(), value.as_map()) {
            (Some(items), _) => self.apply_to_items(items, arena),
            (_, Some(map)) => self.apply_to_map(map, arena),
            _ => value,
        }
    }

    fn apply_to_items<'a>(&'a self, items: &[Value<'a>], arena: &'a Arena) -> Value<'a> {
        let shape = match self {
            Self::Whole => self,
            Self::Partial(parts) if let Some(shape) = &parts.items => shape,
            Self::Partial(_) => return Value::list(&[]),
        };
        let shaped = items.iter().map(|&item| shape.apply(item, arena));
        Value::list(arena.bump().alloc_slice_fill_iter(shaped))
    }

    fn apply_to_map<'a>(&'a self, map: Map<'a>, arena: &'a Arena) -> Value<'a> {
        let (fields, others) = match self {
            Self::Whole => (None, Some(self)),
            Self::Partial(parts) => (parts.fields.as_ref(), parts.others.as_ref()),
        };
        let Some((layout, shapes)) = fields else { return rest(map, None, others, arena) };
        let mut object = ObjectBuilder::new(arena, layout);
        for (at, slot) in object.slots().iter_mut().enumerate() {
            if let Some(field) = map.field(&layout.names()[at]) {
                *slot = shapes[at].apply(field, arena);
            }
        }
        let rest = others.map(|_| rest(map, Some(layout), others, arena));
        if let Some(rest) = rest.filter(|it| it.size() != Some(0)) {
            object.set_extras(rest);
        }
        object.finish()
    }
}

/// The entries that have no slot in `layout`, or none if they have no shape.
fn rest<'a>(
    map: Map<'a>,
    layout: Option<&Layout>,
    shape: Option<&'a Shape>,
    arena: &'a Arena,
) -> Value<'a> {
    let Some(shape) = shape else { return MapBuilder::new(arena).finish() };
    let mut rest = MapBuilder::with_capacity(arena, map.len());
    for (key, value) in map.iter() {
        if layout.zip(key.as_str()).is_none_or(|(layout, key)| layout.slot(key).is_none()) {
            rest.insert(key, shape.apply(value, arena));
        }
    }
    rest.finish()
}
