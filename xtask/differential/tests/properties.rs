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
