//! Which requests a policy or a binding applies to.

use std::collections::HashSet;

use kcel_libs::names;
use kcel_status::{Cause, Path, Shown};
use serde::Deserialize;

use crate::attributes::{Attributes, Qualified};
use crate::problem::Problems;
use crate::selector::Selector;

/// A policy's `matchConstraints`, or a binding's `matchResources`.
#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Criteria {
    pub namespace_selector: Selector,
    pub object_selector: Selector,
    pub resource_rules: Vec<Rule>,
    exclude_resource_rules: Vec<Rule>,
    match_policy: Option<String>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Rule {
    pub api_groups: Vec<String>,
    pub api_versions: Vec<String>,
    pub resources: Vec<String>,
    resource_names: Vec<String>,
    operations: Vec<String>,
    scope: Option<String>,
}

impl Criteria {
    /// The resource by which the rules match: the one requested, or another version of it.
    #[inline]
    pub fn matching_resource<'a>(&self, request: &Attributes<'a>) -> Option<Qualified<'a>> {
        let excluded = &self.exclude_resource_rules;
        if !excluded.is_empty() && self.find(excluded, request).is_some() {
            return None;
        }
        match self.resource_rules.as_slice() {
            [] => Some(request.resource),
            rules => self.find(rules, request),
        }
    }

    fn find<'a>(&self, rules: &[Rule], request: &Attributes<'a>) -> Option<Qualified<'a>> {
        if rules.iter().any(|rule| rule.matches(request.resource, request)) {
            return Some(request.resource);
        }
        if self.match_policy.as_deref() == Some("Exact") {
            return None;
        }
        rules.iter().find_map(|rule| request.equivalents().find(|&one| rule.matches(one, request)))
    }

    /// Whether a rule that matches has the request's group or resource, and not only `*` for both.
    pub fn names(&self, request: &Attributes<'_>) -> bool {
        let Qualified { group, name, .. } = request.resource;
        self.resource_rules.iter().filter(|rule| rule.matches(request.resource, request)).any(
            |rule| {
                rule.api_groups.iter().any(|one| one == group)
                    || rule.resources.iter().any(|one| split(one).0 == name)
            },
        )
    }

    /// Both lists of rules, with the names of their fields.
    pub fn lists(&self) -> [(&'static str, &[Rule]); 2] {
        [
            ("resourceRules", &self.resource_rules),
            ("excludeResourceRules", &self.exclude_resource_rules),
        ]
    }

    /// The resources that the rules name, without their subresources. One may be `*`.
    pub fn resources(&self) -> impl Iterator<Item = &str> {
        self.resource_rules.iter().flat_map(|rule| &rule.resources).map(|name| split(name).0)
    }

    pub fn check(&self, path: &Path, problems: &mut Problems) {
        let match_policy = self.match_policy.as_deref();
        problems.one_of(path.field("matchPolicy"), match_policy, &["Equivalent", "Exact"]);
        self.namespace_selector.check(&path.field("namespaceSelector"), problems);
        self.object_selector.check(&path.field("objectSelector"), problems);
        for (field, rules) in self.lists() {
            for (index, rule) in rules.iter().enumerate() {
                rule.check(&path.field(field).index(index), problems);
            }
        }
    }

    /// A delete has no object to mutate.
    pub fn check_mutable(&self, path: &Path, problems: &mut Problems) {
        for operation in self.resource_rules.iter().flat_map(|rule| &rule.operations) {
            let at = path.field("resourceRules").field("operations");
            problems.one_of(at, Some(operation), &["*", "CONNECT", "CREATE", "UPDATE"]);
        }
    }
}

impl Rule {
    fn matches(&self, resource: Qualified<'_>, request: &Attributes<'_>) -> bool {
        let covers = |pattern: &str, name: &str| pattern == name || pattern == "*";
        let lists = |patterns: &[String], name| patterns.iter().any(|one| covers(one, name));
        let is_resource = |pattern: &String| match pattern
            .strip_prefix('*')
            .or_else(|| pattern.strip_prefix(resource.name))
        {
            Some("") => request.subresource.is_empty(),
            rest => rest
                .and_then(|it| it.strip_prefix('/'))
                .is_some_and(|sub| covers(sub, request.subresource)),
        };
        lists(&self.api_groups, resource.group)
            && self.resources.iter().any(is_resource)
            && lists(&self.api_versions, resource.version)
            && lists(&self.operations, request.operation.as_str())
            && match self.scope.as_deref() {
                Some("Namespaced") => request.is_namespaced(),
                Some("Cluster") => !request.is_namespaced(),
                _ => true,
            }
            && (self.resource_names.is_empty()
                || self.resource_names.iter().any(|name| name == request.name))
    }

    fn check(&self, path: &Path, problems: &mut Problems) {
        let mut seen = HashSet::new();
        for (index, name) in self.resource_names.iter().enumerate() {
            let at = path.field("resourceNames").index(index);
            problems.name(&at, name, names::path_segment_name);
            problems.unique(at, name, &mut seen);
        }
        check_list(path.field("operations"), &self.operations, "operations", problems);
        for (index, operation) in self.operations.iter().enumerate() {
            let supported = ["*", "CONNECT", "CREATE", "DELETE", "UPDATE"];
            problems.one_of(path.field("operations").index(index), Some(operation), &supported);
        }
        check_list(path.field("apiGroups"), &self.api_groups, "API groups", problems);
        check_list(path.field("apiVersions"), &self.api_versions, "API versions", problems);
        for (index, version) in self.api_versions.iter().enumerate() {
            problems.require(path.field("apiVersions").index(index), !version.is_empty(), "");
        }
        check_resources(&path.field("resources"), &self.resources, problems);
        let scopes = ["*", "Cluster", "Namespaced"];
        problems.one_of(path.field("scope"), self.scope.as_deref(), &scopes);
    }
}

pub(crate) fn split(resource: &str) -> (&str, &str) {
    resource.split_once('/').unwrap_or((resource, ""))
}

fn check_list(path: Path, list: &[String], what: &str, problems: &mut Problems) {
    problems.require(path.clone(), !list.is_empty(), "");
    if list.len() > 1 && list.iter().any(|one| one == "*") {
        let detail = format!("if '*' is present, must not specify other {what}");
        problems.add(Cause::invalid(path, Shown::texts(list, problems.release), detail));
    }
}

fn check_resources(path: &Path, resources: &[String], problems: &mut Problems) {
    problems.require(path.clone(), !resources.is_empty(), "");
    let mut earlier = HashSet::new();
    for (index, resource) in resources.iter().enumerate() {
        problems.require(path.index(index), !resource.is_empty(), "");
        let Some((main, sub)) = resource.split_once('/') else { continue };
        for wider in [(main, "*"), ("*", sub)].iter().filter(|&wider| earlier.contains(wider)) {
            let (main, sub) = wider;
            let detail = format!("if '{main}/{sub}' is present, must not specify {resource}");
            problems.add(Cause::invalid(path.index(index), resource.as_str(), detail));
        }
        earlier.insert((main, sub));
    }
    let has = |wanted| resources.iter().any(|resource| resource == wanted);
    if resources.len() > 1 && has("*/*") {
        let detail = "if '*/*' is present, must not specify other resources";
        problems.add(Cause::invalid(path.clone(), resources, detail));
    }
    // `validateResources` remembers only the last plain resource, so `[pods, '*']` passes.
    let last_plain = resources.iter().rfind(|one| !one.is_empty() && !one.contains('/'));
    if has("*") && last_plain.is_some_and(|last| last != "*") {
        let detail = "if '*' is present, must not specify other resources without subresources";
        problems.add(Cause::invalid(
            path.clone(),
            Shown::texts(resources, problems.release),
            detail,
        ));
    }
}
