//! cel-go's list functions, at version 3.

use std::cmp::Ordering;

use kcel_checker::{Bounds, Estimate, Operand};
use kcel_parser::Syntax;
use kcel_parser::operators::SORT_BY_KEYS;
use kcel_runtime::{Availability, Call, Charge, Cost, Library, Outcome, Overload};
use kcel_value::Type::{Bool, Bytes, Double, Duration, Dyn, Int, String, Timestamp, Uint};
use kcel_value::{Kind, Release, Type, Value};

use crate::cost::{self, NEW_LIST, PER_CHARACTER};
use crate::standard::{T, first_where, is_ordered, order, unsupported};

/// What a call that makes a list costs, apart from its work.
const BASE: u64 = 1 + NEW_LIST;

/// What comparing every item with every other costs for each pair.
const PER_PAIR: f64 = 2.0;

pub(crate) fn library(server: Release) -> Library {
    let list = || Type::list(T);
    Library::new("Lists", Availability::since(34))
        .doc("Functions that make new lists.")
        .syntax(Syntax::SORT_BY)
        .with([
            Overload::member("slice", "list_slice", [list(), Int, Int], list())
                .doc("The items from the first index up to, but not including, the second.")
                .example("[1, 2, 3, 4].slice(1, 3)", "[2, 3]")
                .cost(by_result(server, |operands| {
                    let end = literal(operands, 2).unwrap_or(cost::size_bounds(operands, 0).max);
                    Bounds::exactly(end.wrapping_sub(literal(operands, 1).unwrap_or(0)))
                }))
                .run(slice),
            Overload::member("reverse", "list_reverse", [list()], list())
                .doc("The items from last to first.")
                .example("[1, 2, 3].reverse()", "[3, 2, 1]")
                .cost(reversing(server))
                .run(reverse),
            Overload::member("distinct", "list_distinct", [list()], list())
                .doc("The items that equal no earlier one.")
                .example("[1, 2, 1].distinct()", "[1, 2]")
                .cost(pairwise(0, PER_PAIR))
                .run(distinct),
            range(server),
        ])
        .with(flattening(server))
        .with(sorting())
}

/// The value of an int literal, which cel-go's estimates take as at least zero.
fn literal(operands: &[Operand<'_>], operand: usize) -> Option<u64> {
    Some(operands.get(operand)?.expr().as_int()?.max(0).cast_unsigned())
}

/// cel-go gives the result the size that the work is reckoned from, even where that is a square.
fn estimate(size: Bounds, factor: f64) -> Estimate {
    Estimate::sized(size.scale(factor) + Bounds::exactly(BASE), size)
}

fn size_of_an_error(server: Release) -> u64 {
    u64::from(server < Release::v1(38))
}

/// One for each item of the result.
fn by_result(server: Release, size: fn(&[Operand<'_>]) -> Bounds) -> Cost {
    let charge = Charge::of_result(move |_, result| {
        BASE + if result.kind() == Kind::Invalid {
            size_of_an_error(server)
        } else {
            result.cost_size()
        }
    });
    Cost::new(charge, move |operands| estimate(size(operands), 1.0))
}

/// The additions give strings a `reverse` too. With the same price, and by name, a call on a `dyn`
/// list still costs what it does in Kubernetes.
pub(super) fn reversing(server: Release) -> Cost {
    by_result(server, |operands| cost::size_bounds(operands, 0)).by_name()
}

/// Comparing each item of an operand with each other. The charge goes by the first item's type.
fn pairwise(operand: usize, estimated_factor: f64) -> Cost {
    let charge = Charge::of_arguments(move |args| {
        let first = args.get(operand).and_then(|list| list.as_items()?.first().copied());
        let is_text = first.is_some_and(|item| matches!(item.kind(), Kind::String | Kind::Bytes));
        let factor = if is_text { PER_PAIR + PER_CHARACTER } else { PER_PAIR };
        BASE + (cost::size(args, operand).pow(2) as f64 * factor) as u64
    });
    Cost::new(charge, move |operands| {
        let size = cost::size_bounds(operands, operand);
        estimate(size * size, estimated_factor)
    })
}

fn slice<'a>(call: &mut Call<'_, 'a>) -> Outcome<'a> {
    let (items, start, end) = (call.items(0)?, call.int(1)?, call.int(2)?);
    let problem = if start < 0 || end < 0 {
        "negative indexes not supported".into()
    } else if start > end {
        "start index must be less than or equal to end index".into()
    } else if end > items.len() as i64 {
        format!("list is length {}", items.len())
    } else {
        return Ok(Value::list(&items[start as usize..end as usize]));
    };
    Err(call.fail(format_args!("cannot slice({start}, {end}), {problem}")))
}

fn reverse<'a>(call: &mut Call<'_, 'a>) -> Outcome<'a> {
    let items = call.items(0)?;
    call.reserve_values(items.len())?;
    Ok(call.arena().list(items.iter().rev().copied()))
}

fn distinct<'a>(call: &mut Call<'_, 'a>) -> Outcome<'a> {
    let items = call.items(0)?;
    call.reserve_values(items.len())?;
    let mut kept = call.arena().vec(items.len());
    for &item in items {
        if first_where(0..kept.len(), |at| call.equals(item, kept[at]))?.is_none() {
            kept.push(item);
        }
    }
    Ok(Value::list(kept.into_bump_slice()))
}

fn range(server: Release) -> Overload {
    const LONGEST: i64 = 1_000_000;
    let is_refused = move |count| server >= Release::v1(37) && !(0..=LONGEST).contains(&count);
    let charge = Charge::of_arguments(move |args| {
        let count =
            args.first().and_then(|count| count.as_int()).filter(|&count| !is_refused(count));
        BASE + count.map_or(size_of_an_error(server), |count| count.max(0).cast_unsigned())
    });
    Overload::global("lists.range", "lists_range", [Int], Type::list(Int))
        .doc("The ints from 0 up to, but not including, the argument.")
        .example("lists.range(3)", "[0, 1, 2]")
        .cost(Cost::new(charge, |operands| {
            estimate(Bounds::exactly(literal(operands, 0).unwrap_or(u64::MAX)), 1.0)
        }))
        .run(move |call| match call.int(0)? {
            count @ ..0 if is_refused(count) => {
                Err(call.fail(format_args!("lists.range: size must be non-negative, got {count}")))
            }
            count if is_refused(count) => Err(call.fail(format_args!(
                "lists.range: size {count} exceeds maximum allowed ({LONGEST})"
            ))),
            count => {
                call.reserve_values(usize::try_from(count.max(0)).unwrap_or(usize::MAX))?;
                Ok(call.arena().list((0..count).map(Value::int)))
            }
        })
}

fn flattening(server: Release) -> [Overload; 2] {
    let charge = Charge::of_arguments(move |args| {
        let size = cost::size(args, 0);
        match args.get(1).and_then(|depth| depth.as_int()).unwrap_or(1) {
            ..0 if server >= Release::v1(38) => BASE,
            ..0 if server >= Release::v1(37) => BASE + size,
            // cel-go's `trackListFlatten` takes a negative product off the price, which can wrap.
            depth @ ..0 => BASE.wrapping_add_signed(depth.saturating_mul(size.cast_signed())),
            depth => BASE.saturating_add(size.saturating_mul(depth.cast_unsigned())),
        }
    });
    let cost = Cost::new(charge, move |operands| {
        let depth = match operands.get(1).map(|depth| depth.expr().as_int()) {
            None => 1,
            Some(Some(..0)) if server >= Release::v1(38) => u64::MAX,
            Some(_) => literal(operands, 1).unwrap_or(u64::MAX),
        };
        estimate(cost::size_bounds(operands, 0), depth as f64)
    });
    [
        Overload::member("flatten", "list_flatten", [Type::list(Type::list(T))], Type::list(T))
            .doc("The items of the inner lists, in one list.")
            .example("[[1, 2], [3]].flatten()", "[1, 2, 3]"),
        Overload::member("flatten", "list_flatten_int", [Type::list(Dyn), Int], Type::list(Dyn))
            .doc("Flattens as many levels as the argument says.")
            .example("[[[1], [2]], [[3]]].flatten(2)", "[1, 2, 3]"),
    ]
    .map(|overload| overload.cost(cost.clone()).unguarded().run(flatten))
}

fn flatten<'a>(call: &mut Call<'_, 'a>) -> Outcome<'a> {
    let (list, depth) = (call.arg(0), call.arg(1).present());
    let Some((items, levels)) = list.as_items().zip(depth.map_or(Some(1), Value::as_int)) else {
        let (list, depth) = (go_type(list), depth.map_or("", go_type));
        return Err(call.fail(format_args!("no such overload: {list}.flatten({depth})")));
    };
    if levels < 0 {
        return Err(call.fail_with("level must be non-negative"));
    }
    call.reserve_values(items.len())?;
    let (mut flat, mut open) = (call.arena().vec(items.len()), call.arena().vec(2));
    open.push(items.iter());
    while let Some(innermost) = open.last_mut() {
        let Some(&item) = innermost.next() else {
            open.pop();
            continue;
        };
        match item.as_items().filter(|_| open.len() as i64 <= levels) {
            Some(inner) => {
                // Twice over, since a vector that grows leaves its old memory in the arena.
                call.reserve_values(2 * inner.len())?;
                open.push(inner.iter());
            }
            None => flat.push(item),
        }
    }
    Ok(Value::list(flat.into_bump_slice()))
}

/// A value's type as Go's `%v` prints it.
fn go_type(value: Value<'_>) -> &str {
    match value.kind() {
        Kind::List => "list(dyn)",
        Kind::Map | Kind::Object => "map(dyn, dyn)",
        _ => value.type_name(),
    }
}

fn sorting() -> impl Iterator<Item = Overload> {
    let keys = || [Int, Uint, Double, Bool, Duration, Timestamp, String, Bytes].into_iter();
    let per_pair = |key: &Type| match key {
        String | Bytes => PER_PAIR + PER_CHARACTER,
        _ => PER_PAIR,
    };
    let sorts = keys().map(move |key| {
        let list = Type::list(key.clone());
        Overload::member("sort", &format!("list_{key}_sort"), [list.clone()], list)
            .doc("The items in ascending order.")
            .example("['b', 'c', 'a'].sort()", "['a', 'b', 'c']")
            .cost(pairwise(0, per_pair(&key)))
            .run(|call| sort(call, "sort", 0))
    });
    let sorts_by = keys().map(move |key| {
        let (id, params) =
            (format!("list_{key}_sortByAssociatedKeys"), [Type::list(T), Type::list(key.clone())]);
        Overload::member(SORT_BY_KEYS, &id, params, Type::list(T))
            .doc("What `sortBy` calls, with the key of each item.")
            .example("['ccc', 'a', 'bb'].sortBy(s, size(s))", "['a', 'bb', 'ccc']")
            .cost(pairwise(1, per_pair(&key)))
            .run(|call| sort(call, SORT_BY_KEYS, 1))
    });
    sorts.chain(sorts_by).map(Overload::unguarded)
}

/// Sorts the receiver by the list in the operand `keys`.
fn sort<'a>(call: &mut Call<'_, 'a>, function: &str, keys: usize) -> Outcome<'a> {
    let items = call.arg(0).as_items().ok_or_else(|| unsupported(call, function))?;
    let keys = call.items(keys)?;
    let Some(&first) = keys.first() else { return Ok(call.arg(0)) };
    if !is_ordered(first) {
        return Err(call.fail_with("list elements must be comparable"));
    }
    if keys.iter().any(|key| key.kind() != first.kind()) {
        return Err(call.fail_with("list elements must have the same type"));
    }
    call.reserve_values(3 * items.len())?;
    let mut pairs = call.arena().vec(items.len());
    pairs.extend(keys.iter().copied().zip(items.iter().copied()));
    sort_by_key(&mut pairs);
    Ok(call.arena().list(pairs.iter().map(|&(_, item)| item)))
}

/// Go's `sort.Slice` sorts up to twelve items by insertion, in which NaN stops others from passing.
/// Beyond that its order of ties is an accident; here they keep their order, and NaN goes last.
fn sort_by_key(pairs: &mut [(Value<'_>, Value<'_>)]) {
    const MOST_INSERTED: usize = 12;
    if pairs.len() > MOST_INSERTED {
        let is_nan = |key: Value<'_>| key.as_double().is_some_and(f64::is_nan);
        return pairs
            .sort_by(|a, b| order(a.0, b.0).unwrap_or_else(|_| is_nan(a.0).cmp(&is_nan(b.0))));
    }
    for next in 1..pairs.len() {
        let precedes =
            |earlier: &(Value<'_>, _)| order(pairs[next].0, earlier.0) == Ok(Ordering::Less);
        let passed = pairs[..next].iter().rev().take_while(|earlier| precedes(earlier)).count();
        pairs[next - passed..=next].rotate_right(1);
    }
}
