//! Tests run on a 2 MiB stack, which is the promise.

use kcel::EvalErrorKind;

use crate::dynamic;

fn evaluate(source: &str) -> Result<String, (EvalErrorKind, String)> {
    let program = dynamic(&["x"]).compile(source).unwrap();
    let mut bindings = program.bindings();
    bindings.set("x", &1).unwrap();
    program.explain(&mut bindings).unwrap();
    let result =
        program.evaluate(&mut bindings).map_err(|error| (error.kind(), error.to_string()))?;
    serde_json::to_string(&result.value())
        .map_err(|error| (EvalErrorKind::MemoryLimit, error.to_string()))
}

fn nested(open: &str, core: &str, close: &str, depth: usize) -> String {
    format!("{}{core}{}", open.repeat(depth), close.repeat(depth))
}

#[test]
fn the_deepest_expression_of_each_kind_runs() {
    for (open, core, close, answer) in [
        ("dyn(", "x", ")", "1"),
        ("", "x", " * x", "1"),
        ("[x].all(x, ", "x == 1", ")", "true"),
        ("x == 0 ? 0 : ", "x", "", "1"),
        ("cel.bind(x, x, ", "x", ")", "1"),
        ("cel.bind(y, ", "x", ", y)", "1"),
        ("cel.block([x], ", "cel.index(0)", ")", "1"),
        ("x == 1 && (", "true", ")", "true"),
    ] {
        let environment = dynamic(&["x"]);
        let depths: Vec<usize> = (1..300).collect();
        let deepest = depths.partition_point(|&depth| {
            environment.compile(&nested(open, core, close, depth)).is_ok()
        });
        assert!((120..=251).contains(&deepest), "{open}{close}: {deepest}");
        assert_eq!(
            evaluate(&nested(open, core, close, deepest)).as_deref(),
            Ok(answer),
            "{open}{close}"
        );
    }
}

#[test]
fn chains_of_logic_do_not_nest() {
    assert_eq!(evaluate(&vec!["x == 1"; 5000].join(" && ")).as_deref(), Ok("true"));
}

#[test]
fn variables_that_pile_up_are_refused() {
    let step = format!("cel.bind(x, {}, ", nested("dyn(", "x", ")", 100));
    let (_, message) = evaluate(&nested(&step, "x", ")", 100)).unwrap_err();
    assert!(message.contains("depend on each other"), "{message}");
}

#[test]
fn doubling_a_list_at_no_cost_meets_the_memory_limit() {
    let (kind, message) =
        evaluate(&format!("[dyn([x])]{}.size()", ".map(a, dyn(a + a))".repeat(40))).unwrap_err();
    assert_eq!(kind, EvalErrorKind::MemoryLimit, "{message}");
}

#[test]
fn a_value_that_holds_itself_many_times_is_not_expanded() {
    let huge = format!("[x]{}", ".map(a, dyn([a, a]))".repeat(60));
    let program =
        dynamic(&["x"]).compile(&format!("({huge} + {huge}).isUnique() || true")).unwrap();
    let mut bindings = program.bindings();
    bindings.set("x", &1).unwrap();
    assert_eq!(program.evaluate(&mut bindings).unwrap_err().kind(), EvalErrorKind::WorkLimit);
    assert_eq!(evaluate("[x, x].isUnique()").as_deref(), Ok("false"));
}
