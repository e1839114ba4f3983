//! Keeps the values of Secrets out of verdicts and explanations.

use std::sync::Arc;

use kcel_document::secret::{self, is_secret_field};

use crate::expression::Explanation;
use crate::telling::{Mark, Telling};
use crate::verdict::Verdict;

/// The values of some Secrets, to be kept out of what is shown.
///
/// A [`Verdict`] and a [`Diagnostic`](crate::Diagnostic) come without them. This is for a program
/// that shows what its own expressions make of a Secret.
///
/// ```
/// let json = r#"{"kind": "Secret", "stringData": {"password": "hunter2"}}"#;
/// let secrets = kcel::Secrets::of([json]);
/// assert_eq!(secrets.conceal(r#"{"password": "hunter2"}"#), r#"{"password": "<hidden>"}"#);
/// assert_eq!(secrets.conceal_error("no such key: hunter2"), "no such key: <hidden>");
///
/// let program = kcel::Environment::default().compile("'hunter' + '2' == ''")?;
/// let explanation = secrets.conceal_explanation(program.explain(&mut program.bindings())?);
/// assert_eq!(explanation.causes()[0].value(), Ok(r#""<hidden>""#));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Secrets(secret::Secrets);

impl Secrets {
    /// Those of every Secret in these JSON texts, however deep it lies.
    pub fn of<'a>(objects: impl IntoIterator<Item = &'a str>) -> Self {
        Self(secret::Secrets::of(objects))
    }

    /// A value as CEL or JSON, without the strings and numbers that show a part of a secret one.
    pub fn conceal(&self, value: &str) -> String {
        self.0.conceal(value)
    }

    /// The same for the message of an evaluation's error, which may hold a value with no quotes.
    pub fn conceal_error(&self, message: &str) -> String {
        self.0.conceal_error(message, "")
    }

    /// The same for every value and error in an explanation.
    #[must_use]
    pub fn conceal_explanation(&self, mut explanation: Explanation) -> Explanation {
        explanation.conceal(self);
        explanation
    }

    /// `is_subject` says that the verdict is on a Secret, whose fields the server's errors may quote.
    pub(crate) fn conceal_verdict(&self, verdict: &mut Verdict, is_subject: bool) {
        if self.0.is_empty() {
            return;
        }
        for cause in &mut verdict.causes {
            cause.message = self.message(&cause.message, &cause.telling, is_subject);
        }
        let notes = verdict.warnings.iter_mut().chain(&mut verdict.advice);
        let causes = verdict.causes.iter_mut().map(|cause| &mut cause.telling);
        for telling in causes.chain(notes.map(|note| &mut note.telling)) {
            telling.text = self.message(&telling.text, telling, is_subject);
            if let Some(shared) = telling.rule.as_mut().and_then(|rule| rule.explanation.as_mut()) {
                Arc::make_mut(shared).conceal(self);
            }
        }
        for (key, record) in &mut verdict.audit_annotations {
            if key == kcel_admission::FAILURE_ANNOTATION {
                *record = self.conceal(record);
            }
        }
    }

    fn message(&self, text: &str, telling: &Telling, is_subject: bool) -> String {
        let is_at_secret = |mark: &Mark| matches!(mark, Mark::Value(path) if is_secret_field(path));
        match (&telling.authored, &telling.rule) {
            (Some(authored), _) => match text.strip_suffix(&**authored) {
                Some(before) => self.conceal(before) + authored,
                None => self.conceal(text),
            },
            (None, Some(rule)) => self.0.conceal_error(text, rule.text.trim()),
            (None, None) if is_subject && telling.marks.iter().any(is_at_secret) => {
                self.conceal(text)
            }
            (None, None) => text.to_owned(),
        }
    }
}
