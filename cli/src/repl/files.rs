//! What a session has read from files.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use kcel::{Diagnostic, Document, Secrets, Validator, ValidatorBuilder};
use kcel_input::files::Inputs;
use kcel_input::rules;
use kcel_report::failure::Failure;

use super::session::Settings;

pub struct Files {
    pub validator: Validator,
    /// Those of the path that was loaded last come first.
    pub objects: Vec<Document>,
    old: Vec<Document>,
    pub secrets: Secrets,
}

impl Files {
    pub fn read(settings: &Settings) -> Result<Self, Failure> {
        // Lazily, so that a CRD with a broken rule can be loaded in order to mend it.
        let builder = Validator::builder().lazy(true).release(settings.release);
        let builder = builder.extensions(settings.additions_in_rules);
        settings.rules.iter().try_for_each(|path| refuse_stdin(path))?;
        let builder = builder.unknown_fields(settings.unknown_fields.into());
        let mut builder = rules::add(builder, &settings.rules)?;
        let (mut objects, mut of_policies) = (Vec::new(), HashSet::new());
        for path in &settings.paths {
            let (rules, others): (Vec<_>, Vec<_>) =
                documents(path)?.into_iter().partition(holds_rules);
            let policies = rules.iter().filter(|one| is_policy(one));
            of_policies.extend(policies.map(|one| one.file().to_owned()));
            builder = rules.into_iter().fold(builder, ValidatorBuilder::document);
            objects.splice(0..0, others);
        }
        // Parameters and Namespaces count wherever they stand, but beside a policy they are only that.
        let is_for_policy = |one: &Document| {
            let header = one.header();
            of_policies.contains(one.file())
                && ((header.group(), header.kind()) == ("", "Namespace")
                    || builder.lookups().includes(one))
        };
        let (for_policies, objects): (Vec<_>, Vec<_>) =
            objects.into_iter().partition(is_for_policy);
        let builder = for_policies.into_iter().fold(builder, ValidatorBuilder::document);
        let validator =
            objects.iter().rev().cloned().fold(builder, ValidatorBuilder::learn_from).build()?;
        let old = settings.old.as_deref().map(documents).transpose()?.unwrap_or_default();
        let secrets = validator.secrets(objects.iter().chain(&old).map(Document::json));
        Ok(Self { validator, objects, old, secrets })
    }

    /// The old object of this name, or else the first of this kind.
    pub fn old_version(&self, object: &Document) -> Option<&Document> {
        let header = object.header();
        let of_kind = self.old.iter().filter(|old| {
            let old = old.header();
            (old.group(), old.kind()) == (header.group(), header.kind())
        });
        of_kind.min_by_key(|old| {
            let old = old.header();
            (old.name() != header.name(), old.namespace() != header.namespace())
        })
    }

    /// Advice on the rules, and those that do not compile among the kinds in use.
    pub fn warnings(&self) -> Vec<Diagnostic> {
        let validator = &self.validator;
        [validator.advice(), &validator.late_advice(), &validator.broken_rules()].concat()
    }
}

fn refuse_stdin(path: &Path) -> Result<(), Failure> {
    match path == "-" {
        true => Err(Failure::new("standard input carries the expressions: load a file instead")),
        false => Ok(()),
    }
}

fn documents(path: &Path) -> Result<Vec<Document>, Failure> {
    refuse_stdin(path)?;
    let documents = rules::read_bundle(&Inputs::find(&[PathBuf::from(path)]))?;
    match documents.is_empty() {
        true => Err(Failure::new(format!("no rules or objects found in {}", path.display()))),
        false => Ok(documents),
    }
}

fn is_policy(document: &Document) -> bool {
    document.header().kind().contains("AdmissionPolicy")
}

fn holds_rules(document: &Document) -> bool {
    let header = document.header();
    rules::holds_rules(document)
        || header.group() == "kcel"
        || header.kind().is_empty()
            && document.members().into_iter().flatten().any(|(name, _)| name == "openapi")
}
