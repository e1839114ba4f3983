//! The server's certificate, and the authorities of its clients.

use std::fmt::Display;
use std::path::PathBuf;
use std::sync::Arc;

use kcel::Diagnostic;
use kcel_report::failure::{cannot_read, error};
use rustls::crypto::CryptoProvider;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::server::WebPkiClientVerifier;
use rustls::server::danger::ClientCertVerifier;
use rustls::{RootCertStore, ServerConfig};

use super::reload::{Contents, Source};

pub struct Files {
    pub certificate: PathBuf,
    pub key: PathBuf,
    pub client_ca: Option<PathBuf>,
}

type File = (String, Vec<u8>);

impl Source<ServerConfig> for Files {
    fn name(&self) -> &'static str {
        "certificates"
    }

    fn read(&self) -> Result<Contents, Vec<Diagnostic>> {
        let read = |path: &PathBuf| match std::fs::read(path) {
            Ok(bytes) => Ok((path.display().to_string(), bytes)),
            Err(cause) => Err(vec![cannot_read(path.display(), &cause)]),
        };
        [&self.certificate, &self.key].into_iter().chain(&self.client_ca).map(read).collect()
    }

    fn build(&self, contents: &Contents) -> Result<ServerConfig, Vec<Diagnostic>> {
        configure(&contents[0], &contents[1], contents.get(2))
            .map_err(|message| vec![error(message)])
    }
}

fn configure(
    certificate: &File,
    key: &File,
    client_ca: Option<&File>,
) -> Result<ServerConfig, String> {
    let chain = certificates(certificate)?;
    // The parser's own message may quote a line of the key.
    let private = PrivateKeyDer::from_pem_slice(&key.1)
        .map_err(|_| unusable(key, "it holds no private key in PEM"))?;
    let verifier =
        client_ca.map_or_else(|| Ok(WebPkiClientVerifier::no_client_auth()), verifier)?;
    let mut config = ServerConfig::builder_with_provider(provider())
        .with_safe_default_protocol_versions()
        .and_then(|builder| {
            builder.with_client_cert_verifier(verifier).with_single_cert(chain, private)
        })
        .map_err(|cause| format!("cannot use {} with {}: {cause}", certificate.0, key.0))?;
    config.alpn_protocols = vec![b"http/1.1".to_vec()];
    Ok(config)
}

/// A client may show no certificate, as the kubelet's probes do; `/validate` then refuses it.
fn verifier(file: &File) -> Result<Arc<dyn ClientCertVerifier>, String> {
    let mut roots = RootCertStore::empty();
    for certificate in certificates(file)? {
        roots.add(certificate).map_err(|cause| unusable(file, cause))?;
    }
    let builder = WebPkiClientVerifier::builder_with_provider(Arc::new(roots), provider());
    builder.allow_unauthenticated().build().map_err(|cause| unusable(file, cause))
}

#[expect(
    deprecated,
    reason = "ring has no post-quantum key exchange, but builds in a third of aws-lc's time"
)]
fn provider() -> Arc<CryptoProvider> {
    Arc::new(rustls::crypto::ring::default_provider())
}

fn certificates(file: &File) -> Result<Vec<CertificateDer<'static>>, String> {
    let all: Result<Vec<_>, _> = CertificateDer::pem_slice_iter(&file.1).collect();
    all.ok()
        .filter(|all| !all.is_empty())
        .ok_or_else(|| unusable(file, "it holds no certificate in PEM"))
}

fn unusable((name, _): &File, cause: impl Display) -> String {
    format!("cannot use {name}: {cause}")
}
