//! What go-yaml accepts and the parser's YAML 1.2 does not, in text that people write.

use std::borrow::Cow;
use std::ops::Range;

use granit_parser::{ErrorKind, ScanError};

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

/// The offsets of the backslashes that start escapes, up to the first quote after the opening one.
pub(super) fn escapes(text: &str) -> impl Iterator<Item = usize> {
    let mut from = usize::from(text.starts_with('"'));
    std::iter::from_fn(move || {
        let at = from + memchr::memchr2(b'\\', b'"', text.as_bytes().get(from..)?)?;
        from = at + 2;
        (text.as_bytes()[at] == b'\\').then_some(at)
    })
}
