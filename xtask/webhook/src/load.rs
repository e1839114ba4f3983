//! A bounded load test of `kcel serve` on loopback, with TLS and keep-alive. It reads /proc.

use std::fs;
use std::net::SocketAddr;
use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, ensure};
use kcel_webhook_client::{Authority, Client, Server, review};
use serde_json::{Value, json};

const USAGE: &str = "\
Usage: load KCEL CRD OBJECTS RESOURCE [--requests N] [--connections N] [--at-least RATE]

Serves CRD with the binary KCEL and sends it each line of OBJECTS in turn, as creates of RESOURCE.
A third of the way the rules are replaced, and after two thirds the certificate. It fails if a request
does, if memory grows, or if fewer than RATE reviews are answered for each second of the server's CPU time.";

/// A connection is replaced after this many, so that some are opened during a certificate change.
const REQUESTS_PER_CONNECTION: usize = 5000;
/// How much more memory than after the reload of the rules counts as flat.
const MEMORY_SLACK_KIB: u64 = 2048;
/// Of the times in /proc, on every Linux.
const TICKS_PER_SECOND: f64 = 100.0;

/// A whole request, and the body that must answer it.
struct Exchange {
    request: String,
    answer: String,
}

struct Run {
    address: SocketAddr,
    exchanges: Vec<Exchange>,
    sent: AtomicUsize,
    /// Clients stop once so many are sent.
    limit: AtomicUsize,
}

fn main() -> Result<()> {
    let mut args = pico_args::Arguments::from_env();
    let requests: usize = args.opt_value_from_str("--requests")?.unwrap_or(1_000_000);
    let connections: usize = args.opt_value_from_str("--connections")?.unwrap_or(8);
    let at_least: f64 = args.opt_value_from_str("--at-least")?.unwrap_or_default();
    let rest: Vec<PathBuf> = args.finish().into_iter().map(PathBuf::from).collect();
    let [kcel, crd, objects, resource] = &rest[..] else { return Err(anyhow!(USAGE)) };
    ensure!(requests > 0 && connections > 0, USAGE);
    let read = |path: &PathBuf| {
        fs::read_to_string(path).with_context(|| format!("cannot read {}", path.display()))
    };

    let crd = read(crd)?;
    let mut server = Server::start(kcel, &[("crd.yaml", &crd)], &[])?;
    let exchanges = first_pass(&server, &read(objects)?, &resource.to_string_lossy())?;
    let run = Run {
        address: server.address,
        exchanges,
        sent: AtomicUsize::new(0),
        limit: AtomicUsize::new(usize::MAX),
    };
    // The clients need the authority while the log is being read.
    let authority = std::mem::replace(&mut server.authority, Authority::new()?);

    let (cpu_before, start) = (cpu_seconds(server.id())?, Instant::now());
    let (memory, mut latencies) = thread::scope(|scope| -> Result<_> {
        let clients: Vec<_> =
            (0..connections).map(|_| scope.spawn(|| run.send(&authority))).collect();
        let reach = |count: usize| {
            while run.sent.load(Relaxed) < count
                && !clients.iter().any(|client| client.is_finished())
            {
                thread::sleep(Duration::from_millis(10));
            }
        };
        let memory = disturb(&mut server, &authority, &crd, |thirds| reach(requests * thirds / 3));
        run.limit.store(if memory.is_ok() { requests } else { 0 }, Relaxed);
        let mut latencies = Vec::new();
        for client in clients {
            latencies.extend(client.join().map_err(|_| anyhow!("a client panicked"))??);
        }
        Ok((memory?, latencies))
    })?;
    let (cpu, wall) = (cpu_seconds(server.id())? - cpu_before, start.elapsed().as_secs_f64());
    let ([before, reloaded], at_end) = (memory, server.memory()? >> 10);

    latencies.sort_unstable();
    let count = latencies.len();
    let [median, p99] = [50, 99].map(|percent| latencies[(count - 1) * percent / 100].as_micros());
    let rate = count as f64 / cpu;
    let figures = json!({
        "reviews": count, "connections": connections, "seconds": wall.round(),
        "reviews_per_cpu_second": rate.round(), "median_us": median, "p99_us": p99,
        "resident_kib": {"at_a_third": before, "after_the_reload": reloaded, "at_the_end": at_end},
    });
    println!("{figures:#}");
    ensure!(at_end <= reloaded + MEMORY_SLACK_KIB, "memory grew");
    ensure!(rate >= at_least, "fewer than {at_least} reviews a second");
    Ok(())
}

/// Sends each object once, and keeps its answer as the one that must not change.
fn first_pass(server: &Server, objects: &str, resource: &str) -> Result<Vec<Exchange>> {
    let (mut client, mut exchanges, mut denied) = (server.connect()?, Vec::new(), 0);
    for (number, line) in objects.lines().enumerate() {
        let object: Value = serde_json::from_str(line)?;
        let body = review(&format!("{number:036}"), resource, &object, None).to_string();
        let target = "/validate?timeout=10s";
        let reply = client.post(target, &body)?;
        denied += usize::from(reply.response()?["allowed"] != true);
        exchanges.push(Exchange {
            request: Client::head(target, body.len()) + &body,
            answer: reply.body,
        });
    }
    ensure!(denied < exchanges.len(), "no object is allowed: is this their CRD?");
    eprintln!("{} objects, {denied} of them denied", exchanges.len());
    Ok(exchanges)
}

/// Changes the rules and then the certificate. Gives the memory before and after the first.
fn disturb(
    server: &mut Server,
    authority: &Authority,
    crd: &str,
    reach_thirds: impl Fn(usize),
) -> Result<[u64; 2]> {
    reach_thirds(1);
    let before = server.memory()? >> 10;
    server.rules.swap(&[("crd.yaml", &format!("{crd}\n"))])?;
    server.wait_for("reloaded")?;
    let reloaded = server.memory()? >> 10;

    reach_thirds(2);
    let identity = authority.issue()?;
    server.certificates.swap(&identity.files())?;
    server.wait_for("reloaded")?;
    ensure!(
        Client::connect(server.address, authority, None)?.was_shown(&identity),
        "the old certificate is still in use"
    );
    Ok([before, reloaded])
}

impl Run {
    /// One client's part. Gives the time that each request took.
    fn send(&self, authority: &Authority) -> Result<Vec<Duration>> {
        let mut latencies = Vec::new();
        loop {
            let mut client = Client::connect(self.address, authority, None)?;
            for _ in 0..REQUESTS_PER_CONNECTION {
                let number = self.sent.fetch_add(1, Relaxed);
                if number >= self.limit.load(Relaxed) {
                    return Ok(latencies);
                }
                let (exchange, start) =
                    (&self.exchanges[number % self.exchanges.len()], Instant::now());
                client.send(&exchange.request)?;
                let reply = client.receive()?;
                latencies.push(start.elapsed());
                ensure!(reply.body == exchange.answer, "request {number} got {reply:?}");
            }
        }
    }
}

/// User and system time, of all threads.
fn cpu_seconds(process: u32) -> Result<f64> {
    let stat = fs::read_to_string(format!("/proc/{process}/stat"))?;
    let fields = stat.rsplit_once(") ").context("no name in /proc/PID/stat")?.1.split(' ');
    let ticks: Result<f64, _> = fields.skip(11).take(2).map(str::parse::<f64>).sum();
    Ok(ticks? / TICKS_PER_SECOND)
}
