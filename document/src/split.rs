//! Cuts a stream into documents where kubectl does, without converting them.

use std::io::{self, Read};
use std::sync::LazyLock;

use memchr::memmem::Finder;
use memchr::{memchr, memchr_iter};

use crate::MAX_SIZE;
use crate::chunk::{Chunk, Content};
use crate::json::{Malformed, Reader};
use crate::text::Text;
use crate::yaml;

/// How much of a document that is too large is kept, to show where it starts.
const EXCERPT: usize = 200;

/// How a file is read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// YAML or JSON, as kubectl reads it.
    Manifests,
    /// One request body a line, each as it stands.
    JsonLines,
    /// YAML or JSON data: `1.0` stays a double, and an `items` list is not taken apart.
    Values,
}

impl Format {
    /// JSON lines for a `.jsonl` file, else manifests.
    pub fn of_path(path: &std::path::Path) -> Self {
        match path.extension() {
            Some(extension) if extension.eq_ignore_ascii_case("jsonl") => Self::JsonLines,
            _ => Self::Manifests,
        }
    }
}

#[derive(Clone, Copy)]
enum State {
    Start,
    Lines,
    /// With the number of values so far.
    Json(usize),
    Yaml,
    Failed,
}

type Search = fn(&[u8]) -> Option<usize>;

/// The chunks of a stream, in bounded memory.
pub struct Splitter<R> {
    text: Text<R>,
    format: Format,
    state: State,
    /// The boundary that ends a document that was too large.
    skip_to: Option<Search>,
}

impl<R: Read> Splitter<R> {
    pub fn new(input: R, format: Format) -> Self {
        let state = if format == Format::JsonLines { State::Lines } else { State::Start };
        Self { text: Text::new(input), format, state, skip_to: None }
    }

    fn advance(&mut self) -> io::Result<Option<Chunk>> {
        if let Some(search) = self.skip_to.take() {
            self.text.discard(search)?;
        }
        loop {
            while self.text.rest().is_empty() {
                if !self.text.fill()? {
                    return Ok(None);
                }
            }
            let chunk = match self.state {
                State::Start => {
                    let is_json = self.text.rest().trim_start().starts_with('{');
                    self.state = if is_json { State::Json(0) } else { State::Yaml };
                    None
                }
                State::Lines => Some(self.until(after_line, Content::Body)?),
                State::Json(count) => self.json_value(count)?,
                State::Yaml => self.yaml_document()?,
                State::Failed => return Ok(None),
            };
            if let Some(chunk) = chunk.filter(|chunk| !chunk.is_blank()) {
                return Ok(Some(chunk));
            }
        }
    }

    /// Any line that starts with `---` separates, and only a comment may follow (`YAMLReader.Read`).
    fn yaml_document(&mut self) -> io::Result<Option<Chunk>> {
        let Some(line) = self.text.find(after_line)? else {
            return Ok(Some(self.too_large(before_separator)));
        };
        let content = match self.text.rest()[..line].strip_prefix("---").map(str::trim) {
            None => Content::Yaml,
            Some(after) if after.is_empty() || after.starts_with('#') => {
                self.text.consume(line);
                return Ok(None);
            }
            Some(_) => Content::BadSeparator,
        };
        self.until(before_separator, content).map(Some)
    }

    /// Text that starts like JSON may still be YAML, until two values have been read
    /// (`YAMLOrJSONDecoder.Decode`).
    fn json_value(&mut self, count: usize) -> io::Result<Option<Chunk>> {
        let rest = self.text.rest();
        let space = rest.len() - rest.trim_ascii_start().len();
        if space > 0 {
            self.text.consume(space);
            return Ok(None);
        }
        self.state = State::Json(count + 1);
        if let Some(length) = self.json_length()? {
            return Ok(Some(self.cut(length, Content::Json)));
        }
        if count <= 1 && self.may_be_yaml()? {
            self.state = State::Yaml;
            return Ok(None);
        }
        if self.text.rest().starts_with("---") {
            self.state = State::Yaml;
            return self.until(after_line, Content::SeparatorInJson).map(Some);
        }
        self.until(before_object, Content::Json).map(Some)
    }

    /// The length of the value that comes next, if it is well formed and within the size limit.
    fn json_length(&mut self) -> io::Result<Option<usize>> {
        loop {
            let mut reader = Reader::new(self.text.rest());
            match reader.skip() {
                Ok(()) => return Ok(Some(reader.offset()).filter(|&length| length <= MAX_SIZE)),
                Err(Malformed) if reader.error().is_truncated() && reader.offset() <= MAX_SIZE => {}
                Err(Malformed) => return Ok(None),
            }
            if !self.text.fill()? {
                return Ok(None);
            }
        }
    }

    /// False for what was meant as JSON and is not YAML either: JSON's error then says more.
    fn may_be_yaml(&mut self) -> io::Result<bool> {
        let inside = self.text.rest().strip_prefix('{');
        if !inside.is_some_and(|inside| inside.trim_start().starts_with('"')) {
            return Ok(true);
        }
        let length = self.text.find(before_separator)?;
        Ok(length.is_some_and(|length| yaml::parse(&self.text.rest()[..length]).is_ok()))
    }

    fn until(&mut self, search: Search, content: Content) -> io::Result<Chunk> {
        Ok(match self.text.find(search)? {
            Some(length) => self.cut(length, content),
            None => self.too_large(search),
        })
    }

    fn too_large(&mut self, search: Search) -> Chunk {
        self.skip_to = Some(search);
        self.cut(self.text.rest().floor_char_boundary(EXCERPT), Content::TooLarge)
    }

    fn cut(&mut self, length: usize, content: Content) -> Chunk {
        Chunk::new(self.text.take(length), content, self.format)
    }
}

impl<R: Read> Iterator for Splitter<R> {
    type Item = io::Result<Chunk>;

    fn next(&mut self) -> Option<Self::Item> {
        if matches!(self.state, State::Failed) {
            return None;
        }
        self.advance().inspect_err(|_| self.state = State::Failed).transpose()
    }
}

fn after_line(bytes: &[u8]) -> Option<usize> {
    memchr(b'\n', bytes).map(|newline| newline + 1)
}

fn before_separator(bytes: &[u8]) -> Option<usize> {
    static SEPARATOR: LazyLock<Finder<'_>> = LazyLock::new(|| Finder::new("\n---"));
    SEPARATOR.find(bytes).map(|newline| newline + 1)
}

/// Where reading goes on after a broken value in a JSON stream.
fn before_object(bytes: &[u8]) -> Option<usize> {
    let mut line_starts = memchr_iter(b'\n', bytes).map(|newline| newline + 1);
    line_starts.find(|&start| matches!(bytes[start..], [b'{', ..] | [b'-', b'-', b'-', ..]))
}
