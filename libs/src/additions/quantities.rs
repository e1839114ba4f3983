//! Sums of quantities, and their text.

use std::fmt::Write;

use kcel_checker::{Bounds, Estimate};
use kcel_runtime::{Availability, Call, Charge, Cost, Library, Outcome, Overload};
use kcel_value::{Release, Type, Value};

use crate::cost;
use crate::kubernetes::quantity::{QUANTITY_TYPE, quantity_of, store};
use crate::quantity::{Digits, Quantity};

/// The steps of aligning and adding two numbers of thousands of digits.
const WIDE_ADDITION: u64 = 4096;

fn sum<'a>(call: &mut Call<'_, 'a>) -> Outcome<'a> {
    let mut total = Quantity::from(0);
    for &item in call.items(0)? {
        total = total
            .plus(&quantity_of(call, item)?, Release::DEFAULT)
            .map_err(|error| call.fail(error))?;
        if matches!(total.digits, Digits::Wide(_)) {
            call.work(WIDE_ADDITION)?;
        }
    }
    store(call, Ok(total), false)
}

pub(super) fn library() -> Library {
    let per_item = Cost::new(Charge::of_arguments(|args| 1 + cost::size(args, 0)), |operands| {
        Estimate::new(Bounds::ONE + operands[0].size())
    });
    Library::new("More of quantities", Availability::Addition).doc("Sums and text.").with([
        Overload::global(
            "quantity.sum",
            "quantity_sum",
            [Type::list(QUANTITY_TYPE)],
            QUANTITY_TYPE,
        )
        .run(sum)
        .cost(per_item)
        .doc("The sum, or zero. It has the notation of the first item that is not zero.")
        .example("quantity.sum([quantity('1Gi'), quantity('512Mi')])", "quantity('1.5Gi')"),
        Overload::member("asString", "quantity_as_string", [QUANTITY_TYPE], Type::String)
            .run(|call| {
                let quantity = quantity_of(call.cx, call.args[0])?;
                let mut text = call.arena().string_builder(16);
                // Writing to memory cannot fail.
                _ = write!(text, "{quantity}");
                call.reserve(text.len())?;
                Ok(Value::string(text.into_bump_str()))
            })
            .doc("The canonical text, as Kubernetes stores it.")
            .example("quantity('1.5Gi').asString()", "'1536Mi'"),
    ])
}
