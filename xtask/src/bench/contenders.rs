//! Building the contenders, checking their answers, and timing them in turn.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result, bail, ensure};
use kcel_differential::GO_RELEASE;
use kcel_value::Release;

use super::callgrind::Profile;
use super::protocol::{Job, Outcome, Reply, Request, Task};
use super::report::{Row, Time};
use super::workloads::Workload;
use crate::peer::{self, Peer};
use crate::workspace;

/// A run shorter than this is made of several passes.
const SHORTEST_RUN_NS: u64 = 20_000_000;
/// A contender has had enough runs once they took this long, if it has had two.
const ENOUGH_NS: u64 = 5_000_000_000;

#[derive(Clone, Copy, Debug, Eq, Ord, PartialEq, PartialOrd)]
pub enum Contender {
    Kcel,
    Go,
    /// The same program, built against a later release of Kubernetes.
    NewestGo,
    SerdeJson,
    Cel,
    KubeCel,
    Handwritten,
}

impl Contender {
    pub fn is_go(self) -> bool {
        matches!(self, Self::Go | Self::NewestGo)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Kcel => "kcel",
            Self::Go | Self::NewestGo => "go",
            Self::SerdeJson => "serde_json",
            Self::Cel => "cel",
            Self::KubeCel => "kube-cel",
            Self::Handwritten => "hand-written",
        }
    }
}

#[derive(Clone, Copy, Eq, Ord, PartialEq, PartialOrd)]
pub enum Binary {
    Kcel,
    BenchKcel,
    BenchPeers,
    /// A program of xtask/webhook.
    Webhook(&'static str),
}

pub struct Contenders {
    profile: String,
    pub rounds: u32,
    built: BTreeMap<Binary, PathBuf>,
    running: BTreeMap<Contender, Peer>,
    labels: BTreeMap<Contender, String>,
}

struct Timing {
    contender: Contender,
    passes: u32,
    spent: u64,
    best_pass: f64,
}

impl Contenders {
    pub fn new(profile: String, rounds: u32) -> Self {
        Self {
            profile,
            rounds,
            built: BTreeMap::new(),
            running: BTreeMap::new(),
            labels: BTreeMap::new(),
        }
    }

    /// Builds a binary, once: in the profile being measured if it is kcel's, else in `release`.
    pub fn build(&mut self, binary: Binary) -> Result<PathBuf> {
        if let Some(path) = self.built.get(&binary) {
            return Ok(path.clone());
        }
        let path = match binary {
            Binary::Kcel => cargo_build(&self.profile, "kcel", &["--package=kcel-cli"])?,
            Binary::BenchKcel => {
                cargo_build(&self.profile, "bench-kcel", &["--package=kcel-benches"])?
            }
            Binary::BenchPeers => {
                let flags = ["--package=kcel-benches", "--no-default-features", "--features=peers"];
                cargo_build("release", "bench-peers", &flags)?
            }
            Binary::Webhook(name) => {
                cargo_build("release", name, &["--package=kcel-webhook-client"])?
            }
        };
        self.built.insert(binary, path.clone());
        Ok(path)
    }

    fn command(&mut self, contender: Contender) -> Result<Command> {
        Ok(match contender {
            Contender::Go | Contender::NewestGo => {
                let is_newest = contender == Contender::NewestGo;
                let path = peer::build_go(if is_newest { Release::LATEST } else { GO_RELEASE })?;
                self.labels
                    .insert(contender, peer::versioned("go", Some(&path), "k8s.io/apiserver"));
                let mut go = Command::new(path);
                go.arg("bench");
                go
            }
            Contender::Cel | Contender::KubeCel => Command::new(self.build(Binary::BenchPeers)?),
            Contender::Kcel | Contender::SerdeJson | Contender::Handwritten => {
                Command::new(self.build(Binary::BenchKcel)?)
            }
        })
    }

    pub fn process(&mut self, contender: Contender) -> Result<&mut Peer> {
        if !self.running.contains_key(&contender) {
            let process = Peer::start(&mut self.command(contender)?)?;
            self.running.insert(contender, process);
        }
        self.running.get_mut(&contender).context("the contender is not running")
    }

    /// Ends their processes, since even an idle Go peer collects garbage.
    pub fn stop(&mut self) {
        self.running.clear();
    }

    pub fn measure(&mut self, workload: &Workload) -> Result<Row> {
        let mut reference: Option<Outcome> = None;
        let mut timings = Vec::new();
        let peers = workload.peers.iter().flat_map(|peer| match peer {
            Contender::Go => &[Contender::Go, Contender::NewestGo],
            other => std::slice::from_ref(other),
        });
        for &contender in [Contender::Kcel].iter().chain(peers) {
            let context = || format!("{}: {contender:?}", workload.name);
            let process = self.process(contender)?;
            let outcome = load(process, contender, &workload.job).with_context(context)?;
            match &reference {
                None => workload.check_recorded(&outcome).with_context(context)?,
                Some(_)
                    if contender == Contender::SerdeJson || workload.job.task == Task::Native =>
                {
                    let has_decoded = outcome.findings.iter().all(|&findings| findings == 0);
                    ensure!(has_decoded, "{}: cannot decode an object", context());
                }
                // Releases differ in what they charge, and kcel is set to the earlier one.
                Some(ours) if contender == Contender::NewestGo => {
                    let theirs = Outcome { findings: outcome.findings.clone(), cost: None };
                    check_agreement(workload, ours, &theirs).with_context(context)?;
                }
                Some(ours) => check_agreement(workload, ours, &outcome).with_context(context)?,
            }
            reference.get_or_insert(outcome);
            let first = time(process, 1)?.max(1);
            let passes = u32::try_from(SHORTEST_RUN_NS.div_ceil(first))?;
            timings.push(Timing { contender, passes, spent: first, best_pass: f64::INFINITY });
        }
        // Taking turns spreads the machine's changes of mood evenly.
        for round in 0..self.rounds {
            for timing in timings.iter_mut().filter(|timing| round < 2 || timing.spent < ENOUGH_NS)
            {
                let elapsed = time(self.process(timing.contender)?, timing.passes)?;
                timing.spent += elapsed;
                timing.best_pass = timing.best_pass.min(elapsed as f64 / f64::from(timing.passes));
            }
        }
        let objects = workload.job.objects.len() as f64;
        let times = timings.iter().map(|timing| {
            let time = Time::new(timing.contender, timing.best_pass / objects);
            Time { label: self.labels.get(&time.contender).cloned().unwrap_or(time.label), ..time }
        });
        Ok(Row { name: workload.name.clone(), times: times.collect() })
    }

    /// Profiles one pass of kcel's, after two that warm it. Unlike a time, that is the same on every run.
    pub fn profile(&mut self, workload: &Workload) -> Result<Profile> {
        let profile = Profile::named(&workload.name)?;
        let mut valgrind = Command::new("valgrind");
        valgrind.args(profile.valgrind_flags());
        valgrind.args(["--toggle-collect=*timed_pass*", "--zero-before=*timed_pass*"]);
        let mut process = Peer::start(valgrind.arg(self.build(Binary::BenchKcel)?))?;
        workload.check_recorded(&load(&mut process, Contender::Kcel, &workload.job)?)?;
        time(&mut process, 2)?;
        process.finish()?;
        Ok(profile)
    }
}

fn cargo_build(profile: &str, binary: &str, flags: &[&str]) -> Result<PathBuf> {
    let mut cargo = Command::new(std::env::var_os("CARGO").unwrap_or_else(|| "cargo".into()));
    cargo.args(["build", "--quiet", "--profile", profile, "--bin", binary]).args(flags);
    workspace::run(cargo.current_dir(workspace::root()))?;
    Ok(workspace::target().join(if profile == "dev" { "debug" } else { profile }).join(binary))
}

pub fn load(process: &mut Peer, contender: Contender, job: &Job) -> Result<Outcome> {
    let job = Job { contender: contender.name().to_owned(), ..job.clone() };
    match process.ask(&Request::Load(Box::new(job)))? {
        Reply::Loaded(outcome) => Ok(outcome),
        other => bail!("unexpected reply {other:?}"),
    }
}

pub fn time(process: &mut Peer, passes: u32) -> Result<u64> {
    match process.ask(&Request::Run(passes))? {
        Reply::Nanoseconds(elapsed) => Ok(elapsed),
        other => bail!("unexpected reply {other:?}"),
    }
}

fn check_agreement(workload: &Workload, ours: &Outcome, theirs: &Outcome) -> Result<()> {
    ensure!(ours.findings.len() == theirs.findings.len(), "answered for other objects than kcel");
    for (index, (ours, theirs)) in ours.findings.iter().zip(&theirs.findings).enumerate() {
        let most = &workload.most_findings.unwrap_or(usize::MAX);
        ensure!(
            ours.min(most) == theirs.min(most),
            "has {theirs} findings for object {}, and kcel {ours}",
            index + 1
        );
    }
    if let (true, Some(ours), Some(theirs)) = (workload.cost_is_stable, ours.cost, theirs.cost) {
        ensure!(ours == theirs, "charges {theirs}, and kcel {ours}");
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn answers_must_agree_object_by_object_and_in_cost() {
        let workload = Workload { cost_is_stable: true, ..Workload::default() };
        let ours = Outcome { findings: vec![0, 1], cost: Some(5) };
        let check = |findings: &[usize], cost| {
            let theirs = Outcome { findings: findings.into(), cost };
            check_agreement(&workload, &ours, &theirs).map_err(|error| error.to_string())
        };
        assert_eq!(check(&[0, 1], None), Ok(()));
        assert_eq!(check(&[1, 0], None).unwrap_err(), "has 1 findings for object 1, and kcel 0");
        assert_eq!(check(&[0, 1], Some(6)).unwrap_err(), "charges 6, and kcel 5");
    }
}
