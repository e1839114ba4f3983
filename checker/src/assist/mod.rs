//! Help for an editor: what can be typed at a place, and the type of what is there.

mod complete;
mod repair;

use std::ops::Range;

pub use complete::{Candidate, CandidateKind, Completions, complete};
use kcel_parser::{Syntax, parse};
use kcel_value::Type;

use crate::check::infer;
use crate::{Declarations, SignatureIndex};

/// The innermost sub-expression at some place.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Hover {
    pub span: Range<usize>,
    pub ty: Type,
    /// If it is a call, the overloads that fit.
    pub overloads: Vec<SignatureIndex>,
}

/// Describes what is at the byte `offset`. The text must parse, but may have type errors elsewhere.
pub fn hover(
    source: &str,
    offset: usize,
    syntax: Syntax,
    declarations: &Declarations,
) -> Option<Hover> {
    let (checked, _) = infer(parse(source, syntax).ok()?, declarations);
    let spans = &checked.ast.spans;
    // All that a macro makes has the span of its call. The first of equals is the outermost.
    let around = checked.root().walk().filter(|expr| spans.span(expr.id).contains(&offset));
    let expr = around.min_by_key(|expr| spans.span(expr.id).len())?;
    let ty = Some(checked.type_of(expr)).filter(|ty| **ty != Type::Error)?.clone();
    let overloads =
        if spans.expanded_macro(expr.id).is_some() { &[] } else { checked.candidates(expr) };
    Some(Hover { span: spans.span(expr.id), ty, overloads: overloads.to_vec() })
}
