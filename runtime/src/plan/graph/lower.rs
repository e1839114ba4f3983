//! From a condition's tree to branches.

use std::sync::Arc;

use kcel_checker::Checked;
use kcel_parser::operators::{AND, CONDITIONAL, EQUALS, NOT, NOT_EQUALS, OR};
use kcel_parser::{Comprehension, Expr, Form as Macro, Literal};
use kcel_value::Type;

use super::{Branch, BranchKind, Form, Jump, Region, Target};
use crate::graph::{Bounds, Check, Edge, Loop};
use crate::node::comparison::USUAL_COST;
use crate::node::loops::Quantifier;
use crate::plan::loops::{
    EXISTS_ONE_COUNTING_COST, FILTER_COUNTING_COST, result_cost, uncosted_steps,
};
use crate::plan::scope::Local;
use crate::plan::{Plan, Planned, Planner};

/// The ways on from false and from true.
type Exits = [Jump; 2];

/// A macro that is true when the number of elements that count is within `bounds`.
struct Counting<'t> {
    comprehension: &'t Comprehension,
    bounds: Bounds,
    negated: bool,
    /// Of what the expression does with the macro's result.
    cost: u64,
}

impl<'t> Counting<'t> {
    fn of(expr: &'t Expr) -> Option<Self> {
        let (comprehension, bounds, negated, cost) = match expr.as_comprehension() {
            Some(quantifier) => match quantifier.form {
                Macro::All => (quantifier, Bounds(0, 0), false, 0),
                Macro::Exists | Macro::ExistsOne => (quantifier, Bounds(1, 1), false, 0),
                _ => return None,
            },
            None => {
                let comparison = expr.as_call()?;
                let [size, limit] = &comparison.args[..] else { return None };
                let (operator, limit) = (comparison.function.as_str(), limit.as_int()?);
                let filter = size.as_call().filter(|size| size.function == "size")?;
                let filter = filter.operands().next()?.as_comprehension();
                let bounds = match operator {
                    EQUALS | NOT_EQUALS => Bounds(limit, limit),
                    _ => Bounds::of_comparison(operator, limit)?,
                };
                // `size` and the comparison cost one each.
                (filter.filter(|it| it.form == Macro::Filter)?, bounds, operator == NOT_EQUALS, 2)
            }
        };
        (uncosted_steps(comprehension) == 0).then_some(Self {
            comprehension,
            bounds,
            negated,
            cost,
        })
    }
}

/// Whether `expr` gives a bool or an error, and has branches of its own.
pub(super) fn is_condition(checked: &Checked, expr: &Expr) -> bool {
    match expr.as_call().map(|call| (call.function.as_str(), &call.args[..])) {
        Some((AND | OR, _)) => true,
        Some((NOT, [operand])) => is_condition(checked, operand),
        Some((CONDITIONAL, _)) => gives_bool(checked, expr),
        _ => Counting::of(expr).is_some(),
    }
}

/// Whether `expr` is a bool in every branch. Data that belies this only costs a second start.
pub(super) fn gives_bool(checked: &Checked, expr: &Expr) -> bool {
    match expr.as_call().map(|call| (call.function.as_str(), &call.args[..])) {
        Some((CONDITIONAL, [_, then, otherwise])) => {
            gives_bool(checked, then) && gives_bool(checked, otherwise)
        }
        _ => *checked.type_of(expr) == Type::Bool,
    }
}

/// Puts `expr` before what `region` starts with, which it leads to if it is true.
pub(super) fn lower<'t>(
    planner: &mut Planner<'t>,
    checked: &'t Checked,
    region: &mut Region,
    expr: &'t Expr,
) -> Plan<Jump> {
    let exits = [Jump::end(false), region.start];
    Lowering { planner, checked, is_repeated: false }.lower(region, expr, exits, false)
}

struct Lowering<'p, 't> {
    planner: &'p mut Planner<'t>,
    checked: &'t Checked,
    /// Whether what is being lowered is lowered twice, so that no part of it may be again.
    is_repeated: bool,
}

impl<'t> Lowering<'_, 't> {
    /// The way into `expr`. A branch of `?:` costs less, and so says that it `is_arm`.
    fn lower(
        &mut self,
        region: &mut Region,
        expr: &'t Expr,
        [no, yes]: Exits,
        is_arm: bool,
    ) -> Plan<Jump> {
        if let Some(Literal::Bool(truth)) = expr.as_literal() {
            return Ok(if *truth { yes } else { no });
        }
        let call = expr.as_call().map(|call| (call.function.as_str(), &call.args[..]));
        let (first, exits, cost) = match call {
            Some((AND, [left, right])) => {
                (left, [no, self.lower(region, right, [no, yes], false)?], 0)
            }
            Some((OR, [left, right])) => {
                (left, [self.lower(region, right, [no, yes], false)?, yes], 0)
            }
            Some((CONDITIONAL, [condition, then, otherwise])) => {
                let otherwise = self.lower(region, otherwise, [no, yes], true)?;
                (condition, [otherwise, self.lower(region, then, [no, yes], true)?], 0)
            }
            Some((NOT, [operand])) => (operand, [yes, no], 1),
            Some((operator @ (EQUALS | NOT_EQUALS), [left, right]))
                if !self.is_repeated && self.is_logic(left) && self.is_logic(right) =>
            {
                let [no, yes] = if operator == EQUALS { [no, yes] } else { [yes, no] };
                self.is_repeated = true;
                let after_false = self.lower(region, right, [yes, no], false)?;
                let after_true = self.lower(region, right, [no, yes], false)?;
                self.is_repeated = false;
                (left, [after_false, after_true], USUAL_COST)
            }
            _ => {
                return match Counting::of(expr) {
                    Some(counting) => self.looping(region, &counting, [no, yes]),
                    None => self.leaf(region, expr, [no, yes], is_arm),
                };
            }
        };
        let way = self.lower(region, first, exits, false)?;
        self.planner.prepaid += cost;
        Ok(Jump { cost: way.cost + cost, ..way })
    }

    /// Whether `expr` is a condition that is cheap to lower twice: one with no calls in it that could
    /// hold further graphs.
    fn is_logic(&self, expr: &Expr) -> bool {
        match expr.as_call().map(|call| (call.function.as_str(), &call.args[..])) {
            Some((AND | OR | NOT, operands)) => operands.iter().all(|part| self.is_logic(part)),
            Some((EQUALS | NOT_EQUALS, [left, right])) => {
                left.qualified_name().is_some() && right.as_literal().is_some()
            }
            _ => expr
                .as_select()
                .is_some_and(|has| has.test_only && has.operand.qualified_name().is_some()),
        }
    }

    #[inline(never)]
    fn leaf(
        &mut self,
        region: &mut Region,
        expr: &'t Expr,
        [no, yes]: Exits,
        is_arm: bool,
    ) -> Plan<Jump> {
        let Planned { test, cost, form, .. } =
            if is_arm { self.planner.resolved(expr)? } else { self.planner.plan(expr)? };
        let is_typed = expr
            .as_select()
            .is_some_and(|has| matches!(self.checked.type_of(&has.operand), Type::Object(_)));
        let (subject, task, negated) = match form.map(|form| *form) {
            Some(Form::Value(subject)) => (Some(subject), BranchKind::Check(Check::True), false),
            Some(Form::Test { subject, check: Check::Present, negated }) if is_typed => {
                (Some(subject), BranchKind::SurePresence, negated)
            }
            Some(Form::Test { subject, check, negated }) => {
                (Some(subject), BranchKind::Check(check), negated)
            }
            _ => (None, BranchKind::Planned, false),
        };
        let (planned, exits) =
            if negated { (test.negated(), [yes, no]) } else { (test, [no, yes]) };
        Ok(self.add(region, Branch { cost, subject, task, planned: Arc::new(planned), exits }))
    }

    #[inline(never)]
    fn looping(
        &mut self,
        region: &mut Region,
        counting: &Counting<'t>,
        [no, yes]: Exits,
    ) -> Plan<Jump> {
        let &Counting { comprehension, bounds, negated, cost } = counting;
        let mut range = self.planner.plan(&comprehension.range)?;
        let Some(test) = comprehension.body().test else {
            return Err(self.planner.issue(&comprehension.range, "a macro has no body"));
        };
        let (counts_if, counting_cost, stopping_cost) = match comprehension.form {
            Macro::All => (false, 0, Some(Quantifier::<false>::CONDITION_COST)),
            Macro::Exists => (true, 0, Some(Quantifier::<true>::CONDITION_COST)),
            Macro::ExistsOne => (true, EXISTS_ONE_COUNTING_COST, None),
            _ => (true, FILTER_COUNTING_COST, None),
        };

        let scope = &mut self.planner.scope;
        let outer = scope.locals.len();
        let mut declare = |name| {
            let slot = scope.take_slot();
            scope.locals.push((name, Local::Slot(slot)));
            slot
        };
        let (slot, second) =
            (declare(&comprehension.iter_var), comprehension.iter_var2.as_deref().map(declare));
        let mut body = Region::default();
        let start =
            self.lower(&mut body, test, [Jump::end(!counts_if), Jump::end(counts_if)], false)?;
        self.planner.scope.locals.truncate(outer);
        self.planner.scope.free.extend(second.into_iter().chain([slot]));
        // A quantifier tests its condition and reads its result in each iteration.
        let iteration_cost = stopping_cost.map_or(0, |condition| condition + 1);
        body.start = Jump { cost: start.cost + iteration_cost, ..start };

        let subject = range.form.take().and_then(|form| form.source().cloned());
        let looping = Loop {
            slot,
            second,
            body: Edge::default(),
            bounds,
            counting_cost,
            stops_at: stopping_cost.map_or(u64::MAX, |_| 1),
            stopping_cost: stopping_cost.unwrap_or(0),
            has_source: subject.is_some(),
            tally: None,
        };
        let branch = Branch {
            cost: range.cost + result_cost(comprehension.form) + cost,
            subject,
            task: BranchKind::Loop(looping, body),
            planned: Arc::new(range.test),
            exits: if negated { [yes, no] } else { [no, yes] },
        };
        Ok(self.add(region, branch))
    }

    fn add(&mut self, region: &mut Region, branch: Branch) -> Jump {
        self.planner.prepaid += branch.cost;
        region.branches.push(branch);
        Jump { to: Target::Branch(region.branches.len() - 1), cost: 0 }
    }
}
