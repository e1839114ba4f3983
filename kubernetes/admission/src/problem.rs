//! What the server refuses in a policy or a binding, and the checks that both share.

use std::collections::HashSet;

use kcel_libs::names;
use kcel_openapi::go::declared::Type;
use kcel_openapi::go::unmarshal::{self, Stray};
use kcel_status::{Cause, Path};
use kcel_value::Release;
use serde::de::DeserializeOwned;
use serde_json::{Value as Json, json};

/// Collects the problems of one document, in the server's order.
pub(crate) struct Problems {
    release: Release,
    found: Vec<Cause>,
}

impl Problems {
    pub fn new(release: Release) -> Self {
        Self { release, found: Vec::new() }
    }

    pub fn add(&mut self, cause: Cause) {
        self.found.push(cause);
    }

    /// `value` if nothing was found.
    pub fn finish<T>(self, value: T) -> Result<T, Vec<Cause>> {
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

/// The name and `spec` of a document of this kind, decoded strictly.
pub(crate) fn read_spec<T: DeserializeOwned + Default>(
    document: &Json,
    kind: &str,
) -> Result<(String, T), Vec<Cause>> {
    let refusal = |path, text: String| {
        let text = format!("{kind} in version \"v1\" cannot be handled as a {kind}: {text}");
        vec![Cause::bad_request(path, text)]
    };
    let unreadable = |error: String| refusal(Path::of(&["spec"]), error);
    let ty = Type::expected(&format!("admissionregistration.v1.{kind}"));
    let json = json!({"spec": document["spec"]}).to_string();
    let mut decoded = unmarshal::decode(&json, &ty, Release::DEFAULT, false)
        .map_err(|error| unreadable(error.to_string()))?;
    if let Some((mismatch, _)) = decoded.mismatches.first() {
        return Err(refusal(mismatch.path.clone(), mismatch.to_string()));
    } else if let Some(first) = decoded.strays.first() {
        let texts: Vec<_> = decoded.strays.iter().map(Stray::text).collect();
        return Err(refusal(
            first.path.clone(),
            format!("strict decoding error: {}", texts.join(", ")),
        ));
    }
    let spec: Option<T> = serde_json::from_value(decoded.value["spec"].take())
        .map_err(|error| unreadable(error.to_string()))?;
    let name = document["metadata"]["name"].as_str().unwrap_or_default();
    Ok((name.to_owned(), spec.unwrap_or_default()))
}
