//! What the parser's YAML 1.2 accepts and go-yaml does not, in text that people write.

use std::ops::Range;

use granit_parser::{Event, ScalarStyle, StructureStyle};
use memchr::memchr;

use super::dialect::escapes;
use crate::source::Remark;

/// A collection in brackets that is still open.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Flow {
    List,
    /// A map, with the offset from which its next key is looked for.
    Key(usize),
    Value,
}

/// Refuses what only the parser accepts, since kubectl would not send it.
pub(super) struct Strictness<'a> {
    text: &'a str,
    has_tabs: bool,
    flows: Vec<Flow>,
    /// Where the block collections that are open start in their lines, if there are tabs.
    columns: Vec<usize>,
    /// The end of the last token.
    end: usize,
    /// A plain scalar takes the white space after it, tabs included.
    takes_space: bool,
}

impl<'a> Strictness<'a> {
    pub fn new(text: &'a str) -> Self {
        let has_tabs = memchr(b'\t', text.as_bytes()).is_some();
        Self { text, has_tabs, flows: Vec::new(), columns: Vec::new(), end: 0, takes_space: false }
    }

    pub fn check(&mut self, event: &Event<'_>, span: &Range<usize>) -> Result<(), Remark> {
        if self.has_tabs && self.flows.is_empty() && span.start > self.end {
            self.check_gap(self.end..span.start)?;
        }
        match event {
            Event::Scalar { .. } if span.is_empty() => return self.end_node(span),
            Event::Scalar { style, .. } => {
                self.check_scalar(*style, span)?;
                self.takes_space = matches!(style, ScalarStyle::Plain { .. });
                if self.has_tabs {
                    self.check_tabs(*style, span)?;
                }
                self.end_node(span)?;
            }
            Event::SequenceStart { style, .. } | Event::MappingStart { style, .. } => {
                let is_list = matches!(event, Event::SequenceStart { .. });
                if self.flows.is_empty() && *style != StructureStyle::Flow {
                    if self.has_tabs {
                        self.columns.push(self.column_of(span.start, is_list));
                    }
                    return Ok(());
                }
                self.flows.push(if is_list { Flow::List } else { Flow::Key(span.start) });
            }
            Event::SequenceEnd { .. } | Event::MappingEnd { .. } => {
                if self.flows.pop().is_none() {
                    self.columns.pop();
                    return Ok(());
                }
                self.takes_space = false;
                self.end_node(span)?;
            }
            Event::Anchor { name, .. }
                if name.contains(|c: char| !c.is_ascii_alphanumeric() && !"-_:".contains(c)) =>
            {
                let message =
                    "invalid YAML: kubectl allows only letters, digits, `-` and `_` in an anchor";
                return Err(Remark::new(span.clone(), message)
                    .with_help("a string that starts with `&` needs quotes"));
            }
            Event::Alias { .. } => {
                self.takes_space = false;
                self.end_node(span)?;
            }
            _ => return Ok(()),
        }
        self.end = self.end.max(span.end);
        Ok(())
    }

    fn end_node(&mut self, span: &Range<usize>) -> Result<(), Remark> {
        match self.flows.last_mut() {
            Some(flow @ Flow::Value) => *flow = Flow::Key(span.end.max(self.end)),
            Some(flow @ &mut Flow::Key(from)) => {
                *flow = Flow::Value;
                self.check_key(from, span)?;
            }
            Some(Flow::List) | None => {}
        }
        Ok(())
    }

    /// Without `?`, a key and its colon are on one line, also in braces (`yaml_simple_key_is_valid`).
    fn check_key(&self, from: usize, span: &Range<usize>) -> Result<(), Remark> {
        let after = |offset: usize| self.text.get(offset..).unwrap_or_default();
        let (key, next) =
            (next_token(after(from), &['{', ',', ':']), next_token(after(span.end), &[]));
        let written = &key[..key.len().saturating_sub(next.len())];
        if key.starts_with('?') || !next.starts_with(':') || !written.contains(['\n', '\r']) {
            return Ok(());
        }
        let start = self.text.len() - key.len();
        Err(Remark::new(
            start..span.end,
            "invalid YAML: kubectl needs a key and its colon on one line",
        )
        .with_help("look for a missing comma or colon"))
    }

    /// Where the first dash or key of a block collection stands in its line.
    fn column_of(&self, start: usize, is_list: bool) -> usize {
        let line = self.text[..start].rfind(['\n', '\r']).map_or(0, |newline| newline + 1);
        let mut dash = 0;
        for (column, pair) in self.text.as_bytes()[line..].windows(2).enumerate() {
            match pair {
                [b' ', _] => {}
                [b'?', _] if !is_list && line + column >= start => return column,
                [b'-' | b'?' | b':', next]
                    if next.is_ascii_whitespace() && line + column <= start =>
                {
                    dash = column;
                }
                _ => return if is_list { dash } else { column },
            }
        }
        dash
    }

    /// In a plain scalar and the blank lines after it, a tab must stand right of the collection's
    /// own column (`yaml_parser_scan_plain_scalar`). A block scalar's indentation is spaces alone,
    /// and so is the line that sets it (`yaml_parser_scan_block_scalar_breaks`).
    fn check_tabs(&self, style: ScalarStyle, span: &Range<usize>) -> Result<(), Remark> {
        let (start, end, least) = match style {
            ScalarStyle::Plain { .. } => {
                let end = self.text.len() - self.text[span.end..].trim_ascii_start().len();
                (span.start, end, self.columns.last().map_or(0, |column| column + 1))
            }
            ScalarStyle::SingleQuoted { .. } | ScalarStyle::DoubleQuoted { .. } => return Ok(()),
            _ => {
                let mut gap = next_token(&self.text[self.end.min(span.start)..], &[':', '-', '?']);
                while gap.starts_with(['!', '&']) {
                    gap = next_token(gap.trim_start_matches(|c: char| !c.is_whitespace()), &[]);
                }
                let (header, body) = gap.split_once('\n').unwrap_or_default();
                let first = body.trim_start_matches([' ', '\n', '\r']);
                let is_stated = header.bytes().take(3).any(|byte| byte.is_ascii_digit());
                let after = self.text[span.end..].trim_start_matches([' ', '\n', '\r']);
                let mut lines = (!is_stated).then_some(first).into_iter().chain([after]);
                let tab = lines.find(|line| line.starts_with('\t'));
                return tab.map_or(Ok(()), |tab| Err(no_tab(self.text.len() - tab.len())));
            }
        };
        for (newline, _) in self.text[start..end].match_indices('\n') {
            let line = &self.text[start + newline + 1..end];
            let spaces = line.len() - line.trim_start_matches(' ').len();
            if spaces < least && line[spaces..].starts_with('\t') {
                return Err(no_tab(end - line.len() + spaces));
            }
        }
        Ok(())
    }

    /// Outside brackets, no tab may come before a line's first token or after its dash, even if
    /// the line is blank or a comment (`yaml_parser_scan_to_next_token`).
    fn check_gap(&self, gap: Range<usize>) -> Result<(), Remark> {
        let (mut start, mut takes_space) = (gap.start, self.takes_space);
        for line in self.text.get(gap).unwrap_or_default().split_inclusive('\n') {
            let lead = line.len() - line.trim_start_matches([' ', '-']).len();
            let is_line_start = start == 0 || self.text[..start].ends_with('\n');
            let is_taken = takes_space && lead > 0 && !line[..lead].contains('-');
            if is_line_start && line[lead..].starts_with('\t') && !is_taken {
                return Err(no_tab(start + lead));
            }
            takes_space &= line.trim_ascii().is_empty();
            start += line.len();
        }
        Ok(())
    }

    fn check_scalar(&self, style: ScalarStyle, span: &Range<usize>) -> Result<(), Remark> {
        let written = self.text.get(span.clone()).unwrap_or_default();
        let (offset, cause, help) = match style {
            ScalarStyle::Plain { .. } if !self.flows.is_empty() => {
                let colon = written.starts_with(':').then_some(0);
                let Some(offset) = colon.or_else(|| written.rfind('?').filter(|&at| at > 0)) else {
                    return Ok(());
                };
                (
                    offset,
                    "kubectl takes this character for punctuation inside brackets",
                    "quote the value",
                )
            }
            ScalarStyle::DoubleQuoted { .. } => {
                let is_unknown = |&at: &usize| {
                    matches!(
                        written.as_bytes()[at + 1..],
                        [b'/', ..] | [b'u', b'd' | b'D', b'8'..=b'9' | b'a'..=b'f' | b'A'..=b'F', ..]
                    )
                };
                let Some(offset) = escapes(written).find(is_unknown) else { return Ok(()) };
                (offset, "kubectl knows this escape only in JSON", "write the character itself")
            }
            _ => return Ok(()),
        };
        let at = span.start + offset;
        Err(Remark::new(at..at + 1, format!("invalid YAML: {cause}")).with_help(help))
    }
}

fn no_tab(at: usize) -> Remark {
    Remark::new(at..at + 1, "invalid YAML: kubectl allows no tab here")
        .with_help("indent with spaces, also in comments and blank lines")
}

/// The text after any white space, comments and `punctuation`.
fn next_token<'a>(mut text: &'a str, punctuation: &[char]) -> &'a str {
    loop {
        text =
            text.trim_start_matches(|c: char| c.is_ascii_whitespace() || punctuation.contains(&c));
        match text.strip_prefix('#') {
            Some(comment) => text = comment.trim_start_matches(|c| c != '\n' && c != '\r'),
            None => return text,
        }
    }
}
