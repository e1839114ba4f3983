//! Keeps compiled patterns by their text, within bounds.

use std::cell::RefCell;
use std::collections::{HashMap, VecDeque};
use std::sync::{LazyLock, PoisonError, RwLock};

use super::{Pattern, PatternError};

const MAX_PATTERNS: usize = 1024;
const MAX_TOTAL_WEIGHT: u64 = 4_000_000;
const RECENT_PATTERNS: usize = 16;
/// Heavier patterns are not worth pinning in every thread.
const MAX_RECENT_WEIGHT: u64 = 10_000;

#[derive(Default)]
struct Shared {
    patterns: HashMap<Box<str>, Pattern>,
    weight: u64,
}

static SHARED: LazyLock<RwLock<Shared>> = LazyLock::new(RwLock::default);

thread_local! {
    static RECENT: RefCell<VecDeque<Pattern>> = const { RefCell::new(VecDeque::new()) };
}

fn weight(pattern: &Pattern) -> u64 {
    pattern.0.size + pattern.as_str().len() as u64
}

pub(super) fn shared(text: &str) -> Result<Pattern, PatternError> {
    if let Some(known) = SHARED.read().unwrap_or_else(PoisonError::into_inner).patterns.get(text) {
        return Ok(known.clone());
    }
    let pattern = Pattern::compile(text)?;
    let mut shared = SHARED.write().unwrap_or_else(PoisonError::into_inner);
    // Programs and schemas hold their own patterns, so starting afresh loses little.
    if shared.patterns.len() >= MAX_PATTERNS || shared.weight >= MAX_TOTAL_WEIGHT {
        *shared = Shared::default();
    }
    shared.weight += weight(&pattern);
    Ok(shared.patterns.entry(text.into()).or_insert(pattern).clone())
}

pub(super) fn with_recent<R>(
    text: &str,
    use_it: impl FnOnce(&Pattern) -> R,
) -> Result<R, PatternError> {
    RECENT.with(|recent| {
        if let Some(known) = recent.borrow().iter().find(|known| known.as_str() == text) {
            return Ok(use_it(known));
        }
        let pattern = shared(text)?;
        if weight(&pattern) <= MAX_RECENT_WEIGHT
            && let Ok(mut recent) = recent.try_borrow_mut()
        {
            recent.truncate(RECENT_PATTERNS - 1);
            recent.push_front(pattern.clone());
        }
        Ok(use_it(&pattern))
    })
}
