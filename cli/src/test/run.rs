//! One run of all the cases.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use kcel::{Cause, Diagnostic, Document, Secrets, Validator, Verdict};
use kcel_input::project::Project;
use kcel_input::rules;
use kcel_report::failure::{Exit, Failure, error};
use kcel_report::{Batch, Entry, Outcome, Output, Report, mutations};
use serde_json::{Value as Json, json};

use super::Arguments;
use super::case::Case;
use super::coverage::Coverage;
use super::expectation::{Difference, Expectation, difference, is_unjudged};
use super::suite::{self, Suite};
use super::update::{self, Change};
use super::watch::Watched;

/// Of a case's unexpected errors, this many are explained.
const MOST_EXPLAINED: usize = 3;

struct Runner<'a> {
    arguments: &'a Arguments,
    project: &'a Project,
    watched: &'a mut Watched,
    report: Report,
    /// By the rules' paths and `extensions`; `None` for those that could not be loaded.
    validators: BTreeMap<(Vec<PathBuf>, bool), Option<Rc<Validator>>>,
    coverage: Coverage,
}

struct Judged {
    case: Case,
    verdict: Verdict,
    secrets: Secrets,
}

pub fn all(
    arguments: &Arguments,
    project: &Project,
    watched: &mut Watched,
) -> Result<Exit, Failure> {
    arguments.paths.iter().for_each(|path| watched.add(path));
    let report = Report::start("test", project.reporting(arguments.reporting))?;
    let (validators, coverage) = Default::default();
    let mut runner = Runner { arguments, project, watched, report, validators, coverage };
    if arguments.update {
        runner.update()?;
    }
    for path in &arguments.paths {
        let inputs = project.files(std::slice::from_ref(path));
        runner.report.note(inputs.passed_over.describe(arguments.reporting.verbose));
        for suite in suite::find(path, inputs) {
            match suite {
                Ok(suite) => runner.suite(&suite)?,
                Err(problem) => runner.report.problem(&problem)?,
            }
        }
    }
    if arguments.coverage && runner.report.tally().total() > 0 {
        runner.coverage.report(&mut runner.report)?;
    }
    Ok(runner.report.finish()?)
}

impl Runner<'_> {
    /// What is wrong with the rules is reported once.
    fn validator(&mut self, suite: &Suite) -> Result<Option<Rc<Validator>>, Failure> {
        let key = (
            [&self.project.rules(&self.arguments.rules)[..], &suite.rules].concat(),
            suite.extensions,
        );
        if let Some(known) = self.validators.get(&key) {
            return Ok(known.clone());
        }
        key.0.iter().for_each(|path| self.watched.add(path));
        let mut cluster = self.arguments.cluster;
        cluster.extensions |= suite.extensions;
        let builder = self.project.builder(cluster, self.arguments.unknown_fields);
        let validator = match rules::add(builder, &key.0).and_then(|one| Ok(one.build()?)) {
            Ok(validator) => Some(Rc::new(validator)),
            Err(Failure::Problems(problems)) => {
                for problem in problems {
                    let named_at =
                        problem.location().is_none().then(|| suite.document.locate("rules"));
                    self.report.problem(&named_at.into_iter().fold(problem, Diagnostic::at))?;
                }
                None
            }
            Err(other) => return Err(other),
        };
        if let Some(validator) = &validator {
            self.report.advise(validator.advice());
            self.coverage.expect(validator.rules());
        }
        self.validators.insert(key, validator.clone());
        Ok(validator)
    }

    /// Records answers. What cannot be read, or is refused before any rule runs, is left
    /// for the run that follows to report.
    fn update(&mut self) -> Result<(), Failure> {
        let mut by_file: BTreeMap<String, Vec<Change>> = BTreeMap::new();
        let project = self.project;
        let find = |path: &Path| suite::find(path, project.files(&[path.to_owned()]));
        for suite in self.arguments.paths.iter().map(PathBuf::as_path).flat_map(find).flatten() {
            let Some(validator) = self.validator(&suite)? else { continue };
            for index in 0..suite.cases.len() {
                let Ok(case) = Case::read(&suite, index, self.watched) else { continue };
                if case.is_skipped(project) {
                    continue;
                }
                let verdict = case.judge(&validator);
                if difference(case.expectation.as_ref(), &verdict).is_some()
                    && !is_unjudged(&verdict)
                {
                    let (line, secrets) =
                        (suite.document.line(), case.secrets(&validator, &verdict));
                    let expectation =
                        Expectation::renewed(case.expectation.as_ref(), &verdict, &secrets);
                    if case.expectation.as_ref() == Some(&expectation) {
                        continue;
                    }
                    let changes = by_file.entry(suite.document.file().to_owned()).or_default();
                    changes.push(Change {
                        line,
                        index,
                        name: name(&suite, index).to_owned(),
                        expectation,
                    });
                }
            }
        }
        for (file, changes) in by_file {
            if let Err(problem) = update::rewrite(&file, &changes) {
                self.report.problem(&problem)?;
            }
        }
        Ok(())
    }

    fn suite(&mut self, suite: &Suite) -> Result<(), Failure> {
        let Some(validator) = self.validator(suite)? else { return Ok(()) };
        let mut batch = Batch::new(self.report.style());
        for index in 0..suite.cases.len() {
            let judged = Case::read(suite, index, self.watched).map(|case| {
                if case.is_skipped(self.project) {
                    batch.name_skipped(case.kind());
                    return None;
                }
                let verdict = case.judge(&validator);
                Some(Judged { secrets: case.secrets(&validator, &verdict), verdict, case })
            });
            let (outcome, problem) = match &judged {
                Err(problem) => (Outcome::Unreadable, Some(problem.clone())),
                Ok(None) => (Outcome::Skipped, None),
                Ok(Some(judged @ Judged { verdict, case, .. })) => {
                    match difference(case.expectation.as_ref(), verdict) {
                        Some(found) => (Outcome::Failed, Some(tell(suite, index, judged, found))),
                        None => {
                            self.coverage.count(verdict);
                            (Outcome::Passed, None)
                        }
                    }
                }
            };
            let entry = Entry {
                file: suite.document.file(),
                line: suite.document.locate(&format!("cases[{index}]")).line(),
                subject: &format!("case \"{}\"", name(suite, index)),
                outcome,
                diagnostics: problem.as_slice(),
                details: "",
            };
            match self.arguments.reporting.output {
                Output::Json => add_json(
                    &mut batch,
                    &entry,
                    name(suite, index),
                    judged.as_ref().ok().and_then(Option::as_ref),
                ),
                _ => batch.add(&entry),
            }
        }
        Ok(self.report.add(batch)?)
    }
}

fn name(suite: &Suite, index: usize) -> &str {
    suite.cases[index].get("name").and_then(Json::as_str).unwrap_or_default()
}

/// Whether no rules are loaded for the object's kind, which is a fault of the test and no answer.
fn is_unknown(verdict: &Verdict) -> bool {
    verdict.status().is_some_and(|status| status.code() == 404)
}

fn tell(
    suite: &Suite,
    index: usize,
    Judged { case, verdict, secrets }: &Judged,
    found: Difference<'_>,
) -> Diagnostic {
    let key = if case.expectation.is_some() { "expect" } else { "name" };
    let place = suite.document.locate(&format!("cases[{index}].{key}"));
    let mut told = error(found.headline).at(place).with_code("TestFailed");
    if found.missing.len() + found.actual.len() + found.stored.len() > 0 {
        let lines = found.missing.iter().map(|line| format!("- {}", secrets.conceal_error(line)));
        let stored = found.stored.iter().map(|line| format!("+ {}", secrets.conceal_error(line)));
        let lines: Vec<_> = lines.chain(found.actual).chain(stored).collect();
        told = told.with_note(format!("- expected, + actual\n{}", lines.join("\n")));
    }
    if is_unknown(verdict) {
        return told.with_help("name the file that holds its CRD or its policy in `rules`");
    }
    for cause in found.unexpected.iter().take(MOST_EXPLAINED) {
        told = explained(told, cause, &suite.document);
    }
    told = verdict.advice().iter().fold(told, |told, advice| told.with_note(advice.message()));
    let mutations = verdict.mutations().iter().take(MOST_EXPLAINED);
    told = mutations.fold(told, |told, one| told.with_note(mutations::in_a_line(one)));
    if verdict.is_allowed() && verdict.runs().is_empty() && verdict.mutations().is_empty() {
        told = told.with_note("no rule ran: one that reads oldSelf needs `old`, and a policy needs a binding that matches");
    }
    match case.expectation {
        _ if is_unjudged(verdict) => {
            told.with_help("--update records no refusal that comes before the rules: mend the case")
        }
        Some(_) => told,
        None => told.with_help("write `expect`, or record this answer with --update"),
    }
}

fn explained(told: Diagnostic, cause: &Cause, document: &Document) -> Diagnostic {
    let own = cause.diagnostic(document);
    let told = own.help().iter().fold(told, Diagnostic::with_help);
    let rule =
        own.rule_location().map_or("a built-in rule".to_owned(), |at| format!("the rule at {at}"));
    cause
        .explanation()
        .into_iter()
        .fold(told, |told, drawn| told.with_note(format!("{rule}:\n{drawn}")))
}

fn add_json(batch: &mut Batch, entry: &Entry<'_>, name: &str, judged: Option<&Judged>) {
    let mut line = batch.json_line(entry.outcome, 0, &[]);
    line.member("file", entry.file);
    line.member("line", &entry.line);
    line.member("name", name);
    line.member("passed", &(entry.outcome == Outcome::Passed));
    if entry.outcome == Outcome::Skipped {
        line.member("skipped", &true);
    }
    if let Some(problem) = entry.diagnostics.first() {
        line.member("failure", problem.message());
    }
    if let Some(Judged { case, verdict, secrets }) = judged {
        line.member(
            "expected",
            &json!(case.expectation.as_ref().map(|one| one.concealed(secrets))),
        );
        line.answer(verdict);
    }
    line.finish();
}
