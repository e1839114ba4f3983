//! Accepts connections, and ends those of clients that are too slow.

use std::net::SocketAddr;
use std::pin::pin;
use std::sync::Arc;
use std::time::{Duration, Instant};

use axum::Router;
use hyper::server::conn::http1;
use hyper::service::{Service, service_fn};
use hyper_util::rt::TokioIo;
use hyper_util::service::TowerToHyperService;
use serde_json::json;
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::watch;
use tokio_rustls::TlsAcceptor;
use tokio_util::io::InspectReader;

use super::clients::{Client, Phase, Room};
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
pub async fn accept(listener: TcpListener, shared: &Arc<Shared>, closing: &watch::Sender<()>) {
    let router = routes::router(Arc::clone(shared));
    loop {
        let (stream, peer) = match listener.accept().await {
            Ok(accepted) => accepted,
            Err(error) => {
                shared.log.error("cannot accept a connection", json!({"error": error.to_string()}));
                tokio::time::sleep(ACCEPT_PAUSE).await;
                continue;
            }
        };
        let place = shared.clients.take(Room::Connection).await;
        let (shared, router, closing) = (Arc::clone(shared), router.clone(), closing.subscribe());
        tokio::spawn(async move {
            shared.metrics.connections.inc();
            let client = shared.clients.register();
            tokio::select! {
                () = serve(stream, peer, &client, router, &shared, closing) => {}
                () = expiry(&client, &shared) => {}
                () = client.displacement() => shared.metrics.count_refusal("displaced"),
            }
            shared.metrics.connections.dec();
            drop(place);
        });
    }
}

async fn serve(
    stream: TcpStream,
    peer: SocketAddr,
    client: &Arc<Client>,
    router: Router,
    shared: &Shared,
    mut closing: watch::Receiver<()>,
) {
    // Without it an answer is only slower.
    _ = stream.set_nodelay(true);
    let stream = InspectReader::new(stream, |bytes: &[u8]| client.note_bytes(bytes.len()));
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
        *client.phase() = Phase::Answering;
        request.extensions_mut().insert(authenticated);
        request.extensions_mut().insert(Arc::clone(client));
        let answer = router.call(request);
        async move {
            let response = answer.await;
            *client.phase() = Phase::Idle(Instant::now());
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

/// Ends when the connection should be dropped. hyper has one limit for an idle connection and for a
/// head that trickles in; they need two.
async fn expiry(client: &Client, shared: &Shared) {
    loop {
        tokio::time::sleep(PACE_CHECK).await;
        match *client.phase() {
            Phase::Reading(since) if since.elapsed() > shared.read_timeout => {
                return shared.metrics.count_refusal("slow_client");
            }
            Phase::Idle(since) if since.elapsed() > IDLE_TIMEOUT => return,
            _ => {}
        }
    }
}
