//! `cargo xtask bench`: kcel beside its peers. docs/performance.md has the method.

mod allocations;
mod callgrind;
mod chart;
mod contenders;
mod inputs;
mod instructions;
mod json_schema;
mod messages;
mod missing;
mod playground;
mod process;
#[path = "../../../benches/src/protocol.rs"]
mod protocol;
mod report;
mod scaling;
mod serve;
mod tables;
mod tools;
pub mod usage;
mod workloads;
mod yaml;

use std::path::PathBuf;

use anyhow::{Result, ensure};
use pico_args::Arguments;

use callgrind::Counts;
use contenders::{Contender, Contenders};
use inputs::Inputs;
use missing::LeftOut;
use process::Stage;
use report::Report;

use crate::workspace;

/// The groups that time `kcel validate` from outside.
const TIMED_PROCESSES: [&str; 4] = ["process", "tools", "threads", "scaling"];

struct Benchmark {
    inputs: Inputs,
    /// The names of the rows that are asked for.
    selected: Vec<String>,
    /// With no peer but serde_json.
    alone: bool,
    left_out: LeftOut,
    report: Report,
}

pub fn run(mut args: Arguments) -> Result<()> {
    let [json, chart, alone, callgrind, check, record] =
        ["--json", "--chart", "--alone", "--callgrind", "--check", "--record"]
            .map(|flag| args.contains(flag));
    let only: Option<String> = args.opt_value_from_str("--only")?;
    let profile = args.opt_value_from_str("--profile")?.unwrap_or_else(|| "release".to_owned());
    let rounds = args.opt_value_from_str("--rounds")?.map_or(7, std::num::NonZeroU32::get);
    let corpus: Option<PathBuf> = args.opt_value_from_str("--corpus")?;
    let folder: Option<PathBuf> = args.opt_free_from_str()?;
    crate::finish(args)?;
    let is_gate = check || record;
    ensure!(
        !is_gate || only.is_none() && folder.is_none() && !callgrind && profile == "release",
        "--check and --record count the repository's own workloads, on a release build"
    );

    let inputs = Inputs::read(
        &folder.unwrap_or_else(|| workspace::root().join("benches/workloads")),
        corpus.unwrap_or_else(|| workspace::root().join("../shared/corpus")),
    )?;
    let selected = select(&inputs, if is_gate { Some("instructions") } else { only.as_deref() })?;
    let mut benchmark = Benchmark {
        inputs,
        selected,
        alone,
        left_out: LeftOut::default(),
        report: Report::default(),
    };
    let mut contenders = Contenders::new(profile, rounds);
    benchmark.in_process(&mut contenders, callgrind)?;
    if !callgrind {
        benchmark.whole_processes(&mut contenders)?;
        benchmark.other_figures(&mut contenders)?;
    }

    let Benchmark { report, left_out, .. } = benchmark;
    print!("{}", tables::figures(&report.figures));
    report.print_means();
    print!("{left_out}");
    if chart {
        workspace::write(&workspace::root().join("docs/performance.svg"), &chart::draw(&report))?;
        workspace::write(&workspace::target().join("performance.md"), &tables::all(&report))?;
    }
    if record {
        instructions::record(&report.figures)?;
    } else if check {
        instructions::check(&report.figures)?;
    }
    if json {
        let mut object = report.json();
        if !left_out.names().is_empty() {
            object["left_out"] = left_out.names().into();
        }
        println!("{object}");
    }
    Ok(())
}

/// The rows that a list of groups and rows names, or all.
fn select(inputs: &Inputs, only: Option<&str>) -> Result<Vec<String>> {
    let mut names = workloads::names(inputs);
    let counted = instructions::ROWS.map(|(name, _)| name);
    let others = [&TIMED_PROCESSES[..], &counted, &["allocations", "serve", "playground"]];
    names.extend(others.concat().into_iter().map(str::to_owned));
    let Some(only) = only else { return Ok(names) };
    let takes = |filter: &str, name: &str| name == filter || name.split('/').next() == Some(filter);
    for filter in only.split(',') {
        let is_known = names.iter().any(|name| takes(filter, name));
        ensure!(is_known, "no group or row `{filter}`; there are {}", names.join(", "));
    }
    names.retain(|name| only.split(',').any(|filter| takes(filter, name)));
    Ok(names)
}

impl Benchmark {
    fn wants(&self, name: &str) -> bool {
        self.selected.iter().any(|one| one == name)
    }

    fn in_process(&mut self, contenders: &mut Contenders, callgrind: bool) -> Result<()> {
        for name in workloads::names(&self.inputs).iter().filter(|&it| self.selected.contains(it)) {
            let workload = workloads::named(name, &self.inputs);
            let Some(mut workload) = self.left_out.unless_missing(name, workload)? else {
                continue;
            };
            if callgrind {
                let profile = contenders.profile(&workload)?;
                let Counts { instructions, allocations } = profile.counts()?;
                let each = |count| count as f64 / workload.job.objects.len() as f64;
                let (instructions, allocations, file) =
                    (each(instructions), each(allocations), profile.0.display());
                println!(
                    "{name:<28}{instructions:>12.0} instructions {allocations:>9.1} allocations  {file}"
                );
            } else {
                workload.peers.retain(|peer| !self.alone || *peer == Contender::SerdeJson);
                self.report.add(contenders.measure(&workload)?);
            }
        }
        Ok(())
    }

    fn whole_processes(&mut self, contenders: &mut Contenders) -> Result<()> {
        let groups = Vec::from_iter(TIMED_PROCESSES.into_iter().filter(|group| self.wants(group)));
        if groups.is_empty() {
            return Ok(());
        }
        let (mut stage, inputs) = (Stage::new(contenders)?, &self.inputs);
        let name = format!("the routes of {}", groups.join(" and "));
        let has_routes =
            self.left_out.unless_missing(&name, stage.add_routes(inputs, contenders))?.is_some();
        if has_routes && groups.contains(&"process") {
            self.report.add(process::beside_serde_json(&stage, inputs, contenders)?);
        }
        contenders.stop();
        println!();
        if groups.contains(&"tools") {
            self.report.tools = tools::compare(&stage, inputs, self.alone)?;
            print!("{}", tables::tools(&self.report.tools));
        }
        if groups.contains(&"threads") {
            self.report.threads = scaling::threads(&stage, inputs)?;
            print!("{}", tables::threads(&self.report.threads));
        }
        if groups.contains(&"scaling") {
            self.report.tenfold = scaling::tenfold(&stage, inputs)?;
            print!("{}", tables::tenfold(&self.report.tenfold));
        }
        Ok(())
    }

    fn other_figures(&mut self, contenders: &mut Contenders) -> Result<()> {
        let (inputs, left_out) = (&self.inputs, &self.left_out);
        contenders.stop();
        for name in &self.selected {
            let figures = match instructions::ROWS.iter().find(|(row, _)| row == name) {
                Some(&row) => {
                    instructions::count(row, &Stage::new(contenders)?, inputs).map(|it| vec![it])
                }
                None => match name.as_str() {
                    "allocations" => {
                        allocations::count(inputs, contenders, left_out).map(|it| vec![it])
                    }
                    "serve" => serve::measure(&Stage::new(contenders)?, inputs, contenders),
                    "playground" => playground::sizes(),
                    _ => continue,
                },
            };
            self.report
                .figures
                .extend(left_out.unless_missing(name, figures)?.into_iter().flatten());
        }
        Ok(())
    }
}
