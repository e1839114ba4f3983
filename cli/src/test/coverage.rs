//! `--coverage`: the rules that no case made fail. Each could be deleted, and every test still pass.

use std::collections::HashMap;
use std::io;

use kcel::{Diagnostic, Rule, RuleOutcome, Severity, Verdict};
use kcel_report::Report;
use serde_json::json;

const LONGEST_LABEL: usize = 100;

#[derive(Default)]
pub struct Coverage {
    /// In the order of loading.
    rules: Vec<Rule>,
    reached: HashMap<Rule, Reach>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Reach {
    NeverRan,
    NeverFailed,
    Failed,
}

impl Coverage {
    pub fn expect(&mut self, rules: Vec<Rule>) {
        for rule in rules {
            self.reached.entry(rule).or_insert_with_key(|rule| {
                self.rules.push(rule.clone());
                Reach::NeverRan
            });
        }
    }

    /// Counts the answer of a case that passed. An evaluation that ends in an error shows nothing of
    /// what the rule forbids.
    pub fn count(&mut self, verdict: &Verdict) {
        for run in verdict.runs() {
            let has_failed = run.outcome() == RuleOutcome::Failed;
            if let Some(reach) = self.reached.get_mut(run.rule()) {
                *reach = (*reach).max(if has_failed { Reach::Failed } else { Reach::NeverFailed });
            }
        }
    }

    pub fn report(&self, report: &mut Report) -> io::Result<()> {
        let (mut advice, mut text, mut listed) = (Vec::new(), String::new(), Vec::new());
        for rule in &self.rules {
            let ran = match self.reached.get(rule) {
                Some(Reach::Failed) => continue,
                reach => reach == Some(&Reach::NeverFailed),
            };
            let (location, state) =
                (rule.location(), if ran { "never failed" } else { "never ran" });
            let told = Diagnostic::new(Severity::Advice, format!("{state}: {}", label(rule)));
            let told = location.iter().cloned().fold(told.with_code("Uncovered"), Diagnostic::at);
            text += &format!("{told}\n");
            advice.push(told);
            listed.push(json!({
                "file": location.as_ref().map(|at| at.file()),
                "line": location.as_ref().map(|at| at.line()),
                "subject": rule.subject(),
                "node": rule.node(),
                "rule": rule.text(),
                "ran": ran,
            }));
        }
        let (all, covered) = (self.rules.len(), self.rules.len() - advice.len());
        let rules = if all == 1 { "rule" } else { "rules" };
        text += &format!("coverage: the cases made {covered} of {all} {rules} fail\n");
        let json = json!({"coverage": {"rules": all, "covered": covered, "uncovered": listed}});
        report.conclude(&advice, &text, &json)
    }
}

/// Where it applies, and its message or else its source, on one line.
fn label(rule: &Rule) -> String {
    let words = if rule.message().is_empty() { rule.text() } else { rule.message() };
    let words = words.split_whitespace().collect::<Vec<_>>().join(" ");
    let end = words.floor_char_boundary(LONGEST_LABEL);
    let place = format!("{} {}", rule.subject(), rule.node());
    format!("{}: {}{}", place.trim_end(), &words[..end], if end < words.len() { "..." } else { "" })
}
