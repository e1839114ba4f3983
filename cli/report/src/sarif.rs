//! `--output=sarif`: a SARIF 2.1.0 log of one run, written as its results come.

use std::collections::BTreeSet;
use std::fmt::Write;
use std::path::{MAIN_SEPARATOR, Path};

use kcel::{Diagnostic, Location, Severity};
use serde_json::{Value, json};

use super::escape::harmless_json;
use super::{Entry, code, plain_lines};

const SCHEMA: &str =
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";

pub(super) fn opening() -> String {
    format!(
        r#"{{"$schema":"{SCHEMA}","version":"2.1.0","runs":[{{"columnKind":"unicodeCodePoints","results":["#
    )
}

/// Each result is on a line of its own, after a comma. Its code is added to `codes`.
pub(super) fn results(entry: &Entry<'_>, codes: &mut BTreeSet<String>) -> String {
    codes.extend(entry.diagnostics.iter().map(|one| code(one).to_owned()));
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
        format!(",\n{}", harmless_json(&result.to_string()))
    };
    entry.diagnostics.iter().map(result).collect()
}

/// The tool comes last, since its rules are those that the results have named.
pub(super) fn closing(problems: &[Diagnostic], codes: &BTreeSet<String>) -> String {
    let notifications: Vec<Value> = problems.iter().map(|problem| finding(problem, "")).collect();
    let invocation = json!({"executionSuccessful": problems.is_empty(), "toolExecutionNotifications": notifications});
    let rules: Vec<Value> = codes.iter().map(|code| rule(code)).collect();
    let tool = json!({"driver": {"name": "kcel", "semanticVersion": env!("CARGO_PKG_VERSION"), "rules": rules}});
    harmless_json(&format!("\n],\"tool\":{tool},\"invocations\":[{invocation}]}}]}}\n"))
        .into_owned()
}

/// With the members that GitHub requires.
fn rule(code: &str) -> Value {
    let summary = match code {
        "FieldValueInvalid" => "A value is not valid",
        "FieldValueTypeInvalid" => "A value has the wrong type or format",
        "FieldValueRequired" => "A required field is missing",
        "FieldValueForbidden" => "A field may not be set",
        "FieldValueDuplicate" => "A value is repeated",
        "FieldValueNotSupported" => "A value is not among those supported",
        "FieldValueNotFound" => "A value refers to something that does not exist",
        "FieldValueTooLong" => "A value is too long",
        "FieldValueTooShort" => "A string is too short",
        "FieldValueTooFew" => "A list or map has too few items",
        "FieldValueTooMany" => "A list or map has too many items",
        "InternalError" => "A check could not be made",
        "BadRequest" => "A document cannot be read, or has an unknown field",
        "NotFound" => "A kind, version or object is not known",
        "TestFailed" => "A test case does not get the answer that it expects",
        "Uncovered" => "No test case makes a rule fail",
        "Error" => "A document is refused",
        "Warning" => "The API server would warn",
        "Advice" => "Something looks wrong that the API server would not mention",
        // The codes of advice are words already.
        _ => &format!("Lint: {}", code.replace('-', " ")),
    };
    json!({
        "id": code,
        "shortDescription": {"text": summary},
        "fullDescription": {"text": format!("{summary}.")},
        "help": {"text": format!("{summary}. The result's message names the cause, and any way to mend it.")},
    })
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
