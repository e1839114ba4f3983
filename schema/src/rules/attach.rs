//! Giving the nodes of a schema their compiled expressions.

use std::collections::HashMap;
use std::sync::Arc;

use kcel_runtime::Joined;
use kcel_value::{Layout, LayoutKind, Release, escape};

use super::glance::Glance;
use super::{
    CompiledRule, NodeRules, PlannedDefault, PlannedRule, PlannedVariable, Problem, RuleError,
    RuleInfo, RuleScope, Variables,
};
use crate::cause::{Reason, RuleId};
use crate::cel_type::CelType;
use crate::field_path::resolve_field_path;
use crate::model::{ComputedDefault, Rule, Schema, Variable};
use crate::node::{Node, Others};
use crate::path::Path;

/// The rules of a schema, parents first and properties in order of name.
#[derive(Default)]
pub(crate) struct Attached {
    pub rules: Vec<RuleInfo>,
    pub problems: Vec<Problem>,
}

pub(crate) fn attach(
    root: &mut Node,
    schema: &Schema,
    is_resource: bool,
    release: Release,
) -> Attached {
    let mut attacher = Attacher::new(release, Attached::default());
    if schema.any(&Schema::has_expressions) {
        attacher.node(root, schema, CelType::of(schema, is_resource), None, false);
    }
    let glance = Glance::of(root);
    if let Some(rules) = &mut root.rules {
        rules.glance = glance;
    }
    attacher.attached
}

/// What a rule compiles to depends on: the shape of `self`, two options and its expressions.
type Key<'s> = (u64, bool, bool, [&'s str; 5]);

/// The expressions at one place.
#[derive(Clone, Copy, Default)]
pub(crate) struct Written<'s> {
    pub variables: &'s [Variable],
    pub defaults: &'s [ComputedDefault],
    pub rules: &'s [Rule],
}

pub(crate) struct Attacher<'s> {
    release: Release,
    pub attached: Attached,
    /// Generated CRDs repeat a rule wherever its Go type is used.
    compiled: HashMap<Key<'s>, Arc<CompiledRule>>,
    joined: HashMap<Vec<*const CompiledRule>, Option<Arc<Joined>>>,
    /// The place in hand, as [`RuleInfo::at`].
    pub at: String,
}

impl<'s> Attacher<'s> {
    pub fn new(release: Release, attached: Attached) -> Self {
        Self {
            release,
            attached,
            compiled: HashMap::new(),
            joined: HashMap::new(),
            at: String::new(),
        }
    }

    /// A `hidden` node is one that the type of the node above leaves out. The server's walk does
    /// not go there, so its stock rules never run.
    fn node(
        &mut self,
        node: &mut Node,
        schema: &'s Schema,
        known: Option<Arc<CelType>>,
        above: Option<&RuleScope>,
        hidden: bool,
    ) {
        let self_type = known.or_else(|| {
            let name = format!("selfType.{}", self.at);
            schema
                .has_expressions()
                .then(|| CelType::named(schema, schema.embedded_resource, &name))
                .flatten()
        });
        let mut rules = Box::<NodeRules>::default();
        let written = Written {
            variables: &schema.variables,
            defaults: &schema.computed_defaults,
            rules: &schema.rules,
        };
        let own = schema
            .has_expressions()
            .then(|| {
                self.expressions(&mut rules, written, schema, self_type.clone(), above, hidden)
            })
            .flatten();
        let (scope, length) = (own.as_deref().or(above), self.at.len());

        let mut fields = Vec::new();
        for (name, property) in &schema.properties {
            let Some(slot) = node.slot(name) else { continue };
            let (known, left_out) = match escape::escape(name) {
                Some(escaped) => {
                    let known = self_type.as_ref().and_then(|object| object.fields.get(&*escaped));
                    (known.cloned(), known.is_none())
                }
                None => (
                    CelType::named(
                        property,
                        property.embedded_resource,
                        &format!("selfType.{}.{name}", self.at),
                    ),
                    false,
                ),
            };
            self.at.extend([if length == 0 { "" } else { "." }, name]);
            self.node(&mut node.fields[slot], property, known, scope, hidden || left_out);
            self.at.truncate(length);
            fields.extend(rules.leads_to(&node.fields[slot]).then_some(slot));
        }
        rules.fields = fields.into();

        let element = self_type.and_then(|collection| collection.element.clone());
        self.at.push_str("[*]");
        if let (Some(items), Some(schema)) = (&mut node.items, &schema.items) {
            self.node(items, schema, element.clone(), scope, hidden);
            rules.in_items = rules.leads_to(items);
        }
        if let (Others::Values(values), Some(schema)) =
            (&mut node.others, schema.additional_schema())
        {
            self.node(values, schema, element, scope, hidden);
            rules.in_values = rules.leads_to(values);
        }
        self.at.truncate(length);

        let leads_on = !rules.fields.is_empty() || rules.in_items || rules.in_values;
        let is_needed = leads_on || rules.has_own() || !rules.defaults.is_empty();
        node.rules = is_needed.then_some(rules);
    }

    /// Compiles a node's own expressions, and gives their scope.
    #[inline(never)]
    pub fn expressions(
        &mut self,
        rules: &mut NodeRules,
        written: Written<'s>,
        schema: &Schema,
        self_type: Option<Arc<CelType>>,
        above: Option<&RuleScope>,
        hidden: bool,
    ) -> Option<Box<RuleScope>> {
        let mut scope = self_type.map(|self_type| match above {
            Some(above) => above.below(self_type),
            None => RuleScope::new(self.release, self_type),
        });
        let untyped = |keyword| {
            let detail = format!(
                "rule declared on schema that does not support validation rules type: '{}'",
                schema.type_name
            );
            RuleError::plain(keyword, detail)
        };

        let mut declared = Vec::new();
        for variable in written.variables {
            let Some(scope) = &mut scope else {
                self.problem(&variable.location, variable.source, &untyped("expression"));
                continue;
            };
            let place = scope.slot_of(&variable.name);
            let expression = scope.declare(variable).map_err(|error| {
                self.problem(&variable.location, variable.source, &error);
                format!("variable {:?} does not compile: {}", variable.name, error.detail)
            });
            declared.push(PlannedVariable {
                slot: place.unwrap_or_else(|next| next),
                shadows: place.is_ok(),
                expression,
            });
        }
        rules.variables = scope.as_ref().filter(|_| !declared.is_empty()).map(|scope| Variables {
            layout: Layout::new(LayoutKind::Plain, scope.variable_names()),
            declared: declared.into(),
        });

        let defaults = written.defaults.iter().map(|default| {
            let expression = match &scope {
                _ if !schema.properties.contains_key(&default.field)
                    && schema.additional_schema().is_none() =>
                {
                    Err(RuleError::plain(
                        "field",
                        format!("the schema has no property {:?}", default.field),
                    ))
                }
                Some(scope) => scope.compile_default(default),
                None => Err(untyped("expression")),
            };
            let expression = expression
                .inspect_err(|error| self.problem(&default.location, default.source, error));
            PlannedDefault { field: default.field.clone(), expression }
        });
        rules.defaults = defaults.collect();
        rules.computes_defaults = !rules.defaults.is_empty();

        let planned = written.rules.iter().filter_map(|rule| {
            let compiled = match &scope {
                Some(scope) => self.compile(scope, rule),
                None => Arc::new(CompiledRule {
                    error: Some(untyped("rule")),
                    ..CompiledRule::default()
                }),
            };
            let planned = self.plan(rule, compiled, schema);
            (rule.extensions || !hidden).then_some(planned)
        });
        rules.rules = planned.collect();
        scope.iter().for_each(|scope| self.join(rules, scope));
        scope.map(Box::new)
    }

    /// Plans a node's plain rules once more, as one program.
    fn join(&mut self, rules: &mut NodeRules, scope: &RuleScope) {
        let extensions = |rule: &PlannedRule| self.attached.rules[rule.id.0].rule.extensions;
        let Some(first) = rules.rules.first().map(extensions) else { return };
        for rule in &mut rules.rules {
            let reads_only_self = rule.is_plain && !rule.compiled.uses_variables;
            rule.joined =
                reads_only_self && rule.compiled.rule.is_some() && extensions(rule) == first;
        }
        let joined = || rules.rules.iter().filter(|rule| rule.joined).map(|rule| &rule.compiled);
        rules.apart = (rules.rules.len() - joined().count()) as u64;
        let plan = || {
            let checked: Vec<_> =
                joined().flat_map(|rule| &rule.rule).map(|test| &test.checked).collect();
            scope.environment(first, false).plan_all(&checked).map(Arc::new)
        };
        rules.joined =
            self.joined.entry(joined().map(Arc::as_ptr).collect()).or_insert_with(plan).clone();
    }

    fn compile(&mut self, scope: &RuleScope, rule: &'s Rule) -> Arc<CompiledRule> {
        let sources = [
            &rule.rule,
            &rule.message_expression,
            &rule.for_each,
            &rule.field_expression,
            &rule.value_expression,
        ];
        let key = (
            scope.self_type().fingerprint,
            rule.extensions,
            rule.optional_old_self == Some(true),
            sources.map(String::as_str),
        );
        if let Some(compiled) = self.compiled.get(&key) {
            return compiled.clone();
        }
        let compiled = Arc::new(scope.compile(rule));
        // The key says nothing of the variables' types.
        if compiled.error.is_none()
            && !sources.iter().any(|source| rule.extensions && source.contains("variables"))
        {
            self.compiled.insert(key, compiled.clone());
        }
        compiled
    }

    fn plan(&mut self, rule: &Rule, compiled: Arc<CompiledRule>, schema: &Schema) -> PlannedRule {
        let id = RuleId(self.attached.rules.len());
        self.attached.rules.push(RuleInfo {
            rule: rule.clone(),
            at: self.at.clone(),
            error: compiled.error.clone(),
        });
        compiled.error.iter().for_each(|error| self.problem(&rule.location, rule.source, error));
        let optional_old_self = rule.optional_old_self == Some(true);
        PlannedRule {
            id,
            reason: rule
                .reason
                .as_ref()
                .and_then(|name| Reason::of_rule(name, rule.extensions))
                .unwrap_or(Reason::Invalid),
            field_path: resolve_field_path(schema, &rule.field_path)
                .ok()
                .filter(|path| !path.is_root()),
            optional_old_self,
            is_plain: compiled.error.is_none()
                && compiled.for_each.is_none()
                && !compiled.uses_old_self
                && !optional_old_self,
            joined: false,
            compiled,
        }
    }

    pub fn problem(&mut self, location: &Path, source: usize, error: &RuleError) {
        self.attached.problems.push(Problem {
            location: location.clone(),
            source,
            error: error.clone(),
        });
    }
}

impl NodeRules {
    /// Whether there is anything to do in `child`.
    fn leads_to(&mut self, child: &Node) -> bool {
        self.computes_defaults |= child.rules.as_ref().is_some_and(|rules| rules.computes_defaults);
        child.rules.is_some()
    }
}
