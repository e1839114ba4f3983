//! Reading files as kubectl does.

use std::fmt;
use std::io::{self, Read};
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use kcel_document::json;

use crate::diagnostic::Diagnostic;
use crate::location::Location;

/// How a file is read.
///
/// ```
/// use kcel::{Chunks, Format};
///
/// assert_eq!(Format::of_path("routes.jsonl"), Format::JsonLines);
/// for (format, json) in [(Format::Manifests, r#"{"n":1}"#), (Format::Values, r#"{"n":1.0}"#)] {
///     let chunk = Chunks::new("a.yaml", &b"'n': 1.0"[..], format).next().unwrap()?;
///     assert_eq!(chunk.documents().next().unwrap()?.json(), json);
/// }
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Format {
    /// YAML or JSON with any number of documents, as kubectl reads it.
    Manifests,
    /// One request body a line, each as it stands.
    JsonLines,
    /// YAML or JSON data, in which `1.0` stays a double and a list of objects is not taken apart.
    Values,
}

impl Format {
    /// [`JsonLines`](Self::JsonLines) for a `.jsonl` file, else [`Manifests`](Self::Manifests).
    pub fn of_path(path: impl AsRef<Path>) -> Self {
        match kcel_document::Format::of_path(path.as_ref()) {
            kcel_document::Format::Manifests => Self::Manifests,
            kcel_document::Format::JsonLines => Self::JsonLines,
            kcel_document::Format::Values => Self::Values,
        }
    }
}

/// One document of a file: the JSON that kubectl would send, and the source that it came from.
///
/// ```
/// use kcel::Document;
///
/// let yaml = "kind: Note\nspec:\n  shared: yes\n---\nkind: 'unclosed\n";
/// let mut documents = Document::read("notes.yaml", yaml.as_bytes());
///
/// let note = documents.next().unwrap()?;
/// assert_eq!(note.json(), r#"{"kind":"Note","spec":{"shared":true}}"#);
/// assert_eq!(note.locate("spec.shared").to_string(), "notes.yaml:3:11");
/// assert_eq!(note.locate_key("spec.shared").to_string(), "notes.yaml:3:3");
/// assert_eq!((note.file(), note.line(), note.header().kind()), ("notes.yaml", 1, "Note"));
///
/// let broken = documents.next().unwrap().unwrap_err();
/// assert_eq!(broken.to_string(), "notes.yaml:5:7: invalid YAML: unclosed quote");
/// # Ok::<(), kcel::Diagnostic>(())
/// ```
#[derive(Clone, Debug)]
pub struct Document(pub(crate) kcel_pipeline::Document);

impl Document {
    /// The documents of a file in memory. `file` is its name in messages, and selects the
    /// [`Format`]. A broken document does not hide those after it.
    pub fn read<'a>(
        file: &str,
        bytes: &'a [u8],
    ) -> impl Iterator<Item = Result<Self, Diagnostic>> + use<'a> {
        kcel_pipeline::Document::read(file, bytes).map(|read| read.map(Self).map_err(Diagnostic))
    }

    /// The request body.
    pub fn json(&self) -> &str {
        self.0.json()
    }

    /// The name and JSON text of each member, if it is an object. Each can be given to
    /// [`Bindings::set_json`](crate::Bindings::set_json).
    ///
    /// ```
    /// let document = kcel::Document::read("vars.yaml", b"ports: [80, 443]").next().unwrap()?;
    /// assert_eq!(document.members(), Some(vec![("ports".to_owned(), "[80,443]")]));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn members(&self) -> Option<Vec<(String, &str)>> {
        self.0.members()
    }

    /// The name of its file.
    pub fn file(&self) -> &str {
        self.0.file()
    }

    /// As [`Location::template`].
    pub fn template(&self) -> Option<&str> {
        self.0.template()
    }

    /// The line on which its content starts, counted from 1.
    pub fn line(&self) -> usize {
        self.0.line()
    }

    /// What it says it is.
    pub fn header(&self) -> Header<'_> {
        Header(self.0.header())
    }

    /// What kubectl would lose without a word, such as the first of two equal keys.
    ///
    /// ```
    /// let document = kcel::Document::read("a.yaml", b"size: 1\nsize: 2").next().unwrap()?;
    /// assert_eq!(document.json(), r#"{"size":2}"#);
    /// assert!(document.notices().any(|notice| notice.message().contains("duplicate key")));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn notices(&self) -> impl ExactSizeIterator<Item = Diagnostic> {
        self.0.notices().map(Diagnostic)
    }

    /// Where a field such as `spec.rules[0].name` is written, or else its nearest ancestor.
    pub fn locate(&self, field: &str) -> Location {
        Location(self.0.locate(field))
    }

    /// As [`locate`](Self::locate), but the field's name rather than its value.
    pub fn locate_key(&self, field: &str) -> Location {
        Location(self.0.locate_key(field))
    }
}

/// What identifies an object. A field that is absent, or is not a string, is empty.
///
/// ```
/// let yaml = b"{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}}";
/// let document = kcel::Document::read("web.yaml", yaml).next().unwrap()?;
/// let header = document.header();
/// assert_eq!((header.api_version(), header.group(), header.kind()), ("apps/v1", "apps", "Deployment"));
/// assert_eq!((header.namespace(), header.name()), ("", "web"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Header<'a>(json::Header<'a>);

impl Header<'_> {
    /// `apiVersion`.
    pub fn api_version(&self) -> &str {
        &self.0.api_version
    }

    /// The API group, which is empty for the core group.
    pub fn group(&self) -> &str {
        self.0.group_version().0
    }

    /// `kind`.
    pub fn kind(&self) -> &str {
        &self.0.kind
    }

    /// `metadata.namespace`.
    pub fn namespace(&self) -> &str {
        &self.0.namespace
    }

    /// `metadata.name`.
    pub fn name(&self) -> &str {
        &self.0.name
    }
}

/// Cuts a stream of any size into [`Chunk`]s, in bounded memory.
///
/// Cutting is cheap and converting is not, so a program can cut on one thread and convert on many.
///
/// ```
/// use kcel::{Chunks, Format};
///
/// let stream = std::io::Cursor::new("a: 1\n---\nb: 2\n");
/// let mut lines = Vec::new();
/// for chunk in Chunks::new("stream", stream, Format::Manifests) {
///     for document in chunk?.documents() {
///         lines.push(document?.line());
///     }
/// }
/// assert_eq!(lines, [1, 3]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Chunks<R> {
    file: Arc<str>,
    splitter: kcel_document::Splitter<R>,
}

impl<R: Read> Chunks<R> {
    /// `file` is the stream's name in messages. The input need not be buffered.
    pub fn new(file: &str, input: R, format: Format) -> Self {
        let format = match format {
            Format::Manifests => kcel_document::Format::Manifests,
            Format::JsonLines => kcel_document::Format::JsonLines,
            Format::Values => kcel_document::Format::Values,
        };
        Self { file: file.into(), splitter: kcel_document::Splitter::new(input, format) }
    }
}

impl<R> fmt::Debug for Chunks<R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Chunks").field("file", &self.file).finish_non_exhaustive()
    }
}

impl<R: Read> Iterator for Chunks<R> {
    type Item = io::Result<Chunk>;

    fn next(&mut self) -> Option<Self::Item> {
        Some(self.splitter.next()?.map(|inner| Chunk { file: Arc::clone(&self.file), inner }))
    }
}

/// The text of one document, or of one `kind: List`, not yet converted.
///
/// ```
/// use kcel::{Chunks, Format};
///
/// let yaml = "{apiVersion: v1, kind: List, items: [{kind: Pod}, {kind: Service}]}";
/// let chunk = Chunks::new("list.yaml", yaml.as_bytes(), Format::Manifests).next().unwrap()?;
/// assert!(chunk.size() >= yaml.len());
/// assert!(chunk.mentions("Service") && !chunk.mentions("Secret"));
/// assert_eq!(chunk.documents().count(), 2);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
pub struct Chunk {
    file: Arc<str>,
    inner: kcel_document::Chunk,
}

impl Chunk {
    /// The length of its text in bytes.
    pub fn size(&self) -> usize {
        self.inner.size()
    }

    /// Whether its text holds this word: a quick way to rule it out before converting it.
    pub fn mentions(&self, word: &str) -> bool {
        self.inner.mentions(word)
    }

    /// If it is a large CRD: a document that holds only the CRD's names, and calls `read` for these
    /// bytes of the stream when the rest is first needed. A [lazy](crate::ValidatorBuilder::lazy)
    /// validator needs it when its kind comes, so hundreds of CRDs take little time or memory.
    ///
    /// If the rest then turns out to be broken or changed, objects of its kind are denied, and
    /// [`Validator::broken_rules`](crate::Validator::broken_rules) says why.
    ///
    /// ```
    /// use kcel::{Chunks, Format, Validator};
    ///
    /// let padding = format!("# {}\n", "-".repeat(10_000));
    /// let yaml = std::fs::read_to_string("examples/quickstart/crd.yaml")? + &padding;
    /// let chunk = Chunks::new("crd.yaml", yaml.as_bytes(), Format::Manifests).next().unwrap()?;
    /// let crd = chunk.defer_crd(move |bytes| Ok(yaml[bytes.start as usize..bytes.end as usize].into()));
    ///
    /// let validator = Validator::builder().lazy(true).document(crd.unwrap()).build()?;
    /// let json = r#"{"apiVersion": "example.com/v1", "kind": "Scaler", "metadata": {"name": "a"}, "spec": {}}"#;
    /// assert_eq!(validator.validate(json).causes()[0].reason(), "FieldValueRequired");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn defer_crd(
        &self,
        read: impl Fn(Range<u64>) -> io::Result<Vec<u8>> + Send + Sync + 'static,
    ) -> Option<Document> {
        kcel_pipeline::Document::deferred(&self.file, &self.inner, Box::new(read)).map(Document)
    }

    /// Its documents: none for comments alone, and one for each item of a list.
    pub fn documents(self) -> impl Iterator<Item = Result<Document, Diagnostic>> {
        let documents = kcel_pipeline::Document::of_chunk(self.file, self.inner);
        documents.map(|read| read.map(Document).map_err(Diagnostic))
    }
}

/// JSON text as block YAML that kubectl reads as the same value, with no line break at the end.
/// `None` if the text is not JSON.
///
/// ```
/// assert_eq!(kcel::to_yaml(r#"{"answers": ["no", 1]}"#).unwrap(), "answers:\n  - 'no'\n  - 1");
/// ```
pub fn to_yaml(json: &str) -> Option<String> {
    json::parse_serde(json).ok().map(|value| kcel_document::to_yaml(&value))
}
