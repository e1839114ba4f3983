//! The constant defaults of a block and of those in it, merged by place, so that one walk fills
//! them all in: also those inside a value that another block's default gives.

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};

use kcel_openapi::node::{Node, Preset};
use kcel_value::Value;

use super::{Body, NO_SLOT, Plan, Planner, Reach, once};
use crate::block::{Effect, Operation};

/// Those at one place, and below it.
#[derive(Default)]
pub struct Constants {
    /// That of the first block which has one.
    pub own: Option<Arc<Preset>>,
    /// Those without a slot come first.
    pub members: Vec<Member>,
    /// For each item or value.
    pub each: Option<Place>,
}

/// A property, or a key of a map.
pub struct Member {
    pub name: Box<str>,
    /// Or else `NO_SLOT`.
    pub slot: usize,
    /// Whether it may have a default itself.
    pub is_filled: bool,
    pub place: Place,
}

/// The blocks for one place, which are merged when an object first has a value there or needs one.
#[derive(Default)]
pub struct Place {
    blocks: Vec<Arc<Plan>>,
    merged: OnceLock<Box<Constants>>,
}

impl Place {
    #[inline(always)]
    pub fn constants(&self, operation: Operation, node: &Node, planner: &Planner) -> &Constants {
        once::<Box<_>>(&self.merged, move || {
            Constants::of(self.blocks.iter().map(Arc::as_ref), operation, node, planner)
        })
    }
}

impl Plan {
    /// Those for this operation that no `when` inside the block stands above.
    #[inline]
    pub fn constants<'p>(
        &self,
        body: &'p Body,
        operation: Operation,
        node: &Node,
        planner: &Planner,
    ) -> &'p Constants {
        let all = body.constants.get_or_init(Box::default);
        all[operation.index()].get_or_init(|| Constants::of([self], operation, node, planner))
    }
}

impl Constants {
    /// Whether an object with these slots lacks all the fields that have defaults inside.
    #[inline(always)]
    pub fn leave_alone(&self, slots: &[Value<'_>]) -> bool {
        let lacks =
            |slot: usize| slots.get(slot).is_some_and(|field: &Value<'_>| field.is_absent());
        self.each.is_none() && self.members.iter().all(|it| !it.is_filled && lacks(it.slot))
    }

    #[cold]
    fn of<'p>(
        blocks: impl IntoIterator<Item = &'p Plan>,
        operation: Operation,
        node: &Node,
        planner: &Planner,
    ) -> Box<Self> {
        let (mut merged, mut below) = (Box::<Self>::default(), Vec::new());
        for plan in blocks {
            merged.gather(plan, &mut below, operation, node, planner);
        }
        let mut positions = HashMap::new();
        for part in below {
            let slot = match part.reach {
                Reach::Field(slot) => slot.unwrap_or(NO_SLOT),
                Reach::Key => NO_SLOT,
                _ => {
                    // It is for the keys that are named, too.
                    let keys = merged.members.iter_mut().filter(|_| part.reach == Reach::Values);
                    keys.filter(|key| node.slot(&key.name).is_none())
                        .for_each(|key| key.place.blocks.push(part.clone()));
                    merged.each.get_or_insert_default().blocks.push(part.clone());
                    continue;
                }
            };
            let position = *positions.entry(part.name()).or_insert_with(|| {
                let each = merged.each.iter().filter(|_| part.reach == Reach::Key);
                let blocks = each.flat_map(|each| each.blocks.clone()).collect();
                let (name, place) = (part.name().into(), Place { blocks, ..Place::default() });
                merged.members.push(Member { name, slot, is_filled: false, place });
                merged.members.len() - 1
            });
            merged.members[position].is_filled |= part.block.has(Effect::OwnDefault);
            merged.members[position].place.blocks.push(part.clone());
        }
        merged.members.sort_by_key(|member| member.slot != NO_SLOT);
        merged
    }

    /// Takes the default of a block at this place, and adds its blocks for other places to `below`.
    fn gather<'p>(
        &mut self,
        plan: &'p Plan,
        below: &mut Vec<&'p Arc<Plan>>,
        operation: Operation,
        node: &Node,
        planner: &Planner,
    ) {
        let body = plan.body(node, planner);
        self.own = self.own.take().or_else(|| plan.default(body, node).cloned());
        for part in body.call.iter().flatten().map(|call| &call.callee).chain(&body.parts) {
            match part.reach {
                _ if !part.block.has(Effect::ConstantDefault) => {}
                _ if !part.block.applies_during(operation) => {}
                Reach::Here => self.gather(part, below, operation, node, planner),
                Reach::Nowhere => {}
                _ => below.push(part),
            }
        }
    }
}
