//! The outline of certificates, requests and keys, with the errors of Go's `crypto/tls` and
//! `crypto/x509`. Names, extensions and signatures are not looked into.

mod fields;
mod keys;

use der::Tag;

use crate::go::pem::{self, Block};
use fields::Fields;
use keys::Key;

/// The first byte of one.
const SEQUENCE: u8 = 0x30;

/// `tls.X509KeyPair`, for its verdict.
pub fn check_key_pair(certificate: &[u8], key: &[u8]) -> Result<(), String> {
    let certificate = first_block(certificate, |label| label == "CERTIFICATE")
        .map_err(|skipped| format!("tls: {}", no_certificate(&skipped)))?;
    let key = first_block(key, |label| label == "PRIVATE KEY" || label.ends_with(" PRIVATE KEY"))
        .map_err(|skipped| format!("tls: {}", no_key(&skipped)))?;
    let public = certificate_key(&certificate.bytes).map_err(|fault| format!("x509: {fault}"))?;
    let private = Key::private(&key.bytes).ok_or("tls: failed to parse private key")?;
    public.check_pair(&private).map_err(|fault| format!("tls: {fault}"))
}

/// client-go's `rootCertPool`, for its verdict: one sound certificate is enough.
pub fn check_authorities(text: &[u8]) -> Result<(), String> {
    let certificates =
        pem::blocks(text).filter(|block| block.label == "CERTIFICATE" && block.headers.is_empty());
    let faults: Vec<_> = certificates.map(|block| certificate_key(&block.bytes).err()).collect();
    match faults.first() {
        _ if faults.contains(&None) => Ok(()),
        Some(Some(fault)) => Err(format!("failed to parse certificate: x509: {fault}")),
        _ if pem::blocks(text).next().is_some() && text.trim_ascii_end().ends_with(b"-----") => {
            Err("no valid certificate authority data seen".into())
        }
        _ => Err("unable to parse bytes as PEM block".into()),
    }
}

/// The error has the labels of all the blocks.
fn first_block(text: &[u8], is_wanted: fn(&str) -> bool) -> Result<Block<'_>, Vec<String>> {
    let wanted = pem::blocks(text).find(|block| is_wanted(&block.label));
    wanted.ok_or_else(|| pem::blocks(text).map(|block| block.label.into_owned()).collect())
}

fn no_certificate(labels: &[String]) -> String {
    match labels {
        [] => "failed to find any PEM data in certificate input".into(),
        [only] if only.ends_with("PRIVATE KEY") => {
            "failed to find certificate PEM data in certificate input, but did find a private key; \
             PEM inputs may have been switched"
                .into()
        }
        _ => not_among("\"CERTIFICATE\" PEM block in certificate", labels),
    }
}

fn no_key(labels: &[String]) -> String {
    match labels {
        [] => "failed to find any PEM data in key input".into(),
        [only] if only == "CERTIFICATE" => {
            "found a certificate rather than a key in the PEM for the private key".into()
        }
        _ => not_among("PEM block with type ending in \"PRIVATE KEY\" in key", labels),
    }
}

fn not_among(wanted: &str, labels: &[String]) -> String {
    let labels = labels.join(" ");
    format!(
        "failed to find {wanted} input after skipping PEM blocks of the following types: [{labels}]"
    )
}

fn certificate_key(der: &[u8]) -> Result<Key<'_>, &'static str> {
    let mut input = Fields(der);
    let mut certificate = input.sequence().ok_or("malformed certificate")?;
    let mut signed = certificate.sequence().ok_or("malformed tbs certificate")?;
    signed.tagged(0);
    if let [0x80..=0xff, ..] = signed.take(Tag::Integer).ok_or("malformed serial number")? {
        return Err("negative serial number");
    }
    let algorithm = signed.sequence().ok_or("malformed signature algorithm identifier")?;
    if certificate.sequence().ok_or("malformed algorithm identifier")?.0 != algorithm.0 {
        return Err("inner and outer signature algorithm identifiers don't match");
    }
    // `parseCertificate` calls the subject an issuer too.
    for fault in ["malformed issuer", "malformed validity", "malformed issuer"] {
        signed.sequence().ok_or(fault)?;
    }
    let key = Key::public(signed.sequence().ok_or("malformed spki")?)?;
    certificate.bits().ok_or("malformed signature")?;
    if input.0.is_empty() { Ok(key) } else { Err("trailing data") }
}

/// Kubernetes' `ParseCSR`, for its verdict.
pub fn check_request(text: &[u8]) -> Result<(), String> {
    let block = pem::blocks(text).next().filter(|block| block.label == "CERTIFICATE REQUEST");
    let der = block.ok_or("PEM block type must be CERTIFICATE REQUEST")?.bytes;
    let mut input = Fields(&der);
    let request = input.sequence();
    if request.is_none() && der.first().is_none_or(|&tag| tag == SEQUENCE) {
        let part = if der.is_empty() { "sequence" } else { "data" };
        return Err(format!("asn1: syntax error: {part} truncated"));
    }
    // Go goes on to print the field that it was decoding.
    let key = request.and_then(request_key).ok_or("asn1: structure error: tags don't match")?;
    if !input.0.is_empty() {
        return Err("asn1: syntax error: trailing data".into());
    }
    match Key::public(key).map_err(|fault| format!("x509: {fault}"))? {
        Key::Unknown => Err("x509: cannot verify signature: algorithm unimplemented".into()),
        _ => Ok(()),
    }
}

fn request_key(mut request: Fields<'_>) -> Option<Fields<'_>> {
    let mut signed = request.sequence()?;
    let (_version, _subject) = (signed.take(Tag::Integer)?, signed.sequence()?);
    let (key, _attributes) = (signed.sequence()?, signed.tagged(0)?);
    let (_algorithm, _signature) = (request.sequence()?, request.bits()?);
    Some(key)
}
