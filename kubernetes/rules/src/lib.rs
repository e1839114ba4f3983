//! Internal to kcel: the rules of a kind, and what the API server does with a write to it.
//!
//! A CRD's rules, our added keywords and rule sets are three ways to write [blocks](Block). One
//! planner compiles blocks against types, and one runner takes an object through them. A
//! [`Catalogue`] compiles each version of a kind into a [`Validator`], whose methods are the stages
//! that the pipeline takes a write through.

pub mod block;
mod catalogue;
mod compile;
mod default_check;
mod definition;
pub mod embedded;
mod immutable;
mod keywords;
mod plan;
mod ruleset;
mod run;
mod scope;
mod validator;

pub use block::Block;
pub use catalogue::{Catalogue, NotFound};
pub use compile::{CompiledRule, Expression, Problem, RuleError};
pub use default_check::{DefaultCheck, DefaultReport};
pub use definition::{Decoding, Definition, Version};
pub use keywords::{Checks, Keywords};
pub use plan::{Planner, Visit};
pub use ruleset::{Attachment, Fault, RuleSet};
pub use run::OBJECT_COST_LIMIT;
pub use scope::RuleScope;
pub use validator::{Admitted, Bound, Decoded, Typed, Validator};
