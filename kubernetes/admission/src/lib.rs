//! Internal to kcel: admission policies as the API server runs them, and the wire form of an
//! AdmissionReview. It does no I/O, and validates no object against a schema.

mod attributes;
mod authorizer;
mod binding;
pub mod booleans;
mod dispatch;
mod inspect;
mod judge;
mod kinds;
mod lookups;
mod matching;
mod mutate;
mod outcome;
mod params;
mod policies;
mod policy;
mod problem;
mod resources;
pub mod review;
mod selector;
mod store;

pub use attributes::{Attributes, Operation, Origin, Qualified, User, Wants};
pub use authorizer::Authorizer;
pub use binding::Binding;
pub use inspect::Set;
pub use judge::FAILURE_ANNOTATION;
pub use kinds::{GROUP, Phase, PolicyKind};
pub use lookups::Lookups;
pub use mutate::language::with_patch_types;
pub use mutate::{Mutated, Subject};
pub use policies::{Policies, is_exempt};
pub use policy::{Estimate, Policy, TypeWarning};
pub use problem::read_strays;
pub use resources::{Resources, guess_plural};
pub use store::Store;
