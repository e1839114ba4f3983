//! What `validate` and `lint` share: judge every document of the inputs, and report in order.

use std::io;

use kcel::{CauseKind, Diagnostic, Document, Header, PathSegment, Scratch, Verdict};
use kcel_advice::unsubstituted;
use kcel_input::files::{Input, Inputs, Task};
use kcel_input::parallel::{self, Turn};
use kcel_input::project::Project;
use kcel_report::{Batch, Entry, Outcome, Output, Report, Reporting, Style, json};

use crate::progress::Progress;
use crate::repeats::{Fingerprint, Seen};

/// What a command found out about one document.
pub trait Finding {
    fn verdict(&self) -> &Verdict;

    fn diagnostics(&self, document: &Document) -> Vec<Diagnostic> {
        self.verdict().diagnostics(document)
    }

    /// Further members of its JSON line.
    fn extend_json(&self, _line: &mut json::Line<'_>, _document: &Document) {}

    /// Further text for people.
    fn details(&self, document: &Document) -> String;
}

impl Finding for Verdict {
    fn verdict(&self) -> &Verdict {
        self
    }

    fn details(&self, document: &Document) -> String {
        let file = || document.file().replace('\n', " ");
        let shown = |json| format!("{}:{} is stored as:\n{json}\n\n", file(), document.line());
        self.stored().map(shown).unwrap_or_default()
    }
}

/// A run over some inputs.
pub struct Check<'a> {
    pub command: &'static str,
    pub project: &'a Project,
    pub inputs: &'a Inputs,
    pub reporting: Reporting,
    /// That of objects which name none.
    pub namespace: &'a str,
}

/// A document that has been converted.
struct Read<'a> {
    file: &'a Input,
    document: Result<Document, Diagnostic>,
    fingerprint: Option<Fingerprint>,
    /// The line of an earlier object that it replaces.
    replaces: Option<usize>,
}

impl<'a> Check<'a> {
    /// Reports on every document. The caller may add problems, and then finishes the report.
    pub fn run<F: Finding>(
        &self,
        judge: impl Fn(&mut Scratch, &Document, &Header<'_>) -> F + Sync,
    ) -> io::Result<Report> {
        let Self { command, project, inputs, .. } = *self;
        let reporting = project.reporting(self.reporting);
        let mut report = Report::start(command, reporting)?;
        inputs.problems.iter().try_for_each(|problem| report.problem(problem))?;
        let style = report.style();
        let work = |scratch: &mut Scratch, parts: Vec<Task<'a>>, turn: Turn<Seen<'a>>| {
            let (mut all, bytes, problems) = self.read(parts);
            turn.take(|seen| {
                for read in &mut all {
                    read.replaces = read.fingerprint.and_then(|object| seen.add(read.file, object));
                }
            });
            let mut batch = Batch::new(style);
            for Read { document, replaces, .. } in all {
                let Ok(document) =
                    document.map_err(|error| add_unreadable(&mut batch, style, error))
                else {
                    continue;
                };
                let header = document.header();
                if project.skips(header.api_version(), header.kind()) {
                    add_skipped(&mut batch, style, &document, &header);
                    continue;
                }
                let finding = judge(scratch, &document, &header);
                let repeat = replaces.map(|line| kcel_advice::repeated(&document, &header, line));
                add_finding(&mut batch, style, &document, &header, &finding, repeat);
            }
            (batch, bytes, problems)
        };
        let mut progress = Progress::new(inputs.size());
        parallel::map_in_turns(inputs.parts(&[]), work, |(batch, bytes, problems)| {
            if batch.is_silent() && problems.is_empty() {
                report.add(batch)?;
            } else {
                progress.aside(|| {
                    report.add(batch)?;
                    problems.iter().try_for_each(|problem| report.problem(problem))
                })?;
            }
            progress.advance(bytes, report.tally().total());
            Ok::<(), io::Error>(())
        })?;
        // With no documents at all, the run fails.
        if report.tally().total() > 0 {
            report.advise(&inputs.advice_on_empty());
        }
        report.note(inputs.passed_over.describe(reporting.verbose));
        Ok(report)
    }

    /// The documents, their size in bytes, and the files that could not be read.
    fn read(&self, parts: Vec<Task<'a>>) -> (Vec<Read<'a>>, u64, Vec<Diagnostic>) {
        let (mut all, mut bytes, mut problems) = (Vec::with_capacity(parts.len()), 0, Vec::new());
        for part in parts {
            let file = part.file();
            for chunk in part.chunks() {
                let Ok(chunk) = chunk.map_err(|problem| problems.push(problem)) else {
                    file.note_content();
                    continue;
                };
                bytes += chunk.size() as u64;
                for document in chunk.documents() {
                    file.note_content();
                    let fingerprint = document
                        .as_ref()
                        .ok()
                        .and_then(|one| Fingerprint::of(file, one, self.namespace));
                    all.push(Read { file, document, fingerprint, replaces: None });
                }
            }
        }
        (all, bytes, problems)
    }
}

fn add_finding(
    batch: &mut Batch,
    style: Style,
    document: &Document,
    header: &Header<'_>,
    finding: &impl Finding,
    repeat: Option<Diagnostic>,
) {
    let verdict = finding.verdict();
    let outcome = match (verdict.is_allowed(), verdict.is_skipped()) {
        (false, _) => Outcome::Failed,
        (true, true) => Outcome::Skipped,
        (true, false) => Outcome::Passed,
    };
    if style.output == Output::Json {
        let own =
            verdict.advice().iter().chain(verdict.audited()).map(|note| note.diagnostic(document));
        let advice = style.shown(own.chain(document.notices()).chain(repeat));
        let mut line = batch.json_line(outcome, verdict.warnings().len(), &advice);
        line.verdict(document, header, verdict, &advice);
        finding.extend_json(&mut line, document);
        return line.finish();
    }
    let mut diagnostics = style.shown(finding.diagnostics(document).into_iter().chain(repeat));
    unsubstituted::explain(&mut diagnostics, verdict, document);
    let entry = Entry {
        file: document.file(),
        line: document.line(),
        subject: &subject(header),
        outcome,
        diagnostics: &diagnostics,
        details: &finding.details(document),
    };
    let is_refused_for_kind = |cause: &kcel::Cause| {
        cause.kind() == CauseKind::NotFound && cause.path().eq([PathSegment::Field("kind")])
    };
    let unknown = match verdict.causes() {
        [only] if is_refused_for_kind(only) => Some(0),
        [] if outcome == Outcome::Skipped => {
            diagnostics.iter().position(|one| one.code() == "unknown-kind")
        }
        _ => None,
    };
    batch.add_mutations(verdict.mutations(), document, entry.subject);
    batch.add_document(&entry, header, unknown);
}

fn add_skipped(batch: &mut Batch, style: Style, document: &Document, header: &Header<'_>) {
    if style.output == Output::Json {
        let mut line = batch.json_line(Outcome::Skipped, 0, &[]);
        line.skipped(document, header);
        return line.finish();
    }
    let entry = Entry {
        file: document.file(),
        line: document.line(),
        subject: &subject(header),
        outcome: Outcome::Skipped,
        diagnostics: &[],
        details: "",
    };
    batch.add_document(&entry, header, None);
}

fn add_unreadable(batch: &mut Batch, style: Style, error: Diagnostic) {
    let (file, line) = error.location().map_or(("", 1), |place| (place.file(), place.line()));
    if style.output == Output::Json {
        let mut json = batch.json_line(Outcome::Unreadable, 0, &[]);
        json.unreadable(file, line, &error);
        return json.finish();
    }
    let diagnostics = std::slice::from_ref(&error);
    let entry =
        Entry { file, line, subject: "", outcome: Outcome::Unreadable, diagnostics, details: "" };
    batch.add_document(&entry, &Header::default(), None);
}

fn subject(header: &Header<'_>) -> String {
    match (header.kind(), header.namespace(), header.name()) {
        (kind, _, "") => kind.to_owned(),
        (kind, "", name) => format!("{kind} {name}"),
        (kind, namespace, name) => format!("{kind} {namespace}/{name}"),
    }
}
