//! `kcel serve`: a validating webhook over HTTPS.

mod clients;
mod connection;
mod lanes;
mod log;
mod losses;
mod metrics;
mod reload;
mod review;
mod routes;
mod rules;
mod signals;
mod tls;

use std::net::SocketAddr;
use std::num::NonZero;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use clap::Args;
use kcel::Validator;
use kcel_input::options::{Cluster, Strictness};
use kcel_report::failure::{Exit, Failure};
use rustls::ServerConfig;
use serde_json::json;
use tokio::net::TcpListener;
use tokio::sync::watch;

use self::clients::Clients;
use self::lanes::Workers;
use self::log::Log;
use self::metrics::Metrics;
use self::reload::Reloadable;

const EXAMPLES: &str = "\
Examples:
  kcel serve --rules rules/ --tls-cert tls.crt --tls-key tls.key
  kcel serve --rules /etc/kcel/rules --listen 0.0.0.0:8443 --tls-cert tls.crt --tls-key tls.key

It answers POST /validate and GET /healthz, /readyz and /metrics, and logs JSON to standard error.
Rules and certificates are reloaded when their files change.";

const LIMITS: &str = "Limits";

/// Enforce rules in a cluster, as a validating admission webhook
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// Load CRDs, OpenAPI documents, rule sets, policies, bindings, parameters and Namespaces
    #[arg(short, long, value_name = "PATH", required = true)]
    rules: Vec<PathBuf>,

    /// Where to listen; port 0 takes a free one, which the log names
    #[arg(long, value_name = "ADDRESS:PORT", default_value = "127.0.0.1:8443")]
    listen: SocketAddr,

    /// The server's certificate chain, in PEM
    #[arg(long, value_name = "FILE")]
    tls_cert: PathBuf,

    /// Its private key, in PEM
    #[arg(long, value_name = "FILE")]
    tls_key: PathBuf,

    /// Take reviews only from clients with a certificate that one of these signed
    #[arg(long, value_name = "FILE")]
    client_ca: Option<PathBuf>,

    /// What an unknown field does [default: warn in an object, error in a loaded CRD]
    #[arg(long, value_name = "ACTION")]
    unknown_fields: Option<Strictness>,

    /// What a kind with no schema does, unless a policy names its group or resource
    #[arg(long, value_name = "ACTION", default_value = "error")]
    unknown_kinds: Strictness,

    #[command(flatten)]
    cluster: Cluster,

    /// How long to keep serving after SIGTERM, while the cluster turns requests elsewhere
    #[arg(long, value_name = "SECONDS", default_value = "0", value_parser = seconds)]
    shutdown_delay: Duration,

    /// How long a client may take to send a request's head, and then its body
    #[arg(long, value_name = "SECONDS", default_value = "10", value_parser = seconds, help_heading = LIMITS)]
    read_timeout: Duration,

    /// How many connections are open at once; idle and stalled ones give way to new ones
    #[arg(long, value_name = "COUNT", default_value = "1000", help_heading = LIMITS)]
    max_connections: NonZero<u16>,

    /// How many long reviews run at once, which bounds their memory too [default: the number of CPUs]
    #[arg(long, value_name = "COUNT", help_heading = LIMITS)]
    workers: Option<NonZero<u16>>,
}

/// What every request shares.
struct Shared {
    rules: Reloadable<Validator>,
    tls: Reloadable<ServerConfig>,
    needs_client_certificate: bool,
    unknown_fields: kcel::Strictness,
    unknown_kinds: kcel::Strictness,
    read_timeout: Duration,
    workers: Workers,
    clients: Clients,
    is_draining: AtomicBool,
    metrics: Metrics,
    log: Log,
}

pub fn run(arguments: &Arguments) -> Result<Exit, Failure> {
    let cannot =
        |what: &str, error: std::io::Error| Failure::new(format!("cannot {what}: {error}"));
    let builder = arguments.cluster.builder(arguments.unknown_fields.unwrap_or(Strictness::Error));
    let rules = Reloadable::load(rules::Rules::new(&arguments.rules, builder)?)?;
    let tls = Reloadable::load(tls::Files {
        certificate: arguments.tls_cert.clone(),
        key: arguments.tls_key.clone(),
        client_ca: arguments.client_ca.clone(),
    })?;
    let cpus = std::thread::available_parallelism().map_or(1, NonZero::get);
    let workers = arguments.workers.map_or(cpus, |count| count.get().into());
    let metrics = Metrics::new();
    let shared = Arc::new(Shared {
        rules,
        tls,
        needs_client_certificate: arguments.client_ca.is_some(),
        unknown_fields: arguments.unknown_fields.unwrap_or(Strictness::Warn).into(),
        unknown_kinds: arguments.unknown_kinds.into(),
        read_timeout: arguments.read_timeout,
        workers: Workers::new(workers),
        clients: Clients::new(arguments.max_connections.get().into(), review::HELD_BYTES),
        is_draining: AtomicBool::new(false),
        log: Log::start(metrics.dropped_log_lines.clone())
            .map_err(|error| cannot("start", error))?,
        metrics,
    });
    reload::watch(Arc::clone(&shared)).map_err(|error| cannot("start", error))?;

    let runtime = tokio::runtime::Builder::new_multi_thread()
        .max_blocking_threads(Workers::threads(workers))
        .enable_all()
        .build();
    let runtime = runtime.map_err(|error| cannot("start", error))?;
    let outcome = runtime.block_on(serve(arguments, &shared));
    // What is still being evaluated has no client left to answer.
    runtime.shutdown_background();
    shared.log.flush();
    outcome.map_err(|error| cannot(&format!("listen on {}", arguments.listen), error))?;
    Ok(Exit::Passed)
}

/// Serves until a signal comes, and then until the requests under way are answered.
async fn serve(arguments: &Arguments, shared: &Arc<Shared>) -> std::io::Result<()> {
    let signal = signals::termination()?;
    let listener = TcpListener::bind(arguments.listen).await?;
    shared.log.info("listening", json!({"address": listener.local_addr()?.to_string()}));

    let (closing, _) = watch::channel(());
    let stop = async {
        shared.log.info("draining", json!({"signal": signal.await}));
        shared.is_draining.store(true, Ordering::Relaxed);
        tokio::time::sleep(arguments.shutdown_delay).await;
    };
    tokio::select! {
        () = stop => {}
        () = connection::accept(listener, shared, &closing) => {}
    }
    closing.send_replace(());
    let is_drained = tokio::time::timeout(review::LONGEST_TIMEOUT, closing.closed()).await.is_ok();
    shared.log.info("stopped", json!({"drained": is_drained}));
    Ok(())
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let number = text.parse().ok().filter(|number| (0.0..=3600.0).contains(number));
    number.map(Duration::from_secs_f64).ok_or("expected a number of seconds from 0 to 3600")
}
