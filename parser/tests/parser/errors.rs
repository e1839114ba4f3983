use kcel_parser::{Syntax, parse};

#[test]
fn errors_other_than_syntax_errors_are_the_servers() {
    let syntax = Syntax::STANDARD | Syntax::TWO_VARIABLE | Syntax::SORT_BY | Syntax::MATH;
    for (source, expected) in [
        ("-(9223372036854775808)", "3: invalid int literal"),
        ("18446744073709551616u", "1: invalid uint literal"),
        ("1e999", "1: invalid double literal"),
        (r"'\ud800'", "1: invalid unicode code point"),
        (r"b'\u0041'", "1: unable to unescape string"),
        ("for + if()", "1: reserved identifier: for|7: reserved identifier: if"),
        ("has(m['a'])", "6: invalid argument to has() macro"),
        ("l.all(a.b, true)", "8: argument must be a simple name"),
        ("l.map(1, 1)", "7: argument is not an identifier"),
        ("l.all(k, k, true)", "10: duplicate variable name: k"),
        ("l.exists(__result__, true)", "10: iteration variable overwrites accumulator variable"),
        (
            "'a'.sortBy(x, x)",
            "1: sortBy can only be applied to a list, identifier, comprehension, call or select expression",
        ),
        ("math.least()", "1: math.least() requires at least one argument"),
        ("math.least([])", "12: math.least() invalid single argument value"),
        ("math.greatest(1, 'a')", "18: math.greatest() simple literal arguments must be numeric"),
        ("a.`b`", "3: unsupported syntax: '`'"),
        ("a.?b[?c]", "2: unsupported syntax '.?'|5: unsupported syntax '[?'"),
    ] {
        let text = parse(source, syntax).unwrap_err().to_string();
        let errors: Vec<&str> =
            text.lines().filter_map(|line| line.strip_prefix("ERROR: <input>:1:")).collect();
        assert_eq!(errors.join("|"), expected, "{source}");
    }
}

#[test]
fn syntax_errors_mark_the_place_and_advise() {
    for (source, marked, message, help) in [
        (" // nothing", "", "the expression is empty", ""),
        ("a +", "", "expected an expression, but the expression ends", ""),
        ("f([1, 2", "[", "'[' is never closed", ""),
        ("[1 2]", "2", "expected ',' or ']', found '2'", ""),
        ("{'a' 'b'}", "'b'", "expected ':' and the key's value, found 'b'", ""),
        ("f(a,)", ")", "expected an expression, found ')'", "no comma after its last"),
        ("a = 1", "=", "unexpected character '='", "=="),
        ("a\u{a0}", "\u{a0}", r"unexpected character '\u{a0}'", ""),
        ("a and b", "and", "expected an operator or the end of the expression, found 'and'", "&&"),
        ("m.in", "in", "expected a field name, found 'in'", "__in__"),
        ("m?.a", "?.", "'?.' is not an operator", "a.?b"),
        ("a ? b ? 1 : 2 : 3", "?", "expected the ':' of 'test ? a : b', found '?'", "parentheses"),
        ("-!a", "!", "expected an expression, found '!'", "parentheses"),
        ("a == 'b\n'", "'b", "this string is never closed", "triple-quoted"),
        ("'b", "'b", "this string is never closed", "triple-quoted"),
        (r"'^\d+'", r"\d", r"invalid escape sequence '\d'", "raw string"),
        (r"'\é'", r"\é", r"invalid escape sequence '\é'", "raw string"),
        (r"'\u12'", r"\u", r"invalid escape sequence '\u'", "four hexadecimal"),
        ("f(5s)", "s", "expected ',' or ')', found 's'", "duration('5s')"),
    ] {
        let issues = parse(source, Syntax::ALL).unwrap_err();
        let [issue] = issues.as_slice() else { panic!("{source}: {issues}") };
        assert_eq!(
            (&source[issue.span.clone()], issue.message.as_str()),
            (marked, &*format!("Syntax error: {message}"))
        );
        assert_eq!(issue.help.is_some(), !help.is_empty(), "{source}");
        assert!(
            issue.help.as_deref().unwrap_or_default().contains(help),
            "{source}: {:?}",
            issue.help
        );
    }
}

#[test]
fn the_snippet_counts_code_points_and_widens_as_cel_go_does() {
    let text = parse("a &&\n\t'日本' == if", Syntax::ALL).unwrap_err().to_string();
    assert_eq!(
        text,
        "ERROR: <input>:2:10: reserved identifier: if\n |  '日本' == if\n | ..．．.....^"
    );
    let long = parse(&format!("if{}", " ".repeat(20_000)), Syntax::ALL).unwrap_err().to_string();
    assert_eq!(long, "ERROR: <input>:1:1: reserved identifier: if");
}
