//! `--output=github`: workflow commands, which GitHub Actions shows beside the lines they name.

use kcel::{Diagnostic, Severity};

use super::text::harmless;
use super::{Entry, code, plain_lines};

pub(super) fn entry(entry: &Entry<'_>) -> String {
    entry.diagnostics.iter().map(|one| annotation(one, entry.subject)).collect()
}

pub(super) fn annotation(diagnostic: &Diagnostic, subject: &str) -> String {
    let command = match diagnostic.severity() {
        Severity::Warning => "warning",
        Severity::Advice => "notice",
        _ => "error",
    };
    let place = diagnostic.location().map(|location| {
        let (line, end_line, column) = (location.line(), location.end_line(), location.column());
        let file = property(location.file().trim_start_matches("./"));
        // Columns are allowed only within one line, and the last one is included.
        match line == end_line {
            true => format!(
                "file={file},line={line},col={column},endColumn={},",
                column.max(location.end_column() - 1)
            ),
            false => format!("file={file},line={line},endLine={end_line},"),
        }
    });
    let title = property(if subject.is_empty() { code(diagnostic) } else { subject });
    format!(
        "::{command} {}title={title}::{}\n",
        place.unwrap_or_default(),
        data(&plain_lines(diagnostic))
    )
}

fn data(text: &str) -> String {
    harmless(text).replace('%', "%25").replace('\n', "%0A")
}

fn property(text: &str) -> String {
    data(text).replace(':', "%3A").replace(',', "%2C")
}
