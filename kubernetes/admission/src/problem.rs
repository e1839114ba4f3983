//! What the server refuses in a policy or a binding, and the checks that both share.

use std::collections::HashSet;

use kcel_libs::names;
use kcel_openapi::go::declared::Type;
use kcel_openapi::go::unmarshal::{self, Decoded, Stray};
use kcel_status::{Cause, Finding, Mark, Path, Segment, UnknownFields};
use kcel_value::Release;
use serde::de::DeserializeOwned;
use serde_json::{Value as Json, json};

use crate::kinds::Phase;

/// Collects the problems of one document, in the server's order.
pub(crate) struct Problems {
    pub release: Release,
    found: Vec<Cause>,
}

impl Problems {
    pub fn new(release: Release) -> Self {
        Self { release, found: Vec::new() }
    }

    pub fn add(&mut self, cause: Cause) {
        self.found.push(cause);
    }

    /// For a field that the server calls by another name than the document does.
    pub fn rename(&mut self, field: &str, name: &str) {
        self.found.iter_mut().for_each(|cause| cause.field = cause.field.replacen(field, name, 1));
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

/// A document as Go reads it. With `only_spec`, its metadata is left for the kind's schema.
fn decode(document: &Json, kind: &str, only_spec: bool) -> Result<Decoded, Vec<Cause>> {
    let (package, version) = match Phase::of(document) {
        Phase::Mutating => ("mutating", version_of(document)),
        Phase::Validating => ("admissionregistration", "v1"),
    };
    let ty = Type::expected(&format!("{package}.v1.{kind}"));
    let json = if only_spec {
        json!({"spec": document["spec"]}).to_string()
    } else {
        document.to_string()
    };
    let decoded = unmarshal::decode(&json, &ty, Release::DEFAULT, false)
        .map_err(|error| refusal(document, kind, Path::of(&["spec"]), &error.to_string()))?;
    let Some((mismatch, _)) = decoded.mismatches.first() else { return Ok(decoded) };
    // The declarations stand for every version, but apimachinery has only one.
    let is_shared = mismatch.path.segments().iter().any(|step| {
        matches!(step, Segment::Field(name) if name == "metadata" || name.ends_with("elector"))
    });
    let package = format!("{}.", if is_shared { "v1" } else { version });
    Err(refusal(
        document,
        kind,
        mismatch.path.clone(),
        &mismatch.to_string().replace("v1.", &package),
    ))
}

fn version_of(document: &Json) -> &str {
    let api_version =
        document["apiVersion"].as_str().filter(|_| Phase::of(document) == Phase::Mutating);
    api_version.and_then(|text| text.rsplit('/').next()).unwrap_or("v1")
}

fn refusal(document: &Json, kind: &str, path: Path, text: &str) -> Vec<Cause> {
    let version = version_of(document);
    let text = format!("{kind} in version {version:?} cannot be handled as a {kind}: {text}");
    vec![Cause::bad_request(path, text)]
}

fn refuse_strays(document: &Json, kind: &str, strays: &[Stray]) -> Result<(), Vec<Cause>> {
    let Some(first) = strays.first() else { return Ok(()) };
    let texts: Vec<_> = strays.iter().map(Stray::text).collect();
    let text = format!("strict decoding error: {}", texts.join(", "));
    Err(refusal(document, kind, first.path.clone(), &text))
}

/// A mutating policy or binding without its unknown fields, and the warnings about them.
pub fn read_strays(
    document: &Json,
    kind: &str,
    unknown_fields: UnknownFields,
) -> Result<(Json, Vec<Finding>), Vec<Cause>> {
    let Decoded { value, strays, .. } = decode(document, kind, false)?;
    if unknown_fields == UnknownFields::Error {
        refuse_strays(document, kind, &strays)?;
    }
    let noted = strays.iter().filter(|_| unknown_fields == UnknownFields::Warn);
    Ok((value, noted.map(|it| Finding::new("", Mark::Key(it.path.clone()), it.text())).collect()))
}

/// The name and `spec` of a policy, or with the `suffix` `Binding` of a binding, decoded strictly.
pub(crate) fn read_spec<T: DeserializeOwned + Default>(
    document: &Json,
    suffix: &str,
) -> Result<(String, T), Vec<Cause>> {
    let kind = &format!("{:?}AdmissionPolicy{suffix}", Phase::of(document));
    let mut decoded = decode(document, kind, true)?;
    refuse_strays(document, kind, &decoded.strays)?;
    let spec: Option<T> = serde_json::from_value(decoded.value["spec"].take())
        .map_err(|error| refusal(document, kind, Path::of(&["spec"]), &error.to_string()))?;
    let name = document["metadata"]["name"].as_str().unwrap_or_default();
    Ok((name.to_owned(), spec.unwrap_or_default()))
}
