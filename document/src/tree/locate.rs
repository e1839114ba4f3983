//! Follows a field path. Its notation is ambiguous, since keys may hold dots and brackets, so the
//! tree decides where each key ends.

use std::ops::Range;

use super::{Body, Entry, NodeId, Tree};

/// Where a path led.
pub(crate) struct Place<'a> {
    pub key: Option<Range<usize>>,
    pub value: Range<usize>,
    /// The value, if it is a string.
    pub text: Option<&'a str>,
    pub is_scalar: bool,
    /// False if this is only the nearest ancestor.
    pub is_exact: bool,
}

impl Tree {
    pub fn locate(&self, mut id: NodeId, mut path: &str) -> Place<'_> {
        let mut key = None;
        while !path.is_empty() {
            if let Some((entry, rest)) = self.member(id, path) {
                (key, id, path) = (Some(entry.key_span.range()), entry.value, rest);
            } else if let Some((item, rest)) = self.element(id, path) {
                (key, id, path) = (None, item, rest);
            } else {
                break;
            }
        }
        let node = self.node(id);
        Place {
            key,
            value: node.span(),
            text: self.text_of(id),
            is_scalar: node.body.is_scalar(),
            is_exact: path.is_empty(),
        }
    }

    /// The entry with the longest key that the path starts with, as `key`, `.key` or `[key]`.
    fn member<'p>(&self, id: NodeId, path: &'p str) -> Option<(&Entry, &'p str)> {
        if let Some(inside) = path.strip_prefix('[') {
            return inside
                .rmatch_indices(']')
                .find_map(|(end, _)| Some((self.get(id, &inside[..end])?, &inside[end + 1..])));
        }
        let path = path.strip_prefix('.').unwrap_or(path);
        let ends = path.rmatch_indices(['.', '[']).map(|(end, _)| end);
        [path.len()]
            .into_iter()
            .chain(ends)
            .find_map(|end| Some((self.get(id, &path[..end])?, &path[end..])))
    }

    /// The item that the path starts with, as `[0]` or `.0`.
    fn element<'p>(&self, id: NodeId, path: &'p str) -> Option<(NodeId, &'p str)> {
        let Body::List(items) = self.node(id).body else { return None };
        let (index, rest) = match path.strip_prefix('.') {
            Some(path) => path.split_at(path.find(['.', '[']).unwrap_or(path.len())),
            None => path.strip_prefix('[')?.split_once(']')?,
        };
        Some((*self.items(items).get(index.parse::<usize>().ok()?)?, rest))
    }
}
