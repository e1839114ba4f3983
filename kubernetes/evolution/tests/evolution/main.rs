#![allow(clippy::unwrap_used, clippy::panic, reason = "a test fails by panicking")]

mod diff;
mod generate;

use kcel_admission::Operation;
use kcel_evolution::Write;
use kcel_pipeline::{Answer, Builder, Request, Validator};
use kcel_value::Arena;

/// A version whose root has these properties, in YAML with `rules` for the long keyword.
fn version(name: &str, keys: &str, properties: &str) -> String {
    let properties = properties.replace("rules:", "x-kubernetes-validations:");
    let schema = format!("{{openAPIV3Schema: {{type: object, properties: {{{properties}}}}}}}");
    format!("{{name: {name}, {keys}, schema: {schema}}}")
}

fn crd_of(versions: &[String]) -> String {
    format!(
        "apiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\n\
         metadata: {{name: widgets.example.com}}\n\
         spec: {{group: example.com, names: {{kind: Widget, plural: widgets}}, scope: Cluster, versions: [{}]}}\n",
        versions.join(", ")
    )
}

fn crd(properties: &str) -> String {
    crd_of(&[version("v1", "served: true, storage: true, subresources: {status: {}}", properties)])
}

/// A CRD whose `spec` has these keywords.
fn with_spec(keywords: &str) -> String {
    crd(&format!("spec: {{type: object, {keywords}}}"))
}

fn load(yaml: &str) -> Validator {
    Builder::default().file("crd.yaml", yaml.as_bytes()).build().unwrap()
}

fn answer(validator: &Validator, write: &Write) -> Answer {
    let request = Request {
        operation: if write.old.is_some() { Operation::Update } else { Operation::Create },
        old: write.old.as_deref(),
        subresource: if write.is_to_status { "status" } else { "" },
        ..Request::CREATE
    };
    validator.validate(&mut Arena::new(), &write.object, &request)
}
