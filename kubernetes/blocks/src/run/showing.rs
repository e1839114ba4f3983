//! The values that errors show. In place of Kubernetes' own validation, they are shown as it does.

use kcel_libs::go::Printed;
use kcel_openapi::edit::{map_children, with_field};
use kcel_openapi::go::declared::Type as GoType;
use kcel_openapi::go::{Empty, marshal};
use kcel_openapi::node::Node;
use kcel_status::{Cause, NOT_SHOWN, SegmentRef, Shown, is_showable};
use kcel_value::{Arena, Stop, Type, Value};
use serde_json::Value as Json;

use super::{Cursor, Run, Settings};
use crate::immutable;
use crate::keywords::{Checks, Subject};

/// `None` for one that is too large to show.
pub fn tree(value: Value<'_>) -> Option<Json> {
    let value = value.present().unwrap_or(Value::NULL);
    let json = kcel_value::Json::with_text(value, |value| Some(Printed(value).to_string()));
    is_showable(value).then(|| serde_json::to_value(json).ok()).flatten()
}

pub(super) fn show(value: Value<'_>, go_type: Option<&GoType>) -> Shown {
    match (tree(value), go_type) {
        (None, _) => NOT_SHOWN.into(),
        (Some(tree), Some(ty)) if tree.is_object() || tree.is_array() => {
            Shown::Verbatim(marshal(ty, &tree, Empty::Kept))
        }
        (Some(tree), _) => Shown::Json(tree),
    }
}

impl<'a> Run<'_, 'a> {
    /// The one that a rule set `named`, or else that of `ty`.
    pub(super) fn go_type(&self, named: &str, ty: &Type) -> Option<GoType> {
        match named {
            "" => self.settings.as_go.then(|| GoType::of(ty)).flatten(),
            named => GoType::named(named),
        }
    }

    /// Go takes a built-in kind's empty list or map for absent, as rules do here. But its messages
    /// show one as it was given: `[]`, not `null`. This is the value with those put back.
    #[cold]
    pub(super) fn as_given(&self, cursor: &Cursor<'_, 'a>) -> Value<'a> {
        let (root, arena) = (cursor.top(), self.cx.arena());
        let restored = self.restored.get_or_init(|| {
            let Settings { as_go, lost_empty_values, .. } = self.settings;
            let given = (as_go && lost_empty_values).then(|| self.body.parsed(arena))??;
            Some(restore(root.node, root.value, given, arena))
                .filter(|it| !it.is_identical(root.value))
        });
        restored.and_then(|restored| cursor.within(restored)).unwrap_or(cursor.value)
    }

    /// Gives the error of `immutable` its value and its diff.
    #[cold]
    pub(super) fn show_change(
        &self,
        cause: &mut Cause,
        checks: &Checks,
        subject: Subject<'_, 'a>,
        cursor: &Cursor<'_, 'a>,
    ) -> Result<(), Stop> {
        let Some((written, compared)) = checks.immutable().zip(checks.compared.as_ref()) else {
            return Ok(());
        };
        let (value, go_type) =
            (self.as_given(cursor), self.go_type(&written.go_type, &compared.0.ty));
        cause.value = show(value, go_type.as_ref());
        if written.diff {
            let diff = immutable::diff(Subject { value, ..subject }, go_type.as_ref())?;
            cause.detail = format!("{}\n{diff}", cause.detail);
        }
        Ok(())
    }
}

fn restore<'a>(node: &Node, settled: Value<'a>, given: Value<'a>, arena: &'a Arena) -> Value<'a> {
    if let Some(element) = node.items.as_deref().or(node.values()) {
        return map_children(settled, arena, &mut |step, child| {
            let given = match step {
                SegmentRef::Index(index) => {
                    given.as_items().and_then(|items| items.get(index).copied())
                }
                SegmentRef::Field(name) | SegmentRef::Key(name) => given.field(name),
            };
            given.map_or(child, |given| restore(element, child, given, arena))
        });
    }
    let fields = given.as_map().filter(|_| settled.as_object().is_some());
    fields.into_iter().flat_map(|fields| fields.iter()).fold(settled, |object, (name, given)| {
        let name = name.as_str().unwrap_or_default();
        let Some(node) = node.property(name) else { return object };
        let is_collection = node.items.is_some() || node.values().is_some();
        match object.field(name) {
            Some(field) if !field.is_null() => {
                with_field(object, name, restore(node, field, given, arena), arena)
            }
            _ if is_collection && given.size() == Some(0) => with_field(object, name, given, arena),
            _ => object,
        }
    })
}
