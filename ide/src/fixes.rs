//! The edits of a text that mend a diagnostic.

use kcel::{Diagnostic, Document, Edit};
use serde_json::Value as Json;

use crate::text::{Text, TextEdit};
use crate::{near_name, path, site};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct QuickFix {
    pub title: String,
    pub edits: Vec<TextEdit>,
}

/// `text` has the diagnostic's places. `write` makes one edit of a fix, if it can.
pub fn quick_fixes(
    diagnostic: &Diagnostic,
    text: &Text,
    write: impl Fn(&Edit<'_>) -> Option<TextEdit>,
) -> Vec<QuickFix> {
    let given = diagnostic.fixes().iter().filter_map(|fix| {
        let mut edits: Vec<_> = fix.edits().map(|edit| write(&edit)).collect::<Option<_>>()?;
        // Several nodes of a schema may be written in one place, which takes one edit.
        edits.sort_by(|a, b| {
            (&a.file, a.range.start, a.text.len(), &a.text).cmp(&(
                &b.file,
                b.range.start,
                b.text.len(),
                &b.text,
            ))
        });
        edits.dedup_by(|a, b| (&a.file, &a.range) == (&b.file, &b.range) && is_alike(a, b));
        Some(QuickFix { title: fix.description().to_owned(), edits })
    });
    near_name::fixes(diagnostic, text).into_iter().chain(given).collect()
}

/// Whether they differ only in a number. The lower bound fits wherever the higher does.
fn is_alike(one: &TextEdit, other: &TextEdit) -> bool {
    let words = |edit: &TextEdit| edit.text.replace(|it: char| it.is_ascii_digit(), "");
    words(one) == words(other)
}

/// `document` is in `text`, which is YAML or JSON.
pub fn edit_in_yaml(text: &Text, document: &Document, edit: &Edit<'_>) -> Option<TextEdit> {
    let json: Json = serde_json::from_str(document.json()).ok()?;
    let value = |field| Some(path::follow(&json, &path::parse(&json, field)?));
    let expression = |field| site::scalar(text, text.bytes_of(&document.locate(field)), "");
    match edit {
        Edit::Enclose { field, part, before, after } => {
            let written = expression(field);
            let part = written.align(value(field)?.as_str()?, part.clone())?;
            Some(written.enclose(text, part, before, after))
        }
        Edit::Replace { field, text: new } => Some(expression(field).replace(text, new)),
        Edit::Bound { field, keyword, value: bound } => {
            let node = value(field)?.as_object()?;
            if node.contains_key(*keyword) {
                let span = text.bytes_of(&document.locate(&format!("{field}.{keyword}")));
                return Some(text.edit(span, bound.to_string()));
            }
            let start = |key| text.bytes_of(&document.locate_key(&format!("{field}[{key}]"))).start;
            let (first, content) = (node.keys().map(start).min()?, text.content());
            // Beside `type` if there is one, which is below a long description.
            let place = node.keys().find(|key| *key == "type").map_or(first, start);
            let quote = if content[place..].starts_with('"') { "\"" } else { "" };
            let member = format!("{quote}{keyword}{quote}: {bound}");
            Some(match content[..first].trim_end().ends_with('{') {
                true => text.edit(place..place, format!("{member}, ")),
                false => text.line_before(place, &member),
            })
        }
        _ => None,
    }
}
