//! `cel.bind`, whose variable is evaluated when it is first read.

use std::sync::Arc;

use kcel_value::Value;

use super::{Block, Node, Operand};
use crate::{Context, Outcome};

pub struct Bind {
    pub slot: usize,
    pub body: Operand,
    /// Outlives the body, so that dropping a chain of variables does not recurse along it.
    pub _value: Arc<Block>,
}

impl Node for Bind {
    fn evaluate<'a>(&'a self, cx: &mut Context<'a>) -> Outcome<'a> {
        cx.set_slot(self.slot, Value::ABSENT);
        self.body.evaluate(cx)
    }
}

#[derive(Clone)]
pub struct Bound {
    pub slot: usize,
    pub value: Arc<Block>,
    pub height: usize,
}

impl Node for Bound {
    fn evaluate<'a>(&'a self, cx: &mut Context<'a>) -> Outcome<'a> {
        let mut value = cx.slot(self.slot);
        if value.is_absent() {
            let outcome = cx.lazily(self.height, |cx| self.value.evaluate(cx));
            value = outcome.or_else(|failed| cx.catch(failed).map(Value::invalid))?;
            cx.set_slot(self.slot, value);
        }
        cx.read(value)
    }
}
