//! HTTP/1.1 over TLS, bare enough to send half a request.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{SocketAddr, TcpStream};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::{ClientConfig, ClientConnection, RootCertStore, StreamOwned};
use serde_json::Value;

use crate::files::{Authority, Identity};

/// So that a server that hangs fails a test instead of hanging it.
const PATIENCE: Duration = Duration::from_secs(60);

/// One connection, kept alive.
pub struct Client(BufReader<StreamOwned<ClientConnection, TcpStream>>);

#[derive(Debug)]
pub struct Reply {
    pub status: u16,
    pub body: String,
}

impl Client {
    /// Connects to a server whose certificate `trusted` signed, showing `identity` if asked.
    pub fn connect(
        address: SocketAddr,
        trusted: &Authority,
        identity: Option<&Identity>,
    ) -> Result<Self> {
        let mut roots = RootCertStore::empty();
        roots.add(CertificateDer::from_pem_slice(trusted.pem().as_bytes())?)?;
        #[expect(deprecated, reason = "the provider that the server uses")]
        let provider = rustls::crypto::ring::default_provider();
        let builder = ClientConfig::builder_with_provider(Arc::new(provider))
            .with_safe_default_protocol_versions()?
            .with_root_certificates(roots);
        let config = match identity {
            None => builder.with_no_client_auth(),
            Some(Identity { certificate, key }) => builder.with_client_auth_cert(
                vec![CertificateDer::from_pem_slice(certificate.as_bytes())?],
                PrivateKeyDer::from_pem_slice(key.as_bytes())?,
            )?,
        };
        let mut socket = TcpStream::connect(address)?;
        socket.set_nodelay(true)?;
        socket.set_read_timeout(Some(PATIENCE))?;
        let mut connection = ClientConnection::new(Arc::new(config), address.ip().into())?;
        connection.complete_io(&mut socket)?;
        Ok(Self(BufReader::new(StreamOwned::new(connection, socket))))
    }

    /// Whether the server showed this certificate.
    pub fn was_shown(&self, identity: &Identity) -> bool {
        let shown = self.0.get_ref().conn.peer_certificates().and_then(<[_]>::first);
        shown == CertificateDer::from_pem_slice(identity.certificate.as_bytes()).ok().as_ref()
    }

    /// The head of a POST with a body of `length` bytes.
    pub fn head(target: &str, length: usize) -> String {
        format!(
            "POST {target} HTTP/1.1\r\nHost: kcel\r\nContent-Type: application/json\r\nContent-Length: {length}\r\n\r\n"
        )
    }

    pub fn get(&mut self, target: &str) -> Result<Reply> {
        self.send(&format!("GET {target} HTTP/1.1\r\nHost: kcel\r\n\r\n"))?;
        self.receive()
    }

    pub fn post(&mut self, target: &str, body: &str) -> Result<Reply> {
        self.send(&(Self::head(target, body.len()) + body))?;
        self.receive()
    }

    /// The `response` to a review.
    pub fn ask(&mut self, review: &Value) -> Result<Value> {
        self.post("/validate", &review.to_string())?.response()
    }

    pub fn send(&mut self, text: &str) -> Result<()> {
        self.0.get_mut().write_all(text.as_bytes())?;
        Ok(self.0.get_mut().flush()?)
    }

    pub fn receive(&mut self) -> Result<Reply> {
        let status = self.line()?.split(' ').nth(1).context("no status")?.parse()?;
        let mut length = 0;
        while let Some((name, value)) = self.line()?.split_once(':') {
            if name.eq_ignore_ascii_case("content-length") {
                length = value.trim().parse()?;
            }
        }
        let mut body = vec![0; length];
        self.0.read_exact(&mut body)?;
        Ok(Reply { status, body: String::from_utf8(body)? })
    }

    /// Waits for the server to close the connection; false if it sends something, or nothing happens.
    pub fn is_closed(&mut self) -> bool {
        use std::io::ErrorKind::{ConnectionReset, UnexpectedEof};
        self.0.read(&mut [0]).map_or_else(
            |error| matches!(error.kind(), ConnectionReset | UnexpectedEof),
            |count| count == 0,
        )
    }

    fn line(&mut self) -> Result<String> {
        let mut line = String::new();
        ensure!(self.0.read_line(&mut line)? > 0, "the server closed the connection");
        Ok(line)
    }
}

impl Reply {
    /// The `response` of the review in it.
    pub fn response(&self) -> Result<Value> {
        ensure!(self.status == 200, "status {}: {}", self.status, self.body);
        Ok(serde_json::from_str::<Value>(&self.body)?["response"].take())
    }
}
