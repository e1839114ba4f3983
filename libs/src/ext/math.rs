//! Rounding, signs, bits and extremes.

use std::cmp::Ordering;

use kcel_checker::{Bounds, Estimate};
use kcel_parser::Syntax;
use kcel_parser::operators::{MATH_MAX, MATH_MIN};
use kcel_runtime::{Availability, Call, Charge, Cost, Library, Outcome, Overload, body};
use kcel_value::Type::{Bool, Double, Dyn, Int, Uint};
use kcel_value::{Kind, Type, Value, View};

use crate::cost;
use crate::standard::order;

const NUMBERS: [Type; 3] = [Double, Int, Uint];

pub(crate) fn library() -> Library {
    Library::new("Math", Availability::Addition)
        .doc("`math.greatest` and `math.least` take numbers of any types, or one list of them.")
        .syntax(Syntax::MATH)
        .with(extremes(MATH_MAX, Ordering::Greater).map(|overload| {
            overload.doc("What `math.greatest` calls.").example("math.greatest(1, 2.5, 2u)", "2.5")
        }))
        .with(extremes(MATH_MIN, Ordering::Less).map(|overload| {
            overload.doc("What `math.least` calls.").example("math.least([3, 1, 2])", "1")
        }))
        .with(on_doubles())
        .with(on_numbers())
        .with(on_bits())
}

/// `math.NAME(params)`, with cel-go's kind of id.
fn function<const N: usize>(name: &str, params: [Type; N], result: Type) -> Overload {
    let id = params.iter().fold(format!("math_{name}"), |id, param| match param {
        Type::List(item) => format!("{id}_list_{item}"),
        _ => format!("{id}_{param}"),
    });
    Overload::global(&format!("math.{name}"), &id, params, result)
}

fn extremes(operator: &'static str, better: Ordering) -> impl Iterator<Item = Overload> {
    let name = operator.trim_start_matches("math.");
    let run = body(move |call| extreme(call, operator, better));
    let scan = Charge::of_arguments(|args| args.first().map_or(1, |list| list.cost_size()));
    let scan = Cost::new(scan, |operands| {
        Estimate::new(cost::size_bounds(operands, 0).union(Bounds::ONE))
    });
    NUMBERS
        .into_iter()
        .flat_map(move |number| {
            let pairs = NUMBERS.map(|other| {
                let result = if other == number { number.clone() } else { Dyn };
                function(name, [number.clone(), other], result)
            });
            let of_list = function(name, [Type::list(number.clone())], number.clone());
            let single = function(name, [number.clone()], number);
            pairs.into_iter().chain([single, of_list.cost(scan.clone().by_name())])
        })
        .map(move |overload| overload.body(run.clone()))
}

/// The first number that no other is `better` than.
fn extreme<'a>(call: &mut Call<'_, 'a>, operator: &str, better: Ordering) -> Outcome<'a> {
    let numbers = call.arg(0).as_items().unwrap_or(call.args);
    let Some((&(mut best), rest)) = numbers.split_first() else {
        return Err(call.fail(format_args!("{operator}(list) argument must not be empty")));
    };
    for &number in rest {
        match order(number, best) {
            Ok(order) if order == better => best = number,
            Ok(_) => {}
            Err(problem) => return Err(call.fail(format_args!("{problem}: {operator}"))),
        }
    }
    Ok(best)
}

fn on_doubles() -> [Overload; 7] {
    let rounding = |name, round: fn(f64) -> f64| {
        function(name, [Double], Double).run(move |call| Ok(Value::double(round(call.double(0)?))))
    };
    let test = |name, holds: fn(f64) -> bool| {
        function(name, [Double], Bool).run(move |call| Ok(Value::bool(holds(call.double(0)?))))
    };
    [
        rounding("ceil", f64::ceil).doc("Rounds up.").example("math.ceil(1.2)", "2.0"),
        rounding("floor", f64::floor).doc("Rounds down.").example("math.floor(-1.2)", "-2.0"),
        rounding("round", f64::round)
            .doc("Rounds to the nearest whole number, and a half away from zero.")
            .example("math.round(2.5)", "3.0"),
        rounding("trunc", f64::trunc)
            .doc("Rounds towards zero.")
            .example("math.trunc(-1.8)", "-1.0"),
        test("isInf", f64::is_infinite)
            .doc("Whether it is an infinity.")
            .example("math.isInf(1.0 / 0.0)", "true"),
        test("isNaN", f64::is_nan)
            .doc("Whether it is NaN.")
            .example("math.isNaN(0.0 / 0.0)", "true"),
        test("isFinite", f64::is_finite)
            .doc("Whether it is neither an infinity nor NaN.")
            .example("math.isFinite(1.5)", "true"),
    ]
}

fn on_numbers() -> impl Iterator<Item = Overload> {
    let abs = NUMBERS.map(|number| {
        function("abs", [number.clone()], number)
            .doc("The number without its sign.")
            .example("math.abs(-3)", "3")
            .run(abs)
    });
    let sign = NUMBERS.map(|number| {
        function("sign", [number.clone()], number)
            .doc("-1, 0 or 1, in the number's type.")
            .example("math.sign(-2.5)", "-1.0")
            .run(|call| Ok(sign(call.arg(0))))
    });
    let sqrt = NUMBERS.map(|number| {
        function("sqrt", [number], Double)
            .doc("The square root, which for a negative number is NaN.")
            .example("math.sqrt(81)", "9.0")
            .run(sqrt)
    });
    [abs, sign, sqrt].into_iter().flatten()
}

fn abs<'a>(call: &mut Call<'_, 'a>) -> Outcome<'a> {
    match call.arg(0).view() {
        View::Double(number) => Ok(Value::double(number.abs())),
        View::Int(number) => {
            number.checked_abs().map(Value::int).ok_or_else(|| call.fail_with("integer overflow"))
        }
        _ => Ok(call.arg(0)),
    }
}

fn sign(value: Value<'_>) -> Value<'_> {
    match value.view() {
        View::Double(0.0) => Value::double(0.0),
        View::Double(number) => Value::double(number.signum()),
        View::Int(number) => Value::int(number.signum()),
        View::Uint(number) => Value::uint(number.min(1)),
        _ => value,
    }
}

fn sqrt<'a>(call: &mut Call<'_, 'a>) -> Outcome<'a> {
    let number = match call.arg(0).view() {
        View::Int(number) => number as f64,
        View::Uint(number) => number as f64,
        _ => call.double(0)?,
    };
    Ok(Value::double(number.sqrt()))
}

fn on_bits() -> impl Iterator<Item = Overload> {
    let pairwise =
        |name, combine: fn(u64, u64) -> u64, doc, [example, result]: [&'static str; 2]| {
            [Int, Uint].map(|whole| {
                function(name, [whole.clone(), whole.clone()], whole)
                    .doc(doc)
                    .example(example, result)
                    .run(move |call| {
                        Ok(like(call.arg(0), combine(bits(call.arg(0)), bits(call.arg(1)))))
                    })
            })
        };
    let shift = |name, shift: fn(u64, u32) -> u64, doc, [example, result]: [&'static str; 2]| {
        [Int, Uint].map(|whole| {
            function(name, [whole.clone(), Int], whole).doc(doc).example(example, result).run(
                move |call| match call.int(1)? {
                    places @ ..0 => {
                        Err(call.fail(format_args!("math.{name}() negative offset: {places}")))
                    }
                    places => {
                        Ok(like(call.arg(0), shift(bits(call.arg(0)), places.min(64) as u32)))
                    }
                },
            )
        })
    };
    let not = [Int, Uint].map(|whole| {
        function("bitNot", [whole.clone()], whole)
            .doc("Every bit turned over.")
            .example("math.bitNot(0)", "-1")
            .run(|call| Ok(like(call.arg(0), !bits(call.arg(0)))))
    });
    [
        pairwise("bitAnd", |a, b| a & b, "The bits set in both.", ["math.bitAnd(6, 3)", "2"]),
        pairwise("bitOr", |a, b| a | b, "The bits set in either.", ["math.bitOr(6, 3)", "7"]),
        pairwise("bitXor", |a, b| a ^ b, "The bits set in just one.", ["math.bitXor(6, 3)", "5"]),
        not,
        shift(
            "bitShiftLeft",
            u64::unbounded_shl,
            "The bits moved up.",
            ["math.bitShiftLeft(1, 10)", "1024"],
        ),
        shift(
            "bitShiftRight",
            u64::unbounded_shr,
            "The bits moved down. Zeros come in, also for a negative int.",
            ["math.bitShiftRight(-1, 62)", "3"],
        ),
    ]
    .into_iter()
    .flatten()
}

fn bits(whole: Value<'_>) -> u64 {
    whole.as_uint().or(whole.as_int().map(i64::cast_unsigned)).unwrap_or(0)
}

/// `bits` as an int or a uint, whichever `model` is.
fn like(model: Value<'_>, bits: u64) -> Value<'static> {
    if model.kind() == Kind::Int { Value::int(bits.cast_signed()) } else { Value::uint(bits) }
}
