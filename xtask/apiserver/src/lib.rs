//! A throwaway kube-apiserver and etcd on 127.0.0.1: the reference for every verdict.
//!
//! The binaries come from `$KUBE_BIN`, or are installed once from conda-forge with micromamba.
//! `openssl` makes the secrets.

mod companion;
mod http;
mod programs;

use std::fs::{self, File};
use std::io::{Error, Result};
use std::net::TcpListener;
use std::path::{Path, PathBuf};
use std::process::{Child, Command};
use std::sync::OnceLock;
use std::time::{Duration, Instant};

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};
use tempfile::TempDir;

pub use http::Reply;
use programs::cannot_run;
pub use programs::{NEWEST, VERSIONS, output, output_with_input};

const HOST: &str = "127.0.0.1";

/// A running server, which stops when it is dropped. Requests come from `admin`, in `system:masters`.
pub struct ApiServer {
    processes: Vec<Child>,
    folder: TempDir,
    binaries: PathBuf,
    url: String,
    etcd_url: String,
    authorization: String,
    client: OnceLock<ureq::Agent>,
}

impl ApiServer {
    /// Starts both programs and waits until the server is ready. `flags` are added to the server's.
    pub fn start(flags: &[&str]) -> Result<Self> {
        Self::start_version(NEWEST, flags)
    }

    /// Like [`start`](Self::start), for one of [`VERSIONS`]. `$KUBE_BIN` goes before it.
    pub fn start_version(version: &str, flags: &[&str]) -> Result<Self> {
        let binaries = programs::binaries(version)?;
        let mut retries = 3;
        loop {
            match Self::start_on(free_ports()?, binaries.clone(), flags) {
                // Another process can take a port between its being found free and being bound.
                Err(cause) if retries > 0 && cause.to_string().contains("already in use") => {
                    retries -= 1;
                }
                started => return started,
            }
        }
    }

    fn start_on(ports: [u16; 3], binaries: PathBuf, flags: &[&str]) -> Result<Self> {
        let [port, etcd_port, peer_port] = ports;
        let mut server = Self {
            processes: Vec::new(),
            folder: tempfile::Builder::new().prefix("apiserver-").tempdir()?,
            binaries,
            url: format!("https://{HOST}:{port}"),
            etcd_url: format!("http://{HOST}:{etcd_port}"),
            authorization: String::new(),
            client: OnceLock::new(),
        };
        server.write_credentials()?;
        server.start_etcd(peer_port)?;
        server.start_apiserver(port, flags)?;
        server.wait_until_ready(&server.url.clone())?;
        Ok(server)
    }

    /// Sends a request with an optional JSON body. `path` includes the query.
    pub fn request(&self, method: &str, path: &str, body: Option<&Value>) -> Result<Reply> {
        self.send(method, path, body.map(Value::to_string).as_deref(), &[])
    }

    /// Like [`request`](Self::request), with the body as text and headers written as `Name: value`.
    pub fn send(
        &self,
        method: &str,
        path: &str,
        body: Option<&str>,
        headers: &[String],
    ) -> Result<Reply> {
        self.send_to(&self.url, method, path, body, headers)
    }

    /// Like [`send`](Self::send), to the URL of a [companion](Self::start_companion).
    pub fn send_to(
        &self,
        url: &str,
        method: &str,
        path: &str,
        body: Option<&str>,
        headers: &[String],
    ) -> Result<Reply> {
        let headers: Vec<_> =
            headers.iter().chain([&self.authorization]).map(String::as_str).collect();
        http::send(self.client()?, method, &format!("{url}{path}"), body, &headers)
    }

    /// Where it listens.
    pub fn url(&self) -> &str {
        &self.url
    }

    /// Its certificate, as PEM.
    pub fn certificate(&self) -> Result<Vec<u8>> {
        fs::read(self.file("apiserver.crt"))
    }

    fn client(&self) -> Result<&ureq::Agent> {
        if let Some(client) = self.client.get() {
            return Ok(client);
        }
        let client = http::client(&self.certificate()?)?;
        Ok(self.client.get_or_init(|| client))
    }

    /// `kubectl`, of the server's release and pointed at it.
    pub fn kubectl(&self) -> Command {
        let mut kubectl = Command::new(self.binaries.join("kubectl"));
        kubectl.env("KUBECONFIG", self.kubeconfig()).env("KUBECACHEDIR", self.file("cache"));
        kubectl
    }

    /// Writes a key of the server's store behind its back, or with `None` deletes it.
    pub fn store(&self, key: &str, value: Option<&str>) -> Result<()> {
        let key = BASE64_STANDARD.encode(key);
        let (action, body) = match value {
            Some(value) => ("put", json!({"key": key, "value": BASE64_STANDARD.encode(value)})),
            None => ("deleterange", json!({"key": key})),
        };
        let url = format!("{}/v3/kv/{action}", self.etcd_url);
        http::send(self.client()?, "POST", &url, Some(&body.to_string()), &[])?
            .into_success()
            .map(drop)
    }

    /// A kubeconfig file for this server.
    pub fn kubeconfig(&self) -> PathBuf {
        self.file("kubeconfig")
    }

    fn file(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    fn write_credentials(&mut self) -> Result<()> {
        let key = output(Command::new("openssl").args(["genrsa", "2048"]))?;
        let token = output(Command::new("openssl").args(["rand", "-hex", "16"]))?;
        let token = token.trim();
        fs::write(self.file("service-account.key"), key)?;
        fs::write(self.file("tokens.csv"), format!("{token},admin,admin,system:masters\n"))?;
        self.authorization = format!("Authorization: Bearer {token}");
        let cluster =
            json!({"server": self.url, "certificate-authority": self.file("apiserver.crt")});
        let config = json!({
            "apiVersion": "v1",
            "kind": "Config",
            "current-context": "local",
            "clusters": [{"name": "local", "cluster": cluster}],
            "users": [{"name": "admin", "user": {"token": token}}],
            "contexts": [{"name": "local", "context": {"cluster": "local", "user": "admin"}}],
        });
        fs::write(self.kubeconfig(), config.to_string())
    }

    fn start_etcd(&mut self, peer_port: u16) -> Result<()> {
        let (clients, peers) = (&self.etcd_url, format!("http://{HOST}:{peer_port}"));
        let flags = [
            "--data-dir=etcd".to_owned(),
            format!("--listen-client-urls={clients}"),
            format!("--advertise-client-urls={clients}"),
            format!("--listen-peer-urls={peers}"),
            format!("--initial-advertise-peer-urls={peers}"),
            format!("--initial-cluster=default={peers}"),
            "--unsafe-no-fsync".to_owned(),
        ];
        self.spawn(&self.binaries.join("etcd"), flags.iter().map(String::as_str))
    }

    fn start_apiserver(&mut self, port: u16, extra: &[&str]) -> Result<()> {
        let addresses = [
            format!("--etcd-servers={}", self.etcd_url),
            format!("--bind-address={HOST}"),
            format!("--advertise-address={HOST}"),
            format!("--secure-port={port}"),
            format!("--service-account-issuer={}", self.url),
        ];
        let fixed = [
            "--cert-dir=.",
            "--token-auth-file=tokens.csv",
            "--anonymous-auth=false",
            "--service-account-key-file=service-account.key",
            "--service-account-signing-key-file=service-account.key",
            "--service-cluster-ip-range=10.96.0.0/16",
            "--endpoint-reconciler-type=none",
            "--allow-privileged",
        ];
        // No controller runs, so no namespace has the account that this plugin asks for.
        let plugins_chosen = extra.iter().any(|flag| flag.starts_with("--admission-control="));
        let plugins = (!plugins_chosen).then_some("--disable-admission-plugins=ServiceAccount");
        let flags = addresses.iter().map(String::as_str).chain(fixed).chain(plugins);
        self.spawn(&self.binaries.join("kube-apiserver"), flags.chain(extra.iter().copied()))
    }

    fn spawn<'a>(&mut self, program: &Path, flags: impl Iterator<Item = &'a str>) -> Result<()> {
        let log = File::create(self.log(self.processes.len()))?;
        let mut command = Command::new(program);
        command.args(flags).current_dir(self.folder.path()).stdout(log.try_clone()?).stderr(log);
        self.processes.push(command.spawn().map_err(|cause| cannot_run(&command, &cause))?);
        Ok(())
    }

    fn log(&self, process: usize) -> PathBuf {
        self.file(&format!("{process}.log"))
    }

    fn wait_until_ready(&mut self, url: &str) -> Result<()> {
        let ready = wait_for("the API server to start", || {
            if self.processes.iter_mut().any(|process| !matches!(process.try_wait(), Ok(None))) {
                return Err(Error::other("the API server or etcd has exited"));
            }
            Ok(self.send_to(url, "GET", "/readyz", None, &[]).is_ok_and(|reply| reply.is_success()))
        });
        ready.map_err(|cause| {
            let logs = (0..self.processes.len()).map(|process| last_lines(&self.log(process)));
            Error::other(format!("{cause}\n{}", logs.collect::<Vec<_>>().join("\n")))
        })
    }
}

impl Drop for ApiServer {
    fn drop(&mut self) {
        for process in self.processes.iter_mut().rev() {
            // Failure means that it has ended already.
            let _ = process.kill();
            let _ = process.wait();
        }
    }
}

/// Polls `done` for up to three minutes. The server applies most configuration in the background.
pub fn wait_for(what: &str, mut done: impl FnMut() -> Result<bool>) -> Result<()> {
    let deadline = Instant::now() + Duration::from_secs(180);
    while !done()? {
        if Instant::now() > deadline {
            return Err(Error::other(format!("timed out waiting for {what}")));
        }
        std::thread::sleep(Duration::from_millis(200));
    }
    Ok(())
}

/// All are held open until all are known, so that they differ.
fn free_ports() -> Result<[u16; 3]> {
    let bind = || TcpListener::bind((HOST, 0));
    let [a, b, c] = [bind()?, bind()?, bind()?];
    Ok([a.local_addr()?.port(), b.local_addr()?.port(), c.local_addr()?.port()])
}

fn last_lines(log: &Path) -> String {
    let text = fs::read_to_string(log).unwrap_or_default();
    let lines: Vec<_> = text.lines().collect();
    lines[lines.len().saturating_sub(8)..].join("\n")
}
