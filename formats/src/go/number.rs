//! Reading numbers and booleans as Go's `strconv` does.

use std::fmt;
use std::num::IntErrorKind;

use super::Quoted;

/// Why a text is not a number.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum NumberError {
    /// It is not written as one.
    Syntax,
    /// It does not fit the type.
    Range,
}

impl fmt::Display for NumberError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Syntax => "invalid syntax",
            Self::Range => "value out of range",
        })
    }
}

impl NumberError {
    /// Go's whole message, for a `function` of `strconv` such as `ParseInt` that was given `text`.
    pub fn message(self, function: &str, text: &str) -> String {
        format!("strconv.{function}: parsing {}: {self}", Quoted(text))
    }
}

/// `strconv.ParseUint(text, 10, 64)`, which takes no sign.
pub fn parse_uint(text: &str) -> Result<u64, NumberError> {
    if text.starts_with('+') {
        return Err(NumberError::Syntax);
    }
    text.parse().map_err(|error: std::num::ParseIntError| match error.kind() {
        IntErrorKind::PosOverflow => NumberError::Range,
        _ => NumberError::Syntax,
    })
}

/// `strconv.ParseInt(text, 10, 64)`.
pub fn parse_int(text: &str) -> Result<i64, NumberError> {
    let (negative, digits) = split_sign(text);
    let magnitude = i128::from(parse_uint(digits)?);
    i64::try_from(if negative { -magnitude } else { magnitude }).map_err(|_| NumberError::Range)
}

/// `strconv.Atoi`, with its message.
pub fn atoi(text: &str) -> Result<i64, String> {
    parse_int(text).map_err(|error| error.message("Atoi", text))
}

/// `strconv.ParseBool`.
pub fn parse_bool(text: &str) -> Option<bool> {
    match text {
        "1" | "t" | "T" | "true" | "True" | "TRUE" => Some(true),
        "0" | "f" | "F" | "false" | "False" | "FALSE" => Some(false),
        _ => None,
    }
}

/// `strconv.ParseFloat(text, 64)`, which takes hexadecimal floats and `_` between digits, and
/// refuses a signed `NaN` and a number too large to be finite.
pub fn parse_float(text: &str) -> Result<f64, NumberError> {
    let (negative, unsigned) = split_sign(text);
    let magnitude = if ["inf", "infinity"].iter().any(|name| unsigned.eq_ignore_ascii_case(name)) {
        f64::INFINITY
    } else if text.eq_ignore_ascii_case("nan") {
        f64::NAN
    } else {
        let magnitude = parse_magnitude(unsigned).ok_or(NumberError::Syntax)?;
        if magnitude.is_infinite() {
            return Err(NumberError::Range);
        }
        magnitude
    };
    Ok(if negative { -magnitude } else { magnitude })
}

fn split_sign(text: &str) -> (bool, &str) {
    match text.strip_prefix('-') {
        Some(rest) => (true, rest),
        None => (false, text.strip_prefix('+').unwrap_or(text)),
    }
}

fn parse_magnitude(text: &str) -> Option<f64> {
    if !text.starts_with(|c: char| c.is_ascii_digit() || c == '.') {
        return None;
    }
    let hexadecimal = text.strip_prefix("0x").or_else(|| text.strip_prefix("0X"));
    if text.contains('_') {
        let (digits, radix) = match hexadecimal {
            Some(digits) => (digits.strip_prefix('_').unwrap_or(digits), 16),
            None => (text, 10),
        };
        let is_digit = |c: char| c.is_digit(radix);
        let between_digits = digits.match_indices('_').all(|(at, _)| {
            digits[..at].ends_with(is_digit) && digits[at + 1..].starts_with(is_digit)
        });
        let starts_well = digits.len() + 3 != text.len() || digits.starts_with(is_digit);
        return (between_digits && starts_well).then(|| parse_magnitude(&text.replace('_', "")))?;
    }
    match hexadecimal {
        Some(digits) => parse_hexadecimal(digits),
        None => text.parse().ok(),
    }
}

/// Reads `1.8p-3`: hexadecimal digits and a power of two.
fn parse_hexadecimal(text: &str) -> Option<f64> {
    let (digits, power) = text.split_once(['p', 'P'])?;
    let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
    let (negative, power) = split_sign(power);
    if whole.len() + fraction.len() == 0
        || power.is_empty()
        || !power.bytes().all(|byte| byte.is_ascii_digit())
    {
        return None;
    }
    let power = i64::from(power.parse::<u32>().unwrap_or(u32::MAX));
    let mut exponent = if negative { -power } else { power } - 4 * fraction.len() as i64;
    let mut mantissa = 0_u64;
    for digit in whole.chars().chain(fraction.chars()) {
        let digit = u64::from(digit.to_digit(16)?);
        if mantissa >> 60 == 0 {
            mantissa = mantissa << 4 | digit;
        } else {
            // Digits past the 60th bit can only break a tie in rounding.
            mantissa |= u64::from(digit != 0);
            exponent += 4;
        }
    }
    Some(nearest_double(mantissa, exponent))
}

/// The double nearest to `mantissa × 2^exponent`, ties going to the even one.
fn nearest_double(mantissa: u64, exponent: i64) -> f64 {
    const FRACTION_BITS: i64 = 52;
    const LEAST_EXPONENT: i64 = -1074;
    let Some(top_bit) = mantissa.checked_ilog2() else {
        return 0.0;
    };
    let top = exponent + i64::from(top_bit);
    if top > 1023 {
        return f64::INFINITY;
    }
    let last = (top - FRACTION_BITS).max(LEAST_EXPONENT);
    let significand = match last - exponent {
        dropped @ ..=0 => mantissa << -dropped,
        dropped @ 1..=64 => {
            let wide = u128::from(mantissa);
            let odd = wide >> dropped & 1;
            ((wide + (1 << (dropped - 1)) - 1 + odd) >> dropped) as u64
        }
        _ => 0,
    };
    // The significand's leading bit, and any carry from rounding, add to the exponent's field.
    f64::from_bits((((last - LEAST_EXPONENT) as u64) << FRACTION_BITS) + significand)
}

#[cfg(test)]
mod tests {
    use super::NumberError::{Range, Syntax};
    use super::*;

    #[test]
    fn integers() {
        assert_eq!(parse_int("+42"), Ok(42));
        assert_eq!(parse_int("-9223372036854775808"), Ok(i64::MIN));
        assert_eq!(parse_int("9223372036854775808"), Err(Range));
        for text in ["", "-", "-+1", "--1", "1_0", " 1", "0x1"] {
            assert_eq!(parse_int(text), Err(Syntax), "{text}");
        }
        assert_eq!(parse_uint("+42"), Err(Syntax));
        assert_eq!(atoi("x"), Err(r#"strconv.Atoi: parsing "x": invalid syntax"#.into()));
    }

    #[test]
    fn floats() {
        for (text, value) in [
            ("1_000.5", 1000.5),
            (".5", 0.5),
            ("5.", 5.0),
            ("1e1_0", 1e10),
            ("1e-999", 0.0),
            ("-iNf", f64::NEG_INFINITY),
            ("0x1p-2", 0.25),
            ("0x_1.8P+1", 3.0),
            ("0x1p-1074", 5e-324),
            ("0x1p-1075", 0.0),
            ("0x1.0000000000000000001p-1075", 5e-324),
            ("0x1.00000000000008p0", 1.0),
            ("0x1.00000000000018p0", 1.0 + 2.0 * f64::EPSILON),
            ("0x1.fffffffffffffp1023", f64::MAX),
        ] {
            assert_eq!(parse_float(text), Ok(value), "{text}");
        }
        for text in ["", ".", "+nan", "1_", "1_.0", "1__0", "0x1", "0xp1", "0_x1p1", "+-1", "1e"] {
            assert_eq!(parse_float(text), Err(Syntax), "{text}");
        }
        for text in ["1e309", "0x1.fffffffffffff8p1023", "0x1p99999999999"] {
            assert_eq!(parse_float(text), Err(Range), "{text}");
        }
    }
}
