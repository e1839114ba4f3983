//! `cargo xtask bench`: kcel beside its peers. docs/performance.md has the method.

mod contenders;
mod process;
#[path = "../../../benches/src/protocol.rs"]
mod protocol;
mod report;
mod workloads;
mod yaml;

use std::path::PathBuf;

use anyhow::{Result, ensure};
use pico_args::Arguments;

use contenders::{Contender, Contenders};
use report::Report;
use workloads::{GROUPS, Inputs};

pub fn run(mut args: Arguments) -> Result<()> {
    let json = args.contains("--json");
    let count_instructions = args.contains("--callgrind");
    let alone = args.contains("--alone") || count_instructions;
    let only: Option<String> = args.opt_value_from_str("--only")?;
    let profile = args.opt_value_from_str("--profile")?.unwrap_or_else(|| "release".to_owned());
    let rounds = args.opt_value_from_str("--rounds")?.map_or(7, std::num::NonZeroU32::get);
    let folder: Option<PathBuf> = args.opt_free_from_str()?;
    crate::finish(args)?;

    let filters: Vec<&str> =
        only.as_deref().map_or(GROUPS.into(), |only| only.split(',').collect());
    let group_of = |filter: &&str| filter.split('/').next().unwrap_or_default().to_owned();
    for group in filters.iter().map(group_of) {
        ensure!(GROUPS.contains(&&*group), "no group `{group}`; there are {}", GROUPS.join(", "));
    }
    let folder = folder.unwrap_or_else(|| crate::workspace::root().join("../shared/bench"));
    let inputs = Inputs::read(&folder)?;
    let mut contenders = Contenders::new(profile, rounds);
    let mut report = Report::default();
    for filter in &filters {
        let group = group_of(filter);
        if group == "process" && !count_instructions {
            report.add(process::measure(&inputs, &mut contenders)?);
        }
        for mut workload in inputs.workloads(&group)? {
            if *filter != group && *filter != workload.name {
                continue;
            }
            if alone {
                workload.peers.retain(|peer| *peer == Contender::SerdeJson);
            }
            if count_instructions {
                contenders.count_instructions(&workload)?;
            } else {
                report.add(contenders.measure(&workload)?);
            }
        }
    }
    report.print_means();
    if json {
        println!("{}", report.ratios());
    }
    Ok(())
}
