//! Checking a rule set against the kinds that it applies to, without applying it.

use std::sync::Arc;

use kcel_runtime::Environment;

use super::block::Block;
use super::plan::Survey;
use super::{RuleSet, amended, by_name, plan};
use crate::catalogue::Catalogue;
use crate::cause::{Cause, Shown};
use crate::lint::{Finding, Mark, Problem, Report, SchemaCost};
use crate::model::{ReadError, Schema};
use crate::node::Builder;
use crate::path::Path;
use crate::rules::{self, Attached, RuleScope};

/// The number of the document that is being linted.
const OWN: usize = usize::MAX - 1;

impl RuleSet {
    /// Checks a document. It may use the definitions of `others`.
    pub fn lint(json: &serde_json::Value, catalogue: &Catalogue, others: &[RuleSet]) -> Report {
        let mut linter = Linter::new(others);
        match Self::read(json, OWN) {
            Ok(set) => linter.rule_set(&set, catalogue),
            Err(error) => linter.misread(OWN, error),
        }
        linter.report
    }

    /// The declarations of the expressions in the block around `field`. A definition has those of
    /// its first use.
    pub fn environment_at(
        json: &serde_json::Value,
        field: &str,
        catalogue: &Catalogue,
        others: &[RuleSet],
    ) -> Option<Environment> {
        let mut linter = Linter::new(others);
        linter.rule_set(&Self::read(json, OWN).ok()?, catalogue);
        let own = linter.scopes.iter().filter(|(source, ..)| *source == OWN);
        let around = own.filter_map(|(_, block, scope)| {
            Some((field.strip_prefix(&format!("{block}."))?.len(), scope))
        });
        Some(around.min_by_key(|(rest, _)| *rest)?.1.environment(true, false))
    }
}

struct Linter<'o> {
    report: Report,
    others: &'o [RuleSet],
    scopes: Vec<(usize, Path, RuleScope)>,
}

impl<'o> Linter<'o> {
    fn new(others: &'o [RuleSet]) -> Self {
        Self { report: Report::default(), others, scopes: Vec::new() }
    }

    fn rule_set(&mut self, set: &RuleSet, catalogue: &Catalogue) {
        let release = catalogue.release();
        let linked = match set.link(&by_name(self.others), release) {
            Ok(linked) => [Arc::new(linked)],
            Err((source, error)) => return self.misread(source, error),
        };
        for target in &set.targets {
            let versions = match target.find(catalogue) {
                Ok(definition) => {
                    definition.versions.iter().filter(|version| target.has(&version.name))
                }
                Err(error) => {
                    self.misread(OWN, error);
                    continue;
                }
            };
            for version in versions {
                let schema =
                    amended(version.schema.as_ref().unwrap_or(&Schema::default()), &linked);
                let (root, mut attached, mut survey) = (
                    Builder::new(release).resource(&schema),
                    Attached::default(),
                    Survey::default(),
                );
                plan(&linked, schema, &root, release, &mut attached, Some(&mut survey));
                let rules = survey.costs;
                self.scopes.append(&mut survey.scopes);
                let name = format!("{} {}", target.kind, version.name);
                attached.problems.iter().for_each(|problem| self.broken(problem, &name));
                let total =
                    rules.iter().fold(0, |total: u64, rule| total.saturating_add(rule.total));
                let cost = SchemaCost {
                    versions: vec![name],
                    path: target.location.clone(),
                    rules,
                    total,
                    remedy: None,
                };
                self.report.costs.extend((!cost.rules.is_empty()).then_some(cost));
            }
        }
        for (name, shared) in set.definitions.iter().filter(|_| !set.targets.is_empty()) {
            let is_timeless = shared.block.since.is_none() && shared.block.until.is_none();
            if is_timeless && !holds(&linked[0], &shared.block.location) {
                let text =
                    format!("the definition {name:?} is not used here, so it was not compiled");
                self.report.advice.push(Finding::new(
                    "unused-definition",
                    Mark::Key(shared.block.location.clone()),
                    text,
                ));
            }
        }
    }

    fn misread(&mut self, source: usize, ReadError { path, message }: ReadError) {
        let mark =
            if message.starts_with("unknown field") { Mark::Key(path) } else { Mark::Value(path) };
        self.add(source, Finding::new("FieldValueInvalid", mark, message));
    }

    fn broken(&mut self, problem: &rules::Problem, version: &str) {
        let (path, error) = (problem.path(), &problem.error);
        let mut finding =
            Finding::new("FieldValueInvalid", Mark::Value(path.clone()), &error.detail);
        if let Some(issue) = error.issues.as_ref().and_then(|issues| issues.iter().next()) {
            finding.text = format!("compilation failed: {}", issue.message);
            finding.marks = vec![Mark::Within(path, issue.span.clone())];
            finding.help.extend(issue.help.clone());
        } else if error.keyword.is_empty() {
            finding.marks = vec![Mark::Key(path)];
        }
        self.add(problem.source, finding.with_note(format!("for {version}")));
    }

    fn add(&mut self, source: usize, mut finding: Finding) {
        if let Some(other) = self.others.iter().find(|other| other.source() == source) {
            let place = finding.marks.first().map(Mark::path).cloned().unwrap_or_default();
            finding.text =
                format!("{} (in the rule set {:?}, at {place})", finding.text, other.name);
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

/// Whether a block written at `location` is among these.
fn holds(block: &Block, location: &Path) -> bool {
    block.source == OWN && block.location == *location
        || block.parts.iter().any(|part| holds(part, location))
}
