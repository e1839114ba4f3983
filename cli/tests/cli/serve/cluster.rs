//! With a real kube-apiserver and etcd, and the manifests in deploy/.

use std::fs;

use kcel::Document;
use kcel_apiserver::{ApiServer, output, output_with_input, wait_for};
use kcel_webhook_client::Server;
use serde_json::{Value, json};

use crate::support::{KCEL, repository};

/// Two containers that listen on one port, which the API server itself only warns of.
const CLASHING: &str = "
apiVersion: apps/v1
kind: Deployment
metadata: {name: shop, namespace: default}
spec:
  selector: {matchLabels: {app: shop}}
  template:
    metadata: {labels: {app: shop}}
    spec:
      containers:
      - {name: web, image: web, ports: [{containerPort: 8080}]}
      - {name: proxy, image: proxy, ports: [{containerPort: 8080}]}
";

fn apply(cluster: &ApiServer, manifest: &str, flags: &[&str]) -> std::io::Result<String> {
    output_with_input(cluster.kubectl().args(["apply", "-f", "-"]).args(flags), manifest.as_bytes())
}

fn deployed(name: &str) -> String {
    fs::read_to_string(repository().join("deploy").join(name)).unwrap()
}

fn first_document(name: &str) -> Value {
    let text = deployed(name);
    serde_json::from_str(Document::read(name, text.as_bytes()).next().unwrap().unwrap().json())
        .unwrap()
}

#[test]
fn the_server_accepts_the_manifests() {
    let cluster = ApiServer::start(&[]).unwrap();
    // The Namespace enforces the restricted Pod Security level, and a breach would be a warning.
    let flags = ["apply", "--validate=strict", "--warnings-as-errors", "-k"];
    let applied = output(cluster.kubectl().args(flags).arg(repository().join("deploy"))).unwrap();
    for kind in [
        "namespace/",
        "configmap/",
        "service/",
        "deployment.",
        "poddisruptionbudget.",
        "validatingwebhookconfiguration.",
    ] {
        assert!(
            applied.lines().any(|line| line.starts_with(kind) && line.ends_with("created")),
            "no {kind} in:\n{applied}"
        );
    }
}

#[test]
fn kubectl_apply_is_denied_by_an_addition_and_allowed_once_the_rule_changes() {
    let cluster = ApiServer::start(&[]).unwrap();
    let rules = deployed("rules/unique-ports.yaml");
    assert!(rules.contains(".isUniqueBy("));
    // The flags of the Deployment, but for its files and its address.
    let deployment = first_document("deployment.yaml");
    let arguments =
        deployment["spec"]["template"]["spec"]["containers"][0]["args"].as_array().unwrap();
    let is_local = |flag: &&str| {
        ["serve", "--rules", "--listen", "--tls"].iter().any(|own| flag.starts_with(own))
    };
    let flags: Vec<&str> =
        arguments.iter().filter_map(Value::as_str).filter(|flag| !is_local(flag)).collect();
    let mut server = Server::start(KCEL, &[("rules.yaml", &rules)], &flags).unwrap();

    let mut webhook = first_document("webhook.yaml");
    let mut encode = std::process::Command::new("openssl");
    let authority =
        output_with_input(encode.args(["base64", "-A"]), server.authority.pem().as_bytes())
            .unwrap();
    webhook["webhooks"][0]["clientConfig"] = json!({"url": format!("https://{}/validate", server.address), "caBundle": authority.trim()});
    apply(&cluster, &webhook.to_string(), &[]).unwrap();
    wait_for("the webhook to be called", || {
        Ok(apply(&cluster, CLASHING, &["--dry-run=server"]).is_err())
    })
    .unwrap();

    let denial = apply(&cluster, CLASHING, &[]).unwrap_err().to_string();
    assert!(
        denial.contains("denied request: more than one container listens on 8080/TCP"),
        "{denial}"
    );
    assert_eq!(server.wait_for("denied").unwrap()["kind"], "Deployment");
    let distinct = CLASHING.replace("name: shop", "name: blog").replacen("8080", "9090", 1);
    assert!(apply(&cluster, &distinct, &[]).unwrap().contains("created"));
    assert!(apply(&cluster, &distinct.replace("9090", "8080"), &[]).is_err());

    server.rules.swap(&[("rules.yaml", &rules.replace("[Deny]", "[Warn]"))]).unwrap();
    server.wait_for("reloaded").unwrap();
    let warned = apply(&cluster, CLASHING, &["--dry-run=server", "--warnings-as-errors"])
        .unwrap_err()
        .to_string();
    assert!(
        warned.contains("Warning: Validation failed for ValidatingAdmissionPolicy 'unique-ports'"),
        "{warned}"
    );
    assert!(apply(&cluster, CLASHING, &[]).unwrap().contains("created"));
}
