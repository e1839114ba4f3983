//! How large Kubernetes expects the results of string functions to be.

use kcel_checker::{Bounds, Estimate, Operand};

use crate::cost::{PER_CHARACTER, size_bounds};

pub(super) fn replaced_size(operands: &[Operand<'_>]) -> Bounds {
    let [text, old, new] = [0, 1, 2].map(|operand| size_bounds(operands, operand));
    // The size of a text that is all matches of one length, each with a replacement of another.
    let all_replaced = |text: u64, old: u64, new: u64| match old {
        0 => text.saturating_add(1).saturating_mul(new).saturating_add(text),
        _ => ((text as f64 / old as f64).ceil() as u64).saturating_mul(new),
    };
    let can_shrink = old.max == 0 || new.min < old.max;
    let can_grow = old.min == 0 || new.max > old.min;
    Bounds::new(
        if can_shrink { all_replaced(text.min, old.max, new.min) } else { text.min },
        if can_grow { all_replaced(text.max, old.min, new.max) } else { text.max },
    )
}

/// A literal limit is taken as it stands, so a negative one is a huge count.
pub(super) fn part_count(operands: &[Operand<'_>]) -> Bounds {
    let limit = operands.get(2).and_then(|limit| limit.expr().as_int());
    Bounds::up_to(limit.map_or(size_bounds(operands, 0).max, i64::cast_unsigned))
}

/// A `dyn` receiver has no item type, and then its items count for nothing.
pub(super) fn join(operands: &[Operand<'_>]) -> Estimate {
    let count = size_bounds(operands, 0);
    let typed_list = operands.first().filter(|list| list.item_type().is_some());
    let item = typed_list.map_or(Bounds::ZERO, Operand::item_size);
    let separator = operands.get(1).map_or(Bounds::ZERO, Operand::size);
    let gaps = Bounds::new(count.min.saturating_sub(1), count.max.saturating_sub(1));
    let size = count * item + gaps * separator;
    Estimate::sized(size.scale(PER_CHARACTER), size)
}
