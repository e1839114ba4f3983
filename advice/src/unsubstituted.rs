//! Errors at a value such as `${APP}`, which Flux or envsubst has yet to fill in.

use kcel::{Cause, Diagnostic, Document, PathSegment, Verdict};
use serde_json::Value as Json;

/// For each cause, whether it is at such a value. It is empty if the document has no variable.
pub fn causes(verdict: &Verdict, document: &Document) -> Vec<bool> {
    let has_variables = !verdict.is_allowed() && variables(document.json()).next().is_some();
    let Some(Ok(object)) = has_variables.then(|| serde_json::from_str(document.json())) else {
        return Vec::new();
    };
    verdict.causes().iter().map(|cause| is_at_variable(cause, &object)).collect()
}

/// Adds a note to the diagnostics of those causes.
pub fn explain(diagnostics: &mut [Diagnostic], verdict: &Verdict, document: &Document) {
    let place =
        |one: &Diagnostic| (one.message().to_owned(), one.location().map(ToString::to_string));
    let at_variable = verdict.causes().iter().zip(causes(verdict, document)).filter(|(_, is)| *is);
    let wanted: std::collections::HashSet<_> =
        at_variable.map(|(cause, _)| place(&cause.diagnostic(document))).collect();
    for diagnostic in
        diagnostics.iter_mut().filter(|one| !wanted.is_empty() && wanted.contains(&place(one)))
    {
        // The source is masked where it is secret.
        let shown = diagnostic.location().and_then(|place| variables(place.text()).next());
        let note = format!(
            "{} has not been substituted: check the output of `flux envsubst` or `envsubst`",
            shown.unwrap_or("a variable")
        );
        *diagnostic = diagnostic.clone().with_note(note);
    }
}

/// An error at a map or a list, as for labels, counts if it quotes a variable.
fn is_at_variable(cause: &Cause, object: &Json) -> bool {
    let value = cause.path().fold(object, |value, segment| match segment {
        PathSegment::Field(name) | PathSegment::Key(name) => &value[name],
        PathSegment::Index(index) => &value[index],
        _ => &Json::Null,
    });
    value.as_str().into_iter().chain([cause.message()]).any(|text| variables(text).next().is_some())
}

/// Each `${NAME}`, with any default or other operator after the name.
fn variables(text: &str) -> impl Iterator<Item = &str> {
    text.match_indices('$').filter_map(|(start, _)| {
        let inside = text[start + 1..].strip_prefix('{')?;
        let end = inside.find(['}', '{', '\n']).filter(|&end| inside[end..].starts_with('}'))?;
        let is_named =
            inside.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_');
        is_named.then(|| &text[start..start + end + 3])
    })
}
