use std::fmt::Write;

use super::string::next_special;

/// Appends `text` as a JSON string, escaping only what must be.
pub fn write_string(out: &mut String, text: &str) {
    out.push('"');
    let mut start = 0;
    loop {
        let (end, byte) = next_special(text.as_bytes(), start);
        out.push_str(&text[start..end]);
        if end == text.len() {
            break;
        }
        match byte {
            b'"' => out.push_str("\\\""),
            b'\\' => out.push_str("\\\\"),
            b'\n' => out.push_str("\\n"),
            b'\r' => out.push_str("\\r"),
            b'\t' => out.push_str("\\t"),
            _ => _ = write!(out, "\\u{byte:04x}"),
        }
        start = end + 1;
    }
    out.push('"');
}

/// Appends a finite double as Go's `encoding/json` does: a whole one has no fraction.
pub fn write_double(out: &mut String, value: f64) {
    if value == 0.0 || (1e-6..1e21).contains(&value.abs()) {
        _ = write!(out, "{value}");
    } else if value.abs() < 1.0 {
        _ = write!(out, "{value:e}");
    } else {
        out.push_str(&format!("{value:e}").replace('e', "e+"));
    }
}
