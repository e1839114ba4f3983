//! Which form is chosen, how it reads, and what is said where there is none.

use kcel_checker::NoHints;
use kcel_lower::{LARGEST_SIZE, Rewrite, Term, rewrite, size_at_limit};
use kcel_runtime::Context;
use kcel_value::{Arena, Release, Type, Value};

use crate::support::{forms, with_additions};

fn variables() -> [(&'static str, Type); 2] {
    [("s", Type::String), ("l", Type::list(Type::Int))]
}

#[test]
fn the_cheapest_form_of_the_release_is_chosen() {
    for (source, minor, stock) in [
        ("l.isUnique()", 32, "l.all(a, l.exists_one(b, a == b))"),
        ("l.isUnique()", 34, "l.all(i, a, l.indexOf(a) == i)"),
        ("size(sets.difference(l, [1])) == 0", 34, "sets.contains([1], l)"),
        ("!format.percent().validate(s).hasValue()", 34, "s.matches('^[0-9]+%$')"),
        (
            "!format.labelValue().validate(s).hasValue()",
            34,
            "!format.labelValue().validate(s).hasValue()",
        ),
        ("cel.bind(n, l[0], n > 0 && n < 9)", 34, "l[0] > 0 && l[0] < 9"),
        ("cel.bind(n, l.sum(), n > 0 && n < 9)", 34, "[l.sum()].all(n, n > 0 && n < 9)"),
        ("s == path.clean('/a/../b')", 31, "s == '/b'"),
        (
            "path.isAbs(s) || {'a': s}.?a.hasValue()",
            34,
            "s.startsWith('/') || {'a': s}.?a.hasValue()",
        ),
        ("path.ext(s)", 34, r"s.find(r'\.[^./]*$')"),
    ] {
        assert_eq!(forms(source, &variables(), Release::v1(minor)).unwrap()[0].text, stock);
    }
}

#[test]
fn a_refusal_names_the_call_that_was_written() {
    for (source, minor, call, since) in [
        ("l.isUnique() && json.validate(s).hasValue()", 34, "json.validate(s)", None),
        ("path.isAbs(base64.encode(bytes(s)))", 34, "base64.encode(bytes(s))", None),
        ("size(s) > 1 && path.isWithin(s, '/var')", 32, "path.isWithin(s, '/var')", Some(33)),
        ("isSemver(s)", 33, "isSemver(s)", Some(34)),
        ("format.named(s).hasValue()", 34, "format.named(s)", None),
    ] {
        let refusal = forms(source, &variables(), Release::v1(minor)).unwrap_err();
        assert_eq!(&source[refusal.origin.unwrap().span.clone()], call);
        assert!(
            refusal.reason.starts_with(&format!("`{}`", call.split('(').next().unwrap())),
            "{}",
            refusal.reason
        );
        assert_eq!(refusal.since, since.map(Release::v1), "{source}");
    }
}

#[test]
fn inlining_that_doubles_at_each_step_is_refused() {
    let mut source = "x0".to_owned();
    for level in 0..60 {
        source = format!(
            "cel.bind(x{level}, s == '' ? x{0} : x{0} + 1, s == 'a' ? {source} : 0)",
            level + 1
        );
    }
    let source = format!("cel.bind(x60, l[0], {source})");
    // Each step needs its value whichever way it goes, so it can be shared.
    match forms(&source, &variables(), Release::DEFAULT) {
        Ok(forms) => assert!(forms[0].text.len() < 10 * source.len()),
        Err(refusal) => assert!(refusal.reason.contains("too large"), "{}", refusal.reason),
    }
}

#[test]
fn the_size_at_the_limit_is_safe_and_near() {
    for source in ["l.isUniqueBy(x, x + 1)", "l.isUnique()", "size(sets.union(l, l)) > 0"] {
        let stock = forms(source, &variables(), Release::DEFAULT).unwrap().remove(0);
        let size = size_at_limit(&stock.checked, &NoHints, LARGEST_SIZE).unwrap() as i64;
        let program = with_additions(Release::DEFAULT, &variables()).compile(&stock.text).unwrap();
        let passes = |size| {
            let arena = Arena::new();
            let values = [Value::string(""), arena.list((0..size).map(Value::int))];
            program.evaluate(&mut Context::new(&arena), &values).is_ok()
        };
        assert!(passes(size - 1) && !passes(4 * size), "{source} from {size}");
    }
}

#[test]
fn a_rewrite_does_not_take_a_variable_out_of_its_loop() {
    let rewrites = [Rewrite::new("L.all(x, T)", "size(L) == 0 || T").unwrap()];
    let rewritten = |source| {
        let checked = with_additions(Release::DEFAULT, &variables()).check(source).unwrap();
        rewrite(&Term::of(&checked, 0), &rewrites).to_string()
    };
    assert_eq!(rewritten("l.all(n, s == '')"), "size(l) == 0 || s == ''");
    assert_eq!(rewritten("l.all(n, n > 0)"), "l.all(n, n > 0)");
    assert!(Rewrite::new("f(A)", "A + B").is_err() && Rewrite::new("L.all(x, P(x))", "P").is_err());
}
