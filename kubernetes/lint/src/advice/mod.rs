//! What we notice in a CRD or a rule set and the server would not say.

pub(super) mod additions;
pub(super) mod blocks;
mod fields;
mod guard;
mod logic;
mod reading;
pub(super) mod rules;

use kcel_openapi::MAX_REQUEST_BYTES;
use kcel_status::Path;

use super::problems::Problems;
use super::remedy::grouped;
use super::{Finding, Mark};

/// The code of advice that is dropped if the server's warnings say the same.
pub(super) const REPEATS_WARNING: &str = "ignored-format";

/// Errors that the server keeps back while there are others.
pub(super) fn later(problems: Problems) -> impl Iterator<Item = Finding> {
    problems.0.into_iter().filter_map(|problem| problem.finding).map(|finding| Finding {
        code: "later-error",
        text: format!("once the errors are mended, the server will say: {}", finding.text),
        ..finding
    })
}

pub(super) fn unchecked_defaults(problems: Problems) -> impl Iterator<Item = Finding> {
    problems.0.into_iter().filter_map(|problem| problem.finding).map(|finding| {
        Finding { code: "unchecked-default", ..finding }
            .with_note("the server does not check a default below `additionalProperties`")
    })
}

/// `kubectl apply` keeps a copy of the object in an annotation.
pub(super) fn too_large_to_apply(bytes: usize) -> Option<Finding> {
    const ANNOTATIONS: u64 = 256 << 10;
    let (text, help) = match bytes as u64 {
        ..=ANNOTATIONS => return None,
        bytes @ ..=MAX_REQUEST_BYTES => (
            format!(
                "`kubectl apply` will fail: it copies these {} bytes into an annotation, \
                 which holds {}",
                grouped(bytes),
                grouped(ANNOTATIONS)
            ),
            "install it with `kubectl apply --server-side`, or shorten its descriptions",
        ),
        _ => (
            "the CRD is over 3 MiB, the most that a server reads".to_owned(),
            "shorten its descriptions",
        ),
    };
    let mark = Mark::Value(Path::of(&["metadata", "name"]));
    Some(Finding::new("too-large-to-apply", mark, text).with_help(help))
}
