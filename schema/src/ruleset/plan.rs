//! Compiling the blocks of a rule set against one version's schema.

use std::sync::{Arc, LazyLock};

use kcel_value::{Arena, Constant, Layout, LayoutKind, Release, Type, escape, from_json};
use serde_json::{Value as Json, json};

use super::block::{Block, Given, Operation, Way};
use super::keywords::{Checks, Keywords, fits};
use super::suggestion;
use crate::cel_type::CelType;
use crate::field_path::resolve_field_path;
use crate::lint::RuleCost;
use crate::model::{Reader, Schema};
use crate::node::Node;
use crate::path::Path;
use crate::rules::{Attached, Attacher, Expression, NodeRules, RuleError, RuleScope, Written};

/// A block, ready to run.
#[derive(Default)]
pub(crate) struct Plan {
    pub(super) reach: Reach,
    pub(super) during: Vec<Operation>,
    pub(super) given: Option<Givens>,
    /// Its variables and computed defaults.
    pub(super) declarations: NodeRules,
    pub(super) when: Option<Expression>,
    pub(super) report_as: String,
    pub(super) checks: Option<Box<Checks>>,
    pub(super) rules: Option<NodeRules>,
    pub(super) parts: Vec<Plan>,
    /// Whether it has something to say where there is no value.
    pub(super) minds_absence: bool,
    /// Whether it, or a block below, computes a default.
    pub(super) computes_defaults: bool,
}

#[derive(Default)]
pub(super) enum Reach {
    #[default]
    Here,
    /// With its slot, unless it is in the metadata.
    Field(String, Option<usize>),
    Key(String),
    Each,
}

/// The variables that no expression computes.
pub(super) struct Givens {
    /// Every variable in scope, once these have been added.
    pub layout: Arc<Layout>,
    pub slots: Vec<(usize, Source)>,
}

pub(super) enum Source {
    Key,
    Passed(String),
    Constant(Constant),
}

/// All of the metadata that is the user's to write, where a CRD's own rules see only the name.
static METADATA: LazyLock<Schema> = LazyLock::new(|| {
    let (text, flag) = (json!({"type": "string"}), json!({"type": "boolean"}));
    let map = json!({"type": "object", "additionalProperties": text});
    let owner = json!({"type": "object", "properties": {"apiVersion": text, "kind": text,
        "name": text, "uid": text, "controller": flag, "blockOwnerDeletion": flag}});
    let metadata = json!({"type": "object", "properties": {"name": text, "generateName": text,
        "namespace": text, "labels": map, "annotations": map, "deletionTimestamp": text,
        "finalizers": {"type": "array", "items": text},
        "ownerReferences": {"type": "array", "items": owner}}});
    Reader::new(false).read(&metadata, &Path::root()).unwrap_or_default()
});

/// What is learnt while planning and is of no use for running.
#[derive(Default)]
pub(crate) struct Survey {
    pub costs: Vec<RuleCost>,
    /// Of each block that has expressions: its document, its place there, and what they see.
    pub scopes: Vec<(usize, Path, RuleScope)>,
}

/// Plans rule sets against `schema`, which was compiled to `root`. Their rules and problems are
/// added to `attached`.
pub(crate) fn plan(
    rule_sets: &[Arc<Block>],
    mut schema: Schema,
    root: &Node,
    release: Release,
    attached: &mut Attached,
    survey: Option<&mut Survey>,
) -> Vec<Plan> {
    for name in ["apiVersion", "kind"] {
        schema.properties.entry(name.into()).or_default().type_name = "string".into();
    }
    schema.properties.insert("metadata".into(), Box::new(METADATA.clone()));
    let mut planner =
        Planner { attacher: Attacher::new(release, std::mem::take(attached)), release, survey };
    let spot = Spot {
        schema: &schema,
        node: Some(root),
        self_type: CelType::of(&schema, true),
        key: None,
        count: 1,
    };
    let plans = rule_sets.iter().map(|block| *planner.block(block, &spot, None)).collect();
    *attached = planner.attacher.attached;
    plans
}

/// A place in the schema.
struct Spot<'t> {
    schema: &'t Schema,
    /// `None` in the metadata, which no node describes.
    node: Option<&'t Node>,
    self_type: Option<Arc<CelType>>,
    /// The type of the index or key that leads here.
    key: Option<Type>,
    /// The most values that can lie here.
    count: u64,
}

struct Planner<'b, 'c> {
    attacher: Attacher<'b>,
    release: Release,
    survey: Option<&'c mut Survey>,
}

impl<'b> Planner<'b, '_> {
    fn block(&mut self, block: &'b Block, spot: &Spot<'_>, above: Option<&RuleScope>) -> Box<Plan> {
        let (mut plan, scope) = self.own(block, spot, above);
        let scope = scope.as_deref().or(above);
        for part in &block.parts {
            let length = self.attacher.at.len();
            let planned = match part.step.as_ref().map(|way| self.follow(way, spot)) {
                None => Some(self.block(part, spot, scope)),
                Some(Ok((reach, inner))) => {
                    let mut planned = self.block(part, &inner, scope);
                    planned.reach = reach;
                    Some(planned)
                }
                Some(Err(message)) => {
                    self.problem(part, "", message);
                    None
                }
            };
            self.attacher.at.truncate(length);
            planned.into_iter().for_each(|planned| plan.add(planned));
        }
        plan
    }

    #[inline(never)]
    fn follow<'t>(&mut self, way: &Way, from: &Spot<'t>) -> Result<(Reach, Spot<'t>), String> {
        let (at, own) = (&mut self.attacher.at, from.self_type.as_deref());
        let owner = if at.is_empty() { "the object".to_owned() } else { at.clone() };
        let element = own.and_then(|own| own.element.clone());
        let element_node = from.node.and_then(|node| node.items.as_deref().or(node.values()));
        let inner = |schema, node, self_type| Spot {
            schema,
            node,
            self_type,
            key: None,
            count: from.count,
        };
        let Way::Name(name) = way else {
            at.push_str("[*]");
            let list = from.schema.items.as_deref().map(|items| (items, Type::Int));
            let found =
                list.or(from.schema.additional_schema().map(|values| (values, Type::String)));
            let (schema, key) =
                found.ok_or_else(|| format!("{owner} is neither a list nor a map"))?;
            let most = element.as_ref().map_or(u64::MAX, |element| element.max_cardinality());
            let count =
                from.count.saturating_mul(own.map_or(u64::MAX, |own| own.max_elements)).min(most);
            return Ok((
                Reach::Each,
                Spot { key: Some(key), count, ..inner(schema, element_node, element) },
            ));
        };
        at.extend([if at.is_empty() { "" } else { "." }, name]);
        if let Some(schema) = from.schema.property(name) {
            let slot = from.node.and_then(|node| node.slot(name));
            let node = from
                .node
                .zip(slot)
                .map(|(node, slot)| &node.fields[slot])
                .filter(|node| !node.is_root_metadata);
            let known = own
                .zip(escape::escape(name))
                .and_then(|(own, name)| own.fields.get(&*name).cloned());
            let self_type =
                known.or_else(|| CelType::named(schema, false, &format!("selfType.{at}")));
            Ok((Reach::Field(name.clone(), slot), inner(schema, node, self_type)))
        } else if let Some(schema) = from.schema.additional_schema() {
            Ok((
                Reach::Key(name.clone()),
                Spot { key: Some(Type::String), ..inner(schema, element_node, element) },
            ))
        } else if from.schema.items.is_some() {
            Err(format!("{owner} is a list: write {owner}[*].{name}"))
        } else {
            let near = suggestion(name, from.schema.properties.keys().map(String::as_str));
            Err(format!("{owner} has no field {name:?}{near}"))
        }
    }

    /// All of a block but its parts, and the scope that it adds variables to.
    #[inline(never)]
    fn own(
        &mut self,
        block: &'b Block,
        spot: &Spot<'_>,
        above: Option<&RuleScope>,
    ) -> (Box<Plan>, Option<Box<RuleScope>>) {
        let mut plan = Box::new(Plan {
            during: block.during.clone(),
            report_as: block.report_as.clone(),
            computes_defaults: !block.computed_defaults.is_empty(),
            ..Plan::default()
        });
        if block.keywords != Keywords::default() {
            match Checks::of(&block.keywords, spot.schema, self.release) {
                Ok(checks) => {
                    (plan.minds_absence, plan.checks) =
                        (checks.minds_absence(), Some(Box::new(checks)))
                }
                Err((keyword, message)) => self.problem(block, keyword, message),
            }
        }
        self.check_default(block, spot);
        let declares = !(block.given.is_empty()
            && block.variables.is_empty()
            && block.computed_defaults.is_empty());
        if !declares && block.when.is_empty() && block.rules.is_empty() {
            return (plan, None);
        }

        let self_type = spot.self_type.clone().unwrap_or_else(CelType::dynamic);
        let mut scope = Box::new(match above {
            Some(above) => above.below(self_type.clone()),
            // No cluster runs these, so an old release need not take its libraries away.
            None => RuleScope::new(self.release.max(Release::DEFAULT), self_type.clone()),
        });
        let given: Vec<_> = block
            .given
            .iter()
            .filter_map(|given| self.give(block, given, spot, &mut scope))
            .collect();
        plan.given = (!given.is_empty()).then(|| Givens {
            layout: Layout::new(LayoutKind::Plain, scope.variable_names()),
            slots: given,
        });

        let known = self.attacher.attached.problems.len();
        let written =
            Written { variables: &block.variables, defaults: &block.computed_defaults, rules: &[] };
        let own = Some(self_type.clone());
        scope = self
            .attacher
            .expressions(&mut plan.declarations, written, spot.schema, own, Some(&scope), false)
            .unwrap_or(scope);
        // Here such an entry is the expression itself.
        self.attacher.attached.problems[known..]
            .iter_mut()
            .for_each(|problem| problem.error.keyword = "");

        if !block.when.is_empty() {
            match scope.compile_condition(&block.when) {
                Ok(when) => plan.when = Some(when),
                Err(error) => self.attacher.problem(&block.location, block.source, &error),
            }
        }
        if !block.rules.is_empty() {
            let (rules, written) = (
                plan.rules.insert(NodeRules::default()),
                Written { rules: &block.rules, ..Written::default() },
            );
            self.attacher.expressions(
                rules,
                written,
                spot.schema,
                Some(self_type),
                Some(&scope),
                false,
            );
            self.check_rules(block, rules, spot, &scope);
        }
        if let Some(survey) = &mut self.survey {
            survey.scopes.push((block.source, block.location.clone(), (*scope).clone()));
        }
        (plan, Some(scope))
    }

    fn check_default(&mut self, block: &Block, spot: &Spot<'_>) {
        let Some(default) = &block.default else { return };
        if spot.node.is_none() || spot.key.is_some() || self.attacher.at.is_empty() {
            self.problem(
                block,
                "default",
                "only a property outside the metadata can have a `default`; use `computedDefaults`",
            );
        } else if !fits(default, spot.schema) {
            self.problem(
                block,
                "default",
                format!("this field is of type {}", spot.schema.type_name),
            );
        }
    }

    fn check_rules(
        &mut self,
        block: &Block,
        planned: &NodeRules,
        spot: &Spot<'_>,
        scope: &RuleScope,
    ) {
        for (rule, compiled) in block.rules.iter().zip(planned.compiled()) {
            if let Err(problem) = resolve_field_path(spot.schema, &rule.field_path) {
                let error = RuleError::plain("fieldPath", format!("fieldPath {problem}"));
                self.attacher.problem(&rule.location, rule.source, &error);
            }
            let Some(Survey { costs, .. }) = &mut self.survey else { continue };
            let costed = [
                ("forEach", &compiled.for_each),
                ("rule", &compiled.rule),
                ("messageExpression", &compiled.message),
            ];
            for (keyword, expression) in costed {
                let Some(expression) = expression else { continue };
                let estimate = scope.estimate(expression);
                costs.push(RuleCost {
                    path: rule.location.field(keyword),
                    at: self.attacher.at.clone(),
                    expression: expression.checked.ast().source.to_string(),
                    is_message: keyword == "messageExpression",
                    estimate,
                    cardinality: spot.count,
                    total: estimate.saturating_mul(spot.count),
                    remedy: None,
                });
            }
        }
    }

    /// Declares a variable that no expression computes, and gives its slot.
    fn give(
        &mut self,
        block: &Block,
        (name, given): &(String, Given),
        spot: &Spot<'_>,
        scope: &mut RuleScope,
    ) -> Option<(usize, Source)> {
        let (ty, source) = match given {
            Given::Constant(json) => {
                (type_of(json), Source::Constant(Constant::new(from_json(json, &Arena::new()))))
            }
            Given::Key => {
                let Some(ty) = spot.key.clone() else {
                    self.problem(
                        block,
                        "key",
                        "only an item of a list or a value of a map has a key",
                    );
                    return None;
                };
                (ty, Source::Key)
            }
            Given::Passed(list) => {
                if spot.schema.properties.get(list).is_none_or(|schema| schema.items.is_none()) {
                    self.problem(block, "passed", format!("there is no list {list:?} here"));
                }
                (Type::list(Type::Int), Source::Passed(list.clone()))
            }
        };
        Some((scope.add_variable(name, ty, None), source))
    }

    fn problem(&mut self, block: &Block, keyword: &'static str, message: impl Into<String>) {
        self.attacher.problem(&block.location, block.source, &RuleError::plain(keyword, message));
    }
}

impl Plan {
    /// Takes a box, to keep a plan out of the recursion's frames.
    #[inline(never)]
    fn add(&mut self, part: Box<Plan>) {
        // An absent map is an empty one, while what is inside an absent object does not matter.
        self.minds_absence |=
            part.minds_absence && matches!(part.reach, Reach::Here | Reach::Key(_));
        self.computes_defaults |= part.computes_defaults;
        self.parts.push(*part);
    }
}

fn type_of(json: &Json) -> Type {
    let common = |members: Vec<&Json>| {
        let types = members.into_iter().map(type_of);
        types.reduce(|one, other| if one == other { one } else { Type::Dyn }).unwrap_or(Type::Dyn)
    };
    match json {
        Json::Bool(_) => Type::Bool,
        Json::Number(number) if number.is_i64() => Type::Int,
        Json::Number(_) => Type::Double,
        Json::String(_) => Type::String,
        Json::Array(items) => Type::list(common(items.iter().collect())),
        Json::Object(members) => Type::map(Type::String, common(members.values().collect())),
        Json::Null => Type::Dyn,
    }
}
