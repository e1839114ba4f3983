//! Calls for which a library has given a shortcut: code for the usual arguments, which is compiled
//! into the node. All other arguments go to the overload's body.

use kcel_value::{Kind, Value};

use super::invocation::Callee;
use super::{Node, Operand};
use crate::{Context, Outcome};

/// A call with one argument that varies; any other is a constant that the shortcut has built in.
pub struct Unary<F> {
    pub operand: Operand,
    pub shortcut: F,
    pub plain: Plain,
}

/// The call that a [`Unary`] stands for.
pub struct Plain {
    pub callee: Callee,
    pub before: Option<kcel_value::Constant>,
    pub after: Option<kcel_value::Constant>,
    /// Whether cel-go charges nothing for the call when the operand fails.
    pub skipped_on_error: bool,
}

impl Plain {
    #[inline(never)]
    fn invoke<'a>(&'a self, cx: &mut Context<'a>, value: Value<'a>) -> Outcome<'a> {
        match (&self.before, &self.after) {
            _ if self.skipped_on_error && value.kind() == Kind::Invalid => {
                cx.refund(self.callee.fixed_cost());
                cx.read(value)
            }
            (Some(before), _) => self.callee.invoke(cx, &[before.get(), value]),
            (None, Some(after)) => self.callee.invoke(cx, &[value, after.get()]),
            (None, None) => self.callee.invoke(cx, &[value]),
        }
    }
}

/// A fast path for a call in which one argument varies.
pub trait Shortcut: Send + Sync + 'static {
    /// The result, with any charge that is not fixed paid; `None`, with nothing paid, to decline.
    fn apply<'a>(&'a self, cx: &mut Context<'a>, value: Value<'a>) -> Option<Value<'a>>;
}

impl<F: Shortcut> Unary<F> {
    #[inline(never)]
    fn evaluate_operand<'a>(&'a self, cx: &mut Context<'a>) -> Outcome<'a> {
        let value = self.operand.evaluate_or_invalid(cx)?;
        self.shortcut.apply(cx, value).map_or_else(|| self.plain.invoke(cx, value), Ok)
    }
}

impl<F: Shortcut> Node for Unary<F> {
    fn evaluate<'a>(&'a self, cx: &mut Context<'a>) -> Outcome<'a> {
        let result = self.operand.peek(cx).and_then(|value| self.shortcut.apply(cx, value));
        result.map_or_else(|| self.evaluate_operand(cx), Ok)
    }
}

/// A call with a fixed cost and two arguments that vary. The shortcut declines with `None`.
pub struct Binary<F> {
    pub left: Operand,
    pub right: Operand,
    pub shortcut: F,
    pub callee: Callee,
}

impl<F: Fn(Value<'_>, Value<'_>) -> Option<Value<'static>> + Send + Sync> Node for Binary<F> {
    fn evaluate<'a>(&'a self, cx: &mut Context<'a>) -> Outcome<'a> {
        let left = self.left.evaluate_or_invalid(cx)?;
        let right = self.right.evaluate_or_invalid(cx)?;
        (self.shortcut)(left, right).map_or_else(|| self.callee.invoke(cx, &[left, right]), Ok)
    }
}
