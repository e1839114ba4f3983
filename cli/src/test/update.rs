//! `--update`: writes expectations into a test file, and leaves every other byte as it is.

use std::io::{self, Write};
use std::ops::Range;
use std::path::Path;

use kcel::{Diagnostic, Document};
use kcel_report::failure::{cannot_read, error};
use kcel_report::text::harmless;
use kcel_suite::Expectation;
use serde_json::{Value as Json, json};

use super::file;
use super::layout::{self, Node};

pub struct Change {
    /// The line on which the case's document starts, and its place among the cases there.
    pub line: usize,
    pub index: usize,
    pub name: String,
    pub expectation: Expectation,
}

pub fn rewrite(file: &str, changes: &[Change]) -> Result<(), Diagnostic> {
    let (before, encoding) =
        file::read(Path::new(file)).map_err(|cause| cannot_read(file, &cause))?;
    let after = edited(file, &before, changes).ok_or_else(|| {
        error(format!("cannot update {file} without changing more than its expectations"))
            .with_help(
                "an alias or a merge key may share one: give each case an `expect` of its own",
            )
    })?;
    file::overwrite(Path::new(file), &after, encoding)
        .map_err(|cause| error(format!("cannot write {file}: {cause}")))?;
    for Change { name, expectation, .. } in changes {
        let line = format!("{file}: recorded {} for \"{name}\"", outline(expectation));
        _ = writeln!(io::stderr(), "{}", harmless(&line));
    }
    Ok(())
}

fn outline(expectation: &Expectation) -> String {
    let Expectation::Exactly(lists) = expectation else { return "allowed".to_owned() };
    let objects = usize::from(lists.stored.is_some() || lists.stored_exactly.is_some());
    let counts = [
        (lists.errors.len(), "error"),
        (lists.warnings.len(), "warning"),
        (objects, "stored object"),
    ];
    let counts = counts.iter().filter(|(count, _)| *count > 0);
    let parts =
        counts.map(|(count, noun)| format!("{count} {noun}{}", if *count == 1 { "" } else { "s" }));
    parts.collect::<Vec<_>>().join(" and ")
}

/// The new text, if reading it gives the old documents with just these changes.
fn edited(file: &str, source: &str, changes: &[Change]) -> Option<String> {
    let read = |text: &str| -> Option<Vec<(usize, Json)>> {
        let parse = |one: Document| Some((one.line(), serde_json::from_str(one.json()).ok()?));
        Document::read(file, text.as_bytes()).map(|one| parse(one.ok()?)).collect()
    };
    let (mut wanted, mut roots) = (read(source)?, layout::documents(source).ok()?);
    roots.retain(|root| root.entry("cases").is_some());
    let mut edits = Vec::new();
    for Change { line, index, expectation, .. } in changes {
        let suites = wanted.iter_mut().filter(|(_, json)| json.get("cases").is_some());
        let (root, (_, json)) = roots.iter().zip(suites).find(|(_, (start, _))| start == line)?;
        let case = json.get_mut("cases")?.get_mut(index)?.as_object_mut()?;
        case.insert("expect".to_owned(), json!(expectation));

        let (key, list) = root.entry("cases")?;
        let case = list.children.get(*index)?;
        let column = |node: &Node| column(source, node.span.start);
        let indents_lists = column(case.children.first()?) > column(key) + 2;
        edits.push(edit(source, case, expectation, indents_lists)?);
    }
    edits.sort_by_key(|(span, _)| span.start);
    // A file that is named twice gives each change twice.
    edits.dedup();
    let (mut text, mut end) = (String::new(), 0);
    let newline = if source.contains("\r\n") { "\r\n" } else { "\n" };
    for (span, written) in edits {
        text.extend([source.get(end..span.start)?, &written.replace('\n', newline)]);
        end = span.end;
    }
    text.push_str(&source[end..]);
    let found = read(&text)?;
    found.iter().map(|(_, json)| json).eq(wanted.iter().map(|(_, json)| json)).then_some(text)
}

fn column(source: &str, offset: usize) -> usize {
    source[..offset].chars().rev().take_while(|&character| character != '\n').count()
}

fn end_of_line(source: &str, offset: usize) -> usize {
    source[offset..].find(['\r', '\n']).map_or(source.len(), |length| offset + length)
}

/// The bytes to replace, and what replaces them.
fn edit(
    source: &str,
    case: &Node,
    expectation: &Expectation,
    indents_lists: bool,
) -> Option<(Range<usize>, String)> {
    let first = case.children.first()?;
    let margin = format!("\n{}", " ".repeat(column(source, first.span.start)));
    let entry = case.entry("expect");
    let span = match entry {
        Some((key, value)) if value.span.is_empty() => {
            key.span.start..key.span.end + source[key.span.end..].find(':')? + 1
        }
        Some((key, value)) => key.span.start..value.span.end,
        None if case.is_flow => case.children.last().map(|last| last.span.end..last.span.end)?,
        None => end_of_line(source, case.span.end)..end_of_line(source, case.span.end),
    };
    let span = if case.is_flow { span } else { span.start..end_of_line(source, span.end) };
    let comments = comments(source, case, span.clone());

    if case.is_flow {
        // JSON, which a file of either format takes.
        let key = if source[first.span.start..].starts_with('"') { "\"expect\"" } else { "expect" };
        let comments: String =
            comments.iter().map(|comment| format!("{comment}{margin}")).collect();
        let comma = if entry.is_some() { "" } else { ", " };
        return Some((span, format!("{comma}{comments}{key}: {}", json!(expectation))));
    }
    let mut lines = expectation.lines(if indents_lists { "    " } else { "  " });
    let mut comments = comments.into_iter();
    lines[0].extend(comments.next().map(|comment| format!(" {comment}")));
    lines.splice(1..1, comments.map(|comment| format!("  {comment}")));
    Some((span, format!("{}{}", if entry.is_some() { "" } else { &margin }, lines.join(&margin))))
}

/// Those among the bytes that will be replaced.
fn comments<'s>(source: &'s str, case: &Node, span: Range<usize>) -> Vec<&'s str> {
    let (mut found, mut end) = (Vec::new(), 0);
    for (offset, _) in source[span.clone()].match_indices('#') {
        let start = span.start + offset;
        if start >= end && !case.is_text_at(start) {
            end = end_of_line(source, start);
            found.push(&source[start..end]);
        }
    }
    found
}

#[cfg(test)]
mod tests {
    use super::*;

    fn allow_first(cases: &str) -> Option<String> {
        let change =
            Change { line: 1, index: 0, name: String::new(), expectation: Expectation::Allowed };
        let text = edited("test.yaml", &format!("cases:{cases}"), &[change])?;
        Some(text["cases:".len()..].to_owned())
    }

    #[test]
    fn only_the_expectation_changes() {
        for (before, after) in [
            (
                "\n- a: 1 # one\n\n# next\n- a: 2",
                "\n- a: 1 # one\n  expect: allowed\n\n# next\n- a: 2",
            ),
            ("\n  - a: é", "\n  - a: é\n    expect: allowed"),
            ("\r\n- a:\r\n  - [1]\r\n", "\r\n- a:\r\n  - [1]\r\n  expect: allowed\r\n"),
            ("\n- a: |\n    text\n\n- b: 1\n", "\n- a: |\n    text\n  expect: allowed\n\n- b: 1\n"),
            ("\n- a:\n- b: 1\n", "\n- a:\n  expect: allowed\n- b: 1\n"),
            ("\n- expect: denied # why\n  a: 1\n", "\n- expect: allowed # why\n  a: 1\n"),
            ("\n- expect:\n  a: 1\n", "\n- expect: allowed\n  a: 1\n"),
            (
                "\n- expect: # one\n    errors:\n    # two\n    - a # three\n    - 'b # c'\n  a: 1\n",
                "\n- expect: allowed # one\n    # two\n    # three\n  a: 1\n",
            ),
            (" [{a: [1] }, {a: 2}]", " [{a: [1], expect: \"allowed\" }, {a: 2}]"),
            (" [{expect: {errors: []}, a: 1}]", " [{expect: \"allowed\", a: 1}]"),
            (" [{\"a\": \"b\"}]", " [{\"a\": \"b\", \"expect\": \"allowed\"}]"),
        ] {
            assert_eq!(allow_first(before).as_deref(), Some(after), "{before:?}");
        }
    }

    #[test]
    fn a_change_that_would_reach_another_case_is_refused() {
        assert_eq!(allow_first("\n- &base\n  expect: denied\n- <<: *base\n"), None);
        assert_eq!(allow_first("\n- expect: &shared denied\n- expect: *shared\n"), None);
    }
}
