use std::sync::Arc;

use crate::library::{compile, compile_with, declarations};

#[test]
fn messages_and_columns_are_the_servers() {
    for (source, expected) in [
        ("x", vec!["1: undeclared reference to 'x' (in container '')"]),
        ("1 + 'a'", vec!["3: found no matching overload for '_+_' applied to '(int, string)'"]),
        ("true.size()", vec!["10: found no matching overload for 'size' applied to 'bool.()'"]),
        (
            "'a' == null",
            vec!["5: found no matching overload for '_==_' applied to '(string, null)'"],
        ),
        ("[] && true", vec!["1: expected type 'bool' but found 'list(_var0)'"]),
        (
            "'a' || 1",
            vec![
                "1: expected type 'bool' but found 'string'",
                "8: expected type 'bool' but found 'int'",
            ],
        ),
        ("self.nothing + 1", vec!["5: undefined field 'nothing'"]),
        ("has('a'.b)", vec!["4: type 'string' does not support field selection"]),
        ("url('/').host", vec!["9: unexpected failed resolution of 'kubernetes.URL'"]),
        ("[1].all(x, x)", vec!["12: expected type 'bool' but found 'int'"]),
        (
            "[1].filter(x, x)",
            vec![
                "11: found no matching overload for '_?_:_' applied to '(int, list(int), list(int))'",
            ],
        ),
        ("[?1]", vec!["3: expected type 'optional_type(int)' but found 'int'"]),
        ("[1, any, 'a']", vec!["5: expected type 'int' but found 'dyn'"]),
        (
            "{1: 1, 'a': 'b'}",
            vec![
                "8: expected type 'int' but found 'string'",
                "13: expected type 'int' but found 'string'",
            ],
        ),
        ("Foo{a: x}", vec!["4: undeclared reference to 'Foo' (in container '')"]),
        ("any{}", vec!["4: 'dyn' is not a type"]),
        ("int{}", vec!["4: 'int' is not a message type"]),
        (
            "1.all(x, true)",
            vec![
                "1: expression of type 'int' cannot be range of a comprehension (must be list, map, or dynamic)",
            ],
        ),
    ] {
        let text = compile(source).unwrap_err().to_string();
        let errors: Vec<&str> =
            text.lines().filter_map(|line| line.strip_prefix("ERROR: <input>:1:")).collect();
        assert_eq!(errors, expected, "{source}");
    }
}

#[test]
fn help_says_what_to_do() {
    for (source, underlined, help) in [
        ("slef.hosts", "slef", "did you mean 'self'?"),
        ("hosts", "hosts", "did you mean 'self.hosts'?"),
        ("True", "True", "did you mean 'true'?"),
        ("[1].all(x, zebra)", "zebra", "the variables here are x, self, any"),
        ("self.Hosts", "self.Hosts", "did you mean 'hosts'?"),
        ("self.max", "self.max", "the property 'max-age' is written max__dash__age"),
        (
            "self.ports[0].zebra",
            "self.ports[0].zebra",
            "the fields here are big, name, number, small",
        ),
        ("self.hosts.length", "self.hosts.length", "did you mean 'size()'?"),
        ("url('/').host", "url('/').host", "did you mean 'getHost()'?"),
        ("'a'.contians('b')", "'a'.contians('b')", "did you mean 'contains'?"),
        ("optional.off(1)", "optional.off(1)", "did you mean 'optional.of'?"),
        ("[1].all(true)", "[1].all(true)", "the macro is written all(x, test) or all(k, v, test)"),
        ("[1].reverse()", "[1].reverse()", "it came in Kubernetes 1.34"),
        ("'a'.reverse()", "'a'.reverse()", "it is a kcel addition"),
        ("base64.encode(1)", "base64.encode(1)", "base64.encode() is a kcel addition"),
        (
            "self.?hosts.size()",
            "self.?hosts.size()",
            "an optional is opened with orValue(default), or with value() after hasValue()\n\
             there is no optional_type(list(string)).size(), but there is:\n  list(T).size() -> int\n  string.size() -> int",
        ),
    ] {
        let issues = compile(source).unwrap_err();
        let last = issues.as_slice().last().unwrap();
        assert_eq!(
            (&source[last.span.clone()], last.help.as_deref()),
            (underlined, Some(help)),
            "{source}"
        );
    }
}

#[test]
fn a_name_in_an_unavailable_call_gets_no_guess() {
    assert_eq!(compile("base64.encode(1)").unwrap_err().as_slice()[0].help, None);
}

#[test]
fn validators_see_their_calls_once_the_types_hold() {
    let mut declarations = declarations();
    declarations.add_validator(
        "url",
        Arc::new(|checked, call| match call.args[0].as_str() {
            Some("") => Err(checked.issue(&call.args[0], "invalid url argument")),
            _ => Ok(()),
        }),
    );
    let messages = |source| {
        compile_with(source, &declarations)
            .err()
            .map(|issues| issues.iter().map(|issue| issue.message.clone()).collect::<Vec<_>>())
    };
    assert_eq!(messages("url('/').getHost().contains('')"), None);
    assert_eq!(messages("[url('')]").unwrap(), ["invalid url argument"]);
    assert_eq!(messages("url('').getHost() + self.a").unwrap(), ["undefined field 'a'"]);
}
