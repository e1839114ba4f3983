//! Mutated objects of built-in kinds, answered by kcel and by a real server.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use fastrand::Rng;
use kcel_value::Release;
use pico_args::Arguments;
use serde_json::{Value, json};

use super::comparison::{Level, difference, is_foreseeable};
use super::mutation::{Mutator, Schemas};
use crate::record::{Case, Cluster};
use crate::workspace;

/// Of every hundred cases.
const UPDATES: u8 = 30;

/// Valid objects, by `apiVersion` and kind.
type Seeds = BTreeMap<(String, String), Vec<Value>>;

struct Generator<'s> {
    cluster: Cluster,
    mutator: Mutator<'s>,
    rng: Rng,
    invalid_old: bool,
}

pub fn run(mut args: Arguments) -> Result<()> {
    let seed = args.opt_value_from_str("--seed")?.unwrap_or(1);
    let count = args.opt_value_from_str("--count")?.unwrap_or(2_000);
    let output: Option<PathBuf> = args.opt_value_from_str("--output")?;
    let kinds: Vec<String> = args.values_from_str("--kind")?;
    let program: Option<PathBuf> = args.opt_value_from_str("--kcel")?;
    let folder =
        args.opt_value_from_str("--cases")?.unwrap_or(workspace::root().join("corpus/built-in"));
    let release: Release = args.opt_value_from_str("--kubernetes")?.unwrap_or_default();
    ensure!(release <= Release::DEFAULT, "there is no server of {release}");
    let invalid_old = args.contains("--invalid-old");
    crate::finish(args)?;
    if program.is_none() {
        workspace::run(
            Command::new("cargo").args(["build", "--quiet"]).current_dir(workspace::root()),
        )?;
    }

    let (schemas, mut rng) = (Schemas::new(release), Rng::with_seed(seed));
    let (mut mutator, mut seeds) = (Mutator::new(&schemas, rng.u64(..)), Seeds::new());
    read_cases(&folder, &mut mutator, &mut seeds)?;
    seeds.retain(|(_, kind), all| {
        schemas.of(&all[0]).is_some() && (kinds.is_empty() || kinds.contains(kind))
    });
    // A kind with more seeds has more to get wrong, but must not crowd out the others.
    let turns: Vec<_> =
        seeds.values().flat_map(|all| std::iter::repeat_n(all, all.len().isqrt())).collect();
    ensure!(!turns.is_empty(), "{} has no valid object of those kinds", folder.display());

    let mut generator = Generator { cluster: Cluster::start(release)?, mutator, rng, invalid_old };
    let (mut cases, mut left_out) = (Vec::new(), 0);
    while cases.len() < count {
        let all = turns[generator.rng.usize(..turns.len())];
        let object = all[generator.rng.usize(..all.len())].clone();
        match generator.case(object, &format!("{seed}-{}", cases.len())) {
            Ok(Some(case)) => cases.push(case),
            // The server drops the connection when it panics.
            failed => {
                left_out += 1;
                ensure!(
                    left_out < 100 + 3 * cases.len(),
                    "too few cases get an answer: {failed:?}"
                );
            }
        }
    }
    drop(generator);
    let answers =
        ask_kcel(&program.unwrap_or(workspace::target().join("debug/kcel")), release, &cases)?;
    println!(
        "{count} objects from seed {seed}; {left_out} more had no answer, or one that depends on the cluster"
    );
    report(&cases, &answers, output.as_deref())
}

/// Each line of a file is a recorded case, or a valid object.
fn read_cases(path: &Path, mutator: &mut Mutator<'_>, seeds: &mut Seeds) -> Result<()> {
    if path.is_dir() {
        let mut entries =
            path.read_dir()?.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
        entries.sort();
        return entries.iter().try_for_each(|entry| read_cases(entry, mutator, seeds));
    } else if path.extension().is_none_or(|extension| extension != "jsonl") {
        return Ok(());
    }
    for line in workspace::read(path)?.lines() {
        let case: Value = serde_json::from_str(line).with_context(|| path.display().to_string())?;
        let object = case.get("object").unwrap_or(&case);
        [object, &case["old"]].into_iter().for_each(|object| mutator.learn(object));
        if case["allowed"] != false && case.get("old").is_none() {
            let [api_version, kind] = ["apiVersion", "kind"]
                .map(|key| object[key].as_str().unwrap_or_default().to_owned());
            seeds.entry((api_version, kind)).or_default().push(object.clone());
        }
    }
    Ok(())
}

impl Generator<'_> {
    /// A case with the server's answer, unless kcel could not know that.
    fn case(&mut self, mut object: Value, id: &str) -> Result<Option<Value>> {
        let mut case =
            json!({"id": format!("{}/{id}", object["kind"].as_str().unwrap_or_default())});
        let is_update = self.rng.u8(..100) < UPDATES;
        if is_update {
            let Some(mut old) = self.stored(&object, id)? else { return Ok(None) };
            if self.rng.u8(..4) == 0 {
                old = self.with_other_status(old, id)?;
            }
            if self.invalid_old {
                self.mutator.mutate(&mut old, |at| at != "metadata.name");
            }
            // People send back what they read, or apply their manifest again.
            if self.invalid_old || self.rng.bool() {
                object = old.clone();
            }
            object["metadata"]["name"] = old["metadata"]["name"].clone();
            case["old"] = old;
        }
        let is_wanted =
            |at: &str| !(at.starts_with("status") || is_update && at == "metadata.name");
        for _ in 0..self.rng.choice([1, 1, 1, 2, 2, 3]).unwrap_or(1) {
            let changed = self.mutator.mutate(&mut object, is_wanted);
            case["id"] = json!(format!("{} {changed}", case["id"].as_str().unwrap_or_default()));
        }
        case["object"] = object;
        let case = serde_json::to_value(self.ask(&case)?)?;
        Ok(is_foreseeable(&case).then_some(case))
    }

    /// The object as a create would store it. A name of its own lets kcel judge many in one run.
    fn stored(&mut self, seed: &Value, id: &str) -> Result<Option<Value>> {
        let mut renamed = seed.clone();
        renamed["metadata"]["name"] =
            json!(format!("{}-{id}", seed["metadata"]["name"].as_str().unwrap_or("a")));
        for object in [&renamed, seed] {
            let reply = self.ask(&json!({"id": id, "object": object}))?.reply;
            if reply["kind"] == seed["kind"] {
                return Ok(Some(reply));
            }
        }
        Ok(None)
    }

    /// The stored object after a random write to its `status`, if the server takes that.
    fn with_other_status(&mut self, old: Value, id: &str) -> Result<Value> {
        let mut object = old.clone();
        self.mutator.mutate(&mut object, |at| at.starts_with("status"));
        let write = json!({"id": id, "old": old, "object": object, "subresource": "status"});
        let reply = self.ask(&write)?.reply;
        Ok(if reply["kind"] == old["kind"] { reply } else { old })
    }

    fn ask(&mut self, case: &Value) -> Result<Case> {
        let mut case: Case = serde_json::from_str(&case.to_string())?;
        case.answer(&mut self.cluster, true)?;
        Ok(case)
    }
}

fn ask_kcel(program: &Path, release: Release, cases: &[Value]) -> Result<Vec<Value>> {
    // Creates are the batch 0. No other has two stored objects of one name.
    let (mut batches, mut uses) = (BTreeMap::<usize, Vec<usize>>::new(), HashMap::new());
    for (index, case) in cases.iter().enumerate() {
        let identity = case.get("old").map(|old| (&old["kind"], &old["metadata"]["name"]));
        let batch =
            identity.map_or(0, |it| *uses.entry(it).and_modify(|count| *count += 1).or_insert(1));
        batches.entry(batch).or_default().push(index);
    }
    let (folder, mut answers) = (tempfile::tempdir()?, vec![Value::Null; cases.len()]);
    for (batch, indexes) in batches {
        let file = |key: &str| {
            let path = folder.path().join(format!("{key}.jsonl"));
            let lines: String =
                indexes.iter().map(|&index| format!("{}\n", cases[index][key])).collect();
            workspace::write(&path, &lines).map(|()| path)
        };
        let mut kcel = Command::new(program);
        kcel.args(["validate", "--unknown-fields=warn", "--show-stored", "--output=json"]);
        kcel.arg(format!("--kubernetes={release}"));
        if batch > 0 {
            kcel.arg("--old").arg(file("old")?);
        }
        let run = kcel
            .arg(file("object")?)
            .output()
            .with_context(|| format!("cannot run {}", program.display()))?;
        let lines: Vec<Value> = serde_json::Deserializer::from_slice(&run.stdout)
            .into_iter()
            .collect::<Result<_, _>>()?;
        ensure!(
            lines.len() == indexes.len(),
            "kcel failed: {}",
            String::from_utf8_lossy(&run.stderr)
        );
        indexes.into_iter().zip(lines).for_each(|(index, line)| answers[index] = line);
    }
    Ok(answers)
}

/// Shows the shortest case of each kind of difference.
fn report(cases: &[Value], answers: &[Value], output: Option<&Path>) -> Result<()> {
    let (mut totals, mut kinds) = (BTreeMap::<Level, usize>::new(), BTreeMap::new());
    for (case, answer) in cases.iter().zip(answers) {
        let Some((level, lines)) = difference(case, answer) else { continue };
        *totals.entry(level).or_default() += 1;
        let place = lines.first().map_or("", |line| {
            line.splitn(3, ": ").nth(usize::from(level != Level::Stored)).unwrap_or(line)
        });
        let key = (
            level,
            case["object"]["kind"].to_string(),
            place.replace(|c: char| c.is_ascii_digit(), ""),
        );
        let found = (case.to_string(), lines, &case["id"]);
        let (count, shortest) = kinds.entry(key).or_insert((0, found.clone()));
        *count += 1;
        if found.0.len() < shortest.0.len() {
            *shortest = found;
        }
    }
    let mut recorded = String::new();
    for ((level, ..), (count, (case, lines, id))) in &kinds {
        println!("{level:?}, {count} like {id}");
        lines.iter().take(4).for_each(|line| println!("  {line:.400}"));
        recorded.extend([case, "\n"]);
    }
    output.into_iter().try_for_each(|path| workspace::write(path, &recorded))?;
    let allowed = cases.iter().filter(|case| case["allowed"] == true).count();
    println!("the server allowed {allowed} of {}", cases.len());
    ensure!(totals.is_empty(), "some differ: {totals:?}");
    println!("all agree");
    Ok(())
}
