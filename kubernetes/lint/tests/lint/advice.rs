//! Advice on rules that install and then misbehave.

use kcel_lint::{Options, lint};
use serde_json::json;

use super::{advice, assert_each_contains, crd_of, errors, stock, yaml};

const FIELDS: &str = "required: [must], properties: {
    a: {type: integer}, b: {type: integer}, must: {type: integer}, given: {type: integer, default: 1},
    flag: {type: boolean}, mode: {type: string, enum: [A, B], default: A}, namespace: {type: integer},
    o: {type: object, properties: {c: {type: integer}}},
    l: {type: array, maxItems: 9, default: [], items: {type: object, properties: {c: {type: integer}}}},
    m: {type: object, maxProperties: 9, default: {}, additionalProperties: {type: integer}}}";

/// The fields of which advice of one kind is given, for some rules on an object with `FIELDS`.
fn fields(code: &str, rules: &[&str], keywords: &str) -> Vec<String> {
    let rules = json!(rules.iter().map(|rule| json!({"rule": rule})).collect::<Vec<_>>());
    let report = stock(&format!("{FIELDS}, {keywords} rules: {rules}"));
    assert_eq!(errors(&report), [""; 0], "{rules}");
    let findings = report.advice.iter().filter(|finding| finding.code == code);
    findings.map(|finding| finding.text.split('`').nth(1).unwrap().replace("spec.", "")).collect()
}

#[test]
fn a_read_is_reported_only_if_some_object_makes_it_fail() {
    let cases: &[(&str, &[&str])] = &[
        ("self.a > 0", &["a"]),
        ("self.a > self.b + self.a", &["a", "b"]),
        ("self.must > self.given", &[]),
        ("!['k'].all(key, key in self.m) || self.m['k'] > 0", &[]),
        ("self.__namespace__ > 0", &["namespace"]),
        ("!has(self.a) || self.a > 0", &[]),
        ("has(self.a) && self.a > 0", &[]),
        ("has(self.a) || self.a > 0", &["a"]),
        ("!has(self.a) || self.a > self.b", &["b"]),
        ("!(has(self.a) && has(self.b)) || self.a > self.b", &[]),
        ("has(self.a) ? self.a > 0 : self.b > 0", &["b"]),
        ("(has(self.a) ? self.a : 0) > 0", &[]),
        ("has(self.a) == false || self.a > 0", &[]),
        ("has(self.a) == has(self.b) && (!has(self.a) || self.b > 0)", &[]),
        // An error is absorbed from either side.
        ("self.a > 0 || !has(self.a)", &[]),
        ("self.a > 0 && has(self.a)", &[]),
        ("self.a > 0 || self.must > 0", &["a"]),
        ("has(self.o.c)", &["o"]),
        ("has(self.o) && self.o.c > 0", &["o.c"]),
        ("self.?o.c.orValue(0) > 0", &[]),
        ("!self.?o.?c.hasValue() || self.o.c > 0", &[]),
        ("self.?a.orValue(0) == 0 || self.a > 1", &[]),
        ("self.?a.orValue(self.b) > 0", &["b"]),
        ("self.?flag.orValue(false) ? self.flag : true", &[]),
        ("[has(self.a)].all(x, x) ? self.a > 0 : true", &[]),
        ("self.l.all(x, x.c > 0)", &["l[*].c"]),
        ("self.l.all(x, !has(x.c) || x.c > 0)", &[]),
        ("self.l.filter(x, has(x.c)).map(x, x.c).all(c, c > 0)", &[]),
        ("self.l.map(x, x.c).size() > 0", &["l[*].c"]),
        ("self.l.exists(x, !has(x.c)) || self.l.all(i, x, x.c > i)", &[]),
        ("size(self.l) == 0 || self.l[0].c > 0", &["l[*].c"]),
        ("self.m['k'] > 0", &["m.k"]),
        ("!('k' in self.m) || self.m.k > 0", &[]),
        ("self.m.all(k, self.m[k] > 0)", &[]),
        ("!self.m.exists(k, k == 'k') || self.m['k'] > 0", &[]),
        ("self.a == oldSelf.a", &["a"]),
        ("!has(oldSelf.a) || has(self.a) && self.a == oldSelf.a", &[]),
    ];
    for (rule, wanted) in cases {
        assert_eq!(fields("unguarded-field", &[rule], ""), *wanted, "{rule}");
    }
}

#[test]
fn a_field_that_something_else_demands_needs_no_guard() {
    let reader = "self.mode == 'A' || self.a > 0";
    let cases: &[(&str, &str, &[&str])] = &[
        ("true", "", &["a"]),
        ("has(self.a)", "", &[]),
        ("has(self.a) == (self.mode == 'B')", "", &[]),
        ("has(self.a) == (self.mode == 'A')", "", &["a"]),
        ("true", "allOf: [{required: [a]}],", &[]),
        ("true", "oneOf: [{required: [a]}, {properties: {mode: {enum: [A]}}}],", &[]),
        ("true", "oneOf: [{required: [a]}, {required: [b]}],", &["a"]),
    ];
    for (other, keywords, wanted) in cases {
        assert_eq!(
            fields("unguarded-field", &[other, reader], keywords),
            *wanted,
            "{other} {keywords}"
        );
    }
}

#[test]
fn an_immutable_field_is_reported_if_it_can_be_removed() {
    let frozen = "{type: string, maxLength: 9, rules: [{rule: self == oldSelf}]}";
    let nested =
        format!("properties: {{o: {{type: object, required: [a], properties: {{a: {frozen}}}}}}}");
    let direct = format!("properties: {{a: {frozen}}}");
    let cases: &[(&str, &str, &[&str])] = &[
        (&direct, "", &["add the rule `!has(oldSelf.a) || has(self.a)` to `spec`"]),
        (&direct, "required: [a]", &[]),
        (&direct, "rules: [{rule: '!has(oldSelf.a) || has(self.a)'}]", &[]),
        (&direct, "rules: [{rule: has(oldSelf.a) == has(self.a)}]", &[]),
        (&direct, "rules: [{rule: self == oldSelf}]", &[]),
        (&direct, "rules: [{rule: has(oldSelf.a) || !has(self.a) || true}]", &["can remove it"]),
        (&direct.replace("maxLength: 9", "default: x"), "", &[]),
        (&nested, "", &["one update can remove `spec.o`"]),
        (&nested, "required: [o]", &[]),
        (
            &nested.replace("required: [a],", ""),
            "",
            &["`!oldSelf.?o.?a.hasValue() || self.?o.?a.hasValue()` to `spec`"],
        ),
        (
            &nested.replace("required: [a],", ""),
            "rules: [{rule: '!oldSelf.?o.?a.hasValue() || self.?o.?a.hasValue()'}]",
            &[],
        ),
    ];
    for (properties, keywords, wanted) in cases {
        assert_each_contains(&advice(&stock(&format!("{properties}, {keywords}"))), wanted);
    }
    let lenient = "!has(self.a) || !has(oldSelf.a) || self.a == oldSelf.a";
    assert_eq!(fields("removable-immutable", &[lenient], ""), ["a"]);
    let strict = "!has(oldSelf.a) || has(self.a) && self.a == oldSelf.a";
    assert_eq!(fields("removable-immutable", &[strict], ""), [""; 0]);
}

#[test]
fn a_message_sees_old_self_only_with_its_rule() {
    let with_rule = |rule| {
        let entry = json!({"rule": rule, "messageExpression": "'was %d'.format([oldSelf.must])"});
        advice(&stock(&format!("{FIELDS}, rules: [{entry}]")))
    };
    assert_each_contains(&with_rule("self.must > 0"), &["never sees `oldSelf`"]);
    assert_each_contains(&with_rule("self.must > oldSelf.must"), &[]);
}

#[test]
fn hidden_fields_are_told_from_misspelt_ones() {
    let at_root = |rule| {
        let root = json!({"type": "object", "properties": {"raw": {"x-kubernetes-preserve-unknown-fields": true}}, "x-kubernetes-validations": [{"rule": rule}]});
        advice(&lint(&crd_of(&[root]).to_string(), Options::default()))
    };
    assert_each_contains(
        &at_root("self.metadata.namespace != ''"),
        &["cannot see `metadata.namespace` | of a resource's metadata"],
    );
    assert_each_contains(
        &at_root("has(dyn(self.metadata).labels)"),
        &["to this one it is always absent"],
    );
    assert_each_contains(&at_root("has(self.raw)"), &["give it a `type`"]);
    assert_each_contains(&at_root("has(self.rwa)"), &[]);
    assert_each_contains(&at_root("self.metadata.name != self.kind"), &[]);
}

/// The cases beside that CRD record a real server doing what the advice says.
#[test]
fn each_recorded_pitfall_gets_its_advice() {
    let crd = yaml(include_str!("../../../../corpus/objects/advice/crd.yaml"));
    let report = lint(&crd.to_string(), Options::default());
    assert!(report.is_allowed());
    let mut codes: Vec<_> = report.advice.iter().map(|finding| finding.code).collect();
    codes.sort_unstable();
    let wanted = [
        "hidden-field",
        "hidden-field",
        "old-self-in-message",
        "removable-immutable",
        "unchecked-default",
        "unguarded-field",
        "unguarded-field",
    ];
    assert_eq!(codes, wanted);
}
