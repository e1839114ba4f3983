//! Collecting the server's errors, and putting them in words for people.

use kcel_status::{Cause, Path, Segment};

use crate::{Finding, Mark, Problem};

/// A walk of a schema looks for no more than this many problems.
pub(crate) const MAX_PROBLEMS: usize = 2_000;

impl From<Cause> for Problem {
    fn from(cause: Cause) -> Self {
        let text = format!("{}: {}", short(&cause.path), cause.short_message());
        let finding = Finding::new(cause.reason.as_str(), Mark::Value(cause.path.clone()), text);
        Self { cause, finding: Some(finding) }
    }
}

impl Problem {
    /// One that people are told of in other words than the server's.
    pub(crate) fn worded(cause: Cause, finding: Finding) -> Self {
        Self { finding: Some(Finding { code: cause.reason.as_str(), ..finding }), cause }
    }

    /// One that tells people nothing that another does not.
    pub(crate) fn repeat(cause: Cause) -> Self {
        Self { cause, finding: None }
    }

    pub(crate) fn help(&mut self, help: impl Into<String>) -> &mut Self {
        self.finding
            .iter_mut()
            .zip([help])
            .for_each(|(finding, help)| finding.help.push(help.into()));
        self
    }
}

#[derive(Default)]
pub(crate) struct Problems(pub Vec<Problem>);

impl Problems {
    pub fn add(&mut self, problem: impl Into<Problem>) -> &mut Problem {
        self.0.push_mut(problem.into())
    }

    pub fn append(&mut self, other: Self) {
        self.0.extend(other.0);
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn is_full(&self) -> bool {
        self.len() >= MAX_PROBLEMS
    }

    /// Adds `found`, in which the server has the name `field` for what is at `path`.
    pub fn append_renamed(&mut self, found: Self, path: &Path, field: &str) {
        let path = path.to_string();
        self.0.extend(found.0.into_iter().map(|mut problem| {
            let cause = &mut problem.cause;
            cause.field = cause.field.replacen(&path, field, 1);
            cause.detail = cause.detail.replace(&format!(" {path}"), &format!(" {field}"));
            problem
        }));
    }
}

/// A path, from the root of its schema if it is inside one.
pub(crate) fn short(path: &Path) -> Path {
    let steps = path.segments();
    let is_root =
        |step: &Segment| matches!(step, Segment::Field(name) if name == "openAPIV3Schema");
    let start = steps.iter().position(is_root).map_or(0, |root| (root + 1).min(steps.len() - 1));
    steps[start..].iter().cloned().collect()
}
