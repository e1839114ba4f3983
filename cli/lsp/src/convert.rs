//! The protocol's forms of names, places and problems.

use std::ops::Range;
use std::path::Path;

use kcel::{Location, Severity};
use kcel_ide::{Position, Text};
use kcel_input::search::normalised;
use kcel_report::with_flags;
use lsp_types::{
    Diagnostic, DiagnosticRelatedInformation, DiagnosticSeverity, NumberOrString, Uri,
};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

use crate::analysis::Problem;

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');

/// One error may name thousands of unknown fields, and quote a value of any size.
const MOST_PLACES: usize = 20;
const LONGEST_MESSAGE: usize = 4000;

/// A file's path. Anything else, such as `untitled:1`, stays as it is.
pub fn name(uri: &Uri) -> String {
    let Some(path) = uri.as_str().strip_prefix("file://").filter(|path| path.starts_with('/'))
    else {
        return uri.as_str().to_owned();
    };
    let path = percent_decode_str(path).decode_utf8_lossy();
    let path = if cfg!(windows) { &path[1..] } else { &path };
    normalised(Path::new(path)).display().to_string()
}

pub fn uri(name: &str) -> Option<Uri> {
    if !Path::new(name).is_absolute() {
        return name.parse().ok();
    }
    let path = name.replace(std::path::MAIN_SEPARATOR, "/");
    format!("file:///{}", utf8_percent_encode(path.trim_start_matches('/'), ESCAPED)).parse().ok()
}

pub fn position((line, unit): Position) -> lsp_types::Position {
    let number = |count: usize| u32::try_from(count).unwrap_or(u32::MAX);
    lsp_types::Position::new(number(line), number(unit))
}

pub fn range(range: Range<Position>) -> lsp_types::Range {
    lsp_types::Range::new(position(range.start), position(range.end))
}

pub fn byte(text: &Text, position: lsp_types::Position) -> usize {
    text.byte_at_position(position.line as usize, position.character as usize)
}

/// One for each place that is wrong. `text` is the file that the problem is in.
pub fn diagnostics(problem: &Problem, text: &Text) -> Vec<Diagnostic> {
    let shown = &problem.shown;
    let places = shown.locations().iter().take(MOST_PLACES);
    // The further places of one that has a fix are those to change, and are not wrong themselves.
    let is_wrong = |index, place: &Location| {
        place.file() == text.name() && (index == 0 || shown.fixes().is_empty())
    };
    let (wrong, others): (Vec<_>, Vec<_>) =
        places.enumerate().partition(|(index, it)| is_wrong(*index, it));

    let origin = problem.origin.as_ref();
    let related = (others.into_iter().map(|(_, place)| (place, "this bears on it")))
        .chain(shown.rule_location().map(|place| (place, "the rule")))
        .chain(
            origin.and_then(|it| it.location()).map(|place| (place, "generated from this marker")),
        );
    let related: Vec<_> =
        related.filter_map(|(place, message)| related_place(place, message)).collect();

    let rule = shown.rule_text().map(|rule| format!("\nrule: {}", rule.trim()));
    let notes = shown.notes().iter().map(|note| format!("\nnote: {note}"));
    let help =
        origin.unwrap_or(shown).help().iter().map(|help| format!("\nhelp: {}", with_flags(help)));
    let mut message = shown.message().to_owned();
    message.truncate(message.floor_char_boundary(LONGEST_MESSAGE));
    message.extend(rule.into_iter().chain(notes).chain(help));

    let unplaced = Diagnostic {
        severity: Some(match shown.severity() {
            Severity::Advice if !problem.is_denied => DiagnosticSeverity::INFORMATION,
            Severity::Warning => DiagnosticSeverity::WARNING,
            _ => DiagnosticSeverity::ERROR,
        }),
        code: Some(shown.code())
            .filter(|it| !it.is_empty())
            .map(|it| NumberOrString::String(it.into())),
        source: Some("kcel".to_owned()),
        message,
        related_information: (!related.is_empty()).then_some(related),
        ..Diagnostic::default()
    };
    let mut spans: Vec<_> = wrong.into_iter().map(|(_, place)| text.bytes_of(place)).collect();
    spans.dedup();
    spans.extend(spans.is_empty().then(|| text.line_around(0)));
    spans
        .into_iter()
        .map(|span| Diagnostic { range: range(text.range(span)), ..unplaced.clone() })
        .collect()
}

/// Its file need not be open, so units are counted in its excerpt.
fn related_place(place: &Location, message: &str) -> Option<DiagnosticRelatedInformation> {
    let excerpt = place.excerpt();
    let extra = |text: &str| text.encode_utf16().count() - text.chars().count();
    let before = extra(&excerpt.text()[..excerpt.marked().start]);
    let on_last_line = match place.text().rsplit_once('\n') {
        Some((_, last)) => extra(last),
        None => before + extra(place.text()),
    };
    let start = (place.line() - 1, place.column() - 1 + before);
    let end = (place.end_line() - 1, place.end_column() - 1 + on_last_line);
    let location = lsp_types::Location::new(uri(place.file())?, range(start..end));
    Some(DiagnosticRelatedInformation { location, message: message.to_owned() })
}
