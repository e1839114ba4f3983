//! Kubernetes' libraries where the recorded cases do not reach: other releases, and our limits.

use kcel_checker::{NoHints, estimate};
use kcel_libs::environment;
use kcel_runtime::Planning;
use kcel_value::Release;
use serde_json::Value as Json;

use crate::support::{answer, check, outcome};

/// What `observe` gives in the release before 1.`minor`, and in that release.
fn around<T>(minor: u16, observe: impl Fn(&kcel_runtime::Environment) -> T) -> [T; 2] {
    [minor - 1, minor].map(|minor| observe(&environment(Release::v1(minor), false)))
}

#[test]
fn functions_come_with_their_release() {
    for (source, since) in [("isSemver('1.0.0')", 33), ("[1].includes(1)", 37)] {
        assert_eq!(around(since, |cel| cel.compile(source).is_ok()), [false, true], "{source}");
    }
}

#[test]
fn a_lone_surrogate_is_refused_from_1_33() {
    assert_eq!(around(33, |cel| cel.compile(r"'\ud800'").is_ok()), [true, false]);
    assert_eq!(answer(&environment(Release::v1(32), false), r"'\ud800' == '\ufffd'"), "true");
}

#[test]
fn answers_change_with_the_release() {
    for (source, since, expected) in [
        ("cidr('10.0.0.0/8').containsCIDR('10.1.0.0/16')", 33, ["false", "true"]),
        ("isURL('https://[name]/')", 34, ["true", "false"]),
        ("isURL('https://a:1:2/')", 36, ["true", "false"]),
        ("isURL('https://a[::1]/')", 36, ["true", "false"]),
        (
            "format.qualifiedName().validate('a/b/c').value()[0].contains('label key')",
            35,
            ["false", "true"],
        ),
    ] {
        assert_eq!(around(since, |cel| answer(cel, source)), expected, "{source}");
    }
}

#[test]
fn costs_change_with_the_release() {
    let source = "matches('twenty-one characters', '^[a-z]+')";
    let cost = |cel: &_| outcome(cel, source, &Json::Null, Planning::Plain)["cost"].clone();
    assert_eq!(around(37, cost), [1, 6]);
    for (source, since, expected) in [
        ("ip('::1') == ip('::2')", 32, [1_844_674_407_370_955_266, 3]),
        ("dyn({'a': 1}).a", 38, [31, 32]),
    ] {
        let most = around(since, |cel| estimate(&cel.check(source).unwrap(), &NoHints).max);
        assert_eq!(most, expected, "{source}");
    }
}

#[test]
fn includes_takes_a_list_or_a_single_value() {
    let latest = environment(Release::LATEST, false);
    let source = "[[1, 2].includes(2.0), [[1]].includes(1), 'ab'.includes('a'), 1.includes(1u)]";
    assert_eq!(answer(&latest, source), "[true,false,false,true]");
}

#[test]
fn huge_quantities_are_compared_but_not_written_out() {
    check(&[
        ("quantity('1e999999999').isGreaterThan(quantity('1Ei'))", "true"),
        ("quantity('1e999999999').add(1)", "quantity exceeds the limit of 4096 digits"),
        ("quantity('1e60').add(1).sub(quantity('1e60')) == quantity('1')", "true"),
    ]);
}

#[test]
fn a_bad_constant_pattern_is_explained() {
    let error = environment(Release::DEFAULT, false).compile("'a'.matches('a**')").unwrap_err();
    let help = error.issues()[0].help.as_deref();
    assert_eq!(help, Some("error parsing regexp: invalid nested repetition operator: `**`"));
}
