//! The search for an object that the old CRD allows, and that the new one denies for one difference.

use kcel_document::json::parse_serde;
use kcel_pipeline::{Answer, Cause, Request};
use kcel_rules::Version;
use kcel_search::{Aim, Candidate, Fault, Hints, Node, Outcome, Search, Step, keywords, value_at};
use kcel_status::{Finding, Reason};
use serde_json::{Value as Json, json};

use super::schema::{Difference, Probe};
use super::{Crd, Witness};
use crate::subject::{Example, LENIENT, Subject, Write, fault, rule_of};

const TRIES: usize = 6_000;

/// One version, in both CRDs.
pub(super) struct Comparison<'v> {
    pub old: Subject<'v>,
    new: Subject<'v>,
}

impl<'v> Comparison<'v> {
    pub fn new(old: &Crd<'v>, new: &Crd<'v>, version: &Version) -> Option<Self> {
        let subject = |crd: &Crd<'v>| {
            Subject::new(crd.validator, &old.definition.api_version(version), &old.definition.kind)
        };
        Some(Self { old: subject(old)?, new: subject(new)? })
    }

    /// Looks for a witness, says whether ratcheting spares stored objects, and adds both to `finding`.
    pub fn examine(
        &self,
        search: &mut Search<'_>,
        difference: &Difference,
        finding: &mut Finding,
    ) -> (Witness, Option<bool>) {
        let Some(probe) = &difference.probe else { return (Witness::NotSought, None) };
        let trial = Trial {
            comparison: self,
            node: &difference.node,
            probe,
            hints: self.hints(&difference.node, probe),
        };
        let example = trial.run(search);
        match &example {
            Some(example) => finding.notes.extend(shown(example)),
            None => finding.notes.push("witness: none found".into()),
        }
        let (is_ratcheted, why) = trial.ratcheting(example.as_ref());
        let spares =
            if is_ratcheted { "spares a stored object" } else { "does not spare stored objects" };
        finding.notes.push(format!("ratcheting {spares}{why}"));
        (example.map_or(Witness::NoneFound, |it| Witness::Found(Box::new(it))), Some(is_ratcheted))
    }

    fn hints(&self, node: &Node, probe: &Probe) -> Hints {
        let mut hints = Hints::default();
        let Some(old) = node.schema(&self.old.root) else { return hints };
        match probe {
            Probe::Keyword(only) => hints.read(&Node::default()).add_keywords(only),
            Probe::Rule(rule) => {
                hints.add_rule(&rule.rule, old);
                // The witness lies between it and the rule that it replaces.
                let kept = node.schema(&self.new.root).map_or(&[][..], |new| &new.rules);
                let gone = old.rules.iter().filter(|old| kept.iter().all(|it| it.rule != old.rule));
                let reads_old = hints.reads_old;
                gone.for_each(|gone| hints.add_rule(&gone.rule, old));
                hints.reads_old = reads_old;
            }
            Probe::Whole => {
                let new = node.schema(&self.new.root).into_iter();
                let members = new.flat_map(|it| {
                    it.all_of.iter().chain(&it.any_of).chain(&it.one_of).chain(it.not.as_deref())
                });
                for member in members {
                    let own = hints.read(&Node::default());
                    own.add_keywords(member);
                    member.allowed.iter().for_each(|value| own.add_values(value));
                }
            }
            Probe::Repeats | Probe::Member(..) => {}
        }
        hints
    }
}

fn shown(Example { write, answer }: &Example) -> Vec<String> {
    const LONGEST: usize = 600;
    let brief = |json: &str| match json.len() {
        ..=LONGEST => json.to_owned(),
        length => format!("{}... ({length} bytes)", &json[..json.floor_char_boundary(LONGEST)]),
    };
    let manner = match (write.is_to_status, &write.old) {
        (true, _) => ", as a write to `status`",
        (false, Some(_)) => ", as an update",
        (false, None) => "",
    };
    let mut notes = vec![format!("witness{manner}: {}", brief(&write.object))];
    notes.extend(write.old.iter().map(|old| format!("of the stored object: {}", brief(old))));
    let errors = answer.causes.iter().filter(|cause| fault(cause).is_some()).take(3);
    notes.extend(errors.map(|cause| format!("now denied: {}", brief(&cause.note.finding.text))));
    notes
}

struct Trial<'t> {
    comparison: &'t Comparison<'t>,
    node: &'t Node,
    probe: &'t Probe,
    hints: Hints,
}

impl Trial<'_> {
    fn run(&self, search: &mut Search<'_>) -> Option<Example> {
        let Comparison { old, new } = self.comparison;
        let valid = search.reach(&Node::default(), &mut |it| old.faults(it))?;
        let mut object = search.approach(self.node, &mut |it| old.faults(it))?;
        if let Probe::Member(name, value) = self.probe {
            let (place, _) = self.node.instances(&object).into_iter().next()?;
            kcel_search::put(&mut object, place.field(name).segments(), Some(value.clone()));
        }
        let updates: &[bool] = match self.probe {
            Probe::Rule(rule) if rule.optional_old_self == Some(true) => &[false, true],
            _ => &[self.hints.reads_old],
        };
        let judge = &mut |candidate: &Candidate| self.outcome(candidate);
        let found = updates.iter().find_map(|is_update| {
            let start =
                Candidate { old: is_update.then(|| object.clone()), object: object.clone() };
            search.climb(start, &Aim { node: self.node, hints: &self.hints, tries: TRIES }, judge)
        })?;
        let found = search.shrink(found, &valid, judge);
        let write = old.writes(&found).1;
        let answer = new.answer(&write, LENIENT);
        (old.faults(&found).is_empty() && !answer.causes.is_empty())
            .then_some(Example { write, answer })
    }

    fn outcome(&self, candidate: &Candidate) -> Outcome {
        let Comparison { old, new } = self.comparison;
        let instances = self.node.instances(&candidate.object);
        if matches!(self.probe, Probe::Keyword(_))
            && !instances.iter().any(|(_, it)| self.is_refused(it))
        {
            return Outcome::default();
        }
        // Another change, such as a new required field, must not hide this one.
        let answer = new.answer(&old.writes(candidate).1, Request { audit: true, ..LENIENT });
        let (hits, others): (Vec<_>, Vec<_>) =
            answer.causes.iter().partition(|it| self.is_hit(it, &candidate.object));
        // Short of a hit, faults only steer, and the old CRD seldom has any that the new one lacks.
        let is_asked = !hits.is_empty() || !others.is_empty() || candidate.old.is_some();
        let mut faults = if is_asked { old.faults(candidate) } else { Vec::new() };
        if !hits.is_empty() && faults.is_empty() {
            let others = others.into_iter().filter_map(fault);
            faults.extend(others.map(|it| Fault { is_fatal: false, blocks: false, ..it }));
        }
        Outcome { is_hit: !hits.is_empty(), faults }
    }

    fn is_refused(&self, value: &Json) -> bool {
        let release = self.comparison.new.validator.release();
        matches!(self.probe, Probe::Keyword(only) if !keywords::admit(only, value, release))
    }

    fn is_hit(&self, cause: &Cause, object: &Json) -> bool {
        let site = rule_of(cause);
        let path = site.map_or(cause.path(), |site| site.at.segments());
        let Some((own, below)) = path.split_at_checked(self.node.0.len()) else { return false };
        self.node.describes(own)
            && match (self.probe, site) {
                (Probe::Rule(rule), Some(site)) => {
                    below.is_empty() && site.rule.location == rule.location.field("rule")
                }
                (Probe::Keyword(only), None) => {
                    below.len() == only.required.len()
                        && value_at(object, own).is_some_and(|it| self.is_refused(it))
                        && only
                            .required
                            .iter()
                            .all(|name| Node(vec![Step::Property(name.clone())]).describes(below))
                }
                (Probe::Repeats, None) => cause.reason == Reason::Duplicate && below.len() <= 1,
                (Probe::Member(name, _), None) => {
                    Node(vec![Step::Property(name.clone())]).describes(below)
                }
                (Probe::Whole, None) => fault(cause).is_some() && below.len() <= 1,
                _ => false,
            }
    }

    /// With a witness, this is tried: it is taken as stored, and given a label.
    fn ratcheting(&self, example: Option<&Example>) -> (bool, String) {
        let new = &self.comparison.new;
        if self.hints.reads_old {
            return (false, ": it never forgives a rule that reads `oldSelf`".into());
        }
        let is_denied = example.and_then(|Example { write, .. }| {
            let mut object = parse_serde(&write.object).ok()?;
            object["metadata"]["labels"] = json!({"a": "b"});
            let update =
                Write { object: object.to_string(), old: Some(write.object.clone()), ..*write };
            let Answer { causes, .. } = new.answer(&update, LENIENT);
            Some(causes.iter().any(|cause| self.is_hit(cause, &object)))
        });
        // The items of other lists are not paired with stored ones, so the list counts as a whole.
        let above = (0..self.node.0.len()).map(|depth| Node(self.node.0[..depth].to_vec()));
        let unpaired = above.into_iter().find(|node| {
            node.schema(&new.root)
                .is_some_and(|it| it.items.is_some() && it.list_type.as_deref() != Some("map"))
        });
        match (is_denied, self.probe) {
            (Some(true), _) => (false, ": each update is denied until this is mended".into()),
            (None, _) if self.node.0.is_empty() => {
                (false, ": the whole object is never unchanged".into())
            }
            (_, Probe::Repeats) => (true, " that has repeated items already".into()),
            _ => (
                true,
                format!(" while `{}` stays as it is", unpaired.as_ref().unwrap_or(self.node)),
            ),
        }
    }
}
