//! CEL for Kubernetes: the API server's own answer, offline and fast.
//!
//! | To | Start with |
//! |---|---|
//! | Judge objects by CRDs, rule sets and admission policies | [`Validator`], [`Verdict`] |
//! | Ask whether the server would accept a CRD or a policy | [`Validator::lint`] |
//! | Find what a change to a CRD breaks, or objects that make rules fail | [`Validator::diff`], [`Validator::generate`] |
//! | Answer AdmissionReviews in a webhook | [`Validator::review`], [`Validator::mutate`] |
//! | Evaluate single expressions, with variables and functions of your own | [`Environment`], [`Program`] |
//! | Read YAML as kubectl does, and point at a line in it | [`Document`], [`Diagnostic`] |
//! | Build an editor | [`tokens`], [`Environment::complete`], [`Validator::scope`] |
//!
//! Compile once and share the result between threads; give each thread its own [`Scratch`] or
//! [`Bindings`]. The crate opens no file, socket or thread.
//!
//! ```
//! use kcel::{Document, Validator};
//!
//! let crd = std::fs::read("examples/quickstart/crd.yaml")?;
//! let validator = Validator::builder().file("crd.yaml", crd).build()?;
//!
//! let yaml = "
//! apiVersion: example.com/v1
//! kind: Scaler
//! metadata: {name: search}
//! spec: {target: indexer, minReplicas: 5, maxReplicas: 3}
//! ";
//! let object = Document::read("search.yaml", yaml.as_bytes()).next().unwrap()?;
//! let verdict = validator.validate(object.json());
//!
//! assert!(!verdict.is_allowed());
//! assert_eq!(
//!     verdict.diagnostics(&object)[0].to_string(),
//!     "search.yaml:5:38: spec.minReplicas: must not be above maxReplicas",
//! );
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! Where another example uses a `validator` that it does not build, it is this one.
//!
//! <details><summary>Its CRD</summary>
//!
//! ```yaml
#![doc = include_str!("../examples/quickstart/crd.yaml")]
//! ```
//!
//! </details>
//!
//! # Additions
//!
//! kcel has functions and schema keywords that Kubernetes lacks, such as `isUniqueBy`. A cluster
//! refuses them, so CRDs and policies get them only with [`ValidatorBuilder::extensions`]. Rule sets
//! always have them, and so has every [`Environment`] but a [stock](Environment::stock) one.
//!
//! # Features
//!
//! `kube` adds methods that take the types of kube-rs 5. Your program picks k8s-openapi's `v1_*`
//! feature, as with kube-rs itself.
//!
//! `protobuf` adds protocol buffer messages: start with `Descriptors`.
#![deny(missing_docs, missing_debug_implementations)]
#![deny(clippy::exhaustive_enums, clippy::exhaustive_structs)]

mod authorizer;
mod diagnostic;
mod document;
mod evolution;
mod export;
mod expression;
mod fix;
#[cfg(feature = "kube")]
mod kube;
mod lint;
mod location;
mod mutation;
mod release;
mod request;
mod secrets;
mod validator;
mod verdict;

pub use authorizer::{AccessCheck, Authorizer, Decision};
pub use diagnostic::{Diagnostic, Severity};
pub use document::{Chunk, Chunks, Document, Format, Header, to_yaml};
pub use evolution::{Change, Example, Generated, GeneratedCase, SearchOptions};
pub use export::{Export, ExportOptions};
pub use expression::{
    BindError, Bindings, Callable, CompileError, CompileIssue, Completion, CompletionKind,
    Completions, ConvertError, Environment, EvalError, EvalErrorKind, Evaluation, Explanation,
    FromCel, Function, FunctionHelp, Hover, IntoCel, Opaque, Program, Rewrite, TokenKind, Type,
    Value, tokens,
};
#[cfg(feature = "protobuf")]
pub use expression::{DescriptorError, Descriptors};
pub use fix::{Edit, Fix};
pub use lint::{Lint, LintOptions, OldestRelease, RuleCost, SchemaCost, rule_set_schema};
pub use location::{Excerpt, Location};
pub use mutation::{FieldChange, Mutation};
pub use release::{ParseReleaseError, Release};
pub use request::{Operation, Request, Strictness};
pub use secrets::Secrets;
pub use validator::{
    LoadError, Lookups, Review, ReviewError, ReviewOptions, Rule, RuleOutcome, RuleRun, Scope,
    ScopeError, Scratch, Validator, ValidatorBuilder,
};
pub use verdict::{Cause, CauseKind, Note, PathSegment, Status, Verdict};

#[cfg(doctest)]
#[doc = include_str!("../docs/library.md")]
struct LibraryPage;

#[cfg(all(doctest, feature = "protobuf"))]
#[doc = include_str!("../docs/protobuf.md")]
struct ProtobufPage;
