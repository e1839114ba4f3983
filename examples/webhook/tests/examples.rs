//! Each example is run, and called over TLS on loopback.
#![cfg(test)]

use std::net::TcpListener;
use std::process::{Child, Command};
use std::time::Duration;

use anyhow::{Result, bail};
use kcel::Validator;
use kcel_webhook_client::{Authority, Client, Mount, review};
use kcel_webhook_examples::database::{Database, DatabaseSpec};
use serde_json::{Value, json};

struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

fn start(program: &str, first_arguments: &[&str]) -> Result<(Running, Client)> {
    let authority = Authority::new()?;
    let files = Mount::new(&authority.issue()?.files())?;
    let address = TcpListener::bind("127.0.0.1:0")?.local_addr()?;
    let mut command = Command::new(program);
    command.args(first_arguments).args(["tls.crt", "tls.key"].map(|name| files.file(name)));
    let mut running = Running(command.arg(address.to_string()).spawn()?);
    for _ in 0..600 {
        if let Ok(client) = Client::connect(address, &authority, None) {
            return Ok((running, client));
        } else if running.0.try_wait()?.is_some() {
            break;
        }
        std::thread::sleep(Duration::from_millis(50));
    }
    bail!("{program} does not answer")
}

fn object(api_version: &str, kind: &str, spec: Value) -> Value {
    json!({"apiVersion": api_version, "kind": kind, "metadata": {"name": "shop", "namespace": "default"}, "spec": spec})
}

#[test]
fn the_minimal_webhook_enforces_a_crd_with_its_defaults() -> Result<()> {
    let (_running, mut client) = start(env!("CARGO_BIN_EXE_minimal"), &["../quickstart/crd.yaml"])?;
    let mut ask = |most: i32| {
        let scaler =
            object("example.com/v1", "Scaler", json!({"target": "web", "maxReplicas": most}));
        client.ask(&review("1", "scalers", &scaler, None))
    };
    assert_eq!(ask(3)?, json!({"uid": "1", "allowed": true}));
    assert_eq!(ask(0)?["status"]["details"]["causes"][0]["field"], "spec.minReplicas");
    assert_eq!(client.post("/validate", "{}")?.status, 400);
    Ok(())
}

#[test]
fn a_label_is_required_of_any_kind() -> Result<()> {
    let (_running, mut client) = start(env!("CARGO_BIN_EXE_require-label"), &[])?;
    let mut widget = object("example.com/v1", "Widget", json!({}));
    let status = client.ask(&review("1", "widgets", &widget, None))?["status"].take();
    assert_eq!(status["code"], 403);
    assert!(status["message"].to_string().contains("Widget shop needs a team label"), "{status}");

    widget["metadata"]["labels"] = json!({"team": "payments"});
    let response = client.ask(&review("2", "widgets", &widget, None))?;
    assert_eq!((&response["uid"], &response["allowed"]), (&json!("2"), &json!(true)));
    Ok(())
}

#[test]
fn controllers_may_share_a_status_but_not_a_field() -> Result<()> {
    let (_running, mut client) = start(env!("CARGO_BIN_EXE_shared-status"), &[])?;
    let stored = object("example.com/v1", "Database", json!({"replicas": 3}));
    let mut report = |reports: Value| {
        let mut database = stored.clone();
        database["status"] = json!({"reports": reports});
        let mut write = review("1", "databases", &database, Some(&stored));
        write["request"]["subResource"] = "status".into();
        client.ask(&write)
    };
    assert_eq!(
        report(json!({"backup": {"lastBackup": "today"}, "dns": {"host": "db"}}))?["allowed"],
        true
    );

    let clash = report(json!({"proxy": {"host": "pool"}, "dns": {"host": "db"}}))?;
    assert!(
        clash["status"]["message"].to_string().contains("more than one controller: host"),
        "{clash}"
    );

    let misfit = report(json!({"dns": ["host"]}))?;
    assert_eq!(misfit["status"]["details"]["causes"][0]["field"], "status.reports.dns", "{misfit}");
    Ok(())
}

#[test]
fn a_typed_object_is_held_to_its_derived_rules() -> Result<()> {
    let validator = Validator::builder().custom_resource::<Database>().build()?;
    let judge =
        |replicas| validator.validate_resource(&Database::new("shop", DatabaseSpec { replicas }));
    assert!(judge(3).is_allowed());
    assert!(judge(2).causes()[0].message().ends_with("must be odd, for a quorum"));
    Ok(())
}
