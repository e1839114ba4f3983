//! What rule sets change in a schema: constant defaults, and the force of its own keywords.

use std::sync::Arc;

use super::block::{Block, Force, Published, Way};
use crate::model::{Additional, Schema};

/// A `relax` or an `enforce`, and the way to where it starts.
#[derive(Clone, Copy)]
struct Order<'b> {
    way: &'b [&'b Way],
    keyword: Published,
    force: Force,
}

/// A path that the schema lacks is passed over here, and reported by planning.
pub(crate) fn amended(schema: &Schema, rule_sets: &[Arc<Block>]) -> Schema {
    let (mut schema, mut found) = (schema.clone(), Vec::new());
    for root in rule_sets {
        let first = found.len();
        visit(root, &mut schema, &mut Vec::new(), &mut found);
        // The last that applies counts: a later rule set, and within one the longer path.
        found[first..].sort_by_key(|(way, _)| way.len());
    }
    let orders: Vec<_> =
        found.iter().map(|&(ref way, (keyword, force))| Order { way, keyword, force }).collect();
    apply(&mut schema, &orders);
    schema
}

fn element(schema: &mut Schema) -> Option<&mut Schema> {
    match (&mut schema.items, &mut schema.additional_properties) {
        (Some(element), _) | (_, Some(Additional::Schema(element))) => Some(element),
        _ => None,
    }
}

fn visit<'b>(
    block: &'b Block,
    schema: &mut Schema,
    way: &mut Vec<&'b Way>,
    found: &mut Vec<(Vec<&'b Way>, (Published, Force))>,
) {
    found.extend(block.published.iter().map(|&order| (way.clone(), order)));
    if block.default.is_some() {
        schema.default.clone_from(&block.default);
    }
    for part in &block.parts {
        let inner = match &part.step {
            None => Some(&mut *schema),
            Some(Way::Name(name)) => schema.properties.get_mut(name).map(Box::as_mut),
            Some(Way::Each) => element(schema),
        };
        let length = way.len();
        way.extend(&part.step);
        inner.into_iter().for_each(|inner| visit(part, inner, way, found));
        way.truncate(length);
    }
}

fn force(orders: &[Order<'_>], keyword: Published) -> Option<Force> {
    orders
        .iter()
        .rfind(|order| order.way.is_empty() && order.keyword == keyword)
        .map(|order| order.force)
}

/// The orders that reach the child at which `leads_there` points.
fn below<'b>(orders: &[Order<'b>], leads_there: impl Fn(&Way) -> bool) -> Vec<Order<'b>> {
    let reaching = orders.iter().filter_map(|&order| match order.way {
        [] => Some(order),
        [step, way @ ..] => leads_there(step).then_some(Order { way, ..order }),
    });
    reaching.collect()
}

fn apply(schema: &mut Schema, orders: &[Order<'_>]) {
    if orders.is_empty() {
        return;
    }
    match force(orders, Published::Enum) {
        Some(Force::Relaxed) => schema.allowed.clear(),
        Some(Force::Enforced) => schema.advisory.allowed = false,
        None => {}
    }
    if let Some(force) = force(orders, Published::ListKeys) {
        (schema.advisory.list_keys, schema.allows_repeats) = (false, force == Force::Relaxed);
    }
    for (name, property) in &mut schema.properties {
        let orders = below(orders, |step| matches!(step, Way::Name(own) if own == name));
        match force(&orders, Published::Required) {
            Some(Force::Relaxed) => schema.required.retain(|required| required != name),
            Some(Force::Enforced) => schema.advisory.required.retain(|required| required != name),
            None => {}
        }
        apply(property, &orders);
    }
    element(schema)
        .into_iter()
        .for_each(|element| apply(element, &below(orders, |step| *step == Way::Each)));
}
