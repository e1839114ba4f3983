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
