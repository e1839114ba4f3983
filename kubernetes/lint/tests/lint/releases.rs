//! Differences between releases. But for 1.34 they are read from the source, not recorded.

use kcel_lint::{Options, Report, lint, oldest_release};
use kcel_value::Release;

use super::{assert_each_contains, crd, told};

fn at(minor: u16, spec: &str) -> Report {
    lint(&crd(spec), Options { release: Release::v1(minor), ..Options::default() })
}

#[test]
fn the_oldest_release_is_the_one_after_the_newest_library() {
    let oldest = |rule: &str| {
        let spec = format!(
            "properties: {{l: {{type: array, maxItems: 9, items: {{type: integer}}, rules: [{{rule: '{rule}'}}]}}}}"
        );
        let oldest = oldest_release(&crd(&spec), Options::default())?;
        Some((oldest.release.minor(), oldest.needs.iter().map(told).collect::<Vec<_>>()))
    };
    assert_eq!(oldest("self.isSorted()"), Some((31, Vec::new())));
    assert_eq!(oldest("self.all(i, x, x > i)").unwrap().0, 33);
    let (minor, needs) = oldest("self.sort() == self && self.all(i, x, x > i)").unwrap();
    assert_eq!(minor, 35);
    assert_each_contains(&needs, &["Kubernetes 1.34 refuses this: `sort`"]);
    assert_eq!(oldest("self.nope()"), None);
}

#[test]
fn warnings_grow_with_the_release() {
    let spec = "properties: {a: {type: string, format: x}, b: {type: integer, format: uint8}, c: {type: string, format: k8s-short-name},
        d: {type: array, x-kubernetes-list-type: set, items: {type: object, x-kubernetes-map-type: atomic}}}";
    let cases: [(u16, &[&str]); 5] = [
        (33, &[]),
        (34, &["\"x\"", "\"k8s-short-name\""]),
        (35, &["\"x\""]),
        (36, &["\"x\"", "\"uint8\""]),
        (37, &["\"x\"", "\"uint8\"", "set for items of type \"object\""]),
    ];
    for (minor, wanted) in cases {
        assert_each_contains(&Vec::from_iter(at(minor, spec).warnings.iter().map(told)), wanted);
    }
}

#[test]
fn wording_was_different_before_1_34() {
    let message = |spec| at(33, spec).errors[0].cause.message();
    assert_eq!(
        message("rules: [{rule: 'true', message: ' '}]"),
        r#"Invalid value: " ": message must be non-empty if specified"#
    );
    assert!(
        message("rules: [{rule: '1'}]")
            .starts_with(r#"Invalid value: apiextensions.ValidationRule{Rule:"1", Message:"","#)
    );
}
