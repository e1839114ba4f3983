//! `x-kubernetes-validations`, with our variables and computed defaults.

mod attach;
mod compile;
mod defaults;
mod failure;
mod glance;
mod run;

use std::sync::Arc;

use kcel_runtime::{Context, Joined};
use kcel_value::{Layout, ObjectBuilder, Value};

use crate::cause::{Reason, RuleId};
use crate::edit::reopen;
use crate::model::Rule;
use crate::path::Path;
pub(crate) use attach::{Attached, Attacher, Written, attach};
use compile::input;
pub use compile::{CompiledRule, Expression, RuleError, RuleScope};
pub(crate) use defaults::{Defaulting, compute_defaults};
pub(crate) use run::{Place, Run, Settings, Stop};

/// What the API server lets the rules of one object cost.
pub const OBJECT_COST_LIMIT: u64 = 10_000_000;

/// A rule of a schema.
#[derive(Clone, Debug)]
pub struct RuleInfo {
    pub rule: Rule,
    /// Its node, such as `spec.rules[*]`; empty for the root.
    pub at: String,
    pub error: Option<RuleError>,
}

/// An expression that does not compile: a rule's, a variable's or a computed default's.
#[derive(Clone, Debug)]
pub struct Problem {
    /// The entry that holds it, and the document that this is in.
    pub location: Path,
    pub source: usize,
    pub error: RuleError,
}

impl Problem {
    /// The place of the expression, or of whatever else is wrong.
    pub fn path(&self) -> Path {
        match self.error.keyword {
            "" => self.location.clone(),
            keyword => self.location.field(keyword),
        }
    }
}

/// The expressions of a node, and the way to those below it.
#[derive(Default)]
pub(crate) struct NodeRules {
    rules: Box<[PlannedRule]>,
    /// The rules that are `joined` as one program.
    joined: Option<Arc<Joined>>,
    /// How many are not.
    apart: u64,
    variables: Option<Variables>,
    defaults: Box<[PlannedDefault]>,
    /// The slots of the properties that have expressions in them.
    fields: Box<[usize]>,
    in_items: bool,
    in_values: bool,
    /// Only at the root.
    glance: Option<glance::Glance>,
    /// Whether this node or one below it computes a default.
    computes_defaults: bool,
}

struct PlannedRule {
    id: RuleId,
    compiled: Arc<CompiledRule>,
    reason: Reason,
    field_path: Option<Path>,
    optional_old_self: bool,
    /// Whether running it is only a matter of evaluating `rule` with `self`.
    is_plain: bool,
    joined: bool,
}

impl PlannedRule {
    /// Whether it is skipped, with no word, where nothing is stored.
    fn needs_old(&self) -> bool {
        self.compiled.uses_old_self && !self.optional_old_self && self.compiled.error.is_none()
    }
}

struct PlannedDefault {
    field: String,
    expression: Result<Expression, RuleError>,
}

struct Variables {
    /// Every variable in scope. Those of the nodes above keep their slots.
    layout: Arc<Layout>,
    declared: Box<[PlannedVariable]>,
}

struct PlannedVariable {
    slot: usize,
    shadows: bool,
    /// Or the message that reading it fails with.
    expression: Result<Expression, String>,
}

/// The values of an expression's variables.
pub type Inputs<'a> = [Value<'a>; input::COUNT];

/// `oldSelf` is absent on a create, unless it is an optional.
#[inline(always)]
pub(crate) fn inputs<'a>(
    own: Value<'a>,
    old: Option<Value<'a>>,
    optional_old: bool,
    variables: Value<'a>,
    cx: &Context<'a>,
) -> Inputs<'a> {
    let old = if optional_old { cx.arena().optional(old) } else { old.unwrap_or(Value::ABSENT) };
    [own, old, variables, Value::ABSENT]
}

impl NodeRules {
    #[inline(always)]
    fn has_own(&self) -> bool {
        !self.rules.is_empty() || self.variables.is_some()
    }

    pub fn computes_defaults(&self) -> bool {
        self.computes_defaults
    }

    pub fn compiled(&self) -> impl Iterator<Item = &CompiledRule> {
        self.rules.iter().map(|rule| &*rule.compiled)
    }

    /// Of the variables that this node itself declares.
    pub fn variable_names(&self) -> impl Iterator<Item = &str> {
        self.variables.iter().flat_map(|Variables { layout, declared }| {
            declared.iter().map(|variable| &*layout.names()[variable.slot])
        })
    }

    /// `variables` at this node, given their value above it. None is evaluated until it is read.
    pub fn bind_variables<'a>(
        &'a self,
        own: Value<'a>,
        old: Option<Value<'a>>,
        above: Value<'a>,
        cx: &mut Context<'a>,
    ) -> Value<'a> {
        let Some(Variables { layout, declared }) = &self.variables else { return above };
        let arena = cx.arena();
        let mut object = ObjectBuilder::new(arena, layout);
        let inherited = above.as_object().map_or(&[][..], |above| above.slots);
        object.slots().iter_mut().zip(inherited).for_each(|(slot, &value)| *slot = value);
        let close = |object: ObjectBuilder<'a>, cx: &mut Context<'a>| {
            let variables = object.finish();
            cx.scope_deferred(arena.alloc(inputs(own, old, true, variables, cx)));
            variables
        };
        for variable in declared {
            let value = match &variable.expression {
                Ok(expression) => cx.defer(&layout.names()[variable.slot], &expression.program),
                Err(message) => Value::invalid(message),
            };
            // It, and those before it, must go on seeing the variable that it hides.
            if variable.shadows {
                let Some(earlier) = close(object, cx).as_object() else { return above };
                object = reopen(earlier, arena);
            }
            object.set(variable.slot, value);
        }
        close(object, cx)
    }
}
