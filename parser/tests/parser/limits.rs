use kcel_parser::{Syntax, parse};

const RECURSION: &str = "expression recursion limit exceeded: 250";
const DEPTH: &str = "max recursion depth exceeded";

fn refusal(source: &str) -> Option<String> {
    let text = parse(source, Syntax::ALL).err()?.to_string();
    Some(text.strip_prefix("ERROR: <input>:-1:0: ").unwrap_or(&text).to_owned())
}

#[test]
fn nesting_stops_where_the_server_stops() {
    for (open, close, most, message) in [
        ("(", ")", 249, RECURSION),
        ("[", "]", 249, RECURSION),
        ("f(", ")", 249, RECURSION),
        ("a ? b : ", "", 249, RECURSION),
        ("a == (", ")", 124, RECURSION),
        ("a + b * (", ")", 83, RECURSION),
        ("", " + a", 250, DEPTH),
        ("", ".b", 250, DEPTH),
        ("", ".f()", 250, DEPTH),
        ("", ".map(x, x)", 250, DEPTH),
        ("(", "[0].b)", 125, DEPTH),
    ] {
        let nested = |count: usize| format!("{}a{}", open.repeat(count), close.repeat(count));
        assert_eq!(refusal(&nested(most)), None, "{open}{close}");
        assert_eq!(refusal(&nested(most + 1)).as_deref(), Some(message), "{open}{close}");
        let far_past = if open.is_empty() { DEPTH } else { RECURSION };
        assert_eq!(refusal(&nested(9_000)).as_deref(), Some(far_past), "{open}{close}");
    }
}

#[test]
fn logical_operators_and_prefixes_do_not_nest() {
    assert_eq!(refusal(&vec!["a"; 30_000].join("&&")), None);
    assert_eq!(refusal(&format!("{}a", "!".repeat(99_999))), None);
}

#[test]
fn length_is_counted_in_code_points() {
    let text = |length: usize| format!("'{}'", "é".repeat(length - 2));
    assert_eq!(refusal(&text(100_000)), None);
    assert_eq!(
        refusal(&text(100_001)).unwrap(),
        "expression code point size exceeds limit: size: 100001, limit 100000"
    );
}

#[test]
fn expansions_are_bounded() {
    assert_eq!(
        refusal(&format!("a{}", ".optMap(x, x)".repeat(60))).unwrap(),
        "expression node count exceeds limit: 400000"
    );
    assert_eq!(
        refusal(&format!("{}a{}", "a || a && !a.map(x, true, ".repeat(200), ")".repeat(200)))
            .unwrap(),
        DEPTH
    );
}
