//! Planning list, map and object literals.

use kcel_parser::{Expr, List, MapEntry};
use kcel_value::{Constant, Type, Value};

use super::{Plan, Planned, Planner, Tree};
use crate::node::Operand;
use crate::node::collection::{Element, LIST_COST, ListLiteral, MAP_COST, MapLiteral, OBJECT_COST};

/// The planned parts of a literal.
struct Parts {
    elements: Vec<Element>,
    cost: u64,
    is_constant: bool,
}

impl<'t> Planner<'t> {
    pub(super) fn list(&mut self, expr: &Expr, list: &'t List) -> Plan {
        let items = list.items.iter().enumerate();
        let parts = self.parts(items.map(|(index, item)| (item, list.is_optional(index))))?;
        self.collection(expr, parts, LIST_COST, |parts| Operand::node(ListLiteral(parts)))
    }

    pub(super) fn map(&mut self, expr: &Expr, entries: &'t [MapEntry]) -> Plan {
        let parts = self.entries(entries)?;
        self.collection(expr, parts, MAP_COST, |parts| Operand::node(MapLiteral(parts)))
    }

    /// An object of a named type is the map of the fields that it has.
    pub(super) fn object(&mut self, expr: &Expr, fields: &'t [MapEntry]) -> Plan {
        let mut parts = self.entries(fields)?;
        if let Tree::Checked(checked) = self.tree
            && let Type::Object(named) = checked.type_of(expr)
            && named.others.is_some()
        {
            let element = |value| Element {
                unspent: 0,
                block: Planned::literal(Constant::new(value)).into_block(),
                optional: false,
            };
            parts.elements.splice(..0, [Value::type_named(&named.name), Value::NULL].map(element));
            // cel-go folds no such literal, so it has its cost.
            parts.is_constant = false;
        }
        self.collection(expr, parts, OBJECT_COST, |parts| Operand::node(MapLiteral(parts)))
    }

    fn entries(&mut self, entries: &'t [MapEntry]) -> Plan<Parts> {
        self.parts(entries.iter().flat_map(|one| [(&one.key, false), (&one.value, one.optional)]))
    }

    fn parts(&mut self, written: impl Iterator<Item = (&'t Expr, bool)>) -> Plan<Parts> {
        let mut parts = Parts { elements: Vec::new(), cost: 0, is_constant: true };
        for (part, optional) in written {
            let planned = self.plan(part)?;
            parts.is_constant &= planned.literal && !optional;
            parts.cost += planned.cost;
            parts.elements.push(Element { block: planned.into_block(), optional, unspent: 0 });
        }
        Ok(parts)
    }

    fn collection(
        &self,
        expr: &Expr,
        mut parts: Parts,
        own_cost: u64,
        build: fn(Box<[Element]>) -> Operand,
    ) -> Plan {
        let mut unspent = if self.stops_at_errors() { own_cost } else { 0 };
        for part in parts.elements.iter_mut().rev() {
            part.unspent = unspent;
            unspent += part.block.cost;
        }
        let planned = Planned::new(build(parts.elements.into()), own_cost + parts.cost);
        if parts.is_constant { self.fold_literal(expr, planned) } else { Ok(planned) }
    }
}
