//! Base64.

use base64::Engine;
use base64::alphabet::STANDARD;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};
use kcel_checker::Bounds;
use kcel_runtime::{Availability, Call, Library, Outcome, Overload};
use kcel_value::Type::{Bytes, String};
use kcel_value::Value;

use crate::cost::{self, ResultSize};

const BASE64: GeneralPurpose = GeneralPurpose::new(
    &STANDARD,
    GeneralPurposeConfig::new()
        .with_decode_allow_trailing_bits(true)
        .with_decode_padding_mode(DecodePaddingMode::Indifferent),
);

pub(crate) fn library() -> Library {
    Library::new("Encoders", Availability::Addition).doc("Base64, in the standard alphabet.").with([
        Overload::global("base64.encode", "base64_encode_bytes", [Bytes], String)
            .doc("The bytes as padded base64.")
            .example("base64.encode(b'hello')", "'aGVsbG8='")
            .cost(cost::reading(0).result_size(|operands| {
                let size = cost::size_bounds(operands, 0);
                Bounds::new(size.min, size.max.div_ceil(3).saturating_mul(4))
            }))
            .run(encode),
        Overload::global("base64.decode", "base64_decode_string", [String], Bytes)
            .doc("The bytes that the text stands for. Padding is optional, and line breaks are skipped.")
            .example("base64.decode('aGVsbG8')", "b'hello'")
            .cost(
                cost::reading(0)
                    .result_size(|operands| Bounds::up_to(cost::size_bounds(operands, 0).max)),
            )
            .run(decode),
    ])
}

fn encode<'a>(call: &mut Call<'_, 'a>) -> Outcome<'a> {
    let bytes = call.bytes(0)?;
    let length = bytes.len().div_ceil(3) * 4;
    call.reserve(length)?;
    let text = call.arena().bump().alloc_slice_fill_copy(length, 0);
    // There is room for it, and it is ASCII.
    _ = BASE64.encode_slice(bytes, text);
    Ok(Value::string(str::from_utf8(text).unwrap_or_default()))
}

fn decode<'a>(call: &mut Call<'_, 'a>) -> Outcome<'a> {
    let text = call.string(0)?;
    call.reserve(text.len())?;
    let is_broken = text.contains('\n') || text.contains('\r');
    let text = if is_broken { &text.replace(['\r', '\n'], "") } else { text };
    let bytes =
        call.arena().bump().alloc_slice_fill_copy(base64::decoded_len_estimate(text.len()), 0);
    match BASE64.decode_slice_unchecked(text, bytes) {
        Ok(length) => Ok(Value::bytes(&bytes[..length])),
        Err(problem) => Err(call.fail(format_args!("illegal base64 data: {problem}"))),
    }
}
