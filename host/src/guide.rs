//! How to bind each part of a variable: its declared type, cut to what programs read.

use std::collections::HashMap;
use std::sync::Arc;

use kcel_value::{Layout, LayoutKind, ObjectType, Projection, Shape, Type};

pub(crate) struct Guide {
    /// What lies inside any optionals.
    pub declared: Type,
    pub optionals: u32,
    /// The fields that have slots.
    pub fields: Option<(Arc<Layout>, Box<[Part]>)>,
    /// A map's other values; without one they are left out.
    pub others: Option<Part>,
    /// A list's items; without one it is left empty.
    pub items: Option<Part>,
    is_whole: bool,
}

/// The guide of a field, a value or an item.
#[derive(Clone)]
pub(crate) struct Part(Option<Arc<Guide>>);

/// Keeps all of a value, as it is.
pub(crate) static ANYTHING: Guide = Guide {
    declared: Type::Dyn,
    optionals: 0,
    fields: None,
    others: Some(Part(None)),
    items: Some(Part(None)),
    is_whole: true,
};

impl Guide {
    /// Whether it is that of a map or an object.
    #[inline(always)]
    pub fn takes_entries(&self) -> bool {
        self.fields.is_some() || matches!(self.declared, Type::Dyn | Type::Map(_))
    }
}

impl Part {
    pub fn new(declared: &Type, shape: &Shape) -> Self {
        Planner::default().part(declared, shape)
    }

    #[inline(always)]
    pub fn guide(&self) -> &Guide {
        self.0.as_deref().unwrap_or(&ANYTHING)
    }

    /// What to decode of JSON text that is then bound by this guide.
    pub fn shape(&self) -> Shape {
        let Guide { fields, others, items, is_whole: false, .. } = self.guide() else {
            return Shape::Whole;
        };
        Shape::Partial(Box::new(Projection {
            fields: (fields.as_ref())
                .map(|(layout, parts)| (layout.clone(), parts.iter().map(Self::shape).collect())),
            others: others.as_ref().map(Self::shape),
            items: items.as_ref().map(Self::shape),
        }))
    }
}

#[derive(Default)]
struct Planner {
    /// A schema may use one type in so many places that each cannot have its own guide.
    whole_objects: HashMap<(*const ObjectType, u32), Part>,
}

impl Planner {
    fn part(&mut self, mut declared: &Type, shape: &Shape) -> Part {
        let mut optionals = 0;
        while let Type::Optional(inner) = declared {
            (declared, optionals) = (inner, optionals + 1);
        }
        match (declared, shape) {
            (Type::Dyn, Shape::Whole) if optionals == 0 => Part(None),
            (Type::Object(object), Shape::Whole) => {
                let key = (Arc::as_ptr(object), optionals);
                let known = self.whole_objects.get(&key).cloned();
                let part = known.unwrap_or_else(|| self.build(declared, optionals, shape));
                self.whole_objects.entry(key).or_insert(part).clone()
            }
            _ => self.build(declared, optionals, shape),
        }
    }

    fn build(&mut self, declared: &Type, optionals: u32, shape: &Shape) -> Part {
        let (named, others, items) = match shape {
            Shape::Whole => (None, Some(shape), Some(shape)),
            Shape::Partial(it) => (it.fields.as_ref(), it.others.as_ref(), it.items.as_ref()),
        };
        let mut guide = Guide {
            declared: declared.clone(),
            optionals,
            fields: None,
            others: None,
            items: None,
            is_whole: matches!(shape, Shape::Whole),
        };
        let (item_type, value_type) = match declared {
            Type::Dyn => (Some(declared), Some(declared)),
            Type::List(item) => (Some(&**item), None),
            Type::Map(types) => (None, Some(&types.1)),
            Type::Object(object) if object.message.is_none() => {
                let by_name = |name| named.and_then(|(layout, all)| Some(&all[layout.slot(name)?]));
                let (names, parts): (Vec<_>, Vec<_>) = (object.fields.entries().into_iter())
                    .filter_map(|(name, ty)| Some((name, self.part(ty, by_name(name).or(others)?))))
                    .unzip();
                guide.fields = Some((Layout::new(LayoutKind::Plain, names), parts.into()));
                (None, None)
            }
            _ => {
                guide.is_whole = true;
                (None, None)
            }
        };
        guide.items = item_type.zip(items).map(|(ty, shape)| self.part(ty, shape));
        if let Some(ty) = value_type {
            guide.others = others.map(|shape| self.part(ty, shape));
            guide.fields = named.map(|(layout, shapes)| {
                (layout.clone(), shapes.iter().map(|shape| self.part(ty, shape)).collect())
            });
        }
        Part(Some(Arc::new(guide)))
    }
}
