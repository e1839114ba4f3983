//! What sets and duplicates share: reading items for hashing, and the price of that.

use kcel_checker::{Bounds, Estimate, Operand};
use kcel_runtime::{Charge, Context, Cost, Failed, Outcome};
use kcel_value::{Type, Value, ValueSet, work};

use crate::kubernetes::quantity;
use crate::standard::T;

/// What an item takes in a hash table, with the room that growing the table leaves behind.
const VALUES_PER_ITEM: usize = 6;

pub(super) fn any_list() -> Type {
    Type::list(T)
}

/// An item that is about to be looked up or stored. Wrongly typed data is an error.
#[inline]
pub(super) fn hashable<'a>(cx: &mut Context<'a>, item: Value<'a>) -> Outcome<'a> {
    let item = cx.read(item)?;
    cx.reserve_values(VALUES_PER_ITEM)?;
    cx.work(1 + work::of_text(item))?;
    Ok(quantity::comparable(cx, item))
}

/// Adds a [`hashable`] item, and says whether it was there already.
#[inline]
pub(super) fn insert<'a>(
    cx: &mut Context<'a>,
    set: &mut ValueSet<'a>,
    item: Value<'a>,
) -> Result<bool, Failed> {
    Ok(cx.metered(|meter| set.try_insert(item, meter))?.is_some())
}

/// One for the call and one for each item of each list, whatever its size, as `in` is priced.
/// `longest` bounds a resulting list by the lengths of the arguments.
pub(super) fn linear(longest: fn(&[u64]) -> Option<u64>) -> Cost {
    let charge = Charge::of_arguments(|args| {
        1 + args.iter().filter_map(|list| list.as_items()).map(<[_]>::len).sum::<usize>() as u64
    });
    Cost::new(charge, move |operands| {
        let sizes = || operands.iter().map(Operand::size);
        let lengths: Vec<_> = sizes().map(|size| size.max).collect();
        let cost = sizes().fold(Bounds::ONE, |total, size| total + size);
        Estimate { cost, result_size: longest(&lengths).map(Bounds::up_to) }
    })
}
