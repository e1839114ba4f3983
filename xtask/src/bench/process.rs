//! What the benchmarks of whole processes share, and `kcel validate` beside serde_json's parsing.

use std::collections::BTreeSet;
use std::fs;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use serde_json::Value;

use super::contenders::{self, Binary, Contender, Contenders};
use super::inputs::{self, Inputs};
use super::protocol::{Job, Task};
use super::report::{Row, Time};
use super::usage::{self, Run, Usage};
use super::{workloads, yaml};
use crate::workspace;

const ROUTES: usize = 60_000;

/// A folder for inputs, which goes with this value.
pub struct Stage {
    pub folder: PathBuf,
    pub rounds: u32,
    /// None until they are added.
    pub routes: Vec<Value>,
    /// The numbers of the routes that break a rule, as the library finds.
    refused_routes: BTreeSet<usize>,
    kcel: PathBuf,
}

impl Stage {
    pub fn new(contenders: &mut Contenders) -> Result<Self> {
        let stage = Self {
            folder: workspace::target().join("bench-inputs"),
            rounds: contenders.rounds,
            routes: Vec::new(),
            refused_routes: BTreeSet::new(),
            kcel: contenders.build(Binary::Kcel)?,
        };
        // An interrupted run may have left it.
        _ = fs::remove_dir_all(&stage.folder);
        Ok(stage)
    }

    /// Their CRD goes in `crds`.
    pub fn add_routes(&mut self, inputs: &Inputs, contenders: &mut Contenders) -> Result<()> {
        self.write("crds/routes.yaml", &workspace::read(&inputs.route_crd_file()?)?)?;
        let library = contenders.process(Contender::Kcel)?;
        let findings = contenders::load(library, Contender::Kcel, &route_job(inputs)?)?.findings;
        self.refused_routes = (0..findings.len()).filter(|&route| findings[route] > 0).collect();
        self.routes = inputs::parsed(&inputs.routes)?;
        Ok(())
    }

    pub fn write(&self, name: &str, text: &str) -> Result<()> {
        let path = self.folder.join(name);
        path.parent().map(fs::create_dir_all).transpose()?;
        workspace::write(&path, text)
    }

    /// A folder with a file for each manifest, named by its number.
    pub fn write_files(&self, folder: &str, manifests: impl Iterator<Item = String>) -> Result<()> {
        (manifests.enumerate())
            .try_for_each(|(number, text)| self.write(&format!("{folder}/{number:06}.yaml"), &text))
    }

    /// The routes in YAML, over and over.
    pub fn yaml_routes(&self, count: usize) -> impl Iterator<Item = String> {
        let once: Vec<String> = self.routes.iter().map(yaml::from_json).collect();
        once.into_iter().cycle().take(count)
    }

    /// Whether the route at this place, in the routes over and over, breaks a rule.
    pub fn breaks_a_rule(&self, place: usize) -> bool {
        self.refused_routes.contains(&(place % self.routes.len()))
    }

    pub fn validate(&self, arguments: &[&str]) -> Run {
        Run::new(&self.kcel, &[&["validate", "--output=json"], arguments].concat())
    }

    /// Times runs of kcel, each with the number of its documents. It must refuse just those at the
    /// places that `is_refused` names.
    pub fn time(
        &self,
        runs: &[(Run, usize)],
        is_refused: impl Fn(usize) -> bool,
    ) -> Result<Vec<Usage>> {
        let (runs, counts): (Vec<Run>, Vec<usize>) = runs.iter().cloned().unzip();
        usage::best_of(&runs, &self.folder, self.rounds, |run, printed| {
            check_refusals(&kcel_refusals(printed)?, counts[run], &is_refused)
        })
    }
}

impl Drop for Stage {
    fn drop(&mut self) {
        _ = fs::remove_dir_all(&self.folder);
    }
}

/// For each document, whether `kcel validate --output=json` refused it.
pub fn kcel_refusals(printed: &str) -> Result<Vec<bool>> {
    #[derive(serde::Deserialize)]
    struct Line {
        allowed: bool,
    }
    printed.lines().map(|line| Ok(!serde_json::from_str::<Line>(line)?.allowed)).collect()
}

pub fn check_refusals(
    found: &[bool],
    count: usize,
    expected: impl Fn(usize) -> bool,
) -> Result<()> {
    ensure!(found.len() == count, "judged {} documents, not {count}", found.len());
    for (place, &is_refused) in found.iter().enumerate() {
        let verdict = if is_refused { "refused" } else { "allowed" };
        ensure!(is_refused == expected(place), "wrongly {verdict} document {place}");
    }
    Ok(())
}

fn route_job(inputs: &Inputs) -> Result<Job> {
    let order = (0..inputs.routes.len()).collect();
    Ok(Job { orders: vec![order], ..workloads::route_job(inputs, Task::Whole)? })
}

/// The CPU time of the whole process, start-up and output included, for each route.
pub fn beside_serde_json(
    stage: &Stage,
    inputs: &Inputs,
    contenders: &mut Contenders,
) -> Result<Row> {
    let copies = ROUTES.div_ceil(inputs.routes.len());
    let total = copies * inputs.routes.len();
    stage.write("routes.jsonl", &(inputs.routes.join("\n") + "\n").repeat(copies))?;
    let validate = stage.validate(&["--rules=crds", "routes.jsonl"]);
    let serde_json = contenders.process(Contender::SerdeJson)?;
    contenders::load(serde_json, Contender::SerdeJson, &route_job(inputs)?)?;

    let (mut ours, mut theirs) = (f64::INFINITY, f64::INFINITY);
    for _ in 0..stage.rounds {
        let (usage, printed) = validate.once(&stage.folder)?;
        let refusals = kcel_refusals(&workspace::read(&printed)?)?;
        check_refusals(&refusals, total, |place| stage.breaks_a_rule(place))?;
        ours = ours.min(usage.cpu_ns);
        theirs = theirs.min(contenders::time(serde_json, copies.try_into()?)? as f64);
    }
    let times = [(Contender::Kcel, ours), (Contender::SerdeJson, theirs)];
    let times = times.map(|(contender, time)| Time::new(contender, time / total as f64)).into();
    Ok(Row { name: "process".into(), times })
}

#[cfg(test)]
mod tests {
    #[test]
    fn every_document_must_get_the_expected_verdict() {
        let check = |found: &[bool]| {
            super::check_refusals(found, 2, |place| place == 1).map_err(|error| error.to_string())
        };
        assert_eq!(check(&[false, true]), Ok(()));
        assert_eq!(check(&[false, false]).unwrap_err(), "wrongly allowed document 1");
        assert_eq!(check(&[false]).unwrap_err(), "judged 1 documents, not 2");
    }
}
