//! How `kcel validate` fares with a second core, and with ten times the work.

use anyhow::Result;
use serde_json::{Value, json};

use super::inputs::{Inputs, policy_with_binding};
use super::process::Stage;
use super::report::grouped;
use super::usage::{Run, Usage};

/// Objects enough that running the rules outweighs compiling them.
const OBJECTS: usize = 2_000;

/// The same kind of work in two ways.
pub struct Pair {
    pub work: String,
    pub usages: [Usage; 2],
}

fn pair(stage: &Stage, work: String, runs: [(Run, usize); 2], has_routes: bool) -> Result<Pair> {
    let usages = stage.time(&runs, |place| has_routes && stage.breaks_a_rule(place))?;
    Ok(Pair { work, usages: [usages[0], usages[1]] })
}

/// The ways in which many documents come.
#[derive(Clone, Copy)]
enum Form {
    Files,
    Stream,
    Lines,
}

impl Form {
    fn description(self) -> &'static str {
        match self {
            Self::Files => "routes, a YAML file each",
            Self::Stream => "routes in one YAML file",
            Self::Lines => "routes in JSON Lines",
        }
    }

    /// The larger of its two sizes.
    fn count(self) -> usize {
        if matches!(self, Self::Files) { 10_000 } else { 100_000 }
    }

    fn run(self, stage: &Stage, inputs: &Inputs, count: usize) -> Result<Run> {
        let name = format!("routes-{count}{}", ["", ".yaml", ".jsonl"][self as usize]);
        match self {
            _ if stage.folder.join(&name).exists() => {}
            Self::Files => stage.write_files(&name, stage.yaml_routes(count))?,
            Self::Stream => {
                stage.write(&name, &Vec::from_iter(stage.yaml_routes(count)).join("---\n"))?
            }
            Self::Lines => {
                let lines = inputs.routes.iter().map(String::as_str).cycle().take(count);
                stage.write(&name, &Vec::from_iter(lines).join("\n"))?;
            }
        }
        Ok(stage.validate(&["--rules=crds", &name]))
    }
}

/// None if there are no routes.
fn forms(stage: &Stage) -> impl Iterator<Item = Form> {
    [Form::Files, Form::Stream, Form::Lines].into_iter().filter(|_| !stage.routes.is_empty())
}

/// On one core, and on two.
pub fn threads(stage: &Stage, inputs: &Inputs) -> Result<Vec<Pair>> {
    let measure = |form: Form| {
        let (count, run) = (form.count(), form.run(stage, inputs, form.count())?);
        let runs = ["0", "0,1"].map(|cores| (run.on_cores(cores), count));
        pair(stage, format!("{} {}", grouped(count), form.description()), runs, true)
    };
    forms(stage).map(measure).collect()
}

/// With some work, and with ten times as much.
pub fn tenfold(stage: &Stage, inputs: &Inputs) -> Result<Vec<Pair>> {
    type Prepare<'p> = &'p dyn Fn(usize) -> Result<(Run, usize)>;
    let measure = |count: usize, what: &str, has_routes, prepare: Prepare<'_>| {
        let runs = [prepare(count)?, prepare(count * 10)?];
        pair(stage, format!("{} {what}", grouped(count)), runs, has_routes)
    };
    let mut pairs = Vec::new();
    for form in forms(stage) {
        let prepare = |count| Ok((form.run(stage, inputs, count)?, count));
        pairs.push(measure(form.count() / 10, form.description(), true, &prepare)?);
    }
    let on_objects = |what| format!("{what}, on {} objects", grouped(OBJECTS));
    pairs.extend([
        measure(10_000, "items of a map list, with a rule on each", false, &|items| {
            tallies(stage, items, 1, 0, 10)
        })?,
        measure(100, &on_objects("rules of a CRD"), false, &|rules| {
            tallies(stage, 1, rules, 0, OBJECTS)
        })?,
        measure(100, &on_objects("policies"), false, &|policies| {
            tallies(stage, 1, 1, policies, OBJECTS)
        })?,
    ]);
    Ok(pairs)
}

/// Valid objects of a kind that is made to measure. No two of its rules are the same.
fn tallies(
    stage: &Stage,
    items: usize,
    rules: usize,
    policies: usize,
    objects: usize,
) -> Result<(Run, usize)> {
    let rule = |number| json!({"rule": format!("self.name != 'reserved-{number}'")});
    let item = json!({"type": "object", "required": ["name"],
        "properties": {"name": {"type": "string", "maxLength": 63}},
        "x-kubernetes-validations": Value::from_iter((0..rules).map(rule))});
    let list = json!({"type": "array", "maxItems": items, "items": item,
        "x-kubernetes-list-type": "map", "x-kubernetes-list-map-keys": ["name"]});
    let version = json!({"name": "v1", "served": true, "storage": true,
        "schema": {"openAPIV3Schema": {"type": "object", "properties": {"entries": list}}}});
    let crd = json!({"apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition",
        "metadata": {"name": "tallies.example.com"},
        "spec": {"group": "example.com", "scope": "Cluster", "versions": [version],
            "names": {"kind": "Tally", "plural": "tallies"}}});
    let policies = (0..policies).flat_map(|number| {
        let test = format!("object.metadata.name != 'reserved-{number}'");
        policy_with_binding(&format!("policy-{number}"), &test, ["example.com", "tallies"], "Deny")
    });
    let entries =
        Value::from_iter((0..items).map(|index| json!({"name": format!("item-{index}")})));
    let tally = json!({"apiVersion": "example.com/v1", "kind": "Tally", "metadata": {"name": "a"},
        "entries": entries});

    let documents: Vec<String> = [crd.to_string()].into_iter().chain(policies).collect();
    let name = format!("tallies-{items}-{rules}-{}", documents.len());
    let (rules, tallies) = (format!("{name}-rules.jsonl"), format!("{name}.jsonl"));
    stage.write(&rules, &documents.join("\n"))?;
    stage.write(&tallies, &format!("{tally}\n").repeat(objects))?;
    Ok((stage.validate(&["--rules", &rules, &tallies]), objects))
}
