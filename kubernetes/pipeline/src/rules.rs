//! The rules that are loaded, and their evaluations.

use std::collections::HashSet;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use kcel_document::Location;
use kcel_status::{RuleInfo, RuleOutcome};

use crate::document::Document;
use crate::validator::Validator;

/// A rule of a schema, a rule or a keyword check of a rule set, or a validation of a policy.
#[derive(Clone, Debug)]
pub struct Rule {
    /// `None` for a policy.
    group: Option<String>,
    /// The kind, or the name of the policy.
    pub subject: String,
    /// Such as `spec.rules[*]`; empty for the whole object.
    pub node: String,
    pub info: Arc<RuleInfo>,
    /// `None` for a built-in rule.
    document: Option<Arc<Document>>,
}

impl Rule {
    /// Where the expression is written, unless it is built in.
    pub fn location(&self) -> Option<Location> {
        Some(self.document.as_ref()?.locate(&self.info.location.to_string()))
    }

    fn identity(&self) -> impl Eq + Hash {
        (&self.group, &self.subject, &self.node, &self.info.for_each, &self.info.text)
    }
}

impl PartialEq for Rule {
    fn eq(&self, other: &Self) -> bool {
        self.identity() == other.identity()
    }
}

impl Eq for Rule {}

impl Hash for Rule {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.identity().hash(state);
    }
}

/// One evaluation of one [`Rule`].
#[derive(Clone, Debug)]
pub struct RuleRun {
    pub rule: Rule,
    /// The place that was `self`; empty for the whole object.
    pub field: String,
    pub outcome: RuleOutcome,
    pub cost: u64,
}

impl Validator {
    /// Every distinct rule of the documents that were loaded: those of kinds, parents first, and
    /// then those of policies. A lazy validator compiles them now.
    #[expect(
        clippy::mutable_key_type,
        reason = "a rule's hash does not read its document's caches"
    )]
    pub fn rules(&self) -> Vec<Rule> {
        let mut rules = Vec::new();
        for (api_version, kind) in self.kinds() {
            let Ok(schema) = self.catalogue.find(&api_version, &kind) else { continue };
            rules.extend(self.rules_of(schema, |_| true));
        }
        rules.extend(self.policies.iter().flat_map(|policy| {
            policy.validations().map(|info| self.rule(&info, None, policy.name(), ""))
        }));
        let mut seen = HashSet::new();
        rules.retain(|rule| rule.document.is_some() && seen.insert(rule.clone()));
        rules
    }

    /// Those of one version of a kind, at the nodes that are wanted.
    pub fn rules_of(
        &self,
        schema: &kcel_rules::Validator,
        is_wanted: impl Fn(&str) -> bool,
    ) -> Vec<Rule> {
        let mut rules = Vec::new();
        schema.survey(&mut |visit| {
            let checks = visit.checks.iter().filter(|_| is_wanted(visit.at));
            rules.extend(checks.map(|info| self.schema_rule(info, visit.at, schema)));
        });
        rules
    }

    /// `kind` is the one whose schema judged the request.
    pub(crate) fn run(
        &self,
        run: &kcel_status::RuleRun,
        kind: Option<&kcel_rules::Validator>,
    ) -> Option<RuleRun> {
        let (info, at) = (&run.site.rule, &run.site.at);
        let rule = match self.policies.iter().find(|policy| policy.source() == info.source) {
            Some(policy) => self.rule(info, None, policy.name(), ""),
            None => self.schema_rule(info, &run.node, kind?),
        };
        let field = if at.is_root() { String::new() } else { at.to_string() };
        Some(RuleRun { rule, field, outcome: run.outcome, cost: run.cost })
    }

    fn schema_rule(&self, info: &Arc<RuleInfo>, node: &str, kind: &kcel_rules::Validator) -> Rule {
        self.rule(info, Some(&kind.definition().group), &kind.definition().kind, node)
    }

    fn rule(&self, info: &Arc<RuleInfo>, group: Option<&str>, subject: &str, node: &str) -> Rule {
        Rule {
            group: group.map(str::to_owned),
            subject: subject.to_owned(),
            node: node.to_owned(),
            info: info.clone(),
            document: self.sources.get(info.source).cloned(),
        }
    }
}
