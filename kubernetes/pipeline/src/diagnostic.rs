//! A finding whose places have been looked up in a file.

use std::fmt;
use std::ops::{Deref, DerefMut};

use kcel_document::Location;
use kcel_status::{Finding, Kind};

use crate::document::Document;

/// The greater is the graver.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Severity {
    Advice,
    Warning,
    Error,
}

/// Boxed, since it is the error of many results.
#[derive(Clone, Debug)]
pub struct Diagnostic(Box<Located>);

#[derive(Clone, Debug)]
pub struct Located {
    pub severity: Severity,
    pub finding: Finding,
    /// The main place first.
    pub locations: Vec<Location>,
    /// Where the finding's rule is written.
    pub rule_location: Option<Location>,
}

impl Diagnostic {
    /// One with no place yet.
    pub fn new(severity: Severity, text: impl Into<String>) -> Self {
        Self::unplaced(severity, Finding { text: text.into(), ..Finding::default() })
    }

    pub(crate) fn unplaced(severity: Severity, finding: Finding) -> Self {
        Self(Box::new(Located { severity, finding, locations: Vec::new(), rule_location: None }))
    }

    /// `document` is the one that the finding's paths lead into.
    pub fn of(severity: Severity, mut finding: Finding, document: &Document) -> Self {
        if finding.kind == Kind::NotAString {
            finding.help.splice(..0, document.quoting_help(&finding.path().to_string()));
        }
        let locations = finding.marks.iter().map(|mark| document.locate_mark(mark)).collect();
        Self(Box::new(Located { severity, finding, locations, rule_location: None }))
    }

    pub(crate) fn with_code(mut self, code: &'static str) -> Self {
        self.finding.code = code;
        self
    }

    pub fn at(mut self, location: Location) -> Self {
        self.locations.push(location);
        self
    }
}

impl Deref for Diagnostic {
    type Target = Located;

    fn deref(&self) -> &Located {
        &self.0
    }
}

impl DerefMut for Diagnostic {
    fn deref_mut(&mut self) -> &mut Located {
        &mut self.0
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(location) = self.locations.first() {
            write!(f, "{location}: ")?;
        }
        f.write_str(&self.finding.text)
    }
}
