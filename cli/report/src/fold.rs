//! Keeps text short when many documents have one fault: an unknown kind, or the same message.

use std::cmp::Reverse;
use std::collections::{HashMap, VecDeque};
use std::fmt::Write as _;
use std::hash::Hash;
use std::io::{self, Write};

use kcel::{Diagnostic, Location, Severity};

use super::text::{self, harmless};
use super::{mutations, with_flags};

/// An error or a warning that comes more often than this is shown with its source only once.
const SHORT_RUN: usize = 3;

/// How much text may wait to see whether a run stays short, in bytes.
const MOST_WAITING: usize = 256 << 10;

/// How many places a group names.
const PLACES: usize = 3;

/// Up to this many unknown kinds are shown with their source. More make a table.
const KINDS_IN_FULL: usize = 3;

/// That table has a row for each of so many kinds.
const ROWS: usize = 10;

/// With more, it has so many rows, and one for the rest.
const FIRST_ROWS: usize = 5;

/// So many groups of each sort are remembered. What fits none of them is shown where it stands.
const MOST_GROUPS: usize = 1000;

/// A diagnostic on its way to the text.
pub(super) struct Piece {
    pub diagnostic: Diagnostic,
    pub subject: String,
    /// If it says that the kind is not known: the kind, and its `apiVersion`.
    pub unknown: Option<[String; 2]>,
    /// If it stands for a mutation: what a repeat must have changed too.
    pub changes: Option<String>,
}

type Message = (Severity, String, Option<String>);

#[derive(Default)]
struct Group {
    /// Groups are told in the order in which they began.
    number: usize,
    count: usize,
    /// How many are shown if there are no more.
    most_shown: usize,
    places: Vec<String>,
}

#[derive(Default)]
pub(super) struct Folded {
    messages: HashMap<Message, Group>,
    kinds: HashMap<[String; 2], (Piece, Group)>,
    /// Text in its order, each part with the message that it repeats.
    waiting: VecDeque<(Vec<u8>, Option<Message>)>,
    waiting_bytes: usize,
}

impl Folded {
    /// Takes the next part of the text, and writes as much as is sure to be shown.
    pub fn add(
        &mut self,
        text: &[u8],
        piece: Option<Piece>,
        out: &mut impl Write,
    ) -> io::Result<()> {
        let mut repeats = None;
        if let Some(piece) = piece {
            let place = piece.diagnostic.location().cloned();
            if let Some(kind) = piece.unknown.clone() {
                if let Some((_, group)) = group_in(&mut self.kinds, kind, |group| (piece, group)) {
                    group.add(place.as_ref());
                    return Ok(());
                }
            } else {
                let message = (
                    piece.diagnostic.severity(),
                    text::shortened(piece.diagnostic.message()),
                    piece.changes,
                );
                let is_advice = message.0 == Severity::Advice && message.2.is_none();
                let begin =
                    |group| Group { most_shown: if is_advice { 1 } else { SHORT_RUN }, ..group };
                if let Some(group) = group_in(&mut self.messages, message.clone(), begin) {
                    group.add(place.as_ref());
                    repeats = Some(message).filter(|_| group.count > 1);
                }
            }
        }
        if !text.is_empty() {
            self.waiting.push_back((text.to_vec(), repeats));
            self.waiting_bytes += text.len();
        }
        self.write(MOST_WAITING, out)
    }

    /// Stops at a repeat whose run is still short, unless more than `patience` bytes are waiting.
    fn write(&mut self, patience: usize, out: &mut impl Write) -> io::Result<()> {
        while let Some((text, repeats)) = self.waiting.front() {
            match repeats.as_ref().and_then(|message| self.messages.get(message)) {
                Some(group) if group.count > group.most_shown => {}
                Some(_) if self.waiting_bytes <= patience => break,
                _ => out.write_all(text)?,
            }
            self.waiting_bytes -= text.len();
            self.waiting.pop_front();
        }
        Ok(())
    }

    /// Writes what has waited, and tells of what was left out.
    pub fn finish(mut self, colour: bool, out: &mut impl Write) -> io::Result<()> {
        self.write(0, out)?;
        let mut runs: Vec<_> =
            self.messages.iter().filter(|(_, one)| one.count > one.most_shown).collect();
        runs.sort_by_key(|(_, group)| group.number);
        for ((severity, message, changes), group) in &runs {
            let message = format!("{} times in all: {message}", group.count);
            let title = match changes {
                Some(_) => text::render(mutations::title(&message), colour),
                None => text::diagnostic(&Diagnostic::new(*severity, message), "", colour),
            };
            writeln!(out, "{title} (at {})", harmless(&group.places()))?;
        }
        if !runs.is_empty() {
            writeln!(out, "--verbose shows each\n")?;
        }
        let mut kinds: Vec<_> = self.kinds.into_iter().collect();
        kinds.sort_by_key(|(_, (_, group))| (Reverse(group.count), group.number));
        if kinds.len() > KINDS_IN_FULL {
            return writeln!(out, "{}\n", table(&kinds, colour));
        }
        kinds.into_iter().try_for_each(|(_, (first, group))| {
            let count = format!("{} documents are of this kind: {}", group.count, group.places());
            let notes = (group.count > 1).then_some(count);
            let diagnostic = notes.into_iter().fold(first.diagnostic, Diagnostic::with_note);
            out.write_all(text::block(&diagnostic, &first.subject, colour).as_bytes())
        })
    }
}

/// The one for a key, which is begun if there is room.
fn group_in<Key: Eq + Hash, Value>(
    groups: &mut HashMap<Key, Value>,
    key: Key,
    begin: impl FnOnce(Group) -> Value,
) -> Option<&mut Value> {
    let number = groups.len();
    (number < MOST_GROUPS || groups.contains_key(&key))
        .then(|| groups.entry(key).or_insert_with(|| begin(Group { number, ..Group::default() })))
}

impl Group {
    fn add(&mut self, place: Option<&Location>) {
        self.count += 1;
        let place = place.filter(|_| self.places.len() < PLACES);
        let in_file = |place: &Location| format!("{}:{}", place.file(), place.line());
        self.places.extend(
            place.map(|place| place.template().map_or_else(|| in_file(place), text::shortened)),
        );
    }

    fn places(&self) -> String {
        let rest = if self.count > self.places.len() { ", ..." } else { "" };
        format!("{}{rest}", self.places.join(", ")).replace('\n', " ")
    }
}

/// A kind with a hint of its own is most likely a mistake, so it always has a row, and comes first.
fn table(kinds: &[([String; 2], (Piece, Group))], colour: bool) -> String {
    let hints = |piece: &Piece| [piece.diagnostic.notes(), piece.diagnostic.help()].concat();
    let mut counts = HashMap::new();
    kinds.iter().for_each(|(_, (first, _))| *counts.entry(hints(first)).or_insert(0) += 1);
    let commonest = counts.into_iter().map(|(hints, count)| (count, hints)).max();
    let common =
        commonest.filter(|(count, _)| *count > 1).map(|(_, hints)| hints).unwrap_or_default();
    let (plain, hinted): (Vec<_>, Vec<_>) =
        kinds.iter().partition(|(_, (first, _))| hints(first) == common);
    let rows = if kinds.len() <= ROWS { ROWS } else { FIRST_ROWS };
    let (frequent, rare) = plain.split_at(plain.len().min(rows.saturating_sub(hinted.len())));

    let documents: usize = kinds.iter().map(|(_, (_, group))| group.count).sum();
    let severity = kinds.iter().map(|(_, (first, _))| first.diagnostic.severity()).max();
    let title = format!("no matches for {} kinds, in {documents} documents", kinds.len());
    let title = Diagnostic::new(severity.unwrap_or(Severity::Error), title);

    let word = |text: &str| text::shortened(text).replace('\n', " ");
    let mut rows = String::new();
    for ([kind, version], (first, group)) in hinted.iter().chain(frequent) {
        let (count, places) = (group.count, group.places());
        _ = write!(rows, "\n{count:>6} {} in {}: {places}", word(kind), word(version));
        for hint in hints(first).iter().filter(|hint| !common.contains(hint)) {
            _ = write!(rows, " ({})", word(&with_flags(hint)));
        }
    }
    if !rare.is_empty() {
        let counts =
            rare.iter().map(|([kind, _], (_, group))| format!("{} {}", group.count, word(kind)));
        _ = write!(rows, "\n   and {}", counts.collect::<Vec<_>>().join(", "));
    }
    for help in common.iter().map(|help| with_flags(help)) {
        _ = write!(rows, "\n  help: {help}");
    }
    rows += "\n  help: --skip-kind passes over some kinds, and --verbose shows each document";
    text::diagnostic(&title, "", colour) + &harmless(&rows)
}
