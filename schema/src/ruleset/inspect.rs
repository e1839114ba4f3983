//! The variables of the blocks at and above a place, for trying expressions there.

use std::sync::Arc;

use kcel_runtime::Context;
use kcel_value::Value;

use super::block::Block;
use super::plan::{Plan, Reach};
use crate::definition::Definition;
use crate::path::{Segment, Step};

/// The blocks of the loaded rule sets that lie on the way to a place, each after its parent.
pub(crate) struct Route<'a>(Vec<Stage<'a>>);

struct Stage<'a> {
    plan: &'a Plan,
    parent: Option<usize>,
    /// How many steps of the path lead to it.
    depth: usize,
}

impl<'a> Route<'a> {
    /// `plans` were made from `rule_sets`, in order.
    pub fn to(path: &[Segment], plans: &'a [Plan], rule_sets: &[Arc<Block>]) -> Self {
        let loaded =
            plans.iter().zip(rule_sets).filter(|(_, set)| set.source != Definition::BUILT_IN);
        let mut stages: Vec<_> =
            loaded.map(|(plan, _)| Stage { plan, parent: None, depth: 0 }).collect();
        let mut next = 0;
        while let Some(&Stage { plan, depth, .. }) = stages.get(next) {
            for part in &plan.parts {
                let steps = match (&part.reach, path.get(depth)) {
                    (Reach::Here, _) => 0,
                    (Reach::Each, Some(_)) => 1,
                    (
                        Reach::Field(name, _) | Reach::Key(name),
                        Some(Segment::Field(step) | Segment::Key(step)),
                    ) if name == step => 1,
                    _ => continue,
                };
                stages.push(Stage { plan: part, parent: Some(next), depth: depth + steps });
            }
            next += 1;
        }
        Self(stages)
    }

    /// A name may come more than once.
    pub fn variable_names(&self) -> impl Iterator<Item = &'a str> {
        self.0.iter().flat_map(Stage::names)
    }

    /// Each block's own variables, not yet evaluated, the outermost first. `places` has `self` and
    /// `oldSelf` at the root and after each step of `path`.
    pub fn variables(
        &self,
        path: &[Segment],
        places: &[(Value<'a>, Option<Value<'a>>)],
        cx: &mut Context<'a>,
    ) -> Vec<(&'a str, Value<'a>)> {
        let (arena, mut scopes, mut found) = (cx.arena(), Vec::new(), Vec::new());
        for stage in &self.0 {
            let Stage { plan, parent, depth } = *stage;
            let step = path[..depth].last().map(|step| match step {
                Segment::Index(index) => Step::Index(*index),
                Segment::Field(name) | Segment::Key(name) => Step::Key(arena.str(name)),
            });
            let above = parent.map_or(Value::ABSENT, |parent| scopes[parent]);
            let mut passed = |_: &str| Value::invalid("`passed` is known only while validating");
            let given = plan.give(above, step, arena, &mut passed);
            let (own, old) = places[depth];
            let scope = plan.declarations.bind_variables(own, old, given, cx);
            scopes.push(scope);
            let Some(object) = scope.as_object() else { continue };
            let slots = stage.names().filter_map(|name| Some((name, object.layout.slot(name)?)));
            found.extend(slots.map(|(name, slot)| (depth, name, object.slots[slot])));
        }
        found.sort_by_key(|&(depth, ..)| depth);
        found.into_iter().map(|(_, name, value)| (name, value)).collect()
    }
}

impl<'a> Stage<'a> {
    /// Of the variables that this block itself declares.
    fn names(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        let given =
            self.plan.given.iter().flat_map(|given| {
                given.slots.iter().map(|(slot, _)| &*given.layout.names()[*slot])
            });
        given.chain(self.plan.declarations.variable_names())
    }
}
