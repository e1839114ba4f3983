//! The macros, as plain loops that charge what cel-go's expansions would.
//!
//! Like those, a loop goes on after an error, since a later element may still decide the result and
//! costs something either way.

use std::ops::ControlFlow::{self, Break, Continue};

use kcel_value::{ArenaVec, Entry, Kind, MapBuilder, Value};

use super::describe::{go_type, key_text};
use super::{Block, Node, Operand, Predicate};
use crate::{Call, Context, Failed, Outcome};

/// What a loop runs over, and the slots of its variables.
pub struct Range {
    pub operand: Operand,
    /// An item of a list or a key of a map; with `second`, an index or a key.
    pub first: usize,
    pub second: Option<usize>,
    /// What is paid in advance for reading the loop's result.
    pub result_cost: u64,
}

impl Range {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn evaluate<'a>(&'a self, cx: &mut Context<'a>) -> Outcome<'a> {
        match self.operand.evaluate(cx) {
            Ok(range) if (Kind::List..=Kind::Object).contains(&range.kind()) => Ok(range),
            other => Err(self.refuse(cx, other)),
        }
    }

    #[cold]
    fn refuse<'a>(&self, cx: &mut Context<'a>, range: Outcome<'a>) -> Failed {
        cx.refund(self.result_cost);
        match (range.map(go_type), self.second) {
            (Err(failed), _) => failed,
            (Ok(found), None) => cx.fail(format_args!("got '{found}', expected iterable type")),
            (Ok(found), Some(_)) => {
                cx.fail(format_args!("unsupported comprehension range type: {found}"))
            }
        }
    }

    /// Binds each element in turn, pays `cost` for it and visits it. Says how many were left after
    /// a `Break`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn each<'a>(
        &'a self,
        cx: &mut Context<'a>,
        range: Value<'a>,
        cost: u64,
        mut visit: impl FnMut(&mut Context<'a>) -> Result<ControlFlow<()>, Failed>,
    ) -> Result<Option<usize>, Failed> {
        let Some(items) = range.as_items().filter(|_| self.second.is_none()) else {
            return self.each_entry(cx, range, cost, &mut visit);
        };
        let mut rest = items.iter();
        while let Some(&item) = rest.next() {
            cx.set_slot(self.first, item);
            cx.pay(cost);
            cx.check()?;
            if visit(cx)?.is_break() {
                return Ok(Some(rest.len()));
            }
        }
        Ok(None)
    }

    /// As [`each`](Self::each), over a map or with two variables.
    #[inline(never)]
    fn each_entry<'a>(
        &'a self,
        cx: &mut Context<'a>,
        range: Value<'a>,
        cost: u64,
        visit: &mut dyn FnMut(&mut Context<'a>) -> Result<ControlFlow<()>, Failed>,
    ) -> Result<Option<usize>, Failed> {
        let items = range.as_items().unwrap_or_default();
        let entries = entries(cx, range)?;
        let indexed =
            items.iter().enumerate().map(|(index, &item)| (Value::int(index as i64), item));
        let mut left = items.len() + entries.len();
        for (first, second) in indexed.chain(entries.iter().copied()) {
            left -= 1;
            cx.set_slot(self.first, first);
            self.second.into_iter().for_each(|slot| cx.set_slot(slot, second));
            cx.pay(cost);
            cx.check()?;
            if visit(cx)?.is_break() {
                return Ok(Some(left));
            }
        }
        Ok(None)
    }
}

/// The entries that a macro visits; none unless `range` is a map.
pub fn entries<'a>(cx: &mut Context<'a>, range: Value<'a>) -> Result<&'a [Entry<'a>], Failed> {
    let entries = range.as_map().map_or(&[][..], |map| map.visible(cx.arena()));
    if range.kind() == Kind::Object {
        cx.reserve_values(2 * entries.len())?;
    }
    Ok(entries)
}

/// The range of a loop whose iterations may take far longer than they cost, and so count as work.
pub struct MeteredRange {
    pub range: Operand,
    pub steps_per_iteration: u64,
}

impl Node for MeteredRange {
    fn evaluate<'a>(&'a self, cx: &mut Context<'a>) -> Outcome<'a> {
        let range = self.range.evaluate(cx)?;
        cx.work(range.cost_size() * self.steps_per_iteration).map(|()| range)
    }
}

/// `exists` if `DECISIVE` is true, else `all`.
pub struct Quantifier<const DECISIVE: bool> {
    pub range: Range,
    pub test: Predicate,
    pub test_cost: u64,
}

impl<const DECISIVE: bool> Quantifier<DECISIVE> {
    /// `@not_strictly_false(@result)`, with a `!` for `exists`.
    pub const CONDITION_COST: u64 = 2 + DECISIVE as u64;
}

impl<const DECISIVE: bool> Node for Quantifier<DECISIVE> {
    fn evaluate<'a>(&'a self, cx: &mut Context<'a>) -> Outcome<'a> {
        let range = self.range.evaluate(cx)?;
        let mut first_error = None;
        let left = self.range.each(cx, range, Self::CONDITION_COST + 1 + self.test_cost, |cx| {
            match self.test.evaluate(cx) {
                Ok(truth) if truth == DECISIVE => return Ok(Break(())),
                Ok(_) => {}
                Err(failed) => _ = first_error.get_or_insert(cx.catch(failed)?),
            }
            Ok(Continue(()))
        })?;
        match (left, first_error) {
            (Some(left), _) => {
                // The condition that ends the loop is tested at the next element, if there is one.
                cx.pay(if left > 0 { Self::CONDITION_COST } else { 0 });
                Ok(Value::bool(DECISIVE))
            }
            (None, Some(message)) => Err(cx.fail_with(message)),
            (None, None) => Ok(Value::bool(!DECISIVE)),
        }
    }
}

/// Runs a filter. Its error replaces any earlier one, and leaves the element out.
#[cfg_attr(not(debug_assertions), inline(always))]
fn passes<'a>(
    cx: &mut Context<'a>,
    test: &'a Predicate,
    error: &mut Option<&'a str>,
) -> Result<bool, Failed> {
    test.evaluate(cx).or_else(|failed| {
        *error = Some(cx.catch(failed)?);
        Ok(false)
    })
}

/// `exists_one`, or `filter(..).size()` with no list built.
pub struct Count {
    pub range: Range,
    pub test: Predicate,
    pub test_cost: u64,
    /// What each element that passes adds to the cost.
    pub passing_cost: u64,
    /// Whether the result is the count itself, and not whether it is one.
    pub gives_count: bool,
    /// As in [`Transform`]; `size` is then not charged for an error either.
    pub stops: bool,
}

impl Node for Count {
    fn evaluate<'a>(&'a self, cx: &mut Context<'a>) -> Outcome<'a> {
        let spare_size =
            |cx: &mut Context<'a>| cx.refund(u64::from(self.stops && self.gives_count));
        let range = self.range.evaluate(cx).inspect_err(|_| spare_size(cx))?;
        let (mut count, mut error) = (0, None);
        self.range.each(cx, range, self.test_cost, |cx| {
            match passes(cx, &self.test, &mut error)? {
                true if error.is_some() && self.stops => cx.pay(1),
                passed => count += u64::from(passed),
            }
            Ok(Continue(()))
        })?;
        cx.pay(count * self.passing_cost);
        match error {
            Some(message) => {
                spare_size(cx);
                Err(cx.fail_with(message))
            }
            None if self.gives_count => Ok(Value::int(count as i64)),
            None => Ok(Value::bool(count == 1)),
        }
    }
}

/// The parts of a macro that builds a list or a map.
pub struct Transform {
    pub range: Range,
    pub filter: Option<Predicate>,
    pub filter_cost: u64,
    /// Its cost includes that of adding it to the result.
    pub value: Block,
    /// Whether adding to a result that has failed ends with reading that, which costs one.
    pub stops: bool,
}

/// An operand that gives back some of the cost around it if it fails.
pub struct Refunding {
    pub operand: Operand,
    pub unspent: u64,
}

impl Node for Refunding {
    fn evaluate<'a>(&'a self, cx: &mut Context<'a>) -> Outcome<'a> {
        self.operand.evaluate(cx).inspect_err(|_| cx.refund(self.unspent))
    }
}

impl Transform {
    /// Visits the elements that pass the filter.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn each<'a>(
        &'a self,
        cx: &mut Context<'a>,
        range: Value<'a>,
        mut add: impl FnMut(&mut Context<'a>) -> Result<(), Failed>,
    ) -> Result<(), Failed> {
        let mut error = None;
        self.range.each(
            cx,
            range,
            self.filter_cost,
            #[cfg_attr(not(debug_assertions), inline(always))]
            |cx| {
                let wanted = match &self.filter {
                    Some(filter) => passes(cx, filter, &mut error)?,
                    None => true,
                };
                if wanted && error.is_some() && self.stops {
                    cx.pay(1);
                } else if wanted && let Err(failed) = add(cx) {
                    error.get_or_insert(cx.catch(failed)?);
                }
                Ok(Continue(()))
            },
        )?;
        error.map_or(Ok(()), |message| Err(cx.fail_with(message)))
    }
}

/// `map`, `filter` and `transformList`.
pub struct BuildList(pub Transform);

impl Node for BuildList {
    fn evaluate<'a>(&'a self, cx: &mut Context<'a>) -> Outcome<'a> {
        let range = self.0.range.evaluate(cx)?;
        let mut built = ListBuilder::new(cx, range.as_items().map_or(0, <[_]>::len))?;
        self.0.each(
            cx,
            range,
            #[cfg_attr(not(debug_assertions), inline(always))]
            |cx| {
                let item = self.0.value.evaluate(cx)?;
                built.push(cx, item)
            },
        )?;
        Ok(built.finish())
    }
}

/// A list that counts against the memory limit as it grows.
pub struct ListBuilder<'a>(ArenaVec<'a, Value<'a>>);

impl<'a> ListBuilder<'a> {
    #[inline(always)]
    pub fn new(cx: &mut Context<'a>, range: usize) -> Result<Self, Failed> {
        /// A longer list grows as it is built, since a filter may keep little of its range.
        const EXPECTED_ITEMS: usize = 16;
        let expected = range.min(EXPECTED_ITEMS);
        cx.reserve_values(expected)?;
        Ok(Self(cx.arena().vec(expected)))
    }

    #[inline(always)]
    pub fn push(&mut self, cx: &mut Context<'a>, item: Value<'a>) -> Result<(), Failed> {
        if self.0.len() == self.0.capacity() {
            cx.reserve_values(self.0.len().max(1) * 2)?;
        }
        self.0.push(item);
        Ok(())
    }

    #[inline(always)]
    pub fn finish(self) -> Value<'a> {
        Value::list(self.0.into_bump_slice())
    }
}

/// `transformMap` and `transformMapEntry`.
pub struct BuildMap {
    pub transform: Transform,
    /// Whether each value is a map of entries to add.
    pub from_entries: bool,
}

impl Node for BuildMap {
    fn evaluate<'a>(&'a self, cx: &mut Context<'a>) -> Outcome<'a> {
        let Transform { range: over, value, .. } = &self.transform;
        let range = over.evaluate(cx)?;
        let mut map = MapBuilder::new(cx.arena());
        let mut insert = |cx: &mut Context<'a>, key: Value<'a>, value: Value<'a>| {
            if cx.metered(|meter| map.contains(key, meter))? {
                return Err(
                    cx.fail(format_args!("insert failed: key {} already exists", key_text(key)))
                );
            }
            cx.reserve_values(4)?;
            cx.metered(|meter| map.try_insert(key, value, meter))
        };
        self.transform.each(cx, range, |cx| {
            let value = value.evaluate(cx)?;
            if !self.from_entries {
                return insert(cx, cx.slot(over.first), value);
            }
            match value.as_map() {
                Some(entries) => entries
                    .visible(cx.arena())
                    .iter()
                    .try_for_each(|&(key, value)| insert(cx, key, value)),
                None => {
                    Err(Call { args: &[Value::small_map(&[]), value], cx }
                        .mismatch("cel.@mapInsert"))
                }
            }
        })?;
        Ok(map.finish())
    }
}
