//! Judges objects by the rules that were loaded.

mod builder;
mod lookups;
mod review;
mod rules;
mod scope;

use std::fmt;

use bytemuck::TransparentWrapper;
use kcel_value::Arena;

pub use self::builder::{LoadError, ValidatorBuilder};
pub use self::lookups::Lookups;
pub use self::review::{Review, ReviewError, ReviewOptions};
pub use self::rules::{Rule, RuleOutcome, RuleRun};
pub use self::scope::{Scope, ScopeError};
use crate::diagnostic::Diagnostic;
use crate::release::Release;
use crate::request::Request;
use crate::secrets::Secrets;
use crate::verdict::Verdict;

/// Gives the API server's answer for objects of the kinds that it has rules for.
///
/// It is built once, and shared between threads. Each thread brings its own [`Scratch`].
///
/// ```
/// use kcel::{Request, Scratch, Validator};
///
/// let crd = r#"
/// apiVersion: apiextensions.k8s.io/v1
/// kind: CustomResourceDefinition
/// metadata: {name: ranges.example.com}
/// spec:
///   group: example.com
///   names: {kind: Range, plural: ranges}
///   scope: Cluster
///   versions:
///   - name: v1
///     served: true
///     storage: true
///     schema:
///       openAPIV3Schema:
///         type: object
///         properties:
///           low: {type: integer}
///           high: {type: integer, default: 10}
///         x-kubernetes-validations:
///         - {rule: self.low <= self.high, message: low is above high, fieldPath: .low}
/// "#;
/// let validator = Validator::builder().file("crd.yaml", crd).build()?;
///
/// let mut scratch = Scratch::new();
/// let json = r#"{"apiVersion": "example.com/v1", "kind": "Range", "metadata": {"name": "a"}, "low": 11}"#;
/// let verdict = validator.validate_with(&mut scratch, json, &Request::new());
///
/// assert!(!verdict.is_allowed());
/// assert_eq!(verdict.causes()[0].field(), "low");
/// assert_eq!(verdict.causes()[0].rule_text(), Some("self.low <= self.high"));
/// # Ok::<(), kcel::LoadError>(())
/// ```
pub struct Validator(pub(crate) kcel_pipeline::Validator);

/// The memory that validation works in. Reused, it lets a valid object pass with no allocation.
///
/// ```
/// use kcel::{Request, Scratch};
///
/// # let validator = kcel::Validator::builder().file("crd.yaml", std::fs::read("examples/quickstart/crd.yaml")?).build()?;
/// let json = r#"{"apiVersion": "example.com/v1", "kind": "Scaler", "metadata": {"name": "a"},
///     "spec": {"target": "shop", "maxReplicas": 3}}"#;
/// let (mut scratch, request) = (Scratch::new(), Request::new());
/// for _ in 0..3 {
///     assert!(validator.validate_with(&mut scratch, json, &request).is_allowed());
/// }
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Default)]
pub struct Scratch {
    arena: Arena,
}

impl Scratch {
    /// An empty one, which grows to fit.
    pub fn new() -> Self {
        Self::default()
    }
}

impl Validator {
    /// Starts one for the [default release](Release::DEFAULT), which knows only the built-in kinds.
    pub fn builder() -> ValidatorBuilder {
        ValidatorBuilder::default()
    }

    /// The release whose behaviour it has.
    pub fn release(&self) -> Release {
        Release(self.0.release())
    }

    /// What deserves a word about the rules that were loaded, such as a policy with no binding.
    ///
    /// ```
    /// let crd = std::fs::read_to_string("examples/quickstart/crd.yaml")?;
    /// let edited = crd.replace("30s", "45s");
    /// let validator = kcel::Validator::builder().file("a.yaml", crd).file("b.yaml", edited).build()?;
    /// assert_eq!(validator.advice()[0].message(), "this CRD replaces a different one at a.yaml:1:1");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn advice(&self) -> &[Diagnostic] {
        Diagnostic::wrap_slice(self.0.advice())
    }

    /// Judges the creation of an object. It takes JSON: for YAML, see [`Document`](crate::Document). In a loop, prefer
    /// [`validate_with`](Self::validate_with).
    ///
    /// ```
    /// let validator = kcel::Validator::builder().build()?;
    /// let verdict = validator.validate(r#"{"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "A"}}"#);
    /// assert_eq!(verdict.causes()[0].field(), "metadata.name");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn validate(&self, json: &str) -> Verdict {
        self.validate_with(&mut Scratch::new(), json, &Request::new())
    }

    /// Judges a request whose body is `json`. Text that is no object is refused as a bad request.
    pub fn validate_with(
        &self,
        scratch: &mut Scratch,
        json: &str,
        request: &Request<'_>,
    ) -> Verdict {
        Verdict(self.0.validate(&mut scratch.arena, json, &request.0))
    }

    /// As [`validate_with`](Self::validate_with), but an object that SOPS has encrypted is judged as
    /// it will be once it is decrypted, except for its encrypted values. If its kind is among those,
    /// it is [skipped](Verdict::is_skipped).
    ///
    /// ```
    /// use kcel::{Request, Scratch, Validator};
    ///
    /// let validator = Validator::builder().build()?;
    /// let json = r#"{"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "a"},
    ///     "data": {"word": "ENC[AES256_GCM,data:AA==,iv:AA==,tag:AA==,type:str]"}, "sops": {"version": "3.9.0"}}"#;
    /// let verdict = validator.validate_encrypted(&mut Scratch::new(), json, &Request::new());
    /// assert!(verdict.is_allowed() && verdict.is_encrypted());
    /// assert!(!validator.validate(json).is_allowed());
    /// # Ok::<(), kcel::LoadError>(())
    /// ```
    pub fn validate_encrypted(
        &self,
        scratch: &mut Scratch,
        json: &str,
        request: &Request<'_>,
    ) -> Verdict {
        Verdict(self.0.validate_encrypted(&mut scratch.arena, json, &request.0))
    }

    /// The values of the Secrets that it has loaded as parameters, and of those in `objects`.
    ///
    /// ```
    /// let validator = kcel::Validator::builder().build()?;
    /// let secrets = validator.secrets([r#"{"kind": "Secret", "data": {"a": "aHVudGVyMg=="}}"#]);
    /// assert_eq!(secrets.conceal(r#""hunter2""#), r#""<hidden>""#);
    /// # Ok::<(), kcel::LoadError>(())
    /// ```
    pub fn secrets<'a>(&'a self, objects: impl IntoIterator<Item = &'a str>) -> Secrets {
        Secrets(self.0.secrets(objects))
    }

    /// The rules that do not compile and the [unknown keywords](ValidatorBuilder::unknown_fields), of
    /// the kinds that have been used so far. Only a [lazy](ValidatorBuilder::lazy) validator has any.
    ///
    /// ```
    /// let crd = std::fs::read_to_string("examples/quickstart/crd.yaml")?.replace("oldSelf", "oldSlef");
    /// let validator = kcel::Validator::builder().lazy(true).file("crd.yaml", crd).build()?;
    /// assert!(validator.broken_rules().is_empty());
    ///
    /// _ = validator.validate(r#"{"apiVersion": "example.com/v1", "kind": "Scaler"}"#);
    /// assert!(validator.broken_rules()[0].message().contains("oldSlef"));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn broken_rules(&self) -> Vec<Diagnostic> {
        self.0.broken_rules().into_iter().map(Diagnostic).collect()
    }

    /// The advice that a [lazy](crate::ValidatorBuilder::lazy) validator has come upon since it was
    /// built: unknown keywords that do not keep their CRD from loading.
    ///
    /// ```
    /// let crd = std::fs::read_to_string("examples/quickstart/crd.yaml")?.replace("minimum", "minimun");
    /// let builder = kcel::Validator::builder().lazy(true).unknown_fields(kcel::Strictness::Warn);
    /// let validator = builder.file("crd.yaml", crd).build()?;
    /// assert!(validator.late_advice().is_empty());
    ///
    /// _ = validator.validate(r#"{"apiVersion": "example.com/v1", "kind": "Scaler"}"#);
    /// assert!(validator.late_advice()[0].message().contains("minimun"));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn late_advice(&self) -> Vec<Diagnostic> {
        self.0.late_advice().into_iter().map(Diagnostic).collect()
    }
}

impl fmt::Debug for Validator {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl fmt::Debug for Scratch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Scratch").finish_non_exhaustive()
    }
}
