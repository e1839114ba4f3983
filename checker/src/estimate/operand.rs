//! What a function's estimator sees, and what it answers.

use kcel_parser::Expr;
use kcel_value::Type;

use super::sizes::{Size, Sizes};
use crate::Bounds;

/// Bounds on the sizes of variables and their parts.
pub trait SizeHints {
    /// The size at `path`: a variable's name, then field names, `@items`, `@indices`, `@keys` and
    /// `@values`.
    ///
    /// Scalars and type names are asked about too. The path is never empty, but below a computed
    /// value it starts with a step, not a variable: the items of `[a, b]` are at `["@items"]`.
    /// Kubernetes skips the first element unread, and so answers there for `self`.
    fn size(&self, path: &[&str]) -> Option<Bounds>;

    /// The size of a value that nothing else bounds. A server takes it for endless.
    fn unknown(&self) -> Option<Bounds> {
        None
    }
}

/// Knows no sizes.
pub struct NoHints;

impl SizeHints for NoHints {
    fn size(&self, _: &[&str]) -> Option<Bounds> {
        None
    }
}

/// The cost of one call, and the size of its result if that is known.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Estimate {
    pub cost: Bounds,
    pub result_size: Option<Bounds>,
}

impl Estimate {
    pub const fn new(cost: Bounds) -> Self {
        Self { cost, result_size: None }
    }

    pub const fn sized(cost: Bounds, result_size: Bounds) -> Self {
        Self { cost, result_size: Some(result_size) }
    }
}

/// The receiver or an argument of a call that is being priced.
pub struct Operand<'a> {
    pub(super) expr: &'a Expr,
    pub(super) size: Option<Size>,
    pub(super) sizes: &'a Sizes<'a>,
    pub(super) is_modelled: bool,
}

impl Operand<'_> {
    pub fn expr(&self) -> &Expr {
        self.expr
    }

    pub fn ty(&self) -> &Type {
        self.sizes.checked.type_of(self.expr).unwrapped()
    }

    /// Code points, bytes, items or entries, and 1 for a scalar; [`Bounds::UNKNOWN`] if nothing bounds it.
    pub fn size(&self) -> Bounds {
        self.known_size().unwrap_or(Bounds::UNKNOWN)
    }

    /// `size` times a fraction such as a tenth. The cost model takes it exactly, and leaves what has
    /// no bound without one.
    pub fn scaled(&self, size: Bounds, factor: f64) -> Bounds {
        let exact = |size: u64| match size {
            u64::MAX => size,
            _ => size.div_ceil(factor.recip() as u64),
        };
        if self.is_modelled {
            Bounds::new(exact(size.min), exact(size.max))
        } else {
            size.scale(factor)
        }
    }

    /// cel-go's `ComputedSize`.
    pub fn known_size(&self) -> Option<Bounds> {
        self.size.map(|size| self.sizes.read(size))
    }

    /// Its [hint](SizeHints) path, which is empty for a computed value.
    pub fn path(&self) -> &[&str] {
        self.sizes.operand_path(self.expr)
    }

    /// The first parameter of its type, as in Kubernetes' `listElementNode`: none for `dyn`.
    pub fn item_type(&self) -> Option<&Type> {
        crate::types::arguments(self.ty()).next().map(Type::unwrapped)
    }

    /// The size of an item, as Kubernetes finds it: from the hints alone, so that it is unknown
    /// even for a list of literals.
    pub fn item_size(&self) -> Bounds {
        let hinted = self.sizes.hinted_item_size(self.expr);
        hinted.or_else(|| self.sizes.hints.unknown()).unwrap_or(Bounds::UNKNOWN)
    }

    /// As [`item_size`](Self::item_size), but it also knows literals, scalars and results of macros.
    pub fn best_item_size(&self) -> Bounds {
        let scalar =
            || self.item_type().filter(|item| crate::types::is_scalar(item)).map(|_| Bounds::ONE);
        scalar()
            .or_else(|| self.sizes.contents(self.expr)?.values)
            .unwrap_or_else(|| self.item_size())
    }
}
