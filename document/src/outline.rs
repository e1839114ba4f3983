//! A CRD without its versions, which are nearly all of it: enough to know what it defines.

use std::ops::Range;

use memchr::memchr_iter;

use crate::json::{Malformed, Reader};

/// Where `spec.versions` is in block-style YAML, going by indentation alone. What is left of the
/// text is then converted, which shows whether the cut was clean.
pub(crate) fn versions_in_yaml(text: &str) -> Option<Range<usize>> {
    let mut lines = content_lines(text);
    lines.find(|line| line.indent == 0 && line.is_key("spec:"))?;
    let first = lines.next().filter(|line| line.indent > 0)?;
    let indent = first.indent;
    let mut members =
        [first].into_iter().chain(&mut lines).take_while(|line| line.indent >= indent);
    let start = members.find(|line| line.indent == indent && line.is_key("versions:"))?.start;
    let is_inside =
        |line: &Line<'_>| line.indent > indent || line.indent == indent && line.is_item();
    Some(start..lines.find(|line| !is_inside(line)).map_or(text.len(), |line| line.start))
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
        self.rest.trim_ascii_end() == key.as_bytes()
    }

    fn is_item(&self) -> bool {
        matches!(self.rest, [b'-'] | [b'-', b' ' | b'\r', ..])
    }
}

/// Those that are neither blank nor comments.
fn content_lines(text: &str) -> impl Iterator<Item = Line<'_>> {
    let (bytes, mut next) = (text.as_bytes(), 0);
    memchr_iter(b'\n', bytes).filter_map(move |end| {
        let start = std::mem::replace(&mut next, end + 1);
        let rest = bytes[start..end].trim_ascii_start();
        let line = Line { start, indent: end - start - rest.len(), rest };
        (!matches!(rest, [] | [b'#', ..])).then_some(line)
    })
}
