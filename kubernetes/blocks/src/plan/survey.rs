//! Compiling the whole of a plan, to list its rules and find its faults before any object comes.

use std::collections::BTreeMap;
use std::sync::Arc;

use kcel_openapi::go::declared::Type;
use kcel_openapi::node::{Node, Selector};
use kcel_openapi::{Rule, Schema, resolve_field_path};
use kcel_status::{Path, RuleInfo};
use kcel_value::ListKind;

use super::rules::untyped;
use super::{Body, Plan, Planner, Reach};
use crate::block::{Block, Given, suggestion};
use crate::compile::{CompiledRule, Problem, RuleError};
use crate::keywords::fits;
use crate::scope::{Frame, RuleScope, Source};

/// A block at one place in a kind.
pub struct Visit<'v> {
    pub block: &'v Block,
    /// How many blocks it is in.
    pub depth: usize,
    /// Its node, such as `spec.rules[*]`; empty for the root.
    pub at: &'v str,
    pub schema: &'v Arc<Schema>,
    pub scope: &'v RuleScope,
    /// The most values that can lie there.
    pub cardinality: u64,
    pub rules: Vec<(&'v Rule, &'v CompiledRule)>,
    /// Its rules and keyword checks.
    pub checks: Vec<Arc<RuleInfo>>,
}

pub struct Survey<'s> {
    pub planner: &'s Planner,
    visit: Option<&'s mut dyn FnMut(Visit<'_>)>,
    pub problems: Vec<Problem>,
    /// Each comparison with the stored value, by its document and place, with the list that keeps it
    /// from running at every use so far.
    transitions: BTreeMap<(usize, Path), Option<String>>,
    at: String,
    depth: usize,
    /// The user's `use` of the built-in definition in hand, which answers for its faults.
    borrower: Option<(usize, Path)>,
}

fn unknown_go_type(name: &str, keyword: &'static str) -> Option<RuleError> {
    let detail =
        || format!("{name:?} is not a Go type of the built-in kinds, such as core.v1.Taint");
    (!name.is_empty() && Type::named(name).is_none()).then(|| RuleError::plain(keyword, detail()))
}

#[derive(Clone, Copy)]
struct Multiplicity {
    cardinality: u64,
    /// Where in `at` the first list ends whose items are not paired with stored ones.
    unpaired: Option<usize>,
}

impl<'s> Survey<'s> {
    pub fn new(planner: &'s Planner, visit: Option<&'s mut dyn FnMut(Visit<'_>)>) -> Self {
        let (problems, transitions, at, depth, borrower) = Default::default();
        Self { planner, visit, problems, transitions, at, depth, borrower }
    }

    pub fn add(&mut self, plan: &Plan, root: &Node) {
        self.block(plan, root, Multiplicity { cardinality: 1, unpaired: None });
    }

    /// A rule set's comparisons with the stored value that can never run.
    pub fn idle_transitions(&self) -> impl Iterator<Item = Problem> {
        self.transitions.iter().filter_map(|((source, location), list)| {
            let detail = format!(
                "this check never runs: the items of `{}` are not paired with old ones, which takes \
                 `x-kubernetes-list-type: map`",
                list.as_ref()?
            );
            let error = RuleError::plain("", detail);
            Some(Problem { location: location.clone(), source: *source, error })
        })
    }

    fn block(&mut self, plan: &Plan, node: &Node, many: Multiplicity) {
        let body = plan.body(node, self.planner);
        self.own(plan, body, node, many);
        let lends = plan.block.used.is_some()
            && !plan.block.is_built_in()
            && plan.block.children().any(|used| used.is_built_in());
        if lends {
            self.borrower = Some((plan.block.source, plan.block.location.clone()));
        }
        self.depth += 1;
        if let Some(Ok(call)) = &body.call {
            self.block(&call.callee, node, many);
        }
        for part in &body.parts {
            let length = self.at.len();
            if let Some((node, many)) = self.enter(part, plan, node, many) {
                self.block(part, node, many);
            }
            self.at.truncate(length);
        }
        self.depth -= 1;
        self.borrower.take_if(|_| lends);
    }

    #[inline(never)]
    fn enter<'n>(
        &mut self,
        part: &Plan,
        owner: &Plan,
        node: &'n Node,
        mut many: Multiplicity,
    ) -> Option<(&'n Node, Multiplicity)> {
        match part.reach {
            Reach::Here => return Some((node, many)),
            // It is for another release.
            Reach::Nowhere if owner.site.schema.go.foreign_field(part.name()).is_some() => {
                return None;
            }
            Reach::Nowhere => {
                self.misfit(&part.block, "", self.nowhere(part, &owner.site.schema));
                return None;
            }
            Reach::Field(_) | Reach::Key => {
                self.at.extend([if self.at.is_empty() { "" } else { "." }, part.name()]);
            }
            Reach::Items | Reach::Values => {
                if part.reach == Reach::Items && node.list_kind != ListKind::Map {
                    many.unpaired.get_or_insert(self.at.len());
                }
                let each = owner.site.self_type.as_ref().map_or(u64::MAX, |own| own.max_elements);
                let most = part.site.self_type.as_ref().map_or(u64::MAX, |it| it.max_cardinality());
                many.cardinality = many.cardinality.saturating_mul(each).min(most);
                self.at.push_str("[*]");
            }
        }
        Some((node.part(if let Reach::Field(slot) = part.reach { slot } else { None }), many))
    }

    fn nowhere(&self, part: &Plan, schema: &Schema) -> String {
        let (owner, name) = (if self.at.is_empty() { "the object" } else { &self.at }, part.name());
        if part.block.step == Some(Selector::Each) {
            format!("{owner} is neither a list nor a map")
        } else if schema.items.is_some() {
            format!("{owner} is a list: write {owner}[*].{name}")
        } else {
            let near = suggestion(name, schema.properties.keys().map(String::as_str));
            format!("{owner} has no field {name:?}{near}")
        }
    }

    /// All of a block but its parts.
    #[inline(never)]
    fn own(&mut self, plan: &Plan, body: &Body, node: &Node, many: Multiplicity) {
        let block = &*plan.block;
        self.check_keys(plan, body, node);
        let arguments = body.call.iter().flatten().flat_map(|call| &call.arguments);
        body.frames.iter().chain(arguments).for_each(|frame| self.check_variables(plan, frame));
        let computed = block.computed_defaults.iter().chain(&block.assignments);
        for (index, written) in computed.enumerate() {
            if let Err(error) = plan.computed(body, index, written) {
                self.expression_problem(block, written.source, &written.location, error);
            }
        }
        let rules =
            if block.rules.is_empty() { &[][..] } else { &plan.rules(body, self.planner).all };
        for rule in rules {
            let (written, compiled) = (&rule.written, rule.worded(self.planner));
            if let Some(error) = &compiled.error {
                self.problem(written.source, &written.location, error.clone());
            } else if block.in_schema {
                continue;
            } else if let Err(problem) = resolve_field_path(&plan.site.schema, &written.field_path)
            {
                let error = RuleError::plain("fieldPath", format!("fieldPath {problem}"));
                self.problem(written.source, &written.location, error);
            } else if let Some(error) = unknown_go_type(&written.go_type, "goType") {
                self.problem(written.source, &written.location, error);
            } else if rule.needs_old() {
                self.transition(block, rule.info().location.clone(), many);
            }
        }
        if let Some(immutable) = block.keywords.as_ref().and_then(|it| it.immutable.as_ref()) {
            if let Some(error) = unknown_go_type(&immutable.go_type, "immutable") {
                self.problem(block.source, &block.location, error);
            }
            self.transition(block, block.location.field("immutable"), many);
        }
        let Some(visit) = &mut self.visit else { return };
        let keywords = body.checks.iter().flatten().flat_map(|checks| checks.infos(block));
        visit(Visit {
            block,
            depth: self.depth,
            at: &self.at,
            schema: &plan.site.schema,
            scope: &body.scope,
            cardinality: many.cardinality,
            rules: rules.iter().map(|rule| (&*rule.written, rule.worded(self.planner))).collect(),
            checks: keywords
                .map(|(_, info)| info)
                .chain(rules.iter().map(|rule| rule.info()))
                .cloned()
                .collect(),
        });
    }

    fn transition(&mut self, block: &Block, location: Path, many: Multiplicity) {
        if !block.is_built_in() {
            let list = many.unpaired.map(|end| self.at[..end].to_owned());
            let known = self.transitions.entry((block.source, location)).or_insert(list.clone());
            known.take_if(|_| list.is_none());
        }
    }

    fn check_keys(&mut self, plan: &Plan, body: &Body, node: &Node) {
        let (block, site) = (&*plan.block, &plan.site);
        for error in [
            body.when.as_ref().and_then(|it| it.as_ref().err()),
            plan.field(body).and_then(|it| it.as_ref().err()),
            body.checks.as_ref().and_then(|it| it.as_ref().err()),
        ] {
            error
                .into_iter()
                .for_each(|error| self.problem(block.source, &block.location, error.clone()));
        }
        if let Some(Err(message)) = &body.call {
            self.misfit(block, "", message);
        }
        for (_, given) in &block.given {
            match given {
                Given::Key if site.key.is_none() => {
                    self.misfit(
                        block,
                        "key",
                        "only an item of a list or a value of a map has a key",
                    );
                }
                Given::Passed(list)
                    if site.schema.property(list).is_none_or(|it| it.items.is_none()) =>
                {
                    self.misfit(block, "passed", format!("there is no list {list:?} here"));
                }
                _ => {}
            }
        }
        let Some(default) = &block.default else { return };
        let in_metadata = node.is_root_metadata || self.at.starts_with("metadata.");
        if in_metadata || site.key.is_some() || self.at.is_empty() {
            let message =
                "only a property outside the metadata can have a `default`; use `computedDefaults`";
            self.misfit(block, "default", message);
        } else if !fits(default, &site.schema) {
            self.misfit(
                block,
                "default",
                format!("this field is of type {}", site.schema.type_name),
            );
        }
    }

    fn check_variables(&mut self, plan: &Plan, frame: &Arc<Frame>) {
        for (position, variable) in frame.variables.iter().enumerate() {
            let Source::Computed(computed) = &variable.source else { continue };
            let error = match frame.compiled(position) {
                _ if plan.block.in_schema && plan.site.self_type.is_none() => {
                    &untyped(&plan.site, "expression")
                }
                Some(Err(error)) => error,
                _ => continue,
            };
            self.expression_problem(
                &plan.block,
                computed.written.source,
                &computed.written.location,
                error,
            );
        }
    }

    /// In a rule set, the entry of a variable or a default is the expression itself.
    fn expression_problem(
        &mut self,
        block: &Block,
        source: usize,
        location: &Path,
        error: &RuleError,
    ) {
        let keyword = if block.in_schema { error.keyword } else { "" };
        self.problem(source, location, RuleError { keyword, ..error.clone() });
    }

    fn misfit(&mut self, block: &Block, keyword: &'static str, message: impl Into<String>) {
        self.problem(block.source, &block.location, RuleError::plain(keyword, message));
    }

    fn problem(&mut self, source: usize, location: &Path, error: RuleError) {
        self.problems.push(match self.borrower.clone() {
            Some((source, location)) => {
                let detail =
                    format!("this built-in definition does not fit here: {}", error.detail);
                Problem { location, source, error: RuleError::plain("", detail) }
            }
            None => Problem { location: location.clone(), source, error },
        });
    }
}
