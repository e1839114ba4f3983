//! The variables of the blocks at and above a place, for trying expressions there.

use kcel_openapi::node::Node;
use kcel_runtime::Context;
use kcel_status::{Segment, SegmentRef};
use kcel_value::Value;

use super::{Body, Plan, Planner, Reach};
use crate::run::{Binding, Cursor};

/// The blocks that lie on the way to a place, each after its parent.
pub struct Route<'a>(Vec<Stage<'a>>);

#[derive(Clone, Copy)]
struct Stage<'a> {
    body: &'a Body,
    node: &'a Node,
    parent: Option<usize>,
    /// How many steps of the path lead to it.
    depth: usize,
    /// Whether it is the definition that its parent calls.
    is_callee: bool,
}

impl<'a> Route<'a> {
    pub fn to(
        path: &[Segment],
        plans: impl Iterator<Item = &'a Plan>,
        root: &'a Node,
        planner: &Planner,
    ) -> Self {
        let stage = |plan: &'a Plan, node, parent, depth| Stage {
            body: plan.body(node, planner),
            node,
            parent,
            depth,
            is_callee: false,
        };
        let mut stages: Vec<_> = plans.map(|plan| stage(plan, root, None, 0)).collect();
        let mut next = 0;
        while let Some(&Stage { body, node, depth, .. }) = stages.get(next) {
            for call in body.call.iter().flatten().filter(|call| !call.callee.block.is_built_in()) {
                stages.push(Stage {
                    is_callee: true,
                    ..stage(&call.callee, node, Some(next), depth)
                });
            }
            for part in body.parts.iter().filter(|part| !part.block.is_built_in()) {
                let is_named = |step: &Segment| matches!(step, Segment::Field(name) | Segment::Key(name) if name == part.name());
                let (node, depth) = match (part.reach, path.get(depth)) {
                    (Reach::Here, _) => (node, depth),
                    (Reach::Items | Reach::Values, Some(_)) => (node.part(None), depth + 1),
                    (Reach::Key, Some(step)) if is_named(step) => (node.part(None), depth + 1),
                    (Reach::Field(slot), Some(step)) if is_named(step) => {
                        (node.part(slot), depth + 1)
                    }
                    _ => continue,
                };
                stages.push(stage(part, node, Some(next), depth));
            }
            next += 1;
        }
        Self(stages)
    }

    /// A name may come more than once.
    pub fn variable_names(&self) -> impl Iterator<Item = &'a str> {
        self.0.iter().flat_map(|stage| stage.names(self))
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
        let mut way =
            vec![&*arena.bump().alloc(Cursor::root(Node::schemaless(true), Value::ABSENT, None))];
        for step in path {
            let step = match step {
                Segment::Index(index) => SegmentRef::Index(*index),
                Segment::Field(name) => SegmentRef::Field(arena.str(name)),
                Segment::Key(name) => SegmentRef::Key(arena.str(name)),
            };
            let above = way[way.len() - 1];
            way.push(arena.bump().alloc(above.child(step, above.node, Value::ABSENT, None)));
        }
        for stage in &self.0 {
            let (own, old) = places[stage.depth];
            let mut passed = |_: &str| Value::invalid("`passed` is known only while validating");
            let mut binding =
                Binding { own, old, cursor: way[stage.depth], passed: &mut passed, sent: &|| None };
            let mut scope = stage.parent.map_or(Value::ABSENT, |parent| scopes[parent]);
            if let Some(call) = stage.call(self) {
                scope = binding.arguments(call, scope, cx);
            }
            scope = binding.variables(stage.body, scope, cx);
            scopes.push(scope);
            let Some(object) = scope.as_object() else { continue };
            let slots =
                stage.names(self).filter_map(|name| Some((name, object.layout.slot(name)?)));
            found.extend(slots.map(|(name, slot)| (stage.depth, name, object.slots[slot])));
        }
        found.sort_by_key(|&(depth, ..)| depth);
        found.into_iter().map(|(_, name, value)| (name, value)).collect()
    }
}

impl<'a> Stage<'a> {
    fn call(&self, route: &Route<'a>) -> Option<&'a super::Call> {
        route.0[self.parent.filter(|_| self.is_callee)?].body.call.as_ref()?.as_ref().ok()
    }

    /// Of the variables that this block itself declares, or takes as inputs.
    fn names(&self, route: &Route<'a>) -> impl Iterator<Item = &'a str> + use<'a> {
        let inputs = self.call(route).and_then(|call| call.arguments.as_ref());
        inputs
            .into_iter()
            .chain(&self.body.frames)
            .flat_map(|frame| &frame.variables)
            .map(|variable| &*variable.name)
    }
}
