//! The answer to a request.

use std::fmt;

use crate::diagnostic::{Diagnostic, Severity};
use crate::document::Document;
use crate::expression::Explanation;
use crate::telling::Telling;
use crate::validator::RuleRun;

/// What the API server would answer. A refusal is an answer, not an `Err`.
///
/// ```
/// # let validator = kcel::Validator::builder().file("crd.yaml", std::fs::read("examples/quickstart/crd.yaml")?).build()?;
/// let json = r#"{"apiVersion": "example.com/v1", "kind": "Scaler", "metadata": {"name": "a"},
///     "spec": {"target": "shop", "maxReplicas": 3}}"#;
/// let verdict = validator.validate(json);
/// assert!(verdict.is_allowed() && !verdict.is_skipped());
/// assert!(verdict.warnings().is_empty() && verdict.advice().is_empty());
/// assert_eq!((verdict.status(), verdict.cost()), (None, 5));
///
/// let verdict = validator.validate(r#"{"metadata": {"name": "a"}}"#);
/// assert!(!verdict.is_allowed());
/// assert_eq!(verdict.causes()[0].message(), "apiVersion not set, kind not set");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Verdict {
    /// `None` when the request is allowed.
    pub(crate) status: Option<Status>,
    pub(crate) causes: Vec<Cause>,
    pub(crate) warnings: Vec<Note>,
    pub(crate) advice: Vec<Note>,
    pub(crate) stored: Option<String>,
    pub(crate) cost: u64,
    pub(crate) runs: Vec<RuleRun>,
    pub(crate) is_skipped: bool,
    pub(crate) is_interrupted: bool,
    pub(crate) audit_annotations: Vec<(String, String)>,
}

impl Verdict {
    /// Not `Default`, with which a caller's `unwrap_or_default` would let anything pass.
    #[inline]
    pub(crate) const fn allowed() -> Self {
        Self {
            status: None,
            causes: Vec::new(),
            warnings: Vec::new(),
            advice: Vec::new(),
            stored: None,
            cost: 0,
            runs: Vec::new(),
            is_skipped: false,
            is_interrupted: false,
            audit_annotations: Vec::new(),
        }
    }

    /// Whether the server would carry out the request.
    pub fn is_allowed(&self) -> bool {
        self.status.is_none()
    }

    /// Whether it was allowed only because nothing is known about its kind.
    pub fn is_skipped(&self) -> bool {
        self.is_skipped
    }

    /// Whether it was denied because it was [interrupted](crate::Request::interrupt).
    pub fn is_interrupted(&self) -> bool {
        self.is_interrupted
    }

    /// The HTTP code and reason of a refusal.
    pub fn status(&self) -> Option<Status> {
        self.status
    }

    /// The `details.causes` of a refusal; where the server gives none, one made of its message.
    pub fn causes(&self) -> &[Cause] {
        &self.causes
    }

    /// The server's Warning headers.
    pub fn warnings(&self) -> &[Note] {
        &self.warnings
    }

    /// The keys and values that policies would add to the request's audit event.
    ///
    /// ```
    /// use kcel::Validator;
    ///
    /// let rules = r#"
    /// apiVersion: admissionregistration.k8s.io/v1
    /// kind: ValidatingAdmissionPolicy
    /// metadata: {name: trail}
    /// spec:
    ///   matchConstraints:
    ///     resourceRules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [configmaps]}]
    ///   auditAnnotations: [{key: name, valueExpression: string(object.metadata.name)}]
    /// ---
    /// apiVersion: admissionregistration.k8s.io/v1
    /// kind: ValidatingAdmissionPolicyBinding
    /// metadata: {name: everywhere}
    /// spec: {policyName: trail, validationActions: [Deny]}
    /// "#;
    /// let validator = Validator::builder().file("rules.yaml", rules).build()?;
    /// let json = r#"{"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "a"}}"#;
    /// assert!(validator.validate(json).audit_annotations().eq([("trail/name", "a")]));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn audit_annotations(&self) -> impl ExactSizeIterator<Item = (&str, &str)> {
        self.audit_annotations.iter().map(|(key, value)| (key.as_str(), value.as_str()))
    }

    /// What we notice and the server would not say.
    pub fn advice(&self) -> &[Note] {
        &self.advice
    }

    /// The JSON of an allowed object after pruning and defaulting, if the request
    /// [asked for it](crate::Request::keep_stored).
    ///
    /// ```
    /// use kcel::{Request, Scratch};
    ///
    /// # let validator = kcel::Validator::builder().file("crd.yaml", std::fs::read("examples/quickstart/crd.yaml")?).build()?;
    /// let json = r#"{"apiVersion": "example.com/v1", "kind": "Scaler", "metadata": {"name": "a"},
    ///     "spec": {"target": "shop", "maxReplicas": 3}}"#;
    /// let verdict = validator.validate_with(&mut Scratch::new(), json, &Request::new().keep_stored(true));
    /// assert!(verdict.stored().unwrap().contains(r#""minReplicas":1"#));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn stored(&self) -> Option<&str> {
        self.stored.as_deref()
    }

    /// The cost that the schema's rules were charged.
    pub fn cost(&self) -> u64 {
        self.cost
    }

    /// Each evaluation of a rule or of a policy's validation, if the request
    /// [asked for them](crate::Request::record_runs). [`RuleRun`] has an example.
    pub fn runs(&self) -> &[RuleRun] {
        &self.runs
    }

    /// Everything there is to tell a person about `document`, which is the one that was judged:
    /// errors, warnings, then advice with the document's own notices, each in the file's order.
    /// The [crate's first example](crate) shows it.
    pub fn diagnostics(&self, document: &Document) -> Vec<Diagnostic> {
        let mut all: Vec<Diagnostic> = Vec::new();
        for cause in self.causes.iter().filter(|cause| !cause.telling.is_repeat) {
            match all.pop_if(|_| cause.telling.is_aside) {
                Some(before) => all.push(before.with_note(&cause.telling.text)),
                None => all.push(cause.diagnostic(document)),
            }
        }
        all.extend(self.warnings.iter().chain(&self.advice).map(|note| note.diagnostic(document)));
        all.extend(document.notices());
        all.sort_by_cached_key(|one| {
            (std::cmp::Reverse(one.severity()), one.location().map(crate::Location::start))
        });
        all
    }
}

/// The HTTP code and reason of a refusal.
///
/// ```
/// # let validator = kcel::Validator::builder().file("crd.yaml", std::fs::read("examples/quickstart/crd.yaml")?).build()?;
/// let json = r#"{"apiVersion": "example.com/v1", "kind": "Scaler", "metadata": {"name": "a"},
///     "spec": {"target": "shop", "maxReplicas": 0}}"#;
/// let status = validator.validate(json).status().unwrap();
/// assert_eq!((status.code(), status.reason()), (422, "Invalid"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Status {
    pub(crate) code: u16,
    pub(crate) reason: &'static str,
}

impl Status {
    pub(crate) fn of(status: kcel_status::Status) -> Self {
        Self { code: status.code, reason: status.reason }
    }

    /// Such as 422.
    pub fn code(self) -> u16 {
        self.code
    }

    /// Such as `Invalid`.
    pub fn reason(self) -> &'static str {
        self.reason
    }
}

/// One reason for a refusal, in the server's words. It displays as `FIELD: MESSAGE`.
///
/// ```
/// # let validator = kcel::Validator::builder().file("crd.yaml", std::fs::read("examples/quickstart/crd.yaml")?).build()?;
/// let json = r#"{"apiVersion": "example.com/v1", "kind": "Scaler", "metadata": {"name": "a"},
///     "spec": {"target": "shop", "maxReplicas": 0}}"#;
/// let verdict = validator.validate(json);
/// let cause = &verdict.causes()[0];
/// assert_eq!((cause.reason(), cause.field()), ("FieldValueInvalid", "spec.minReplicas"));
/// assert_eq!(cause.message(), r#"Invalid value: "object": must not be above maxReplicas"#);
/// assert_eq!(cause.rule_text(), Some("self.minReplicas <= self.maxReplicas"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Cause {
    pub(crate) reason: &'static str,
    pub(crate) field: String,
    pub(crate) message: String,
    pub(crate) telling: Telling,
}

impl Cause {
    /// Such as `FieldValueInvalid`. A policy's denial has none.
    pub fn reason(&self) -> &str {
        self.reason
    }

    /// Such as `spec.rules[0]`. It is `<nil>` for the whole object, and empty for no field.
    pub fn field(&self) -> &str {
        &self.field
    }

    /// The server's message, without the field, and with `<hidden>` for a Secret's value.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// Whether a policy denies the request only because it lacks something, such as its parameters.
    pub fn is_misconfiguration(&self) -> bool {
        self.telling.is_misconfiguration
    }

    /// The source of the CEL rule that failed, if one did.
    pub fn rule_text(&self) -> Option<&str> {
        self.telling.rule.as_ref().map(|rule| rule.text.as_str())
    }

    /// What decided that rule, if the request [asked for it](crate::Request::explain). A rule that a
    /// limit stopped has none.
    ///
    /// ```
    /// use kcel::{Request, Scratch, Validator};
    ///
    /// # let crd = std::fs::read("examples/quickstart/crd.yaml")?;
    /// let validator = Validator::builder().file("crd.yaml", crd).build()?;
    /// let json = r#"{"apiVersion": "example.com/v1", "kind": "Scaler", "metadata": {"name": "a"},
    ///     "spec": {"target": "shop", "maxReplicas": 0}}"#;
    /// let verdict = validator.validate_with(&mut Scratch::new(), json, &Request::new().explain(true));
    ///
    /// let defaulted = &verdict.causes()[0].explanation().unwrap().causes()[0];
    /// assert_eq!((defaulted.text(), defaulted.value()), ("self.minReplicas", Ok("1")));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn explanation(&self) -> Option<&Explanation> {
        self.telling.explanation()
    }

    /// The same for people, with its place in the document that was judged.
    pub fn diagnostic(&self, document: &Document) -> Diagnostic {
        self.telling.diagnostic(Severity::Error, document).with_code(self.reason)
    }
}

impl fmt::Display for Cause {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.field() {
            "" => f.write_str(&self.message),
            field => write!(f, "{field}: {}", self.message),
        }
    }
}

/// A warning, or a piece of advice. It displays as its message.
///
/// ```
/// # let validator = kcel::Validator::builder().file("crd.yaml", std::fs::read("examples/quickstart/crd.yaml")?).build()?;
/// let yaml = b"{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {replicas: 1}}";
/// let object = kcel::Document::read("web.yaml", yaml).next().unwrap()?;
/// let verdict = validator.validate(object.json());
///
/// let note = &verdict.advice()[0];
/// assert!(note.message().contains("Required value") && note.explanation().is_none());
/// assert_eq!(note.diagnostic(&object).severity(), kcel::Severity::Advice);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Note {
    pub(crate) severity: Severity,
    pub(crate) telling: Telling,
}

impl Note {
    /// Its text; for a warning, the server's.
    pub fn message(&self) -> &str {
        &self.telling.text
    }

    /// As [`Cause::explanation`], for a rule that only warns.
    pub fn explanation(&self) -> Option<&Explanation> {
        self.telling.explanation()
    }

    /// The same with its place in the document that was judged.
    pub fn diagnostic(&self, document: &Document) -> Diagnostic {
        self.telling.diagnostic(self.severity, document)
    }
}

impl fmt::Display for Note {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.message())
    }
}
