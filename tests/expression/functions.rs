use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use kcel::{Environment, EvalErrorKind, Function, Opaque, Type, Validator};

use crate::bindings::outcome;
use crate::{dynamic, shown};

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

#[test]
fn bytes_and_times_go_in_and_out() {
    let environment = dynamic(&[])
        .with_function(Function::member("tail", |bytes: Vec<u8>| {
            bytes.get(1..).map(<[u8]>::to_vec)
        }))
        .with_function(Function::global("later", |at: SystemTime, by: Duration| at + by * 2))
        .with_function(Function::global("forever", || Duration::MAX))
        .with_function(Function::global("waits", |all: HashMap<String, Duration>| all))
        .with_function(Function::global("name", || "kcel"));
    for (source, expected) in [
        ("[b'abc'.tail(), b''.tail()]", r#"[optional.of(b"bc"), optional.none()]"#),
        (
            "later(timestamp('1969-12-31T23:59:58.25Z'), duration('0.5s'))",
            r#"timestamp("1969-12-31T23:59:59.25Z")"#,
        ),
        ("later(timestamp('9999-12-31T23:00:00Z'), duration('1h'))", "timestamp overflow"),
        ("later(timestamp(0), duration('-1s'))", "the function cannot take a negative duration"),
        ("forever()", "duration overflow"),
        ("waits({name(): duration('90s')})", r#"{"kcel": duration("1m30s")}"#),
    ] {
        assert_eq!(shown(&environment, source, |_| ()), expected, "{source}");
    }
}

#[derive(Clone, Debug, PartialEq)]
struct Coin(Arc<i64>);

impl Opaque for Coin {
    const NAME: &str = "shop.Coin";
}

#[test]
fn opaque_values_are_typed_compared_and_dispatched_on() {
    let environment = Environment::default()
        .with_variable("purse", Type::of::<Vec<Coin>>())
        .with_function(Function::global("coin", |cents: i64| Coin(cents.into())))
        .with_function(Function::member("size", |coin: Coin| *coin.0))
        .with_function(Function::member("matches", |coin: Coin, cents: String| {
            coin.0.to_string() == cents
        }))
        .with_function(Function::member("contains", |coin: Coin, part: String| {
            coin.0.to_string().contains(&part)
        }))
        .with_function(Function::global("_+_", |a: Coin, b: Coin| Coin((*a.0 + *b.0).into())))
        .with_function(Function::global("_<_", |a: Coin, b: Coin| a.0 < b.0));
    for (source, expected) in [
        ("purse[0] + purse[1] == coin(7)", "true"),
        (
            "[purse[0] < purse[1], coin(5) in purse, dyn(coin(2)) == 2, 1 < 2]",
            "[true, true, false, true]",
        ),
        ("(purse + purse).distinct().map(c, c.size())", "[2, 5]"),
        ("[dyn(purse[1]), dyn('abc')].map(x, x.size())", "[5, 3]"),
        ("[dyn(purse[1]), dyn('abc')].map(x, x.matches('5') && x.contains('5'))", "[true, false]"),
        ("[dyn(purse[1]), dyn(1)].map(x, x < x + x)", "[true, true]"),
        ("type(purse[0])", "shop.Coin"),
        ("purse[?0].value().size()", "2"),
        ("purse[0].cents", "type 'shop.Coin' does not support field selection"),
        ("purse[0] + 1", "found no matching overload for '_+_' applied to '(shop.Coin, int)'"),
    ] {
        let purse = || vec![Coin(2.into()), Coin(5.into())];
        let answer = shown(&environment, source, |it| it.set_opaque("purse", purse()).unwrap());
        assert_eq!(answer, expected, "{source}");
    }
    let error = environment.bindings().set_opaque("purse", Coin(1.into())).unwrap_err();
    assert_eq!(
        error.to_string(),
        r#"cannot set "purse": expected list(shop.Coin), found shop.Coin"#
    );
}

#[test]
fn an_opaque_value_lives_as_long_as_what_holds_it() {
    let cents = Arc::new(1);
    let weak = Arc::downgrade(&cents);
    let mint = Function::global("mint", move || weak.upgrade().map(Coin));
    let environment = dynamic(&["kept"]).with_function(mint);
    let (many, kept) = (
        environment.compile("lists.range(100).map(n, mint().value())").unwrap(),
        environment.compile("kept[99]").unwrap(),
    );
    let (mut first, mut second) = (many.bindings(), kept.bindings());
    for _ in 0..3 {
        second.set_value("kept", many.evaluate(&mut first).unwrap().value()).unwrap();
        assert_eq!(Arc::strong_count(&cents), 101);
    }
    drop(first);
    assert_eq!(kept.evaluate(&mut second).unwrap().value().as_opaque(), Some(&Coin(1.into())));
    second.set("kept", &0).unwrap();
    assert_eq!(Arc::strong_count(&cents), 1);
}

#[test]
fn a_price_by_size_is_charged_before_the_call_and_estimated() {
    let never = |_: String, _: Vec<i64>| -> bool { unreachable!("it is past the limit") };
    let priced =
        Function::member("scan", never).with_cost_by_size(|sizes| 1.0 + sizes[0] * sizes[1]);
    let environment =
        Environment::default().with_variable("text", Type::STRING).with_function(priced);
    assert_eq!(environment.compile("'abc'.scan([1, 2])").unwrap().estimated_cost(), 17..=17);

    let program = environment.compile("text.scan([1, 2])").unwrap();
    assert_eq!(program.estimated_cost(), 12..=u64::MAX);
    let mut bindings = program.bindings();
    bindings.set("text", &"a".repeat(600_000)).unwrap();
    assert_eq!(program.evaluate(&mut bindings).unwrap_err().kind(), EvalErrorKind::CostLimit);
}

#[test]
fn a_collision_is_an_error_wherever_functions_are_added() {
    type Any = serde_json::Value;
    let own = || Function::global("check", |_: Vec<Any>| true);
    for (function, reason) in [
        (
            Function::member("trim", |text: String| text),
            "collides with the built-in `string.trim() -> string`",
        ),
        (
            Function::global("size", |_: Vec<i64>| 0i64),
            "collides with the built-in `size(list(T)) -> int`",
        ),
        (
            Function::member("lowerAscii", |_: Any| true),
            "collides with the built-in `string.lowerAscii() -> string`",
        ),
        (own(), "collides with the earlier `check(list(dyn)) -> bool`"),
        (
            Function::global("check", |_: Vec<i64>| 0i64),
            "collides with the earlier `check(list(dyn)) -> bool`",
        ),
        (Function::global("has", |_: String| true), "collides with the macro `has(a.field)`"),
        (
            Function::member("filter", |_: Coin, _: i64, _: i64| true),
            "collides with the macro `filter(x, test)`",
        ),
        (
            Function::global("_[_]", |_: Coin, _: i64| true),
            "overloads an operator that cannot be overloaded",
        ),
    ] {
        let environment = dynamic(&[]).with_function(own()).with_function(function.clone());
        let error = environment.compile("1").unwrap_err().to_string();
        assert!(error.ends_with(reason), "{error}");
        let builder = Validator::builder().function(own()).function(function);
        assert!(builder.build().unwrap_err().to_string().ends_with(&error));
    }
}

#[test]
fn overloads_that_do_not_collide_each_get_their_calls() {
    let environment = dynamic(&["o"])
        .with_function(Function::global("kind", |_: i64| "global"))
        .with_function(Function::member("kind", |_: i64| "int"))
        .with_function(Function::member("kind", |_: serde_json::Value| "other"))
        .with_function(Function::global("value", |all: serde_json::Value| all.to_string()));
    let source = "[kind(1), 1.kind(), 'a'.kind(), o.n.kind(), string(size(value(o)))]";
    let answer = shown(&environment, source, |it| it.set_json("o", r#"{"n":1,"m":2}"#).unwrap());
    assert_eq!(answer, r#"["global", "int", "other", "int", "13"]"#);
}
