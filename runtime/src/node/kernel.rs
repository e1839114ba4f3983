//! Shortcuts for the commonest calls. Each handles the usual arguments in place, at the price that
//! the library states, and leaves all others to the library's own body.

use kcel_value::{Kind, Value, text, work};

use super::comparison::{Text, traversal};
use super::invocation::Callee;
use super::selection::Field;
use super::{Node, Operand};
use crate::graph::Bounds;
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
            (Some(before), _) => self.callee.invoke(cx, &[before.get(), value]),
            (None, Some(_)) if self.skipped_on_error && value.kind() == Kind::Invalid => {
                cx.refund(self.callee.fixed_cost());
                cx.read(value)
            }
            (None, Some(after)) => self.callee.invoke(cx, &[value, after.get()]),
            (None, None) => self.callee.invoke(cx, &[value]),
        }
    }
}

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

pub struct Not;

impl Shortcut for Not {
    #[inline(always)]
    fn apply<'a>(&'a self, _: &mut Context<'a>, value: Value<'a>) -> Option<Value<'a>> {
        value.as_bool().map(|truth| Value::bool(!truth))
    }
}

pub struct Size;

impl Shortcut for Size {
    #[inline(always)]
    fn apply<'a>(&'a self, cx: &mut Context<'a>, value: Value<'a>) -> Option<Value<'a>> {
        let size = value.as_items().map(<[_]>::len).or_else(|| {
            value.as_str()?;
            cx.meter().count(work::of_measuring(value));
            Some(value.code_points())
        })?;
        Some(Value::int(size as i64))
    }
}

/// An int compared with a constant.
pub struct Within(pub Bounds);

impl Shortcut for Within {
    #[inline(always)]
    fn apply<'a>(&'a self, _: &mut Context<'a>, value: Value<'a>) -> Option<Value<'a>> {
        value.as_int().map(|number| Value::bool(self.0.hold(number)))
    }
}

/// `'key' in map`.
pub struct HasKey(pub Field);

impl Shortcut for HasKey {
    #[inline(always)]
    fn apply<'a>(&'a self, cx: &mut Context<'a>, value: Value<'a>) -> Option<Value<'a>> {
        value.as_map()?;
        // A wrongly typed value is left for the library to judge.
        self.0.find(cx, value).ok().map(|found| Value::bool(found.is_some()))
    }
}

/// `startsWith`, or `endsWith`, with a constant.
pub struct Affix<const AT_START: bool>(pub Text);

impl<const AT_START: bool> Shortcut for Affix<AT_START> {
    #[inline(always)]
    fn apply<'a>(&'a self, cx: &mut Context<'a>, value: Value<'a>) -> Option<Value<'a>> {
        let whole = value.as_str()?.as_bytes();
        cx.pay(traversal(value.code_points() as u64));
        Some(Value::bool(if AT_START { self.0.starts(whole) } else { self.0.ends(whole) }))
    }
}

/// `contains` with a constant of one to ten bytes, which costs one for each ten code points searched.
pub struct Contains(pub Box<str>);

impl Shortcut for Contains {
    #[inline(always)]
    fn apply<'a>(&'a self, cx: &mut Context<'a>, value: Value<'a>) -> Option<Value<'a>> {
        let whole = value.as_str()?;
        cx.pay(traversal(value.code_points() as u64));
        Some(Value::bool(text::contains(whole, &self.0)))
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

/// `key in map`.
pub fn has_entry(key: Value<'_>, map: Value<'_>) -> Option<Value<'static>> {
    let found = map.as_map()?.get_string(key.as_str().filter(|key| key.len() <= text::LONG)?);
    // A wrongly typed value is left for the library to judge.
    found.is_none_or(|value| value.kind() >= Kind::Null).then_some(Value::bool(found.is_some()))
}
