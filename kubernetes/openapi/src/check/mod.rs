//! Every check but the rules, with the server's errors.

mod collections;
pub mod metadata;
mod openapi;
pub mod scale;

use kcel_value::{Arena, ListKind, Meter, Value};

use crate::node::Node;
pub use collections::{embedded_resources, is_unique, list_types};
pub use openapi::report;

/// Whether a value passes its node's own checks, which leaves out those of its parts.
pub fn passes_locally<'a>(
    node: &Node,
    value: Value<'a>,
    arena: &'a Arena,
    meter: &Meter<'_>,
) -> bool {
    openapi::is_silent(node, value, false, arena, meter)
        && (node.list_kind == ListKind::Plain
            || value.as_items().is_none_or(|items| is_unique(node, items, arena)))
        && (!node.embedded || collections::is_resource(value, meter))
}

/// Whether a value and its parts pass the OpenAPI keywords.
pub fn passes<'a>(node: &Node, value: Value<'a>, arena: &'a Arena, meter: &Meter<'_>) -> bool {
    openapi::is_silent(node, value, true, arena, meter)
}
