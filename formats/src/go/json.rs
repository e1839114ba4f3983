//! Whether bytes are JSON, with the errors of `encoding/json`.

use super::{Quoted, parse_float};

const MAX_NESTING: usize = 10_000;

/// `json.Valid`, with the error.
pub fn check(text: &[u8]) -> Result<(), String> {
    Scanner::new(text).document()
}

/// `json.Unmarshal` into a `map[string]interface{}`, for its verdict.
pub fn check_object(text: &[u8]) -> Result<(), String> {
    const MAP: &str = "map[string]interface {}";
    let mut scanner = Scanner::new(text);
    scanner.document()?;
    let (found, wanted) = match (text.trim_ascii_start().first(), scanner.too_large) {
        (Some(b'{' | b'n'), None) => return Ok(()),
        (Some(b'{'), Some(number)) => (&*format!("number {number}"), "float64"),
        (Some(b'['), _) => ("array", MAP),
        (Some(b'"'), _) => ("string", MAP),
        (Some(b't' | b'f'), _) => ("bool", MAP),
        _ => ("number", MAP),
    };
    Err(format!("json: cannot unmarshal {found} into Go value of type {wanted}"))
}

struct Scanner<'t> {
    rest: &'t [u8],
    /// The first number that no double holds.
    too_large: Option<&'t str>,
}

impl<'t> Scanner<'t> {
    fn new(text: &'t [u8]) -> Self {
        Self { rest: text, too_large: None }
    }

    fn document(&mut self) -> Result<(), String> {
        // The closing bracket of each list and object that is open.
        let mut open = Vec::new();
        loop {
            self.skip_space();
            if let [bracket @ (b'[' | b'{'), inside @ ..] = self.rest {
                if open.len() == MAX_NESTING {
                    return Err(self.between_tokens("exceeded max depth"));
                }
                let closing = if *bracket == b'[' { b']' } else { b'}' };
                self.rest = inside;
                self.skip_space();
                if !self.take(&[closing]) {
                    open.push(closing);
                    self.key_before(closing)?;
                    continue;
                }
            } else {
                self.scalar()?;
            }
            if !self.find_next_value(&mut open)? {
                return Ok(());
            }
        }
    }

    /// Closes what ends after a value. False at the end of the text.
    fn find_next_value(&mut self, open: &mut Vec<u8>) -> Result<bool, String> {
        loop {
            self.skip_space();
            match open.last().copied() {
                None if self.rest.is_empty() => return Ok(false),
                None => return Err(self.between_tokens("after top-level value")),
                Some(closing) if self.take(b",") => return self.key_before(closing).map(|()| true),
                Some(closing) if self.take(&[closing]) => open.pop(),
                Some(b']') => return Err(self.between_tokens("after array element")),
                Some(_) => return Err(self.between_tokens("after object key:value pair")),
            };
        }
    }

    /// Reads a key and its colon, if `closing` is that of an object.
    fn key_before(&mut self, closing: u8) -> Result<(), String> {
        if closing == b']' {
            return Ok(());
        }
        self.skip_space();
        if !self.take(b"\"") {
            return Err(self.between_tokens("looking for beginning of object key string"));
        }
        self.rest_of_string()?;
        self.skip_space();
        if self.take(b":") { Ok(()) } else { Err(self.between_tokens("after object key")) }
    }

    fn scalar(&mut self) -> Result<(), String> {
        match self.rest.first() {
            Some(b't') => self.literal("true"),
            Some(b'f') => self.literal("false"),
            Some(b'n') => self.literal("null"),
            Some(b'-' | b'0'..=b'9') => self.number(),
            _ if self.take(b"\"") => self.rest_of_string(),
            _ => Err(self.between_tokens("looking for beginning of value")),
        }
    }

    fn literal(&mut self, word: &str) -> Result<(), String> {
        word.chars().find(|&letter| !self.take(&[letter as u8])).map_or(Ok(()), |letter| {
            Err(self.in_token(&format!("in literal {word} (expecting '{letter}')")))
        })
    }

    fn number(&mut self) -> Result<(), String> {
        let start = self.rest;
        self.take(b"-");
        if !self.take(b"0") {
            self.digits("in numeric literal")?;
        }
        if self.take(b".") {
            self.digits("after decimal point in numeric literal")?;
        }
        if self.take(b"eE") {
            self.take(b"+-");
            self.digits("in exponent of numeric literal")?;
        }
        let number = str::from_utf8(&start[..start.len() - self.rest.len()]).ok();
        self.too_large = self.too_large.or(number.filter(|number| parse_float(number).is_err()));
        Ok(())
    }

    fn digits(&mut self, place: &str) -> Result<(), String> {
        if self.skip(|byte| byte.is_ascii_digit()) > 0 { Ok(()) } else { Err(self.in_token(place)) }
    }

    fn rest_of_string(&mut self) -> Result<(), String> {
        loop {
            self.skip(|byte| !matches!(byte, b'"' | b'\\' | ..b' '));
            if self.take(b"\"") {
                return Ok(());
            } else if !self.take(b"\\") {
                return Err(self.between_tokens("in string literal"));
            } else if self.take(b"u") {
                if !(0..4).all(|_| self.take(b"0123456789abcdefABCDEF")) {
                    return Err(self.in_token("in \\u hexadecimal character escape"));
                }
            } else if !self.take(b"bfnrt\\/\"") {
                return Err(self.in_token("in string escape code"));
            }
        }
    }

    /// Passes the next byte if it is one of these.
    fn take(&mut self, any: &[u8]) -> bool {
        let next = self.rest.split_first().filter(|(byte, _)| any.contains(byte));
        next.inspect(|(_, rest)| self.rest = rest).is_some()
    }

    fn skip(&mut self, test: impl Fn(u8) -> bool) -> usize {
        let count = self.rest.iter().take_while(|&&byte| test(byte)).count();
        self.rest = &self.rest[count..];
        count
    }

    fn skip_space(&mut self) {
        self.skip(|byte| matches!(byte, b' ' | b'\t' | b'\r' | b'\n'));
    }

    /// The error where a space would have been no fault.
    fn between_tokens(&self, place: &str) -> String {
        if self.rest.is_empty() {
            "unexpected end of JSON input".into()
        } else {
            self.in_token(place)
        }
    }

    /// `scanner.eof` reads the end of the text as a space.
    fn in_token(&self, place: &str) -> String {
        let found = match self.rest.first().map_or(' ', |&byte| byte.into()) {
            '\'' => "\\'".into(),
            '"' => "\"".into(),
            other => Quoted(&other.to_string()).to_string().replace('"', ""),
        };
        format!("invalid character '{found}' {place}")
    }
}
