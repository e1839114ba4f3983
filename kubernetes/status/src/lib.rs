//! Internal to kcel: the API server's answer. Paths, causes, and how each release words them.

mod behaviour;
mod cause;
mod crowding;
mod feature_gate;
mod path;
mod verdict;
mod wording;

pub use behaviour::Behaviour;
pub use cause::{Cause, Reason, RuleInfo, RuleSite, Shown};
pub use crowding::{BYTES_AN_ERROR, COPIES_OF_AN_ERROR, Crowded, max_error_bytes};
pub use feature_gate::FeatureGate;
pub use path::{Path, Segment, Step, Trail};
pub use verdict::{
    Admitted, Note, Request, RuleOutcome, RuleRun, Status, Subresource, UnknownFields, Verdict,
    trim_warnings,
};
pub use wording::{
    NOT_SHOWN, go_print, go_type, is_showable, marshal, shown, to_json, to_text, tree_bytes,
};
