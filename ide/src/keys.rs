//! The keys and words that can be typed at a place in YAML, and what the one there means.

use std::ops::Range;

use kcel::{CompletionKind, Format, Validator};
use serde_json::Value as Json;

use crate::cursor::{Candidate, Completions};
use crate::path::{self, Segment};
use crate::text::Text;

/// Stands for the word being typed.
const PLACEHOLDER: &str = "__cursor__";

/// What says which keys a document has.
#[derive(Clone, Copy)]
pub enum Outline<'a> {
    JsonSchema(&'a Json),
    /// The schema of the document's kind.
    Kind(&'a Validator),
}

/// A word in YAML that is a key, a value, or may yet become either.
pub struct KeySite {
    json: Json,
    /// Of the map that it would be a key of, or of the value that it would be.
    path: Vec<Segment>,
    span: Range<usize>,
    word: String,
    may_be_key: bool,
    may_be_value: bool,
    has_colon: bool,
}

impl KeySite {
    /// The YAML may be broken by a key that still lacks its colon.
    pub fn find(text: &Text, place: usize) -> Option<Self> {
        let (before, after) = text.content().split_at_checked(place)?;
        let is_in_word = |it: char| it.is_alphanumeric() || "_/-".contains(it);
        let (before, after) =
            (before.trim_end_matches(is_in_word), after.trim_start_matches(is_in_word));
        let span = before.len()..text.content().len() - after.len();
        let (json, mut path, is_key) = ["", ": "].into_iter().find_map(|colon| {
            let repaired = Text::new(text.name(), [before, PLACEHOLDER, colon, after].concat());
            let mut documents = repaired.documents(Format::Values).flatten();
            let document = documents.find(|it| it.json().contains(PLACEHOLDER))?;
            let json: Json = serde_json::from_str(document.json()).ok()?;
            let (path, is_key) = path::find(&json, &|path, value| {
                let is_key = path.last()?.key() == Some(PLACEHOLDER);
                (is_key || value == PLACEHOLDER).then_some(is_key)
            })?;
            Some((json, path, is_key))
        })?;
        path.truncate(path.len() - usize::from(is_key));
        Some(Self {
            json,
            path,
            word: text.content()[span.clone()].to_owned(),
            span,
            may_be_key: is_key || !before.trim_end_matches(' ').ends_with(':'),
            may_be_value: !is_key,
            has_colon: after.starts_with(':'),
        })
    }

    /// The document's `apiVersion` and `kind`.
    pub fn of_type(&self) -> [&str; 2] {
        ["apiVersion", "kind"].map(|key| self.json[key].as_str().unwrap_or_default())
    }

    /// What goes after a key that is picked.
    pub fn after_key(&self) -> &'static str {
        if self.has_colon { "" } else { ": " }
    }

    /// A key is a [field](CompletionKind::Field), and a value a constant.
    pub fn complete(&self, outline: Outline<'_>) -> Completions {
        let mut candidates = match outline {
            Outline::JsonSchema(schema) => self.in_json_schema(schema),
            Outline::Kind(validator) => self.in_kind(validator),
        };
        let map = path::follow(&self.json, &self.path);
        candidates.retain(|candidate| match candidate.kind {
            CompletionKind::Field => self.may_be_key && map.get(&candidate.name).is_none(),
            _ => self.may_be_value,
        });
        Completions { span: self.span.clone(), candidates }
    }

    /// Where the key is, and its description.
    pub fn hover(&self, outline: Outline<'_>) -> Option<(Range<usize>, String)> {
        let Completions { span, candidates } = self.complete(outline);
        let key = candidates.into_iter().find(|it| self.has_colon && it.name == self.word)?;
        Some((span, key.help)).filter(|(_, help)| !help.is_empty())
    }

    fn in_kind(&self, validator: &Validator) -> Vec<Candidate> {
        let ([api_version, kind], field) = (self.of_type(), path::written(&self.path));
        let Ok(scope) = validator.scope(api_version, kind, &field) else { return Vec::new() };
        let key = |name: &str| {
            let inner = validator.scope(api_version, kind, &format!("{field}[{name}]"));
            candidate(name, CompletionKind::Field, inner.as_ref().map_or("", |it| it.description()))
        };
        scope.fields().map(key).collect()
    }

    fn in_json_schema(&self, root: &Json) -> Vec<Candidate> {
        let here = self.path.iter().fold(forms(root, root), |outer, segment| {
            let inner = outer.into_iter().filter_map(|form| match segment {
                Segment::Key(key) => {
                    form["properties"].get(key).or(form.get("additionalProperties"))
                }
                Segment::Index(_) => form.get("items"),
            });
            inner.flat_map(|schema| forms(root, schema)).collect()
        });
        let mut candidates = Vec::new();
        for form in here {
            for (name, property) in form["properties"].as_object().into_iter().flatten() {
                let help =
                    forms(root, property).into_iter().find_map(|it| it["description"].as_str());
                candidates.push(candidate(name, CompletionKind::Field, help.unwrap_or_default()));
            }
            let is_flag = form["type"] == "boolean" || form["type"][0] == "boolean";
            let flags = [true, false].map(Json::from).into_iter().filter(|_| is_flag);
            let listed = form["enum"].as_array().into_iter().flatten().chain(form.get("const"));
            for value in listed.cloned().chain(flags) {
                let plain = value.as_str().filter(|word| !word.starts_with('!'));
                let word = plain.map_or_else(|| value.to_string(), str::to_owned);
                candidates.push(candidate(&word, CompletionKind::Constant, ""));
            }
        }
        candidates
    }
}

fn candidate(name: &str, kind: CompletionKind, help: &str) -> Candidate {
    Candidate { name: name.to_owned(), kind, detail: String::new(), help: help.to_owned() }
}

/// A schema, and all that it refers to or offers a choice of.
fn forms<'s>(root: &'s Json, schema: &'s Json) -> Vec<&'s Json> {
    let target = schema["$ref"].as_str().and_then(|it| root.pointer(it.trim_start_matches('#')));
    let members = ["anyOf", "oneOf", "allOf"].into_iter().filter_map(|key| schema[key].as_array());
    let others = target.into_iter().chain(members.flatten()).flat_map(|other| forms(root, other));
    [schema].into_iter().chain(others).collect()
}
