//! What a rule sees at some place in an object, for trying expressions there.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use kcel_openapi::correlate::OldItems;
use kcel_openapi::view::view;
use kcel_openapi::{CelType, Schema};
use kcel_runtime::Context;
use kcel_status::{Path, Segment, Verdict};
use kcel_value::{Type, Value};

use super::{Decoded, Validator, anything};
use crate::plan::Route;
use crate::scope::{RuleScope, Source};

/// What a rule at one node is compiled against.
pub struct Typed<'a> {
    pub scope: RuleScope,
    pub schema: &'a Schema,
    /// The node, such as `spec.rules[*]`.
    pub at: String,
    /// The way to it in a CRD.
    pub location: Path,
    /// How many evaluations the server reckons with for one object.
    pub cardinality: u64,
}

/// The variables of a rule at one place.
pub struct Bound<'a> {
    pub own: Value<'a>,
    /// `None` on a create, and where the stored object has no value for it.
    pub old: Option<Value<'a>>,
    /// The schema's and the loaded rule sets', already evaluated; one that failed is invalid.
    pub variables: Value<'a>,
}

impl Validator {
    /// The node at `path`. A field and a key of the same name are the same step, and the key `*`
    /// stands for any item too.
    pub fn typed_at(&self, path: &Path) -> Result<Typed<'_>, String> {
        static ANYTHING: LazyLock<Schema> = LazyLock::new(anything);
        let mut schema = self.version().schema.as_ref().unwrap_or(&ANYTHING);
        let (mut here, mut at, mut repeats) = (Path::root(), String::new(), Some(1_u64));
        let version = Path::of(&["spec", "versions"]).index(self.index);
        let mut location = version.field("schema").field("openAPIV3Schema");
        let mut above: Option<RuleScope> = None;
        let mut steps = path.segments().iter();
        loop {
            let step = steps.next();
            if step.is_none() || !schema.variables.is_empty() {
                let (is_resource, name) =
                    (here.is_root() || schema.embedded_resource, format!("selfType.{at}"));
                let self_type = CelType::named(schema, is_resource, name.trim_end_matches('.'))
                    .ok_or_else(|| format!("rules cannot see {here}: it has no type"))?;
                let cardinality = repeats.unwrap_or_else(|| self_type.max_cardinality());
                let mut scope = match &above {
                    Some(above) => above.below(self_type),
                    None => RuleScope::new(self.release, self_type)
                        .with_functions(&self.planner.functions),
                };
                scope.declare(&schema.variables);
                if step.is_none() {
                    let route = self.route(path, false);
                    scope.add(
                        route.variable_names().map(|name| (name, Source::Input(Type::Dyn))),
                        false,
                    );
                    return Ok(Typed { scope, schema, at, location, cardinality });
                }
                above = Some(scope);
            }
            step.into_iter().for_each(|step| here.push(step.clone()));
            let name = match step {
                Some(Segment::Field(name) | Segment::Key(name)) => Some(name),
                _ => None,
            };
            if let Some((name, property)) =
                name.and_then(|one| schema.properties.get_key_value(one))
            {
                at.extend([if at.is_empty() { "" } else { "." }, name]);
                (schema, location) = (property, location.field("properties").key(name));
                continue;
            }
            let items = schema.items.as_deref().filter(|_| name.is_none_or(|name| name == "*"));
            let values = name.and(schema.additional_schema());
            let most = if items.is_some() { schema.max_items } else { schema.max_properties };
            repeats = repeats.zip(most).map(|(one, most)| one.saturating_mul(most.unsigned_abs()));
            schema = items.or(values).ok_or_else(|| format!("the schema has no {here}"))?;
            at.push_str("[*]");
            location =
                location.field(if items.is_some() { "items" } else { "additionalProperties" });
        }
    }

    /// Through the schema's own blocks, or those of users' rule sets.
    fn route(&self, path: &Path, in_schema: bool) -> Route<'_> {
        let plans = self
            .plans()
            .filter(|plan| plan.block.in_schema == in_schema && !plan.block.is_built_in());
        Route::to(path.segments(), plans, &self.root, &self.planner)
    }

    /// The values at `path` in the object.
    pub fn bound_at<'a>(
        &'a self,
        cx: &mut Context<'a>,
        write: &Decoded<'a>,
        path: &Path,
    ) -> Result<Bound<'a>, String> {
        let arena = cx.arena();
        let write = self.as_rule_sets_see(write, arena, &mut Verdict::default());
        let (mut node, mut value, mut stored) = (&*self.root, write.object, write.old);
        let (mut here, mut places) = (Path::root(), Vec::new());
        let mut steps = path.segments().iter();
        loop {
            let own = view(node, value, arena);
            let old = stored.filter(|old| !old.is_null()).map(|old| view(node, old, arena));
            places.push((own, old));
            let Some(step) = steps.next() else {
                let variables = [true, false].map(|in_schema| {
                    self.route(path, in_schema).variables(path.segments(), &places, cx)
                });
                return Ok(Bound { own, old, variables: evaluated(variables.concat(), cx) });
            };
            here.push(step.clone());
            let next = match step {
                Segment::Index(index) => {
                    let item = value.as_items().and_then(|items| items.get(*index)).copied();
                    stored = item.and_then(|item| OldItems::of(node, stored, arena).find(item));
                    node.items.as_deref().zip(item)
                }
                Segment::Field(name) | Segment::Key(name) => {
                    stored = stored.and_then(|old| old.field(name));
                    node.child(name).zip(value.field(name))
                }
            };
            (node, value) = next
                .filter(|(_, value)| !value.is_null())
                .ok_or_else(|| format!("the object has no {here}"))?;
        }
    }
}

/// Of two variables with one name, the later counts.
fn evaluated<'a>(variables: Vec<(&'a str, Value<'a>)>, cx: &mut Context<'a>) -> Value<'a> {
    let all: BTreeMap<_, _> = variables.into_iter().collect();
    if all.is_empty() {
        return Value::ABSENT;
    }
    cx.arena().map(all.into_iter().map(|(name, lazy)| {
        let value = cx.read(lazy).unwrap_or_else(|_| Value::invalid(cx.failure().message));
        (Value::string(name), value)
    }))
}
