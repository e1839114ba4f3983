//! kcel as a contender, with the two baselines that need nothing more: serde_json and plain Rust.

mod handwritten;
mod subjects;

use std::hint::black_box;

use kcel_benches::protocol::{Job, Task};
use kcel_benches::{Result, Stopwatch, serve};

fn main() -> Result<()> {
    serve(|job, stopwatch| match job.contender.as_str() {
        "kcel" => subjects::prepare(job, stopwatch),
        "serde_json" => parse(job, stopwatch),
        "hand-written" if job.task == Task::Expression => handwritten::expression(job, stopwatch),
        contender => Err(format!("{contender} has no {:?} task", job.task).into()),
    })
}

fn parse(job: &Job, stopwatch: Stopwatch<'_>) -> Result<()> {
    stopwatch.time(None, |index| {
        black_box(serde_json::from_str::<serde_json::Value>(&job.objects[index])?);
        Ok(0)
    })
}
