//! Our additions in a CRD, with extensions and without.

use kcel_lint::{Options, lint};
use kcel_status::UnknownFields;

use super::{advice, assert_each_contains, crd, errors, stock};

fn on_list(rule: &str) -> String {
    format!(
        "properties: {{l: {{type: array, maxItems: 9, items: {{type: string, maxLength: 9}}, rules: [{rule}]}}}}"
    )
}

#[test]
fn an_addition_is_named_without_extensions_and_accepted_with_them() {
    let cases = [
        (
            on_list("{rule: self.isUnique()}"),
            false,
            "`isUnique` is an addition of kcel: a stock cluster refuses",
        ),
        (on_list("{rule: 'self.isUniqueBy(x, x)'}"), false, "`isUniqueBy` is an addition"),
        (on_list("{rule: 'self.all(x, path.isAbs(x))'}"), false, "`path.isAbs` is an addition"),
        (
            on_list("{rule: \"format.named('portName').hasValue()\"}"),
            true,
            "the format `portName` is an addition",
        ),
        (
            on_list("{rule: 'true', messageExpression: self}"),
            false,
            "gives several messages is an addition",
        ),
        (
            on_list("{rule: 'true', reason: FieldValueTooMany}"),
            false,
            "the reason `FieldValueTooMany` is an addition",
        ),
        (
            on_list("{rule: 'true', severity: Warning}"),
            true,
            "`severity` is an addition of kcel: a stock cluster ignores it",
        ),
        (
            "x-kcel-variables: [{name: a, expression: '1'}]".into(),
            true,
            "`x-kcel-variables` is an addition",
        ),
        (
            "properties: {p: {type: string, format: portName}}".into(),
            true,
            "a stock cluster ignores it, and takes any string",
        ),
        ("allOf: [{rules: [{rule: 'true'}]}]".into(), false, "a rule inside `allOf`"),
        (
            "allOf: [{additionalProperties: {type: string}}]".into(),
            false,
            "`additionalProperties` inside `allOf`",
        ),
        (
            "properties: {p: {oneOf: [{type: string}, {type: number}]}}".into(),
            false,
            "a `oneOf` of string and number",
        ),
        (
            "properties: {p: {type: array, items: {type: string}, enum: [a]}}".into(),
            true,
            "refuses every list",
        ),
        (
            "properties: {a: {type: string}, b: {$ref: '#/properties/spec/properties/a'}}".into(),
            false,
            "`$ref` is an addition",
        ),
    ];
    for (spec, is_allowed, wanted) in cases {
        let report = lint(
            &crd(&spec),
            Options { unknown_fields: UnknownFields::Warn, ..Options::default() },
        );
        assert_eq!(report.is_allowed(), is_allowed, "{spec}");
        assert_each_contains(&advice(&report), &[wanted]);

        let report = lint(&crd(&spec), Options { extensions: true, ..Options::default() });
        assert_eq!(
            (errors(&report), advice(&report), report.warnings),
            Default::default(),
            "{spec}"
        );
    }
}

#[test]
fn the_expressions_that_extensions_add_are_checked() {
    let with_extensions =
        |spec| errors(&lint(&crd(spec), Options { extensions: true, ..Options::default() }));
    let below = "x-kcel-variables: [{name: most, expression: '3'}], properties: {a: {type: integer, rules: [{rule: self < variables.most}]}}";
    assert_each_contains(&with_extensions(below), &[]);
    assert_each_contains(&with_extensions("rules: [{forEach: '[1]'}]"), &[]);
    assert_each_contains(&with_extensions("rules: [{message: a}]"), &["rule is not specified"]);
    assert_each_contains(
        &with_extensions("x-kcel-variables: [{name: a, expression: self.b}]"),
        &["undefined field 'b'"],
    );
    assert_each_contains(
        &with_extensions("x-kcel-defaults: [{field: a, expression: '1'}]"),
        &["must name a property"],
    );
    assert_each_contains(
        &with_extensions("rules: [{rule: 'true', severity: Mild}]"),
        &["expected Error or Warning"],
    );
}

#[test]
fn an_unknown_format_is_mentioned_once() {
    let report = stock("properties: {a: {type: string, format: emial}}");
    assert_each_contains(
        &Vec::from_iter(report.warnings.iter().map(super::told)),
        &["unrecognized format \"emial\" | did you mean `email`?"],
    );
    assert_each_contains(&advice(&report), &[]);
    let refused = stock("properties: {a: {type: string, format: emial}, b: {}}");
    assert_each_contains(&advice(&refused), &["the format `emial` is unknown"]);
    assert_each_contains(
        &advice(&stock("properties: {a: {type: integer, format: uint8}}")),
        &["the format `uint8` is unknown"],
    );
    assert_each_contains(
        &advice(&stock("properties: {a: {type: string, format: k8s-long-name}}")),
        &["checked from 1.35"],
    );
}
