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

fn start(command: &mut Command) -> Result<(Running, Client)> {
    let authority = Authority::new()?;
    let files = Mount::new(&authority.issue()?.files())?;
    let address = TcpListener::bind("127.0.0.1:0")?.local_addr()?;
    command.args(["tls.crt", "tls.key"].map(|name| files.file(name)));
    let mut running = Running(command.arg(address.to_string()).spawn()?);
    for _ in 0..600 {
        if let Ok(client) = Client::connect(address, &authority, None) {
            return Ok((running, client));
        } else if running.0.try_wait()?.is_some() {
            break;
        }
        std::thread::sleep(Duration::from_millis(50));
    }
    bail!("{command:?} does not answer")
}

fn object(api_version: &str, kind: &str, spec: Value) -> Value {
    json!({"apiVersion": api_version, "kind": kind, "metadata": {"name": "shop", "namespace": "default"}, "spec": spec})
}

#[test]
fn the_minimal_webhook_enforces_a_crd_with_its_defaults() -> Result<()> {
    let (_running, mut client) =
        start(Command::new(env!("CARGO_BIN_EXE_minimal")).arg("../quickstart/crd.yaml"))?;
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
    let (_running, mut client) = start(&mut Command::new(env!("CARGO_BIN_EXE_require-label")))?;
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
    let (_running, mut client) = start(&mut Command::new(env!("CARGO_BIN_EXE_shared-status")))?;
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

/// Does as the API server: gives the object as `/mutate` leaves it, and what `/validate` says of that.
fn admit(
    client: &mut Client,
    user: &Value,
    mut object: Value,
    old: Option<&Value>,
) -> Result<(Value, Value)> {
    let asked = |object: &Value| {
        let mut review = review("1", "databases", object, old);
        review["request"]["userInfo"] = user.clone();
        review
    };
    let mutated = client.post("/mutate", &asked(&object).to_string())?.response()?;
    // kube-rs writes a list of bytes, which the server reads as well as base64.
    if let Some(bytes) = serde_json::from_value::<Option<Vec<u8>>>(mutated["patch"].clone())? {
        assert_eq!(mutated["patchType"], "JSONPatch");
        let patch: json_patch::Patch = serde_json::from_slice(&bytes)?;
        json_patch::patch(&mut object, &patch)?;
    }
    let message = client.ask(&asked(&object))?["status"]["details"]["causes"][0]["message"].clone();
    Ok((object, message))
}

#[test]
fn an_operator_gives_defaults_checks_the_user_and_looks_a_class_up() -> Result<()> {
    let classes = Mount::new(&[("local", ""), ("replicated", "")])?;
    let mut operator = Command::new(env!("CARGO_BIN_EXE_operator"));
    let (_running, mut client) = start(operator.env("STORAGE_CLASSES", classes.path()))?;
    let [jo, sam, dba] = [("jo", "dev"), ("sam", "dev"), ("root", "dba")]
        .map(|(name, group)| json!({"username": name, "groups": [group]}));
    let database = |spec| object("example.com/v1", "Database", spec);

    let (stored, denial) = admit(&mut client, &jo, database(json!({"replicas": 3})), None)?;
    assert_eq!(stored, database(json!({"replicas": 3, "owner": "jo", "storageClass": "local"})));
    assert_eq!(denial, Value::Null);

    let mut denial = |user, spec, old| admit(&mut client, user, database(spec), old).map(|it| it.1);
    let for_sam = json!({"replicas": 1, "owner": "sam"});
    assert_eq!(
        denial(&jo, for_sam.clone(), None)?,
        "Forbidden: only the group dba names another owner"
    );
    assert_eq!(denial(&dba, for_sam, None)?, Value::Null);
    let grown = json!({"replicas": 5, "owner": "jo", "storageClass": "local"});
    assert_eq!(denial(&sam, grown, Some(&stored))?, Value::Null);

    let on_tape = json!({"replicas": 1, "storageClass": "tape"});
    assert_eq!(
        denial(&jo, on_tape.clone(), None)?,
        r#"Invalid value: "tape": there is no such storage class"#
    );
    classes.swap(&[("tape", "")])?;
    let is_known = (0..600).any(|_| {
        std::thread::sleep(Duration::from_millis(50));
        denial(&jo, on_tape.clone(), None).is_ok_and(|denial| denial.is_null())
    });
    assert!(is_known);

    for (user, may) in [(jo, true), (sam, false), (dba, true)] {
        let mut delete = review("1", "databases", &stored, Some(&stored));
        json_patch::merge(
            &mut delete["request"],
            &json!({"operation": "DELETE", "object": null, "userInfo": user}),
        );
        assert_eq!(client.ask(&delete)?["allowed"], may, "{user}");
    }
    Ok(())
}

#[test]
fn a_typed_object_is_held_to_its_derived_rules() -> Result<()> {
    let validator = Validator::builder().custom_resource::<Database>().build()?;
    let judge = |replicas| {
        validator.validate_resource(&Database::new(
            "shop",
            DatabaseSpec { replicas, ..DatabaseSpec::default() },
        ))
    };
    assert!(judge(3).is_allowed());
    assert!(judge(2).causes()[0].message().ends_with("must be odd, for a quorum"));
    Ok(())
}
