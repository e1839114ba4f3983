//! A contender's side of the protocol.

use std::hint::black_box;
use std::io::{self, BufRead, Write};
use std::time::Duration;

use rustix::time::{ClockId, clock_gettime};

use crate::protocol::{Job, Outcome, Reply, Request};

pub type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// Answers the driver for one job.
pub struct Stopwatch<'a> {
    job: &'a Job,
    /// The request that ended this job's turn.
    next: &'a mut Option<Request>,
}

/// Serves standard input until it ends. `prepare` does a job's untimed work and then calls
/// [`Stopwatch::time`], so what it prepared can live on its stack.
pub fn serve(prepare: impl Fn(&Job, Stopwatch<'_>) -> Result<()>) -> Result<()> {
    let mut next = receive()?;
    while let Some(request) = next.take() {
        let Request::Load(job) = request else { return Err("no job is loaded".into()) };
        prepare(&job, Stopwatch { job: &job, next: &mut next })?;
    }
    Ok(())
}

impl Stopwatch<'_> {
    /// `visit` does the timed work for the object at an index, and returns its findings.
    pub fn time(
        self,
        cost: Option<u64>,
        mut visit: impl FnMut(usize) -> Result<usize>,
    ) -> Result<()> {
        let findings = (0..self.job.objects.len()).map(&mut visit).collect::<Result<_>>()?;
        send(&Reply::Loaded(Outcome { findings, cost }))?;
        let mut orders = self.job.orders.iter().cycle();
        loop {
            *self.next = receive()?;
            let Some(Request::Run(passes)) = *self.next else { return Ok(()) };
            let start = thread_time()?;
            for order in orders.by_ref().take(passes as usize) {
                timed_pass(order, &mut visit)?;
            }
            send(&Reply::Nanoseconds((thread_time()? - start).as_nanos().try_into()?))?;
        }
    }
}

/// Has its own symbol, so that callgrind can count only what happens inside it.
#[inline(never)]
fn timed_pass(order: &[usize], visit: &mut impl FnMut(usize) -> Result<usize>) -> Result<()> {
    for &index in order {
        black_box(visit(black_box(index))?);
    }
    Ok(())
}

fn thread_time() -> Result<Duration> {
    Ok(clock_gettime(ClockId::ThreadCPUTime).try_into()?)
}

fn receive() -> Result<Option<Request>> {
    let line = io::stdin().lock().lines().next().transpose()?;
    Ok(line.map(|line| serde_json::from_str(&line)).transpose()?)
}

fn send(reply: &Reply) -> Result<()> {
    Ok(writeln!(io::stdout(), "{}", serde_json::to_string(reply)?)?)
}
