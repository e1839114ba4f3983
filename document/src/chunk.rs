//! Converts the text between two separators into the documents that kubectl would send.

use std::ops::Range;
use std::sync::Arc;

use memchr::memmem;

use crate::document::{Document, Unreadable};
use crate::source::{Remark, Source};
use crate::split::Format;
use crate::text::Piece;
use crate::tree::{Body, Doubles, NodeId, Tree, too_large};
use crate::{outline, yaml};

/// How much of a line is searched for what pasting left in it.
const LONGEST_PASTED_LINE: usize = 200;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Content {
    Yaml,
    Json,
    /// JSON that is sent as it stands.
    Body,
    BadSeparator,
    SeparatorInJson,
    TooLarge,
}

/// The text of one document, or of one list of them, not yet converted.
#[derive(Debug)]
pub struct Chunk {
    source: Source,
    damage: Option<usize>,
    content: Content,
    format: Format,
    /// Its bytes in the stream, if they are its text.
    bytes: Option<Range<u64>>,
}

/// What it takes to make a [`Chunk`] again from the bytes of its stream.
#[derive(Debug)]
pub struct Extent {
    pub bytes: Range<u64>,
    start: (usize, usize),
    content: Content,
}

impl Extent {
    pub fn chunk(&self, text: String) -> Chunk {
        let (line, column) = self.start;
        Chunk::new(
            Piece { text, line, column, offset: None, damage: None },
            self.content,
            Format::Manifests,
        )
    }
}

type Outcome = Result<Document, Unreadable>;

impl Chunk {
    pub(crate) fn new(piece: Piece, content: Content, format: Format) -> Self {
        let Piece { mut text, line, column, offset, mut damage } = piece;
        let bytes = offset.map(|start| start..start + text.len() as u64);
        if content == Content::Yaml {
            // Files that were joined bring their byte-order marks along.
            let mark = text.len() - text.trim_start_matches('\u{feff}').len();
            text.drain(..mark);
            damage = damage.map(|offset| offset - mark);
            // kubectl ends every line, which shows in a block scalar (`LineReader.Read`).
            if !text.ends_with('\n') {
                text.push('\n');
            }
        }
        let source = if content == Content::Yaml { Source::yaml } else { Source::new };
        Self { source: source(text, line, column), damage, content, format, bytes }
    }

    /// The length of its text in bytes.
    pub fn size(&self) -> usize {
        self.source.text().len()
    }

    /// Whether the text holds this word: a quick way to rule a chunk out.
    pub fn mentions(&self, word: &str) -> bool {
        memmem::find(self.source.text().as_bytes(), word.as_bytes()).is_some()
    }

    /// Its one document without `spec.versions`, which are not read; `None` unless the rest is plain
    /// enough to be sure of.
    pub fn outline(&self) -> Option<Document> {
        let text = self.source.text();
        let (cut, filling) = match self.content {
            Content::Yaml => (outline::versions_in_yaml(text)?, ""),
            Content::Json => (outline::versions_in_json(text)?, "[]"),
            _ => return None,
        };
        let extent = Extent { bytes: 0..0, start: self.source.position(0), content: self.content };
        let rest = extent.chunk([&text[..cut.start], filling, &text[cut.end..]].concat());
        let [only] = <[Outcome; 1]>::try_from(rest.documents()).ok()?;
        only.ok().filter(|document| document.notices.is_empty())
    }

    /// `None` if its stream is not plain UTF-8, or is not read as manifests.
    pub fn extent(&self) -> Option<Extent> {
        let bytes = self.bytes.clone().filter(|_| self.format == Format::Manifests)?;
        Some(Extent { bytes, start: self.source.position(0), content: self.content })
    }

    pub(crate) fn is_blank(&self) -> bool {
        self.content != Content::TooLarge
            && self.source.text().bytes().all(|byte| b" \r\n".contains(&byte))
    }

    /// Its documents: none for comments alone, and one for each item of a list.
    pub fn documents(self) -> Vec<Outcome> {
        let Some((json, start)) = self.shortcut() else { return self.read_in_full() };
        let (source, converted) = (Arc::new(self.source), Some(json));
        vec![Ok(Document { source, converted, node: None, start, notices: Vec::new() })]
    }

    fn shortcut(&self) -> Option<(String, usize)> {
        match (self.content, self.format, self.damage) {
            (Content::Yaml, Format::Manifests, None) => {
                yaml::shortcut::manifest(self.source.text())
            }
            _ => None,
        }
    }

    /// Whether it takes the shortcut; or how that differs from reading it in full.
    pub(crate) fn check_shortcut(self) -> Result<bool, String> {
        let Some((json, start)) = self.shortcut() else { return Ok(false) };
        let text = self.source.text().to_owned();
        let full: Vec<_> = (self.read_in_full().into_iter())
            .map(|outcome| match outcome {
                Ok(document) => Ok((document.converted, document.start, document.notices)),
                Err(unreadable) => Err(unreadable.remark),
            })
            .collect();
        let short = [Ok((Some(json), start, Vec::new()))];
        match full == short {
            true => Ok(true),
            false => Err(format!("{text:?}\nby the shortcut: {short:?}\nin full: {full:?}")),
        }
    }

    fn read_in_full(self) -> Vec<Outcome> {
        let source = Arc::new(self.source);
        let damage = self.damage.map(|offset| {
            let span = offset..offset + char::REPLACEMENT_CHARACTER.len_utf8();
            Remark::new(span, "bytes that are not UTF-8 are replaced with U+FFFD")
                .with_help("save the file as UTF-8")
        });
        if self.content == Content::Body {
            let notices = damage.into_iter().collect();
            return vec![Ok(Document { source, converted: None, node: None, start: 0, notices })];
        }
        let (tree, mut notices) = match parse(&source, self.content) {
            Ok(parsed) => parsed,
            Err(remark) => return vec![Err(unreadable(&source, remark))],
        };
        let mut outcomes = Vec::new();
        let mut converter = Converter { source: &source, tree: &tree, outcomes: &mut outcomes };
        match (tree.node(tree.root()).body, self.format) {
            (Body::Null, _) => {}
            (_, Format::Values) => converter.convert(tree.root(), Doubles::Kept, &[]),
            _ => converter.flatten(tree.root(), &[]),
        }
        notices.extend(damage);
        source.keep_tree(tree);
        let notices = notices.into_iter().map(|notice| notice.concealed(&source)).collect();
        distribute(notices, &mut outcomes);
        outcomes
    }
}

fn parse(source: &Source, content: Content) -> Result<(Tree, Vec<Remark>), Remark> {
    match content {
        Content::Yaml => yaml::parse(source.text()),
        Content::Json | Content::Body => Tree::from_json(source.text()),
        Content::BadSeparator => {
            Err(Remark::new(source.line_around(0), "invalid YAML document separator").with_help(
                "kubectl allows only a comment after `---`: start the document on the next line",
            ))
        }
        Content::SeparatorInJson => {
            Err(Remark::new(0..3, "invalid JSON: `---` after several JSON values")
                .with_help("put `---` between all of the documents, or between none"))
        }
        Content::TooLarge => Err(too_large(source.line_around(0))),
    }
}

fn unreadable(source: &Arc<Source>, remark: Remark) -> Unreadable {
    let line = &source.text()[source.line_around(remark.span.start)];
    let pasted = yaml::paste_help(&line[..line.floor_char_boundary(LONGEST_PASTED_LINE)]);
    let remark = pasted.into_iter().fold(remark, Remark::with_help).concealed(source);
    Unreadable { source: Arc::clone(source), remark }
}

/// Gives each notice to the document in which it stands.
fn distribute(mut notices: Vec<Remark>, outcomes: &mut [Outcome]) {
    notices.sort_by_key(|notice| notice.span.start);
    let mut documents: Vec<_> = outcomes.iter_mut().flatten().collect();
    for notice in notices {
        let after = documents.partition_point(|document| document.start <= notice.span.start);
        if let Some(document) = documents.get_mut(after.saturating_sub(1)) {
            document.notices.push(notice);
        }
    }
}

struct Converter<'a> {
    source: &'a Arc<Source>,
    tree: &'a Tree,
    outcomes: &'a mut Vec<Outcome>,
}

impl Converter<'_> {
    /// Whatever its kind, an object with `items` is a list (`unstructuredJSONScheme.decode`), and
    /// items with no type take the list's (`decodeToList`).
    fn flatten(&mut self, id: NodeId, inherited: &[(&str, &str)]) {
        let tree = self.tree;
        let node = tree.node(id);
        if !matches!(node.body, Body::Map(_)) {
            let start = node.span().start;
            let span = start..self.source.line_around(start).end.max(start);
            let message = format!("expected an object, found {}", node.body.description());
            let help = "a manifest has `apiVersion` and `kind`; several are separated by `---`";
            return self.refuse(Remark::new(span, message).with_help(help));
        }
        let text_of = |key| tree.get(id, key).and_then(|entry| tree.text_of(entry.value));
        let api_version = text_of("apiVersion").unwrap_or_default();
        let kind = text_of("kind").unwrap_or_default();
        let items = tree.get(id, "items").filter(|_| !kind.is_empty());
        let is_empty = |body| match body {
            Body::List(items) => tree.items(items).is_empty(),
            _ => matches!(body, Body::Null),
        };
        match items.map(|entry| (entry, tree.node(entry.value).body)) {
            None if kind.is_empty() && api_version.is_empty() => {
                self.convert(id, Doubles::AsKubectl, inherited);
            }
            None => self.convert(id, Doubles::AsKubectl, &[]),
            Some((entry, body)) if !kind.ends_with("List") && is_empty(body) => {
                let message =
                    format!("kubectl takes this {kind:?} for an empty list, and drops it");
                let help = "remove `items`: any object with it at its top is a list of objects";
                self.refuse(Remark::new(entry.key_span.range(), message).with_help(help));
            }
            Some((_, Body::Null)) => {}
            Some((_, Body::List(items))) => {
                let kind = kind.strip_suffix("List").unwrap_or(kind);
                for &item in tree.items(items) {
                    self.flatten(item, &[("apiVersion", api_version), ("kind", kind)]);
                }
            }
            Some((entry, body)) => {
                let message = format!("expected a list in `items`, found {}", body.description());
                let help = "kubectl takes any object with `items` at its top for a list of objects";
                self.refuse(Remark::new(entry.key_span.range(), message).with_help(help));
            }
        }
    }

    fn convert(&mut self, id: NodeId, doubles: Doubles, overrides: &[(&str, &str)]) {
        match self.tree.to_json(id, doubles, overrides) {
            Ok(json) => self.outcomes.push(Ok(Document {
                source: Arc::clone(self.source),
                converted: Some(json),
                node: Some(id),
                start: self.tree.node(id).span().start,
                notices: Vec::new(),
            })),
            Err(remark) => self.refuse(remark),
        }
    }

    fn refuse(&mut self, remark: Remark) {
        self.outcomes.push(Err(unreadable(self.source, remark)));
    }
}
