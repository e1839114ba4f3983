//! Taking an object through the checks of its blocks. Only the parts of it that have any are visited.

mod defaults;
mod failure;
mod place;
mod precheck;
mod rules;
mod showing;
mod variables;

use std::cell::OnceCell;
use std::collections::HashSet;

use kcel_openapi::correlate::OldItems;
use kcel_openapi::node::{Node, Selector};
use kcel_openapi::parse_field;
use kcel_openapi::view::view;
use kcel_runtime::{Context, FailureKind, RULE_COST_LIMIT};
use kcel_status::{
    BoundedList, Cause, Finding, Path, Reason, RuleOutcome, RuleRun, RuleSite, Segment, Shown,
    Step, Verdict,
};
use kcel_value::{Arena, ArenaVec, Value};

use crate::block::{Effect, Operation};
use crate::compile::Expression;
use crate::keywords::{Checks, Failures, Subject};
use crate::plan::{Body, Plan, Planner, Reach};
use crate::ruleset::paths;
pub(crate) use defaults::Changes;
pub(crate) use place::Place;
pub(crate) use precheck::Precheck;
use precheck::Progress;
pub(crate) use showing::tree;
pub(crate) use variables::Binding;
use variables::{Inputs, inputs};

/// What the API server lets the rules of one object cost.
pub const OBJECT_COST_LIMIT: u64 = 10_000_000;

/// The work of getting to a rule or a block, beside what it costs.
const STEPS_A_BLOCK: u64 = 8;

/// A plan for a whole object.
pub(crate) struct RootPlan {
    pub plan: Plan,
    pub precheck: Option<Precheck>,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Settings {
    /// Whether rules see some value differently from its JSON.
    pub converts: bool,
    /// Whether a CRD's ratcheting applies.
    pub ratchets: bool,
    /// After an error that stops rules, only those marked `always` run.
    pub blocked: bool,
    /// Whether a failure shows the value instead of the schema's type.
    pub shows_values: bool,
    /// Whether failures are worded as a built-in kind's are.
    pub native: bool,
    /// Whether the blocks stand for Kubernetes' own Go code.
    pub as_go: bool,
    pub subresource: Option<kcel_status::Subresource>,
    pub records_runs: bool,
    pub traces: bool,
    /// How much of the budget is already gone.
    pub spent: u64,
}

/// No further rule is to run.
struct Stop;

pub(crate) struct Run<'r, 'a> {
    cx: Context<'a>,
    settings: Settings,
    operation: Operation,
    planner: &'r Planner,
    verdict: &'r mut Verdict,
    /// Where the value that is being validated lies.
    base: &'r Path,
    budget: u64,
    /// What rules have paid of the budget for their errors, and not for evaluating.
    error_charges: u64,
    /// How many of the next blocks with rules are known to pass, and are paid for.
    prechecked: usize,
    renames: ArenaVec<'a, Rename<'a>>,
    /// The request's, if errors show values as it gave them, and the object so restored.
    body: Option<&'a str>,
    restored: OnceCell<Option<Value<'a>>>,
}

/// An open block with a `reportAs` or a `fieldExpression`.
#[derive(Clone, Copy)]
struct Rename<'a> {
    plan: &'a Plan,
    variables: Value<'a>,
    /// That of its place.
    depth: usize,
}

/// What a block hands down.
#[derive(Clone, Copy)]
struct Inherited<'a> {
    variables: Value<'a>,
    ratchets: bool,
    /// The members of a union at this place that are passed over.
    surplus: &'a [&'a str],
}

impl<'r, 'a> Run<'r, 'a> {
    pub fn new(
        arena: &'a Arena,
        settings: Settings,
        planner: &'r Planner,
        base: &'r Path,
        verdict: &'r mut Verdict,
    ) -> Self {
        Self {
            cx: Context::new(arena),
            budget: OBJECT_COST_LIMIT.saturating_sub(settings.spent),
            operation: Operation::Create,
            error_charges: 0,
            prechecked: 0,
            renames: arena.vec(0),
            body: None,
            restored: OnceCell::new(),
            settings,
            planner,
            verdict,
            base,
        }
    }

    pub fn interrupted_by(mut self, interrupt: Option<&'a dyn Fn() -> bool>) -> Self {
        interrupt.into_iter().for_each(|interrupt| self.cx.set_interrupt(interrupt));
        self
    }

    pub fn given_as(self, body: Option<&'a str>) -> Self {
        Self { body, ..self }
    }

    /// False if a limit on cost was passed.
    #[inline]
    pub fn all(
        mut self,
        plans: &'a [RootPlan],
        root: &'a Node,
        value: Value<'a>,
        old: Option<Value<'a>>,
    ) -> bool {
        self.operation = Operation::of(old.is_some(), self.settings.subresource);
        let (before, place) = (self.budget, Place::root(root, value, old));
        let inherited = Inherited { variables: Value::ABSENT, ratchets: false, surplus: &[] };
        let finished = plans.iter().all(|RootPlan { plan, precheck }| {
            self.precheck(precheck.as_ref(), &place) || self.block(plan, &place, inherited).is_ok()
        });
        self.verdict.interrupted |=
            self.cx.meter().stopped() == Some(kcel_value::Stop::Interrupted);
        self.verdict.cost += before - self.budget;
        finished
    }

    /// Whether all the rules hold. If it cannot tell, those that it got through are paid for.
    #[inline]
    fn precheck(&mut self, precheck: Option<&'a Precheck>, root: &Place<'_, 'a>) -> bool {
        let Settings { converts, blocked, records_runs, traces, .. } = self.settings;
        let is_simple = !(converts || blocked || records_runs || traces);
        self.prechecked = 0;
        let Some(precheck) = precheck.filter(|_| is_simple && self.budget > RULE_COST_LIMIT) else {
            return false;
        };
        let mut progress = Progress::new(&mut self.cx, root.old.is_none());
        let is_done = precheck.at(root.value, &mut progress);
        self.budget -= progress.cost;
        self.prechecked = progress.blocks;
        is_done
    }

    /// Whether a block has anything to do at a place.
    #[inline(always)]
    fn applies(&self, plan: &Plan, place: &Place<'_, 'a>) -> bool {
        let minds_removal = || place.old.is_some() && plan.block.has(Effect::MindsRemoval);
        (!place.is_missing() || plan.minds_absence() || minds_removal())
            && plan.block.applies_during(self.operation)
    }

    #[inline(always)]
    fn block(
        &mut self,
        plan: &'a Plan,
        place: &Place<'_, 'a>,
        inherited: Inherited<'a>,
    ) -> Result<(), Stop> {
        if self.applies(plan, place) { self.enter(plan, place, inherited) } else { Ok(()) }
    }

    fn enter(
        &mut self,
        plan: &'a Plan,
        place: &Place<'_, 'a>,
        mut inherited: Inherited<'a>,
    ) -> Result<(), Stop> {
        self.proceed(place)?;
        let block = &*plan.block;
        inherited.ratchets |= block.ratchets;
        if inherited.ratchets && place.is_unchanged() {
            return Ok(());
        }
        let body = plan.body(place.node, self.planner);
        if !body.frames.is_empty() {
            inherited.variables =
                self.binding(place, |it, cx| it.variables(body, inherited.variables, cx));
        }
        if body.when.is_some() && !self.holds(plan, body, place, inherited.variables)? {
            return Ok(());
        }
        let renames = self.renames.len();
        if block.is_renamed() {
            self.renames.push(Rename {
                plan,
                variables: inherited.variables,
                depth: place.depth(),
            });
        }
        let goes_on = match &body.checks {
            Some(Ok(checks)) => {
                inherited.surplus =
                    checks.surplus(place.value, self.cx.arena()).unwrap_or(inherited.surplus);
                self.keywords(plan, checks, place, inherited.variables)?
            }
            _ => true,
        };
        if goes_on {
            if !block.rules.is_empty() && !place.is_missing() {
                match self.prechecked.checked_sub(1) {
                    Some(left) => self.prechecked = left,
                    None => {
                        self.rules(plan.rules(body, self.planner), place, inherited.variables)?
                    }
                }
            }
            self.parts(body, place, inherited)?;
        }
        self.renames.truncate(renames);
        Ok(())
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn parts(
        &mut self,
        body: &'a Body,
        place: &Place<'_, 'a>,
        inherited: Inherited<'a>,
    ) -> Result<(), Stop> {
        match &body.call {
            None => {}
            Some(Ok(call)) => {
                let variables =
                    self.binding(place, |it, cx| it.arguments(call, inherited.variables, cx));
                self.block(&call.callee, place, Inherited { variables, ..inherited })?;
            }
            Some(Err(message)) => self.unusable(place, message),
        }
        let below = Inherited { surplus: &[], ..inherited };
        for part in &body.parts {
            match part.reach {
                Reach::Here => self.block(part, place, inherited)?,
                Reach::Field(_) if inherited.surplus.contains(&part.name()) => {}
                Reach::Field(_) | Reach::Key => self.block(part, &place.member(part), below)?,
                Reach::Items => self.items(part, place, below)?,
                Reach::Values => self.values(part, place, below)?,
                Reach::Nowhere => {}
            }
        }
        Ok(())
    }

    #[inline(never)]
    fn items(
        &mut self,
        plan: &'a Plan,
        list: &Place<'_, 'a>,
        inherited: Inherited<'a>,
    ) -> Result<(), Stop> {
        let Some(items) = list.value.as_items() else { return Ok(()) };
        let old_items = OldItems::of(list.node, list.old, self.cx.arena());
        for (index, &item) in items.iter().enumerate() {
            self.block(
                plan,
                &list.element(Step::Index(index), item, old_items.find(item)),
                inherited,
            )?;
        }
        Ok(())
    }

    #[inline(never)]
    fn values(
        &mut self,
        plan: &'a Plan,
        map: &Place<'_, 'a>,
        inherited: Inherited<'a>,
    ) -> Result<(), Stop> {
        for (key, value) in map.value.as_map().into_iter().flat_map(|map| map.iter()) {
            let Some(key) = key.as_str().filter(|key| map.node.slot(key).is_none()) else {
                continue;
            };
            let old = map.old.and_then(|old| old.field(key));
            self.block(plan, &map.element(Step::Key(key), value, old), inherited)?;
        }
        Ok(())
    }

    /// `self` and `oldSelf`.
    #[inline(always)]
    fn seen(&self, place: &Place<'_, 'a>) -> (Value<'a>, Option<Value<'a>>) {
        let (own, old) = (place.value, place.old.filter(|old| !old.is_null()));
        let converted = |value| view(place.node, value, self.cx.arena());
        if self.settings.converts { (converted(own), old.map(converted)) } else { (own, old) }
    }

    #[inline(never)]
    fn binding(
        &mut self,
        place: &Place<'_, 'a>,
        bind: impl FnOnce(&mut Binding<'_, 'a>, &mut Context<'a>) -> Value<'a>,
    ) -> Value<'a> {
        let ((own, old), arena) = (self.seen(place), self.cx.arena());
        let (causes, budget) = (&self.verdict.causes, &mut self.budget);
        let mut passed = |list: &str| {
            // The next rule finds out if that was too much.
            *budget = budget.saturating_sub(causes.len() as u64);
            sound_items(place, list, causes, arena)
        };
        bind(&mut Binding { own, old, place, passed: &mut passed }, &mut self.cx)
    }

    /// Whether the block's `when` does.
    #[inline(never)]
    fn holds(
        &mut self,
        plan: &Plan,
        body: &'a Body,
        place: &Place<'_, 'a>,
        variables: Value<'a>,
    ) -> Result<bool, Stop> {
        // A built-in block for a field that a cluster's own schema lacks.
        let Some(Ok(when)) = &body.when else { return Ok(false) };
        let (own, old) = self.seen(place);
        let inputs = inputs(own, old, true, variables, &self.cx);
        let result = when.program.holds(&mut self.cx, &inputs);
        if !self.afford() {
            return Err(self.out_of_budget(None, place));
        }
        let Err(_) = result else { return Ok(matches!(result, Ok(true))) };
        let failure = self.cx.failure();
        let is_plain = failure.kind == FailureKind::Error;
        // After an error that stops rules, one has been reported for the data that it stumbles on.
        if !(is_plain && (place.is_missing() || self.settings.blocked)) {
            let detail = format!("{failure} evaluating when: {}", plan.block.when.trim());
            self.refuse(Cause::invalid(self.path(place), Shown::Nothing, detail), place);
        }
        if is_plain && !self.verdict.causes.is_full() { Ok(false) } else { Err(Stop) }
    }

    /// Whether the rest of the block is to run.
    #[inline(never)]
    fn keywords(
        &mut self,
        plan: &Plan,
        checks: &'a Checks,
        place: &Place<'_, 'a>,
        variables: Value<'a>,
    ) -> Result<bool, Stop> {
        let (mut failures, computed) = (Failures::new(), &mut Vec::new());
        let except = match checks.compared.as_deref() {
            Some((_, Some(paths))) if place.stored().is_some() => {
                *computed = self.paths(paths, place, variables)?;
                computed
            }
            _ => checks.immutable().map_or(&[][..], |immutable| &immutable.except),
        };
        let subject = Subject {
            node: place.node,
            value: place.value,
            old: place.stored(),
            is_orphan: place.is_orphan(),
            except,
            as_go: self.settings.as_go,
            at: &|| self.path(place),
            was_stored: &|| place.was_stored(self.cx.meter()),
            arena: self.cx.arena(),
            meter: self.cx.meter(),
        };
        let judged = checks.judge(subject, &mut failures).and_then(|goes_on| {
            let mut changed = failures.iter_mut().filter(|(keyword, _)| *keyword == "immutable");
            changed.try_for_each(|(_, cause)| self.show_change(cause, checks, subject, place))?;
            Ok(goes_on)
        });
        let goes_on = judged.map_err(|stop| self.stopped(stop, place))?;
        if self.settings.records_runs {
            self.record_keywords(plan, checks, place, &failures);
        }
        if !self.afford_errors(failures.len()) {
            return Err(self.out_of_budget(None, place));
        }
        for (_, cause) in failures {
            match checks.are_warnings() {
                true => self.warn(cause, place),
                false => self.refuse(cause, place),
            }
            if self.verdict.causes.is_full() {
                return Err(Stop);
            }
        }
        Ok(goes_on)
    }

    /// The `except` that an expression gives. If it fails, that is an error and excuses nothing.
    #[inline(never)]
    fn paths(
        &mut self,
        expression: &'a Expression,
        place: &Place<'_, 'a>,
        variables: Value<'a>,
    ) -> Result<Vec<Vec<Selector>>, Stop> {
        let (own, old) = self.seen(place);
        let inputs = inputs(own, old, true, variables, &self.cx);
        let result = expression.program.evaluate(&mut self.cx, &inputs);
        if !self.afford() {
            return Err(self.out_of_budget(None, place));
        }
        let read = result.map_err(|_| self.cx.failure().to_string()).and_then(|list| {
            let texts =
                list.as_items().into_iter().flatten().map(|it| it.as_str().unwrap_or_default());
            texts.map(paths::parse).collect::<Result<Vec<_>, _>>()
        });
        Ok(read.map(|paths| paths.concat()).unwrap_or_else(|why| {
            // With the value gone, there is nothing in it to excuse.
            if !place.is_missing() {
                let detail =
                    format!("{why} evaluating except: {}", expression.checked.ast().source.trim());
                self.refuse(Cause::invalid(self.path(place), Shown::Nothing, detail), place);
            }
            Vec::new()
        }))
    }

    #[cold]
    fn record_keywords(
        &mut self,
        plan: &Plan,
        checks: &Checks,
        place: &Place<'_, 'a>,
        failures: &Failures,
    ) {
        for (keyword, info) in checks.infos(&plan.block) {
            let has_run = match keyword {
                "immutable" => place.stored().is_some(),
                "required" => !place.is_orphan(),
                _ => !place.is_missing(),
            };
            let has_failed = failures.iter().any(|(failed, _)| *failed == keyword);
            let outcome = if has_failed { RuleOutcome::Failed } else { RuleOutcome::Passed };
            let site =
                RuleSite { rule: info.clone(), at: self.path(place), trace: None, authored: None };
            self.verdict.runs.extend(has_run.then(|| RuleRun {
                site,
                node: place.node_name(),
                outcome,
                cost: 0,
            }));
        }
    }

    #[cold]
    fn unusable(&mut self, place: &Place<'_, 'a>, message: &str) {
        self.refuse(Cause::new(Reason::Internal, self.path(place), Shown::Nothing, message), place);
    }

    fn path(&self, place: &Place<'_, 'a>) -> Path {
        if self.base.is_root() { place.path() } else { self.base.join(&place.path()) }
    }

    fn refuse(&mut self, cause: Cause, place: &Place<'_, 'a>) {
        let cause = self.renamed(cause, place);
        self.verdict.causes.add(cause, self.cx.meter());
    }

    /// Kubernetes' own warnings give neither a reason nor a value.
    fn warn(&mut self, cause: Cause, place: &Place<'_, 'a>) {
        let cause = self.renamed(cause, place);
        let speaks_alone =
            matches!(cause.reason, Reason::Invalid | Reason::Required | Reason::Forbidden);
        let detail = match cause.detail.is_empty() || cause.rule.is_none() && !speaks_alone {
            true => cause.message(),
            false => cause.detail,
        };
        let text = if cause.path.is_root() || cause.field.is_empty() {
            detail
        } else {
            format!("{}: {detail}", cause.field)
        };
        self.verdict.warnings.add(
            Finding { kind: cause.kind, rule: cause.rule, ..Finding::at(cause.path, text) },
            self.cx.meter(),
        );
    }

    /// With the field that the open blocks' `reportAs` give it, from the innermost out.
    fn renamed(&mut self, mut cause: Cause, place: &Place<'_, 'a>) -> Cause {
        let text = |path: Path| if path.is_root() { String::new() } else { path.to_string() };
        for index in (0..self.renames.len()).rev() {
            let rename = self.renames[index];
            let Some(at) = place.ancestry().nth(place.depth() - rename.depth) else { continue };
            let (real, report_as) = (at.path(), self.report_as(rename, at));
            let shown = text(relative(real.clone(), report_as));
            let tail = cause.field.strip_prefix(&text(real));
            if let Some(tail) = tail.filter(|tail| tail.is_empty() || tail.starts_with(['.', '[']))
            {
                cause.field = format!("{shown}{tail}").trim_start_matches('.').to_owned();
            }
        }
        cause
    }

    /// A `fieldExpression` that fails leaves the field as it is.
    fn report_as(&mut self, rename: Rename<'a>, place: &Place<'_, 'a>) -> &'a str {
        let Rename { plan, variables, .. } = rename;
        let Some(Ok(field)) = plan.field(plan.body(place.node, self.planner)) else {
            return &plan.block.report_as;
        };
        let (own, old) = self.seen(place);
        let inputs = inputs(own, old, true, variables, &self.cx);
        let result = field.program.evaluate(&mut self.cx, &inputs);
        if !self.afford() {
            self.budget = 0;
        }
        result.ok().and_then(Value::as_str).unwrap_or_default()
    }
}

/// The field at `text` from `start`. Each leading `^` goes up a step.
fn relative(mut start: Path, text: &str) -> Path {
    let rest = text.trim_start_matches('^');
    (rest.len()..text.len()).for_each(|_| _ = start.pop());
    start.join(&parse_field(rest))
}

/// The indexes of the items of the field `list` that none of the causes lies in.
fn sound_items<'a>(
    place: &Place<'_, 'a>,
    list: &str,
    causes: &[Cause],
    arena: &'a Arena,
) -> Value<'a> {
    let mut failed = HashSet::new();
    if !causes.is_empty() {
        let at = place.path().field(list);
        failed.extend(
            causes
                .iter()
                .filter_map(|cause| cause.path.segments().strip_prefix(at.segments())?.first()),
        );
    }
    let count = place.value.field(list).and_then(Value::as_items).map_or(0, <[_]>::len);
    let indexes = (0..count).filter(|&index| !failed.contains(&Segment::Index(index)));
    arena.list(indexes.map(|index| Value::int(index as i64)))
}
