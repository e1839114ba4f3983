//! Ranges of sizes and costs.

use std::ops::{Add, AddAssign, Mul};

/// The least and the most that a size or a cost can be. `+` and `*` saturate.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Bounds {
    pub min: u64,
    pub max: u64,
}

impl Bounds {
    pub const ZERO: Self = Self::exactly(0);
    pub const ONE: Self = Self::exactly(1);
    pub const UNKNOWN: Self = Self::up_to(u64::MAX);

    pub const fn new(min: u64, max: u64) -> Self {
        Self { min, max }
    }

    pub const fn exactly(amount: u64) -> Self {
        Self::new(amount, amount)
    }

    pub const fn up_to(max: u64) -> Self {
        Self::new(0, max)
    }

    /// The smallest range that holds both.
    #[must_use]
    pub fn union(self, other: Self) -> Self {
        Self::new(self.min.min(other.min), self.max.max(other.max))
    }

    /// cel-go's `MultiplyByCostFactor`: a product of doubles, rounded up, which saturates.
    #[must_use]
    pub fn scale(self, factor: f64) -> Self {
        let scale = |amount: u64| (amount as f64 * factor).ceil() as u64;
        Self::new(scale(self.min), scale(self.max))
    }
}

impl Add for Bounds {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self::new(self.min.saturating_add(other.min), self.max.saturating_add(other.max))
    }
}

impl AddAssign for Bounds {
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl Mul for Bounds {
    type Output = Self;

    fn mul(self, other: Self) -> Self {
        Self::new(self.min.saturating_mul(other.min), self.max.saturating_mul(other.max))
    }
}
