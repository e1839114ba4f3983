//! Reading a quantity, and choosing its form as `ParseQuantity` does.

use std::str::FromStr;

use kcel_value::Release;
use nom::Parser;
use nom::bytes::complete::take_while;
use nom::character::complete::{digit0, one_of};
use nom::combinator::{all_consuming, opt};

use super::{
    BINARY_SUFFIXES, DECIMAL_SUFFIXES, Digits, MAX_DIGITS, NANO, Notation, Quantity, QuantityError,
    REWORKED,
};

/// The most digits that the small form is trusted with.
const SMALL_DIGITS: usize = 18;
/// The same before a binary suffix, which takes three more for each step.
const SMALL_BINARY_DIGITS: usize = 14;
/// The most digits that count, once [`REWORKED`].
const SIGNIFICANT_DIGITS: usize = 29;
const SIGNIFICANT_BINARY_DIGITS: usize = 70;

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

    #[inline(always)]
    fn from_str(text: &str) -> Result<Self, QuantityError> {
        Self::parse(text, Release::DEFAULT)
    }
}

impl Quantity {
    /// In the form that `release` gives it.
    #[inline(always)]
    pub fn parse(text: &str, release: Release) -> Result<Self, QuantityError> {
        let written = Written::read(text)?;
        if written.is_small() { Ok(written.small()) } else { written.long(release) }
    }
}

/// The leading digits, and the rest. By hand, as policies parse a quantity for each container.
#[inline(always)]
fn digits(text: &[u8]) -> (&[u8], &[u8]) {
    text.split_at(text.iter().take_while(|byte| byte.is_ascii_digit()).count())
}

/// The place of a suffix among `suffixes`, none of which has more than two letters.
#[inline(always)]
fn place<const N: usize>(suffixes: [&str; N], suffix: &[u8]) -> Option<usize> {
    suffixes.iter().position(|known| match (known.as_bytes(), suffix) {
        ([], []) => true,
        ([a], [x]) => a == x,
        ([a, b], [x, y]) => a == x && b == y,
        _ => false,
    })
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
    #[inline(always)]
    fn read(text: &'t str) -> Result<Self, QuantityError> {
        let (negative, unsigned) = match text.as_bytes() {
            [] => return Err(QuantityError::Format),
            [sign @ (b'-' | b'+'), unsigned @ ..] => (*sign == b'-', unsigned),
            unsigned => (false, unsigned),
        };
        let (whole, rest) = digits(unsigned);
        let (fraction, suffix) = rest.strip_prefix(b".").map_or((&[][..], rest), digits);
        let (notation, exponent, binary_step) = if let Some(step) = place(DECIMAL_SUFFIXES, suffix)
        {
            (Notation::Decimal, NANO + 3 * step as i32, 0)
        } else if let Some(step) = place(BINARY_SUFFIXES, suffix) {
            (Notation::Binary, 0, step)
        } else {
            (Notation::Exponent, exponent(suffix)?, 0)
        };
        let written = Self {
            negative,
            whole: &whole[whole.iter().take_while(|&&digit| digit == b'0').count()..],
            fraction,
            notation,
            exponent: exponent.wrapping_sub(fraction.len() as i32),
            binary_step,
        };
        let lacks_digits = whole.is_empty() && fraction.is_empty() && !written.is_small();
        if lacks_digits { Err(QuantityError::Number) } else { Ok(written) }
    }

    #[inline(always)]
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

    #[inline(always)]
    fn small(&self) -> Quantity {
        let append = |number, digit: &u8| number * 10 + i64::from(digit - b'0');
        let digits = self.fraction.iter().fold(self.whole.iter().fold(0, append), append);
        let size = digits << (10 * self.binary_step);
        Quantity::small(if self.negative { -size } else { size }, self.exponent, self.notation)
    }

    #[cold]
    fn long(&self, release: Release) -> Result<Quantity, QuantityError> {
        if release < REWORKED {
            return self.big(true);
        }
        let count = self.whole.len().max(1) + self.fraction.len();
        if self.notation == Notation::Binary {
            return self.big(false);
        }
        let exact = Digits::read(self.digits().take(SMALL_DIGITS + 1));
        let signed = exact.narrow().map(|size| if self.negative { -size } else { size });
        match signed.and_then(|signed| i64::try_from(signed).ok()) {
            Some(digits) if count == SMALL_DIGITS + 1 && self.exponent >= NANO => {
                Ok(Quantity::small(digits, self.exponent, self.notation))
            }
            _ => self.big(false),
        }
    }

    /// The digits and their exponent. Past [`SIGNIFICANT_DIGITS`] they are rounded up.
    fn significant(&self) -> (Digits, i32) {
        let count = self.digits().skip_while(|&digit| digit == b'0').count();
        let most = if self.notation == Notation::Binary {
            SIGNIFICANT_BINARY_DIGITS
        } else {
            SIGNIFICANT_DIGITS
        };
        let dropped = count.saturating_sub(most) as u32;
        (
            Digits::read(self.digits()).rounded_up(dropped),
            self.exponent.saturating_add_unsigned(dropped),
        )
    }

    /// Rounds away from zero to whole nano units, and caps binary amounts at the largest int64.
    fn big(&self, is_in_nanos: bool) -> Result<Quantity, QuantityError> {
        if self.whole.len() + self.fraction.len() > MAX_DIGITS as usize {
            return Err(QuantityError::TooLong);
        }
        let (digits, exponent) = match is_in_nanos {
            true => (Digits::read(self.digits()), self.exponent),
            false => self.significant(),
        };
        let digits = digits.times(1 << (10 * self.binary_step));
        if digits.sign().is_eq() {
            return Ok(Quantity::big(digits, exponent, self.notation));
        }
        let places = exponent.abs_diff(NANO);
        let mut quantity = match exponent {
            ..NANO => Quantity::big(digits.rounded_up(places), NANO, self.notation),
            _ if is_in_nanos => Quantity::big(digits.shifted(places)?, NANO, self.notation),
            _ => Quantity::big(digits, exponent, self.notation),
        };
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
