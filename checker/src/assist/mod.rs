//! Help for an editor: what can be typed at a place, and the type of what is there.

mod complete;
mod repair;

use std::ops::Range;

pub use complete::{Candidate, CandidateKind, Completions, complete};
use kcel_parser::{Macro, Syntax, parse};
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
    /// If it is the call of a macro, that.
    pub expanded_macro: Option<Macro>,
}

/// Describes what is at the byte `offset`. The text need not be whole.
pub fn hover(
    source: &str,
    offset: usize,
    syntax: Syntax,
    declarations: &Declarations,
) -> Option<Hover> {
    let ast = repair::attempts(source, offset).find_map(|text| parse(&text, syntax).ok())?;
    let (checked, _) = infer(ast, declarations);
    let spans = &checked.ast.spans;
    // All that a macro makes has the span of its call. The first of equals is the outermost.
    let around = checked.root().walk().filter(|expr| spans.span(expr.id).contains(&offset));
    let expr = around.min_by_key(|expr| spans.span(expr.id).len())?;
    let expanded_macro = spans.expanded_macro(expr.id);
    let ty = match checked.type_of(expr) {
        // A macro is worth describing most while its body is wrong.
        Type::Error => expanded_macro.map(|_| Type::Dyn)?,
        ty => ty.clone(),
    };
    let overloads = if expanded_macro.is_some() { &[] } else { checked.candidates(expr) };
    let span = spans.span(expr.id);
    let span = span.start..span.end.min(source.len());
    Some(Hover { span, ty, overloads: overloads.to_vec(), expanded_macro })
}
