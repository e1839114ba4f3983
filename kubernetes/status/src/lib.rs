//! Internal to kcel: the API server's answer. Paths, causes, and how each release words them.

mod behaviour;
mod cause;
mod details;
mod error_limit;
mod feature_gate;
mod finding;
mod path;
mod verdict;
mod wording;

pub use behaviour::Behaviour;
pub use cause::{Cause, Kind, Reason, RuleInfo, RuleSite, Shown, Wording};
pub use details::{Change, Details, Mutation};
pub use error_limit::{BYTES_AN_ERROR, BoundedList, COPIES_OF_AN_ERROR, max_error_bytes};
pub use feature_gate::FeatureGate;
pub use finding::{Edit, Finding, Fix, Mark};
pub use path::{LinkedPath, Path, Segment, SegmentRef};
pub use verdict::{
    Request, Requester, RuleOutcome, RuleRun, Status, Subresource, UnknownFields, Verdict,
    trim_warnings,
};
pub use wording::{
    NOT_SHOWN, go_print, go_type, is_showable, marshal, marshal_in, shown, to_json, to_text,
    tree_bytes,
};
