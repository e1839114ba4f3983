//! Go takes a built-in kind's empty list or map for absent, as rules do here. But its messages show
//! one as it was given: `[]`, not `null`.

use std::collections::HashMap;
use std::sync::Arc;

use kcel_openapi::edit::{map_children, with_field};
use kcel_openapi::node::Node;
use kcel_status::{Cause, Request, Shown, Step, Verdict, marshal};
use kcel_value::{Arena, Value};

use super::{Decoded, Validator};

impl Validator {
    /// Runs the rule sets again with the empty values put back, for the wording alone.
    #[cold]
    pub(super) fn show_empties<'a>(
        &'a self,
        write: &Decoded<'a>,
        json: &'a str,
        request: &Request<'a>,
        arena: &'a Arena,
        causes: &mut [Cause],
    ) {
        if !causes.iter().any(shows_null) {
            return;
        }
        let Ok(given) = kcel_document::json::parse(json, arena) else { return };
        let object = restore(&self.root, write.object, given, arena);
        if object.is_identical(write.object) {
            return;
        }
        let mut again = Verdict::default();
        self.run_rule_sets(&Decoded { object, ..*write }, false, request, arena, &mut again);
        let identity = |cause: &Cause| {
            (
                cause.rule.as_ref().map(|site| Arc::as_ptr(&site.rule)),
                cause.reason.as_str(),
                cause.field.clone(),
            )
        };
        // Where one rule gives several errors at a field, they cannot be paired.
        let mut worded = HashMap::new();
        for cause in &again.causes {
            worded.entry(identity(cause)).and_modify(|only| *only = None).or_insert(Some(cause));
        }
        for cause in causes.iter_mut().filter(|cause| shows_null(cause)) {
            if let Some(Some(other)) = worded.remove(&identity(cause)) {
                (cause.value, cause.detail) = (other.value.clone(), other.detail.clone());
            }
        }
    }
}

/// A diff may have left out the line that says `null`.
fn shows_null(cause: &Cause) -> bool {
    ["null", "\n@@ "].iter().any(|mark| cause.detail.contains(mark))
        || matches!(&cause.value, Shown::Json(value) if marshal(value).contains("null"))
}

fn restore<'a>(node: &Node, settled: Value<'a>, given: Value<'a>, arena: &'a Arena) -> Value<'a> {
    if let Some(element) = node.items.as_deref().or(node.values()) {
        return map_children(settled, arena, &mut |step, child| {
            let given = match step {
                Step::Index(index) => given.as_items().and_then(|items| items.get(index).copied()),
                Step::Field(name) | Step::Key(name) => given.field(name),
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
