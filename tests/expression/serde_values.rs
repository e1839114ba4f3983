//! Rust values in, and results out.

use std::collections::BTreeMap;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use kcel::{Environment, Type};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize, Serializer};
use serde_json::json;

use crate::{dynamic, shown};

fn bound(declared: Type, value: &impl Serialize) -> String {
    let program = Environment::default().with_variable("x", declared).compile("x").unwrap();
    let mut bindings = program.bindings();
    match bindings.set("x", value) {
        Ok(()) => program.evaluate(&mut bindings).unwrap().value().to_string(),
        Err(error) => error.to_string().replace("cannot set \"x\": ", ""),
    }
}

fn converted<T: DeserializeOwned>(source: &str) -> Result<T, String> {
    let program = Environment::default().with_mixed_literals().compile(source).unwrap();
    let mut bindings = program.bindings();
    program.evaluate(&mut bindings).unwrap().value().deserialize().map_err(|it| it.to_string())
}

#[derive(Debug, Deserialize, PartialEq, Serialize)]
enum Shape {
    Dot,
    Circle(f32),
    Line(u8, i128),
    Box { side: Option<char> },
}

#[derive(Debug, Deserialize, PartialEq, Serialize)]
struct Drawing {
    shapes: Vec<Shape>,
    layers: BTreeMap<u32, (bool, ())>,
    #[serde(flatten)]
    rest: BTreeMap<String, String>,
}

#[test]
fn a_dyn_value_is_what_its_json_is_and_comes_back() {
    let drawing = Drawing {
        shapes: vec![
            Shape::Dot,
            Shape::Circle(0.1),
            Shape::Line(1, -2),
            Shape::Box { side: Some('é') },
        ],
        layers: [(7, (true, ()))].into(),
        rest: [("title".into(), "Sun".into())].into(),
    };
    let (environment, text) = (dynamic(&["x"]), serde_json::to_string(&drawing).unwrap());
    for source in [
        "x",
        "x.shapes[2].Line[1]",
        "x.shapes[3].Box.side",
        "x.shapes.map(s, s.?Circle)",
        "x.layers['7']",
    ] {
        let from_text = shown(&environment, source, |it| it.set_json("x", &text).unwrap());
        assert_eq!(shown(&environment, source, |it| it.set("x", &drawing).unwrap()), from_text);
    }
    assert_eq!(converted(&bound(Type::DYN, &drawing)), Ok(drawing));
}

#[test]
fn what_json_cannot_say_is_kept() {
    let large = 1u64 << 63;
    /// As serde_json's own, which is behind a feature.
    #[derive(Serialize)]
    #[serde(rename = "$serde_json::private::RawValue")]
    struct RawValue {
        text: &'static str,
    }
    let raw = RawValue { text: r#"{"a": [1]}"# };
    for (got, expected) in [
        (bound(Type::DYN, &(large, 5u64, f64::NAN)), r#"[9223372036854775808u, 5, double("NaN")]"#),
        (bound(Type::list(Type::UINT), &[large, 5]), "[9223372036854775808u, 5u]"),
        (bound(Type::INT, &large), "expected int, found 9223372036854775808u"),
        (bound(Type::DOUBLE, &f32::NEG_INFINITY), r#"double("-Inf")"#),
        (bound(Type::BYTES, &vec![0u8, 97]), r#"b"\x00a""#),
        (bound(Type::BYTES, &[1, 256]), "in item 1: expected a byte, found 256"),
        (bound(Type::DYN, &c"a"), r#"b"a""#),
        (bound(Type::list(Type::INT), &c"a"), "[97]"),
        (
            bound(Type::optional(Type::DURATION), &Some(Duration::from_millis(1500))),
            r#"optional.of(duration("1.5s"))"#,
        ),
        (bound(Type::DURATION, &"P1M"), r#"expected duration, found "P1M""#),
        (
            bound(Type::TIMESTAMP, &(UNIX_EPOCH + Duration::from_secs(60))),
            r#"timestamp("1970-01-01T00:01:00Z")"#,
        ),
        (bound(Type::map(Type::UINT, Type::BOOL), &BTreeMap::from([(7, true)])), "{7u: true}"),
        (bound(Type::DYN, &BTreeMap::from([([1], 1)])), "a key cannot be of type list"),
        (bound(Type::map(Type::STRING, Type::list(Type::DOUBLE)), &raw), r#"{"a": [1.0]}"#),
        (
            bound(Type::map(Type::STRING, Type::STRING), &raw),
            r#"in "a": expected string, found [1]"#,
        ),
        (
            bound(Type::list(Type::INT), &Shape::Box { side: None }),
            r#"expected list(int), found {"Box": {"side": null}}"#,
        ),
    ] {
        assert_eq!(got, expected);
    }
}

#[test]
fn what_no_program_reads_is_not_serialized() {
    struct Unread;
    impl Serialize for Unread {
        fn serialize<S: Serializer>(&self, _: S) -> Result<S::Ok, S::Error> {
            Err(serde::ser::Error::custom("it was read"))
        }
    }
    #[derive(Serialize)]
    struct Row {
        n: i32,
        secret: Unread,
    }
    let (environment, rows) = (dynamic(&["rows"]), [Row { n: 1, secret: Unread }]);
    assert_eq!(shown(&environment, "rows[0].n", |it| it.set("rows", &rows).unwrap()), "1");
    assert_eq!(bound(Type::DYN, &rows), r#"in item 0: in "secret": it was read"#);
}

#[test]
fn a_value_past_a_limit_is_refused() {
    struct Endless;
    impl Serialize for Endless {
        fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
            serializer.collect_seq(std::iter::repeat(&*"a".repeat(1 << 20)))
        }
    }
    assert_eq!(bound(Type::DYN, &Endless), "the value needs more than the memory limit of 256 MiB");

    let nested = |depth| (0..depth).fold(json!(1), |inner, _| [("a", inner)].into_iter().collect());
    assert_eq!(bound(Type::DYN, &nested(501)), "the value is nested more than 500 deep");
    let program = dynamic(&["x"]).compile("x").unwrap();
    let mut bindings = program.bindings();
    bindings.set("x", &nested(500)).unwrap();
    let back: serde_json::Value =
        program.evaluate(&mut bindings).unwrap().value().deserialize().unwrap();
    assert_eq!(back, nested(500));

    let huge = format!("[1]{}", ".map(a, dyn([a, a]))".repeat(60));
    assert_eq!(
        converted::<serde_json::Value>(&huge).unwrap_err(),
        "the value is too large or too deep to convert"
    );
}

#[test]
fn results_become_rust_types() {
    let source = "[b'ab', timestamp(60), duration('1.5s'), optional.of(1u), optional.none(), {1: 2}, quantity('1Ki')]";
    type Typed = (Vec<u8>, SystemTime, Duration, Option<i8>, Option<i8>, BTreeMap<u8, f64>, String);
    let (at, span) = (UNIX_EPOCH + Duration::from_secs(60), Duration::from_millis(1500));
    let typed = (b"ab".to_vec(), at, span, Some(1), None, [(1, 2.0)].into(), "1Ki".into());
    assert_eq!(converted::<Typed>(source), Ok(typed));
    let as_json = json!(["YWI=", "1970-01-01T00:01:00Z", "1.5s", 1, null, {"1": 2}, "1Ki"]);
    assert_eq!(converted(source), Ok(as_json));

    for (error, expected) in [
        (
            converted::<Duration>("duration('-1s')").err(),
            r#"serde's Duration cannot hold duration("-1s")"#,
        ),
        (converted::<(i8,)>("[1, 2]").err(), "invalid length 2, expected fewer items"),
        (converted::<Drawing>("{'shapes': []}").err(), "missing field `layers`"),
        (
            converted::<Drawing>("{'shapes': [{'Circle': 'big'}]}").err(),
            r#"in "shapes": in item 0: in "Circle": invalid type: string "big", expected f32"#,
        ),
    ] {
        assert_eq!(error.as_deref(), Some(expected));
    }
}
