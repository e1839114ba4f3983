use std::fmt;

use crate::MAX_DEPTH;

/// The text is not JSON. [`Reader::error`](super::Reader::error) says where and why.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Malformed;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Problem {
    Value,
    Object,
    Array,
    String,
    Colon,
    MemberEnd,
    ElementEnd,
    End,
    Digit,
    Escape,
    Quote,
    OutOfRange,
    TooDeep,
    TooMuchMemory,
}

/// Where and why a text is not JSON.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SyntaxError {
    pub(super) offset: usize,
    pub(super) found: Option<char>,
    pub(super) problem: Problem,
}

impl SyntaxError {
    /// The offset in bytes of the first character that does not fit.
    pub fn offset(&self) -> usize {
        self.offset
    }

    /// Whether more text could have completed the value.
    pub fn is_truncated(&self) -> bool {
        self.found.is_none()
    }
}

impl fmt::Display for SyntaxError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let expected = match self.problem {
            Problem::Value => "a value",
            Problem::Object => "an object",
            Problem::Array => "a list",
            Problem::String => "a string in double quotes",
            Problem::Colon => "':'",
            Problem::MemberEnd => "',' or '}'",
            Problem::ElementEnd => "',' or ']'",
            Problem::End => "nothing after the value",
            Problem::Digit => "a digit",
            Problem::Escape => "an escape such as \\n or \\u00e9",
            Problem::Quote => "the closing quote",
            Problem::OutOfRange => return f.write_str("the number is too large for a double"),
            Problem::TooMuchMemory => {
                return f.write_str("its values exceed the memory limit of 256 MiB");
            }
            Problem::TooDeep => {
                return write!(f, "nesting exceeds the limit of {MAX_DEPTH} levels");
            }
        };
        match self.found {
            Some(found) => write!(f, "expected {expected}, found {found:?}"),
            None => write!(f, "expected {expected}, but the text ends"),
        }
    }
}

impl std::error::Error for SyntaxError {}
