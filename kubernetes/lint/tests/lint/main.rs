#![allow(clippy::unwrap_used, reason = "a test fails by panicking")]

mod additions;
mod advice;
mod corpus;
mod costs;
mod releases;
mod rule_sets;
mod wording;

use kcel_lint::{Finding, Options, Report, lint};
use serde_json::{Value as Json, json};

fn yaml(text: &str) -> Json {
    let document = kcel_document::documents(text.as_bytes()).next().unwrap().unwrap();
    kcel_document::json::parse_serde(document.json()).unwrap()
}

/// A CRD with a version for each root schema.
fn crd_of(roots: &[Json]) -> Json {
    let versions = roots.iter().enumerate().map(|(index, root)| {
        json!({"name": format!("v{}", index + 1), "served": true, "storage": index == 0, "schema": {"openAPIV3Schema": root}})
    });
    json!({
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": "widgets.example.com"},
        "spec": {
            "group": "example.com",
            "names": {"kind": "Widget", "plural": "widgets"},
            "scope": "Cluster",
            "versions": versions.collect::<Json>(),
        },
    })
}

/// A root schema whose `spec` has these keywords, in YAML with `rules` for the long keyword.
fn root(spec: &str) -> Json {
    let spec =
        yaml(&format!("{{type: object, {}}}", spec.replace("rules:", "x-kubernetes-validations:")));
    json!({"type": "object", "properties": {"spec": spec}})
}

fn crd(spec: &str) -> String {
    crd_of(&[root(spec)]).to_string()
}

fn stock(spec: &str) -> Report {
    lint(&crd(spec), Options::default())
}

/// The text, notes and help of a finding, as one line.
fn told(finding: &Finding) -> String {
    [std::slice::from_ref(&finding.text), &finding.notes[..], &finding.help].concat().join(" | ")
}

fn errors(report: &Report) -> Vec<String> {
    report.errors.iter().filter_map(|problem| problem.finding.as_ref()).map(told).collect()
}

fn advice(report: &Report) -> Vec<String> {
    report.advice.iter().map(told).collect()
}

#[track_caller]
fn assert_each_contains(lines: &[String], wanted: &[&str]) {
    let agree = lines.len() == wanted.len()
        && lines.iter().zip(wanted).all(|(line, part)| line.contains(part));
    assert!(agree, "wanted {wanted:#?}\ngot {lines:#?}");
}
