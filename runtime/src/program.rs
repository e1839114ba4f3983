//! A planned expression.

use std::fmt;

use kcel_value::Value;

use crate::node::Operand;
use crate::trace::{self, Step};
use crate::{Context, Failed, Outcome};

/// Immutable, and shared freely between threads.
pub struct Program {
    pub(crate) root: Operand,
    /// The cost of the first block, paid on entry.
    pub(crate) cost: u64,
    /// No less than the sum of what all blocks pay in advance.
    pub(crate) prepaid: u64,
    /// For each variable in use: its place among the environment's, and its slot.
    pub(crate) inputs: Box<[(usize, usize)]>,
    pub(crate) height: usize,
}

impl Program {
    /// `variables` are in the order of their declaration; an absent one is an error to read.
    /// Afterwards `cx` has the cost, and on `Err` the failure.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn evaluate<'a>(&'a self, cx: &mut Context<'a>, variables: &[Value<'a>]) -> Outcome<'a> {
        self.evaluate_with(cx, |variable| variables.get(variable).copied())
    }

    /// As [`evaluate`](Self::evaluate), asking for each variable in use by its place.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn evaluate_with<'a>(
        &'a self,
        cx: &mut Context<'a>,
        value_of: impl Fn(usize) -> Option<Value<'a>>,
    ) -> Outcome<'a> {
        cx.begin(self.cost, self.prepaid);
        for &(variable, slot) in &self.inputs {
            cx.set_slot(slot, value_of(variable).unwrap_or(Value::ABSENT));
        }
        let outcome = self.root.evaluate(cx);
        cx.end(outcome)
    }

    /// Whether the result is `true`: how the server judges a rule.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn holds<'a>(
        &'a self,
        cx: &mut Context<'a>,
        variables: &[Value<'a>],
    ) -> Result<bool, Failed> {
        self.evaluate(cx, variables).map(|value| value.is_identical(Value::TRUE))
    }

    /// Evaluates, and gives the sub-expressions that decided the result. Only a program planned as
    /// [`Planning::Traced`](crate::Planning::Traced) has any.
    pub fn trace<'a>(
        &'a self,
        cx: &mut Context<'a>,
        variables: &[Value<'a>],
    ) -> (Outcome<'a>, Option<Step<'a>>) {
        cx.rare().trace.clear();
        let outcome = self.evaluate(cx, variables);
        (outcome, trace::last_step(&cx.rare().trace))
    }

    /// Whether it reads the variable at this place among the environment's.
    pub fn uses_variable(&self, variable: usize) -> bool {
        self.inputs.iter().any(|&(used, _)| used == variable)
    }

    pub(crate) fn height(&self) -> usize {
        self.height
    }
}

impl fmt::Debug for Program {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Program").finish_non_exhaustive()
    }
}
