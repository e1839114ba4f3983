//! How often a warm validator allocates for a built-in object that has no error or warning.

use anyhow::{Result, ensure};

use super::contenders::{self, Contender, Contenders};
use super::inputs::Inputs;
use super::missing::LeftOut;
use super::protocol::{Job, Task};
use super::report::Figure;
use super::workloads::Workload;

pub fn count(inputs: &Inputs, contenders: &mut Contenders, left_out: &LeftOut) -> Result<Figure> {
    let real = left_out.unless_missing("allocations/real", inputs.real())?.unwrap_or_default();
    let objects = [inputs.deployments.clone(), inputs.pods()?, real].concat();
    let mut job = Job { task: Task::Whole, objects, ..Job::default() };
    let outcome = contenders::load(contenders.process(Contender::Kcel)?, Contender::Kcel, &job)?;
    let mut findings = outcome.findings.into_iter();
    job.objects.retain(|_| findings.next() == Some(0));
    let valid = job.objects.len();
    ensure!(valid > 0, "no object is valid");
    let counts = contenders.profile(&Workload::new("allocations", job, &[]))?.counts()?;
    let title = "Allocations for a valid built-in object, once warm";
    Ok(Figure::new("allocations_per_built_in", title, counts.allocations as f64 / valid as f64))
}
