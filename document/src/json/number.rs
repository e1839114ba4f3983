use super::error::{Malformed, Problem};
use super::reader::Reader;

/// A number as Kubernetes reads it: an int if it is written as an integer that fits, else a double.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Number {
    Int(i64),
    Double(f64),
}

/// This many digits always fit an `i64`.
const SAFE_DIGITS: usize = 18;

impl Reader<'_> {
    /// Reads a number. One too large for a double is malformed, as it is to the server.
    #[inline]
    pub fn number(&mut self) -> Result<Number, Malformed> {
        let first = self.token();
        let bytes = self.text.as_bytes();
        let (mut at, mut value) = (self.at, 0_i64);
        let next = loop {
            let byte = bytes.get(at).copied().unwrap_or(0);
            if !byte.is_ascii_digit() {
                break byte;
            }
            value = value.wrapping_mul(10).wrapping_add(i64::from(byte - b'0'));
            at += 1;
        };
        let longest = if first == b'0' { 1 } else { SAFE_DIGITS };
        if (1..=longest).contains(&(at - self.at)) && !matches!(next, b'.' | b'e' | b'E') {
            self.at = at;
            return Ok(Number::Int(value));
        }
        self.any_number()
    }

    #[inline(never)]
    fn any_number(&mut self) -> Result<Number, Malformed> {
        let start = self.at;
        self.take(b"-");
        if !self.take(b"0") {
            self.digits()?;
        }
        if self.take(b".") {
            self.digits()?;
        }
        if self.take(b"eE") {
            self.take(b"+-");
            self.digits()?;
        }
        let text = self.since(start);
        if let Ok(int) = text.parse() {
            return Ok(Number::Int(int));
        }
        match text.parse::<f64>() {
            Ok(double) if double.is_finite() => Ok(Number::Double(double)),
            _ => {
                self.at = start;
                Err(self.fail(Problem::OutOfRange))
            }
        }
    }

    fn take(&mut self, any_of: &[u8]) -> bool {
        let found = any_of.contains(&self.byte());
        self.at += usize::from(found);
        found
    }

    fn digits(&mut self) -> Result<(), Malformed> {
        let count = self.rest().iter().take_while(|byte| byte.is_ascii_digit()).count();
        self.at += count;
        if count == 0 { Err(self.fail(Problem::Digit)) } else { Ok(()) }
    }
}
