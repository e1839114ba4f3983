//! A `kcel serve` process, and its log.

use std::io::{BufRead, BufReader};
use std::net::SocketAddr;
use std::path::Path;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use crate::client::Client;
use crate::files::{Authority, Mount};

const PATIENCE: Duration = Duration::from_secs(60);

/// It is killed when this is dropped.
pub struct Server {
    process: Child,
    lines: Receiver<String>,
    /// The lines that have been waited past.
    pub log: Vec<String>,
    pub address: SocketAddr,
    pub authority: Authority,
    pub certificates: Mount,
    pub rules: Mount,
}

impl Server {
    /// Starts `kcel serve` on a free port with these rule files, and waits until it listens.
    pub fn start(kcel: impl AsRef<Path>, rules: &[(&str, &str)], flags: &[&str]) -> Result<Self> {
        let authority = Authority::new()?;
        let (certificates, rules) = (Mount::new(&authority.issue()?.files())?, Mount::new(rules)?);
        let mut command = Command::new(kcel.as_ref());
        command
            .args(["serve", "--listen=127.0.0.1:0"])
            .args(flags)
            .arg("--rules")
            .arg(rules.path());
        command.arg("--tls-cert").arg(certificates.file("tls.crt"));
        command.arg("--tls-key").arg(certificates.file("tls.key"));
        let spawned = command.env_remove("KCEL_KUBERNETES").stderr(Stdio::piped()).spawn();
        let mut process =
            spawned.with_context(|| format!("cannot run {}", kcel.as_ref().display()))?;

        let stderr = BufReader::new(process.stderr.take().context("no standard error")?);
        let (sender, lines) = mpsc::channel();
        std::thread::spawn(move || {
            stderr.lines().map_while(Result::ok).try_for_each(|line| sender.send(line))
        });
        let address = ([127, 0, 0, 1], 0).into();
        let mut server =
            Self { process, lines, log: Vec::new(), address, authority, certificates, rules };
        server.address =
            server.wait_for("listening")?["address"].as_str().context("no address")?.parse()?;
        Ok(server)
    }

    pub fn id(&self) -> u32 {
        self.process.id()
    }

    /// Its resident memory, in bytes. It needs Linux.
    pub fn memory(&self) -> Result<u64> {
        self.size("VmRSS:")
    }

    /// The most that it has had.
    pub fn peak_memory(&self) -> Result<u64> {
        self.size("VmHWM:")
    }

    fn size(&self, label: &str) -> Result<u64> {
        let status = std::fs::read_to_string(format!("/proc/{}/status", self.id()))?;
        let line = status.lines().find_map(|line| line.strip_prefix(label));
        Ok(line.context("no such size")?.trim_end_matches("kB").trim().parse::<u64>()? << 10)
    }

    pub fn connect(&self) -> Result<Client> {
        Client::connect(self.address, &self.authority, None)
    }

    /// The next entry of the log whose message starts so.
    pub fn wait_for(&mut self, message: &str) -> Result<Value> {
        loop {
            let line = self.lines.recv_timeout(PATIENCE);
            let line =
                line.with_context(|| format!("no {message:?} after:\n{}", self.log.join("\n")))?;
            let entry: Value = serde_json::from_str(&line).unwrap_or_default();
            self.log.push(line);
            if entry["message"].as_str().is_some_and(|text| text.starts_with(message)) {
                return Ok(entry);
            }
        }
    }

    /// Sends SIGTERM, and waits until the server has seen it.
    pub fn terminate(&mut self) -> Result<()> {
        let kill =
            Command::new("sh").arg("-c").arg(format!("kill -TERM {}", self.id())).status()?;
        ensure!(kill.success(), "cannot signal the server");
        self.wait_for("draining").map(drop)
    }

    /// Waits until it has ended, with all of its log read.
    pub fn wait(&mut self) -> Result<ExitStatus> {
        self.wait_for("stopped")?;
        Ok(self.process.wait()?)
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        // It may have ended already.
        _ = self.process.kill();
        _ = self.process.wait();
    }
}
