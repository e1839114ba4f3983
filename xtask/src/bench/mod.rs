//! `cargo xtask bench`: kcel beside its peers. docs/performance.md has the method.

mod chart;
mod contenders;
mod json_schema;
mod messages;
mod process;
#[path = "../../../benches/src/protocol.rs"]
mod protocol;
mod report;
mod scaling;
mod tables;
mod tools;
pub mod usage;
mod workloads;
mod yaml;

use std::path::PathBuf;

use anyhow::{Result, ensure};
use pico_args::Arguments;

use contenders::{Contender, Contenders};
use process::Stage;
use report::Report;
use workloads::{GROUPS, Inputs};

use crate::workspace;

/// The groups that time `kcel validate` from outside.
const WHOLE_PROCESSES: [&str; 4] = ["process", "tools", "threads", "scaling"];

pub fn run(mut args: Arguments) -> Result<()> {
    let json = args.contains("--json");
    let chart = args.contains("--chart");
    let count_instructions = args.contains("--callgrind");
    let alone = args.contains("--alone") || count_instructions;
    let only: Option<String> = args.opt_value_from_str("--only")?;
    let profile = args.opt_value_from_str("--profile")?.unwrap_or_else(|| "release".to_owned());
    let rounds = args.opt_value_from_str("--rounds")?.map_or(7, std::num::NonZeroU32::get);
    let folder: Option<PathBuf> = args.opt_free_from_str()?;
    crate::finish(args)?;

    let mut filters: Vec<&str> =
        only.as_deref().map_or(GROUPS.into(), |only| only.split(',').collect());
    let group_of = |filter: &&str| filter.split('/').next().unwrap_or_default().to_owned();
    for group in filters.iter().map(group_of) {
        ensure!(GROUPS.contains(&&*group), "no group `{group}`; there are {}", GROUPS.join(", "));
    }
    let folder = folder.unwrap_or_else(|| workspace::root().join("../shared/bench"));
    let inputs = Inputs::read(&folder)?;
    let mut contenders = Contenders::new(profile, rounds);
    let mut report = Report::default();
    for filter in &filters {
        let group = group_of(filter);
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
    filters.retain(|filter| WHOLE_PROCESSES.contains(filter) && !count_instructions);
    if !filters.is_empty() {
        let stage = Stage::new(&inputs, &mut contenders)?;
        if filters.contains(&"process") {
            report.add(process::beside_serde_json(&stage, &inputs, &mut contenders)?);
        }
        // Even an idle Go peer collects garbage.
        drop(contenders);
        println!();
        if filters.contains(&"tools") {
            report.tools = tools::compare(&stage, &inputs, alone)?;
            print!("{}", tables::tools(&report.tools));
        }
        if filters.contains(&"threads") {
            report.threads = scaling::threads(&stage, &inputs)?;
            print!("{}", tables::threads(&report.threads));
        }
        if filters.contains(&"scaling") {
            report.tenfold = scaling::tenfold(&stage, &inputs)?;
            print!("{}", tables::tenfold(&report.tenfold));
        }
    }
    report.print_means();
    if chart {
        workspace::write(&workspace::root().join("docs/performance.svg"), &chart::draw(&report))?;
        workspace::write(&workspace::target().join("performance.md"), &tables::all(&report))?;
    }
    if json {
        println!("{}", report.ratios());
    }
    Ok(())
}
