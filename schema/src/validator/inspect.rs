//! What a rule sees at some place in an object, for trying expressions there.

use kcel_runtime::Context;
use kcel_value::Value;

use super::{Validator, anything};
use crate::cel_type::CelType;
use crate::correlate::Twins;
use crate::model::Schema;
use crate::path::{Path, Segment};
use crate::rules::{Inputs, RuleScope, inputs};
use crate::verdict::{Request, UnknownFields, Verdict};
use crate::view::view;

/// The variables of a rule at one place.
pub struct Bound<'a> {
    /// Gives the environment in which to compile.
    pub scope: RuleScope,
    pub own: Value<'a>,
    /// `None` on a create, and where the stored object has no twin.
    pub old: Option<Value<'a>>,
    variables: Value<'a>,
}

impl<'a> Bound<'a> {
    /// The values for a program compiled in [`RuleScope::environment`] with the same option.
    /// Run it in the context that was given to [`Validator::scope_at`].
    pub fn inputs(&self, optional_old_self: bool, cx: &Context<'a>) -> Inputs<'a> {
        inputs(self.own, self.old, optional_old_self, self.variables, cx)
    }
}

impl Validator {
    /// Binds `self`, `oldSelf` and `variables` at `path` in the object, once that is pruned and
    /// defaulted. A field and a key of the same name are the same step.
    pub fn scope_at<'a>(
        &'a self,
        cx: &mut Context<'a>,
        json: &'a str,
        request: &Request<'a>,
        path: &Path,
    ) -> Result<Bound<'a>, String> {
        let (arena, anything) = (cx.arena(), anything());
        let request = Request { unknown_fields: UnknownFields::Ignore, ..*request };
        let write = self
            .prepare(arena, json, &request, &mut Verdict::default())
            .map_err(|cause| cause.to_string())?;
        let (mut node, mut schema) =
            (&*self.root, self.version().schema.as_ref().unwrap_or(&anything));
        let (mut value, mut old, mut here) = (write.object, write.old, Path::root());
        let mut bound: Option<Bound<'a>> = None;
        let mut steps = path.segments().iter();
        loop {
            let is_last = steps.len() == 0;
            if is_last || !schema.variables.is_empty() {
                let name = format!("selfType.{}", here.dotted());
                let self_type = CelType::named(
                    schema,
                    here.is_root() || schema.embedded_resource,
                    name.trim_end_matches('.'),
                );
                let self_type = self_type.ok_or_else(|| {
                    format!("rules cannot see {here}: its schema gives it no type")
                })?;
                let (mut scope, above) = match bound {
                    Some(above) => (above.scope.below(self_type), above.variables),
                    None => (RuleScope::new(self.release, self_type), Value::ABSENT),
                };
                schema.variables.iter().for_each(|variable| _ = scope.declare(variable));
                let (own, old) = (
                    view(node, value, arena),
                    old.filter(|old| !old.is_null()).map(|old| view(node, old, arena)),
                );
                let variables = node
                    .rules
                    .as_ref()
                    .map_or(above, |rules| rules.bind_variables(own, old, above, cx));
                bound = Some(Bound { scope, own, old, variables });
            }
            let Some(step) = steps.next() else {
                return bound.ok_or_else(|| format!("rules cannot see {here}"));
            };
            here.push(step.clone());
            let (next_node, next_schema, found): (_, Option<&Schema>, _) = match step {
                Segment::Index(index) => {
                    let item = value.as_items().and_then(|items| items.get(*index)).copied();
                    old = item.and_then(|item| Twins::of(node, old, arena).find(item));
                    (node.items.as_deref(), schema.items.as_deref(), item)
                }
                Segment::Field(name) | Segment::Key(name) => {
                    old = old.and_then(|old| old.field(name));
                    (
                        node.child(name),
                        schema.properties.get(name).or(schema.additional_schema()),
                        value.field(name),
                    )
                }
            };
            (node, schema) = next_node
                .zip(next_schema)
                .ok_or_else(|| format!("the schema does not describe {here}"))?;
            value = found.ok_or_else(|| format!("the object has no {here}"))?;
        }
    }
}
