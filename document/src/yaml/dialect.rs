//! Where go-yaml's grammar and the parser's YAML 1.2 differ on text that people write.

use std::borrow::Cow;
use std::ops::Range;

use granit_parser::{ErrorKind, Event, ScalarStyle, ScanError, StructureStyle};
use memchr::memchr;

use crate::source::Remark;

/// Each repair costs another parse, so together they may read about this many bytes.
const REPAIR_BYTES: usize = 32 << 20;

/// The text for the parser: what only go-yaml accepts is overwritten, byte for byte, once the
/// parser has stumbled on it.
pub(super) struct Repaired<'a> {
    pub text: Cow<'a, str>,
    /// Where a stand-in was put inside a scalar, in ascending order.
    stand_ins: Vec<usize>,
    repairs_left: usize,
}

impl<'a> Repaired<'a> {
    pub fn new(text: &'a str) -> Self {
        Self {
            text: text.into(),
            stand_ins: Vec::new(),
            repairs_left: REPAIR_BYTES / (text.len() + 1),
        }
    }

    /// False if go-yaml would have stumbled too.
    pub fn repair(&mut self, error: &ScanError) -> bool {
        let at = error.marker().byte_offset().unwrap_or_default();
        let Some(rest) = self.text.get(at..).filter(|_| self.repairs_left > 0) else {
            return false;
        };
        let (at, replacement) = match error.kind() {
            ErrorKind::CommentNotSeparated if rest.starts_with('#') => {
                (at, " ".repeat(rest.find(['\n', '\r']).unwrap_or(rest.len())))
            }
            ErrorKind::PlainScalarStartsWithDashFlowIndicator if rest.starts_with('-') => {
                self.stand_ins.push(at);
                (at, "_".to_owned())
            }
            ErrorKind::UnknownQuotedScalarEscape => {
                let Some(escape) = escapes(rest).find(|&escape| rest[escape..].starts_with("\\'"))
                else {
                    return false;
                };
                self.stand_ins.push(at + escape);
                (at + escape, "\\a".to_owned())
            }
            _ => return false,
        };
        self.text.to_mut().replace_range(at..at + replacement.len(), &replacement);
        self.repairs_left -= 1;
        true
    }

    /// Puts back what stand-ins have replaced in a scalar's value.
    pub fn restore(&self, value: &mut Cow<'_, str>, span: &Range<usize>) {
        let next = self.stand_ins.get(self.stand_ins.partition_point(|&at| at < span.start));
        if next.is_some_and(|at| span.contains(at)) {
            *value = if value == "_" { "-".into() } else { value.replace('\u{7}', "'").into() };
        }
    }
}

/// Refuses what only the parser accepts, since kubectl would not send it.
pub(super) struct Strictness<'a> {
    text: &'a str,
    has_tabs: bool,
    flow_depth: usize,
    /// The end of the last token.
    end: usize,
    /// Plain and block scalars take the white space after them, tabs included.
    takes_space: bool,
}

impl<'a> Strictness<'a> {
    pub fn new(text: &'a str) -> Self {
        let has_tabs = memchr(b'\t', text.as_bytes()).is_some();
        Self { text, has_tabs, flow_depth: 0, end: 0, takes_space: false }
    }

    pub fn check(&mut self, event: &Event<'_>, span: &Range<usize>) -> Result<(), Remark> {
        if self.has_tabs && self.flow_depth == 0 && span.start > self.end {
            self.check_gap(self.end..span.start)?;
        }
        match event {
            Event::Scalar { style, .. } if !span.is_empty() => {
                self.check_scalar(*style, span)?;
                self.takes_space = !matches!(
                    style,
                    ScalarStyle::SingleQuoted { .. } | ScalarStyle::DoubleQuoted { .. }
                );
            }
            Event::SequenceStart { style, .. } | Event::MappingStart { style, .. }
                if self.flow_depth > 0 || *style == StructureStyle::Flow =>
            {
                self.flow_depth += 1;
            }
            Event::SequenceEnd { .. } | Event::MappingEnd { .. } if self.flow_depth > 0 => {
                self.flow_depth -= 1;
                self.takes_space = false;
            }
            Event::Anchor { name, .. }
                if name.contains(|c: char| !c.is_ascii_alphanumeric() && !"-_:".contains(c)) =>
            {
                let message =
                    "invalid YAML: kubectl allows only letters, digits, `-` and `_` in an anchor";
                return Err(Remark::new(span.clone(), message)
                    .with_help("a string that starts with `&` needs quotes"));
            }
            Event::Alias { .. } => self.takes_space = false,
            _ => return Ok(()),
        }
        self.end = self.end.max(span.end);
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
                let remark = Remark::new(
                    start + lead..start + lead + 1,
                    "invalid YAML: kubectl allows no tab here",
                );
                return Err(
                    remark.with_help("indent with spaces, also in comments and blank lines")
                );
            }
            takes_space &= line.trim_ascii().is_empty();
            start += line.len();
        }
        Ok(())
    }

    fn check_scalar(&self, style: ScalarStyle, span: &Range<usize>) -> Result<(), Remark> {
        let written = self.text.get(span.clone()).unwrap_or_default();
        let (offset, cause, help) = match style {
            ScalarStyle::Plain { .. } if self.flow_depth > 0 => {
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

/// The offsets of the backslashes that start escapes, up to the first quote after the opening one.
fn escapes(text: &str) -> impl Iterator<Item = usize> {
    let mut from = usize::from(text.starts_with('"'));
    std::iter::from_fn(move || {
        let at = from + memchr::memchr2(b'\\', b'"', text.as_bytes().get(from..)?)?;
        from = at + 2;
        (text.as_bytes()[at] == b'\\').then_some(at)
    })
}
