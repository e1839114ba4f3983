//! What differs between Kubernetes releases, as read from the source of each.

use kcel_libs::{environment, environment_for_new_rules};
use kcel_runtime::Planning;
use kcel_value::Release;
use serde_json::Value as Json;

use crate::support::{answer, outcome};

#[test]
fn a_library_is_there_from_its_release_and_in_new_rules_from_the_next() {
    for (source, stored, new) in [
        ("[1].all(i, v, v > i)", 32, 33),
        ("[2, 1].sort()", 34, 35),
        ("[2, 1].sortBy(x, x)", 34, 35),
        ("[1].first()", 33, 33),
        ("{'a-b': 1}.`a-b`", 37, 37),
    ] {
        for release in Release::supported() {
            let compiles = environment(release, false).compile(source).is_ok();
            assert_eq!(compiles, release.minor() >= stored, "{source} in {release}");
            let compiles = environment_for_new_rules(release, false).compile(source).is_ok();
            assert_eq!(compiles, release.minor() >= new, "{source} in new rules of {release}");
        }
    }
}

#[test]
fn an_addition_is_refused_with_the_reason() {
    for source in ["math.ceil(1.5)", "math.least(1, 2)", "cel.bind(x, 1, x)", "'a'.reverse()"] {
        assert!(environment(Release::LATEST, true).compile(source).is_ok(), "{source}");
        let error = environment(Release::LATEST, false).compile(source).unwrap_err();
        let mut help = error.issues().iter().filter_map(|issue| issue.help.as_deref());
        assert!(help.any(|help| help.contains("turn on extensions")), "{source}: {error:?}");
    }
}

#[test]
fn behaviour_changes_with_the_servers_cel_go() {
    for (source, since, before, after) in [
        ("'abc'.indexOf('c', 3)", 32, "index out of range: 3", "-1"),
        ("''.lastIndexOf('a')", 34, "index out of range: -1", "-1"),
        ("'abc'.indexOf('', 9)", 37, "9", "3"),
        ("'abc'.lastIndexOf('', -1)", 37, "-1", "index out of range: -1"),
        ("lists.range(-1)", 37, "[]", "lists.range: size must be non-negative, got -1"),
        (
            "duration(1 + 1)",
            37,
            "type conversion error from 'int' to 'google.protobuf.Duration'",
            "ERROR: <input>:1:9: found no matching overload for 'duration' applied to '(int)'",
        ),
    ] {
        let since = Release::v1(since);
        assert_eq!(answer(&environment(since.previous(), false), source), before);
        assert_eq!(answer(&environment(since, false), source), after);
    }
}

#[test]
fn an_affix_test_is_charged_for_the_affix_from_1_37() {
    let source = format!("['{}'].exists(s, s.startsWith('a'))", "a".repeat(100));
    let cost = |minor| {
        let environment = environment(Release::v1(minor), false);
        outcome(&environment, &source, &Json::Null, Planning::Optimised)["cost"].as_u64().unwrap()
    };
    assert_eq!(cost(36) - cost(37), 9);
}
