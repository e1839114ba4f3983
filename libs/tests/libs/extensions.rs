//! cel-go's libraries that Kubernetes leaves out, and trees that were never checked.

use kcel_runtime::Context;
use kcel_value::{Arena, Release, Type, Value};

use crate::support::check;

#[test]
fn math() {
    check(&[
        ("type(math.greatest(1, 1.0, 1u))", r#""int""#),
        ("math.least(18446744073709551615u, -1)", "-1"),
        ("math.least(dyn([]))", "math.@min(list) argument must not be empty"),
        ("math.greatest(1, 0.0 / 0.0)", "NaN values cannot be ordered: math.@max"),
        ("math.greatest([dyn(1), dyn('a')])", "no such overload: math.@max"),
        ("math.abs(-9223372036854775808)", "integer overflow"),
        ("[math.sign(-0.0), math.sign(0.0 / 0.0), math.sqrt(-1)]", r#"[0.0,"NaN","NaN"]"#),
        ("[math.bitShiftLeft(1, 64), math.bitShiftRight(-1, 4294967296)]", "[0,0]"),
        ("math.bitShiftLeft(1, 63)", "-9223372036854775808"),
        ("math.bitShiftLeft(1u, -1)", "math.bitShiftLeft() negative offset: -1"),
        ("math.bitNot(0u)", "18446744073709551615"),
        ("math.ceil(dyn(1))", "no such overload: math.ceil(int)"),
    ]);
}

#[test]
fn encoders_bindings_and_reverse() {
    check(&[
        (r"string(base64.decode('aGVs\r\nbG8='))", r#""hello""#),
        ("base64.encode(b'')", r#""""#),
        ("base64.decode('a-b_')", "illegal base64 data: Invalid symbol 45, offset 1."),
        ("cel.bind(x, 1 / 0, 2)", "2"),
        ("cel.bind(x, 1, cel.bind(x, x + 1, x * x))", "4"),
        ("[dyn('a😀').reverse(), dyn([1, 2]).reverse()]", r#"["😀a",[2,1]]"#),
    ]);
}

#[test]
fn regex() {
    check(&[
        ("regex.extract('hello world', 'hello(.*)')", r#"" world""#),
        ("regex.extract('HELLO', 'hello').hasValue()", "false"),
        ("regex.extract('b ab', '(a)?b').hasValue()", "false"),
        ("regex.extract('abc', '^')", r#""""#),
        ("regex.extract('abcd', '(?:(.)(?:x|))+')", r#""d""#),
        (r"regex.extractAll('b ab éb', r'(\pL)?b')", r#"["a","é"]"#),
        ("regex.extractAll('baac', 'a*')", r#"["","aa",""]"#),
        (
            "regex.extractAll('a', '(a)(?P<n>b)')",
            r#"regular expression has more than one capturing group: "(a)(?P<n>b)""#,
        ),
        (r"regex.replace('foo bar', '(fo)o (ba)r', r'\2\\\1\0')", r#""ba\\fofoo bar""#),
        (r"regex.replace('ab', '(a)|(b)', r'[\1,\2]')", r#""[a,][,b]""#),
        (r"regex.replace('ab', '((a)|b)+', r'\1\2')", r#""ba""#),
        (r"regex.replace('ab b', r'\b(b)', r'<\1>')", r#""ab <b>""#),
        ("regex.replace('aé', '', '-')", r#""-a-é-""#),
        ("[0, 1, -3].map(n, regex.replace('aba', 'a', 'x', n))", r#"["aba","xba","xbx"]"#),
        (r"regex.replace('a', 'b', r'\x')", r#""a""#),
        (r"regex.replace('a', 'a', '\\')", r"invalid replacement string: '\' \ not allowed at end"),
        (
            r"regex.replace('a', 'a', r'\é')",
            r"invalid replacement string: '\é' \ must be followed by a digit or \",
        ),
        (
            r"regex.replace('a', '(a)', r'\2')",
            "replacement string references group 2 but regex has only 1 group(s)",
        ),
        ("['('].map(p, regex.extract('a', p))", "error parsing regexp: missing closing ): `(`"),
        ("regex.replace(dyn(1), 'a', 'b')", "no such overload"),
        (
            "cel.bind(s, lists.range(5000).map(n, 'a').join(), regex.replace(s, '', s))",
            "operation cancelled: actual cost limit exceeded",
        ),
        ("cel.bind(regex, 'aa', regex.replace('a', 'b'))", r#""bb""#),
    ]);
    let nested = format!("regex.replace('a', '{}a{}', r'<\\9>')", "(".repeat(990), ")".repeat(990));
    check(&[(&nested, r#""<a>""#)]);
}

#[test]
fn blocks() {
    check(&[
        ("cel.block([1, cel.index(0) + 1, 1 / 0], cel.index(1) * cel.index(1))", "4"),
        ("cel.block([{'a': 1}, has(cel.index(0).a)], cel.index(1) ? cel.index(0).a : 0)", "1"),
        ("[1, 2].map(cel.iterVar(0, 0), cel.iterVar(0, 0) + 1)", "[2,3]"),
        (
            "cel.block([cel.index(1), 2], 3)",
            "ERROR: <input>:1:21: undeclared reference to 'cel.index(1)' (in container '')",
        ),
        (
            "cel.block([], 3)",
            "ERROR: <input>:1:11: cel.block() requires a list literal of one or more values",
        ),
        (
            "cel.block([1], cel.index(-1))",
            "ERROR: <input>:1:26: cel.index() requires int literals that are not negative",
        ),
    ]);
    let long = |count| format!("cel.block([{}], cel.index(99))", "7,".repeat(count));
    let too_deep = "ERROR: <input>:-1:0: max recursion depth exceeded";
    check(&[(&long(248), "7"), (&long(249), too_deep)]);

    let source = "cel.block([[1], cel.block([2], 3)], cel.index(0).all(cel.iterVar(0, 1), true))";
    let environment = kcel_libs::environment(Release::DEFAULT, true);
    assert_eq!(environment.parse(source).unwrap().to_string(), source);
}

#[test]
fn an_unchecked_name_is_looked_up_in_the_container_before_a_macros_variable() {
    let mut environment = kcel_libs::environment(Release::DEFAULT, false);
    environment.declarations.set_container("a");
    environment.add_variable("a.y", Type::Dyn);
    let tree = environment.parse("[0].map(y, y)[0] + [1].map(z, z)[0]").unwrap();
    let (program, arena) = (environment.plan_unchecked(&tree).unwrap(), Arena::new());
    let result = program.evaluate(&mut Context::new(&arena), &[Value::int(40)]);
    assert_eq!(result.unwrap().as_int(), Some(41));
}

#[test]
fn an_unchecked_call_cannot_be_planned_if_its_only_overload_takes_other_arguments() {
    let environment = kcel_libs::environment(Release::DEFAULT, false);
    let error = environment.plan_unchecked(&environment.parse("a.trim(1)").unwrap()).unwrap_err();
    assert_eq!(error.to_string(), "program instantiation failed: no such overload: trim(lhs, rhs)");
}
