//! Equality and order.

use std::cmp::Ordering;

use kcel_checker::{Bounds, Estimate, Operand};
use kcel_parser::operators::{EQUALS, GREATER, GREATER_EQUALS, LESS, LESS_EQUALS, NOT_EQUALS};
use kcel_runtime::{
    Charge, Context, Cost, Instruction, Overload, PlannedCall, Shortcut, Specialised, body,
};
use kcel_value::Type::{Bool, Bytes, Double, Duration, Int, String, Timestamp, Uint};
use kcel_value::{Kind, Release, Type, Value, View, compare_numbers};

use super::{T, id_of, unsupported};
use crate::cost::{self, PER_CHARACTER};

pub(super) fn overloads(server: Release) -> impl Iterator<Item = Overload> {
    let estimate_equals = if server < Release::v1(32) { estimate_shorter } else { estimate_equals };
    let equality = [
        Overload::global(EQUALS, "equals", [T, T], Bool)
            .doc("Whether two values are equal. Numbers of different types can be.")
            .example("dyn([1, 2]) == [1.0, 2.0]", "true")
            .cost(Cost::new(read_shorter(), estimate_equals)),
        Overload::global(NOT_EQUALS, "not_equals", [T, T], Bool)
            .doc("Whether two values differ.")
            .example("'a' != 'b'", "true")
            .cost(Cost::new(read_shorter(), estimate_shorter)),
    ];
    equality
        .into_iter()
        .chain(relation(server, LESS, "less", Ordering::is_lt, "Less than.", "1 < 1.5"))
        .chain(relation(
            server,
            LESS_EQUALS,
            "less_equals",
            Ordering::is_le,
            "At most.",
            "'a' <= 'b'",
        ))
        .chain(relation(server, GREATER, "greater", Ordering::is_gt, "Greater than.", "2u > -1"))
        .chain(relation(
            server,
            GREATER_EQUALS,
            "greater_equals",
            Ordering::is_ge,
            "At least.",
            "2 >= 2",
        ))
}

fn relation(
    server: Release,
    operator: &'static str,
    name: &'static str,
    holds: impl Fn(Ordering) -> bool + Copy + Send + Sync + 'static,
    doc: &'static str,
    true_example: &'static str,
) -> impl Iterator<Item = Overload> {
    const OPERANDS: [[Type; 2]; 14] = [
        [Bool, Bool],
        [Int, Int],
        [Int, Double],
        [Int, Uint],
        [Uint, Uint],
        [Uint, Double],
        [Uint, Int],
        [Double, Double],
        [Double, Int],
        [Double, Uint],
        [String, String],
        [Bytes, Bytes],
        [Timestamp, Timestamp],
        [Duration, Duration],
    ];
    // From 1.38 NaN is neither less nor greater than anything, where it was an error.
    let is_unordered = move |value: Value<'_>| {
        server >= Release::v1(38) && value.as_double().is_some_and(f64::is_nan)
    };
    let compare = body(move |call| match order(call.arg(0), call.arg(1)) {
        Ok(order) => Ok(Value::bool(holds(order))),
        Err(_)
            if is_ordered(call.arg(0))
                && (is_unordered(call.arg(0)) || is_unordered(call.arg(1))) =>
        {
            Ok(Value::FALSE)
        }
        Err(problem) if is_ordered(call.arg(0)) => Err(call.fail_with(problem)),
        Err(_) => Err(unsupported(call, operator)),
    });
    OPERANDS.into_iter().map(move |operands| {
        let id = match &operands {
            [left, right] if left == right => [name, id_of(left)].join("_"),
            [left, right] => [name, id_of(left), id_of(right)].join("_"),
        };
        let cost = match operands[0] {
            String | Bytes => Cost::new(read_shorter(), estimate_shorter),
            _ => Cost::default(),
        };
        Overload::global(operator, &id, operands, Bool)
            .doc(doc)
            .example(true_example, "true")
            .cost(cost)
            .unguarded()
            .specialise(move |call| on_ints(call, operator, holds))
            .body(compare.clone())
    })
}

fn on_ints(
    call: PlannedCall<'_>,
    operator: &str,
    holds: impl Fn(Ordering) -> bool + Send + Sync + 'static,
) -> Specialised {
    let bound = call.literal(1).and_then(Value::as_int).filter(|_| call.has_fixed_cost());
    match bound.and_then(|bound| kcel_runtime::Bounds::of_comparison(operator, bound)) {
        Some(bounds) => {
            call.instruction(|_| Some(Instruction::Within(bounds))).unary(0, Within(bounds))
        }
        None => call.binary(move |left, right| {
            Some(Value::bool(holds(left.as_int()?.cmp(&right.as_int()?))))
        }),
    }
}

/// An int compared with a constant.
struct Within(kcel_runtime::Bounds);

impl Shortcut for Within {
    #[inline(always)]
    fn apply<'a>(&'a self, _: &mut Context<'a>, value: Value<'a>) -> Option<Value<'a>> {
        value.as_int().map(|number| Value::bool(self.0.hold(number)))
    }
}

/// Whether values of this one's type have an order.
#[inline]
pub(crate) fn is_ordered(value: Value<'_>) -> bool {
    use Kind::{Bool, Bytes, Double, Duration, Int, String, Timestamp, Uint};
    matches!(value.kind(), Bool | Int | Uint | Double | String | Bytes | Duration | Timestamp)
}

/// The order of two values, or the error of cel-go's `Compare`.
#[inline]
pub(crate) fn order(left: Value<'_>, right: Value<'_>) -> Result<Ordering, &'static str> {
    const NAN: &str = "NaN values cannot be ordered";
    const UNRELATED: &str = "no such overload";
    Ok(match (left.view(), right.view()) {
        (View::Int(a), View::Int(b)) | (View::Duration(a), View::Duration(b)) => a.cmp(&b),
        (View::String(a), View::String(b)) => a.cmp(b),
        (View::Bytes(a), View::Bytes(b)) => a.cmp(b),
        (View::Bool(a), View::Bool(b)) => a.cmp(&b),
        (View::Timestamp(a), View::Timestamp(b)) => (a.seconds, a.nanos).cmp(&(b.seconds, b.nanos)),
        (View::Double(a), _) if a.is_nan() => return Err(NAN),
        (View::Int(_) | View::Uint(_) | View::Double(_), View::Double(b)) if b.is_nan() => {
            return Err(NAN);
        }
        _ => compare_numbers(left, right).ok_or(UNRELATED)?,
    })
}

/// A comparison stops at the end of the shorter side.
fn read_shorter() -> Charge {
    Charge::of_arguments(|args| cost::characters(cost::size(args, 0).min(cost::size(args, 1))))
}

fn estimate_shorter(operands: &[Operand<'_>]) -> Estimate {
    let shorter = cost::size_bounds(operands, 0).max.min(cost::size_bounds(operands, 1).max);
    Estimate::new(Bounds::new(shorter.min(1), shorter).scale(PER_CHARACTER))
}

/// Kubernetes' `EstimateCallCost` knows the sizes of its own types, from 1.32.
fn estimate_equals(operands: &[Operand<'_>]) -> Estimate {
    const LONGEST_FORMAT: u64 = 64;
    let longest = match operands {
        [left, right] if left.ty() == right.ty() => match left.ty() {
            Type::Opaque("kubernetes.NamedFormat") => Some(LONGEST_FORMAT),
            Type::Opaque("kubernetes.URL") => Some(right.known_size().map_or(1, |size| size.max)),
            Type::Opaque(name) if name.starts_with("kubernetes.") || name.starts_with("net.") => {
                Some(1)
            }
            _ => None,
        },
        _ => None,
    };
    match longest {
        Some(longest) => Estimate::new(Bounds::new(1, longest).scale(PER_CHARACTER)),
        None => estimate_shorter(operands),
    }
}
