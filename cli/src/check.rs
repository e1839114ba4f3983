//! What `validate` and `lint` share: judge every document of the inputs, and report in order.

use std::{io, iter};

use kcel::{Diagnostic, Document, Header, Scratch, Verdict};
use kcel_input::files::{Inputs, Task};
use kcel_input::parallel;
use kcel_report::{Batch, Entry, Outcome, Output, Report, Reporting, Style, json};

use crate::progress::Progress;

/// What a command found out about one document.
pub trait Finding {
    fn verdict(&self) -> &Verdict;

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

/// Reports on every document. The caller may add problems, and then finishes the report.
pub fn run<F: Finding>(
    command: &'static str,
    inputs: &Inputs,
    reporting: Reporting,
    judge: impl Fn(&mut Scratch, &Document, &Header<'_>) -> F + Sync,
) -> io::Result<Report> {
    let mut report = Report::start(command, reporting)?;
    inputs.problems.iter().try_for_each(|problem| report.problem(problem))?;
    let style = report.style();
    let work = |scratch: &mut Scratch, parts: Vec<Task<'_>>| {
        let (mut batch, mut bytes, mut problems) = (Batch::new(style), 0, Vec::new());
        let chunks =
            parts.into_iter().flat_map(|part| iter::repeat(part.file()).zip(part.chunks()));
        for (file, chunk) in chunks {
            let Ok(chunk) = chunk.map_err(|problem| problems.push(problem)) else {
                file.note_content();
                continue;
            };
            bytes += chunk.size() as u64;
            for document in chunk.documents() {
                file.note_content();
                match document {
                    Ok(document) => {
                        let header = document.header();
                        let finding = judge(scratch, &document, &header);
                        add_finding(&mut batch, style, &document, &header, &finding);
                    }
                    Err(error) => add_unreadable(&mut batch, style, error),
                }
            }
        }
        (batch, bytes, problems)
    };
    let mut progress = Progress::new(inputs.size());
    parallel::map(inputs.parts(&[]), work, |(batch, bytes, problems)| {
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
    Ok(report)
}

fn add_finding(
    batch: &mut Batch,
    style: Style,
    document: &Document,
    header: &Header<'_>,
    finding: &impl Finding,
) {
    let verdict = finding.verdict();
    let outcome = match (verdict.is_allowed(), verdict.is_skipped()) {
        (false, _) => Outcome::Failed,
        (true, true) => Outcome::Skipped,
        (true, false) => Outcome::Passed,
    };
    if style.output == Output::Json {
        let advice = verdict.advice().len() + document.notices().len();
        let mut line = batch.json_line(outcome, verdict.warnings().len(), advice);
        line.verdict(document, header, verdict);
        finding.extend_json(&mut line, document);
        return line.finish();
    }
    let subject = match (header.kind(), header.namespace(), header.name()) {
        (kind, _, "") => kind.to_owned(),
        (kind, "", name) => format!("{kind} {name}"),
        (kind, namespace, name) => format!("{kind} {namespace}/{name}"),
    };
    batch.add(&Entry {
        file: document.file(),
        line: document.line(),
        subject: &subject,
        outcome,
        diagnostics: &verdict.diagnostics(document),
        details: &finding.details(document),
    });
}

fn add_unreadable(batch: &mut Batch, style: Style, error: Diagnostic) {
    let (file, line) = error.location().map_or(("", 1), |place| (place.file(), place.line()));
    if style.output == Output::Json {
        let mut json = batch.json_line(Outcome::Unreadable, 0, 0);
        json.unreadable(file, line, &error);
        return json.finish();
    }
    let diagnostics = std::slice::from_ref(&error);
    batch.add(&Entry {
        file,
        line,
        subject: "",
        outcome: Outcome::Unreadable,
        diagnostics,
        details: "",
    });
}
