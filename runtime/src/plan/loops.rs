//! Planning macros.

use std::sync::Arc;

use kcel_parser::operators::IN;
use kcel_parser::{Call, Comprehension, Expr, Form};

use super::scope::Local;
use super::{Plan, Planned, Planner, Planning};
use crate::node::binding::{Bind, Bound};
use crate::node::collection::LIST_COST;
use crate::node::loops::{
    BuildList, BuildMap, Count, MeteredRange, Quantifier, Range, Refunding, Transform,
};
use crate::node::{Block, Operand, Predicate};
use crate::trace::{Role, TracePoint};

/// Each step of a macro that builds something reads the accumulator and makes one call.
const STEP_COST: u64 = 2;
/// `@result + 1`.
pub(super) const EXISTS_ONE_COUNTING_COST: u64 = 2;
/// `@result + [element]`.
pub(super) const FILTER_COUNTING_COST: u64 = STEP_COST + LIST_COST + 1;

/// What it costs to add `value` to the result of a macro.
pub(super) fn adding_cost(form: Form, value: &Planned) -> u64 {
    STEP_COST
        + match form {
            Form::TransformMap => 1,
            Form::TransformMapEntry => 0,
            _ if value.literal => 0,
            _ => LIST_COST,
        }
}

/// Reading the accumulator costs one, and `exists_one` then compares it.
pub(super) fn result_cost(form: Form) -> u64 {
    if form == Form::ExistsOne { 2 } else { 1 }
}

/// A loop's parts, planned.
struct PlannedLoop {
    range: Planned,
    /// The loop's variables, then the counters of a traced loop.
    slots: Vec<usize>,
    test: Option<Planned>,
    value: Option<Planned>,
    /// Whether only the length of a filter's result is wanted.
    counts: bool,
}

impl<'t> Planner<'t> {
    pub(super) fn comprehension(
        &mut self,
        expr: &'t Expr,
        comprehension: &'t Comprehension,
    ) -> Plan {
        if comprehension.form == Form::Bind {
            return self.bind(expr, comprehension);
        }
        self.looping(expr, comprehension, false)
    }

    /// `filter(..).size()`, if `measured` is such a filter and shortcuts are wanted.
    pub(super) fn count(&mut self, measured: &'t Expr) -> Option<Plan> {
        let filter = measured
            .as_comprehension()
            .filter(|filter| filter.form == Form::Filter && self.optimises())?;
        // `size` costs one.
        Some(
            self.looping(measured, filter, true)
                .map(|count| Planned { cost: count.cost + 1, ..count }),
        )
    }

    fn looping(&mut self, expr: &'t Expr, comprehension: &'t Comprehension, counts: bool) -> Plan {
        // A traced loop sets its counters before its range runs, so the range must not share them.
        let counters = (self.planning == Planning::Traced)
            .then(|| [self.scope.take_slot(), self.scope.take_slot()]);
        let range = self.plan(&comprehension.range)?;
        let mut parts = PlannedLoop { range, slots: Vec::new(), test: None, value: None, counts };
        let outer = self.scope.locals.len();
        for name in std::iter::once(&comprehension.iter_var).chain(&comprehension.iter_var2) {
            let slot = self.scope.take_slot();
            parts.slots.push(slot);
            self.scope.locals.push((name, Local::Slot(slot)));
        }
        let body = comprehension.body();
        if let Some(test) = body.test {
            parts.test = Some(self.plan(test)?);
        }
        if let Some(value) = body.value {
            parts.value = Some(self.plan(value)?);
        }
        self.scope.locals.truncate(outer);
        self.scope.free.extend(parts.slots.iter().chain(counters.iter().flatten()));
        self.finish_loop(expr, comprehension, parts, counters)
    }

    #[inline(never)]
    fn finish_loop(
        &mut self,
        expr: &Expr,
        source: &Comprehension,
        parts: PlannedLoop,
        counters: Option<[usize; 2]>,
    ) -> Plan {
        let PlannedLoop { range, slots, test, value, counts } = parts;
        // Only the macros that compare keys have a loop of their own making over a written range.
        let spans = &self.tree.ast().spans;
        let gathers_keys = spans.expanded_macro(expr.id).is_none()
            && spans.span(source.range.id) != spans.span(expr.id);
        let (role, notable) = match source.form {
            Form::All => (Role::Quantifier(false), Some(false)),
            Form::Exists => (Role::Quantifier(true), Some(true)),
            Form::ExistsOne => (Role::Plain, Some(true)),
            Form::Map if gathers_keys => (Role::Keys, None),
            _ => (Role::Plain, None),
        };
        let value_role = match &test {
            // A literal is not traced, so it counts nothing.
            Some(test) if !test.literal => Role::Filtered,
            _ if role == Role::Keys => Role::Key,
            _ => Role::Iteration(None),
        };
        let iteration = |planned: Option<Planned>, written: Option<&Expr>, role| {
            let names = std::iter::once(&source.iter_var).chain(&source.iter_var2).cloned();
            let (planned, written) = planned.zip(written)?;
            Some(self.wrap(planned, || {
                let variables = names.zip(slots.iter().copied()).collect();
                TracePoint { variables, counters, ..self.site(written, role) }
            }))
        };
        let body = source.body();
        let test = iteration(test, body.test, Role::Iteration(notable));
        let value = iteration(value, body.value, value_role);

        let result_cost = result_cost(source.form);
        let cost = range.cost + result_cost;
        let range = Range {
            operand: match uncosted_steps(source) {
                0 => range.operand(),
                steps_per_iteration => {
                    Operand::node(MeteredRange { range: range.operand(), steps_per_iteration })
                }
            },
            first: slots[0],
            second: slots.get(1).copied(),
            result_cost,
        };
        let test_cost = test.as_ref().map_or(0, |test| test.cost);
        self.prepaid += test_cost;
        let stops = self.stops_at_errors();
        let node = match (source.form, test.map(|test| Predicate::new(test.test)), value) {
            (Form::All, Some(test), _) => {
                Operand::node(Quantifier::<false> { range, test, test_cost })
            }
            (Form::Exists, Some(test), _) => {
                Operand::node(Quantifier::<true> { range, test, test_cost })
            }
            (Form::ExistsOne, Some(test), _) => {
                let passing_cost = EXISTS_ONE_COUNTING_COST;
                Operand::node(Count {
                    range,
                    test,
                    test_cost,
                    passing_cost,
                    gives_count: false,
                    stops,
                })
            }
            (Form::Filter, Some(test), Some(_)) if counts => {
                let passing_cost = FILTER_COUNTING_COST;
                Operand::node(Count {
                    range,
                    test,
                    test_cost,
                    passing_cost,
                    gives_count: true,
                    stops,
                })
            }
            (form, filter, Some(value)) => {
                let (value, stops) = (self.added(form, value), stops || form == Form::TransformMap);
                let transform = Transform { range, filter, filter_cost: test_cost, value, stops };
                match form {
                    Form::TransformMap => {
                        Operand::node(BuildMap { transform, from_entries: false })
                    }
                    Form::TransformMapEntry => {
                        Operand::node(BuildMap { transform, from_entries: true })
                    }
                    _ => Operand::node(BuildList(transform)),
                }
            }
            _ => return Err(self.issue(expr, "a macro has no body")),
        };
        Ok(self.wrap(Planned::new(node, cost), || TracePoint { counters, ..self.site(expr, role) }))
    }

    /// A macro's value, with the cost of adding it to the result.
    fn added(&mut self, form: Form, value: Planned) -> Block {
        let adding = adding_cost(form, &value);
        let cost = value.cost + adding;
        if !self.stops_at_errors() {
            return self.block(Planned { cost, ..value });
        }
        // The result so far is read before the value, and so is the key.
        let unspent = adding - 1 - u64::from(form == Form::TransformMap);
        self.block(Planned::new(
            Operand::node(Refunding { operand: value.operand(), unspent }),
            cost,
        ))
    }

    fn bind(&mut self, expr: &Expr, comprehension: &'t Comprehension) -> Plan {
        let slot = self.scope.take_slot();
        let tallest = std::mem::replace(&mut self.height, self.depth);
        let value = self.plan(&comprehension.accu_init).map(|value| Arc::new(self.block(value)))?;
        let bound = Bound { slot, value: value.clone(), height: self.height - self.depth + 1 };
        // The value's height is counted when it is evaluated, not as part of what encloses it.
        self.height = tallest;
        // The value is evaluated in the middle of the body, so their loops must not share slots.
        let set_aside = std::mem::take(&mut self.scope.free);
        self.scope.locals.push((&comprehension.accu_var, Local::Lazy(bound)));
        let body = self.plan(&comprehension.result);
        self.scope.locals.pop();
        let body = body?;
        self.scope.free.extend(set_aside.into_iter().chain([slot]));
        let cost = body.cost;
        let planned =
            Planned::new(Operand::node(Bind { slot, body: body.operand(), _value: value }), cost);
        Ok(self.wrap(planned, || self.site(expr, Role::Plain)))
    }
}

/// The work of an iteration that its cost does not stand for.
///
/// Literals cost nothing, so a test that starts with one may be free, and so may hundreds of them.
pub(super) fn uncosted_steps(source: &Comprehension) -> u64 {
    const MANY_LITERALS: usize = 256;
    let body = source.body();
    let calls =
        body.test.into_iter().chain(body.value).flat_map(Expr::walk).filter_map(Expr::as_call);
    let literals = calls.flat_map(Call::operands).filter_map(Expr::as_literal).count();
    if literals > MANY_LITERALS {
        return literals as u64;
    }
    let pays_for_turns = matches!(source.form, Form::All | Form::Exists);
    u64::from(!pays_for_turns && body.test.is_some_and(starts_with_a_literal))
}

/// Any other expression reads a variable first, which costs one.
fn starts_with_a_literal(expr: &Expr) -> bool {
    let firsts = std::iter::successors(Some(expr), |expr| expr.children().first().copied());
    let first = firsts.take_while(|expr| !may_be_in_nothing(expr)).last();
    first.is_none_or(|leaf| leaf.as_ident().is_none())
}

/// `x in []` is planned as the literal `false`.
fn may_be_in_nothing(expr: &Expr) -> bool {
    let list = expr.as_call().filter(|call| call.function == IN).and_then(|call| call.args.last());
    let is_empty = |part: &Expr| part.as_list().is_some() && part.children().is_empty();
    list.is_some_and(|list| list.walk().any(is_empty))
}
