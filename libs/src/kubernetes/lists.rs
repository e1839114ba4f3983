//! Kubernetes' list library.

use std::cmp::Ordering;

use kcel_checker::Estimate;
use kcel_runtime::{Availability, Call, Cost, Library, Outcome, Overload};
use kcel_value::{Type, Value};

use crate::cost;
use crate::standard::{add, first_where, is_ordered, order};

pub(crate) const NAME: &str = "Kubernetes lists";

/// An item type with examples of `isSorted`, `min` and `max`, and the two items that they use.
macro_rules! ordered {
    ($name:literal, $item:expr, $low:literal, $high:literal) => {
        (
            $name,
            $item,
            [
                concat!("[", $low, ", ", $high, "].isSorted()"),
                concat!("[", $low, ", ", $high, "].min()"),
                concat!("[", $low, ", ", $high, "].max()"),
            ],
            [$low, $high],
        )
    };
}

type Ordered = (&'static str, Type, [&'static str; 3], [&'static str; 2]);

const ORDERED: [Ordered; 8] = [
    ordered!("int", Type::Int, "1", "2"),
    ordered!("uint", Type::Uint, "1u", "2u"),
    ordered!("double", Type::Double, "0.5", "1.5"),
    ordered!("bool", Type::Bool, "false", "true"),
    ordered!("duration", Type::Duration, "duration('1m')", "duration('1h')"),
    ordered!("timestamp", Type::Timestamp, "timestamp(0)", "timestamp(60)"),
    ordered!("string", Type::String, "'a'", "'b'"),
    ordered!("bytes", Type::Bytes, "b'a'", "b'b'"),
];

/// An item of a type that has an order. Go passes over two that cannot be compared with each other.
fn ordered_item<'a>(call: &mut Call<'_, 'a>, item: Value<'a>) -> Outcome<'a> {
    let item = call.read(item)?;
    if is_ordered(item) { Ok(item) } else { Err(call.no_such_overload()) }
}

fn is_sorted<'a>(call: &mut Call<'_, 'a>) -> Outcome<'a> {
    let mut previous = None;
    for &item in call.items(0)? {
        let item = ordered_item(call, item)?;
        if previous
            .replace(item)
            .is_some_and(|previous| order(previous, item) == Ok(Ordering::Greater))
        {
            return Ok(Value::FALSE);
        }
    }
    Ok(Value::TRUE)
}

/// The first item that no later one displaces; it is displaced when it compares as `worse`.
fn extreme<'a>(call: &mut Call<'_, 'a>, function: &str, worse: Ordering) -> Outcome<'a> {
    let mut best = None;
    for &item in call.items(0)? {
        let item = ordered_item(call, item)?;
        best = best.filter(|&best| order(best, item) != Ok(worse)).or(Some(item));
    }
    best.ok_or_else(|| call.fail(format_args!("{function} called on empty list")))
}

fn orderings((name, item, [sorted, least, greatest], [low, high]): Ordered) -> [Overload; 3] {
    let declare = |function, id: String, result| {
        Overload::member(function, &id, [Type::list(item.clone())], result).cost(cost::visiting())
    };
    [
        declare("isSorted", format!("list_{name}_is_sorted_bool"), Type::Bool)
            .run(is_sorted)
            .doc("Whether no item is greater than the next.")
            .example(sorted, "true"),
        declare("min", format!("list_{name}_min_{name}"), item.clone())
            .run(|call| extreme(call, "min", Ordering::Greater))
            .doc("The least item; an error if there is none.")
            .example(least, low),
        declare("max", format!("list_{name}_max_{name}"), item.clone())
            .run(|call| extreme(call, "max", Ordering::Less))
            .doc("The greatest item; an error if there is none.")
            .example(greatest, high),
    ]
}

fn sum(name: &str, item: Type, zero: Value<'static>) -> Overload {
    Overload::member("sum", &format!("list_{name}_sum_{name}"), [Type::list(item.clone())], item)
        .run(move |call| {
            call.items(0)?.iter().try_fold(zero, |total, &item| {
                let args = [total, call.read(item)?];
                add(&mut Call { args: &args, cx: call.cx })
            })
        })
        .cost(cost::visiting())
        .doc("The sum of the items, which is zero if there are none.")
}

/// The index of the first or last item that equals the argument. One that cannot be compared does
/// not.
fn index_of<'a, const LAST: bool>(call: &mut Call<'_, 'a>) -> Outcome<'a> {
    let (items, wanted) = (call.items(0)?, call.arg(1));
    let indexes = (0..items.len()).map(|at| if LAST { items.len() - 1 - at } else { at });
    let found = first_where(indexes, |at| call.equals(items[at], wanted))?;
    Ok(Value::int(found.map_or(-1, |index| index as i64)))
}

fn includes<'a>(call: &mut Call<'_, 'a>) -> Outcome<'a> {
    let (items, wanted) = (call.arg(0).as_items().unwrap_or(&call.args[..1]), call.arg(1));
    let found = first_where(0..items.len(), |at| call.equals(items[at], wanted))?;
    Ok(Value::bool(found.is_some()))
}

/// Unlike its kin, `includes` takes a receiver of unknown type for a list, not for a string.
fn includes_cost() -> Cost {
    let Cost { charge, estimator, .. } = cost::visiting();
    let cost = Cost::new(charge, move |operands| match (&estimator, operands[0].item_type()) {
        (Some(estimate), Some(_)) => estimate(operands),
        _ => Estimate::new(operands[0].size()),
    });
    cost.by_name()
}

pub(super) fn library() -> Library {
    let search = |function, id| {
        let item = Type::Param("A");
        Overload::member(function, id, [Type::list(item.clone()), item], Type::Int)
            .cost(cost::visiting())
    };
    Library::new(NAME, Availability::Always)
        .doc("Order, sums and positions.")
        .with(ORDERED.into_iter().flat_map(orderings))
        .with([
            sum("int", Type::Int, Value::int(0)).example("[1, 2].sum()", "3"),
            sum("uint", Type::Uint, Value::uint(0)).example("[1u, 2u].sum()", "3u"),
            sum("double", Type::Double, Value::double(0.0)).example("[0.5, 1.0].sum()", "1.5"),
            sum("duration", Type::Duration, Value::duration(0))
                .example("[duration('1m'), duration('1s')].sum()", "duration('61s')"),
            search("indexOf", "list_a_index_of_int")
                .run(index_of::<false>)
                .doc("The index of the first item that equals the argument, or -1.")
                .example("[1, 2, 2].indexOf(2)", "1"),
            search("lastIndexOf", "list_a_last_index_of_int")
                .run(index_of::<true>)
                .doc("The index of the last item that equals the argument, or -1.")
                .example("[1, 2, 2].lastIndexOf(2)", "2"),
            Overload::member(
                "includes",
                "list_includes_dyn_dyn",
                [Type::Dyn, Type::Dyn],
                Type::Bool,
            )
            .run(includes)
            .cost(includes_cost())
            .available(Availability::since(37))
            .doc("Whether a list has the argument as an item, or any other value equals it.")
            .example("['a', 'b'].includes('a') && 'a'.includes('a')", "true"),
        ])
}
