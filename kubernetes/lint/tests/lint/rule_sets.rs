//! Advice on the rules of rule sets.

use std::collections::BTreeSet;

use kcel_builtin::OpenApi;
use kcel_lint::{Report, advise_on_blocks, lint_rule_set};
use kcel_openapi::Reader;
use kcel_rules::{Block, Catalogue, Definition};
use kcel_value::Release;

use super::{advice, assert_each_contains, crd_of, errors, root, told, yaml};

fn built_in() -> Catalogue {
    let mut catalogue = Catalogue::new(Release::DEFAULT);
    kcel_builtin::add_to(&mut catalogue, OpenApi::default(), true);
    catalogue
}

/// Of a rule set with this block for the `spec` of a claim, and these definitions.
fn linted(catalogue: &Catalogue, block: &str, definitions: &str) -> Report {
    let set = format!(
        "{{apiVersion: kcel/v1, kind: RuleSet, metadata: {{name: own}}, spec: {{targets: [{{kind: PersistentVolumeClaim}}],
        definitions: {{{definitions}}}, fields: {{spec: {{{block}}}}}}}}}"
    );
    let report = lint_rule_set(&yaml(&set), catalogue, &[]);
    assert_eq!(errors(&report), [""; 0], "{block}");
    report
}

#[test]
fn a_read_is_guarded_by_conditions_defaults_and_checks() {
    const READ: &str = "rules: [{rule: self.volumeName != 'a'}]";
    const ALARM: &[&str] = &["`spec.volumeName` may be absent, and this rule then fails"];
    const CLASS: &str = "has(self.storageClassName)";
    let required = "fields: {volumeName: {required: true}}";
    let catalogue = built_in();
    for (block, expected) in [
        (READ.to_owned(), ALARM),
        (format!("when: has(self.volumeName), {READ}"), &[]),
        (format!("when: has(self.volumeName), groups: [{{{READ}}}]"), &[]),
        (format!("when: {CLASS}, {READ}"), ALARM),
        (format!("groups: [{{when: has(self.volumeName), description: a}}, {{{READ}}}]"), ALARM),
        (format!("variables: {{a: has(self.volumeName)}}, when: variables.a, {READ}"), &[]),
        (format!("variables: {{a: {CLASS}}}, when: variables.a, {READ}"), ALARM),
        (format!("variables: {{a: \"self.?volumeName.orValue('')\"}}, when: variables.a != '', {READ}"), &[]),
        (format!("union: {{members: [volumeName], variable: a}}, when: variables.a != '', {READ}"), &[]),
        (format!("{required}, {READ}"), &[]),
        (format!("fields: {{volumeName: {{required: true, severity: Warning}}}}, {READ}"), ALARM),
        (format!("groups: [{{when: {CLASS}, {required}}}], {READ}"), ALARM),
        (format!("groups: [{{when: {CLASS}, {required}}}, {{when: {CLASS}, {READ}}}]"), &[]),
        (format!("fields: {{volumeName: {{default: b}}}}, {READ}"), &[]),
        (format!("computedDefaults: {{volumeName: \"'b'\"}}, {READ}"), &[]),
        ("variables: {a: self}, rules: [{rule: variables.a.volumeName != 'a'}]".into(), ALARM),
        ("rules: [{forEach: '[self.volumeName]'}]".into(), ALARM),
        ("rules: [{messageExpression: self.volumeName}]".into(), ALARM),
        (format!("when: self.volumeName != '', {READ}"), &["this condition then fails"]),
        // The built-in rules default the first and require the second, and Go always writes the third.
        ("rules: [{rule: \"self.volumeMode in self.accessModes || has(self.resources.limits)\"}]".into(), &[]),
    ] {
        println!("{block}");
        assert_each_contains(&advice(&linted(&catalogue, &block, "")), expected);
    }
}

#[test]
fn a_definition_is_judged_at_each_use_and_heard_of_once() {
    let definition =
        "d: {inputs: {is: null}, when: variables.is, rules: [{rule: self.volumeName != 'a'}]}";
    let catalogue = built_in();
    for (uses, expected) in [
        ("{d: {is: has(self.volumeName)}}, {d: {is: false}}", &[][..]),
        ("{d: {is: true}}, {d: {is: has(self.selector)}}", &["`spec.volumeName` may be absent"]),
    ] {
        let report = linted(&catalogue, &format!("use: [{uses}]"), definition);
        assert_each_contains(&advice(&report), expected);
    }
}

#[test]
fn a_message_that_reads_old_self_needs_an_update() {
    const MESSAGE: &str = "rules: [{rule: self != 'a', messageExpression: \"'was ' + oldSelf\"}]";
    let catalogue = built_in();
    for (block, expected) in [
        (MESSAGE.to_owned(), &["no `oldSelf` on a create"][..]),
        (format!("during: [update], {MESSAGE}"), &[]),
        (format!("when: oldSelf.hasValue(), {MESSAGE}"), &[]),
    ] {
        let report = linted(&catalogue, &format!("fields: {{volumeName: {{{block}}}}}"), "");
        assert_each_contains(&advice(&report), expected);
    }
}

/// Of a rule set with this block for the `spec` of a custom kind.
fn on_custom_kind(block: &str) -> Vec<String> {
    let schema = "properties: {a: {type: integer}, free: {type: object, x-kubernetes-preserve-unknown-fields: true}}";
    let (mut catalogue, crd) = (built_in(), crd_of(&[root(schema)]));
    catalogue.add(Definition::from_crd(&crd, &Reader::new(false)).unwrap());
    let set = format!(
        "{{apiVersion: kcel/v1, kind: RuleSet, metadata: {{name: own}},
        spec: {{targets: [{{group: example.com, kind: Widget}}], fields: {{spec: {{{block}}}}}}}}}"
    );
    advice(&lint_rule_set(&yaml(&set), &catalogue, &[]))
}

#[test]
fn a_comparison_that_a_removal_gets_round_is_told() {
    for (keywords, expected) in [
        (
            "",
            &["one update can remove it, and the next can set any value | write `immutable: true`"]
                [..],
        ),
        ("required: true,", &[]),
        ("default: 1,", &[]),
        ("immutable: true,", &[]),
    ] {
        let block = format!("fields: {{a: {{{keywords} rules: [{{rule: self == oldSelf}}]}}}}");
        assert_each_contains(&on_custom_kind(&block), expected);
    }
}

#[test]
fn a_field_that_is_only_preserved_is_hidden() {
    let said = on_custom_kind("fields: {free: {rules: [{rule: has(dyn(self).b)}]}}");
    assert_each_contains(&said, &["rules cannot see `spec.free.b`"]);
    assert_each_contains(&on_custom_kind("rules: [{rule: '!has(dyn(self).b)'}]"), &[]);
}

#[test]
fn the_built_in_rules_get_no_advice() {
    let (catalogue, mut said) = (built_in(), BTreeSet::new());
    for (group, kind) in catalogue.kinds() {
        let definition = catalogue.definition(group, kind).unwrap();
        for version in &definition.versions {
            let validator = catalogue.find(&definition.api_version(version), kind).unwrap();
            let findings = advise_on_blocks(validator, &Block::is_built_in).into_iter();
            said.extend(findings.map(|it| format!("{kind} {}: {}", it.marks[0].path(), told(&it))));
        }
    }
    assert!(said.is_empty(), "{said:#?}");
}
