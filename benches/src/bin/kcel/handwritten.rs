//! The twelve expressions as a Rust programmer would write them, over typed structs.

use std::collections::BTreeMap;

use kcel_benches::protocol::Job;
use kcel_benches::{Result, Stopwatch};
use regex::Regex;
use serde::Deserialize;

type Labels = BTreeMap<String, String>;

#[derive(Deserialize)]
pub struct Deployment {
    metadata: Metadata,
    spec: DeploymentSpec,
}

#[derive(Deserialize)]
struct Metadata {
    #[serde(default)]
    labels: Labels,
}

#[derive(Deserialize)]
struct DeploymentSpec {
    replicas: i32,
    selector: Selector,
    template: Template,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Selector {
    match_labels: Labels,
}

#[derive(Deserialize)]
struct Template {
    metadata: Metadata,
    spec: PodSpec,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct PodSpec {
    host_network: bool,
    volumes: Vec<Volume>,
    containers: Vec<Container>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Volume {
    host_path: Option<serde::de::IgnoredAny>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Container {
    image: String,
    image_pull_policy: String,
    security_context: Option<SecurityContext>,
    resources: Resources,
    ports: Vec<Port>,
    env: Vec<EnvVar>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct SecurityContext {
    run_as_non_root: Option<bool>,
    privileged: Option<bool>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Resources {
    limits: BTreeMap<String, String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Port {
    container_port: i32,
}

#[derive(Deserialize)]
struct EnvVar {
    name: String,
}

impl Deployment {
    fn pod(&self) -> &PodSpec {
        &self.spec.template.spec
    }

    fn every_container(&self, test: impl FnMut(&Container) -> bool) -> bool {
        self.pod().containers.iter().all(test)
    }
}

pub fn expression(job: &Job, stopwatch: Stopwatch<'_>) -> Result<()> {
    let deployments: Vec<Deployment> = job
        .objects
        .iter()
        .map(|object| serde_json::from_str(object))
        .collect::<serde_json::Result<_>>()?;
    // A macro, so that each check is inlined into a loop of its own.
    macro_rules! time {
        (|$d:ident| $check:expr) => {
            stopwatch.time(None, |index| {
                let $d = &deployments[index];
                Ok(usize::from($check))
            })
        };
    }
    match job.name.as_str() {
        "replicas" => time!(|d| d.spec.replicas <= 5),
        "team-label" => time!(|d| d.metadata.labels.get("team").is_some_and(|t| !t.is_empty())),
        "no-host-access" => time!(|d| uses_no_host(d.pod())),
        "non-root" => time!(|d| d.every_container(runs_as_non_root)),
        "any-privileged" => time!(|d| d.pod().containers.iter().any(is_privileged)),
        "registry" => time!(|d| d.every_container(has_known_registry)),
        "pinned-image" => {
            let pinned =
                Regex::new("^[a-z0-9./-]+(:v[0-9]+[.][0-9]+[.][0-9]+|@sha256:[0-9a-f]{64})$")?;
            time!(|d| d.every_container(|c| pinned.is_match(&c.image)))
        }
        "pull-policy" => time!(|d| d.every_container(has_pull_policy)),
        "memory-limit" => time!(|d| d.every_container(has_small_memory_limit)),
        "low-ports" => time!(|d| d.every_container(has_no_low_port)),
        "selector" => time!(|d| selects_its_template(&d.spec)),
        "unique-env" => time!(|d| d.every_container(has_unique_env)),
        other => Err(format!("no hand-written twin of the expression `{other}`").into()),
    }
}

fn uses_no_host(pod: &PodSpec) -> bool {
    !pod.host_network && pod.volumes.iter().all(|volume| volume.host_path.is_none())
}

fn runs_as_non_root(container: &Container) -> bool {
    container.security_context.as_ref().is_some_and(|context| context.run_as_non_root == Some(true))
}

fn is_privileged(container: &Container) -> bool {
    container.security_context.as_ref().is_some_and(|context| context.privileged == Some(true))
}

fn has_known_registry(Container { image, .. }: &Container) -> bool {
    image.starts_with("registry.example.com/") || image.starts_with("mirror.example.org/")
}

fn has_pull_policy(container: &Container) -> bool {
    matches!(container.image_pull_policy.as_str(), "Always" | "IfNotPresent")
}

fn has_small_memory_limit(container: &Container) -> bool {
    let limit = container.resources.limits.get("memory").and_then(|text| bytes(text));
    limit.is_some_and(|bytes| bytes <= f64::from(1_u32 << 31))
}

fn bytes(quantity: &str) -> Option<f64> {
    let digits = quantity.trim_end_matches(char::is_alphabetic);
    let unit = match &quantity[digits.len()..] {
        "" => 1_u64,
        "k" => 1_000,
        "M" => 1_000_000,
        "G" => 1_000_000_000,
        "T" => 1_000_000_000_000,
        "Ki" => 1 << 10,
        "Mi" => 1 << 20,
        "Gi" => 1 << 30,
        "Ti" => 1 << 40,
        _ => return None,
    };
    Some(digits.parse::<f64>().ok()? * unit as f64)
}

fn has_no_low_port(container: &Container) -> bool {
    container.ports.iter().all(|port| port.container_port >= 1024)
}

fn selects_its_template(spec: &DeploymentSpec) -> bool {
    let labels = &spec.template.metadata.labels;
    spec.selector.match_labels.iter().all(|(key, value)| labels.get(key) == Some(value))
}

/// Lists of variables are short, so comparing pairs beats building a set.
fn has_unique_env(Container { env, .. }: &Container) -> bool {
    env.iter().enumerate().all(|(index, a)| env[..index].iter().all(|b| a.name != b.name))
}
