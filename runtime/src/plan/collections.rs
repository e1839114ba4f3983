//! Planning list, map and object literals.

use kcel_parser::{Expr, List, MapEntry, Message};
use kcel_value::{Constant, Value};

use super::{Plan, Planned, Planner};
use crate::node::Operand;
use crate::node::collection::{
    Element, LIST_COST, ListLiteral, MAP_COST, MapLiteral, MessageLiteral, OBJECT_COST,
};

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

    /// An object of a named type is the map of the fields that it has, and a message is made of that.
    pub(super) fn object(&mut self, expr: &Expr, literal: &'t Message) -> Plan {
        let named = self.environment.declarations.named_type(&literal.name);
        let named =
            named.ok_or_else(|| self.issue(expr, format!("unknown type: {}", literal.name)))?;
        let mut parts = self.entries(&literal.fields)?;
        // cel-go folds no such literal, so it has its cost.
        parts.is_constant &= named.others.is_none() && named.message.is_none();
        if let Some(message) = named.message.clone() {
            let build = |parts| Operand::node(MessageLiteral(MapLiteral(parts), message));
            return self.collection(expr, parts, OBJECT_COST, build);
        }
        if named.others.is_some() {
            let element = |value| Element {
                unspent: 0,
                block: Planned::literal(Constant::new(value)).into_block(),
                optional: false,
            };
            parts.elements.splice(..0, [Value::type_named(&named.name), Value::NULL].map(element));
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
        build: impl FnOnce(Box<[Element]>) -> Operand,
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
