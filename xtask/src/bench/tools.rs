//! `kcel validate` beside the other programs that validate manifests offline.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use super::inputs::{self, Inputs};
use super::process::{Stage, check_refusals, kcel_refusals};
use super::usage::{self, Run, Usage};
use super::{json_schema, yaml};
use crate::peer;

const MANIFESTS: usize = 10_000;

/// kubectl-validate compiles the schema again for each manifest, so it gets only this many.
pub const SAMPLE: usize = 100;

/// One manifest in this many has a field that its schema lacks.
const MISSPELT_ONE_IN: usize = 40;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tool {
    Kcel,
    Kubeconform,
    KubectlValidate,
}

/// The tools on one folder.
pub struct Comparison {
    pub work: String,
    pub is_one_file: bool,
    /// kcel's first.
    pub results: Vec<Measured>,
}

pub struct Measured {
    pub tool: Tool,
    /// With its version.
    pub label: String,
    /// `None` if it is not installed.
    pub usage: Option<Usage>,
    /// Whether the times were worked out from a sample.
    pub is_estimate: bool,
}

impl Comparison {
    /// The wall time of the fastest other tool, over kcel's.
    pub fn lead(&self) -> Option<f64> {
        let mut times = self.results.iter().filter_map(|one| Some(one.usage?.wall_ns));
        let ours = times.next()?;
        Some(times.reduce(f64::min)? / ours)
    }
}

struct Installed {
    tool: Tool,
    label: String,
    path: Option<PathBuf>,
}

impl Tool {
    pub fn name(self) -> &'static str {
        match self {
            Self::Kcel => "kcel",
            Self::Kubeconform => "kubeconform",
            Self::KubectlValidate => "kubectl-validate",
        }
    }

    /// For each manifest, in the order of their files, whether it was refused.
    fn refusals(self, printed: &str, count: usize) -> Result<Vec<bool>> {
        match self {
            Self::Kcel => kcel_refusals(printed),
            Self::Kubeconform => {
                let report: Value = serde_json::from_str(printed)?;
                let faulty = report["resources"].as_array().context("no resources")?;
                let summary = &report["summary"];
                ensure!(
                    summary["invalid"] == faulty.len() && summary["valid"] == count - faulty.len(),
                    "did not judge every manifest: {summary}"
                );
                let number = |resource: &Value| {
                    let (_, file) = resource["filename"].as_str()?.rsplit_once('/')?;
                    file.strip_suffix(".yaml")?.parse().ok()
                };
                let refused: BTreeSet<usize> = faulty.iter().filter_map(number).collect();
                Ok((0..count).map(|place| refused.contains(&place)).collect())
            }
            Self::KubectlValidate => {
                let files: BTreeMap<String, [Value; 1]> = serde_json::from_str(printed)?;
                Ok(files.values().map(|[status]| status["status"] != "Success").collect())
            }
        }
    }
}

impl Installed {
    /// Looks on the `PATH`, and where `go install` puts programs by default.
    fn find(tool: Tool, module: &str, package: &str) -> Self {
        let mut folders: Vec<_> =
            std::env::split_paths(&std::env::var_os("PATH").unwrap_or_default()).collect();
        folders.extend(std::env::home_dir().map(|home| home.join("go/bin")));
        let path =
            folders.iter().map(|folder| folder.join(tool.name())).find(|path| path.is_file());
        if path.is_none() {
            eprintln!("warning: {} is missing: go install {module}{package}@latest", tool.name());
        }
        let label = peer::versioned(tool.name(), path.as_deref(), module);
        Self { tool, label, path }
    }

    /// Each prints JSON, reads only local schemas, and refuses unknown fields.
    fn run(&self, stage: &Stage, folder: &str, is_custom: bool) -> Option<Run> {
        let crds = |flag| if is_custom { vec![flag, folder] } else { vec![folder] };
        Some(match self.tool {
            Tool::Kcel => stage.validate(&crds("--rules=crds")),
            Tool::Kubeconform => {
                let schemas = "-schema-location=schemas/{{.ResourceKind}}.json";
                Run::new(
                    self.path.as_ref()?,
                    &["-strict", "-summary", "-output=json", schemas, folder],
                )
            }
            // It has the schemas of this release built in, and would download those of a later one.
            Tool::KubectlValidate => {
                let arguments =
                    [vec!["--version=1.30", "--output=json"], crds("--local-crds=crds")];
                Run::new(self.path.as_ref()?, &arguments.concat())
            }
        })
    }
}

pub fn compare(stage: &Stage, inputs: &Inputs, alone: bool) -> Result<Vec<Comparison>> {
    let mut tools = vec![Installed { tool: Tool::Kcel, label: "kcel".into(), path: None }];
    if !alone {
        tools.extend([
            Installed::find(Tool::Kubeconform, "github.com/yannh/kubeconform", "/cmd/kubeconform"),
            Installed::find(Tool::KubectlValidate, "sigs.k8s.io/kubectl-validate", ""),
        ]);
    }
    let mut comparisons = Vec::new();
    if !stage.routes.is_empty() {
        let route = json_schema::of_crd(&inputs.route_crd()?, "v1")?;
        stage.write("schemas/httproute.json", &route.to_string())?;
        comparisons = compare_on(stage, &tools, "HTTPRoute", &stage.routes)?;
    }
    let deployment = json_schema::of_built_in("io.k8s.api.apps.v1.Deployment")?;
    stage.write("schemas/deployment.json", &deployment.to_string())?;
    let mut deployments = inputs::parsed(&inputs.deployments)?;
    // The other tools do not look at that.
    deployments.retain(inputs::selects_its_template);
    deployments.iter_mut().for_each(drop_repeated_variables);
    comparisons.extend(compare_on(stage, &tools, "Deployment", &deployments)?);
    Ok(comparisons)
}

/// On one manifest, and on many.
fn compare_on(
    stage: &Stage,
    tools: &[Installed],
    kind: &str,
    objects: &[Value],
) -> Result<Vec<Comparison>> {
    let is_custom = kind == "HTTPRoute";
    let is_misspelt = |place: usize| place % MISSPELT_ONE_IN == MISSPELT_ONE_IN - 1;
    let manifests = objects.iter().cycle().enumerate().map(|(place, object)| {
        let text = yaml::from_json(object);
        if is_misspelt(place) {
            text.replacen("\nspec:\n", "\nspec:\n  colour: red\n", 1)
        } else {
            text
        }
    });
    for count in [1, SAMPLE, MANIFESTS] {
        stage.write_files(&format!("{kind}-{count}"), manifests.clone().take(count))?;
    }
    let time = |count: usize, rounds| -> Result<Vec<Measured>> {
        let share = |tool| if tool == Tool::KubectlValidate { count.min(SAMPLE) } else { count };
        let run =
            |one: &Installed| one.run(stage, &format!("{kind}-{}", share(one.tool)), is_custom);
        let (present, runs): (Vec<Tool>, Vec<Run>) =
            tools.iter().filter_map(|one| Some((one.tool, run(one)?))).unzip();
        let usages = usage::best_of(&runs, &stage.folder, rounds, |index, printed| {
            let tool = present[index];
            let runs_rules = is_custom && tool != Tool::Kubeconform;
            let expected = |place| is_misspelt(place) || runs_rules && stage.breaks_a_rule(place);
            check_refusals(&tool.refusals(printed, share(tool))?, share(tool), expected)
        })?;
        let measured = |&Installed { tool, ref label, .. }: &Installed| Measured {
            tool,
            label: label.clone(),
            usage: present.iter().position(|&one| one == tool).map(|index| usages[index]),
            is_estimate: share(tool) < count,
        };
        Ok(tools.iter().map(measured).collect())
    };
    let (one, mut many) = (time(1, stage.rounds * 3)?, time(MANIFESTS, stage.rounds)?);
    for (one, many) in one.iter().zip(&mut many).filter(|(_, many)| many.is_estimate) {
        many.usage = one.usage.zip(many.usage).map(|(one, sample)| extrapolated(one, sample));
    }
    Ok(vec![
        Comparison { work: format!("One {kind}"), is_one_file: true, results: one },
        Comparison {
            work: format!("{} {kind}s", super::report::grouped(MANIFESTS)),
            is_one_file: false,
            results: many,
        },
    ])
}

/// Start-up counts once. The memory is that of the sample.
fn extrapolated(one: Usage, sample: Usage) -> Usage {
    let factor = (MANIFESTS - 1) as f64 / (SAMPLE - 1) as f64;
    let along = |one: f64, sample: f64| one + (sample - one) * factor;
    Usage {
        wall_ns: along(one.wall_ns, sample.wall_ns),
        cpu_ns: along(one.cpu_ns, sample.cpu_ns),
        ..sample
    }
}

/// kubectl-validate refuses a name that is set twice, where the server only warns.
fn drop_repeated_variables(deployment: &mut Value) {
    let containers = deployment.pointer_mut("/spec/template/spec/containers");
    for container in containers.and_then(Value::as_array_mut).into_iter().flatten() {
        if let Some(variables) = container.get_mut("env").and_then(Value::as_array_mut) {
            let mut names = BTreeSet::new();
            variables.retain(|variable| names.insert(variable["name"].to_string()));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn kubeconform_must_have_judged_every_manifest() {
        let report = |valid: usize| {
            let resources = [serde_json::json!({"filename": "a/000001.yaml"})];
            serde_json::json!({"resources": resources, "summary": {"valid": valid, "invalid": 1}})
        };
        let refusals = |valid| Tool::Kubeconform.refusals(&report(valid).to_string(), 3).ok();
        assert_eq!((refusals(2), refusals(1)), (Some(vec![false, true, false]), None));
    }

    #[test]
    fn an_estimate_counts_start_up_once() {
        let taking = |wall_ns| Usage { wall_ns, ..Usage::default() };
        assert_eq!(extrapolated(taking(502.0), taking(700.0)).wall_ns.round(), 20_500.0);
    }
}
