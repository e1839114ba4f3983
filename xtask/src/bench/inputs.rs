//! The objects and rules that are measured: kcel's own, and other projects' from the corpus.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use serde::Deserialize;
use serde_json::{Value, json};

use super::missing::Missing;
use crate::workspace;

const ROUTE_CRD: &str = "objects/gateway-api/crds/gateway.networking.k8s.io_httproutes.yaml";

#[derive(Deserialize)]
pub struct Expression {
    pub name: String,
    pub expression: String,
    pub true_count: usize,
    pub total_cost: Option<u64>,
}

pub struct Inputs {
    pub routes: Vec<String>,
    pub deployments: Vec<String>,
    pub expressions: Vec<Expression>,
    corpus: PathBuf,
}

/// Documents of JSON.
#[derive(Default)]
pub struct Sample {
    pub rules: Vec<String>,
    pub objects: Vec<String>,
}

#[derive(Deserialize)]
struct Case {
    rules: Vec<String>,
    object: Value,
    old: Option<Value>,
    allowed: bool,
    errors: Vec<Value>,
    warnings: Vec<String>,
}

impl Inputs {
    pub fn read(folder: &Path, corpus: PathBuf) -> Result<Self> {
        ensure!(folder.is_dir(), "no workloads in {}", folder.display());
        let lines = |name: &str| -> Result<Vec<String>> {
            let text = workspace::read(&folder.join(name))?;
            ensure!(!text.trim().is_empty(), "{name} is empty");
            Ok(text.lines().filter(|line| !line.is_empty()).map(str::to_owned).collect())
        };
        let expressions = workspace::read(&folder.join("expressions.json"))?;
        Ok(Self {
            routes: lines("routes.jsonl")?,
            deployments: lines("deployments.jsonl")?,
            expressions: serde_json::from_str(&expressions).context("expressions.json")?,
            corpus,
        })
    }

    fn in_corpus(&self, path: &str) -> Result<PathBuf> {
        ensure!(self.corpus.is_dir(), Missing(format!("the corpus {}", self.corpus.display())));
        Ok(self.corpus.join(path))
    }

    /// The creates among a folder's cases.
    fn cases(&self, folder: &str) -> Result<Vec<Case>> {
        let text = workspace::read(&self.in_corpus(folder)?.join("cases.jsonl"))?;
        let cases: Vec<Case> = text.lines().map(serde_json::from_str).collect::<Result<_, _>>()?;
        Ok(cases.into_iter().filter(|case| case.old.is_none()).collect())
    }

    pub fn route_crd_file(&self) -> Result<PathBuf> {
        self.in_corpus(ROUTE_CRD)
    }

    pub fn route_crd(&self) -> Result<Value> {
        documents(&self.route_crd_file()?)?.pop().context("the routes' CRD is empty")
    }

    /// A Pod from each Deployment's template.
    pub fn pods(&self) -> Result<Vec<String>> {
        changed(&self.deployments, |_, deployment| {
            let template = &deployment["spec"]["template"];
            let mut metadata = deployment["metadata"].clone();
            metadata["labels"] = template["metadata"]["labels"].clone();
            json!({"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": template["spec"]})
        })
    }

    /// How many the server refuses.
    pub fn refused_deployments(&self) -> Result<usize> {
        Ok(parsed(&self.deployments)?.iter().filter(|one| !selects_its_template(one)).count())
    }

    /// In a Pod on the host's network, though not in its template, containers cannot share a port.
    pub fn refused_pods(&self) -> Result<usize> {
        let is_refused = |pod: &&Value| {
            let containers = pod["spec"]["containers"].as_array().into_iter().flatten();
            let mut ports = containers.filter_map(|one| one["ports"].as_array()).flatten();
            let mut seen = BTreeSet::new();
            pod["spec"]["hostNetwork"] == true
                && !ports.all(|port| seen.insert(port["containerPort"].as_u64()))
        };
        Ok(parsed(&self.pods()?)?.iter().filter(is_refused).count())
    }

    /// Each Deployment with one of some common mistakes in its first container.
    pub fn broken_deployments(&self) -> Result<Vec<String>> {
        let mistakes = [
            ("name", json!("Web_Server")),
            ("ports", json!([{"name": "web", "containerPort": 80_800}])),
            ("resources", json!({"requests": {"cpu": "2"}, "limits": {"cpu": "500m"}})),
            ("volumeMounts", json!([{"name": "absent", "mountPath": "/mnt"}])),
            ("imagePullPolicy", json!("always")),
        ];
        changed(&self.deployments, |place, mut deployment| {
            let (field, value) = &mistakes[place % mistakes.len()];
            deployment["spec"]["template"]["spec"]["containers"][0][field] = value.clone();
            deployment
        })
    }

    /// Public manifests of built-in kinds, all valid.
    pub fn real(&self) -> Result<Vec<String>> {
        Ok(self.cases("real")?.iter().map(|case| case.object.to_string()).collect())
    }

    /// The objects of some projects that the server allows, or refuses, and their CRDs. Those with
    /// a warning are left out, since the Go peer does not look for unknown fields, and so are those
    /// that cannot be decoded.
    pub fn custom(&self, projects: &[&str], allowed: bool) -> Result<Sample> {
        let (mut crds, mut objects) = (BTreeSet::new(), Vec::new());
        for project in projects {
            let folder = format!("objects/{project}");
            let is_wanted = |case: &Case| {
                let is_decoded = case.errors.iter().all(|error| error["reason"] != "BadRequest");
                case.allowed == allowed && case.warnings.is_empty() && is_decoded
            };
            for case in self.cases(&folder)?.into_iter().filter(is_wanted) {
                for file in &case.rules {
                    crds.insert(self.in_corpus(&folder)?.join(file));
                }
                objects.push(case.object.to_string());
            }
        }
        let crds: Vec<_> = crds.iter().map(|file| documents(file)).collect::<Result<_>>()?;
        Ok(Sample { rules: texts(crds.concat()), objects })
    }

    /// A policy for each expression.
    pub fn policies(&self) -> Vec<String> {
        let policy = |Expression { name, expression, .. }: &Expression| {
            policy_with_binding(name, expression, ["apps", "deployments"], "Warn")
        };
        self.expressions.iter().flat_map(policy).collect()
    }

    /// All of the library at once, with its default parameters, and the objects of its tests.
    pub fn kubescape(&self) -> Result<Sample> {
        let folder = self.in_corpus("policies/kubescape/rules")?;
        let mut rules = Vec::new();
        for file in ["namespaces.yaml", "params-crd.yaml", "params-default.yaml"] {
            rules.extend(documents(&folder.join(file))?);
        }
        let files = fs::read_dir(&folder)?.map(|entry| Ok(entry?.path().join("policy.yaml")));
        for file in files.collect::<Result<BTreeSet<_>>>()?.iter().filter(|file| file.is_file()) {
            for policy in documents(file)? {
                let mut spec = json!({"validationActions": ["Warn"]});
                if !policy["spec"]["paramKind"].is_null() {
                    spec["paramRef"] =
                        json!({"name": "settings", "parameterNotFoundAction": "Deny"});
                }
                rules.extend(with_binding(policy, spec));
            }
        }
        let objects = self.cases("policies/kubescape")?.into_iter().map(|case| case.object);
        Ok(Sample { rules: texts(rules), objects: texts(objects) })
    }
}

pub fn own_documents(name: &str) -> Result<Vec<Value>> {
    documents(&workspace::root().join("benches/workloads").join(name))
}

pub fn mutations() -> Result<Vec<String>> {
    let policies = own_documents("mutations.yaml")?.into_iter();
    Ok(texts(policies.flat_map(|policy| with_binding(policy, json!({})))))
}

fn documents(file: &Path) -> Result<Vec<Value>> {
    let text = workspace::read(file)?;
    let parse = |document: Result<kcel_document::Document, _>| {
        let document = document.map_err(|_| anyhow!("{} is not YAML", file.display()))?;
        Ok(serde_json::from_str(document.json())?)
    };
    kcel_document::documents(text.as_bytes()).map(parse).collect()
}

pub fn texts(documents: impl IntoIterator<Item = Value>) -> Vec<String> {
    documents.into_iter().map(|document| document.to_string()).collect()
}

pub fn parsed(objects: &[String]) -> Result<Vec<Value>> {
    objects.iter().map(|object| Ok(serde_json::from_str(object)?)).collect()
}

/// `change` is given each object's place too.
pub fn changed(objects: &[String], change: impl Fn(usize, Value) -> Value) -> Result<Vec<String>> {
    Ok(texts(parsed(objects)?.into_iter().enumerate().map(|(place, one)| change(place, one))))
}

/// The server refuses a Deployment that does not.
pub fn selects_its_template(deployment: &Value) -> bool {
    let spec = &deployment["spec"];
    let mut wanted = spec["selector"]["matchLabels"].as_object().into_iter().flatten();
    wanted.all(|(key, value)| spec["template"]["metadata"]["labels"][key] == *value)
}

fn with_binding(policy: Value, mut spec: Value) -> [Value; 2] {
    let (name, kind) = (&policy["metadata"]["name"], policy["kind"].as_str().unwrap_or_default());
    spec["policyName"] = name.clone();
    let binding = json!({"apiVersion": policy["apiVersion"], "kind": format!("{kind}Binding"),
        "metadata": {"name": name}, "spec": spec});
    [policy, binding]
}

/// A policy for the creation of a resource, given as its group and plural.
pub fn policy_with_binding(
    name: &str,
    expression: &str,
    [group, resource]: [&str; 2],
    action: &str,
) -> Vec<String> {
    let rule = json!({"apiGroups": [group], "apiVersions": ["v1"],
        "operations": ["CREATE"], "resources": [resource]});
    let policy = json!({"apiVersion": "admissionregistration.k8s.io/v1",
        "kind": "ValidatingAdmissionPolicy", "metadata": {"name": name},
        "spec": {"matchConstraints": {"resourceRules": [rule]},
            "validations": [{"expression": expression, "message": format!("fails {name}")}]}});
    texts(with_binding(policy, json!({"validationActions": [action]})))
}
