//! What is measured, built from the files of a workload folder.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use serde::Deserialize;
use serde_json::{Value, json};

use super::contenders::Contender::{self, Cel, Go, Handwritten, KubeCel, SerdeJson};
use super::protocol::{Job, Outcome, Task};
use super::{messages, yaml};
use crate::workspace;

pub const GROUPS: [&str; 16] = [
    "whole",
    "rules",
    "update",
    "yaml",
    "compile",
    "policies",
    "decode",
    "expr",
    "bind",
    "protobuf",
    "quadratic",
    "unique",
    "process",
    "tools",
    "threads",
    "scaling",
];
const ROUTE_CRD: &str =
    "../corpus/objects/gateway-api/crds/gateway.networking.k8s.io_httproutes.yaml";

#[derive(Default)]
pub struct Workload {
    /// `group` or `group/part`.
    pub name: String,
    pub job: Job,
    pub peers: Vec<Contender>,
    /// False where Go's cost changes with its map order.
    pub cost_is_stable: bool,
    pub recorded_findings: Option<usize>,
    pub recorded_cost: Option<u64>,
}

#[derive(Deserialize)]
struct Expression {
    name: String,
    expression: String,
    true_count: usize,
    total_cost: Option<u64>,
}

impl Expression {
    fn rust_peer(&self) -> Contender {
        if self.expression.contains("quantity(") { KubeCel } else { Cel }
    }
}

pub struct Inputs {
    pub crd_file: PathBuf,
    pub routes: Vec<String>,
    pub deployments: Vec<String>,
    expressions: Vec<Expression>,
}

impl Workload {
    fn new(name: &str, mut job: Job, peers: &[Contender]) -> Self {
        let mut rng = fastrand::Rng::with_seed(1);
        let mut order: Vec<usize> = (0..job.objects.len()).collect();
        let shuffled = |_| {
            rng.shuffle(&mut order);
            order.clone()
        };
        job.orders = (0..256).map(shuffled).collect();
        Self {
            name: name.into(),
            job,
            peers: peers.into(),
            cost_is_stable: true,
            ..Self::default()
        }
    }

    fn expecting(self, findings: usize) -> Self {
        Self { recorded_findings: Some(findings), ..self }
    }

    pub fn check_recorded(&self, outcome: &Outcome) -> Result<()> {
        let findings: usize = outcome.findings.iter().sum();
        if let Some(recorded) = self.recorded_findings {
            ensure!(findings == recorded, "has {findings} findings, not {recorded}");
        }
        if let Some(recorded) = self.recorded_cost {
            ensure!(outcome.cost == Some(recorded), "charges {:?}, not {recorded}", outcome.cost);
        }
        Ok(())
    }
}

impl Inputs {
    pub fn read(folder: &Path) -> Result<Self> {
        ensure!(folder.is_dir(), "no workloads in {}: name their folder", folder.display());
        let lines = |name: &str| -> Result<Vec<String>> {
            let text = workspace::read(&folder.join(name))?;
            ensure!(!text.trim().is_empty(), "{name} is empty");
            Ok(text.lines().filter(|line| !line.is_empty()).map(str::to_owned).collect())
        };
        let expressions = workspace::read(&folder.join("expressions.json"))?;
        Ok(Self {
            crd_file: folder.join(ROUTE_CRD),
            routes: lines("routes.jsonl")?,
            deployments: lines("deployments.jsonl")?,
            expressions: serde_json::from_str(&expressions).context("expressions.json")?,
        })
    }

    pub fn workloads(&self, group: &str) -> Result<Vec<Workload>> {
        let one = |job, peers| vec![Workload::new(group, job, peers)];
        Ok(match group {
            "rules" => one(self.route_job(Task::Rules)?, &[Go, KubeCel]),
            "whole" => one(self.route_job(Task::Whole)?, &[Go, SerdeJson]),
            "compile" => {
                let job = Job { objects: vec![String::new()], ..self.route_job(Task::Compile)? };
                one(job, &[Go, KubeCel])
            }
            "expr" => self.expressions.iter().map(|each| self.expression(each)).collect(),
            "bind" => self.expressions.iter().map(|each| self.binding(each)).collect(),
            "protobuf" => {
                let workload = |(name, job)| Workload::new(&format!("{group}/{name}"), job, &[Go]);
                messages::jobs()?.into_iter().map(workload).collect()
            }
            "decode" => one(self.deployment_job(Task::Decode), &[Go, SerdeJson, Cel]),
            "update" => {
                let old = self.map_routes(|route| earlier_version(route).to_string())?;
                one(Job { old, ..self.route_job(Task::Whole)? }, &[Go])
            }
            "yaml" => {
                let objects = self.map_routes(|route| yaml::from_json(&route))?;
                one(Job { objects, ..self.route_job(Task::Yaml)? }, &[Go])
            }
            "policies" => vec![self.policies()],
            "quadratic" => vec![quadratic()?],
            "unique" => uniqueness(),
            _ => Vec::new(),
        })
    }

    pub fn route_job(&self, task: Task) -> Result<Job> {
        Ok(Job { objects: self.routes.clone(), ..crd_job(task, &self.crd_file)? })
    }

    pub fn crd(&self) -> Result<Value> {
        Ok(serde_json::from_str(&self.route_job(Task::Compile)?.rules.concat())?)
    }

    fn map_routes(&self, change: impl Fn(Value) -> String) -> Result<Vec<String>> {
        self.routes.iter().map(|route| Ok(change(serde_json::from_str(route)?))).collect()
    }

    fn deployment_job(&self, task: Task) -> Job {
        Job { task, objects: self.deployments.clone(), ..Job::default() }
    }

    fn expression(&self, source: &Expression) -> Workload {
        let Expression { name, expression, true_count, total_cost } = source;
        let mut job = self.deployment_job(Task::Expression);
        (job.name, job.expression) = (name.clone(), expression.clone());
        let workload =
            Workload::new(&format!("expr/{name}"), job, &[Go, source.rust_peer(), Handwritten]);
        Workload {
            cost_is_stable: total_cost.is_some(),
            recorded_cost: *total_cost,
            ..workload.expecting(*true_count)
        }
    }

    fn binding(&self, source: &Expression) -> Workload {
        let job = Job { expression: source.expression.clone(), ..self.deployment_job(Task::Bind) };
        let name = format!("bind/{}", source.name);
        Workload::new(&name, job, &[source.rust_peer()]).expecting(source.true_count)
    }

    /// A policy for each expression. Their bindings warn, so that every failure is reported.
    fn policies(&self) -> Workload {
        let mut job = self.deployment_job(Task::Policies);
        let mut failures = 0;
        for Expression { name, expression, true_count, .. } in &self.expressions {
            job.rules.extend(policy_with_binding(
                name,
                expression,
                ["apps", "deployments"],
                "Warn",
            ));
            failures += self.deployments.len().saturating_sub(*true_count);
        }
        Workload::new("policies", job, &[Go]).expecting(failures)
    }
}

/// A policy for the creation of a resource, given as its group and plural.
pub fn policy_with_binding(
    name: &str,
    expression: &str,
    [group, resource]: [&str; 2],
    action: &str,
) -> [String; 2] {
    let document = |kind: &str, spec: Value| {
        let api_version = "admissionregistration.k8s.io/v1";
        json!({"apiVersion": api_version, "kind": kind, "metadata": {"name": name}, "spec": spec})
            .to_string()
    };
    let rule = json!({"apiGroups": [group], "apiVersions": ["v1"],
        "operations": ["CREATE"], "resources": [resource]});
    let policy = json!({"matchConstraints": {"resourceRules": [rule]},
        "validations": [{"expression": expression, "message": format!("fails {name}")}]});
    let binding = json!({"policyName": name, "validationActions": [action]});
    [
        document("ValidatingAdmissionPolicy", policy),
        document("ValidatingAdmissionPolicyBinding", binding),
    ]
}

fn crd_job(task: Task, file: &Path) -> Result<Job> {
    let text = workspace::read(file)?;
    let crd = kcel_document::documents(text.as_bytes()).next().and_then(Result::ok);
    let crd = crd.ok_or_else(|| anyhow!("{} is not a YAML document", file.display()))?;
    Ok(Job { task, rules: vec![crd.json().to_owned()], version: "v1".into(), ..Job::default() })
}

/// The route before its last rule was added, so that the list of rules has changed in every update.
fn earlier_version(mut route: Value) -> Value {
    if let Some(rules) = route["spec"]["rules"].as_array_mut() {
        rules.pop();
    }
    route
}

/// One object whose rule runs until the cost limit stops it.
fn quadratic() -> Result<Workload> {
    let mut job =
        crd_job(Task::Whole, &workspace::root().join("benches/workloads/quadratic.yaml"))?;
    let tally = json!({"apiVersion": "example.com/v1", "kind": "Tally", "metadata": {"name": "a"},
        "items": Vec::from_iter(0..10_000)});
    job.objects.push(tally.to_string());
    Ok(Workload::new("quadratic", job, &[Go]).expecting(1))
}

/// `isUniqueBy` beside the stock idiom, which would take minutes over 100,000 items.
fn uniqueness() -> Vec<Workload> {
    let idiom = "object.items.all(a, object.items.exists_one(b, a.name == b.name))";
    let forms = [
        ("isUniqueBy", "object.items.isUniqueBy(item, item.name)", &[1_000, 10_000, 100_000][..]),
        ("exists_one", idiom, &[1_000, 10_000]),
    ];
    let sized = |form: &str, expression: &str, size: usize| {
        let items: Value =
            (0..size).map(|index| json!({"name": format!("item-{index}")})).collect();
        let job = Job {
            task: Task::Expression,
            expression: expression.into(),
            unlimited: true,
            objects: vec![json!({"items": items}).to_string()],
            ..Job::default()
        };
        Workload::new(&format!("unique/{form}-{size}"), job, &[]).expecting(1)
    };
    let each_size = |(form, expression, sizes): (_, _, &'static [usize])| {
        sizes.iter().map(move |&size| sized(form, expression, size))
    };
    forms.into_iter().flat_map(each_size).collect()
}
