//! Quantities such as `1.5Gi`, as apimachinery's `resource.Quantity` has them.
//!
//! Go keeps a quantity either as an `int64` and a power of ten, or as a big decimal. Rules can see
//! which (only the first is ever an integer, and the two round differently to a double), so the
//! form and the scale are kept as Go would have them.

mod digits;
mod parse;
#[cfg(test)]
mod tests;

use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};

pub use digits::Digits;
use kcel_value::Release;
pub use parse::is_quantity;

/// Go has no limit, and takes minutes over `1e999999999` plus one.
const MAX_DIGITS: u32 = 4096;

/// From this release the small form holds any int64, the big one keeps the scale that was written,
/// and the digits of both a quantity and a sum are bounded.
const REWORKED: Release = Release::v1(38);
/// In such a sum, what lies further below the coarser term's scale is rounded up.
const MAX_SCALE_GAP: i32 = 29;

const DECIMAL_SUFFIXES: [&str; 10] = ["n", "u", "m", "", "k", "M", "G", "T", "P", "E"];
const BINARY_SUFFIXES: [&str; 7] = ["", "Ki", "Mi", "Gi", "Ti", "Pi", "Ei"];
/// The exponent of the first decimal suffix. Finer amounts are rounded up.
const NANO: i32 = -9;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Notation {
    Decimal,
    Binary,
    Exponent,
}

/// All of a quantity but its digits.
#[derive(Clone, Copy, Debug)]
pub struct Scale {
    exponent: i32,
    notation: Notation,
    big_form: bool,
}

/// `digits` times ten to the exponent. Quantities are equal when their amounts are.
#[derive(Clone, Debug)]
pub struct Quantity {
    pub digits: Digits,
    pub scale: Scale,
}

/// It displays as apimachinery's error does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum QuantityError {
    Format,
    Number,
    Suffix,
    /// Ours: the amount would have to be written out with too many digits.
    TooLong,
}

impl fmt::Display for QuantityError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Format => f.write_str(
                "quantities must match the regular expression \
                 '^([+-]?[0-9.]+)([eEinumkKMGTP]*[-+]?[0-9]*)$'",
            ),
            Self::Number => f.write_str("unable to parse numeric part of quantity"),
            Self::Suffix => f.write_str("unable to parse quantity's suffix"),
            Self::TooLong => write!(f, "quantity exceeds the limit of {MAX_DIGITS} digits"),
        }
    }
}

impl std::error::Error for QuantityError {}

impl From<i64> for Quantity {
    fn from(number: i64) -> Self {
        Self::small(number, 0, Notation::Exponent)
    }
}

impl Quantity {
    #[inline]
    fn small(digits: i64, exponent: i32, notation: Notation) -> Self {
        let scale = Scale { exponent, notation, big_form: false };
        Self { digits: Digits::Narrow(digits.into()), scale }
    }

    fn big(digits: Digits, exponent: i32, notation: Notation) -> Self {
        Self { digits, scale: Scale { exponent, notation, big_form: true } }
    }

    fn small_digits(&self) -> Option<i64> {
        match self.digits {
            Digits::Narrow(digits) if !self.scale.big_form => digits.try_into().ok(),
            _ => None,
        }
    }

    /// How the amount compares with zero.
    pub fn sign(&self) -> Ordering {
        self.digits.sign()
    }

    /// `AsInt64`, which goes by the form: it refuses `1.0`, `1000m` and `1Pi`.
    pub fn as_integer(&self) -> Option<i64> {
        times_ten_to(self.small_digits()?, self.scale.exponent.try_into().ok()?)
    }

    /// `AsApproximateFloat64`, with each of its roundings.
    pub fn as_approximate_float(&self) -> f64 {
        self.digits.to_f64() * power_of_ten(self.scale.exponent)
    }

    pub fn plus(&self, other: &Self, release: Release) -> Result<Self, QuantityError> {
        self.sum(other, other.small_digits(), &other.digits, release)
    }

    pub fn minus(&self, other: &Self, release: Release) -> Result<Self, QuantityError> {
        // `int64Amount.Sub` did not notice that the least int64 has no negative.
        let small = other.small_digits().and_then(|digits| match release < REWORKED {
            true => Some(digits.wrapping_neg()),
            false => digits.checked_neg(),
        });
        self.sum(other, small, &other.digits.negated(), release)
    }

    /// Adds a term that has the scale of `other`: `small` if both are in the small form and the sum
    /// fits it, or else `big`.
    fn sum(
        &self,
        other: &Self,
        small: Option<i64>,
        big: &Digits,
        release: Release,
    ) -> Result<Self, QuantityError> {
        let notation = if self.sign().is_eq() { other.scale.notation } else { self.scale.notation };
        let (ours, theirs) = (self.scale.exponent, other.scale.exponent);
        let exponent = ours.min(theirs);
        let (our_shift, their_shift) = (ours.abs_diff(exponent), theirs.abs_diff(exponent));
        let small_sum = self.small_digits().zip(small).and_then(|terms| match terms {
            (only, 0) => Some((only, ours)),
            (0, only) => Some((only, theirs)),
            (left, right) => times_ten_to(left, our_shift)?
                .checked_add(times_ten_to(right, their_shift)?)
                .map(|sum| (sum, exponent)),
        });
        if let Some((digits, exponent)) = small_sum {
            return Ok(Self::small(digits, exponent, notation));
        }
        let exponent = match (self.sign().is_eq(), big.sign().is_eq()) {
            _ if release < REWORKED => exponent,
            (_, true) => return Ok(Self::big(self.digits.clone(), ours, notation)),
            (true, _) => return Ok(Self::big(big.clone(), theirs, notation)),
            _ => exponent.max(ours.max(theirs).saturating_sub(MAX_SCALE_GAP)),
        };
        let digits =
            rescaled(&self.digits, ours, exponent)?.plus(&rescaled(big, theirs, exponent)?);
        Ok(Self::big(digits, exponent, notation))
    }

    /// The digits without their trailing zeros, and the exponent that goes with them.
    fn reduced(&self) -> (Digits, i64) {
        let (digits, zeros) = self.digits.without_trailing_zeros();
        let exponent = i64::from(self.scale.exponent) + i64::from(zeros);
        (digits, if self.sign().is_eq() { 0 } else { exponent })
    }

    /// The order of amounts of one sign, without writing either out.
    #[cold]
    fn cmp_distant(&self, other: &Self) -> Ordering {
        let magnitude = |quantity: &Self| {
            let (digits, exponent) = quantity.reduced();
            let text = digits.to_string();
            (text.len() as i64 + exponent, text)
        };
        let order = magnitude(self).cmp(&magnitude(other));
        if self.sign().is_lt() { order.reverse() } else { order }
    }
}

/// The digits of the same amount under another exponent, rounded away from zero.
fn rescaled(digits: &Digits, from: i32, to: i32) -> Result<Digits, QuantityError> {
    let places = from.abs_diff(to);
    Ok(match digits.sign() {
        _ if to <= from => digits.shifted(places)?,
        Ordering::Less => digits.negated().rounded_up(places).negated(),
        _ => digits.rounded_up(places),
    })
}

fn times_ten_to(digits: i64, exponent: u32) -> Option<i64> {
    if digits == 0 { Some(0) } else { digits.checked_mul(10i64.checked_pow(exponent)?) }
}

/// `math.Pow10`, which multiplies two rounded factors.
fn power_of_ten(exponent: i32) -> f64 {
    const STRIDES: [f64; 10] = [1.0, 1e32, 1e64, 1e96, 1e128, 1e160, 1e192, 1e224, 1e256, 1e288];
    const INVERSES: [f64; 11] =
        [1.0, 1e-32, 1e-64, 1e-96, 1e-128, 1e-160, 1e-192, 1e-224, 1e-256, 1e-288, 1e-320];
    let size = exponent.unsigned_abs();
    let (stride, rest) = (size as usize / 32, 10u128.pow(size % 32) as f64);
    match exponent {
        ..0 => INVERSES.get(stride).map_or(0.0, |stride| stride / rest),
        _ => STRIDES.get(stride).map_or(f64::INFINITY, |stride| stride * rest),
    }
}

impl Ord for Quantity {
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        let exponent = self.scale.exponent.min(other.scale.exponent);
        let aligned = |of: &Self| of.digits.shifted_narrow(of.scale.exponent.abs_diff(exponent));
        match (aligned(self), aligned(other)) {
            (Some(left), Some(right)) => left.cmp(&right),
            _ => self.sign().cmp(&other.sign()).then_with(|| self.cmp_distant(other)),
        }
    }
}

impl PartialOrd for Quantity {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Quantity {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Quantity {}

impl Hash for Quantity {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.reduced().hash(state);
    }
}

/// The canonical text: a whole number, with the largest suffix of its notation that allows one.
impl fmt::Display for Quantity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (digits, exponent) = self.reduced();
        let whole = exponent.try_into().ok().and_then(|shift| digits.shifted_narrow(shift));
        if self.scale.notation == Notation::Binary
            && let Some(whole) = whole.filter(|whole| whole.unsigned_abs() >= 1024)
        {
            let step = (whole.trailing_zeros() as usize / 10).min(BINARY_SUFFIXES.len() - 1);
            return write!(f, "{}{}", whole >> (10 * step), BINARY_SUFFIXES[step]);
        }
        let zeros = exponent.rem_euclid(3);
        let exponent = exponent - zeros;
        write!(f, "{digits}{}", &"00"[..zeros as usize])?;
        match DECIMAL_SUFFIXES.get((exponent - i64::from(NANO)) as usize / 3) {
            Some(suffix) if self.scale.notation != Notation::Exponent || exponent == 0 => {
                f.write_str(suffix)
            }
            _ => write!(f, "e{exponent}"),
        }
    }
}
