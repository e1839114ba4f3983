//! An integer that only allocates past 38 digits.

use std::cmp::Ordering;
use std::fmt;

use num_bigint::BigInt;
use num_traits::{Signed, ToPrimitive};

use super::{MAX_DIGITS, QuantityError};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Digits {
    Narrow(i128),
    /// Only for what does not fit the other.
    Wide(BigInt),
}

impl From<BigInt> for Digits {
    fn from(number: BigInt) -> Self {
        number.to_i128().map_or(Self::Wide(number), Self::Narrow)
    }
}

impl Digits {
    /// The number written by ASCII `digits`.
    pub(super) fn read(digits: impl Iterator<Item = u8> + Clone) -> Self {
        let digits = digits.map(|digit| digit - b'0');
        let narrow = digits
            .clone()
            .try_fold(0i128, |number, digit| number.checked_mul(10)?.checked_add(digit.into()));
        let wide = || digits.fold(BigInt::ZERO, |number, digit| number * 10u8 + digit).into();
        narrow.map_or_else(wide, Self::Narrow)
    }

    fn widened(&self) -> BigInt {
        match self {
            Self::Narrow(number) => (*number).into(),
            Self::Wide(number) => number.clone(),
        }
    }

    /// The result of `narrow` if it has one, or else of `wide`.
    fn map(
        &self,
        narrow: impl FnOnce(i128) -> Option<i128>,
        wide: impl FnOnce(BigInt) -> BigInt,
    ) -> Self {
        match self.narrow().and_then(narrow) {
            Some(number) => Self::Narrow(number),
            None => wide(self.widened()).into(),
        }
    }

    #[inline]
    pub(super) fn narrow(&self) -> Option<i128> {
        match self {
            Self::Narrow(number) => Some(*number),
            Self::Wide(_) => None,
        }
    }

    pub(super) fn sign(&self) -> Ordering {
        match self {
            Self::Narrow(number) => number.cmp(&0),
            Self::Wide(number) if number.is_negative() => Ordering::Less,
            Self::Wide(_) => Ordering::Greater,
        }
    }

    pub(super) fn to_f64(&self) -> f64 {
        match self {
            Self::Narrow(number) => *number as f64,
            Self::Wide(number) => number.to_f64().unwrap_or(f64::NAN),
        }
    }

    pub(super) fn negated(&self) -> Self {
        self.map(i128::checked_neg, |number| -number)
    }

    pub(super) fn plus(&self, other: &Self) -> Self {
        self.map(|number| number.checked_add(other.narrow()?), |number| number + other.widened())
    }

    pub(super) fn times(&self, factor: u64) -> Self {
        self.map(|number| number.checked_mul(factor.into()), |number| number * factor)
    }

    /// Times ten to the `places`, if that is narrow.
    #[inline]
    pub(super) fn shifted_narrow(&self, places: u32) -> Option<i128> {
        match self.narrow()? {
            number if places == 0 || number == 0 => Some(number),
            number => number.checked_mul(10i128.checked_pow(places)?),
        }
    }

    /// Times ten to the `places`.
    pub(super) fn shifted(&self, places: u32) -> Result<Self, QuantityError> {
        if let Some(number) = self.shifted_narrow(places) {
            return Ok(Self::Narrow(number));
        }
        let number = self.widened();
        // A bit is three tenths of a digit.
        if number.bits() * 3 / 10 + u64::from(places) > MAX_DIGITS.into() {
            return Err(QuantityError::TooLong);
        }
        Ok((number * BigInt::from(10).pow(places)).into())
    }

    /// A positive number divided by ten to the `places`, rounded up.
    pub(super) fn rounded_up(&self, places: u32) -> Self {
        self.map(
            |number| Some(10i128.checked_pow(places).map_or(1, |unit| (number - 1) / unit + 1)),
            |number| (number - 1u8) / BigInt::from(10).pow(places.min(2 * MAX_DIGITS)) + 1u8,
        )
    }

    /// Also gives how many zeros there were.
    pub(super) fn without_trailing_zeros(&self) -> (Self, u32) {
        let Some(mut number) = self.narrow() else {
            let zeros = self.to_string().bytes().rev().take_while(|&digit| digit == b'0').count();
            return ((self.widened() / BigInt::from(10).pow(zeros as u32)).into(), zeros as u32);
        };
        let mut zeros = 0;
        while number != 0 && number % 10 == 0 {
            (number, zeros) = (number / 10, zeros + 1);
        }
        (Self::Narrow(number), zeros)
    }
}

impl fmt::Display for Digits {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Narrow(number) => number.fmt(f),
            Self::Wide(number) => number.fmt(f),
        }
    }
}
