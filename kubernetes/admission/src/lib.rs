//! Internal to kcel: ValidatingAdmissionPolicy as the API server evaluates it, and the wire form of
//! an AdmissionReview. It does no I/O, and validates no object against a schema.

mod attributes;
mod binding;
pub mod booleans;
mod dispatch;
mod inspect;
mod lookups;
mod matching;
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
pub use binding::Binding;
pub use dispatch::FAILURE_ANNOTATION;
pub use inspect::Surroundings;
pub use lookups::Lookups;
pub use policies::Policies;
pub use policy::{Policy, TypeWarning};
pub use resources::{Resources, guess_plural};
pub use store::Store;

/// The API group of policies and bindings.
pub const GROUP: &str = "admissionregistration.k8s.io";
pub const POLICY_KIND: &str = "ValidatingAdmissionPolicy";
pub const BINDING_KIND: &str = "ValidatingAdmissionPolicyBinding";
