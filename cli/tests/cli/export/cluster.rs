//! A real server, with exports installed, gives kcel's verdict on the rules that they were made from.

use std::fs;

use kcel::{Document, ExportOptions, Release};
use kcel_apiserver::{ApiServer, Reply, wait_for};
use serde_json::{Value as Json, json};

use super::volumes;
use super::writes::{
    CONTAINERS, Write, documents, export, file, inputs, load, parsed, schema_of, seeds, writes,
};
use crate::support::repository;

/// 1.34 has the mutating policies of 1.36 as a beta.
const FLAGS: [&str; 2] = [
    "--feature-gates=MutatingAdmissionPolicy=true",
    "--runtime-config=admissionregistration.k8s.io/v1beta1=true",
];

/// The rule sets, and the CRDs with additions, that the docs show.
fn examples_in_the_docs() -> Vec<Document> {
    let mut examples = Vec::new();
    for page in ["export", "mutation", "rule-sets", "schemas"] {
        let text = fs::read_to_string(repository().join(format!("docs/{page}.md"))).unwrap();
        let blocks =
            text.split("```yaml title=").skip(1).map(|rest| rest.split("```").next().unwrap());
        let blocks = blocks.map(|block| block.split_once('\n').unwrap());
        let has_additions = |yaml: &str| {
            yaml.contains("kind: RuleSet") || yaml.contains("CustomResourceDefinition")
        };
        examples.extend(
            blocks
                .filter(|(_, yaml)| has_additions(yaml))
                .flat_map(|(name, yaml)| documents(name, yaml)),
        );
    }
    examples
}

fn collection(object: &Json) -> String {
    let (version, kind) =
        (object["apiVersion"].as_str().unwrap(), object["kind"].as_str().unwrap());
    let plural = format!(
        "{}s",
        kind.to_lowercase()
            .replace("policy", if kind.ends_with("Policy") { "policie" } else { "policy" })
    );
    let is_global = ["Admission", "Volume", "Definition"].iter().any(|word| kind.contains(word));
    let group = if version == "v1" { "api" } else { "apis" };
    format!("/{group}/{version}/{}{plural}", if is_global { "" } else { "namespaces/default/" })
}

fn send(server: &ApiServer, write: &Write, query: &str) -> Reply {
    let name = write.object["metadata"]["name"].as_str().unwrap_or_default();
    let (method, tail) = match (write.deletes, &write.old) {
        (true, _) => ("DELETE", format!("/{name}")),
        (_, Some(_)) => ("PUT", format!("/{name}/{}", write.subresource)),
        _ => ("POST", String::new()),
    };
    let path = format!("{}{}{query}", collection(&write.object), tail.trim_end_matches('/'));
    let groups = write.groups.iter().map(|group| format!("Impersonate-Group: {group}"));
    let headers = Vec::from_iter(groups.chain(["Impersonate-User: jo".to_owned()]));
    server
        .send(
            method,
            &path,
            (!write.deletes).then(|| write.object.to_string()).as_deref(),
            &headers,
        )
        .unwrap()
}

/// Returns once all of them are in force.
fn install(server: &ApiServer, documents: impl Iterator<Item = String>) {
    let last = [
        (
            "ValidatingAdmissionPolicy",
            json!({"validations": [{"expression": "!has(object.data)"}]}),
            json!({"validationActions": ["Deny"]}),
        ),
        (
            "MutatingAdmissionPolicy",
            json!({"reinvocationPolicy": "Never", "mutations": [
                {"patchType": "JSONPatch", "jsonPatch": {"expression": "[JSONPatch{op: 'add', path: '/data', value: {'a': 'b'}}]"}}
            ]}),
            json!({}),
        ),
    ];
    let last = last.into_iter().flat_map(|(kind, mut spec, mut binding)| {
        let rule = json!({"apiGroups": [""], "apiVersions": ["v1"], "operations": ["CREATE"], "resources": ["configmaps"], "resourceNames": ["last"]});
        (spec["matchConstraints"], binding["policyName"]) = (json!({"resourceRules": [rule]}), json!("last"));
        [(kind.to_owned(), spec), (format!("{kind}Binding"), binding)].map(|(kind, spec)| {
            json!({"apiVersion": "admissionregistration.k8s.io/v1", "kind": kind, "metadata": {"name": "last"}, "spec": spec})
        })
    });
    for mut document in documents.map(|json| parsed(&json)).chain(last) {
        if document["kind"].as_str().unwrap().starts_with("Mutating") {
            document["apiVersion"] = "admissionregistration.k8s.io/v1beta1".into();
        }
        let reply = send(server, &Write::create(document), "?fieldValidation=Strict");
        assert!(reply.is_success(), "{}", reply.body);
    }
    let probe = Write::create(
        json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "last"}}),
    );
    wait_for("the policies to be in force", || {
        Ok(send(server, &probe, "?dryRun=All").status == 422)
    })
    .unwrap();
}

/// Gives how many of the requests were allowed, and how many denied.
fn compare(
    server: &ApiServer,
    rules: &[Document],
    kind: &str,
    names: &[&str],
    count: usize,
) -> [usize; 2] {
    let (validator, mut counts) = (load(rules, Release::default(), true), [0; 2]);
    for seed in seeds(&[kind]) {
        // A mutating policy waits for the schema of a new kind.
        let create = Write::create(seed);
        wait_for("the kind to be served", || {
            Ok(![404, 503].contains(&send(server, &create, "?dryRun=All").status))
        })
        .unwrap();
        let stored = send(server, &create, "").into_success().unwrap();
        for write in
            writes(std::slice::from_ref(&stored), &schema_of(&stored, rules), names, 3, count)
        {
            let (verdict, reply) =
                (write.judged_by(&validator), send(server, &write, "?dryRun=All"));
            assert_eq!(
                verdict.is_allowed(),
                reply.is_success(),
                "{:?}\n{}\n{}",
                verdict.causes(),
                reply.body,
                write.object
            );
            if let Some(stored) =
                verdict.stored().filter(|_| write.object["apiVersion"] == "example.com/v1")
            {
                assert_eq!(parsed(stored)["spec"], reply.body["spec"], "{}", write.object);
            }
            counts[usize::from(!verdict.is_allowed())] += 1;
        }
    }
    println!("{kind}: {counts:?}");
    assert!(counts.iter().all(|&one| one >= count / 20), "{kind}: {counts:?}");
    counts
}

#[test]
fn the_examples_of_the_docs_and_the_sample_rules() {
    let samples = [
        "deploy/rules/created-by.yaml",
        "deploy/rules/unique-ports.yaml",
        "examples/quickstart/crd.yaml",
    ];
    let rules = [examples_in_the_docs(), samples.into_iter().flat_map(file).collect()].concat();
    let checks = export(&rules, Release::default(), &ExportOptions::new().partial(true));
    // Only the defaults have to wait for a later release.
    assert!(
        checks
            .advice()
            .iter()
            .all(|it| it.code() == "cost-limit" || it.message().contains("mutating policy")),
        "{:?}",
        checks.advice()
    );
    let later = export(&rules, "1.36".parse().unwrap(), &ExportOptions::new());
    let defaults = later.documents().filter(|json| json.contains(r#""kind":"Mutating"#));

    let server = ApiServer::start(&FLAGS).unwrap();
    install(&server, checks.documents().chain(defaults));
    let kinds: [(&str, &[&str]); 5] = [
        ("Deployment", CONTAINERS),
        ("Service", &["ports", "port", "protocol", "name", "privileged", "targetPort"]),
        ("PersistentVolume", &["team", "labels", "storage", "hostPath", "nfs"]),
        ("Scaler", &[]),
        ("Backup", &[]),
    ];
    let counts = kinds.map(|(kind, names)| compare(&server, &rules, kind, names, 200));
    assert!(counts.as_flattened().iter().sum::<usize>() >= 1000);
}

#[test]
fn every_key_of_a_rule_set() {
    let rules = inputs(&["gadget", "gadget-rules", "workload-rules"]);
    for into_crds in [false, true] {
        let server = ApiServer::start(&FLAGS).unwrap();
        install(
            &server,
            export(&rules, Release::default(), &ExportOptions::new().into_crds(into_crds))
                .documents(),
        );
        compare(&server, &rules, "Gadget", &[], 200);
        compare(&server, &rules, "Deployment", CONTAINERS, 100);
    }
}

#[test]
fn the_rules_of_persistent_volumes_for_a_crd() {
    let (server, rules) = (ApiServer::start(&FLAGS).unwrap(), volumes::rules());
    install(&server, volumes::export(&rules).documents());
    volumes::compare(|object| {
        let create = Write::create(object.clone());
        wait_for("the kind to be served", || {
            Ok(send(&server, &create, "?dryRun=All").status != 404)
        })
        .unwrap();
        send(&server, &create, "?dryRun=All").is_success()
    });
}
