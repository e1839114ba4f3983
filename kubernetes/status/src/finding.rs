//! Something to tell a person about a document. It names places by path, so nothing is looked up in
//! a file until someone wants to see it.

use std::ops::Range;

use kcel_parser::Issues;

use crate::cause::{Cause, Kind, RuleSite};
use crate::path::Path;

/// A warning, a piece of advice, or a [`Cause`] in words for people.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Finding {
    pub kind: Kind,
    /// The name that reports give it: the server's reason, or one such as `unguarded-field`.
    pub code: &'static str,
    pub text: String,
    /// The main place first.
    pub marks: Vec<Mark>,
    pub rule: Option<RuleSite>,
    pub notes: Vec<String>,
    pub help: Vec<String>,
    /// Ways to follow the help that need no thought.
    pub fixes: Vec<Fix>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Fix {
    pub description: String,
    pub edits: Vec<Edit>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Edit {
    /// Writes a text before and one after some bytes of an expression.
    Enclose { path: Path, part: Range<usize>, before: String, after: String },
    /// Writes an expression anew.
    Replace { path: Path, text: String },
    /// Gives a node of a schema a bound.
    Bound { path: Path, keyword: &'static str, value: i64 },
}

/// What to mark in the document. A missing field has the path that it would have.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Mark {
    Value(Path),
    Key(Path),
    /// Some bytes of the expression at the path.
    Within(Path, Range<usize>),
}

impl Mark {
    pub fn path(&self) -> &Path {
        let (Self::Value(path) | Self::Key(path) | Self::Within(path, _)) = self;
        path
    }
}

impl Finding {
    pub fn new(code: &'static str, mark: Mark, text: impl Into<String>) -> Self {
        Self { code, text: text.into(), marks: vec![mark], ..Self::default() }
    }

    /// One about the value at `path`.
    pub fn at(path: Path, text: impl Into<String>) -> Self {
        Self::new("", Mark::Value(path), text)
    }

    /// The errors of the expression at `path`: the first is the text, and all are marked.
    pub fn of_issues(path: &Path, issues: &Issues) -> Self {
        let mut messages = issues.iter().map(|issue| issue.message.as_str());
        let mut help: Vec<_> = issues.iter().filter_map(|issue| issue.help.clone()).collect();
        help.dedup();
        Self {
            text: format!("compilation failed: {}", messages.next().unwrap_or_default()),
            marks: issues.iter().map(|one| Mark::Within(path.clone(), one.span.clone())).collect(),
            notes: messages.map(|message| format!("also: {message}")).collect(),
            help,
            ..Self::default()
        }
    }

    /// Advice for what a schema asks and the server may not.
    pub fn advising(cause: Cause) -> Self {
        let mut finding = Self::from(cause);
        finding.text.push_str(" (by the published schema, which can be stricter than the server)");
        finding.with_code("published-schema")
    }

    /// The main place.
    pub fn path(&self) -> &Path {
        self.marks.first().map_or(const { &Path::root() }, Mark::path)
    }

    pub fn with_code(self, code: &'static str) -> Self {
        Self { code, ..self }
    }

    pub fn with_note(mut self, note: impl Into<String>) -> Self {
        self.notes.push(note.into());
        self
    }

    pub fn with_help(mut self, help: impl Into<String>) -> Self {
        self.help.push(help.into());
        self
    }
}

/// A warning in the server's words.
impl From<Cause> for Finding {
    fn from(cause: Cause) -> Self {
        let text = cause.to_string();
        Self { kind: cause.kind, rule: cause.rule, ..Self::at(cause.path, text) }
    }
}
