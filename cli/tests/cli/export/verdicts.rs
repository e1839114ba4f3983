//! An export gives the verdict of the rules that it was made from.

use std::collections::BTreeSet;

use kcel::{Document, ExportOptions, Release, Validator};
use serde_json::{Value as Json, json};

use super::writes::{
    CONTAINERS, Write, documents, export, file, inputs, load, parsed, schema_of, seeds, writes,
};

struct Pair {
    written: Validator,
    stock: Validator,
    yaml: String,
    /// The errors that have denied a request all by themselves.
    decisive: BTreeSet<String>,
    allowed: usize,
}

impl Pair {
    fn new(rules: &[Document], release: &str, options: &ExportOptions) -> Self {
        let release: Release = release.parse().unwrap();
        let yaml = export(rules, release, options).to_string();
        let (written, stock) =
            (load(rules, release, true), load(&documents("stock.yaml", &yaml), release, false));
        Self { written, stock, yaml, decisive: BTreeSet::new(), allowed: 0 }
    }

    fn compare(&mut self, write: &Write) -> Option<Json> {
        let [written, stock] = [&self.written, &self.stock].map(|it| write.judged_by(it));
        let context = || {
            format!(
                "{}\n{:?}\n{:?}\n{write:?}\n{}\n{}",
                self.yaml,
                written.causes(),
                stock.causes(),
                write.object,
                json!(write.old)
            )
        };
        assert_eq!(written.is_allowed(), stock.is_allowed(), "{}", context());
        if let [only] = written.causes() {
            self.decisive
                .insert(only.rule_text().unwrap_or(only.field()).replace(char::is_numeric, ""));
        }
        let stored = written.stored().map(parsed)?;
        assert_eq!(Some(&stored), stock.stored().map(parsed).as_ref(), "{}", context());
        assert_eq!(written.warnings().is_empty(), stock.warnings().is_empty(), "{}", context());
        self.allowed += 1;
        Some(stored)
    }

    /// What is stored may have been written before the rules came, so some of it is not valid.
    fn compare_random(&mut self, rules: &[Document], kind: &str, names: &[&str], count: usize) {
        let mut stored = Vec::from_iter(
            seeds(&[kind]).into_iter().map(|it| self.compare(&Write::create(it)).unwrap()),
        );
        let schema = schema_of(&stored[0], rules);
        let mut all = writes(&stored, &schema, names, 1, count);
        // Such an object would not have the defaults that kcel gives it.
        if !self.yaml.contains("MutatingAdmissionPolicy") {
            stored = all.iter().take(count / 8).map(|write| write.object.clone()).collect();
            all.extend(
                writes(&stored, &schema, names, 2, count / 2)
                    .into_iter()
                    .filter(|it| it.old.is_some()),
            );
        }
        all.iter().for_each(|write| _ = self.compare(write));
    }

    fn assert_covers(&self, allowed: usize, errors: usize) {
        assert!(
            self.allowed >= allowed && self.decisive.len() >= errors,
            "{} {:#?}",
            self.allowed,
            self.decisive
        );
    }
}

#[test]
fn a_crd_with_additions() {
    for release in ["1.33", "1.38"] {
        let rules = inputs(&["gadget"]);
        let mut pair = Pair::new(&rules, release, &ExportOptions::new());
        pair.compare_random(&rules, "Gadget", &[], 1000);
        pair.assert_covers(500, 10);
    }
}

#[test]
fn a_rule_set_as_policies() {
    let rules = inputs(&["gadget", "gadget-rules"]);
    let mut pair = Pair::new(&rules, "1.34", &ExportOptions::new());
    pair.compare_random(&rules, "Gadget", &[], 2000);
    pair.assert_covers(500, 30);
}

#[test]
fn a_rule_set_in_its_crd() {
    let rules = inputs(&["gadget", "gadget-rules"]);
    let mut pair = Pair::new(&rules, "1.35", &ExportOptions::new().into_crds(true));
    pair.compare_random(&rules, "Gadget", &[], 2000);
    pair.assert_covers(500, 30);
}

#[test]
fn defaults_as_a_mutating_policy() {
    for into_crds in [false, true] {
        let rules = inputs(&["gadget", "gadget-defaults"]);
        let mut pair = Pair::new(&rules, "1.36", &ExportOptions::new().into_crds(into_crds));
        pair.compare_random(&rules, "Gadget", &[], 400);
        pair.assert_covers(150, 5);
    }
}

/// Every pair of some values, as a create and as an update.
#[test]
fn nulls_sets_and_what_only_a_policy_can_afford() {
    let specs = [
        json!({}),
        json!({"inner": null, "labels": {"a": null}, "ports": [{"name": "a", "note": null}], "free": {}}),
        json!({"inner": {}, "labels": {"a": "x"}, "ports": [{"name": "a"}], "tags": ["b"], "folder": "/var/a"}),
        json!({"inner": {"a": 1}, "labels": {}, "tags": ["a", "b"], "folder": "/var/../a", "free": {"a": 1}}),
        json!({"ports": [{"name": "a", "note": null}, {"name": "b", "note": null}], "tags": []}),
        json!({"labels": {"a": "y"}, "folder": "/etc", "tags": ["c"]}),
    ];
    let object = |spec: &Json| json!({"apiVersion": "example.com/v1", "kind": "Corner", "metadata": {"name": "a"}, "spec": spec});
    for fields in [
        "spec.inner.a: {immutable: true}",
        "'spec.labels[*]': {immutable: true}",
        "spec.ports: {unique: note}",
        "spec.ports: {immutable: true}",
        "spec.free: {required: true}",
        "spec.tags: {rules: [{rule: \"self + ['a'] != ['a', 'b']\"}]}",
    ] {
        let set = format!(
            "{{apiVersion: kcel/v1, kind: RuleSet, metadata: {{name: a}}, \
            spec: {{targets: [{{group: example.com, kind: Corner}}], fields: {{{fields}}}}}}}"
        );
        let rules = [inputs(&["corner"]), documents("rules.yaml", &set)].concat();
        for into_crds in [false, true] {
            let mut pair = Pair::new(&rules, "1.34", &ExportOptions::new().into_crds(into_crds));
            for new in &specs {
                for old in specs.iter().map(|it| Some(object(it))).chain([None]) {
                    let write = Write { old, ..Write::create(object(new)) };
                    let [written, stock] =
                        [&pair.written, &pair.stock].map(|it| write.judged_by(it).is_allowed());
                    assert_eq!(written, stock, "{}\n{write:?}", pair.yaml);
                    pair.allowed += usize::from(written);
                }
            }
            assert!((1..30).contains(&pair.allowed), "{fields}: {}", pair.allowed);
        }
    }
}

#[test]
fn rules_for_built_in_kinds() {
    let rules = [inputs(&["workload-rules"]), file("deploy/rules/unique-ports.yaml")].concat();
    let mut pair = Pair::new(&rules, "1.34", &ExportOptions::new());
    pair.compare_random(&rules, "Deployment", CONTAINERS, 500);
    pair.assert_covers(100, 8);
}

#[test]
fn a_write_to_scale_is_held_to_the_checks_of_the_count() {
    let rules = inputs(&["gadget", "gadget-rules", "workload-rules"]);
    let mut pair = Pair::new(&rules, "1.34", &ExportOptions::new());
    for seed in seeds(&["Gadget", "Deployment"]) {
        let old = pair.compare(&Write::create(seed)).unwrap();
        for replicas in [0, 4, 5, 6, 10] {
            let mut object = old.clone();
            object["spec"]["replicas"] = replicas.into();
            pair.compare(&Write {
                old: Some(old.clone()),
                subresource: "scale",
                ..Write::create(object)
            });
        }
    }
    pair.assert_covers(10, 2);
}
