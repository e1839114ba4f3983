//! How a command ends.

use std::fmt::Display;
use std::io;

use kcel::{Diagnostic, LoadError, Severity};

use crate::to_stderr;

/// The exit status.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exit {
    Passed = 0,
    /// Something was denied, unreadable or failed.
    Failed = 1,
    CouldNotRun = 2,
    /// The reader went away. A shell reports the same for a program that SIGPIPE ends.
    PipeClosed = 141,
}

/// Why a command could not run.
#[derive(Debug)]
pub enum Failure {
    Problems(Vec<Diagnostic>),
    /// Results could not be written.
    Output(io::Error),
}

impl Failure {
    pub fn new(message: impl Into<String>) -> Self {
        error(message).into()
    }

    /// Tells the user, on standard error.
    pub fn report(self) -> Exit {
        match self {
            Self::Output(error) if error.kind() == io::ErrorKind::BrokenPipe => Exit::PipeClosed,
            Self::Output(error) => Self::new(format!("cannot write the results: {error}")).report(),
            Self::Problems(problems) => {
                problems.iter().for_each(to_stderr);
                Exit::CouldNotRun
            }
        }
    }
}

/// A problem with no place in a file.
pub fn error(message: impl Into<String>) -> Diagnostic {
    Diagnostic::new(Severity::Error, message)
}

/// A file that cannot be opened or read.
pub fn cannot_read(name: impl Display, cause: &io::Error) -> Diagnostic {
    error(format!("cannot read {name}: {cause}"))
}

impl From<Diagnostic> for Failure {
    fn from(problem: Diagnostic) -> Self {
        Self::Problems(vec![problem])
    }
}

impl From<Vec<Diagnostic>> for Failure {
    fn from(problems: Vec<Diagnostic>) -> Self {
        Self::Problems(problems)
    }
}

impl From<LoadError> for Failure {
    fn from(error: LoadError) -> Self {
        Self::Problems(error.diagnostics().to_vec())
    }
}

/// For errors in writing. One in reading must name its file: see [`cannot_read`].
impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        Self::Output(error)
    }
}
