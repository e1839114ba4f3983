//! Answers the AdmissionReviews that the API server sends to a validating webhook.

use std::fmt;

use kcel_admission::review::{Denial, Response, Review as Asked};
use kcel_admission::{Attributes, Operation, Qualified};
use kcel_document::json::Header;
use kcel_rules::{Decoding, Definition};
use kcel_value::Arena;

use super::{Admission, Scratch, Validator, is_crd, is_for_policies};
use crate::diagnostic::Severity;
use crate::request::{Request, Strictness};
use crate::verdict::{Note, Status, Verdict};

/// How [`Validator::review_with`] answers.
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
#[derive(Clone, Copy)]
#[must_use]
pub struct ReviewOptions<'a> {
    unknown_fields: Strictness,
    unknown_kinds: Strictness,
    interrupt: Option<&'a (dyn Fn() -> bool + Sync)>,
    memory_limit: Option<usize>,
    may_compile: bool,
}

impl<'a> ReviewOptions<'a> {
    /// Unknown fields get a warning, since the cluster's schema may be newer than the one loaded.
    /// A kind that has no schema and that no policy matches is denied.
    pub const fn new() -> Self {
        Self {
            unknown_fields: Strictness::Warn,
            unknown_kinds: Strictness::Error,
            interrupt: None,
            memory_limit: None,
            may_compile: true,
        }
    }

    /// What is done about a field that the schema does not have.
    pub fn unknown_fields(self, unknown_fields: Strictness) -> Self {
        Self { unknown_fields, ..self }
    }

    /// What is done about a kind that has no schema and that no policy matches.
    pub fn unknown_kinds(self, unknown_kinds: Strictness) -> Self {
        Self { unknown_kinds, ..self }
    }

    /// Long work asks `interrupt` now and then. Once it says true, the request is denied
    /// with the status 504, `Timeout`.
    pub fn interrupt(self, interrupt: &'a (dyn Fn() -> bool + Sync)) -> Self {
        Self { interrupt: Some(interrupt), ..self }
    }

    /// Limits the memory of the review's values, errors and patterns together. Past it, the request
    /// is denied with the status 413, `RequestEntityTooLarge`. Errors are then kept only up to 2 MiB,
    /// which is more than a reply holds. Without it, each stage has only its own limit.
    pub fn memory_limit(self, bytes: usize) -> Self {
        Self { memory_limit: Some(bytes), ..self }
    }

    /// A kind may be compiled at its first review, which takes some milliseconds and cannot be
    /// interrupted. With `false`, such a review counts as interrupted at once.
    pub fn may_compile(self, may_compile: bool) -> Self {
        Self { may_compile, ..self }
    }
}

impl Default for ReviewOptions<'_> {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Debug for ReviewOptions<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ReviewOptions")
            .field("unknown_fields", &self.unknown_fields)
            .field("unknown_kinds", &self.unknown_kinds)
            .field("memory_limit", &self.memory_limit)
            .field("may_compile", &self.may_compile)
            .finish_non_exhaustive()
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
pub struct Review {
    verdict: Verdict,
    is_out_of_memory: bool,
    operation: Operation,
    uid: String,
    group: String,
    kind: String,
    namespace: String,
    name: String,
}

impl Review {
    /// The JSON to send back, with the HTTP status 200 whatever the verdict. It is at most 1 MiB.
    pub fn to_bytes(&self) -> Vec<u8> {
        self.response().to_bytes()
    }

    /// What was decided.
    pub fn verdict(&self) -> &Verdict {
        &self.verdict
    }

    /// Whether it was denied because it was [interrupted](ReviewOptions::interrupt).
    pub fn is_interrupted(&self) -> bool {
        self.verdict.is_interrupted
    }

    /// Whether it was denied for the [limit on memory](ReviewOptions::memory_limit).
    pub fn is_out_of_memory(&self) -> bool {
        self.is_out_of_memory
    }

    /// The request's `uid`.
    pub fn uid(&self) -> &str {
        &self.uid
    }

    /// What the request does.
    pub fn operation(&self) -> crate::Operation {
        match self.operation {
            Operation::Create => crate::Operation::Create,
            Operation::Update => crate::Operation::Update,
            Operation::Delete => crate::Operation::Delete,
            Operation::Connect => crate::Operation::Connect,
        }
    }

    /// The object's API group, which is empty for the core group.
    pub fn group(&self) -> &str {
        &self.group
    }

    /// The object's kind.
    pub fn kind(&self) -> &str {
        &self.kind
    }

    /// The request's namespace, which is empty for a cluster-scoped object.
    pub fn namespace(&self) -> &str {
        &self.namespace
    }

    /// The name in the request.
    pub fn name(&self) -> &str {
        &self.name
    }

    pub(crate) fn response(&self) -> Response<'_> {
        let verdict = &self.verdict;
        let denial = verdict.status.map(|Status { code, reason }| Denial {
            code,
            reason,
            kind: Qualified { group: &self.group, version: "", name: &self.kind },
            name: &self.name,
            causes: verdict
                .causes
                .iter()
                .map(|one| [one.reason(), one.field(), one.message()])
                .collect(),
        });
        let warnings = verdict.warnings.iter().map(Note::message).collect();
        Response::new(&self.uid, denial, warnings, verdict.audit_annotations())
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
    /// [`validate_with`](Self::validate_with) does, and then by the policies.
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
        scratch.arena.reset();
        scratch.arena.set_limit(options.memory_limit);
        let review = self.review_in(&scratch.arena, body, options);
        scratch.arena.set_limit(None);
        scratch.arena.release_if_large();
        review
    }

    fn review_in(
        &self,
        arena: &Arena,
        body: &[u8],
        options: &ReviewOptions<'_>,
    ) -> Result<Review, ReviewError> {
        let interrupt = options.interrupt.map(|interrupt| interrupt as &dyn Fn() -> bool);
        let Asked { uid, kind, attributes } = Asked::read(body, arena).map_err(ReviewError)?;
        if !options.may_compile && !self.catalogue.is_ready(kind.group, kind.version, kind.name) {
            return Ok(self.answer(self.timed_out(), arena, uid, kind, &attributes));
        }
        let definition = self.catalogue.definition(kind.group, kind.name);
        let mut attributes = Attributes {
            definition: definition
                .filter(|_| is_own_kind(kind, &attributes))
                .or_else(|| self.by_resource(&attributes)),
            interrupt,
            ..attributes
        };
        let has_policies =
            self.policies.may_match(attributes.resource.group, attributes.resource.name);
        // The server has filled in a built-in object better than its schema can.
        let is_custom = definition.is_some_and(|one| one.decoding == Decoding::Custom);
        let mut admission = Admission { wants_objects: has_policies && is_custom, objects: None };
        let mut verdict = self.check_reviewed(arena, kind, &attributes, options, &mut admission);
        attributes.decoded =
            admission.objects.map_or([None; 2], |both| [Some(both.object), both.old]);

        let is_unknown = verdict.is_skipped
            || definition.is_none() && verdict.status.is_some_and(|one| one.code == 404);
        if has_policies && (verdict.is_allowed() || is_unknown) {
            let outcome = self.policies.judge(&attributes, arena);
            if is_unknown && outcome.vouches_for_kind {
                verdict = Verdict::allowed();
            }
            if verdict.is_allowed() || outcome.interrupted {
                self.add_outcome(&mut verdict, outcome, Severity::Warning);
            }
        }
        Ok(self.answer(verdict, arena, uid, kind, &attributes))
    }

    /// The schema's part of a review.
    fn check_reviewed<'a>(
        &'a self,
        arena: &'a Arena,
        kind: Qualified<'_>,
        asked: &Attributes<'a>,
        options: &ReviewOptions<'a>,
        admission: &mut Admission<'a>,
    ) -> Verdict {
        let request = Request::new()
            .namespace(asked.namespace)
            .subresource(if asked.subresource == "status" { "status" } else { "" })
            .unknown_fields(options.unknown_fields)
            .unknown_kinds(options.unknown_kinds);
        let request = options.interrupt.map_or(request, |interrupt| request.interrupt(interrupt));
        let (object, request) = match (asked.operation, asked.object, asked.old) {
            (Operation::Delete | Operation::Connect, ..) => return Verdict::allowed(),
            (Operation::Create, Some(object), _) => (object, request),
            (Operation::Update, Some(object), Some(old)) => (object, request.old(old)),
            (_, None, _) => return self.bad_request("the review has no object".to_owned()),
            (_, _, None) => return self.bad_request("the review has no oldObject".to_owned()),
        };
        if !object.starts_with('{') {
            return self.bad_request("the object in the review is not a JSON object".to_owned());
        }
        let header = Header {
            api_version: kind.api_version().into(),
            kind: kind.name.into(),
            ..Header::default()
        };
        // The server has checked a CRD or a policy against what is stored, which is not known here.
        if !is_own_kind(kind, asked) || is_crd(&header) || is_for_policies(&header) {
            return Verdict::allowed();
        }
        self.check(arena, &header, object, &request, admission)
    }

    /// The definition behind a subresource whose objects are of another kind.
    fn by_resource(&self, asked: &Attributes<'_>) -> Option<&Definition> {
        let Qualified { group, name, .. } = asked.resource;
        let is_wanted = !asked.subresource.is_empty() && self.policies.may_match(group, name);
        is_wanted.then(|| {
            self.catalogue.definitions().find(|one| one.group == group && one.plural == name)
        })?
    }

    fn answer(
        &self,
        mut verdict: Verdict,
        arena: &Arena,
        uid: &str,
        kind: Qualified<'_>,
        asked: &Attributes<'_>,
    ) -> Review {
        let is_out_of_memory = arena.has_met_limit();
        if is_out_of_memory {
            let status = Status { code: 413, reason: "RequestEntityTooLarge" };
            verdict = self.given_up(status, "the review needs more memory than it may have");
        } else if verdict.is_interrupted {
            verdict = self.timed_out();
        } else {
            self.conceal(&mut verdict, kind.name, [asked.object, asked.old]);
        }
        Review {
            verdict,
            is_out_of_memory,
            operation: asked.operation,
            uid: uid.to_owned(),
            group: kind.group.to_owned(),
            kind: kind.name.to_owned(),
            namespace: asked.namespace.to_owned(),
            name: asked.name.to_owned(),
        }
    }
}

/// Whether the object is the resource itself, and not a `Scale`, an `Eviction` or the like.
fn is_own_kind(kind: Qualified<'_>, asked: &Attributes<'_>) -> bool {
    let resource = asked.converted.map_or(asked.resource, |(_, resource)| resource);
    match asked.subresource {
        "" | "status" => true,
        _ => asked.operation == Operation::Update && kind.group == resource.group,
    }
}
