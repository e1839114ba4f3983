//! Internal to kcel: OpenAPI schemas and CRDs, and what the API server does to an object.

mod cause;
mod cel_type;
mod definition;
pub mod lint;
mod model;
mod path;
mod verdict;
mod wording;

pub use cause::{Cause, Reason, RuleId, RuleSite, Shown};
pub use cel_type::{CelType, MAX_REQUEST_BYTES};
pub use definition::{Decoding, Definition, Scale, Version};
pub use model::{Additional, Advisory, ComputedDefault, ReadError, Reader, Rule, Schema, Variable};
pub use path::{Path, Segment};
pub use verdict::{
    Admitted, Note, Request, RuleOutcome, RuleRun, Status, Subresource, UnknownFields, Verdict,
};
pub use wording::marshal;
