//! Work on all cores, with results in order and a bounded amount under way.

use std::sync::Mutex;
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};
use std::{mem, thread};

use crate::files::Task;

/// Parts are handed out until they add up to this many bytes, to spread the cost of the hand-over.
const BATCH_BYTES: usize = 128 << 10;

/// How far each thread may be ahead of the slowest.
const BATCHES_AHEAD: usize = 4;

/// Deeply nested input needs less than a tenth of this when optimised, but more when not.
const STACK_BYTES: usize = 16 << 20;

/// A batch's turn with what all batches share, which they get in their order.
pub struct Turn<Shared> {
    before: Receiver<Shared>,
    after: SyncSender<Shared>,
}

impl<Shared: Default> Turn<Shared> {
    /// Waits until the batch before has had its turn. If that gave it up, `Shared` starts anew.
    pub fn take(self, change: impl FnOnce(&mut Shared)) {
        let mut shared = self.before.recv().unwrap_or_default();
        change(&mut shared);
        _ = self.after.send(shared);
    }
}

/// Gives batches of `parts` to `work` on every core, each thread with a state of its own, and the
/// results to `receive` in order on this thread. An error from `receive` stops everything.
pub fn map<'a, State: Default, Done: Send, Error>(
    parts: impl Iterator<Item = Task<'a>> + Send,
    work: impl Fn(&mut State, Vec<Task<'a>>) -> Done + Sync,
    receive: impl FnMut(Done) -> Result<(), Error>,
) -> Result<(), Error> {
    map_in_turns(parts, |state, batch, _: Turn<()>| work(state, batch), receive)
}

/// As [`map`], for work with a step that must see the batches in order.
pub fn map_in_turns<'a, State: Default, Shared: Send, Done: Send, Error>(
    parts: impl Iterator<Item = Task<'a>> + Send,
    work: impl Fn(&mut State, Vec<Task<'a>>, Turn<Shared>) -> Done + Sync,
    mut receive: impl FnMut(Done) -> Result<(), Error>,
) -> Result<(), Error> {
    let work = |state: &mut State, (batch, turn)| work(state, batch, turn);
    // Nothing comes before the first.
    let (mut parts, mut last) = (parts.fuse(), sync_channel(1).1);
    let next = move || {
        let (after, next) = sync_channel(1);
        Some((take_batch(&mut parts)?, Turn { before: mem::replace(&mut last, next), after }))
    };
    let mut batches = std::iter::from_fn(next).peekable();
    let Some(first) = batches.next() else { return Ok(()) };
    // The first batch compiles the kinds that it meets, which is quickest here: glibc grows the heap
    // of any other thread by one page at a time, with 3,300 system calls for a Pod's rules. But on
    // Windows the stack of this thread is too small.
    let (own, first) = if cfg!(unix) { (Some(first), None) } else { (None, Some(first)) };
    let threads = match batches.peek().or(first.as_ref()) {
        Some(_) => thread::available_parallelism().map_or(1, usize::from),
        None => 0,
    };
    let (queue, results) = sync_channel(threads * BATCHES_AHEAD);
    let source = Mutex::new(first.into_iter().chain(batches));
    thread::scope(|scope| {
        let (source, work) = (&source, &work);
        let spawn = |_: &usize| {
            let queue = queue.clone();
            let worker = move || {
                let mut state = State::default();
                // A batch takes its place in the queue under the lock, which is what keeps the order.
                while let Ok(mut batches) = source.lock()
                    && let Some(batch) = batches.next()
                {
                    let (done, result) = sync_channel(1);
                    if queue.send(result).is_err() {
                        break;
                    }
                    drop(batches);
                    _ = done.send(work(&mut state, batch));
                }
            };
            thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, worker).is_ok()
        };
        // With one core, or where threads are refused, this thread does it all.
        let wanted = if threads == 1 && own.is_some() { 0 } else { threads };
        let started = (0..wanted).take_while(spawn).count();
        drop(queue);
        // Moved in here, so that an early return hangs up on the threads before they are joined.
        let mut results = results.into_iter().map_while(|result| result.recv().ok());
        let mut state = State::default();
        own.into_iter().try_for_each(|batch| receive(work(&mut state, batch)))?;
        if started == 0
            && let Ok(mut batches) = source.lock()
        {
            return batches.try_for_each(|batch| receive(work(&mut state, batch)));
        }
        results.try_for_each(receive)
    })
}

fn take_batch<'a>(parts: &mut impl Iterator<Item = Task<'a>>) -> Option<Vec<Task<'a>>> {
    let (mut batch, mut bytes) = (Vec::new(), 0);
    while bytes < BATCH_BYTES
        && let Some(part) = parts.next()
    {
        bytes += size_of::<Task<'_>>() + part.size();
        batch.push(part);
    }
    (!batch.is_empty()).then_some(batch)
}
