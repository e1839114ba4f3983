//! `has(a.b) && has(a.b.c) && a.b.c`, the way in which policies read a flag, as one check.

use std::sync::Arc;

use kcel_value::{Kind, SlotCache, Value};

use super::source::by_name;
use crate::node::{Node, Test};
use crate::{Context, Outcome};

/// A field that must be present, and the fixed cost of going on from it.
pub struct Guard {
    cache: SlotCache,
    pub name: Arc<str>,
    pub cost: u64,
}

impl Guard {
    pub fn new(name: Arc<str>, cost: u64) -> Self {
        Self { cache: SlotCache::default(), name, cost }
    }
}

/// Whether every field is present and the last is true, and what finding that out costs.
#[inline(always)]
pub(super) fn flag(guards: &[Guard], mut value: Value<'_>, searches: bool) -> Option<(bool, u64)> {
    let mut price = 0;
    for Guard { cache, name, cost } in guards {
        value = match cache.get(value) {
            None if searches => by_name(value, name, &[cache])?,
            found => found?,
        };
        if value.kind() <= Kind::Null {
            return value.is_absent().then_some((false, price));
        }
        price += cost;
    }
    Some((value.as_bool()?, price))
}

/// The planned tests that a guard stands for. Unlike `&&`, it absorbs no error.
pub struct Guarded {
    pub guard: Arc<Test>,
    pub cost: u64,
    pub rest: Arc<Test>,
}

impl Node for Guarded {
    fn evaluate<'a>(&'a self, cx: &mut Context<'a>) -> Outcome<'a> {
        if !self.guard.evaluate(cx)? {
            return Ok(Value::FALSE);
        }
        cx.pay(self.cost);
        self.rest.evaluate(cx).map(Value::bool)
    }
}
