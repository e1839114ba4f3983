//! The stage of a server's own validating admission plugins, which are rule sets too.

use std::sync::Arc;

use kcel_openapi::decode::metadata::slot;
use kcel_status::{Cause, Path, Reason, Request, Verdict};
use kcel_value::{Arena, ObjectBuilder, Type, Value};

use super::check::Turn;
use super::{Decoded, Validator};
use crate::run::RootPlan;
use crate::scope::{Frame, Source};

pub(super) struct Plugins {
    /// `variables.namespaceLabels` and `variables.release`.
    inputs: Option<Arc<Frame>>,
    pub plans: Vec<RootPlan>,
}

impl Validator {
    pub(super) fn plugins(&self) -> &Plugins {
        self.plugins.get_or_init(|| {
            let inputs = [
                ("namespaceLabels", Type::map(Type::String, Type::String)),
                ("release", Type::Int),
            ];
            let mut scope = self.planner.rule_set_scope();
            let inputs =
                scope.add(inputs.into_iter().map(|(name, ty)| (name, Source::Input(ty))), false);
            let (blocks, schema) = (&self.version().plugin_rules, &self.version().schema);
            let plans = schema.iter().flat_map(|it| self.planner.rule_sets(blocks, it, &scope));
            Plugins { inputs, plans: plans.map(|plan| RootPlan { plan, precheck: None }).collect() }
        })
    }

    /// Judges a valid object. `labels_of` gives those of a Namespace: with none, there is nothing
    /// that a plugin could be told to do in it.
    #[inline(never)]
    pub fn run_plugins<'a>(
        &'a self,
        write: &Decoded<'a>,
        labels_of: &dyn Fn(&str) -> Option<Value<'a>>,
        request: &Request<'a>,
        arena: &'a Arena,
        verdict: &mut Verdict,
    ) {
        let text = |slot| write.meta().get(slot).as_str().unwrap_or_default();
        let labels = match self.definition.namespaced {
            true => labels_of(text(slot::NAMESPACE)),
            false => Some(arena.map([])),
        };
        let Some(labels) = labels else { return };
        let Plugins { inputs: Some(inputs), plans } = self.plugins() else { return };
        let mut variables = ObjectBuilder::new(arena, inputs.layout());
        variables.set(0, labels);
        variables.set(1, Value::int(self.release.minor().into()));

        let (earlier, root) = (verdict.warnings.len(), Path::root());
        let turn = Turn::Plugins(variables.finish());
        self.run_rule_sets(plans, turn, write, request, arena, verdict);

        if !verdict.is_allowed() {
            verdict.warnings.truncate(earlier);
            verdict.stored = None;
        }
        // What is forbidden as a whole is a denial, not a list of fields.
        let is_denial =
            |cause: &&mut Cause| cause.reason == Reason::Forbidden && cause.path == root;
        for cause in verdict.causes.iter_mut().filter(is_denial) {
            let name =
                [slot::NAME, slot::GENERATE_NAME].map(text).into_iter().find(|it| !it.is_empty());
            let (plural, name) = (&self.definition.plural, name.unwrap_or_default());
            let message = format!("{plural} {name:?} is forbidden: {}", cause.detail);
            let at = Path::of(&["metadata", "name"]);
            *cause = Cause::of_request(Reason::NotAdmitted, at, message).of_kind(cause.kind);
        }
    }
}
