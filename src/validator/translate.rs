//! Turns the schema crate's verdict into the public one.

use std::sync::Arc;

use kcel_openapi::Schema;
use kcel_status::{Path, Reason, RuleSite, Segment, Shown};

use super::Validator;
use crate::diagnostic::Severity;
use crate::expression::Explanation;
use crate::telling::{Mark, RuleSource, Telling};
use crate::verdict::{Cause, Note, Status, Verdict};

/// A value longer than this is left out of a message for people, who see it marked in the source.
const LONGEST_VALUE: usize = 120;

/// How the server's error for rules that did not run begins.
const RULES_SKIPPED: &str = "some validation rules were not checked";

/// How many unknown fields of one cause get a search for a near name.
const MOST_SUGGESTIONS: usize = 10;

/// The schema that gave a verdict, if one did.
type Judge<'a> = Option<&'a kcel_rules::Validator>;

impl Validator {
    #[inline]
    pub(crate) fn translate(&self, verdict: kcel_status::Verdict, judge: Judge<'_>) -> Verdict {
        let note = |severity, note: &kcel_status::Note| {
            let mark = mark(&note.text, &note.path);
            let rule = self.rule_source(note.rule.as_ref());
            let help = suggestions(&note.text, [&note.path].into_iter(), judge);
            let authored = note.rule.as_ref().and_then(|site| site.authored.clone());
            Note {
                severity,
                telling: Telling { rule, authored, help, ..Telling::new(&note.text, mark) },
            }
        };
        Verdict {
            status: verdict.status().map(Status::of),
            causes: verdict.causes.iter().map(|cause| self.translate_cause(cause, judge)).collect(),
            warnings: verdict.warnings.iter().map(|one| note(Severity::Warning, one)).collect(),
            advice: verdict.advice.iter().map(|one| note(Severity::Advice, one)).collect(),
            stored: verdict.stored.as_ref().map(kcel_status::marshal),
            cost: verdict.cost,
            runs: verdict.runs.iter().filter_map(|run| self.schema_run(run, judge?)).collect(),
            is_interrupted: verdict.interrupted,
            ..Verdict::allowed()
        }
    }

    fn translate_cause(&self, cause: &kcel_status::Cause, judge: Judge<'_>) -> Cause {
        let message = cause.message();
        let paths = [&cause.path].into_iter().chain(&cause.also);
        let telling = Telling {
            text: for_people(cause, &message),
            help: suggestions(&cause.detail, paths.clone(), judge),
            marks: paths.map(|path| mark(&cause.detail, path)).collect(),
            rule: self.rule_source(cause.rule.as_ref()),
            authored: cause.rule.as_ref().and_then(|site| site.authored.clone()),
            notes: cause
                .difference
                .iter()
                .map(|at| format!("the first difference is at {at}"))
                .collect(),
            is_aside: cause.detail.starts_with(RULES_SKIPPED),
            wants_string: cause.rule.is_none() && cause.detail.contains("of type string"),
            ..Telling::default()
        };
        Cause { reason: cause.reason.as_str(), field: cause.field.clone(), message, telling }
    }

    fn rule_source(&self, site: Option<&RuleSite>) -> Option<RuleSource> {
        let rule = &site?.rule;
        Some(RuleSource {
            text: rule.text.clone(),
            document: self.sources.get(rule.source).cloned(),
            path: rule.location.to_string(),
            explanation: site?.trace.as_deref().map(Explanation::of).map(Arc::new),
        })
    }
}

/// What is said about a field's name marks its key.
fn mark(text: &str, path: &Path) -> Mark {
    if text.contains("unknown field") || text.contains("duplicate field") {
        Mark::Key(path.to_string())
    } else {
        Mark::Value(path.to_string())
    }
}

/// For each unknown field, the one that was probably meant.
fn suggestions<'a>(
    text: &str,
    paths: impl Iterator<Item = &'a Path>,
    judge: Judge<'_>,
) -> Vec<String> {
    match judge.and_then(|judge| judge.version().schema.as_ref()) {
        Some(root) if text.contains("unknown field") => {
            paths.take(MOST_SUGGESTIONS).filter_map(|path| suggestion(root, path)).collect()
        }
        _ => Vec::new(),
    }
}

/// A field with a near name, or one of this name that is indented a level more or less.
fn suggestion(root: &Schema, path: &Path) -> Option<String> {
    let [parents @ .., Segment::Field(name) | Segment::Key(name)] = path.segments() else {
        return None;
    };
    let (mut outer, mut schema) = (None, root);
    for segment in parents {
        schema = match segment {
            Segment::Index(_) => schema.items.as_deref()?,
            Segment::Field(name) | Segment::Key(name) => {
                outer = Some((schema, name));
                schema.property(name).or(schema.additional_schema())?
            }
        };
    }
    let has_it = |schema: &Schema| schema.properties.contains_key(name);
    if has_it(schema) {
        None
    } else if let Some(near) =
        kcel_checker::nearest(name, schema.properties.keys().map(String::as_str))
    {
        Some(format!("for `{name}`, did you mean `{near}`?"))
    } else if let Some((_, parent)) = outer.filter(|(outer, _)| has_it(outer)) {
        Some(format!("there is a `{name}` beside `{parent}`: check the indentation"))
    } else {
        let (inner, _) = schema.properties.iter().find(|(_, inner)| has_it(inner))?;
        Some(format!("there is a `{name}` under `{inner}`: check the indentation"))
    }
}

/// The server's words, less its dumps, its preamble to a decoding error, its repeat of the path,
/// and the schema type that it shows for a failed rule.
fn for_people(cause: &kcel_status::Cause, message: &str) -> String {
    let is_dump = matches!(cause.value, Shown::Verbatim(_))
        || message.len().saturating_sub(cause.detail.len()) > LONGEST_VALUE;
    let is_own_message = cause.rule.is_some() || cause.field == "<nil>";
    let text = if is_own_message && cause.reason == Reason::Invalid && !cause.detail.is_empty() {
        cause.detail.clone()
    } else if let Some((_, fields)) =
        message.split_once("strict decoding error: ").filter(|_| cause.reason == Reason::BadRequest)
    {
        one_line(fields)
    } else if is_dump {
        kcel_status::Cause { value: Shown::Nothing, ..cause.clone() }.message()
    } else {
        message.to_owned()
    };
    let text = text.replacen(&format!(": {} in body ", cause.path.dotted()), ": ", 1);
    match cause.field.as_str() {
        "" | "<nil>" => text,
        field => format!("{}: {text}", one_line(field)),
    }
}

/// A message may have several lines, but a key in it must not seem to start one.
fn one_line(keys: &str) -> String {
    keys.replace('\n', "\\n")
}
