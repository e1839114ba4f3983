//! `contains`, `startsWith` and `endsWith`.

use std::sync::Arc;

use kcel_checker::Estimate;
use kcel_runtime::{
    Charge, Context, Cost, Instruction, Overload, PlannedCall, Shortcut, Specialised, Text,
    traversal,
};
use kcel_value::Type::{Bool, String};
use kcel_value::{Release, Value, text};

use crate::cost::{self, PER_CHARACTER};

pub(super) fn overloads(server: Release) -> [Overload; 3] {
    let search = Cost::new(
        Charge::of_arguments(|args| {
            cost::characters(cost::size(args, 0)) * cost::characters(cost::size(args, 1))
        }),
        |operands| {
            let reading = |operand| {
                cost::scaled(operands, cost::size_bounds(operands, operand), PER_CHARACTER)
            };
            Estimate::new(reading(0) * reading(1))
        },
    );
    // The estimate has always been for reading the affix, but until 1.37 the charge was for the
    // whole string.
    let charged = usize::from(server >= Release::v1(37));
    let affix = Cost { charge: cost::reading(charged).charge, ..cost::reading(1) };
    [
        test("contains", "contains_string", |text, part| text.contains(part))
            .doc("Whether the second string occurs in the first.")
            .example("'kubelet'.contains('bel')", "true")
            .cost(search)
            .specialise(contains_constant),
        test("startsWith", "starts_with_string", |text, prefix| text.starts_with(prefix))
            .doc("Whether the first string begins with the second.")
            .example("'kube-system'.startsWith('kube-')", "true")
            .cost(affix.clone())
            .specialise(move |call| constant_affix::<true>(call, charged)),
        test("endsWith", "ends_with_string", |text, suffix| text.ends_with(suffix))
            .doc("Whether the first string ends with the second.")
            .example("'app:latest'.endsWith(':latest')", "true")
            .cost(affix)
            .specialise(move |call| constant_affix::<false>(call, charged)),
    ]
}

/// The second argument, if it is a constant and the call is priced by its arguments.
fn constant<'c>(call: &'c PlannedCall<'_>) -> Option<&'c str> {
    call.literal(1).filter(|_| !call.has_fixed_cost())?.as_str()
}

fn contains_constant(call: PlannedCall<'_>) -> Specialised {
    match constant(&call).filter(|part| (1..=10).contains(&part.len())).map(Box::<str>::from) {
        Some(part) => call
            .instruction(|_| Some(Instruction::Substring(part.clone())))
            .unary(0, Contains(part)),
        None => call.plain(),
    }
}

/// `charged` is the argument whose reading is charged for.
fn constant_affix<const AT_START: bool>(call: PlannedCall<'_>, charged: usize) -> Specialised {
    let Some(affix) = constant(&call).map(Text::new) else { return call.plain() };
    if charged == 0 {
        let instruction = if AT_START { Instruction::Prefix } else { Instruction::Suffix };
        return call
            .instruction(|_| Some(instruction(affix.clone())))
            .unary(0, Affix::<AT_START>(affix));
    }
    let (price, affix) = (cost::characters(affix.code_points as u64), Affix::<AT_START>(affix));
    call.instruction(|_| {
        Some(Instruction::Test(Arc::new(move |text| Some((affix.is_in(text), price)))))
    })
    .plain()
}

/// `startsWith`, or `endsWith`, with a constant.
struct Affix<const AT_START: bool>(Text);

impl<const AT_START: bool> Affix<AT_START> {
    #[inline(always)]
    fn is_in(&self, whole: &str) -> bool {
        if AT_START { self.0.starts(whole.as_bytes()) } else { self.0.ends(whole.as_bytes()) }
    }
}

impl<const AT_START: bool> Shortcut for Affix<AT_START> {
    #[inline(always)]
    fn apply<'a>(&'a self, cx: &mut Context<'a>, value: Value<'a>) -> Option<Value<'a>> {
        let whole = value.as_str()?;
        cx.pay(traversal(value.code_points() as u64));
        Some(Value::bool(self.is_in(whole)))
    }
}

/// `contains` with a constant of one to ten bytes, which costs one for each ten code points searched.
struct Contains(Box<str>);

impl Shortcut for Contains {
    #[inline(always)]
    fn apply<'a>(&'a self, cx: &mut Context<'a>, value: Value<'a>) -> Option<Value<'a>> {
        let whole = value.as_str()?;
        cx.pay(traversal(value.code_points() as u64));
        Some(Value::bool(text::contains(whole, &self.0)))
    }
}

fn test(
    function: &str,
    id: &str,
    holds: impl Fn(&str, &str) -> bool + Send + Sync + 'static,
) -> Overload {
    Overload::member(function, id, [String, String], Bool)
        .unguarded()
        .run(move |call| Ok(Value::bool(holds(call.string(0)?, call.string(1)?))))
}
