//! What the API server checks when a CRD is applied, and advice on what it lets through.

mod report;

use std::fmt;

use kcel_value::Release;
pub use report::{Bound, Finding, Mark, Oldest, Problem, Remedy, Report, RuleCost, SchemaCost};

use crate::verdict::UnknownFields;
use crate::{Cause, Definition, Path, Reader};

#[derive(Clone, Copy, Debug, Default)]
pub struct Options {
    pub release: Release,
    pub extensions: bool,
    pub unknown_fields: UnknownFields,
}

/// Judges the creation of the CRD whose JSON text is `json`.
pub fn lint(json: &str, options: Options) -> Report {
    let read = kcel_document::json::parse_serde(json)
        .map_err(|error| Cause::bad_request(Path::root(), error.to_string()))
        .and_then(|crd| {
            Definition::from_crd(&crd, &Reader::new(options.extensions))
                .map_err(|error| Cause::bad_request(error.path, error.message))
        });
    let errors = read.err().map(|cause| {
        let finding = Finding::new("", Mark::Value(cause.path.clone()), cause.message());
        Problem { cause, finding: Some(finding) }
    });
    Report { errors: errors.into_iter().collect(), ..Report::default() }
}

/// `None` if no supported release accepts the CRD.
pub fn oldest_release(json: &str, options: Options) -> Option<Oldest> {
    let accepts = |&release: &Release| lint(json, Options { release, ..options }).is_allowed();
    Some(Oldest { release: Release::supported().find(accepts)?, needs: Vec::new() })
}

impl fmt::Display for Remedy {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.bounds
            .iter()
            .try_for_each(|one| write!(f, "{}: {} on {} ", one.keyword, one.suggested, one.at))
    }
}
