//! Regular expressions with Go's syntax, meaning and error texts.
//!
//! Syntax is checked when a [`Pattern`] is made. Its matchers are built on first use, since most
//! patterns of a CRD never meet a value. A search goes to the first that can answer it:
//!
//! 1. A whole DFA, for whether a small, plain pattern matches.
//! 2. regex-automata's lazy DFA, until its cache is full.
//! 3. A Pike VM, which takes any pattern and can be stopped at any character. It alone finds groups.
//!
//! Building and searching both count as [work](kcel_value::work).

mod cache;
mod class;
mod dfa;
mod error;
mod escape;
mod lazy;
mod nfa;
mod parse;
mod pike;
#[cfg(test)]
mod tests;

use std::fmt;
use std::ops::Range;
use std::rc::Rc;
use std::sync::{Arc, OnceLock};

use kcel_value::{Meter, Stop};
use regex_syntax::hir::Hir;

use dfa::Dfa;
pub use error::CompileError;
pub use error::PatternError;
use parse::{Captures, Parsed};

/// A compiled pattern, shared by threads.
pub struct Pattern {
    compiled: Arc<Compiled>,
    /// These grow with use, so they end with the pattern, and are not in the cache of patterns.
    caches: OnceLock<lazy::Caches>,
}

struct Compiled {
    dfa: OnceLock<Option<Dfa>>,
    lazy: OnceLock<Option<Box<lazy::Engine>>>,
    program: OnceLock<pike::Program>,
    program_with_groups: OnceLock<pike::Program>,
    groups: u32,
    text: Box<str>,
    hir: Hir,
    /// Roughly the number of instructions, with repetitions written out.
    size: u64,
}

impl Compiled {
    fn new(text: &str, meter: &Meter<'_>) -> Result<Self, CompileError> {
        let Parsed { hir, size, groups } = parse::parse(text, Captures::Dropped, meter)?;
        let (dfa, lazy, program, program_with_groups) = Default::default();
        Ok(Self { dfa, lazy, program, program_with_groups, groups, text: text.into(), hir, size })
    }

    fn program_with_groups(&self, meter: &Meter<'_>) -> Result<&pike::Program, Stop> {
        built(&self.program_with_groups, || match parse::parse(&self.text, Captures::Kept, meter) {
            Ok(parsed) => pike::Program::new(&parsed.hir, meter),
            Err(CompileError::Stopped(stop)) => Err(stop),
            // The same text has passed the same checks.
            Err(CompileError::Invalid(_)) => pike::Program::new(&self.hir, meter),
        })
    }
}

/// Threads that come at once each build their own, so that none waits where it cannot be stopped.
fn built<T>(cell: &OnceLock<T>, build: impl FnOnce() -> Result<T, Stop>) -> Result<&T, Stop> {
    match cell.get() {
        Some(built) => Ok(built),
        None => build().map(|built| cell.get_or_init(|| built)),
    }
}

impl Pattern {
    /// Checks `text` as `regexp.Compile` does. A text seen lately is not compiled again.
    pub fn new(text: &str) -> Result<Self, PatternError> {
        cache::shared(text, &Meter::unlimited()).map_err(|error| match error {
            CompileError::Invalid(error) => error,
            CompileError::Stopped(_) => error::ErrorKind::TooLarge.at(text),
        })
    }

    /// For a text that is only known at run time. A thread's recent patterns are found without a
    /// lock.
    pub fn computed(text: &str, meter: &Meter<'_>) -> Result<Rc<Self>, CompileError> {
        cache::recent(text, meter)
    }

    fn of(compiled: Arc<Compiled>) -> Self {
        Self { compiled, caches: OnceLock::new() }
    }

    /// The text that the pattern was made from.
    pub fn as_str(&self) -> &str {
        &self.compiled.text
    }

    /// The number of capturing groups.
    pub fn groups(&self) -> u32 {
        self.compiled.groups
    }

    /// What the text was parsed into.
    pub fn tree(&self) -> &Hir {
        &self.compiled.hir
    }

    /// Whether the pattern matches, if a table that has been built says so. That only reads `text`.
    #[inline]
    pub fn match_by_table(&self, text: &str) -> Option<bool> {
        self.compiled.dfa.get()?.as_ref()?.is_match(text)
    }

    /// Whether the pattern matches anywhere in `text`. The caller pays for reading it once.
    #[inline]
    pub fn is_match(&self, text: &str, meter: &Meter<'_>) -> Result<bool, Stop> {
        self.match_by_table(text).map_or_else(|| self.is_match_in_general(text, meter), Ok)
    }

    #[inline(never)]
    fn is_match_in_general(&self, text: &str, meter: &Meter<'_>) -> Result<bool, Stop> {
        let Compiled { dfa, hir, .. } = &*self.compiled;
        if dfa.get().is_none() {
            built(dfa, || Dfa::new(hir, meter))?;
            return self.is_match(text, meter);
        }
        Ok(self.matches(text).search(Goal::AnyMatch, meter)?.is_some())
    }

    /// Every match that overlaps no earlier one, from the left.
    pub fn matches<'p, 't>(&'p self, text: &'t str) -> Matches<'p, 't> {
        Matches { pattern: self, text, at: 0, last: None, vm: None, vm_with_groups: None }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Goal {
    /// Only whether there is one: its range means nothing.
    AnyMatch,
    Leftmost,
    /// The range of a group in the leftmost match; an empty one if the group has no part in it.
    Group(u32),
}

pub struct Matches<'p, 't> {
    pattern: &'p Pattern,
    text: &'t str,
    at: usize,
    last: Option<Range<usize>>,
    /// Once the lazy DFA has given up.
    vm: Option<pike::Vm<'p>>,
    vm_with_groups: Option<pike::Vm<'p>>,
}

impl<'t> Matches<'_, 't> {
    pub fn next(&mut self, meter: &Meter<'_>) -> Result<Option<&'t str>, Stop> {
        while self.at <= self.text.len()
            && let Some(found) = self.search(Goal::Leftmost, meter)?
        {
            let following = self.text[found.end..].chars().next().map_or(1, char::len_utf8);
            self.at = found.end + if found.is_empty() { following } else { 0 };
            // An empty match right after another does not count.
            if self.last.replace(found.clone()).is_none_or(|last| last.end != found.end) {
                return Ok(self.text.get(found));
            }
        }
        Ok(None)
    }

    /// Where the match that [`next`](Self::next) has just given lies in the text.
    pub fn range(&self) -> Range<usize> {
        self.last.clone().unwrap_or_default()
    }

    /// What a group took of that match, which is itself number zero.
    pub fn group(&mut self, number: u32, meter: &Meter<'_>) -> Result<&'t str, Stop> {
        let whole = self.range();
        if number == 0 {
            return Ok(&self.text[whole]);
        }
        let vm = match &mut self.vm_with_groups {
            Some(vm) => vm,
            none => none
                .insert(pike::Vm::new(self.pattern.compiled.program_with_groups(meter)?, meter)?),
        };
        let found = vm.search(self.text, whole.start, Goal::Group(number), meter)?;
        Ok(found.and_then(|range| self.text.get(range)).unwrap_or_default())
    }

    fn search(&mut self, goal: Goal, meter: &Meter<'_>) -> Result<Option<Range<usize>>, Stop> {
        if let Some(vm) = &mut self.vm {
            return vm.search(self.text, self.at, goal, meter);
        }
        let Compiled { lazy, program, hir, size, .. } = &*self.pattern.compiled;
        if let Some(engine) = built(lazy, || lazy::Engine::new(hir, *size, meter))? {
            let caches = self.pattern.caches.get_or_init(lazy::Caches::new);
            if let Ok(found) = engine.search(caches, self.text, self.at, goal, meter)? {
                return Ok(found);
            }
        }
        let vm = pike::Vm::new(built(program, || pike::Program::new(hir, meter))?, meter)?;
        self.vm.insert(vm).search(self.text, self.at, goal, meter)
    }
}

impl fmt::Debug for Pattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Pattern").field(&self.as_str()).finish()
    }
}
