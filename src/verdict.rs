//! The answer to a request.

use std::fmt;

use bytemuck::TransparentWrapper;
use kcel_pipeline as inner;
use kcel_status::{Kind, Reason, Segment};

use crate::diagnostic::Diagnostic;
use crate::document::Document;
use crate::expression::Explanation;
use crate::mutation::Mutation;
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
#[derive(Clone, Debug, TransparentWrapper)]
#[repr(transparent)]
#[must_use]
pub struct Verdict(pub(crate) inner::Answer);

impl Verdict {
    /// Whether the server would carry out the request.
    pub fn is_allowed(&self) -> bool {
        self.0.causes.is_empty()
    }

    /// Whether it was allowed only because nothing is known about its kind.
    pub fn is_skipped(&self) -> bool {
        self.0.is_skipped
    }

    /// Whether the object is [encrypted](crate::Validator::validate_encrypted), and so was judged in part.
    pub fn is_encrypted(&self) -> bool {
        self.0.is_encrypted
    }

    /// Whether it was denied because it was [interrupted](crate::Request::interrupt).
    pub fn is_interrupted(&self) -> bool {
        self.0.is_interrupted
    }

    /// The HTTP code and reason of a refusal.
    pub fn status(&self) -> Option<Status> {
        self.0.status().map(Status)
    }

    /// The `details.causes` of a refusal; where the server gives none, one made of its message.
    pub fn causes(&self) -> &[Cause] {
        Cause::wrap_slice(&self.0.causes)
    }

    /// The server's Warning headers.
    pub fn warnings(&self) -> &[Note] {
        Note::wrap_slice(&self.0.warnings)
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
        self.0.audit_annotations.iter().map(|(key, value)| (key.as_str(), value.as_str()))
    }

    /// What changed the object, in order. [`Mutation`] has an example.
    pub fn mutations(&self) -> &[Mutation] {
        Mutation::wrap_slice(self.0.details.as_ref().map_or(&[], |it| &it.mutations))
    }

    /// The policies' denials that the server would come to once the [causes](Self::causes) are
    /// mended, if the request [asked for them](crate::Request::every_violation).
    pub fn further_denials(&self) -> &[Cause] {
        Cause::wrap_slice(self.0.details.as_ref().map_or(&[], |it| &it.further_denials))
    }

    /// The violations that only `Audit` bindings record, if the request
    /// [asked for them](crate::Request::every_violation).
    pub fn audited(&self) -> &[Note] {
        Note::wrap_slice(self.0.details.as_ref().map_or(&[], |it| &it.audited))
    }

    /// What we notice and the server would not say.
    pub fn advice(&self) -> &[Note] {
        Note::wrap_slice(&self.0.advice)
    }

    /// The JSON of an allowed object after pruning, defaulting and mutation, if the request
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
        self.0.stored.as_deref()
    }

    /// The CEL cost that the request's rules and policies were charged, all together. The server's
    /// budgets are not for this sum: the rules have one, and each policy has its own.
    pub fn cost(&self) -> u64 {
        self.0.cost
    }

    /// Each evaluation of a rule or of a policy's validation, if the request
    /// [asked for them](crate::Request::record_runs). [`RuleRun`] has an example.
    pub fn runs(&self) -> &[RuleRun] {
        RuleRun::wrap_slice(&self.0.runs)
    }

    /// Everything there is to tell a person about `document`, which is the one that was judged:
    /// errors, warnings, then advice with the document's own notices, each in the file's order.
    /// The [crate's first example](crate) shows it.
    pub fn diagnostics(&self, document: &Document) -> Vec<Diagnostic> {
        self.0.diagnostics(&document.0).into_iter().map(Diagnostic).collect()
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
pub struct Status(pub(crate) kcel_status::Status);

impl Status {
    /// Such as 422.
    pub fn code(self) -> u16 {
        self.0.code
    }

    /// Such as `Invalid`.
    pub fn reason(self) -> &'static str {
        self.0.reason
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
#[derive(Clone, Debug, TransparentWrapper)]
#[repr(transparent)]
pub struct Cause(pub(crate) inner::Cause);

impl Cause {
    /// What went wrong, for a program that would otherwise read the message.
    pub fn kind(&self) -> CauseKind {
        match (self.0.note.finding.kind, self.0.reason) {
            (Kind::UnknownField, _) => CauseKind::UnknownField,
            (Kind::DuplicateField, _) => CauseKind::DuplicateField,
            (Kind::WrongType | Kind::NotAString, _) => CauseKind::WrongType,
            (Kind::Violation, _) => CauseKind::Violation,
            (Kind::Evaluation | Kind::NoSuchKey | Kind::Compilation, _) => CauseKind::RuleError,
            (Kind::RulesSkipped, _) => CauseKind::RulesSkipped,
            (Kind::Misconfiguration, _) => CauseKind::Misconfiguration,
            (Kind::Limit | Kind::Truncated, _) => CauseKind::Limit,
            (_, Reason::BadRequest) => CauseKind::BadRequest,
            (_, Reason::NoSuchResource) => CauseKind::NotFound,
            (
                Kind::Other
                | Kind::TooLong(_)
                | Kind::TooMany(_)
                | Kind::TooShort(_)
                | Kind::TooFew(_),
                _,
            ) => CauseKind::Constraint,
        }
    }

    /// The way to its place in the object, which [`field`](Self::field) does not always name. A
    /// missing field has the path that it would have. It is empty for the whole object.
    pub fn path(&self) -> impl ExactSizeIterator<Item = PathSegment<'_>> {
        self.0.path().iter().map(|segment| match segment {
            Segment::Field(name) => PathSegment::Field(name),
            Segment::Key(key) => PathSegment::Key(key),
            Segment::Index(index) => PathSegment::Index(*index),
        })
    }

    /// Such as `FieldValueInvalid`. A policy's denial has none.
    pub fn reason(&self) -> &str {
        self.0.reason.as_str()
    }

    /// Such as `spec.rules[0]`. It is `<nil>` for the whole object, and empty for no field.
    pub fn field(&self) -> &str {
        &self.0.field
    }

    /// The server's message, without the field, and with `<hidden>` for a Secret's value.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// Whether a policy denies the request only because it lacks something, such as its parameters.
    pub fn is_misconfiguration(&self) -> bool {
        self.kind() == CauseKind::Misconfiguration
    }

    /// The source of the CEL rule that failed, if one did.
    pub fn rule_text(&self) -> Option<&str> {
        Some(&self.0.note.finding.rule.as_ref()?.rule.text)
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
        self.0.note.trace().map(Explanation::wrap_ref)
    }

    /// The same for people, with its place in the document that was judged.
    pub fn diagnostic(&self, document: &Document) -> Diagnostic {
        Diagnostic(self.0.note.diagnostic(&document.0))
    }
}

impl fmt::Display for Cause {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.field() {
            "" => f.write_str(self.message()),
            field => write!(f, "{field}: {}", self.message()),
        }
    }
}

/// What a [`Cause`] is about.
///
/// ```
/// use kcel::CauseKind;
///
/// # let validator = kcel::Validator::builder().file("crd.yaml", std::fs::read("examples/quickstart/crd.yaml")?).build()?;
/// let json = r#"{"apiVersion": "example.com/v1", "kind": "Scaler", "metadata": {"name": "a"},
///     "spec": {"target": "shop", "maxReplicas": 0}}"#;
/// assert_eq!(validator.validate(json).causes()[0].kind(), CauseKind::Violation);
/// let misspelt = json.replace("target", "traget");
/// assert_eq!(validator.validate(&misspelt).causes()[0].kind(), CauseKind::UnknownField);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum CauseKind {
    /// A value breaks a keyword, such as `required` or `maximum`, or a check of metadata. The
    /// [reason](Cause::reason) says more.
    Constraint,
    /// A value is not of its field's type.
    WrongType,
    /// The object has fields that its schema lacks. The path is that of the first.
    UnknownField,
    /// The object has a field twice.
    DuplicateField,
    /// A CEL rule or a policy's validation does not hold.
    Violation,
    /// A rule or an expression of a policy does not compile, or ended in an error.
    RuleError,
    /// The other causes kept a CRD's rules from running.
    RulesSkipped,
    /// A policy or its binding lacks something, such as its parameters.
    Misconfiguration,
    /// A limit on cost, work, memory, time or the number of errors was met.
    Limit,
    /// The request cannot be read for another reason.
    BadRequest,
    /// There is no such kind, version, subresource or stored object.
    NotFound,
}

/// One step of a [`Cause::path`].
///
/// ```
/// use kcel::PathSegment::Field;
///
/// # let validator = kcel::Validator::builder().file("crd.yaml", std::fs::read("examples/quickstart/crd.yaml")?).build()?;
/// let json = r#"{"apiVersion": "example.com/v1", "kind": "Scaler", "metadata": {"name": "a"},
///     "spec": {"maxReplicas": 3}}"#;
/// assert!(validator.validate(json).causes()[0].path().eq([Field("spec"), Field("target")]));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum PathSegment<'a> {
    /// A property of an object.
    Field(&'a str),
    /// A key of a map.
    Key(&'a str),
    /// An item of a list.
    Index(usize),
}

/// A warning, or a piece of advice. It displays as its message.
///
/// ```
/// # let validator = kcel::Validator::builder().file("crd.yaml", std::fs::read("examples/quickstart/crd.yaml")?).build()?;
/// let yaml = b"{apiVersion: v1, kind: ConfigMap, metadata: {name: web}, dta: {}}";
/// let object = kcel::Document::read("web.yaml", yaml).next().unwrap()?;
/// let request = kcel::Request::new().unknown_fields(kcel::Strictness::Warn);
/// let verdict = validator.validate_with(&mut kcel::Scratch::new(), object.json(), &request);
///
/// let note = &verdict.warnings()[0];
/// assert!(note.message() == r#"unknown field "dta""# && note.explanation().is_none());
/// assert_eq!(note.diagnostic(&object).severity(), kcel::Severity::Warning);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, TransparentWrapper)]
#[repr(transparent)]
pub struct Note(pub(crate) inner::Note);

impl Note {
    /// Its text; for a warning, the server's.
    pub fn message(&self) -> &str {
        &self.0.finding.text
    }

    /// As [`Cause::explanation`], for a rule that only warns.
    pub fn explanation(&self) -> Option<&Explanation> {
        self.0.trace().map(Explanation::wrap_ref)
    }

    /// The same with its place in the document that was judged.
    pub fn diagnostic(&self, document: &Document) -> Diagnostic {
        Diagnostic(self.0.diagnostic(&document.0))
    }
}

impl fmt::Display for Note {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.message())
    }
}
