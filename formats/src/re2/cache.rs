//! Keeps compiled patterns by their text, within bounds.

use std::cell::RefCell;
use std::collections::{HashMap, VecDeque};
use std::rc::Rc;
use std::sync::{Arc, LazyLock, PoisonError, RwLock};

use kcel_value::Meter;

use super::{CompileError, Compiled, Pattern, lazy, parse};

const MAX_TOTAL_BYTES: usize = 48 << 20;
const RECENT_PATTERNS: usize = 16;
/// Heavier patterns are not worth pinning in every thread.
const MAX_RECENT_BYTES: usize = 512 << 10;

#[derive(Default)]
struct Shared {
    patterns: HashMap<Box<str>, Arc<Compiled>>,
    bytes: usize,
}

static SHARED: LazyLock<RwLock<Shared>> = LazyLock::new(RwLock::default);

thread_local! {
    static RECENT: RefCell<VecDeque<Rc<Pattern>>> = const { RefCell::new(VecDeque::new()) };
}

/// About the most that it takes once all its matchers are built.
fn bytes(pattern: &Compiled) -> usize {
    const LARGEST_TABLE: usize = 64 << 10;
    let an_instruction = if pattern.size <= lazy::MAX_SIZE { 112 } else { 24 };
    LARGEST_TABLE
        + parse::BYTES_PER_NODE * pattern.text.len()
        + an_instruction * pattern.size as usize
}

pub(super) fn shared(text: &str, meter: &Meter<'_>) -> Result<Pattern, CompileError> {
    if let Some(known) = SHARED.read().unwrap_or_else(PoisonError::into_inner).patterns.get(text) {
        return Ok(Pattern::of(Arc::clone(known)));
    }
    let compiled = Arc::new(Compiled::new(text, meter)?);
    if bytes(&compiled) <= MAX_TOTAL_BYTES {
        let mut shared = SHARED.write().unwrap_or_else(PoisonError::into_inner);
        // Programs and schemas hold their own patterns, so starting afresh loses little.
        let is_full = shared.bytes + bytes(&compiled) > MAX_TOTAL_BYTES;
        let evicted = is_full.then(|| std::mem::take(&mut *shared));
        shared.bytes += bytes(&compiled);
        shared.patterns.insert(text.into(), Arc::clone(&compiled));
        // Other threads need not wait for them to be freed.
        drop((shared, evicted));
    }
    Ok(Pattern::of(compiled))
}

pub(super) fn recent(text: &str, meter: &Meter<'_>) -> Result<Rc<Pattern>, CompileError> {
    let find =
        |recent: &VecDeque<Rc<Pattern>>| recent.iter().find(|it| it.as_str() == text).cloned();
    if let Some(known) = RECENT.with_borrow(find) {
        return Ok(known);
    }
    let pattern = Rc::new(shared(text, meter)?);
    if bytes(&pattern.compiled) <= MAX_RECENT_BYTES {
        RECENT.with_borrow_mut(|recent| {
            recent.truncate(RECENT_PATTERNS - 1);
            recent.push_front(Rc::clone(&pattern));
        });
    }
    Ok(pattern)
}
