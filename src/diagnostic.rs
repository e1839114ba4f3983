//! What people are told about a place in a file.

use std::fmt;

use bytemuck::TransparentWrapper;
use kcel_pipeline as inner;

use crate::expression::Explanation;
use crate::location::Location;

/// How much a [`Diagnostic`] matters. The greater is the graver.
///
/// ```
/// use kcel::Severity;
///
/// assert!(Severity::Advice < Severity::Warning && Severity::Warning < Severity::Error);
/// assert_eq!(Severity::Warning.as_str(), "warning");
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Severity {
    /// What we notice and the server would not say. It changes no verdict.
    Advice,
    /// A Warning header of the server.
    Warning,
    /// A reason for a refusal.
    Error,
}

impl Severity {
    /// `advice`, `warning` or `error`.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Advice => "advice",
            Self::Warning => "warning",
            Self::Error => "error",
        }
    }
}

impl fmt::Display for Severity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}

/// A problem in words for people, with its place in a file. It displays as `FILE:LINE:COLUMN: MESSAGE`.
///
/// Its texts quote the input, so they must be escaped for wherever they are shown.
///
/// ```
/// use kcel::{Diagnostic, Document, Severity};
///
/// let document = Document::read("app.yaml", b"replicas: 0").next().unwrap()?;
/// let diagnostic = Diagnostic::new(Severity::Warning, "nothing will run")
///     .at(document.locate("replicas"))
///     .with_code("Idle")
///     .with_note("the default is 1")
///     .with_help("ask for at least one");
/// assert_eq!(diagnostic.to_string(), "app.yaml:1:11: nothing will run");
/// assert_eq!((diagnostic.severity(), diagnostic.code()), (Severity::Warning, "Idle"));
/// assert_eq!((diagnostic.message(), diagnostic.locations().len()), ("nothing will run", 1));
/// assert_eq!(diagnostic.location().unwrap().text(), "0");
/// assert_eq!(diagnostic.notes(), ["the default is 1"]);
/// assert_eq!(diagnostic.help(), ["ask for at least one"]);
/// # Ok::<(), Diagnostic>(())
/// ```
#[derive(Clone, Debug, TransparentWrapper)]
#[repr(transparent)]
pub struct Diagnostic(pub(crate) inner::Diagnostic);

impl Diagnostic {
    /// One with no place yet.
    pub fn new(severity: Severity, message: impl Into<String>) -> Self {
        let severity = match severity {
            Severity::Advice => inner::Severity::Advice,
            Severity::Warning => inner::Severity::Warning,
            Severity::Error => inner::Severity::Error,
        };
        Self(inner::Diagnostic::new(severity, message))
    }

    /// Adds a place to mark. The first is the main one.
    #[must_use]
    pub fn at(self, location: Location) -> Self {
        Self(self.0.at(location.0))
    }

    /// Marks these places instead of its own, such as those in the source that its file was generated
    /// from. [`Location::new`] has an example.
    #[must_use]
    pub fn moved_to(mut self, locations: impl IntoIterator<Item = Location>) -> Self {
        self.0.locations = locations.into_iter().map(|location| location.0).collect();
        self.0.finding.marks.clear();
        self
    }

    /// Sets the name of its kind.
    #[must_use]
    pub fn with_code(mut self, code: &'static str) -> Self {
        self.0.finding.code = code;
        self
    }

    /// Adds a fact that bears on it.
    #[must_use]
    pub fn with_note(mut self, note: impl Into<String>) -> Self {
        self.0.finding.notes.push(note.into());
        self
    }

    /// Adds a way to mend it.
    #[must_use]
    pub fn with_help(mut self, help: impl Into<String>) -> Self {
        self.0.finding.help.push(help.into());
        self
    }

    /// How much it matters.
    pub fn severity(&self) -> Severity {
        match self.0.severity {
            inner::Severity::Advice => Severity::Advice,
            inner::Severity::Warning => Severity::Warning,
            inner::Severity::Error => Severity::Error,
        }
    }

    /// The name of its kind, such as the server's reason `FieldValueInvalid`. It may be empty.
    pub fn code(&self) -> &str {
        self.0.finding.code
    }

    /// What is wrong.
    pub fn message(&self) -> &str {
        &self.0.finding.text
    }

    /// The main place.
    pub fn location(&self) -> Option<&Location> {
        self.locations().first()
    }

    /// Every place to mark, the main one first.
    pub fn locations(&self) -> &[Location] {
        Location::wrap_slice(&self.0.locations)
    }

    /// The source of the CEL rule that failed.
    ///
    /// ```
    /// use kcel::{Document, Request, Scratch};
    ///
    /// # let validator = kcel::Validator::builder().file("crd.yaml", std::fs::read("examples/quickstart/crd.yaml")?).build()?;
    /// let yaml = b"{apiVersion: example.com/v1, kind: Scaler, metadata: {name: a}, spec: {target: a, maxReplicas: 0}}";
    /// let object = Document::read("a.yaml", yaml).next().unwrap()?;
    /// let verdict = validator.validate_with(&mut Scratch::new(), object.json(), &Request::new().explain(true));
    ///
    /// let diagnostic = verdict.causes()[0].diagnostic(&object);
    /// assert_eq!(diagnostic.rule_text(), Some("self.minReplicas <= self.maxReplicas"));
    /// assert_eq!(diagnostic.rule_location().unwrap().to_string(), "crd.yaml:44:25");
    /// assert_eq!(diagnostic.explanation().unwrap().value(), Ok("false"));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn rule_text(&self) -> Option<&str> {
        Some(&self.0.finding.rule.as_ref()?.rule.text)
    }

    /// Where that rule is written, unless it is built in.
    pub fn rule_location(&self) -> Option<&Location> {
        self.0.rule_location.as_ref().map(Location::wrap_ref)
    }

    /// What decided that rule, if the request [asked for it](crate::Request::explain).
    pub fn explanation(&self) -> Option<&Explanation> {
        self.0.finding.rule.as_ref()?.trace.as_deref().map(Explanation::wrap_ref)
    }

    /// Facts that bear on it.
    pub fn notes(&self) -> &[String] {
        &self.0.finding.notes
    }

    /// Ways to mend it.
    pub fn help(&self) -> &[String] {
        &self.0.finding.help
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl std::error::Error for Diagnostic {}
