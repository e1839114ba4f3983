//! Other processes that answer each line of JSON with another.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdout, Command, Stdio};

use anyhow::{Context, Result, ensure};
use kcel_differential::GO_RELEASE;
use kcel_value::Release;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::workspace;

const CEL_GO: [&str; 2] = ["github.com/google/cel-go", "cel.dev/cel-go"];

/// Builds the program in benches/go against the modules of a release, unless `$KCEL_GO_PEER` names
/// another build of it. `go.mod` is for one release, and `releases/` has the others.
pub fn build_go(release: Release) -> Result<PathBuf> {
    if let Some(given) = std::env::var_os("KCEL_GO_PEER") {
        return Ok(given.into());
    }
    let sources = workspace::root().join("benches/go");
    let module =
        if release == GO_RELEASE { "go".to_owned() } else { format!("releases/{release}") };
    let requirements = workspace::read(&sources.join(format!("{module}.mod")))
        .with_context(|| format!("the Go peer has no module for Kubernetes {release}"))?;
    // cel-go changed its path, which a copy can follow.
    let cel_go = CEL_GO.into_iter().rfind(|path| requirements.contains(path)).unwrap_or_default();
    let copy = workspace::target().join(format!("go/{release}"));
    if copy.exists() {
        fs::remove_dir_all(&copy)?;
    }
    fs::create_dir_all(&copy)?;
    for entry in fs::read_dir(&sources)? {
        let (path, name) = entry.map(|entry| (entry.path(), entry.file_name()))?;
        if path.extension().is_some_and(|extension| extension == "go") {
            fs::write(copy.join(name), workspace::read(&path)?.replace(CEL_GO[0], cel_go))?;
        }
    }
    fs::write(copy.join("go.mod"), requirements)?;
    fs::copy(sources.join(format!("{module}.sum")), copy.join("go.sum"))?;
    let binary = workspace::target().join(format!("go/peer-{release}"));
    let mut go = Command::new("go");
    go.env("GOTOOLCHAIN", "auto").args(["build", "-o"]).arg(&binary).current_dir(copy);
    workspace::run(&mut go).with_context(|| format!("cannot build the Go peer of {release}"))?;
    Ok(binary)
}

/// The `FileDescriptorSet` of the messages in the specification's suite and in the benchmark, from the
/// modules that the Go peer is built with.
pub fn descriptors() -> Result<Vec<u8>> {
    let mut go = Command::new("go");
    go.env("GOTOOLCHAIN", "auto").args(["run", "./descriptors"]).stderr(Stdio::inherit());
    let output = go.current_dir(workspace::root().join("benches/go")).output();
    let output = output.context("cannot run go, which makes the descriptors")?;
    ensure!(output.status.success(), "go could not make the descriptors ({})", output.status);
    Ok(output.stdout)
}

/// `name`, and the version of a module that a Go program was built with, if that can be told.
pub fn versioned(name: &str, program: Option<&Path>, module: &str) -> String {
    let version = program.and_then(|program| {
        let listing = Command::new("go").args(["version", "-m"]).arg(program).output().ok()?;
        String::from_utf8(listing.stdout).ok()?.lines().find_map(|line| {
            match line.split_whitespace().collect::<Vec<_>>()[..] {
                ["mod" | "dep", path, version, ..] if path == module => Some(version.to_owned()),
                _ => None,
            }
        })
    });
    version.map_or_else(|| name.to_owned(), |version| format!("{name} {version}"))
}

pub struct Peer {
    name: String,
    child: Child,
    replies: BufReader<ChildStdout>,
}

impl Peer {
    /// Kubernetes' Go library, answering expression cases.
    pub fn oracle(release: Release) -> Result<Self> {
        Self::start(Command::new(build_go(release)?).arg("oracle"))
    }

    pub fn start(command: &mut Command) -> Result<Self> {
        let name = command.get_program().display().to_string();
        command.stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut child = command.spawn().with_context(|| format!("cannot run {name}"))?;
        let replies = child.stdout.take().context("the child has no pipes")?;
        Ok(Self { name, child, replies: BufReader::new(replies) })
    }

    pub fn ask<Reply: DeserializeOwned>(&mut self, request: &impl Serialize) -> Result<Reply> {
        let mut line = serde_json::to_string(request)? + "\n";
        let ended = || format!("{} ended without an answer", self.name);
        let requests = self.child.stdin.as_mut().with_context(ended)?;
        requests.write_all(line.as_bytes()).with_context(ended)?;
        line.clear();
        ensure!(self.replies.read_line(&mut line)? > 0, ended());
        serde_json::from_str(&line).with_context(|| format!("{} answered {line}", self.name))
    }

    /// Closes its input, and waits for it to end by itself.
    pub fn finish(mut self) -> Result<()> {
        let status = self.child.wait()?;
        ensure!(status.success(), "{} failed ({status})", self.name);
        Ok(())
    }
}

impl Drop for Peer {
    fn drop(&mut self) {
        // Failure means that it has ended already.
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
