//! Why a pattern was refused, in the words of Go's `regexp/syntax`.

use std::fmt;

use kcel_value::Stop;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum ErrorKind {
    ClassRange,
    Escape,
    CaptureName,
    PerlSyntax,
    NestedRepeat,
    RepeatCount,
    NothingToRepeat,
    UnclosedClass,
    UnclosedGroup,
    UnopenedGroup,
    TrailingBackslash,
    TooDeep,
    TooLarge,
}

impl ErrorKind {
    pub(super) fn at(self, culprit: &str) -> PatternError {
        PatternError { kind: self, culprit: culprit.into() }
    }

    /// Blames what was consumed from `start` to leave `rest`.
    pub(super) fn between(self, start: &str, rest: &str) -> PatternError {
        self.at(&start[..start.len() - rest.len()])
    }
}

/// A pattern that Go would not compile. It displays as Go's error does.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PatternError {
    kind: ErrorKind,
    culprit: Box<str>,
}

impl fmt::Display for PatternError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let reason = match self.kind {
            ErrorKind::ClassRange => "invalid character class range",
            ErrorKind::Escape => "invalid escape sequence",
            ErrorKind::CaptureName => "invalid named capture",
            ErrorKind::PerlSyntax => "invalid or unsupported Perl syntax",
            ErrorKind::NestedRepeat => "invalid nested repetition operator",
            ErrorKind::RepeatCount => "invalid repeat count",
            ErrorKind::NothingToRepeat => "missing argument to repetition operator",
            ErrorKind::UnclosedClass => "missing closing ]",
            ErrorKind::UnclosedGroup => "missing closing )",
            ErrorKind::UnopenedGroup => "unexpected )",
            ErrorKind::TrailingBackslash => "trailing backslash at end of expression",
            ErrorKind::TooDeep => "expression nests too deeply",
            ErrorKind::TooLarge => "expression too large",
        };
        write!(f, "error parsing regexp: {reason}: `{}`", self.culprit)
    }
}

impl std::error::Error for PatternError {}

/// Why a text that is only known at run time gave no pattern.
#[derive(Debug)]
pub enum CompileError {
    Invalid(PatternError),
    Stopped(Stop),
}

impl From<PatternError> for CompileError {
    fn from(error: PatternError) -> Self {
        Self::Invalid(error)
    }
}

impl From<Stop> for CompileError {
    fn from(stop: Stop) -> Self {
        Self::Stopped(stop)
    }
}
