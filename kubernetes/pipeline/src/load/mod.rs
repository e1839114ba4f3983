//! Loads rules.

mod deferred;
mod faults;
mod policies;
mod role;
mod rule_sets;

use std::collections::HashSet;
use std::mem;
use std::sync::{Arc, OnceLock};

use kcel_admission::{Authorizer, Lookups, Policies};
use kcel_builtin::OpenApi;
use kcel_document::json;
use kcel_lint::may_use_additions;
use kcel_openapi::{ReadError, Reader};
use kcel_rules::{Catalogue, Definition, HostFunctions, RuleSet, mentions_request};
use kcel_status::UnknownFields;
use kcel_value::Release;

pub(crate) use self::deferred::Reading;
pub(crate) use self::role::Role;
use crate::diagnostic::{Diagnostic, Severity};
use crate::document::Document;
use crate::validator::Validator;

/// Gathers the rules of a [`Validator`], in any order. Of two CRDs for one kind, the later counts.
#[derive(Clone, Debug, Default)]
pub struct Builder {
    pub release: Release,
    pub extensions: bool,
    /// Compiles a kind only when its first object comes.
    pub lazy: bool,
    pub without_built_in_rules: bool,
    pub unknown_fields: UnknownFields,
    /// That of the parameters which are learnt from and name none.
    pub namespace: Option<String>,
    pub functions: HostFunctions,
    pub authorizer: Option<Authorizer>,
    documents: Vec<Added>,
    /// The name of each bundle.
    bundles: Vec<String>,
    lookups: Lookups,
    errors: Vec<Diagnostic>,
}

#[derive(Clone, Debug)]
struct Added {
    document: Document,
    role: Role,
    /// The number of its bundle. `None` for a neighbour, whose faults do not fail the build.
    bundle: Option<usize>,
}

impl Builder {
    /// Adds the documents of a YAML or JSON file as a bundle, if it has any. `name`
    /// is the file's name in messages.
    pub fn file(mut self, name: &str, contents: &[u8]) -> Self {
        let documents: Vec<_> = Document::read(name, contents)
            .filter_map(|outcome| outcome.map_err(|error| self.errors.push(error)).ok())
            .collect();
        if documents.is_empty() { self } else { self.bundle(name, documents) }
    }

    /// Adds the rules among some documents, such as those of a folder or of an operator's release.
    /// What holds no rules is passed over. If nothing is left, the build fails, naming `name`.
    pub fn bundle(mut self, name: &str, documents: impl IntoIterator<Item = Document>) -> Self {
        for document in documents {
            match Role::of(document.outline().unwrap_or_else(|| document.json())) {
                Ok(role) => self.push(Added { document, role, bundle: Some(self.bundles.len()) }),
                Err((field, message)) => {
                    let error = Diagnostic::new(Severity::Error, message);
                    self.errors.push(error.at(document.locate(field)));
                }
            }
        }
        self.bundles.push(name.to_owned());
        self
    }

    /// Takes what a cluster would apply of a document that is itself to be judged: a CRD, a rule set,
    /// a policy, a binding, or an object that a policy looks up. Anything else is passed over, and so
    /// is what cannot be loaded: what is wrong with it is left for its own verdict.
    pub fn learn_from(mut self, document: Document) -> Self {
        match Role::of(document.outline().unwrap_or_else(|| document.json())) {
            Ok(Role::OpenApi | Role::Data) | Err(_) => {}
            Ok(role) => self.push(Added { document, role, bundle: None }),
        }
        self
    }

    /// The objects that the policies and bindings added so far may look up.
    pub fn lookups(&self) -> &Lookups {
        &self.lookups
    }

    fn push(&mut self, added: Added) {
        if matches!(added.role, Role::Policy | Role::Binding) {
            self.lookups.add(added.document.json());
        }
        self.documents.push(added);
    }

    fn is_of_use(&self, Added { document, role, bundle }: &Added) -> bool {
        match (role, bundle) {
            (Role::Data, _) => false,
            (Role::Object, Some(_)) => self.lookups.fits(document.json()),
            (Role::Object, None) => self.lookups.includes(document.json()),
            _ => true,
        }
    }

    /// An error for each bundle that gives nothing.
    fn empty_bundles(&self) -> Vec<Diagnostic> {
        let mut first_of = vec![(None, false); self.bundles.len()];
        for added in &self.documents {
            if let Some((first, gives)) = added.bundle.map(|number| &mut first_of[number]) {
                first.get_or_insert(&added.document);
                *gives = *gives || self.is_of_use(added);
            }
        }
        let empty = self.bundles.iter().zip(first_of).filter(|(_, (_, gives))| !gives);
        let error = |(name, (first, _)): (&String, (Option<&Document>, _))| {
            let error = Diagnostic::new(Severity::Error, format!("no rules found in {name}"));
            let Some(first) = first else { return error };
            let help = "rules are CRDs, OpenAPI documents, rule sets, policies, bindings, Namespaces, \
                 and objects of a loaded policy's paramKind";
            let mut error = error.at(first.locate("kind"));
            error.finding.help.push(help.to_owned());
            error
        };
        empty.map(error).collect()
    }

    /// Reads and compiles the rules.
    pub fn build(mut self) -> Result<Validator, Vec<Diagnostic>> {
        let mut errors = mem::take(&mut self.errors);
        // What could not be read may have been a bundle's rules, or the policy for its parameters.
        if errors.is_empty() {
            errors = self.empty_bundles();
        }
        let collisions = self.functions.collisions(self.release).into_iter();
        errors.extend(collisions.map(|text| Diagnostic::new(Severity::Error, text)));
        let mut validator = Validator {
            catalogue: Catalogue::with_functions(self.release, &self.functions),
            policies: Policies::default(),
            mutating: Policies::default(),
            reads_request: false,
            advice: Vec::new(),
            extensions: self.extensions,
            unknown_fields: self.unknown_fields,
            sources: Vec::new(),
            secrets: Default::default(),
            neighbours: Vec::new(),
            keyword_checks: Vec::new(),
            rule_sets: Vec::new(),
            deferred: Vec::new(),
        };
        let mut pending = Pending::default();
        for added in mem::take(&mut self.documents) {
            let is_deferred = self.lazy && validator.defer(&added);
            validator.reads_request |= is_deferred && self.extensions;
            if added.bundle.is_some() && !is_deferred {
                validator.advice.extend(added.document.notices());
            }
            if !self.is_of_use(&added) {
                continue;
            }
            let loaded = if is_deferred { Ok(()) } else { validator.load(&added, &mut pending) };
            match added.bundle {
                Some(_) => errors.extend(loaded.err()),
                None => validator.neighbours.push(validator.sources.len()),
            }
            validator.sources.push(Arc::new(added.document));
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
        errors.extend(validator.load_policies(
            &pending.for_policies,
            self.namespace.as_deref(),
            self.authorizer.take(),
        ));
        if !self.lazy {
            validator.compile_all();
            errors.extend(validator.broken_rules());
            validator.advice.extend(validator.late_advice());
            // All have passed, and their advice has been given.
            validator.keyword_checks.clear();
        }
        if errors.is_empty() { Ok(validator) } else { Err(errors) }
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
    fn load(&mut self, added: &Added, pending: &mut Pending) -> Result<(), Diagnostic> {
        let (document, source) = (&added.document, self.sources.len());
        let misread = |error| misread(document, &error);
        let parse = || parse(document);
        document.whole()?;
        let has_additions =
            added.role == Role::RuleSet || added.role == Role::Crd && self.extensions;
        self.reads_request |= has_additions && mentions_request(document.json());
        match added.role {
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
                if added.bundle.is_some() && may_use_additions(&json) {
                    self.advice.extend(self.additions_in(document));
                }
            }
            role => pending.for_policies.push((source, role)),
        }
        Ok(())
    }

    /// Advice on what a CRD has that only kcel knows, unless that is turned on.
    fn additions_in(&self, document: &Document) -> Vec<Diagnostic> {
        if self.extensions {
            return Vec::new();
        }
        let lint = self.lint(document.json(), None, UnknownFields::Ignore);
        let all = lint.answer.diagnostics(document).into_iter();
        all.filter(|one| one.finding.code == kcel_lint::ADDITION).collect()
    }

    /// Whether a source's faults are left for its own verdict.
    pub(crate) fn is_neighbour(&self, source: usize) -> bool {
        self.neighbours.binary_search(&source).is_ok()
    }

    fn compile_all(&self) {
        self.catalogue.definitions().for_each(|definition| self.compile(definition));
    }

    pub(crate) fn compile(&self, definition: &Definition) {
        for version in &definition.versions {
            // A version that is not served is not found, and needs no compiling.
            _ = self.catalogue.find(&definition.api_version(version), &definition.kind);
        }
    }
}

/// Advice on a document that takes the place of an earlier one, unless they are the same.
pub(crate) fn replacement(what: &str, earlier: &Document, later: &Document) -> Option<Diagnostic> {
    (earlier.json() != later.json()).then(|| {
        let message = format!("this {what} replaces a different one at {}", earlier.locate(""));
        Diagnostic::new(Severity::Advice, message)
            .with_code("replaced-rule")
            .at(later.locate("metadata.name"))
    })
}

fn parse(document: &Document) -> Result<serde_json::Value, Diagnostic> {
    json::parse_serde(document.json()).map_err(|error| {
        Diagnostic::new(Severity::Error, format!("invalid JSON: {error}")).at(document.locate(""))
    })
}

pub(crate) fn misread(document: &Document, error: &ReadError) -> Diagnostic {
    Diagnostic::new(Severity::Error, error.to_string()).at(document.locate(&error.path.to_string()))
}
