//! A planned expression.

use std::fmt;

use kcel_value::Value;

use crate::graph::Edge;
use crate::node::{Node, Operand};
use crate::trace::{self, TraceNode};
use crate::{Context, Failed, Outcome};

/// Immutable, and shared freely between threads.
pub struct Program {
    /// The commonest speculative plan again, in the form that is quickest to start.
    direct: Option<Direct>,
    speculative: Option<Executable>,
    /// The plan that can carry errors.
    baseline: Executable,
}

/// A graph that reads one variable, from the first slot.
struct Direct {
    variable: usize,
    graph: Joined,
}

/// One plan of an expression.
pub(crate) struct Executable {
    pub root: Root,
    /// The cost of the first block, paid on entry.
    pub cost: u64,
    /// No less than the sum of what all blocks pay in advance.
    pub prepaid: u64,
    /// For each variable in use: its place among the environment's, and its slot.
    pub inputs: Box<[(usize, usize)]>,
    pub height: usize,
}

pub(crate) enum Root {
    Graph(Edge),
    Nodes(Operand),
}

impl Executable {
    #[inline(never)]
    fn run<'a>(
        &'a self,
        cx: &mut Context<'a>,
        value_of: impl Fn(usize) -> Option<Value<'a>>,
    ) -> Outcome<'a> {
        cx.begin(self.cost, self.prepaid);
        for &(variable, slot) in &self.inputs {
            cx.set_slot(slot, value_of(variable).unwrap_or_else(|| cx.ambient(variable)));
        }
        match &self.root {
            Root::Graph(start) => start.evaluate(cx),
            Root::Nodes(operand) => operand.evaluate(cx),
        }
    }
}

impl Program {
    pub(crate) fn new(speculative: Option<Executable>, baseline: Executable) -> Self {
        let direct = speculative.as_ref().and_then(|plan| match (&plan.root, &*plan.inputs) {
            (Root::Graph(start), &[(variable, 0)]) => {
                let graph = Joined { start: start.clone(), prepaid: plan.prepaid };
                Some(Direct { variable, graph })
            }
            _ => None,
        });
        Self { direct, speculative, baseline }
    }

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
        value_of: impl Fn(usize) -> Option<Value<'a>> + Copy,
    ) -> Outcome<'a> {
        let outcome = match &self.direct {
            Some(Direct { variable, graph }) => {
                cx.begin(0, graph.prepaid);
                cx.set_slot(0, value_of(*variable).unwrap_or_else(|| cx.ambient(*variable)));
                graph.start.evaluate(cx)
            }
            None => self.speculative.as_ref().unwrap_or(&self.baseline).run(cx, value_of),
        };
        match outcome {
            Ok(value) if cx.is_within_limit() => Ok(value),
            _ => self.after_failure(cx, outcome, value_of),
        }
    }

    #[cold]
    #[inline(never)]
    fn after_failure<'a>(
        &'a self,
        cx: &mut Context<'a>,
        outcome: Outcome<'a>,
        value_of: impl Fn(usize) -> Option<Value<'a>>,
    ) -> Outcome<'a> {
        if std::mem::take(&mut cx.bailed_out) {
            self.evaluate_baseline(cx, value_of)
        } else {
            cx.end(outcome)
        }
    }

    pub(crate) fn evaluate_baseline<'a>(
        &'a self,
        cx: &mut Context<'a>,
        value_of: impl Fn(usize) -> Option<Value<'a>>,
    ) -> Outcome<'a> {
        let outcome = self.baseline.run(cx, value_of);
        cx.end(outcome)
    }

    /// Whether the result is `true`: how the server judges a rule.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn holds<'a>(
        &'a self,
        cx: &mut Context<'a>,
        variables: &[Value<'a>],
    ) -> Result<bool, Failed> {
        self.evaluate(cx, variables).map(|value| value.is_true())
    }

    /// Evaluates, and gives the sub-expressions that decided the result. Only a program planned as
    /// [`Planning::Traced`](crate::Planning::Traced) has any.
    pub fn trace<'a>(
        &'a self,
        cx: &mut Context<'a>,
        variables: &[Value<'a>],
    ) -> (Outcome<'a>, Option<TraceNode<'a>>) {
        cx.cold().trace.clear();
        let outcome = self.evaluate(cx, variables);
        (outcome, trace::root(&cx.cold().trace))
    }

    /// Whether it reads the variable at this place among the environment's.
    pub fn uses_variable(&self, variable: usize) -> bool {
        self.baseline.inputs.iter().any(|&(used, _)| used == variable)
    }

    pub(crate) fn height(&self) -> usize {
        self.baseline.height
    }
}

/// Several rules about the first variable, as one graph in which a test that they share is made once.
pub struct Joined {
    pub(crate) start: Edge,
    pub(crate) prepaid: u64,
}

impl Joined {
    /// Whether all the rules are true, which leaves the sum of their costs in `cx`. If not, they have
    /// to be run one by one.
    #[inline(always)]
    pub fn hold<'a>(&'a self, cx: &mut Context<'a>, variable: Value<'a>) -> bool {
        cx.begin(0, self.prepaid);
        self.hold_too(cx, variable)
    }

    /// Starts a series of [`hold_too`](Self::hold_too), which may give up just short of the limit.
    #[inline]
    pub fn begin(cx: &mut Context<'_>) {
        cx.begin(0, 0);
    }

    /// As [`hold`](Self::hold), but adding to the cost so far, and under the same limit.
    #[inline(always)]
    pub fn hold_too<'a>(&'a self, cx: &mut Context<'a>, variable: Value<'a>) -> bool {
        cx.set_slot(0, variable);
        match self.start.evaluate(cx) {
            Ok(answer) => answer.is_true() && cx.is_within_limit(),
            Err(_) => {
                cx.bailed_out = false;
                false
            }
        }
    }
}

impl fmt::Debug for Program {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Program").finish_non_exhaustive()
    }
}
