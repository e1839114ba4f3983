//! CEL for Kubernetes: the API server's own answer, offline and fast.
//!
//! - A [`Validator`] holds CRDs, rule sets and admission policies. It judges objects, lints CRDs and
//!   answers AdmissionReviews.
//! - An [`Environment`] compiles single expressions into [`Program`]s, over variables and functions of
//!   your own.
//! - A [`Document`] is YAML or JSON read as kubectl reads it, with its positions.
//!
//! Compile once and share the result between threads; give each thread its own [`Scratch`] or
//! [`Bindings`].
#![deny(missing_docs, missing_debug_implementations)]
#![deny(clippy::exhaustive_enums, clippy::exhaustive_structs)]

mod authorizer;
mod diagnostic;
mod document;
mod expression;
#[cfg(feature = "kube")]
mod kube;
mod lint;
mod location;
mod release;
mod request;
mod telling;
mod validator;
mod verdict;

pub use authorizer::{AccessCheck, Authorizer, Decision};
pub use diagnostic::{Diagnostic, Severity};
pub use document::{Chunk, Chunks, Document, Format, Header};
pub use expression::{
    BindError, Bindings, Callable, CompileError, CompileIssue, Completion, CompletionKind,
    Completions, Environment, EvalError, EvalErrorKind, Evaluation, Explanation, FromCel, Function,
    FunctionHelp, Hover, IntoCel, Program, TokenKind, Type, Value, tokens,
};
pub use lint::{Lint, LintOptions, OldestRelease, RuleCost, SchemaCost};
pub use location::{Excerpt, Location};
pub use release::{ParseReleaseError, Release};
pub use request::{Operation, Request, Strictness};
pub use validator::{
    LoadError, Review, ReviewError, ReviewOptions, Rule, RuleOutcome, RuleRun, Scope, ScopeError,
    Scratch, Validator, ValidatorBuilder,
};
pub use verdict::{Cause, Note, Status, Verdict};

#[cfg(doctest)]
#[doc = include_str!("../docs/library.md")]
struct LibraryPage;
