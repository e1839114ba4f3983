//! Checking a rule set against the kinds that it applies to, without applying it.

use std::collections::HashSet;

use kcel_openapi::{CelType, ReadError, Schema};
use kcel_rules::block::NamedBlock;
use kcel_rules::{
    Attachment, Block, Catalogue, Checks, Definition, RuleError, RuleScope, RuleSet, Visit,
};
use kcel_runtime::Environment;
use kcel_status::{Cause, Path, Shown};
use kcel_value::{Release, Type};

use crate::{Finding, Mark, Problem, Report, RuleCost, SchemaCost, advise_on_blocks};

/// The number of the document that is being linted.
const OWN: usize = usize::MAX - 1;

/// Checks a document. It may use the definitions of `others`.
pub fn lint_rule_set(
    json: &serde_json::Value,
    catalogue: &Catalogue,
    others: &[RuleSet],
) -> Report {
    let mut linter = Linter::new(catalogue, others);
    match RuleSet::read(json, OWN) {
        Ok(set) => linter.rule_set(&set),
        Err(error) => linter.misread(OWN, error),
    }
    linter.report
}

/// The declarations of the expressions in the block around `field` of a rule set. A definition has
/// those of its first use.
pub fn environment_in_rule_set(
    json: &serde_json::Value,
    field: &str,
    catalogue: &Catalogue,
    others: &[RuleSet],
) -> Option<Environment> {
    let mut linter = Linter::new(catalogue, others);
    linter.rule_set(&RuleSet::read(json, OWN).ok()?);
    // Each step of a path such as `spec.ports[*]` is a block at that key, and the last has the rules.
    let keys = linter.scopes.chunk_by(|(one, _), (other, _)| one == other).filter_map(<[_]>::last);
    let around = keys.filter_map(|(block, scope)| {
        Some((field.strip_prefix(&format!("{block}."))?.len(), scope))
    });
    Some(around.min_by_key(|(rest, _)| *rest)?.1.environment(true, false))
}

struct Linter<'o> {
    report: Report,
    catalogue: &'o Catalogue,
    others: &'o [RuleSet],
    /// Of each of the document's own blocks, at each use.
    scopes: Vec<(Path, RuleScope)>,
}

impl<'o> Linter<'o> {
    fn new(catalogue: &'o Catalogue, others: &'o [RuleSet]) -> Self {
        Self { report: Report::default(), catalogue, others, scopes: Vec::new() }
    }

    fn rule_set(&mut self, set: &RuleSet) {
        if let Err((source, error)) = set.link(set.root(), self.catalogue, self.others) {
            return self.misread(source, error);
        }
        for attachment in set.attachments(self.catalogue) {
            match attachment {
                Ok(attachment) => self.version(&attachment),
                Err(error) => self.misread(OWN, error),
            }
        }
        let used: HashSet<_> = self.scopes.iter().map(|(location, _)| location.clone()).collect();
        for (name, definition) in set.definitions() {
            let block = &definition.block;
            if used.contains(&block.location) || !block.is_for(self.catalogue.release()) {
                continue;
            }
            match set.link(block, self.catalogue, self.others) {
                Ok(()) => self.untyped(block, &untyped_environment(definition, self.catalogue)),
                Err((source, error)) => self.misread(source, error),
            }
            if set.has_targets() {
                let text = format!(
                    "the definition {name:?} is not used here, so it was checked without types"
                );
                self.report.advice.push(Finding::new(
                    "unused-definition",
                    Mark::Key(block.location.clone()),
                    text,
                ));
            }
        }
    }

    fn version(&mut self, attachment: &Attachment) {
        let Attachment { group, kind, version, block, target } = attachment;
        let Some(mut definition) = self.catalogue.definition(group, kind).cloned() else { return };
        definition.versions.retain(|one| one.name == *version);
        definition.versions.iter_mut().for_each(|one| one.rule_sets = vec![block.clone()]);
        let Some(validator) = self.catalogue.compile_apart(definition, version) else { return };

        let (name, mut rules) = (format!("{kind} {version}"), Vec::new());
        validator.survey(&mut |visit| {
            if !visit.block.in_schema && !visit.block.is_built_in() {
                rules.extend(costs(&visit));
            }
            if visit.block.source == OWN {
                self.scopes.push((visit.block.location.clone(), visit.scope.clone()));
            }
        });
        let is_rule_sets =
            |source| source == OWN || self.others.iter().any(|set| set.source() == source);
        let problems = validator.problems().iter().chain(validator.idle_transitions());
        for problem in problems
            .filter(|it| it.source != Definition::BUILT_IN && is_rule_sets(it.source))
            .collect::<Vec<_>>()
        {
            self.add(
                problem.source,
                broken(problem.path(), &problem.error).with_note(format!("for {name}")),
            );
        }
        for finding in advise_on_blocks(&validator, &|block| block.source == OWN) {
            // A definition is heard of once, however many kinds and places use it.
            if self
                .report
                .advice
                .iter()
                .all(|it| (it.code, &it.marks) != (finding.code, &finding.marks))
            {
                self.report.advice.push(finding);
            }
        }
        let total = rules.iter().fold(0, |total: u64, rule| total.saturating_add(rule.total));
        let cost = SchemaCost {
            versions: vec![name],
            path: target.clone(),
            rules,
            total,
            ..Default::default()
        };
        self.report.costs.extend((!cost.rules.is_empty()).then_some(cost));
    }

    /// What can be checked of a block that has no place in any kind.
    fn untyped(&mut self, block: &Block, environment: &Environment) {
        let release = self.catalogue.release();
        if let Some(Err(error)) =
            block.keywords.as_ref().map(|it| Checks::of(it, &Schema::default(), release))
        {
            self.add(OWN, broken(block.location.field(error.keyword), &error));
        }
        let variables = block.variables.iter().map(|it| (it.location.clone(), &it.expression));
        let computed = block.computed_defaults.iter().chain(&block.assignments);
        let rules = block.rules.iter().flat_map(|rule| {
            let sources = [
                ("forEach", &rule.for_each),
                ("rule", &rule.rule),
                ("messageExpression", &rule.message_expression),
                ("fieldExpression", &rule.field_expression),
                ("valueExpression", &rule.value_expression),
            ];
            sources.map(|(keyword, source)| (rule.location.field(keyword), source))
        });
        let expressions = [("when", &block.when), ("fieldExpression", &block.field_expression)]
            .into_iter()
            .map(|(keyword, source)| (block.location.field(keyword), source))
            .chain(variables)
            .chain(computed.map(|it| (it.location.clone(), &it.expression)))
            .chain(rules);
        for (path, source) in expressions.filter(|(_, source)| !source.is_empty()) {
            if let Err(issues) = environment.check(source) {
                let error = RuleError { issues: Some(issues), ..RuleError::default() };
                self.add(OWN, broken(path, &error));
            }
        }
        block
            .parts
            .iter()
            .filter(|part| part.is_for(release))
            .for_each(|part| self.untyped(part, environment));
    }

    fn misread(&mut self, source: usize, ReadError { path, message, is_about_key }: ReadError) {
        let mark = if is_about_key { Mark::Key(path) } else { Mark::Value(path) };
        self.add(source, Finding::new("FieldValueInvalid", mark, message));
    }

    fn add(&mut self, source: usize, mut finding: Finding) {
        if let Some(other) = self.others.iter().find(|other| other.source() == source) {
            let place = finding.marks.first().map(Mark::path).cloned().unwrap_or_default();
            finding.text =
                format!("{} (in the rule set {:?}, at {place})", finding.text, other.name());
            finding.marks = vec![Mark::Key(Path::of(&["spec"]))];
        }
        let mut earlier = self.report.errors.iter().filter_map(|problem| problem.finding.as_ref());
        if !earlier.any(|earlier| earlier.marks == finding.marks && earlier.text == finding.text) {
            let path = finding.marks.first().map(Mark::path).cloned().unwrap_or_default();
            let cause = Cause::invalid(path, Shown::Nothing, &finding.text);
            self.report.errors.push(Problem { cause, finding: Some(finding) });
        }
    }
}

/// All is `dyn`, so only names and syntax are checked.
fn untyped_environment(definition: &NamedBlock, catalogue: &Catalogue) -> Environment {
    fn declared<'b>(block: &'b Block, names: &mut Vec<&'b String>) {
        names.extend(block.given.iter().map(|(name, _)| name));
        names.extend(block.variables.iter().map(|variable| &variable.name));
        block.parts.iter().for_each(|part| declared(part, names));
    }
    let variables = definition.inputs.as_ref().map_or(Type::Dyn, |inputs| {
        let mut names = inputs.keys().chain(definition.parameters.keys()).collect();
        declared(&definition.block, &mut names);
        Type::object("variables", names.into_iter().map(|name| (name, Type::Dyn)))
    });
    let release = catalogue.release().max(Release::DEFAULT);
    let scope = RuleScope::new(release, CelType::dynamic()).with_functions(catalogue.functions());
    let mut libraries = scope.environment(true, false);
    libraries.declarations.options.homogeneous_literals = false;
    let unknown = ["self", "oldSelf", "item"].into_iter();
    unknown
        .fold(libraries, |all, name| all.with_variable(name, Type::Dyn))
        .with_variable("variables", variables)
}

fn costs(visit: &Visit<'_>) -> impl Iterator<Item = RuleCost> {
    let expressions = visit.rules.iter().flat_map(|(rule, compiled)| {
        [
            (rule, "forEach", &compiled.for_each),
            (rule, "rule", &compiled.rule),
            (rule, "messageExpression", &compiled.message),
        ]
    });
    expressions.filter_map(|(rule, keyword, expression)| {
        let expression = expression.as_ref()?;
        let estimate = visit.scope.estimate(expression);
        Some(RuleCost {
            path: rule.location.field(keyword),
            at: visit.at.to_owned(),
            expression: expression.checked.ast().source.to_string(),
            is_message: keyword == "messageExpression",
            estimate,
            cardinality: visit.cardinality,
            total: estimate.saturating_mul(visit.cardinality),
            ..RuleCost::default()
        })
    })
}

fn broken(path: Path, error: &RuleError) -> Finding {
    let mut finding = Finding::new("FieldValueInvalid", Mark::Value(path.clone()), &error.detail);
    if let Some(issue) = error.issues.as_ref().and_then(|issues| issues.iter().next()) {
        finding.text = format!("compilation failed: {}", issue.message);
        finding.marks = vec![Mark::Within(path, issue.span.clone())];
        finding.help.extend(issue.help.clone());
    } else if error.keyword.is_empty() {
        finding.marks = vec![Mark::Key(path)];
    }
    finding
}
