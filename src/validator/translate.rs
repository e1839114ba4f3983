//! Turns the schema crate's verdict into the public one.

use kcel_schema::{Path, Reason, RuleInfo, RuleSite, Shown};

use super::Validator;
use crate::diagnostic::Severity;
use crate::telling::{Mark, RuleSource, Telling};
use crate::verdict::{Cause, Note, Status, Verdict};

/// A value longer than this is left out of a message for people, who see it marked in the source.
const LONGEST_VALUE: usize = 120;

/// How the server's error for rules that did not run begins.
const RULES_SKIPPED: &str = "some validation rules were not checked";

impl Validator {
    /// `rules` are those that the verdict's rule ids refer to.
    #[inline]
    pub(crate) fn translate(&self, verdict: kcel_schema::Verdict, rules: &[RuleInfo]) -> Verdict {
        let note = |severity, note: &kcel_schema::Note| {
            let mark = mark(&note.text, &note.path);
            let rule = self.rule_source(note.rule.as_ref(), rules);
            Note { severity, telling: Telling { rule, ..Telling::new(&note.text, mark) } }
        };
        Verdict {
            status: verdict.status().map(Status::of),
            causes: verdict.causes.iter().map(|cause| self.translate_cause(cause, rules)).collect(),
            warnings: verdict.warnings.iter().map(|one| note(Severity::Warning, one)).collect(),
            advice: verdict.advice.iter().map(|one| note(Severity::Advice, one)).collect(),
            stored: verdict.stored.as_ref().map(kcel_schema::marshal),
            cost: verdict.cost,
            is_interrupted: verdict.interrupted,
            admitted: verdict.admitted.map(Box::new),
            ..Verdict::default()
        }
    }

    fn translate_cause(&self, cause: &kcel_schema::Cause, rules: &[RuleInfo]) -> Cause {
        let message = cause.message();
        let paths = [&cause.path].into_iter().chain(&cause.also);
        let telling = Telling {
            text: for_people(cause, &message),
            marks: paths.map(|path| mark(&cause.detail, path)).collect(),
            rule: self.rule_source(cause.rule.as_ref(), rules),
            is_aside: cause.detail.starts_with(RULES_SKIPPED),
            wants_string: cause.rule.is_none() && cause.detail.contains("of type string"),
            ..Telling::default()
        };
        Cause { reason: cause.reason.as_str(), field: cause.field.clone(), message, telling }
    }

    fn rule_source(&self, site: Option<&RuleSite>, rules: &[RuleInfo]) -> Option<RuleSource> {
        let rule = &rules.get(site?.rule.0)?.rule;
        Some(RuleSource {
            text: rule.rule.clone(),
            document: self.sources.get(rule.source).cloned(),
            path: rule.location.field("rule").to_string(),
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

/// The server's words, less its dumps, its repeat of the path, and the schema type that it shows for a failed rule.
fn for_people(cause: &kcel_schema::Cause, message: &str) -> String {
    let is_dump = matches!(cause.value, Shown::Verbatim(_))
        || message.len().saturating_sub(cause.detail.len()) > LONGEST_VALUE;
    let is_own_message = cause.rule.is_some() || cause.field == "<nil>";
    let text = if is_own_message && cause.reason == Reason::Invalid && !cause.detail.is_empty() {
        cause.detail.clone()
    } else if is_dump {
        kcel_schema::Cause { value: Shown::Nothing, ..cause.clone() }.message()
    } else {
        message.to_owned()
    };
    let text = text.replacen(&format!(": {} in body ", cause.path.dotted()), ": ", 1);
    match cause.field.as_str() {
        "" | "<nil>" => text,
        field => format!("{field}: {text}"),
    }
}
