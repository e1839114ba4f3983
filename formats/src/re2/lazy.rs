//! regex-automata's lazy DFA, set to give up when its cache is full. A search cannot be stopped, but
//! it then does no more than read the text and fill the cache once, and is charged for both.

use std::ops::Range;

use kcel_value::{Meter, Stop};
use regex_automata::hybrid::dfa::DFA;
use regex_automata::hybrid::regex::{Cache, Regex};
use regex_automata::nfa::thompson::{self, WhichCaptures};
use regex_automata::util::pool::Pool;
use regex_automata::{Input, MatchError, MatchKind};
use regex_syntax::hir::{Hir, Look};

use super::Goal;

/// Building cannot be stopped either. At this size, that of seven `\pL`, it takes a few milliseconds.
pub(super) const MAX_SIZE: u64 = 5000;
const BUILD_STEPS_PER_INSTRUCTION: u64 = 100;
const STEPS_TO_START: u64 = 8;
/// For each direction.
const CACHE_BYTES: usize = 512 << 10;

pub(super) struct Engine(Regex);

/// One for each thread that is searching.
pub(super) struct Caches(Pool<Option<Box<Cache>>>);

impl Caches {
    pub fn new() -> Self {
        Self(Pool::new(|| None))
    }
}

impl Engine {
    pub fn new(hir: &Hir, size: u64, meter: &Meter<'_>) -> Result<Option<Box<Self>>, Stop> {
        // It works on bytes, so `\B` would also match inside a character.
        if size > MAX_SIZE || hir.properties().look_set().contains(Look::WordAsciiNegate) {
            return Ok(None);
        }
        meter.spend(BUILD_STEPS_PER_INSTRUCTION * size)?;
        let build = |reverse, kind| {
            let nfa = thompson::Config::new().which_captures(WhichCaptures::None).utf8(false);
            let nfa = thompson::Compiler::new()
                .configure(nfa.reverse(reverse))
                .build_from_hir(hir)
                .ok()?;
            let dfa = DFA::config().cache_capacity(CACHE_BYTES).minimum_cache_clear_count(Some(0));
            DFA::builder().configure(dfa.match_kind(kind)).build_from_nfa(nfa).ok()
        };
        let both = build(false, MatchKind::LeftmostFirst).zip(build(true, MatchKind::All));
        Ok(both.map(|(forward, reverse)| {
            Box::new(Self(Regex::builder().build_from_dfas(forward, reverse)))
        }))
    }

    /// The inner error says that it gave up.
    pub fn search(
        &self,
        caches: &Caches,
        text: &str,
        from: usize,
        goal: Goal,
        meter: &Meter<'_>,
    ) -> Result<Result<Option<Range<usize>>, MatchError>, Stop> {
        let mut slot = caches.0.get();
        let before = slot.as_deref().map_or(0, steps_taken);
        let cache = slot.get_or_insert_with(|| Box::new(self.0.create_cache()));
        let input = Input::new(text).range(from..);
        let found = match goal {
            Goal::Leftmost | Goal::Group(_) => {
                self.0.try_search(cache, &input).map(|it| it.map(|it| it.range()))
            }
            Goal::AnyMatch => {
                (self.0.forward().try_search_fwd(cache.forward_mut(), &input.earliest(true)))
                    .map(|end| end.map(|end| from..end.offset()))
            }
        };
        let steps = steps_taken(cache).wrapping_sub(before);
        if found.is_err() {
            *slot = None;
        }
        meter.spend(STEPS_TO_START + steps as u64).map(|()| found)
    }
}

/// For the bytes that were read, and for the states that were built.
fn steps_taken(cache: &Cache) -> usize {
    let (forward, reverse) = cache.as_parts();
    let read = forward.search_total_len() / 2 + reverse.search_total_len() / 2;
    read + 2 * cache.memory_usage()
}
