//! What a file's own text shows it to be.

use kcel::{Chunk, Format};
use serde_json::Value as Json;

use super::Reason;
use super::tools::KUSTOMIZE_GROUP;
use crate::files::Input;
use crate::rules::is_suite;

/// Text with none of these has no `apiVersion` and no `kind`, however it breaks.
const SIGNS: [&str; 7] =
    ["apiVersion", "ApiVersion", "apiversion", "kind:", "Kind:", "kind\"", "kind'"];

/// How much of a file is searched for the usual start of a manifest, in bytes.
const START: usize = 1024;

/// `None` if the file is to be judged. So is a broken one that may be meant as a manifest, and an
/// empty one, which gets advice.
pub(super) fn reason(file: &Input) -> Option<Reason> {
    if starts_as_manifest(&String::from_utf8_lossy(&file.start(START).ok()?)) {
        return None;
    }
    let mut found = None;
    let format =
        if file.format() == Format::JsonLines { Format::JsonLines } else { Format::Values };
    for chunk in file.chunks(format) {
        let chunk = chunk.ok()?;
        if !SIGNS.iter().any(|sign| chunk.mentions(sign)) {
            found = found.or((!is_blank(&chunk)).then_some(Reason::NoManifest));
            continue;
        }
        for document in chunk.documents() {
            let document = document.ok()?;
            let reason = match document.header().group() {
                KUSTOMIZE_GROUP => Reason::Kustomize,
                _ if is_suite(&document) => Reason::RuleTest,
                _ if has_type(&serde_json::from_str(document.json()).ok()?) => return None,
                _ => Reason::NoManifest,
            };
            found = found.into_iter().chain([reason]).min();
        }
    }
    found
}

/// Spares nearly every manifest a second conversion.
fn starts_as_manifest(start: &str) -> bool {
    let is_first =
        |line: &str| line.starts_with("apiVersion:") || line.starts_with("{\"apiVersion\":");
    start.lines().any(is_first) && !start.contains(KUSTOMIZE_GROUP) && !start.contains("kcel")
}

/// A separator alone is no content.
fn is_blank(chunk: &Chunk) -> bool {
    chunk.size() <= "---\r\n".len()
}

/// A key in the wrong case counts, and so does a list of manifests: both are mistakes to report.
fn has_type(json: &Json) -> bool {
    let has = |json: &Json, name: &str| {
        json.as_object()
            .is_some_and(|members| members.keys().any(|key| key.eq_ignore_ascii_case(name)))
    };
    match json {
        Json::Array(items) => items.iter().any(|item| has(item, "apiVersion") && has(item, "kind")),
        _ => has(json, "apiVersion") || has(json, "kind"),
    }
}
