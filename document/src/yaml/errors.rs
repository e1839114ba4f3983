//! Says why a text is not YAML, and what people usually meant.

use granit_parser::{ErrorKind, ScanError};

use crate::source::Remark;
use crate::tree::too_deep;

/// go-yaml refuses control characters anywhere, even in comments (`yaml_parser_update_buffer`).
pub(super) fn check_characters(text: &str) -> Result<(), Remark> {
    let is_refused =
        |c: char| c.is_control() && c != '\u{85}' || matches!(c, '\u{fffe}' | '\u{ffff}');
    let Some((offset, found)) = find_unusual(text, is_refused) else { return Ok(()) };
    let message =
        format!("invalid YAML: the control character U+{:04X} is not allowed", u32::from(found));
    Err(Remark::new(offset..offset + found.len_utf8(), message).with_help(match found {
        '\0' => "this is a binary file, or UTF-16 with no byte-order mark: save it as UTF-8",
        _ => "remove it, or write it as an escape in double quotes",
    }))
}

/// The first character that is wanted, and is not printable ASCII, a tab or a line break.
pub(super) fn find_unusual(text: &str, is_wanted: impl Fn(char) -> bool) -> Option<(usize, char)> {
    const BLOCK: usize = 256;
    let is_usual = |byte: u8| matches!(byte, b' '..=b'~' | b'\n' | b'\r' | b'\t');
    let blocks = text.as_bytes().chunks(BLOCK).zip((0..).step_by(BLOCK));
    // No early exit within a block, so that this is vectorised.
    blocks
        .filter(|(block, _)| !block.iter().fold(true, |usual, &byte| usual & is_usual(byte)))
        .flat_map(|(block, start)| (start..).zip(block))
        .filter(|&(_, &byte)| !is_usual(byte))
        .filter_map(|(offset, _)| Some((offset, text.get(offset..)?.chars().next()?)))
        .find(|&(_, found)| is_wanted(found))
}

pub(super) fn from_parser(text: &str, error: &ScanError) -> Remark {
    let offset = error.marker().byte_offset().unwrap_or_default();
    let offset = text.floor_char_boundary(offset.min(text.trim_end().len()));
    let remark = |cause: &str| Remark::new(offset..offset, format!("invalid YAML: {cause}"));
    let help = match error.kind() {
        ErrorKind::RecursionLimitExceeded => return too_deep(offset..offset),
        ErrorKind::DirectiveDisallowed => {
            return remark("kubectl cannot read a directive").with_help("remove this line");
        }
        ErrorKind::UnknownAnchor => {
            let name =
                text[offset..].split(|c: char| c.is_whitespace() || ",]}".contains(c)).next();
            let name = name.unwrap_or_default().trim_start_matches('*');
            return remark(&format!("unknown anchor '{name}'")).or_unquoted("invalid YAML: unknown anchor").with_help(
                "an anchor must come earlier in the same document; a string that starts with `*` needs quotes",
            );
        }
        ErrorKind::MappingValueNotAllowed => {
            "check the indentation; a value that holds `: ` needs quotes"
        }
        ErrorKind::TabNotAllowed
        | ErrorKind::TabInBlockIndentation
        | ErrorKind::TabInIndentation
        | ErrorKind::TabInPlainScalar
        | ErrorKind::TabAtBlockScalarStart => "indent with spaces, not tabs",
        ErrorKind::ExpectedBlockMappingKey
        | ErrorKind::ExpectedBlockSequenceEntry
        | ErrorKind::InvalidIndentation => "check the indentation of this line and the one before",
        ErrorKind::InvalidTrailingSingleQuotedScalar
        | ErrorKind::InvalidTrailingDoubleQuotedScalar => {
            "a value that starts with a quote ends at the next one: quote all of it"
        }
        ErrorKind::UnknownQuotedScalarEscape => "in single quotes a backslash stands for itself",
        _ => return remark(&error.info()),
    };
    remark(&error.info()).with_help(help)
}

/// What pasting often brings along, if the line of an error has it.
pub(crate) fn paste_help(line: &str) -> Option<&'static str> {
    if line.contains('\u{a0}') {
        Some("this line has a no-break space (U+00A0), which YAML takes for a letter")
    } else if line.trim_start().starts_with("//") {
        Some("a comment starts with `#`")
    } else if line.starts_with("```") {
        Some("remove the Markdown fence")
    } else {
        None
    }
}

/// Blames a template action that stands where YAML cannot take it as text, if there is one no
/// later than the line after the error.
pub(super) fn blame_template(text: &str, error: Remark) -> Remark {
    let after = text.get(error.span.start..).unwrap_or_default();
    let reach = error.span.start + after.split_inclusive('\n').take(2).map(str::len).sum::<usize>();
    let mut start = 0;
    for line in text.get(..reach).unwrap_or(text).split_inclusive('\n') {
        let is_at_error = (start..start + line.len()).contains(&error.span.start);
        if let Some(open) = line.find("{{")
            && let Some(length) = line[open..].find("}}")
            && !line[open..].starts_with("{{{")
            && (is_at_error || starts_node(&line[..open]) && !is_in_block_scalar(text, start))
        {
            let span = start + open..start + open + length + 2;
            return Remark::new(span, "this is an unrendered template, not YAML")
                .with_help("render it first, for example with `helm template`");
        }
        start += line.len();
    }
    error
}

fn starts_node(before: &str) -> bool {
    let before = before.trim();
    !before.starts_with('#') && (before.is_empty() || before == "-" || before.ends_with(':'))
}

/// Whether one of the few lines before this one opens a block scalar that holds it.
fn is_in_block_scalar(text: &str, line_start: usize) -> bool {
    const LINES_SEARCHED: usize = 200;
    let indentation = |line: &str| line.len() - line.trim_start_matches(' ').len();
    let mut least = indentation(&text[line_start..]);
    let lines = text[..line_start].lines().rev().take(LINES_SEARCHED);
    lines.filter(|line| !line.trim().is_empty()).any(|line| {
        let is_parent = indentation(line) < least;
        least = least.min(indentation(line));
        is_parent && line.trim_end().trim_end_matches(['-', '+']).ends_with(['|', '>'])
    })
}
