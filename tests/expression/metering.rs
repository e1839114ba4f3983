//! Fixed costs are paid in advance and refunded on errors; these figures are cel-go's.

use kcel::EvalErrorKind;

use crate::dynamic;

#[test]
fn the_limit_is_exact_also_when_an_error_is_absorbed() {
    let environment = dynamic(&["o"]);
    let program = environment.compile("o.xs.all(x, x.a.b.c.d == 1 || true)").unwrap();
    let mut bindings = program.bindings();
    bindings.set("o", &serde_json::json!({"xs": vec![0; 100]})).unwrap();
    let cost = program.evaluate(&mut bindings).unwrap().cost();
    assert_eq!(cost, 603);
    bindings.set_cost_limit(cost);
    assert!(program.evaluate(&mut bindings).is_ok());
    bindings.set_cost_limit(cost - 1);
    assert_eq!(program.evaluate(&mut bindings).unwrap_err().kind(), EvalErrorKind::CostLimit);
}

#[test]
fn an_interrupt_stops_a_loop_and_nothing_absorbs_it() {
    let program = dynamic(&[])
        .compile("lists.range(100).all(a, lists.range(100).all(b, b >= 0)) || true")
        .unwrap();
    let mut bindings = program.bindings();
    bindings.set_interrupt(|| true);
    let error = program.evaluate(&mut bindings).unwrap_err();
    assert_eq!(error.kind(), EvalErrorKind::Interrupted);
    assert!(error.cost() < 1000);
}

#[test]
fn an_estimate_is_never_an_empty_range() {
    let program = dynamic(&[]).compile("url('/.a=b') == url(dyn(''))").unwrap();
    assert_eq!(program.estimated_cost(), 2..=2);
}
