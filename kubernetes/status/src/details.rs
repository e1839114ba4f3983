//! What kcel tells of a request beside the server's answer.

use serde_json::Value as Json;

use crate::cause::{Cause, RuleSite};
use crate::finding::Finding;
use crate::path::Path;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Details {
    /// Those that changed the object, in order.
    pub mutations: Vec<Mutation>,
    /// The denials that the server would come to once those of the verdict are mended.
    pub further_denials: Vec<Cause>,
    /// The violations that only `Audit` bindings record.
    pub audited: Vec<Finding>,
}

/// What one mutation of a policy did, or all of the rule sets' defaults.
#[derive(Clone, Debug, PartialEq)]
pub struct Mutation {
    /// The name of the policy, or those of the rule sets.
    pub author: String,
    /// `None` for rule sets.
    pub binding: Option<String>,
    pub rule: Option<RuleSite>,
    pub changes: Vec<Change>,
}

/// A value that is added, removed or replaced. As in a JSON Patch, an index counts the changes before.
#[derive(Clone, Debug, PartialEq)]
pub struct Change {
    pub path: Path,
    pub before: Option<Json>,
    pub after: Option<Json>,
}
