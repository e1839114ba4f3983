//! A well-typed expression.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use kcel_parser::{Ast, Expr, Issue};
use kcel_value::Type;

use crate::declarations::Shared;
use crate::{Options, Signature, SignatureIndex};

/// A tree with its types and overloads.
///
/// Names are resolved: a qualified variable is one `Ident` with its full name, and a call of a
/// namespaced function has the full name and no target.
#[derive(Clone)]
pub struct Checked {
    pub(crate) ast: Ast,
    pub(crate) types: Vec<Type>,
    /// For each node, its part of `candidates`.
    pub(crate) candidate_ranges: Vec<Range<usize>>,
    pub(crate) candidates: Vec<SignatureIndex>,
    pub(crate) shared: Arc<Shared>,
    pub(crate) options: Options,
}

impl Checked {
    pub fn ast(&self) -> &Ast {
        &self.ast
    }

    pub fn root(&self) -> &Expr {
        &self.ast.root
    }

    /// The type of the whole expression.
    pub fn result_type(&self) -> &Type {
        self.type_of(self.root())
    }

    /// The type of a node of this tree. Whatever inference left open is `dyn`.
    pub fn type_of(&self, expr: &Expr) -> &Type {
        &self.types[expr.id.index()]
    }

    /// The overloads that a call may run, in the order of their declaration. There are none for
    /// `_?._`, which needs no declaration.
    pub fn candidates(&self, call: &Expr) -> &[SignatureIndex] {
        &self.candidates[self.candidate_ranges[call.id.index()].clone()]
    }

    pub fn signature(&self, index: SignatureIndex) -> &Signature {
        &self.shared.signatures[index]
    }

    /// An error in a node of this tree.
    pub fn issue(&self, at: &Expr, message: impl Into<String>) -> Issue {
        self.ast.spans.issue(at.id, message)
    }
}

impl fmt::Debug for Checked {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}: {}", self.ast.source, self.result_type())
    }
}
