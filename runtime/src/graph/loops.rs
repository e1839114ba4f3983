//! `all`, `exists`, `exists_one` and the size of a `filter`, as one loop that counts.

use kcel_value::{Kind, Value};

use super::check::{Bounds, Choice, Probe};
use super::source::{Cached, NoKey, OneName, Reach, Search};
use super::{Edge, Op, Run, Work};
use crate::node::Test;
use crate::{Context, Failed, Outcome};

/// For a loop whose body is one check.
const TURNS_BETWEEN_CHECKS: usize = 32;

#[derive(Clone)]
pub struct Loop {
    pub slot: usize,
    /// True for an element that counts. Its cost includes that of the turn.
    pub body: Edge,
    /// The counts for which the loop is true.
    pub bounds: Bounds,
    /// What each element that counts adds to the cost.
    pub counting_cost: u64,
    /// The count at which the loop ends early, and what the next element, if any, still costs then.
    pub stops_at: u64,
    pub stopping_cost: u64,
    /// Whether the operation's subject is the range.
    pub has_source: bool,
}

impl Loop {
    /// A body that is one check of the element, or of a field of it, is made inside the loop.
    pub(super) fn runner(&self) -> Run {
        struct WithKeys(usize);

        impl Choice for WithKeys {
            fn with<P: Probe>(self) -> Run {
                if self.0 == 0 { with_check::<P, NoKey> } else { with_check::<P, OneName> }
            }
        }
        let Some(Op { work: Work::Check(check), subject, exits, .. }) = self.body.to.as_deref()
        else {
            return with_body;
        };
        let is_inlined = exits.iter().all(|exit| exit.to.is_none() && exit.cost == 0)
            && exits[0].answer != exits[1].answer
            && subject.slot == self.slot
            && subject.keys.len() == subject.names().min(1)
            && !matches!(check, super::Check::Equals(other) if other.reads(self.slot));
        if is_inlined { check.choose(WithKeys(subject.keys.len())) } else { with_body }
    }

    #[inline(always)]
    fn leave<'a>(
        &self,
        op: &'a Op,
        cx: &mut Context<'a>,
        cost: u64,
        count: u64,
        left: usize,
    ) -> Outcome<'a> {
        let added = count * self.counting_cost + if left > 0 { self.stopping_cost } else { 0 };
        op.leave(self.bounds.hold(count as i64), cx, cost.wrapping_add(added))
    }
}

#[inline(never)]
fn with_check<'a, P: Probe, R: Reach>(op: &'a Op, cx: &mut Context<'a>, cost: u64) -> Outcome<'a> {
    let Some(items) = Cached::find(&op.subject, cx).and_then(Value::as_items) else {
        return over_anything(op, cx, cost, checking::<P, R>);
    };
    checking::<P, R>(op, cx, cost, items)
}

#[inline(never)]
fn with_body<'a>(op: &'a Op, cx: &mut Context<'a>, cost: u64) -> Outcome<'a> {
    let Some(items) = Cached::find(&op.subject, cx).and_then(Value::as_items) else {
        return over_anything(op, cx, cost, calling);
    };
    calling(op, cx, cost, items)
}

type OverList = for<'a> fn(&'a Op, &mut Context<'a>, u64, &'a [Value<'a>]) -> Outcome<'a>;

#[inline(never)]
fn checking<'a, P: Probe, R: Reach>(
    op: &'a Op,
    cx: &mut Context<'a>,
    cost: u64,
    items: &'a [Value<'a>],
) -> Outcome<'a> {
    let Work::Loop(looping @ Loop { body: Edge { to: Some(body), .. }, .. }) = &op.work else {
        return calling(op, cx, cost, items);
    };
    let Some(ready) = P::ready::<R>(&body.work, cx) else { return calling(op, cx, cost, items) };
    let counts_if = body.exits[1].answer;
    let stops_on = (looping.stops_at == 1).then_some(counts_if);
    let (mut sum, mut trues, mut rest) = (cost, 0, items);
    'stretches: while !rest.is_empty() {
        let stretch = &rest[..rest.len().min(TURNS_BETWEEN_CHECKS)];
        // With no call in it, this loop stays in registers. What it declines is started again.
        for (turn, &item) in stretch.iter().enumerate() {
            let found = R::follow(&body.subject, item, cx);
            let Some((answer, price)) = found.and_then(|found| P::test(ready, found)) else {
                return calling(op, cx, cost, items);
            };
            sum = sum.wrapping_add(price);
            trues += u64::from(answer);
            if Some(answer) == stops_on {
                rest = &rest[turn + 1..];
                break 'stretches;
            }
        }
        rest = &rest[stretch.len()..];
        if !rest.is_empty() {
            cx.cost = sum.wrapping_add((items.len() - rest.len()) as u64 * looping.body.cost);
            cx.check()?;
        }
    }
    let turns = (items.len() - rest.len()) as u64;
    let count = if counts_if { trues } else { turns - trues };
    looping.leave(op, cx, sum.wrapping_add(turns * looping.body.cost), count, rest.len())
}

#[inline(never)]
fn calling<'a>(op: &'a Op, cx: &mut Context<'a>, cost: u64, items: &'a [Value<'a>]) -> Outcome<'a> {
    each(op, cx, cost, items, |item| *item)
}

#[inline(never)]
fn over_anything<'a>(
    op: &'a Op,
    cx: &mut Context<'a>,
    cost: u64,
    over_list: OverList,
) -> Outcome<'a> {
    cx.cost = cost;
    let range = range(op, cx)?;
    if let Some(items) = range.as_items() {
        return over_list(op, cx, cx.cost, items);
    }
    let entries = range.as_map().ok_or_else(|| cx.abandon_untyped())?.visible(cx.arena());
    if range.kind() == Kind::Object {
        cx.reserve_values(2 * entries.len())?;
    }
    each(op, cx, cx.cost, entries, |(key, _)| *key)
}

#[inline(always)]
fn range<'a>(op: &'a Op, cx: &mut Context<'a>) -> Result<Value<'a>, Failed> {
    if matches!(op.work, Work::Loop(Loop { has_source: true, .. }))
        && let Some(range) = Cached::find(&op.subject, cx).or_else(|| Search::find(&op.subject, cx))
        && (Kind::List..=Kind::Object).contains(&range.kind())
    {
        return Ok(range);
    }
    match op.planned.as_deref() {
        Some(Test::Operand(range)) => {
            let range = range.evaluate(cx);
            cx.trusted(range).map_err(|failed| cx.abandon(failed))
        }
        _ => Err(cx.abandon_untyped()),
    }
}

#[inline(always)]
fn each<'a, T>(
    op: &'a Op,
    cx: &mut Context<'a>,
    cost: u64,
    mut rest: &[T],
    element: impl Fn(&T) -> Value<'a>,
) -> Outcome<'a> {
    let Work::Loop(looping) = &op.work else { return Err(cx.abandon_untyped()) };
    let mut count = 0;
    cx.cost = cost;
    while let [next, later @ ..] = rest {
        rest = later;
        cx.check()?;
        cx.set_slot(looping.slot, element(next));
        count += u64::from(looping.body.follow(cx, cx.cost)?.is_true());
        if count == looping.stops_at {
            break;
        }
    }
    looping.leave(op, cx, cx.cost, count, rest.len())
}
