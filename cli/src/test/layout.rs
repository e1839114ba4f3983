//! Where the cases of a test file are written, for changing them in place.

use std::ops::Range;

use granit_parser::{Event, Parser, ScanError, StructureStyle};

/// A YAML node's bytes. Those of a block collection end with its last value.
pub struct Node {
    pub span: Range<usize>,
    pub is_flow: bool,
    /// Items; or keys and values by turns.
    pub children: Vec<Node>,
    /// For a scalar.
    text: Option<String>,
}

impl Node {
    /// The key and the value of this name, if the mapping itself writes them.
    pub fn entry(&self, name: &str) -> Option<(&Node, &Node)> {
        let mut entries = self.children.as_chunks().0.iter();
        entries.find(|[key, _]| key.text.as_deref() == Some(name)).map(|[key, value]| (key, value))
    }

    /// Whether the byte is part of a scalar, where `#` starts no comment.
    pub fn is_text_at(&self, offset: usize) -> bool {
        self.span.contains(&offset)
            && (self.text.is_some() || self.children.iter().any(|child| child.is_text_at(offset)))
    }
}

/// The root of each document. The parser bounds their depth.
pub fn documents(source: &str) -> Result<Vec<Node>, ScanError> {
    let (mut roots, mut open) = (Vec::new(), Vec::<Node>::new());
    for event in Parser::new_from_str(source) {
        let (event, span) = event?;
        let span = span.byte_range().unwrap_or_default();
        // A block scalar takes in the empty lines after it.
        let span = span.start..span.start + source[span].trim_end().len();
        let mut node = Node { span, is_flow: false, children: Vec::new(), text: None };
        match event {
            Event::SequenceStart { style, .. } | Event::MappingStart { style, .. } => {
                open.push(Node { is_flow: style == StructureStyle::Flow, ..node });
                continue;
            }
            Event::SequenceEnd { .. } | Event::MappingEnd { .. } => {
                let Some(closed) = open.pop() else { continue };
                let last = closed.children.iter().rfind(|child| !child.span.is_empty());
                let end = match last.filter(|_| !closed.is_flow) {
                    // A key with no value ends after its colon.
                    Some(last) => {
                        last.span.end + usize::from(source[last.span.end..].starts_with(':'))
                    }
                    None => node.span.start + 1,
                };
                node = Node { span: closed.span.start..end, ..closed };
            }
            Event::Scalar { value, .. } => node.text = Some(value.into_owned()),
            Event::Alias { .. } => {}
            _ => continue,
        }
        open.last_mut().map_or(&mut roots, |parent| &mut parent.children).push(node);
    }
    Ok(roots)
}
