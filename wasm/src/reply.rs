//! Failures, diagnostics and explanations as they are sent.

use kcel::{Diagnostic, Explanation, Location};
use serde::Serialize;

use crate::text::{Span, Text};

pub type Reply<T> = Result<T, Failure>;

#[derive(Debug, Serialize)]
pub struct Failure {
    pub kind: FailureKind,
    pub message: String,
    pub diagnostics: Vec<Told>,
}

#[derive(Clone, Copy, Debug, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum FailureKind {
    Input,
    Compile,
    Evaluation,
    Limit,
    /// Only js/engine.ts sees this one.
    Forgotten,
}

impl Failure {
    pub fn new(kind: FailureKind, message: impl Into<String>) -> Self {
        let message = message.into();
        Self { kind, diagnostics: vec![Told::error(&message)], message }
    }

    pub fn input(message: impl Into<String>) -> Self {
        Self::new(FailureKind::Input, message)
    }
}

/// A diagnostic, with its places counted for JavaScript.
#[derive(Debug, Default, Serialize)]
pub struct Told {
    pub severity: &'static str,
    pub code: String,
    pub message: String,
    pub spans: Vec<Span>,
    pub notes: Vec<String>,
    pub help: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rule: Option<Written>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub explanation: Option<Explained>,
}

impl Told {
    pub fn error(message: &str) -> Self {
        Self { severity: "error", message: message.to_owned(), ..Self::default() }
    }
}

/// A rule, and where it is written.
#[derive(Debug, Serialize)]
pub struct Written {
    text: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub span: Option<Span>,
}

/// The texts of one call, in which its locations lie.
#[derive(Clone, Copy)]
pub struct Texts<'a>(pub &'a [&'a Text]);

impl Texts<'_> {
    pub fn tell(self, diagnostic: &Diagnostic) -> Told {
        Told {
            severity: diagnostic.severity().as_str(),
            code: diagnostic.code().to_owned(),
            message: diagnostic.message().to_owned(),
            spans: diagnostic.locations().iter().filter_map(|place| self.span(place)).collect(),
            notes: diagnostic.notes().to_vec(),
            help: diagnostic.help().to_vec(),
            rule: diagnostic.rule_text().map(|text| self.written(text, diagnostic.rule_location())),
            explanation: diagnostic.explanation().map(Explained::of),
        }
    }

    pub fn tell_all(self, diagnostics: &[Diagnostic]) -> Vec<Told> {
        diagnostics.iter().map(|diagnostic| self.tell(diagnostic)).collect()
    }

    /// For input that cannot be used.
    pub fn refuse(self, diagnostics: &[Diagnostic]) -> Failure {
        let lines: Vec<_> = diagnostics.iter().map(ToString::to_string).collect();
        let diagnostics = self.tell_all(diagnostics);
        Failure { kind: FailureKind::Input, message: lines.join("\n"), diagnostics }
    }

    pub fn written(self, text: &str, location: Option<&Location>) -> Written {
        Written { text: text.to_owned(), span: location.and_then(|place| self.span(place)) }
    }

    pub fn span(self, location: &Location) -> Option<Span> {
        let text = self.0.iter().find(|text| text.name() == location.file())?;
        Some(text.span(text.bytes_of(location)))
    }
}

/// An explanation.
#[derive(Debug, Serialize)]
pub struct Explained {
    text: String,
    from: usize,
    to: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    value: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    element: Option<Element>,
    causes: Vec<Explained>,
}

#[derive(Debug, Serialize)]
struct Element {
    index: usize,
    variables: Vec<[String; 2]>,
}

impl Explained {
    pub fn of(explanation: &Explanation) -> Self {
        Self::within(explanation, &Text::new("expression", explanation.source().to_owned()))
    }

    fn within(step: &Explanation, source: &Text) -> Self {
        let variables = step.element_variables().map(|(name, value)| [name.into(), value.into()]);
        Self {
            text: step.text().to_owned(),
            from: source.units_at(step.span().start),
            to: source.units_at(step.span().end),
            value: step.value().ok().map(str::to_owned),
            error: step.value().err().map(str::to_owned),
            element: step
                .element_index()
                .map(|index| Element { index, variables: variables.collect() }),
            causes: step.causes().iter().map(|cause| Self::within(cause, source)).collect(),
        }
    }
}
