//! `x in [constants]`, which cel-go's planner makes a lookup that costs nothing.

use kcel_value::{Arena, Constant, MapBuilder, Value, View};

use super::calls::CallSite;
use super::{Planned, Planner};
use crate::graph::Check;
use crate::node::Operand;
use crate::node::comparison::{InConstants, Text};

impl Planner<'_> {
    /// `None`, with `site` as it was, for any other call.
    pub(super) fn constant_membership(&self, site: &mut CallSite<'_>) -> Option<Planned> {
        site.chosen.filter(|overload| overload.signature.id == "in_list")?;
        let items = site.args.get(1)?.as_literal()?.as_items()?;
        if items.is_empty() {
            return Some(Planned::literal(Constant::new(Value::FALSE)));
        }
        let keys = constant_keys(items)?;
        let texts: Option<Box<[_]>> = (self.optimises() && items.len() <= Text::MOST_SCANNED)
            .then(|| items.iter().filter_map(|item| item.as_str()).map(Text::new).collect());
        let item = site.args.swap_remove(0);
        let form = texts.clone().and_then(|texts| item.form.as_ref()?.checked(Check::OneOf(texts)));
        let cost = item.cost;
        let node = InConstants { operand: item.operand(), keys, texts };
        Some(Planned::new(Operand::node(node), cost).with_form(form))
    }
}

/// The set of cel-go's `maybeOptimizeSetMembership`, if every item is a bool, number or string.
fn constant_keys(items: &[Value<'_>]) -> Option<Constant> {
    let arena = Arena::new();
    let mut keys = MapBuilder::new(&arena);
    for &item in items {
        let (whole, real) = match item.view() {
            View::String(_) | View::Bool(_) => (None, None),
            View::Int(number) => (Some(i128::from(number)), Some(number as f64)),
            View::Uint(number) => (Some(i128::from(number)), Some(number as f64)),
            View::Double(number) => ((number.fract() == 0.0).then_some(number as i128), None),
            _ => return None,
        };
        let as_int = whole.and_then(|whole| i64::try_from(whole).ok()).map(Value::int);
        let as_uint = whole.and_then(|whole| u64::try_from(whole).ok()).map(Value::uint);
        for key in [Some(item), as_int, as_uint, real.map(Value::double)].into_iter().flatten() {
            keys.insert(key, Value::TRUE);
        }
    }
    Some(Constant::new(keys.finish()))
}
