//! Printing doubles as Go does.

use std::fmt::{self, Write};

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
    if value == 0.0 || !value.is_finite() || plain.contains(&value.abs()) {
        return write!(out, "{value}");
    }
    let mut split = ExponentSplitter { out, exponent: None };
    write!(split, "{value:e}")?;
    let exponent = split.exponent.unwrap_or(0);
    let sign = if value.abs() < 1.0 { '-' } else { '+' };
    write!(out, "e{sign}{exponent:0exponent_digits$}")
}

/// Passes on what precedes the `e` of Rust's notation, and keeps the exponent's magnitude.
struct ExponentSplitter<'a, W> {
    out: &'a mut W,
    exponent: Option<u32>,
}

impl<W: Write> Write for ExponentSplitter<'_, W> {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        for c in text.chars() {
            match (&mut self.exponent, c.to_digit(10)) {
                (Some(exponent), Some(digit)) => *exponent = *exponent * 10 + digit,
                (Some(_), None) => {}
                (None, _) if c == 'e' => self.exponent = Some(0),
                (None, _) => self.out.write_char(c)?,
            }
        }
        Ok(())
    }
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
            (5e-324, "5e-324", "5e-324"),
        ] {
            assert_eq!(Float(value).to_string(), general);
            assert_eq!(JsonFloat(value).to_string(), json);
        }
        assert_eq!(Float(f64::INFINITY).to_string(), "+Inf");
        assert_eq!(Float(f64::NAN).to_string(), "NaN");
    }
}
