//! How a cause or a note is told to a person. It names places by path, so nothing is looked up in a
//! file until someone wants to see it.

use std::ops::Range;
use std::sync::Arc;

use kcel_parser::Issues;

use crate::diagnostic::{Diagnostic, Severity};
use crate::document::Document;
use crate::expression::Explanation;
use crate::location::Location;

#[derive(Clone, Debug, Default)]
pub(crate) struct Telling {
    pub code: &'static str,
    pub text: String,
    pub marks: Vec<Mark>,
    pub rule: Option<RuleSource>,
    /// The end of the text, if a rule's author wrote it. It is shown even if it quotes a Secret.
    pub authored: Option<Arc<str>>,
    /// A policy or its binding lacks something, so none of its rules ran.
    pub is_misconfiguration: bool,
    pub notes: Vec<String>,
    pub help: Vec<String>,
    /// It only comments on the cause before it.
    pub is_aside: bool,
    /// It says nothing that another cause does not.
    pub is_repeat: bool,
    /// A string was wanted at the first mark, where YAML may have read something else.
    pub wants_string: bool,
}

/// What to mark, at a field path.
#[derive(Clone, Debug)]
pub(crate) enum Mark {
    Value(String),
    Key(String),
    /// Some bytes of a string, which is an expression.
    Within(String, Range<usize>),
}

/// A rule's text, and where it was loaded from.
#[derive(Clone, Debug)]
pub(crate) struct RuleSource {
    pub text: String,
    /// `None` for a built-in rule.
    pub document: Option<Arc<Document>>,
    /// The path of the text in that document.
    pub path: String,
    pub explanation: Option<Arc<Explanation>>,
}

impl Telling {
    pub fn new(text: impl Into<String>, mark: Mark) -> Self {
        Self { text: text.into(), marks: vec![mark], ..Self::default() }
    }

    /// The errors of the expression at `path`: the first is the message, and all are marked.
    pub fn of_issues(path: &str, issues: &Issues) -> Self {
        let mut messages = issues.iter().map(|issue| issue.message.clone());
        Self {
            text: format!("compilation failed: {}", messages.next().unwrap_or_default()),
            marks: issues
                .iter()
                .map(|issue| Mark::Within(path.into(), issue.span.clone()))
                .collect(),
            notes: messages.map(|message| format!("also: {message}")).collect(),
            help: issues.iter().filter_map(|issue| issue.help.clone()).collect(),
            ..Self::default()
        }
    }

    pub fn explanation(&self) -> Option<&Explanation> {
        self.rule.as_ref()?.explanation.as_deref()
    }

    pub fn diagnostic(&self, severity: Severity, document: &Document) -> Diagnostic {
        let places = self.marks.iter().map(|mark| mark.locate(document));
        let mut diagnostic =
            places.fold(Diagnostic::new(severity, &self.text).with_code(self.code), Diagnostic::at);
        if let Some(rule) = &self.rule {
            let location = rule.document.as_ref().map(|document| document.locate(&rule.path));
            diagnostic =
                diagnostic.with_rule(rule.text.clone(), location, rule.explanation.clone());
        }
        if self.wants_string
            && let Some(Mark::Value(path)) = self.marks.first()
            && let Some(word) = document.inner().bare_word(path)
        {
            let inner = document.inner();
            let what = match inner.source().is_secret(inner.locate(path)) {
                true => "the value".to_owned(),
                false => format!("\"{word}\""),
            };
            diagnostic =
                diagnostic.with_help(format!("write {what} in quotes to make it a string"));
        }
        let diagnostic = self.notes.iter().fold(diagnostic, Diagnostic::with_note);
        self.help.iter().fold(diagnostic, Diagnostic::with_help)
    }
}

impl Mark {
    fn locate(&self, document: &Document) -> Location {
        let inner = document.inner();
        document.location(match self {
            Self::Value(path) => inner.locate(path),
            Self::Key(path) => inner.locate_key(path),
            Self::Within(path, part) => {
                inner.locate_within(path, part.clone()).unwrap_or_else(|| inner.locate(path))
            }
        })
    }
}
