//! A second API server beside the first, built from the Go modules of another release.

use std::io::Result;
use std::path::Path;

use crate::{ApiServer, HOST, free_ports};

impl ApiServer {
    /// Starts a program that takes the flags of an extension API server, after `arguments`, and
    /// gives its URL. It shares this server's store, certificate and users, and stops with it.
    pub fn start_companion(&mut self, program: &Path, arguments: &[&str]) -> Result<String> {
        let [port, ..] = free_ports()?;
        let addresses = [
            format!("--etcd-servers={}", self.etcd_url),
            format!("--bind-address={HOST}"),
            format!("--secure-port={port}"),
        ];
        let shared = [
            "--etcd-prefix=/registry",
            "--tls-cert-file=apiserver.crt",
            "--tls-private-key-file=apiserver.key",
            "--kubeconfig=kubeconfig",
            "--authentication-kubeconfig=kubeconfig",
            "--authentication-skip-lookup",
            "--authorization-kubeconfig=kubeconfig",
            "--enable-priority-and-fairness=false",
        ];
        let addresses = addresses.iter().map(String::as_str);
        self.spawn(program, arguments.iter().copied().chain(addresses).chain(shared))?;
        let url = format!("https://{HOST}:{port}");
        self.wait_until_ready(&url)?;
        Ok(url)
    }
}
