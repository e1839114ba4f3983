//! What rules say about one place in an object, as their author wrote it.

mod effects;
mod schema;

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use kcel_openapi::node::{Force, Published, Selector};
use kcel_openapi::{ComputedDefault, Rule, Variable};
use kcel_status::{FeatureGate, Path, Subresource};
use kcel_value::Release;
use serde_json::{Map, Value as Json};

use crate::keywords::Keywords;
pub use effects::Effect;

/// A node of a CRD's schema; or the `spec` of a rule set, or an entry of its `fields`, `groups` or
/// `definitions`.
#[derive(Debug, Default)]
pub struct Block {
    pub location: Path,
    /// The caller's number for its document.
    pub source: usize,
    /// The step here from the block above, unless they share a place.
    pub step: Option<Selector>,
    /// Whether it is a node of a schema, whose rules see only what the server lets them.
    pub in_schema: bool,

    pub since: Option<Release>,
    pub until: Option<Release>,
    /// A gate, and whether it must be on.
    pub feature_gate: Option<(FeatureGate, bool)>,
    /// If it is empty, those of the block above. At the root, that is all but a delete.
    pub during: Vec<Operation>,
    /// Those with a `!` before them.
    pub not_during: Vec<Operation>,
    pub when: String,
    /// Whether the changes to the object apply even where `when` does not hold.
    pub always_changes: bool,
    pub ratchets: bool,
    /// Here and below, only the changes to the object apply.
    pub unchecked: bool,
    pub report_as: String,
    /// A computed `report_as`.
    pub field_expression: String,

    pub given: Vec<(String, Given)>,
    /// Each after those that it reads.
    pub variables: Vec<Variable>,

    pub default: Option<Json>,
    pub computed_defaults: Vec<ComputedDefault>,
    /// `set`.
    pub assignments: Vec<ComputedDefault>,
    pub dropped_without: Option<FeatureGate>,
    pub published: Vec<(Published, Force)>,

    pub keywords: Option<Arc<Keywords>>,
    pub rules: Vec<Arc<Rule>>,
    /// A block that uses a definition has nothing else.
    pub used: Option<Box<Use>>,
    pub parts: Vec<Arc<Block>>,

    pub effects: effects::Known,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operation {
    Create,
    Update,
    /// An update through a subresource.
    Through(Subresource),
    Delete,
    /// Reading the stored object, which is taken for what both a create and an update would leave.
    Read,
}

impl Operation {
    pub const ALL: [Self; 8] = [
        Self::Create,
        Self::Update,
        Self::Delete,
        Self::Read,
        Self::Through(Subresource::Status),
        Self::Through(Subresource::Scale),
        Self::Through(Subresource::EphemeralContainers),
        Self::Through(Subresource::Other),
    ];

    pub fn of(has_old: bool, subresource: Option<Subresource>) -> Self {
        match subresource {
            Some(subresource) => Self::Through(subresource),
            None if has_old => Self::Update,
            None => Self::Create,
        }
    }

    /// Its place in [`Operation::ALL`].
    #[inline]
    pub fn index(self) -> usize {
        match self {
            Self::Create => 0,
            Self::Update => 1,
            Self::Delete => 2,
            Self::Read => 3,
            Self::Through(which) => 4 + which as usize,
        }
    }
}

/// A set of operations.
#[derive(Clone, Copy)]
pub struct Operations(u8);

impl Operations {
    pub fn only(operation: Operation) -> Self {
        Self(1 << operation.index())
    }

    #[inline(always)]
    pub fn meets(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }
}

/// The `source` of what no user wrote.
pub const BUILT_IN: usize = usize::MAX;

/// A variable that no expression computes.
#[derive(Clone, Debug, PartialEq)]
pub enum Given {
    /// The index or the key at which the value lies.
    Key,
    /// The path to the value, as errors write it.
    Path,
    /// The indexes of the items of this list in which no error has been found so far.
    Passed(String),
    /// The fields that the request has as `[]` or `{}`, which Go can tell from absent ones.
    Empty,
    /// The first of these fields that the value has.
    FirstOf(Vec<String>),
}

/// An entry of `definitions`.
#[derive(Debug, Default)]
pub struct NamedBlock {
    /// Each with its default, or null if it has to be given.
    pub parameters: Map<String, Json>,
    /// The same, but a string is an expression. With `None` it sees the variables of each use.
    pub inputs: Option<BTreeMap<String, Json>>,
    pub block: Arc<Block>,
}

/// The definitions of the built-in rule sets, each named `SET/NAME`.
pub trait BuiltIn: std::fmt::Debug + Sync {
    fn definition(&self, name: &str) -> Result<Arc<NamedBlock>, String>;

    /// Without reading it: the keys that it and the definitions which it uses have at its own place,
    /// and those that they have anywhere. A `default` below a `when` counts as `computedDefaults` too.
    fn keys(&self, name: &str) -> Option<[&'static [&'static str]; 2]>;

    /// Whether any release serves this kind, in this version if one is given.
    fn has_kind(&self, group: &str, kind: &str, version: Option<&str>) -> bool;

    /// Whether any release has a type whose name ends in these steps.
    fn has_type(&self, name: &str) -> bool;
}

#[derive(Debug)]
pub struct Use {
    /// `RULE-SET/DEFINITION`.
    pub name: String,
    pub arguments: Map<String, Json>,
    /// Set by linking. A built-in rule set is not linked: it reads a definition when that is reached.
    pub target: OnceLock<Result<Arc<NamedBlock>, String>>,
    pub built_in: Option<&'static dyn BuiltIn>,
}

impl Use {
    pub fn definition(&self) -> Result<&Arc<NamedBlock>, &str> {
        let target = self.target.get_or_init(|| {
            let found =
                self.built_in.ok_or("the rule set has not been linked")?.definition(&self.name)?;
            self.check_arguments(&found).map(|()| found)
        });
        target.as_ref().map_err(String::as_str)
    }

    pub fn check_arguments(&self, definition: &NamedBlock) -> Result<(), String> {
        let name = self.name.rsplit('/').next().unwrap_or_default();
        let what = if definition.inputs.is_some() { "input" } else { "parameter" };
        let declared = || definition.parameters.iter().chain(definition.inputs.iter().flatten());
        if let Some(extra) = self.arguments.keys().find(|key| declared().all(|one| one.0 != *key)) {
            let near = suggestion(extra, declared().map(|(name, _)| name.as_str()));
            return Err(format!("{name:?} has no {what} {extra:?}{near}"));
        }
        match declared()
            .find(|(key, default)| self.arguments.get(*key).unwrap_or(default).is_null())
        {
            Some((missing, _)) => Err(format!("{name:?} needs the {what} {missing:?}")),
            None => Ok(()),
        }
    }
}

impl Block {
    /// Whether errors here name another field than this.
    #[inline]
    pub fn is_renamed(&self) -> bool {
        !self.report_as.is_empty() || !self.field_expression.is_empty()
    }

    /// One that gives this error for any value.
    pub fn unusable(message: String) -> Arc<Self> {
        let (name, arguments, target) = (String::new(), Map::new(), Err(message).into());
        let used = Use { name, arguments, target, built_in: None };
        Arc::new(Self { source: BUILT_IN, used: Some(used.into()), ..Self::default() })
    }

    pub fn is_built_in(&self) -> bool {
        self.source == BUILT_IN
    }

    pub fn is_for(&self, release: Release) -> bool {
        self.since.is_none_or(|since| since <= release)
            && self.until.is_none_or(|until| release <= until)
            && self.feature_gate.as_ref().is_none_or(|(gate, on)| gate.is_on(release) == *on)
    }

    #[inline]
    pub fn applies_during(&self, operation: Operation) -> bool {
        let has = |operation| self.during.contains(&operation);
        let is_named = self.during.is_empty()
            || has(operation)
            || match operation {
                Operation::Read => has(Operation::Create) && has(Operation::Update),
                // A check of updates must not be dodged through `scale`, say.
                Operation::Through(which) => which != Subresource::Status && has(Operation::Update),
                Operation::Create | Operation::Update | Operation::Delete => false,
            };
        is_named && !self.not_during.contains(&operation)
    }

    pub fn operations(&self) -> Operations {
        let named = Operation::ALL.into_iter().filter(|&one| self.applies_during(one));
        Operations(named.map(|one| Operations::only(one).0).sum())
    }

    /// Whether it is for the same operations as the block above.
    pub fn during_is_inherited(&self) -> bool {
        self.during.is_empty() && self.not_during.is_empty()
    }

    /// Whether it has `set`, or is dropped in this release.
    pub fn changes_itself(&self, release: Release) -> bool {
        !self.assignments.is_empty() || self.dropped_without.iter().any(|gate| !gate.is_on(release))
    }

    /// Whether it checks nothing and sets nothing.
    pub fn is_empty(&self) -> bool {
        self.keywords.is_none()
            && self.default.is_none()
            && self.dropped_without.is_none()
            && self.used.is_none()
            && self.rules.is_empty()
            && self.parts.is_empty()
            && self.published.is_empty()
            && self.computed_defaults.is_empty()
            && self.assignments.is_empty()
    }

    /// Its parts, or the block of the definition that it uses.
    pub fn children(&self) -> impl Iterator<Item = &Arc<Block>> {
        let used = self.used.iter().filter_map(|used| used.definition().ok());
        used.map(|definition| &definition.block).chain(&self.parts)
    }
}

/// The end of a message about an unknown name.
pub fn suggestion<'n>(name: &str, known: impl IntoIterator<Item = &'n str>) -> String {
    kcel_checker::nearest(name, known)
        .map(|near| format!("; did you mean {near:?}?"))
        .unwrap_or_default()
}
