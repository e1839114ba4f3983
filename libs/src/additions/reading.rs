//! What the functions that read a whole text have in common.

use kcel_checker::{Bounds, Estimate, Operand};
use kcel_runtime::{Call, Charge, Cost, Failed, Outcome, Overload};
use kcel_value::Type;

use crate::cost::{self, PER_CHARACTER};

/// One, and `passes` readings of all the arguments. It holds for `dyn` arguments too.
pub(super) fn price(passes: u64) -> Cost {
    let charge = Charge::of_arguments(move |args| {
        1 + cost::characters(passes * args.iter().map(|arg| arg.cost_size()).sum::<u64>())
    });
    let cost = Cost::new(charge, move |operands| {
        let size = operands.iter().map(Operand::size).fold(Bounds::ZERO, |sum, size| sum + size);
        Estimate::new(Bounds::ONE + size.scale(passes as f64 * PER_CHARACTER))
    });
    cost.by_name()
}

/// A function whose `count` arguments are all strings, and the same for bytes.
pub(super) fn of_strings_or_bytes(
    function: &str,
    count: usize,
    result: &Type,
    define: impl Fn(Overload) -> Overload,
) -> [Overload; 2] {
    [Type::String, Type::Bytes].map(|param| {
        let id = format!("{}_{param}", function.replace('.', "_"));
        define(Overload::global(function, &id, vec![param; count], result.clone()))
    })
}

/// An argument that is a string or bytes.
pub(super) fn text<'a>(call: &mut Call<'_, 'a>, index: usize) -> Result<&'a [u8], Failed> {
    call.arg(index).as_str().map_or_else(|| call.bytes(index), |text| Ok(text.as_bytes()))
}

/// The result of a `validate` function: the error's text, or none.
pub(super) fn fault<'a>(call: &mut Call<'_, 'a>, error: Option<impl ToString>) -> Outcome<'a> {
    let message = error.map(|error| call.new_string(&error.to_string())).transpose()?;
    Ok(call.arena().optional(message))
}
