//! CEL for Kubernetes.

mod diagnostic;
mod document;
mod lint;
mod location;
mod request;
mod telling;
mod validator;
mod verdict;

pub use diagnostic::{Diagnostic, Severity};
pub use document::{Chunk, Chunks, Document, Format, Header};
pub use kcel_value::{Release, UnknownRelease};
pub use lint::{Lint, OldestRelease, RuleCost, SchemaCost};
pub use location::{Excerpt, Location};
pub use request::{Operation, Request, Strictness};
pub use validator::{LoadError, Scratch, Validator, ValidatorBuilder};
pub use verdict::{Cause, Note, Status, Verdict};
