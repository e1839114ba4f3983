//! What mutating admission changed, as a difference under the name of its author.

use annotate_snippets::renderer::{AnsiColor, Style};
use annotate_snippets::{Group, Level};
use kcel::{Diagnostic, Document, FieldChange, Mutation, Severity};
use serde::Serialize;
use serde_json::Value as Json;

use super::fold::Piece;
use super::text::{self, shortened};
use super::{Batch, Output, yaml};

/// Of one mutation, unless the run is verbose.
const MOST_LINES: usize = 100;

impl Batch {
    /// Comes before the entry of its document. Only text shows it.
    pub fn add_mutations(&mut self, mutations: &[Mutation], document: &Document, subject: &str) {
        for mutation in mutations.iter().filter(|_| self.style.output == Output::Text) {
            let most = if self.style.verbose { usize::MAX } else { MOST_LINES };
            let start = self.bytes.len();
            self.bytes.extend(block(mutation, document, subject, self.style.colour, most).bytes());
            if !self.style.verbose {
                let message = format!("the same change by {}", in_brief(mutation));
                let piece = Piece {
                    diagnostic: Diagnostic::new(Severity::Advice, message).at(document.locate("")),
                    subject: subject.to_owned(),
                    unknown: None,
                    changes: Some(lines(mutation).take(most).collect()),
                };
                self.pieces.push((start..self.bytes.len(), piece));
            }
        }
    }
}

/// Each in full, with an empty line after it.
pub fn drawn(mutations: &[Mutation], document: &Document, colour: bool) -> String {
    mutations.iter().map(|one| block(one, document, "", colour, usize::MAX)).collect()
}

/// Who changed which fields.
pub fn in_a_line(mutation: &Mutation) -> String {
    format!("mutated by {}", in_brief(mutation))
}

fn in_brief(mutation: &Mutation) -> String {
    let fields: Vec<_> = mutation.changes().iter().map(FieldChange::field).collect();
    shortened(&format!("{}: {}", author(mutation), fields.join(", ")))
}

pub(super) fn title(message: &str) -> Group<'static> {
    Group::with_title(Level::HELP.with_name("mutation").primary_title(shortened(message)))
}

fn author(mutation: &Mutation) -> String {
    match mutation.binding() {
        Some(binding) => format!("policy '{}' with binding '{binding}'", mutation.name()),
        None => format!("the defaults of '{}'", mutation.name()),
    }
}

fn block(
    mutation: &Mutation,
    document: &Document,
    subject: &str,
    colour: bool,
    most: usize,
) -> String {
    let of = if subject.is_empty() { "the object" } else { subject };
    let heading = format!("{of} is changed by {}", author(mutation)).replace('\n', " ");
    let file = document.file().replace('\n', " ");
    let heading = text::render(title(&heading), colour);
    let mut shown =
        format!("{heading}\n{}\n", shortened(&format!(" --> {file}:{}", document.line())));
    let mut lines = lines(mutation);
    for line in lines.by_ref().take(most) {
        let tint = if line.starts_with('+') { AnsiColor::Green } else { AnsiColor::Red };
        let style = if colour { tint.on_default() } else { Style::new() };
        shown += &format!("  {style}{}{style:#}\n", shortened(&line));
    }
    let rest = lines.count();
    let rest = (rest > 0).then(|| format!("and {rest} more lines (--verbose shows them)"));
    let from = mutation.location().map(|place| format!("= from: {place}").replace('\n', " "));
    shown.extend(rest.into_iter().chain(from).map(|line| format!("  {}\n", shortened(&line))));
    shown + "\n"
}

/// Each starts with its sign.
fn lines(mutation: &Mutation) -> impl Iterator<Item = String> {
    let sides = mutation.changes().iter().flat_map(|change| {
        [('-', change.before()), ('+', change.after())].map(|side| (change.field(), side))
    });
    sides.flat_map(|(field, (sign, json))| {
        let lines = json.into_iter().flat_map(move |json| yaml::member(field, &value(json)));
        lines.map(move |line| format!("{sign} {line}"))
    })
}

/// Hiding a secret in the text of a value may have left no JSON.
fn value(json: &str) -> Json {
    serde_json::from_str(json).unwrap_or_else(|_| json.into())
}

/// A mutation in a line of JSON.
#[derive(Serialize)]
pub(super) struct Written<'a> {
    name: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    binding: Option<&'a str>,
    changes: Vec<WrittenChange<'a>>,
}

#[derive(Serialize)]
struct WrittenChange<'a> {
    field: &'a str,
    pointer: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    before: Option<Json>,
    #[serde(skip_serializing_if = "Option::is_none")]
    after: Option<Json>,
}

impl<'a> Written<'a> {
    pub fn of(mutation: &'a Mutation) -> Self {
        let changes = mutation.changes().iter().map(|change| WrittenChange {
            field: change.field(),
            pointer: change.pointer(),
            before: change.before().map(value),
            after: change.after().map(value),
        });
        Self { name: mutation.name(), binding: mutation.binding(), changes: changes.collect() }
    }
}
