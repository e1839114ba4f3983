//! Results in every form of `--output`.
//!
//! Any thread renders [`Entry`]s into a [`Batch`]; one [`Report`] writes the batches out in order,
//! with what the form needs before and after them.

pub mod advice;
pub mod cost;
pub mod escape;
pub mod failure;
mod fold;
mod github;
mod help;
pub mod json;
mod junit;
pub mod mutations;
mod sarif;
mod tally;
pub mod text;
pub mod yaml;

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Seek, Write};
use std::mem;
use std::ops::Range;

use clap::{Args, ValueEnum};
use kcel::{Diagnostic, Header, Location, Release, Severity};
use tempfile::SpooledTempFile;

use self::advice::Levels;
use self::failure::{Exit, error};
use self::fold::{Folded, Piece};
pub use self::help::with_flags;
use self::tally::Remarks;
pub use self::tally::{Outcome, Tally};

/// JUnit's totals come before its cases, which wait in memory up to this size and then on disk.
const HELD_IN_MEMORY: usize = 8 << 20;

/// The summary names this many of the kinds that were skipped.
const MOST_SKIPPED: usize = 100;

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

    /// Show each repeat of an error, and list the files that are passed over
    #[arg(short, long)]
    pub verbose: bool,

    #[arg(skip)]
    pub deny_warnings: bool,

    #[arg(skip)]
    pub advice: Levels,
}

impl Reporting {
    /// For a command whose standard output is a file of its own, so that its report only gives advice.
    pub fn of_advice(deny_advice: bool) -> Self {
        let advice = Levels::default();
        Self { output: Output::Text, deny_advice, deny_warnings: false, verbose: false, advice }
    }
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
    deny_warnings: bool,
    verbose: bool,
    advice: Levels,
}

impl Style {
    /// All but the advice that is allowed.
    #[inline]
    pub fn shown(&self, diagnostics: impl Iterator<Item = Diagnostic>) -> Vec<Diagnostic> {
        diagnostics.filter(|one| self.advice.shows(one)).collect()
    }

    /// Whether it is advice or a warning that fails the run.
    fn denies(&self, diagnostic: &Diagnostic) -> bool {
        match diagnostic.severity() {
            Severity::Advice => self.deny_advice || self.advice.denies(diagnostic),
            Severity::Warning => self.deny_warnings,
            _ => false,
        }
    }

    fn count_advice(&self, diagnostics: &[Diagnostic]) -> Remarks {
        let advice = diagnostics.iter().filter(|one| one.severity() == Severity::Advice);
        Remarks {
            all: advice.clone().count(),
            denied: advice.filter(|one| self.denies(one)).count(),
        }
    }

    fn count_warnings(&self, all: usize) -> Remarks {
        Remarks { all, denied: if self.deny_warnings { all } else { 0 } }
    }
}

/// Rendered entries, and their counts.
pub struct Batch {
    style: Style,
    bytes: Vec<u8>,
    /// The parts of the text that may be folded.
    pieces: Vec<(Range<usize>, Piece)>,
    /// The codes of its results in SARIF, which describes each once.
    codes: BTreeSet<String>,
    /// How many documents of each kind.
    skipped: BTreeMap<String, usize>,
    tally: Tally,
}

impl Batch {
    pub fn new(style: Style) -> Self {
        let (bytes, pieces, codes, skipped, tally) = Default::default();
        Self { style, bytes, pieces, codes, skipped, tally }
    }

    /// Whether it has nothing to print.
    pub fn is_silent(&self) -> bool {
        self.bytes.is_empty()
    }

    /// Renders an entry in any form but JSON, whose lines differ by command.
    pub fn add(&mut self, entry: &Entry<'_>) {
        self.count(entry);
        let rendered = match self.style.output {
            Output::Text => text::entry(entry, self.style.colour),
            Output::Json => String::new(),
            Output::Sarif => sarif::results(entry, &mut self.codes),
            Output::Junit => junit::case(entry, self.style),
            Output::Github => github::entry(entry),
        };
        self.bytes.extend_from_slice(rendered.as_bytes());
    }

    /// As [`add`](Self::add), for one of many documents, whose repeats are folded in text. `unknown`
    /// is the number of the diagnostic which says that its kind is not known.
    pub fn add_document(&mut self, entry: &Entry<'_>, header: &Header<'_>, unknown: Option<usize>) {
        if entry.outcome == Outcome::Skipped {
            self.name_skipped(header.kind());
        }
        if self.style.output != Output::Text || self.style.verbose {
            return self.add(entry);
        }
        self.count(entry);
        for (number, diagnostic) in entry.diagnostics.iter().enumerate() {
            let start = self.bytes.len();
            self.bytes.extend(text::block(diagnostic, entry.subject, self.style.colour).bytes());
            let unknown = (unknown == Some(number))
                .then(|| [header.kind(), header.api_version()].map(str::to_owned));
            let piece = Piece {
                diagnostic: diagnostic.clone(),
                subject: entry.subject.to_owned(),
                unknown,
                changes: None,
            };
            self.pieces.push((start..self.bytes.len(), piece));
        }
        self.bytes.extend(text::harmless(entry.details).bytes());
    }

    /// Has the summary name the kind of something that was skipped.
    pub fn name_skipped(&mut self, kind: &str) {
        // SOPS may have encrypted the kind too.
        let kind = if kind.starts_with("ENC[") { "encrypted" } else { kind };
        *self.skipped.entry(kind.to_owned()).or_default() += 1;
    }

    fn count(&mut self, entry: &Entry<'_>) {
        let warnings = entry.diagnostics.iter().filter(|one| one.severity() == Severity::Warning);
        self.tally.count(
            entry.outcome,
            self.style.count_warnings(warnings.count()),
            self.style.count_advice(entry.diagnostics),
        );
    }

    /// Counts a result, and starts its line of JSON.
    pub fn json_line(
        &mut self,
        outcome: Outcome,
        warnings: usize,
        advice: &[Diagnostic],
    ) -> json::Line<'_> {
        self.tally.count(
            outcome,
            self.style.count_warnings(warnings),
            self.style.count_advice(advice),
        );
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
    folded: Folded,
    skipped: BTreeMap<String, usize>,
    notes: Vec<String>,
    release: Option<Release>,
}

impl Report {
    /// `command` names the run in reports. Under `test`, the summary speaks of cases, and under
    /// `diff` of changes.
    pub fn start(command: &'static str, reporting: Reporting) -> io::Result<Self> {
        let Reporting { output, deny_advice, deny_warnings, verbose, advice } = reporting;
        let mut out = io::stdout();
        if output == Output::Sarif {
            out.write_all(sarif::opening().as_bytes())?;
        }
        Ok(Self {
            command,
            style: Style {
                output,
                colour: text::stdout_has_colour(),
                deny_advice,
                deny_warnings,
                verbose,
                advice,
            },
            out,
            tally: Tally::default(),
            has_results: false,
            codes: BTreeSet::new(),
            junit_cases: SpooledTempFile::new(HELD_IN_MEMORY),
            problems: Vec::new(),
            folded: Folded::default(),
            skipped: BTreeMap::new(),
            notes: Vec::new(),
            release: None,
        })
    }

    pub fn style(&self) -> Style {
        self.style
    }

    pub fn tally(&self) -> Tally {
        self.tally
    }

    pub fn add(&mut self, mut batch: Batch) -> io::Result<()> {
        self.tally += batch.tally;
        for (kind, count) in mem::take(&mut batch.skipped) {
            if self.skipped.len() < MOST_SKIPPED || self.skipped.contains_key(&kind) {
                *self.skipped.entry(kind).or_default() += count;
            }
        }
        if batch.is_silent() {
            return Ok(());
        }
        self.codes.extend(batch.codes);
        let is_first = !mem::replace(&mut self.has_results, true);
        match self.style.output {
            Output::Junit => self.junit_cases.write_all(&batch.bytes),
            // Every result comes with a comma before it.
            Output::Sarif if is_first => self.out.write_all(&batch.bytes[1..]),
            Output::Text => {
                let (mut start, mut shown) = (0, Vec::new());
                for (range, piece) in batch.pieces {
                    self.folded.add(&batch.bytes[start..range.start], None, &mut shown)?;
                    start = range.end;
                    self.folded.add(&batch.bytes[range], Some(piece), &mut shown)?;
                }
                self.folded.add(&batch.bytes[start..], None, &mut shown)?;
                self.out.write_all(&shown)
            }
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
        let advice = self.style.shown(advice.iter().cloned());
        advice.iter().for_each(to_stderr);
        self.tally.advise(self.style.count_advice(&advice));
    }

    /// Lines on what the run has left out. They come before the summary, or else go to standard error.
    pub fn note(&mut self, lines: impl IntoIterator<Item = String>) {
        self.notes.extend(lines);
    }

    /// Advice that comes of the run as a whole, with the text and the line of JSON that sum it up.
    pub fn conclude(
        &mut self,
        advice: &[Diagnostic],
        text: &str,
        json: &serde_json::Value,
    ) -> io::Result<()> {
        let advice = &self.style.shown(advice.iter().cloned());
        let counted = self.style.count_advice(advice);
        self.tally.advise(counted);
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
                let outcome = if counted.denied == 0 { Outcome::Passed } else { Outcome::Failed };
                self.tally.count(outcome, Remarks::default(), Remarks::default());
                junit::conclusion(&text, outcome)
            }
        };
        self.add(Batch { bytes: rendered.into_bytes(), ..Batch::new(self.style) })
    }

    /// As [`finish`](Self::finish), with a summary that names the release whose answers these are.
    pub fn finish_under(self, release: Release) -> io::Result<Exit> {
        Self { release: Some(release), ..self }.finish()
    }

    /// Ends the output, and gives the exit status.
    pub fn finish(mut self) -> io::Result<Exit> {
        let (is_test, is_diff) = (self.command == "test", self.command == "diff");
        self.write_left_out()?;
        if self.tally.total() == 0 && self.problems.is_empty() && !is_diff {
            let message = if is_test { "no test cases found" } else { "no documents found" };
            self.problem(&error(message))?;
        }
        let Style { output, colour, deny_advice, .. } = self.style;
        let exit = match (self.problems.is_empty(), self.tally.fails()) {
            (false, _) => Exit::CouldNotRun,
            (true, true) => Exit::Failed,
            (true, false) => Exit::Passed,
        };
        let mut summary = self.tally.summary(self.command, deny_advice);
        summary.extend(self.release.map(|release| format!(" (Kubernetes {release})")));
        match output {
            Output::Text | Output::Github if self.tally.total() > 0 || is_diff => {
                writeln!(self.out, "{}", text::summary(&summary, exit == Exit::Passed, colour))?;
            }
            Output::Text | Output::Github | Output::Json => {}
            Output::Sarif => {
                self.out.write_all(sarif::closing(&self.problems, &self.codes).as_bytes())?
            }
            Output::Junit => {
                let opening = junit::opening(self.command, self.tally, self.problems.len());
                self.out.write_all(opening.as_bytes())?;
                self.junit_cases.rewind()?;
                io::copy(&mut self.junit_cases, &mut self.out)?;
                self.out.write_all(junit::CLOSING.as_bytes())?;
            }
        }
        self.out.flush()?;
        Ok(exit)
    }

    /// What was folded, passed over and skipped.
    fn write_left_out(&mut self) -> io::Result<()> {
        mem::take(&mut self.folded).finish(self.style.colour, &mut self.out)?;
        let has_summary = matches!(self.style.output, Output::Text | Output::Github);
        let mut kinds: Vec<_> = self.skipped.iter().filter(|_| has_summary).collect();
        kinds.sort_by_key(|(_, count)| Reverse(**count));
        let kinds: Vec<_> = kinds
            .iter()
            .map(|(kind, count)| format!("{count} {}", text::shortened(kind)))
            .collect();
        let rest = if kinds.len() == MOST_SKIPPED { ", ..." } else { "" };
        let skipped = (!kinds.is_empty()).then(|| format!("skipped: {}{rest}", kinds.join(", ")));
        for line in self.notes.iter().chain(&skipped).map(|line| line.replace('\n', " ")) {
            match has_summary {
                true => writeln!(self.out, "{}", text::harmless(&line))?,
                false => _ = writeln!(io::stderr(), "{}", text::harmless(&line)),
            }
        }
        Ok(())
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
    let template = diagnostic.location().and_then(Location::template);
    let notes = diagnostic.notes().iter().map(|note| format!("note: {note}"));
    let help = diagnostic.help().iter().map(|help| format!("help: {}", with_flags(help)));
    let lines: Vec<_> = [diagnostic.message().to_owned()]
        .into_iter()
        .chain(template.map(|template| format!("template: {template}")))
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
