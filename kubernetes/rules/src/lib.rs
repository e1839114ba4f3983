//! Internal to kcel: the rules of a kind, and what the API server does with a write to it.
//!
//! A [`Catalogue`] holds the kinds and the [`RuleSet`]s for them. It compiles each version of a kind
//! into a [`Validator`], whose methods are the stages that the pipeline takes a write through.

mod catalogue;
mod definition;
mod ruleset;
mod validator;

use kcel_blocks::{compile, default_check, immutable, keywords, plan, run, scope};

pub use block::Block;
pub use catalogue::{Catalogue, NotFound};
pub use compile::{CompiledRule, Expression, Problem, RuleError};
pub use default_check::{DefaultCheck, DefaultReport};
pub use definition::{Decoding, Definition, Version};
pub use kcel_blocks::host::{HostFunctions, Usage};
pub use kcel_blocks::{block, embedded};
pub use keywords::{Checks, Keywords};
pub use plan::{Planner, Visit};
pub use ruleset::{Attachment, Fault, RuleSet, rule_set_schema};
pub use run::OBJECT_COST_LIMIT;
pub use scope::{RuleScope, mentions_request};
pub use validator::{Admitted, Bound, Decoded, Filled, Typed, Undecodable, Validator};
