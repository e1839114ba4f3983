//! The Go values in an apply configuration that are not plain JSON.

use kcel_value::{Arena, ListKind, OpaqueClass, Value};

static FOREIGN: OpaqueClass = OpaqueClass {
    name: "Go value",
    go_type: None,
    native_go_type: None,
    equal: |_, _| None,
    hash: |_, _| {},
    text: |value| value.parts.as_str().unwrap_or_default().to_owned(),
    size: None,
};

/// A value of a Go type that no schema takes. `printed` is what `%v` makes of it.
pub fn foreign<'a>(go_type: &'static str, printed: &str, arena: &'a Arena) -> Value<'a> {
    arena.opaque(&FOREIGN, go_type, arena.string(printed))
}

pub fn foreign_type(value: Value<'_>) -> Option<&'static str> {
    value.as_opaque_of(&FOREIGN)?.data().copied()
}

/// Go's nil slice, which is an empty list until it is written as null. No other list in a patch has
/// a kind.
pub fn nil_list<'a>() -> Value<'a> {
    Value::list_of_kind(&[], ListKind::Set)
}

pub(super) fn is_nil_list(value: Value<'_>) -> bool {
    value.as_list().is_some_and(|list| list.items.is_empty() && list.kind == ListKind::Set)
}
