//! Numbers and sizes, most of them at or beside a bound.

use kcel_openapi::Schema;
use serde_json::Value as Json;

use crate::generator::Generator;
use crate::hints::Literals;

/// Around the limits that Kubernetes' APIs often have.
const NUMBERS: [f64; 18] = [
    -1.0,
    0.0,
    1.0,
    2.0,
    3.0,
    10.0,
    100.0,
    101.0,
    256.0,
    512.0,
    3601.0,
    30_080.0,
    65_535.0,
    65_536.0,
    100_001.0,
    1_000_000_001.0,
    2_147_483_647.0,
    -100_001.0,
];

/// The number as JSON of the node's type.
pub(crate) fn typed(number: f64, schema: &Schema) -> Json {
    let is_whole = schema.type_name != "number" || number.fract() == 0.0 && number.abs() < 1e15;
    if is_whole { Json::from(number as i64) } else { Json::from(number) }
}

/// The simplest numbers that a node's keywords may admit, best first.
pub(crate) fn plain(schema: &Schema) -> impl Iterator<Item = Json> {
    let unit = schema.multiple_of.unwrap_or(1.0);
    let (least, most) = (schema.minimum.unwrap_or(0.0), schema.maximum.unwrap_or(0.0));
    let [above, below] = [(least / unit).ceil() * unit, (most / unit).floor() * unit];
    let numbers = [unit, 0.0, above, above + unit, below, below - unit, least.midpoint(most)];
    numbers.into_iter().map(|number| typed(number, schema))
}

impl Generator<'_> {
    pub(crate) fn number(&mut self, now: Option<f64>, schema: &Schema, literals: &Literals) -> f64 {
        let bounds = [schema.minimum, schema.maximum].into_iter().flatten();
        let start = match self.rng.u8(..10) {
            0..5 => self.rng.choice(&literals.numbers).copied().or(now),
            5 => self.rng.choice(bounds.collect::<Vec<_>>()),
            6 | 7 => now,
            _ => None,
        };
        let Some(start) = start else { return self.rng.choice(NUMBERS).unwrap_or_default() };
        let unit = schema.multiple_of.unwrap_or(1.0);
        let number = match self.rng.u8(..16) {
            0..4 => start + unit,
            4..8 => start - unit,
            8 => -start,
            9 => start * 2.0,
            10 => start / 2.0,
            11 => start + self.rng.choice([-0.5, 0.5, -0.001, 0.001]).unwrap_or_default(),
            _ => start,
        };
        schema.multiple_of.map_or(number, |unit| (number / unit).round() * unit)
    }

    /// A size at or beside a literal or a bound, if that is no more than `limit`.
    pub(crate) fn size(
        &mut self,
        bound: Option<i64>,
        literals: &Literals,
        limit: usize,
    ) -> Option<usize> {
        let start = match self.rng.u8(..8) {
            0 => bound.map(|bound| bound as f64),
            1 => self.rng.choice([8.0, 16.0, 32.0, 63.0, 64.0, 253.0]),
            _ => self.rng.choice(&literals.numbers).copied(),
        };
        let size = start? + self.rng.choice([-1.0, 0.0, 1.0, 1.0]).unwrap_or_default();
        (0.0..=limit as f64).contains(&size).then_some(size as usize)
    }
}
