//! PEM blocks, and the certificates, keys and requests in them.

use kcel_checker::Bounds;
use kcel_runtime::{Availability, Call, Library, Outcome};
use kcel_value::{Type, Value};

use super::reading::{fault, of_strings_or_bytes, price, text};
use crate::cost::{self, ResultSize};
use crate::go::pem;
use crate::x509;

/// The bytes of a block's first and last lines, with no label.
const SMALLEST_BLOCK: u64 = 30;

fn decode<'a>(call: &mut Call<'_, 'a>) -> Outcome<'a> {
    let (text, arena) = (text(call, 0)?, call.arena());
    let mut blocks = arena.vec(0);
    for pem::Block { label, headers, bytes } in pem::blocks(text) {
        let texts = headers.iter().flatten().map(|half| half.len());
        call.reserve(label.len() + bytes.len() + texts.sum::<usize>())?;
        call.reserve_values(8 + 2 * headers.len())?;
        let headers = headers.iter().map(|[key, value]| (arena.string(key), arena.string(value)));
        blocks.push(arena.map([
            (Value::string("type"), arena.string(&label)),
            (Value::string("headers"), arena.map(headers)),
            (Value::string("bytes"), Value::bytes(arena.slice(&bytes))),
        ]));
    }
    Ok(Value::list(blocks.into_bump_slice()))
}

pub(super) fn library() -> Library {
    let blocks = Type::list(Type::map(Type::String, Type::Dyn));
    let message = Type::optional(Type::String);
    Library::new("Certificates", Availability::Addition)
        .doc("PEM text in a string or in bytes. No signature is verified.")
        .with(of_strings_or_bytes("pem.decode", 1, &blocks, |overload| {
            overload
                .run(decode)
                .cost(price(4).result_size(|text| {
                    Bounds::up_to(cost::size_bounds(text, 0).max / SMALLEST_BLOCK)
                }))
                .doc("The `type`, `headers` and `bytes` of each sound block.")
                .example(
                    r"pem.decode('-----BEGIN A-----\naGk=\n-----END A-----')[0].bytes",
                    "b'hi'",
                )
        }))
        .with(of_strings_or_bytes("x509.validateKeyPair", 2, &message, |overload| {
            overload
                .run(|call| {
                    let verdict = x509::check_key_pair(text(call, 0)?, text(call, 1)?);
                    fault(call, verdict.err())
                })
                .cost(price(2))
                .doc("Why a TLS server could not load this certificate and key, or none.")
                .example(
                    "x509.validateKeyPair('', '').value()",
                    "'tls: failed to find any PEM data in certificate input'",
                )
        }))
        .with(of_strings_or_bytes("x509.validateRequest", 1, &message, |overload| {
            overload
                .run(|call| {
                    let verdict = x509::check_request(text(call, 0)?);
                    fault(call, verdict.err())
                })
                .cost(price(2))
                .doc("Why the first block is no certificate request, or none.")
                .example(
                    "x509.validateRequest('').value()",
                    "'PEM block type must be CERTIFICATE REQUEST'",
                )
        }))
}
