//! Taking an object through the checks of its blocks. Only the parts of it that have any are visited.

mod cursor;
mod defaults;
mod failure;
mod precheck;
mod rules;
mod showing;
mod variables;
mod walk;

use std::cell::OnceCell;
use std::collections::BTreeSet;

use kcel_openapi::node::{Node, Selector};
use kcel_openapi::parse_field;
use kcel_openapi::view::view;
use kcel_runtime::{Context, FailureKind, Outcome, RULE_COST_LIMIT};
use kcel_status::{
    BoundedList, Cause, Finding, Path, Reason, Requester, RuleOutcome, RuleRun, RuleSite, Segment,
    Shown, Verdict,
};
use kcel_value::{Arena, ArenaVec, Value};

use crate::block::{Operation, Operations};
use crate::compile::Expression;
use crate::keywords::{Checks, Failures, Subject};
use crate::paths;
use crate::plan::{Body, Plan, Planner};
use crate::scope::input;
pub use cursor::Cursor;
pub use defaults::Changes;
pub use precheck::Precheck;
use precheck::Progress;
pub use showing::tree;
pub use variables::Binding;
use variables::{Declarer, Inputs, Opened, Scope, introduce};
use walk::Inherited;

/// What the API server lets the rules of one object cost.
pub const OBJECT_COST_LIMIT: u64 = 10_000_000;

/// A plan for a whole object.
pub struct RootPlan {
    pub plan: Plan,
    pub precheck: Option<Precheck>,
}

#[derive(Clone, Copy, Default)]
pub struct Settings {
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
    /// Whether the request may have empty lists or maps that the object lacks.
    pub lost_empty_values: bool,
    pub subresource: Option<kcel_status::Subresource>,
    /// Whether the value is being deleted, and is the stored one too.
    pub deletes: bool,
    pub records_runs: bool,
    pub traces: bool,
    /// How much of the budget is already gone.
    pub spent: u64,
}

/// No further rule is to run.
struct Stop;

pub struct Run<'r, 'a> {
    cx: Context<'a>,
    settings: Settings,
    operation: Operations,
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
    body: RequestBody<'a>,
    /// The object with the empty lists and maps that the request gave, if it gave any.
    restored: OnceCell<Option<Value<'a>>>,
    /// What the root blocks see as `variables`.
    variables: Value<'a>,
}

/// Parsed only if something asks how a value was given.
#[derive(Default)]
struct RequestBody<'a> {
    text: Option<&'a str>,
    parsed: OnceCell<Option<Value<'a>>>,
}

impl<'a> RequestBody<'a> {
    fn parsed(&self, arena: &'a Arena) -> Option<Value<'a>> {
        *self.parsed.get_or_init(|| kcel_document::json::parse(self.text?, arena).ok())
    }
}

/// An open block with a `reportAs` or a `fieldExpression`.
#[derive(Clone, Copy)]
struct Rename<'a> {
    plan: &'a Plan,
    /// Absent unless its `fieldExpression` may read them.
    variables: Value<'a>,
    /// That of its place.
    depth: usize,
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
            operation: Operations::only(Operation::Create),
            error_charges: 0,
            prechecked: 0,
            renames: arena.vec(0),
            body: RequestBody::default(),
            restored: OnceCell::new(),
            variables: Value::ABSENT,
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

    #[inline]
    pub fn asked_by(mut self, requester: Option<&'a Requester<'a>>) -> Self {
        introduce(requester, &mut self.cx);
        self
    }

    pub fn given_as(self, body: &'a str) -> Self {
        Self { body: RequestBody { text: Some(body), parsed: OnceCell::new() }, ..self }
    }

    pub fn with_variables(self, variables: Value<'a>) -> Self {
        Self { variables, ..self }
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
        let Settings { deletes, subresource, .. } = self.settings;
        let operation =
            if deletes { Operation::Delete } else { Operation::of(old.is_some(), subresource) };
        self.operation = Operations::only(operation);
        let (before, cursor) = (self.budget, Cursor::root(root, value, old));
        let scope = &Scope::root(self.variables);
        let inherited = Inherited { scope, ratchets: false, is_idle: deletes };
        let finished = plans.iter().all(|RootPlan { plan, precheck }| {
            self.precheck(precheck.as_ref(), &cursor)
                || !plan.block.applies_during(operation)
                || cursor.is_missing() && !plan.minds_absence()
                || self.enter(plan, &cursor, inherited).is_ok()
        });
        self.verdict.interrupted |=
            self.cx.meter().stopped() == Some(kcel_value::Stop::Interrupted);
        self.verdict.cost += before - self.budget;
        finished
    }

    /// Whether all the rules hold. If it cannot tell, those that it got through are paid for.
    #[inline]
    fn precheck(&mut self, precheck: Option<&'a Precheck>, root: &Cursor<'_, 'a>) -> bool {
        let Settings { converts, blocked, records_runs, traces, deletes, .. } = self.settings;
        let is_simple = !(deletes || converts || blocked || records_runs || traces);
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

    /// `self` and `oldSelf`.
    #[inline(always)]
    fn seen(&self, cursor: &Cursor<'_, 'a>) -> (Value<'a>, Option<Value<'a>>) {
        let (own, old) = (cursor.value, cursor.old.filter(|old| !old.is_null()));
        let converted = |value| view(cursor.node, value, self.cx.arena());
        if self.settings.converts { (converted(own), old.map(converted)) } else { (own, old) }
    }

    /// What a `when` sees, for which `oldSelf` is an optional.
    #[inline(always)]
    fn inputs<'p>(&self, cursor: &Cursor<'_, 'a>, scope: &'p Scope<'p, 'a>) -> Inputs<'p, 'a> {
        let (own, old) = self.seen(cursor);
        Inputs::new(own, self.cx.arena().optional(old), scope)
    }

    #[inline(never)]
    fn evaluate(&mut self, expression: &'a Expression, inputs: &Inputs<'_, 'a>) -> Outcome<'a> {
        let inputs = self.bound(expression, inputs);
        expression.program.evaluate(&mut self.cx, &inputs)
    }

    #[inline(always)]
    fn bound(
        &mut self,
        expression: &Expression,
        inputs: &Inputs<'_, 'a>,
    ) -> [Value<'a>; input::COUNT] {
        inputs.with(match expression.reads_variables {
            true => inputs.scope.variables(|opened, above| self.bind(opened, above)),
            false => Value::ABSENT,
        })
    }

    #[inline(never)]
    fn bind(&mut self, opened: &Opened<'_, 'a>, above: Value<'a>) -> Value<'a> {
        let Opened { cursor, declarer, errors, .. } = *opened;
        let ((own, old), arena) = (self.seen(cursor), self.cx.arena());
        let (causes, budget) = (&self.verdict.causes, &mut self.budget);
        let mut passed = |list: &str| {
            // The next rule finds out if that was too much.
            *budget = budget.saturating_sub(errors as u64);
            sound_items(cursor, list, &causes[..errors], arena)
        };
        let sent = || cursor.within(self.body.parsed(arena)?);
        let mut binding = Binding { own, old, cursor, passed: &mut passed, sent: &sent };
        binding.of(declarer, above, &mut self.cx)
    }

    /// Whether the block's `when` does.
    #[inline(never)]
    fn holds(
        &mut self,
        plan: &Plan,
        body: &'a Body,
        cursor: &Cursor<'_, 'a>,
        scope: &Scope<'_, 'a>,
    ) -> Result<bool, Stop> {
        // A built-in block for a field that a cluster's own schema lacks.
        let Some(Ok(when)) = &body.when else { return Ok(false) };
        let inputs = self.bound(when, &self.inputs(cursor, scope));
        let result = when.program.evaluate(&mut self.cx, &inputs);
        if !self.afford() {
            return Err(self.out_of_budget(None, cursor));
        }
        let Err(_) = result else { return Ok(result.is_ok_and(Value::is_true)) };
        let failure = self.cx.failure();
        let is_plain = failure.kind == FailureKind::Error;
        // After an error that stops rules, one has been reported for the data that it stumbles on.
        if !(is_plain && (cursor.is_missing() || self.settings.blocked)) {
            let detail = format!("{failure} evaluating when: {}", plan.block.when.trim());
            self.refuse(Cause::invalid(self.path(cursor), Shown::Nothing, detail), cursor);
        }
        if is_plain && !self.verdict.causes.is_full() { Ok(false) } else { Err(Stop) }
    }

    /// Whether the rest of the block is to run.
    #[inline(never)]
    fn keywords(
        &mut self,
        plan: &Plan,
        checks: &'a Checks,
        cursor: &Cursor<'_, 'a>,
        scope: &Scope<'_, 'a>,
    ) -> Result<bool, Stop> {
        let (mut failures, computed) = (Failures::new(), &mut Vec::new());
        let except = match checks.compared.as_deref() {
            Some((_, Some(paths))) if cursor.stored().is_some() => {
                *computed = self.paths(paths, cursor, scope)?;
                computed
            }
            _ => checks.immutable().map_or(&[][..], |immutable| &immutable.except),
        };
        let subject = Subject {
            node: cursor.node,
            value: cursor.value,
            old: cursor.stored(),
            is_orphan: cursor.is_orphan(),
            except,
            as_go: self.settings.as_go,
            at: &|| self.path(cursor),
            was_stored: &|| cursor.was_stored(self.cx.meter()),
            arena: self.cx.arena(),
            meter: self.cx.meter(),
        };
        let judged = checks.judge(subject, &mut failures).and_then(|goes_on| {
            let mut changed = failures.iter_mut().filter(|(keyword, _)| *keyword == "immutable");
            changed.try_for_each(|(_, cause)| self.show_change(cause, checks, subject, cursor))?;
            Ok(goes_on)
        });
        let goes_on = judged.map_err(|stop| self.stopped(stop, cursor))?;
        if self.settings.records_runs {
            self.record_keywords(plan, checks, cursor, &failures);
        }
        if !self.afford_errors(failures.len()) {
            return Err(self.out_of_budget(None, cursor));
        }
        for (_, cause) in failures {
            match checks.are_warnings() {
                true => self.warn(cause, cursor),
                false => self.refuse(cause, cursor),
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
        cursor: &Cursor<'_, 'a>,
        scope: &Scope<'_, 'a>,
    ) -> Result<Vec<Vec<Selector>>, Stop> {
        let result = self.evaluate(expression, &self.inputs(cursor, scope));
        if !self.afford() {
            return Err(self.out_of_budget(None, cursor));
        }
        let read = result.map_err(|_| self.cx.failure().to_string()).and_then(|list| {
            let texts =
                list.as_items().into_iter().flatten().map(|it| it.as_str().unwrap_or_default());
            texts.map(paths::parse).collect::<Result<Vec<_>, _>>()
        });
        Ok(read.map(|paths| paths.concat()).unwrap_or_else(|why| {
            // With the value gone, there is nothing in it to excuse.
            if !cursor.is_missing() {
                let detail =
                    format!("{why} evaluating except: {}", expression.checked.ast().source.trim());
                self.refuse(Cause::invalid(self.path(cursor), Shown::Nothing, detail), cursor);
            }
            Vec::new()
        }))
    }

    #[cold]
    fn record_keywords(
        &mut self,
        plan: &Plan,
        checks: &Checks,
        cursor: &Cursor<'_, 'a>,
        failures: &Failures,
    ) {
        for (keyword, info) in checks.infos(&plan.block) {
            let has_run = match keyword {
                "immutable" => cursor.stored().is_some(),
                "required" => !cursor.is_orphan(),
                _ => !cursor.is_missing(),
            };
            let has_failed = failures.iter().any(|(failed, _)| *failed == keyword);
            let outcome = if has_failed { RuleOutcome::Failed } else { RuleOutcome::Passed };
            let site =
                RuleSite { rule: info.clone(), at: self.path(cursor), trace: None, authored: None };
            self.verdict.runs.extend(has_run.then(|| RuleRun {
                site,
                node: cursor.node_name(),
                outcome,
                cost: 0,
            }));
        }
    }

    #[cold]
    fn unusable(&mut self, cursor: &Cursor<'_, 'a>, message: &str) {
        self.refuse(
            Cause::new(Reason::Internal, self.path(cursor), Shown::Nothing, message),
            cursor,
        );
    }

    fn path(&self, cursor: &Cursor<'_, 'a>) -> Path {
        if self.base.is_root() { cursor.path() } else { self.base.join(&cursor.path()) }
    }

    fn refuse(&mut self, cause: Cause, cursor: &Cursor<'_, 'a>) {
        let cause = self.renamed(cause, cursor);
        self.verdict.causes.add(cause, self.cx.meter());
    }

    /// Kubernetes' own warnings give neither a reason nor a value.
    fn warn(&mut self, cause: Cause, cursor: &Cursor<'_, 'a>) {
        let cause = self.renamed(cause, cursor);
        let speaks_alone =
            matches!(cause.reason, Reason::Invalid | Reason::Required | Reason::Forbidden);
        let detail = match cause.detail.is_empty() || cause.rule.is_none() && !speaks_alone {
            true => cause.message(),
            false => cause.detail,
        };
        let text = if cause.path.is_root() || cause.field.is_empty() {
            detail
        } else {
            [&cause.field, ": ", &detail].concat()
        };
        self.verdict.warnings.add(
            Finding { kind: cause.kind, rule: cause.rule, ..Finding::at(cause.path, text) },
            self.cx.meter(),
        );
    }

    /// With the field that the open blocks' `reportAs` give it, from the innermost out.
    fn renamed(&mut self, mut cause: Cause, cursor: &Cursor<'_, 'a>) -> Cause {
        let text = |path: Path| if path.is_root() { String::new() } else { path.text() };
        for index in (0..self.renames.len()).rev() {
            let rename = self.renames[index];
            let Some(at) = cursor.ancestry().nth(cursor.depth() - rename.depth) else { continue };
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
    fn report_as(&mut self, rename: Rename<'a>, cursor: &Cursor<'_, 'a>) -> &'a str {
        let Rename { plan, variables, .. } = rename;
        let Some(Ok(field)) = plan.field(plan.body(cursor.node, self.planner)) else {
            return &plan.block.report_as;
        };
        let result = self.evaluate(field, &self.inputs(cursor, &Scope::root(variables)));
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
    start.append(parse_field(rest));
    start
}

/// The indexes of the items of the field `list` that none of the causes lies in.
fn sound_items<'a>(
    cursor: &Cursor<'_, 'a>,
    list: &str,
    causes: &[Cause],
    arena: &'a Arena,
) -> Value<'a> {
    let mut failed = BTreeSet::new();
    if !causes.is_empty() {
        let at = cursor.path().field(list);
        failed.extend(
            causes
                .iter()
                .filter_map(|cause| cause.path.segments().strip_prefix(at.segments())?.first()),
        );
    }
    let count = cursor.value.field(list).and_then(Value::as_items).map_or(0, <[_]>::len);
    let indexes = (0..count).filter(|&index| !failed.contains(&Segment::Index(index)));
    arena.list(indexes.map(|index| Value::int(index as i64)))
}
