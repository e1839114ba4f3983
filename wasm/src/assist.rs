//! Completion and hover, in an expression or in the YAML that holds one.

use kcel::CompletionKind;
use kcel_ide::{Candidate, Cursor, Environments, Site};
use serde::Deserialize;
use serde_json::{Value as Json, json};

use crate::options::Options;
use crate::reply::Reply;
use crate::text::Text;
use crate::types::Keys;

#[derive(Deserialize)]
pub struct Question {
    text: String,
    /// In UTF-16 units.
    offset: usize,
    options: Options,
}

pub struct Place {
    text: Text,
    cursor: Cursor,
    /// The same, with the known keys of maps as fields.
    among_keys: Option<Cursor>,
}

pub fn in_expression(Question { text, offset, options }: Question) -> Reply<Option<Place>> {
    let text = Text::new("expression", text);
    let cursor = |keys| {
        let environment = options.environment_with(keys);
        environment.map(|it| Cursor::in_expression(text.content(), text.byte_at(offset), it))
    };
    let (cursor, among_keys) = (cursor(Keys::Unknown)?, Some(cursor(Keys::AsFields)?));
    Ok(Some(Place { text, cursor, among_keys }))
}

pub fn in_rules(
    environments: &mut Environments,
    Question { text, offset, options }: Question,
) -> Reply<Option<Place>> {
    let text = Text::new("rules", text);
    let Some(site) = Site::find(&text, text.byte_at(offset)) else { return Ok(None) };
    let settings = options.cluster()?;
    let documents = || text.documents(kcel::Format::Manifests).flatten();
    let validator = |crd: Option<kcel::Document>| {
        crate::lint::with_crds(documents().chain(crd), &options).ok()?.build().ok()
    };
    let cursor = environments.cursor(site, settings, validator);
    Ok(cursor.map(|cursor| Place { text, cursor, among_keys: None }))
}

pub fn complete(place: Option<Place>) -> Json {
    json!({"found": place.map(|place| place.complete())})
}

pub fn hover(place: Option<Place>) -> Json {
    json!({"found": place.and_then(|place| place.hover())})
}

impl Place {
    fn complete(&self) -> Json {
        let found = self.cursor.complete();
        let is_field = |candidate: &Candidate| candidate.kind == CompletionKind::Field;
        let keys = self.among_keys.iter().filter(|_| !found.candidates.iter().any(is_field));
        let keys: Vec<_> = keys.flat_map(|it| it.complete().candidates).filter(is_field).collect();
        let candidates = keys.iter().chain(&found.candidates).map(|candidate| {
            let Candidate { name, kind, detail, help } = candidate;
            let kind = match kind {
                CompletionKind::Variable => "variable",
                CompletionKind::Field => "field",
                CompletionKind::Function => "function",
                CompletionKind::Namespace => "namespace",
                _ => "constant",
            };
            json!({"name": name, "kind": kind, "detail": detail, "help": help})
        });
        let [from, to] = [found.span.start, found.span.end].map(|byte| self.text.units_at(byte));
        json!({"from": from, "to": to, "candidates": candidates.collect::<Json>()})
    }

    fn hover(&self) -> Option<Json> {
        let hover = self.cursor.hover()?;
        let overloads = hover.overloads.iter().map(|function| {
            let mut told = json!({
                "signature": function.signature(),
                "help": function.help(),
                "isAddition": function.is_addition(),
            });
            if let Some(release) = function.since() {
                told["since"] = release.to_string().into();
            }
            told
        });
        let [from, to] = [hover.span.start, hover.span.end].map(|byte| self.text.units_at(byte));
        let overloads = overloads.collect::<Json>();
        Some(json!({"from": from, "to": to, "type": hover.type_name, "overloads": overloads}))
    }
}
