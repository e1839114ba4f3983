//! Changes that mend a [`Diagnostic`], for an editor to make.

use std::ops::Range;

use bytemuck::TransparentWrapper;

use crate::diagnostic::Diagnostic;

/// One way to mend a problem.
///
/// ```
/// use kcel::{Document, Edit, Validator};
///
/// let yaml = std::fs::read_to_string("examples/quickstart/crd.yaml")?;
/// let yaml = yaml.replace("self.minReplicas <= self.maxReplicas", "self.cooldown != duration('0s')");
/// let crd = Document::read("crd.yaml", yaml.as_bytes()).next().unwrap()?;
/// let problems = Validator::builder().build()?.lint(crd.json()).verdict().diagnostics(&crd);
///
/// let fix = &problems[0].fixes()[0];
/// assert_eq!(fix.description(), "write `!has(self.cooldown) ||` before it");
/// assert!(matches!(fix.edits().next(), Some(Edit::Enclose { part, .. }) if part == (0..31)));
/// assert_eq!(problems[0].fields().next().unwrap().1, Some(0..13));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, TransparentWrapper)]
#[repr(transparent)]
pub struct Fix(kcel_status::Fix);

/// A part of a [`Fix`]. Each `field` is one that [`Document::locate`](crate::Document::locate) takes.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Edit<'a> {
    /// Writes a text on each side of a part of an expression.
    Enclose {
        /// Where the expression is.
        field: String,
        /// Some of its bytes.
        part: Range<usize>,
        /// What goes before them.
        before: &'a str,
        /// What goes after them.
        after: &'a str,
    },
    /// Writes an expression anew.
    Replace {
        /// Where the expression is.
        field: String,
        /// The new one.
        text: &'a str,
    },
    /// Adds a bound to a node of a schema, or changes it.
    Bound {
        /// Where the node is.
        field: String,
        /// `maxItems`, `maxLength` or `maxProperties`.
        keyword: &'a str,
        /// Its new value.
        value: i64,
    },
}

impl Fix {
    /// What it does, in a line.
    pub fn description(&self) -> &str {
        &self.0.description
    }

    /// All of them are to be made.
    pub fn edits(&self) -> impl Iterator<Item = Edit<'_>> {
        self.0.edits.iter().map(|edit| match edit {
            kcel_status::Edit::Enclose { path, part, before, after } => {
                Edit::Enclose { field: path.to_string(), part: part.clone(), before, after }
            }
            kcel_status::Edit::Replace { path, text } => {
                Edit::Replace { field: path.to_string(), text }
            }
            kcel_status::Edit::Bound { path, keyword, value } => {
                Edit::Bound { field: path.to_string(), keyword, value: *value }
            }
        })
    }
}

impl Diagnostic {
    /// The ways to follow its help that an editor can take. [`Fix`] has an example.
    pub fn fixes(&self) -> &[Fix] {
        Fix::wrap_slice(&self.0.finding.fixes)
    }

    /// If it comes from a verdict: the field of each of its [places](Self::locations), and for a part
    /// of an expression its bytes.
    pub fn fields(&self) -> impl Iterator<Item = (String, Option<Range<usize>>)> {
        self.0.finding.marks.iter().map(|mark| match mark {
            kcel_status::Mark::Within(path, part) => (path.to_string(), Some(part.clone())),
            whole => (whole.path().to_string(), None),
        })
    }
}
