//! One YAML document, with the meaning that kubectl's reader (go-yaml v2) gives it.

mod dialect;
mod errors;
mod scalar;
pub(crate) mod shortcut;
mod strictness;
pub(crate) mod write;

use std::ops::Range;

use granit_parser::{Event, Parser, ScalarStyle, ScanError, StructureStyle, Tag};

use self::dialect::Repaired;
pub(crate) use self::errors::paste_help;
use self::scalar::Scalar;
use self::strictness::Strictness;
use crate::MAX_DEPTH;
use crate::source::Remark;
use crate::tree::{self, Body, Builder, Mark, NodeId, Tree, too_deep};

/// The tree, and notices of what was lost on the way.
pub(crate) fn parse(text: &str) -> Result<(Tree, Vec<Remark>), Remark> {
    errors::check_characters(text)?;
    let mut repaired = Repaired::new(text);
    let remark = loop {
        match load(&repaired) {
            Ok(loaded) => return Ok(loaded),
            Err(Failure::Syntax(error)) if repaired.repair(&error) => {}
            Err(Failure::Syntax(error)) => break errors::from_parser(text, &error),
            Err(Failure::Meaning(remark)) => break remark,
        }
    };
    Err(errors::blame_template(text, remark))
}

enum Failure {
    Syntax(ScanError),
    Meaning(Remark),
}

fn load(repaired: &Repaired<'_>) -> Result<(Tree, Vec<Remark>), Failure> {
    let text = &*repaired.text;
    let options = granit_parser::options! {
        emit_comments: false,
        emit_anchor_events: true,
        disallow_directives: true,
        bom_inside_document_as_content: true,
        block_scalar_indent_at_least_one: true,
        flow_nesting_limit: MAX_DEPTH as usize + 1,
        block_nesting_limit: MAX_DEPTH as usize + 1,
    };
    let mut events = Parser::new_from_str_with_options(text, options);
    let (mut loader, mut strictness) = (Loader::new(text), Strictness::new(text));
    while !loader.is_complete {
        let Some(event) = events.next() else {
            loader.builder.scalar(Body::Null, 0..0);
            break;
        };
        let (mut event, span) = event.map_err(Failure::Syntax)?;
        let span = span.byte_range().unwrap_or_default();
        strictness.check(&event, &span).map_err(Failure::Meaning)?;
        if let Event::Scalar { value, .. } = &mut event {
            repaired.restore(value, &span);
        }
        loader.builder.has_room().map_err(Failure::Meaning)?;
        loader.accept(event, span).map_err(Failure::Meaning)?;
    }
    if let Some(span) = loader.excessive_alias {
        let message = "the document contains more aliasing than kubectl allows";
        return Err(Failure::Meaning(Remark::new(span, message)));
    }
    let (tree, mut notices) = loader.builder.finish();
    // go-yaml's `Unmarshal` stops after the first node, whatever follows.
    let ignored = events.find_map(|event| match event {
        Ok((event, span)) => span.start.byte_offset().filter(|_| event.is_node()),
        Err(error) => error.marker().byte_offset(),
    });
    notices.extend(ignored.map(|offset| {
        let help = if text.contains("\r---") {
            "a `---` after a carriage return alone parts no documents: end lines with LF or CRLF"
        } else if text.starts_with("{\"")
            && text.get(offset..).is_some_and(|it| it.starts_with('{'))
        {
            "the first object is not strict JSON, so all is read as YAML: look for a trailing comma"
        } else {
            errors::paste_help(text.lines().next().unwrap_or_default())
                .unwrap_or("put `---` on a line between documents, and indent top-level keys alike")
        };
        Remark::new(offset..offset, "the document has ended: kubectl ignores the text from here on")
            .with_help(help)
    }));
    Ok((tree, notices))
}

/// What an open collection takes next.
enum Expecting {
    Item,
    Key,
    Value(tree::Span, Range<usize>),
    Merge(Range<usize>),
}

struct Open {
    expecting: Expecting,
    mark: Mark,
    span: Range<usize>,
    is_flow: bool,
    anchor: usize,
}

struct Loader {
    builder: Builder,
    open: Vec<Open>,
    /// By the parser's ids, which count from 1.
    anchors: Vec<Option<NodeId>>,
    nodes: u64,
    aliased_nodes: u64,
    excessive_alias: Option<Range<usize>>,
    is_complete: bool,
}

impl Loader {
    fn new(text: &str) -> Self {
        Self {
            builder: Builder::for_source(text),
            open: Vec::new(),
            anchors: Vec::new(),
            nodes: 0,
            aliased_nodes: 0,
            excessive_alias: None,
            is_complete: false,
        }
    }

    fn accept(&mut self, event: Event<'_>, span: Range<usize>) -> Result<(), Remark> {
        self.nodes += u64::from(event.is_node());
        match event {
            Event::Scalar { value, style, anchor_id, tag, .. } => {
                self.scalar(&value, style, tag.as_deref(), anchor_id, span)
            }
            Event::Alias { anchor_id, .. } => self.alias(anchor_id, span),
            Event::SequenceStart { style, anchor_id, .. } => {
                self.begin(Expecting::Item, style, anchor_id, span)
            }
            Event::MappingStart { style, anchor_id, .. } => {
                self.begin(Expecting::Key, style, anchor_id, span)
            }
            Event::SequenceEnd { .. } | Event::MappingEnd { .. } => self.end(span),
            _ => Ok(()),
        }
    }

    fn scalar(
        &mut self,
        text: &str,
        style: ScalarStyle,
        tag: Option<&Tag>,
        anchor: usize,
        span: Range<usize>,
    ) -> Result<(), Remark> {
        // The parser gives a missing value as `~`, with no source behind it.
        let is_plain = matches!(style, ScalarStyle::Plain { .. });
        let text = if is_plain && span.is_empty() { "" } else { text };
        let scalar = match tag {
            Some(tag) => {
                scalar::tagged(text, tag).map_err(|problem| Remark::new(span.clone(), problem))?
            }
            None if is_plain => scalar::plain(text),
            None => Scalar::Text(text.into()),
        };
        let body = match scalar {
            Scalar::Text(text) => Body::Text(self.builder.intern(&text)),
            Scalar::Other(body) => body,
        };
        if let Some(Open { expecting: expecting @ Expecting::Key, .. }) = self.open.last_mut() {
            if text == "<<" && tag.map_or(is_plain, scalar::is_merge) {
                *expecting = Expecting::Merge(span);
                return Ok(());
            }
            // Most keys need no node.
            if let (Body::Text(key), 0) = (body, anchor) {
                *expecting = Expecting::Value(key, span);
                return Ok(());
            }
            if let Some(key) = converted_key(body).filter(|key| key != text && tag.is_none()) {
                self.builder.notice(renamed_key(text, &key, body, span.clone()));
            }
        }
        let id = self.builder.scalar(body, span.clone());
        self.place(id, anchor, span)
    }

    fn alias(&mut self, anchor: usize, span: Range<usize>) -> Result<(), Remark> {
        let Some(&Some(id)) = self.anchors.get(anchor) else {
            return Err(Remark::new(span, "invalid YAML: the anchor's value contains itself"));
        };
        let expanded = u64::from(self.builder.expanded_nodes(id));
        self.nodes += expanded;
        self.aliased_nodes += expanded;
        if is_excessive(self.aliased_nodes, self.nodes) {
            self.excessive_alias.get_or_insert(span.clone());
        }
        self.place(id, 0, span)
    }

    fn begin(
        &mut self,
        expecting: Expecting,
        style: StructureStyle,
        anchor: usize,
        span: Range<usize>,
    ) -> Result<(), Remark> {
        if self.open.len() >= MAX_DEPTH as usize {
            return Err(too_deep(span));
        }
        let is_flow = style == StructureStyle::Flow;
        self.open.push(Open { expecting, mark: self.builder.mark(), span, is_flow, anchor });
        Ok(())
    }

    fn end(&mut self, closing: Range<usize>) -> Result<(), Remark> {
        let Some(Open { expecting, mark, mut span, is_flow, anchor }) = self.open.pop() else {
            return Ok(());
        };
        if is_flow {
            span.end = span.end.max(closing.end);
        }
        let id = match expecting {
            Expecting::Item => self.builder.list(mark, span.clone())?,
            _ => self.builder.map(mark, span.clone())?,
        };
        self.place(id, anchor, span)
    }

    /// Gives a finished node to the collection that is waiting for it.
    fn place(&mut self, id: NodeId, anchor: usize, span: Range<usize>) -> Result<(), Remark> {
        if anchor != 0 {
            self.anchors.resize(self.anchors.len().max(anchor + 1), None);
            self.anchors[anchor] = Some(id);
        }
        let Some(open) = self.open.last_mut() else {
            self.is_complete = true;
            return Ok(());
        };
        open.span.end = open.span.end.max(span.end);
        open.expecting = match &open.expecting {
            Expecting::Item => {
                self.builder.item(id);
                Expecting::Item
            }
            Expecting::Key => Expecting::Value(key_of(&mut self.builder, id, &span)?, span),
            Expecting::Value(key, key_span) => {
                self.builder.entry(*key, key_span.clone(), id);
                Expecting::Key
            }
            Expecting::Merge(key_span) => {
                self.builder.merge(key_span.clone(), id)?;
                Expecting::Key
            }
        };
        Ok(())
    }
}

fn key_of(builder: &mut Builder, id: NodeId, span: &Range<usize>) -> Result<tree::Span, Remark> {
    match builder.tree().node(id).body {
        Body::Text(text) => Ok(text),
        other => converted_key(other).map(|text| builder.intern(&text)).ok_or_else(|| {
            let message = format!("invalid YAML: {} cannot be a key", other.description());
            Remark::new(span.clone(), message).with_help("quote it if it is meant as a string")
        }),
    }
}

/// Numbers and booleans become the text of their values (`convertToJSONableObject`).
fn converted_key(body: Body) -> Option<String> {
    match body {
        Body::Bool(value) => Some(value.to_string()),
        Body::Int(value) => Some(value.to_string()),
        Body::Double(value) => Some(scalar::double_key(value)),
        _ => None,
    }
}

#[cold]
fn renamed_key(written: &str, key: &str, body: Body, span: Range<usize>) -> Remark {
    let what = body.description();
    Remark::new(span, format!("the key {written} becomes {key:?}: YAML takes it for {what}"))
        .or_unquoted("this key changes: YAML does not take it for a string")
        .with_help("put it in quotes to keep it")
}

/// The share of nodes that may come from aliases falls with size (go-yaml's `allowedAliasRatio`).
fn is_excessive(aliased: u64, all: u64) -> bool {
    let largeness = ((all as f64 - 400_000.0) / 3_600_000.0).clamp(0.0, 1.0);
    all > 1000 && aliased as f64 / all as f64 > 0.99 - 0.89 * largeness
}
