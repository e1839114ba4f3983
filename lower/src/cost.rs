//! What an expression may cost when it runs, by the size of what it reads.

use kcel_checker::{Bounds, Checked, SizeHints, estimate};
use kcel_runtime::RULE_COST_LIMIT;

/// No request holds a longer string, list or map.
pub const LARGEST_SIZE: u64 = 3 << 20;

/// Every size is at most `most`.
struct Capped<'h> {
    hints: &'h dyn SizeHints,
    most: u64,
    /// Also those that a server's estimate takes for endless.
    caps_unknown: bool,
}

impl SizeHints for Capped<'_> {
    fn size(&self, path: &[&str]) -> Option<Bounds> {
        // Such a path leads into a computed value, which a server mistakes for `self`.
        let size =
            self.hints.size(path).filter(|_| !self.caps_unknown || !path[0].starts_with('@'))?;
        Some(Bounds::up_to(size.max.min(self.most)))
    }

    fn unknown(&self) -> Option<Bounds> {
        self.caps_unknown.then(|| Bounds::up_to(self.most))
    }
}

pub(crate) fn cost_at(checked: &Checked, hints: &dyn SizeHints, most: u64) -> u64 {
    estimate(checked, &Capped { hints, most, caps_unknown: true }).max
}

/// A server's estimate under the tightest bounds that a schema can have.
pub fn least_estimate(checked: &Checked, hints: &dyn SizeHints) -> u64 {
    estimate(checked, &Capped { hints, most: 1, caps_unknown: false }).max
}

/// The least size of its lists, maps and strings, up to `largest`, from which one evaluation may
/// pass the cost limit. It is rounded down to two digits.
pub fn size_at_limit(checked: &Checked, hints: &dyn SizeHints, largest: u64) -> Option<u64> {
    let is_over = |size| cost_at(checked, hints, size) > RULE_COST_LIMIT;
    let (mut fits, mut over) = (0, Some(largest).filter(|&largest| is_over(largest))?);
    while over - fits > 1 + over / 200 {
        let middle = fits.midpoint(over);
        *(if is_over(middle) { &mut over } else { &mut fits }) = middle;
    }
    let unit = 10_u64.pow((fits + 1).ilog10().saturating_sub(1));
    Some((fits + 1) / unit * unit)
}
