//! How an evaluation fails.

use std::fmt;

use kcel_value::{Stop, Value};

pub(crate) const NO_SUCH_OVERLOAD: &str = "no such overload";
pub(crate) const NO_SUCH_KEY: &str = "no such key";

/// Says that the [`Context`](crate::Context) holds a [`Failure`]. It is empty so that an
/// [`Outcome`] fits two registers, and only the context makes one.
#[derive(Clone, Copy, Debug)]
pub struct Failed(pub(crate) ());

pub type Outcome<'a> = Result<Value<'a>, Failed>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FailureKind {
    /// An error of CEL's own, which `&&` and `||` may absorb. Nothing absorbs the others.
    Error,
    CostLimit,
    MemoryLimit,
    WorkLimit,
    Interrupted,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Failure<'a> {
    pub kind: FailureKind,
    pub message: &'a str,
}

impl Failure<'_> {
    /// A CEL error is only its text, also when it travels as a value. The server tells this one by
    /// how it starts (`cel.Validator.validateExpressions`), so one that a variable wraps does not count.
    pub fn is_no_such_overload(self) -> bool {
        self.message.starts_with(NO_SUCH_OVERLOAD)
    }

    /// As [`is_no_such_overload`](Self::is_no_such_overload), for a field or a key that is not there.
    pub fn is_no_such_key(self) -> bool {
        self.message.starts_with(NO_SUCH_KEY)
    }

    pub(crate) const COST_LIMIT: Self = Self {
        kind: FailureKind::CostLimit,
        message: "operation cancelled: actual cost limit exceeded",
    };
    pub(crate) const MEMORY_LIMIT: Self = Self {
        kind: FailureKind::MemoryLimit,
        message: "operation cancelled: memory limit of 256 MiB exceeded",
    };
}

impl From<Stop> for Failure<'_> {
    fn from(stop: Stop) -> Self {
        match stop {
            Stop::WorkLimit => Self {
                kind: FailureKind::WorkLimit,
                message: "operation cancelled: work limit exceeded: values are too large or too deep",
            },
            Stop::Interrupted => {
                Self { kind: FailureKind::Interrupted, message: "operation interrupted" }
            }
        }
    }
}

impl fmt::Display for Failure<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.message)
    }
}
