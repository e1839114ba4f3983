//! Hill climbing. A step either goes for the aim, or mends a fault that earlier steps brought in.

use std::collections::HashMap;
use std::rc::Rc;
use std::sync::Arc;

use kcel_openapi::Schema;
use kcel_status::{Path, RuleInfo};
use serde_json::Value as Json;

use crate::generator::Generator;
use crate::hints::Hints;
use crate::node::{Node, children, put, schema_at, value_at, weight};

/// A walk starts again after this many steps that bring it no nearer. One that has come far
/// is given more.
const PATIENCE: usize = 60;
/// How many gains of a climb, such as one error fewer than ever before, earn it more tries.
const MAX_GAINS: usize = 60;
const TRIES_FOR_A_GAIN: usize = 400;
/// Once something usable is found, this many more tries go to finding it with no faults.
const POLISH: usize = 300;
/// The tries for a valid object that has a place of one more node.
const TRIES_TO_REACH: usize = 1_500;
/// A candidate counts as one more try for each time that it has this [weight].
const WEIGHT_OF_A_TRY: usize = 100;

/// An object, and for an update the stored one.
#[derive(Clone, Debug, PartialEq)]
pub struct Candidate {
    pub object: Json,
    pub old: Option<Json>,
}

impl Candidate {
    pub(crate) fn tries(&self) -> usize {
        1 + (weight(&self.object) + self.old.as_ref().map_or(0, weight)) / WEIGHT_OF_A_TRY
    }
}

/// Whether an edit is for the old object, and whether for the new one.
pub(crate) type Sides = [bool; 2];

/// An error that the search is not looking for.
#[derive(Clone, Debug)]
pub struct Fault {
    /// For a rule, its `self`.
    pub at: Path,
    pub rule: Option<Arc<RuleInfo>>,
    pub is_in_old: bool,
    /// A candidate that has it is of no use.
    pub is_fatal: bool,
    /// It keeps rules from running, and so hides their errors.
    pub blocks: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Outcome {
    /// Whether the candidate does what is sought.
    pub is_hit: bool,
    pub faults: Vec<Fault>,
}

impl Outcome {
    pub(crate) fn penalty(&self) -> usize {
        self.faults.iter().map(|fault| if fault.blocks { 20 } else { 1 }).sum()
    }

    pub(crate) fn is_usable(&self) -> bool {
        self.is_hit && !self.faults.iter().any(|fault| fault.is_fatal)
    }
}

pub type Judge<'j> = &'j mut dyn FnMut(&Candidate) -> Outcome;

/// Where to make changes, and with what.
pub struct Aim<'a> {
    pub node: &'a Node,
    pub hints: &'a Hints,
    pub tries: usize,
}

/// A search among the objects of one version of a kind.
pub struct Search<'s> {
    pub generator: Generator<'s>,
    pub(crate) root: &'s Schema,
    /// By the address of a node, and the text of one of its rules or nothing for them all.
    hints: HashMap<(*const Schema, String), Rc<Hints>>,
    /// For each node that was sought: a small valid object with a place of it.
    reached: HashMap<Node, Option<Json>>,
    /// Valid objects to start from.
    samples: Vec<Json>,
    /// Where it starts without them.
    blank: Json,
    identity: Json,
}

impl<'s> Search<'s> {
    /// `identity` has the members that every object has, whatever the schema says of them.
    pub fn new(
        mut generator: Generator<'s>,
        root: &'s Schema,
        identity: Json,
        samples: Vec<Json>,
    ) -> Self {
        samples.iter().for_each(|sample| generator.learn(sample, root));
        let mut blank = generator.small(root);
        for (segment, value) in children(&identity) {
            put(&mut blank, &[segment], Some(value.clone()));
        }
        Self {
            generator,
            root,
            hints: HashMap::new(),
            reached: HashMap::new(),
            samples,
            blank,
            identity,
        }
    }

    /// A small object with no faults that has a place of `node`.
    pub fn reach(
        &mut self,
        node: &Node,
        faults: &mut dyn FnMut(&Candidate) -> Vec<Fault>,
    ) -> Option<Json> {
        if let Some(known) = self.reached.get(node) {
            return known.clone();
        }
        let above = node.parent().map(|parent| self.reach(&parent, faults));
        let base = self.reached.get(&Node::default()).cloned().flatten();
        let base = base.unwrap_or_else(|| self.identity.clone());
        let sample = self.samples.iter().filter(|sample| !node.instances(sample).is_empty());
        let sample = sample.min_by_key(|sample| weight(sample)).cloned();
        let object = sample.or(above.unwrap_or_else(|| Some(self.blank.clone())));

        let judge = &mut |candidate: &Candidate| match node.instances(&candidate.object).is_empty()
        {
            true => Outcome::default(),
            false => Outcome { is_hit: true, faults: faults(candidate) },
        };
        let aim = Aim { node, hints: &Hints::default(), tries: TRIES_TO_REACH };
        let found = object.and_then(|object| {
            let found = self.climb(Candidate { object, old: None }, &aim, judge)?;
            Some(self.shrink(found, &base, judge).object)
        });
        found.iter().for_each(|object| self.generator.learn(object, self.root));
        self.reached.insert(node.clone(), found.clone());
        found
    }

    /// The same, or else one that has a place of the nearest node above.
    pub fn approach(
        &mut self,
        node: &Node,
        faults: &mut dyn FnMut(&Candidate) -> Vec<Fault>,
    ) -> Option<Json> {
        let mut nodes = std::iter::successors(Some(node.clone()), Node::parent);
        nodes.find_map(|node| self.reach(&node, faults))
    }

    /// The hit with the fewest faults that it finds, if none of those is fatal.
    pub fn climb(
        &mut self,
        mut start: Candidate,
        aim: &Aim<'_>,
        judge: Judge<'_>,
    ) -> Option<Candidate> {
        self.edit(&mut start, [true; 2], |own, object| {
            _ = own.generator.instance(object, own.root, aim.node);
        });
        let first = (judge(&start), start);
        let (mut now, mut idle, mut patience) = (first.clone(), 0, PATIENCE);
        let (mut record, mut gains) = (usize::MAX, 0);
        let (mut best, mut left) = (None::<(usize, Candidate)>, aim.tries);
        loop {
            let (outcome, candidate) = &now;
            if outcome.is_usable()
                && best.as_ref().is_none_or(|(least, _)| outcome.penalty() < *least)
            {
                left = if outcome.faults.is_empty() { 0 } else { left.min(POLISH) };
                best = Some((outcome.penalty(), candidate.clone()));
            }
            if best.is_none() && outcome.is_hit && outcome.penalty() < record && gains < MAX_GAINS {
                (record, gains, left) = (outcome.penalty(), gains + 1, left + TRIES_FOR_A_GAIN);
            }
            if left == 0 {
                return best.map(|(_, candidate)| candidate);
            }
            let mends =
                !outcome.faults.is_empty() && (outcome.is_hit || self.generator.rng.u8(..4) > 0);
            let next = self.step(&now, aim, mends);
            left = left.saturating_sub(next.tries());
            idle += 1;
            if next != *candidate {
                let found = judge(&next);
                let (before, after) = (outcome.penalty(), found.penalty());
                if found.is_hit && (!outcome.is_hit || after < before) {
                    (idle, patience) = (0, (patience + PATIENCE / 2).min(8 * PATIENCE));
                }
                // A way out often leads through one more error.
                let odds = if mends { 12 * before.min(20) } else { 2 };
                let risk = usize::from(self.generator.rng.usize(..odds) == 0);
                let is_taken = match (outcome.is_hit, found.is_hit) {
                    (true, false) => false,
                    (false, true) => true,
                    _ => after <= before + 2 * risk,
                };
                if is_taken {
                    now = (found, next);
                }
            }
            if idle > patience {
                (now, idle, patience) = (first.clone(), 0, PATIENCE);
            }
        }
    }

    fn step(
        &mut self,
        (outcome, now): &(Outcome, Candidate),
        aim: &Aim<'_>,
        mends: bool,
    ) -> Candidate {
        let mut next = now.clone();
        for _ in 0..self.generator.rng.choice([1, 1, 1, 2, 2, 3]).unwrap_or(1) {
            let rng = &mut self.generator.rng;
            match rng.choice(&outcome.faults).filter(|_| mends) {
                Some(fault) => {
                    let sides =
                        if rng.bool() { [true; 2] } else { [fault.is_in_old, !fault.is_in_old] };
                    self.edit(&mut next, sides, |own, object| own.mend(object, fault));
                }
                None => {
                    let sides = rng
                        .choice([[true, true], [true, false], [false, true]])
                        .unwrap_or_default();
                    self.edit(&mut next, sides, |own, object| {
                        if let Some(place) = own.generator.instance(object, own.root, aim.node) {
                            own.generator.mutate_read(object, own.root, &place, aim.hints);
                        }
                    });
                }
            }
        }
        next
    }

    /// Edits the old object, the new one, or both with the same random choices.
    fn edit(
        &mut self,
        candidate: &mut Candidate,
        [old, new]: Sides,
        edit: impl Fn(&mut Self, &mut Json),
    ) {
        let rng = self.generator.rng.clone();
        if let Some(object) = candidate.old.as_mut().filter(|_| old) {
            edit(self, object);
        }
        if new || candidate.old.is_none() {
            self.generator.rng = rng;
            edit(self, &mut candidate.object);
        }
    }

    fn mend(&mut self, object: &mut Json, fault: &Fault) {
        let mut place = fault.at.clone();
        // The place may be in a default, or unknown to the schema.
        while !place.is_root() && {
            let path = place.segments();
            schema_at(self.root, path).is_none()
                || value_at(object, &path[..path.len() - 1]).is_none()
        } {
            place.pop();
        }
        let Some(schema) = schema_at(self.root, place.segments()) else { return };
        match self.generator.rng.u8(..16) {
            0 if place.segments().len() > 1 => put(object, place.segments(), None),
            1 if !place.is_root() => {
                put(object, place.segments(), Some(self.generator.small(schema)))
            }
            choice => {
                let rule = fault.rule.as_ref().filter(|_| choice > 4 && place == fault.at);
                let hints = self.hints_of(schema, rule.map_or("", |rule| &rule.text));
                self.generator.mutate_read(object, self.root, &place, &hints);
            }
        }
    }

    fn hints_of(&mut self, schema: &Schema, rule: &str) -> Rc<Hints> {
        let hints = self.hints.entry((schema, rule.to_owned())).or_insert_with(|| {
            let mut hints = Hints::default();
            match rule {
                "" => {
                    hints.read(&Node::default());
                    schema.rules.iter().for_each(|rule| hints.add_rule(&rule.rule, schema));
                }
                _ => hints.add_rule(rule, schema),
            }
            Rc::new(hints)
        });
        hints.clone()
    }
}
