//! The rule sets that give Kubernetes' own validation of some kinds. A file is read only when an
//! object of a kind that it mentions comes.

use std::sync::{Arc, OnceLock};

use kcel_value::Release;

use super::RuleSet;
use crate::definition::Definition;

const FILES: [&str; 9] = [
    include_str!("../../rules/names.yaml"),
    include_str!("../../rules/core.yaml"),
    include_str!("../../rules/persistent-volume.yaml"),
    include_str!("../../rules/persistent-volume-updates.yaml"),
    include_str!("../../rules/pod.yaml"),
    include_str!("../../rules/pod-containers.yaml"),
    include_str!("../../rules/pod-environment.yaml"),
    include_str!("../../rules/pod-resources.yaml"),
    include_str!("../../rules/pod-volumes.yaml"),
];

/// The rule sets of the files that have this text.
fn mentioning(text: &str) -> impl Iterator<Item = &'static RuleSet> {
    static READ: [OnceLock<Vec<RuleSet>>; FILES.len()] = [const { OnceLock::new() }; FILES.len()];
    let read = |file: &str| {
        let documents = kcel_document::documents(file.as_bytes()).flatten();
        let trees =
            documents.filter_map(|document| kcel_document::json::parse_serde(document.json()).ok());
        trees.filter_map(|json| RuleSet::read(&json, Definition::BUILT_IN).ok()).collect()
    };
    let files = FILES.iter().zip(&READ).filter(move |(file, _)| file.contains(text));
    files.flat_map(move |(file, sets)| sets.get_or_init(|| read(file)))
}

pub(crate) fn apply_built_in(definition: &mut Definition, release: Release) {
    let named = |name: &str| mentioning(&format!("{{name: {name}}}")).find(|set| set.name == name);
    for set in mentioning(&format!("kind: {}}}", definition.kind)) {
        let is_wanted = |target: &&super::Target| {
            target.group == definition.group && target.kind == definition.kind
        };
        let Some(target) = set.targets.iter().find(is_wanted) else { continue };
        if let Ok(linked) = set.link(&named, release) {
            set.amendment(target, Arc::new(linked))(definition);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Catalogue, OpenApi};

    #[test]
    fn every_rule_set_is_read_found_and_compiled_in_every_release() {
        let sets: Vec<_> = mentioning("").collect();
        assert_eq!(sets.len(), FILES.concat().matches("kind: RuleSet").count());
        for release in Release::supported() {
            let mut catalogue = Catalogue::new(release);
            catalogue.add_built_in(OpenApi::default(), true);
            for set in &sets {
                let linked = set
                    .link(&|name| sets.iter().copied().find(|set| set.name == name), release)
                    .unwrap();
                for target in &set.targets {
                    let definition = target.find(&catalogue).unwrap();
                    let version = &definition.versions[0];
                    assert!(
                        linked.is_empty() || version.rule_sets.iter().any(|root| **root == linked),
                        "{}",
                        set.name
                    );
                    assert!(
                        linked.is_off
                            || set
                                .name_format
                                .as_ref()
                                .is_none_or(|format| *format == definition.name_format)
                    );
                    if !linked.is_empty() {
                        let validator =
                            catalogue.find(&definition.api_version(version), &target.kind).unwrap();
                        assert!(
                            validator.problems().is_empty(),
                            "{release}: {:?}",
                            validator.problems()
                        );
                    }
                }
            }
        }
    }
}
