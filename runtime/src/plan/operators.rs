//! Planning the operators that need no library.

use kcel_parser::operators::{AND, CONDITIONAL, EQUALS, NOT_EQUALS, OR};
use kcel_parser::{Call, Expr};

use super::selections::is_selection;
use super::{Form, Plan, Planned, Planner};
use crate::InterpreterVersion;
use crate::graph::Check;
use crate::node::comparison::{Equals, EqualsText, PlainEquals, StoppingEquals, USUAL_COST};
use crate::node::logic::{Chain, Conditional, Term};
use crate::node::selection::Fallback;
use crate::node::{Block, Operand};

/// The value of one operand that decides `&&` or `||`.
pub fn decisive_value(function: &str) -> Option<bool> {
    match function {
        AND => Some(false),
        OR => Some(true),
        _ => None,
    }
}

impl<'t> Planner<'t> {
    pub(super) fn operator_or_call(&mut self, expr: &'t Expr, call: &'t Call) -> Plan {
        match (call.function.as_str(), &call.target, &call.args[..]) {
            (AND | OR, ..) => self.logic(expr, &call.function),
            (CONDITIONAL, _, [condition, then, otherwise]) => {
                self.conditional(condition, then, otherwise)
            }
            (EQUALS | NOT_EQUALS, _, [left, right]) => {
                let (left, right) = (self.plan(left)?, self.plan(right)?);
                Ok(self.equality(left, right, call.function == NOT_EQUALS))
            }
            (function @ ("or" | "orValue"), Some(optional), [other]) if !self.has_body(expr) => {
                self.fallback(optional, other, function == "orValue")
            }
            ("size", Some(list), []) | ("size", None, [list]) => {
                self.count(list).unwrap_or_else(|| self.call(expr, call))
            }
            _ => self.call(expr, call),
        }
    }

    /// Plans a whole chain of one operator as one node.
    fn logic(&mut self, expr: &'t Expr, operator: &str) -> Plan {
        let mut terms = Vec::new();
        let mut pending = vec![expr];
        while let Some(next) = pending.pop() {
            match next.as_call().filter(|call| call.function == operator) {
                Some(call) => pending.extend(call.args.iter().rev()),
                None => {
                    let Planned { test, cost, .. } = self.plan(next)?;
                    self.prepaid += cost;
                    terms.push(Term { test, cost });
                }
            }
        }
        let terms = terms.into();
        let node = if operator == OR {
            Operand::node(Chain::<true>(terms))
        } else {
            Operand::node(Chain::<false>(terms))
        };
        Ok(Planned::new(node, 0))
    }

    fn conditional(&mut self, condition: &'t Expr, then: &'t Expr, otherwise: &'t Expr) -> Plan {
        let condition = self.plan(condition)?;
        let (then, otherwise) = (self.branch(then)?, self.branch(otherwise)?);
        Ok(Planned::new(
            Operand::node(Conditional { condition: condition.test, then, otherwise }),
            condition.cost,
        ))
    }

    fn branch(&mut self, expr: &'t Expr) -> Plan<Block> {
        let Block { operand, cost } = self.resolved(expr).map(|branch| self.block(branch))?;
        let is_attribute =
            is_selection(expr) || expr.as_call().is_some_and(|call| call.function == CONDITIONAL);
        let operand = if is_attribute { operand } else { self.rewrapped(expr, operand) };
        Ok(Block { operand, cost })
    }

    fn fallback(&mut self, optional: &'t Expr, other: &'t Expr, unwraps: bool) -> Plan {
        let optional = self.plan(optional)?;
        let other = self.plan(other).map(|other| self.block(other))?;
        let (cost, needs_an_optional) =
            (optional.cost, self.environment.interpreter >= InterpreterVersion::V0_29);
        Ok(Planned::new(
            Operand::node(Fallback {
                optional: optional.operand(),
                other,
                unwraps,
                needs_an_optional,
            }),
            cost,
        ))
    }

    fn equality(&self, left: Planned, right: Planned, negated: bool) -> Planned {
        let cost = left.cost + right.cost + USUAL_COST;
        let form = equality_form(&left, &right).map(|form| form.negated_if(negated));
        let right_cost = right.cost;
        let node = match (left.operand(), right.operand()) {
            (left, right) if self.stops_at_errors() => Operand::node(StoppingEquals {
                equals: Equals { left, right, negated },
                right_cost,
            }),
            (left, right) if !self.optimises() => {
                Operand::node(PlainEquals(Equals { left, right, negated }))
            }
            (operand, Operand::Constant(ref constant))
                if let Some(text) = constant.get().as_str() =>
            {
                Operand::node(EqualsText::new(operand, text, negated, false))
            }
            (Operand::Constant(ref constant), operand)
                if let Some(text) = constant.get().as_str() =>
            {
                Operand::node(EqualsText::new(operand, text, negated, true))
            }
            (left, right) => Operand::node(Equals { left, right, negated }),
        };
        Planned::new(node, cost).with_form(form)
    }
}

fn equality_form(left: &Planned, right: &Planned) -> Option<Form> {
    match (&left.form, &right.form) {
        (Some(left), Some(right)) => left.checked(Check::Equals(right.source()?.clone())),
        (Some(form), None) => form.equals_constant(right.constant()?.get()),
        (None, Some(form)) => form.equals_constant(left.constant()?.get()),
        (None, None) => None,
    }
}
