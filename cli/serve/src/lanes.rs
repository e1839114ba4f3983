//! Where a review runs. Nothing says beforehand how heavy one is, so it starts in the lightest lane,
//! and starts again in the next when it outgrows that. Heavy reviews then wait only for each other.

use std::cell::RefCell;
use std::panic::resume_unwind;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use kcel::{Review, ReviewError, ReviewOptions, Scratch, Validator};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use super::Shared;

/// A longer wait between two calls of the interrupt is the scheduler's doing, or a kind's first
/// compilation. Neither makes a review heavy.
const LONGEST_GAP: Duration = Duration::from_millis(1);

thread_local! {
    static SCRATCH: RefCell<Scratch> = RefCell::default();
}

/// What a path does with a review.
pub type Reviewer =
    fn(&Validator, &mut Scratch, &[u8], &ReviewOptions<'_>) -> Result<Review, ReviewError>;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Lane {
    /// On the network thread that read it.
    Inline,
    Short,
    Long,
    /// A long one that may have much memory, which only one may at a time.
    Large,
}

impl Lane {
    pub const ALL: [Self; 4] = [Self::Inline, Self::Short, Self::Long, Self::Large];

    /// Reading a body cannot be interrupted, so this bounds how far a review overruns its time.
    pub fn takes(self, body: &[u8]) -> bool {
        match self {
            Self::Inline => body.len() <= 64 << 10,
            Self::Short => body.len() <= 1 << 20,
            Self::Long | Self::Large => true,
        }
    }

    fn time(self) -> Duration {
        match self {
            Self::Inline => Duration::from_millis(2),
            Self::Short => Duration::from_millis(20),
            Self::Long | Self::Large => Duration::MAX,
        }
    }

    fn memory(self) -> usize {
        match self {
            Self::Inline => 2 << 20,
            Self::Short => 8 << 20,
            Self::Long => 16 << 20,
            Self::Large => 192 << 20,
        }
    }

    /// `None` if the review has outgrown the lane.
    pub fn run(
        self,
        shared: &Shared,
        reviewer: Reviewer,
        body: &[u8],
        deadline: Instant,
        is_abandoned: &AtomicBool,
    ) -> Result<Option<Review>, ReviewError> {
        let run = || self.run_here(shared, reviewer, body, deadline, is_abandoned);
        if matches!(self, Self::Inline | Self::Short) {
            return run();
        }
        // An allocator keeps what a thread has freed for that thread. One that ends leaves it to the
        // next, where each thread of the pool would come to hold as much as its heaviest review.
        thread::scope(|scope| scope.spawn(run).join()).unwrap_or_else(|panic| resume_unwind(panic))
    }

    fn run_here(
        self,
        shared: &Shared,
        reviewer: Reviewer,
        body: &[u8],
        deadline: Instant,
        is_abandoned: &AtomicBool,
    ) -> Result<Option<Review>, ReviewError> {
        let clock = Mutex::new((None, Duration::ZERO));
        let should_stop = || {
            let (now, mut clock) =
                (Instant::now(), clock.lock().unwrap_or_else(PoisonError::into_inner));
            let gap = clock.0.replace(now).map_or(Duration::ZERO, |last| now - last);
            clock.1 += gap.min(LONGEST_GAP);
            clock.1 > self.time() || now >= deadline || is_abandoned.load(Ordering::Relaxed)
        };
        let options = ReviewOptions::new()
            .unknown_fields(shared.unknown_fields)
            .unknown_kinds(shared.unknown_kinds)
            .interrupt(&should_stop)
            .memory_limit(self.memory())
            .may_compile(self != Self::Inline);
        let rules = shared.rules.get();
        let review =
            SCRATCH.with_borrow_mut(|scratch| reviewer(&rules, scratch, body, &options))?;
        let has_outgrown = review.is_out_of_memory() && self != Self::Large
            || review.is_interrupted() && Instant::now() < deadline;
        Ok((!has_outgrown).then_some(review))
    }
}

/// One permit for each review that may be running.
pub struct Workers {
    short: Arc<Semaphore>,
    long: Arc<Semaphore>,
    large: Arc<Semaphore>,
}

impl Workers {
    pub fn new(count: usize) -> Self {
        let [short, long, large] = [count, count, 1].map(|count| Arc::new(Semaphore::new(count)));
        Self { short, long, large }
    }

    /// The threads that they take together.
    pub fn threads(count: usize) -> usize {
        2 * count
    }

    pub async fn turn(&self, lane: Lane) -> Vec<OwnedSemaphorePermit> {
        let queues: &[_] = match lane {
            Lane::Inline => &[],
            Lane::Short => &[&self.short],
            Lane::Long => &[&self.long],
            Lane::Large => &[&self.large, &self.long],
        };
        let mut permits = Vec::new();
        for &queue in queues {
            // None is ever closed.
            permits.extend(Arc::clone(queue).acquire_owned().await);
        }
        permits
    }
}
