use std::ops::Range;
use std::sync::Arc;

use kcel_runtime::{Context, Step};

use super::literal::brief;

/// A sub-expression, its value, and the sub-expressions that decided it.
///
/// Of `a && b` that is false, only the false side is a cause; of an `all` that is false, only the
/// element on which it failed.
///
/// ```
/// let program = kcel::Environment::default().compile("[80, 0, 443].all(port, port > 0)")?;
/// let explanation = program.explain(&mut program.bindings())?;
/// assert_eq!(explanation.value(), Ok("false"));
///
/// let failure = &explanation.causes()[0];
/// assert_eq!((failure.text(), failure.element_index()), ("port > 0", Some(1)));
/// assert_eq!(failure.element_variables().collect::<Vec<_>>(), [("port", "0")]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Explanation {
    source: Arc<str>,
    span: Range<usize>,
    value: Result<String, String>,
    element: Option<(usize, Vec<(String, String)>)>,
    causes: Vec<Explanation>,
}

impl Explanation {
    /// Runs a program that was planned as traced.
    pub(crate) fn trace<'a>(
        program: &'a kcel_runtime::Program,
        source: &str,
        cx: &mut Context<'a>,
        variables: &[kcel_value::Value<'a>],
    ) -> Self {
        let (outcome, step) = program.trace(cx, variables);
        let value = outcome.unwrap_or_else(|_| kcel_value::Value::invalid(cx.failure().message));
        let causes = step.map(|step| step.causes).unwrap_or_default();
        Self::of(&Step { span: 0..source.len(), value, element: None, causes }, &source.into())
    }

    pub(crate) fn of(step: &Step<'_>, source: &Arc<str>) -> Self {
        let variable = |&(name, value): &(&str, _)| (name.to_owned(), brief(value));
        Self {
            source: source.clone(),
            span: step.span.clone(),
            value: step
                .value
                .as_invalid()
                .map_or_else(|| Ok(brief(step.value)), |message| Err(message.to_owned())),
            element: step
                .element
                .as_ref()
                .map(|element| (element.index, element.variables.iter().map(variable).collect())),
            causes: step.causes.iter().map(|cause| Self::of(cause, source)).collect(),
        }
    }

    /// The whole expression.
    pub fn source(&self) -> &str {
        &self.source
    }

    /// The bytes of this sub-expression in [`source`](Self::source).
    pub fn span(&self) -> Range<usize> {
        self.span.clone()
    }

    /// The text of this sub-expression.
    pub fn text(&self) -> &str {
        self.source.get(self.span()).unwrap_or_default()
    }

    /// Its value as CEL, cut to about a line; or the message of its error.
    pub fn value(&self) -> Result<&str, &str> {
        self.value.as_deref().map_err(String::as_str)
    }

    /// For the body of a macro: which element it had this value for, counted from zero.
    pub fn element_index(&self) -> Option<usize> {
        self.element.as_ref().map(|(index, _)| *index)
    }

    /// For the body of a macro: the macro's variables, and their values as CEL.
    pub fn element_variables(&self) -> impl Iterator<Item = (&str, &str)> {
        self.element
            .iter()
            .flat_map(|(_, variables)| variables)
            .map(|(name, value)| (&**name, &**value))
    }

    /// The operands that decided the value, in the order of evaluation. Literals are left out.
    pub fn causes(&self) -> &[Explanation] {
        &self.causes
    }
}
