//! One run of all the cases.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use kcel::{Diagnostic, Validator};
use kcel_input::project::Project;
use kcel_input::rules;
use kcel_report::failure::{Exit, Failure};
use kcel_report::{Batch, Entry, Outcome, Output, Report};
use kcel_suite::{Case, Expectation, Judged, Suite, difference, is_unjudged};
use serde_json::json;

use super::Arguments;
use super::coverage::Coverage;
use super::update::{self, Change};
use super::watch::Watched;

struct Runner<'a> {
    arguments: &'a Arguments,
    project: &'a Project,
    watched: &'a mut Watched,
    report: Report,
    /// By the rules' paths and `extensions`; `None` for those that could not be loaded.
    validators: BTreeMap<(Vec<PathBuf>, bool), Option<Rc<Validator>>>,
    coverage: Coverage,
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
        for suite in kcel_suite::find(path, inputs) {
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
        let find = |path: &Path| kcel_suite::find(path, project.files(&[path.to_owned()]));
        for suite in self.arguments.paths.iter().map(PathBuf::as_path).flat_map(find).flatten() {
            let Some(validator) = self.validator(&suite)? else { continue };
            for index in 0..suite.cases.len() {
                let Ok(case) = Case::read(&suite, index, |path| self.watched.add(path)) else {
                    continue;
                };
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
                        name: suite.name(index).to_owned(),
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
            let judged = Case::read(suite, index, |path| self.watched.add(path)).map(|case| {
                if case.is_skipped(self.project) {
                    batch.name_skipped(case.kind());
                    return None;
                }
                Some(Judged::new(case, &validator))
            });
            let (outcome, problem) = match &judged {
                Err(problem) => (Outcome::Unreadable, Some(problem.clone())),
                Ok(None) => (Outcome::Skipped, None),
                Ok(Some(judged)) => match judged.failure(suite, index) {
                    Some(failure) => (Outcome::Failed, Some(failure)),
                    None => {
                        self.coverage.count(&judged.verdict);
                        (Outcome::Passed, None)
                    }
                },
            };
            let entry = Entry {
                file: suite.document.file(),
                line: suite.document.locate(&format!("cases[{index}]")).line(),
                subject: &format!("case \"{}\"", suite.name(index)),
                outcome,
                diagnostics: problem.as_slice(),
                details: "",
            };
            match self.arguments.reporting.output {
                Output::Json => add_json(
                    &mut batch,
                    &entry,
                    suite.name(index),
                    judged.as_ref().ok().and_then(Option::as_ref),
                ),
                _ => batch.add(&entry),
            }
        }
        Ok(self.report.add(batch)?)
    }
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
