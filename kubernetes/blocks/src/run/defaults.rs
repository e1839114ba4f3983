//! Taking an object through the blocks that change it: defaults, `set` and `droppedWithout`.

use kcel_libs::go::Printed;
use kcel_openapi::correlate::OldItems;
use kcel_openapi::decode::{Decoder, Flags, Mode};
use kcel_openapi::edit::{map_children, with_field};
use kcel_openapi::node::Node;
use kcel_openapi::view::view;
use kcel_openapi::{ComputedDefault, go};
use kcel_runtime::{Context, Failed, Failure};
use kcel_status::{
    BYTES_AN_ERROR, BoundedList, Cause, FeatureGate, Finding, Path, Requester, SegmentRef, Shown,
    Verdict, marshal, to_json, tree_bytes,
};
use kcel_value::{Arena, MAX_MEMORY, Meter, Stop, Value};
use serde_json::Value as Json;

use super::{Binding, Cursor, OBJECT_COST_LIMIT, RootPlan, STEPS_A_BLOCK, inputs, introduce};
use crate::block::{Effect, Operation};
use crate::compile::Expression;
use crate::plan::{Body, Plan, Planner, Reach};

pub struct Changes<'p, 'a> {
    cx: Context<'a>,
    /// Once it says to stop, nothing more is changed, and the caller reports that.
    meter: &'a Meter<'a>,
    planner: &'p Planner,
    operation: Operation,
    flags: &'p mut Flags,
    verdict: &'p mut Verdict,
    cost: u64,
    /// Whether a list or an object has been filled in, whose parts may have defaults in turn.
    grew: bool,
    /// The values found whose feature gates are off, each with its gate.
    gated: Vec<(&'static str, Path)>,
    /// The gates whose values the stored object has, and which are therefore kept.
    gates_in_use: Vec<&'static str>,
}

impl<'p, 'a> Changes<'p, 'a> {
    pub fn new(
        arena: &'a Arena,
        meter: &'a Meter<'a>,
        planner: &'p Planner,
        operation: Operation,
        flags: &'p mut Flags,
        verdict: &'p mut Verdict,
    ) -> Self {
        let mut cx = Context::new(arena);
        meter.interrupt().inspect(|&interrupt| cx.set_interrupt(interrupt));
        let (cost, grew, gated, gates_in_use) = Default::default();
        Self { cx, meter, planner, operation, flags, verdict, cost, grew, gated, gates_in_use }
    }

    #[inline]
    pub fn asked_by(mut self, requester: Option<&'a Requester<'a>>) -> Self {
        introduce(requester, &mut self.cx);
        self
    }

    /// The object with its defaults: the constant ones, and then the others from the root down.
    pub fn defaults(&mut self, plans: &'a [RootPlan], root: &Cursor<'_, 'a>) -> Value<'a> {
        let mut value = self.constants(plans, root, root.value);
        value = self.pass(plans.iter(), root, value, Effect::ComputedDefault);
        if self.grew { self.constants(plans, root, value) } else { value }
    }

    /// The object once `set` and `droppedWithout` have had their way.
    pub fn prepared(&mut self, plans: &'a [RootPlan], root: &Cursor<'_, 'a>) -> Value<'a> {
        let value = self.pass(plans.iter(), root, root.value, Effect::Change);
        if self.gated.is_empty() || self.operation == Operation::Read {
            return value;
        }
        self.with_gates_in_use(plans, root, value)
    }

    /// A server drops nothing of a feature that the stored object uses. `value` has lost it all.
    #[cold]
    fn with_gates_in_use(
        &mut self,
        plans: &'a [RootPlan],
        root: &Cursor<'_, 'a>,
        mut value: Value<'a>,
    ) -> Value<'a> {
        if let Some(old) = root.old {
            self.gated.clear();
            let operation = std::mem::replace(&mut self.operation, Operation::Read);
            self.pass(plans.iter(), &Cursor::root(root.node, old, None), old, Effect::Change);
            self.operation = operation;
            self.gates_in_use = self.gated.drain(..).map(|(gate, _)| gate).collect();
            value = self.pass(plans.iter(), root, root.value, Effect::Change);
        }
        let release = self.planner.release;
        for (gate, path) in self.gated.drain(..) {
            let text = format!(
                "{path} is dropped, since the feature gate {gate} is off in Kubernetes {release}"
            );
            self.verdict.advice.add(Finding::at(path, text), self.meter);
        }
        value
    }

    /// Of two rule sets with a default for one field, the later counts.
    fn constants(
        &mut self,
        plans: &'a [RootPlan],
        root: &Cursor<'_, 'a>,
        mut value: Value<'a>,
    ) -> Value<'a> {
        loop {
            self.grew = false;
            value = self.pass(plans.iter().rev(), root, value, Effect::ConstantDefault);
            if !self.grew {
                return value;
            }
        }
    }

    fn pass(
        &mut self,
        plans: impl Iterator<Item = &'a RootPlan>,
        root: &Cursor<'_, 'a>,
        value: Value<'a>,
        effect: Effect,
    ) -> Value<'a> {
        plans
            .fold(value, |value, it| self.block(&it.plan, &root.with(value), Value::ABSENT, effect))
    }

    /// The place's new value.
    #[inline(always)]
    fn block(
        &mut self,
        plan: &'a Plan,
        cursor: &Cursor<'_, 'a>,
        above: Value<'a>,
        effect: Effect,
    ) -> Value<'a> {
        let block = &*plan.block;
        let is_filled = || {
            cursor.value.is_absent() && effect != Effect::Change && block.has(Effect::OwnDefault)
        };
        let applies = (!cursor.is_missing() || is_filled())
            && block.applies_during(self.operation)
            && block.has(effect);
        match applies {
            true => self.enter(plan, cursor, above, effect),
            false if effect == Effect::ComputedDefault && plan.fills_map() => {
                self.fill_map(plan, cursor, above)
            }
            false => cursor.value,
        }
    }

    /// The map stays absent unless it gains a key.
    #[cold]
    fn fill_map(&mut self, plan: &'a Plan, cursor: &Cursor<'_, 'a>, above: Value<'a>) -> Value<'a> {
        let effect = Effect::ComputedDefault;
        let is_due = plan.block.has(effect) && plan.block.applies_during(self.operation);
        if !is_due || !cursor.value.is_absent() {
            return cursor.value;
        }
        let empty = cursor.with(self.cx.arena().map([].into_iter()));
        let filled = self.enter(plan, &empty, above, effect);
        if filled.size() == Some(0) { cursor.value } else { filled }
    }

    fn enter(
        &mut self,
        plan: &'a Plan,
        given: &Cursor<'_, 'a>,
        above: Value<'a>,
        effect: Effect,
    ) -> Value<'a> {
        if self.meter.spend(STEPS_A_BLOCK).is_err() {
            return given.value;
        }
        let (block, body) = (&*plan.block, plan.body(given.node, self.planner));
        // A `when` beside a `default` sees that as `self`.
        let default = given.value.is_absent().then(|| plan.default(body, given.node)).flatten();
        let mut cursor = given.with(default.map_or(given.value, |default| default.value.get()));
        let mut variables = self.bind(body, &cursor, above);
        if let Some(when) = &body.when {
            // One that fails is reported with the checks.
            let result = when.as_ref().map(|when| self.evaluate(when, &cursor, variables));
            if !matches!(result, Ok(Ok(holds)) if holds.is_true()) {
                return given.value;
            }
        }
        if let Some(default) = default {
            *self.flags |= default.flags;
            self.grew |= is_composite(cursor.value);
        }
        if effect == Effect::Change && self.drops(plan, &cursor) {
            return Value::ABSENT;
        } else if effect == Effect::ComputedDefault && body.when.is_some() {
            cursor = cursor.with(self.parts(body, &cursor, variables, Effect::ConstantDefault));
            variables = self.bind(body, &cursor, above);
        }
        let (skipped, computed) = match effect {
            _ if cursor.value.as_map().is_none() => (0, &[][..]),
            Effect::ComputedDefault => (0, &block.computed_defaults[..]),
            Effect::Change => (block.computed_defaults.len(), &block.assignments[..]),
            _ => (0, &[][..]),
        };
        // Each default sees those before it, while the assignments all see the value as it was.
        let mut value = cursor.value;
        for (index, written) in (skipped..).zip(computed) {
            let Some(field) = self.compute(plan, body, index, written, &cursor, variables) else {
                continue;
            };
            value = with_field(value, &written.field, field, self.cx.arena());
            if effect == Effect::ComputedDefault {
                cursor = cursor.with(value);
                variables = self.bind(body, &cursor, above);
            }
        }
        self.parts(body, &cursor.with(value), variables, effect)
    }

    fn parts(
        &mut self,
        body: &'a Body,
        cursor: &Cursor<'_, 'a>,
        variables: Value<'a>,
        effect: Effect,
    ) -> Value<'a> {
        let (arena, mut value) = (self.cx.arena(), cursor.value);
        if let Some(Ok(call)) = &body.call {
            let arguments = self.binding(cursor, |it, cx| it.arguments(call, variables, cx));
            value = self.block(&call.callee, cursor, arguments, effect);
        }
        for part in &body.parts {
            let cursor = cursor.with(value);
            value = match part.reach {
                Reach::Here => self.block(part, &cursor, variables, effect),
                Reach::Field(_) | Reach::Key if value.as_map().is_some() => {
                    let member = cursor.member(part);
                    match self.block(part, &member, variables, effect) {
                        same if same.is_identical(member.value) => value,
                        changed => with_field(value, part.name(), changed, arena),
                    }
                }
                Reach::Items | Reach::Values if !cursor.is_missing() && part.block.has(effect) => {
                    self.elements(part, &cursor, variables, effect)
                }
                _ => value,
            };
        }
        value
    }

    #[inline(never)]
    fn elements(
        &mut self,
        plan: &'a Plan,
        cursor: &Cursor<'_, 'a>,
        variables: Value<'a>,
        effect: Effect,
    ) -> Value<'a> {
        let arena = self.cx.arena();
        let old_items = OldItems::of(cursor.node, cursor.old, arena);
        map_children(cursor.value, arena, &mut |step, child| {
            let old = match step {
                SegmentRef::Index(_) => old_items.find(child),
                SegmentRef::Key(key) => cursor.old.and_then(|old| old.field(key)),
                SegmentRef::Field(_) => return child,
            };
            self.block(plan, &cursor.element(step, child, old), variables, effect)
        })
    }

    #[inline(never)]
    fn drops(&mut self, plan: &Plan, cursor: &Cursor<'_, 'a>) -> bool {
        let is_off = |gate: &&FeatureGate| {
            !gate.is_on(self.planner.release) && !self.gates_in_use.contains(&gate.name)
        };
        let Some(gate) = plan.block.dropped_without.as_ref().filter(is_off) else { return false };
        if self.meter.hold(BYTES_AN_ERROR).is_ok() {
            self.gated.push((gate.name, cursor.path()));
        }
        self.operation != Operation::Read
    }

    fn seen(&self, cursor: &Cursor<'_, 'a>) -> (Value<'a>, Option<Value<'a>>) {
        let converts = self.flags.converts && !cursor.value.is_absent();
        let seen = |value| if converts { view(cursor.node, value, self.cx.arena()) } else { value };
        (seen(cursor.value), cursor.old.filter(|old| !old.is_null()).map(seen))
    }

    fn bind(&mut self, body: &'a Body, cursor: &Cursor<'_, 'a>, above: Value<'a>) -> Value<'a> {
        if body.frames.is_empty() {
            above
        } else {
            self.binding(cursor, |it, cx| it.variables(body, above, cx))
        }
    }

    #[inline(never)]
    fn binding(
        &mut self,
        cursor: &Cursor<'_, 'a>,
        bind: impl FnOnce(&mut Binding<'_, 'a>, &mut Context<'a>) -> Value<'a>,
    ) -> Value<'a> {
        let (own, old) = self.seen(cursor);
        bind(
            &mut Binding { own, old, cursor, passed: &mut |_| Value::list(&[]), sent: &|| None },
            &mut self.cx,
        )
    }

    #[inline(never)]
    fn evaluate(
        &mut self,
        expression: &'a Expression,
        cursor: &Cursor<'_, 'a>,
        variables: Value<'a>,
    ) -> Result<Value<'a>, Failed> {
        if self.cost <= OBJECT_COST_LIMIT {
            let (own, old) = self.seen(cursor);
            let inputs = inputs(own, old, true, variables, &self.cx);
            let result = expression.program.evaluate(&mut self.cx, &inputs);
            self.meter.count(self.cx.cost().min(OBJECT_COST_LIMIT));
            if self.cx.meter().stopped() == Some(Stop::Interrupted) {
                self.meter.halt(Stop::Interrupted);
            }
            self.cost = self
                .cost
                .saturating_add(self.cx.cost())
                .saturating_add(self.cx.take_deferred_cost());
            if self.cost <= OBJECT_COST_LIMIT {
                return result;
            }
            let detail = "ran out of cost budget computing the default";
            self.verdict
                .causes
                .add(Cause::invalid(cursor.path(), Shown::Nothing, detail), self.meter);
        }
        Err(self.cx.fail_with("ran out of cost budget"))
    }

    /// The property's new value, if it has one.
    #[inline(never)]
    fn compute(
        &mut self,
        plan: &'a Plan,
        body: &'a Body,
        index: usize,
        written: &ComputedDefault,
        cursor: &Cursor<'_, 'a>,
        variables: Value<'a>,
    ) -> Option<Value<'a>> {
        let is_default = index < plan.block.computed_defaults.len();
        let present = cursor.value.field(&written.field);
        if is_default && present.is_some_and(|present| present.as_map().is_none()) {
            return None;
        }
        let expression =
            plan.computed(body, index, written).as_ref().map_err(|error| error.detail.clone());
        let result = expression.and_then(|expression| {
            let result = self.evaluate(expression, cursor, variables);
            let result = result.map_err(|_| self.cx.failure().to_string())?;
            if present
                .is_some_and(|it| it.is_identical(result.as_optional().flatten().unwrap_or(result)))
            {
                return Ok(None);
            }
            let bytes = |value| tree_bytes(value, MAX_MEMORY).ok_or("the value is too large");
            let bytes = bytes(result)? + present.filter(|_| is_default).map_or(Ok(0), bytes)?;
            (self.meter.spend(bytes as u64 / 8).and_then(|()| self.meter.afford(bytes)))
                .map_err(|stop| Failure::from(stop).to_string())?;
            let result =
                kcel_value::Json::with_text(result, |value| Some(Printed(value).to_string()));
            let json = serde_json::to_value(result).map_err(|error| error.to_string())?;
            let json = if is_default { completed(json, present) } else { Some(json) };
            json.map(|json| self.decode(&json, cursor.node, &written.field)).transpose()
        });
        match result {
            Ok(field) => {
                self.flags.suspect |= field.is_some() && plan.block.in_schema;
                self.grew |= field.is_some_and(is_composite);
                return field;
            }
            Err(_) if self.cost > OBJECT_COST_LIMIT => {}
            Err(problem) => {
                let detail = format!(
                    "{problem} computing the {}",
                    if is_default { "default" } else { "value" }
                );
                self.verdict.causes.add(
                    Cause::invalid(cursor.path().field(&written.field), Shown::Nothing, detail),
                    self.meter,
                );
            }
        }
        None
    }

    /// Through text, so that it is pruned, defaulted and laid out as if the user had written it.
    fn decode(&mut self, json: &Json, owner: &'a Node, field: &str) -> Result<Value<'a>, String> {
        let is_empty =
            *json == Json::Array(Vec::new()) || json.as_object().is_some_and(|it| it.is_empty());
        if json.is_null() || owner.is_root_metadata && is_empty {
            return Ok(Value::ABSENT);
        }
        let (arena, node) = (self.cx.arena(), owner.child(field).unwrap_or(Node::schemaless(true)));
        let decoded =
            Decoder::part(node, arena.str(&marshal(json)), arena, self.meter, Mode::Default)
                .map_err(|error| error.to_string())?;
        *self.flags |= decoded.flags;
        go::round_trip_field(node, decoded.value, arena).map_err(|(_, problem)| problem)
    }
}

/// What a computed default makes of a property: a map only adds the keys that it lacks.
fn completed(mut computed: Json, present: Option<Value<'_>>) -> Option<Json> {
    match (&mut computed, present.map(to_json)) {
        (Json::Null, _) => return None,
        (_, None) => {}
        (Json::Object(all), Some(Json::Object(given)))
            if all.keys().any(|key| !given.contains_key(key)) =>
        {
            all.extend(given);
        }
        _ => return None,
    }
    Some(computed)
}

fn is_composite(value: Value<'_>) -> bool {
    value.as_map().is_some() || value.as_items().is_some()
}
