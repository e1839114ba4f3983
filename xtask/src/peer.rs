//! Other processes that answer each line of JSON with another.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdout, Command, Stdio};

use anyhow::{Context, Result, ensure};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::workspace;

/// The Go that `newest.mod` needs. The `go` command downloads it.
const NEWEST_TOOLCHAIN: &str = "go1.27.3";

/// Builds the program in benches/go, unless `$KCEL_GO_PEER` names another build of it.
pub fn build_go() -> Result<PathBuf> {
    if let Some(given) = std::env::var_os("KCEL_GO_PEER") {
        return Ok(given.into());
    }
    build(Command::new("go"), &sources(), "go-peer")
        .context("cannot build the Go peer, which needs Go 1.26")
}

/// Builds the same program against the release of Kubernetes that `newest.mod` names. That release
/// imports cel-go by another path, so a copy is built.
pub fn build_newest_go() -> Result<PathBuf> {
    let copy = workspace::target().join("go-newest");
    if copy.exists() {
        fs::remove_dir_all(&copy)?;
    }
    fs::create_dir_all(&copy)?;
    for entry in fs::read_dir(sources())? {
        let (path, name) = entry.map(|entry| (entry.path(), entry.file_name()))?;
        if path.extension().is_some_and(|extension| extension == "go") {
            let text = fs::read_to_string(&path)?;
            fs::write(copy.join(name), text.replace("github.com/google/cel-go", "cel.dev/cel-go"))?;
        }
    }
    fs::copy(sources().join("newest.mod"), copy.join("go.mod"))?;
    fs::copy(sources().join("newest.sum"), copy.join("go.sum"))?;
    let mut go = Command::new("go");
    go.env("GOTOOLCHAIN", NEWEST_TOOLCHAIN);
    build(go, &copy, "go-peer-newest")
        .with_context(|| format!("cannot build the newest Go peer with {NEWEST_TOOLCHAIN}"))
}

fn sources() -> PathBuf {
    workspace::root().join("benches/go")
}

fn build(mut go: Command, module: &Path, name: &str) -> Result<PathBuf> {
    let binary = workspace::target().join(name);
    workspace::run(go.args(["build", "-o"]).arg(&binary).current_dir(module))?;
    Ok(binary)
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
    pub fn oracle() -> Result<Self> {
        Self::start(Command::new(build_go()?).arg("oracle"))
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
