//! Results in every form of `--output`.
//!
//! Any thread renders [`Entry`]s into a [`Batch`]; one [`Report`] writes the batches out in order,
//! with what the form needs before and after them.

pub mod escape;
pub mod failure;
mod github;
mod help;
pub mod json;
mod junit;
mod sarif;
mod tally;
pub mod text;

use std::collections::BTreeSet;
use std::io::{self, Seek, Write};

use clap::{Args, ValueEnum};
use kcel::{Diagnostic, Severity};
use tempfile::SpooledTempFile;

use self::failure::{Exit, error};
pub use self::help::with_flags;
pub use self::tally::{Outcome, Tally};

/// JUnit's totals come before its cases, which wait in memory up to this size and then on disk.
const HELD_IN_MEMORY: usize = 8 << 20;

#[derive(ValueEnum, Clone, Copy, Debug, PartialEq, Eq)]
pub enum Output {
    /// For people: the source with the place marked
    Text,
    /// One line for each document
    Json,
    /// SARIF 2.1.0, for code scanning
    Sarif,
    /// JUnit XML, for test reports
    Junit,
    /// Annotations for GitHub Actions
    Github,
}

#[derive(Args, Clone, Copy, Debug)]
pub struct Reporting {
    /// The form of the results
    #[arg(short, long, value_name = "FORM", default_value = "text")]
    pub output: Output,

    /// Fail the run on advice too
    #[arg(long)]
    pub deny_advice: bool,
}

/// The result for one document, or for one test case.
pub struct Entry<'a> {
    pub file: &'a str,
    pub line: usize,
    /// What it is, such as `HTTPRoute shop`; empty if that is not known.
    pub subject: &'a str,
    pub outcome: Outcome,
    pub diagnostics: &'a [Diagnostic],
    /// Further text for people, in whole lines.
    pub details: &'a str,
}

/// What a thread needs to know to render entries.
#[derive(Clone, Copy)]
pub struct Style {
    pub output: Output,
    colour: bool,
    deny_advice: bool,
}

/// Rendered entries, and their counts.
pub struct Batch {
    style: Style,
    bytes: Vec<u8>,
    /// The codes of its results in SARIF, which describes each once.
    codes: BTreeSet<String>,
    tally: Tally,
}

impl Batch {
    pub fn new(style: Style) -> Self {
        Self { style, bytes: Vec::new(), codes: BTreeSet::new(), tally: Tally::default() }
    }

    /// Whether it has nothing to print.
    pub fn is_silent(&self) -> bool {
        self.bytes.is_empty()
    }

    /// Renders an entry in any form but JSON, whose lines differ by command.
    pub fn add(&mut self, entry: &Entry<'_>) {
        let count =
            |severity| entry.diagnostics.iter().filter(|one| one.severity() == severity).count();
        self.tally.count(entry.outcome, count(Severity::Warning), count(Severity::Advice));
        let rendered = match self.style.output {
            Output::Text => text::entry(entry, self.style.colour),
            Output::Json => String::new(),
            Output::Sarif => sarif::results(entry, &mut self.codes),
            Output::Junit => junit::case(entry, self.style.deny_advice),
            Output::Github => github::entry(entry),
        };
        self.bytes.extend_from_slice(rendered.as_bytes());
    }

    /// Counts a result, and starts its line of JSON.
    pub fn json_line(
        &mut self,
        outcome: Outcome,
        warnings: usize,
        advice: usize,
    ) -> json::Line<'_> {
        self.tally.count(outcome, warnings, advice);
        json::Line::new(&mut self.bytes)
    }
}

/// The output of a run.
pub struct Report {
    command: &'static str,
    style: Style,
    out: io::Stdout,
    tally: Tally,
    has_results: bool,
    codes: BTreeSet<String>,
    junit_cases: SpooledTempFile,
    problems: Vec<Diagnostic>,
}

impl Report {
    /// `command` names the run in reports. Under `test`, the summary speaks of cases.
    pub fn start(command: &'static str, reporting: Reporting) -> io::Result<Self> {
        let Reporting { output, deny_advice } = reporting;
        let mut out = io::stdout();
        if output == Output::Sarif {
            out.write_all(sarif::opening().as_bytes())?;
        }
        Ok(Self {
            command,
            style: Style { output, colour: text::stdout_has_colour(), deny_advice },
            out,
            tally: Tally::default(),
            has_results: false,
            codes: BTreeSet::new(),
            junit_cases: SpooledTempFile::new(HELD_IN_MEMORY),
            problems: Vec::new(),
        })
    }

    pub fn style(&self) -> Style {
        self.style
    }

    pub fn tally(&self) -> Tally {
        self.tally
    }

    pub fn add(&mut self, batch: Batch) -> io::Result<()> {
        self.tally += batch.tally;
        if batch.is_silent() {
            return Ok(());
        }
        self.codes.extend(batch.codes);
        let is_first = !std::mem::replace(&mut self.has_results, true);
        match self.style.output {
            Output::Junit => self.junit_cases.write_all(&batch.bytes),
            // Every result comes with a comma before it.
            Output::Sarif if is_first => self.out.write_all(&batch.bytes[1..]),
            _ => self.out.write_all(&batch.bytes),
        }
    }

    /// Something that kept a part of the run from happening. The exit status will be 2.
    pub fn problem(&mut self, problem: &Diagnostic) -> io::Result<()> {
        to_stderr(problem);
        self.problems.push(problem.clone());
        match self.style.output {
            Output::Github => self.out.write_all(github::annotation(problem, "").as_bytes()),
            Output::Junit => self.junit_cases.write_all(junit::problem(problem).as_bytes()),
            _ => Ok(()),
        }
    }

    /// Advice on the rules themselves, which belongs to no document of the run.
    pub fn advise(&mut self, advice: &[Diagnostic]) {
        advice.iter().for_each(to_stderr);
        self.tally.advice += advice.len();
    }

    /// Advice that comes of the run as a whole, with the text and the line of JSON that sum it up.
    pub fn conclude(
        &mut self,
        advice: &[Diagnostic],
        text: &str,
        json: &serde_json::Value,
    ) -> io::Result<()> {
        self.tally.advice += advice.len();
        let text = text::harmless(text);
        let entry = Entry {
            file: "",
            line: 0,
            subject: "",
            outcome: Outcome::Passed,
            diagnostics: advice,
            details: "",
        };
        let rendered = match self.style.output {
            Output::Text => text.into_owned(),
            Output::Json => format!("{}\n", escape::harmless_json(&json.to_string())),
            Output::Sarif => sarif::results(&entry, &mut self.codes),
            Output::Github => github::entry(&entry),
            // It is one more case, so that --deny-advice shows as a failure.
            Output::Junit => {
                let outcome = if advice.is_empty() || !self.style.deny_advice {
                    Outcome::Passed
                } else {
                    Outcome::Failed
                };
                self.tally.count(outcome, 0, 0);
                junit::conclusion(&text, outcome)
            }
        };
        self.add(Batch { bytes: rendered.into_bytes(), ..Batch::new(self.style) })
    }

    /// Ends the output, and gives the exit status.
    pub fn finish(mut self) -> io::Result<Exit> {
        let is_test = self.command == "test";
        if self.tally.total() == 0 && self.problems.is_empty() {
            let message = if is_test { "no test cases found" } else { "no documents found" };
            self.problem(&error(message))?;
        }
        let Style { output, colour, deny_advice } = self.style;
        let exit = match (self.problems.is_empty(), self.tally.fails(deny_advice)) {
            (false, _) => Exit::CouldNotRun,
            (true, true) => Exit::Failed,
            (true, false) => Exit::Passed,
        };
        let summary = self.tally.summary(is_test, deny_advice);
        match output {
            Output::Text | Output::Github if self.tally.total() > 0 => {
                writeln!(self.out, "{}", text::summary(&summary, exit == Exit::Passed, colour))?;
            }
            Output::Text | Output::Github | Output::Json => {}
            Output::Sarif => {
                self.out.write_all(sarif::closing(&self.problems, &self.codes).as_bytes())?
            }
            Output::Junit => {
                let opening =
                    junit::opening(self.command, self.tally, self.problems.len(), deny_advice);
                self.out.write_all(opening.as_bytes())?;
                self.junit_cases.rewind()?;
                io::copy(&mut self.junit_cases, &mut self.out)?;
                self.out.write_all(junit::CLOSING.as_bytes())?;
            }
        }
        self.out.flush()?;
        Ok(exit)
    }
}

/// Shows a problem on standard error.
pub fn to_stderr(problem: &Diagnostic) {
    // The stream drops the colour where it is not wanted. If it is closed, no one can be told.
    _ = writeln!(anstream::stderr(), "{}", text::diagnostic(problem, "", true));
}

/// A diagnostic's message and all that goes with it, as plain lines with no source.
fn plain_lines(diagnostic: &Diagnostic) -> String {
    let rule = diagnostic.explanation().map(|drawn| format!("rule:\n{drawn}"));
    let rule = rule.or_else(|| diagnostic.rule_text().map(|rule| format!("rule: {}", rule.trim())));
    let notes = diagnostic.notes().iter().map(|note| format!("note: {note}"));
    let help = diagnostic.help().iter().map(|help| format!("help: {}", with_flags(help)));
    let lines: Vec<_> = [diagnostic.message().to_owned()]
        .into_iter()
        .chain(rule)
        .chain(notes)
        .chain(help)
        .collect();
    lines.join("\n")
}

/// The name of a diagnostic's kind, which is never empty.
fn code(diagnostic: &Diagnostic) -> &str {
    match (diagnostic.code(), diagnostic.severity()) {
        ("", Severity::Warning) => "Warning",
        ("", Severity::Advice) => "Advice",
        ("", _) => "Error",
        (code, _) => code,
    }
}
