//! What Tab offers.

use std::collections::BTreeSet;

use kcel::{CompletionKind, TokenKind};
use kcel_ide::{Candidate, Cursor};
use kcel_report::text::harmless;
use rustyline::completion::{FilenameCompleter, Pair};
use serde_json::Value as Json;

use super::commands::{self, COMMANDS, Takes};
use super::field_path::is_plain;
use super::inspect::fields_at;
use super::session::{Session, subjects, written_at};

/// Where the candidates start in `typed`, which is the entry up to the cursor, and what they are.
pub fn candidates(session: &Session, typed: &str) -> (usize, Vec<Pair>) {
    if let Some((name, "")) = commands::split(typed)
        && typed.ends_with(name)
        && !typed.ends_with(' ')
    {
        let fitting = COMMANDS.iter().filter(|command| command.name.starts_with(name));
        let pairs = fitting.map(|command| Pair {
            display: format!(":{} {}", command.name, command.usage),
            replacement: format!(
                "{}{}",
                command.name,
                if command.usage.is_empty() { "" } else { " " }
            ),
        });
        return (typed.len() - name.len(), pairs.collect());
    }
    if let Some(source) = commands::expression_in(typed) {
        let (start, pairs) = in_expression(session, source);
        return (typed.len() - source.len() + start, pairs);
    }
    let (name, argument) = commands::split(typed).unwrap_or_default();
    let words: BTreeSet<String> = match commands::find(name).map(|command| command.takes) {
        Some(Takes::Files) => {
            return FilenameCompleter::new().complete_path(typed, typed.len()).unwrap_or_default();
        }
        Some(Takes::Field) => {
            let (start, pairs) = in_field(session, argument);
            return (typed.len() - argument.len() + start, pairs);
        }
        Some(Takes::Subject) => subjects(&session.files).iter().map(|one| one.label()).collect(),
        Some(Takes::Function) => {
            session.environment.functions().map(|one| one.name().to_owned()).collect()
        }
        Some(Takes::Word(words)) => words.iter().map(|&word| word.to_owned()).collect(),
        _ => BTreeSet::new(),
    };
    let fitting = words.iter().filter(|word| word.starts_with(argument));
    (typed.len() - argument.len(), fitting.map(|word| pair(word, word)).collect())
}

fn pair(replacement: &str, display: &str) -> Pair {
    Pair {
        display: harmless(display).into_owned(),
        replacement: harmless(replacement).into_owned(),
    }
}

fn in_expression(session: &Session, source: &str) -> (usize, Vec<Pair>) {
    let found = Cursor::in_expression(source, source.len(), session.environment.clone()).complete();
    let (before, started) = source.split_at(found.span.start);
    let is_field = |one: &Candidate| one.kind == CompletionKind::Field;
    let mut pairs = match found.candidates.iter().any(is_field) {
        true => Vec::new(),
        false => keys(session, before, started).unwrap_or_default(),
    };
    // Until a letter is typed, data is not buried under every function that a `dyn` could have.
    let is_data = |kind| matches!(kind, CompletionKind::Field | CompletionKind::Variable);
    let has_data = !pairs.is_empty() || found.candidates.iter().any(|one| is_data(one.kind));
    for Candidate { name, kind, detail, .. } in &found.candidates {
        pairs.push(match kind {
            _ if is_data(*kind) => pair(name, &format!("{name}: {detail}")),
            _ if has_data && started.is_empty() => continue,
            CompletionKind::Function => pair(&format!("{name}("), &format!("{name}()")),
            CompletionKind::Namespace => pair(&format!("{name}."), &format!("{name}.")),
            _ => pair(name, name),
        });
    }
    (found.span.start, pairs)
}

/// The keys of the map before the dot, which no type gives. Only a plain path is evaluated for it.
fn keys(session: &Session, before: &str, started: &str) -> Option<Vec<Pair>> {
    let before = before.trim_end_matches('?').strip_suffix('.')?;
    let is_outside = |c: char| !c.is_ascii_alphanumeric() && !"_.[]".contains(c);
    let program = session.environment.compile(before.rsplit(is_outside).next()?).ok()?;
    let mut bindings = session.bindings.borrow_mut();
    let entries = program.evaluate(&mut bindings).ok()?.value().as_map()?;
    let pairs = entries.filter_map(|(key, value)| {
        let key = key.as_str().filter(|key| key.starts_with(started))?;
        let is_name = kcel::tokens(key).eq([(TokenKind::Name, 0..key.len())]);
        is_name.then(|| pair(key, &format!("{key}: {}", value.type_name())))
    });
    Some(pairs.collect())
}

fn in_field(session: &Session, way: &str) -> (usize, Vec<Pair>) {
    let start = way.rfind(['.', '/', '[', ']']).map_or(0, |separator| separator + 1);
    let (before, started) = way.split_at(start);
    let here = &session.settings.place;
    if let Some(list) = before.strip_suffix('[') {
        let inside = match session.object().and_then(|one| written_at(one, &here.follow(list))) {
            Some(Json::Array(items)) => (0..items.len()).map(|index| index.to_string()).collect(),
            Some(Json::Object(map)) => map.into_iter().map(|(key, _)| key).collect(),
            _ => vec!["0".to_owned()],
        };
        let fitting = inside.iter().filter(|one| one.starts_with(started));
        return (start, fitting.map(|one| pair(&format!("{one}]"), &format!("[{one}]"))).collect());
    }
    let dot = if before.ends_with(']') { "." } else { "" };
    let fields = fields_at(session, &here.follow(before)).into_iter();
    let fitting = fields.filter(|(name, _)| name.starts_with(started) && is_plain(name));
    let pairs =
        fitting.map(|(name, found)| pair(&format!("{dot}{name}"), &format!("{name}: {found}")));
    (start, pairs.collect())
}
