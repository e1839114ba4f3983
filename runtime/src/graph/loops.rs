//! `all`, `exists`, `exists_one` and the size of a `filter`, as one loop that counts.

use kcel_value::{Entry, Kind, Map, Value};

use super::check::{Bounds, Choice, Probe};
use super::source::{Cached, NoKey, OneName, Resolver, Search};
use super::{Edge, Op, Opcode, Run};
use crate::node::Test;
use crate::node::loops::entries;
use crate::{Context, Failed, Outcome};

/// A loop around one check does not look at the limits, so it takes only so many items.
const MOST_CHECKED: usize = 128;

#[derive(Clone)]
pub struct Loop {
    /// That of an item or a key; with `second`, of an index or a key.
    pub slot: usize,
    pub second: Option<usize>,
    /// True for an element that counts. Its cost includes that of the iteration.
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
    /// Set when the operation is made.
    pub tally: Option<Tallier>,
}

/// What one check made of the items of a list, beyond the fixed cost of its iterations.
pub struct Tally {
    price: u64,
    count: u32,
    left: u32,
}

type Tallier = for<'a> fn(&'a Op, &Context<'a>, &'a [Value<'a>]) -> Option<Tally>;

impl Loop {
    pub(super) fn runner(&mut self) -> Run {
        if self.second.is_some() {
            return with_two_variables;
        }
        self.tally = self.inlined();
        if self.tally.is_some() { with_check } else { with_body }
    }

    /// A body that is one check of the element, or of a field of it, is made inside the loop.
    fn inlined(&self) -> Option<Tallier> {
        struct For(usize, bool);

        impl Choice<Tallier> for For {
            fn with<P: Probe>(self) -> Tallier {
                match self {
                    Self(0, false) => tally::<P, NoKey, false>,
                    Self(0, true) => tally::<P, NoKey, true>,
                    Self(_, false) => tally::<P, OneName, false>,
                    Self(_, true) => tally::<P, OneName, true>,
                }
            }
        }
        let Op { opcode: Opcode::Check(check), subject, exits, is_last: true, .. } =
            self.body.to.as_deref()?
        else {
            return None;
        };
        let is_inlined = exits.iter().all(|exit| exit.cost == 0)
            && subject.slot == self.slot
            && subject.keys.len() == subject.names().min(1)
            && !matches!(check, super::Check::Equals(other) if other.reads(self.slot));
        is_inlined.then(|| check.choose(For(subject.keys.len(), self.stops_at == 1)))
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
fn with_check<'a>(op: &'a Op, cx: &mut Context<'a>, cost: u64) -> Outcome<'a> {
    let Some(items) = Cached::find(&op.subject, cx).and_then(Value::as_items) else {
        return over_anything(op, cx, cost);
    };
    checking(op, cx, cost, items)
}

#[inline(never)]
fn with_body<'a>(op: &'a Op, cx: &mut Context<'a>, cost: u64) -> Outcome<'a> {
    let range = Cached::find(&op.subject, cx).unwrap_or(Value::ABSENT);
    match (range.as_items(), range.as_map().and_then(Map::as_entries)) {
        (Some(items), _) => calling(op, cx, cost, items),
        (_, Some(entries)) => over_keys(op, cx, cost, entries),
        _ => over_anything(op, cx, cost),
    }
}

/// What the check declines is started again, through the body.
#[inline(always)]
fn checking<'a>(
    op: &'a Op,
    cx: &mut Context<'a>,
    cost: u64,
    items: &'a [Value<'a>],
) -> Outcome<'a> {
    if let Opcode::Loop(
        looping @ Loop { body: Edge { to: Some(body), .. }, tally: Some(tally), .. },
    ) = &op.opcode
        && items.len() <= MOST_CHECKED
        && let Some(Tally { price, count, left }) = tally(body, cx, items)
    {
        let iterations = items.len() as u64 - u64::from(left);
        let cost = cost.wrapping_add(price).wrapping_add(iterations * looping.body.cost);
        return looping.leave(op, cx, cost, count.into(), left as usize);
    }
    calling(op, cx, cost, items)
}

/// With no call in it, this loop stays in registers.
fn tally<'a, P: Probe, R: Resolver, const STOPS: bool>(
    body: &'a Op,
    cx: &Context<'a>,
    items: &'a [Value<'a>],
) -> Option<Tally> {
    let (ready, counts_if) = (P::ready::<R>(&body.opcode, cx)?, body.exits[1].answer);
    let (mut price, mut trues, mut rest) = (0_u64, 0, items.iter());
    while let Some(&item) = rest.next() {
        let (answer, added) = P::test(ready, R::follow(&body.subject, item, cx)?)?;
        price = price.wrapping_add(added);
        trues += u32::from(answer);
        if STOPS && answer == counts_if {
            return Some(Tally { price, count: 1, left: rest.len() as u32 });
        }
    }
    let count = if STOPS {
        0
    } else if counts_if {
        trues
    } else {
        items.len() as u32 - trues
    };
    Some(Tally { price, count, left: 0 })
}

#[inline(never)]
fn calling<'a>(op: &'a Op, cx: &mut Context<'a>, cost: u64, items: &'a [Value<'a>]) -> Outcome<'a> {
    each(op, cx, cost, items, |_, item| *item)
}

#[inline(never)]
fn over_anything<'a>(op: &'a Op, cx: &mut Context<'a>, cost: u64) -> Outcome<'a> {
    cx.cost = cost;
    let range = range(op, cx)?;
    if let Some(items) = range.as_items() {
        return checking(op, cx, cx.cost, items);
    }
    range.as_map().ok_or_else(|| cx.bail_out_untyped())?;
    let entries = entries(cx, range)?;
    over_keys(op, cx, cx.cost, entries)
}

#[inline(never)]
fn over_keys<'a>(
    op: &'a Op,
    cx: &mut Context<'a>,
    cost: u64,
    entries: &'a [Entry<'a>],
) -> Outcome<'a> {
    each(op, cx, cost, entries, |_, (key, _)| *key)
}

#[inline(never)]
fn with_two_variables<'a>(op: &'a Op, cx: &mut Context<'a>, cost: u64) -> Outcome<'a> {
    let Opcode::Loop(Loop { second: Some(second), .. }) = op.opcode else {
        return Err(cx.bail_out_untyped());
    };
    cx.cost = cost;
    let range = range(op, cx)?;
    if let Some(items) = range.as_items() {
        let mut index = -1;
        return each(op, cx, cx.cost, items, |cx, &item| {
            cx.set_slot(second, item);
            index += 1;
            Value::int(index)
        });
    }
    range.as_map().ok_or_else(|| cx.bail_out_untyped())?;
    let entries = entries(cx, range)?;
    each(op, cx, cx.cost, entries, |cx, &(key, value)| {
        cx.set_slot(second, value);
        key
    })
}

#[inline(always)]
fn range<'a>(op: &'a Op, cx: &mut Context<'a>) -> Result<Value<'a>, Failed> {
    if matches!(op.opcode, Opcode::Loop(Loop { has_source: true, .. }))
        && let Some(range) = Cached::find(&op.subject, cx).or_else(|| Search::find(&op.subject, cx))
        && (Kind::List..=Kind::Object).contains(&range.kind())
    {
        return Ok(range);
    }
    match op.planned.as_deref() {
        Some(Test::Operand(range)) => range.evaluate(cx).map_err(|failed| cx.bail_out(failed)),
        _ => Err(cx.bail_out_untyped()),
    }
}

#[inline(always)]
fn each<'a, T>(
    op: &'a Op,
    cx: &mut Context<'a>,
    cost: u64,
    mut rest: &[T],
    mut element: impl FnMut(&mut Context<'a>, &T) -> Value<'a>,
) -> Outcome<'a> {
    let Opcode::Loop(looping) = &op.opcode else { return Err(cx.bail_out_untyped()) };
    let mut count = 0;
    cx.cost = cost;
    while let [next, later @ ..] = rest {
        rest = later;
        cx.check()?;
        let element = element(cx, next);
        cx.set_slot(looping.slot, element);
        count += u64::from(looping.body.follow(cx, cx.cost)?.is_true());
        if count == looping.stops_at {
            break;
        }
    }
    looping.leave(op, cx, cx.cost, count, rest.len())
}
