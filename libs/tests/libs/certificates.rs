//! PEM and X.509. Only the outline of a key is read, so these are made of small numbers.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;

use crate::field_checks::check_texts;

const RSA: &[u8] = b"\x06\x09\x2a\x86\x48\x86\xf7\x0d\x01\x01\x01";
const ELLIPTIC: &[u8] = b"\x06\x07\x2a\x86\x48\xce\x3d\x02\x01";
const P256: &[u8] = b"\x06\x08\x2a\x86\x48\xce\x3d\x03\x01\x07";
const ONE: &[u8] = b"\x02\x01\x01";
const EMPTY: &[u8] = b"\x30\x00";

fn field(tag: u8, parts: &[&[u8]]) -> Vec<u8> {
    let content = parts.concat();
    [&[tag, content.len() as u8][..], &content].concat()
}

fn sequence(parts: &[&[u8]]) -> Vec<u8> {
    field(0x30, parts)
}

fn bits(content: &[u8]) -> Vec<u8> {
    field(3, &[&[0], content])
}

fn pem(label: &str, der: &[u8]) -> String {
    format!("-----BEGIN {label}-----\n{}\n-----END {label}-----\n", BASE64_STANDARD.encode(der))
}

fn rsa_public() -> Vec<u8> {
    sequence(&[&sequence(&[RSA]), &bits(&sequence(&[&[2, 1, 33], ONE]))])
}

fn rsa_private(modulus: u8) -> Vec<u8> {
    sequence(&[ONE, &[2, 1, modulus], ONE, ONE, ONE, ONE])
}

fn certificate(public: &[u8]) -> String {
    let signed = sequence(&[ONE, EMPTY, EMPTY, EMPTY, EMPTY, public]);
    pem("CERTIFICATE", &sequence(&[&signed, EMPTY, &bits(&[])]))
}

#[test]
fn blocks() {
    let source =
        "pem.decode(text).map(b, '%s %s %s'.format([b.type, b.headers, b.bytes])).join('; ')";
    check_texts(
        source,
        &[
            (
                "x\n-----BEGIN A B-----\r\nk: v\n\naG \nk=\n-----END A B----- \ny",
                r#"A B {"k":"v"} hi"#,
            ),
            ("-----BEGIN A-----\n-----BEGIN B-----\n-----END B-----", "B {} "),
            ("-----BEGIN A-----\nk: v\n-----END A-----", ""),
            (" -----BEGIN A-----\n-----END A-----", ""),
            ("-----BEGIN A-----\n-----END B-----", ""),
            ("-----BEGIN A-----\naGk\n-----END A-----", ""),
        ],
    );
}

#[test]
fn key_pairs() {
    let rsa = certificate(&rsa_public());
    let elliptic = certificate(&sequence(&[&sequence(&[ELLIPTIC, P256]), &bits(&[4, 1])]));
    let pkcs1 = |modulus| pem("RSA PRIVATE KEY", &rsa_private(modulus));
    let pkcs8 = sequence(&[ONE, &sequence(&[RSA]), &field(4, &[&rsa_private(33)])]);
    let sec1 = |x| {
        let (curve, point) = (field(0xa0, &[P256]), field(0xa1, &[&bits(&[4, x])]));
        pem("EC PARAMETERS", P256)
            + &pem("EC PRIVATE KEY", &sequence(&[ONE, &[4, 0], &curve, &point]))
    };
    let mismatch = "tls: private key does not match public key";
    for (certificate, key, expected) in [
        (&rsa, pkcs1(33), ""),
        (&rsa, pem("PRIVATE KEY", &pkcs8), ""),
        (&elliptic, sec1(1), ""),
        (&rsa, pkcs1(35), mismatch),
        (&elliptic, sec1(2), mismatch),
        (&rsa, sec1(1), "tls: private key type does not match public key type"),
        (&rsa, pem("PRIVATE KEY", ONE), "tls: failed to parse private key"),
        (&rsa, String::new(), "tls: failed to find any PEM data in key input"),
        (
            &rsa,
            rsa.clone(),
            "tls: found a certificate rather than a key in the PEM for the private key",
        ),
        (&pem("CERTIFICATE", ONE), pkcs1(33), "x509: malformed certificate"),
        (
            &sec1(1),
            rsa.clone(),
            "tls: failed to find \"CERTIFICATE\" PEM block in certificate input after skipping PEM \
             blocks of the following types: [EC PARAMETERS EC PRIVATE KEY]",
        ),
    ] {
        let source = format!("x509.validateKeyPair(text, {key:?}).orValue('')");
        check_texts(&source, &[(certificate, expected)]);
    }
}

#[test]
fn requests() {
    let request =
        sequence(&[&sequence(&[ONE, EMPTY, &rsa_public(), &[0xa0, 0]]), EMPTY, &bits(&[])]);
    let block = |der: &[u8]| pem("CERTIFICATE REQUEST", der);
    check_texts(
        "x509.validateRequest(text).orValue('')",
        &[
            (&block(&request), ""),
            (&(pem("A", ONE) + &block(&request)), "PEM block type must be CERTIFICATE REQUEST"),
            (&block(&[]), "asn1: syntax error: sequence truncated"),
            (&block(&request[..9]), "asn1: syntax error: data truncated"),
            (&block(&[&request, ONE].concat()), "asn1: syntax error: trailing data"),
            (&block(ONE), "asn1: structure error: tags don't match"),
        ],
    );
}
