//! From block to block, for the checks.

use kcel_openapi::correlate::OldItems;
use kcel_openapi::node::Node;
use kcel_status::SegmentRef;
use kcel_value::Value;

use super::{Cursor, Declarer, Rename, Run, Scope, Stop};
use crate::block::{Effect, Operation};
use crate::plan::{Action, Body, Entry, Pass, Plan, Reach, Screening};

/// What a block hands down.
#[derive(Clone, Copy)]
pub(super) struct Inherited<'p, 'a> {
    pub scope: &'p Scope<'p, 'a>,
    pub ratchets: bool,
    /// Whether blocks only lead on to those that judge a delete.
    pub is_idle: bool,
}

impl<'a> Run<'_, 'a> {
    /// Enters a block if it has anything to do at a place.
    #[inline(always)]
    fn block(
        &mut self,
        entry: &'a Entry,
        cursor: &Cursor<'_, 'a>,
        inherited: Inherited<'_, 'a>,
    ) -> Result<(), Stop> {
        let applies = !cursor.is_missing()
            || entry.minds_absence
            || entry.minds_removal && cursor.old.is_some();
        if applies { self.enter(&entry.plan, cursor, inherited) } else { Ok(()) }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn enter(
        &mut self,
        plan: &'a Plan,
        cursor: &Cursor<'_, 'a>,
        inherited: Inherited<'_, 'a>,
    ) -> Result<(), Stop> {
        match plan.planned().filter(|body| body.only_steps(Pass::Check)) {
            Some(body) if !(inherited.ratchets | inherited.is_idle) => {
                self.steps(plan, body, cursor, inherited)
            }
            _ => self.enter_fully(plan, cursor, inherited),
        }
    }

    #[inline(never)]
    fn enter_fully(
        &mut self,
        plan: &'a Plan,
        cursor: &Cursor<'_, 'a>,
        inherited: Inherited<'_, 'a>,
    ) -> Result<(), Stop> {
        let (block, scope, mut inherited) = (&*plan.block, inherited.scope, inherited);
        self.proceed(cursor, 0)?;
        inherited.ratchets |= block.ratchets;
        if block.unchecked || inherited.ratchets && !self.settings.deletes && cursor.is_unchanged()
        {
            return Ok(());
        }
        if inherited.is_idle {
            if !block.has(Effect::JudgesDelete) {
                return Ok(());
            }
            inherited.is_idle = !block.during.contains(&Operation::Delete);
        }
        let (body, own_scope) = (plan.body(cursor.node, self.planner), &mut None);
        if !body.frames.is_empty() {
            let errors = self.verdict.causes.len();
            inherited.scope = own_scope.insert(scope.within(Declarer::Block(body), cursor, errors));
        }
        if body.when.is_some() && !self.holds(plan, body, cursor, inherited.scope)? {
            return Ok(());
        }
        let renames = self.renames.len();
        if block.is_renamed() {
            let variables = match block.field_expression.is_empty() {
                true => Value::ABSENT,
                false => inherited.scope.variables(|opened, above| self.bind(opened, above)),
            };
            self.renames.push(Rename { plan, variables, depth: cursor.depth() });
        }
        let (mut cursor, narrowed) = (cursor, &mut None);
        let is_usual = !(cursor.has_surplus() || self.settings.records_runs);
        let goes_on = match &body.checks {
            Some(Ok(checks)) if !(inherited.is_idle || is_usual && checks.pass(cursor.value)) => {
                let arena = self.cx.arena();
                if let Some(surplus) = checks.surplus(cursor.value, arena) {
                    cursor = narrowed.insert(cursor.without(arena.alloc(surplus)));
                }
                self.keywords(plan, checks, cursor, inherited.scope)?
            }
            _ => true,
        };
        // A block that uses a definition has nothing else.
        match &body.call {
            _ if !goes_on => {}
            Some(Ok(call)) if call.arguments.is_some() => {
                let scope = &inherited.scope.within(Declarer::Call(call), cursor, 0);
                if call.entry.operations.meets(self.operation) {
                    self.block(&call.entry, cursor, Inherited { scope, ..inherited })?;
                }
            }
            Some(Err(message)) => self.unusable(cursor, message),
            _ => self.steps(plan, body, cursor, inherited)?,
        }
        self.renames.truncate(renames);
        Ok(())
    }

    #[inline(never)]
    fn steps(
        &mut self,
        plan: &'a Plan,
        body: &'a Body,
        cursor: &Cursor<'_, 'a>,
        inherited: Inherited<'_, 'a>,
    ) -> Result<(), Stop> {
        let steps = plan.steps(body, Pass::Check, cursor.node, self.planner);
        self.proceed(cursor, steps.len())?;
        let slots = cursor.node.slots_of(cursor.value);
        for step in steps.iter().filter(|step| !step.is_needless(slots)) {
            let entry = match &step.action {
                Action::Enter(entry) if entry.operations.meets(self.operation) => entry,
                Action::Rules(rules) if !(cursor.is_missing() || inherited.is_idle) => {
                    match self.prechecked.checked_sub(1) {
                        Some(left) => self.prechecked = left,
                        None => self.rules(rules, cursor, inherited.scope)?,
                    }
                    continue;
                }
                _ => continue,
            };
            if let Some(&field) = slots.get(entry.slot) {
                let node = &cursor.node.fields[entry.slot];
                if !(self.clears(entry, node, field) || cursor.passes_over(&entry.plan)) {
                    let step = SegmentRef::Field(entry.plan.name());
                    let old = cursor.old.and_then(|old| cursor.node.field_of(old, entry.slot));
                    self.block(entry, &cursor.child(step, node, field, old), inherited)?;
                }
                continue;
            }
            match entry.reach {
                Reach::Here => self.block(entry, cursor, inherited)?,
                Reach::Field(_) if cursor.passes_over(&entry.plan) => {}
                Reach::Field(_) | Reach::Key => self.by_name(entry, cursor, inherited)?,
                Reach::Items => self.items(entry, cursor, inherited)?,
                Reach::Values => self.values(entry, cursor, inherited)?,
                Reach::Nowhere => {}
            }
        }
        Ok(())
    }

    #[inline(never)]
    fn by_name(
        &mut self,
        entry: &'a Entry,
        owner: &Cursor<'_, 'a>,
        inherited: Inherited<'_, 'a>,
    ) -> Result<(), Stop> {
        self.block(entry, &owner.member(&entry.plan), inherited)
    }

    /// Whether a block is sure to have nothing to say of a value, which then needs no cursor.
    #[inline(always)]
    fn clears(&self, entry: &Entry, node: &Node, value: Value<'a>) -> bool {
        let (operation, planner, meter) = (self.operation, self.planner, self.cx.meter());
        !self.settings.records_runs
            && Screening { pass: Pass::Check, operation, planner, meter }.clears(
                &entry.plan,
                node,
                value,
            )
    }

    #[inline(never)]
    fn items(
        &mut self,
        entry: &'a Entry,
        list: &Cursor<'_, 'a>,
        inherited: Inherited<'_, 'a>,
    ) -> Result<(), Stop> {
        let Some(items) = list.value.as_items() else { return Ok(()) };
        let old_items = OldItems::of(list.node, list.old, self.cx.arena());
        for (index, &item) in items.iter().enumerate() {
            if !self.clears(entry, list.node.part(None), item) {
                let cursor = list.element(SegmentRef::Index(index), item, old_items.find(item));
                self.block(entry, &cursor, inherited)?;
            }
        }
        Ok(())
    }

    #[inline(never)]
    fn values(
        &mut self,
        entry: &'a Entry,
        map: &Cursor<'_, 'a>,
        inherited: Inherited<'_, 'a>,
    ) -> Result<(), Stop> {
        for (key, value) in map.value.as_map().into_iter().flat_map(|map| map.iter()) {
            let Some(key) = key.as_str().filter(|key| map.node.slot(key).is_none()) else {
                continue;
            };
            if !self.clears(entry, map.node.part(None), value) {
                let old = map.old.and_then(|old| old.field(key));
                self.block(entry, &map.element(SegmentRef::Key(key), value, old), inherited)?;
            }
        }
        Ok(())
    }
}
