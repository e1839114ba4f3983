//! What one run of a whole program takes: wall time, CPU time and peak memory.

use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use nix::sys::resource::{UsageWho, getrusage};
use nix::sys::time::TimeValLike;
use serde::{Deserialize, Serialize};

use crate::workspace;

/// The command under which xtask runs itself to measure a program.
pub const COMMAND: &str = "measure";

/// A program has had enough runs once they took this long, if it has had two.
const ENOUGH_NS: f64 = 4e9;

#[derive(Clone, Copy, Debug, Default, Deserialize, Serialize)]
pub struct Usage {
    pub wall_ns: f64,
    /// User and system time, of all threads.
    pub cpu_ns: f64,
    pub peak_bytes: f64,
}

/// A program and its arguments.
#[derive(Clone)]
pub struct Run(Vec<OsString>);

impl Run {
    pub fn new(program: &Path, arguments: &[&str]) -> Self {
        Self([program.into()].into_iter().chain(arguments.iter().map(Into::into)).collect())
    }

    /// Started by another program.
    pub fn under(&self, program: &str, flags: &[impl AsRef<OsStr>]) -> Self {
        let flags = flags.iter().map(|flag| flag.as_ref().into());
        Self([program.into()].into_iter().chain(flags).chain(self.0.clone()).collect())
    }

    /// On these cores only, as `taskset` writes them.
    pub fn on_cores(&self, cores: &str) -> Self {
        self.under("taskset", &["-c", cores])
    }

    /// Runs it in `folder`, and gives what it printed. Status 1 stands for a refused document.
    pub fn once(&self, folder: &Path) -> Result<(Usage, PathBuf)> {
        let printed = folder.join("printed");
        let mut measure = Command::new(std::env::current_exe()?);
        measure.arg(COMMAND).arg(&printed).args(&self.0).current_dir(folder);
        // With any of these, kubectl-validate would ask a cluster for its schemas.
        measure.env("KUBECONFIG", "/dev/null").env_remove("KUBERNETES_SERVICE_HOST");
        let output = measure.env_remove("KUBERNETES_MASTER").output()?;
        ensure!(
            output.status.success(),
            "{:?}: {}",
            self.0,
            String::from_utf8_lossy(&output.stderr)
        );
        Ok((serde_json::from_slice(&output.stdout)?, printed))
    }
}

/// The programs take turns, and each keeps its best figures. `check` is given the number of a
/// program and what it printed, on its first run.
pub fn best_of(
    runs: &[Run],
    folder: &Path,
    rounds: u32,
    check: impl Fn(usize, &str) -> Result<()>,
) -> Result<Vec<Usage>> {
    let mut results = Vec::new();
    for (index, run) in runs.iter().enumerate() {
        let (usage, printed) = run.once(folder)?;
        check(index, &workspace::read(&printed)?).with_context(|| format!("{:?}", run.0))?;
        results.push((usage, usage.wall_ns));
    }
    for round in 1..rounds {
        for (run, (best, spent)) in runs.iter().zip(&mut results) {
            if round < 2 || *spent < ENOUGH_NS {
                let (usage, _) = run.once(folder)?;
                *spent += usage.wall_ns;
                best.wall_ns = best.wall_ns.min(usage.wall_ns);
                best.cpu_ns = best.cpu_ns.min(usage.cpu_ns);
                best.peak_bytes = best.peak_bytes.min(usage.peak_bytes);
            }
        }
    }
    Ok(results.into_iter().map(|(best, _)| best).collect())
}

/// Takes a file for the program's output, and the program. This needs a small process of its own,
/// since a child's peak memory starts at its parent's.
pub fn measure(arguments: &[OsString]) -> Result<()> {
    let [printed, program, arguments @ ..] = arguments else { anyhow::bail!("nothing to measure") };
    let mut command = Command::new(program);
    command.args(arguments).stdout(File::create(printed)?);
    let start = Instant::now();
    let status = command.status().with_context(|| format!("cannot run {}", program.display()))?;
    let wall_ns = start.elapsed().as_nanos() as f64;
    ensure!(matches!(status.code(), Some(0 | 1)), "it ended with {status}");
    let used = getrusage(UsageWho::RUSAGE_CHILDREN)?;
    let cpu_ns = (used.user_time() + used.system_time()).num_nanoseconds() as f64;
    let peak_bytes = used.max_rss() as f64 * if cfg!(target_os = "macos") { 1.0 } else { 1024.0 };
    println!("{}", serde_json::to_string(&Usage { wall_ns, cpu_ns, peak_bytes })?);
    Ok(())
}
