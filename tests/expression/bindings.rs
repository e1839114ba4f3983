use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use kcel::{Bindings, Environment, EvalErrorKind, Program, Type};
use serde_json::json;

use crate::{dynamic, shown};

pub fn outcome(program: &Program, bindings: &mut Bindings) -> (String, u64) {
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
            let first = outcome(&program, &mut bindings);
            // The second evaluation finds its slots in the caches.
            bindings.set_json("o", object.to_string()).unwrap();
            assert_eq!(first, outcome(&program, &mut bindings), "{source}");
            first
        });
        assert_eq!(answers[0], answers[1], "{source}");
    }
}

#[test]
fn json_is_read_as_the_declared_type() {
    let limits = Type::object("Limits", [("ratio", Type::DOUBLE), ("wait", Type::DURATION)]);
    for (declared, json, expected) in [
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
        (Type::TIMESTAMP, r#""2030-01-02""#, r#"timestamp("2030-01-02T00:00:00Z")"#),
        (Type::DURATION, r#""-P1DT2H0.5S""#, r#"duration("-26h0m0.5s")"#),
        (Type::optional(Type::INT), "null", "optional.none()"),
        (Type::map(Type::INT, Type::BOOL), r#"{"7": true}"#, "{7: true}"),
        (limits, r#"{"ratio": 2, "wait": null, "other": 1}"#, r#"{"ratio": 2.0}"#),
    ] {
        let program = Environment::default().with_variable("x", declared).compile("x").unwrap();
        let mut bindings = program.bindings();
        bindings.set_json("x", json).unwrap();
        assert_eq!(program.evaluate(&mut bindings).unwrap().value().to_string(), expected);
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
fn an_optional_field_that_is_absent_or_null_is_none() {
    let tls = Type::object("Tls", [("key", Type::STRING)]);
    let fields =
        [("name", Type::optional(Type::STRING)), ("tls", Type::optional(tls)), ("n", Type::INT)];
    let port = Type::object("Port", fields);
    let environment =
        Environment::default().with_type(port.clone()).with_variable("ports", Type::list(port));
    let ports =
        json!([{"name": "web", "tls": {"key": "k"}, "n": 1}, {"name": null, "tls": null}, {}]);
    for (source, expected) in [
        ("ports.map(p, p.name.orValue('http'))", r#"["web", "http", "http"]"#),
        ("ports.map(p, has(p.name))", "[true, false, false]"),
        ("ports.map(p, p.?name.hasValue())", "[true, false, false]"),
        ("ports.map(p, p.tls.key.orValue(''))", r#"["k", "", ""]"#),
        ("ports.map(p, has(p.tls.key))", "[true, false, false]"),
        ("ports.exists_one(p, p.name.hasValue() && p.name.value() == 'web')", "true"),
        ("(ports.size() > 1 ? ports[2].name : ports[0].name).hasValue()", "false"),
        ("Port{n: 1}.name", "optional.none()"),
        ("ports[2].n", "no such key: n"),
        ("ports[3].name", "index out of bounds: 3"),
    ] {
        assert_eq!(
            shown(&environment, source, |it| it.set("ports", &ports).unwrap()),
            expected,
            "{source}"
        );
        let from_text = |it: &mut Bindings| it.set_json("ports", ports.to_string()).unwrap();
        assert_eq!(shown(&environment, source, from_text), expected, "{source}");
    }
}

#[test]
fn a_lazy_variable_is_resolved_once_and_only_if_it_is_read() {
    let environment = dynamic(&["o", "flag"]).with_variable("n", Type::INT);
    for (source, expected, resolutions) in [
        ("flag || o.a == 1 && o.b == 'x'", "true", 0),
        ("!flag && o.a == 1 || !flag && o.a == 2", "false", 0),
        ("flag ? 1 : o.a", "1", 0),
        ("[].all(i, o.a == i)", "true", 0),
        ("flag && o.a == 1 && o.b.startsWith('x') && has(o.list)", "true", 1),
        ("o.list.all(i, i > o.a) && 'a' in o && o.list.exists(i, i == 3)", "true", 1),
        ("o.list.filter(i, i > 2).map(i, i + o.?a.orValue(0))", "[4]", 1),
        ("[o][0].b + string(size(o))", r#""x3""#, 1),
        ("o == {'a': dyn(1), 'b': dyn('x'), 'list': dyn([2, 3])}", "true", 1),
        ("n + 1", r#"cannot resolve "n": expected int, found "one""#, 0),
        ("n == 1 || flag", "true", 0),
    ] {
        let count = Arc::new(AtomicUsize::new(0));
        let bind = |bindings: &mut Bindings| {
            let count = count.clone();
            let resolve = move || {
                count.fetch_add(1, Ordering::Relaxed);
                Ok(json!({"a": 1, "b": "x", "list": [2, 3]}))
            };
            bindings.set_lazy("n", || Ok("one")).unwrap();
            bindings.set_lazy("o", || Ok("replaced")).unwrap();
            bindings.set_lazy("o", resolve).unwrap();
            bindings.set("flag", &true).unwrap();
        };
        let answer = shown(&environment, source, bind);
        assert_eq!((&*answer, count.load(Ordering::Relaxed)), (expected, resolutions), "{source}");
    }
}

#[test]
fn a_lazy_variable_answers_as_a_plain_one_and_gives_way_to_one() {
    let environment = dynamic(&["x"]);
    for (value, sources) in [
        (
            json!(3),
            &["x", "x == 3", "x < 4 && x > 2", "x in [1, 3]", "[0, 1, 2, 5][x]", "-x + x"][..],
        ),
        (json!(true), &["x", "!x", "x && x", "x ? 1 : 2", "[1].all(i, x)"]),
        (
            json!("ab"),
            &[
                "x.contains('a') && x.matches('b$')",
                "x in ['ab']",
                "{'ab': 1}[x] == 1",
                "size(x) > 1",
            ],
        ),
        (
            json!([1, 2]),
            &["x.all(i, i in x)", "x[0] == 1", "x.size() == 2", "x.filter(i, i > 1).size() > 0"],
        ),
        (
            json!({"a": null}),
            &["has(x.a)", "!has(x.b)", "'a' in x", "x.a == null", "x.?b.hasValue()"],
        ),
    ] {
        for source in sources {
            let program = environment.compile(source).unwrap();
            let (mut bindings, copy) = (program.bindings(), value.clone());
            bindings.set_lazy("x", move || Ok(copy)).unwrap();
            let lazy = outcome(&program, &mut bindings);
            assert_eq!(program.explain(&mut bindings).unwrap().value(), Ok(&*lazy.0), "{source}");
            bindings.set_lazy("x", || Ok("unread")).unwrap();
            bindings.set("x", &value).unwrap();
            assert_eq!(lazy, outcome(&program, &mut bindings), "{source}");
        }
    }
}
