//! Reads kcel's own formats, with the place of each mistake.

use kcel::{Diagnostic, Document};
use kcel_report::failure::error;
use serde::de::DeserializeOwned;
use serde_json::Value as Json;

pub const API_VERSION: &str = "kcel/v1";

/// The JSON of a document that must be of this kind. `what` is its name in messages, such as `a test`.
pub fn parse_as(document: &Document, kind: &str, what: &str) -> Result<Json, Diagnostic> {
    let header = document.header();
    for (field, found, wanted) in
        [("apiVersion", header.api_version(), API_VERSION), ("kind", header.kind(), kind)]
    {
        if found != wanted {
            let message = format!("the {field} of {what} is {wanted}, not {found:?}");
            return Err(error(message).at(document.locate(field)));
        }
    }
    // Of two equal keys, one would be dropped without a word.
    if let Some(notice) = document.notices().next() {
        let refusal = notice.help().iter().fold(error(notice.message()), Diagnostic::with_help);
        return Err(notice.locations().iter().cloned().fold(refusal, Diagnostic::at));
    }
    parse(document)
}

pub fn parse(document: &Document) -> Result<Json, Diagnostic> {
    serde_json::from_str(document.json())
        .map_err(|cause| error(format!("invalid JSON: {cause}")).at(document.locate("")))
}

/// Reads the value that is at `field` in the document.
pub fn decode<T: DeserializeOwned>(
    json: &Json,
    document: &Document,
    field: &str,
) -> Result<T, Diagnostic> {
    serde_path_to_error::deserialize(json).map_err(|cause| {
        let place = match (field, cause.path().to_string()) {
            (_, below) if below == "." => field.to_owned(),
            ("", below) => below,
            (_, below) => format!("{field}.{below}"),
        };
        let message = cause.inner().to_string();
        let is_about_key = message.starts_with("unknown field");
        let location =
            if is_about_key { document.locate_key(&place) } else { document.locate(&place) };
        error(message).at(location)
    })
}
