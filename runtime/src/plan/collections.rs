//! Planning list and map literals.

use kcel_parser::{Expr, List, MapEntry};

use super::{Plan, Planned, Planner};
use crate::node::Operand;
use crate::node::collection::{Element, LIST_COST, ListLiteral, MapLiteral};

impl<'t> Planner<'t> {
    pub(super) fn list(&mut self, expr: &Expr, list: &'t List) -> Plan {
        let parts =
            list.items.iter().enumerate().map(|(index, item)| (item, list.is_optional(index)));
        self.collection(expr, parts.collect(), LIST_COST, |parts| Operand::node(ListLiteral(parts)))
    }

    pub(super) fn map(&mut self, expr: &Expr, entries: &'t [MapEntry], cost: u64) -> Plan {
        let parts =
            entries.iter().flat_map(|entry| [(&entry.key, false), (&entry.value, entry.optional)]);
        self.collection(expr, parts.collect(), cost, |parts| Operand::node(MapLiteral(parts)))
    }

    fn collection(
        &mut self,
        expr: &Expr,
        written: Vec<(&'t Expr, bool)>,
        mut cost: u64,
        build: fn(Box<[Element]>) -> Operand,
    ) -> Plan {
        let mut parts = Vec::with_capacity(written.len());
        let mut literal = true;
        for (part, optional) in written {
            let planned = self.plan(part)?;
            literal &= planned.literal && !optional;
            cost += planned.cost;
            parts.push(Element { block: planned.into_block(), optional });
        }
        let planned = Planned::new(build(parts.into()), cost);
        if literal { self.fold_literal(expr, planned) } else { Ok(planned) }
    }
}
