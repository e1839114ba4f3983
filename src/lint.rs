//! Whether the server would accept a document that holds rules.

use bytemuck::TransparentWrapper;
use kcel_lint as lint;

use crate::release::Release;
use crate::request::Strictness;
use crate::validator::Validator;
use crate::verdict::{Note, Verdict};

impl Validator {
    /// Judges the creation of a CRD, a policy or a binding as the server would, and gives advice on
    /// what it lets through. A rule set is compiled against its targets. Any other document is
    /// [skipped](Verdict::is_skipped).
    ///
    /// ```
    /// use kcel::{Document, Validator};
    ///
    /// let yaml = "
    /// apiVersion: apiextensions.k8s.io/v1
    /// kind: CustomResourceDefinition
    /// metadata: {name: notes.example.com}
    /// spec:
    ///   group: example.com
    ///   names: {kind: Note, plural: notes}
    ///   scope: Cluster
    ///   versions:
    ///   - name: v1
    ///     served: true
    ///     storage: true
    ///     schema:
    ///       openAPIV3Schema:
    ///         type: object
    ///         x-kubernetes-validations: [{rule: self.txet != ''}]
    /// ";
    /// let crd = Document::read("crd.yaml", yaml.as_bytes()).next().unwrap()?;
    /// let lint = Validator::builder().build()?.lint(crd.json());
    ///
    /// let problems = lint.verdict().diagnostics(&crd);
    /// assert_eq!(problems[0].location().unwrap().line(), 16);
    /// assert!(problems[0].message().contains("undefined field 'txet'"));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn lint(&self, json: &str) -> Lint {
        self.lint_with(json, &LintOptions::new())
    }

    /// As [`lint`](Self::lint), with options. [`LintOptions`] has an example.
    pub fn lint_with(&self, json: &str, options: &LintOptions) -> Lint {
        Lint(self.0.lint(json, None, options.unknown_fields.inner()))
    }

    /// As [`lint_with`](Self::lint_with), for an update of the CRD `old`. If that has no `status`,
    /// it is taken as established, with objects stored in its storage version. Any other document
    /// is judged as a new one.
    ///
    /// ```
    /// use kcel::{Document, LintOptions, Validator};
    ///
    /// let crd = Document::read("crd.yaml", &std::fs::read("examples/quickstart/crd.yaml")?).next().unwrap()?;
    /// let changed = crd.json().replace("Namespaced", "Cluster");
    /// let lint = Validator::builder().build()?.lint_update(&changed, crd.json(), &LintOptions::new());
    /// assert_eq!(lint.verdict().causes()[0].to_string(), r#"spec.scope: Invalid value: "Cluster": field is immutable"#);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn lint_update(&self, json: &str, old: &str, options: &LintOptions) -> Lint {
        Lint(self.0.lint(json, Some(old), options.unknown_fields.inner()))
    }

    /// The oldest release that accepts a CRD and honours all of it. `None` if no release does, or
    /// if this is not a CRD.
    pub fn oldest_release(&self, json: &str) -> Option<OldestRelease> {
        self.0.oldest_release(json).map(OldestRelease)
    }
}

/// The JSON Schema of a rule set, for editors.
///
/// ```
/// let schema: serde_json::Value = serde_json::from_str(&kcel::rule_set_schema())?;
/// assert_eq!(schema["properties"]["kind"]["enum"][0], "RuleSet");
/// # Ok::<(), serde_json::Error>(())
/// ```
pub fn rule_set_schema() -> String {
    kcel_pipeline::rule_set_schema().to_string()
}

/// How [`Validator::lint_with`] judges.
///
/// ```
/// use kcel::{LintOptions, Strictness};
///
/// # let validator = kcel::Validator::builder().file("crd.yaml", std::fs::read("examples/quickstart/crd.yaml")?).build()?;
/// let crd = kcel::Document::read("crd.yaml", &std::fs::read("examples/quickstart/crd.yaml")?).next().unwrap()?;
/// let misspelt = crd.json().replace(r#""maxLength""#, r#""maxLenght""#);
/// assert!(!validator.lint(&misspelt).verdict().is_allowed());
///
/// let lint = validator.lint_with(&misspelt, &LintOptions::new().unknown_fields(Strictness::Warn));
/// assert!(lint.verdict().warnings()[0].message().starts_with("unknown field"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct LintOptions {
    unknown_fields: Strictness,
}

impl LintOptions {
    /// An unknown field is an error, as with kubectl.
    pub fn new() -> Self {
        Self::default()
    }

    /// What is done about a field that the server does not know.
    pub fn unknown_fields(self, unknown_fields: Strictness) -> Self {
        Self { unknown_fields }
    }
}

/// What [`Validator::lint`] finds: the server's answer, and what the rules may cost.
///
/// ```
/// # let validator = kcel::Validator::builder().file("crd.yaml", std::fs::read("examples/quickstart/crd.yaml")?).build()?;
/// let crd = kcel::Document::read("crd.yaml", &std::fs::read("examples/quickstart/crd.yaml")?).next().unwrap()?;
/// let lint = validator.lint(crd.json());
/// assert!(lint.verdict().is_allowed());
/// assert_eq!(lint.costs().len(), 1);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Lint(pub(crate) kcel_pipeline::Lint);

impl Lint {
    /// The server's answer, and our advice.
    pub fn verdict(&self) -> &Verdict {
        Verdict::wrap_ref(&self.0.answer)
    }

    /// The estimates for each distinct schema that has rules, or for each kind that a policy names.
    pub fn costs(&self) -> &[SchemaCost] {
        SchemaCost::wrap_slice(&self.0.costs)
    }
}

/// The estimated cost of the rules of one schema.
///
/// ```
/// # let validator = kcel::Validator::builder().file("crd.yaml", std::fs::read("examples/quickstart/crd.yaml")?).build()?;
/// let crd = kcel::Document::read("crd.yaml", &std::fs::read("examples/quickstart/crd.yaml")?).next().unwrap()?;
/// let lint = validator.lint(crd.json());
/// let cost = &lint.costs()[0];
/// assert_eq!(cost.versions(), ["v1"]);
/// assert_eq!(cost.total(), cost.rules().map(|rule| rule.total()).sum::<u64>());
/// assert_eq!((cost.total(), cost.limit(), cost.remedy()), (36, 100_000_000, None));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, TransparentWrapper)]
#[repr(transparent)]
pub struct SchemaCost(pub(crate) lint::SchemaCost);

impl SchemaCost {
    /// The versions that have this schema.
    pub fn versions(&self) -> &[String] {
        &self.0.versions
    }

    /// Each `rule` and `messageExpression`.
    pub fn rules(&self) -> impl ExactSizeIterator<Item = RuleCost<'_>> {
        self.0.rules.iter().map(RuleCost)
    }

    /// The sum of their totals.
    pub fn total(&self) -> u64 {
        self.0.total
    }

    /// The most that the server allows for the sum. A policy is held to it only as it runs.
    pub fn limit(&self) -> u64 {
        self.0.budget.unwrap_or(lint::SchemaCost::LIMIT)
    }

    /// If something is over its limit: the bounds under which everything fits, as a sentence.
    pub fn remedy(&self) -> Option<String> {
        self.0.remedy.as_ref().map(ToString::to_string)
    }
}

/// The estimated cost of a `rule` or a `messageExpression`.
///
/// ```
/// # let validator = kcel::Validator::builder().file("crd.yaml", std::fs::read("examples/quickstart/crd.yaml")?).build()?;
/// let crd = kcel::Document::read("crd.yaml", &std::fs::read("examples/quickstart/crd.yaml")?).next().unwrap()?;
/// let lint = validator.lint(crd.json());
/// let rule = lint.costs()[0].rules().max_by_key(|rule| rule.total()).unwrap();
/// assert_eq!((rule.node(), rule.text(), rule.is_message()), ("spec.target", "self == oldSelf", false));
/// assert_eq!(crd.locate(&rule.path()).line(), 28);
/// assert_eq!((rule.estimate(), rule.cardinality(), rule.total()), (28, 1, 28));
/// assert_eq!((rule.limit(), rule.remedy()), (10_000_000, None));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct RuleCost<'a>(&'a lint::RuleCost);

impl<'a> RuleCost<'a> {
    /// Its source.
    pub fn text(self) -> &'a str {
        &self.0.expression
    }

    /// Whether it is a `messageExpression`.
    pub fn is_message(self) -> bool {
        self.0.is_message
    }

    /// Its node in the schema, such as `spec.rules[*]`; empty for the whole object.
    pub fn node(self) -> &'a str {
        &self.0.at
    }

    /// Its path in the CRD, for [`Document::locate`](crate::Document::locate).
    pub fn path(self) -> String {
        self.0.path.to_string()
    }

    /// The most that one evaluation can cost.
    pub fn estimate(self) -> u64 {
        self.0.estimate
    }

    /// How many evaluations the server reckons with for one object.
    pub fn cardinality(self) -> u64 {
        self.0.cardinality
    }

    /// The product of the two.
    pub fn total(self) -> u64 {
        self.0.total
    }

    /// The most that the server allows for the product. A policy is held to it only as it runs.
    pub fn limit(self) -> u64 {
        self.0.budget.unwrap_or(lint::RuleCost::LIMIT)
    }

    /// If it is over the limit: the bounds under which it fits, as a sentence.
    pub fn remedy(self) -> Option<String> {
        self.0.remedy.as_ref().map(ToString::to_string)
    }
}

/// The oldest release that a CRD works on, and why. From [`Validator::oldest_release`].
///
/// ```
/// # let validator = kcel::Validator::builder().file("crd.yaml", std::fs::read("examples/quickstart/crd.yaml")?).build()?;
/// let crd = kcel::Document::read("crd.yaml", &std::fs::read("examples/quickstart/crd.yaml")?).next().unwrap()?;
/// let with_semver = crd.json().replace("self == oldSelf", "isSemver(self)");
/// let oldest = validator.oldest_release(&with_semver).unwrap();
/// assert_eq!(oldest.release().to_string(), "1.34");
/// assert!(oldest.needs()[0].message().contains("isSemver"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct OldestRelease(pub(crate) kcel_pipeline::OldestRelease);

impl OldestRelease {
    /// The release. It is never before the oldest that can be selected.
    pub fn release(&self) -> Release {
        Release(self.0.release)
    }

    /// The last release that accepts the CRD: [`Release::LATEST`], unless a later one has grown stricter.
    pub fn newest(&self) -> Release {
        Release(self.0.newest)
    }

    /// What the release before it refuses or ignores.
    pub fn needs(&self) -> &[Note] {
        Note::wrap_slice(&self.0.needs)
    }
}
