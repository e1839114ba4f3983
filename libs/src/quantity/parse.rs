//! Reading a quantity, and choosing its form as `ParseQuantity` does.

use std::str::FromStr;

use nom::branch::alt;
use nom::bytes::complete::take_while;
use nom::character::complete::{char, digit0};
use nom::combinator::{all_consuming, opt, recognize};
use nom::sequence::preceded;
use nom::{IResult, Parser};

use super::{
    BINARY_SUFFIXES, DECIMAL_SUFFIXES, Digits, MAX_DIGITS, NANO, Notation, Quantity, QuantityError,
};

/// The most digits that the small form is trusted with.
const SMALL_DIGITS: usize = 18;
/// The same before a binary suffix, which takes three more for each step.
const SMALL_BINARY_DIGITS: usize = 14;

/// A quantity as written. Any part may be missing: `.`, `+` and `Ki` are all zero.
struct Written<'t> {
    negative: bool,
    /// Without leading zeros.
    whole: &'t str,
    fraction: &'t str,
    notation: Notation,
    exponent: i32,
    /// The power of 1024.
    binary_step: usize,
}

/// Whether Go would take `text` as a quantity.
pub fn is_quantity(text: &str) -> bool {
    Written::read(text).is_ok()
}

impl FromStr for Quantity {
    type Err = QuantityError;

    fn from_str(text: &str) -> Result<Self, QuantityError> {
        let written = Written::read(text)?;
        if written.is_small() { Ok(written.small()) } else { written.big() }
    }
}

fn parts(input: &str) -> IResult<&str, (Option<char>, &str, Option<&str>, &str), ()> {
    let letters = take_while(|c| {
        matches!(c, 'e' | 'E' | 'i' | 'n' | 'u' | 'm' | 'k' | 'K' | 'M' | 'G' | 'T' | 'P')
    });
    let sign = || opt(alt((char('-'), char('+'))));
    // Not `digit0`: at the end of the input, nom 8.0 loses the place that `recognize` needs.
    let suffix = recognize((letters, sign(), take_while(|c: char| c.is_ascii_digit())));
    all_consuming((sign(), digit0, opt(preceded(char('.'), digit0)), suffix)).parse(input)
}

impl<'t> Written<'t> {
    fn read(text: &'t str) -> Result<Self, QuantityError> {
        let (_, (sign, whole, fraction, suffix)) =
            parts(text).ok().filter(|_| !text.is_empty()).ok_or(QuantityError::Format)?;
        let among = |suffixes: &[&str]| suffixes.iter().position(|known| *known == suffix);
        let (notation, exponent, binary_step) = if let Some(step) = among(&DECIMAL_SUFFIXES) {
            (Notation::Decimal, NANO + 3 * step as i32, 0)
        } else if let Some(step) = among(&BINARY_SUFFIXES) {
            (Notation::Binary, 0, step)
        } else {
            let exponent =
                suffix.strip_prefix(['e', 'E']).and_then(|rest| rest.parse::<i64>().ok());
            // Go cuts the exponent to 32 bits.
            (Notation::Exponent, exponent.ok_or(QuantityError::Suffix)? as i32, 0)
        };
        let fraction = fraction.unwrap_or_default();
        let written = Self {
            negative: sign == Some('-'),
            whole: whole.trim_start_matches('0'),
            fraction,
            notation,
            exponent: exponent.wrapping_sub(fraction.len() as i32),
            binary_step,
        };
        let lacks_digits = whole.is_empty() && fraction.is_empty() && !written.is_small();
        if lacks_digits { Err(QuantityError::Number) } else { Ok(written) }
    }

    fn is_small(&self) -> bool {
        let digits = self.whole.len().max(1) + self.fraction.len();
        match self.notation {
            Notation::Binary => {
                self.fraction.is_empty() && digits + 3 * self.binary_step <= SMALL_BINARY_DIGITS
            }
            _ => digits <= SMALL_DIGITS && self.exponent >= NANO,
        }
    }

    fn digits(&self) -> impl Iterator<Item = u8> + Clone {
        self.whole.bytes().chain(self.fraction.bytes())
    }

    fn small(&self) -> Quantity {
        let digits = self.digits().fold(0, |number, digit| number * 10 + i64::from(digit - b'0'));
        let size = digits << (10 * self.binary_step);
        Quantity::small(if self.negative { -size } else { size }, self.exponent, self.notation)
    }

    /// Rounds away from zero to whole nano units, and caps binary amounts at the largest int64.
    fn big(&self) -> Result<Quantity, QuantityError> {
        if self.whole.len() + self.fraction.len() > MAX_DIGITS as usize {
            return Err(QuantityError::TooLong);
        }
        let digits = Digits::read(self.digits()).times(1 << (10 * self.binary_step));
        if digits.sign().is_eq() {
            return Ok(Quantity::big(digits, self.exponent, self.notation));
        }
        let places = self.exponent.abs_diff(NANO);
        let nanos = if self.exponent < NANO {
            digits.rounded_up(places)
        } else {
            digits.shifted(places)?
        };
        let mut quantity = Quantity::big(nanos, NANO, self.notation);
        if self.notation == Notation::Binary {
            if quantity > Quantity::from(i64::MAX) {
                quantity = Quantity::big(Digits::Narrow(i64::MAX.into()), 0, Notation::Binary);
            } else if quantity < Quantity::from(1) {
                quantity.scale.notation = Notation::Decimal;
            }
        }
        if self.negative {
            quantity.digits = quantity.digits.negated();
        }
        Ok(quantity)
    }
}
