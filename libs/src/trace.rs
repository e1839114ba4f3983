//! What decided an evaluation, in a form that outlives it.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use kcel_checker::Checked;
use kcel_runtime::{Context, Environment, Planning, Program, TraceNode};
use kcel_value::Value;

use crate::literal::brief;

/// An owned [`TraceNode`], with its values as CEL.
#[derive(Clone, Debug, PartialEq)]
pub struct Trace {
    pub source: Arc<str>,
    pub span: Range<usize>,
    pub value: Result<String, String>,
    /// For the body of a loop: the iteration, and the name and value of each variable.
    pub element: Option<(usize, Vec<(String, String)>)>,
    pub causes: Vec<Trace>,
}

impl Trace {
    /// Runs a program that was planned as traced.
    pub fn of<'a>(
        program: &'a Program,
        source: &str,
        cx: &mut Context<'a>,
        variables: &[Value<'a>],
    ) -> Self {
        let (outcome, step) = program.trace(cx, variables);
        let value = outcome.unwrap_or_else(|_| Value::invalid(cx.failure().message));
        let causes = step.map(|step| step.causes).unwrap_or_default();
        Self::own(
            &TraceNode { span: 0..source.len(), value, element: None, causes },
            &source.into(),
        )
    }

    fn own(step: &TraceNode<'_>, source: &Arc<str>) -> Self {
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
            causes: step.causes.iter().map(|cause| Self::own(cause, source)).collect(),
        }
    }
}

/// Traces one expression, which it plans for that when it is first asked.
pub struct Tracer {
    environment: Environment,
    program: OnceLock<Option<Program>>,
}

impl Tracer {
    pub fn new(environment: &Environment) -> Box<Self> {
        Box::new(Self { environment: environment.clone(), program: OnceLock::new() })
    }

    /// Evaluates again, and leaves `cx` as it was.
    #[cold]
    pub fn trace<'a>(
        &'a self,
        checked: &Checked,
        cx: &mut Context<'a>,
        variables: &[Value<'a>],
    ) -> Option<Arc<Trace>> {
        let plan = || self.environment.plan_with(checked, Planning::Traced).ok();
        let program = self.program.get_or_init(plan).as_ref()?;
        Some(Arc::new(cx.off_budget(|cx| Trace::of(program, &checked.ast().source, cx, variables))))
    }
}

impl std::fmt::Debug for Tracer {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Tracer").finish_non_exhaustive()
    }
}
