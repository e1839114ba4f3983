//! Internal to kcel: OpenAPI schemas and CRDs, and what the API server does to an object.
//!
//! A [`Reader`] makes a [`Schema`], and a [`Definition`] holds those of a kind. A [`Catalogue`]
//! compiles each version into a [`Validator`], which answers a [`Request`] with a [`Verdict`].

mod behaviour;
mod builtin;
mod catalogue;
mod cause;
mod cel_type;
mod check;
mod correlate;
mod crowding;
mod decode;
mod default_check;
mod definition;
mod edit;
mod field_path;
mod formats;
pub mod lint;
mod model;
mod node;
mod path;
mod rules;
mod ruleset;
mod validator;
mod verdict;
mod view;
mod wording;

pub use builtin::{OpenApi, is_openapi};
pub use catalogue::{Catalogue, NotFound};
pub use cause::{Cause, Reason, RuleId, RuleSite, Shown};
pub use cel_type::{CelType, MAX_REQUEST_BYTES};
pub use default_check::{DefaultCheck, DefaultReport};
pub use definition::{Decoding, Definition, Scale, Version};
pub use field_path::{parse_field, resolve_field_path};
pub use model::{
    Additional, Advisory, ComputedDefault, GoType, ReadError, Reader, Rule, Schema, Variable,
};
pub use path::{Path, Segment};
pub use rules::{
    CompiledRule, Expression, Inputs, OBJECT_COST_LIMIT, Problem, RuleError, RuleInfo, RuleScope,
};
pub use ruleset::{Block, Fault, RuleSet};
pub use validator::{Bound, Decoded, Scratch, Typed, Validator};
pub use verdict::{
    Admitted, Note, Request, RuleOutcome, RuleRun, Status, Subresource, UnknownFields, Verdict,
    trim_warnings,
};
pub use wording::marshal;
