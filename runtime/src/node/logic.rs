//! `&&`, `||` and `?:`.

use kcel_value::Value;

use super::{Block, Node, Test};
use crate::{Context, Failed, Outcome};

pub struct Term {
    pub test: Test,
    /// Paid when the term is reached.
    pub cost: u64,
}

/// A chain of `||` if `DECISIVE` is true, else of `&&`. A decisive term wins over any error.
pub struct Chain<const DECISIVE: bool>(pub Box<[Term]>);

impl<const DECISIVE: bool> Node for Chain<DECISIVE> {
    fn evaluate<'a>(&'a self, cx: &mut Context<'a>) -> Outcome<'a> {
        let mut terms = self.0.iter();
        while let Some(term) = terms.next() {
            cx.pay(term.cost);
            match term.test.evaluate(cx) {
                Ok(truth) if truth == DECISIVE => return Ok(Value::bool(DECISIVE)),
                Ok(_) => {}
                Err(failed) => return absorb(cx, failed, terms.as_slice(), DECISIVE),
            }
        }
        Ok(Value::bool(!DECISIVE))
    }
}

#[cold]
fn absorb<'a>(
    cx: &mut Context<'a>,
    failed: Failed,
    rest: &'a [Term],
    decisive: bool,
) -> Outcome<'a> {
    let first_error = cx.catch(failed)?;
    for term in rest {
        cx.pay(term.cost);
        match term.test.evaluate(cx) {
            Ok(truth) if truth == decisive => return Ok(Value::bool(decisive)),
            Ok(_) => {}
            Err(failed) => _ = cx.catch(failed)?,
        }
    }
    Err(cx.fail_with(first_error))
}

pub struct Conditional {
    pub condition: Test,
    pub then: Block,
    pub otherwise: Block,
}

impl Node for Conditional {
    fn evaluate<'a>(&'a self, cx: &mut Context<'a>) -> Outcome<'a> {
        let branch = if self.condition.evaluate(cx)? { &self.then } else { &self.otherwise };
        branch.evaluate(cx)
    }
}
