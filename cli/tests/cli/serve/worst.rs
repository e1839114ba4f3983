//! The worst requests, four at a time, beside a probe and an ordinary review.
//!
//! It goes by the clock, so it runs only when asked, optimised and with the machine to itself:
//! `.ci/run webhook`.

use std::thread;
use std::time::{Duration, Instant};

use kcel_webhook_client::{Client, Server, review};
use serde_json::{Value, json};

use super::{allows, policy};
use crate::support::KCEL;

const TIMEOUT: Duration = Duration::from_secs(3);
const PROMPT: Duration = Duration::from_millis(100);
const MIB: usize = 1 << 20;

fn rules() -> String {
    let list = |items: Value| json!({"type": "array", "items": items});
    let names: Value = (0..600).map(|n| format!("a-supported-value-{n}")).collect();
    let wide: Value = (0..2000).map(|n| (format!("p{n}"), json!({"type": "integer"}))).collect();
    let spec = json!({"type": "object", "properties": {
        "text": {"type": "string", "pattern": "a[ab]{1000}c"},
        "names": list(json!({"type": "string", "enum": names})),
        "wide": list(json!({"type": "object", "properties": wide})),
        "one": {"type": "object", "x-kubernetes-preserve-unknown-fields": true, "enum": [{}]},
    }});
    let version = json!({"name": "v1", "served": true, "storage": true, "schema": {
        "openAPIV3Schema": {"type": "object", "properties": {"spec": spec}}}});
    let crd = json!({
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": "things.example.com"},
        "spec": {"group": "example.com", "scope": "Namespaced", "versions": [version],
            "names": {"kind": "Thing", "plural": "things"}},
    });
    let tests = [
        "(!has(object.data.search) || object.data.search.findAll('.*[^A-Z]|[A-Z]').size() > 0)",
        "object.data.all(k, !k.startsWith('p') || !matches(object.data.key, object.data[k]))",
        &format!(
            "(!has(object.data.seed) || [object.data.seed]{}.size() > 0)",
            ".map(x, dyn(x + x))".repeat(30)
        ),
    ];
    format!("{}---\n{crd}\n", policy(&tests.join(" && ")))
}

fn config_map(labels: Value, data: Value) -> String {
    let metadata = json!({"name": "a", "namespace": "shop", "labels": labels});
    let object =
        json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata, "data": data});
    review("1", "configmaps", &object, None).to_string()
}

fn patterns(count: usize, pattern: impl Fn(usize) -> String) -> String {
    let mut data: Value = (0..count).map(|n| (format!("p{n}"), pattern(n))).collect();
    data["key"] = "é".into();
    config_map(Value::Null, data)
}

fn thing(spec: Value) -> String {
    let metadata = json!({"name": "a", "namespace": "shop"});
    let object = json!({"apiVersion": "example.com/v1", "kind": "Thing", "metadata": metadata, "spec": spec});
    review("1", "things", &object, None).to_string()
}

fn worst() -> Vec<(&'static str, String)> {
    let keys = |count, value: Value| {
        (0..count).map(|n: u32| (format!("-{n}"), value.clone())).collect::<Value>()
    };
    let noise: String =
        (0..200_000u32).map(|n| format!("{n:b}").replace('0', "a").replace('1', "b")).collect();
    vec![
        ("findAll", config_map(Value::Null, json!({"key": "", "search": "A".repeat(60_000)}))),
        ("large classes", patterns(100, |n| format!(r"\pL{{{}}}", 900 + n))),
        ("large programs", patterns(50, |n| format!("{}{n}", "a{1000}".repeat(3000)))),
        ("long patterns", patterns(8, |n| format!("{}{n}", "a?".repeat(190_000)))),
        ("folded classes", patterns(10, |n| format!("(?i){}{n}", r"\pL".repeat(4000)))),
        ("doubling", config_map(Value::Null, json!({"key": "", "seed": "abc"}))),
        ("bad labels", config_map(keys(100_000, json!("-")), json!({"key": ""}))),
        ("pattern", thing(json!({"text": noise}))),
        ("enum", thing(json!({"names": vec!["x"; 15_000]}))),
        ("slots", thing(json!({"wide": vec![json!({}); 20_000]}))),
        ("unknown fields", thing(keys(200_000, json!(0)))),
        ("shown value", thing(json!({"one": {"a": vec![json!({"": 0}); 400_000]}}))),
    ]
}

fn timed<T>(action: impl FnOnce() -> T) -> (T, Duration) {
    let start = Instant::now();
    (action(), start.elapsed())
}

#[test]
#[ignore = "goes by the clock, so it must run alone and optimised"]
fn the_worst_requests_hold_up_no_other() {
    let server = Server::start(KCEL, &[("rules.yaml", &rules())], &["--workers=4"]).unwrap();
    let target = format!("/validate?timeout={}s", TIMEOUT.as_secs());
    assert!(allows(&mut server.connect().unwrap(), "good"));
    let mut failures = Vec::new();
    for (name, body) in worst() {
        let mut clients = [(); 5].map(|()| server.connect().unwrap());
        let [probe, heavy @ ..] = &mut clients;
        let (mut probes, mut reviews) = (Vec::new(), Vec::new());
        let answers = thread::scope(|scope| {
            let send = |client: &mut Client| timed(|| client.post(&target, &body).unwrap());
            let running = heavy.each_mut().map(|client| scope.spawn(move || send(client)));
            while running.iter().any(|one| !one.is_finished()) {
                probes.push(timed(|| assert_eq!(probe.get("/healthz").unwrap().status, 200)).1);
                reviews.push(timed(|| assert!(allows(probe, "good"))).1);
                thread::sleep(Duration::from_millis(10));
            }
            running.map(|one| one.join().unwrap())
        });
        let [probe, review] =
            [probes, reviews].map(|times| times.into_iter().max().unwrap_or_default());
        let slowest = answers.iter().map(|&(_, took)| took).max().unwrap();
        let longest = answers.iter().map(|(reply, _)| reply.body.len()).max().unwrap();
        let statuses = answers.map(|(reply, _)| match reply.response() {
            Ok(response) => response["status"]["code"].as_u64().unwrap_or(200),
            Err(_) => reply.status.into(),
        });
        let memory = server.peak_memory().unwrap() as usize / MIB;
        println!(
            "{name}: {} kB, {statuses:?} in {slowest:.1?}, {} kB back; /healthz {probe:.1?}, review {review:.1?}; {memory} MiB so far",
            body.len() / 1000,
            longest / 1000
        );
        let is_reviewed = statuses.iter().any(|&status| status != 503) && !statuses.contains(&400);
        if probe.max(review) > PROMPT
            || slowest > TIMEOUT
            || longest > MIB
            || memory >= 512
            || !is_reviewed
        {
            failures.push(name);
        }
    }
    assert_eq!(failures, [""; 0]);
}
