//! `--output=sarif`: a SARIF 2.1.0 log of one run, written as its results come.

use std::fmt::Write;
use std::path::{MAIN_SEPARATOR, Path};

use kcel::{Diagnostic, Location, Severity};
use serde_json::{Value, json};

use super::{Entry, code, plain_lines};

const SCHEMA: &str =
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";

pub(super) fn opening() -> String {
    let tool = json!({"driver": {"name": "kcel", "semanticVersion": env!("CARGO_PKG_VERSION")}});
    format!(
        r#"{{"$schema":"{SCHEMA}","version":"2.1.0","runs":[{{"tool":{tool},"columnKind":"unicodeCodePoints","results":["#
    )
}

/// Each result is on a line of its own, after a comma.
pub(super) fn results(entry: &Entry<'_>) -> String {
    let result = |diagnostic: &Diagnostic| {
        let mut result = finding(diagnostic, entry.subject);
        result["ruleId"] = code(diagnostic).into();
        let others = diagnostic.locations().iter().skip(1).chain(diagnostic.rule_location());
        let related: Vec<Value> = others
            .enumerate()
            .map(|(id, other)| json!({"id": id, "physicalLocation": physical(other)}))
            .collect();
        if !related.is_empty() {
            result["relatedLocations"] = related.into();
        }
        format!(",\n{result}")
    };
    entry.diagnostics.iter().map(result).collect()
}

pub(super) fn closing(problems: &[Diagnostic]) -> String {
    let notifications: Vec<Value> = problems.iter().map(|problem| finding(problem, "")).collect();
    let invocation = json!({"executionSuccessful": problems.is_empty(), "toolExecutionNotifications": notifications});
    format!("\n],\"invocations\":[{invocation}]}}]}}\n")
}

/// What a result and a notification share.
fn finding(diagnostic: &Diagnostic, subject: &str) -> Value {
    let level = match diagnostic.severity() {
        Severity::Warning => "warning",
        Severity::Advice => "note",
        _ => "error",
    };
    let separator = if subject.is_empty() { "" } else { ": " };
    let text = literal(&format!("{subject}{separator}{}", plain_lines(diagnostic)));
    let main =
        diagnostic.location().map(|location| json!({"physicalLocation": physical(location)}));
    json!({"level": level, "message": {"text": text}, "locations": main.as_slice()})
}

/// The message string that a viewer shows as `text`.
///
/// Braces are doubled, as they mark placeholders (section 3.11.5). Brackets and backslashes get a
/// backslash (3.11.6), but only in a text that could be misread, since many viewers show it.
fn literal(text: &str) -> String {
    let is_ambiguous = ["](", r"\[", r"\]", r"\\"].iter().any(|syntax| text.contains(syntax));
    let mut escaped = String::with_capacity(text.len());
    for character in text.chars() {
        match character {
            '{' | '}' => escaped.push(character),
            '[' | ']' | '\\' if is_ambiguous => escaped.push('\\'),
            _ => {}
        }
        escaped.push(character);
    }
    escaped
}

fn physical(location: &Location) -> Value {
    json!({
        "artifactLocation": {"uri": uri(location.file())},
        "region": {
            "startLine": location.line(),
            "startColumn": location.column(),
            "endLine": location.end_line(),
            "endColumn": location.end_column(),
        },
    })
}

/// A relative path stays relative, which is what code scanning matches with a repository's files.
fn uri(file: &str) -> String {
    let path = file.replace(MAIN_SEPARATOR, "/");
    let mut uri = String::from(match (Path::new(file).is_absolute(), path.starts_with('/')) {
        (false, _) => "",
        (true, true) => "file://",
        (true, false) => "file:///",
    });
    for byte in path.trim_start_matches("./").bytes() {
        match byte.is_ascii_alphanumeric() || b"/-._~".contains(&byte) {
            true => uri.push(char::from(byte)),
            false => _ = write!(uri, "%{byte:02X}"),
        }
    }
    uri
}
