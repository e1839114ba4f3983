use std::collections::BTreeMap;

use kcel::{Bindings, Environment, EvalErrorKind, Function, Program, Type};
use serde_json::json;

use crate::dynamic;

fn outcome(program: &Program, bindings: &mut Bindings) -> (String, u64) {
    match program.evaluate(bindings) {
        Ok(result) => (serde_json::to_string(&result.value()).unwrap(), result.cost()),
        Err(error) => (error.to_string(), error.cost()),
    }
}

#[test]
fn a_macro_visits_each_key_once_whether_or_not_it_is_named() {
    let source = "o.map(key, has(o.b.n) && !has(o.missing), key).sort()";
    let program = dynamic(&["o"]).compile(source).unwrap();
    let mut bindings = program.bindings();
    bindings.set_json("o", r#"{"c": 1, "b": {"n": 2}, "a": null}"#).unwrap();
    assert_eq!(outcome(&program, &mut bindings).0, r#"["a","b","c"]"#);
}

#[test]
fn skipping_what_is_not_read_changes_no_answer() {
    let object = json!({
        "kind": "Pod", "nothing": null, "labels": {"a": "1", "b": "2"}, "words": ["a", "b"],
        "named": {"x": {"n": 1, "m": 2}, "y": {"n": 3, "m": 4}},
        "items": [{"name": "a", "ports": [{"n": 1}, {"n": 2, "tls": true}]}, {"name": "b", "ports": []}],
        "grid": [[{"v": 1}], [{"v": 2, "w": 3}]],
    });
    let environment = dynamic(&["o"]);
    for source in [
        "o",
        "o.kind + o.missing",
        "[has(o.nothing), has(o.labels), has(o.labels.c), has(o.?labels.a)]",
        "[o.labels.size(), o.items.size(), o.items[0].size()]",
        "['a' in o.labels, 'c' in o.labels, 'b' in o.words, 'c' in o.words]",
        "o.labels.all(k, k in o.labels && o.labels[k] != '')",
        "o.named.x.n + o.named[o.kind == 'Pod' ? 'x' : 'y'].m",
        "o.named.transformMap(k, v, v.n)",
        "o.named.x.n == 1 && o.named.x == {'n': 1, 'm': 2}",
        "o.items.filter(i, i.name == 'a')",
        "o.items.filter(i, i.name == 'a')[0].ports[1].tls",
        "o.items.map(i, i.ports).map(ps, ps.map(p, p.n))",
        "(o.items + o.items).map(i, i.name)",
        "[o.items[0], o.named.x].map(e, e.?n.orValue(0))",
        "o.?items.orValue([]).exists(i, i.ports.exists(p, p.?tls.orValue(false)))",
        "o.?named.optMap(n, n.y).value().m",
        "cel.bind(first, o.items[0], first.ports.size() + first.name.size())",
        "(o.kind == 'Pod' ? o.named.x : o.named.y).m",
        "{'k': o.named}.k.y",
        "o.grid.flatten().map(cell, cell.v)",
        "o.grid.map(row, row.map(o, o.v))",
        "o.items.sortBy(i, -i.ports.size()).map(i, i.name)",
        "o.words.a",
    ] {
        let program = environment.compile(source).unwrap();
        let answers = [environment.bindings(), program.bindings()].map(|mut bindings| {
            bindings.set("o", &object).unwrap();
            // The second evaluation finds its slots in the caches.
            let first = outcome(&program, &mut bindings);
            assert_eq!(first, outcome(&program, &mut bindings), "{source}");
            first
        });
        assert_eq!(answers[0], answers[1], "{source}");
    }
}

#[test]
fn json_is_read_as_the_declared_type() {
    let limits = Type::object("Limits", [("ratio", Type::DOUBLE), ("wait", Type::DURATION)]);
    for (declared, json, shown) in [
        (Type::DYN, "[1, 1.0]", "[1, 1.0]"),
        (Type::DOUBLE, "1", "1.0"),
        (Type::INT, "2.0", "2"),
        (Type::UINT, r#""18446744073709551615""#, "18446744073709551615u"),
        (Type::BYTES, r#""AGE=""#, r#"b"\x00a""#),
        (
            Type::TIMESTAMP,
            r#""2030-01-02T03:04:05+01:00""#,
            r#"timestamp("2030-01-02T03:04:05+01:00")"#,
        ),
        (Type::optional(Type::INT), "null", "optional.none()"),
        (Type::map(Type::INT, Type::BOOL), r#"{"7": true}"#, "{7: true}"),
        (limits, r#"{"ratio": 2, "wait": null, "other": 1}"#, r#"{"ratio": 2.0}"#),
    ] {
        let program = Environment::default().with_variable("x", declared).compile("x").unwrap();
        let mut bindings = program.bindings();
        bindings.set_json("x", json).unwrap();
        assert_eq!(program.evaluate(&mut bindings).unwrap().value().to_string(), shown);
    }
}

#[test]
fn a_failed_set_names_the_cause_and_leaves_no_stale_value() {
    let program = Environment::default().with_variable("n", Type::INT).compile("n").unwrap();
    let mut bindings = program.bindings();
    for (json, cause) in
        [(&b"1.5"[..], "expected int, found 1.5"), (b"[1", "at byte 2"), (b"\xff", "utf-8")]
    {
        bindings.set("n", &1).unwrap();
        let error = bindings.set_json("n", json).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
        assert_eq!(outcome(&program, &mut bindings).0, "no such attribute(s): n");
    }
    assert_eq!(
        bindings.set("m", &1).unwrap_err().to_string(),
        r#"cannot set "m": it was not declared"#
    );
}

#[test]
fn bindings_refuse_a_program_that_may_read_what_they_skipped() {
    let environment = dynamic(&["o"]);
    let (reads_a, reads_b) =
        (environment.compile("o.a").unwrap(), environment.compile("has(o.b)").unwrap());
    let error = reads_b.evaluate(&mut reads_a.bindings()).unwrap_err();
    assert_eq!(error.kind(), EvalErrorKind::WrongBindings);
    let error = reads_b.evaluate(&mut dynamic(&["p", "o"]).bindings()).unwrap_err();
    assert_eq!(error.kind(), EvalErrorKind::WrongBindings);
}

#[test]
fn host_functions_are_typed_priced_and_can_fail() {
    let total = |weights: BTreeMap<String, Vec<i64>>| weights.values().flatten().sum::<i64>();
    let environment = dynamic(&[])
        .with_function(Function::member("total", total).with_cost(7))
        .with_function(Function::global("port", |text: String| text.parse::<u64>()))
        .with_function(Function::global("port", |number: i64| u64::try_from(number).ok()))
        .with_function(Function::global("echo", |value: serde_json::Value| value));
    for (source, answer, cost) in [
        ("{'a': [1, 2], 'b': [4]}.total()", "7", 7),
        ("[port('80'), port(81).value()]", "[80,81]", 13),
        ("port('x')", "invalid digit found in string", 1),
        ("port(dyn(true))", "no such overload: port(bool)", 1),
        ("echo({'a': [1.5]}).a[0]", "1.5", 4),
    ] {
        let program = environment.compile(source).unwrap();
        assert_eq!(
            outcome(&program, &mut program.bindings()),
            (answer.to_owned(), cost),
            "{source}"
        );
    }
    assert_eq!(environment.compile("{'a': [1]}.total()").unwrap().estimated_cost(), 47..=47);
    assert!(environment.compile("'a'.total()").is_err());
}
