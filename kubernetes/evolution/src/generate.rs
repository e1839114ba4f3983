//! For each rule, a smallest change to a valid object that makes it fail.

use std::cmp::Reverse;
use std::collections::HashMap;

use kcel_pipeline::{Diagnostic, Note, Request, Rule, Severity, Validator};
use kcel_search::{Aim, Candidate, Fault, Hints, Node, Outcome, Search};
use kcel_status::{Kind, RuleInfo, RuleOutcome};
use serde_json::Value as Json;

use crate::subject::{Example, Subject, fault};
use crate::{Options, label};

const TRIES: usize = 4_000;
/// For a rule that another version has too, and that could not be made to fail there.
const TRIES_AGAIN: usize = 300;

#[derive(Clone, Debug)]
pub struct Case {
    pub name: String,
    /// `None` for the valid object that the cases after it are changes to.
    pub rule: Option<Rule>,
    pub example: Example,
}

#[derive(Clone, Debug, Default)]
pub struct Generated {
    pub cases: Vec<Case>,
    /// One for each rule that has no case.
    pub missed: Vec<Diagnostic>,
}

/// What has come of a rule, in the best of its versions.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Progress {
    NoValidObject,
    NeverFailed,
    Failed,
}

pub fn generate(validator: &Validator, options: &Options) -> Generated {
    let (mut generated, mut progress) = (Generated::default(), HashMap::<Rule, Progress>::new());
    let (all, kinds) = (validator.rules(), validator.kinds());
    for (position, (api_version, kind)) in kinds.iter().enumerate() {
        let Some(subject) = Subject::new(validator, api_version, kind) else { continue };
        let mut rules = validator.rules_of(subject.kind, |_| true);
        rules.retain(|rule| validator.source(rule.info.source).is_some());
        rules.retain(|rule| progress.get(rule) != Some(&Progress::Failed));
        let is_first = position == 0 || kinds[position - 1].1 != *kind;
        if rules.is_empty() && !is_first {
            continue;
        }
        let mut search = subject.search(options);
        let Some(valid) = search.reach(&Node::default(), &mut |it| subject.faults(it)) else {
            rules
                .into_iter()
                .for_each(|rule| _ = progress.entry(rule).or_insert(Progress::NoValidObject));
            continue;
        };
        // What is learnt of the deeper nodes serves the rules above them.
        let mut rules: Vec<_> = rules.into_iter().enumerate().collect();
        rules.sort_by_key(|(_, rule)| Reverse(rule.node.len()));
        let mut found = Vec::new();
        for (order, rule) in rules {
            let tries = match progress.get(&rule) {
                Some(Progress::Failed) => continue,
                Some(Progress::NeverFailed) => TRIES_AGAIN,
                _ => TRIES,
            };
            let failing = failing(&subject, &mut search, &valid, &rule, tries);
            progress.insert(
                rule.clone(),
                if failing.is_some() { Progress::Failed } else { Progress::NeverFailed },
            );
            found.extend(
                failing
                    .map(|example| (order, Case { name: name(&rule), rule: Some(rule), example })),
            );
        }
        if is_first || !found.is_empty() {
            let example = subject.judge(&Candidate { object: valid, old: None }, Request::CREATE).1;
            let name = format!("{kind} {} is valid", subject.kind.version().name);
            generated.cases.push(Case { name, rule: None, example });
            found.sort_by_key(|(order, _)| *order);
            generated.cases.extend(found.into_iter().map(|(_, case)| case));
        }
    }
    generated.missed =
        all.iter().filter_map(|rule| missed(rule, progress.get(rule).copied())).collect();
    generated
}

fn name(rule: &Rule) -> String {
    let words = if rule.info.message.is_empty() { &rule.info.text } else { &rule.info.message };
    format!("{}: {}", format!("{} {}", rule.subject, rule.node).trim_end(), label(words))
}

fn missed(rule: &Rule, progress: Option<Progress>) -> Option<Diagnostic> {
    let why = match progress {
        Some(Progress::Failed) => return None,
        Some(Progress::NeverFailed) => "could not be made to fail, so it may be dead",
        Some(Progress::NoValidObject) => {
            "no valid object was found to start from, so give a sample"
        }
        None => "a policy is not searched",
    };
    let mut missed = Diagnostic::new(Severity::Advice, format!("{why}: {}", name(rule)));
    missed.finding.code = "Uncovered";
    Some(rule.location().into_iter().fold(missed, Diagnostic::at))
}

fn failing(
    subject: &Subject<'_>,
    search: &mut Search<'_>,
    valid: &Json,
    rule: &Rule,
    tries: usize,
) -> Option<Example> {
    let node = Node::parse(&rule.node, &subject.root)?;
    let (schema, mut hints) = (node.schema(&subject.root)?, Hints::default());
    let RuleInfo { text, for_each, source, .. } = &*rule.info;
    // A rule set's keyword check reads as `maximum: 5`.
    let keyword = text.split_once(": ").filter(|(name, _)| kcel_parser::is_identifier(name));
    hints.add_rule(keyword.map_or(text, |(_, value)| value), schema);
    hints.add_rule(for_each, schema);

    let is_optional =
        |one: &kcel_openapi::Rule| one.rule == *text && one.optional_old_self == Some(true);
    // A rule set can keep a rule for updates without a word of `oldSelf`.
    let may_be_either =
        schema.rules.iter().any(is_optional) || *source != subject.kind.definition().source;
    let updates = if may_be_either { &[false, true][..] } else { &[hints.reads_old] };

    let object = search.approach(&node, &mut |it| subject.faults(it))?;
    let judge = &mut |candidate: &Candidate| outcome(subject, candidate, &node, rule);
    let found = updates.iter().find_map(|is_update| {
        let start = Candidate { old: is_update.then(|| object.clone()), object: object.clone() };
        search.climb(start, &Aim { node: &node, hints: &hints, tries }, judge)
    })?;
    Some(subject.judge(&search.shrink(found, valid, judge), Request::CREATE).1)
}

/// A hit makes the rule false. Other errors of the same write are best avoided, but may be inevitable.
fn outcome(subject: &Subject<'_>, candidate: &Candidate, node: &Node, rule: &Rule) -> Outcome {
    // The error of a rule set's keyword names no rule, so only the runs tell of it.
    let record_runs = rule.info.source != subject.kind.definition().source;
    let (mut faults, Example { answer, .. }) =
        subject.judge(candidate, Request { record_runs, ..Request::CREATE });
    let has_failed =
        answer.runs.iter().any(|run| run.outcome == RuleOutcome::Failed && run.rule == *rule);
    let is_target = |Note { finding, .. }: &Note| match &finding.rule {
        None => has_failed && node.describes(finding.path().segments()),
        Some(site) => {
            !matches!(
                finding.kind,
                Kind::Evaluation | Kind::NoSuchKey | Kind::Compilation | Kind::Limit
            ) && (site.rule.source, &site.rule.location) == (rule.info.source, &rule.info.location)
                && node.describes(site.at.segments())
        }
    };
    let (hits, others): (Vec<_>, Vec<_>) = answer.causes.iter().partition(|it| is_target(&it.note));
    faults.extend(others.into_iter().filter_map(fault).map(|it| Fault { is_fatal: false, ..it }));
    Outcome {
        is_hit: has_failed || !hits.is_empty() || answer.warnings.iter().any(is_target),
        faults,
    }
}
