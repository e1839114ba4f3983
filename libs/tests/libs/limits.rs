//! A cheap expression can ask for a huge value or endless work. Each must stop at a limit.

use kcel_runtime::Context;
use kcel_value::work::MAX_WORK;
use kcel_value::{Arena, MAX_DEPTH, MAX_MEMORY, Release};

use crate::support::{answer, check};

const MEMORY: &str = "operation cancelled: memory limit of 256 MiB exceeded";
const WORK: &str = "operation cancelled: work limit exceeded: values are too large or too deep";
const COST: &str = "operation cancelled: actual cost limit exceeded";

/// `body`, in which `x` is `seed` after `times` rounds of `step`.
fn grown(seed: &str, step: &str, times: usize, body: &str) -> String {
    let steps = format!("cel.bind(x, {step}, ").repeat(times);
    format!("cel.bind(x, {seed}, {steps}{body}{})", ")".repeat(times))
}

#[test]
fn growth_stops_at_a_limit() {
    let megabyte = |body| grown("dyn('a')", "x + x", 20, body);
    let lists = |body| grown("[1, 2, 3, 4]", "x + x", 14, body);
    check(&[
        (&grown("dyn('a')", "x + x", 40, "size(x)"), MEMORY),
        (&grown("dyn(b'a')", "x + x", 40, "size(x)"), MEMORY),
        (&grown("[1]", "x + x", 40, "size(x)"), MEMORY),
        (&megabyte("x.replace('a', x)"), MEMORY),
        (&megabyte("lists.range(1000).map(i, x).join()"), COST),
        (&lists("lists.range(1000).map(i, x).flatten()"), MEMORY),
        (&lists("x.distinct()"), COST),
        (&lists("sets.contains(x, x)"), COST),
        (&megabyte("matches('a', x + x)"), WORK),
        ("lists.range(9223372036854775807)", COST),
    ]);
}

/// The value or the error, in an evaluation that has already used up what `before` does.
fn after(before: impl Fn(&mut Context<'_>), source: &str) -> String {
    let program = kcel_libs::environment(Release::DEFAULT, true).compile(source).unwrap();
    let arena = Arena::new();
    let mut cx = Context::new(&arena);
    before(&mut cx);
    match program.evaluate(&mut cx, &[]) {
        Ok(value) => kcel_libs::literal::brief(value),
        Err(_) => cx.failure().to_string(),
    }
}

#[test]
fn memory_and_work_may_reach_their_limits() {
    let with_bytes = |left| move |cx: &mut Context<'_>| cx.reserve(MAX_MEMORY - left).unwrap();
    assert_eq!(after(with_bytes(16_000), "size(lists.range(1000))"), "1000");
    assert_eq!(after(with_bytes(15_999), "size(lists.range(1000))"), MEMORY);
    assert_eq!(after(with_steps(1000), "-1 in lists.range(1000)"), "false");
    assert_eq!(after(with_steps(999), "-1 in lists.range(1000)"), WORK);
}

fn with_steps(left: u64) -> impl Fn(&mut Context<'_>) {
    move |cx| cx.work(MAX_WORK - left).unwrap()
}

#[test]
fn work_that_costs_little_is_counted() {
    let shared = ("dyn([1])", "dyn([x, x])", 10);
    let (list, words) = (("dyn([1])", "x + x", 12), ("['']", "x + x", 12));
    let text = ("dyn('1')", "x + x", 17);
    for ((seed, step, times), test) in [
        (shared, "x == x"),
        (shared, "x in [x]"),
        (shared, "x in {x: 1}"),
        (shared, "![x, x].isUnique()"),
        (shared, "size([x, x].distinct()) == 1"),
        (shared, "size(sets.union([x], [x])) == 1"),
        (shared, "sets.contains([x], [x])"),
        (shared, "sets.intersects([x], [x])"),
        (list, "!(0 in x)"),
        (list, "!x.exists_one(y, false)"),
        (list, "!x.exists_one(y, y in [])"),
        (("dyn([1])", "x + x", 6), &format!("x.all(y, y == 1{})", " && true".repeat(300))),
        (words, "x.isSorted()"),
        (words, "x.join() == ''"),
        (words, "x.indexOf('a') < 0"),
        (text, "size(x) > 0"),
        (text, "x <= x"),
        (text, "x in [x]"),
        (text, "x in {x: 1}"),
        (text, "x.contains('')"),
        (text, "matches(x, '1')"),
        (text, "![x, x].isUnique()"),
        (("dyn('0s')", "x + x", 12), "duration(x) == duration('0s')"),
        (("dyn('/a')", "x + x", 10), "cel.bind(u, url(x), u.getHost() == '')"),
        (("dyn('a')", "x + x", 12), "x.find('a+') != ''"),
        (("dyn('A')", "x + x", 7), "size(x.findAll('.*[^A-Z]|[A-Z]')) > 0"),
        (("dyn('é')", "x + x", 7), r"x.matches(r'\pL{100}')"),
        (("dyn('a')", "x + x", 5), "!'b'.matches(x + string(i))"),
    ] {
        let repeated = |turns| {
            let body = format!("lists.range({turns}).all(i, {test}) || true");
            after(with_steps(300_000), &grown(seed, step, times, &body))
        };
        assert_eq!([repeated(1), repeated(200)], ["true", WORK], "{test}");
    }
}

#[test]
fn one_long_call_heeds_the_interrupt() {
    let environment = kcel_libs::environment(Release::DEFAULT, true);
    let (shared, letters) = (("dyn([1])", "dyn([x, x])", 22), ("dyn('A')", "x + x", 16));
    for ((seed, step, times), call) in [
        (shared, "x == x"),
        (shared, "[x, x].isUnique()"),
        (shared, "dyn([x]).indexOf(1)"),
        (letters, "dyn(x).findAll('.*[^A-Z]|[A-Z]', 5000)"),
        (letters, r"matches(x, r'\pL{900}b')"),
        (letters, "matches(x, '[A-Z]{900}b')"),
        ((r"dyn(r'\pL')", "x + x", 12), "matches('a', '(?i)[' + x + ']')"),
        (("dyn('a{1000}')", "x + x", 11), "matches('a', x)"),
    ] {
        let program = environment.compile(&grown(seed, step, times, call)).unwrap();
        let (arena, asked) = (Arena::new(), std::cell::Cell::new(0));
        // Not at once, so that it is asked from within the call.
        let interrupt = || asked.replace(asked.get() + 1) >= 30;
        let mut cx = Context::new(&arena);
        cx.set_interrupt(&interrupt);
        assert!(program.evaluate(&mut cx, &[]).is_err(), "{call}");
        assert_eq!(cx.failure().message, "operation interrupted", "{call}");
        assert!(cx.meter().steps_left() > MAX_WORK as i64 * 9 / 10, "{call}");
    }
}

#[test]
fn values_too_deep_to_compare_are_not_taken_to_differ() {
    for (open, close) in [("[", "]"), ("{", ": 1}"), ("optional.of(", ")")] {
        let step = format!("dyn({}x{})", open.repeat(16), close.repeat(16));
        let nested = |times, test| {
            let wrapped = format!("[dyn(1)]{}", format!(".map(x, {step})").repeat(times));
            after(|_| {}, &format!("{wrapped}.all(x, {test})"))
        };
        for test in [
            "x == x",
            "!(dyn(x) in dyn([x])) == false",
            "size([x, x].distinct()) == 1",
            "![x, x].isUnique()",
        ] {
            assert_eq!(nested(MAX_DEPTH / 16, test), "true", "{open} {test}");
            assert_eq!(nested(MAX_DEPTH / 16 + 1, test), WORK, "{open} {test}");
        }
        let among_many = "!(lists.range(20).map(i, dyn(i)) + [x, x]).isUnique()";
        assert_eq!(nested(MAX_DEPTH / 16, among_many), "true", "{open}");
        assert_eq!(nested(200, among_many), WORK, "{open}");
    }
}

#[test]
fn deep_items_that_differ_only_at_the_bottom_do_not_collide() {
    let item = format!("{}i{}", "[".repeat(40), "]".repeat(40));
    let source = format!("lists.range(1000).map(i, {item}).isUnique()");
    assert_eq!(after(with_steps(400_000), &source), "true");
}

#[test]
fn quantities_and_patterns_may_reach_their_limits() {
    let environment = kcel_libs::environment(Release::DEFAULT, true);
    let sum = |exponent| format!("sign(quantity('1e{exponent}').add(1)) == 1");
    let nested = |depth| {
        format!("'a'.matches(dyn('' + '{}a{}'))", "(?:b|".repeat(depth), ")*".repeat(depth))
    };
    let counted = |count| format!("'a'.matches('' + 'a{{1,{count}}}')");
    for (within, past, limit) in [
        (sum(4095), sum(4097), "4096"),
        (nested(49), nested(51), "nests too deeply"),
        (counted(1000), counted(1001), "invalid repeat count"),
    ] {
        assert_eq!(answer(&environment, &within), "true", "{within}");
        let refusal = answer(&environment, &past);
        assert!(refusal.contains(limit), "{refusal}");
    }
}
