//! `+`, `-`, `*`, `/` and `%`.

use kcel_checker::{Bounds, Estimate, Operand};
use kcel_parser::operators::{ADD, DIVIDE, MODULO, MULTIPLY, NEGATE, SUBTRACT};
use kcel_runtime::{
    Body, Call, Charge, Cost, Failed, Outcome, Overload, PlannedCall, Specialised, body,
};
use kcel_value::Type::{Bytes, Double, Duration, Int, String, Timestamp, Uint};
use kcel_value::{Kind, List, ListKind, Type, Value, View};

use super::{T, id_of, time, unsupported};
use crate::cost::{self, PER_CHARACTER, ResultSize};

pub(crate) const INT_OVERFLOW: &str = "integer overflow";
pub(crate) const UINT_OVERFLOW: &str = "unsigned integer overflow";

pub(super) fn overloads() -> Vec<Overload> {
    let mut overloads = Vec::from(additions());
    overloads.extend(subtractions());
    let multiply = Operator { symbol: MULTIPLY, name: "multiply", body: body(multiply) };
    overloads.extend([Double, Int, Uint].map(|number| {
        multiply.on(number).doc("The product. Overflow is an error.").example("6 * 7", "42")
    }));
    let divide = Operator { symbol: DIVIDE, name: "divide", body: body(divide) };
    overloads.extend([Double, Int, Uint].map(|number| {
        divide.on(number).doc("The quotient. Integers round towards zero.").example("-7 / 2", "-3")
    }));
    let modulo = Operator { symbol: MODULO, name: "modulo", body: body(modulo) };
    overloads.extend([Int, Uint].map(|number| {
        modulo
            .on(number)
            .doc("The remainder, with the sign of the left side.")
            .example("-7 % 2", "-1")
    }));
    overloads.extend([Double, Int].map(|number| {
        Overload::global(NEGATE, &["negate", id_of(&number)].join("_"), [number.clone()], number)
            .doc("The number with the other sign.")
            .example("-(1 + 2)", "-3")
            .unguarded()
            .run(negate)
    }));
    overloads
}

/// A binary operator, all of whose overloads share one body.
struct Operator {
    symbol: &'static str,
    name: &'static str,
    body: Body,
}

impl Operator {
    fn on(&self, operand: Type) -> Overload {
        self.overload(&[self.name, id_of(&operand)], [operand.clone(), operand.clone()], operand)
    }

    fn on_times(&self, operands: [Type; 2], result: Type) -> Overload {
        self.overload(&[self.name, id_of(&operands[0]), id_of(&operands[1])], operands, result)
    }

    fn overload(&self, id: &[&str], operands: [Type; 2], result: Type) -> Overload {
        Overload::global(self.symbol, &id.join("_"), operands, result)
            .unguarded()
            .body(self.body.clone())
    }
}

fn additions() -> [Overload; 9] {
    let plus = Operator { symbol: ADD, name: "add", body: body(add) };
    let number =
        |number| plus.on(number).doc("The sum. Overflow is an error.").example("1 + 2", "3");
    let time = |operands, result| {
        plus.on_times(operands, result)
            .doc("A longer duration, or a later time.")
            .example("timestamp(0) + duration('1m')", "timestamp(60)")
    };
    let text = |text| {
        let charge = Charge::of_arguments(|args| {
            cost::characters(cost::size(args, 0) + cost::size(args, 1))
        });
        let cost = Cost::new(charge, |operands| {
            Estimate::sized(
                cost::scaled(operands, joined_size(operands), PER_CHARACTER),
                joined_size(operands),
            )
        });
        plus.on(text).doc("One after the other.").example("'kube' + 'let'", "'kubelet'").cost(cost)
    };
    [
        text(Bytes),
        number(Double),
        time([Duration, Duration], Duration),
        time([Duration, Timestamp], Timestamp),
        time([Timestamp, Duration], Timestamp),
        number(Int),
        plus.on(Type::list(T))
            .doc("The items of both. A schema's set or map list on the left merges them.")
            .example("[1] + [2, 3]", "[1, 2, 3]")
            .cost(Cost::default().result_size(joined_size)),
        text(String),
        number(Uint),
    ]
    .map(|overload| overload.specialise(|call| on_ints(call, i64::checked_add)))
}

/// Overflow is left for the body to word.
fn on_ints(
    call: PlannedCall<'_>,
    operate: impl Fn(i64, i64) -> Option<i64> + Send + Sync + 'static,
) -> Specialised {
    call.binary(move |left, right| operate(left.as_int()?, right.as_int()?).map(Value::int))
}

fn joined_size(operands: &[Operand<'_>]) -> Bounds {
    cost::size_bounds(operands, 0) + cost::size_bounds(operands, 1)
}

fn subtractions() -> [Overload; 6] {
    let minus = Operator { symbol: SUBTRACT, name: "subtract", body: body(subtract) };
    let number = |number| {
        minus.on(number).doc("The difference. Overflow is an error.").example("1 - 2", "-1")
    };
    let time = |operands, result| {
        minus
            .on_times(operands, result)
            .doc("A shorter duration, an earlier time, or the time between two.")
            .example("timestamp(90) - timestamp(0)", "duration('1m30s')")
    };
    [
        number(Double),
        time([Duration, Duration], Duration),
        number(Int),
        time([Timestamp, Duration], Timestamp),
        time([Timestamp, Timestamp], Duration),
        number(Uint),
    ]
    .map(|overload| overload.specialise(|call| on_ints(call, i64::checked_sub)))
}

/// `call.arg(0) + call.arg(1)`, for values of any types.
pub(crate) fn add<'a>(call: &mut Call<'_, 'a>) -> Outcome<'a> {
    let sum = match (call.arg(0).view(), call.arg(1).view()) {
        (View::Int(a), View::Int(b)) => int(a.checked_add(b)),
        (View::Uint(a), View::Uint(b)) => uint(a.checked_add(b)),
        (View::Double(a), View::Double(b)) => Ok(Value::double(a + b)),
        (View::Duration(a), View::Duration(b)) => duration(a.checked_add(b)),
        (View::Timestamp(at), View::Duration(by)) | (View::Duration(by), View::Timestamp(at)) => {
            time::shift(at, by)
        }
        (View::String(a), View::String(b)) => return join_strings(call, a, b),
        (View::Bytes(a), View::Bytes(b)) => return join_bytes(call, a, b),
        (View::List(a), View::List(b)) => return join_lists(call, a, b),
        (View::Bytes(_) | View::List(_), _) => return Err(call.no_such_overload()),
        _ => return Err(mismatch(call, ADD)),
    };
    sum.map_err(|problem| call.fail_with(problem))
}

fn join_strings<'a>(call: &mut Call<'_, 'a>, left: &str, right: &str) -> Outcome<'a> {
    call.reserve(left.len() + right.len())?;
    let mut joined = call.arena().string_builder(left.len() + right.len());
    joined.push_str(left);
    joined.push_str(right);
    Ok(Value::string(joined.into_bump_str()))
}

fn join_bytes<'a>(call: &mut Call<'_, 'a>, left: &[u8], right: &[u8]) -> Outcome<'a> {
    call.reserve(left.len() + right.len())?;
    let mut joined = call.arena().vec(left.len() + right.len());
    joined.extend_from_slices_copy(&[left, right]);
    Ok(Value::bytes(joined.into_bump_slice()))
}

fn join_lists<'a>(call: &mut Call<'_, 'a>, left: List<'a>, right: List<'a>) -> Outcome<'a> {
    if right.items.is_empty() {
        return Ok(call.arg(0));
    }
    call.reserve_values(left.items.len() + right.items.len())?;
    if left.kind != ListKind::Plain {
        // Merging also builds an index of the items.
        call.reserve_values(3 * (left.items.len() + right.items.len()))?;
    }
    let arena = call.arena();
    call.metered(|meter| left.concat(right, arena, meter))
}

fn subtract<'a>(call: &mut Call<'_, 'a>) -> Outcome<'a> {
    let difference = match (call.arg(0).view(), call.arg(1).view()) {
        (View::Int(a), View::Int(b)) => int(a.checked_sub(b)),
        (View::Uint(a), View::Uint(b)) => uint(a.checked_sub(b)),
        (View::Double(a), View::Double(b)) => Ok(Value::double(a - b)),
        (View::Duration(a), View::Duration(b)) => duration(a.checked_sub(b)),
        (View::Timestamp(at), View::Duration(by)) => {
            by.checked_neg().ok_or(INT_OVERFLOW).and_then(|back| time::shift(at, back))
        }
        (View::Timestamp(end), View::Timestamp(start)) => duration(time::between(start, end)),
        _ => return Err(mismatch(call, SUBTRACT)),
    };
    difference.map_err(|problem| call.fail_with(problem))
}

fn multiply<'a>(call: &mut Call<'_, 'a>) -> Outcome<'a> {
    let product = match (call.arg(0).view(), call.arg(1).view()) {
        (View::Int(a), View::Int(b)) => int(a.checked_mul(b)),
        (View::Uint(a), View::Uint(b)) => uint(a.checked_mul(b)),
        (View::Double(a), View::Double(b)) => Ok(Value::double(a * b)),
        _ => return Err(mismatch(call, MULTIPLY)),
    };
    product.map_err(|problem| call.fail_with(problem))
}

fn divide<'a>(call: &mut Call<'_, 'a>) -> Outcome<'a> {
    let quotient = match (call.arg(0).view(), call.arg(1).view()) {
        (View::Int(_), View::Int(0)) | (View::Uint(_), View::Uint(0)) => Err("division by zero"),
        (View::Int(a), View::Int(b)) => int(a.checked_div(b)),
        (View::Uint(a), View::Uint(b)) => uint(a.checked_div(b)),
        (View::Double(a), View::Double(b)) => Ok(Value::double(a / b)),
        _ => return Err(mismatch(call, DIVIDE)),
    };
    quotient.map_err(|problem| call.fail_with(problem))
}

fn modulo<'a>(call: &mut Call<'_, 'a>) -> Outcome<'a> {
    let remainder = match (call.arg(0).view(), call.arg(1).view()) {
        (View::Int(_), View::Int(0)) | (View::Uint(_), View::Uint(0)) => Err("modulus by zero"),
        (View::Int(a), View::Int(b)) => int(a.checked_rem(b)),
        (View::Uint(a), View::Uint(b)) => uint(a.checked_rem(b)),
        (View::Double(_), _) => return Err(unsupported(call, MODULO)),
        _ => return Err(mismatch(call, MODULO)),
    };
    remainder.map_err(|problem| call.fail_with(problem))
}

fn negate<'a>(call: &mut Call<'_, 'a>) -> Outcome<'a> {
    let negation = match call.arg(0).view() {
        View::Int(number) => int(number.checked_neg()),
        View::Double(number) => Ok(Value::double(-number)),
        // No overload says so, but a `dyn` duration gets here.
        View::Duration(nanoseconds) => duration(nanoseconds.checked_neg()),
        View::Bool(_) => return Err(call.no_such_overload()),
        _ => return Err(unsupported(call, NEGATE)),
    };
    negation.map_err(|problem| call.fail_with(problem))
}

/// A number has the operator and refuses its right side; other values lack the operator.
#[cold]
fn mismatch(call: &mut Call<'_, '_>, operator: &str) -> Failed {
    match call.arg(0).kind() {
        Kind::Int | Kind::Uint | Kind::Double => call.no_such_overload(),
        _ => unsupported(call, operator),
    }
}

type Checked = Result<Value<'static>, &'static str>;

fn int(number: Option<i64>) -> Checked {
    number.map(Value::int).ok_or(INT_OVERFLOW)
}

fn uint(number: Option<u64>) -> Checked {
    number.map(Value::uint).ok_or(UINT_OVERFLOW)
}

fn duration(nanoseconds: Option<i64>) -> Checked {
    nanoseconds.map(Value::duration).ok_or(INT_OVERFLOW)
}
