//! Operations on lists as sets, in linear time. Results have no repeats, and keep the order in
//! which their items first appear.

use kcel_runtime::{Availability, Call, Failed, Library, Overload};
use kcel_value::{Meter, Stop, Value, ValueSet};

use super::items::{any_list, hashable, insert, linear};

/// Adds to `set` the items of argument `index` that `wanted` takes.
fn gather<'a>(
    call: &mut Call<'_, 'a>,
    index: usize,
    mut set: ValueSet<'a>,
    wanted: impl Fn(Value<'a>, &Meter<'a>) -> Result<bool, Stop>,
) -> Result<ValueSet<'a>, Failed> {
    for &item in call.items(index)? {
        let item = hashable(call, item)?;
        if call.metered(|meter| wanted(item, meter))? {
            insert(call, &mut set, item)?;
        }
    }
    Ok(set)
}

fn set_of<'a>(call: &mut Call<'_, 'a>, index: usize) -> Result<ValueSet<'a>, Failed> {
    gather(call, index, ValueSet::new(call.arena()), |_, _| Ok(true))
}

fn union<'a>(call: &mut Call<'_, 'a>) -> Result<ValueSet<'a>, Failed> {
    let first = set_of(call, 0)?;
    gather(call, 1, first, |_, _| Ok(true))
}

fn intersection<'a>(call: &mut Call<'_, 'a>) -> Result<ValueSet<'a>, Failed> {
    let second = set_of(call, 1)?;
    gather(call, 0, ValueSet::new(call.arena()), |item, meter| {
        Ok(second.try_position(item, meter)?.is_some())
    })
}

fn difference<'a>(call: &mut Call<'_, 'a>) -> Result<ValueSet<'a>, Failed> {
    let second = set_of(call, 1)?;
    gather(call, 0, ValueSet::new(call.arena()), |item, meter| {
        Ok(second.try_position(item, meter)?.is_none())
    })
}

fn symmetric_difference<'a>(call: &mut Call<'_, 'a>) -> Result<ValueSet<'a>, Failed> {
    let (first, only_in_first) = (set_of(call, 0)?, difference(call)?);
    gather(call, 1, only_in_first, |item, meter| Ok(first.try_position(item, meter)?.is_none()))
}

fn operation(
    name: &str,
    operate: for<'a> fn(&mut Call<'_, 'a>) -> Result<ValueSet<'a>, Failed>,
    longest: fn(&[u64]) -> Option<u64>,
) -> Overload {
    let params = [any_list(), any_list()];
    Overload::global(&format!("sets.{name}"), &format!("list_sets_{name}_list"), params, any_list())
        .run(move |call| Ok(operate(call)?.into_list()))
        .cost(linear(longest))
}

pub(super) fn library() -> Library {
    let both = |lengths: &[u64]| lengths.iter().copied().reduce(u64::saturating_add);
    let first = |lengths: &[u64]| lengths.first().copied();
    Library::new("Set operations", Availability::Addition)
        .doc("Linear in time and cost. Results have no repeats, and are in order of first appearance.")
        .with([
            operation("union", union, both)
                .doc("The items of either list.")
                .example("sets.union([3, 1, 3], [2, 1])", "[3, 1, 2]"),
            operation("intersection", intersection, first)
                .doc("The items of the first list that are in the second.")
                .example("sets.intersection([3, 1, 2], [2, 3])", "[3, 2]"),
            operation("difference", difference, first)
                .doc("The items of the first list that are not in the second.")
                .example("sets.difference([3, 1, 2], [1])", "[3, 2]"),
            operation("symmetricDifference", symmetric_difference, both)
                .doc("The items that are in just one of the lists.")
                .example("sets.symmetricDifference([3, 1], [1, 2])", "[3, 2]"),
        ])
}
