//! Loads rules.

use std::collections::HashSet;
use std::sync::{Arc, OnceLock};
use std::{fmt, mem};

use kcel_admission::Role;
use kcel_builtin::OpenApi;
use kcel_document::json;
use kcel_lint::may_use_additions;
use kcel_openapi::{ReadError, Reader};
use kcel_rules::{Catalogue, Definition, RuleSet};

use super::{Lookups, Validator};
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
    unknown_fields: Strictness,
    namespace: Option<String>,
    documents: Vec<Pushed>,
    /// The name of each bundle.
    bundles: Vec<String>,
    lookups: Lookups,
    errors: Vec<Diagnostic>,
}

#[derive(Clone, Debug)]
struct Pushed {
    document: Document,
    role: Role,
    /// The number of its bundle. `None` for a neighbour, whose faults do not fail the build.
    bundle: Option<usize>,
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

    /// What a keyword that the server does not know does to a CRD. By default the CRD does not load,
    /// as with kubectl, because the rules under a misspelt keyword would be lost.
    ///
    /// ```
    /// let crd = std::fs::read_to_string("examples/quickstart/crd.yaml")?.replace("minimum", "minimun");
    /// let builder = kcel::Validator::builder().file("crd.yaml", crd);
    /// assert!(builder.clone().build().is_err());
    /// assert_eq!(builder.unknown_fields(kcel::Strictness::Warn).build()?.advice().len(), 1);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn unknown_fields(self, unknown_fields: Strictness) -> Self {
        Self { unknown_fields, ..self }
    }

    /// The namespace of the parameter objects that are [learnt from](Self::learn_from) and name
    /// none. It should be [that of the requests](crate::Request::namespace). By default, `default`.
    pub fn namespace(self, namespace: &str) -> Self {
        Self { namespace: Some(namespace.to_owned()), ..self }
    }

    /// Adds the documents of a YAML or JSON file as a [bundle](Self::bundle), if it has any. `name`
    /// is the file's name in messages.
    pub fn file(mut self, name: &str, contents: impl AsRef<[u8]>) -> Self {
        let documents: Vec<_> = Document::read(name, contents.as_ref())
            .filter_map(|outcome| outcome.map_err(|error| self.errors.push(error)).ok())
            .collect();
        if documents.is_empty() { self } else { self.bundle(name, documents) }
    }

    /// Adds the rules among some documents, such as those of a folder or of an operator's release.
    /// What holds no rules is passed over. If nothing is left, the build fails, naming `name`.
    ///
    /// ```
    /// use kcel::{Document, Validator};
    ///
    /// let account = "{apiVersion: v1, kind: ServiceAccount, metadata: {name: operator}}";
    /// let crd = std::fs::read_to_string("examples/quickstart/crd.yaml")?;
    /// let load = |yaml: &str| {
    ///     Validator::builder().bundle("release", Document::read("all.yaml", yaml.as_bytes()).flatten()).build()
    /// };
    /// assert_eq!(load(&format!("{account}\n---\n{crd}"))?.rules().len(), 3);
    /// assert_eq!(load(account).unwrap_err().diagnostics()[0].message(), "no rules found in release");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn bundle(mut self, name: &str, documents: impl IntoIterator<Item = Document>) -> Self {
        for document in documents {
            match Role::of(document.json()) {
                Ok(role) => self.push(Pushed { document, role, bundle: Some(self.bundles.len()) }),
                Err((field, message)) => {
                    let error = Diagnostic::new(Severity::Error, message);
                    self.errors.push(error.at(document.locate(field)));
                }
            }
        }
        self.bundles.push(name.to_owned());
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
    pub fn document(self, document: Document) -> Self {
        let name = document.file().to_owned();
        self.bundle(&name, [document])
    }

    /// Takes what a cluster would apply of a document that is itself to be judged: a CRD, a rule set,
    /// a policy, a binding, or an object that a policy looks up. Anything else is passed over, and so
    /// is what cannot be loaded: what is wrong with it is left for its own verdict.
    ///
    /// Any object may turn out to be a parameter, so each is held until the build. For a long
    /// stream, see [`Lookups`].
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
        match Role::of(document.json()) {
            Ok(Role::OpenApi | Role::Unsupported | Role::Data) | Err(_) => {}
            Ok(role) => self.push(Pushed { document, role, bundle: None }),
        }
        self
    }

    /// The objects that the policies and bindings added so far may look up.
    pub fn lookups(&self) -> &Lookups {
        &self.lookups
    }

    fn push(&mut self, pushed: Pushed) {
        if matches!(pushed.role, Role::Policy | Role::Binding) {
            self.lookups.0.add(pushed.document.json());
        }
        self.documents.push(pushed);
    }

    fn is_of_use(&self, Pushed { document, role, bundle }: &Pushed) -> bool {
        match (role, bundle) {
            (Role::Unsupported | Role::Data, _) => false,
            (Role::Object, Some(_)) => self.lookups.0.fits(document.json()),
            (Role::Object, None) => self.lookups.includes(document),
            _ => true,
        }
    }

    /// An error for each bundle that gives nothing.
    fn empty_bundles(&self) -> Vec<Diagnostic> {
        let mut first_of = vec![(None, false); self.bundles.len()];
        for pushed in &self.documents {
            if let Some((first, gives)) = pushed.bundle.map(|number| &mut first_of[number]) {
                first.get_or_insert(&pushed.document);
                *gives = *gives || self.is_of_use(pushed);
            }
        }
        let empty = self.bundles.iter().zip(first_of).filter(|(_, (_, gives))| !gives);
        let error = |(name, (first, _)): (&String, (Option<&Document>, _))| {
            let error = Diagnostic::new(Severity::Error, format!("no rules found in {name}"));
            let Some(first) = first else { return error };
            error.at(first.locate("kind")).with_help(
                "rules are CRDs, OpenAPI documents, rule sets, policies, bindings, Namespaces, \
                 and objects of a loaded policy's paramKind",
            )
        };
        empty.map(error).collect()
    }

    /// Reads and compiles the rules.
    ///
    /// # Errors
    ///
    /// Every document that cannot be read or used, and every rule that does not compile.
    pub fn build(mut self) -> Result<Validator, LoadError> {
        let mut errors = mem::take(&mut self.errors);
        // What could not be read may have been a bundle's rules, or the policy for its parameters.
        if errors.is_empty() {
            errors = self.empty_bundles();
        }
        let mut validator = Validator {
            catalogue: Catalogue::new(self.release.0),
            policies: kcel_admission::Policies::default(),
            advice: Vec::new(),
            extensions: self.extensions,
            unknown_fields: self.unknown_fields,
            sources: Vec::new(),
            secrets: Default::default(),
            neighbours: Vec::new(),
            keyword_checks: Vec::new(),
            rule_sets: Vec::new(),
        };
        let mut pending = Pending::default();
        for pushed in mem::take(&mut self.documents) {
            if pushed.bundle.is_some() {
                validator.advice.extend(pushed.advice());
            }
            if !self.is_of_use(&pushed) {
                continue;
            }
            let loaded = validator.load(&pushed, &mut pending);
            match pushed.bundle {
                Some(_) => errors.extend(loaded.err()),
                None => validator.neighbours.push(validator.sources.len()),
            }
            validator.sources.push(Arc::new(pushed.document));
            validator.keyword_checks.push(OnceLock::new());
        }
        kcel_builtin::add_to(
            &mut validator.catalogue,
            pending.open_api,
            !self.without_built_in_rules,
        );
        errors.extend(validator.apply_given_rule_sets());
        if self.lazy {
            errors.extend(validator.broken_rule_sets());
        }
        validator.apply_neighbouring_rule_sets();
        errors.extend(validator.load_policies(&pending.for_policies, self.namespace.as_deref()));
        if !self.lazy {
            validator.compile_all();
            errors.extend(validator.broken_rules());
            validator.advice.extend(validator.late_advice());
            // All have passed, and their advice has been given.
            validator.keyword_checks.clear();
        }
        if errors.is_empty() { Ok(validator) } else { Err(LoadError { errors }) }
    }
}

impl Pushed {
    /// What is lost in reading it, or in passing it over.
    fn advice(&self) -> impl Iterator<Item = Diagnostic> {
        let unsupported = (self.role == Role::Unsupported).then(|| {
            let text = format!("a {} is not applied", self.document.header().kind());
            Diagnostic::new(Severity::Advice, text).at(self.document.locate("kind"))
        });
        self.document.notices().chain(unsupported)
    }
}

/// What must wait until every document has been read.
#[derive(Default)]
struct Pending {
    open_api: OpenApi,
    /// The number and role of each document that holds no schema.
    for_policies: Vec<(usize, Role)>,
    /// The text of each rule set.
    rule_sets: HashSet<String>,
}

impl Validator {
    /// Loads the document that will be the next of the sources.
    fn load(&mut self, pushed: &Pushed, pending: &mut Pending) -> Result<(), Diagnostic> {
        let (document, source) = (&pushed.document, self.sources.len());
        let misread = |error| misread(document, &error);
        let parse = || {
            json::parse_serde(document.json()).map_err(|error| {
                Diagnostic::new(Severity::Error, format!("invalid JSON: {error}"))
                    .at(document.locate(""))
            })
        };
        match pushed.role {
            Role::OpenApi => pending.open_api.add(&parse()?, source).map_err(misread)?,
            // One that is given twice must not give each error twice.
            Role::RuleSet if !pending.rule_sets.insert(document.json().to_owned()) => {}
            Role::RuleSet => {
                self.rule_sets.push(RuleSet::read(&parse()?, source).map_err(misread)?)
            }
            Role::Crd => {
                let (json, reader) = (parse()?, Reader { source, ..Reader::new(self.extensions) });
                if !self.catalogue.add(Definition::from_crd(&json, &reader).map_err(misread)?) {
                    let header = document.header();
                    let earlier = self.sources.iter().rfind(|earlier| earlier.header() == header);
                    self.advice.extend(earlier.and_then(|one| replacement("CRD", one, document)));
                }
                // A neighbour is linted when its own turn comes.
                if pushed.bundle.is_some() && !self.extensions && may_use_additions(&json) {
                    let options = LintOptions::new().unknown_fields(Strictness::Ignore);
                    let lint = self.lint_with(document.json(), &options);
                    let findings = lint.verdict().diagnostics(document).into_iter();
                    self.advice.extend(findings.filter(|finding| finding.code() == "addition"));
                }
            }
            role => pending.for_policies.push((source, role)),
        }
        Ok(())
    }

    /// Whether a source's faults are left for its own verdict.
    pub(super) fn is_neighbour(&self, source: usize) -> bool {
        self.neighbours.binary_search(&source).is_ok()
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

/// Advice on a document that takes the place of an earlier one, unless they are the same.
pub(super) fn replacement(what: &str, earlier: &Document, later: &Document) -> Option<Diagnostic> {
    (earlier.json() != later.json()).then(|| {
        let message = format!("this {what} replaces a different one at {}", earlier.locate(""));
        Diagnostic::new(Severity::Advice, message).at(later.locate("metadata.name"))
    })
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
