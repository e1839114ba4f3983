//! Accepts connections, and ends those of clients that are too slow.

use std::net::SocketAddr;
use std::pin::pin;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use axum::Router;
use hyper::server::conn::http1;
use hyper::service::{Service, service_fn};
use hyper_util::rt::TokioIo;
use hyper_util::service::TowerToHyperService;
use serde_json::json;
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::{Semaphore, watch};
use tokio_rustls::TlsAcceptor;
use tokio_util::io::InspectReader;

use super::{Shared, routes};

/// Longer than the 90 seconds after which the API server closes an idle connection itself, so
/// that it never sends a review into one that is being closed.
const IDLE_TIMEOUT: Duration = Duration::from_secs(120);
const PACE_CHECK: Duration = Duration::from_millis(500);
/// After `accept` fails, as it does when no file descriptor is left.
const ACCEPT_PAUSE: Duration = Duration::from_millis(100);
/// hyper reads this much at a time at most, and refuses a longer head.
const BUFFER_BYTES: usize = 64 << 10;

/// Whether the client showed a certificate that the `--client-ca` signed.
#[derive(Clone, Copy)]
pub struct Authenticated(pub bool);

/// Never ends. `closing` asks each connection to close, and has no receiver left once all have.
pub async fn accept(
    listener: TcpListener,
    most: usize,
    shared: &Arc<Shared>,
    closing: &watch::Sender<()>,
) {
    let (router, places) = (routes::router(Arc::clone(shared)), Arc::new(Semaphore::new(most)));
    while let Ok(place) = Arc::clone(&places).acquire_owned().await {
        let (stream, peer) = match listener.accept().await {
            Ok(accepted) => accepted,
            Err(error) => {
                shared.log.error("cannot accept a connection", json!({"error": error.to_string()}));
                tokio::time::sleep(ACCEPT_PAUSE).await;
                continue;
            }
        };
        let (shared, router, closing) = (Arc::clone(shared), router.clone(), closing.subscribe());
        tokio::spawn(async move {
            shared.metrics.connections.inc();
            let pace = Pace(Mutex::new(Phase::Reading(Instant::now())));
            tokio::select! {
                () = serve(stream, peer, &pace, router, &shared, closing) => {}
                () = pace.expiry(&shared) => {}
            }
            shared.metrics.connections.dec();
            drop(place);
        });
    }
}

async fn serve(
    stream: TcpStream,
    peer: SocketAddr,
    pace: &Pace,
    router: Router,
    shared: &Shared,
    mut closing: watch::Receiver<()>,
) {
    // Without it an answer is only slower.
    _ = stream.set_nodelay(true);
    let stream = InspectReader::new(stream, |_: &[u8]| pace.note_bytes());
    let handshake = tokio::select! {
        handshake = TlsAcceptor::from(shared.tls.get()).accept(stream) => handshake,
        _ = closing.changed() => return,
    };
    let stream = match handshake {
        Ok(stream) => stream,
        // A TCP probe connects and leaves.
        Err(error) if error.kind() != std::io::ErrorKind::InvalidData => return,
        Err(error) => {
            shared.metrics.count_refusal("handshake");
            let fields = json!({"peer": peer.to_string(), "error": error.to_string()});
            return shared.log.warn("TLS handshake failed", fields);
        }
    };
    let authenticated = Authenticated(stream.get_ref().1.peer_certificates().is_some());
    let router = TowerToHyperService::new(router);
    let service = service_fn(|mut request: hyper::Request<_>| {
        *pace.phase() = Phase::Answering;
        request.extensions_mut().insert(authenticated);
        let answer = router.call(request);
        async move {
            let response = answer.await;
            *pace.phase() = Phase::Idle(Instant::now());
            response
        }
    });
    let mut builder = http1::Builder::new();
    builder.header_read_timeout(None).max_buf_size(BUFFER_BYTES);
    let mut connection = pin!(builder.serve_connection(TokioIo::new(stream), service));
    // A client that breaks off, or speaks no HTTP, has been told all that it can be.
    tokio::select! {
        biased;
        _ = connection.as_mut() => return,
        _ = closing.changed() => connection.as_mut().graceful_shutdown(),
    }
    _ = connection.await;
}

/// hyper has one limit for an idle connection and for a head that trickles in; they need two.
struct Pace(Mutex<Phase>);

#[derive(Clone, Copy)]
enum Phase {
    /// A handshake or a request's head, since then.
    Reading(Instant),
    /// The handler bounds this by the request's own timeout.
    Answering,
    /// The last answer was ready then; the client may not have taken it yet.
    Idle(Instant),
}

impl Pace {
    fn phase(&self) -> MutexGuard<'_, Phase> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn note_bytes(&self) {
        let mut phase = self.phase();
        if matches!(*phase, Phase::Idle(_)) {
            *phase = Phase::Reading(Instant::now());
        }
    }

    /// Ends when the connection should be dropped.
    async fn expiry(&self, shared: &Shared) {
        loop {
            tokio::time::sleep(PACE_CHECK).await;
            match *self.phase() {
                Phase::Reading(since) if since.elapsed() > shared.read_timeout => {
                    return shared.metrics.count_refusal("slow_client");
                }
                Phase::Idle(since) if since.elapsed() > IDLE_TIMEOUT => return,
                _ => {}
            }
        }
    }
}
