//! Completion and hover, in an expression or in the YAML that holds one.

use std::collections::HashMap;
use std::ops::Range;

use kcel::{CompletionKind, Environment};
use serde::Deserialize;
use serde_json::{Value as Json, json};

use crate::options::Options;
use crate::reply::Reply;
use crate::sites::{self, Unquoted};
use crate::text::Text;

#[derive(Deserialize)]
pub struct Question {
    text: String,
    /// In UTF-16 units.
    offset: usize,
    options: Options,
}

/// A place in an expression, which is all or part of a text.
pub struct Cursor {
    text: Text,
    expression: Unquoted,
    /// A byte of the expression.
    offset: usize,
    environment: Environment,
}

pub fn in_expression(Question { text, offset, options }: Question) -> Reply<Option<Cursor>> {
    let (expression, text) = (Unquoted::plain(&text, 0), Text::new("expression", text));
    let offset = text.byte_at(offset);
    Ok(Some(Cursor { text, expression, offset, environment: options.environment()? }))
}

pub fn in_rules(Question { text, offset, options }: Question) -> Reply<Option<Cursor>> {
    let text = Text::new("rules", text);
    let byte = text.byte_at(offset);
    Ok(sites::find(&text, byte, &options)?.map(|(expression, environment)| {
        let offset = expression.offset_of(byte);
        Cursor { text, expression, offset, environment }
    }))
}

pub fn complete(cursor: Option<Cursor>) -> Json {
    json!({"found": cursor.map(|cursor| cursor.complete())})
}

pub fn hover(cursor: Option<Cursor>) -> Json {
    json!({"found": cursor.and_then(|cursor| cursor.hover())})
}

impl Cursor {
    fn complete(&self) -> Json {
        let found = self.environment.complete(self.expression.text(), self.offset);
        let mut helps = HashMap::new();
        for function in self.environment.functions() {
            helps.entry(function.name().to_owned()).or_insert_with(|| function.help().to_owned());
        }
        // A function in a namespace is offered by the last part of its name.
        let before = &self.expression.text()[..found.span().start];
        let is_in_name = |character: char| character.is_ascii_alphanumeric() || character == '.';
        let namespace = &before[before.trim_end_matches(is_in_name).len()..];
        let candidates = found.candidates().iter().map(|candidate| {
            let name = candidate.name();
            let help = helps.get(&format!("{namespace}{name}")).or(helps.get(name));
            let (kind, help) = match candidate.kind() {
                CompletionKind::Variable => ("variable", None),
                CompletionKind::Field => ("field", None),
                CompletionKind::Function => ("function", help),
                CompletionKind::Namespace => ("namespace", None),
                _ => ("constant", None),
            };
            let help = help.map_or("", String::as_str);
            json!({"name": name, "kind": kind, "detail": candidate.detail(), "help": help})
        });
        let [from, to] = self.units(found.span());
        json!({"from": from, "to": to, "candidates": candidates.collect::<Json>()})
    }

    fn hover(&self) -> Option<Json> {
        let hover = self.environment.hover(self.expression.text(), self.offset)?;
        let overloads = hover.overloads().iter().map(|function| {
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
        let [from, to] = self.units(hover.span());
        let (found, overloads) = (hover.result_type().to_string(), overloads.collect::<Json>());
        Some(json!({"from": from, "to": to, "type": found, "overloads": overloads}))
    }

    fn units(&self, span: Range<usize>) -> [usize; 2] {
        [span.start, span.end].map(|offset| self.text.units_at(self.expression.written_at(offset)))
    }
}
