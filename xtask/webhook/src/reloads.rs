//! What reloading its rules does to the memory of `kcel serve`. It reads /proc.

use std::time::Duration;
use std::{fs, thread};

use anyhow::{Context, Result, bail};
use kcel_webhook_client::Server;
use serde_json::json;

const USAGE: &str = "\
Usage: reloads KCEL CRD

Serves 50 copies of CRD, a YAML file, each in a group of its own, and has them loaded again 8 times.";

const COPIES: usize = 50;
const RELOADS: usize = 8;

/// The least of two seconds, since the server reads its files again twice in each.
fn memory_at_rest(server: &Server) -> Result<u64> {
    (0..20).try_fold(u64::MAX, |least, _| {
        thread::sleep(Duration::from_millis(100));
        Ok(least.min(server.memory()?))
    })
}

fn main() -> Result<()> {
    let [_, kcel, crd] = &Vec::from_iter(std::env::args())[..] else { bail!(USAGE) };
    let crd = fs::read_to_string(crd).with_context(|| format!("cannot read {crd}"))?;
    let group = crd.lines().find_map(|line| line.strip_prefix("  group: ")).context("no group")?;
    let copies = (0..COPIES).map(|copy| crd.replace(group, &format!("copy-{copy}.example.com")));
    let mut rules = Vec::from_iter(copies).join("\n---\n");

    let mut server = Server::start(kcel, &[("crds.yaml", &rules)], &[])?;
    let mut resident = vec![memory_at_rest(&server)?];
    for _ in 0..RELOADS {
        rules.push('\n');
        server.rules.swap(&[("crds.yaml", &rules)])?;
        server.wait_for("reloaded")?;
        resident.push(memory_at_rest(&server)?);
    }
    let figures = json!({
        "resident_mib": Vec::from_iter(resident.iter().map(|bytes| bytes >> 20)),
        "peak_mib": server.peak_memory()? >> 20,
        "memory_growth": resident[RELOADS] as f64 / resident[0] as f64,
    });
    println!("{figures}");
    Ok(())
}
