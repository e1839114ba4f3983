//! What a rule set says about one place in an object, as its author wrote it.

use kcel_value::Release;
use serde_json::{Map, Value as Json};

use super::keywords::Keywords;
use crate::model::{ComputedDefault, Rule, Variable};
use crate::path::Path;

/// The `spec` of a rule set, or an entry of its `fields`, `groups` or `definitions`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Block {
    pub(super) location: Path,
    pub(super) source: usize,
    /// The way here from the block above, unless they share a place.
    pub(super) step: Option<Way>,

    pub(super) since: Option<Release>,
    pub(super) until: Option<Release>,
    /// Set by linking, which empties a block that is not for the release.
    pub(super) is_off: bool,
    /// Every operation if it is empty.
    pub(super) during: Vec<Operation>,
    pub(super) when: String,
    pub(super) report_as: String,

    pub(super) given: Vec<(String, Given)>,
    /// Each after those that it reads.
    pub(super) variables: Vec<Variable>,

    pub(super) default: Option<Json>,
    pub(super) computed_defaults: Vec<ComputedDefault>,
    pub(super) published: Vec<(Published, Force)>,

    pub(super) keywords: Keywords,
    pub(super) rules: Vec<Rule>,
    /// Linking turns these into the first of the parts.
    pub(super) uses: Vec<Use>,
    pub(super) parts: Vec<Block>,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Way {
    /// A property of an object, or a key of a map.
    Name(String),
    /// Every item of a list, or every value of a map.
    Each,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Operation {
    Create,
    Update,
    Status,
}

/// A variable that no expression computes.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Given {
    /// The index or the key at which the value lies.
    Key,
    /// The indexes of the items of this list in which no error has been found so far.
    Passed(String),
    /// A definition's parameter.
    Constant(Json),
}

/// A keyword of the kind's own schema.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Published {
    Required,
    Enum,
    ListKeys,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Force {
    Relaxed,
    Enforced,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Use {
    /// `DEFINITION` or `RULE-SET/DEFINITION`.
    pub name: String,
    pub arguments: Map<String, Json>,
    pub location: Path,
}

impl Block {
    /// Whether it checks nothing and sets nothing.
    pub(super) fn is_empty(&self) -> bool {
        self.keywords == Keywords::default()
            && self.default.is_none()
            && self.rules.is_empty()
            && self.parts.is_empty()
            && self.published.is_empty()
            && self.computed_defaults.is_empty()
    }
}
