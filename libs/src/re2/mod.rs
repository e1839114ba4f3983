//! Regular expressions with Go's syntax, meaning and error texts.
//!
//! Syntax is checked when a [`Pattern`] is made. Its matchers are built on first use, since most
//! patterns of a CRD never meet a value.

mod cache;
mod class;
mod dfa;
mod error;
mod escape;
mod nfa;
mod parse;
#[cfg(test)]
mod tests;

use std::fmt;
use std::sync::{Arc, OnceLock};

use kcel_value::work;
use regex_automata::meta::Regex;
use regex_automata::nfa::thompson::WhichCaptures;
use regex_syntax::hir::Hir;

use dfa::Dfa;
pub use error::PatternError;

/// Past this size a lazy DFA would only thrash, after doubling the time to compile.
const MAX_LAZY_DFA_SIZE: u64 = 20_000;

/// Three bytes, `\pL`, make a class of hundreds of ranges.
const STEPS_TO_PARSE_A_BYTE: u64 = 500;

/// A compiled pattern: shared by threads and cheap to clone.
#[derive(Clone)]
pub struct Pattern(Arc<Compiled>);

struct Compiled {
    dfa: OnceLock<Option<Dfa>>,
    general: OnceLock<Regex>,
    text: Box<str>,
    hir: Hir,
    /// Roughly the number of instructions, with repetitions written out.
    size: u64,
}

impl Pattern {
    /// Checks `text` as `regexp.Compile` does. A text seen lately is not compiled again.
    pub fn new(text: &str) -> Result<Self, PatternError> {
        cache::shared(text)
    }

    /// Lends the pattern to `use_it`, for texts that are only known at run time. A thread's recent
    /// patterns are found without a lock.
    pub fn with<R>(text: &str, use_it: impl FnOnce(&Self) -> R) -> Result<R, PatternError> {
        cache::with_recent(text, use_it)
    }

    fn compile(text: &str) -> Result<Self, PatternError> {
        work::spend(STEPS_TO_PARSE_A_BYTE * text.len() as u64);
        let (hir, size) = parse::parse(text)?;
        let (dfa, general) = (OnceLock::new(), OnceLock::new());
        Ok(Self(Arc::new(Compiled { dfa, general, text: text.into(), hir, size })))
    }

    /// The text that the pattern was made from.
    pub fn as_str(&self) -> &str {
        &self.0.text
    }

    /// Roughly the memory that its matchers have taken so far.
    pub(crate) fn bytes_built(&self) -> usize {
        self.0.general.get().map_or(0, |_| (self.0.size * parse::BYTES_AN_INSTRUCTION) as usize)
    }

    /// The most [work] that [`find`](Self::find) does. Each character may keep a thread alive for
    /// each instruction.
    pub(crate) fn steps_to_find(&self, text: &str) -> u64 {
        let length = text.len() as u64;
        length * length.min(self.0.size) / 4
    }

    /// The same for [`is_match`](Self::is_match), beyond reading the text.
    pub(crate) fn steps_to_match(&self, text: &str) -> u64 {
        match self.dfa().and_then(|dfa| dfa.is_match(text)) {
            Some(_) => 0,
            None => self.steps_to_find(text),
        }
    }

    #[inline]
    fn dfa(&self) -> Option<&Dfa> {
        self.0.dfa.get_or_init(|| Dfa::new(&self.0.hir)).as_ref()
    }

    /// Whether the pattern matches anywhere in `text`.
    #[inline]
    pub fn is_match(&self, text: &str) -> bool {
        match self.dfa().and_then(|dfa| dfa.is_match(text)) {
            Some(answer) => answer,
            None => self.is_match_in_general(text),
        }
    }

    #[inline(never)]
    fn is_match_in_general(&self, text: &str) -> bool {
        // Not `Regex::is_match`: it stops at the earliest end, which for `\B` can lie inside a
        // character, and then loses a longer match that began before it.
        self.general().find(text).is_some()
    }

    /// The leftmost match.
    pub fn find<'t>(&self, text: &'t str) -> Option<&'t str> {
        text.get(self.general().find(text)?.range())
    }

    /// Every match that overlaps no earlier one.
    pub fn find_all<'t>(&self, text: &'t str) -> impl Iterator<Item = &'t str> {
        self.general().find_iter(text).filter_map(|found| text.get(found.range()))
    }

    #[expect(clippy::expect_used, reason = "only a size limit can fail, and the parser's is lower")]
    fn general(&self) -> &Regex {
        self.0.general.get_or_init(|| {
            let config = Regex::config()
                .nfa_size_limit(None)
                .which_captures(WhichCaptures::Implicit)
                .hybrid(self.0.size <= MAX_LAZY_DFA_SIZE);
            let built = Regex::builder().configure(config).build_from_hir(&self.0.hir);
            built.expect("a pattern within the parser's limits compiles")
        })
    }
}

impl fmt::Debug for Pattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Pattern").field(&self.as_str()).finish()
    }
}
