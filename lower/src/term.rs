//! The tree that is rewritten. Unlike the parser's, it has macros unexpanded, shares its parts, and
//! carries its types.

use std::ops::Range;
use std::sync::Arc;

use kcel_parser::Literal;
use kcel_parser::operators::{AND, OR};
use kcel_value::{Type, escape};

/// Inlining can double a tree at each step. Past these, no server would parse the result.
const MAX_NODES: usize = 30_000;
const MAX_HEIGHT: usize = kcel_parser::MAX_NESTING;

pub(crate) const BIND: &str = "cel.bind";

/// A clone is cheap. Two are equal when they have the same shape.
#[derive(Clone, Debug)]
pub struct Term(Arc<Node>);

#[derive(Clone, Debug)]
struct Node {
    op: Op,
    operands: Vec<Term>,
    ty: Type,
    origin: Option<Arc<Origin>>,
    /// The names that it reads and does not declare, sorted.
    free: Vec<String>,
    nodes: usize,
    height: usize,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Op {
    Literal(Literal),
    Ident(String),
    Select(String),
    Has(String),
    /// A function or an operator. `&&` and `||` take any number of operands.
    Call(String),
    /// The first operand is the receiver.
    Method(String),
    /// With its variables, which all operands but the first see.
    Macro(String, Vec<String>),
    List,
    /// Keys and values in turn.
    Map,
    /// Field names and values in turn.
    Message(String),
    /// `?item` in a list, or the value of `?key: value`.
    Optional,
    /// Its operand, which a policy may keep in a variable of this name.
    Named(String),
    /// Stands for what cannot be written, with the reason. It does no harm if it is simplified away.
    Refused(String),
}

/// Where an author wrote a node.
#[derive(Debug, PartialEq)]
pub struct Origin {
    /// The caller's number for the expression.
    pub expression: usize,
    pub span: Range<usize>,
    /// The function or macro that is called there, if any.
    pub function: String,
}

impl PartialEq for Term {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
            || self.op() == other.op() && self.operands() == other.operands()
    }
}

impl Term {
    pub fn new(op: Op, mut operands: Vec<Term>) -> Self {
        if matches!(&op, Op::Call(function) if function == AND || function == OR) {
            let parts = |term: Term| match *term.op() == op {
                true => term.operands().to_vec(),
                false => vec![term],
            };
            operands = operands.into_iter().flat_map(parts).collect();
        }
        let nodes = 1 + operands.iter().map(|term| term.0.nodes).sum::<usize>();
        let height = 1 + operands.iter().map(|term| term.0.height).max().unwrap_or(0);
        if nodes > MAX_NODES || height > MAX_HEIGHT {
            return Self::refused("written out in full, it is too large for a server to parse");
        }
        let mut free = Vec::new();
        for (position, operand) in operands.iter().enumerate() {
            let declared = op.declares(position);
            free.extend(operand.0.free.iter().filter(|name| !declared.contains(name)).cloned());
        }
        if let Op::Ident(name) = &op {
            free.push(name.clone());
        }
        free.sort_unstable();
        free.dedup();
        Self(Arc::new(Node { op, operands, ty: Type::Dyn, origin: None, free, nodes, height }))
    }

    pub fn ident(name: impl Into<String>) -> Self {
        Self::new(Op::Ident(name.into()), Vec::new())
    }

    pub fn call(function: &str, operands: impl Into<Vec<Term>>) -> Self {
        Self::new(Op::Call(function.to_owned()), operands.into())
    }

    /// A macro such as `range.all(variables, body)`.
    pub fn looping(name: &str, variables: Vec<String>, operands: impl Into<Vec<Term>>) -> Self {
        Self::new(Op::Macro(name.to_owned(), variables), operands.into())
    }

    pub fn refused(reason: impl Into<String>) -> Self {
        Self::new(Op::Refused(reason.into()), Vec::new())
    }

    pub fn op(&self) -> &Op {
        &self.0.op
    }

    pub fn operands(&self) -> &[Term] {
        &self.0.operands
    }

    /// `dyn` for a node that no checker has seen.
    pub fn ty(&self) -> &Type {
        &self.0.ty
    }

    pub fn origin(&self) -> Option<&Arc<Origin>> {
        self.0.origin.as_ref()
    }

    pub fn free(&self) -> &[String] {
        &self.0.free
    }

    pub fn reads(&self, name: &str) -> bool {
        self.0.free.binary_search_by(|known| known.as_str().cmp(name)).is_ok()
    }

    pub fn as_bool(&self) -> Option<bool> {
        if let Op::Literal(Literal::Bool(value)) = self.op() { Some(*value) } else { None }
    }

    pub fn as_str(&self) -> Option<&str> {
        if let Op::Literal(Literal::String(text)) = self.op() { Some(text) } else { None }
    }

    pub fn as_ident(&self) -> Option<&str> {
        if let Op::Ident(name) = self.op() { Some(name) } else { None }
    }

    /// The function, method or macro that it calls.
    pub fn function(&self) -> Option<&str> {
        match self.op() {
            Op::Call(name) | Op::Method(name) | Op::Macro(name, _) => Some(name),
            _ => None,
        }
    }

    /// What it calls, if anything, and its operands: for a `match`.
    pub fn parts(&self) -> (&str, &[Term]) {
        (self.function().unwrap_or_default(), self.operands())
    }

    /// Whether it is a literal, a name, or a chain of steps from one: cheap, and best written out.
    pub fn is_path(&self) -> bool {
        match self.op() {
            Op::Literal(_) | Op::Ident(_) => true,
            Op::Select(_) => self.operands()[0].is_path(),
            Op::Call(function) if function == kcel_parser::operators::INDEX => {
                self.operands().iter().all(Self::is_path)
            }
            _ => false,
        }
    }

    #[must_use]
    pub fn typed(mut self, ty: Type) -> Self {
        if *self.ty() != ty {
            Arc::make_mut(&mut self.0).ty = ty;
        }
        self
    }

    #[must_use]
    pub fn at(mut self, origin: Option<&Arc<Origin>>) -> Self {
        if self.origin() != origin {
            Arc::make_mut(&mut self.0).origin = origin.cloned();
        }
        self
    }

    /// With the type and the origin of the node that it replaces, where it has none.
    #[must_use]
    pub fn like(self, replaced: &Term) -> Self {
        let typed = if *self.ty() == Type::Dyn { self.typed(replaced.ty().clone()) } else { self };
        if typed.origin().is_none() { typed.at(replaced.origin()) } else { typed }
    }

    /// The same node over other operands.
    #[must_use]
    pub fn with(&self, operands: Vec<Term>) -> Self {
        let is_same = |(one, other): (&Term, &Term)| Arc::ptr_eq(&one.0, &other.0);
        if operands.len() == self.operands().len()
            && operands.iter().zip(self.operands()).all(is_same)
        {
            return self.clone();
        }
        Self::new(self.op().clone(), operands).like(self)
    }

    /// Replaces each node, after its operands, by what `replace` gives for it.
    #[must_use]
    pub fn map(&self, replace: &mut dyn FnMut(&Term) -> Option<Term>) -> Self {
        let node = self.with(self.operands().iter().map(|term| term.map(replace)).collect());
        replace(&node).map_or(node.clone(), |new| new.like(&node))
    }

    /// The first node, parents first, that is wanted.
    pub fn find(&self, is_wanted: &dyn Fn(&Term) -> bool) -> Option<&Term> {
        let below = || self.operands().iter().find_map(|term| term.find(is_wanted));
        if is_wanted(self) { Some(self) } else { below() }
    }

    /// Puts values in the place of names, all at once. A macro's variable that would capture a name
    /// in one of them is renamed.
    #[must_use]
    pub fn substitute(&self, values: &[(&str, Term)]) -> Self {
        let mut values: Vec<_> =
            values.iter().filter(|(name, _)| self.reads(name)).cloned().collect();
        match self.op() {
            _ if values.is_empty() => self.clone(),
            Op::Ident(_) => values[0].1.clone().like(self),
            Op::Macro(name, variables) => {
                let (first, rest) = self.operands().split_at(1);
                let mut operands = vec![first[0].substitute(&values)];
                let is_read = |name: &str| rest.iter().any(|term| term.reads(name));
                values.retain(|(name, _)| is_read(name) && variables.iter().all(|it| it != name));
                let mut renamed = variables.clone();
                for (position, variable) in variables.iter().enumerate() {
                    let is_brought = |name: &str| values.iter().any(|(_, value)| value.reads(name));
                    if is_brought(variable) {
                        let is_taken = |name: &str| {
                            is_brought(name) || is_read(name) || renamed.iter().any(|it| it == name)
                        };
                        renamed[position] = fresh(variable, is_taken);
                        values.push((variable, Self::ident(&renamed[position])));
                    }
                }
                operands.extend(rest.iter().map(|term| term.substitute(&values)));
                Self::looping(name, renamed, operands).like(self)
            }
            _ => self.with(self.operands().iter().map(|term| term.substitute(&values)).collect()),
        }
    }

    /// Whether one evaluation may read `name` more than once.
    pub(crate) fn repeats(&self, name: &str) -> bool {
        let operands = self.operands().iter().enumerate();
        let mut reading =
            operands.filter(|(at, term)| term.reads(name) && !self.op().hides(*at, name));
        match (reading.next(), reading.next()) {
            (Some((at, only)), None) => {
                only.repeats(name) || at > 0 && matches!(self.op(), Op::Macro(it, _) if it != BIND)
            }
            (first, _) => first.is_some(),
        }
    }
}

impl Op {
    /// The variables that the operand at this position sees.
    pub fn declares(&self, position: usize) -> &[String] {
        match self {
            Self::Macro(_, variables) if position > 0 => variables,
            _ => &[],
        }
    }

    pub(crate) fn hides(&self, position: usize, name: &str) -> bool {
        self.declares(position).iter().any(|variable| variable == name)
    }
}

impl From<Literal> for Term {
    fn from(literal: Literal) -> Self {
        let ty = match literal {
            Literal::Null => Type::Null,
            Literal::Bool(_) => Type::Bool,
            Literal::Int(_) => Type::Int,
            Literal::Uint(_) => Type::Uint,
            Literal::Double(_) => Type::Double,
            Literal::String(_) => Type::String,
            Literal::Bytes(_) => Type::Bytes,
        };
        Self::new(Op::Literal(literal), Vec::new()).typed(ty)
    }
}

impl From<bool> for Term {
    fn from(value: bool) -> Self {
        Literal::Bool(value).into()
    }
}

impl From<i64> for Term {
    fn from(value: i64) -> Self {
        Literal::Int(value).into()
    }
}

impl From<&str> for Term {
    fn from(text: &str) -> Self {
        Literal::String(text.into()).into()
    }
}

/// A name for a variable: `wanted`, or that with a number.
pub fn fresh(wanted: &str, is_taken: impl Fn(&str) -> bool) -> String {
    let is_plain = kcel_parser::is_identifier(wanted) && !escape::is_reserved(wanted);
    let stem = if is_plain { wanted } else { "it" };
    let numbered = (2..).map(|number| format!("{stem}{number}"));
    [stem.to_owned()].into_iter().chain(numbered).find(|name| !is_taken(name)).unwrap_or_default()
}
