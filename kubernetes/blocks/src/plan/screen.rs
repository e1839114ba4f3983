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
    /// Whether it has only keywords.
    is_leaf: bool,
    /// The work of one value.
    steps: u64,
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
        value.kind() > Kind::Null
            && self.screen(plan, node).is_some_and(|screen| {
                self.keywords_pass(screen, value)
                    && (screen.is_leaf || self.parts_pass(screen, node, value))
            })
    }

    #[inline(always)]
    fn screen<'p>(&self, plan: &'p Plan, node: &Node) -> Option<&'p Screen> {
        let Self { pass, planner, .. } = *self;
        once(&plan.screens[pass as usize], move || Screen::of(plan, pass, node, planner)).as_deref()
    }

    #[inline(always)]
    fn keywords_pass(&self, screen: &Screen, value: Value<'_>) -> bool {
        for checks in &screen.checks {
            self.meter.count(STEPS_A_BLOCK);
            if !checks.pass(value) {
                return false;
            }
        }
        true
    }

    #[inline(never)]
    fn parts_pass(&self, screen: &Screen, node: &Node, value: Value<'_>) -> bool {
        self.parts_pass_in_place(screen, node, value)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn parts_pass_in_place(&self, screen: &Screen, node: &Node, value: Value<'_>) -> bool {
        if self.meter.spend(screen.steps).is_err() {
            return false;
        }
        let slots = node.slots_of(value);
        for entry in &screen.fields {
            match slots.get(entry.slot) {
                Some(field) if field.is_absent() && entry.needs_value() => {}
                Some(_) if !entry.operations.meets(self.operation) => {}
                Some(&field) if self.clears(&entry.plan, &node.fields[entry.slot], field) => {}
                _ => return false,
            }
        }
        screen.each.iter().all(|entry| self.elements_pass(entry, node, value))
    }

    #[inline(always)]
    fn elements_pass(&self, entry: &Entry, node: &Node, value: Value<'_>) -> bool {
        if !entry.operations.meets(self.operation) {
            return true;
        }
        let node = node.part(None);
        match (value.as_items(), value.as_map().map(Map::as_entries)) {
            (Some([]), _) | (_, Some(Some([]))) | (None, None) => true,
            (Some(items), _) => self.all_pass(&entry.plan, node, items.iter().copied()),
            (_, Some(Some(entries))) => {
                self.all_pass(&entry.plan, node, entries.iter().map(|entry| entry.1))
            }
            (_, Some(None)) => false,
        }
    }

    #[inline(never)]
    fn all_pass<'v>(
        &self,
        plan: &Plan,
        node: &Node,
        values: impl Iterator<Item = Value<'v>>,
    ) -> bool {
        let Some(screen) = self.screen(plan, node) else { return false };
        for value in values {
            let passes = value.kind() > Kind::Null
                && self.keywords_pass(screen, value)
                && self.parts_pass_in_place(screen, node, value);
            if !passes {
                return false;
            }
        }
        true
    }
}

impl Screen {
    #[cold]
    #[inline(never)]
    fn of(plan: &Plan, pass: Pass, node: &Node, planner: &Planner) -> Option<Box<Self>> {
        let mut screen = Box::<Self>::default();
        let is_enough = screen.gather(plan, pass, node, planner);
        screen.is_leaf = screen.fields.is_empty() && screen.each.is_empty();
        screen.steps = STEPS_A_BLOCK + (screen.fields.len() + screen.each.len()) as u64;
        is_enough.then_some(screen)
    }

    /// False if a block needs more than a screen can do.
    fn gather(&mut self, plan: &Plan, pass: Pass, node: &Node, planner: &Planner) -> bool {
        let body = plan.body(node, planner);
        // With nothing to change below it, a `when` does not matter. In the other passes it
        // stands for constant defaults, or its own error is reported.
        if pass.heeds_when(&plan.block) && pass != Pass::Change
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
