//! What each rule did for one object.

use std::collections::HashMap;

use kcel::{Rule, RuleOutcome, RuleRun};
use serde::Serialize;

use crate::reply::{Texts, Written};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Use {
    #[serde(flatten)]
    rule: Written,
    subject: String,
    runs: usize,
    failures: usize,
    cost: u64,
    highest_cost: u64,
}

/// One for each loaded rule, and for each other that ran.
#[expect(clippy::mutable_key_type, reason = "a rule is hashed by its texts alone")]
pub fn uses(loaded: &[Rule], runs: &[RuleRun], texts: Texts<'_>) -> Vec<Use> {
    let unused = |rule: &Rule| Use {
        rule: texts.written(rule.text(), rule.location().as_ref()),
        subject: rule.subject().to_owned(),
        runs: 0,
        failures: 0,
        cost: 0,
        highest_cost: 0,
    };
    let mut uses: Vec<_> = loaded.iter().map(unused).collect();
    let mut idle: HashMap<_, _> = loaded.iter().zip(0..).collect();
    let mut places = HashMap::new();
    for run in runs {
        // Equal rules may be written in several versions, and in a rule set too. The address of the
        // text tells them apart, and the one that ran has the place to show.
        let rule = run.rule();
        let place = *places.entry((rule, rule.text().as_ptr())).or_insert_with(|| {
            let place = idle.remove(rule).unwrap_or(uses.len());
            match uses.get_mut(place) {
                Some(alike) => *alike = unused(rule),
                None => uses.push(unused(rule)),
            }
            place
        });
        let total = &mut uses[place];
        total.runs += 1;
        total.failures += usize::from(run.outcome() != RuleOutcome::Passed);
        total.cost = total.cost.saturating_add(run.cost());
        total.highest_cost = total.highest_cost.max(run.cost());
    }
    uses
}
