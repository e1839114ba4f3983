//! kcel's additions: corners of their meaning, and their costs.

use kcel_checker::{Bounds, SizeHints, estimate};
use kcel_libs::environment;
use kcel_runtime::Planning;
use kcel_value::{Release, Type};
use serde_json::{Value as Json, json};

use crate::support::{answer, check, outcome};

#[test]
fn corners() {
    check(&[
        ("[quantity('1').add(1), quantity('3').sub(1)].isUnique()", "false"),
        ("[1, 1].duplicatesBy(x, quantity('1e60').add(x)).size()", "1"),
        ("['a'].map(path, [path]).map(path, path.join('-'))", r#"["a"]"#),
        ("path.join([dyn('a'), dyn(1)])", "path.join takes strings, not int"),
        ("path.join(['', ''])", r#""""#),
        ("[1, 0].isUniqueBy(x, 1 / x)", "division by zero"),
        ("sets.symmetricDifference([1, 1, 2], [3, 2, 3])", "[1,3]"),
    ]);
}

#[test]
fn stock_kubernetes_does_not_know_the_added_formats() {
    let stock = environment(Release::LATEST, false);
    assert_eq!(answer(&stock, "format.named('portName').hasValue()"), "false");
    assert!(stock.compile("format.portName()").is_err());
}

/// Long lists are hashed and short ones scanned; both must say what `==` says.
#[test]
fn hashing_agrees_with_equality() {
    const VALUES: [&str; 32] = [
        "1",
        "1u",
        "1.0",
        "0",
        "-0.0",
        "double('NaN')",
        "9007199254740993",
        "'1'",
        "b'1'",
        "true",
        "null",
        "[1]",
        "[1.0]",
        "{'a': 1, 'b': 2}",
        "{'b': 2u, 'a': 1u}",
        "optional.of(1)",
        "optional.of(1.0)",
        "optional.none()",
        "duration('60s')",
        "duration('1m')",
        "timestamp('2020-01-01T01:00:00+01:00')",
        "timestamp('2020-01-01T00:00:00Z')",
        "quantity('1Ki')",
        "quantity('1.024k')",
        "url('HTTP://a/b c')",
        "url('http://a/b%20c')",
        "ip('::1')",
        "ip('0::1')",
        "cidr('::/0')",
        "semver('1.0.0+a')",
        "semver('1.0.0+b')",
        "format.uri()",
    ];
    let cel = environment(Release::DEFAULT, true);
    let mut random = fastrand::Rng::with_seed(2);
    for length in (0..60).step_by(3) {
        let mut list = || {
            let items = (0..length).map(|_| format!("dyn({})", random.choice(VALUES).unwrap()));
            format!("[{}]", items.collect::<Vec<_>>().join(", "))
        };
        let (a, b) = (list(), list());
        let repeats = "a.transformList(i, x, a.indexOf(x) >= 0 && a.indexOf(x) < i, i)";
        let firsts = "a.transformList(i, x, a.indexOf(x) == i && b.indexOf(x) >= 0, i)";
        let source = format!(
            "cel.bind(a, {a}, cel.bind(b, {b}, a.duplicateIndexes() == {repeats} \
             && sets.intersection(a, b).map(x, a.indexOf(x)) == {firsts}))"
        );
        assert_eq!(answer(&cel, &source), "true", "{source}");
    }
}

/// Every list has at most `items` items, and every string at most `characters`.
struct Limits {
    items: u64,
    characters: u64,
}

impl SizeHints for Limits {
    fn size(&self, path: &[&str]) -> Option<Bounds> {
        match path {
            ["a" | "b"] => Some(Bounds::up_to(self.items)),
            ["s" | "t"] | ["a" | "b", "@items"] => Some(Bounds::up_to(self.characters)),
            _ => None,
        }
    }
}

#[test]
fn actual_cost_stays_within_the_estimate() {
    const SOURCES: [&str; 20] = [
        "path.clean(s).contains(t)",
        "path.base(s).contains(path.ext(t))",
        "path.isClean(path.dir(s))",
        "path.isAbs(s) == path.hasBacksteps(t)",
        "path.isWithin(s, t)",
        "path.isClean(path.join(a))",
        "path.join([s, 'x', t]).contains('x')",
        "sets.union(a, b).all(x, true)",
        "sets.intersection(a, b).all(x, true)",
        "sets.difference(a, b).all(x, true)",
        "sets.symmetricDifference(a, b).all(x, true)",
        "sets.union(sets.union(a, b), a).isUnique()",
        "a.isUnique()",
        "a.duplicates().all(x, true)",
        "a.duplicateIndexes().all(x, true)",
        "a.isUniqueBy(x, path.clean(x))",
        "a.duplicatesBy(x, [x, s]).all(x, true)",
        "a.duplicateIndexesBy(x, x.size()).all(x, true)",
        "format.portName().validate(s).hasValue()",
        "a.all(x, format.configMapKey().validate(x).hasValue() || true)",
    ];
    let cel = environment(Release::DEFAULT, true)
        .with_variable("a", Type::list(Type::String))
        .with_variable("b", Type::list(Type::String))
        .with_variable("s", Type::String)
        .with_variable("t", Type::String);
    let mut random = fastrand::Rng::with_seed(3);
    for _ in 0..60 {
        let limits = Limits { items: random.u64(0..30), characters: random.u64(1..40) };
        // Half of all sizes are at their limit, where an estimate is likeliest to fall short.
        let size = |random: &mut fastrand::Rng, limit| random.u64(0..=2 * limit).min(limit);
        let text = |random: &mut fastrand::Rng| -> String {
            (0..size(random, limits.characters))
                .map(|_| random.choice(['a', 'é', '.', '/']).unwrap())
                .collect()
        };
        let list = |random: &mut fastrand::Rng| -> Json {
            let choices: Vec<_> = (0..random.usize(1..40)).map(|_| text(random)).collect();
            (0..size(random, limits.items))
                .map(|_| random.choice(&choices).unwrap().as_str())
                .collect()
        };
        let (a, b) = (list(&mut random), list(&mut random));
        let vars = json!({"a": a, "b": b, "s": text(&mut random), "t": text(&mut random)});
        for source in SOURCES {
            let most = estimate(&cel.check(source).unwrap(), &limits).max;
            let cost = outcome(&cel, source, &vars, Planning::Optimised)["cost"].as_u64().unwrap();
            assert!(cost <= most && most < 10_000, "{source} costs {cost} of {most} on {vars}");
        }
    }
}

#[test]
fn cost_is_linear() {
    let cel = environment(Release::DEFAULT, true);
    for (source, an_item) in
        [("a.isUnique()", 1), ("sets.union(a, a)", 2), ("a.isUniqueBy(x, x)", 14)]
    {
        let [short, long] = [1_000, 11_000].map(|length| {
            let vars = json!({"a": (0..length).collect::<Json>()});
            outcome(&cel, source, &vars, Planning::Optimised)["cost"].as_u64().unwrap()
        });
        assert_eq!(long - short, 10_000 * an_item, "{source}");
    }
}
