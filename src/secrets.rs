//! Keeps the values of Secrets out of verdicts and explanations.

use kcel_document::secret;

use crate::expression::Explanation;

/// The values of some Secrets, to be kept out of what is shown.
///
/// A [`Verdict`](crate::Verdict) and a [`Diagnostic`](crate::Diagnostic) come without them. This is for a program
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
pub struct Secrets(pub(crate) secret::Secrets);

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
        kcel_pipeline::conceal_trace(&self.0, &mut explanation.0);
        explanation
    }
}
