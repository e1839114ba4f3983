//! A document that knows its file, so that a path in it can be shown as a place.

use std::ops::Range;
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::path::Path;
use std::sync::{Arc, OnceLock};
use std::{fmt, io};

use kcel_document::json::{Header, Reader};
use kcel_document::{Chunk, Extent, Format, Location, Remark, Source, Splitter};
use kcel_status::Mark;

use crate::diagnostic::{Diagnostic, Severity};
use crate::load::Role;

/// A smaller CRD costs little to read at once, which shows its faults even if it is not used.
const SMALLEST_DEFERRED: usize = 8 << 10;

#[derive(Clone, Debug)]
pub struct Document {
    file: Arc<str>,
    /// If it is deferred, only its outline.
    held: kcel_document::Document,
    deferred: Option<Arc<Deferred>>,
}

type ReadBytes = Box<dyn Fn(Range<u64>) -> io::Result<Vec<u8>> + Send + Sync>;

struct Deferred {
    extent: Extent,
    read: ReadBytes,
    whole: OnceLock<Result<kcel_document::Document, Diagnostic>>,
}

// A panic in `read` leaves `whole` unset, so a document stays safe to unwind past.
impl UnwindSafe for Deferred {}
impl RefUnwindSafe for Deferred {}

impl fmt::Debug for Deferred {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.extent.fmt(f)
    }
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
            Ok(held) => Ok(Self { file: Arc::clone(&file), held, deferred: None }),
            Err(error) => Err(remarked(Severity::Error, &error.remark, &file, &error.source)
                .with_code("BadRequest")),
        })
    }

    /// A large CRD, of which only the outline is read until more is needed.
    pub fn deferred(file: &Arc<str>, chunk: &Chunk, read: ReadBytes) -> Option<Self> {
        let extent = chunk.extent().filter(|_| chunk.size() >= SMALLEST_DEFERRED)?;
        let held = chunk.outline().filter(|outline| Role::of(outline.json()) == Ok(Role::Crd))?;
        let deferred = Some(Arc::new(Deferred { extent, read, whole: OnceLock::new() }));
        Some(Self { file: Arc::clone(file), held, deferred })
    }

    /// The JSON of what is held of a deferred one.
    pub(crate) fn outline(&self) -> Option<&str> {
        self.deferred.as_ref().map(|_| self.held.json())
    }

    /// Reads all of it, if that is still to be done.
    pub(crate) fn whole(&self) -> Result<(), Diagnostic> {
        let whole = self.deferred.as_ref().map(|deferred| self.read_whole(deferred));
        whole.and_then(|whole| whole.as_ref().err().cloned()).map_or(Ok(()), Err)
    }

    #[cold]
    fn read_whole<'a>(
        &self,
        deferred: &'a Deferred,
    ) -> &'a Result<kcel_document::Document, Diagnostic> {
        deferred.whole.get_or_init(|| {
            let failure = |cause: &dyn fmt::Display| {
                Diagnostic::new(Severity::Error, format!("cannot read {}: {cause}", self.file))
            };
            let changed = || failure(&"it has changed since its CRDs were listed");
            let wanted = &deferred.extent.bytes;
            let bytes = (deferred.read)(wanted.clone()).map_err(|cause| failure(&cause))?;
            let text = String::from_utf8(bytes)
                .ok()
                .filter(|text| text.len() as u64 == wanted.end - wanted.start);
            let chunk = deferred.extent.chunk(text.ok_or_else(changed)?);
            chunk
                .outline()
                .filter(|outline| outline.json() == self.held.json())
                .ok_or_else(changed)?;
            Ok(Self::of_chunk(Arc::clone(&self.file), chunk).next().ok_or_else(changed)??.held)
        })
    }

    /// A deferred one that cannot be read stays its outline.
    #[inline]
    fn inner(&self) -> &kcel_document::Document {
        match &self.deferred {
            None => &self.held,
            Some(deferred) => self.read_whole(deferred).as_ref().unwrap_or(&self.held),
        }
    }

    #[inline]
    pub fn json(&self) -> &str {
        self.inner().json()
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

    pub fn template(&self) -> Option<&str> {
        self.held.source().template()
    }

    pub fn line(&self) -> usize {
        self.held.line()
    }

    pub fn header(&self) -> Header<'_> {
        Header::of_object(self.held.json()).unwrap_or_default()
    }

    /// What kubectl would lose without a word.
    pub fn notices(&self) -> impl ExactSizeIterator<Item = Diagnostic> {
        let notices = self.inner().notices().iter();
        notices.map(|notice| {
            remarked(Severity::Advice, notice, &self.file, self.inner().source())
                .with_code("lost-text")
        })
    }

    pub fn locate(&self, field: &str) -> Location {
        self.location(self.inner().locate(field))
    }

    pub fn locate_key(&self, field: &str) -> Location {
        self.location(self.inner().locate_key(field))
    }

    pub(crate) fn locate_mark(&self, mark: &Mark) -> Location {
        let (inner, path) = (self.inner(), mark.path().to_string());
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
        let word = self.inner().bare_word(field)?;
        let what = match self.inner().source().is_secret(self.inner().locate(field)) {
            true => "the value".to_owned(),
            false => format!("\"{word}\""),
        };
        Some(format!("write {what} in quotes to make it a string"))
    }

    fn location(&self, span: Range<usize>) -> Location {
        Location::new(&self.file, self.inner().source(), span)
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
