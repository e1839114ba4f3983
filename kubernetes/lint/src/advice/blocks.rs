//! The blocks of rule sets, read for the same advice as a CRD's rules. A rule is judged under the
//! `when` of each block around it, and the checks and defaults of all blocks tell which objects count.

use std::rc::Rc;

use kcel_openapi::node::Selector;
use kcel_parser::Syntax;
use kcel_rules::block::{Given, Operation, Use};
use kcel_rules::{Block, Validator, Visit};
use serde_json::Value as Json;

use super::fields::{FieldId, NEW, OLD};
use super::logic::{Joint, Term};
use super::reading::{Variable, Variables, read_variable};
use super::rules::{Analysis, Context};
use crate::Finding;

/// Advice on the blocks that are `chosen`.
pub fn advise_on_blocks(validator: &Validator, chosen: &dyn Fn(&Block) -> bool) -> Vec<Finding> {
    let Some(schema) = validator.rule_sets_schema() else { return Vec::new() };
    let (mut analysis, mut findings) = (Analysis::new(schema), Vec::new());
    if validator.definition().namespaced {
        for root in [NEW, OLD] {
            let metadata = analysis.fields.child(root, Some("metadata"));
            analysis.assume_field(metadata, "namespace");
        }
    }
    // The blocks that are open: for the new object, and for the stored one, which passed them too.
    let mut open = [Vec::new(), Vec::new()];
    validator.survey_all(&mut |visit| {
        for (root, open) in [NEW, OLD].into_iter().zip(&mut open) {
            open.truncate(visit.depth);
            let ty = visit.scope.self_type().clone();
            let outer = open.last().cloned().unwrap_or_else(|| Context::at_root(root, ty.clone()));
            let advises = root == NEW && chosen(visit.block);
            let context = Context { ty, advises, in_rule_set: true, ..outer };
            open.push(analysis.block(&visit, context, &mut findings));
        }
    });
    analysis.conclude(&mut findings);
    findings
}

impl Analysis<'_> {
    /// Gives the context of its parts.
    fn block(
        &mut self,
        visit: &Visit<'_>,
        mut context: Context,
        out: &mut Vec<Finding>,
    ) -> Context {
        let block = visit.block;
        if let Some(step) = &block.step {
            let name = if let Selector::Name(name) = step { Some(&**name) } else { None };
            context.own = self.fields.child(context.own, name);
            context.old = context.old.map(|old| self.fields.child(old, name));
        }
        context.on_create &= block.during.is_empty() || block.during.contains(&Operation::Create);
        self.declare(block, &mut context);
        if !block.when.is_empty() {
            self.add_condition(&mut context, &block.location, &block.when);
        }
        self.keywords(block, &context);

        // From here on there is a value, except that an absent map is taken for an empty one.
        let outer = context.guard.clone();
        context.guard =
            Term::choice(self.fields.is_present(context.own), outer.clone(), Term::Constant(false));
        for (rule, compiled) in &visit.rules {
            self.add(&context, rule, compiled, out);
        }
        if visit.schema.values().is_some() || block.used.is_some() {
            context.guard = outer;
        }
        if let Some(used) = &block.used {
            context.variables = self.inputs(used, &context);
        }
        context
    }

    fn declare(&mut self, block: &Block, context: &mut Context) {
        for (name, given) in &block.given {
            let names = match given {
                Given::FirstOf(members) => &members[..],
                Given::Passed(list) => std::slice::from_ref(list),
                Given::Key | Given::Path | Given::Empty => &[],
            };
            let uses = names.iter().map(|field| self.fields.child(context.own, Some(field)));
            let variable = Variable::depending_on(uses);
            Rc::make_mut(&mut context.variables).insert(name.clone(), variable.into());
        }
        for written in &block.variables {
            let variable = self.variable(&written.expression, context);
            Rc::make_mut(&mut context.variables).insert(written.name.clone(), variable.into());
        }
    }

    fn variable(&mut self, source: &str, context: &Context) -> Variable {
        let scope = context.scope(true, &mut self.fields);
        let ast = kcel_parser::parse(source, Syntax::ALL).ok();
        ast.and_then(|ast| read_variable(&ast, scope, &mut self.fields))
            .unwrap_or_else(|| Variable::depending_on([NEW, OLD]))
    }

    /// The variables that a definition sees.
    fn inputs(&mut self, used: &Use, context: &Context) -> Rc<Variables> {
        let Ok(definition) = used.definition() else { return context.variables.clone() };
        let mut variables = match definition.inputs {
            Some(_) => Variables::new(),
            None => Variables::clone(&context.variables),
        };
        for (name, default) in
            definition.parameters.iter().chain(definition.inputs.iter().flatten())
        {
            let variable = match used.arguments.get(name).unwrap_or(default) {
                Json::String(source) if !definition.parameters.contains_key(name) => {
                    self.variable(source, context)
                }
                Json::Bool(constant) => self.variable(&constant.to_string(), context),
                _ => Variable::default(),
            };
            variables.insert(name.clone(), variable.into());
        }
        variables.into()
    }

    /// What they say of which fields an object has.
    fn keywords(&mut self, block: &Block, context: &Context) {
        let own = context.own;
        // Whatever its conditions, since they speak of the object as it was before.
        if block.default.is_some() {
            self.assume(own);
        }
        for computed in block.computed_defaults.iter().chain(&block.assignments) {
            self.assume_field(own, &computed.field);
        }
        let Some(keywords) = block.keywords.as_ref().filter(|it| !it.warning) else { return };
        let is_present = self.fields.is_present(own);
        if keywords.required.is_some() {
            // So is the map that it is a key of.
            let map = self.fields[own].parent.filter(|&parent| self.fields.is_map(parent));
            for place in [own].into_iter().chain(map) {
                self.constrain(context, self.fields.is_present(place), [place], false);
            }
        }
        if keywords.forbidden.is_some() {
            self.constrain(context, is_present.clone().negated(), [own], false);
        }
        if let Some(union) = keywords.union.as_ref().filter(|union| union.required.is_some()) {
            let members: Vec<_> =
                union.members.iter().map(|name| self.fields.child(own, Some(name))).collect();
            let any =
                Term::joined(Joint::Any, members.iter().map(|&it| self.fields.is_present(it)));
            self.constrain(context, Term::choice(is_present, any, Term::TRUE), members, false);
        }
        self.immutable.extend(keywords.immutable.as_ref().map(|_| own));
    }

    fn assume_field(&mut self, owner: FieldId, name: &str) {
        let field = self.fields.child(owner, Some(name));
        self.assume(field);
        if self.fields.is_map(owner) {
            self.assume(owner);
        }
    }
}
