//! The libraries that are mostly syntax. The parser expands their macros, and the planner runs them.

use kcel_parser::Syntax;
use kcel_parser::operators::MAP_INSERT;
use kcel_runtime::{Availability, Library, Overload};
use kcel_value::Type;

use crate::standard::{K, V};

pub(crate) fn two_variable() -> Library {
    let map = || Type::map(K, V);
    Library::new("Two-variable macros", Availability::since(32))
        .doc("Loops that name both a list's index and item, or a map's key and value.")
        .syntax(Syntax::TWO_VARIABLE)
        .with([
            Overload::global(MAP_INSERT, "@mapInsert_map_key_value", [map(), K, V], map())
                .doc("One step of `transformMap`.")
                .example("{'a': 1}.transformMap(k, v, v + 1)", "{'a': 2}"),
            Overload::global(MAP_INSERT, "@mapInsert_map_map", [map(), map()], map())
                .doc("One step of `transformMapEntry`. A key that comes twice is an error.")
                .example("{'a': 1}.transformMapEntry(k, v, {v: k})", "{1: 'a'}"),
        ])
}

/// `cel.bind`, which Kubernetes has only in device selectors.
pub fn bindings() -> Library {
    Library::new("Bindings", Availability::Addition)
        .doc("A name for a value, which is evaluated at most once, when it is first used.")
        .syntax(Syntax::BIND)
}

pub(crate) fn blocks() -> Library {
    Library::new("Blocks", Availability::Addition)
        .doc("Numbered values, as optimisers write an expression's repeated parts.")
        .syntax(Syntax::BLOCK)
}

pub(crate) fn quoted_fields(availability: Availability) -> Library {
    Library::new("Quoted field names", availability)
        .doc(
            "A field in backquotes may hold `-`, `.`, `/` and spaces: ``labels.`team-name` ``. \
             Before 1.37 this is an addition.",
        )
        .syntax(Syntax::BACKQUOTES)
}
