//! Every form, in every release that has one, on random values and on the recorded edge cases.

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;
use kcel_runtime::Availability;
use kcel_value::{Arena, Release, Type, from_json};
use serde_json::Value as Json;

use crate::inputs::Kind::{self, *};
use crate::support::{Pair, with_additions};

const RUNS: usize = 80;

/// An expression, the kinds of `a` and `b`, and the first release in which it has a form.
type Case = (String, &'static [Kind], u16);

#[rustfmt::skip]
fn cases() -> Vec<Case> {
    let mut cases: Vec<Case> = Vec::new();
    let mut add = |kinds: &'static [Kind], since, sources: &[&str]| {
        cases.extend(sources.iter().map(|&source| (source.to_owned(), kinds, since)));
    };
    add(&[Path], 31, &["path.isAbs(a)", "path.hasBacksteps(a)", "path.isClean(a)", "path.base(a)", "path.ext(a)",
        "path.clean(a) == a", "path.isWithin(a, '/')", "path.hasBacksteps(a + '.')", "a == path.clean('/a/./')"]);
    add(&[Path], 33, &["path.clean(a)", "path.dir(a)", "path.isWithin(a, '/a/')", "path.isWithin(a, '..')", "a.reverse()"]);
    add(&[Path, Path], 33, &["path.isWithin(a, b)", "path.isWithin(b + a, b)"]);
    add(&[Paths], 33, &["path.join(a)"]);
    for kinds in [&[Ints, Ints], &[Texts, Texts], &[Doubles, Doubles], &[Lists, Lists]] {
        add(kinds, 31, &["a.isUnique()", "a.isUniqueBy(x, [x, x])", "size(a.duplicates()) == 0", "a.duplicateIndexes().size() > 0",
            "sets.difference(a, b) == []", "size(sets.intersection(a, b)) != 0", "sets.symmetricDifference(a, b).size() == 0",
            "sets.difference(a, b).all(x, x == a[0])", "sets.intersection(a, b).all(x, x == a[0])", "a.first()", "a.last()"]);
        add(kinds, 33, &["a.duplicates()", "a.duplicateIndexes()", "a.duplicatesBy(x, [x])", "a.duplicateIndexesBy(x, [x])",
            "sets.union(a, b)", "sets.intersection(a, b)", "sets.difference(a, b)", "sets.symmetricDifference(a, b)", "a.distinct()"]);
    }
    // Errors stay errors, and an author's names are not captured.
    add(&[Ints], 31, &["a.isUniqueBy(b, 6 / b)", "a.all(b, a.isUniqueBy(x, x * b))", "[a[?3], a[?5]].unwrapOpt()",
        "math.greatest(a)", "math.least(a)", "cel.bind(x, a[2], a.all(y, y > 2 || y < x))", "cel.bind(x, a[2] + 1, x * x)",
        "a.map(x, cel.bind(y, x + 1, a.filter(x, x < y)))", "cel.block([a[1], cel.index(0) + 1], size(a) < 3 ? 0 : cel.index(1) * cel.index(1))"]);
    add(&[Ints], 33, &["a.duplicateIndexesBy(i, 6 / i)", "a.sort()", "a.sortBy(x, x % 2)", "lists.range(size(a))"]);
    add(&[Sparse], 31, &["sets.difference(a.a, a.b) == []", "sets.difference(a.a, a.b).all(x, x > 0)", "!a.a.isUnique()",
        "a.exists(k, v, k == 'a' && size(v) > 2)", "a.all(k, v, size(v) > 2)", "a.existsOne(k, v, 1 in v)"]);
    add(&[Sparse], 33, &["sets.intersection(a.a, a.b)", "sets.difference(a.a, a.b)", "sets.union(a.a, a.b)"]);
    add(&[Ints, Int], 33, &["a.slice(1, b)", "a.slice(b, 3)"]);
    add(&[Lists], 31, &["a.flatten().isUnique()", "a.flatten().isUniqueBy(x, x / 2)", "size(a.flatten())", "3 in a.flatten()",
        "a.flatten().all(x, x > 1)", "a.flatten().exists(l, l == 1)"]);
    add(&[Lists], 33, &["a.flatten()", "(a.map(l, dyn(l)) + [dyn(7)]).flatten()"]);
    add(&[Double], 31, &["math.ceil(a)", "math.floor(a)", "math.round(a)", "math.trunc(a)", "math.isNaN(a)", "math.isInf(a)",
        "math.isFinite(a)", "math.abs(a)", "math.sign(a)"]);
    for kinds in [&[Int, Int], &[Uint, Uint]] {
        add(kinds, 31, &["math.abs(a)", "math.sign(a)", "math.bitNot(a)", "math.greatest(a)", "math.least(a, b, a)"]);
    }
    for kinds in [&[Int, Int], &[Double, Double], &[Int, Double], &[Uint, Int]] {
        add(kinds, 31, &["math.greatest(a, b)", "math.least(a, b)"]);
    }
    add(&[Doubles], 31, &["math.greatest(a)", "math.least(a)"]);
    add(&[Selector, Labels], 31, &["labelSelector.matches(a, b)"]);
    add(&[Labels], 31, &["a.?`b-c`.orValue('') + (has(a.`b-c`) ? a.`b-c` : a.a)"]);
    for (name, _) in kcel_libs::names::all().filter(|(name, _)| !["cronSchedule", "timeZone"].contains(name)) {
        let kinds: &[Kind] = if name.ends_with("IP") || name.ends_with("CIDR") { &[Address] } else { &[Name] };
        let call = format!("format.{name}().validate(a)");
        add(kinds, 31, &[&format!("{call}.hasValue()"), &format!("format.named('{name}').value().validate(a) == optional.none()")]);
        let is_stock = !kcel_libs::environment(Release::LATEST, false).declarations.overloads(&format!("format.{name}")).is_empty();
        if !is_stock && !name.starts_with("strict") {
            add(kinds, 31, &[&call, &format!("{call}.orValue([])"), &format!("{call}.orValue([''])[0]")]);
        }
    }
    cases
}

#[test]
fn each_form_but_a_formats_gives_what_the_function_does() {
    hold_equal(|kind| !matches!(kind, Name | Address));
}

#[test]
fn each_form_of_a_format_gives_what_the_function_does() {
    hold_equal(|kind| matches!(kind, Name | Address));
}

fn hold_equal(is_wanted: fn(&Kind) -> bool) {
    for (source, kinds, since) in cases().into_iter().filter(|case| is_wanted(&case.1[0])) {
        let mut answers = BTreeSet::new();
        for release in Release::supported() {
            let typed = Vec::from_iter(["a", "b"].into_iter().zip(kinds.iter().map(|it| it.ty())));
            let pair = Pair::new(&source, &typed, release);
            assert_eq!(
                pair.is_ok(),
                release.minor() >= since,
                "{source} in {release}: {:?}",
                pair.as_ref().err()
            );
            // A policy sees all as `dyn`, for which some have no form.
            let untyped = Vec::from_iter(typed.iter().map(|(name, _)| (*name, Type::Dyn)));
            let as_dyn =
                (!source.contains("reverse")).then(|| Pair::new(&source, &untyped, release));
            let mut rng = Rng::with_seed(release.minor().into());
            for pair in pair.into_iter().chain(as_dyn.into_iter().flatten()) {
                for _ in 0..if matches!(kinds, [Address]) { 5 * RUNS } else { RUNS } {
                    let arena = Arena::new();
                    let values = Vec::from_iter(kinds.iter().map(|it| it.value(&mut rng, &arena)));
                    answers.insert(pair.assert_equal(&values, &arena));
                }
            }
        }
        assert!(answers.len() > 1, "{source} always gives {answers:?}");
    }
}

#[test]
fn each_form_agrees_on_the_recorded_edge_cases() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../corpus/extensions/cases.jsonl");
    let (mut pairs, mut refused) = (BTreeMap::new(), BTreeSet::new());
    for line in std::fs::read_to_string(path).unwrap().lines() {
        let case: Json = serde_json::from_str(line).unwrap();
        let (source, vars) = (case["expr"].as_str().unwrap(), case["vars"].as_object());
        let variables =
            Vec::from_iter(vars.into_iter().flatten().map(|(name, _)| (&**name, Type::Dyn)));
        if with_additions(Release::DEFAULT, &variables).compile(source).is_err() {
            assert!(case.get("value").is_none(), "{source}");
            continue;
        }
        for release in Release::supported() {
            let key = (source.to_owned(), release);
            match pairs.entry(key).or_insert_with(|| Pair::new(source, &variables, release)) {
                Ok(pair) => {
                    let arena = Arena::new();
                    let values =
                        vars.into_iter().flatten().map(|(_, json)| from_json(json, &arena));
                    pair.assert_equal(&Vec::from_iter(values), &arena);
                }
                Err(refusal) => {
                    _ = refused.insert((refusal.since.map(Release::minor), release.minor()))
                }
            }
        }
    }
    assert_eq!(refused, BTreeSet::from([(Some(33), 31), (Some(33), 32)]));
}

/// So that a new addition is either tested above, or known to be refused.
#[test]
fn the_additions_without_a_form_are_those_that_the_docs_list() {
    let (environment, cases) = (kcel_libs::environment(Release::LATEST, true), cases());
    let docs =
        std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/export.md")).unwrap();
    let (_, refused) = docs.split_once("## What is refused").unwrap();
    let (refused, _) = refused.split_once("| Needs a later release").unwrap();
    for (index, overload) in environment.overloads().iter().enumerate() {
        let function =
            overload.signature.function.replace("@max", "greatest").replace("@min", "least");
        if environment.origin(index).1 == Availability::Addition {
            let is_tested =
                cases.iter().any(|(source, ..)| source.contains(&format!("{function}(")));
            let library = function.split_once('.').map(|(namespace, _)| format!("`{namespace}.*`"));
            let is_listed = refused.contains(&format!("`{function}`"))
                || library.is_some_and(|it| refused.contains(&it));
            assert!(is_tested != is_listed, "{function}");
        }
    }
}
