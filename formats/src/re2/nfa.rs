//! A small automaton over ASCII and one more symbol, "any other character": the input of
//! [`super::dfa`]. Leaving UTF-8 out keeps `\pL` as cheap as `[a-z]`.

use regex_syntax::hir::{Class, Hir, HirKind, Look, Repetition};

const MAX_STATES: usize = 4096;

pub(super) type StateId = u16;

/// The characters that one step accepts.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct CharSet {
    pub ascii: u128,
    pub others: bool,
}

#[derive(Clone, Copy)]
pub(super) enum State {
    Step(CharSet, StateId),
    Fork(StateId, StateId),
    AtStart(StateId),
    AtEnd(StateId),
    Match,
}

pub(super) struct Nfa {
    pub states: Vec<State>,
    pub start: StateId,
    /// Whether the pattern tells some characters outside ASCII from others. The automaton is then
    /// right for ASCII text only.
    pub ascii_only: bool,
}

impl Nfa {
    /// `None` for a large pattern, and for one that looks at words or lines.
    pub fn new(hir: &Hir) -> Option<Self> {
        let mut nfa = Self { states: vec![State::Match], start: 0, ascii_only: false };
        nfa.start = nfa.before(hir, 0)?;
        Some(nfa)
    }

    fn add(&mut self, state: State) -> Option<StateId> {
        let id = self.states.len();
        self.states.push(state);
        (id < MAX_STATES).then_some(id as StateId)
    }

    /// The state that matches `hir` and goes on to `next`.
    fn before(&mut self, hir: &Hir, next: StateId) -> Option<StateId> {
        match hir.kind() {
            HirKind::Empty => Some(next),
            HirKind::Literal(literal) => literal.0.iter().try_rfold(next, |next, &byte| {
                self.step([(byte.into(), byte.into())].into_iter(), next)
            }),
            HirKind::Class(Class::Unicode(class)) => {
                self.step(class.iter().map(|range| (range.start(), range.end())), next)
            }
            HirKind::Class(Class::Bytes(class)) => self
                .step(class.iter().map(|range| (range.start().into(), range.end().into())), next),
            HirKind::Look(Look::Start) => self.add(State::AtStart(next)),
            HirKind::Look(Look::End) => self.add(State::AtEnd(next)),
            HirKind::Look(_) => None,
            HirKind::Capture(capture) => self.before(&capture.sub, next),
            HirKind::Repetition(repetition) => self.repeat(repetition, next),
            HirKind::Concat(parts) => {
                parts.iter().try_rfold(next, |next, part| self.before(part, next))
            }
            HirKind::Alternation(branches) => {
                let (first, others) = branches.split_first()?;
                others.iter().try_fold(self.before(first, next)?, |earlier, branch| {
                    let branch = self.before(branch, next)?;
                    self.add(State::Fork(earlier, branch))
                })
            }
        }
    }

    fn step(
        &mut self,
        ranges: impl Iterator<Item = (char, char)>,
        next: StateId,
    ) -> Option<StateId> {
        let mut set = CharSet { ascii: 0, others: false };
        for (first, last) in ranges {
            if first.is_ascii() {
                let up_to_last = u128::MAX >> (127 - u32::from(last).min(127));
                set.ascii |= up_to_last & (u128::MAX << u32::from(first));
            }
            if !last.is_ascii() {
                set.others = first <= '\u{80}' && last == char::MAX;
                self.ascii_only |= !set.others;
                break;
            }
        }
        self.add(State::Step(set, next))
    }

    fn repeat(&mut self, repetition: &Repetition, next: StateId) -> Option<StateId> {
        let Repetition { min, max, sub, .. } = repetition;
        let (mut entry, mut required) = (next, *min);
        if let Some(max) = *max {
            for _ in *min..max {
                let once_more = self.before(sub, entry)?;
                entry = self.add(State::Fork(once_more, next))?;
            }
        } else {
            let fork = self.add(State::Fork(next, next))?;
            let body = self.before(sub, fork)?;
            self.states[usize::from(fork)] = State::Fork(body, next);
            entry = if required == 0 { fork } else { body };
            required = required.saturating_sub(1);
        }
        (0..required).try_fold(entry, |next, _| self.before(sub, next))
    }
}
