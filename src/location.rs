//! Places in files.

use std::fmt;
use std::ops::Range;

use bytemuck::TransparentWrapper;

/// A stretch of a file. It displays as `FILE:LINE:COLUMN`.
///
/// Lines and columns count from 1, and columns count characters.
///
/// ```
/// let document = kcel::Document::read("a.yaml", b"spec:\n  image: nginx\n").next().unwrap()?;
/// let location = document.locate("spec.image");
/// assert_eq!((location.file(), location.text()), ("a.yaml", "nginx"));
/// assert_eq!((location.line(), location.column()), (2, 10));
/// assert_eq!((location.end_line(), location.end_column()), (2, 15));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, TransparentWrapper)]
#[repr(transparent)]
pub struct Location(pub(crate) kcel_document::Location);

impl Location {
    /// Some bytes of a text that holds no document, such as a file of Go.
    ///
    /// ```
    /// use kcel::{Diagnostic, Location, Severity};
    ///
    /// let location = Location::new("types.go", "package v1\n// +optional\n", 14..23);
    /// assert_eq!(location.text(), "+optional");
    /// let diagnostic = Diagnostic::new(Severity::Advice, "may be absent").moved_to([location]);
    /// assert_eq!(diagnostic.to_string(), "types.go:2:4: may be absent");
    /// ```
    pub fn new(file: &str, text: &str, span: Range<usize>) -> Self {
        Self(kcel_document::Location::in_plain_text(file, text, span))
    }

    /// The name of the file.
    pub fn file(&self) -> &str {
        self.0.file()
    }

    /// In the output of `helm template`, the file of the chart that its document comes from.
    ///
    /// ```
    /// let yaml = b"---\n# Source: shop/templates/web.yaml\nkind: Pod\n";
    /// let document = kcel::Document::read("<stdin>", yaml).next().unwrap()?;
    /// assert_eq!(document.locate("kind").template(), Some("shop/templates/web.yaml"));
    /// assert_eq!(document.template(), Some("shop/templates/web.yaml"));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn template(&self) -> Option<&str> {
        self.0.template()
    }

    /// The line of its first character.
    pub fn line(&self) -> usize {
        self.0.start().0
    }

    /// The column of its first character.
    pub fn column(&self) -> usize {
        self.0.start().1
    }

    /// The line on which it ends.
    pub fn end_line(&self) -> usize {
        self.0.end().0
    }

    /// The column just after its last character.
    pub fn end_column(&self) -> usize {
        self.0.end().1
    }

    /// The text that it covers, with asterisks for the values of a Secret.
    pub fn text(&self) -> &str {
        self.0.text()
    }

    /// The lines that hold it, cut to a size that can be shown.
    pub fn excerpt(&self) -> Excerpt<'_> {
        Excerpt(self.0.excerpt())
    }
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(&self.0, f)
    }
}

impl fmt::Debug for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// The source around a [`Location`], starting on its first line.
///
/// ```
/// let document = kcel::Document::read("a.yaml", b"spec:\n  image: nginx\n").next().unwrap()?;
/// let location = document.locate("spec.image");
/// let excerpt = location.excerpt();
/// assert_eq!((excerpt.text(), excerpt.marked()), ("  image: nginx", 9..14));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Excerpt<'a>(pub(crate) kcel_document::Excerpt<'a>);

impl<'a> Excerpt<'a> {
    /// The text as it is in the file, control characters included, but with asterisks for the
    /// values of a Secret.
    pub fn text(&self) -> &'a str {
        self.0.text
    }

    /// The bytes of the text to mark.
    pub fn marked(&self) -> Range<usize> {
        self.0.marked.clone()
    }
}
