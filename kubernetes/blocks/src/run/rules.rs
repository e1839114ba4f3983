//! Running the rules of one block, and paying for them.

use kcel_openapi::Rule;
use kcel_runtime::{Failed, FailureKind, RULE_COST_LIMIT};
use kcel_status::{BoundedList, Cause, Kind, RuleOutcome, RuleRun, RuleSite};
use kcel_value::Value;

use super::{Cursor, Inputs, Run, Scope, Stop};
use crate::compile::Expression;
use crate::plan::{PlannedRule, Rules, STEPS_A_BLOCK};

pub(super) const OUT_OF_BUDGET: &str =
    "failed due to running out of cost budget, no further validation rules will be run";

const ERROR_COST: u64 = 50;

impl<'a> Run<'_, 'a> {
    #[inline(never)]
    pub(super) fn rules(
        &mut self,
        rules: &'a Rules,
        cursor: &Cursor<'_, 'a>,
        scope: &Scope<'_, 'a>,
    ) -> Result<(), Stop> {
        let (own, old) = self.seen(cursor);
        if self.budget == 0 {
            return Err(self.out_of_budget(None, cursor));
        }
        let plain = Inputs::new(own, old.unwrap_or(Value::ABSENT), scope);
        let is_special = self.settings.blocked | self.settings.records_runs | self.settings.traces;
        let settled = !is_special && self.joined_rules_hold(rules, own);
        if settled && rules.apart == 0 {
            return Ok(());
        }
        for rule in rules.all.iter().filter(|rule| !(settled && rule.joined)) {
            match &rule.compiled.rule {
                Some(test) if rule.is_plain && !is_special => {
                    let result = self.evaluate(test, &plain).map(Value::is_true);
                    self.charge(rule, cursor)?;
                    if !matches!(result, Ok(true)) {
                        self.conclude(rule, cursor, result, &plain)?;
                    }
                }
                _ => self.any_rule(rule, cursor, &plain)?,
            }
        }
        Ok(())
    }

    /// Runs the joined rules ahead of the others, unless the order could decide which of them the
    /// budget runs out at.
    #[inline(always)]
    fn joined_rules_hold(&mut self, rules: &'a Rules, own: Value<'a>) -> bool {
        let Some(joined) = &rules.joined else { return false };
        joined.hold(&mut self.cx, own)
            && self.cx.cost() + rules.apart * RULE_COST_LIMIT <= self.budget
            && self.afford()
    }

    #[inline(never)]
    fn any_rule(
        &mut self,
        rule: &'a PlannedRule,
        cursor: &Cursor<'_, 'a>,
        plain: &Inputs<'_, 'a>,
    ) -> Result<(), Stop> {
        let (compiled, written) = (&*rule.compiled, &*rule.written);
        let old = plain.old.present();
        if self.settings.blocked && !written.always || rule.never_runs {
            return Ok(());
        }
        // The server runs a stored rule whose `messageExpression` does not compile.
        if let Some(error) =
            compiled.error.as_ref().filter(|_| compiled.rule.is_none() || written.extensions)
        {
            self.fault(
                Kind::Compilation,
                Some(rule),
                cursor,
                format!("rule compile error: {}", error.detail),
            );
            return Ok(());
        }
        if compiled.uses_old_self && old.is_none() && !rule.optional_old_self
            || compiled.expressions().next().is_none()
        {
            return Ok(());
        }
        let mut inputs = *plain;
        if rule.optional_old_self {
            inputs.old = self.cx.arena().optional(old);
        }
        let (budget, mut outcome) = (self.budget + self.error_charges, RuleOutcome::Passed);
        let finished = self.each_item(rule, cursor, &mut inputs, &mut outcome);
        if self.settings.records_runs {
            let site = RuleSite {
                rule: rule.info().clone(),
                at: self.path(cursor),
                trace: None,
                authored: None,
            };
            let outcome = if finished.is_ok() { outcome } else { RuleOutcome::Error };
            let left = self.budget + self.error_charges;
            let cost = if finished.is_ok() { budget - left } else { self.cx.cost() };
            self.verdict.runs.push(RuleRun { site, node: cursor.node_name(), outcome, cost });
        }
        finished
    }

    /// Judges the rule once, or once for each item of its `forEach`.
    fn each_item(
        &mut self,
        rule: &'a PlannedRule,
        cursor: &Cursor<'_, 'a>,
        inputs: &mut Inputs<'_, 'a>,
        outcome: &mut RuleOutcome,
    ) -> Result<(), Stop> {
        let mut items = &[Value::ABSENT][..];
        if let Some(list) = &rule.compiled.for_each {
            let result = self.evaluate(list, inputs);
            self.charge(rule, cursor)?;
            match result.and_then(|list| {
                list.as_items().ok_or_else(|| self.cx.fail_with("forEach did not give a list"))
            }) {
                Ok(found) => items = found,
                Err(failed) => {
                    return self
                        .conclude(rule, cursor, Err(failed), inputs)
                        .map(|found| *outcome = found);
                }
            }
        }
        for &item in items {
            inputs.item = item;
            let mut result = Ok(false);
            if let Some(test) = &rule.compiled.rule {
                result = self.evaluate(test, inputs).map(Value::is_true);
                self.charge(rule, cursor)?;
            }
            let reported = (self.verdict.causes.len(), self.verdict.warnings.len());
            match self.conclude(rule, cursor, result, inputs)? {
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
    fn trace(&mut self, test: &'a Expression, inputs: &Inputs<'_, 'a>, reported: (usize, usize)) {
        let inputs = self.bound(test, inputs);
        let trace = test.tracer.trace(&test.checked, &mut self.cx, &inputs);
        let causes = self.verdict.causes[reported.0..].iter_mut().map(|cause| &mut cause.rule);
        let warnings = self.verdict.warnings[reported.1..].iter_mut().map(|note| &mut note.rule);
        causes.chain(warnings).flatten().for_each(|site| site.trace.clone_from(&trace));
    }

    /// Takes the cost of the last evaluation from the budget, if it is there.
    #[inline(always)]
    pub(super) fn afford(&mut self) -> bool {
        let cost = self.cx.cost().saturating_add(self.cx.take_deferred_cost());
        self.cx.meter().count(cost);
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
    pub(super) fn afford_errors(&mut self, count: usize) -> bool {
        self.budget.checked_sub(ERROR_COST * count as u64).map(|left| self.budget = left).is_some()
    }

    #[inline(always)]
    fn charge(&mut self, rule: &PlannedRule, cursor: &Cursor<'_, 'a>) -> Result<(), Stop> {
        if self.afford() {
            self.proceed(cursor, 0)
        } else {
            Err(self.out_of_budget(Some(rule), cursor))
        }
    }

    /// Heeds the work limit and the interrupt, which a short rule does not, however often it runs.
    #[inline(always)]
    pub(super) fn proceed(&mut self, cursor: &Cursor<'_, 'a>, parts: usize) -> Result<(), Stop> {
        self.cx
            .meter()
            .spend(STEPS_A_BLOCK + parts as u64)
            .map_err(|stop| self.stopped(stop, cursor))
    }

    #[cold]
    pub(super) fn stopped(&mut self, stop: kcel_value::Stop, cursor: &Cursor<'_, 'a>) -> Stop {
        let failure = kcel_runtime::Failure::from(stop);
        self.fault(
            Kind::Limit,
            None,
            cursor,
            format!("'{failure}': no further validation rules will be run"),
        );
        Stop
    }

    #[cold]
    pub(super) fn out_of_budget(
        &mut self,
        rule: Option<&PlannedRule>,
        cursor: &Cursor<'_, 'a>,
    ) -> Stop {
        self.fault(Kind::Limit, rule, cursor, format!("validation {OUT_OF_BUDGET}"));
        Stop
    }

    #[inline(never)]
    fn conclude(
        &mut self,
        rule: &'a PlannedRule,
        cursor: &Cursor<'_, 'a>,
        result: Result<bool, Failed>,
        inputs: &Inputs<'_, 'a>,
    ) -> Result<RuleOutcome, Stop> {
        match result {
            Ok(true) => Ok(RuleOutcome::Passed),
            Ok(false) => self.failed(rule, cursor, inputs),
            Err(_) => self.evaluation_error(rule, cursor),
        }
    }

    pub(super) fn evaluation_error(
        &mut self,
        rule: &PlannedRule,
        cursor: &Cursor<'_, 'a>,
    ) -> Result<RuleOutcome, Stop> {
        let (failure, name) = (self.cx.failure(), rule.written.label());
        // An error has already been reported for the data that such a rule stumbles on.
        if self.settings.blocked && failure.kind == FailureKind::Error {
            return Ok(RuleOutcome::Error);
        }
        let detail = match failure.kind {
            FailureKind::Error if failure.is_no_such_overload() => {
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
        let kind = match failure.kind {
            FailureKind::Error if failure.is_no_such_key() => Kind::NoSuchKey,
            FailureKind::Error => Kind::Evaluation,
            _ => Kind::Limit,
        };
        self.fault(kind, Some(rule), cursor, detail);
        let goes_on = failure.kind == FailureKind::Error && !self.verdict.causes.is_full();
        if goes_on { Ok(RuleOutcome::Error) } else { Err(Stop) }
    }

    /// An error that is not a rule's own verdict, which ratcheting never forgives.
    fn fault(
        &mut self,
        kind: Kind,
        rule: Option<&PlannedRule>,
        cursor: &Cursor<'_, 'a>,
        detail: String,
    ) {
        let at = self.path(cursor);
        let rule = rule.map(|rule| RuleSite {
            rule: rule.info().clone(),
            at: at.clone(),
            trace: None,
            authored: None,
        });
        self.refuse(
            Cause { kind, rule, ..Cause::invalid(at, &*cursor.node.type_name, detail) },
            cursor,
        );
    }
}
