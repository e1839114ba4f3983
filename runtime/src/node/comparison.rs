//! `==`, `!=`, and `in` with a constant list.

use kcel_value::{Constant, Equality, Kind, Value, text};

use super::{Node, Operand};
use crate::{Context, Outcome};

/// What is paid in advance for `==`: the price when the smaller side has a size of one to ten.
pub const USUAL_COST: u64 = 1;

/// A tenth of a size, rounded up: the price of reading a string.
#[inline(always)]
pub fn traversal(size: u64) -> u64 {
    size.div_ceil(10)
}

pub struct Equals {
    pub left: Operand,
    pub right: Operand,
    pub negated: bool,
}

impl Node for Equals {
    fn evaluate<'a>(&'a self, cx: &mut Context<'a>) -> Outcome<'a> {
        let left = self.left.evaluate_or_invalid(cx)?;
        let right = self.right.evaluate_or_invalid(cx)?;
        if let (Some(left), Some(right)) = (left.as_str(), right.as_str()) {
            if !(1..=10).contains(&left.len().min(right.len())) {
                cx.pay(traversal(text::code_points(left).min(text::code_points(right)) as u64));
                cx.refund(USUAL_COST);
            }
            return Ok(Value::bool(text::same(left.as_bytes(), right.as_bytes()) != self.negated));
        }
        if left.kind() == right.kind() && matches!(left.kind(), Kind::Bool | Kind::Int) {
            return Ok(Value::bool(left.is_identical(right) != self.negated));
        }
        compare(cx, left, right, self.negated)
    }
}

/// `==` with no shortcuts.
pub struct PlainEquals(pub Equals);

impl Node for PlainEquals {
    fn evaluate<'a>(&'a self, cx: &mut Context<'a>) -> Outcome<'a> {
        let left = self.0.left.evaluate_or_invalid(cx)?;
        let right = self.0.right.evaluate_or_invalid(cx)?;
        compare(cx, left, right, self.0.negated)
    }
}

#[inline(never)]
fn compare<'a>(
    cx: &mut Context<'a>,
    left: Value<'a>,
    right: Value<'a>,
    negated: bool,
) -> Outcome<'a> {
    // Kubernetes prices `==` on its own types at one.
    if negated || left.kind() != Kind::Opaque {
        cx.pay(traversal(left.cost_size().min(right.cost_size())));
        cx.refund(USUAL_COST);
    }
    cx.check()?;
    match left.equality(right) {
        Equality::Equal => Ok(Value::bool(!negated)),
        Equality::Different => Ok(Value::bool(negated)),
        Equality::Undefined if negated => Ok(Value::TRUE),
        Equality::Undefined => Err(cx.no_such_overload()),
        Equality::Invalid(message) => Err(cx.fail_with(message)),
    }
}

/// `operand == 'text'`, either way round.
pub struct EqualsText {
    operand: Operand,
    text: Box<str>,
    ends: (u64, u64),
    code_points: usize,
    negated: bool,
    text_is_left: bool,
}

impl EqualsText {
    pub fn new(operand: Operand, text: &str, negated: bool, text_is_left: bool) -> Self {
        let (ends, code_points) = (text::ends(text.as_bytes()), text::code_points(text));
        Self { operand, text: text.into(), ends, code_points, negated, text_is_left }
    }
}

impl Node for EqualsText {
    fn evaluate<'a>(&'a self, cx: &mut Context<'a>) -> Outcome<'a> {
        let value = self.operand.evaluate_or_invalid(cx)?;
        let Some(found) = value.as_str() else {
            let text = Value::string(&self.text);
            let (left, right) = if self.text_is_left { (text, value) } else { (value, text) };
            return compare(cx, left, right, self.negated);
        };
        let shorter = found.len().min(self.code_points);
        if shorter == 0 {
            cx.refund(USUAL_COST);
        } else if shorter > 10 {
            cx.pay(traversal(text::code_points(found).min(self.code_points) as u64) - USUAL_COST);
        }
        let equal = found.len() == self.text.len()
            && text::ends(found.as_bytes()) == self.ends
            && (found.len() <= 16 || *found == *self.text);
        Ok(Value::bool(equal != self.negated))
    }
}

/// `operand in [constants]`, which cel-go makes a lookup that costs nothing.
pub struct InConstants {
    pub operand: Operand,
    /// A map whose keys are the constants, each number also in the other types that it converts to.
    pub keys: Constant,
}

impl Node for InConstants {
    fn evaluate<'a>(&'a self, cx: &mut Context<'a>) -> Outcome<'a> {
        let value = self.operand.evaluate(cx)?;
        Ok(Value::bool(self.keys.get().as_map().is_some_and(|keys| keys.has_exact_key(value))))
    }
}
