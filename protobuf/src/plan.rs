//! What to do with each field of a message, worked out once from what programs read.

use std::collections::HashMap;
use std::sync::Arc;

use kcel_libs::well_known::Scalar;
use kcel_value::{Layout, Projection, Shape};

use crate::Pool;
use crate::descriptor::{Cardinality, Field, FieldKind};

/// Fields with numbers below this are found in a table, and the rest by a search.
const TABULATED: u32 = 128;
const NO_STEP: u32 = u32::MAX;

/// How the messages at one place are decoded.
pub struct Plan {
    pub message: usize,
    pub layout: Arc<Layout>,
    /// Whether all is kept, unknown fields too. Slots and steps are then those of the type's fields.
    pub is_whole: bool,
    /// By number.
    pub steps: Box<[Step]>,
    table: Box<[u32]>,
}

pub struct Step {
    pub number: u32,
    /// Among the fields of its type.
    pub field: usize,
    pub kind: FieldKind,
    pub cardinality: Cardinality,
    pub is_group: bool,
    pub slot: usize,
    pub keeps: Keeps,
    /// The steps of the members of its oneof that have slots.
    pub oneof: Option<Arc<[usize]>>,
}

pub enum Keeps {
    /// It has no slot, and matters only because it unsets the rest of its oneof.
    Nothing,
    /// Only that a list or a map is not empty.
    Presence,
    /// Every value. A message is whole unless it has a plan here.
    Values(Option<Plan>),
    /// The values of these keys of a map, each with its plan.
    Keys(Arc<Layout>, Box<[Option<Plan>]>),
}

impl Plan {
    pub fn whole(pool: &Pool, message: usize) -> Self {
        Self::new(pool, message, true, |_| Some(Keeps::Values(None)))
    }

    /// `None` if the whole message is needed, or it is none that has a plan.
    pub fn partial(pool: &Pool, kind: FieldKind, shape: &Shape) -> Option<Self> {
        let (FieldKind::Message(message), Some(read)) = (kind, by_name(shape)) else { return None };
        Some(Self::new(pool, message, false, |field| {
            let (names, shapes) = read.fields.as_ref()?;
            Some(keeps(pool, field, &shapes[names.slot(&field.name)?]))
        }))
    }

    fn new(
        pool: &Pool,
        message: usize,
        is_whole: bool,
        keeps: impl Fn(&Field) -> Option<Keeps>,
    ) -> Self {
        let fields = &pool.schema.messages[message].fields;
        let (mut steps, mut names) = (Vec::new(), Vec::new());
        let mut oneofs = HashMap::<u64, Vec<usize>>::new();
        for (index, field) in fields.iter().enumerate() {
            let (slot, kept) = (names.len(), keeps(field));
            if kept.is_some() {
                names.push(field.name.as_str());
                field.oneof.inspect(|&oneof| oneofs.entry(oneof).or_default().push(steps.len()));
            } else if field.oneof.is_none() {
                continue;
            }
            let &Field { number, kind, cardinality, is_group, .. } = field;
            let (keeps, oneof) = (kept.unwrap_or(Keeps::Nothing), None);
            steps.push(Step {
                number,
                field: index,
                kind,
                cardinality,
                is_group,
                slot,
                keeps,
                oneof,
            });
        }
        let oneofs: HashMap<_, Arc<[_]>> =
            oneofs.into_iter().map(|(oneof, members)| (oneof, members.into())).collect();
        let highest = steps.last().map_or(0, |step| step.number);
        let mut table = vec![NO_STEP; TABULATED.min(highest + 1) as usize];
        for (index, step) in steps.iter_mut().enumerate() {
            step.oneof = fields[step.field].oneof.and_then(|oneof| oneofs.get(&oneof).cloned());
            if let Some(entry) = table.get_mut(step.number as usize) {
                *entry = index as u32;
            }
        }
        let layout = Layout::for_message(pool.class(message), names);
        Self { message, layout, is_whole, steps: steps.into(), table: table.into() }
    }

    /// The step for a field's number, and its index.
    #[inline(always)]
    pub fn step(&self, number: u32) -> Option<(usize, &Step)> {
        let index = match self.table.get(number as usize) {
            Some(&index) => index as usize,
            None if number < TABULATED => return None,
            None => self.steps.binary_search_by_key(&number, |step| step.number).ok()?,
        };
        Some((index, self.steps.get(index)?))
    }
}

/// The projection, if a message or a map is read only by constant names.
fn by_name(shape: &Shape) -> Option<&Projection> {
    match shape {
        Shape::Partial(read) if read.others.is_none() => Some(read),
        _ => None,
    }
}

fn keeps(pool: &Pool, field: &Field, shape: &Shape) -> Keeps {
    let plan = |shape| Plan::partial(pool, field.kind, shape);
    match (field.cardinality, shape) {
        (Cardinality::Repeated { .. }, Shape::Partial(read)) => {
            read.items.as_ref().map_or(Keeps::Presence, |items| Keeps::Values(plan(items)))
        }
        (Cardinality::Map(key), _) => match by_name(shape).map(|read| &read.fields) {
            Some(Some((keys, shapes))) if key == Scalar::String => {
                Keeps::Keys(keys.clone(), shapes.iter().map(plan).collect())
            }
            Some(_) => Keeps::Presence,
            None => Keeps::Values(None),
        },
        _ => Keeps::Values(plan(shape)),
    }
}
