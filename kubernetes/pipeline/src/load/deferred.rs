//! CRDs that are known by their outlines, and read when their kinds come.

use std::sync::{Arc, OnceLock};

use kcel_document::json;
use kcel_lint::may_use_additions;
use kcel_openapi::Reader;
use kcel_rules::Definition;

use super::{Added, misread, parse};
use crate::diagnostic::Diagnostic;
use crate::validator::Validator;

/// What came of reading one, once it has been read: whether it may use additions, or why it cannot
/// be loaded.
pub(crate) type Reading = Arc<OnceLock<Result<bool, Diagnostic>>>;

impl Validator {
    /// False if the CRD is to be loaded now.
    pub(super) fn defer(&mut self, added: &Added) -> bool {
        let Some(Ok(outline)) = added.document.outline().map(json::parse_serde) else {
            return false;
        };
        let name = |path| outline.pointer(path)?.as_str().filter(|name| !name.is_empty());
        let (Some(group), Some(kind), Some(plural)) =
            (name("/spec/group"), name("/spec/names/kind"), name("/spec/names/plural"))
        else {
            return false;
        };
        let source = self.sources.len();
        let names = Definition {
            group: group.into(),
            kind: kind.into(),
            plural: plural.into(),
            source,
            ..Definition::default()
        };
        let (document, extensions, reading) =
            (added.document.clone(), self.extensions, Reading::default());
        let outcome = Arc::clone(&reading);
        let load = move || {
            let read = document.whole().and_then(|()| parse(&document)).and_then(|json| {
                let reader = Reader { source, ..Reader::new(extensions) };
                let definition = Definition::from_crd(&json, &reader)
                    .map_err(|error| misread(&document, &error))?;
                Ok((definition, may_use_additions(&json)))
            });
            outcome.get_or_init(|| {
                read.as_ref().map(|(_, additions)| *additions).map_err(Diagnostic::clone)
            });
            read.ok().map(|(definition, _)| definition)
        };
        let is_deferred = self.catalogue.add_later(names, load);
        // What is wrong with a neighbour is left for its own verdict.
        if is_deferred && added.bundle.is_some() {
            self.deferred.push((source, reading));
        }
        is_deferred
    }

    /// Why those that have been read cannot be loaded.
    pub(super) fn deferred_errors(&self) -> impl Iterator<Item = Diagnostic> {
        self.deferred.iter().filter_map(|(_, reading)| reading.get()?.clone().err())
    }

    /// The advice on those that have been read, which other CRDs get as they are loaded.
    pub(super) fn deferred_advice(&self) -> Vec<Diagnostic> {
        let mut advice = Vec::new();
        for (source, reading) in &self.deferred {
            if let Some(&Ok(may_use_additions)) = reading.get() {
                let crd = &self.sources[*source];
                advice.extend(crd.notices());
                advice.extend(
                    may_use_additions.then(|| self.additions_in(crd)).into_iter().flatten(),
                );
            }
        }
        advice
    }
}
