//! Rule sets: checks and defaults that are attached to a kind without editing its schema.
//!
//! A document is [read](RuleSet::read) into a tree of blocks, and linked to the definitions that it
//! uses. When a kind is first needed, its schema is amended and the blocks are planned against it.
//! They run after the schema's own rules, each rule set with variables of its own.

mod amend;
mod block;
mod built_in;
mod inspect;
mod keywords;
mod link;
mod lint;
mod paths;
mod plan;
mod read;
mod run;
mod variables;

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::catalogue::Catalogue;
use crate::definition::Definition;
use crate::model::ReadError;
use crate::path::Path;
pub(crate) use amend::amended;
pub use block::Block;
pub(crate) use built_in::apply_built_in;
pub(crate) use inspect::Route;
pub(crate) use plan::{Plan, plan};
pub(crate) use run::{Write, with_defaults};

/// A `kcel/v1` `RuleSet`.
#[derive(Debug)]
pub struct RuleSet {
    name: String,
    /// With none, it only holds definitions for others.
    targets: Vec<Target>,
    namespaced: Option<bool>,
    name_format: Option<String>,
    definitions: BTreeMap<String, Shared>,
    root: Block,
}

#[derive(Clone, Debug)]
struct Target {
    group: String,
    kind: String,
    /// All of them if empty.
    versions: Vec<String>,
    location: Path,
}

/// An entry of `definitions`.
#[derive(Debug)]
struct Shared {
    /// Each with its default, or null if it has to be given.
    parameters: serde_json::Map<String, serde_json::Value>,
    block: Block,
}

/// A fault, and the number of the document that it is in.
pub type Fault = (usize, ReadError);

/// Finds a rule set by name.
type Others<'o, 's> = &'o dyn Fn(&str) -> Option<&'s RuleSet>;

impl RuleSet {
    /// Whether a document of this type is meant for one. [`RuleSet::read`] checks the version.
    pub fn is_type(api_version: &str, kind: &str) -> bool {
        kind == "RuleSet" && api_version.split('/').next() == Some("kcel")
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    /// The caller's number for its document.
    pub fn source(&self) -> usize {
        self.root.source
    }

    /// The group and name of each kind that it applies to.
    pub fn kinds(&self) -> impl Iterator<Item = (&str, &str)> {
        self.targets.iter().map(|target| (target.group.as_str(), target.kind.as_str()))
    }

    /// Has it apply to its kinds, which must be in the catalogue. It may use the definitions of
    /// `others`.
    pub fn add_to(&self, catalogue: &mut Catalogue, others: &[RuleSet]) -> Result<(), Fault> {
        let linked = Arc::new(self.link(&by_name(others), catalogue.release())?);
        for target in &self.targets {
            target.find(catalogue).map_err(|error| (self.source(), error))?;
            catalogue.amend(&target.group, &target.kind, self.amendment(target, linked.clone()));
        }
        Ok(())
    }

    fn amendment(&self, target: &Target, linked: Arc<Block>) -> impl Fn(&mut Definition) + use<> {
        let (target, namespaced, name_format) =
            (target.clone(), self.namespaced, self.name_format.clone());
        move |definition| {
            if linked.is_off {
                return;
            }
            definition.namespaced = namespaced.unwrap_or(definition.namespaced);
            name_format.iter().for_each(|format| definition.name_format.clone_from(format));
            let versions =
                definition.versions.iter_mut().filter(|version| target.has(&version.name));
            versions
                .filter(|_| !linked.is_empty())
                .for_each(|version| version.rule_sets.push(linked.clone()));
        }
    }
}

/// Of two with one name, the later counts.
fn by_name<'s>(sets: &'s [RuleSet]) -> impl Fn(&str) -> Option<&'s RuleSet> {
    |name| sets.iter().rfind(|set| set.name == name)
}

impl Target {
    fn has(&self, version: &str) -> bool {
        self.versions.is_empty() || self.versions.iter().any(|name| name == version)
    }

    fn find<'c>(&self, catalogue: &'c Catalogue) -> Result<&'c Definition, ReadError> {
        let Self { group, kind, versions, location } = self;
        let Some(definition) = catalogue.definition(group, kind) else {
            let message =
                match catalogue.kinds().find(|(_, known)| known.eq_ignore_ascii_case(kind)) {
                    Some((other, known)) => format!(
                        "no kind {kind} in the group {group:?}; there is a {known} in {other:?}"
                    ),
                    None => format!("no kind {kind} in the group {group:?}; load its CRD too"),
                };
            return Err(ReadError::new(location.field("kind"), message));
        };
        let is_known =
            |name: &String| definition.versions.iter().any(|version| version.name == *name);
        match versions.iter().position(|name| !is_known(name)) {
            Some(index) => Err(ReadError::new(
                location.field("versions").index(index),
                format!("{kind} has no version {:?}", versions[index]),
            )),
            None => Ok(definition),
        }
    }
}

/// The end of a message about an unknown name.
fn suggestion<'n>(name: &str, known: impl IntoIterator<Item = &'n str>) -> String {
    kcel_checker::nearest(name, known)
        .map(|near| format!("; did you mean {near:?}?"))
        .unwrap_or_default()
}
