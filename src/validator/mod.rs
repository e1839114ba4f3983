//! Judges objects by the rules that were loaded.

mod assist;
mod builder;
mod keywords;
mod lookups;
mod policies;
mod review;
mod rule_sets;
mod rules;
mod scope;
mod translate;

use std::fmt;
use std::sync::{Arc, OnceLock};

use kcel_admission::Policies;
use kcel_document::json::Header;
use kcel_document::secret::is_secret_kind;
use kcel_rules::{Catalogue, NotFound};
use kcel_status::{Path, Subresource};
use kcel_value::Arena;

pub(crate) use self::builder::is_crd;
pub use self::builder::{LoadError, ValidatorBuilder};
pub use self::lookups::Lookups;
pub(crate) use self::policies::is_for_policies;
pub use self::review::{Review, ReviewError, ReviewOptions};
pub(crate) use self::rule_sets::is_rule_set;
pub use self::rules::{Rule, RuleOutcome, RuleRun};
pub use self::scope::{Scope, ScopeError};

use crate::diagnostic::{Diagnostic, Severity};
use crate::document::Document;
use crate::release::Release;
use crate::request::{Operation, Request, Strictness};
use crate::secrets::Secrets;
use crate::telling::{Mark, Telling};
use crate::verdict::{Cause, Note, Status, Verdict};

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
pub struct Validator {
    catalogue: Catalogue,
    policies: Policies,
    advice: Vec<Diagnostic>,
    pub(crate) extensions: bool,
    /// For the keywords of CRDs.
    unknown_fields: Strictness,
    /// The documents that were loaded, by the numbers that definitions and rules remember.
    sources: Vec<Arc<Document>>,
    /// The values of the Secrets among them, which policies may take as parameters.
    secrets: OnceLock<Secrets>,
    /// The numbers, ascending, of the sources whose faults are left for their own verdicts.
    neighbours: Vec<usize>,
    /// For each source: what is said of its keywords, once its kind has been used.
    keyword_checks: Vec<OnceLock<Option<Box<Verdict>>>>,
    rule_sets: Vec<kcel_rules::RuleSet>,
}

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

/// What admission asks of the schema, and gets from it.
#[derive(Default)]
struct Admission<'a> {
    wants_objects: bool,
    objects: Option<kcel_status::Admitted<'a>>,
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
        Release(self.catalogue.release())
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
        &self.advice
    }

    /// Judges the creation of an object. It takes JSON: for YAML, see [`Document`]. In a loop, prefer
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
        let header = match read_type(json) {
            Ok(header) => header,
            Err(message) => return self.bad_request(message),
        };
        if request.operation == Operation::Connect {
            return self.bad_request("a CONNECT is judged only in an AdmissionReview".to_owned());
        }
        scratch.arena.reset();
        let mut verdict = if self.policies.is_empty() {
            self.check(&scratch.arena, &header, json, request, &mut Admission::default())
        } else {
            self.admit(&scratch.arena, &header, json, request)
        };
        if verdict.is_interrupted {
            verdict = self.timed_out();
        }
        self.conceal(&mut verdict, &header.kind, [Some(json), request.old]);
        // Finding the errors' places in a huge document takes as much memory again.
        scratch.arena.release_if_large();
        verdict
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
        let loaded = self.sources.iter().filter(|one| is_secret_kind(one.header().kind()));
        Secrets::of(loaded.map(|one| one.json()).chain(objects))
    }

    /// Every verdict passes through here, so that none quotes a Secret.
    #[inline]
    fn conceal(&self, verdict: &mut Verdict, kind: &str, objects: [Option<&str>; 2]) {
        let Verdict { causes, warnings, advice, audit_annotations, .. } = &verdict;
        if causes.len() + warnings.len() + advice.len() + audit_annotations.len() == 0 {
            return;
        }
        if is_secret_kind(kind) {
            Secrets::of(objects.into_iter().flatten()).conceal_verdict(verdict, true);
        }
        self.secrets.get_or_init(|| self.secrets([])).conceal_verdict(verdict, false);
    }

    /// All that comes before the policies.
    #[inline]
    fn check<'a>(
        &'a self,
        arena: &'a Arena,
        header: &Header<'_>,
        json: &'a str,
        request: &Request<'a>,
        admission: &mut Admission<'a>,
    ) -> Verdict {
        if request.operation != Operation::Delete
            && let Some(lint) = self.lint_rules(header, json, request.unknown_fields)
        {
            return lint.verdict;
        }
        let (schema, convert) = match self.find(header, request) {
            Ok(found) => found,
            Err(not_found) => return self.not_found(&not_found, header, request),
        };
        if self.is_refused(schema.definition()) {
            let kind = &header.kind;
            return self.refuse(missing(format!(
                "the CRD of {kind} has an unknown field, so it is not loaded"
            )));
        }
        if request.operation == Operation::Delete {
            return Verdict::allowed();
        }
        let subresource = match request.subresource {
            "" => None,
            "status" => Some(Subresource::Status),
            other => {
                return self.refuse(missing(format!("the subresource {other:?} is not known")));
            }
        };
        if request.old.is_none()
            && (request.operation == Operation::Update || subresource.is_some())
        {
            return self.refuse(missing("there is no stored object to update".to_owned()));
        }
        let write = kcel_status::Request {
            old: request.old,
            subresource,
            namespace: request.namespace,
            unknown_fields: request.unknown_fields.for_fields(),
            convert,
            want_stored: request.keep_stored,
            want_runs: request.record_runs,
            want_traces: request.explain,
            want_admitted: admission.wants_objects,
            interrupt: request.given_interrupt(),
        };
        let verdict;
        (verdict, admission.objects) = schema.validate_in(arena, json, &write);
        self.translate(verdict, Some(schema))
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
        let broken = self.broken_rules_of(|source| !self.is_neighbour(source));
        self.unknown_keywords().chain(broken).collect()
    }

    fn broken_rules_of(&self, is_wanted: impl Fn(usize) -> bool) -> Vec<Diagnostic> {
        let mut broken: Vec<_> =
            self.catalogue.compiled().flat_map(|schema| schema.problems()).collect();
        broken.retain(|problem| is_wanted(problem.source));
        self.describe(broken, Severity::Error)
    }

    fn describe(
        &self,
        mut broken: Vec<&kcel_rules::Problem>,
        severity: Severity,
    ) -> Vec<Diagnostic> {
        broken.sort_by_key(|problem| (problem.source, &problem.location));
        broken.dedup_by_key(|problem| (problem.source, &problem.location, problem.error.keyword));
        let tell = |problem: &kcel_rules::Problem| {
            let (path, error) = (problem.path().to_string(), &problem.error);
            let telling = match &error.issues {
                Some(issues) => Telling::of_issues(&path, issues),
                None => Telling::new(&error.detail, Mark::Value(path)),
            };
            match self.sources.get(problem.source) {
                Some(document) => telling.diagnostic(severity, document),
                None => Diagnostic::new(severity, telling.text),
            }
        };
        broken.into_iter().map(tell).collect()
    }

    /// The schema to check against, and whether it is another version's than the object names.
    #[inline]
    fn find(
        &self,
        header: &Header<'_>,
        request: &Request<'_>,
    ) -> Result<(&kcel_rules::Validator, bool), NotFound> {
        let is_custom = || {
            let definition = self.catalogue.definition(header.group_version().0, &header.kind);
            definition.is_some_and(|definition| definition.decoding == kcel_rules::Decoding::Custom)
        };
        match request.against_version.filter(|_| is_custom()) {
            Some(version) => {
                Ok((self.catalogue.find_against(&header.api_version, &header.kind, version)?, true))
            }
            None => Ok((self.catalogue.find(&header.api_version, &header.kind)?, false)),
        }
    }

    fn not_found(
        &self,
        not_found: &NotFound,
        header: &Header<'_>,
        request: &Request<'_>,
    ) -> Verdict {
        if *not_found != NotFound::Kind {
            return self.refuse(not_found.cause());
        }
        // kubectl's words (`meta.NoKindMatchError`).
        let detail =
            format!("no matches for kind {:?} in version {:?}", header.kind, header.api_version);
        let mut verdict = self.refuse(kcel_status::Cause { detail, ..not_found.cause() });
        let help = self.near_kind(header).unwrap_or_else(|| {
            "load its CRD among the rules, or pass over unknown kinds".to_owned()
        });
        verdict.causes.iter_mut().for_each(|cause| cause.telling.help.push(help.clone()));
        let skipped = Verdict { is_skipped: true, ..Verdict::allowed() };
        let warn = |cause: Cause| Note { severity: Severity::Warning, telling: cause.telling };
        match request.unknown_kinds {
            Strictness::Error => verdict,
            Strictness::Warn => {
                Verdict { warnings: verdict.causes.into_iter().map(warn).collect(), ..skipped }
            }
            Strictness::Ignore => skipped,
        }
    }

    /// Help for a kind that is known in another group, or in another case.
    fn near_kind(&self, header: &Header<'_>) -> Option<String> {
        let (group, kind) =
            self.catalogue.kinds().find(|(_, kind)| kind.eq_ignore_ascii_case(&header.kind))?;
        let group = if group.is_empty() { "the core group" } else { group };
        Some(format!("there is a {kind} in {group}; for another, load its CRD among the rules"))
    }

    pub(crate) fn bad_request(&self, message: String) -> Verdict {
        self.refuse(kcel_status::Cause::bad_request(Path::root(), message))
    }

    #[cold]
    fn timed_out(&self) -> Verdict {
        let status = Status { code: 504, reason: "Timeout" };
        Verdict {
            is_interrupted: true,
            ..self.given_up(status, "the rules could not be evaluated in time")
        }
    }

    fn given_up(&self, status: Status, message: &str) -> Verdict {
        let mut verdict = self.bad_request(message.to_owned());
        verdict.causes.iter_mut().for_each(|cause| cause.reason = status.reason);
        Verdict { status: Some(status), ..verdict }
    }

    fn refuse(&self, cause: kcel_status::Cause) -> Verdict {
        self.translate(kcel_status::Verdict::refusal(cause), None)
    }
}

impl fmt::Debug for Validator {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Validator").field("documents", &self.sources.len()).finish_non_exhaustive()
    }
}

impl fmt::Debug for Scratch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Scratch").finish_non_exhaustive()
    }
}

/// An object's `apiVersion` and `kind`, or kubectl's complaint about them.
#[inline]
pub(crate) fn read_type(json: &str) -> Result<Header<'_>, String> {
    let header = Header::of_type(json).map_err(|error| format!("invalid JSON: {error}"))?;
    match (header.api_version.is_empty(), header.kind.is_empty()) {
        (false, false) => Ok(header),
        (true, false) => Err("apiVersion not set".to_owned()),
        (false, true) => Err("kind not set".to_owned()),
        (true, true) => Err("apiVersion not set, kind not set".to_owned()),
    }
}

fn missing(message: String) -> kcel_status::Cause {
    let cause = kcel_status::Cause::bad_request(Path::root(), message);
    kcel_status::Cause { reason: kcel_status::Reason::NoSuchResource, ..cause }
}
