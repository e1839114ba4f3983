//! Finding and reading `RuleTest` documents.

use std::path::{Component, Path, PathBuf};

use kcel::{Diagnostic, Document};
use kcel_input::files::Inputs;
use kcel_input::rules::is_suite;
use kcel_input::written::{API_VERSION, decode, parse_as};
use kcel_report::failure::error;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value as Json;

const KIND: &str = "RuleTest";

/// One document of cases.
pub struct Suite {
    pub document: Document,
    pub rules: Vec<PathBuf>,
    pub extensions: bool,
    /// Each is read on its own, so that a broken one does not hide the others.
    pub cases: Vec<Json>,
}

/// Requests, and the answers that some rules must give them.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
#[schemars(title = KIND)]
pub struct Written {
    #[serde(rename = "apiVersion")]
    #[schemars(extend("enum" = [API_VERSION]))]
    _api_version: String,
    #[serde(rename = "kind")]
    #[schemars(extend("enum" = [KIND]))]
    _kind: String,
    /// Files and folders of rules to load, relative to this file.
    #[serde(default)]
    rules: Vec<PathBuf>,
    /// Whether their CRDs and policies may use what stock Kubernetes lacks.
    #[serde(default)]
    extensions: bool,
    /// Each is a request and its answer.
    #[schemars(with = "Vec<crate::case::Written>", length(min = 1))]
    cases: Vec<Json>,
}

/// The suites among the files of a path, and what cannot be read. A folder may hold other YAML too.
pub fn find(path: &Path, inputs: Inputs) -> Vec<Result<Suite, Diagnostic>> {
    let is_folder = path.is_dir();
    let mut found = Vec::new();
    for chunk in inputs.chunks() {
        let Ok(chunk) = chunk.map_err(|problem| found.push(Err(problem))) else { continue };
        if is_folder
            && !chunk.mentions(KIND)
            && !(chunk.mentions("kcel") && chunk.mentions("cases"))
        {
            continue;
        }
        let documents = chunk.documents().filter(|one| one.as_ref().map_or(true, is_suite));
        found.extend(documents.map(|document| Suite::read(document?)));
    }
    found.extend(inputs.problems.into_iter().map(Err));
    if found.is_empty() {
        let help =
            format!("a test file starts with `apiVersion: {API_VERSION}` and `kind: {KIND}`");
        found.push(Err(error(format!("no tests found in {}", path.display())).with_help(help)));
    }
    found
}

impl Suite {
    pub fn read(document: Document) -> Result<Self, Diagnostic> {
        let json = parse_as(&document, KIND, "a test")?;
        let Written { rules, extensions, cases, .. } = decode(&json, &document, "")?;
        if cases.is_empty() {
            return Err(error("this test has no cases").at(document.locate("cases")));
        }
        let rules = rules.iter().map(|path| beside(&document, path)).collect();
        Ok(Self { document, rules, extensions, cases })
    }

    /// That of a case.
    pub fn name(&self, index: usize) -> &str {
        self.cases[index].get("name").and_then(Json::as_str).unwrap_or_default()
    }
}

/// A path that a test names is relative to its file.
pub fn beside(document: &Document, path: &Path) -> PathBuf {
    let folder = Path::new(document.file()).parent().unwrap_or(Path::new(""));
    let mut joined = PathBuf::new();
    for part in folder.join(path).components().filter(|part| *part != Component::CurDir) {
        // Reports need plain paths, but `link/..` is not the folder that holds the link.
        let goes_back = part == Component::ParentDir
            && joined.file_name().is_some()
            && joined.symlink_metadata().is_ok_and(|entry| entry.is_dir());
        if goes_back { _ = joined.pop() } else { joined.push(part) }
    }
    if joined.as_os_str().is_empty() || joined == Path::new("-") {
        Path::new(".").join(joined)
    } else {
        joined
    }
}
