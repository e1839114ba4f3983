//! Compiling the rules of a schema, and the server's errors for them.

use std::sync::Arc;

use kcel_openapi::{CelType, Rule};
use kcel_rules::{CompiledRule, RuleError, RuleScope};
use kcel_status::{Cause, Path, Reason, Shown};
use kcel_value::{Release, escape};

use crate::cursor::{Cursor, Edge};
use crate::dump::dump_rule;
use crate::problems::{Problems, short};
use crate::update::Waivers;
use crate::{Finding, Mark, Options, Problem};

/// A node that has expressions.
pub(crate) struct Site<'s> {
    pub node: Cursor<'s>,
    /// `None` if rules cannot see the node.
    pub scope: Option<RuleScope>,
    pub rules: Vec<(&'s Rule, CompiledRule)>,
    /// The variables and computed defaults that do not compile, with their places.
    failures: Vec<(&'s Path, RuleError)>,
}

/// The type that a node hands down (`CELSchemaContext`).
#[derive(Clone)]
enum Handed {
    /// There is no rule on the node or above it.
    Nothing,
    /// A node without a type spoils all below it, if it has a rule or is below one.
    Untyped,
    Type(Arc<CelType>),
}

/// Compiles every expression outside the junctors.
pub(crate) fn compile<'s>(root: &Cursor<'s>, options: Options, waivers: &Waivers) -> Vec<Site<'s>> {
    let mut sites: Vec<Site<'s>> = Vec::new();
    // For each ancestor: its type, and the nearest site with a scope.
    let mut above: Vec<(Handed, Option<usize>)> = Vec::new();
    root.walk(&mut |node| {
        if node.is_nested() {
            return;
        }
        above.truncate(node.depth());
        let (handed, mut nearest) = above.last().cloned().unwrap_or((Handed::Nothing, None));
        let own = own_type(node, &handed);
        if node.schema().has_expressions() {
            let outer = nearest.and_then(|index| sites[index].scope.as_ref());
            let scope = match (&own, outer) {
                (Handed::Type(own), Some(outer)) => Some(outer.below(own.clone())),
                (Handed::Type(own), None) => Some(
                    RuleScope::for_new_rules(options.release, own.clone())
                        .with_functions(options.functions()),
                ),
                _ => None,
            };
            nearest = scope.as_ref().map(|_| sites.len());
            sites.push(Site::new(node, scope, waivers));
        }
        above.push((own, nearest));
    });
    sites
}

fn own_type(node: &Cursor<'_>, above: &Handed) -> Handed {
    let inherited = match (above, node.last_step()) {
        (Handed::Nothing, _) if !node.schema().has_expressions() => return Handed::Nothing,
        (Handed::Untyped, _) => return Handed::Untyped,
        (Handed::Type(parent), Some(Edge::Property(name))) => {
            escape::escape(name).and_then(|name| parent.fields.get(&*name).cloned())
        }
        (Handed::Type(parent), _) => match &parent.element {
            None => return Handed::Untyped,
            element => element.clone(),
        },
        (Handed::Nothing, _) => None,
    };
    let own = inherited.or_else(|| CelType::of(node.schema(), node.is_resource_at(node.depth())));
    own.map_or(Handed::Untyped, Handed::Type)
}

/// An expression that the stored CRD has, anywhere, may use what is too new for any other.
fn compile_rule(scope: &RuleScope, rule: &Rule, waivers: &Waivers) -> CompiledRule {
    let compiled = scope.compile(rule);
    let is_message_stored = waivers.message_expressions.contains(&rule.message_expression);
    let is_waived = compiled.error.as_ref().is_some_and(|error| match error.keyword {
        "rule" => waivers.rules.contains(&rule.rule),
        _ => is_message_stored,
    });
    if !is_waived || rule.extensions {
        return compiled;
    }
    let stored = RuleScope::new(scope.release(), scope.self_type().clone()).compile(rule);
    if is_message_stored || stored.rule.is_none() {
        return stored;
    }
    let CompiledRule { message, error, .. } =
        scope.compile(&Rule { rule: "true".into(), ..rule.clone() });
    CompiledRule { message, error, ..stored }
}

impl<'s> Site<'s> {
    fn new(node: &Cursor<'s>, mut scope: Option<RuleScope>, waivers: &Waivers) -> Self {
        let schema = node.schema();
        let (mut rules, mut failures) = (Vec::new(), Vec::new());
        if let Some(scope) = &mut scope {
            let broken = scope.declare(&schema.variables).into_iter();
            failures.extend(broken.map(|(variable, error)| (&variable.location, error)));
            for default in &schema.computed_defaults {
                let error = match schema.properties.contains_key(&default.field) {
                    true => scope.compile_default(default).err(),
                    false => Some(RuleError::plain("field", "must name a property of this schema")),
                };
                failures.extend(error.map(|error| (&default.location, error)));
            }
            rules
                .extend(schema.rules.iter().map(|rule| (rule, compile_rule(scope, rule, waivers))));
        }
        Self { node: node.clone(), scope, rules, failures }
    }

    /// Whether the expression at `path` has an error where it selects the field `name`.
    pub fn stumbles_on(&self, path: &Path, name: &str) -> bool {
        let of_rules = self
            .rules
            .iter()
            .filter_map(|(rule, compiled)| Some((&*rule.location, compiled.error.as_ref()?)));
        let errors =
            self.failures.iter().map(|(location, error)| (*location, error)).chain(of_rules);
        let here = errors.filter(|(location, error)| location.field(error.keyword) == *path);
        here.filter_map(|(_, error)| error.issues.as_ref()).any(|issues| {
            let mut marked =
                issues.iter().filter_map(|issue| issues.text().get(issue.span.clone()));
            marked.any(|text| text.trim_end_matches(')').rsplit(['.', '?']).next() == Some(name))
        })
    }

    /// Everything but costs.
    pub fn check(&self, release: Release, out: &mut Problems) {
        if self.scope.is_none() {
            out.add(self.untyped());
        }
        for (location, error) in &self.failures {
            out.add(failure(location, Shown::Nothing, error));
        }
        for (rule, compiled) in &self.rules {
            if let Some(error) = &compiled.error {
                out.add(failure(&rule.location, dump_rule(rule, release), error));
            }
            self.check_old_self(rule, compiled, out);
        }
    }

    fn untyped(&self) -> Problem {
        let is_stray_element =
            self.node.links().next_back().is_some_and(|(_, parent, step)| match step {
                Edge::Items => !matches!(&*parent.type_name, "array" | ""),
                Edge::Values => !matches!(&*parent.type_name, "object" | ""),
                _ => false,
            });
        let detail = match is_stray_element {
            true => "failed to convert to declType for CEL validation rules",
            false => {
                "internal error: failed to construct type information for x-kubernetes-validations \
                 rules: unable to convert structural schema to CEL declarations"
            }
        };
        let path = self.node.keyword("x-kubernetes-validations");
        let text = format!("{}: rules cannot see a value of no known type", short(&path));
        let finding = Finding::new("", Mark::Key(path.clone()), text).with_help(
            "give a `type` to this node, to its items or values, and to the nodes above it",
        );
        Problem::worded(Cause::new(Reason::Internal, path, Shown::Nothing, detail), finding)
    }

    fn check_old_self(&self, rule: &Rule, compiled: &CompiledRule, out: &mut Problems) {
        // The server has looked for the name by the time that it plans the rule.
        let failed_late = compiled
            .error
            .as_ref()
            .is_some_and(|error| error.is_of_planning && error.keyword == "rule");
        if compiled.uses_old_self || failed_late && rule.rule.contains("oldSelf") {
            let Some((depth, ..)) = self.node.links().find(|(_, parent, step)| {
                *step == Edge::Items && parent.list_type.as_deref() != Some("map")
            }) else {
                return;
            };
            let (list, path) = (self.node.cut(depth), rule.location.field("rule"));
            let detail = format!(
                "oldSelf cannot be used on the uncorrelatable portion of the schema within {}",
                list.path()
            );
            let text = format!(
                "oldSelf cannot be used here: the items of `{}` are not paired with old ones",
                list.field()
            );
            let finding = Finding::new("", Mark::Value(path.clone()), text).with_help(
                "give that list `x-kubernetes-list-type: map` and its keys, or move the rule \
                 up to the list",
            );
            out.add(Problem::worded(Cause::invalid(path, &*rule.rule, detail), finding));
        } else if let Some(value) = rule.optional_old_self {
            let detail = "may not be set if oldSelf is not used in rule";
            let problem =
                out.add(Cause::invalid(rule.location.field("optionalOldSelf"), value, detail));
            problem.finding.take_if(|_| compiled.rule.is_none() && rule.rule.contains("oldSelf"));
        }
    }
}

fn failure(location: &Path, shown: Shown, error: &RuleError) -> Problem {
    let path = location.field(error.keyword);
    let finding = match &error.issues {
        Some(issues) => Finding::of_issues(&path, issues),
        None => Finding::new("", Mark::Value(path.clone()), &error.detail),
    };
    Problem::worded(Cause::invalid(path, shown, &error.detail), finding)
}
