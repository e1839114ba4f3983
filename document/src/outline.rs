//! A CRD without its versions, which are nearly all of it: enough to know what it defines.

use std::ops::Range;

use memchr::memchr_iter;

use crate::json::{Malformed, Reader};

/// Where `spec.versions` is in block-style YAML, going by indentation alone. What is left of the
/// text is then converted, which shows whether the cut was clean.
pub(crate) fn versions_in_yaml(text: &str) -> Option<Range<usize>> {
    let mut lines = content_lines(text, 0, usize::MAX);
    lines.find(|line| line.indent == 0 && line.is_key("spec:"))?;
    let first = lines.next().filter(|line| line.indent > 0)?;
    let indent = first.indent;
    let mut members = [first].into_iter().chain(lines).take_while(|line| line.indent >= indent);
    let start = members.find(|line| line.indent == indent && line.is_key("versions:"))?.start;
    let mut after = content_lines(text, start, indent).skip(1);
    let end = after.find(|line| line.indent < indent || !line.is_item());
    Some(start..end.map_or(text.len(), |line| line.start))
}

/// Where the value of `spec.versions` is in JSON.
pub(crate) fn versions_in_json(text: &str) -> Option<Range<usize>> {
    fn enter(reader: &mut Reader<'_>, name: &str) -> Result<bool, Malformed> {
        let mut more = reader.begin_object()?;
        while more && reader.key_cow()? != name {
            reader.skip()?;
            more = reader.more_members()?;
        }
        Ok(more)
    }
    let mut reader = Reader::new(text);
    (enter(&mut reader, "spec").ok()? && enter(&mut reader, "versions").ok()?).then_some(())?;
    let length = reader.raw().ok()?.len();
    Some(reader.offset() - length..reader.offset())
}

struct Line<'a> {
    start: usize,
    indent: usize,
    /// What follows the indentation.
    rest: &'a [u8],
}

impl Line<'_> {
    fn is_key(&self, key: &str) -> bool {
        self.rest == key.as_bytes()
    }

    fn is_item(&self) -> bool {
        matches!(self.rest, [b'-'] | [b'-', b' ', ..])
    }
}

/// Those from an offset on that are neither blank nor comments, and are indented at most so far.
fn content_lines(text: &str, from: usize, deepest: usize) -> impl Iterator<Item = Line<'_>> {
    let (bytes, mut next) = (text.as_bytes(), from);
    memchr_iter(b'\n', &bytes[from..]).filter_map(move |length| {
        let (start, end) = (next, from + length);
        next = end + 1;
        let mut indent = 0;
        while indent <= deepest && bytes[start + indent] == b' ' {
            indent += 1;
        }
        (indent <= deepest).then_some(())?;
        let rest = bytes[start + indent..end].trim_ascii_end();
        (!matches!(rest, [] | [b'#', ..])).then_some(Line { start, indent, rest })
    })
}
