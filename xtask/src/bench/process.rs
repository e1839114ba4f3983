//! The whole `kcel validate` process, start-up and output included, beside serde_json's parsing.

use std::fs::File;
use std::process::Command;

use anyhow::{Result, ensure};
use nix::sys::resource::{UsageWho, getrusage};
use nix::sys::time::TimeValLike;

use super::contenders::{self, Binary, Contender, Contenders};
use super::protocol::{Job, Task};
use super::report::Row;
use super::workloads::Inputs;
use crate::workspace;

const ROUTES: usize = 60_000;

pub fn measure(inputs: &Inputs, contenders: &mut Contenders) -> Result<Row> {
    let kcel = contenders.build(Binary::Kcel)?;
    let copies = ROUTES.div_ceil(inputs.routes.len());
    let routes = workspace::target().join("bench-routes.jsonl");
    let verdicts = workspace::target().join("bench-verdicts.jsonl");
    workspace::write(&routes, &(inputs.routes.join("\n") + "\n").repeat(copies))?;

    let order = (0..inputs.routes.len()).collect();
    let job = Job { orders: vec![order], ..inputs.route_job(Task::Whole)? };
    let library = contenders::load(contenders.process(Contender::Kcel)?, Contender::Kcel, &job)?;
    let refused = library.findings.iter().filter(|&&findings| findings > 0).count() * copies;
    let rounds = contenders.rounds;
    let serde_json = contenders.process(Contender::SerdeJson)?;
    contenders::load(serde_json, Contender::SerdeJson, &job)?;

    let (mut ours, mut theirs) = (i64::MAX, u64::MAX);
    for _ in 0..rounds {
        let mut validate = Command::new(&kcel);
        validate.args(["validate", "--output=json", "--rules"]).arg(&inputs.crd_file).arg(&routes);
        let before = children_cpu()?;
        let status = validate.stdout(File::create(&verdicts)?).status()?;
        ours = ours.min(children_cpu()? - before);
        ensure!(status.code() == Some(i32::from(refused > 0)), "kcel validate ended with {status}");
        theirs = theirs.min(contenders::time(serde_json, copies.try_into()?)?);
    }

    let total = copies * inputs.routes.len();
    let mut counts = [0, 0];
    for line in workspace::read(&verdicts)?.lines() {
        let verdict: serde_json::Value = serde_json::from_str(line)?;
        counts[usize::from(verdict["allowed"] == true)] += 1;
    }
    ensure!(counts == [refused, total - refused], "kcel validate refused and allowed {counts:?}");
    [routes, verdicts].iter().try_for_each(std::fs::remove_file)?;
    let times = [(Contender::Kcel, ours as f64), (Contender::SerdeJson, theirs as f64)];
    let nanoseconds = times.map(|(contender, time)| (contender, time / total as f64)).into();
    Ok(Row { name: "process".into(), nanoseconds })
}

/// The user and system time of every thread of the children that have ended, in nanoseconds.
fn children_cpu() -> Result<i64> {
    let usage = getrusage(UsageWho::RUSAGE_CHILDREN)?;
    Ok((usage.user_time() + usage.system_time()).num_nanoseconds())
}
