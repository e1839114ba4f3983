//! What must hold for every generated expression. No Go is needed.

use kcel_differential::{Case, Generator, answer, answer_with, environment};
use kcel_runtime::Planning;

fn cases(seed: u64) -> impl Iterator<Item = Case> {
    Generator::new(seed).take(2_000).map(|term| term.case())
}

#[test]
fn printing_then_parsing_gives_the_same_tree() {
    for case in cases(1) {
        let environment = environment(&case);
        let tree = environment.parse(&case.expr).unwrap();
        let printed = tree.to_string();
        let reparsed = environment.parse(&printed).unwrap();
        assert!(tree.root == reparsed.root, "{} was printed as {printed}", case.expr);
    }
}

#[test]
fn every_kind_of_plan_gives_the_same_value_error_and_cost() {
    for case in cases(2) {
        let plain = answer_with(&case, Planning::Plain);
        for planning in [Planning::Optimised, Planning::Traced] {
            assert_eq!(plain.difference(&answer_with(&case, planning)), None, "{case:?}");
        }
    }
}

#[test]
fn most_expressions_compile_and_both_values_and_errors_are_common() {
    let outcomes: Vec<_> = cases(4).map(|case| answer(&case).outcome()).collect();
    let share =
        |outcome| 100 * outcomes.iter().filter(|each| **each == outcome).count() / outcomes.len();
    let shares = ["values", "errors", "compile errors"].map(share);
    assert!(shares[0] > 55 && shares[1] > 10 && shares[2] < 10, "{shares:?}");
}

/// The server's own estimate falls short for these, and for selecting a field of a map or of `dyn`.
const UNDERESTIMATED: [&str; 8] =
    ["_[_]", "_[?_]", "_?._", "endsWith", "flatten", "join", "startsWith", "validate"];

#[test]
fn cost_stays_within_the_estimate_wherever_the_servers_does() {
    let mut compared = 0;
    for case in cases(3) {
        let tree = environment(&case).parse(&case.expr).unwrap();
        let is_underestimated = tree.root.walk().any(|node| {
            node.as_select().is_some()
                || node.as_call().is_some_and(|call| UNDERESTIMATED.contains(&&*call.function))
        });
        let answer = answer(&case);
        if let (false, Some(cost), Some(estimate)) =
            (is_underestimated, answer.cost, answer.estimate)
        {
            assert!(cost <= estimate.max, "{cost} > {}: {case:?}", estimate.max);
            compared += 1;
        }
    }
    assert!(compared > 800, "only {compared} were compared");
}
