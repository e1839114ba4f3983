//! What is known about the size of each node's value.

use std::cell::RefCell;

use kcel_parser::{Expr, ExprKind, Literal};
use kcel_value::Type;

use super::SizeHints;
use super::paths::{Path, Paths};
use crate::types::is_scalar;
use crate::{Bounds, Checked, EstimatorVersion};

#[derive(Clone, Copy)]
pub(super) struct Size {
    bounds: Bounds,
    /// The entry of [`Sizes::consulted`] that it came from.
    hint: Option<usize>,
}

impl From<Bounds> for Size {
    fn from(bounds: Bounds) -> Self {
        Self { bounds, hint: None }
    }
}

/// The sizes of what a list or map holds, where the expression itself builds it.
#[derive(Clone, Copy)]
pub(super) struct Contents {
    pub is_list: bool,
    /// `None` where the cost model knows that there are none.
    pub keys: Option<Bounds>,
    pub values: Option<Bounds>,
}

impl Contents {
    pub fn union(self, other: Self) -> Self {
        let both = |one: Option<Bounds>, other| one.into_iter().chain(other).reduce(Bounds::union);
        Self { keys: both(self.keys, other.keys), values: both(self.values, other.values), ..self }
    }
}

#[derive(Clone, Copy, Default)]
pub(super) struct Facts {
    pub path: Path,
    pub size: Option<Size>,
    pub contents: Option<Contents>,
}

/// A variable of a comprehension.
pub(super) struct Local<'a> {
    pub name: &'a str,
    pub facts: Facts,
    /// In a legacy estimate, a step that each use of the variable adds to its path afresh.
    pub late_step: Option<&'a str>,
}

/// A hint that was given, and whether anything then depended on it.
pub(super) struct HintUse {
    pub path: Vec<String>,
    pub read: bool,
}

pub(super) struct Sizes<'a> {
    pub checked: &'a Checked,
    pub hints: &'a dyn SizeHints,
    pub paths: Paths<'a>,
    nodes: Vec<Facts>,
    /// The variables of the enclosing comprehensions, innermost last.
    pub locals: Vec<Local<'a>>,
    /// Kept only for a caller that asked.
    pub consulted: Option<RefCell<Vec<HintUse>>>,
}

impl<'a> Sizes<'a> {
    pub fn new(checked: &'a Checked, hints: &'a dyn SizeHints) -> Self {
        let nodes = vec![Facts::default(); checked.ast.spans.id_count()];
        Self { checked, hints, paths: Paths::default(), nodes, locals: Vec::new(), consulted: None }
    }

    pub fn is_legacy(&self) -> bool {
        self.checked.options.estimator == EstimatorVersion::Legacy
    }

    pub fn is_model(&self) -> bool {
        self.checked.options.estimator == EstimatorVersion::Model
    }

    pub fn facts(&mut self, expr: &Expr) -> &mut Facts {
        &mut self.nodes[expr.id.index()]
    }

    pub fn local(&self, expr: &Expr) -> Option<&Local<'a>> {
        let name = expr.as_ident()?;
        self.locals.iter().rev().find(|local| local.name == name)
    }

    pub fn path(&self, expr: &Expr) -> Path {
        self.nodes[expr.id.index()].path
    }

    /// The path of a part of `expr`'s value.
    pub fn path_below(&mut self, expr: &Expr, step: &'a str) -> Path {
        self.paths.append(self.path(expr), step)
    }

    pub fn contents(&self, expr: &Expr) -> Option<Contents> {
        let contents =
            self.nodes[expr.id.index()].contents.or_else(|| self.local(expr)?.facts.contents);
        contents.filter(|_| !self.is_legacy())
    }

    /// Asks each source in the order of cel-go's `computeSize`: a hint outranks a scalar's type.
    pub fn size(&mut self, expr: &Expr) -> Option<Size> {
        if let Some(size) = self.facts(expr).size.or_else(|| written_size(expr).map(Size::from)) {
            return Some(size);
        }
        if let Some(size) = self.hint(self.operand_path(expr)) {
            self.facts(expr).size = Some(size).filter(|_| !self.is_legacy());
            return Some(size);
        }
        let ty = self.checked.type_of(expr);
        let is_unit = match ty {
            Type::Optional(_) if self.is_legacy() => false,
            Type::Optional(inner) if self.is_model() => is_modelled_scalar(inner),
            _ if self.is_model() => is_modelled_scalar(ty),
            _ => is_scalar(ty),
        };
        let (unit, local) = (
            is_unit.then(|| Bounds::ONE.into()),
            self.local(expr).and_then(|local| local.facts.size),
        );
        let known = if self.is_model() { local.or(unit) } else { unit.or(local) };
        known.or_else(|| self.hints.unknown().map(Size::from))
    }

    pub fn size_or_unknown(&mut self, expr: &Expr) -> Bounds {
        let size = self.size(expr);
        self.read_or_unknown(size)
    }

    pub fn read_or_unknown(&self, size: Option<Size>) -> Bounds {
        size.map_or(Bounds::UNKNOWN, |size| self.read(size))
    }

    /// The bounds of `size`, for a calculation that depends on them.
    pub fn read(&self, size: Size) -> Bounds {
        if let (Some(consulted), Some(index)) = (&self.consulted, size.hint) {
            consulted.borrow_mut()[index].read = true;
        }
        size.bounds
    }

    pub fn operand_path(&self, expr: &Expr) -> &[&'a str] {
        self.paths.steps(self.path(expr))
    }

    pub fn hinted_item_size(&self, list: &Expr) -> Option<Bounds> {
        let path = Some(self.operand_path(list)).filter(|path| !path.is_empty())?;
        self.hint(&[path, &["@items"]].concat()).map(|size| self.read(size))
    }

    fn hint(&self, path: &[&str]) -> Option<Size> {
        let bounds = if path.is_empty() { None } else { self.hints.size(path) }?;
        let hint = self.consulted.as_ref().map(|consulted| {
            let mut consulted = consulted.borrow_mut();
            consulted.push(HintUse {
                path: path.iter().map(|&step| step.to_owned()).collect(),
                read: false,
            });
            consulted.len() - 1
        });
        Some(Size { bounds, hint })
    }
}

fn is_modelled_scalar(ty: &Type) -> bool {
    matches!(ty, Type::Type(_)) || (is_scalar(ty) && !matches!(ty, Type::Optional(_)))
}

/// The size of a literal.
fn written_size(expr: &Expr) -> Option<Bounds> {
    let size = match &expr.kind {
        ExprKind::Literal(Literal::String(text)) => text.chars().count(),
        ExprKind::Literal(Literal::Bytes(bytes)) => bytes.len(),
        ExprKind::Literal(_) => 1,
        _ => return None,
    };
    Some(Bounds::exactly(size as u64))
}
