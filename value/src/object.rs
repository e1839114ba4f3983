//! Reading an object by slot.

use crate::{Layout, Map, Value};

/// A map whose known fields sit in slots.
#[derive(Clone, Copy, Debug)]
pub struct Object<'a> {
    pub layout: &'a Layout,
    /// One for each name of the layout; [`Value::ABSENT`] where the field is missing.
    pub slots: &'a [Value<'a>],
    /// The fields outside the layout.
    pub extras: Option<Map<'a>>,
}

impl<'a> Value<'a> {
    #[inline(always)]
    pub fn as_object(self) -> Option<Object<'a>> {
        self.as_cells().map(|(layout, extras, slots)| Object {
            layout,
            slots,
            extras: extras.as_map(),
        })
    }
}
