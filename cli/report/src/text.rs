//! Output for people: the source, with the place marked.

use std::io;

use annotate_snippets::renderer::{AnsiColor, Style};
use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};
use kcel::{Diagnostic, Explanation, Location, Severity};

use super::escape::without_commands;
pub use super::escape::{harmless, harmless_in_place};
use super::{Entry, with_flags};

/// A message may quote a value of any size. Past this many bytes it is cut.
const LONGEST_MESSAGE: usize = 2000;

/// One error may name thousands of unknown fields. This many are shown in the source.
const MOST_PLACES: usize = 10;

pub fn stdout_has_colour() -> bool {
    anstream::AutoStream::choice(&io::stdout()) != anstream::ColorChoice::Never
}

pub(super) fn entry(entry: &Entry<'_>, colour: bool) -> String {
    let shown = entry.diagnostics.iter().map(|one| block(one, entry.subject, colour));
    shown.collect::<String>() + &harmless(entry.details)
}

pub(super) fn block(one: &Diagnostic, subject: &str, colour: bool) -> String {
    diagnostic(one, subject, colour) + "\n\n"
}

pub fn summary(text: &str, passed: bool, colour: bool) -> String {
    let tint = if passed { AnsiColor::Green } else { AnsiColor::Red };
    let style = if colour { tint.on_default().bold() } else { Style::new() };
    format!("{style}{text}{style:#}")
}

/// `subject` says whose place is marked. The result has no final line break.
pub fn diagnostic(diagnostic: &Diagnostic, subject: &str, colour: bool) -> String {
    let mut title = level(diagnostic.severity()).primary_title(shortened(diagnostic.message()));
    if !diagnostic.code().is_empty() {
        title = title.id(diagnostic.code());
    }
    let mut group = Group::with_title(title);
    let label =
        (!subject.is_empty()).then(|| format!("in {}", shortened(subject).replace('\n', " ")));
    let mut labels = label.into_iter();
    for location in diagnostic.locations().iter().take(MOST_PLACES) {
        group = with_place(group, location, labels.next());
    }
    if let Some(template) = diagnostic.location().and_then(Location::template) {
        group = group.element(Level::NOTE.with_name("template").message(shortened(template)));
    }
    if let Some(rule) = diagnostic.rule_text() {
        let drawn = diagnostic.explanation().map(|one| explanation(one, colour));
        let shown = drawn.unwrap_or_else(|| shortened(rule.trim()));
        group = group.element(Level::NOTE.with_name("rule").message(shown));
    }
    if let Some(location) = diagnostic.rule_location() {
        group =
            group.element(Level::NOTE.with_name("from").message(shortened(&location.to_string())));
    }
    let notes = diagnostic.notes().iter().map(|note| Level::NOTE.message(shortened(note)));
    let help =
        diagnostic.help().iter().map(|help| Level::HELP.message(shortened(&with_flags(help))));
    render(group.elements(notes).elements(help), colour)
}

/// The source with its values under it. The drawing has no controls but its colours.
pub fn explanation(explanation: &Explanation, colour: bool) -> String {
    let drawn = if colour { format!("{explanation:#}") } else { explanation.to_string() };
    without_commands(&drawn).into_owned()
}

pub fn render(group: Group<'_>, colour: bool) -> String {
    let renderer = if colour { Renderer::styled() } else { Renderer::plain() };
    without_commands(&renderer.render(&[group])).into_owned()
}

fn level(severity: Severity) -> Level<'static> {
    match severity {
        Severity::Warning => Level::WARNING,
        Severity::Advice => Level::INFO.with_name("advice"),
        _ => Level::ERROR,
    }
}

fn with_place<'a>(group: Group<'a>, location: &'a Location, label: Option<String>) -> Group<'a> {
    let (excerpt, line, column) = (location.excerpt(), location.line(), location.column());
    let file = harmless(location.file()).replace('\n', " ");
    let snippet = Snippet::source(harmless_in_place(excerpt.text()))
        .line_start(line)
        .fold(false)
        .annotation(AnnotationKind::Primary.span(excerpt.marked()).label(label));
    // The renderer counts the column in the excerpt, which on a long line starts in its middle.
    if excerpt.text()[..excerpt.marked().start].chars().count() + 1 == column {
        group.element(snippet.path(file))
    } else {
        group.element(Origin::path(file).line(line).char_column(column)).element(snippet)
    }
}

pub(super) fn shortened(text: &str) -> String {
    let end = text.floor_char_boundary(LONGEST_MESSAGE);
    let ellipsis = if end < text.len() { "..." } else { "" };
    format!("{}{ellipsis}", harmless(&text[..end]))
}
