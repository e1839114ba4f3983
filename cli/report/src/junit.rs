//! `--output=junit`: one test case for each document, in the XML that CI servers read.

use kcel::{Diagnostic, Severity};

use super::text::{self, harmless};
use super::{Entry, Outcome, Style, Tally, code};

pub(super) const CLOSING: &str = "  </testsuite>\n</testsuites>\n";

pub(super) fn opening(command: &str, tally: Tally, problems: usize) -> String {
    let tests = tally.total() + problems;
    let failures = tally.failed + tally.advised;
    let errors = tally.unreadable + problems;
    let counts =
        format!(r#"name="kcel {command}" tests="{tests}" failures="{failures}" errors="{errors}""#);
    format!(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites {counts}>\n  <testsuite {counts} skipped=\"{}\">\n",
        tally.skipped
    )
}

pub(super) fn case(entry: &Entry<'_>, style: Style) -> String {
    let shown = escape(text::entry(entry, false).trim_end());
    let first = |severity| entry.diagnostics.iter().find(|one| one.severity() == severity);
    let body = match (entry.outcome, entry.diagnostics.iter().find(|one| style.denies(one))) {
        (Outcome::Failed, _) => fault("failure", first(Severity::Error), &shown),
        (Outcome::Unreadable, _) => fault("error", first(Severity::Error), &shown),
        (Outcome::Skipped, _) => "<skipped/>".to_owned(),
        (Outcome::Passed, advice @ Some(_)) => fault("failure", advice, &shown),
        (Outcome::Passed, None) if shown.is_empty() => String::new(),
        (Outcome::Passed, None) => format!("<system-out>{shown}</system-out>"),
    };
    let name = match entry.subject {
        "" => format!("line {}", entry.line),
        subject => format!("{subject} (line {})", entry.line),
    };
    testcase(entry.file, &name, &body)
}

/// Something that kept a part of the run from happening.
pub(super) fn problem(problem: &Diagnostic) -> String {
    let shown = escape(&text::diagnostic(problem, "", false));
    testcase("kcel", &problem.to_string(), &fault("error", Some(problem), &shown))
}

pub(super) fn conclusion(text: &str, outcome: Outcome) -> String {
    let element = if outcome == Outcome::Failed { "failure" } else { "system-out" };
    testcase("kcel", "coverage", &fault(element, None, &escape(text.trim_end())))
}

fn testcase(class: &str, name: &str, body: &str) -> String {
    let (class, name) = (escape(class), escape(name));
    format!("    <testcase classname=\"{class}\" name=\"{name}\">{body}</testcase>\n")
}

fn fault(element: &str, cause: Option<&Diagnostic>, shown: &str) -> String {
    let attributes = cause
        .map(|cause| format!(r#" type="{}" message="{}""#, code(cause), escape(cause.message())));
    format!("<{element}{}>{shown}</{element}>", attributes.unwrap_or_default())
}

/// XML has no form at all for most control characters, nor for U+FFFE and U+FFFF.
fn escape(text: &str) -> String {
    let text = harmless(text).replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}");
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}
