//! Prices, each stated once for both the run-time charge and the static estimate.
//!
//! Operands are numbered from 0, the receiver first. Add [`Cost::by_name`] to a price from
//! Kubernetes' `CostEstimator`, which goes by a function's name and not by its overload.

use kcel_checker::{Bounds, Estimate, Operand};
use kcel_runtime::{Charge, Cost};
use kcel_value::{Arena, MAX_DEPTH, MAX_MEMORY, Meter, Stop, Type, Value, View};

/// What reading one character or byte costs.
pub const PER_CHARACTER: f64 = 0.1;

/// What each character of a regular expression adds to the price of reading a text.
pub const PER_PATTERN_CHARACTER: f64 = 0.25;

/// What making a list costs.
pub const NEW_LIST: u64 = 10;

/// The size of an argument: code points, bytes, items or entries, and otherwise one.
#[inline]
pub fn size(args: &[Value<'_>], operand: usize) -> u64 {
    args.get(operand).map_or(1, |value| value.cost_size())
}

/// The bounds on [`size`].
pub fn size_bounds(operands: &[Operand<'_>], operand: usize) -> Bounds {
    operands.get(operand).map_or(Bounds::UNKNOWN, Operand::size)
}

/// A fraction of a size, rounded as this call's estimator does.
pub fn scaled(operands: &[Operand<'_>], size: Bounds, factor: f64) -> Bounds {
    operands.first().map_or(size, |operand| operand.scaled(size, factor))
}

/// The price of reading `size` characters: `size` times [`PER_CHARACTER`], rounded up.
#[inline]
pub const fn characters(size: u64) -> u64 {
    size.div_ceil(10)
}

/// The same whatever the arguments.
pub fn fixed(cost: u64) -> Cost {
    Cost::new(Charge::Fixed(cost), move |_| Estimate::new(Bounds::exactly(cost)))
}

/// Reading the string or bytes in one operand.
pub fn reading(operand: usize) -> Cost {
    reading_times(operand, 1)
}

/// Reading an operand `passes` times.
pub fn reading_times(operand: usize, passes: u64) -> Cost {
    Cost::new(
        Charge::of_arguments(move |args| characters(size(args, operand) * passes)),
        move |operands| {
            Estimate::new(scaled(
                operands,
                size_bounds(operands, operand),
                passes as f64 * PER_CHARACTER,
            ))
        },
    )
}

/// Matching the text in operand 0 with the regular expression in operand 1.
pub fn matching() -> Cost {
    Cost::new(Charge::of_arguments(|args| match_price(size(args, 0), size(args, 1))), |operands| {
        Estimate::new(match_bounds(operands))
    })
}

/// What [`matching`] estimates.
pub fn match_bounds(operands: &[Operand<'_>]) -> Bounds {
    let text = scaled(operands, size_bounds(operands, 0) + Bounds::ONE, PER_CHARACTER);
    text * scaled(operands, size_bounds(operands, 1), PER_PATTERN_CHARACTER)
}

/// What [`matching`] charges for a text and a pattern of these sizes.
#[inline]
pub const fn match_price(text: u64, pattern: u64) -> u64 {
    characters(text + 1).saturating_mul(pattern.div_ceil(4))
}

/// One visit to every part of the receiver, by name: Kubernetes' price for `indexOf`, `min`,
/// `isSorted` and their like.
pub fn visiting() -> Cost {
    let charge = Charge::Metered(|args, meter| {
        args.first().map_or(Ok(0), |&value| visit_price(value, meter))
    });
    Cost::new(charge, |operands| {
        let size = size_bounds(operands, 0);
        Estimate::new(match operands.first().and_then(|list| Some((list, list.item_type()?))) {
            Some((list, Type::String | Type::Bytes)) => {
                size * (Bounds::ONE + list.item_size().scale(PER_CHARACTER))
            }
            Some(_) => size,
            None => size.scale(PER_CHARACTER),
        })
    })
    .by_name()
}

/// Kubernetes' `traversalCost`, which counts bytes and rounds down.
fn visit_price(value: Value<'_>, meter: &Meter<'_>) -> Result<u64, Stop> {
    Visit { meter, parts_left: MAX_MEMORY / size_of::<Value<'_>>() }.value(value, 0)
}

/// A value can hold one part many times over at little cost. Past what memory could hold without
/// such sharing, the price is this.
const BEYOND_ANY_LIMIT: u64 = u64::MAX / 2;

struct Visit<'m> {
    meter: &'m Meter<'m>,
    parts_left: usize,
}

impl Visit<'_> {
    #[inline]
    fn value(&mut self, value: Value<'_>, depth: usize) -> Result<u64, Stop> {
        match value.view() {
            View::String(text) => Ok(text.len() as u64 / 10),
            View::Bytes(bytes) => Ok(bytes.len() as u64 / 10),
            View::List(list) => self.all(list.items.iter().copied(), list.items.len(), depth),
            View::Map(map) => {
                let arena = Arena::new();
                let entries = map.visible(&arena);
                let parts = entries.iter().flat_map(|&(key, value)| [key, value]);
                self.all(parts, 2 * entries.len(), depth)
            }
            _ => Ok(1),
        }
    }

    fn all<'a>(
        &mut self,
        parts: impl Iterator<Item = Value<'a>>,
        count: usize,
        depth: usize,
    ) -> Result<u64, Stop> {
        match self.parts_left.checked_sub(count) {
            Some(left) if depth < MAX_DEPTH || count == 0 => self.parts_left = left,
            _ => return Ok(BEYOND_ANY_LIMIT),
        }
        // Strings of under ten bytes are free, and each part is read here and again by the function.
        self.meter.spend(6 * count as u64)?;
        let mut total = 0;
        for part in parts {
            match self.value(part, depth + 1)? {
                BEYOND_ANY_LIMIT => return Ok(BEYOND_ANY_LIMIT),
                price => total += price,
            }
        }
        Ok(total)
    }
}

/// Tells the estimator how large a result can be, so that what is done with it has a bound.
pub trait ResultSize {
    #[must_use]
    fn result_size(self, size: impl Fn(&[Operand<'_>]) -> Bounds + Send + Sync + 'static) -> Self;

    /// The result has the bounds of an operand.
    #[must_use]
    fn result_like(self, operand: usize) -> Self
    where
        Self: Sized,
    {
        self.result_size(move |operands| size_bounds(operands, operand))
    }
}

impl ResultSize for Cost {
    fn result_size(self, size: impl Fn(&[Operand<'_>]) -> Bounds + Send + Sync + 'static) -> Self {
        let Self { charge, estimator, by_name } = self;
        let sized = Self::new(charge, move |operands| {
            let cost = estimator.as_ref().map_or(Bounds::ONE, |estimate| estimate(operands).cost);
            Estimate::sized(cost, size(operands))
        });
        Self { by_name, ..sized }
    }
}
