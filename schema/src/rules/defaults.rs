//! `x-kcel-defaults`: defaults that an expression computes, applied from the root down.

use kcel_libs::go::Printed;
use kcel_runtime::Context;
use kcel_value::{Arena, Value};
use serde_json::Value as Json;

use super::{NodeRules, OBJECT_COST_LIMIT, PlannedDefault, inputs};
use crate::cause::Cause;
use crate::decode::{Decoder, Flags, Mode};
use crate::edit::{map_children, with_field};
use crate::node::Node;
use crate::path::{Step, Trail};
use crate::view::view;
use crate::wording::{marshal, to_json};

/// The object with its computed defaults, and the errors of those that could not be computed.
pub(crate) fn compute_defaults<'a>(
    root: &'a Node,
    object: Value<'a>,
    flags: &mut Flags,
    arena: &'a Arena,
) -> (Value<'a>, Vec<Cause>) {
    let mut pass = Defaulting::new(arena, flags);
    let object = pass.visit(root, object, Value::ABSENT, &Trail::ROOT);
    (object, pass.causes)
}

pub(crate) struct Defaulting<'p, 'a> {
    cx: Context<'a>,
    flags: &'p mut Flags,
    pub causes: Vec<Cause>,
    cost: u64,
}

impl<'p, 'a> Defaulting<'p, 'a> {
    pub fn new(arena: &'a Arena, flags: &'p mut Flags) -> Self {
        Self { cx: Context::new(arena), flags, causes: Vec::new(), cost: 0 }
    }

    pub fn arena(&self) -> &'a Arena {
        self.cx.arena()
    }

    fn visit(
        &mut self,
        node: &'a Node,
        value: Value<'a>,
        above: Value<'a>,
        at: &Trail<'_>,
    ) -> Value<'a> {
        let Some(rules) =
            node.rules.as_deref().filter(|rules| rules.computes_defaults && !value.is_null())
        else {
            return value;
        };
        let (value, variables) = self.own(rules, node, value, above, at);
        map_children(value, self.arena(), &mut |step, child| {
            let child_node = match step {
                Step::Index(_) => node.items.as_deref(),
                Step::Field(name) | Step::Key(name) => node.child(name),
            };
            child_node.map_or(child, |child_node| {
                self.visit(child_node, child, variables, &at.then(step))
            })
        })
    }

    /// The value with the defaults that `rules` compute, and the variables for what is below it.
    pub fn own(
        &mut self,
        rules: &'a NodeRules,
        node: &'a Node,
        mut value: Value<'a>,
        above: Value<'a>,
        at: &Trail<'_>,
    ) -> (Value<'a>, Value<'a>) {
        let arena = self.cx.arena();
        let bind = |pass: &mut Self, value| {
            let own = if pass.flags.converts { view(node, value, arena) } else { value };
            (own, rules.bind_variables(own, None, above, &mut pass.cx))
        };
        let (mut own, mut variables) = bind(self, value);
        for default in &rules.defaults {
            if value.as_map().is_none() || self.cost > OBJECT_COST_LIMIT {
                break;
            }
            match self.compute(default, node, value, own, variables) {
                Ok(None) => {}
                Ok(Some(field)) => {
                    value = with_field(value, &default.field, field, arena);
                    (own, variables) = bind(self, value);
                }
                Err(problem) => {
                    let detail = format!("{problem} computing the default");
                    self.causes.push(Cause::invalid(
                        at.path().field(&default.field),
                        crate::Shown::Nothing,
                        detail,
                    ));
                }
            }
        }
        (value, variables)
    }

    /// The property's new value, if it has one.
    #[inline(never)]
    fn compute(
        &mut self,
        default: &'a PlannedDefault,
        node: &'a Node,
        object: Value<'a>,
        own: Value<'a>,
        variables: Value<'a>,
    ) -> Result<Option<Value<'a>>, String> {
        let present = object.field(&default.field);
        if present.is_some_and(|present| present.as_map().is_none()) {
            return Ok(None);
        }
        let expression = default.expression.as_ref().map_err(|error| error.detail.clone())?;
        let inputs = inputs(own, None, true, variables, &self.cx);
        let result = expression.program.evaluate(&mut self.cx, &inputs);
        self.cost =
            self.cost.saturating_add(self.cx.cost()).saturating_add(self.cx.take_deferred_cost());
        if self.cost > OBJECT_COST_LIMIT {
            return Err("ran out of cost budget".to_owned());
        }
        let result = result.map_err(|_| self.cx.failure().to_string())?;
        let result = kcel_value::Json::with_text(result, |value| Some(Printed(value).to_string()));
        let mut json = serde_json::to_value(result).map_err(|error| error.to_string())?;
        match (&mut json, present.map(to_json)) {
            (Json::Null, _) => return Ok(None),
            (_, None) => {}
            (Json::Object(computed), Some(Json::Object(given)))
                if computed.keys().any(|key| !given.contains_key(key)) =>
            {
                computed.extend(given);
            }
            _ => return Ok(None),
        }
        // Through text, so that it is pruned, defaulted and laid out as if the user had written it.
        let (arena, field) =
            (self.cx.arena(), node.child(&default.field).unwrap_or(Node::schemaless(true)));
        let decoded = Decoder::part(field, arena.str(&marshal(&json)), arena, Mode::Default)
            .map_err(|error| error.to_string())?;
        *self.flags |= Flags { suspect: true, ..decoded.flags };
        Ok(Some(decoded.value))
    }
}
