//! The built-in rule set of PersistentVolume, exported for a CRD with that kind's schema.

use std::fs;

use kcel::{Document, Export, ExportOptions, Release};
use kcel_openapi::Schema;
use serde_json::{Value as Json, json};

use super::writes::{self, Write, documents, load, parsed, schema_of};
use crate::support::repository;

/// As it is published, and with bounds under which the rules fit a CRD's budget.
fn published(schema: &Schema) -> Json {
    let mut node = match &*schema.type_name {
        "string" => json!({"type": "string", "maxLength": 512}),
        "array" => {
            let items = published(schema.items.as_ref().unwrap());
            json!({"type": "array", "maxItems": 8, "items": items})
        }
        "object" if let Some(values) = schema.values() => {
            json!({"type": "object", "maxProperties": 8, "additionalProperties": published(values)})
        }
        "object" => {
            let properties =
                schema.properties.iter().map(|(name, it)| (name.clone(), published(it)));
            json!({"type": "object", "properties": Json::from_iter(properties), "required": schema.required})
        }
        other => json!({"type": other}),
    };
    if !schema.allowed.is_empty() {
        node["enum"] = schema.allowed.clone().into();
    }
    node
}

pub fn rules() -> Vec<Document> {
    let schema = schema_of(&json!({"apiVersion": "v1", "kind": "PersistentVolume"}), &[]);
    let mut spec = published(&schema.properties["spec"]);
    // A quantity, as controller-gen writes one.
    spec["properties"]["capacity"]["additionalProperties"] =
        json!({"x-kubernetes-int-or-string": true, "maxLength": 512});
    let name = json!({"type": "string", "maxLength": 253});
    let metadata = json!({"type": "object", "properties": {"name": name, "generateName": name}});
    let root = json!({"type": "object", "properties": {"apiVersion": name, "kind": name, "metadata": metadata, "spec": spec}});
    let crd = json!({
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": "persistentvolumes.example.com"},
        "spec": {
            "group": "example.com",
            "names": {"kind": "PersistentVolume", "plural": "persistentvolumes"},
            "scope": "Cluster",
            "versions": [{"name": "v1", "served": true, "storage": true, "schema": {"openAPIV3Schema": root}}],
        },
    });
    let rules =
        fs::read_to_string(repository().join("kubernetes/builtin/rules/persistent-volume.yaml"))
            .unwrap();
    let rules =
        rules.replace("{kind: PersistentVolume}", "{group: example.com, kind: PersistentVolume}");
    [documents("crd.json", &crd.to_string()), documents("persistent-volume.yaml", &rules)].concat()
}

/// Nothing is left out.
pub fn export(rules: &[Document]) -> Export {
    writes::export(rules, Release::default(), &ExportOptions::new().into_crds(true))
}

/// Whether the server's decoder or another rule set fills in what decides the verdict.
fn needs_a_default(spec: &Json) -> bool {
    let lacks = |source: &str, field: &str| spec.get(source).is_some_and(|it| it[field].is_null());
    lacks("azureDisk", "kind")
        || lacks("csi", "driver")
        || spec["persistentVolumeReclaimPolicy"] == ""
}

/// Holds `is_allowed` to the recorded verdict on each create.
pub fn compare(is_allowed: impl Fn(&Json) -> bool) {
    let cases = fs::read_to_string(repository().join("corpus/native/volumes.jsonl")).unwrap();
    let mut creates =
        Vec::from_iter(cases.lines().map(parsed).filter(|case| case.get("old").is_none()));
    creates.retain(|case| !needs_a_default(&case["object"]["spec"]));
    assert_eq!(creates.len(), 424);
    let mut different = Vec::new();
    for case in &creates {
        let mut object = case["object"].clone();
        object["apiVersion"] = "example.com/v1".into();
        if is_allowed(&object) != case["allowed"] {
            different.push(format!("{} {} {}", case["id"], case["allowed"], object));
        }
    }
    assert!(
        different.is_empty(),
        "{} of {}\n{}",
        different.len(),
        creates.len(),
        different.join("\n")
    );
}

#[test]
fn give_the_native_verdict() {
    let stock =
        load(&documents("stock.yaml", &export(&rules()).to_string()), Release::default(), false);
    compare(|object| Write::create(object.clone()).judged_by(&stock).is_allowed());
}
