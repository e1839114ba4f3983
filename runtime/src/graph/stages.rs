//! A chain of `filter` and `map` as one loop, with no list between them.
//!
//! Each stage sees every element that reaches it, so the cost is that of one stage after another.
//! Their errors would come in another order, which is why only a speculative plan may do this.

use super::Edge;
use crate::node::loops::ListBuilder;
use crate::node::{Node, Operand};
use crate::{Context, FailureKind, Outcome};

pub struct Stage {
    pub slot: usize,
    pub filter: Option<Edge>,
    /// The new element; with none it stays as it is.
    pub value: Option<Operand>,
    /// Of an element that passes.
    pub cost: u64,
}

pub struct Stages {
    pub range: Operand,
    pub stages: Box<[Stage]>,
}

impl Stages {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn build<'a>(&'a self, cx: &mut Context<'a>) -> Outcome<'a> {
        let items = self.range.evaluate(cx)?.as_items().ok_or_else(|| cx.no_such_overload())?;
        let mut built = ListBuilder::new(cx, items.len())?;
        'items: for &(mut item) in items {
            cx.check()?;
            for Stage { slot, filter, value, cost } in &self.stages {
                cx.set_slot(*slot, item);
                if let Some(filter) = filter
                    && !filter.evaluate(cx)?.is_true()
                {
                    continue 'items;
                }
                cx.pay(*cost);
                item = match value {
                    Some(value) => value.evaluate(cx)?,
                    None => cx.read(item)?,
                };
            }
            built.push(cx, item)?;
        }
        Ok(built.finish())
    }
}

impl Node for Stages {
    fn evaluate<'a>(&'a self, cx: &mut Context<'a>) -> Outcome<'a> {
        self.build(cx).map_err(|failed| {
            // An error in an earlier stage may have spared a later one its cost.
            cx.bailed_out |= cx.failure().kind == FailureKind::CostLimit;
            cx.bail_out(failed)
        })
    }
}
