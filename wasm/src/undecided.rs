//! Tells an answer that kcel had to make up from one that the server would give.

use kcel::{Cause, CauseKind, Verdict};
use serde::Serialize;

/// A CEL error is only its text, and a policy passes that on. These are in the words of each limit
/// that is kcel's own, and of none of the server's.
const OWN_LIMITS: [&str; 3] = ["work limit exceeded", "memory limit of", "exceeds the limit of"];

#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Undecided {
    Input,
    Limit,
    Cluster,
}

impl Undecided {
    /// A denial stands if any one of its causes is the server's.
    pub fn of(verdict: &Verdict) -> Option<Self> {
        let causes = || verdict.causes().iter().chain(verdict.further_denials());
        let is_limit = |cause: &Cause| {
            matches!(cause.kind(), CauseKind::Limit | CauseKind::RuleError | CauseKind::BadRequest)
                && OWN_LIMITS.iter().any(|words| cause.message().contains(words))
        };
        let is_guess = |cause: &Cause| {
            matches!(cause.kind(), CauseKind::RuleError | CauseKind::Misconfiguration)
        };
        let mut advice = verdict.advice().iter().map(kcel::Note::message);
        if !verdict.is_allowed() && causes().all(is_limit) {
            Some(Self::Limit)
        } else if causes().all(is_guess)
            && advice.any(|text| text.contains("was left to its failurePolicy"))
        {
            Some(Self::Cluster)
        } else {
            None
        }
    }
}
