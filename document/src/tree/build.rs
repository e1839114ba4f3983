//! Builds a tree from the bottom up, for both syntaxes.

use std::ops::Range;

use super::{Body, Entry, Node, NodeId, Span, Tree, Weight, too_deep, too_large};
use crate::source::Remark;
use crate::{MAX_DEPTH, MAX_SIZE};

/// Merging copies entries. More than this many could not be written within the size limit.
const MAX_MERGED: usize = MAX_SIZE / r#""k":0,"#.len();

/// A node takes 40 bytes, where its text may take two.
const MAX_VALUES: usize = 4_000_000;
const MAX_NOTICES: usize = 1000;

/// Where the children of a collection that is still open begin.
#[derive(Clone, Copy)]
pub(crate) struct Mark {
    items: usize,
    entries: usize,
}

#[derive(Default)]
pub(crate) struct Builder {
    tree: Tree,
    open_items: Vec<NodeId>,
    open_entries: Vec<Entry>,
    merged: usize,
    notices: Vec<Remark>,
}

impl Builder {
    pub fn for_source(source: &str) -> Self {
        let mut builder = Self::default();
        builder.tree.strings.reserve(source.len());
        builder.tree.nodes.reserve(source.len() / 16);
        builder.tree.entries.reserve(source.len() / 16);
        builder
    }

    pub fn tree(&self) -> &Tree {
        &self.tree
    }

    /// Whether there is room for another value.
    #[inline]
    pub fn has_room(&self) -> Result<(), Remark> {
        let keys = self.tree.entries.len() + self.open_entries.len();
        if self.tree.nodes.len() + keys < MAX_VALUES { Ok(()) } else { Err(too_many_values()) }
    }

    /// How many nodes an alias to this one stands for.
    pub fn expanded_nodes(&self, id: NodeId) -> u32 {
        self.tree.node(id).weight.nodes
    }

    pub fn intern(&mut self, text: &str) -> Span {
        let start = self.tree.strings.len();
        self.tree.strings.push_str(text);
        (start..self.tree.strings.len()).into()
    }

    pub fn scalar(&mut self, body: Body, span: Range<usize>) -> NodeId {
        let bytes = match body {
            Body::Text(text) => text.1 - text.0 + 2,
            _ => 1,
        };
        self.push(body, span, Weight { bytes, nodes: 1, depth: 0 })
    }

    pub fn mark(&self) -> Mark {
        Mark { items: self.open_items.len(), entries: self.open_entries.len() }
    }

    pub fn item(&mut self, value: NodeId) {
        self.open_items.push(value);
    }

    pub fn entry(&mut self, key: Span, key_span: Range<usize>, value: NodeId) {
        self.open_entries.push(Entry { key, key_span: key_span.into(), value, is_merged: false });
    }

    /// `<<` sets its entries where it stands, so it overrides the keys before it; of several maps,
    /// the first wins (go-yaml's `decoder.merge`).
    pub fn merge(&mut self, key_span: Range<usize>, value: NodeId) -> Result<(), Remark> {
        let maps = match self.tree.node(value).body {
            Body::List(items) => self.tree.items(items),
            _ => std::slice::from_ref(&value),
        };
        for &map in maps.iter().rev() {
            let Body::Map(span) = self.tree.node(map).body else {
                return Err(Remark::new(key_span, "`<<` needs a map, or a list of maps, to merge"));
            };
            let entries = self.tree.entries(span);
            self.merged += entries.len() + 1;
            if self.merged > MAX_MERGED {
                return Err(too_large_expanded(key_span));
            }
            self.open_entries
                .extend(entries.iter().map(|&entry| Entry { is_merged: true, ..entry }));
        }
        Ok(())
    }

    pub fn list(&mut self, mark: Mark, span: Range<usize>) -> Result<NodeId, Remark> {
        let start = self.tree.items.len();
        self.tree.items.extend(self.open_items.drain(mark.items..));
        let children = self.tree.items[start..].iter().map(|&item| (0, item));
        let weight = self.weigh(children, &span)?;
        Ok(self.push(Body::List((start..self.tree.items.len()).into()), span, weight))
    }

    /// The last of equal keys wins, with a notice.
    pub fn map(&mut self, mark: Mark, span: Range<usize>) -> Result<NodeId, Remark> {
        let Self { tree: Tree { entries, strings, .. }, open_entries, notices, .. } = self;
        let key = |entry: &Entry| &strings.as_bytes()[entry.key.range()];
        let open = &mut open_entries[mark.entries..];
        open.sort_by(|left, right| key(left).cmp(key(right)));
        let (start, first_notice) = (entries.len(), notices.len());
        let mut repeated_type_keys = 0;
        for equal in open.chunk_by(|left, right| key(left) == key(right)) {
            entries.extend(equal.last());
            let room = MAX_NOTICES.saturating_sub(notices.len());
            for pair in equal.windows(2).filter(|pair| !pair[0].is_merged).take(room) {
                notices.push(lost_value(&strings[pair[0].key.range()], &pair[0], &pair[1]));
            }
            if equal.iter().filter(|entry| !entry.is_merged).count() > 1 {
                repeated_type_keys +=
                    usize::from(matches!(key(&equal[0]), b"apiVersion" | b"kind"));
            }
        }
        if repeated_type_keys == 2 && mark.entries == 0 {
            let first = notices.drain(first_notice..).min_by_key(|notice| notice.span.start);
            notices.extend(first.map(|notice| forgotten_separator(notice.span)));
        }
        open_entries.truncate(mark.entries);
        let entries = &self.tree.entries[start..];
        let children = entries.iter().map(|entry| (entry.key.1 - entry.key.0 + 3, entry.value));
        let weight = self.weigh(children, &span)?;
        Ok(self.push(Body::Map((start..self.tree.entries.len()).into()), span, weight))
    }

    pub fn notice(&mut self, notice: Remark) {
        if self.notices.len() < MAX_NOTICES {
            self.notices.push(notice);
        }
    }

    pub fn finish(self) -> (Tree, Vec<Remark>) {
        (self.tree, self.notices)
    }

    /// Adds up children, each with the length of its key, and holds the sum to the limits.
    fn weigh(
        &self,
        children: impl Iterator<Item = (u32, NodeId)>,
        span: &Range<usize>,
    ) -> Result<Weight, Remark> {
        let mut total = Weight { bytes: 1, nodes: 1, depth: 1 };
        for (key, child) in children {
            let weight = self.tree.node(child).weight;
            total.bytes = total.bytes.saturating_add(key + weight.bytes + 1);
            total.nodes = total.nodes.saturating_add(weight.nodes + u32::from(key > 0));
            total.depth = total.depth.max(weight.depth + 1);
        }
        if total.bytes as usize > MAX_SIZE {
            Err(too_large_expanded(span.start..span.start))
        } else if total.depth > MAX_DEPTH {
            Err(too_deep(span.start..span.start))
        } else {
            Ok(total)
        }
    }

    fn push(&mut self, body: Body, span: Range<usize>, weight: Weight) -> NodeId {
        self.tree.nodes.push(Node { body, span: span.into(), weight });
        self.tree.root()
    }
}

fn too_large_expanded(span: Range<usize>) -> Remark {
    let mut remark = too_large(span);
    remark.message.push_str(" once it is converted to JSON, with any aliases expanded");
    remark
}

#[cold]
fn too_many_values() -> Remark {
    Remark::new(0..0, "the document exceeds the limit of 4,000,000 values and keys")
}

fn lost_value(key: &str, lost: &Entry, winner: &Entry) -> Remark {
    if winner.is_merged {
        Remark::new(
            lost.key_span.range(),
            format!("key {key:?} is overridden by the `<<` after it"),
        )
        .or_unquoted("this key is overridden by the `<<` after it")
        .with_help("put `<<` before the keys that are meant to override it")
    } else {
        let message = format!("duplicate key {key:?}: the earlier value is lost");
        Remark::new(winner.key_span.range(), message)
            .or_unquoted("duplicate key: the earlier value is lost")
            .with_help("kubectl keeps only the last value")
    }
}

fn forgotten_separator(span: Range<usize>) -> Remark {
    Remark::new(
        span,
        "duplicate keys \"apiVersion\" and \"kind\": the object before this line is lost",
    )
    .with_help("put `---` on a line between two objects")
}
