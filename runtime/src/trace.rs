//! Recording which sub-expressions decided a result. Only traced programs hold these nodes, so
//! tracing costs the others nothing.

use std::ops::Range;

use kcel_value::{Arena, Meter, Value, ValueSet};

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
    /// A loop's value, for an element that its test has counted and let through.
    Filtered,
    /// The key of a macro such as `isUniqueBy`. Any iteration may turn out to be a repeat.
    Key,
    /// The loop that gathers those keys.
    Keys,
}

impl Role {
    fn is_iteration(self) -> bool {
        matches!(self, Self::Iteration(_) | Self::Filtered | Self::Key)
    }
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
        let is_iteration = site.role.is_iteration();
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
        if let Some([iterations, kept]) = site.counters.filter(|_| is_iteration) {
            let mut count = |slot, step| {
                let after = cx.slot(slot).as_int().unwrap_or(0) + step;
                cx.set_slot(slot, Value::int(after));
                after
            };
            event.index = count(iterations, i64::from(site.role != Role::Filtered)) as usize - 1;
            let is_notable = |notable| site.role == Role::Iteration(Some(notable));
            let is_kept = match value.as_bool().filter(|&value| is_notable(value)) {
                // Only `all` ends on a false iteration; the true ones of `exists_one` can be many.
                Some(false) => true,
                None if outcome.is_ok() => false,
                _ => count(kept, 1) <= KEPT_TURNS,
            };
            if !is_kept {
                cx.cold().trace.truncate(start);
                event.descendants = 0;
                if site.role != Role::Key || outcome.is_err() {
                    return outcome;
                }
            }
            let values = site.variables.iter().map(|&(_, slot)| cx.slot(slot));
            event.variables = cx.arena().list(values).as_items().unwrap_or_default();
        }
        cx.cold().trace.push(event);
        outcome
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
        Role::Keys => {
            let repeat = event.value.as_items().and_then(first_repeat);
            let is_repeat = |index| repeat.is_some_and(|pair| pair.contains(&index));
            causes.retain(|cause| {
                let is_error = cause.value.as_invalid().is_some();
                is_error || cause.element.as_ref().is_none_or(|element| is_repeat(element.index))
            });
        }
        _ => {}
    }
    let element = event.site.role.is_iteration().then(|| {
        let names = event.site.variables.iter().map(|(name, _)| name.as_str());
        Iteration {
            index: event.index,
            variables: names.zip(event.variables.iter().copied()).collect(),
        }
    });
    let span = event.site.span.clone();
    Some(TraceNode { causes: as_written(causes, &span), span, value: event.value, element })
}

/// Leaves out the steps that have no text of their own: those that a macro expands to, which all
/// have the macro's span, and a body for which its iteration stands.
fn as_written<'a>(causes: Vec<TraceNode<'a>>, span: &Range<usize>) -> Vec<TraceNode<'a>> {
    let mut written = Vec::new();
    for cause in causes {
        if cause.span == *span {
            written.extend(cause.causes);
        // The variable of `optMap` is bound by such a step, which evaluates the receiver again.
        } else if span.start < cause.span.start || cause.span.end < span.end {
            written.push(cause);
        }
    }
    written
}

/// The places of the first two keys that are equal.
fn first_repeat(keys: &[Value<'_>]) -> Option<[usize; 2]> {
    let arena = Arena::new();
    let (mut seen, meter) = (ValueSet::new(&arena), Meter::new(&arena, None));
    for (index, &key) in keys.iter().enumerate() {
        if let Some(earlier) = seen.try_insert(key, &meter).ok()? {
            return Some([earlier, index]);
        }
    }
    None
}
