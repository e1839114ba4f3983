//! The files that are kustomize's or Helm's input, and reach no cluster as they stand.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use kcel::Document;
use serde_json::Value as Json;

use super::{Reason, normalised};

pub const KUSTOMIZE_GROUP: &str = "kustomize.config.k8s.io";

const KUSTOMIZATIONS: [&str; 3] = ["kustomization.yaml", "kustomization.yml", "Kustomization"];
const CHART: &str = "Chart.yaml";

/// The fields of a kustomization that name files. A list on the way stands for each of its items.
const RESOURCES: [&str; 2] = ["resources", "bases"];
const PATCHES: [&str; 4] =
    ["patches", "patches.path", "patchesStrategicMerge", "patchesJson6902.path"];
const OTHER_INPUTS: [&str; 14] = [
    "configMapGenerator.files",
    "configMapGenerator.envs",
    "configMapGenerator.env",
    "secretGenerator.files",
    "secretGenerator.envs",
    "secretGenerator.env",
    "generators",
    "transformers",
    "validators",
    "configurations",
    "replacements.path",
    "openapi.path",
    "helmCharts.valuesFile",
    "helmCharts.additionalValuesFiles",
];

/// What the kustomizations and charts around some files say of them. All paths are absolute.
#[derive(Default)]
pub struct Tools {
    resources: HashSet<PathBuf>,
    patches: HashSet<PathBuf>,
    /// The kustomizations themselves are among them.
    other_inputs: HashSet<PathBuf>,
    charts: HashSet<PathBuf>,
}

impl Tools {
    /// Whether [`survey`](Self::survey) may want to read it.
    pub fn may_read(path: &Path) -> bool {
        path.file_name()
            .is_some_and(|name| name == CHART || KUSTOMIZATIONS.iter().any(|one| name == *one))
    }

    /// Looks in every folder above `files`.
    pub fn survey<'a>(
        files: impl Iterator<Item = &'a Path>,
        read: impl Fn(&Path) -> Option<Vec<u8>>,
    ) -> Self {
        let only_document = |path: &Path| {
            let bytes = read(path)?;
            let documents: Vec<_> = Document::read("", &bytes).collect();
            let [Ok(document)] = &documents[..] else { return None };
            serde_json::from_str::<Json>(document.json()).ok()
        };
        let (mut tools, mut seen) = (Self::default(), HashSet::new());
        for file in files {
            for folder in file.ancestors().skip(1).take_while(|&folder| seen.insert(folder)) {
                if only_document(&folder.join(CHART)).is_some_and(|chart| chart["kind"].is_null()) {
                    tools.charts.insert(folder.to_owned());
                }
                for path in KUSTOMIZATIONS.map(|name| folder.join(name)) {
                    if let Some(kustomization) = only_document(&path).filter(is_kustomization) {
                        tools.resources.extend(named(folder, &kustomization, &RESOURCES));
                        tools.patches.extend(named(folder, &kustomization, &PATCHES));
                        tools.other_inputs.extend(named(folder, &kustomization, &OTHER_INPUTS));
                        tools.other_inputs.insert(path);
                    }
                }
            }
        }
        tools
    }

    /// What any kustomization has as a resource is a manifest, whatever another does with it.
    pub fn reason(&self, file: &Path) -> Option<Reason> {
        if self.resources.contains(file) {
            None
        } else if self.patches.contains(file) || self.other_inputs.contains(file) {
            Some(Reason::Kustomize)
        } else {
            self.is_of_chart(file).then_some(Reason::Chart)
        }
    }

    pub fn is_patch(&self, file: &Path) -> bool {
        self.patches.contains(file) && !self.resources.contains(file)
    }

    /// Other files in a chart's folder, those in `crds/` among them, go by their contents.
    fn is_of_chart(&self, file: &Path) -> bool {
        let name = file.file_name().unwrap_or_default().to_string_lossy();
        let is_values = name.contains("values");
        let mut charts = file.ancestors().filter(|folder| self.charts.contains(*folder));
        charts.any(|chart| {
            let is_beside = |folder: &Path| file.parent() == Some(folder);
            file.starts_with(chart.join("templates"))
                || is_beside(chart) && (is_values || name == CHART)
                || is_beside(&chart.join("ci")) && is_values
        })
    }
}

/// Both keys may be left out. Flux has a kind of the same name, often in a file of the same name.
fn is_kustomization(json: &Json) -> bool {
    let is_ours = |version: &str| version.split('/').next() == Some(KUSTOMIZE_GROUP);
    json["apiVersion"].as_str().is_none_or(is_ours)
        && json["kind"].as_str().is_none_or(|kind| matches!(kind, "Kustomization" | "Component"))
}

fn named(folder: &Path, kustomization: &Json, fields: &[&str]) -> Vec<PathBuf> {
    fn items(json: &Json) -> &[Json] {
        json.as_array().map_or(std::slice::from_ref(json), Vec::as_slice)
    }
    let mut paths = Vec::new();
    for field in fields {
        let values = field.split('.').fold(vec![kustomization], |values, name| {
            values.into_iter().flat_map(|value| items(&value[name])).collect()
        });
        for text in values.into_iter().filter_map(Json::as_str) {
            // A generator's file may be given as KEY=PATH.
            let keyed = text.split_once('=').filter(|_| field.ends_with(".files"));
            paths.push(normalised(&folder.join(keyed.map_or(text, |(_, path)| path))));
        }
    }
    paths
}
