//! What a list or map literal costs, and the sizes of what it holds.

use kcel_parser::{Expr, List, MapEntry};
use kcel_value::Type;

use super::Coster;
use super::sizes::Contents;
use crate::Bounds;
use crate::types::{arguments, is_scalar};

const LIST_COST: Bounds = Bounds::exactly(10);
const MAP_COST: Bounds = Bounds::exactly(30);

impl<'a> Coster<'a> {
    pub(super) fn list(&mut self, expr: &Expr, list: &'a List) -> Bounds {
        let (mut cost, mut count, mut items) = (LIST_COST, Bounds::ZERO, None);
        for (index, item) in list.items.iter().enumerate() {
            cost += self.cost(item);
            let is_optional = self.sizes.is_model() && list.is_optional(index);
            if let Some(held) = if is_optional { held_by(item) } else { Some(item) } {
                count += if is_optional { Bounds::up_to(1) } else { Bounds::ONE };
                self.widen(&mut items, held);
            }
        }
        let values = items.or_else(|| self.size_of_no_part(expr, 0));
        self.record(expr, count, Contents { is_list: true, keys: Some(Bounds::ONE), values });
        cost
    }

    pub(super) fn map(&mut self, expr: &Expr, entries: &'a [MapEntry]) -> Bounds {
        let (mut cost, mut count) = (MAP_COST, Bounds::ZERO);
        let (mut keys, mut values) = (None, None);
        for entry in entries {
            cost += self.cost(&entry.key) + self.cost(&entry.value);
            count += if self.sizes.is_model() && entry.optional {
                Bounds::up_to(1)
            } else {
                Bounds::ONE
            };
            self.widen(&mut keys, &entry.key);
            self.widen(&mut values, &entry.value);
        }
        let keys = keys.or_else(|| self.size_of_no_part(expr, 0));
        let values = values.or_else(|| self.size_of_no_part(expr, 1));
        self.record(expr, count, Contents { is_list: false, keys, values });
        cost
    }

    fn record(&mut self, expr: &Expr, count: Bounds, contents: Contents) {
        let facts = self.sizes.facts(expr);
        (facts.size, facts.contents) = (Some(count.into()), Some(contents));
    }

    fn widen(&mut self, so_far: &mut Option<Bounds>, element: &Expr) {
        let size = self.sizes.size_or_unknown(element);
        *so_far = Some(so_far.map_or(size, |others| others.union(size)));
    }

    /// For an empty literal: the size of a part whose type is this parameter of the literal's.
    fn size_of_no_part(&self, literal: &Expr, parameter: usize) -> Option<Bounds> {
        let ty: Option<&Type> = arguments(self.sizes.checked.type_of(literal)).nth(parameter);
        match self.sizes.is_model() {
            true => ty.filter(|ty| is_scalar(ty)).map(|_| Bounds::ONE),
            false => Some(Bounds::ZERO),
        }
    }
}

/// What the cost model measures in place of the item `?optional`; `None` if it is surely empty.
fn held_by(optional: &Expr) -> Option<&Expr> {
    match optional.as_call().map(|call| (&*call.function, &call.args[..])) {
        Some(("optional.none", [])) => None,
        Some(("optional.of" | "optional.ofNonZeroValue", [held])) => Some(held),
        _ => Some(optional),
    }
}
