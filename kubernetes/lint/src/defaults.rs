//! Holding each `default` to its own schema and rules.

use kcel_openapi::Schema;
use kcel_rules::{DefaultCheck, HostFunctions};
use kcel_status::{Cause, Path, Reason};
use kcel_value::Release;
use serde_json::{Value as Json, json};

use crate::cursor::{Cursor, Edge};
use crate::problems::{Problems, short};
use crate::update::Waivers;
use crate::{Finding, Mark, Options, Problem};

/// The defaults of one schema, which share a cost budget.
pub(crate) struct Defaults {
    release: Release,
    functions: HostFunctions,
    may_be_unpruned: bool,
    spent: u64,
    is_exhausted: bool,
}

impl Defaults {
    pub fn new(options: Options, waivers: &Waivers) -> Self {
        let (release, functions) = (options.release, options.functions().clone());
        Self {
            release,
            functions,
            may_be_unpruned: waivers.pruned_defaults,
            spent: 0,
            is_exhausted: false,
        }
    }

    pub fn check(&mut self, node: &Cursor<'_>, out: &mut Problems) {
        let Some(value) = node.schema().default.as_ref().filter(|_| !self.is_exhausted) else {
            return;
        };
        let (at, release, spent) = (&node.keyword("default"), self.release, self.spent);
        let report = DefaultCheck {
            schema: node.schema(),
            is_resource: node.is_root(),
            at,
            release,
            functions: &self.functions,
            spent,
        }
        .run(value);
        let invalid = |detail: String| Cause::invalid(at.clone(), value.clone(), detail);
        let resources = match surrounded(node, value) {
            Some(object) => {
                let faults: Vec<_> =
                    metadata_causes(object, release).iter().map(Cause::to_string).collect();
                let all = if faults.len() > 1 {
                    format!("[{}]", faults.join(", "))
                } else {
                    faults.concat()
                };
                Vec::from_iter(
                    (!all.is_empty())
                        .then(|| invalid(format!("must result in valid metadata: {all}"))),
                )
            }
            None => {
                if report.has_unknown_fields && !self.may_be_unpruned {
                    out.add(invalid("must not have unknown fields".into()));
                }
                report.resources
            }
        };
        let first = [resources, report.keywords, report.rules]
            .into_iter()
            .find(|causes| !causes.is_empty());
        for cause in first.into_iter().flatten() {
            out.add(explained(cause));
        }
        self.spent = spent.saturating_add(report.cost);
        self.is_exhausted = report.exhausted;
    }
}

/// Whether the node has a default that pruning would change.
pub(crate) fn is_unpruned(node: &Cursor<'_>, release: Release) -> bool {
    let (schema, at) = (node.schema(), &Path::root());
    let check = DefaultCheck {
        schema,
        is_resource: node.is_root(),
        at,
        release,
        functions: HostFunctions::NONE,
        spent: 0,
    };
    let value = schema.default.as_ref().filter(|value| value.is_object() || value.is_array());
    value.is_some_and(|value| {
        surrounded(node, value).is_none() && check.run(value).has_unknown_fields
    })
}

fn explained(cause: Cause) -> Problem {
    if cause.kind == kcel_status::Kind::Compilation {
        let text =
            format!("{}: cannot be checked, as a rule on it does not compile", short(&cause.path));
        let finding = Finding::new("", Mark::Value(cause.path.clone()), text);
        return Problem::worded(cause, finding);
    }
    let lacks_field =
        cause.reason == Reason::Required || cause.kind == kcel_status::Kind::NoSuchKey;
    let mut problem = Problem::from(cause);
    if lacks_field {
        problem.help(
            "a default is checked before the defaults of its own fields are applied: \
            repeat them in it",
        );
    }
    problem
}

/// The resource that `value` would make, if the node is in one's `apiVersion`, `kind` or `metadata`.
fn surrounded(node: &Cursor<'_>, value: &Json) -> Option<Json> {
    let resource = (0..=node.depth()).rev().find(|&depth| node.is_resource_at(depth))?;
    node.resources_above_meta().next_back().filter(|&depth| depth == resource)?;
    Some(node.steps[resource..].iter().rev().fold(value.clone(), |inner, (step, _)| match *step {
        Edge::Property(name) => json!({ name: inner }),
        Edge::Items => json!([inner]),
        _ => json!({ "key": inner }),
    }))
}

/// What is wrong with the `apiVersion`, `kind` or `metadata` that `object` has.
pub(crate) fn metadata_causes(mut object: Json, release: Release) -> Vec<Cause> {
    if let Some(fields) = object.as_object_mut() {
        fields.entry("apiVersion").or_insert("validation/v1".into());
        fields.entry("kind").or_insert("Validation".into());
    }
    let schema = &Schema { type_name: "object".into(), ..Schema::default() };
    DefaultCheck {
        schema,
        is_resource: true,
        at: &Path::root(),
        release,
        functions: HostFunctions::NONE,
        spent: 0,
    }
    .run(&object)
    .resources
}
