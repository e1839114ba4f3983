//! The rows that are timed inside a process: a job, its peers, and what its answers must be.

use anyhow::{Context, Result, bail, ensure};
use serde_json::{Value, json};

use super::contenders::Contender::{self, Cel, Go, Handwritten, KubeCel, SerdeJson};
use super::inputs::{self, Expression, Inputs, Sample};
use super::protocol::{Job, Outcome, Task};
use super::{messages, yaml};

const PROJECTS: [&str; 3] = ["openshift", "istio", "karpenter"];

/// The server, and so kcel, drops warnings beyond 4,096 characters, having cut each to 256.
const WARNINGS_ALWAYS_SENT: usize = 16;

/// The sizes at which each way to find a duplicate runs. The stock idiom would take minutes over 100,000.
const UNIQUENESS: [(&str, &str, &[usize]); 2] = [
    ("isUniqueBy", "object.items.isUniqueBy(item, item.name)", &[1_000, 10_000, 100_000]),
    (
        "exists_one",
        "object.items.all(a, object.items.exists_one(b, a.name == b.name))",
        &[1_000, 10_000],
    ),
];

#[derive(Default)]
pub struct Workload {
    /// `group` or `group/part`.
    pub name: String,
    pub job: Job,
    pub peers: Vec<Contender>,
    /// False where Go's cost changes with its map order.
    pub cost_is_stable: bool,
    /// How many of an object's findings must agree, if not all.
    pub most_findings: Option<usize>,
    pub recorded_findings: Option<usize>,
    pub recorded_cost: Option<u64>,
}

impl Workload {
    pub fn new(name: &str, mut job: Job, peers: &[Contender]) -> Self {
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

/// The names of all rows.
pub fn names(inputs: &Inputs) -> Vec<String> {
    let parts = |group: &str, parts: &[&str]| -> Vec<String> {
        parts.iter().map(|part| format!("{group}/{part}")).collect()
    };
    let expressions = Vec::from_iter(inputs.expressions.iter().map(|each| &*each.name));
    let sizes = |(form, _, sizes): &(&str, &str, &[usize])| {
        Vec::from_iter(sizes.iter().map(|size| format!("unique/{form}-{size}")))
    };
    let alone = |names: &[&str]| names.iter().map(|&name| name.to_owned()).collect();
    [
        alone(&["whole", "rules", "update", "yaml", "compile"]),
        parts("native", &["deployments", "pods", "real"]),
        alone(&["policies", "kubescape", "mutation"]),
        parts("crds", &PROJECTS),
        parts("compile-crds", &PROJECTS),
        parts("invalid", &["custom", "deployments"]),
        alone(&["decode", "quadratic"]),
        parts("expr", &expressions),
        parts("bind", &expressions),
        parts("protobuf", &messages::EXPRESSIONS.map(|(name, _)| name)),
        UNIQUENESS.iter().flat_map(sizes).collect(),
    ]
    .concat()
}

pub fn named(name: &str, inputs: &Inputs) -> Result<Workload> {
    let row = |job, peers: &[Contender]| Workload::new(name, job, peers);
    let on = |task, objects| Job { task, objects, ..Job::default() };
    let of = |task, Sample { rules, objects }| Job { rules, ..on(task, objects) };
    let deployments = |task| on(task, inputs.deployments.clone());
    Ok(match name.split_once('/').unwrap_or((name, "")) {
        ("whole", _) => row(route_job(inputs, Task::Whole)?, &[Go, SerdeJson]),
        ("rules", _) => row(route_job(inputs, Task::Rules)?, &[Go, KubeCel]),
        ("update", _) => {
            let old = inputs::changed(&inputs.routes, |_, route| earlier_version(route))?;
            row(Job { old, ..route_job(inputs, Task::Whole)? }, &[Go])
        }
        ("yaml", _) => {
            let objects = inputs::parsed(&inputs.routes)?.iter().map(yaml::from_json).collect();
            row(Job { objects, ..route_job(inputs, Task::Yaml)? }, &[Go])
        }
        ("compile", _) => {
            let job = route_job(inputs, Task::Compile)?;
            row(Job { objects: vec![job.version.clone()], ..job }, &[Go, KubeCel])
        }
        ("native", "deployments") => row(deployments(Task::Native), &[Go, SerdeJson])
            .expecting(inputs.refused_deployments()?),
        ("native", "pods") => row(on(Task::Native, inputs.pods()?), &[Go, SerdeJson])
            .expecting(inputs.refused_pods()?),
        ("native", "real") => row(on(Task::Native, inputs.real()?), &[Go, SerdeJson]).expecting(0),
        ("policies", _) => {
            let failures =
                |each: &Expression| inputs.deployments.len().saturating_sub(each.true_count);
            row(Job { rules: inputs.policies(), ..deployments(Task::Policies) }, &[Go])
                .expecting(inputs.expressions.iter().map(failures).sum())
        }
        ("kubescape", _) => Workload {
            most_findings: Some(WARNINGS_ALWAYS_SENT),
            ..row(of(Task::Policies, inputs.kubescape()?), &[Go])
        },
        ("mutation", _) => {
            row(Job { rules: inputs::mutations()?, ..deployments(Task::Mutation) }, &[Go])
        }
        ("crds", project) => {
            row(of(Task::Whole, inputs.custom(&[project], true)?), &[Go, SerdeJson])
        }
        ("compile-crds", project) => {
            let rules = inputs.custom(&[project], true)?.rules;
            let objects =
                inputs::parsed(&rules)?.iter().map(stored_version).collect::<Result<_>>()?;
            row(of(Task::Compile, Sample { rules, objects }), &[Go]).expecting(0)
        }
        ("invalid", "custom") => row(of(Task::Whole, inputs.custom(&PROJECTS, false)?), &[Go]),
        ("invalid", "deployments") => row(on(Task::Native, inputs.broken_deployments()?), &[Go])
            .expecting(inputs.deployments.len()),
        ("decode", _) => row(deployments(Task::Decode), &[Go, SerdeJson, Cel]),
        ("quadratic", _) => row(quadratic()?, &[Go]).expecting(1),
        (group @ ("expr" | "bind"), part) => {
            let source = inputs.expressions.iter().find(|each| each.name == part);
            let Expression { expression, true_count, total_cost, .. } =
                source.context("no such expression")?;
            let rust = if expression.contains("quantity(") { KubeCel } else { Cel };
            let job = |task| Job {
                name: part.into(),
                expression: expression.clone(),
                ..deployments(task)
            };
            if group == "bind" {
                return Ok(row(job(Task::Bind), &[rust]).expecting(*true_count));
            }
            Workload {
                cost_is_stable: total_cost.is_some(),
                recorded_cost: *total_cost,
                ..row(job(Task::Expression), &[Go, rust, Handwritten]).expecting(*true_count)
            }
        }
        ("protobuf", part) => row(messages::job(part)?, &[Go]),
        ("unique", part) => row(uniqueness(part).context("no such form")?, &[]).expecting(1),
        _ => bail!("no such row"),
    })
}

pub fn route_job(inputs: &Inputs, task: Task) -> Result<Job> {
    let (rules, objects) = (vec![inputs.route_crd()?.to_string()], inputs.routes.clone());
    Ok(Job { task, rules, objects, version: "v1".into(), ..Job::default() })
}

fn stored_version(crd: &Value) -> Result<String> {
    let mut versions = crd["spec"]["versions"].as_array().into_iter().flatten();
    let name =
        versions.find(|version| version["storage"] == true).and_then(|it| it["name"].as_str());
    Ok(name.context("a CRD stores no version")?.into())
}

/// The route before its last rule was added, so that the list of rules has changed in every update.
fn earlier_version(mut route: Value) -> Value {
    if let Some(rules) = route["spec"]["rules"].as_array_mut() {
        rules.pop();
    }
    route
}

/// One object whose rule runs until the cost limit stops it.
fn quadratic() -> Result<Job> {
    let tally = json!({"apiVersion": "example.com/v1", "kind": "Tally", "metadata": {"name": "a"},
        "items": Vec::from_iter(0..10_000)});
    let rules = inputs::texts(inputs::own_documents("quadratic.yaml")?);
    Ok(Job { task: Task::Whole, rules, objects: vec![tally.to_string()], ..Job::default() })
}

/// `part` is a form and a size.
fn uniqueness(part: &str) -> Option<Job> {
    let (form, size) = part.split_once('-')?;
    let (_, expression, _) = UNIQUENESS.into_iter().find(|(name, ..)| *name == form)?;
    let item = |index: usize| json!({"name": format!("item-{index}")});
    let items: Value = (0..size.parse().ok()?).map(item).collect();
    Some(Job {
        task: Task::Expression,
        expression: expression.into(),
        unlimited: true,
        objects: vec![json!({"items": items}).to_string()],
        ..Job::default()
    })
}
