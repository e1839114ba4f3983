//! Completion and hover in one expression, which need not be whole.

use std::collections::HashMap;
use std::ops::Range;

use kcel::{CompletionKind, Environment, FunctionHelp};

use crate::unquoted::Unquoted;

/// A place in an expression, which is all or part of a text.
pub struct Cursor {
    expression: Unquoted,
    /// A byte of the expression.
    offset: usize,
    environment: Environment,
}

pub struct Completions {
    /// What a candidate replaces.
    pub span: Range<usize>,
    pub candidates: Vec<Candidate>,
}

pub struct Candidate {
    pub name: String,
    pub kind: CompletionKind,
    /// A type; or the forms of a function or a macro, one a line.
    pub detail: String,
    pub help: String,
}

pub struct Hover {
    pub span: Range<usize>,
    pub type_name: String,
    /// The macro, or the overloads that fit a call.
    pub overloads: Vec<FunctionHelp>,
}

impl Cursor {
    /// `place` is in the text that holds the expression.
    pub fn new(expression: Unquoted, place: usize, environment: Environment) -> Self {
        Self { offset: expression.offset_of(place), expression, environment }
    }

    /// In a text that is one expression.
    pub fn in_expression(source: &str, offset: usize, environment: Environment) -> Self {
        Self::new(Unquoted::verbatim(source, 0), offset, environment)
    }

    pub fn complete(&self) -> Completions {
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
            let (name, kind) = (candidate.name(), candidate.kind());
            let help = helps.get(&format!("{namespace}{name}")).or(helps.get(name));
            let help = help.filter(|_| kind == CompletionKind::Function).cloned();
            let detail = type_name(candidate.detail());
            Candidate { name: name.to_owned(), kind, detail, help: help.unwrap_or_default() }
        });
        Completions {
            span: self.expression.written(found.span()),
            candidates: candidates.collect(),
        }
    }

    pub fn hover(&self) -> Option<Hover> {
        let hover = self.environment.hover(self.expression.text(), self.offset)?;
        Some(Hover {
            span: self.expression.written(hover.span()),
            type_name: type_name(&hover.result_type().to_string()),
            overloads: hover.overloads().to_vec(),
        })
    }
}

/// The checker's name for a type, with `object` for the names that it makes of a schema's paths.
pub fn type_name(name: &str) -> String {
    let parts = name.split_inclusive(['(', ')', ',', ' ']).map(|part| {
        let word = part.trim_end_matches(['(', ')', ',', ' ']);
        match word.starts_with("selfType") || word.contains(".@") {
            true => part.replacen(word, "object", 1),
            false => part.to_owned(),
        }
    });
    parts.collect()
}
