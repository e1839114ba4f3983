//! The host's own types, which expressions pass around without looking inside.

use std::fmt::Debug;
use std::sync::Arc;

use kcel_value::{Arena, OpaqueClass, Value};

pub trait Opaque: Clone + Debug + PartialEq + Send + Sync + 'static {
    /// The name of the type in CEL, which no other type may have.
    const NAME: &'static str;
}

pub fn as_opaque<T: Opaque>(value: Value<'_>) -> Option<&T> {
    value.as_opaque()?.owned()
}

pub(crate) fn opaque_value<T: Opaque>(own: T, arena: &Arena) -> Value<'_> {
    let class = const {
        &OpaqueClass {
            name: T::NAME,
            go_type: Some(T::NAME),
            native_go_type: None,
            equal: |this, other| Some(this.owned::<T>() == as_opaque(other)),
            hash: |_, _| {},
            text: |this| this.owned::<T>().map(|own| format!("{own:?}")).unwrap_or_default(),
            size: None,
        }
    };
    arena.owned_opaque(class, Arc::new(own))
}
