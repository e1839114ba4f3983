//! HTTP exchanges, over connections that stay open.

use std::io::{Error, Result};
use std::sync::Arc;
use std::time::Duration;

use serde_json::Value;
use ureq::Agent;
use ureq::http::Request;
use ureq::tls::{PemItem, RootCerts, TlsConfig, parse_pem};

/// The server's answer.
#[derive(Debug)]
pub struct Reply {
    /// The HTTP status code.
    pub status: u16,
    /// The body, or its text as a string when it is not JSON.
    pub body: Value,
    /// The text of each `Warning` header.
    pub warnings: Vec<String>,
}

impl Reply {
    /// Whether the status is 2xx.
    pub fn is_success(&self) -> bool {
        (200..300).contains(&self.status)
    }

    /// The body of a success, or an error that holds the server's message.
    pub fn into_success(self) -> Result<Value> {
        if self.is_success() {
            return Ok(self.body);
        }
        let message = self.body.get("message").unwrap_or(&self.body);
        Err(Error::other(format!("the server answered {}: {message}", self.status)))
    }
}

/// A client that trusts the certificates in `pem`.
#[expect(deprecated, reason = "ring lacks post-quantum algorithms, but builds quickly")]
pub(crate) fn client(pem: &[u8]) -> Result<Agent> {
    let certificates = parse_pem(pem).filter_map(|item| match item {
        Ok(PemItem::Certificate(certificate)) => Some(certificate),
        _ => None,
    });
    let certificates: Vec<_> = certificates.collect();
    if certificates.is_empty() {
        return Err(Error::other("the server has yet to write its certificate"));
    }
    let tls = TlsConfig::builder()
        .root_certs(RootCerts::new_with_certs(&certificates))
        .unversioned_rustls_crypto_provider(Arc::new(rustls::crypto::ring::default_provider()));
    let config =
        Agent::config_builder().proxy(None).http_status_as_error(false).tls_config(tls.build());
    Ok(config.timeout_global(Some(Duration::from_secs(120))).build().into())
}

/// Headers are written as `Name: value`.
pub(crate) fn send(
    client: &Agent,
    method: &str,
    url: &str,
    body: Option<&str>,
    headers: &[&str],
) -> Result<Reply> {
    let request =
        Request::builder().method(method).uri(url).header("Content-Type", "application/json");
    let headers = headers.iter().filter_map(|header| header.split_once(": "));
    let request = headers.fold(request, |request, (name, value)| request.header(name, value));
    let sent = match body {
        Some(body) => request.body(body).map(|request| client.run(request)),
        None => request.body(()).map(|request| client.run(request)),
    };
    let mut response = sent.map_err(Error::other)?.map_err(Error::other)?;
    // Only `"` and `\` are escaped, and control characters are refused, so this is JSON.
    let warnings = response.headers().get_all("Warning").iter().map(|header| {
        serde_json::from_slice(header.as_bytes().strip_prefix(b"299 - ").unwrap_or_default())
    });
    let warnings = warnings.collect::<serde_json::Result<_>>()?;
    let body = response.body_mut().with_config().read_to_string().map_err(Error::other)?;
    let body = serde_json::from_str(&body).unwrap_or_else(|_| body.into());
    Ok(Reply { status: response.status().as_u16(), body, warnings })
}
