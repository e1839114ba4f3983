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
