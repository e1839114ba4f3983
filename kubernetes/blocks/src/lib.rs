//! Internal to kcel: the one model of rules.
//!
//! A CRD's rules, our added keywords and rule sets are three ways to write [blocks](block::Block).
//! One planner compiles blocks against types, and one runner takes an object through them.

pub mod block;
pub mod compile;
pub mod default_check;
pub mod embedded;
pub mod host;
pub mod immutable;
pub mod keywords;
pub mod paths;
pub mod plan;
pub mod run;
pub mod scope;
