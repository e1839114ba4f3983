//! Running the rules of an object. Only the parts of it that have rules are visited.

use std::cell::Cell;

use kcel_runtime::{Context, Failed, FailureKind, RULE_COST_LIMIT};
use kcel_value::{Arena, Value};

use super::glance::Progress;
use super::{
    Expression, Inputs, NodeRules, OBJECT_COST_LIMIT, PlannedRule, RuleInfo, input, inputs,
};
use crate::cause::{Cause, RuleSite};
use crate::correlate::{Twins, unchanged};
use crate::crowding::Crowded;
use crate::model::Rule;
use crate::node::{Node, Role};
use crate::path::{Path, Segment, Step};
use crate::verdict::{RuleOutcome, RuleRun, Verdict};
use crate::view::view;

pub(super) const OUT_OF_BUDGET: &str =
    "failed due to running out of cost budget, no further validation rules will be run";

const ERROR_COST: u64 = 50;

#[derive(Clone, Copy, Default)]
pub(crate) struct Settings {
    /// Whether rules see some value differently from its JSON.
    pub converts: bool,
    pub ratchets: bool,
    /// After an error that stops rules, only those marked `always` run.
    pub blocked: bool,
    /// Whether a failure shows the value instead of the schema's type.
    pub shows_values: bool,
    /// Whether failures are worded as a built-in kind's are.
    pub native: bool,
    pub records_runs: bool,
    pub traces: bool,
    /// How much of the budget is already gone.
    pub spent: u64,
}

/// No further rule is to run.
pub(crate) struct Stop;

pub(crate) struct Run<'r, 'a> {
    pub(crate) cx: Context<'a>,
    pub(crate) settings: Settings,
    pub(super) infos: &'r [RuleInfo],
    pub(crate) verdict: &'r mut Verdict,
    /// Where the value that is being validated lies.
    base: &'r Path,
    budget: u64,
    /// What rules have paid of the budget for their errors, and not for evaluating.
    error_charges: u64,
    /// How many of the next nodes with rules are known to pass, and are paid for.
    glanced: usize,
}

/// A value, its stored twin and the way there.
pub(crate) struct Place<'p, 'a> {
    parent: Option<&'p Place<'p, 'a>>,
    way: Way<'a>,
    pub node: &'a Node,
    pub value: Value<'a>,
    pub old: Option<Value<'a>>,
    unchanged: Cell<Option<bool>>,
}

/// As [`Step`], but a property's name is looked up only for an error.
#[derive(Clone, Copy)]
enum Way<'a> {
    Slot(usize),
    Other(Step<'a>),
}

impl<'p, 'a> Place<'p, 'a> {
    #[inline(always)]
    fn new(
        parent: Option<&'p Self>,
        way: Way<'a>,
        node: &'a Node,
        value: Value<'a>,
        old: Option<Value<'a>>,
    ) -> Self {
        Self { parent, way, node, value, old, unchanged: Cell::new(None) }
    }

    pub fn root(node: &'a Node, value: Value<'a>, old: Option<Value<'a>>) -> Self {
        Self::new(None, Way::Slot(0), node, value, old)
    }

    #[inline]
    pub fn child(
        &'p self,
        step: Step<'a>,
        node: &'a Node,
        value: Value<'a>,
        old: Option<Value<'a>>,
    ) -> Self {
        Self::new(Some(self), Way::Other(step), node, value, old)
    }

    /// The last step to a [child](Self::child).
    pub fn step(&self) -> Option<Step<'a>> {
        match self.way {
            Way::Slot(_) => None,
            Way::Other(step) => Some(step),
        }
    }

    /// What was stored here, which is absent if only its owner was. A new item has no owner.
    pub fn stored(&self) -> Option<Value<'a>> {
        let owner = self.parent.filter(|_| !matches!(self.step(), Some(Step::Index(_))));
        self.old.or_else(|| owner?.old.map(|_| Value::ABSENT))
    }

    fn ancestry(&self) -> impl Iterator<Item = &Self> {
        std::iter::successors(Some(self), |place| place.parent)
    }

    /// Whether ratcheting forgives a failure here: the value is unchanged, or if it has no twin
    /// the nearest one above that has. The root holds the metadata, and so is never unchanged.
    pub fn is_forgiven(&self, arena: &'a Arena) -> bool {
        let Some((place, old)) = self.ancestry().find_map(|place| Some((place, place.old?))) else {
            return false;
        };
        let Some(parent) = place.parent else { return false };
        if place.node.role == Role::TypeName && parent.parent.is_none() {
            return false;
        }
        let answer =
            place.unchanged.get().unwrap_or_else(|| unchanged(place.node, place.value, old, arena));
        place.unchanged.set(Some(answer));
        answer
    }
}

impl<'r, 'a> Run<'r, 'a> {
    pub fn new(
        arena: &'a Arena,
        settings: Settings,
        infos: &'r [RuleInfo],
        base: &'r Path,
        verdict: &'r mut Verdict,
    ) -> Self {
        let budget = OBJECT_COST_LIMIT.saturating_sub(settings.spent);
        let cx = Context::new(arena);
        Self { cx, settings, infos, verdict, base, budget, error_charges: 0, glanced: 0 }
    }

    pub fn interrupted_by(mut self, interrupt: Option<&'a dyn Fn() -> bool>) -> Self {
        interrupt.into_iter().for_each(|interrupt| self.cx.set_interrupt(interrupt));
        self
    }

    /// False if a limit on cost was passed.
    pub fn all(self, root: &'a Node, value: Value<'a>, old: Option<Value<'a>>) -> bool {
        self.metered(|run| {
            if run.glance(root, value, old.is_none()) {
                return Ok(());
            }
            run.visit(&Place::root(root, value, old), Value::ABSENT)
        })
    }

    #[inline(always)]
    pub(crate) fn metered(mut self, walk: impl FnOnce(&mut Self) -> Result<(), Stop>) -> bool {
        let before = self.budget;
        let finished = walk(&mut self).is_ok();
        self.verdict.interrupted = !finished && self.cx.failure().kind == FailureKind::Interrupted;
        self.verdict.cost += before - self.budget;
        finished
    }

    pub(crate) fn path(&self, place: &Place<'_, 'a>) -> Path {
        let steps = place.ancestry().filter_map(|place| {
            Some(Segment::from(match place.way {
                Way::Slot(slot) => Step::Field(place.parent?.node.name_of(slot)),
                Way::Other(step) => step,
            }))
        });
        let steps: Vec<Segment> = steps.collect();
        self.base.segments().iter().cloned().chain(steps.into_iter().rev()).collect()
    }

    /// Whether all the rules hold. If it cannot tell, those that it got through are paid for.
    #[inline]
    fn glance(&mut self, root: &'a Node, value: Value<'a>, is_create: bool) -> bool {
        let Settings { converts, blocked, records_runs, traces, .. } = self.settings;
        let is_simple = !(converts || blocked || records_runs || traces);
        let glance = root.rules.as_ref().and_then(|rules| rules.glance.as_ref());
        let Some(glance) = glance.filter(|_| is_simple && self.budget > RULE_COST_LIMIT) else {
            return false;
        };
        let mut progress = Progress::new(&mut self.cx, is_create);
        let is_done = glance.at(value, &mut progress);
        self.budget -= progress.cost;
        self.glanced = progress.nodes;
        is_done
    }

    fn visit(&mut self, place: &Place<'_, 'a>, mut variables: Value<'a>) -> Result<(), Stop> {
        let (node, value) = (place.node, place.value);
        let Some(rules) = node.rules.as_deref().filter(|_| !value.is_null()) else { return Ok(()) };
        match self.glanced.checked_sub(1) {
            _ if !rules.has_own() => {}
            Some(left) => self.glanced = left,
            None => variables = self.own_rules(rules, place, variables)?,
        }
        for &slot in &rules.fields {
            if let Some(field) = node.field_of(value, slot) {
                let old = place.old.and_then(|old| node.field_of(old, slot));
                self.visit(
                    &Place::new(Some(place), Way::Slot(slot), &node.fields[slot], field, old),
                    variables,
                )?;
            }
        }
        if let (true, Some(item_node), Some(items)) =
            (rules.in_items, &node.items, value.as_items())
        {
            let twins = Twins::of(node, place.old, self.cx.arena());
            for (index, &item) in items.iter().enumerate() {
                let way = Way::Other(Step::Index(index));
                self.visit(
                    &Place::new(Some(place), way, item_node, item, twins.find(item)),
                    variables,
                )?;
            }
        }
        if rules.in_values { self.visit_values(place, variables) } else { Ok(()) }
    }

    #[inline(never)]
    fn visit_values(&mut self, place: &Place<'_, 'a>, variables: Value<'a>) -> Result<(), Stop> {
        let Some((value_node, map)) = place.node.values().zip(place.value.as_map()) else {
            return Ok(());
        };
        for (key, value) in map.iter() {
            let Some(key) = key.as_str().filter(|key| place.node.slot(key).is_none()) else {
                continue;
            };
            let old = place.old.and_then(|old| old.field(key));
            self.visit(
                &Place::new(Some(place), Way::Other(Step::Key(key)), value_node, value, old),
                variables,
            )?;
        }
        Ok(())
    }

    /// Runs the rules of a block of a rule set.
    #[inline(never)]
    pub(crate) fn rules_at(
        &mut self,
        rules: &'a NodeRules,
        place: &Place<'_, 'a>,
        variables: Value<'a>,
    ) -> Result<(), Stop> {
        self.own_rules(rules, place, variables).map(drop)
    }

    /// Runs the rules of one node, and gives the variables for those below.
    #[inline(always)]
    fn own_rules(
        &mut self,
        rules: &'a NodeRules,
        place: &Place<'_, 'a>,
        mut variables: Value<'a>,
    ) -> Result<Value<'a>, Stop> {
        let (mut own, mut old) = (place.value, place.old.filter(|old| !old.is_null()));
        if self.settings.converts {
            let seen = |value| view(place.node, value, self.cx.arena());
            (own, old) = (seen(own), old.map(seen));
        }
        if rules.variables.is_some() {
            variables = rules.bind_variables(own, old, variables, &mut self.cx);
        }
        if self.budget == 0 && !rules.rules.is_empty() {
            return Err(self.out_of_budget(None, place));
        }
        let plain = inputs(own, old, false, variables, &self.cx);
        let is_special = self.settings.blocked | self.settings.records_runs | self.settings.traces;
        let settled = !is_special && self.joined_rules_hold(rules, own);
        if settled && rules.apart == 0 {
            return Ok(variables);
        }
        for rule in rules.rules.iter().filter(|rule| !(settled && rule.joined)) {
            match &rule.compiled.rule {
                Some(test) if rule.is_plain && !is_special => {
                    let result = test.program.holds(&mut self.cx, &plain);
                    self.charge(rule, place)?;
                    if !matches!(result, Ok(true)) {
                        self.conclude(rule, place, result, &plain)?;
                    }
                }
                _ => self.any_rule(rule, place, &plain)?,
            }
        }
        Ok(variables)
    }

    /// Runs the joined rules ahead of the others, unless the order could decide which of them the
    /// budget runs out at.
    #[inline(always)]
    fn joined_rules_hold(&mut self, rules: &'a NodeRules, own: Value<'a>) -> bool {
        let Some(joined) = &rules.joined else { return false };
        joined.hold(&mut self.cx, own)
            && self.cx.cost() + rules.apart * RULE_COST_LIMIT <= self.budget
            && self.afford()
    }

    #[inline(never)]
    fn any_rule(
        &mut self,
        rule: &'a PlannedRule,
        place: &Place<'_, 'a>,
        plain: &Inputs<'a>,
    ) -> Result<(), Stop> {
        let (compiled, written) = (&*rule.compiled, &self.infos[rule.id.0].rule);
        let old = plain[input::OLD_SELF].present();
        if self.settings.blocked && !written.always {
            return Ok(());
        }
        // The server runs a stored rule whose `messageExpression` does not compile.
        if let Some(error) =
            compiled.error.as_ref().filter(|_| compiled.rule.is_none() || written.extensions)
        {
            self.fault(Some(rule), place, format!("rule compile error: {}", error.detail));
            return Ok(());
        }
        if compiled.uses_old_self && old.is_none() && !rule.optional_old_self
            || compiled.expressions().next().is_none()
        {
            return Ok(());
        }
        let mut inputs = inputs(
            plain[input::SELF],
            old,
            rule.optional_old_self,
            plain[input::VARIABLES],
            &self.cx,
        );
        let (budget, mut outcome) = (self.budget + self.error_charges, RuleOutcome::Passed);
        let finished = self.each_item(rule, place, &mut inputs, &mut outcome);
        if self.settings.records_runs {
            let site =
                RuleSite { rule: rule.id, at: self.path(place), trace: None, authored: None };
            let outcome = if finished.is_ok() { outcome } else { RuleOutcome::Error };
            let left = self.budget + self.error_charges;
            let cost = if finished.is_ok() { budget - left } else { self.cx.cost() };
            self.verdict.runs.push(RuleRun { site, outcome, cost });
        }
        finished
    }

    /// Judges the rule once, or once for each item of its `forEach`.
    fn each_item(
        &mut self,
        rule: &'a PlannedRule,
        place: &Place<'_, 'a>,
        inputs: &mut Inputs<'a>,
        outcome: &mut RuleOutcome,
    ) -> Result<(), Stop> {
        let mut items = &[Value::ABSENT][..];
        if let Some(list) = &rule.compiled.for_each {
            let result = list.program.evaluate(&mut self.cx, inputs);
            self.charge(rule, place)?;
            match result.and_then(|list| {
                list.as_items().ok_or_else(|| self.cx.fail_with("forEach did not give a list"))
            }) {
                Ok(found) => items = found,
                Err(failed) => {
                    return self
                        .conclude(rule, place, Err(failed), inputs)
                        .map(|found| *outcome = found);
                }
            }
        }
        for &item in items {
            inputs[input::ITEM] = item;
            let mut result = Ok(false);
            if let Some(test) = &rule.compiled.rule {
                result = test.program.holds(&mut self.cx, inputs);
                self.charge(rule, place)?;
            }
            let reported = (self.verdict.causes.len(), self.verdict.warnings.len());
            match self.conclude(rule, place, result, inputs)? {
                RuleOutcome::Passed => continue,
                found => *outcome = found,
            }
            if let Some(test) = rule.compiled.rule.as_ref().filter(|_| self.settings.traces) {
                self.trace(test, inputs, reported);
            }
        }
        Ok(())
    }

    /// Gives what decided `test` to the causes and warnings after those that were `reported`.
    #[cold]
    fn trace(&mut self, test: &'a Expression, inputs: &Inputs<'a>, reported: (usize, usize)) {
        let trace = test.tracer.trace(&test.checked, &mut self.cx, inputs);
        let causes = self.verdict.causes[reported.0..].iter_mut().map(|cause| &mut cause.rule);
        let warnings = self.verdict.warnings[reported.1..].iter_mut().map(|note| &mut note.rule);
        causes.chain(warnings).flatten().for_each(|site| site.trace.clone_from(&trace));
    }

    /// Takes the cost of the last evaluation from the budget, if it is there.
    #[inline(always)]
    pub(crate) fn afford(&mut self) -> bool {
        let cost = self.cx.cost().saturating_add(self.cx.take_deferred_cost());
        self.budget.checked_sub(cost).map(|left| self.budget = left).is_some()
    }

    /// A rule under extensions can make many errors at little cost, so each is charged for the
    /// memory that it takes.
    pub(super) fn afford_error(&mut self, rule: &Rule, detail: &str) -> bool {
        let cost = if rule.extensions { ERROR_COST + detail.len() as u64 / 10 } else { 0 };
        let Some(left) = self.budget.checked_sub(cost) else { return false };
        (self.budget, self.error_charges) = (left, self.error_charges + cost);
        true
    }

    /// As [`Run::afford_error`], for errors that no rule made.
    #[inline]
    pub(crate) fn afford_errors(&mut self, count: usize) -> bool {
        self.budget.checked_sub(ERROR_COST * count as u64).map(|left| self.budget = left).is_some()
    }

    /// Charges for work outside any expression. The next rule finds out if that was too much.
    pub(crate) fn spend(&mut self, cost: usize) {
        self.budget = self.budget.saturating_sub(cost as u64);
    }

    #[inline(always)]
    fn charge(&mut self, rule: &PlannedRule, place: &Place<'_, 'a>) -> Result<(), Stop> {
        if self.afford() { Ok(()) } else { Err(self.out_of_budget(Some(rule), place)) }
    }

    #[cold]
    pub(crate) fn overspent(&mut self, place: &Place<'_, 'a>) -> Stop {
        self.out_of_budget(None, place)
    }

    #[cold]
    fn out_of_budget(&mut self, rule: Option<&PlannedRule>, place: &Place<'_, 'a>) -> Stop {
        self.fault(rule, place, format!("validation {OUT_OF_BUDGET}"));
        Stop
    }

    #[inline(never)]
    fn conclude(
        &mut self,
        rule: &'a PlannedRule,
        place: &Place<'_, 'a>,
        result: Result<bool, Failed>,
        inputs: &Inputs<'a>,
    ) -> Result<RuleOutcome, Stop> {
        match result {
            Ok(true) => Ok(RuleOutcome::Passed),
            Ok(false) => self.failed(rule, place, inputs),
            Err(_) => self.evaluation_error(rule, place),
        }
    }

    pub(super) fn evaluation_error(
        &mut self,
        rule: &PlannedRule,
        place: &Place<'_, 'a>,
    ) -> Result<RuleOutcome, Stop> {
        let (failure, name) = (self.cx.failure(), self.infos[rule.id.0].rule.label());
        // An error has already been reported for the data that such a rule stumbles on.
        if self.settings.blocked && failure.kind == FailureKind::Error {
            return Ok(RuleOutcome::Error);
        }
        let detail = match failure.kind {
            FailureKind::Error if failure.message.starts_with("no such overload") => {
                format!(
                    "'{failure}': call arguments did not match a supported operator, function or macro signature for rule: {name}"
                )
            }
            FailureKind::Error => format!("{failure} evaluating rule: {name}"),
            FailureKind::CostLimit => {
                format!(
                    "'{failure}': no further validation rules will be run due to call cost exceeds limit for rule: {name}"
                )
            }
            _ => format!("'{failure}': no further validation rules will be run after rule: {name}"),
        };
        self.fault(Some(rule), place, detail);
        let goes_on = failure.kind == FailureKind::Error && !self.verdict.causes.is_full();
        if goes_on { Ok(RuleOutcome::Error) } else { Err(Stop) }
    }

    /// An error that is not a rule's own verdict, which ratcheting never forgives.
    fn fault(&mut self, rule: Option<&PlannedRule>, place: &Place<'_, 'a>, detail: String) {
        let at = self.path(place);
        let rule = rule.map(|rule| RuleSite {
            rule: rule.id,
            at: at.clone(),
            trace: None,
            authored: None,
        });
        self.verdict
            .causes
            .add(Cause { rule, ..Cause::invalid(at, &*place.node.type_name, detail) });
    }
}
