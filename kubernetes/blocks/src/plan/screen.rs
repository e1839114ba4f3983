//! Finding out that a pass has nothing to do in a value, without entering any block. Most of a
//! built-in object meets only keywords, and blocks for fields that it lacks.

use std::sync::Arc;

use kcel_openapi::node::Node;
use kcel_value::{Kind, Map, Meter, Value};

use super::{Entry, Pass, Plan, Planner, Reach, STEPS_A_BLOCK, once};
use crate::block::Operations;
use crate::keywords::Checks;

/// All the blocks for one place, of which none evaluates or changes anything there.
#[derive(Default)]
pub(super) struct Screen {
    checks: Vec<Arc<Checks>>,
    fields: Vec<Entry>,
    /// For the items of a list, or the values of a map.
    each: Vec<Entry>,
}

/// One pass's look at values.
pub struct Screening<'s> {
    pub pass: Pass,
    pub operation: Operations,
    pub planner: &'s Planner,
    pub meter: &'s Meter<'s>,
}

impl Screening<'_> {
    /// Whether the pass is sure to leave a value as it is, and to have nothing to say of it.
    #[inline(always)]
    pub fn clears(&self, plan: &Plan, node: &Node, value: Value<'_>) -> bool {
        let Self { pass, planner, .. } = *self;
        let screen = || {
            let lock = &plan.body(node, planner).screens[pass as usize];
            once(lock, move || Screen::of(plan, pass, node, planner)).as_deref()
        };
        value.kind() > Kind::Null && screen().is_some_and(|screen| self.passes(screen, node, value))
    }

    #[inline(always)]
    fn passes(&self, screen: &Screen, node: &Node, value: Value<'_>) -> bool {
        for checks in &screen.checks {
            self.meter.count(STEPS_A_BLOCK);
            if !checks.pass(value) {
                return false;
            }
        }
        (screen.fields.is_empty() || self.fields_pass(&screen.fields, node, value))
            && (screen.each.is_empty() || self.elements_pass(&screen.each, node, value))
    }

    #[inline(never)]
    fn fields_pass(&self, fields: &[Entry], node: &Node, value: Value<'_>) -> bool {
        if self.meter.spend(STEPS_A_BLOCK + fields.len() as u64).is_err() {
            return false;
        }
        let slots = node.slots_of(value);
        for entry in fields {
            match slots.get(entry.slot) {
                Some(field) if field.is_absent() && entry.needs_value() => {}
                Some(_) if !entry.operations.meets(self.operation) => {}
                Some(&field) if self.clears(&entry.plan, &node.fields[entry.slot], field) => {}
                _ => return false,
            }
        }
        true
    }

    #[inline(never)]
    fn elements_pass(&self, each: &[Entry], node: &Node, value: Value<'_>) -> bool {
        let (items, element) = (value.as_items(), node.part(None));
        let entries = value.as_map().and_then(Map::as_entries).unwrap_or_default();
        let count = items.map_or(entries.len(), <[_]>::len);
        let at = |index: usize| items.map_or_else(|| entries[index].1, |items| items[index]);
        let mut each = each.iter().filter(|entry| entry.operations.meets(self.operation));
        value.as_object().is_none()
            && each.all(|entry| {
                self.meter.spend(STEPS_A_BLOCK + count as u64).is_ok()
                    && (0..count).all(|index| self.clears(&entry.plan, element, at(index)))
            })
    }
}

impl Screen {
    #[cold]
    #[inline(never)]
    fn of(plan: &Plan, pass: Pass, node: &Node, planner: &Planner) -> Option<Box<Self>> {
        let mut screen = Box::<Self>::default();
        screen.gather(plan, pass, node, planner).then_some(screen)
    }

    /// False if a block needs more than a screen can do.
    fn gather(&mut self, plan: &Plan, pass: Pass, node: &Node, planner: &Planner) -> bool {
        let body = plan.body(node, planner);
        // With nothing to change below it, a `when` does not matter. In the other passes it
        // stands for constant defaults, or its own error is reported.
        if body.when.is_some() && pass != Pass::Change
            || pass.acts_in(&plan.block, planner.release)
            || matches!(body.call, Some(Err(_)))
        {
            return false;
        }
        self.checks.extend(body.checks.iter().flatten().filter(|_| pass == Pass::Check).cloned());
        let parts = body.call.iter().flatten().map(|call| &call.callee).chain(&body.parts);
        for part in parts.filter(|part| pass.concerns(&part.block, planner.release)) {
            let entry = Entry::of(part, pass);
            match part.reach {
                Reach::Nowhere => {}
                Reach::Here
                    if part.block.during_is_inherited()
                        && self.gather(part, pass, node, planner) => {}
                Reach::Field(Some(_)) => self.fields.push(entry),
                Reach::Items | Reach::Values => self.each.push(entry),
                _ => return false,
            }
        }
        true
    }
}
