//! Filling in the constant defaults.

use kcel_openapi::edit::{map_children, reopen, with_field};
use kcel_openapi::node::{Node, Preset};
use kcel_status::SegmentRef;
use kcel_value::{Kind, Map, ObjectBuilder, Value};

use super::Changes;
use crate::block::Effect;
use crate::plan::{Constants, STEPS_A_BLOCK};
use crate::run::{Cursor, RootPlan};

impl<'a> Changes<'_, 'a> {
    /// Of two rule sets with a default for one field, the later counts.
    pub(super) fn constants(
        &mut self,
        plans: &'a [RootPlan],
        root: &Cursor<'_, 'a>,
        mut value: Value<'a>,
    ) -> Value<'a> {
        let (operation, planner) = (self.operation, self.planner);
        let plans = plans.iter().rev().map(|it| &it.plan).filter(|plan| {
            plan.block.has(Effect::ConstantDefault) && plan.block.applies_during(operation)
        });
        loop {
            for plan in plans.clone() {
                let body = plan.body(root.node, planner);
                value = self.fill(
                    plan.constants(body, operation, root.node, planner),
                    root.node,
                    value,
                );
            }
            // What one rule set has filled in may have defaults of another.
            if !std::mem::take(&mut self.grew) || plans.clone().count() < 2 {
                return value;
            }
        }
    }

    /// The value with its constant defaults.
    pub(super) fn fill(
        &mut self,
        constants: &'a Constants,
        node: &'a Node,
        mut value: Value<'a>,
    ) -> Value<'a> {
        if let Some(own) = constants.own.as_ref().filter(|_| value.is_absent()) {
            value = self.preset(own);
        }
        let (arena, steps) = (self.cx.arena(), STEPS_A_BLOCK + constants.members.len() as u64);
        if !is_composite(value) || self.meter.spend(steps).is_err() {
            return value;
        }
        let (slots, mut copy) = (node.slots_of(value), None);
        for member in &constants.members {
            let by_name = || value.field(&member.name).unwrap_or(Value::ABSENT);
            let given = slots.get(member.slot).copied().unwrap_or_else(by_name);
            let may_change = if given.is_absent() { member.is_filled } else { is_composite(given) };
            if !may_change {
                continue;
            }
            let inner = node.fields.get(member.slot).unwrap_or_else(|| node.part(None));
            let filled = match member.place.constants(self.operation, inner, self.planner) {
                Constants { own: Some(own), members, each: None }
                    if members.is_empty() && given.is_absent() =>
                {
                    self.preset(own)
                }
                constants => self.fill(constants, inner, given),
            };
            match value.as_object().filter(|_| member.slot < slots.len()) {
                _ if filled.is_identical(given) || value.as_map().is_none() => {}
                Some(object) => {
                    copy.get_or_insert_with(|| reopen(object, arena)).set(member.slot, filled);
                }
                None => value = with_field(value, &member.name, filled, arena),
            }
        }
        let value = copy.map_or(value, ObjectBuilder::finish);
        let Some(each) = &constants.each else { return value };
        let element = node.part(None);
        map_children(value, arena, &mut |step, child| {
            if child.is_null() || matches!(step, SegmentRef::Field(_)) {
                return child;
            }
            let constants = each.constants(self.operation, element, self.planner);
            match constants.leave_alone(element.slots_of(child)) {
                true => child,
                false => self.fill(constants, element, child),
            }
        })
    }

    #[inline(always)]
    pub(super) fn preset(&mut self, default: &'a Preset) -> Value<'a> {
        *self.flags |= default.flags;
        self.grew |= has_properties(default.value.get());
        default.value.get()
    }
}

#[inline(always)]
fn is_composite(value: Value<'_>) -> bool {
    matches!(value.kind(), Kind::List | Kind::Map | Kind::Object)
}

/// False if it is a scalar, or a list or a map of those.
pub(super) fn has_properties(value: Value<'_>) -> bool {
    let nests =
        |map: Map<'_>| map.as_entries().is_none_or(|all| all.iter().any(|it| is_composite(it.1)));
    is_composite(value)
        && value.as_items().map_or_else(
            || value.as_map().is_some_and(nests),
            |all| all.iter().copied().any(is_composite),
        )
}
