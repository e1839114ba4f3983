//! JSON inside a string or bytes.

use std::borrow::Cow;

use kcel_checker::{Bounds, Estimate};
use kcel_runtime::{Availability, Call, Charge, Cost, Library, Outcome, Overload};
use kcel_value::work::MAX_WORK;
use kcel_value::{Json, Type};

use super::reading::{fault, of_strings_or_bytes, price, text};
use crate::cost::{self, ResultSize};
use crate::go::json;

fn validation(
    function: &str,
    check: fn(&[u8]) -> Result<(), String>,
    doc: &'static str,
    [expression, result]: [&'static str; 2],
) -> [Overload; 2] {
    of_strings_or_bytes(function, 1, &Type::optional(Type::String), |overload| {
        let overload = overload.run(move |call| {
            let verdict = check(text(call, 0)?);
            fault(call, verdict.err())
        });
        overload.cost(price(1)).doc(doc).example(expression, result)
    })
}

fn decode<'a>(call: &mut Call<'_, 'a>) -> Outcome<'a> {
    let bytes = text(call, 0)?;
    json::check(bytes).map_err(|error| call.fail(error))?;
    // Each value takes at least two bytes of the text.
    call.reserve_values(bytes.len() / 2)?;
    let text = match String::from_utf8_lossy(bytes) {
        Cow::Borrowed(text) => text,
        Cow::Owned(mended) => call.arena().str(&mended),
    };
    kcel_document::json::parse(text, call.arena()).map_err(|error| call.fail(error))
}

fn encode<'a>(call: &mut Call<'_, 'a>) -> Outcome<'a> {
    match serde_json::to_string(&Json::new(call.arg(0))) {
        Ok(text) => call.new_string(&text),
        Err(error) => {
            // It may have written much before it failed, and a failure's price is one.
            call.work(MAX_WORK / 4)?;
            Err(call.fail(error))
        }
    }
}

/// Four readings of the result, of which a schema tells nothing.
fn encoding_price() -> Cost {
    let charge = Charge::of_result(|_, text| 1 + cost::characters(4 * text.cost_size()));
    Cost::new(charge, |_| Estimate::new(Bounds::UNKNOWN))
}

pub(super) fn library() -> Library {
    Library::new("JSON", Availability::Addition)
        .doc("JSON text in a string or in bytes, with the errors of Go's `encoding/json`.")
        .with(validation(
            "json.validate",
            json::check,
            "Why the text is not JSON; none if it is.",
            ["json.validate('[1,').value()", "'unexpected end of JSON input'"],
        ))
        .with(validation(
            "json.validateObject",
            json::check_object,
            "The same, but it must be an object or `null`, and its numbers must fit a double.",
            ["json.validateObject('[]').hasValue()", "true"],
        ))
        .with(of_strings_or_bytes("json.decode", 1, &Type::Dyn, |overload| {
            overload
                .run(decode)
                .cost(price(4).result_size(|text| Bounds::up_to(cost::size_bounds(text, 0).max)))
                .doc("The value. A number is an int if it is written as one and fits.")
                .example(r#"json.decode('{"a": [1, 2]}').a[1]"#, "2")
        }))
        .with([Overload::global("json.encode", "json_encode", [Type::Dyn], Type::String)
            .run(encode)
            .cost(encoding_price())
            .doc("The value as compact JSON, with sorted keys. It fails on bytes, times and NaN.")
            .example("json.encode({'b': [1], 'a': []})", r#"'{"a":[],"b":[1]}'"#)])
}
