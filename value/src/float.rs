//! Printing doubles as Go does.

use std::fmt;
use std::io::{Cursor, Write};

/// Displays a double as Go's `%v` and `%g` do: `100000`, `1e+06`, `+Inf`.
#[derive(Debug, Clone, Copy)]
pub struct Float(pub f64);

impl fmt::Display for Float {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            f64::INFINITY => f.write_str("+Inf"),
            f64::NEG_INFINITY => f.write_str("-Inf"),
            value => write_shortest(f, value, 1e-4..1e6, 2),
        }
    }
}

/// Displays a finite double as Go's `encoding/json` does: `1000000`, `1e+21`, `1e-7`.
#[derive(Debug, Clone, Copy)]
pub struct JsonFloat(pub f64);

impl fmt::Display for JsonFloat {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write_shortest(f, self.0, 1e-6..1e21, 1)
    }
}

/// Writes the fewest digits that read back as `value`, with an exponent outside of `plain`.
fn write_shortest(
    out: &mut fmt::Formatter<'_>,
    value: f64,
    plain: std::ops::Range<f64>,
    exponent_digits: usize,
) -> fmt::Result {
    if value == 0.0 || !value.is_finite() {
        return write!(out, "{value}");
    }
    let mut buffer = [0; 32];
    let (mantissa, exponent) = shortest(value, &mut buffer).ok_or(fmt::Error)?;
    if !plain.contains(&value.abs()) {
        let sign = if exponent < 0 { '-' } else { '+' };
        return write!(out, "{mantissa}e{sign}{:0exponent_digits$}", exponent.abs());
    }
    let (sign, digits) = mantissa.split_at(usize::from(value < 0.0));
    let (first, rest) = (&digits[..1], digits.get(2..).unwrap_or(""));
    match usize::try_from(exponent) {
        Ok(whole) if whole >= rest.len() => write!(out, "{sign}{first}{rest:0<whole$}"),
        Ok(whole) => write!(out, "{sign}{first}{}.{}", &rest[..whole], &rest[whole..]),
        Err(_) => write!(out, "{sign}0.{first:0>0$}{rest}", exponent.unsigned_abs() as usize),
    }
}

/// The mantissa and exponent of the shortest form. Of two that are as near, Rust takes the greater
/// and Go the even one, which is what rounding to that many digits gives.
fn shortest(value: f64, buffer: &mut [u8]) -> Option<(&str, i32)> {
    let decimals = {
        let text = written(buffer, format_args!("{value:e}"))?;
        text.split(['.', 'e']).nth(1).filter(|_| text.contains('.')).map_or(0, str::len)
    };
    let rounded = written(buffer, format_args!("{value:.decimals$e}"))?;
    let text = if rounded.parse() == Ok(value) {
        let length = rounded.len();
        str::from_utf8(&buffer[..length]).ok()?
    } else {
        written(buffer, format_args!("{value:e}"))?
    };
    let (mantissa, exponent) = text.split_once('e')?;
    Some((mantissa, exponent.parse().ok()?))
}

fn written<'a>(buffer: &'a mut [u8], text: fmt::Arguments<'_>) -> Option<&'a str> {
    let mut cursor = Cursor::new(&mut *buffer);
    cursor.write_fmt(text).ok()?;
    let length = cursor.position() as usize;
    str::from_utf8(&buffer[..length]).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn notations() {
        for (value, general, json) in [
            (-0.0, "-0", "-0"),
            (999999.5, "999999.5", "999999.5"),
            (1e6, "1e+06", "1000000"),
            (-1234567.0, "-1.234567e+06", "-1234567"),
            (1e21, "1e+21", "1e+21"),
            (0.0001, "0.0001", "0.0001"),
            (0.00001, "1e-05", "0.00001"),
            (1.5e-7, "1.5e-07", "1.5e-7"),
            (2089072092774400.0 + 0.25, "2.0890720927744002e+15", "2089072092774400.2"),
            (-0.00125, "-0.00125", "-0.00125"),
            (5e-324, "5e-324", "5e-324"),
        ] {
            assert_eq!(Float(value).to_string(), general);
            assert_eq!(JsonFloat(value).to_string(), json);
        }
        assert_eq!(Float(f64::INFINITY).to_string(), "+Inf");
        assert_eq!(Float(f64::NAN).to_string(), "NaN");
    }
}
