//! What the server refuses in a policy or a binding, and the checks that both share.

use std::collections::HashSet;

use kcel_libs::names;
use kcel_parser::Issues;
use kcel_status::{Cause, Path, Segment};
use kcel_value::Release;
use serde::de::DeserializeOwned;
use serde_json::Value as Json;

#[derive(Clone, Debug)]
pub struct Problem {
    pub cause: Cause,
    /// If an expression did not compile: the places in it.
    pub issues: Option<Issues>,
}

impl From<Cause> for Problem {
    fn from(cause: Cause) -> Self {
        Self { cause, issues: None }
    }
}

/// Collects the problems of one document, in the server's order.
pub(crate) struct Problems {
    release: Release,
    found: Vec<Problem>,
}

impl Problems {
    pub fn new(release: Release) -> Self {
        Self { release, found: Vec::new() }
    }

    pub fn add(&mut self, problem: impl Into<Problem>) {
        self.found.push(problem.into());
    }

    /// `value` if nothing was found.
    pub fn finish<T>(self, value: T) -> Result<T, Vec<Problem>> {
        if self.found.is_empty() { Ok(value) } else { Err(self.found) }
    }

    /// Whether it is there; if not, that is a problem.
    pub fn require(&mut self, path: Path, is_there: bool, detail: &str) -> bool {
        if !is_there {
            self.add(Cause::required(path, detail));
        }
        is_there
    }

    /// One problem for each complaint about a name.
    pub fn name(&mut self, path: &Path, name: &str, format: names::Validator) {
        for complaint in format(name, self.release) {
            self.add(Cause::invalid(path.clone(), name, complaint));
        }
    }

    /// All complaints about a name, as one text.
    pub fn complaints(&self, name: &str, format: names::Validator) -> Option<String> {
        Some(format(name, self.release).join(",")).filter(|text| !text.is_empty())
    }

    pub fn one_of(&mut self, path: Path, value: Option<&str>, supported: &[&str]) {
        if let Some(value) = value.filter(|value| !supported.contains(value)) {
            self.add(Cause::not_supported(path, value, supported));
        }
    }

    pub fn unique<'v>(&mut self, path: Path, value: &'v str, seen: &mut HashSet<&'v str>) {
        if !seen.insert(value) {
            self.add(Cause::duplicate(path, value));
        }
    }
}

/// A document's name and `spec`.
pub(crate) fn read_spec<T: DeserializeOwned + Default>(
    document: &Json,
) -> Result<(String, T), Vec<Problem>> {
    let name = document["metadata"]["name"].as_str().unwrap_or_default().to_owned();
    let mut spec = document["spec"].clone();
    if spec.is_null() {
        return Ok((name, T::default()));
    }
    drop_nulls(&mut spec);
    serde_path_to_error::deserialize(spec).map(|spec| (name, spec)).map_err(|error| {
        let steps = error.path().iter().map(|step| match step {
            serde_path_to_error::Segment::Seq { index } => Segment::Index(*index),
            other => Segment::Field(other.to_string()),
        });
        let path = Path::of(&["spec"]).join(&steps.collect());
        vec![Cause::bad_request(path.clone(), format!("{path}: {}", error.inner())).into()]
    })
}

/// Go takes a null field for an absent one.
pub(crate) fn drop_nulls(json: &mut Json) {
    match json {
        Json::Object(fields) => {
            fields.retain(|_, field| !field.is_null());
            fields.values_mut().for_each(drop_nulls);
        }
        Json::Array(items) => items.iter_mut().for_each(drop_nulls),
        _ => {}
    }
}
