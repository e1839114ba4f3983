//! `kcel serve`, on loopback.

#[cfg(feature = "cluster-tests")]
mod cluster;
mod limits;
mod reload;
#[cfg(target_os = "linux")]
mod worst;

use kcel_webhook_client::{Authority, Client, Mount, Server, review};
use serde_json::{Value, json};

use crate::support::{Folder, KCEL};

/// A policy that a ConfigMap must satisfy, with its binding.
fn policy(expression: &str) -> String {
    let rule = json!({"apiGroups": [""], "apiVersions": ["v1"], "operations": ["*"], "resources": ["configmaps"]});
    let validation =
        json!({"expression": expression, "messageExpression": "'refused ' + object.data.key"});
    let document = |kind: &str, spec: Value| json!({"apiVersion": "admissionregistration.k8s.io/v1", "kind": kind, "metadata": {"name": "check"}, "spec": spec});
    let policy =
        json!({"matchConstraints": {"resourceRules": [rule]}, "validations": [validation]});
    let binding = json!({"policyName": "check", "validationActions": ["Deny"]});
    format!(
        "---\n{}\n---\n{}\n",
        document("ValidatingAdmissionPolicy", policy),
        document("ValidatingAdmissionPolicyBinding", binding)
    )
}

/// A server that refuses the value `bad`.
fn start(flags: &[&str]) -> Server {
    Server::start(KCEL, &[("policy.yaml", &policy("object.data.key != 'bad'"))], flags).unwrap()
}

/// The review of a ConfigMap with this value.
fn setting(value: &str) -> Value {
    let metadata = json!({"name": "settings", "namespace": "shop"});
    let object = json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata, "data": {"key": value}});
    review("42", "configmaps", &object, None)
}

fn allows(client: &mut Client, value: &str) -> bool {
    client.ask(&setting(value)).unwrap()["allowed"] == true
}

#[track_caller]
fn assert_metric(server: &Server, line: &str) {
    let metrics = server.connect().unwrap().get("/metrics").unwrap().body;
    assert!(metrics.lines().any(|one| one == line), "no {line} in:\n{metrics}");
}

#[test]
fn mutate_answers_with_a_patch_only_where_something_changes() {
    let rules = "{apiVersion: kcel/v1, kind: RuleSet, metadata: {name: r}, spec: {
        targets: [{kind: ConfigMap}], fields: {data: {set: {key: \"'a'\"}}}}}";
    let server = Server::start(KCEL, &[("rules.yaml", rules)], &[]).unwrap();
    let mut client = server.connect().unwrap();
    let mut ask = |value| client.post("/mutate", &setting(value).to_string()).unwrap().response();
    assert_eq!(ask("a").unwrap(), json!({"uid": "42", "allowed": true}));
    // [{"op":"replace","path":"/data/key","value":"a"}]
    let patch = "W3sib3AiOiJyZXBsYWNlIiwicGF0aCI6Ii9kYXRhL2tleSIsInZhbHVlIjoiYSJ9XQ==";
    let patched = json!({"uid": "42", "allowed": true, "patchType": "JSONPatch", "patch": patch});
    assert_eq!(ask("b").unwrap(), patched);
    assert_eq!(client.post("/mutate", "{}").unwrap().status, 400);
    assert_metric(&server, r#"kcel_reviews_total{operation="CREATE",result="patched"} 1"#);
}

#[test]
fn reviews_are_answered_and_counted() {
    let server = start(&[]);
    let mut client = server.connect().unwrap();
    assert_eq!(client.ask(&setting("good")).unwrap(), json!({"uid": "42", "allowed": true}));
    let denial = client.ask(&setting("bad")).unwrap();
    assert_eq!((&denial["allowed"], &denial["status"]["code"]), (&json!(false), &json!(422)));

    for (path, status) in [("/healthz", 200), ("/readyz", 200), ("/validate", 405), ("/other", 404)]
    {
        assert_eq!(client.get(path).unwrap().status, status, "{path}");
    }
    assert_metric(&server, r#"kcel_reviews_total{operation="CREATE",result="denied"} 1"#);
    assert_metric(&server, "kcel_review_duration_seconds_count 2");
}

#[test]
fn the_built_in_rules_can_be_switched_off() {
    let volume = json!({"apiVersion": "v1", "kind": "PersistentVolume", "metadata": {"name": "a"}});
    let asked = review("42", "persistentvolumes", &volume, None);
    for (flags, allowed) in [(&[][..], false), (&["--no-built-in-rules"], true)] {
        let server = start(flags);
        assert_eq!(server.connect().unwrap().ask(&asked).unwrap()["allowed"], allowed);
    }
}

#[test]
fn what_is_no_review_gets_a_400() {
    let server = start(&[]);
    let mut client = server.connect().unwrap();
    let whole = setting("good").to_string();
    let old_version = whole.replace("admission.k8s.io/v1", "admission.k8s.io/v1beta1");
    for body in
        ["", "[]", "{}", "kind: Pod", &whole[..whole.len() - 1], &old_version, &"[".repeat(100_000)]
    {
        let reply = client.post("/validate", body).unwrap();
        assert_eq!(reply.status, 400, "{reply:?}");
        assert!(reply.body.starts_with("not an AdmissionReview: "), "{reply:?}");
    }
    assert!(allows(&mut client, "good"));
}

#[test]
fn the_log_is_json_and_holds_nothing_from_objects() {
    const SECRET: &str = "hunter2";
    let mut server = Server::start(KCEL, &[("policy.yaml", &policy("false"))], &[]).unwrap();
    let mut client = server.connect().unwrap();
    assert!(client.ask(&setting(SECRET)).unwrap().to_string().contains(SECRET));
    let broken = setting(SECRET).to_string().replace(&format!("\"{SECRET}\""), SECRET);
    assert_eq!(client.post("/validate", &broken).unwrap().status, 400);
    server.terminate().unwrap();
    server.wait().unwrap();

    let entries: Vec<Value> =
        server.log.iter().map(|line| serde_json::from_str(line).unwrap()).collect();
    let messages: Vec<_> = entries.iter().map(|entry| &entry["message"]).collect();
    assert_eq!(messages, ["listening", "denied", "refused", "draining", "stopped"]);
    assert_eq!((&entries[1]["uid"], &entries[1]["kind"]), (&json!("42"), &json!("ConfigMap")));
    assert!(!server.log.concat().contains(SECRET), "{:#?}", server.log);
}

#[test]
fn sigterm_lets_a_request_finish_and_exits_0() {
    let mut server = start(&[]);
    let (mut idle, mut busy) = (server.connect().unwrap(), server.connect().unwrap());
    assert!(allows(&mut idle, "good"));
    let body = setting("good").to_string();
    // The interim answer shows that the request has begun.
    busy.send(
        &Client::head("/validate", body.len()).replace("Host:", "Expect: 100-continue\r\nHost:"),
    )
    .unwrap();
    assert_eq!(busy.receive().unwrap().status, 100);

    server.terminate().unwrap();
    assert!(idle.is_closed());
    assert!(server.connect().is_err());
    busy.send(&body).unwrap();
    assert_eq!(busy.receive().unwrap().response().unwrap()["allowed"], true);
    assert_eq!(server.wait().unwrap().code(), Some(0));
}

#[test]
fn during_the_shutdown_delay_it_serves_but_is_not_ready() {
    let mut server = start(&["--shutdown-delay=600"]);
    server.terminate().unwrap();
    let mut client = server.connect().unwrap();
    assert_eq!(client.get("/readyz").unwrap().status, 503);
    assert!(allows(&mut client, "good"));
}

#[test]
fn with_a_client_ca_reviews_need_a_certificate_and_probes_do_not() {
    let (clients, strangers) = (Authority::new().unwrap(), Authority::new().unwrap());
    let mount = Mount::new(&[("ca.crt", &clients.pem())]).unwrap();
    let server = start(&["--client-ca", mount.file("ca.crt").to_str().unwrap()]);
    let ask_as = |authority: &Authority| {
        Client::connect(server.address, &server.authority, Some(&authority.issue()?))?
            .ask(&setting("good"))
    };
    assert_eq!(ask_as(&clients).unwrap()["allowed"], true);
    assert!(ask_as(&strangers).is_err());

    let mut anonymous = server.connect().unwrap();
    assert_eq!(anonymous.get("/healthz").unwrap().status, 200);
    assert_eq!(anonymous.post("/validate", "").unwrap().status, 403);
}

#[test]
fn what_cannot_be_served_is_refused_at_the_start() {
    let authority = Authority::new().unwrap();
    let [one, other] = [(); 2].map(|()| authority.issue().unwrap());
    let folder = Folder::new();
    folder
        .write("tls.crt", &one.certificate)
        .write("tls.key", &one.key)
        .write("other.key", &other.key);
    folder.write("broken.yaml", policy("1 +")).write("empty.yaml", "");
    for (rules, key, complaint) in [
        ("broken.yaml", "tls.key", "compilation failed"),
        ("empty.yaml", "tls.key", "no rules found in empty.yaml"),
        ("-", "tls.key", "they need a file or a folder"),
        ("crd.yaml", "absent.key", "cannot read absent.key"),
        ("crd.yaml", "tls.crt", "it holds no private key"),
        ("crd.yaml", "other.key", "cannot use tls.crt with other.key"),
    ] {
        let flags = format!(
            "serve --listen=127.0.0.1:0 --rules {rules} --tls-cert tls.crt --tls-key {key}"
        );
        folder.run(&flags).exits(2).complains(complaint);
    }
}
