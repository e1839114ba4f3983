//! The syntax tree. One tree serves every stage; what a stage learns goes in tables keyed by id.

use std::ops::Range;
use std::sync::Arc;

use ordered_float::OrderedFloat;

use crate::{Comprehension, Issue, Macro};

/// A parsed expression. It is at most [`MAX_HEIGHT`](crate::MAX_HEIGHT) nodes deep.
#[derive(Clone, Debug)]
pub struct Ast {
    pub root: Expr,
    pub source: Arc<str>,
    pub spans: Spans,
}

/// Names a node within its tree. Ids are small and dense, so tables are plain vectors.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ExprId(pub(crate) u32);

impl ExprId {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// Where each node came from.
#[derive(Clone, Debug, Default)]
pub struct Spans(pub(crate) Vec<Origin>);

/// Byte offsets of a node in the source.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Origin {
    pub start: u32,
    pub end: u32,
    /// Where cel-go reports errors: a call's `(`, a selection's `.`, an operator.
    pub anchor: u32,
    /// The macro whose whole expansion this node is.
    pub expanded: Option<Macro>,
}

impl Spans {
    /// One more than the greatest id: the length of a table with a row for each node.
    pub fn id_count(&self) -> usize {
        self.0.len()
    }

    /// The bytes of the whole sub-expression. A node made by a macro has those of the macro call.
    pub fn span(&self, id: ExprId) -> Range<usize> {
        let origin = &self.0[id.index()];
        origin.start as usize..origin.end as usize
    }

    /// The byte at which the server reports an error in this node.
    pub fn anchor(&self, id: ExprId) -> usize {
        self.0[id.index()].anchor as usize
    }

    /// The macro call that this node replaced, if it is the root of an expansion.
    pub fn expanded_macro(&self, id: ExprId) -> Option<Macro> {
        self.0.get(id.index())?.expanded
    }

    /// An error in the node `id`.
    pub fn issue(&self, id: ExprId, message: impl Into<String>) -> Issue {
        Issue {
            anchor: Some(self.anchor(id)),
            span: self.span(id),
            message: message.into(),
            help: None,
        }
    }
}

/// A node. Two are equal when they have the same shape, whatever their ids.
#[derive(Clone, Debug)]
pub struct Expr {
    pub id: ExprId,
    pub kind: ExprKind,
}

impl PartialEq for Expr {
    fn eq(&self, other: &Self) -> bool {
        self.kind == other.kind
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum ExprKind {
    Literal(Literal),
    /// A name. Until it is checked it may start with `.`; afterwards it may be qualified (`a.b.c`).
    Ident(String),
    Select(Box<Select>),
    Call(Box<Call>),
    List(Box<List>),
    Map(Vec<MapEntry>),
    Comprehension(Box<Comprehension>),
    /// `Name{field: value}`. The checker refuses every one, so a checked tree has none.
    Message(Box<Message>),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Literal {
    Null,
    Bool(bool),
    Int(i64),
    Uint(u64),
    Double(OrderedFloat<f64>),
    String(Box<str>),
    Bytes(Box<[u8]>),
}

/// `operand.field`, or `has(operand.field)` when `test_only`.
#[derive(Clone, Debug, PartialEq)]
pub struct Select {
    pub operand: Expr,
    pub field: String,
    pub test_only: bool,
}

/// `function(args)`, `target.function(args)`, or one of the [`operators`](crate::operators).
#[derive(Clone, Debug, PartialEq)]
pub struct Call {
    pub function: String,
    pub target: Option<Expr>,
    pub args: Vec<Expr>,
}

impl Call {
    /// The target, if any, and then the arguments.
    pub fn operands(&self) -> impl DoubleEndedIterator<Item = &Expr> + Clone {
        self.target.iter().chain(&self.args)
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct List {
    pub items: Vec<Expr>,
    /// The items written `?item`, ascending.
    pub optional_indices: Vec<usize>,
}

impl List {
    pub fn is_optional(&self, index: usize) -> bool {
        self.optional_indices.binary_search(&index).is_ok()
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct MapEntry {
    pub key: Expr,
    pub value: Expr,
    /// Written `?key: value`.
    pub optional: bool,
}

/// A message literal. The keys of its fields are string literals.
#[derive(Clone, Debug, PartialEq)]
pub struct Message {
    pub name: String,
    pub fields: Vec<MapEntry>,
}

impl Expr {
    /// A node of no [`Ast`], which is only to be printed.
    pub fn unparsed(kind: ExprKind) -> Self {
        Self { id: ExprId(u32::MAX), kind }
    }

    pub fn as_literal(&self) -> Option<&Literal> {
        if let ExprKind::Literal(literal) = &self.kind { Some(literal) } else { None }
    }

    /// The text of a string literal.
    pub fn as_str(&self) -> Option<&str> {
        if let Literal::String(text) = self.as_literal()? { Some(text) } else { None }
    }

    /// The value of an int literal.
    pub fn as_int(&self) -> Option<i64> {
        if let Literal::Int(value) = self.as_literal()? { Some(*value) } else { None }
    }

    pub fn as_ident(&self) -> Option<&str> {
        if let ExprKind::Ident(name) = &self.kind { Some(name) } else { None }
    }

    pub fn as_select(&self) -> Option<&Select> {
        if let ExprKind::Select(select) = &self.kind { Some(select) } else { None }
    }

    pub fn as_call(&self) -> Option<&Call> {
        if let ExprKind::Call(call) = &self.kind { Some(call) } else { None }
    }

    pub fn as_list(&self) -> Option<&List> {
        if let ExprKind::List(list) = &self.kind { Some(list) } else { None }
    }

    pub fn as_comprehension(&self) -> Option<&Comprehension> {
        if let ExprKind::Comprehension(fold) = &self.kind { Some(fold) } else { None }
    }

    /// `a.b.c`, if this is a name followed by plain selections.
    pub fn qualified_name(&self) -> Option<String> {
        let mut parts = Vec::new();
        let mut expr = self;
        while let Some(select) = expr.as_select().filter(|select| !select.test_only) {
            parts.push(select.field.as_str());
            expr = &select.operand;
        }
        parts.push(expr.as_ident()?);
        parts.reverse();
        Some(parts.join("."))
    }

    /// The nodes directly below this one, in the order of evaluation.
    pub fn children(&self) -> Vec<&Expr> {
        let mut children = Vec::new();
        self.push_children(&mut children);
        children
    }

    /// This node and all below it, each before its children. It does not recurse.
    pub fn walk(&self) -> impl Iterator<Item = &Expr> {
        let mut pending = Vec::with_capacity(16);
        pending.push(self);
        std::iter::from_fn(move || {
            let expr = pending.pop()?;
            let first_child = pending.len();
            expr.push_children(&mut pending);
            pending[first_child..].reverse();
            Some(expr)
        })
    }

    /// Appends the nodes directly below this one.
    pub fn push_children<'a>(&'a self, out: &mut Vec<&'a Expr>) {
        self.for_each_child(|child| out.push(child));
    }

    /// Visits the nodes directly below this one, without allocating.
    pub fn for_each_child<'a>(&'a self, mut visit: impl FnMut(&'a Expr)) {
        let halves = |entry: &'a MapEntry| [&entry.key, &entry.value];
        match &self.kind {
            ExprKind::Literal(_) | ExprKind::Ident(_) => {}
            ExprKind::Select(select) => visit(&select.operand),
            ExprKind::Call(call) => call.operands().for_each(visit),
            ExprKind::List(list) => list.items.iter().for_each(visit),
            ExprKind::Map(entries) => entries.iter().flat_map(halves).for_each(visit),
            ExprKind::Message(message) => message.fields.iter().flat_map(halves).for_each(visit),
            ExprKind::Comprehension(fold) => {
                [&fold.range, &fold.accu_init, &fold.condition, &fold.step, &fold.result]
                    .into_iter()
                    .for_each(visit);
            }
        }
    }

    /// As [`push_children`](Self::push_children), for rewriting.
    pub fn push_children_mut<'a>(&'a mut self, out: &mut Vec<&'a mut Expr>) {
        let halves = |entry: &'a mut MapEntry| [&mut entry.key, &mut entry.value];
        match &mut self.kind {
            ExprKind::Literal(_) | ExprKind::Ident(_) => {}
            ExprKind::Select(select) => out.push(&mut select.operand),
            ExprKind::Call(call) => out.extend(call.target.iter_mut().chain(&mut call.args)),
            ExprKind::List(list) => out.extend(&mut list.items),
            ExprKind::Map(entries) => out.extend(entries.iter_mut().flat_map(halves)),
            ExprKind::Message(message) => out.extend(message.fields.iter_mut().flat_map(halves)),
            ExprKind::Comprehension(fold) => {
                let Comprehension { range, accu_init, condition, step, result, .. } = &mut **fold;
                out.extend([range, accu_init, condition, step, result]);
            }
        }
    }
}
