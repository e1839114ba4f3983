use kcel_value::Arena;

use super::error::{Malformed, Problem, SyntaxError};
use crate::MAX_DEPTH;

/// What the next value is, judged by its first character.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Null,
    Bool,
    Number,
    String,
    Array,
    Object,
}

/// A pull reader over JSON text: the caller asks for what it expects, and nothing is built.
///
/// ```
/// use kcel_document::json::{Kind, Malformed, Number, Reader};
///
/// let mut reader = Reader::new(r#"{"port": 80, "hosts": ["a"]}"#);
/// let mut more = reader.begin_object()?;
/// while more {
///     let key = reader.key_cow()?;
///     match reader.peek()? {
///         Kind::Number => assert_eq!((&*key, reader.number()?), ("port", Number::Int(80))),
///         _ => assert_eq!(reader.raw()?, r#"["a"]"#),
///     }
///     more = reader.more_members()?;
/// }
/// reader.end()?;
/// # Ok::<(), Malformed>(())
/// ```
///
/// A clone is a bookmark: it is a few words, and reads on independently.
#[derive(Clone, Debug)]
pub struct Reader<'a> {
    pub(super) text: &'a str,
    pub(super) at: usize,
    depth: u32,
    problem: Problem,
}

impl<'a> Reader<'a> {
    #[inline]
    pub fn new(text: &'a str) -> Self {
        Self { text, at: 0, depth: 0, problem: Problem::Value }
    }

    /// The offset of the next unread byte. After [`peek`](Self::peek), where the value starts.
    #[inline]
    pub fn offset(&self) -> usize {
        self.at
    }

    /// The text read since `start`, an earlier [`offset`](Self::offset).
    #[inline]
    pub fn since(&self, start: usize) -> &'a str {
        self.text.get(start..self.at).unwrap_or_default()
    }

    /// The details of the last [`Malformed`].
    #[cold]
    pub fn error(&self) -> SyntaxError {
        let found = self.text.get(self.at..).and_then(|rest| rest.chars().next());
        SyntaxError { offset: self.at, found, problem: self.problem }
    }

    /// Fails once what was decoded is past the memory limit. A decoder asks for each item or entry,
    /// since `{}` can become an object with many slots.
    #[inline(always)]
    pub fn fits(&mut self, arena: &Arena) -> Result<(), Malformed> {
        if arena.is_overfull() { Err(self.fail(Problem::TooMuchMemory)) } else { Ok(()) }
    }

    /// The kind of the next value, which is not consumed.
    #[inline(always)]
    pub fn peek(&mut self) -> Result<Kind, Malformed> {
        match self.token() {
            b'"' => Ok(Kind::String),
            b'{' => Ok(Kind::Object),
            b'[' => Ok(Kind::Array),
            b'-' | b'0'..=b'9' => Ok(Kind::Number),
            b't' | b'f' => Ok(Kind::Bool),
            b'n' => Ok(Kind::Null),
            _ => Err(self.fail(Problem::Value)),
        }
    }

    /// Reads `null`.
    #[inline]
    pub fn null(&mut self) -> Result<(), Malformed> {
        self.token();
        self.word(b"null")
    }

    /// Reads `true` or `false`.
    #[inline]
    pub fn bool(&mut self) -> Result<bool, Malformed> {
        if self.token() == b't' {
            self.word(b"true").map(|()| true)
        } else {
            self.word(b"false").map(|()| false)
        }
    }

    /// Enters an object. True if a member follows; false if it was empty, and has been left.
    #[inline(always)]
    pub fn begin_object(&mut self) -> Result<bool, Malformed> {
        self.begin(b'{', b'}', Problem::Object)
    }

    /// After a member's value: true if another member follows; false if the object has been left.
    #[inline(always)]
    pub fn more_members(&mut self) -> Result<bool, Malformed> {
        self.more(b'}', Problem::MemberEnd)
    }

    /// Enters an array. True if an element follows; false if it was empty, and has been left.
    #[inline(always)]
    pub fn begin_array(&mut self) -> Result<bool, Malformed> {
        self.begin(b'[', b']', Problem::Array)
    }

    /// After an element: true if another follows; false if the array has been left.
    #[inline(always)]
    pub fn more_elements(&mut self) -> Result<bool, Malformed> {
        self.more(b']', Problem::ElementEnd)
    }

    /// Passes over the next value, checking that it is well formed.
    #[inline]
    pub fn skip(&mut self) -> Result<(), Malformed> {
        if self.token() == b'"' { self.skip_string() } else { self.skip_other() }
    }

    /// Passes over the next value and returns its text.
    #[inline]
    pub fn raw(&mut self) -> Result<&'a str, Malformed> {
        self.token();
        let start = self.at;
        self.skip()?;
        Ok(self.since(start))
    }

    /// Checks that only white space is left.
    #[inline]
    pub fn end(&mut self) -> Result<(), Malformed> {
        self.token();
        if self.at == self.text.len() { Ok(()) } else { Err(self.fail(Problem::End)) }
    }

    fn skip_other(&mut self) -> Result<(), Malformed> {
        match self.peek()? {
            Kind::Object => {
                let mut more = self.begin_object()?;
                while more {
                    self.skip_string()?;
                    self.expect(b':', Problem::Colon)?;
                    self.skip()?;
                    more = self.more_members()?;
                }
                Ok(())
            }
            Kind::Array => {
                let mut more = self.begin_array()?;
                while more {
                    self.skip()?;
                    more = self.more_elements()?;
                }
                Ok(())
            }
            Kind::String => self.skip_string(),
            Kind::Number => self.number().map(drop),
            Kind::Bool => self.bool().map(drop),
            Kind::Null => self.null(),
        }
    }

    #[inline(always)]
    fn begin(&mut self, open: u8, close: u8, problem: Problem) -> Result<bool, Malformed> {
        self.expect(open, problem)?;
        if self.depth >= MAX_DEPTH {
            self.at -= 1;
            return Err(self.fail(Problem::TooDeep));
        }
        if self.token() == close {
            self.at += 1;
            return Ok(false);
        }
        self.depth += 1;
        Ok(true)
    }

    #[inline(always)]
    fn more(&mut self, close: u8, problem: Problem) -> Result<bool, Malformed> {
        let mut byte = self.byte();
        if byte != b',' && byte != close {
            byte = self.after_space();
            if byte != b',' && byte != close {
                return Err(self.fail(problem));
            }
        }
        self.at += 1;
        if byte == close {
            self.depth = self.depth.wrapping_sub(1);
        }
        Ok(byte != close)
    }

    #[inline(always)]
    pub(super) fn expect(&mut self, byte: u8, problem: Problem) -> Result<(), Malformed> {
        if self.byte() != byte && self.after_space() != byte {
            return Err(self.fail(problem));
        }
        self.at += 1;
        Ok(())
    }

    #[inline(always)]
    fn word<const N: usize>(&mut self, word: &[u8; N]) -> Result<(), Malformed> {
        if self.rest().first_chunk() != Some(word) {
            self.at += self.rest().iter().zip(word).take_while(|(a, b)| a == b).count();
            return Err(self.fail(Problem::Value));
        }
        self.at += N;
        Ok(())
    }

    #[inline(always)]
    pub(super) fn rest(&self) -> &'a [u8] {
        self.text.as_bytes().get(self.at..).unwrap_or_default()
    }

    /// The next byte, or zero at the end. No token starts with zero.
    #[inline(always)]
    pub(super) fn byte(&self) -> u8 {
        self.text.as_bytes().get(self.at).copied().unwrap_or(0)
    }

    /// Moves to the next token and returns its first byte.
    #[inline(always)]
    pub(super) fn token(&mut self) -> u8 {
        let byte = self.byte();
        if byte > b' ' { byte } else { self.after_space() }
    }

    // Out of line: request bodies and converted files have no white space.
    #[cold]
    #[inline(never)]
    fn after_space(&mut self) -> u8 {
        let is_space = |byte: &&u8| matches!(byte, b' ' | b'\n' | b'\t' | b'\r');
        self.at += self.rest().iter().take_while(is_space).count();
        self.byte()
    }

    #[cold]
    pub(super) fn fail(&mut self, problem: Problem) -> Malformed {
        self.problem = problem;
        Malformed
    }
}
