//! The rules that are loaded, and their evaluations.

use bytemuck::TransparentWrapper;

use super::Validator;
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
#[derive(Clone, Debug, PartialEq, Eq, Hash, TransparentWrapper)]
#[repr(transparent)]
pub struct Rule(pub(crate) kcel_pipeline::Rule);

impl Rule {
    /// The kind, or the name of the policy.
    pub fn subject(&self) -> &str {
        &self.0.subject
    }

    /// Its node in the schema, such as `spec.rules[*]`; empty for the whole object.
    pub fn node(&self) -> &str {
        &self.0.node
    }

    /// The expression that decides it.
    pub fn text(&self) -> &str {
        &self.0.info.text
    }

    /// Its `message`, which may be empty.
    pub fn message(&self) -> &str {
        &self.0.info.message
    }

    /// Where the expression is written, unless it is built in.
    pub fn location(&self) -> Option<Location> {
        self.0.location().map(Location)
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
#[derive(Clone, Debug, TransparentWrapper)]
#[repr(transparent)]
pub struct RuleRun(pub(crate) kcel_pipeline::RuleRun);

impl RuleRun {
    /// The rule that was evaluated.
    pub fn rule(&self) -> &Rule {
        Rule::wrap_ref(&self.0.rule)
    }

    /// The place that was `self`, such as `spec.rules[0]`; empty for the whole object.
    pub fn field(&self) -> &str {
        &self.0.field
    }

    /// How it ended.
    pub fn outcome(&self) -> RuleOutcome {
        match self.0.outcome {
            kcel_status::RuleOutcome::Passed => RuleOutcome::Passed,
            kcel_status::RuleOutcome::Failed => RuleOutcome::Failed,
            kcel_status::RuleOutcome::Error => RuleOutcome::Error,
        }
    }

    /// What its expressions cost, with the variables that it was the first to read.
    pub fn cost(&self) -> u64 {
        self.0.cost
    }
}

impl Validator {
    /// Every distinct rule of the documents that were loaded: those of kinds, parents first, and
    /// then those of policies. A [lazy](crate::ValidatorBuilder::lazy) validator compiles them now.
    pub fn rules(&self) -> Vec<Rule> {
        self.0.rules().into_iter().map(Rule).collect()
    }
}
