//! The resources of known kinds, and advice on rules that name another.

use std::collections::{BTreeMap, BTreeSet};

use kcel_rules::Catalogue;
use kcel_status::{Finding, Mark, Path};

use crate::matching::{Criteria, Rule, split};
use crate::{Binding, Policy};

/// The resources of each group that has a known kind.
pub struct Resources<'c> {
    catalogue: &'c Catalogue,
    by_group: BTreeMap<&'c str, BTreeSet<String>>,
}

impl<'c> Resources<'c> {
    /// Those of built-in kinds are guessed, since looking one up would load its whole schema.
    pub fn of(catalogue: &'c Catalogue) -> Self {
        let given: BTreeMap<_, _> = catalogue
            .given_names()
            .filter(|[.., plural]| !plural.is_empty())
            .map(|[group, kind, plural]| ((group, kind), plural))
            .collect();
        let mut by_group: BTreeMap<_, BTreeSet<_>> = BTreeMap::new();
        for (group, kind) in catalogue.kinds() {
            let plural = given.get(&(group, kind)).map(|&plural| plural.to_owned());
            by_group.entry(group).or_default().insert(plural.unwrap_or_else(|| guess_plural(kind)));
        }
        Self { catalogue, by_group }
    }

    pub fn unknown_in_policy(&self, policy: &Policy) -> Vec<Finding> {
        self.unknown_in(&policy.constraints, "matchConstraints")
    }

    pub fn unknown_in_binding(&self, binding: &Binding) -> Vec<Finding> {
        self.unknown_in(&binding.spec.match_resources, "matchResources")
    }

    fn unknown_in(&self, criteria: &Criteria, field: &str) -> Vec<Finding> {
        let mut unknown = Vec::new();
        for (list, rules) in criteria.lists() {
            for (index, rule) in rules.iter().enumerate() {
                let path = Path::of(&["spec", field, list]).index(index).field("resources");
                let names = rule.resources.iter().map(|name| split(name).0).enumerate();
                unknown.extend(
                    names
                        .filter(|(_, name)| self.lacks(rule, name))
                        .map(|(index, name)| self.describe(rule, name, path.index(index))),
                );
            }
        }
        unknown
    }

    /// An unknown group may have any resource, and so may `*`.
    fn lacks(&self, rule: &Rule, resource: &str) -> bool {
        let seems_to_lack = |group: &String| {
            self.by_group.get(group.as_str()).is_some_and(|known| !known.contains(resource))
        };
        let has_it = |(group, kind): (&str, &str)| {
            rule.api_groups.iter().any(|one| one == group)
                && self.catalogue.definition(group, kind).is_some_and(|one| one.plural == resource)
        };
        resource != "*"
            && rule.api_groups.iter().all(seems_to_lack)
            && !self.catalogue.kinds().any(has_it)
    }

    fn describe(&self, rule: &Rule, resource: &str, path: Path) -> Finding {
        let in_groups = rule.api_groups.iter().filter_map(|group| self.by_group.get(&**group));
        let (mut known, plural) = (in_groups.flatten().map(String::as_str), guess_plural(resource));
        let near = kcel_checker::nearest(resource, known.clone());
        let near = known.find(|name| *name == plural).or(near);
        let elsewhere = self.by_group.iter().find(|(_, known)| known.contains(resource));
        let help = elsewhere.map(|(group, _)| format!("`{resource}` is in the group {group:?}"));
        let groups: Vec<_> = rule.api_groups.iter().map(|group| format!("{group:?}")).collect();
        let text = format!("`{resource}` matches no resource known in {}", groups.join(" or "));
        let help = help.or(near.map(|near| format!("did you mean `{near}`?")));
        help.into_iter()
            .fold(Finding::new("unknown-resource", Mark::Value(path), text), Finding::with_help)
    }
}

/// The likely resource of a kind.
pub fn guess_plural(kind: &str) -> String {
    let singular = kind.to_lowercase();
    match singular.strip_suffix('y') {
        Some(stem) if !stem.ends_with(['a', 'e', 'o', 'u']) => format!("{stem}ies"),
        _ if singular.ends_with("endpoints") => singular,
        _ if singular.ends_with('s') => singular + "es",
        _ => singular + "s",
    }
}
