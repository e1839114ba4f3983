//! Internal to kcel: the type checker and cost estimator. It knows no library and no OpenAPI: all
//! functions, operators included, come in through [`Declarations`].

mod assist;
mod bounds;
mod check;
mod checked;
mod declarations;
mod estimate;
mod inference;
mod signature;
mod types;

pub use assist::{Candidate, CandidateKind, Completions, Hover, complete, hover};
pub use bounds::Bounds;
pub use check::check;
pub use check::help::nearest;
pub use checked::Checked;
pub use declarations::{Declarations, EstimatorVersion, Options, TypeProvider, Validator};
pub use estimate::{Estimate, NoHints, Operand, SizeHints, estimate, estimate_with_paths};
pub use signature::{Estimator, Signature, SignatureIndex};
