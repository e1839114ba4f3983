//! `%f` and `%e`, which cel-go hands to the English printer of golang.org/x/text.
//!
//! That printer keeps precisions and widths in 8 and 16 bits, and so large ones wrap around.

use std::fmt::Write;

/// Past this the printer no longer reads a precision as a number.
const LONGEST_PRECISION: i64 = 10_000_009;
const UNREADABLE: &str = "%!(NOVERB)";

/// A double has no more decimals than this.
const MOST_DECIMALS: usize = 1074;

/// `1,234.500000`.
pub(super) fn fixed(number: f64, precision: i64) -> String {
    if precision > LONGEST_PRECISION {
        return UNREADABLE.into();
    }
    signed(number, |magnitude, out| {
        let digits = match usize::try_from(precision as i16) {
            Ok(decimals) => format!("{magnitude:.*}", decimals.min(MOST_DECIMALS)),
            Err(_) => magnitude.to_string(),
        };
        let (whole, fraction) = digits.split_once('.').unwrap_or((&digits, ""));
        for (at, digit) in whole.char_indices() {
            if at > 0 && (whole.len() - at) % 3 == 0 {
                out.push(',');
            }
            out.push(digit);
        }
        let (fraction, fewest) = (fraction.trim_end_matches('0'), usize::from(precision as u8));
        if fraction.len() + fewest > 0 {
            // Writing to a `String` cannot fail.
            let _ = write!(out, ".{fraction:0<fewest$}");
        }
    })
}

/// `1.234500×10⁰³`. cel-go's `stringFormatter.Scientific` passes the precision as the width, so
/// there are always six decimals.
pub(super) fn scientific(number: f64, precision: i64) -> String {
    const SUPERSCRIPTS: [char; 10] = ['⁰', '¹', '²', '³', '⁴', '⁵', '⁶', '⁷', '⁸', '⁹'];
    if precision > LONGEST_PRECISION {
        return UNREADABLE.into();
    }
    let text = signed(number, |magnitude, out| {
        let digits = format!("{magnitude:.6e}");
        let (mantissa, exponent) = digits.split_once('e').unwrap_or((&digits, "0"));
        out.push_str(mantissa);
        out.push_str(if exponent.starts_with('-') { "×10⁻" } else { "×10" });
        let exponent = format!("{:0>2}", exponent.trim_start_matches('-'));
        out.extend(exponent.bytes().map(|digit| SUPERSCRIPTS[usize::from(digit - b'0')]));
    });
    format!("{text:>0$}", usize::from(precision as u16))
}

fn signed(number: f64, write_magnitude: impl FnOnce(f64, &mut String)) -> String {
    if number.is_nan() {
        return "NaN".into();
    }
    let mut out = String::from(if number < 0.0 { "-" } else { "" });
    if number.is_infinite() {
        out.push('∞');
    } else {
        write_magnitude(number.abs(), &mut out);
    }
    out
}
