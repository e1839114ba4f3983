use kcel_checker::{NoHints, estimate};
use kcel_parser::MAX_NESTING;

use crate::library::compile;

#[test]
fn the_deepest_trees_fit_a_small_stack() {
    let nested = |open: &str, close: &str| {
        format!("{}any{}", open.repeat(MAX_NESTING - 1), close.repeat(MAX_NESTING - 1))
    };
    let sources = [
        nested("[", "]"),
        nested("{1: ", "}"),
        nested("any || any && !dyn(", ")"),
        nested("any.map(x, true, ", ")"),
        nested("any.optMap(x, ", ")"),
        nested("", ".a"),
        nested("", " + any"),
    ];
    let run = move || {
        for source in sources {
            let checked = compile(&source).unwrap();
            assert!(estimate(&checked, &NoHints).max > 0);
            assert_eq!(checked.clone().ast().to_string(), source);
        }
    };
    // Half of a thread's usual stack, which leaves the rest to callers.
    std::thread::Builder::new().stack_size(1 << 20).spawn(run).unwrap().join().unwrap();
}

#[test]
fn a_type_that_keeps_growing_is_refused() {
    let doubling = format!("[1]{}", ".map(x, {x: x})".repeat(100));
    let bound =
        format!("cel.bind(x, 1, {}x == x{})", "cel.bind(x, {x: x}, ".repeat(100), ")".repeat(100));
    let deepening =
        format!("[1]{}", format!(".map(x, {}x{})", "[".repeat(200), "]".repeat(200)).repeat(100));
    for source in [doubling, bound, deepening] {
        assert_eq!(
            compile(&source).unwrap_err().to_string(),
            "ERROR: <input>:-1:0: expression type size exceeds limit: 1500"
        );
    }
}

#[test]
fn errors_past_a_hundred_are_counted() {
    let issues = compile(&vec!["x"; 130].join(" && ")).unwrap_err();
    assert_eq!(issues.as_slice().len(), 100);
    assert!(issues.to_string().ends_with("^\n30 more errors were truncated"));
}
