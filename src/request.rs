//! Everything about a request but its body.

use std::fmt;

use kcel_admission::Operation as Verb;
use kcel_pipeline::{self as inner, Interrupt};
use kcel_status::UnknownFields;

/// What is done about something unknown, as with kubectl's `--validate`.
///
/// ```
/// use kcel::{Request, Scratch, Strictness};
///
/// # let validator = kcel::Validator::builder().file("crd.yaml", std::fs::read("examples/quickstart/crd.yaml")?).build()?;
/// let json = r#"{"apiVersion": "example.com/v1", "kind": "Scaler", "metadata": {"name": "a"},
///     "spec": {"target": "shop", "maxReplicas": 3, "colour": "red"}}"#;
/// let answer = |strictness| {
///     let request = Request::new().unknown_fields(strictness);
///     let verdict = validator.validate_with(&mut Scratch::new(), json, &request);
///     (verdict.is_allowed(), verdict.warnings().len())
/// };
/// assert_eq!(answer(Strictness::Error), (false, 0));
/// assert_eq!(answer(Strictness::Warn), (true, 1));
/// assert_eq!(answer(Strictness::Ignore), (true, 0));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Strictness {
    /// The object is denied.
    #[default]
    Error,
    /// It gets a warning.
    Warn,
    /// Nothing is said.
    Ignore,
}

impl Strictness {
    pub(crate) fn inner(self) -> UnknownFields {
        match self {
            Self::Error => UnknownFields::Error,
            Self::Warn => UnknownFields::Warn,
            Self::Ignore => UnknownFields::Ignore,
        }
    }
}

/// What a request does to its object.
///
/// ```
/// use kcel::{Operation, Request, Scratch};
///
/// # let validator = kcel::Validator::builder().file("crd.yaml", std::fs::read("examples/quickstart/crd.yaml")?).build()?;
/// let json = r#"{"apiVersion": "example.com/v1", "kind": "Scaler", "metadata": {"name": "a"},
///     "spec": {"target": "shop", "maxReplicas": 0}}"#;
/// let deletion = Request::new().operation(Operation::Delete);
/// assert!(!validator.validate(json).is_allowed());
/// assert!(validator.validate_with(&mut Scratch::new(), json, &deletion).is_allowed());
/// assert_eq!(Operation::Delete.as_str(), "DELETE");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Operation {
    /// Makes a new object.
    Create,
    /// Replaces the [old](Request::old) one.
    Update,
    /// Removes the object. Only policies judge this, and the blocks of rule sets that are
    /// `during: [delete]`.
    Delete,
    /// Opens a stream, as `kubectl exec` does. Only a [review](crate::Validator::review) can
    /// describe this; as a [`Request`] it is refused.
    Connect,
}

impl Operation {
    pub(crate) fn of(inner: Verb) -> Self {
        match inner {
            Verb::Create => Self::Create,
            Verb::Update => Self::Update,
            Verb::Delete => Self::Delete,
            Verb::Connect => Self::Connect,
        }
    }

    fn inner(self) -> Verb {
        match self {
            Self::Create => Verb::Create,
            Self::Update => Verb::Update,
            Self::Delete => Verb::Delete,
            Self::Connect => Verb::Connect,
        }
    }

    /// Its name in an AdmissionReview, such as `CREATE`.
    pub fn as_str(self) -> &'static str {
        self.inner().as_str()
    }
}

impl fmt::Display for Operation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}

/// Describes the request that carries an object. It starts as a create by a cluster
/// administrator, with strict field validation.
///
/// ```
/// use kcel::{Request, Scratch};
///
/// # let validator = kcel::Validator::builder().file("crd.yaml", std::fs::read("examples/quickstart/crd.yaml")?).build()?;
/// let stored = r#"{"apiVersion": "example.com/v1", "kind": "Scaler", "metadata": {"name": "a"},
///     "spec": {"target": "shop", "maxReplicas": 3}}"#;
/// let changed = stored.replace("shop", "search");
/// let verdict = validator.validate_with(&mut Scratch::new(), &changed, &Request::new().old(stored));
/// assert_eq!(verdict.causes()[0].field(), "spec.target");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Request<'a>(pub(crate) inner::Request<'a>);

impl Default for Request<'_> {
    fn default() -> Self {
        Self::new()
    }
}

impl<'a> Request<'a> {
    /// A create by `admin`, who is in `system:masters` and `system:authenticated`.
    pub const fn new() -> Self {
        Self(inner::Request::CREATE)
    }

    /// The stored object, which is pruned and defaulted first. It makes a create an update. For a
    /// [deletion](Operation::Delete), it is the object that is judged, in place of the body.
    pub fn old(self, json: &'a str) -> Self {
        Self(self.0.with_old(json))
    }

    /// What is done to the object. An update with no [old](Self::old) object is refused, and so is a
    /// create with one.
    pub fn operation(self, operation: Operation) -> Self {
        Self(inner::Request { operation: operation.inner(), ..self.0 })
    }

    /// Writes through a subresource: `status`, `scale` or `ephemeralcontainers`. The main resource
    /// is the empty name. For `scale`, the body is a Scale or the whole object, and the
    /// [old](Self::old) one is what it scales.
    ///
    /// ```
    /// use kcel::{Request, Scratch};
    ///
    /// # let validator = kcel::Validator::builder().file("crd.yaml", std::fs::read("examples/quickstart/crd.yaml")?).build()?;
    /// let json = r#"{"apiVersion": "example.com/v1", "kind": "Scaler", "metadata": {"name": "a"},
    ///     "spec": {"target": "shop", "maxReplicas": 3}}"#;
    /// let request = Request::new().old(json).subresource("status");
    /// let verdict = validator.validate_with(&mut Scratch::new(), json, &request);
    /// assert_eq!(verdict.status().unwrap().code(), 404); // A Scaler has none.
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn subresource(self, subresource: &'a str) -> Self {
        Self(inner::Request { subresource, ..self.0 })
    }

    /// The namespace of a namespaced object that names none, in place of `default`.
    ///
    /// ```
    /// use kcel::{Request, Scratch};
    ///
    /// # let validator = kcel::Validator::builder().file("crd.yaml", std::fs::read("examples/quickstart/crd.yaml")?).build()?;
    /// let json = r#"{"apiVersion": "example.com/v1", "kind": "Scaler", "metadata": {"name": "a"},
    ///     "spec": {"target": "shop", "maxReplicas": 3}}"#;
    /// let request = Request::new().namespace("team").keep_stored(true);
    /// let verdict = validator.validate_with(&mut Scratch::new(), json, &request);
    /// assert!(verdict.stored().unwrap().contains(r#""namespace":"team""#));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn namespace(self, namespace: &'a str) -> Self {
        Self(inner::Request { namespace, ..self.0 })
    }

    /// Who asks. Policies and rule sets see this as `request.userInfo`.
    ///
    /// ```
    /// use kcel::{Request, Scratch, Validator};
    ///
    /// let rules = r#"
    /// apiVersion: admissionregistration.k8s.io/v1
    /// kind: ValidatingAdmissionPolicy
    /// metadata: {name: staff}
    /// spec:
    ///   matchConstraints:
    ///     resourceRules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [configmaps]}]
    ///   validations: [{expression: "'staff' in request.userInfo.groups"}]
    /// ---
    /// apiVersion: admissionregistration.k8s.io/v1
    /// kind: ValidatingAdmissionPolicyBinding
    /// metadata: {name: everywhere}
    /// spec: {policyName: staff, validationActions: [Deny]}
    /// "#;
    /// let validator = Validator::builder().file("rules.yaml", rules).build()?;
    /// let json = r#"{"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "a"}}"#;
    ///
    /// let groups = ["staff".to_owned()];
    /// let request = Request::new().user("jo", &groups);
    /// assert!(validator.validate_with(&mut Scratch::new(), json, &request).is_allowed());
    /// assert!(!validator.validate(json).is_allowed());
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn user(self, name: &'a str, groups: &'a [String]) -> Self {
        Self(inner::Request { user: Some((name, groups)), ..self.0 })
    }

    /// What is done about a field that the schema does not have.
    pub fn unknown_fields(self, unknown_fields: Strictness) -> Self {
        Self(inner::Request { unknown_fields: unknown_fields.inner(), ..self.0 })
    }

    /// What is done about a kind that has no schema and that no policy matches.
    ///
    /// ```
    /// use kcel::{Request, Scratch, Strictness};
    ///
    /// # let validator = kcel::Validator::builder().file("crd.yaml", std::fs::read("examples/quickstart/crd.yaml")?).build()?;
    /// let json = r#"{"apiVersion": "example.com/v1", "kind": "Unheard"}"#;
    /// let request = Request::new().unknown_kinds(Strictness::Ignore);
    /// let verdict = validator.validate_with(&mut Scratch::new(), json, &request);
    /// assert!(verdict.is_allowed() && verdict.is_skipped());
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn unknown_kinds(self, unknown_kinds: Strictness) -> Self {
        Self(inner::Request { unknown_kinds: unknown_kinds.inner(), ..self.0 })
    }

    /// Checks a custom resource against this version of its CRD instead of the one it names, as a
    /// cluster with no conversion webhook would convert it.
    ///
    /// ```
    /// use kcel::{Request, Scratch, Validator};
    ///
    /// let crd = "
    /// apiVersion: apiextensions.k8s.io/v1
    /// kind: CustomResourceDefinition
    /// metadata: {name: notes.example.com}
    /// spec:
    ///   group: example.com
    ///   names: {kind: Note, plural: notes}
    ///   scope: Cluster
    ///   versions:
    ///   - {name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}
    ///   - {name: v2, served: true, storage: false, schema: {openAPIV3Schema: {type: object, required: [text]}}}
    /// ";
    /// let validator = Validator::builder().file("crd.yaml", crd).build()?;
    /// let json = r#"{"apiVersion": "example.com/v1", "kind": "Note", "metadata": {"name": "a"}}"#;
    /// let verdict = validator.validate_with(&mut Scratch::new(), json, &Request::new().against_version("v2"));
    /// assert_eq!(verdict.causes()[0].to_string(), "text: Required value");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn against_version(self, version: &'a str) -> Self {
        Self(inner::Request { against_version: Some(version), ..self.0 })
    }

    /// Whether a custom resource is judged as it is stored, to learn if it still fits its CRD: its
    /// `status` counts, ratcheting forgives nothing, and no error hides another. It does nothing
    /// for an update, or for a built-in kind.
    ///
    /// ```
    /// use kcel::{Request, Scratch};
    ///
    /// # let validator = kcel::Validator::builder().file("crd.yaml", std::fs::read("examples/quickstart/crd.yaml")?).build()?;
    /// let json = r#"{"apiVersion": "example.com/v1", "kind": "Scaler", "metadata": {"name": "a"},
    ///     "spec": {"minReplicas": 5, "maxReplicas": 3}}"#;
    /// let verdict = validator.validate_with(&mut Scratch::new(), json, &Request::new().audit(true));
    /// let fields: Vec<_> = verdict.causes().iter().map(|cause| cause.field()).collect();
    /// assert_eq!(fields, ["spec.target", "spec.minReplicas"]);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn audit(self, audit: bool) -> Self {
        Self(inner::Request { audit, ..self.0 })
    }

    /// Whether the object is judged as if [`Validator::mutate`](crate::Validator::mutate) were
    /// deployed as a webhook, so that the defaults of rule sets become part of it. Mutating policies
    /// apply either way.
    ///
    /// ```
    /// use kcel::{Request, Scratch, Validator};
    ///
    /// let rules = "{apiVersion: kcel/v1, kind: RuleSet, metadata: {name: frozen},
    ///     spec: {targets: [{kind: ConfigMap}], fields: {immutable: {default: true}}}}";
    /// let validator = Validator::builder().file("rules.yaml", rules).build()?;
    /// let json = r#"{"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "a"}}"#;
    /// let request = Request::new().keep_stored(true).mutate(true);
    /// let verdict = validator.validate_with(&mut Scratch::new(), json, &request);
    /// assert!(verdict.stored().unwrap().contains(r#""immutable":true"#));
    /// # Ok::<(), kcel::LoadError>(())
    /// ```
    pub fn mutate(self, mutate: bool) -> Self {
        Self(inner::Request { mutate, ..self.0 })
    }

    /// Whether the verdict and its diagnostics also have the [further
    /// denials](crate::Verdict::further_denials), which the server does not come to, and what is only
    /// [audited](crate::Verdict::audited). The verdict is otherwise the same.
    ///
    /// ```
    /// use kcel::{Request, Scratch, Validator};
    ///
    /// let rules = r#"
    /// apiVersion: admissionregistration.k8s.io/v1
    /// kind: ValidatingAdmissionPolicy
    /// metadata: {name: tidy}
    /// spec:
    ///   matchConstraints:
    ///     resourceRules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [configmaps]}]
    ///   validations: [{expression: has(object.data)}, {expression: has(object.metadata.labels)}]
    /// ---
    /// apiVersion: admissionregistration.k8s.io/v1
    /// kind: ValidatingAdmissionPolicyBinding
    /// metadata: {name: everywhere}
    /// spec: {policyName: tidy, validationActions: [Deny]}
    /// "#;
    /// let validator = Validator::builder().file("rules.yaml", rules).build()?;
    /// let json = r#"{"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "a"}}"#;
    /// let verdict = validator.validate_with(&mut Scratch::new(), json, &Request::new().every_violation(true));
    /// assert_eq!(verdict.causes().len(), 1);
    /// assert_eq!(verdict.further_denials()[0].rule_text(), Some("has(object.metadata.labels)"));
    /// assert!(verdict.audited().is_empty());
    /// # Ok::<(), kcel::LoadError>(())
    /// ```
    pub fn every_violation(self, every_violation: bool) -> Self {
        Self(inner::Request { every_violation, ..self.0 })
    }

    /// Whether the object is sent by server-side apply, which refuses more than a plain write.
    ///
    /// ```
    /// use kcel::{Request, Scratch, Validator};
    ///
    /// let validator = Validator::builder().build()?;
    /// let json = r#"{"apiVersion": "v1", "kind": "ServiceAccount", "metadata": {"name": "a"},
    ///     "secrets": [{"name": "token"}, {"name": "token"}]}"#;
    /// assert!(validator.validate(json).is_allowed());
    /// let verdict = validator.validate_with(&mut Scratch::new(), json, &Request::new().server_side(true));
    /// assert!(verdict.causes()[0].message().ends_with(r#"duplicate entries for key [name="token"]"#));
    /// # Ok::<(), kcel::LoadError>(())
    /// ```
    pub fn server_side(self, server_side: bool) -> Self {
        Self(inner::Request { server_side, ..self.0 })
    }

    /// Whether the verdict holds the [stored](crate::Verdict::stored) object, which takes time.
    pub fn keep_stored(self, keep_stored: bool) -> Self {
        Self(inner::Request { keep_stored, ..self.0 })
    }

    /// Whether each rule that does not hold is evaluated again, for its cause's
    /// [explanation](crate::Cause::explanation). The verdict is otherwise the same.
    pub fn explain(self, explain: bool) -> Self {
        Self(inner::Request { explain, ..self.0 })
    }

    /// Whether the verdict lists the [evaluations](crate::Verdict::runs) of rules, which takes time.
    pub fn record_runs(self, record_runs: bool) -> Self {
        Self(inner::Request { record_runs, ..self.0 })
    }

    /// Long work asks `interrupt` now and then. Once it says true, the request is denied with the
    /// status 504, `Timeout`.
    ///
    /// ```
    /// use std::time::Instant;
    /// use kcel::{Request, Scratch, Validator};
    ///
    /// let labels: serde_json::Value = (0..5000).map(|n| (format!("-{n}"), "")).collect();
    /// let json = serde_json::json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "a", "labels": labels}});
    /// let deadline = Instant::now();
    /// let is_late = || Instant::now() >= deadline;
    /// let request = Request::new().interrupt(&is_late);
    /// let verdict = Validator::builder().build()?.validate_with(&mut Scratch::new(), &json.to_string(), &request);
    /// assert!(verdict.is_interrupted() && !verdict.is_allowed());
    /// # Ok::<(), kcel::LoadError>(())
    /// ```
    pub fn interrupt(self, interrupt: &'a (dyn Fn() -> bool + Sync)) -> Self {
        Self(inner::Request { interrupt: Some(Interrupt(interrupt)), ..self.0 })
    }
}
