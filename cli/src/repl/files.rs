//! What a session has read from files.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use kcel::{Diagnostic, Document, Validator, ValidatorBuilder};

use super::session::Settings;
use crate::failure::Failure;
use crate::{rules, test};

pub struct Files {
    pub validator: Validator,
    /// Those of the path that was loaded last come first.
    pub objects: Vec<Document>,
    old: Vec<Document>,
}

impl Files {
    pub fn read(settings: &Settings) -> Result<Self, Failure> {
        let (mut for_rules, mut objects) = (Vec::new(), Vec::new());
        for path in &settings.rules {
            for_rules.extend(documents(path)?);
        }
        for path in &settings.paths {
            let documents = documents(path)?;
            // What stands beside a policy is its parameters, or a Namespace.
            let policies = documents.iter().filter(|one| is_policy(one));
            let of_policies: HashSet<_> = policies.map(|one| one.file().to_owned()).collect();
            let (rules, others): (Vec<_>, Vec<_>) = documents
                .into_iter()
                .partition(|one| holds_rules(one) || of_policies.contains(one.file()));
            for_rules.extend(rules);
            objects.splice(0..0, others);
        }
        // Lazily, so that a CRD with a broken rule can be loaded in order to mend it.
        let builder = Validator::builder().lazy(true).release(settings.release);
        let builder = builder.extensions(settings.additions_in_rules);
        let validator = for_rules.into_iter().fold(builder, ValidatorBuilder::document).build()?;
        let old = settings.old.as_deref().map(documents).transpose()?.unwrap_or_default();
        Ok(Self { validator, objects, old })
    }

    /// The old object of this name, or else the first of this kind.
    pub fn old_twin(&self, object: &Document) -> Option<&Document> {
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
        [self.validator.advice(), &self.validator.broken_rules()].concat()
    }
}

fn documents(path: &Path) -> Result<Vec<Document>, Failure> {
    if path == "-" {
        return Err(Failure::new("standard input carries the expressions: load a file instead"));
    }
    let mut documents = rules::read_all(&[PathBuf::from(path)])?;
    documents.retain(|document| !test::is_suite(document));
    match documents.is_empty() {
        true => Err(Failure::new(format!("no rules or objects found in {}", path.display()))),
        false => Ok(documents),
    }
}

fn is_policy(document: &Document) -> bool {
    document.header().kind().starts_with("ValidatingAdmissionPolicy")
}

fn holds_rules(document: &Document) -> bool {
    let header = document.header();
    header.kind() == "CustomResourceDefinition"
        || header.group() == "kcel"
        || header.kind().is_empty()
            && document.members().into_iter().flatten().any(|(name, _)| name == "openapi")
}
