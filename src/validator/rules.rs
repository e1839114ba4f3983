//! The rules that are loaded, and their evaluations.

use std::collections::HashSet;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use kcel_admission::{Policy, Site};
use kcel_status::{Path, RuleInfo};

use super::Validator;
use crate::document::Document;
use crate::location::Location;

/// A rule of a schema, a rule or a keyword check of a rule set, or a validation of a policy.
///
/// Two are equal if they have the same expressions at the same node of the same kind or policy. So
/// a rule stays itself when its file is rearranged, and is one rule in all of a CRD's versions.
///
/// ```
/// # let validator = kcel::Validator::builder().file("crd.yaml", std::fs::read("examples/quickstart/crd.yaml")?).build()?;
/// let rule = &validator.rules()[0];
/// assert_eq!((rule.subject(), rule.node()), ("Scaler", "spec"));
/// assert_eq!(rule.text(), "self.minReplicas <= self.maxReplicas");
/// assert_eq!(rule.message(), "must not be above maxReplicas");
/// assert_eq!(rule.location().unwrap().to_string(), "crd.yaml:44:25");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Rule {
    /// `None` for a policy.
    group: Option<String>,
    subject: String,
    node: String,
    for_each: String,
    text: String,
    message: String,
    /// Its document and its path there; `None` for a built-in rule.
    written: Option<(Arc<Document>, Path)>,
}

impl Rule {
    /// The kind, or the name of the policy.
    pub fn subject(&self) -> &str {
        &self.subject
    }

    /// Its node in the schema, such as `spec.rules[*]`; empty for the whole object.
    pub fn node(&self) -> &str {
        &self.node
    }

    /// The expression that decides it.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// Its `message`, which may be empty.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// Where the expression is written, unless it is built in.
    pub fn location(&self) -> Option<Location> {
        self.written.as_ref().map(|(document, path)| document.locate(&path.to_string()))
    }

    fn identity(&self) -> impl Eq + Hash {
        (&self.group, &self.subject, &self.node, &self.for_each, &self.text)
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

/// How a [`RuleRun`] ended.
///
/// ```
/// use kcel::{Request, RuleOutcome, Scratch};
///
/// # let validator = kcel::Validator::builder().file("crd.yaml", std::fs::read("examples/quickstart/crd.yaml")?).build()?;
/// let json = r#"{"apiVersion": "example.com/v1", "kind": "Scaler", "metadata": {"name": "a"},
///     "spec": {"target": "shop", "maxReplicas": 3, "cooldown": "1s"}}"#;
/// let verdict = validator.validate_with(&mut Scratch::new(), json, &Request::new().record_runs(true));
/// assert!(verdict.runs().iter().map(|run| run.outcome()).eq([RuleOutcome::Passed, RuleOutcome::Failed]));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum RuleOutcome {
    /// The rule holds.
    Passed,
    /// It does not, whether that denied the request or only warned.
    Failed,
    /// It ended in an error, or a limit stopped it.
    Error,
}

/// One evaluation of one [`Rule`].
///
/// ```
/// use kcel::{Request, RuleOutcome, Scratch};
///
/// # let validator = kcel::Validator::builder().file("crd.yaml", std::fs::read("examples/quickstart/crd.yaml")?).build()?;
/// let json = r#"{"apiVersion": "example.com/v1", "kind": "Scaler", "metadata": {"name": "a"},
///     "spec": {"target": "shop", "maxReplicas": 0}}"#;
/// let verdict = validator.validate_with(&mut Scratch::new(), json, &Request::new().record_runs(true));
/// let run = &verdict.runs()[0];
/// assert_eq!((run.rule(), run.field()), (&validator.rules()[0], "spec"));
/// assert_eq!((run.outcome(), run.cost()), (RuleOutcome::Failed, 5));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct RuleRun {
    rule: Rule,
    field: String,
    outcome: kcel_status::RuleOutcome,
    cost: u64,
}

impl RuleRun {
    /// The rule that was evaluated.
    pub fn rule(&self) -> &Rule {
        &self.rule
    }

    /// The place that was `self`, such as `spec.rules[0]`; empty for the whole object.
    pub fn field(&self) -> &str {
        &self.field
    }

    /// How it ended.
    pub fn outcome(&self) -> RuleOutcome {
        match self.outcome {
            kcel_status::RuleOutcome::Passed => RuleOutcome::Passed,
            kcel_status::RuleOutcome::Failed => RuleOutcome::Failed,
            kcel_status::RuleOutcome::Error => RuleOutcome::Error,
        }
    }

    /// What its expressions cost, with the variables that it was the first to read.
    pub fn cost(&self) -> u64 {
        self.cost
    }
}

impl Validator {
    /// Every distinct rule of the documents that were loaded: those of kinds, parents first, and
    /// then those of policies. A [lazy](crate::ValidatorBuilder::lazy) validator compiles them now.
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
            policy.validations().map(|(site, message)| self.policy_rule(policy, site, message))
        }));
        let mut seen = HashSet::new();
        rules.retain(|rule| rule.written.is_some() && seen.insert(rule.clone()));
        rules
    }

    /// Those of one version of a kind, at the nodes that are wanted.
    pub(super) fn rules_of(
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

    fn schema_rule(&self, info: &RuleInfo, node: &str, schema: &kcel_rules::Validator) -> Rule {
        Rule {
            group: Some(schema.definition().group.clone()),
            subject: schema.definition().kind.clone(),
            node: node.to_owned(),
            for_each: info.for_each.clone(),
            text: info.text.clone(),
            message: info.message.clone(),
            written: self.sources.get(info.source).cloned().zip(Some(info.location.clone())),
        }
    }

    fn policy_rule(&self, policy: &Policy, site: Site, message: &str) -> Rule {
        Rule {
            group: None,
            subject: policy.name().to_owned(),
            node: String::new(),
            for_each: String::new(),
            text: site.expression,
            message: message.to_owned(),
            written: self.sources.get(site.source).cloned().zip(Some(site.path)),
        }
    }

    #[cold]
    pub(super) fn schema_run(
        &self,
        run: &kcel_status::RuleRun,
        schema: &kcel_rules::Validator,
    ) -> Option<RuleRun> {
        let rule = self.schema_rule(&run.site.rule, &run.node, schema);
        let field = if run.site.at.is_root() { String::new() } else { run.site.at.to_string() };
        Some(RuleRun { rule, field, outcome: run.outcome, cost: run.cost })
    }

    #[cold]
    pub(super) fn policy_run(&self, run: &kcel_admission::Run) -> Option<RuleRun> {
        let policy = self.policies.iter().find(|policy| policy.source() == run.site.source)?;
        let (site, message) = policy.validations().find(|(site, _)| site.path == run.site.path)?;
        let rule = self.policy_rule(policy, site, message);
        Some(RuleRun { rule, field: String::new(), outcome: run.outcome, cost: run.cost })
    }
}
