//! Finding and running the outside programs.

use std::env;
use std::io::{Error, Result, Write};
use std::path::PathBuf;
use std::process::{Command, Stdio};

/// The servers that conda-forge has, oldest first.
pub const VERSIONS: [&str; 4] = ["1.31.4", "1.32.3", "1.33.4", NEWEST];
pub const NEWEST: &str = "1.34.3";

pub(crate) fn binaries(version: &str) -> Result<PathBuf> {
    if let Some(given) = env::var_os("KUBE_BIN") {
        return std::path::absolute(given);
    }
    let home = env::home_dir().ok_or_else(|| Error::other("no home folder: set KUBE_BIN"))?;
    let prefix = home.join(".cache").join(format!("kubernetes-{version}"));
    if !prefix.join("bin/kube-apiserver").exists() {
        eprintln!("Installing Kubernetes {version} and etcd in {}", prefix.display());
        let mut install = Command::new("micromamba");
        install.args(["create", "-qy", "-c", "conda-forge", "-p"]).arg(&prefix).arg("etcd");
        install.args(["server", "client"].map(|part| format!("kubernetes-{part}={version}")));
        output(&mut install).map_err(|cause| {
            Error::other(format!(
                "{cause}\nSet KUBE_BIN to a folder with kube-apiserver, kubectl, etcd and etcdctl."
            ))
        })?;
    }
    Ok(prefix.join("bin"))
}

/// Runs a command to its end, and returns what it printed or an error with its complaints.
pub fn output(command: &mut Command) -> Result<String> {
    output_with_input(command, b"")
}

/// Like [`output`], for a command that reads all of `input` before it prints much.
pub fn output_with_input(command: &mut Command, input: &[u8]) -> Result<String> {
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn().map_err(|cause| cannot_run(command, &cause))?;
    let written = child.stdin.take().map_or(Ok(()), |mut stdin| stdin.write_all(input));
    let done = child.wait_with_output()?;
    if !done.status.success() {
        let (program, complaint) = (command.get_program(), String::from_utf8_lossy(&done.stderr));
        return Err(Error::other(format!("{} failed: {}", program.display(), complaint.trim())));
    }
    written.map(|()| String::from_utf8_lossy(&done.stdout).into_owned())
}

pub(crate) fn cannot_run(command: &Command, cause: &Error) -> Error {
    Error::new(cause.kind(), format!("cannot run {}: {cause}", command.get_program().display()))
}
