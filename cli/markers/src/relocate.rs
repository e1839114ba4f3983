//! Moves what is said of generated CRDs to their sources.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use kcel::{Diagnostic, Document};

use crate::origins::Origins;
use crate::sources::Sources;

/// The modules that have been looked at, by their folders.
#[derive(Default)]
pub struct Modules(HashMap<PathBuf, Sources>);

impl Modules {
    /// Those of the nearest module above a file.
    pub fn around(&mut self, file: &str) -> Option<&mut Sources> {
        Some(
            self.0
                .entry(Sources::root_of(Path::new(file))?)
                .or_insert_with_key(|it| Sources::new(it)),
        )
    }

    pub fn origins(&mut self, crd: &Document) -> Option<Origins> {
        (crd.header().kind() == "CustomResourceDefinition").then_some(())?;
        self.around(crd.file())?.origins(crd)
    }

    /// A marker may make many rules, and is heard of once.
    pub fn relocate(
        &mut self,
        crd: &Document,
        mut diagnostics: Vec<Diagnostic>,
    ) -> Vec<Diagnostic> {
        let Some(origins) = diagnostics.first().and_then(|_| self.origins(crd)) else {
            return diagnostics;
        };
        let mut seen = HashSet::new();
        diagnostics.retain_mut(|diagnostic| {
            let Some((moved, place)) = origins.moved(diagnostic).zip(diagnostic.location()) else {
                return true;
            };
            *diagnostic = moved.with_note(format!("generated as {place}"));
            seen.insert((diagnostic.to_string(), diagnostic.help().to_vec()))
        });
        diagnostics
    }
}
