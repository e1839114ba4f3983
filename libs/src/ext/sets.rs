//! Lists compared as sets.

use kcel_checker::{Bounds, Estimate};
use kcel_runtime::{Availability, Charge, Context, Cost, Failed, Library, Overload};
use kcel_value::{Type, Value};

use crate::cost;
use crate::standard::{T, list_contains};

pub(crate) fn library() -> Library {
    Library::new("Sets", Availability::since(29)).doc("Order and repeats do not matter.").with([
        relation("contains", 1, contains_all)
            .doc("Whether every item of the second list is in the first.")
            .example("sets.contains([1, 2, 3], [3, 1])", "true"),
        relation(
            "equivalent",
            2,
            |cx, a, b| Ok(contains_all(cx, a, b)? && contains_all(cx, b, a)?),
        )
        .doc("Whether each list has every item of the other.")
        .example("sets.equivalent([1, 2, 2], [2, 1])", "true"),
        relation("intersects", 1, intersects)
            .doc("Whether the lists have an item in common.")
            .example("sets.intersects([1, 2], [3])", "false"),
    ])
}

type Relation = for<'a> fn(&mut Context<'a>, &[Value<'a>], &[Value<'a>]) -> Result<bool, Failed>;

/// It is priced as comparing every pair of items `passes` times.
fn relation(name: &str, passes: u64, holds: Relation) -> Overload {
    let cost = Cost::new(
        Charge::of_arguments(move |args| 1 + cost::size(args, 0) * cost::size(args, 1) * passes),
        move |operands| {
            let pairs = cost::size_bounds(operands, 0) * cost::size_bounds(operands, 1);
            Estimate::new(pairs.scale(passes as f64) + Bounds::ONE)
        },
    );
    let (function, id) = (format!("sets.{name}"), format!("list_sets_{name}_list"));
    Overload::global(&function, &id, [Type::list(T), Type::list(T)], Type::Bool).cost(cost).run(
        move |call| {
            let (first, second) = (call.items(0)?, call.items(1)?);
            holds(call, first, second).map(Value::bool)
        },
    )
}

fn contains_all<'a>(
    cx: &mut Context<'a>,
    list: &[Value<'a>],
    wanted: &[Value<'a>],
) -> Result<bool, Failed> {
    for &item in wanted {
        if !list_contains(cx, list, item)?.map_err(|why| cx.fail_with(why))? {
            return Ok(false);
        }
    }
    Ok(true)
}

fn intersects<'a>(
    cx: &mut Context<'a>,
    first: &[Value<'a>],
    second: &[Value<'a>],
) -> Result<bool, Failed> {
    for &item in first {
        if list_contains(cx, second, item)? == Ok(true) {
            return Ok(true);
        }
    }
    Ok(false)
}
