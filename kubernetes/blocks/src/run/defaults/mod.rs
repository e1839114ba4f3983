//! Taking an object through the blocks that change it: defaults, `set` and `droppedWithout`.

mod computed;
mod constants;

use kcel_openapi::correlate::OldItems;
use kcel_openapi::decode::Flags;
use kcel_openapi::edit::{map_children, reopen, with_field};
use kcel_openapi::node::Node;
use kcel_openapi::view::view;
use kcel_runtime::{Context, Failed};
use kcel_status::{
    BYTES_AN_ERROR, BoundedList, Cause, FeatureGate, Finding, Path, Requester, SegmentRef, Shown,
    Verdict,
};
use kcel_value::{Arena, Kind, Meter, Stop, Value};

use super::{
    Binding, Cursor, Declarer, Inputs, OBJECT_COST_LIMIT, Opened, RootPlan, Scope, introduce,
};
use crate::block::{Operation, Operations};
use crate::compile::Expression;
use crate::plan::{Action, Body, Entry, Pass, Plan, Planner, Reach, STEPS_A_BLOCK, Screening};

pub struct Changes<'p, 'a> {
    cx: Context<'a>,
    /// Once it says to stop, nothing more is changed, and the caller reports that.
    meter: &'a Meter<'a>,
    planner: &'p Planner,
    operation: Operation,
    flags: &'p mut Flags,
    verdict: &'p mut Verdict,
    cost: u64,
    /// Whether a value has been filled in whose properties may have defaults in turn.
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
        value = self.pass(plans, root, value, Pass::Default);
        if self.grew { self.constants(plans, root, value) } else { value }
    }

    /// The object once `set` and `droppedWithout` have had their way.
    pub fn prepared(&mut self, plans: &'a [RootPlan], root: &Cursor<'_, 'a>) -> Value<'a> {
        let value = self.pass(plans, root, root.value, Pass::Change);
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
            self.pass(plans, &Cursor::root(root.node, old, None), old, Pass::Change);
            self.operation = operation;
            self.gates_in_use = self.gated.drain(..).map(|(gate, _)| gate).collect();
            value = self.pass(plans, root, root.value, Pass::Change);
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

    fn pass(
        &mut self,
        plans: &'a [RootPlan],
        root: &Cursor<'_, 'a>,
        mut value: Value<'a>,
        pass: Pass,
    ) -> Value<'a> {
        for RootPlan { plan, .. } in plans {
            if plan.block.has(pass.effect()) && plan.block.applies_during(self.operation) {
                value = self.enter(plan, &root.with(value), &Scope::root(Value::ABSENT), pass);
            }
        }
        value
    }

    /// The place's new value.
    #[inline(always)]
    fn block(
        &mut self,
        entry: &'a Entry,
        cursor: &Cursor<'_, 'a>,
        scope: &Scope<'_, 'a>,
        pass: Pass,
    ) -> Value<'a> {
        match cursor.value.kind() {
            Kind::Absent if entry.fills_map => self.fill_map(entry, cursor, scope),
            Kind::Absent if !entry.minds_absence => cursor.value,
            Kind::Null => cursor.value,
            _ => self.enter(&entry.plan, cursor, scope, pass),
        }
    }

    /// The map stays absent unless it gains a key.
    #[cold]
    fn fill_map(
        &mut self,
        entry: &'a Entry,
        cursor: &Cursor<'_, 'a>,
        scope: &Scope<'_, 'a>,
    ) -> Value<'a> {
        let empty = cursor.with(self.cx.arena().map([]));
        let filled = self.enter(&entry.plan, &empty, scope, Pass::Default);
        if filled.size() == Some(0) { cursor.value } else { filled }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn enter(
        &mut self,
        plan: &'a Plan,
        cursor: &Cursor<'_, 'a>,
        scope: &Scope<'_, 'a>,
        pass: Pass,
    ) -> Value<'a> {
        match plan.planned().filter(|body| body.only_steps(pass)) {
            Some(body) => self.steps(plan, body, cursor, scope, pass),
            None => self.enter_fully(plan, cursor, scope, pass),
        }
    }

    #[inline(never)]
    fn enter_fully(
        &mut self,
        plan: &'a Plan,
        given: &Cursor<'_, 'a>,
        above: &Scope<'_, 'a>,
        pass: Pass,
    ) -> Value<'a> {
        if self.meter.spend(STEPS_A_BLOCK).is_err() {
            return given.value;
        }
        let (block, node) = (&*plan.block, given.node);
        let body = plan.body(node, self.planner);
        // A `when` beside a `default` sees that as `self`.
        let default = given.value.is_absent().then(|| plan.default(body, node)).flatten();
        let mut cursor = given.with(default.map_or(given.value, |default| default.value.get()));
        let declarer = Declarer::Block(body);
        let when = body.when.as_ref().filter(|_| block.changes_conditionally());
        if let Some(when) = when {
            // One that fails is reported with the checks.
            let scope = above.within(declarer, &cursor, 0);
            let result = when.as_ref().map(|when| self.evaluate(when, &cursor, &scope));
            if !matches!(result, Ok(Ok(holds)) if holds.is_true()) {
                return given.value;
            }
        }
        default.inspect(|default| _ = self.preset(default));
        if pass == Pass::Change {
            return match self.drops(plan, &cursor) {
                true => Value::ABSENT,
                false => self.assign(plan, body, &cursor, &above.within(declarer, &cursor, 0)),
            };
        }
        if when.is_some() {
            let constants = plan.constants(body, self.operation, node, self.planner);
            cursor.value = self.fill(constants, node, cursor.value);
        }
        // Each sees those before it.
        for (index, written) in block.computed_defaults.iter().enumerate() {
            let scope = above.within(declarer, &cursor, 0);
            if let Some(field) = self.compute(plan, body, index, written, &cursor, &scope) {
                cursor.value = with_field(cursor.value, &written.field, field, self.cx.arena());
            }
        }
        self.below(plan, body, &cursor, &above.within(declarer, &cursor, 0), pass)
    }

    /// The assignments all see the value as it was, and so do the variables.
    #[inline(always)]
    fn assign(
        &mut self,
        plan: &'a Plan,
        body: &'a Body,
        cursor: &Cursor<'_, 'a>,
        scope: &Scope<'_, 'a>,
    ) -> Value<'a> {
        let mut value = cursor.value;
        for (index, written) in (plan.block.computed_defaults.len()..).zip(&plan.block.assignments)
        {
            if let Some(field) = self.compute(plan, body, index, written, cursor, scope) {
                value = with_field(value, &written.field, field, self.cx.arena());
            }
        }
        self.below(plan, body, &cursor.with(value), scope, Pass::Change)
    }

    /// The definition that a block calls with arguments, or else its steps.
    #[inline(always)]
    fn below(
        &mut self,
        plan: &'a Plan,
        body: &'a Body,
        cursor: &Cursor<'_, 'a>,
        scope: &Scope<'_, 'a>,
        pass: Pass,
    ) -> Value<'a> {
        let Some(call) = body.call.iter().flatten().find(|call| call.arguments.is_some()) else {
            return self.steps(plan, body, cursor, scope, pass);
        };
        let (block, scope) = (&*call.callee.block, scope.within(Declarer::Call(call), cursor, 0));
        let applies = block.has(pass.effect()) && block.applies_during(self.operation);
        if applies { self.enter(&call.callee, cursor, &scope, pass) } else { cursor.value }
    }

    #[inline(never)]
    fn steps(
        &mut self,
        plan: &'a Plan,
        body: &'a Body,
        given: &Cursor<'_, 'a>,
        scope: &Scope<'_, 'a>,
        pass: Pass,
    ) -> Value<'a> {
        let steps = plan.steps(body, pass, given.node, self.planner);
        let (mut value, mut slots) = (given.value, given.node.slots_of(given.value));
        if self.meter.spend(STEPS_A_BLOCK + steps.len() as u64).is_err() {
            return value;
        }
        for step in steps {
            if step.is_needless(slots) {
                continue;
            }
            let Action::Enter(entry) = &step.action else { continue };
            if !entry.operations.meets(Operations::only(self.operation)) {
                continue;
            }
            if let Some((&field, object)) = slots.get(entry.slot).zip(value.as_object()) {
                let (node, step) =
                    (&given.node.fields[entry.slot], SegmentRef::Field(entry.plan.name()));
                if self.clears(entry, node, field, pass) {
                    continue;
                }
                let old = given.old.and_then(|old| given.node.field_of(old, entry.slot));
                let cursor = given.with(value);
                let changed = self.block(entry, &cursor.child(step, node, field, old), scope, pass);
                if !changed.is_identical(field) {
                    let mut copy = reopen(object, self.cx.arena());
                    copy.set(entry.slot, changed);
                    value = copy.finish();
                    slots = given.node.slots_of(value);
                }
                continue;
            }
            let cursor = given.with(value);
            value = match entry.reach {
                Reach::Here => self.block(entry, &cursor, scope, pass),
                Reach::Field(_) | Reach::Key if value.as_map().is_some() => {
                    let member = cursor.member(&entry.plan);
                    match self.block(entry, &member, scope, pass) {
                        same if same.is_identical(member.value) => continue,
                        changed => with_field(value, entry.plan.name(), changed, self.cx.arena()),
                    }
                }
                Reach::Items | Reach::Values if !cursor.is_missing() => {
                    self.elements(entry, &cursor, scope, pass)
                }
                _ => continue,
            };
            slots = given.node.slots_of(value);
        }
        value
    }

    #[inline(always)]
    fn clears(&self, entry: &Entry, node: &Node, value: Value<'a>, pass: Pass) -> bool {
        let (operation, planner, meter) =
            (Operations::only(self.operation), self.planner, self.meter);
        Screening { pass, operation, planner, meter }.clears(&entry.plan, node, value)
    }

    #[inline(never)]
    fn elements(
        &mut self,
        entry: &'a Entry,
        cursor: &Cursor<'_, 'a>,
        scope: &Scope<'_, 'a>,
        pass: Pass,
    ) -> Value<'a> {
        let arena = self.cx.arena();
        let old_items = OldItems::of(cursor.node, cursor.old, arena);
        map_children(cursor.value, arena, &mut |step, child| {
            let old = match step {
                _ if self.clears(entry, cursor.node.part(None), child, pass) => return child,
                SegmentRef::Index(_) => old_items.find(child),
                SegmentRef::Key(key) => cursor.old.and_then(|old| old.field(key)),
                SegmentRef::Field(_) => return child,
            };
            self.block(entry, &cursor.element(step, child, old), scope, pass)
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

    #[inline(never)]
    fn bind(&mut self, opened: &Opened<'_, 'a>, above: Value<'a>) -> Value<'a> {
        let (cursor, (own, old)) = (opened.cursor, self.seen(opened.cursor));
        let mut binding =
            Binding { own, old, cursor, passed: &mut |_| Value::list(&[]), sent: &|| None };
        binding.of(opened.declarer, above, &mut self.cx)
    }

    #[inline(never)]
    fn evaluate(
        &mut self,
        expression: &'a Expression,
        cursor: &Cursor<'_, 'a>,
        scope: &Scope<'_, 'a>,
    ) -> Result<Value<'a>, Failed> {
        if self.cost <= OBJECT_COST_LIMIT {
            let (own, old) = self.seen(cursor);
            let variables = match expression.reads_variables {
                true => scope.variables(|opened, above| self.bind(opened, above)),
                false => Value::ABSENT,
            };
            let inputs = Inputs::new(own, self.cx.arena().optional(old), scope).with(variables);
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
}
