//! The nodes that a program is made of.
//!
//! A node's fixed cost is not charged here: the planner adds it to the enclosing block, which pays
//! on entry. A node charges only what depends on values, and refunds what an error kept it from doing.
//!
//! Whatever recurses is inlined only in optimised builds: elsewhere that would overflow the stack.

pub mod binding;
pub mod collection;
pub mod comparison;
pub mod describe;
pub mod invocation;
pub mod logic;
pub mod loops;
pub mod selection;
pub mod shortcut;

use kcel_value::{Constant, Value};

use self::selection::{Has, Path};
use crate::{Context, Failed, Outcome};

pub trait Node: Send + Sync {
    fn evaluate<'a>(&'a self, cx: &mut Context<'a>) -> Outcome<'a>;
}

/// Something to evaluate. The commonest kinds are run in place, without a call.
pub enum Operand {
    Node(Box<dyn Node>),
    Path(Path),
    Constant(Constant),
}

impl Operand {
    pub fn node(node: impl Node + 'static) -> Self {
        Self::Node(Box::new(node))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn evaluate<'a>(&'a self, cx: &mut Context<'a>) -> Outcome<'a> {
        match self {
            Self::Path(path) => path.evaluate(cx),
            Self::Node(node) => node.evaluate(cx),
            Self::Constant(constant) => Ok(constant.get()),
        }
    }

    /// The value, if it can be had with no call. A node tries this first, so that its usual way
    /// saves no registers.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn peek<'a>(&'a self, cx: &Context<'a>) -> Option<Value<'a>> {
        match self {
            Self::Path(path) => path.cached(cx),
            Self::Node(_) => None,
            Self::Constant(constant) => Some(constant.get()),
        }
    }

    /// Evaluates, and turns an error that may be absorbed into an invalid value.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn evaluate_or_invalid<'a>(&'a self, cx: &mut Context<'a>) -> Outcome<'a> {
        self.evaluate(cx).or_else(|failed| cx.catch(failed).map(Value::invalid))
    }
}

/// An operand that is evaluated only sometimes, with the fixed cost that it then has.
pub struct Block {
    pub operand: Operand,
    pub cost: u64,
}

impl Block {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn evaluate<'a>(&'a self, cx: &mut Context<'a>) -> Outcome<'a> {
        cx.pay(self.cost);
        self.operand.evaluate(cx)
    }
}

/// Something that must be a bool.
pub enum Test {
    Operand(Operand),
    /// A presence test, or its negation.
    Has(Has),
}

impl Test {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn evaluate<'a>(&'a self, cx: &mut Context<'a>) -> Result<bool, Failed> {
        match self {
            Self::Has(has) => has.test(cx),
            Self::Operand(operand) => {
                operand.evaluate(cx)?.as_bool().ok_or_else(|| cx.no_such_overload())
            }
        }
    }

    /// The opposite, at no cost.
    pub fn negated(self) -> Self {
        Self::Operand(Operand::node(Negated(self)))
    }

    pub fn into_operand(self) -> Operand {
        match self {
            Self::Has(has) => Operand::node(has),
            Self::Operand(operand) => operand,
        }
    }
}

struct Negated(Test);

impl Node for Negated {
    fn evaluate<'a>(&'a self, cx: &mut Context<'a>) -> Outcome<'a> {
        self.0.evaluate(cx).map(|truth| Value::bool(!truth))
    }
}

/// The test of a loop. It is always called, which keeps the loop itself small and quick to start.
pub struct Predicate(Box<dyn Node>);

impl Predicate {
    pub fn new(test: Test) -> Self {
        Self(match test.into_operand() {
            Operand::Node(node) => node,
            Operand::Path(path) => Box::new(path),
            Operand::Constant(constant) => Box::new(constant),
        })
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn evaluate<'a>(&'a self, cx: &mut Context<'a>) -> Result<bool, Failed> {
        self.0.evaluate(cx)?.as_bool().ok_or_else(|| cx.no_such_overload())
    }
}

impl Node for Constant {
    fn evaluate<'a>(&'a self, _: &mut Context<'a>) -> Outcome<'a> {
        Ok(self.get())
    }
}

/// Always fails: a name that unchecked planning could not resolve.
pub struct Unresolved(pub String);

impl Node for Unresolved {
    fn evaluate<'a>(&'a self, cx: &mut Context<'a>) -> Outcome<'a> {
        Err(cx.fail_with(&self.0))
    }
}
