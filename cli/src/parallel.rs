//! Work on all cores, with results in order and a bounded amount under way.

use std::sync::Mutex;
use std::sync::mpsc::sync_channel;
use std::thread;

use kcel::{Chunk, Diagnostic};

/// Chunks are handed out until they add up to this many bytes, to spread the cost of the hand-over.
const BATCH_BYTES: usize = 64 << 10;

/// How far each thread may be ahead of the slowest.
const BATCHES_AHEAD: usize = 4;

/// Deeply nested input needs less than a tenth of this when optimised, but more when not.
const STACK_BYTES: usize = 16 << 20;

pub type Item = Result<Chunk, Diagnostic>;

/// Gives batches of `chunks` to `work` on every core, each thread with a state of its own, and the
/// results to `receive` in order on this thread. An error from `receive` stops everything.
pub fn map<State: Default, Done: Send, Error>(
    chunks: impl Iterator<Item = Item> + Send,
    work: impl Fn(&mut State, Vec<Item>) -> Done + Sync,
    mut receive: impl FnMut(Done) -> Result<(), Error>,
) -> Result<(), Error> {
    let threads = thread::available_parallelism().map_or(1, usize::from);
    let (queue, results) = sync_channel(threads * BATCHES_AHEAD);
    let source = Mutex::new(chunks);
    thread::scope(|scope| {
        let (source, work) = (&source, &work);
        let spawn = |_: &usize| {
            let queue = queue.clone();
            let worker = move || {
                let mut state = State::default();
                // A batch takes its place in the queue under the lock, which is what keeps the order.
                while let Ok(mut chunks) = source.lock() {
                    let batch = take_batch(&mut *chunks);
                    let (done, result) = sync_channel(1);
                    if batch.is_empty() || queue.send(result).is_err() {
                        break;
                    }
                    drop(chunks);
                    _ = done.send(work(&mut state, batch));
                }
            };
            thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, worker).is_ok()
        };
        // With one core, or where threads are refused, this thread does it all.
        let started = if threads > 1 { (0..threads).take_while(spawn).count() } else { 0 };
        drop(queue);
        if started == 0
            && let Ok(mut chunks) = source.lock()
        {
            let mut state = State::default();
            let batches = std::iter::repeat_with(|| take_batch(&mut *chunks));
            let mut batches = batches.take_while(|batch| !batch.is_empty());
            return batches.try_for_each(|batch| receive(work(&mut state, batch)));
        }
        results.into_iter().map_while(|result| result.recv().ok()).try_for_each(receive)
    })
}

fn take_batch(chunks: &mut impl Iterator<Item = Item>) -> Vec<Item> {
    let (mut batch, mut bytes) = (Vec::new(), 0);
    while bytes < BATCH_BYTES
        && let Some(chunk) = chunks.next()
    {
        bytes += size_of::<Item>() + chunk.as_ref().map_or(0, Chunk::size);
        batch.push(chunk);
    }
    batch
}
