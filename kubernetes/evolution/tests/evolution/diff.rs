use kcel_evolution::{Change, Options, Witness, diff};
use kcel_pipeline::Severity;

use super::{answer, crd, crd_of, load, version, with_spec};

/// The changes. Each witness is held to both CRDs.
fn changes(old: &str, new: &str) -> Vec<Change> {
    let (old, new) = (load(old), load(new));
    let changes = diff(&old, &new, &Options::default());
    for change in &changes {
        if let Witness::Found(example) = &change.witness {
            let is_allowed = [&old, &new].map(|crd| answer(crd, &example.write).causes.is_empty());
            assert_eq!(is_allowed, [true, false], "{:?}", example.write);
        }
    }
    changes
}

/// Such as `breaks enum-narrowed spec.a witness`.
fn told(old: &str, new: &str) -> Vec<String> {
    let tell = |change: &Change| {
        let harm = if change.diagnostic.severity == Severity::Error { "breaks" } else { "may" };
        let witness = match change.witness {
            Witness::NotSought => "",
            Witness::NoneFound => "none",
            Witness::Found(_) => "witness",
        };
        let words = [harm, change.diagnostic.finding.code, &change.node, witness];
        words.into_iter().filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ")
    };
    changes(old, new).iter().map(tell).collect()
}

fn field(schema: &str) -> String {
    with_spec(&format!("properties: {{a: {{{schema}}}}}"))
}

const STRINGS: &str = "type: array, items: {type: string}";
const PAIRS: &str = "type: array, items: {type: object, required: [k, l], properties: {k: {type: string}, l: {type: integer}}}";

#[test]
fn a_tightened_keyword_has_a_witness_and_its_loosening_passes() {
    let unique = "x-kubernetes-list-type: set";
    for (shared, loose, tight, code) in [
        ("type: string", "enum: [a, b, c]", "enum: [a, c]", "enum-narrowed"),
        ("type: string", "title: t", "enum: [a]", "enum-narrowed"),
        (
            "type: string, pattern: '^[a-z]+(-[0-9]+)?$'",
            "maxLength: 900",
            "maxLength: 899",
            "bound-narrowed",
        ),
        ("type: string", "minLength: 1", "minLength: 2", "bound-narrowed"),
        ("type: string", "title: t", "pattern: '^[^ ]*$'", "pattern-changed"),
        ("type: string", "title: t", "format: ipv4", "format-changed"),
        (
            "type: integer",
            "maximum: 4711",
            "maximum: 4711, exclusiveMaximum: true",
            "bound-narrowed",
        ),
        ("type: integer", "multipleOf: 5", "multipleOf: 10", "bound-narrowed"),
        ("type: number", "minimum: 0.25", "minimum: 0.3", "bound-narrowed"),
        (&format!("{STRINGS}, {unique}"), "maxItems: 200", "maxItems: 199", "bound-narrowed"),
        (STRINGS, "title: t", "minItems: 1", "bound-narrowed"),
        (
            "type: object, additionalProperties: {type: string}",
            "title: t",
            "maxProperties: 40",
            "bound-narrowed",
        ),
        (
            "type: object, properties: {b: {type: string}}",
            "title: t",
            "required: [b]",
            "required-added",
        ),
        (
            "type: object, properties: {b: {type: string}, c: {type: string}}",
            "title: t",
            "not: {required: [b, c]}",
            "junctor-changed",
        ),
    ] {
        let [loose, tight] = [loose, tight].map(|own| field(&format!("{shared}, {own}")));
        assert_eq!(told(&loose, &tight), [format!("breaks {code} spec.a witness")], "{tight}");
        assert_eq!(told(&tight, &loose), [""; 0], "{tight}");
    }
}

#[test]
fn what_changes_stored_data_or_merging_breaks() {
    let keyed = |keys| {
        format!("{PAIRS}, x-kubernetes-list-type: map, x-kubernetes-list-map-keys: [{keys}]")
    };
    let open = "type: object, x-kubernetes-preserve-unknown-fields: true";
    for (old, new, wanted) in [
        ("type: string", "type: integer", "breaks type-changed spec.a witness"),
        ("x-kubernetes-int-or-string: true", "type: integer", "breaks type-changed spec.a witness"),
        ("type: integer", "type: number", "may type-changed spec.a"),
        ("type: string, default: a", "type: string, default: b", "breaks default-changed spec.a"),
        ("type: string, nullable: true", "type: string", "breaks nullable-removed spec.a"),
        (
            "type: object, properties: {b: {type: string}}",
            "type: object",
            "breaks field-removed spec.a.b",
        ),
        (open, "type: object", "breaks fields-pruned spec.a"),
        (
            open,
            &format!("{open}, properties: {{b: {{type: string}}}}"),
            "breaks field-typed spec.a witness",
        ),
        (PAIRS, &keyed("k"), "breaks list-type-changed spec.a witness"),
        (&keyed("k, l"), &keyed("k"), "breaks list-type-changed spec.a witness"),
        (&keyed("k"), PAIRS, "breaks list-type-changed spec.a"),
    ] {
        assert_eq!(told(&field(old), &field(new)), [wanted], "{new}");
    }
}

#[test]
fn what_denies_nothing_new_passes() {
    let child = "type: object, properties: {b: {type: string, default: x}}";
    for (old, new) in [
        ("type: integer, minimum: 1", "type: integer, minimum: 0, exclusiveMinimum: true"),
        ("type: string, enum: [ab]", "type: string, enum: [ab], maxLength: 2, pattern: b"),
        (STRINGS, &format!("{STRINGS}, minItems: 0, x-kubernetes-list-type: atomic")),
        (child, &format!("{child}, required: [b]")),
        (
            "type: object",
            "type: object, properties: {b: {type: object, required: [c], properties: {c: {type: string}}}}",
        ),
        (
            "type: integer, rules: [{rule: self>1}]",
            "type: integer, rules: [{rule: (self > 1), message: m}]",
        ),
    ] {
        assert_eq!(told(&field(old), &field(new)), [""; 0], "{new}");
    }
}

#[test]
fn a_changed_rule_breaks_only_with_a_witness() {
    for (schema, loose, tight) in [
        ("type: string", "size(self) <= 253", "size(self) < 253"),
        ("type: string", "self.matches('^[a-z0-9]+$')", "self.matches('^[a-z0-8]+$')"),
        ("type: string", "isURL(self)", "isURL(self) && url(self).getPort() == ''"),
        ("type: string, format: duration", "self >= duration('30s')", "self >= duration('1m')"),
        ("type: integer", "self >= oldSelf", "self > oldSelf"),
        (PAIRS, "self.all(x, x.k != 'one' || x.l > 5)", "self.all(x, x.k != 'one' || x.l > 6)"),
    ] {
        let [loose, tight] =
            [loose, tight].map(|rule| field(&format!("{schema}, rules: [{{rule: \"{rule}\"}}]")));
        assert_eq!(told(&loose, &tight), ["breaks rule-changed spec.a witness"], "{tight}");
    }
    let [loose, tight] =
        [1, 2].map(|least| field(&format!("type: integer, rules: [{{rule: self > {least}}}]")));
    assert_eq!(told(&tight, &loose), ["may rule-changed spec.a none"]);
}

#[test]
fn one_break_does_not_hide_another() {
    let properties = "properties: {a: {type: integer}, b: {type: string}}";
    let new = with_spec(&format!(
        "{properties}, required: [b], rules: [{{rule: '!has(self.a) || self.a != 41'}}]"
    ));
    let mut told = told(&with_spec(properties), &new);
    told.sort();
    assert_eq!(told, ["breaks required-added spec witness", "breaks rule-added spec witness"]);
}

#[test]
fn ratcheting_is_tried_on_the_witness() {
    let with_rule = |rule: &str| {
        field(&format!("type: object, properties: {{size: {{type: integer}}}}, {rule}"))
    };
    for (rule, is_ratcheted) in
        [("!has(self.size)", true), ("self.size == self.size", false), ("self == oldSelf", false)]
    {
        let changes =
            changes(&with_rule("title: t"), &with_rule(&format!("rules: [{{rule: '{rule}'}}]")));
        assert_eq!(changes[0].is_ratcheted, Some(is_ratcheted), "{rule}");
    }
}

#[test]
fn a_witness_in_the_status_is_a_write_to_it() {
    let status = |bound| {
        crd(&format!(
            "status: {{type: object, properties: {{a: {{type: integer, maximum: {bound}}}}}}}"
        ))
    };
    let [change] = &changes(&status(9), &status(8))[..] else { panic!() };
    let Witness::Found(example) = &change.witness else { panic!() };
    assert!(example.write.is_to_status && example.write.object.contains(r#""status":{"a":9}"#));
}

#[test]
fn versions_are_held_to_the_old_ones_and_to_the_storage_version() {
    let (one, two) = ("a: {type: string}", "a: {type: string}, b: {type: string}");
    let stored = |properties| version("v1", "served: true, storage: true", properties);
    let other = |served, properties| {
        version("v2", &format!("served: {served}, storage: false"), properties)
    };
    let (alone, both) = (crd_of(&[stored(one)]), crd_of(&[stored(one), other(true, one)]));
    assert_eq!(told(&alone, &both), [""; 0]);
    assert_eq!(told(&both, &alone), ["breaks version-removed"]);
    assert_eq!(told(&both, &crd_of(&[stored(one), other(false, one)])), ["breaks version-removed"]);
    assert_eq!(told(&alone, &alone.replace("Cluster", "Namespaced")), ["breaks scope-changed"]);
    assert_eq!(told(&alone, &alone.replace("example.com", "example.org")), ["breaks crd-removed"]);

    for lossy in
        [crd_of(&[stored(one), other(true, two)]), crd_of(&[stored(two), other(true, one)])]
    {
        assert_eq!(told(&both, &lossy), ["breaks versions-differ b"]);
        assert_eq!(told(&lossy, &lossy), ["may versions-differ b"]);
        assert_eq!(
            told(&both, &lossy.replace("scope:", "conversion: {strategy: Webhook}, scope:")),
            [""; 0]
        );
    }
}
