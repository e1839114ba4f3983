//! Internal to kcel: ValidatingAdmissionPolicy as the API server evaluates it, and the wire form of
//! an AdmissionReview. It does no I/O, and validates no object against a schema.

mod attributes;
mod binding;
mod defaults;
mod dispatch;
mod inspect;
mod matching;
mod outcome;
mod policies;
mod policy;
mod problem;
pub mod review;
mod selector;
mod store;

pub use attributes::{Attributes, Operation, Origin, Qualified, User, Wants};
pub use binding::Binding;
pub use inspect::Surroundings;
pub use outcome::{Finding, Outcome, Run, Site};
pub use policies::Policies;
pub use policy::{Policy, TypeWarning};
pub use problem::Problem;
pub use store::Store;

/// The API group of policies and bindings.
pub const GROUP: &str = "admissionregistration.k8s.io";
pub const POLICY_KIND: &str = "ValidatingAdmissionPolicy";
pub const BINDING_KIND: &str = "ValidatingAdmissionPolicyBinding";
