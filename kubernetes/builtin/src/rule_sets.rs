//! The rule sets that give Kubernetes' own validation. Each part is read when an object first needs it.

use std::sync::{Arc, OnceLock};

use kcel_rules::block::{BuiltIn, NamedBlock};
use kcel_rules::{Block, Definition, RuleSet};
use kcel_value::Release;
use serde_json::Value as Json;

use crate::embedded::{KINDS, type_names};

include!(concat!(env!("OUT_DIR"), "/index.rs"));

/// The kinds that need no rule set: the server has no checks for them, or lint makes those.
const UNCHECKED: [&str; 3] = ["ComponentStatus", "CustomResourceDefinition", "SelfSubjectReview"];

fn parse(text: &str) -> Result<Json, String> {
    serde_json::from_str(text).map_err(|error| error.to_string())
}

#[derive(Debug)]
pub(crate) struct Index;

impl BuiltIn for Index {
    fn definition(&self, name: &str) -> Result<Arc<NamedBlock>, String> {
        definition(name)
    }

    fn keys(&self, name: &str) -> Option<[&'static [&'static str]; 2]> {
        let position = DEFINITIONS.binary_search_by_key(&name, |(name, _)| name).ok()?;
        Some(KEYS[position])
    }

    fn has_kind(&self, group: &str, kind: &str, version: Option<&str>) -> bool {
        let mut rows = KINDS.iter().filter(|row| (row.kind, row.group) == (kind, group));
        rows.any(|row| row.is_served() && version.is_none_or(|version| version == row.version))
    }

    fn has_type(&self, name: &str) -> bool {
        let name = format!(".{name}");
        type_names().any(|known| known.ends_with(&name) || known == &name[1..])
    }
}

fn definition(full_name: &str) -> Result<Arc<NamedBlock>, String> {
    type Read = OnceLock<Result<Arc<NamedBlock>, String>>;
    static READ: [Read; DEFINITIONS.len()] = [const { OnceLock::new() }; DEFINITIONS.len()];
    let (set, name) = full_name.split_once('/').unwrap_or_default();
    let Ok(position) = DEFINITIONS.binary_search_by_key(&full_name, |(name, _)| name) else {
        let known =
            DEFINITIONS.iter().filter_map(|(known, _)| known.strip_prefix(set)?.strip_prefix('/'));
        return Err(match known.collect::<Vec<_>>() {
            known if known.is_empty() => format!("no rule set named {set:?} is loaded"),
            known => format!("{set:?} has no definition {name:?}; it has {}", known.join(", ")),
        });
    };
    let read = || {
        let json = parse(DEFINITIONS[position].1)?;
        RuleSet::read_built_in_definition(set, name, &json, &Index)
            .map_err(|error| error.to_string())
    };
    READ[position].get_or_init(read).clone()
}

/// A rule set that cannot be read refuses every object of its kinds.
pub(crate) fn add_to(kind: &mut Definition, release: Release) {
    for &(group, name, is_plugin, text) in TARGETS {
        if group != kind.group || name != kind.kind {
            continue;
        }
        match parse(text).and_then(|json| {
            RuleSet::read_built_in(&json, &Index).map_err(|error| error.to_string())
        }) {
            Ok(set) if is_plugin => kind
                .versions
                .iter_mut()
                .for_each(|version| version.plugin_rules.push(set.root().clone())),
            Ok(set) => set.add_built_in(kind, release),
            Err(message) => {
                let refusal = Block::unusable(message);
                kind.versions
                    .iter_mut()
                    .for_each(|version| version.native_rules.push(refusal.clone()));
            }
        }
    }
    let is_checked = kind.is_native() && !UNCHECKED.contains(&kind.kind.as_str());
    for version in &mut kind.versions {
        version.lacks_native_rules = is_checked && version.native_rules.is_empty();
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use kcel_rules::Catalogue;

    use super::*;
    use crate::OpenApi;

    #[test]
    fn every_rule_set_compiles_in_every_release() {
        let kinds: BTreeSet<_> = TARGETS.iter().map(|&(group, kind, ..)| (group, kind)).collect();
        for release in Release::supported() {
            let mut catalogue = Catalogue::new(release);
            crate::add_to(&mut catalogue, OpenApi::default(), true);
            for &(group, kind) in &kinds {
                let Some(definition) = catalogue.definition(group, kind) else {
                    assert!(release < Release::LATEST, "no release has {kind}");
                    continue;
                };
                for version in &definition.versions {
                    let validator = catalogue.find(&definition.api_version(version), kind).unwrap();
                    let problems = validator.built_in_problems();
                    let said =
                        problems.iter().map(|it| format!("{}: {}", it.path(), it.error.detail));
                    assert_eq!(said.collect::<Vec<_>>(), [""; 0], "{kind} in {release}");
                }
            }
        }
    }

    #[test]
    fn every_definition_is_used_and_leaves_the_schemas_keywords_alone() {
        fn visit(block: &Block, in_definition: bool, used: &mut BTreeSet<String>) {
            assert!(!in_definition || block.published.is_empty(), "{}", block.location);
            used.extend(block.used.iter().map(|one| one.name.clone()));
            block.parts.iter().for_each(|part| visit(part, in_definition, used));
        }
        let mut used = BTreeSet::new();
        for (.., text) in TARGETS {
            visit(
                RuleSet::read_built_in(&parse(text).unwrap(), &Index).unwrap().root(),
                false,
                &mut used,
            );
        }
        DEFINITIONS
            .iter()
            .for_each(|(name, _)| visit(&definition(name).unwrap().block, true, &mut used));
        assert_eq!(used, DEFINITIONS.iter().map(|(name, _)| name.to_string()).collect());
    }
}
