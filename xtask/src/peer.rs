//! Other processes that answer each line of JSON with another.

use std::io::{BufRead, BufReader, Write};
use std::path::PathBuf;
use std::process::{Child, ChildStdout, Command, Stdio};

use anyhow::{Context, Result, ensure};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::workspace;

/// Builds the program in benches/go, unless `$KCEL_GO_PEER` names another build of it.
pub fn build_go() -> Result<PathBuf> {
    if let Some(given) = std::env::var_os("KCEL_GO_PEER") {
        return Ok(given.into());
    }
    let binary = workspace::target().join("go-peer");
    let source = workspace::root().join("benches/go");
    workspace::run(Command::new("go").args(["build", "-o"]).arg(&binary).current_dir(source))
        .context("cannot build the Go peer, which needs Go 1.26")?;
    Ok(binary)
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
