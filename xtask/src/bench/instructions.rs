//! The instructions of whole runs of `kcel validate`, and the recorded counts that CI holds them to.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result, bail, ensure};
use serde::{Deserialize, Serialize};

use super::callgrind::Profile;
use super::inputs::{self, Inputs, Sample};
use super::process::{Stage, kcel_refusals};
use super::report::Figure;
use super::yaml;
use crate::workspace;

/// A row's name, and what it counts.
pub const ROWS: [(&str, &str); 8] = [
    ("instructions/one_pod", "Instructions for one Pod, from start to exit"),
    ("instructions/real", "Instructions for the objects of real projects, from start to exit"),
    ("instructions/one_route", "Instructions for one HTTPRoute and its CRD, from start to exit"),
    ("instructions/per_deployment", "Instructions for each further Deployment"),
    ("instructions/per_pod", "Instructions for each further Pod"),
    ("instructions/per_route", "Instructions for each further HTTPRoute"),
    (
        "instructions/per_policies",
        "Instructions for each further Deployment through 12 policies alone",
    ),
    (
        "instructions/per_mutation",
        "Instructions for each further Deployment through 4 mutations alone",
    ),
];

/// A run on the objects once is taken from one on so many copies.
const COPIES: usize = 4;
const MOST_GROWTH: f64 = 1.05;

pub fn count((name, title): (&str, &str), stage: &Stage, inputs: &Inputs) -> Result<Figure> {
    let of = |rules, objects: &[String]| Sample { rules, objects: objects.into() };
    let crd = || anyhow::Ok(vec![inputs.route_crd()?.to_string()]);
    let part = name.trim_start_matches("instructions/");
    // With the number that must be refused, where that is known.
    let (sample, refused) = match part {
        "one_pod" => (of(Vec::new(), &inputs.pods()?[..1]), Some(0)),
        "real" => (of(Vec::new(), &inputs.real()?), Some(0)),
        "one_route" => (of(crd()?, &inputs.routes[..1]), Some(0)),
        "per_deployment" => {
            (of(Vec::new(), &inputs.deployments), Some(inputs.refused_deployments()?))
        }
        "per_pod" => (of(Vec::new(), &inputs.pods()?), Some(inputs.refused_pods()?)),
        "per_route" => (of(crd()?, &inputs.routes), None),
        "per_policies" => (of(inputs.policies(), &inputs.deployments), Some(0)),
        "per_mutation" => (of(inputs::mutations()?, &inputs.deployments), Some(0)),
        _ => bail!("no such row"),
    };
    let mut flags = Vec::new();
    if !sample.rules.is_empty() {
        stage.write("rules.jsonl", &sample.rules.join("\n"))?;
        flags.extend(["--rules=rules.jsonl", "--no-built-in-rules"]);
    }
    if part == "per_mutation" {
        // Earlier releases cannot merge into a container that sets a variable twice.
        flags.push("--kubernetes=1.36");
    }
    let (profile, size) = (Profile::named(name)?, sample.objects.len());
    let run = |file: &str, text: String, copies: usize| {
        stage.write(file, &text.repeat(copies))?;
        let validate = stage.validate(&[&flags[..], &[file]].concat());
        // With a second core, the count would depend on how the threads meet.
        let (_, printed) = validate
            .under("valgrind", &profile.valgrind_flags())
            .on_cores(&first_core()?)
            .once(&stage.folder)?;
        let refusals = kcel_refusals(&workspace::read(&printed)?)?;
        ensure!(refusals.len() == size * copies, "judged {} documents", refusals.len());
        let found = refusals.into_iter().map(usize::from).sum::<usize>() / copies;
        ensure!(
            refused.map_or(found < size, |refused| found == refused),
            "refused {found} objects"
        );
        Ok(profile.counts()?.instructions as f64)
    };
    let lines = sample.objects.join("\n") + "\n";
    let instructions = if part.starts_with("per_") {
        let once = run("objects.jsonl", lines.clone(), 1)?;
        (run("objects.jsonl", lines, COPIES)? - once) / (size * (COPIES - 1)) as f64
    } else if let [object] = &inputs::parsed(&sample.objects)?[..] {
        run("object.yaml", yaml::from_json(object), 1)?
    } else {
        run("objects.jsonl", lines, 1)?
    };
    Ok(Figure::new(&name.replace('/', "_"), title, instructions.round()))
}

/// Of those that this process may use.
fn first_core() -> Result<String> {
    let status = workspace::read("/proc/self/status".as_ref())?;
    let cores = status.lines().find_map(|line| line.strip_prefix("Cpus_allowed_list:"));
    Ok(cores.context("no list of cores")?.trim().chars().take_while(char::is_ascii_digit).collect())
}

#[derive(Deserialize, Serialize)]
struct Recorded {
    /// Another compiler gives other counts.
    rustc: String,
    architecture: String,
    counts: BTreeMap<String, u64>,
}

fn file() -> PathBuf {
    workspace::root().join("benches/instructions.json")
}

fn of_this_build(figures: &[Figure]) -> Result<Recorded> {
    let version = Command::new("rustc").arg("--version").output().context("cannot run rustc")?;
    Ok(Recorded {
        rustc: String::from_utf8_lossy(&version.stdout).trim().into(),
        architecture: std::env::consts::ARCH.into(),
        counts: figures.iter().map(|figure| (figure.key.clone(), figure.value as u64)).collect(),
    })
}

pub fn record(figures: &[Figure]) -> Result<()> {
    ensure!(figures.len() == ROWS.len(), "nothing is recorded, since some rows were left out");
    workspace::write(&file(), &(serde_json::to_string_pretty(&of_this_build(figures)?)? + "\n"))
}

pub fn check(figures: &[Figure]) -> Result<()> {
    let recorded: Recorded = serde_json::from_str(&workspace::read(&file())?)?;
    let now = of_this_build(figures)?;
    if now.architecture != recorded.architecture {
        println!("Not checked: the recorded counts are for {}.", recorded.architecture);
        return Ok(());
    }
    compare(&recorded, &now)
}

fn compare(recorded: &Recorded, now: &Recorded) -> Result<()> {
    ensure!(!now.counts.is_empty(), "nothing was counted");
    let mut grown = Vec::new();
    for (key, &count) in &now.counts {
        let before = recorded.counts.get(key).with_context(|| format!("{key} is not recorded"))?;
        let growth = count as f64 / *before as f64;
        println!("{key:<32}{:+.1}% of the recorded {before}", (growth - 1.0) * 100.0);
        if growth > MOST_GROWTH {
            grown.push(key.as_str());
        }
    }
    ensure!(
        grown.is_empty(),
        "{} grew by over 5% since they were recorded with {}. The profiles are in target/. \
         If that is meant, run `cargo xtask bench --record`.",
        grown.join(", "),
        recorded.rustc,
    );
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_count_may_fall_but_not_grow_by_over_five_percent() {
        let counts = |counts: &[(&str, u64)]| Recorded {
            rustc: String::new(),
            architecture: String::new(),
            counts: counts.iter().map(|&(key, count)| (key.into(), count)).collect(),
        };
        let check = |now| compare(&counts(&[("a", 1000), ("b", 1000)]), &counts(now));
        assert!(check(&[("a", 1050), ("b", 10)]).is_ok());
        assert!(check(&[("a", 1000), ("b", 1051)]).unwrap_err().to_string().starts_with("b grew"));
        assert!(check(&[("c", 1)]).is_err() && check(&[]).is_err());
    }
}
