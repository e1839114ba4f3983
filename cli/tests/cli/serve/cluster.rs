//! With a real kube-apiserver and etcd, and the manifests in deploy/.

use std::fs;
use std::process::Command;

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

/// A deployed configuration, pointed at `server`.
fn webhook_for(server: &Server, name: &str) -> Value {
    let (mut webhook, mut openssl) = (first_document(name), Command::new("openssl"));
    let authority =
        output_with_input(openssl.args(["base64", "-A"]), server.authority.pem().as_bytes())
            .unwrap();
    let client = &mut webhook["webhooks"][0]["clientConfig"];
    let url = format!("https://{}{}", server.address, client["service"]["path"].as_str().unwrap());
    *client = json!({"url": url, "caBundle": authority.trim()});
    webhook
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
        "mutatingwebhookconfiguration.",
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

    apply(&cluster, &webhook_for(&server, "webhook.yaml").to_string(), &[]).unwrap();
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
    assert!(
        apply(&cluster, &distinct.replace("9090", "9091"), &[]).unwrap().contains("configured")
    );
    let update = apply(&cluster, &distinct.replace("9090", "8080"), &[]).unwrap_err().to_string();
    assert!(update.contains("listens on 8080/TCP"), "{update}");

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

#[test]
fn the_server_calls_mutate_and_then_validate_and_stores_the_defaulted_object() {
    // Only an object that has been through /mutate passes it.
    let check = "
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: mutated}
spec:
  matchConstraints:
    resourceRules: [{apiGroups: [apps], apiVersions: [v1], operations: [CREATE], resources: [deployments]}]
  validations:
  - {expression: 'object.spec.replicas >= 2', message: it has not been mutated}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: mutated}
spec: {policyName: mutated, validationActions: [Deny]}
";
    let rules = [
        ("created-by.yaml", &*deployed("rules/created-by.yaml")),
        ("policy.yaml", include_str!("../../../../examples/mutation/policy.yaml")),
        ("check.yaml", check),
    ];
    let (cluster, server) =
        (ApiServer::start(&[]).unwrap(), Server::start(KCEL, &rules, &[]).unwrap());
    let try_it = || apply(&cluster, CLASHING, &["--dry-run=server"]);

    apply(&cluster, &webhook_for(&server, "webhook.yaml").to_string(), &[]).unwrap();
    wait_for("/validate to be called", || Ok(try_it().is_err())).unwrap();
    assert!(try_it().unwrap_err().to_string().contains("it has not been mutated"));

    apply(&cluster, &webhook_for(&server, "mutating-webhook.yaml").to_string(), &[]).unwrap();
    wait_for("/mutate to be called", || Ok(try_it().is_ok())).unwrap();
    apply(&cluster, CLASHING, &["--as=jo", "--as-group=system:masters"]).unwrap();
    let path = "/apis/apps/v1/namespaces/default/deployments/shop";
    let stored = cluster.request("GET", path, None).unwrap().into_success().unwrap();
    assert_eq!(stored["metadata"]["annotations"]["example.com/created-by"], "jo");
    assert_eq!(stored["metadata"]["labels"], json!({"team": "default"}));
    assert_eq!(stored["spec"]["replicas"], 2);

    let metrics = server.connect().unwrap().get("/metrics").unwrap().body;
    for result in ["denied", "patched", "allowed"] {
        assert!(metrics.contains(&format!(r#"operation="CREATE",result="{result}""#)), "{metrics}");
    }
}

#[test]
fn what_the_server_has_accepted_is_not_denied() {
    let cluster = ApiServer::start(&[]).unwrap();
    let server = Server::start(
        KCEL,
        &[("crd.yaml", include_str!("../../../../examples/quickstart/crd.yaml"))],
        &[],
    )
    .unwrap();
    for name in ["mutating-webhook.yaml", "webhook.yaml"] {
        let mut webhook = webhook_for(&server, name);
        webhook["webhooks"][0]["rules"] = json!([{"apiGroups": ["*"], "apiVersions": ["*"], "operations": ["*"], "resources": ["*/*"]}]);
        apply(&cluster, &webhook.to_string(), &[]).unwrap();
    }
    let kubectl = |arguments: &str| {
        let mut kubectl = cluster.kubectl();
        output(
            kubectl
                .current_dir(repository())
                .arg("--warnings-as-errors")
                .args(arguments.split(' ')),
        )
    };
    let metrics = || server.connect().unwrap().get("/metrics").unwrap().body;
    wait_for("the webhook to be called", || {
        kubectl("create configmap probe --dry-run=server")
            .map(|_| metrics().contains("kcel_reviews_total{"))
    })
    .unwrap();

    for arguments in [
        "create -f examples/quickstart/crd.yaml",
        "wait --for=condition=Established crd/scalers.example.com",
        "apply --server-side -f examples/quickstart/good.yaml",
        "label -f examples/quickstart/good.yaml team=a",
        "create namespace shop",
        "create serviceaccount default",
        "create token default",
        "create deployment web --image=web --port=80",
        "scale deployment web --replicas=2",
        r#"patch deployment web --subresource=status --type=merge -p {"status":{"replicas":1}}"#,
        "expose deployment web",
        "autoscale deployment web --max=3",
        "create job once --image=web",
        "run web --image=web",
        "set image pod/web web=other",
        r#"patch pod web --subresource=status --type=merge -p {"status":{"phase":"Running"}}"#,
        "debug web --image=tools --profile=general",
        "create clusterrole system:reader --verb=get --resource=pods",
        "auth can-i get pods",
        "delete pod/web deployment/web --wait=false",
    ] {
        kubectl(arguments).unwrap_or_else(|error| panic!("{arguments}: {error}"));
    }
    let metrics = metrics();
    assert!(
        metrics.contains(r#"operation="DELETE",result="allowed""#)
            && !metrics.contains("denied")
            && !metrics.contains("patched"),
        "{metrics}"
    );
}
