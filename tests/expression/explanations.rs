use kcel::Explanation;

use crate::dynamic;

fn outline(explanation: &Explanation) -> String {
    let element: String =
        explanation.element_variables().map(|(name, value)| format!("{name}={value}: ")).collect();
    let causes: Vec<_> = explanation.causes().iter().map(outline).collect();
    let causes =
        if causes.is_empty() { String::new() } else { format!(" ({})", causes.join("; ")) };
    let (Ok(value) | Err(value)) = explanation.value();
    format!("{element}{} is {value}{causes}", explanation.text())
}

#[test]
fn only_what_decided_the_result_is_shown() {
    let environment = dynamic(&["n", "xs"]);
    for (source, causes) in [
        ("n > 0 && n < 3 && n != 9", "n < 3 is false (n is 5)"),
        ("n < 0 || n > 9", "n < 0 is false (n is 5); n > 9 is false (n is 5)"),
        ("xs.all(x, x < n)", "x=7: x < n is false (x is 7; n is 5)"),
        ("xs.exists(x, x > 8)", "xs is [1, 7, 8]"),
        (
            "xs.exists_one(x, x > n)",
            "xs is [1, 7, 8]; x=7: x > n is true (x is 7; n is 5); x=8: x > n is true (x is 8; n is 5)",
        ),
        (
            "n > 0 && xs[3] == 1",
            "xs[3] == 1 is index out of bounds: 3 (xs[3] is index out of bounds: 3)",
        ),
        ("n > 9 ? true : n == 0", "n > 9 is false (n is 5); n == 0 is false (n is 5)"),
    ] {
        let mut bindings = environment.bindings();
        bindings.set("n", &5).unwrap();
        bindings.set("xs", &[1, 7, 8]).unwrap();
        let explanation = environment.compile(source).unwrap().explain(&mut bindings).unwrap();
        assert_eq!(explanation.causes().iter().map(outline).collect::<Vec<_>>().join("; "), causes);
    }
}

#[test]
fn a_long_loop_keeps_only_a_few_turns() {
    let program = dynamic(&[]).compile("lists.range(5000).exists_one(i, i >= 0)").unwrap();
    let explanation = program.explain(&mut program.bindings()).unwrap();
    let turns: Vec<_> =
        explanation.causes().iter().filter_map(Explanation::element_index).collect();
    assert_eq!(turns, [0, 1, 2]);
}

fn causes(source: &str) -> String {
    let environment = dynamic(&["xs"]);
    let mut bindings = environment.bindings();
    bindings.set("xs", &[4, 7, 0, 7]).unwrap();
    let explanation = environment.compile(source).unwrap().explain(&mut bindings).unwrap();
    let indexed = |cause: &Explanation| match cause.element_index() {
        Some(index) => format!("[{index}] {}", outline(cause)),
        None => outline(cause),
    };
    explanation.causes().iter().map(indexed).collect::<Vec<_>>().join("; ")
}

#[test]
fn an_element_that_passes_a_filter_is_counted_once() {
    for source in [
        "xs.filter(x, 28 / x > 0)",
        "xs.map(x, x >= 0, 28 / x)",
        "xs.map(x, x < 5, 28 / x)",
        "xs.map(x, true, 28 / x)",
        "xs.transformList(i, x, x >= 0, 28 / x)",
        "xs.transformMap(i, x, x >= 0, 28 / x)",
        "xs.sortBy(x, 28 / x)",
        "xs.isUniqueBy(x, 28 / x)",
    ] {
        let causes = causes(source);
        assert!(causes.starts_with("xs is [4, 7, 0, 7]; [2] "), "{source}: {causes}");
        assert_eq!(causes.matches("x=").count(), 1, "{source}: {causes}");
    }
}

#[test]
fn a_macro_shows_only_what_was_written() {
    let list = "xs is [4, 7, 0, 7]";
    let repeat = format!("{list}; [1] x=7: x + 1 is 8; [3] x=7: x + 1 is 8");
    for (source, expected) in [
        ("xs.sortBy(x, -x)", list),
        ("xs.isUniqueBy(x, x + 1)", &repeat),
        ("xs.duplicatesBy(x, x + 1)", &repeat),
        ("[1, 2].isUniqueBy(x, x)", ""),
        ("xs[?0].optMap(x, x + 1)", "xs[?0] is optional.of(4); x + 1 is 5 (x is 4)"),
        ("xs[?9].optMap(x, x + 1)", "xs[?9] is optional.none()"),
        (
            "xs[?2].optFlatMap(x, xs[?x])",
            "xs[?2] is optional.of(0); xs[?x] is optional.of(4) (x is 0)",
        ),
        ("cel.bind(y, xs[0], y + 1)", "y + 1 is 5 (y is 4 (xs[0] is 4))"),
        (
            "[xs].all(ys, ys.isUniqueBy(x, x))",
            "[0] ys=[4, 7, 0, 7]: ys.isUniqueBy(x, x) is false (ys is [4, 7, 0, 7]; x=7: x is 7; x=7: x is 7)",
        ),
    ] {
        assert_eq!(causes(source), expected, "{source}");
    }
}
