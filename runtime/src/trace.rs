//! Recording which sub-expressions decided a result. Only traced programs hold these nodes, so
//! tracing costs the others nothing.

use std::ops::Range;

use kcel_value::Value;

use crate::node::{Node, Operand};
use crate::{Context, Outcome};

/// A sub-expression that was evaluated.
#[derive(Clone, Debug)]
pub struct TraceNode<'a> {
    /// Its bytes in the source.
    pub span: Range<usize>,
    /// Invalid, with the message, if it failed.
    pub value: Value<'a>,
    /// Set on the body of a loop: the element for which it had this value.
    pub element: Option<Iteration<'a>>,
    /// The operands that decided the value. Literals are left out.
    pub causes: Vec<TraceNode<'a>>,
}

/// One iteration of a loop.
#[derive(Clone, Debug)]
pub struct Iteration<'a> {
    /// Counted from zero.
    pub index: usize,
    pub variables: Vec<(&'a str, Value<'a>)>,
}

/// Events are logged as nodes finish, so a node's operands lie just before it.
#[derive(Clone, Copy)]
pub(crate) struct Event<'a> {
    site: &'a TracePoint,
    value: Value<'a>,
    /// How many events before this one are its operands' and theirs.
    descendants: usize,
    index: usize,
    variables: &'a [Value<'a>],
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    /// Every operand counts.
    Plain,
    /// `&&` or `||`: this value of one operand decides alone.
    Chain(bool),
    /// `all` or `exists`: this value for one element decides alone.
    Quantifier(bool),
    /// A loop's body. Its iterations with this value, and those that fail, are always worth showing.
    Iteration(Option<bool>),
}

pub(crate) struct TracePoint {
    pub span: Range<usize>,
    pub role: Role,
    /// For an iteration: the loop's variables and their slots.
    pub variables: Vec<(String, usize)>,
    /// For a loop and its iterations: the slot that counts iterations, and the next, which counts those kept.
    pub counters: Option<[usize; 2]>,
}

/// The most iterations of one loop that are kept, besides one that decides it.
const KEPT_TURNS: i64 = 3;

pub(crate) struct Traced {
    pub operand: Operand,
    pub site: TracePoint,
}

impl Node for Traced {
    fn evaluate<'a>(&'a self, cx: &mut Context<'a>) -> Outcome<'a> {
        let site = &self.site;
        let start = cx.cold().trace.len();
        let is_iteration = matches!(site.role, Role::Iteration(_));
        for slot in site.counters.into_iter().flatten().filter(|_| !is_iteration) {
            cx.set_slot(slot, Value::int(0));
        }
        let outcome = self.operand.evaluate(cx);
        let value = outcome.unwrap_or_else(|_| Value::invalid(cx.failure().message));
        let mut event = Event {
            site,
            value,
            descendants: cx.cold().trace.len() - start,
            index: 0,
            variables: &[],
        };
        if let (Role::Iteration(notable), Some([iterations, kept])) = (site.role, site.counters) {
            let mut count = |slot| {
                let before = cx.slot(slot).as_int().unwrap_or(0);
                cx.set_slot(slot, Value::int(before + 1));
                before
            };
            event.index = count(iterations) as usize;
            let is_notable = outcome.is_err() || notable.is_some() && value.as_bool() == notable;
            let is_sample = |kept_before| kept_before < KEPT_TURNS;
            if !(is_notable && (outcome.is_ok() && site.decides() || is_sample(count(kept)))) {
                cx.cold().trace.truncate(start);
                return outcome;
            }
            let values = site.variables.iter().map(|&(_, slot)| cx.slot(slot));
            event.variables = cx.arena().list(values).as_items().unwrap_or_default();
        }
        cx.cold().trace.push(event);
        outcome
    }
}

impl TracePoint {
    /// Only `all` ends on a false iteration; the true iterations of `exists_one` can be many.
    fn decides(&self) -> bool {
        self.role == Role::Iteration(Some(false))
    }
}

/// The last event, with its causes.
pub(crate) fn root<'a>(events: &[Event<'a>]) -> Option<TraceNode<'a>> {
    let (event, before) = events.split_last()?;
    let mut operands = &before[before.len() - event.descendants..];
    let mut causes = Vec::new();
    while let Some(operand) = operands.last() {
        causes.extend(root(operands));
        operands = &operands[..operands.len() - operand.descendants - 1];
    }
    causes.reverse();
    let decides = |cause: &TraceNode<'_>| cause.value.as_bool() == event.value.as_bool();
    match event.site.role {
        Role::Chain(decisive) if event.value.as_bool() != Some(!decisive) => causes.retain(decides),
        Role::Quantifier(decisive) if event.value.as_bool() == Some(decisive) => {
            causes.retain(|cause| cause.element.is_some() && decides(cause));
        }
        _ => {}
    }
    let element = matches!(event.site.role, Role::Iteration(_)).then(|| {
        let names = event.site.variables.iter().map(|(name, _)| name.as_str());
        Iteration {
            index: event.index,
            variables: names.zip(event.variables.iter().copied()).collect(),
        }
    });
    // An iteration stands for the body itself.
    if element.is_some() && matches!(&causes[..], [body] if body.span == event.site.span) {
        causes = causes.swap_remove(0).causes;
    }
    Some(TraceNode { span: event.site.span.clone(), value: event.value, element, causes })
}
