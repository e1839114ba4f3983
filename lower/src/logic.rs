//! Building conditions, and simplifying them. A result has the same value, or is an error, exactly
//! where the original does.

use kcel_parser::operators::{
    ADD, AND, CONDITIONAL, EQUALS, IN, NOT, NOT_EQUALS, OPTIONAL_SELECT, OR,
};
use kcel_value::Type;

use crate::term::{Op, Term};

/// `@maybe(test, value)`: an optional that has `value` where `test` holds.
pub(crate) const MAYBE: &str = "@maybe";

/// Tests whose answers are known.
type Facts = Vec<(Term, bool)>;

impl Term {
    #[must_use]
    pub fn not(&self) -> Self {
        let negated = |operands: &[Term]| operands.iter().map(Self::not).collect::<Vec<_>>();
        let term = match self.parts() {
            _ if let Some(value) = self.as_bool() => return (!value).into(),
            (NOT, [operand]) => return operand.clone(),
            (EQUALS, operands) => Self::call(NOT_EQUALS, operands),
            (NOT_EQUALS, operands) => Self::call(EQUALS, operands),
            (AND, operands) => Self::call(OR, negated(operands)),
            (OR, operands) => Self::call(AND, negated(operands)),
            _ => Self::call(NOT, [self.clone()]),
        };
        term.typed(Type::Bool)
    }

    #[must_use]
    pub fn and(&self, other: &Term) -> Self {
        Self::all_of(&[self.clone(), other.clone()])
    }

    #[must_use]
    pub fn or(&self, other: &Term) -> Self {
        Self::any_of(&[self.clone(), other.clone()])
    }

    pub fn all_of(terms: &[Term]) -> Self {
        run(AND, terms)
    }

    pub fn any_of(terms: &[Term]) -> Self {
        run(OR, terms)
    }

    /// `self ? then : otherwise`.
    #[must_use]
    pub fn choose(&self, then: &Term, otherwise: &Term) -> Self {
        match (self.as_bool(), then.as_bool(), otherwise.as_bool()) {
            (Some(test), ..) => if test { then } else { otherwise }.clone(),
            (_, Some(true), Some(false)) => self.clone(),
            (_, Some(false), Some(true)) => self.not(),
            (_, Some(_), _) | (_, _, Some(_)) if !self.can_fail() => {
                match (then.as_bool(), otherwise) {
                    (Some(true), _) => self.or(otherwise),
                    (Some(false), _) => self.not().and(otherwise),
                    _ if otherwise.as_bool() == Some(true) => self.not().or(then),
                    _ => self.and(then),
                }
            }
            _ => {
                let ty = if then.ty() == otherwise.ty() { then.ty().clone() } else { Type::Dyn };
                Self::call(CONDITIONAL, [self.clone(), then.clone(), otherwise.clone()]).typed(ty)
            }
        }
    }

    /// An optional that has `value` where this holds. Elsewhere `value` must be an error.
    #[must_use]
    pub fn maybe(&self, value: &Term) -> Self {
        Self::call(MAYBE, [self.clone(), value.clone()])
    }

    #[must_use]
    pub fn simplified(&self) -> Self {
        self.given(&Facts::new())
    }

    /// Simplified for where `condition` holds.
    #[must_use]
    pub fn assuming(&self, condition: &Term) -> Self {
        let mut facts = Facts::new();
        learn(condition, true, &mut facts);
        self.given(&facts)
    }

    fn given(&self, facts: &Facts) -> Self {
        let term = match self.parts() {
            (function @ (AND | OR), operands) => {
                let mut facts = facts.clone();
                let operands = operands.iter().map(|operand| {
                    let operand = operand.given(&facts);
                    learn(&operand, function == AND, &mut facts);
                    operand
                });
                run(function, &operands.collect::<Vec<_>>())
            }
            (CONDITIONAL, [test, then, otherwise]) => {
                let test = test.given(facts);
                let [then, otherwise] =
                    [(then, true), (otherwise, false)].map(|(branch, holds)| {
                        let mut facts = facts.clone();
                        learn(&test, holds, &mut facts);
                        branch.given(&facts)
                    });
                test.choose(&then, &otherwise)
            }
            (_, operands) => {
                let operands = operands.iter().enumerate().map(|(position, operand)| {
                    match self.op().declares(position) {
                        [] => operand.given(facts),
                        variables => {
                            let mut facts = facts.clone();
                            facts.retain(|(fact, _)| !variables.iter().any(|it| fact.reads(it)));
                            operand.given(&facts)
                        }
                    }
                });
                let term = self.with(operands.collect());
                term.folded().map_or(term, |folded| folded.given(facts))
            }
        };
        let known = facts.iter().find(|(fact, _)| *fact == term);
        known.map_or_else(|| term.like(self), |&(_, holds)| holds.into())
    }

    /// A simpler node, if its operands allow one.
    fn folded(&self) -> Option<Self> {
        let is_literal = |term: &Term| matches!(term.op(), Op::Literal(_));
        let operands = self.operands();
        let first = operands.first()?;
        if let (MAYBE, [test, value]) = first.parts() {
            let field = match self.parts() {
                ("hasValue", _) => return Some(test.clone()),
                ("value", _) => return Some(value.clone()),
                ("orValue", [_, otherwise]) => return Some(test.choose(value, otherwise)),
                (OPTIONAL_SELECT, [_, field]) => field.as_str()?,
                _ => return None,
            };
            let step = |op: fn(String) -> Op| Self::new(op(field.to_owned()), vec![value.clone()]);
            return Some(test.and(&step(Op::Has)).maybe(&step(Op::Select)));
        }
        if let (Op::Select(field) | Op::Has(field), Op::Map, [key, value]) =
            (self.op(), first.op(), first.operands())
            && key.as_str() == Some(field)
            && *value.op() != Op::Optional
            && !value.can_fail()
        {
            return Some(if matches!(self.op(), Op::Has(_)) { true.into() } else { value.clone() });
        }
        match (self.parts(), first.parts()) {
            // An author's `!(a && b)` stays as it is.
            ((NOT, _), (NOT | EQUALS | NOT_EQUALS, _)) => Some(first.not()),
            ((NOT, _), _) => first.as_bool().map(|value| (!value).into()),
            ((MAYBE, [_, value]), ("hasValue", [optional]))
                if value.parts() == ("value", std::slice::from_ref(optional)) =>
            {
                Some(optional.clone())
            }
            ((ADD, [left, right]), _) => match (left.as_str(), right.as_str()?, left.parts()) {
                (Some(left), right, _) => Some(format!("{left}{right}").as_str().into()),
                (_, _, (ADD, [start, middle])) if middle.as_str().is_some() => {
                    let end = Self::call(ADD, [middle.clone(), right.clone()]);
                    Some(Self::call(ADD, [start.clone(), end]))
                }
                _ => None,
            },
            ((function @ (EQUALS | NOT_EQUALS), [left, right]), _)
                if let Some((left, right)) = left.as_str().zip(right.as_str()) =>
            {
                Some(((left == right) == (function == EQUALS)).into())
            }
            ((EQUALS | NOT_EQUALS, [_, right]), (CONDITIONAL, [test, then, otherwise]))
                if is_literal(right) && then.as_str().is_some() =>
            {
                let compared = |branch: &Term| self.with(vec![branch.clone(), right.clone()]);
                Some(Self::call(CONDITIONAL, [test.clone(), compared(then), compared(otherwise)]))
            }
            _ => None,
        }
    }
}

/// `&&` or `||` over any number of terms. The value that decides one absorbs errors too.
fn run(function: &str, terms: &[Term]) -> Term {
    let deciding = function == OR;
    if terms.iter().any(|term| term.as_bool() == Some(deciding)) {
        return deciding.into();
    }
    let mut terms = Vec::from_iter(terms.iter().filter(|term| term.as_bool().is_none()).cloned());
    match terms.len() {
        0 => (!deciding).into(),
        1 => terms.remove(0),
        _ => Term::call(function, terms).typed(Type::Bool),
    }
}

/// Notes the tests of presence that `term` being `holds` settles.
fn learn(term: &Term, holds: bool, facts: &mut Facts) {
    match (term.op(), term.parts()) {
        (_, (NOT, [operand])) => learn(operand, !holds, facts),
        (_, (function @ (AND | OR), operands)) if (function == AND) == holds => {
            operands.iter().for_each(|operand| learn(operand, holds, facts));
        }
        (_, (EQUALS | NOT_EQUALS, [_, right])) if *right.ty() == Type::Null => {
            facts.extend([(term.clone(), holds), (term.not(), !holds)]);
        }
        (Op::Has(_) | Op::Ident(_), _) | (_, (IN | "hasValue", _)) => {
            facts.push((term.clone(), holds));
        }
        _ => {}
    }
}
