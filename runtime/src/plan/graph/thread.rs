//! From branches to operations. Each way through the branches is followed with what it has learnt so
//! far, and a branch whose answer is known leaves only its cost.

use std::sync::Arc;

use foldhash::HashMap;

use super::{Branch, BranchKind, Jump, Region, Target};
use crate::graph::{Check, Edge, Loop, Op, Opcode, Source};
use crate::node::comparison::{Text, beyond_usual_cost};

/// A set of topics is one word.
const MAX_TOPICS: usize = 64;
/// Past this many states for each branch, nothing more is learnt, so the graph stays in proportion.
const STATES_PER_BRANCH: usize = 8;

/// A value's presence, or its text, which more than one branch may ask about.
struct SharedOperand<'r> {
    source: &'r Source,
    is_presence: bool,
    uses: usize,
    texts: Vec<&'r Text>,
}

/// For some topics: 0 or 1 for a presence, else the place among its texts, or past them for any other.
type Facts = Vec<(usize, usize)>;

/// A branch, with what is known there.
#[derive(Clone, PartialEq, Eq, Hash)]
struct State {
    branch: usize,
    /// Whether a switch comes before the branch's own test.
    switches: bool,
    facts: Facts,
}

struct Threading<'r> {
    branches: &'r [Branch],
    topics: Vec<SharedOperand<'r>>,
    /// For each branch, its topic, and the set of those that it and the branches after it have.
    asked: Vec<(Option<usize>, u64)>,
    states: Vec<State>,
    numbers: HashMap<State, usize>,
}

pub(super) fn build(mut region: Region) -> Edge {
    let works: Vec<Opcode> = region.branches.iter_mut().map(work_of).collect();
    let mut threading = Threading::new(&region.branches);
    // From here on, a target is the number of a state.
    let start = threading.follow(region.start, &Facts::new());
    let mut ways = Vec::new();
    while let Some(state) = threading.states.get(ways.len()).cloned() {
        ways.push(threading.ways_on(&state));
    }

    // A way leads to an earlier branch, or from a switch to its own.
    let mut order: Vec<_> = threading.states.iter().enumerate().collect();
    order.sort_by_key(|(_, state)| (state.branch, state.switches));
    let mut ops = vec![None; order.len()];
    for (number, state) in order {
        let mut edges = ways[number].iter().map(|way| edge(&ops, *way));
        let branch = &region.branches[state.branch];
        let subject = branch.subject.clone().unwrap_or_else(Source::nowhere);
        let topic = threading.asked[state.branch].0.filter(|_| state.switches);
        let opcode = match topic.map(|topic| threading.topics[topic].texts.iter()) {
            Some(texts) => {
                Opcode::Switch(texts.map(|&text| text.clone()).zip(&mut edges).collect())
            }
            None => works[state.branch].clone(),
        };
        let exits = [(); 2].map(|()| edges.next().unwrap_or_default());
        ops[number] = Some(Arc::new(Op::new(subject, opcode, Some(branch.planned.clone()), exits)));
    }
    region.shared.into_iter().rev().fold(edge(&ops, start), |next, (subject, opcode)| {
        Op::new(subject, opcode, None, [next, Edge::default()]).into()
    })
}

fn work_of(branch: &mut Branch) -> Opcode {
    match &mut branch.task {
        BranchKind::Planned => Opcode::Planned,
        BranchKind::Check(check) => Opcode::Check(check.clone()),
        BranchKind::Descend(slot) => Opcode::Descend(*slot),
        BranchKind::SurePresence => Opcode::Check(Check::Present),
        BranchKind::Loop(looping, body) => {
            Opcode::Loop(Loop { body: build(std::mem::take(body)), ..looping.clone() })
        }
    }
}

fn edge(ops: &[Option<Arc<Op>>], Jump { to, cost }: Jump) -> Edge {
    match to {
        Target::Branch(state) => Edge { to: ops[state].clone(), cost, answer: false },
        Target::End(answer) => Edge { to: None, cost, answer },
    }
}

impl<'r> Threading<'r> {
    fn new(branches: &'r [Branch]) -> Self {
        let (topics, asked, states) = Default::default();
        let numbers = HashMap::with_capacity_and_hasher(2 * branches.len(), Default::default());
        let mut threading = Self { branches, topics, asked, states, numbers };
        for branch in branches {
            let topic = threading.topic(branch);
            let later = branch.exits.iter().map(|exit| match exit.to {
                Target::Branch(next) => threading.asked[next].1,
                Target::End(_) => 0,
            });
            let live = later.fold(topic.map_or(0, |topic| 1 << topic), |all, live| all | live);
            threading.asked.push((topic, live));
        }
        threading
    }

    fn topic(&mut self, branch: &'r Branch) -> Option<usize> {
        let (source, is_presence) =
            (branch.subject.as_ref()?, matches!(branch.task, BranchKind::SurePresence));
        let texts = match &branch.task {
            BranchKind::SurePresence => &[],
            BranchKind::Check(Check::Is(text)) => std::slice::from_ref(text),
            BranchKind::Check(Check::OneOf(texts)) => texts,
            _ => return None,
        };
        // The slot that presence tests leave their values in holds one after another.
        let is_reused =
            |other: &Branch| matches!(other.task, BranchKind::Descend(it) if it == source.slot);
        if self.branches.iter().any(is_reused) {
            return None;
        }
        let is_known = |topic: &SharedOperand<'_>| {
            topic.is_presence == is_presence && topic.source.is_same(source)
        };
        let number = self.topics.iter().position(is_known).unwrap_or(self.topics.len());
        if number == self.topics.len() && number < MAX_TOPICS {
            self.topics.push(SharedOperand { source, is_presence, uses: 0, texts: Vec::new() });
        }
        let topic = self.topics.get_mut(number)?;
        topic.uses += 1;
        // A switch compares texts one by one, so it takes only so many; the rest count as any other.
        for text in texts {
            if topic.texts.len() < Text::MOST_SCANNED && !topic.texts.contains(&text) {
                topic.texts.push(text);
            }
        }
        Some(number)
    }

    fn is_learning(&self) -> bool {
        self.states.len() < self.branches.len() * STATES_PER_BRANCH
    }

    /// The topic of a branch, if it is worth learning and is not yet known.
    fn new_topic(&self, branch: usize, facts: &Facts) -> Option<usize> {
        self.asked[branch].0.filter(|&topic| {
            self.topics[topic].uses > 1
                && self.is_learning()
                && facts.iter().all(|&(known, _)| known != topic)
        })
    }

    /// Goes on through the branches that `facts` answer, to the state of the first that they do not.
    fn follow(&mut self, way: Jump, facts: &Facts) -> Jump {
        let (Jump { to, cost }, facts) = self.skip_known(way, facts);
        let Target::Branch(branch) = to else { return Jump { to, cost } };
        let switches =
            self.new_topic(branch, &facts).is_some_and(|topic| !self.topics[topic].is_presence);
        self.enter(State { branch, switches, facts }, cost)
    }

    fn skip_known(&self, mut way: Jump, facts: &Facts) -> (Jump, Facts) {
        while let Target::Branch(branch) = way.to {
            let Some((answer, cost)) = self.answer(branch, facts) else {
                let live = if self.is_learning() { self.asked[branch].1 } else { 0 };
                let matters = |&(topic, _): &(usize, usize)| live >> topic & 1 == 1;
                return (way, facts.iter().copied().filter(matters).collect());
            };
            let exit = self.branches[branch].exits[usize::from(answer)];
            way = Jump { to: exit.to, cost: way.cost + cost + exit.cost };
        }
        (way, Facts::new())
    }

    /// The way into a state, which pays for the branch's test in advance.
    fn enter(&mut self, state: State, cost: u64) -> Jump {
        let cost = cost + if state.switches { 0 } else { self.branches[state.branch].cost };
        let number = *self.numbers.entry(state).or_insert_with_key(|state| {
            self.states.push(state.clone());
            self.states.len() - 1
        });
        Jump { to: Target::Branch(number), cost }
    }

    /// A branch's answer and its whole cost, if the facts give them.
    fn answer(&self, branch: usize, facts: &Facts) -> Option<(bool, u64)> {
        let (topic, Branch { task, cost, .. }) = (self.asked[branch].0?, &self.branches[branch]);
        let &(_, fact) = facts.iter().find(|&&(known, _)| known == topic)?;
        let found = self.topics[topic].texts.get(fact).copied();
        Some(match task {
            BranchKind::Check(Check::OneOf(texts)) => (texts.contains(found?), *cost),
            BranchKind::Check(Check::Is(text)) => {
                let price = beyond_usual_cost(found?.code_points.min(text.code_points));
                (found? == text, cost.wrapping_add(price))
            }
            _ => (fact == 1, *cost),
        })
    }

    /// From false and from true; or from a switch, the way for each text and then for any other.
    fn ways_on(&mut self, State { branch, switches, facts }: &State) -> Vec<Jump> {
        let with = |topic: Option<usize>, fact| {
            let mut facts: Facts = facts.iter().copied().chain(topic.zip(Some(fact))).collect();
            facts.sort_unstable();
            facts
        };
        if let Some(topic) = self.asked[*branch].0.filter(|_| *switches) {
            let (count, here) = (self.topics[topic].texts.len(), Target::Branch(*branch));
            let mut ways: Vec<_> = (0..count)
                .map(|fact| self.follow(Jump { to: here, cost: 0 }, &with(Some(topic), fact)))
                .collect();
            let other = State { branch: *branch, switches: false, facts: with(Some(topic), count) };
            ways.push(self.enter(other, 0));
            return ways;
        }
        let learnt = self.new_topic(*branch, facts).filter(|&topic| self.topics[topic].is_presence);
        let exits = self.branches[*branch].exits.into_iter().enumerate();
        exits.map(|(answer, exit)| self.follow(exit, &with(learnt, answer))).collect()
    }
}
