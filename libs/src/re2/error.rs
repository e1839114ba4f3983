//! Why a pattern was refused, in the words of Go's `regexp/syntax`.

use std::fmt;

use kcel_value::Stop;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Fault {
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

impl Fault {
    pub(super) fn at(self, culprit: &str) -> PatternError {
        PatternError { fault: self, culprit: culprit.into() }
    }

    /// Blames what was consumed from `start` to leave `rest`.
    pub(super) fn between(self, start: &str, rest: &str) -> PatternError {
        self.at(&start[..start.len() - rest.len()])
    }
}

/// A pattern that Go would not compile. It displays as Go's error does.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PatternError {
    fault: Fault,
    culprit: Box<str>,
}

impl fmt::Display for PatternError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let reason = match self.fault {
            Fault::ClassRange => "invalid character class range",
            Fault::Escape => "invalid escape sequence",
            Fault::CaptureName => "invalid named capture",
            Fault::PerlSyntax => "invalid or unsupported Perl syntax",
            Fault::NestedRepeat => "invalid nested repetition operator",
            Fault::RepeatCount => "invalid repeat count",
            Fault::NothingToRepeat => "missing argument to repetition operator",
            Fault::UnclosedClass => "missing closing ]",
            Fault::UnclosedGroup => "missing closing )",
            Fault::UnopenedGroup => "unexpected )",
            Fault::TrailingBackslash => "trailing backslash at end of expression",
            Fault::TooDeep => "expression nests too deeply",
            Fault::TooLarge => "expression too large",
        };
        write!(f, "error parsing regexp: {reason}: `{}`", self.culprit)
    }
}

impl std::error::Error for PatternError {}

/// Why a text that is only known at run time gave no pattern.
#[derive(Debug)]
pub(crate) enum CompileError {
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
