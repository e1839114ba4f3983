//! A case that has been run, and what is said if it fails.

use kcel::{Cause, Diagnostic, Document, Secrets, Validator, Verdict};
use kcel_report::failure::error;
use kcel_report::mutations;

use crate::case::Case;
use crate::expectation::{Difference, difference, is_unjudged};
use crate::suite::Suite;

/// Of a case's unexpected errors, this many are explained.
const MOST_EXPLAINED: usize = 3;

pub struct Judged {
    pub case: Case,
    pub verdict: Verdict,
    pub secrets: Secrets,
}

impl Judged {
    pub fn new(case: Case, validator: &Validator) -> Self {
        let verdict = case.judge(validator);
        Self { secrets: case.secrets(validator, &verdict), verdict, case }
    }

    /// `None` if it passes. It is the case at `index` of `suite`.
    pub fn failure(&self, suite: &Suite, index: usize) -> Option<Diagnostic> {
        let found = difference(self.case.expectation.as_ref(), &self.verdict)?;
        Some(tell(suite, index, self, found))
    }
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
