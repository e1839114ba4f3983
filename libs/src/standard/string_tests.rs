//! `contains`, `startsWith` and `endsWith`.

use std::sync::Arc;

use kcel_checker::Estimate;
use kcel_runtime::{Charge, Cost, Overload, TextTest};
use kcel_value::Type::{Bool, String};
use kcel_value::{Release, Value};

use crate::cost::{self, PER_CHARACTER};

pub(super) fn overloads(server: Release) -> [Overload; 3] {
    let search = Cost::new(
        Charge::of_arguments(|args| {
            cost::characters(cost::size(args, 0)) * cost::characters(cost::size(args, 1))
        }),
        |operands| {
            let reading = |operand| cost::size_bounds(operands, operand).scale(PER_CHARACTER);
            Estimate::new(reading(0) * reading(1))
        },
    );
    // The estimate has always been for reading the affix, but until 1.37 the charge was for the
    // whole string. The planner has that charge built in for the overloads with cel-go's ids.
    let (charged, [starts_with, ends_with]) = if server < Release::v1(37) {
        (0, ["starts_with_string", "ends_with_string"])
    } else {
        (1, ["starts_with_prefix", "ends_with_suffix"])
    };
    let affix = Cost { charge: cost::reading(charged).charge, ..cost::reading(1) };
    [
        test("contains", "contains_string", |text, part| text.contains(part))
            .doc("Whether the second string occurs in the first.")
            .example("'kubelet'.contains('bel')", "true")
            .cost(search),
        test("startsWith", starts_with, |text, prefix| text.starts_with(prefix))
            .doc("Whether the first string begins with the second.")
            .example("'kube-system'.startsWith('kube-')", "true")
            .cost(affix.clone())
            .text_test(|prefix| Some(priced_by_affix(prefix, |text, it| text.starts_with(it)))),
        test("endsWith", ends_with, |text, suffix| text.ends_with(suffix))
            .doc("Whether the first string ends with the second.")
            .example("'app:latest'.endsWith(':latest')", "true")
            .cost(affix)
            .text_test(|suffix| Some(priced_by_affix(suffix, |text, it| text.ends_with(it)))),
    ]
}

/// The shortcut from 1.37 on; before, the planner's own comes first.
fn priced_by_affix(affix: &str, holds: fn(&str, &str) -> bool) -> TextTest {
    let (affix, price) = (affix.to_owned(), cost::characters(affix.chars().count() as u64));
    Arc::new(move |text| Some((holds(text, &affix), price)))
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
