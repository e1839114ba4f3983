//! Old objects that made no update.

use kcel::{Diagnostic, Document, Severity};

/// An object's group and namespace.
pub type Home = [String; 2];

pub fn unmatched(message: impl Into<String>) -> Diagnostic {
    Diagnostic::new(Severity::Advice, message).with_code("unmatched-old")
}

/// When none was used. `source` says where they were given.
pub fn unused(source: &str) -> Diagnostic {
    unmatched(format!("no object matches one in {source}, so each was judged as new"))
        .with_help("an old object must have the same group, kind, namespace and name")
}

/// On an old `document` that has the kind and the name of a new one, but another home.
pub fn near_miss(document: &Document, old: &Home, new: &Home) -> Diagnostic {
    let header = document.header();
    let (kind, name) = (header.kind(), header.name());
    let (what, field, old, new) = match old[0] == new[0] {
        true => ("namespace", "metadata.namespace", &old[1], &new[1]),
        false => ("group", "apiVersion", &old[0], &new[0]),
    };
    unmatched(format!(
        "the old {kind} {name:?} is in another {what}, {old:?}, so the one in {new:?} is no update of it"
    ))
    .at(document.locate(field))
}
