//! Rule sets: checks and defaults that are attached to a kind without editing its schema.
//!
//! A document is [read](RuleSet::read) into a tree of blocks, linked to the definitions that it uses,
//! and attached to each version of its targets. Each rule set has variables of its own.

mod json_node;
mod keys;
mod keywords;
mod link;
mod read;
mod schema;
mod targets;
mod variables;

use std::collections::BTreeMap;
use std::sync::Arc;

use kcel_openapi::ReadError;
use kcel_status::Path;
use kcel_value::Release;

use kcel_blocks::paths;

use crate::block::{Block, NamedBlock};
use crate::catalogue::Catalogue;
use crate::definition::Definition;
pub use schema::rule_set_schema;
pub use targets::Attachment;

/// A `kcel/v1` `RuleSet`.
#[derive(Debug)]
pub struct RuleSet {
    name: String,
    /// With none, it only holds definitions for others.
    targets: Vec<Target>,
    namespaced: Option<bool>,
    name_format: Option<String>,
    deprecation_warning: Option<String>,
    creates_status: bool,
    subresources: Vec<(kcel_status::Subresource, Vec<String>)>,
    definitions: BTreeMap<String, Arc<NamedBlock>>,
    root: Arc<Block>,
}

#[derive(Debug)]
struct Target {
    name: TargetName,
    location: Path,
}

#[derive(Debug)]
enum TargetName {
    /// With no versions, all of them.
    Kind { group: String, kind: String, versions: Vec<String> },
    /// A named type, wherever it occurs.
    Type(String),
}

/// A fault, and the number of the document that it is in.
pub type Fault = (usize, ReadError);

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

    pub fn root(&self) -> &Arc<Block> {
        &self.root
    }

    pub fn namespaced(&self) -> Option<bool> {
        self.namespaced
    }

    pub fn name_format(&self) -> Option<&str> {
        self.name_format.as_deref()
    }

    pub fn deprecation_warning(&self) -> Option<&str> {
        self.deprecation_warning.as_deref()
    }

    pub fn has_targets(&self) -> bool {
        !self.targets.is_empty()
    }

    pub fn definitions(&self) -> &BTreeMap<String, Arc<NamedBlock>> {
        &self.definitions
    }

    /// Has it apply to its targets, which must be in the catalogue, and gives the group and name of
    /// each kind that this concerns. It may use the definitions of `others`.
    pub fn add_to(
        &self,
        catalogue: &mut Catalogue,
        others: &[RuleSet],
    ) -> Result<Vec<(String, String)>, Fault> {
        self.link(&self.root, catalogue, others)?;
        let attachments = self.attachments(catalogue).into_iter().collect::<Result<Vec<_>, _>>();
        let (release, stands_in) = (catalogue.release(), catalogue.lacks_built_in_rules);
        let mut kinds = Vec::new();
        for attachment in attachments.map_err(|error| (self.source(), error))? {
            let (kind, change) = (
                (attachment.group.clone(), attachment.kind.clone()),
                self.amendment(release, stands_in),
            );
            catalogue.amend(&kind.0, &kind.1, move |definition| {
                change(definition, &attachment.version, &attachment.block)
            });
            kinds.push(kind);
        }
        kinds.dedup();
        Ok(kinds)
    }

    /// Has a built-in rule set apply to one of its kinds.
    pub fn add_built_in(&self, definition: &mut Definition, release: Release) {
        let change = self.amendment(release, true);
        let versions: Vec<_> =
            definition.versions.iter().map(|version| version.name.clone()).collect();
        for version in versions {
            if self.targets.iter().any(|target| target.name.covers(definition, &version)) {
                change(definition, &version, &self.root);
            }
        }
    }

    /// With `stands_in`, the blocks are a built-in kind's own validation.
    fn amendment(
        &self,
        release: Release,
        stands_in: bool,
    ) -> impl Fn(&mut Definition, &str, &Arc<Block>) + use<> {
        let (namespaced, name_format) = (self.namespaced, self.name_format.clone());
        let (warning, creates_status) = (self.deprecation_warning.clone(), self.creates_status);
        let subresources = self.subresources.clone();
        let (applies, has_blocks) = (self.root.is_for(release), !self.root.is_empty());
        move |definition, version, block| {
            if !applies {
                return;
            }
            definition.namespaced = namespaced.unwrap_or(definition.namespaced);
            name_format.iter().for_each(|format| definition.name_format.clone_from(format));
            let is_native = stands_in && definition.is_native();
            for version in definition.versions.iter_mut().filter(|one| one.name == version) {
                version.creates_status |= creates_status && is_native;
                version.subresources.extend(subresources.iter().filter(|_| is_native).cloned());
                if warning.is_some() {
                    (version.deprecated, version.deprecation_warning) = (true, warning.clone());
                }
                let list =
                    if is_native { &mut version.native_rules } else { &mut version.rule_sets };
                list.extend(has_blocks.then(|| block.clone()));
            }
        }
    }
}
