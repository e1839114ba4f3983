//! Answers "does it match?" for small patterns with one table look-up a byte: no scratch space, so
//! no pool and no lock, and a few microseconds to build.

use std::collections::HashMap;

use kcel_value::{Meter, Stop};
use regex_syntax::hir::Hir;

use super::nfa::{CharSet, Nfa, State, StateId};

/// Building gives up past this many table cells, or this many visits to a state of the NFA.
const MAX_CELLS: usize = 1 << 15;
const MAX_WORK: usize = 400_000;
/// A packed row holds six bits for each state.
const MAX_PACKED_STATES: usize = 10;
/// Larger automata seldom shrink enough to be packed.
const MAX_STATES_TO_MERGE: usize = 48;
/// How many bytes are read between looks at whether the answer is already settled.
const STRETCH: usize = 64;

/// What a state says of the text so far.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(super) struct Outcome {
    /// The answer if the text ends here; `None` leaves it to the other engines.
    at_end: Option<bool>,
    /// No further text changes the answer.
    settled: bool,
}

pub(super) enum Dfa {
    /// Each byte's row is one word, and a state is the shift that finds its successor there. The
    /// load does not wait for the state, so a byte costs about one cycle instead of five.
    Packed { rows: Box<[u64; 256]>, outcomes: [Outcome; 64] },
    /// A state is the offset of its row, which has a cell for each column.
    Table { columns: Box<[u8; 256]>, cells: Box<[u16]>, shift: u32, outcomes: Box<[Outcome]> },
}

impl Dfa {
    /// `None` if the pattern is not of the small and plain kind.
    pub fn new(hir: &Hir, meter: &Meter<'_>) -> Result<Option<Self>, Stop> {
        let Some(nfa) = Nfa::new(hir) else { return Ok(None) };
        let alphabet = Alphabet::new(&nfa);
        let Some(mut graph) = Subsets::new(&nfa).explore(&alphabet, meter)? else {
            return Ok(None);
        };
        if (MAX_PACKED_STATES + 1..=MAX_STATES_TO_MERGE).contains(&graph.len()) {
            graph = merge_equivalent(&graph);
        }
        Ok(Some(match graph.len() {
            ..=MAX_PACKED_STATES => Self::packed(&graph, &alphabet),
            _ => Self::table(&graph, &alphabet),
        }))
    }

    fn packed(graph: &[Node], alphabet: &Alphabet) -> Self {
        let mut outcomes = [Outcome::default(); 64];
        let mut by_column = vec![0; alphabet.symbols.len()];
        for (id, node) in graph.iter().enumerate() {
            outcomes[id * 6] = node.outcome;
            for (row, &next) in by_column.iter_mut().zip(&node.next) {
                *row |= (next as u64 * 6) << (id * 6);
            }
        }
        let rows = Box::new(alphabet.columns.map(|column| by_column[usize::from(column)]));
        Self::Packed { rows, outcomes }
    }

    fn table(graph: &[Node], alphabet: &Alphabet) -> Self {
        let shift = alphabet.symbols.len().next_power_of_two().ilog2();
        let mut cells = vec![0; graph.len() << shift].into_boxed_slice();
        for (row, node) in cells.chunks_mut(1 << shift).zip(graph) {
            row.iter_mut().zip(&node.next).for_each(|(cell, next)| *cell = (next << shift) as u16);
        }
        let outcomes = graph.iter().map(|node| node.outcome).collect();
        Self::Table { columns: Box::new(alphabet.columns), cells, shift, outcomes }
    }

    /// `None` if the text has characters that this automaton cannot tell apart.
    #[inline]
    pub fn is_match(&self, text: &str) -> Option<bool> {
        match self {
            Self::Packed { rows, outcomes } => run(
                text.as_bytes(),
                |state: u64, byte| rows[usize::from(byte)] >> (state % 64),
                |state| outcomes[(state % 64) as usize],
            ),
            Self::Table { columns, cells, shift, outcomes } => run(
                text.as_bytes(),
                |state: usize, byte| cells[state + usize::from(columns[usize::from(byte)])].into(),
                |state| outcomes[state >> shift],
            ),
        }
    }
}

#[inline]
fn run<S: Copy + Default>(
    mut text: &[u8],
    step: impl Fn(S, u8) -> S,
    outcome: impl Fn(S) -> Outcome,
) -> Option<bool> {
    let mut state = S::default();
    loop {
        let stretch;
        (stretch, text) = text.split_at(text.len().min(STRETCH));
        state = stretch.iter().fold(state, |state, &byte| step(state, byte));
        if text.is_empty() || outcome(state).settled {
            return outcome(state).at_end;
        }
    }
}

#[derive(Clone, Copy)]
enum Symbol {
    /// Any of these ASCII characters, which the pattern treats alike.
    Ascii(u128),
    /// The first byte of a character outside ASCII, which stands for all of it.
    Lead,
    Continuation,
}

struct Alphabet {
    symbols: Vec<Symbol>,
    /// Each byte's index in `symbols`.
    columns: [u8; 256],
}

impl Alphabet {
    fn new(nfa: &Nfa) -> Self {
        let mut parts = vec![u128::MAX];
        for state in &nfa.states {
            let State::Step(CharSet { ascii, .. }, _) = *state else { continue };
            for index in 0..parts.len() {
                let (inside, outside) = (parts[index] & ascii, parts[index] & !ascii);
                if inside != 0 && outside != 0 {
                    parts[index] = inside;
                    parts.push(outside);
                }
            }
        }
        let columns = std::array::from_fn(|byte| match byte {
            0xc0.. => 0,
            0x80.. => 1,
            _ => 2 + parts.iter().take_while(|&part| part >> byte & 1 == 0).count() as u8,
        });
        let wide = [Symbol::Lead, Symbol::Continuation];
        Self {
            symbols: wide.into_iter().chain(parts.into_iter().map(Symbol::Ascii)).collect(),
            columns,
        }
    }
}

/// A state of the DFA while it is built; the first is the start.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Node {
    outcome: Outcome,
    /// The successor for each symbol.
    next: Vec<usize>,
}

/// The steps that the NFA may take next.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Subset {
    steps: Vec<StateId>,
    outcome: Outcome,
}

impl Subset {
    fn settled(at_end: Option<bool>) -> Self {
        Self { steps: Vec::new(), outcome: Outcome { at_end, settled: true } }
    }
}

struct Subsets<'n> {
    nfa: &'n Nfa,
    /// The last round in which each state was seen, before and after passing a `$`.
    seen: Vec<[usize; 2]>,
    round: usize,
    work: usize,
    /// States to visit, and whether the way there passed a `$`.
    pending: Vec<(StateId, bool)>,
}

impl<'n> Subsets<'n> {
    fn new(nfa: &'n Nfa) -> Self {
        Self { nfa, seen: vec![[0; 2]; nfa.states.len()], round: 0, work: 0, pending: Vec::new() }
    }

    fn explore(
        &mut self,
        alphabet: &Alphabet,
        meter: &Meter<'_>,
    ) -> Result<Option<Vec<Node>>, Stop> {
        let mut subsets = vec![self.close(true)];
        let mut ids = HashMap::from([(subsets[0].clone(), 0)]);
        let mut graph = Vec::new();
        while let Some(subset) = subsets.get(graph.len()).cloned() {
            let before = self.work;
            let next = alphabet.symbols.iter().map(|&symbol| {
                *ids.entry(self.successor(&subset, symbol)).or_insert_with_key(|new| {
                    subsets.push(new.clone());
                    subsets.len() - 1
                })
            });
            graph.push(Node { outcome: subset.outcome, next: next.collect() });
            meter.spend((4 * (self.work - before) + 16 * alphabet.symbols.len()) as u64)?;
            if subsets.len() * alphabet.symbols.len() > MAX_CELLS || self.work > MAX_WORK {
                return Ok(None);
            }
        }
        Ok(Some(graph))
    }

    fn successor(&mut self, subset: &Subset, symbol: Symbol) -> Subset {
        let wanted = match symbol {
            _ if subset.outcome.settled => return subset.clone(),
            Symbol::Continuation => return subset.clone(),
            Symbol::Lead if self.nfa.ascii_only => return Subset::settled(None),
            Symbol::Lead => CharSet { ascii: 0, others: true },
            Symbol::Ascii(ascii) => CharSet { ascii, others: false },
        };
        self.work += subset.steps.len();
        for &id in &subset.steps {
            if let State::Step(set, next) = self.nfa.states[usize::from(id)]
                && (set.ascii & wanted.ascii != 0 || set.others && wanted.others)
            {
                self.pending.push((next, false));
            }
        }
        self.close(false)
    }

    /// Everything that is reached without reading, from `pending` or from a match that starts here.
    fn close(&mut self, at_start: bool) -> Subset {
        self.round += 1;
        self.pending.push((self.nfa.start, false));
        let (mut steps, mut matches_at_end) = (Vec::new(), false);
        while let Some((id, ended)) = self.pending.pop() {
            self.work += 1;
            let seen = &mut self.seen[usize::from(id)][usize::from(ended)];
            if std::mem::replace(seen, self.round) == self.round {
                continue;
            }
            match self.nfa.states[usize::from(id)] {
                State::Step(..) if !ended => steps.push(id),
                State::AtStart(next) if at_start => self.pending.push((next, ended)),
                State::Step(..) | State::AtStart(_) => {}
                State::Fork(one, other) => self.pending.extend([(one, ended), (other, ended)]),
                State::AtEnd(next) => self.pending.push((next, true)),
                State::Match if ended => matches_at_end = true,
                State::Match => {
                    self.pending.clear();
                    return Subset::settled(Some(true));
                }
            }
        }
        steps.sort_unstable();
        let settled = steps.is_empty() && !matches_at_end;
        Subset { steps, outcome: Outcome { at_end: Some(matches_at_end), settled } }
    }
}

/// Moore's algorithm: splits one block of all states until those in a block behave alike.
fn merge_equivalent(graph: &[Node]) -> Vec<Node> {
    let (mut block_of, mut blocks) = (vec![0; graph.len()], 1);
    loop {
        let mut merged: Vec<Node> = Vec::new();
        let refined = graph.iter().map(|node| {
            let next = node.next.iter().map(|&next| block_of[next]).collect();
            let behaviour = Node { outcome: node.outcome, next };
            merged.iter().position(|known| *known == behaviour).unwrap_or_else(|| {
                merged.push(behaviour);
                merged.len() - 1
            })
        });
        block_of = refined.collect();
        if std::mem::replace(&mut blocks, merged.len()) == merged.len() {
            return merged;
        }
    }
}
