//! Answers the AdmissionReviews that the API server sends to a webhook.

use std::fmt;

use bytemuck::TransparentWrapper;
use kcel_admission::Phase;
use kcel_pipeline::{self as inner, Interrupt};
use kcel_status::UnknownFields;

use super::{Scratch, Validator};
use crate::request::{Operation, Strictness};
use crate::verdict::Verdict;

/// How [`Validator::review_with`] and [`Validator::mutate_with`] answer.
///
/// ```
/// use std::time::{Duration, Instant};
/// use kcel::{ReviewOptions, Scratch, Strictness};
///
/// # let validator = kcel::Validator::builder().file("crd.yaml", std::fs::read("examples/quickstart/crd.yaml")?).build()?;
/// let body = br#"{"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview", "request": {
///     "uid": "1", "operation": "CREATE", "namespace": "shop", "name": "a",
///     "kind": {"group": "example.com", "version": "v1", "kind": "Scaler"},
///     "resource": {"group": "example.com", "version": "v1", "resource": "scalers"},
///     "object": {"metadata": {"name": "a"}, "apiVersion": "example.com/v1", "kind": "Scaler",
///         "spec": {"target": "web", "maxReplicas": 3, "colour": "red"}}}}"#;
///
/// let deadline = Instant::now() + Duration::from_secs(9);
/// let is_late = || Instant::now() > deadline;
/// let options = ReviewOptions::new()
///     .unknown_fields(Strictness::Error)
///     .unknown_kinds(Strictness::Ignore)
///     .interrupt(&is_late);
///
/// assert!(validator.review(body)?.verdict().is_allowed());
/// assert!(!validator.review_with(&mut Scratch::new(), body, &options)?.verdict().is_allowed());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct ReviewOptions<'a>(pub(crate) inner::ReviewOptions<'a>);

impl<'a> ReviewOptions<'a> {
    /// Unknown fields get a warning, since the cluster's schema may be newer than the one loaded.
    /// A kind that has no schema and that no policy matches is denied.
    pub const fn new() -> Self {
        Self(inner::ReviewOptions {
            unknown_fields: UnknownFields::Warn,
            unknown_kinds: UnknownFields::Error,
            interrupt: None,
            memory_limit: None,
            may_compile: true,
        })
    }

    /// What is done about a field that the schema does not have.
    pub fn unknown_fields(self, unknown_fields: Strictness) -> Self {
        Self(inner::ReviewOptions { unknown_fields: unknown_fields.inner(), ..self.0 })
    }

    /// What is done about a kind that has no schema and that no policy matches.
    pub fn unknown_kinds(self, unknown_kinds: Strictness) -> Self {
        Self(inner::ReviewOptions { unknown_kinds: unknown_kinds.inner(), ..self.0 })
    }

    /// Long work asks `interrupt` now and then. Once it says true, the request is denied
    /// with the status 504, `Timeout`.
    pub fn interrupt(self, interrupt: &'a (dyn Fn() -> bool + Sync)) -> Self {
        Self(inner::ReviewOptions { interrupt: Some(Interrupt(interrupt)), ..self.0 })
    }

    /// Limits the memory of the review's values, errors and patterns together. Past it, the request
    /// is denied with the status 413, `RequestEntityTooLarge`. Errors are then kept only up to 2 MiB,
    /// which is more than a reply holds. Without it, each stage has only its own limit.
    pub fn memory_limit(self, bytes: usize) -> Self {
        Self(inner::ReviewOptions { memory_limit: Some(bytes), ..self.0 })
    }

    /// A kind may be compiled at its first review, which takes some milliseconds and cannot be
    /// interrupted. With `false`, such a review counts as interrupted at once.
    pub fn may_compile(self, may_compile: bool) -> Self {
        Self(inner::ReviewOptions { may_compile, ..self.0 })
    }
}

impl Default for ReviewOptions<'_> {
    fn default() -> Self {
        Self::new()
    }
}

/// An answered AdmissionReview: the bytes to send back, and what a log would want to know.
///
/// ```
/// # let validator = kcel::Validator::builder().file("crd.yaml", std::fs::read("examples/quickstart/crd.yaml")?).build()?;
/// let body = br#"{"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview", "request": {
///     "uid": "1", "operation": "CREATE", "namespace": "shop", "name": "a",
///     "kind": {"group": "example.com", "version": "v1", "kind": "Scaler"},
///     "resource": {"group": "example.com", "version": "v1", "resource": "scalers"},
///     "object": {"metadata": {"name": "a"}, "apiVersion": "example.com/v1", "kind": "Scaler",
///         "spec": {"target": "web", "maxReplicas": 3}}}}"#;
/// let review = validator.review(body)?;
///
/// assert!(review.verdict().is_allowed() && !review.is_interrupted());
/// assert_eq!((review.uid(), review.operation()), ("1", kcel::Operation::Create));
/// assert_eq!((review.group(), review.kind()), ("example.com", "Scaler"));
/// assert_eq!((review.namespace(), review.name()), ("shop", "a"));
/// assert!(String::from_utf8(review.to_bytes())?.contains(r#""allowed":true"#));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Review(pub(crate) inner::Review);

impl Review {
    /// The JSON to send back, with the HTTP status 200 whatever the verdict. It is at most 1 MiB, and
    /// the [patch](Self::patch).
    pub fn to_bytes(&self) -> Vec<u8> {
        self.0.response().to_bytes()
    }

    /// The JSON Patch of a [mutating review](Validator::mutate) that is allowed and changes something.
    pub fn patch(&self) -> Option<&str> {
        self.0.patch.as_deref()
    }

    /// What was decided.
    pub fn verdict(&self) -> &Verdict {
        Verdict::wrap_ref(&self.0.answer)
    }

    /// Whether it was denied because it was [interrupted](ReviewOptions::interrupt).
    pub fn is_interrupted(&self) -> bool {
        self.0.answer.is_interrupted
    }

    /// Whether it was denied for the [limit on memory](ReviewOptions::memory_limit).
    pub fn is_out_of_memory(&self) -> bool {
        self.0.is_out_of_memory
    }

    /// The request's `uid`.
    pub fn uid(&self) -> &str {
        &self.0.uid
    }

    /// What the request does.
    pub fn operation(&self) -> Operation {
        Operation::of(self.0.operation)
    }

    /// The object's API group, which is empty for the core group.
    pub fn group(&self) -> &str {
        &self.0.group
    }

    /// The object's kind.
    pub fn kind(&self) -> &str {
        &self.0.kind
    }

    /// The request's namespace, which is empty for a cluster-scoped object.
    pub fn namespace(&self) -> &str {
        &self.0.namespace
    }

    /// The name in the request.
    pub fn name(&self) -> &str {
        &self.0.name
    }
}

/// The bytes are no `admission.k8s.io/v1` AdmissionReview: answer with the HTTP status 400.
///
/// Its message quotes nothing from them, so it is fit for a log.
///
/// ```
/// # let validator = kcel::Validator::builder().file("crd.yaml", std::fs::read("examples/quickstart/crd.yaml")?).build()?;
/// let error = validator.review(b"[]").unwrap_err();
/// assert!(error.to_string().starts_with("not an AdmissionReview: "));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct ReviewError(String);

impl fmt::Display for ReviewError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "not an AdmissionReview: {}", self.0)
    }
}

impl std::error::Error for ReviewError {}

impl Validator {
    /// Answers an AdmissionReview. In a loop, prefer [`review_with`](Self::review_with).
    ///
    /// ```
    /// let rules = r#"
    /// apiVersion: admissionregistration.k8s.io/v1
    /// kind: ValidatingAdmissionPolicy
    /// metadata: {name: no-shells}
    /// spec:
    ///   matchConstraints:
    ///     resourceRules:
    ///     - {apiGroups: [""], apiVersions: [v1], operations: [CONNECT], resources: [pods/exec]}
    ///   validations:
    ///   - {expression: "object.command[0] != 'sh'", message: no shells, reason: Forbidden}
    /// ---
    /// apiVersion: admissionregistration.k8s.io/v1
    /// kind: ValidatingAdmissionPolicyBinding
    /// metadata: {name: everywhere}
    /// spec: {policyName: no-shells, validationActions: [Deny]}
    /// "#;
    /// let validator = kcel::Validator::builder().file("rules.yaml", rules).build()?;
    ///
    /// let review = validator.review(br#"{
    ///     "apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview",
    ///     "request": {
    ///         "uid": "1", "operation": "CONNECT", "namespace": "shop", "name": "web",
    ///         "kind": {"version": "v1", "kind": "PodExecOptions"},
    ///         "resource": {"version": "v1", "resource": "pods"}, "subResource": "exec",
    ///         "object": {"command": ["sh"]}
    ///     }
    /// }"#)?;
    ///
    /// let answer: serde_json::Value = serde_json::from_slice(&review.to_bytes())?;
    /// assert_eq!(answer["response"]["uid"], "1");
    /// assert_eq!(answer["response"]["allowed"], false);
    /// assert_eq!(answer["response"]["status"]["code"], 403);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    ///
    /// Only if the review itself cannot be read. Whatever is wrong with its objects is a denial.
    pub fn review(&self, body: &[u8]) -> Result<Review, ReviewError> {
        self.review_with(&mut Scratch::new(), body, &ReviewOptions::new())
    }

    /// Answers an AdmissionReview: by the schema and its rules as
    /// [`validate_with`](Self::validate_with) does, and then by the validating policies. It mutates
    /// nothing, since the server has done that by now.
    ///
    /// # Errors
    ///
    /// Only if the review itself cannot be read. Whatever is wrong with its objects is a denial.
    pub fn review_with(
        &self,
        scratch: &mut Scratch,
        body: &[u8],
        options: &ReviewOptions<'_>,
    ) -> Result<Review, ReviewError> {
        let review = self.0.review(&mut scratch.arena, body, Phase::Validating, &options.0);
        review.map(Review).map_err(ReviewError)
    }

    /// Answers the AdmissionReview of a mutating webhook with a [patch](Review::patch): the changes of
    /// the mutating policies, and then the defaults of rule sets. In a loop, prefer
    /// [`mutate_with`](Self::mutate_with).
    ///
    /// The patch has nothing else. It prunes no field, and has no default that the server has itself.
    /// Nothing is validated, so only a mutation that fails denies the request.
    ///
    /// ```
    /// let rules = "{apiVersion: kcel/v1, kind: RuleSet, metadata: {name: authors}, spec: {
    ///     targets: [{kind: ConfigMap}],
    ///     fields: {data: {computedDefaults: {author: request.userInfo.username}}}}}";
    /// let validator = kcel::Validator::builder().file("rules.yaml", rules).build()?;
    ///
    /// let review = validator.mutate(br#"{
    ///     "apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview",
    ///     "request": {
    ///         "uid": "1", "operation": "CREATE", "namespace": "shop", "userInfo": {"username": "jo"},
    ///         "kind": {"version": "v1", "kind": "ConfigMap"},
    ///         "resource": {"version": "v1", "resource": "configmaps"},
    ///         "object": {"apiVersion": "v1", "kind": "ConfigMap", "data": {"a": "b"}, "newer": 1}
    ///     }
    /// }"#)?;
    /// assert_eq!(review.patch(), Some(r#"[{"op":"add","path":"/data/author","value":"jo"}]"#));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    ///
    /// Only if the review itself cannot be read.
    pub fn mutate(&self, body: &[u8]) -> Result<Review, ReviewError> {
        self.mutate_with(&mut Scratch::new(), body, &ReviewOptions::new())
    }

    /// As [`mutate`](Self::mutate). Unknown fields and kinds pass, whatever the options say of them.
    ///
    /// # Errors
    ///
    /// Only if the review itself cannot be read.
    pub fn mutate_with(
        &self,
        scratch: &mut Scratch,
        body: &[u8],
        options: &ReviewOptions<'_>,
    ) -> Result<Review, ReviewError> {
        let review = self.0.review(&mut scratch.arena, body, Phase::Mutating, &options.0);
        review.map(Review).map_err(ReviewError)
    }
}
