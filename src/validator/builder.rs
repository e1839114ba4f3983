//! Loads rules.

use std::fmt;
use std::sync::Arc;

use kcel_document::json;
use kcel_schema::lint::may_use_additions;
use kcel_schema::{Catalogue, Definition, OpenApi, ReadError, Reader, RuleSet};

use super::{Validator, is_rule_set, read_type};
use crate::diagnostic::{Diagnostic, Severity};
use crate::document::Document;
use crate::lint::LintOptions;
use crate::release::Release;
use crate::request::Strictness;

/// Gathers the rules of a [`Validator`], in any order. Of two CRDs for one kind, the later counts.
///
/// ```
/// use kcel::{Release, Validator};
///
/// let crd = std::fs::read("examples/quickstart/crd.yaml")?;
/// let validator = Validator::builder().release(Release::LATEST).file("crd.yaml", crd).build()?;
/// assert_eq!((validator.release(), validator.rules().len()), (Release::LATEST, 3));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct ValidatorBuilder {
    release: Release,
    extensions: bool,
    lazy: bool,
    without_built_in_rules: bool,
    documents: Vec<(Document, Need)>,
    errors: Vec<Diagnostic>,
}

/// Whether a document that cannot be loaded fails the build.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Need {
    Required,
    Optional,
}

impl ValidatorBuilder {
    /// The Kubernetes release whose libraries and behaviour apply.
    pub fn release(self, release: Release) -> Self {
        Self { release, ..self }
    }

    /// Whether CRDs and policies may use kcel's [additions](crate#additions). By default they may not.
    ///
    /// ```
    /// let crd = std::fs::read_to_string("examples/quickstart/crd.yaml")?;
    /// let crd = crd.replace("self == oldSelf", "path.isClean(self)");
    /// let builder = kcel::Validator::builder().file("crd.yaml", crd);
    /// assert!(builder.clone().build().is_err());
    /// assert!(builder.extensions(true).build().is_ok());
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn extensions(self, extensions: bool) -> Self {
        Self { extensions, ..self }
    }

    /// Whether a kind is compiled only when its first object comes, for a quick start. A rule that
    /// does not compile then does not fail the build: see [`Validator::broken_rules`].
    pub fn lazy(self, lazy: bool) -> Self {
        Self { lazy, ..self }
    }

    /// Whether the rule sets that give Kubernetes' own validation apply, as they do by default.
    /// Without them a built-in kind is held to its schema alone.
    ///
    /// ```
    /// use kcel::Validator;
    ///
    /// let empty = r#"{"apiVersion": "v1", "kind": "PersistentVolume", "metadata": {"name": "a"}}"#;
    /// assert!(!Validator::builder().build()?.validate(empty).is_allowed());
    /// assert!(Validator::builder().built_in_rules(false).build()?.validate(empty).is_allowed());
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn built_in_rules(self, built_in_rules: bool) -> Self {
        Self { without_built_in_rules: !built_in_rules, ..self }
    }

    /// Adds every document of a YAML or JSON file. `name` is the file's name in messages.
    pub fn file(mut self, name: &str, contents: impl AsRef<[u8]>) -> Self {
        for document in Document::read(name, contents.as_ref()) {
            match document {
                Ok(document) => self = self.document(document),
                Err(error) => self.errors.push(error),
            }
        }
        self
    }

    /// Adds a CRD, an OpenAPI v3 document, a rule set, a policy, a binding, a parameter object or a Namespace.
    ///
    /// ```
    /// let crd = kcel::Document::read("crd.yaml", &std::fs::read("examples/quickstart/crd.yaml")?).next().unwrap()?;
    /// let validator = kcel::Validator::builder().document(crd).build()?;
    /// assert_eq!(validator.rules()[0].subject(), "Scaler");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn document(mut self, document: Document) -> Self {
        self.documents.push((document, Need::Required));
        self
    }

    /// Takes what can be learnt from a document that is itself to be judged: a CRD's kind, or a rule
    /// set's definitions. Anything else is passed over, and so is a CRD that cannot be read: what is
    /// wrong with it is left for its own verdict.
    ///
    /// ```
    /// use kcel::{Document, Validator, ValidatorBuilder};
    ///
    /// let files = ["good.yaml", "crd.yaml"].map(|name| format!("examples/quickstart/{name}"));
    /// let mut documents = Vec::new();
    /// for file in files {
    ///     documents.extend(Document::read(&file, &std::fs::read(&file)?).flatten());
    /// }
    /// let validator = documents.iter().cloned().fold(Validator::builder(), ValidatorBuilder::learn_from).build()?;
    /// assert!(documents.iter().all(|document| validator.validate(document.json()).is_allowed()));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn learn_from(mut self, document: Document) -> Self {
        if read_type(document.json()).is_ok_and(|header| is_crd(&header) || is_rule_set(&header)) {
            self.documents.push((document, Need::Optional));
        }
        self
    }

    /// Reads and compiles the rules.
    ///
    /// # Errors
    ///
    /// Every document that cannot be read or used, and every rule that does not compile.
    pub fn build(self) -> Result<Validator, LoadError> {
        let Self { release, extensions, lazy, without_built_in_rules, documents, mut errors } =
            self;
        let mut validator = Validator {
            catalogue: Catalogue::new(release.0),
            policies: kcel_admission::Policies::default(),
            advice: Vec::new(),
            extensions,
            sources: Vec::new(),
            neighbours: Vec::new(),
            rule_sets: Vec::new(),
        };
        let mut pending = Pending::default();
        for (document, need) in documents {
            let loaded = validator.load(&document, need, &mut pending);
            match need {
                Need::Required => {
                    errors.extend(loaded.err());
                    validator.advice.extend(document.notices());
                }
                Need::Optional => validator.neighbours.push(validator.sources.len()),
            }
            validator.sources.push(Arc::new(document));
        }
        validator.catalogue.add_built_in(pending.open_api, !without_built_in_rules);
        errors.extend(validator.apply_rule_sets());
        errors.extend(validator.load_policies(&pending.for_policies));
        if !lazy {
            validator.compile_all();
            errors.extend(validator.broken_rules());
        } else {
            errors.extend(validator.broken_rule_sets());
        }
        if errors.is_empty() { Ok(validator) } else { Err(LoadError { errors }) }
    }
}

/// What must wait until every document has been read.
#[derive(Default)]
struct Pending {
    open_api: OpenApi,
    /// The numbers of the documents that hold no schema.
    for_policies: Vec<usize>,
}

impl Validator {
    /// Loads the document that will be the next of the sources.
    fn load(
        &mut self,
        document: &Document,
        need: Need,
        pending: &mut Pending,
    ) -> Result<(), Diagnostic> {
        let error_at = |field: &str, message: String| {
            Diagnostic::new(Severity::Error, message).at(document.locate(field))
        };
        let misread = |error| misread(document, &error);

        let json = json::parse_serde(document.json())
            .map_err(|error| error_at("", format!("invalid JSON: {error}")))?;
        if kcel_schema::is_openapi(&json) {
            return pending.open_api.add(&json, self.sources.len()).map_err(misread);
        }
        let header = read_type(document.json()).map_err(|message| error_at("", message))?;
        if is_rule_set(&header) {
            self.rule_sets.push(RuleSet::read(&json, self.sources.len()).map_err(misread)?);
            if need == Need::Optional && json["spec"].get("targets").is_some() {
                self.advice.extend(self.unapplied_advice(document));
            }
            return Ok(());
        }
        let reader = Reader { source: self.sources.len(), ..Reader::new(self.extensions) };
        if !is_crd(&header) {
            pending.for_policies.push(self.sources.len());
            return Ok(());
        }
        if !self.catalogue.add(Definition::from_crd(&json, &reader).map_err(misread)?) {
            self.advice.extend(self.replacement_advice(document));
        }
        // A neighbour is linted when its own turn comes.
        if need == Need::Required && !self.extensions && may_use_additions(&json) {
            let lint = self
                .lint_with(document.json(), &LintOptions::new().unknown_fields(Strictness::Ignore));
            let findings = lint.verdict().diagnostics(document).into_iter();
            self.advice.extend(findings.filter(|finding| finding.code() == "addition"));
        }
        Ok(())
    }

    /// For a CRD that takes the place of an earlier one, unless they are the same.
    fn replacement_advice(&self, crd: &Document) -> Option<Diagnostic> {
        let header = crd.header();
        let earlier = self.sources.iter().rfind(|earlier| earlier.header() == header)?;
        let message = format!("this CRD replaces a different one at {}", earlier.locate(""));
        (earlier.json() != crd.json())
            .then(|| Diagnostic::new(Severity::Advice, message).at(crd.locate("metadata.name")))
    }

    /// For a rule set among the objects, unless it was also given as a rule.
    fn unapplied_advice(&self, rule_set: &Document) -> Option<Diagnostic> {
        let advice = Diagnostic::new(Severity::Advice, "this rule set is checked, but not applied")
            .at(rule_set.locate("kind"))
            .with_help("load it among the rules to hold the other documents to it");
        self.sources.iter().all(|earlier| earlier.json() != rule_set.json()).then_some(advice)
    }

    fn compile_all(&self) {
        self.catalogue.definitions().for_each(|definition| self.compile(definition));
    }

    pub(super) fn compile(&self, definition: &Definition) {
        for version in &definition.versions {
            // A version that is not served is not found, and needs no compiling.
            _ = self.catalogue.find(&definition.api_version(version), &definition.kind);
        }
    }
}

pub(super) fn misread(document: &Document, error: &ReadError) -> Diagnostic {
    Diagnostic::new(Severity::Error, error.to_string()).at(document.locate(&error.path.to_string()))
}

pub(crate) fn is_crd(header: &json::Header<'_>) -> bool {
    header.kind == "CustomResourceDefinition" && header.group_version().0 == "apiextensions.k8s.io"
}

/// Why rules could not be loaded. It displays as one line for each problem.
///
/// ```
/// let error = kcel::Validator::builder().file("rules.yaml", "kind: [").build().unwrap_err();
/// assert_eq!(error.to_string(), "rules.yaml:1:7: invalid YAML: unclosed bracket '['");
/// assert_eq!(error.diagnostics()[0].location().unwrap().column(), 7);
/// ```
#[derive(Clone, Debug)]
pub struct LoadError {
    errors: Vec<Diagnostic>,
}

impl LoadError {
    /// Each problem with its file and line. There is at least one.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.errors
    }
}

impl fmt::Display for LoadError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let lines: Vec<String> = self.errors.iter().map(ToString::to_string).collect();
        f.write_str(&lines.join("\n"))
    }
}

impl std::error::Error for LoadError {}
