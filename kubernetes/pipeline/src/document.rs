//! A document that knows its file, so that a path in it can be shown as a place.

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use kcel_document::json::{Header, Reader};
use kcel_document::{Chunk, Format, Location, Remark, Source, Splitter};
use kcel_status::Mark;

use crate::diagnostic::{Diagnostic, Severity};

#[derive(Clone, Debug)]
pub struct Document {
    file: Arc<str>,
    inner: kcel_document::Document,
}

impl Document {
    /// The documents of a file in memory, whose name selects the format.
    pub fn read<'a>(
        file: &str,
        bytes: &'a [u8],
    ) -> impl Iterator<Item = Result<Self, Diagnostic>> + use<'a> {
        let (chunks, file) =
            (Splitter::new(bytes, Format::of_path(Path::new(file))), Arc::<str>::from(file));
        // Reading a slice cannot fail.
        chunks.flatten().flat_map(move |chunk| Self::of_chunk(file.clone(), chunk))
    }

    pub fn of_chunk(
        file: Arc<str>,
        chunk: Chunk,
    ) -> impl Iterator<Item = Result<Self, Diagnostic>> {
        chunk.documents().into_iter().map(move |outcome| match outcome {
            Ok(inner) => Ok(Self { file: Arc::clone(&file), inner }),
            Err(error) => {
                let mut diagnostic = remarked(Severity::Error, &error.remark, &file, &error.source);
                diagnostic.finding.code = "BadRequest";
                Err(diagnostic)
            }
        })
    }

    #[inline]
    pub fn json(&self) -> &str {
        self.inner.json()
    }

    /// The name and JSON text of each member, if it is an object.
    pub fn members(&self) -> Option<Vec<(String, &str)>> {
        let (mut reader, mut members) = (Reader::new(self.json()), Vec::new());
        let mut more = reader.begin_object().ok()?;
        while more {
            members.push((reader.key_cow().ok()?.into_owned(), reader.raw().ok()?));
            more = reader.more_members().ok()?;
        }
        Some(members)
    }

    pub fn file(&self) -> &str {
        &self.file
    }

    pub fn line(&self) -> usize {
        self.inner.line()
    }

    pub fn header(&self) -> Header<'_> {
        Header::of_object(self.json()).unwrap_or_default()
    }

    /// What kubectl would lose without a word.
    pub fn notices(&self) -> impl ExactSizeIterator<Item = Diagnostic> {
        let notices = self.inner.notices().iter();
        notices.map(|notice| remarked(Severity::Advice, notice, &self.file, self.inner.source()))
    }

    pub fn locate(&self, field: &str) -> Location {
        self.location(self.inner.locate(field))
    }

    pub fn locate_key(&self, field: &str) -> Location {
        self.location(self.inner.locate_key(field))
    }

    pub(crate) fn locate_mark(&self, mark: &Mark) -> Location {
        let (inner, path) = (&self.inner, mark.path().to_string());
        self.location(match mark {
            Mark::Value(_) => inner.locate(&path),
            Mark::Key(_) => inner.locate_key(&path),
            Mark::Within(_, part) => {
                inner.locate_within(&path, part.clone()).unwrap_or_else(|| inner.locate(&path))
            }
        })
    }

    /// Help for a string that YAML has read as something else, such as `yes` or `1.10`.
    pub(crate) fn quoting_help(&self, field: &str) -> Option<String> {
        let word = self.inner.bare_word(field)?;
        let what = match self.inner.source().is_secret(self.inner.locate(field)) {
            true => "the value".to_owned(),
            false => format!("\"{word}\""),
        };
        Some(format!("write {what} in quotes to make it a string"))
    }

    fn location(&self, span: Range<usize>) -> Location {
        Location::new(&self.file, self.inner.source(), span)
    }
}

fn remarked(
    severity: Severity,
    remark: &Remark,
    file: &Arc<str>,
    source: &Arc<Source>,
) -> Diagnostic {
    let location = Location::new(file, source, remark.span.clone());
    let mut diagnostic = Diagnostic::new(severity, &remark.message).at(location);
    diagnostic.finding.help.extend(remark.help.map(str::to_owned));
    diagnostic
}
