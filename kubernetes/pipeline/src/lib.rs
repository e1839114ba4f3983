//! Internal to kcel: loads rules, and takes each request through the API server's stages.
//!
//! A [`Builder`] makes a [`Validator`] of documents. For a file or a review, the validator finds the
//! kind's schema and picks the [stages](Stage); the [`Pipeline`] runs them; and the verdict is worded
//! as an [`Answer`], with no Secret's value in it.

mod answer;
mod apply;
mod conceal;
mod diagnostic;
mod dispatch;
mod document;
mod inspect;
mod lint;
mod load;
mod mutate;
mod request;
mod review;
mod rules;
mod scale;
mod sops;
mod stages;
mod unknown_type;
mod validator;
mod wording;

pub use answer::{Answer, Cause, Change, Details, Mutation, Note};
pub use conceal::conceal_trace;
pub use diagnostic::{Diagnostic, Located, Severity};
pub use document::Document;
pub use inspect::Scope;
pub use kcel_rules::rule_set_schema;
pub use lint::{Lint, OldestRelease};
pub use load::Builder;
pub use mutate::Mutators;
pub use request::{Interrupt, Request};
pub use review::{Review, ReviewOptions};
pub use rules::{Rule, RuleRun};
pub use stages::{Output, Pipeline, Stage};
pub use validator::Validator;
