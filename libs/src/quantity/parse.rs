//! Reading a quantity, and choosing its form as `ParseQuantity` does.

use std::str::FromStr;

use nom::branch::alt;
use nom::bytes::complete::take_while;
use nom::character::complete::{char, digit0, one_of};
use nom::combinator::{all_consuming, opt, rest};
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
    whole: &'t [u8],
    fraction: &'t [u8],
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

/// The sign, the whole part, the fraction and the suffix.
type Parts<'t> = (Option<char>, &'t [u8], Option<&'t [u8]>, &'t [u8]);

fn parts(input: &[u8]) -> IResult<&[u8], Parts<'_>, ()> {
    let sign = opt(alt((char('-'), char('+'))));
    (sign, digit0, opt(preceded(char('.'), digit0)), rest).parse(input)
}

/// The exponent of a suffix that is none of the named ones.
fn exponent(suffix: &[u8]) -> Result<i32, QuantityError> {
    let shape = (take_while(|byte| b"eEinumkKMGTP".contains(&byte)), opt(one_of("+-")), digit0);
    all_consuming(shape).parse(suffix).map_err(|_: nom::Err<()>| QuantityError::Format)?;
    let [b'e' | b'E', number @ ..] = suffix else { return Err(QuantityError::Suffix) };
    let number = str::from_utf8(number).ok().and_then(|number| number.parse::<i64>().ok());
    // Go cuts it to 32 bits.
    Ok(number.ok_or(QuantityError::Suffix)? as i32)
}

impl<'t> Written<'t> {
    fn read(text: &'t str) -> Result<Self, QuantityError> {
        let (_, (sign, whole, fraction, suffix)) = parts(text.as_bytes())
            .ok()
            .filter(|_| !text.is_empty())
            .ok_or(QuantityError::Format)?;
        let among = |suffixes: &[&str]| {
            suffixes.iter().position(|known| kcel_value::text::same(known.as_bytes(), suffix))
        };
        let (notation, exponent, binary_step) = if let Some(step) = among(&DECIMAL_SUFFIXES) {
            (Notation::Decimal, NANO + 3 * step as i32, 0)
        } else if let Some(step) = among(&BINARY_SUFFIXES) {
            (Notation::Binary, 0, step)
        } else {
            (Notation::Exponent, exponent(suffix)?, 0)
        };
        let fraction = fraction.unwrap_or_default();
        let written = Self {
            negative: sign == Some('-'),
            whole: &whole[whole.iter().take_while(|&&digit| digit == b'0').count()..],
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
        self.whole.iter().chain(self.fraction).copied()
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
