//! The files behind the paths on a command line.

use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::iter;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

use kcel::{Chunk, Chunks, Diagnostic, Document, Format, Severity};
use kcel_report::failure::cannot_read;
use memchr::memmem;
use walkdir::{DirEntry, WalkDir};

use crate::search::PassedOver;

/// The files that a folder contributes.
const EXTENSIONS: [&str; 4] = ["yaml", "yml", "json", "jsonl"];

/// A stream longer than this is kept in a temporary file instead of in memory.
const HELD_IN_MEMORY: u64 = 4 << 20;

const SEARCHED_AT_ONCE: usize = 64 << 10;

/// A file up to this size goes to one thread whole, so that many are opened and read at once.
const SMALL_FILE: u64 = 64 << 10;

/// A share of the reading that any thread can take.
#[expect(clippy::large_enum_variant, reason = "a box would cost an allocation for each document")]
pub enum Task<'a> {
    /// A file that has not been opened, and the words of [`Inputs::parts`].
    File(&'a Input, &'a [&'a str]),
    Chunk(&'a Input, Result<Chunk, Diagnostic>),
}

impl<'a> Task<'a> {
    pub fn file(&self) -> &'a Input {
        let (Self::File(file, _) | Self::Chunk(file, _)) = self;
        file
    }

    /// Its length in bytes.
    pub fn size(&self) -> usize {
        match self {
            Self::File(file, _) => file.size as usize,
            Self::Chunk(_, chunk) => chunk.as_ref().map_or(0, Chunk::size),
        }
    }

    pub fn chunks(self) -> impl Iterator<Item = Result<Chunk, Diagnostic>> {
        let (whole, cut) = match self {
            Self::File(file, words) => (Some(file.chunks_with(words)), None),
            Self::Chunk(_, chunk) => (None, Some(chunk)),
        };
        whole.into_iter().flatten().chain(cut)
    }
}

/// A file that can be read more than once.
pub struct Input {
    name: String,
    format: Format,
    size: u64,
    contents: Contents,
    /// Its absolute path, if it was found in a folder and not named.
    found_at: Option<PathBuf>,
    /// Whether the run has found anything in it.
    has_content: AtomicBool,
}

/// A pipe can be read only once, so what came through it is kept.
#[derive(Clone)]
enum Contents {
    Path(PathBuf),
    Memory(Arc<Vec<u8>>),
    Temporary(Arc<Mutex<File>>),
}

/// One of several readers of a file that has no name to be opened by.
struct Shared {
    file: Arc<Mutex<File>>,
    position: u64,
}

impl Read for Shared {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let mut file = self.file.lock().unwrap_or_else(PoisonError::into_inner);
        file.seek(SeekFrom::Start(self.position))?;
        file.read(buffer).inspect(|&count| self.position += count as u64)
    }
}

/// The files that paths stand for, in order, and the paths that could not be followed.
#[derive(Default)]
pub struct Inputs {
    pub files: Vec<Input>,
    pub problems: Vec<Diagnostic>,
    pub passed_over: PassedOver,
    /// The folders that were named and gave no file.
    empty_folders: Vec<String>,
}

impl Inputs {
    /// Each path is a file, a folder or `-`.
    pub fn find(paths: &[PathBuf]) -> Self {
        Self::find_where(paths, |_, _| true)
    }

    /// `is_wanted` gets each folder and each file in it, with its absolute path.
    pub(crate) fn find_where(
        paths: &[PathBuf],
        mut is_wanted: impl FnMut(&DirEntry, &Path) -> bool,
    ) -> Self {
        let mut inputs = Self::default();
        for path in paths {
            if !path.is_dir() || path == "-" {
                inputs.add(Input::new(path));
                continue;
            }
            let (before, mut has_unwanted) = ((inputs.files.len(), inputs.problems.len()), false);
            inputs.walk(path, |entry, absolute| {
                let is_wanted = is_wanted(entry, absolute);
                has_unwanted |= !is_wanted;
                is_wanted
            });
            if before == (inputs.files.len(), inputs.problems.len()) && !has_unwanted {
                inputs.empty_folders.push(path.display().to_string());
            }
        }
        inputs
    }

    /// Files that have been [read](Input::read) before.
    pub fn in_memory<'a>(files: impl Iterator<Item = &'a (String, Vec<u8>)>) -> Self {
        let input =
            |(name, bytes): &(String, Vec<u8>)| Input::in_memory(name.clone(), bytes.clone());
        Self { files: files.map(input).collect(), ..Self::default() }
    }

    /// Advice on each input in which the run has [found](Input::note_content) nothing.
    pub fn advice_on_empty(&self) -> Vec<Diagnostic> {
        let files = self.files.iter().filter(|file| !file.has_content.load(Ordering::Relaxed));
        let advise = |name: &String| {
            Diagnostic::new(Severity::Advice, format!("{name} is empty: it holds no documents"))
                .with_code("empty-input")
                .with_help("if a command wrote it, check that the command did not fail")
        };
        files.map(|file| &file.name).chain(&self.empty_folders).map(advise).collect()
    }

    /// Their total size in bytes.
    pub fn size(&self) -> u64 {
        self.files.iter().map(|file| file.size).sum()
    }

    /// The chunks of all files, each file opened when its turn comes.
    pub fn chunks(&self) -> impl Iterator<Item = Result<Chunk, Diagnostic>> + Send {
        self.files.iter().flat_map(|file| file.chunks(file.format))
    }

    /// The same chunks, to be shared among threads: if there are `words`, only those that hold one.
    pub fn parts<'a>(&'a self, words: &'a [&'a str]) -> impl Iterator<Item = Task<'a>> + Send {
        self.files.iter().flat_map(move |file| {
            let is_small = file.size <= SMALL_FILE;
            let cut = (!is_small)
                .then(|| file.chunks_with(words).map(move |chunk| Task::Chunk(file, chunk)));
            is_small.then_some(Task::File(file, words)).into_iter().chain(cut.into_iter().flatten())
        })
    }

    /// Hidden entries are left out: `.git`, and the copies behind a mounted ConfigMap's links.
    fn walk(&mut self, folder: &Path, mut is_wanted: impl FnMut(&DirEntry, &Path) -> bool) {
        let root = fs::canonicalize(folder).unwrap_or_else(|_| folder.to_owned());
        let absolute = |path: &Path| root.join(path.strip_prefix(folder).unwrap_or(path));
        let is_hidden = |path: &Path, depth: usize| {
            depth > 0
                && path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."))
        };
        // Siblings differ only in their names, and whole paths compare without being parsed.
        let by_name = |a: &DirEntry, b: &DirEntry| a.path().as_os_str().cmp(b.path().as_os_str());
        let entries = WalkDir::new(folder).follow_links(true).sort_by(by_name).into_iter();
        let is_entered = |entry: &DirEntry| {
            let (path, kind) = (entry.path(), entry.file_type());
            !is_hidden(path, entry.depth())
                && (kind.is_dir() || kind.is_file() && has_known_extension(path))
                && is_wanted(entry, &absolute(path))
        };
        for entry in entries.filter_entry(is_entered) {
            match entry {
                Ok(entry) if entry.file_type().is_file() => {
                    self.add(
                        Input::new(entry.path()).map(|file| file.found(absolute(entry.path()))),
                    );
                }
                Ok(_) => {}
                Err(error) => {
                    let path = error.path().unwrap_or(folder);
                    // A link back to a parent is no I/O error, and holds nothing new. Any other link
                    // may have led to a folder, whatever its name.
                    let matters = error.path().is_none() || !is_hidden(path, error.depth());
                    if let Some(cause) = error.io_error().filter(|_| matters) {
                        self.problems.push(cannot_read(path.display(), cause));
                    }
                }
            }
        }
    }

    fn add(&mut self, input: Result<Input, Diagnostic>) {
        match input {
            Ok(input) => self.files.push(input),
            Err(problem) => self.problems.push(problem),
        }
    }
}

impl Input {
    /// A file, or standard input for `-`.
    pub fn new(path: &Path) -> Result<Self, Diagnostic> {
        let (name, contents) = if path == "-" {
            ("<stdin>".to_owned(), keep(io::stdin().lock()))
        } else {
            let contents = fs::metadata(path).and_then(|metadata| match metadata.is_file() {
                true => Ok((Contents::Path(path.to_owned()), metadata.len())),
                false => keep(File::open(path)?),
            });
            (path.display().to_string(), contents)
        };
        let (contents, size) = contents.map_err(|error| cannot_read(&name, &error))?;
        Ok(Self::with(name, Format::of_path(path), contents, size))
    }

    pub(crate) fn in_memory(name: String, bytes: Vec<u8>) -> Self {
        let (format, size) = (Format::of_path(&name), bytes.len() as u64);
        Self::with(name, format, Contents::Memory(bytes.into()), size)
    }

    fn with(name: String, format: Format, contents: Contents, size: u64) -> Self {
        Self { name, format, size, contents, found_at: None, has_content: AtomicBool::new(false) }
    }

    pub(crate) fn found(self, absolute: PathBuf) -> Self {
        Self { found_at: Some(absolute), ..self }
    }

    pub(crate) fn found_at(&self) -> Option<&Path> {
        self.found_at.as_deref()
    }

    /// A stream has none.
    pub(crate) fn absolute_path(&self) -> Option<PathBuf> {
        match &self.contents {
            Contents::Path(path) => fs::canonicalize(path).ok(),
            _ => self.found_at.clone(),
        }
    }

    pub fn format(&self) -> Format {
        self.format
    }

    /// Its first bytes.
    pub(crate) fn start(&self, length: usize) -> io::Result<Vec<u8>> {
        let mut start = Vec::with_capacity(length);
        self.open()?.take(self.size.min(length as u64)).read_to_end(&mut start)?;
        Ok(start)
    }

    pub(crate) fn is_readable(&self) -> bool {
        let is_readable = |chunk: Chunk| chunk.documents().all(|document| document.is_ok());
        self.chunks(self.format).all(|chunk| chunk.is_ok_and(is_readable))
    }

    pub fn note_content(&self) {
        // Threads that only read the flag do not fight over it.
        if !self.has_content.load(Ordering::Relaxed) {
            self.has_content.store(true, Ordering::Relaxed);
        }
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn chunks(&self, format: Format) -> impl Iterator<Item = Result<Chunk, Diagnostic>> + Send {
        let (chunks, failure) = match self.open() {
            Ok(reader) => (Some(Chunks::new(&self.name, reader, format)), None),
            Err(error) => (None, Some(Err(error))),
        };
        let all = chunks.into_iter().flatten().chain(failure);
        all.map(|chunk| chunk.map_err(|error| cannot_read(&self.name, &error)))
    }

    /// A file without any of the words is not even decoded.
    fn chunks_with<'a>(
        &'a self,
        words: &'a [&'a str],
    ) -> Box<dyn Iterator<Item = Result<Chunk, Diagnostic>> + Send + 'a> {
        let is_wanted = |chunk: &Chunk| words.iter().any(|word| chunk.mentions(word));
        if !words.is_empty() && !self.may_hold(words).unwrap_or(true) {
            return Box::new(iter::empty());
        }
        // Boxed, since it is kilobytes in size, and each adapter around it would hold two.
        let chunks = self.chunks(self.format);
        Box::new(
            chunks.filter(move |chunk| words.is_empty() || chunk.as_ref().map_or(true, is_wanted)),
        )
    }

    /// In UTF-16, which starts with its byte-order mark, a word looks different.
    pub(crate) fn may_hold(&self, words: &[&str]) -> io::Result<bool> {
        let (mut reader, longest) =
            (self.open()?, words.iter().map(|word| word.len()).max().unwrap_or(0));
        let mut window = Vec::with_capacity(SEARCHED_AT_ONCE + longest);
        loop {
            let read = (&mut reader).take(SEARCHED_AT_ONCE as u64).read_to_end(&mut window)?;
            if words.iter().any(|word| memmem::find(&window, word.as_bytes()).is_some())
                || matches!(window[..], [0xff, 0xfe, ..] | [0xfe, 0xff, ..])
            {
                return Ok(true);
            }
            if read < SEARCHED_AT_ONCE {
                return Ok(false);
            }
            window.drain(..window.len() - longest);
        }
    }

    /// Its name and all its bytes.
    pub fn read(&self) -> Result<(String, Vec<u8>), Diagnostic> {
        let mut bytes = Vec::new();
        let read = self.open().and_then(|mut reader| reader.read_to_end(&mut bytes));
        read.map(|_| (self.name.clone(), bytes)).map_err(|error| cannot_read(&self.name, &error))
    }

    /// A large CRD among its chunks, which is read again when it is needed.
    pub(crate) fn defer_crd(&self, chunk: &Chunk) -> Option<Document> {
        let contents = self.contents.clone();
        chunk.defer_crd(move |Range { start, end }| {
            let mut bytes = Vec::new();
            contents.open_at(start)?.take(end - start).read_to_end(&mut bytes)?;
            Ok(bytes)
        })
    }

    fn open(&self) -> io::Result<Box<dyn Read + Send + '_>> {
        self.contents.open_at(0)
    }
}

impl Contents {
    fn open_at(&self, position: u64) -> io::Result<Box<dyn Read + Send + '_>> {
        Ok(match self {
            Self::Path(path) => {
                let mut file = File::open(path)?;
                if position > 0 {
                    file.seek(SeekFrom::Start(position))?;
                }
                Box::new(file)
            }
            Self::Memory(bytes) => Box::new(&bytes[position as usize..]),
            Self::Temporary(file) => Box::new(Shared { file: Arc::clone(file), position }),
        })
    }
}

fn keep(mut stream: impl Read) -> io::Result<(Contents, u64)> {
    let mut start = Vec::new();
    let size = (&mut stream).take(HELD_IN_MEMORY).read_to_end(&mut start)? as u64;
    if size < HELD_IN_MEMORY {
        return Ok((Contents::Memory(start.into()), size));
    }
    let mut file = tempfile::tempfile().map_err(|error| {
        io::Error::other(format!("a stream this long needs a temporary file (see TMPDIR): {error}"))
    })?;
    file.write_all(&start)?;
    let rest = io::copy(&mut stream, &mut file)?;
    Ok((Contents::Temporary(Arc::new(file.into())), size + rest))
}

pub(crate) fn has_known_extension(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default();
    EXTENSIONS.iter().any(|known| extension.eq_ignore_ascii_case(known))
}
