//! Running planned blocks: once for their defaults, and once for their checks.

use std::collections::HashSet;

use kcel_runtime::FailureKind;
use kcel_value::{Arena, ObjectBuilder, Value};

use super::block::Operation;
use super::plan::{Givens, Plan, Reach, Source};
use crate::cause::{Cause, Shown};
use crate::correlate::Twins;
use crate::crowding::Crowded;
use crate::decode::Flags;
use crate::edit::{map_children, with_field};
use crate::field_path::parse_field;
use crate::node::Node;
use crate::path::{Path, Segment, Step, Trail};
use crate::rules::{Defaulting, Place, Run, Stop, inputs};
use crate::view::view;

/// What is being validated.
#[derive(Clone, Copy)]
pub(crate) struct Write<'a> {
    pub object: Value<'a>,
    pub old: Option<Value<'a>>,
    pub to_status: bool,
}

impl Plan {
    /// `above` with the variables that no expression computes.
    #[inline]
    pub(super) fn give<'a>(
        &'a self,
        above: Value<'a>,
        step: Option<Step<'a>>,
        arena: &'a Arena,
        passed: &mut dyn FnMut(&str) -> Value<'a>,
    ) -> Value<'a> {
        let Some(Givens { layout, slots }) = &self.given else { return above };
        let mut object = ObjectBuilder::new(arena, layout);
        let inherited = above.as_object().map_or(&[][..], |above| above.slots);
        object.slots().iter_mut().zip(inherited).for_each(|(slot, &value)| *slot = value);
        for (slot, source) in slots {
            let value = match (source, step) {
                (Source::Constant(constant), _) => constant.get(),
                (Source::Passed(list), _) => passed(list),
                (Source::Key, Some(Step::Index(index))) => Value::int(index as i64),
                (Source::Key, Some(Step::Key(key) | Step::Field(key))) => Value::string(key),
                (Source::Key, None) => Value::ABSENT,
            };
            object.set(*slot, value);
        }
        object.finish()
    }
}

/// The node of a child. The parts of the metadata have none of their own.
fn child_of(node: &Node, slot: Option<usize>) -> &Node {
    let element = || node.items.as_deref().or(node.values());
    slot.map_or_else(element, |slot| node.fields.get(slot)).unwrap_or(Node::schemaless(true))
}

/// The object with the defaults that the rule sets compute. `when` and `during` have no say here.
pub(crate) fn with_defaults<'a>(
    plans: &'a [Plan],
    root: &'a Node,
    mut object: Value<'a>,
    flags: &mut Flags,
    arena: &'a Arena,
    causes: &mut Vec<Cause>,
) -> Value<'a> {
    for plan in plans.iter().filter(|plan| plan.computes_defaults) {
        let mut pass = Defaulting::new(arena, flags);
        object = default(&mut pass, plan, root, object, Value::ABSENT, &Trail::ROOT);
        causes.append(&mut pass.causes);
    }
    object
}

fn default<'a>(
    pass: &mut Defaulting<'_, 'a>,
    plan: &'a Plan,
    node: &'a Node,
    value: Value<'a>,
    above: Value<'a>,
    at: &Trail<'_>,
) -> Value<'a> {
    if value.is_null() {
        return value;
    }
    let arena = pass.arena();
    let step = at.last().filter(|_| plan.given.is_some()).map(|step| match step {
        Step::Index(index) => Step::Index(index),
        Step::Field(name) | Step::Key(name) => Step::Key(arena.str(name)),
    });
    let above = plan.give(above, step, arena, &mut |_| Value::list(&[]));
    let (mut value, variables) = pass.own(&plan.declarations, node, value, above, at);
    for part in plan.parts.iter().filter(|part| part.computes_defaults) {
        let (name, slot) = match &part.reach {
            Reach::Field(name, slot) => (name, *slot),
            Reach::Key(name) => (name, None),
            Reach::Here => {
                value = default(pass, part, node, value, variables, at);
                continue;
            }
            Reach::Each => {
                value = map_children(value, arena, &mut |step, child| {
                    default(pass, part, child_of(node, None), child, variables, &at.then(step))
                });
                continue;
            }
        };
        if let Some(field) = value.field(name) {
            let field =
                default(pass, part, child_of(node, slot), field, variables, &at.field(name));
            value = with_field(value, name, field, arena);
        }
    }
    value
}

impl<'a> Run<'_, 'a> {
    /// Runs the checks of every rule set.
    pub(crate) fn rule_sets(self, plans: &'a [Plan], root: &'a Node, write: Write<'a>) {
        let operation = match write.old {
            None => Operation::Create,
            Some(_) if write.to_status => Operation::Status,
            Some(_) => Operation::Update,
        };
        self.metered(|run| {
            // Converted once for all, so that no block need do it again.
            let converts = std::mem::take(&mut run.settings.converts);
            let seen = |value| if converts { view(root, value, run.cx.arena()) } else { value };
            let place = Place::root(root, seen(write.object), write.old.map(seen));
            plans.iter().try_for_each(|plan| run.block(plan, &place, Value::ABSENT, operation))
        });
    }

    fn block(
        &mut self,
        plan: &'a Plan,
        place: &Place<'_, 'a>,
        above: Value<'a>,
        operation: Operation,
    ) -> Result<(), Stop> {
        let is_missing = place.value.is_absent() || place.value.is_null();
        if is_missing && !plan.minds_absence
            || !(plan.during.is_empty() || plan.during.contains(&operation))
        {
            return Ok(());
        }
        let (arena, old) = (self.cx.arena(), place.old.filter(|old| !old.is_null()));
        let above = plan.give(above, place.step(), arena, &mut |list| self.passed(place, list));
        let variables = plan.declarations.bind_variables(place.value, old, above, &mut self.cx);
        if let Some(when) = &plan.when {
            let inputs = inputs(place.value, old, true, variables, &self.cx);
            let result = when.program.holds(&mut self.cx, &inputs);
            if !self.afford() {
                return Err(self.overspent(place));
            }
            match result {
                Ok(true) => {}
                Ok(false) => return Ok(()),
                Err(_) if is_missing && self.cx.failure().kind == FailureKind::Error => {
                    return Ok(());
                }
                Err(_) => return self.failed_condition(&when.checked.ast().source, place),
            }
        }
        let known = (self.verdict.causes.len(), self.verdict.warnings.len());
        let result = self.checks(plan, place, variables, operation);
        if !plan.report_as.is_empty()
            && known != (self.verdict.causes.len(), self.verdict.warnings.len())
        {
            self.rename(&plan.report_as, place, known);
        }
        result
    }

    fn checks(
        &mut self,
        plan: &'a Plan,
        place: &Place<'_, 'a>,
        variables: Value<'a>,
        operation: Operation,
    ) -> Result<(), Stop> {
        let (node, value) = (place.node, place.value);
        if let Some(checks) = &plan.checks {
            let mut causes = Vec::new();
            let goes_on = checks.judge(value, place.stored(), &|| self.path(place), &mut causes);
            if !self.afford_errors(causes.len()) {
                return Err(self.overspent(place));
            }
            for cause in causes {
                self.verdict.causes.add(cause);
                if self.verdict.causes.is_full() {
                    return Err(Stop);
                }
            }
            if !goes_on {
                return Ok(());
            }
        }
        let is_missing = value.is_absent() || value.is_null();
        if let Some(rules) = plan.rules.as_ref().filter(|_| !is_missing) {
            self.rules_at(rules, place, variables)?;
        }
        for part in &plan.parts {
            let (step, slot, name) = match &part.reach {
                Reach::Here => {
                    self.block(part, place, variables, operation)?;
                    continue;
                }
                Reach::Each => {
                    self.each(part, place, variables, operation)?;
                    continue;
                }
                Reach::Field(..) if is_missing => continue,
                Reach::Field(name, slot) => (Step::Field(name), *slot, name),
                Reach::Key(name) => (Step::Key(name), None, name),
            };
            let read = |owner: Value<'a>| {
                slot.map_or_else(|| owner.field(name), |slot| node.field_of(owner, slot))
            };
            let field = read(value);
            if field.is_some() || part.minds_absence {
                let inner = place.child(
                    step,
                    child_of(node, slot),
                    field.unwrap_or(Value::ABSENT),
                    place.old.and_then(read),
                );
                self.block(part, &inner, variables, operation)?;
            }
        }
        Ok(())
    }

    #[inline(never)]
    fn each(
        &mut self,
        plan: &'a Plan,
        place: &Place<'_, 'a>,
        variables: Value<'a>,
        operation: Operation,
    ) -> Result<(), Stop> {
        let node = child_of(place.node, None);
        if let Some(items) = place.value.as_items() {
            let twins = Twins::of(place.node, place.old, self.cx.arena());
            for (index, &item) in items.iter().enumerate() {
                self.block(
                    plan,
                    &place.child(Step::Index(index), node, item, twins.find(item)),
                    variables,
                    operation,
                )?;
            }
        }
        for (key, value) in place.value.as_map().into_iter().flat_map(|map| map.iter()) {
            let key = key.as_str().unwrap_or_default();
            let old = place.old.and_then(|old| old.field(key));
            self.block(plan, &place.child(Step::Key(key), node, value, old), variables, operation)?;
        }
        Ok(())
    }

    /// The indexes of the items of `list` that no error so far lies in.
    fn passed(&mut self, place: &Place<'_, 'a>, list: &str) -> Value<'a> {
        let mut failed = HashSet::new();
        if !self.verdict.causes.is_empty() {
            let at = self.path(place).field(list);
            let inside = self
                .verdict
                .causes
                .iter()
                .filter_map(|cause| cause.path.segments().strip_prefix(at.segments())?.first());
            failed.extend(inside.cloned());
            self.spend(self.verdict.causes.len());
        }
        let count = place.value.field(list).and_then(Value::as_items).map_or(0, <[_]>::len);
        let indexes = (0..count).filter(|&index| !failed.contains(&Segment::Index(index)));
        self.cx.arena().list(indexes.map(|index| Value::int(index as i64)))
    }

    #[cold]
    fn failed_condition(&mut self, source: &str, place: &Place<'_, 'a>) -> Result<(), Stop> {
        let failure = self.cx.failure();
        // An error has already been reported for the data that it stumbles on.
        if !(self.settings.blocked && failure.kind == FailureKind::Error) {
            let detail = format!("{failure} evaluating when: {}", source.trim());
            self.verdict.causes.push(Cause::invalid(self.path(place), Shown::Nothing, detail));
        }
        if failure.kind == FailureKind::Error { Ok(()) } else { Err(Stop) }
    }

    /// Gives another name to this place in the errors and warnings that follow the `known` ones.
    #[cold]
    fn rename(&mut self, report_as: &str, place: &Place<'_, 'a>, known: (usize, usize)) {
        let real = self.path(place);
        let (mut start, rest) = (real.clone(), report_as.trim_start_matches('^'));
        (rest.len()..report_as.len()).for_each(|_| _ = start.pop());
        let text = |path: Path| if path.is_root() { String::new() } else { path.to_string() };
        let (real, shown) = (text(real), text(start.join(&parse_field(rest))));
        let fields = self.verdict.causes[known.0..].iter_mut().map(|cause| &mut cause.field);
        for field in
            fields.chain(self.verdict.warnings[known.1..].iter_mut().map(|note| &mut note.text))
        {
            let tail = field
                .strip_prefix(&real)
                .filter(|tail| tail.is_empty() || tail.starts_with(['.', '[', ':']));
            if let Some(tail) = tail {
                *field = format!("{shown}{tail}").trim_start_matches('.').to_owned();
            }
        }
    }
}
