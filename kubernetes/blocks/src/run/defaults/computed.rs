//! The value that an expression gives a property.

use kcel_libs::go::Printed;
use kcel_openapi::decode::{Decoder, Mode};
use kcel_openapi::node::Node;
use kcel_openapi::{ComputedDefault, go};
use kcel_runtime::Failure;
use kcel_status::{BoundedList, Cause, Shown, marshal_in, tree_bytes};
use kcel_value::{Arena, MAX_MEMORY, Value};

use super::Changes;
use super::constants::has_properties;
use crate::plan::{Body, Plan};
use crate::run::{Cursor, OBJECT_COST_LIMIT, Scope};

impl<'a> Changes<'_, 'a> {
    /// The property's new value, if it has one.
    #[inline(never)]
    pub(super) fn compute(
        &mut self,
        plan: &'a Plan,
        body: &'a Body,
        index: usize,
        written: &ComputedDefault,
        cursor: &Cursor<'_, 'a>,
        scope: &Scope<'_, 'a>,
    ) -> Option<Value<'a>> {
        let is_default = index < plan.block.computed_defaults.len();
        let present = cursor.value.as_map()?.field(&written.field);
        if is_default && present.is_some_and(|present| present.as_map().is_none()) {
            return None;
        }
        let expression =
            plan.computed(body, index, written).as_ref().map_err(|error| error.detail.clone());
        let result = expression.and_then(|expression| {
            let result = self.evaluate(expression, cursor, scope);
            let result = result.map_err(|_| self.cx.failure().to_string())?;
            let result = result.as_optional().map_or(result, |inner| inner.unwrap_or(Value::NULL));
            if present.map_or(result.is_null(), |it| it.is_identical(result) && !it.is_null()) {
                return Ok(None);
            }
            let bytes = |value| tree_bytes(value, MAX_MEMORY).ok_or("the value is too large");
            let bytes = bytes(result)? + present.filter(|_| is_default).map_or(Ok(0), bytes)?;
            (self.meter.spend(bytes as u64 / 8).and_then(|()| self.meter.afford(bytes)))
                .map_err(|stop| Failure::from(stop).to_string())?;
            let arena = self.cx.arena();
            let result = if is_default { completed(result, present, arena) } else { Some(result) };
            result.map(|result| self.decode(result, cursor.node, &written.field)).transpose()
        });
        match result {
            Ok(field) => {
                self.flags.suspect |= field.is_some() && plan.block.in_schema;
                self.grew |= field.is_some_and(has_properties);
                return field;
            }
            Err(_) if self.cost > OBJECT_COST_LIMIT => {}
            Err(problem) => {
                let detail = format!(
                    "{problem} computing the {}",
                    if is_default { "default" } else { "value" }
                );
                self.verdict.causes.add(
                    Cause::invalid(cursor.path().field(&written.field), Shown::Nothing, detail),
                    self.meter,
                );
            }
        }
        None
    }

    /// Through text, so that it is pruned, defaulted and laid out as if the user had written it.
    fn decode(
        &mut self,
        value: Value<'a>,
        owner: &'a Node,
        field: &str,
    ) -> Result<Value<'a>, String> {
        let json = kcel_value::Json::with_text(value, |value| Some(Printed(value).to_string()));
        let text = marshal_in(json, self.cx.arena()).map_err(|error| error.to_string())?;
        if text == "null" || owner.is_root_metadata && matches!(text, "[]" | "{}") {
            return Ok(Value::ABSENT);
        }
        let (arena, node) = (self.cx.arena(), owner.child(field).unwrap_or(Node::schemaless(true)));
        let decoded = Decoder::part(node, text, arena, self.meter, Mode::Default)
            .map_err(|error| error.to_string())?;
        *self.flags |= decoded.flags;
        go::round_trip_field(node, decoded.value, arena).map_err(|(_, problem)| problem)
    }
}

/// What a computed default makes of a property: a map only adds the keys that it lacks.
fn completed<'a>(
    computed: Value<'a>,
    present: Option<Value<'a>>,
    arena: &'a Arena,
) -> Option<Value<'a>> {
    let Some(present) = present else { return Some(computed).filter(|it| !it.is_null()) };
    let (all, given) = computed.as_map().zip(present.as_map())?;
    let is_given = |key: Value<'_>| key.as_str().is_some_and(|key| given.field(key).is_some());
    all.iter().any(|(key, _)| !is_given(key)).then(|| arena.map(all.iter().chain(given.iter())))
}
