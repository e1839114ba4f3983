//! Loads rules.

use std::fmt;
use std::sync::Arc;

use bytemuck::TransparentWrapper;

use super::{Lookups, Validator};
use crate::authorizer::{self, Authorizer};
use crate::diagnostic::Diagnostic;
use crate::document::Document;
use crate::expression::Function;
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
pub struct ValidatorBuilder(pub(crate) kcel_pipeline::Builder);

impl ValidatorBuilder {
    /// The Kubernetes release whose libraries and behaviour apply.
    pub fn release(mut self, release: Release) -> Self {
        self.0.release = release.0;
        self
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
    pub fn extensions(mut self, extensions: bool) -> Self {
        self.0.extensions = extensions;
        self
    }

    /// Adds a function of your own, which is how a rule looks something up. Rule sets can call it,
    /// and so can CRDs and policies if they have the [additions](Self::extensions).
    ///
    /// It runs on the validating thread, perhaps several times for one request, and cannot be
    /// interrupted: answer from memory. If it [collides](Function#overloads) with another, the build fails.
    ///
    /// ```
    /// use kcel::{Function, Validator};
    ///
    /// let rules = "{apiVersion: kcel/v1, kind: RuleSet, metadata: {name: teams}, spec: {
    ///     targets: [{kind: ConfigMap}], fields: {data.team: {rules: [{rule: isTeam(self)}]}}}}";
    /// let exists = Function::global("isTeam", |name: String| name == "shop");
    /// let validator = Validator::builder().function(exists).file("rules.yaml", rules).build()?;
    ///
    /// let json = r#"{"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "a"}, "data": {"team": "shop"}}"#;
    /// assert!(validator.validate(json).is_allowed());
    /// assert!(!validator.validate(&json.replace("shop", "ship")).is_allowed());
    /// # Ok::<(), kcel::LoadError>(())
    /// ```
    pub fn function(mut self, function: Function) -> Self {
        self.0.functions.add(function.0);
        self
    }

    /// Who answers the `authorizer` checks of policies and rule sets, and of CRDs that have the
    /// [additions](Self::extensions). Without one, a check fails unless the user is in `system:masters`.
    ///
    /// ```
    /// use std::sync::Arc;
    /// use kcel::{AccessCheck, Authorizer, Decision, Request, Scratch, Validator};
    ///
    /// struct OnlyJo;
    ///
    /// impl Authorizer for OnlyJo {
    ///     fn authorize(&self, check: &AccessCheck<'_>) -> Decision {
    ///         if check.user() == "jo" { Decision::allow() } else { Decision::deny() }
    ///     }
    /// }
    ///
    /// let rules = r#"{apiVersion: kcel/v1, kind: RuleSet, metadata: {name: freezing}, spec: {
    ///     targets: [{kind: ConfigMap}],
    ///     fields: {immutable: {rules: [{rule: "authorizer.requestResource.check('freeze').allowed()"}]}}}}"#;
    /// let validator = Validator::builder().authorizer(Arc::new(OnlyJo)).file("rules.yaml", rules).build()?;
    ///
    /// let json = r#"{"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "a"}, "immutable": true}"#;
    /// let may = |name| validator.validate_with(&mut Scratch::new(), json, &Request::new().user(name, &[])).is_allowed();
    /// assert!(may("jo") && !may("sam"));
    /// # Ok::<(), kcel::LoadError>(())
    /// ```
    pub fn authorizer(mut self, authorizer: Arc<dyn Authorizer>) -> Self {
        self.0.authorizer = Some(kcel_admission::Authorizer(authorizer::host(authorizer)));
        self
    }

    /// Whether a kind is compiled only when its first object comes, for a quick start. A rule that
    /// does not compile then does not fail the build: see [`Validator::broken_rules`].
    pub fn lazy(mut self, lazy: bool) -> Self {
        self.0.lazy = lazy;
        self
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
    pub fn built_in_rules(mut self, built_in_rules: bool) -> Self {
        self.0.without_built_in_rules = !built_in_rules;
        self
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
    pub fn unknown_fields(mut self, unknown_fields: Strictness) -> Self {
        self.0.unknown_fields = unknown_fields.inner();
        self
    }

    /// The namespace of the parameter objects that are [learnt from](Self::learn_from) and name
    /// none. It should be [that of the requests](crate::Request::namespace). By default, `default`.
    pub fn namespace(mut self, namespace: &str) -> Self {
        self.0.namespace = Some(namespace.to_owned());
        self
    }

    /// Adds the documents of a YAML or JSON file as a [bundle](Self::bundle), if it has any. `name`
    /// is the file's name in messages.
    pub fn file(self, name: &str, contents: impl AsRef<[u8]>) -> Self {
        Self(self.0.file(name, contents.as_ref()))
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
    pub fn bundle(self, name: &str, documents: impl IntoIterator<Item = Document>) -> Self {
        Self(self.0.bundle(name, documents.into_iter().map(|document| document.0)))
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
    pub fn learn_from(self, document: Document) -> Self {
        Self(self.0.learn_from(document.0))
    }

    /// The objects that the policies and bindings added so far may look up.
    pub fn lookups(&self) -> &Lookups {
        Lookups::wrap_ref(self.0.lookups())
    }

    /// Reads and compiles the rules.
    ///
    /// # Errors
    ///
    /// Every document that cannot be read or used, and every rule that does not compile.
    pub fn build(self) -> Result<Validator, LoadError> {
        let errors = |all: Vec<_>| LoadError { errors: all.into_iter().map(Diagnostic).collect() };
        self.0.build().map(Validator).map_err(errors)
    }
}

/// Why rules could not be loaded or exported. It displays as one line for each problem.
///
/// ```
/// let error = kcel::Validator::builder().file("rules.yaml", "kind: [").build().unwrap_err();
/// assert_eq!(error.to_string(), "rules.yaml:1:7: invalid YAML: unclosed bracket '['");
/// assert_eq!(error.diagnostics()[0].location().unwrap().column(), 7);
/// ```
#[derive(Clone, Debug)]
pub struct LoadError {
    pub(crate) errors: Vec<Diagnostic>,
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
