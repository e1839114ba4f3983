//! `cargo xtask record`: the reference's answers to a file of cases.

mod case;
mod cluster;
pub mod generated;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use pico_args::Arguments;
use serde_json::Value;
use serde_json::value::RawValue;

use crate::peer::Peer;
use crate::workspace;
pub use case::Case;
pub use cluster::Cluster;

pub fn run(mut args: Arguments) -> Result<()> {
    let check = args.contains("--check");
    let all_stored = args.contains("--stored");
    let every: Option<std::num::NonZeroUsize> = args.opt_value_from_str("--every")?;
    let output: Option<PathBuf> = args.opt_value_from_str("--output")?;
    let file: PathBuf = args.free_from_str().context("record needs a file of cases")?;
    crate::finish(args)?;
    ensure!(every.is_none() || check || output.is_some(), "--every needs --check or --output");

    let text = workspace::read(&file)?;
    let mut cases = Vec::new();
    for (index, line) in text.lines().enumerate().filter(|(_, line)| !line.trim().is_empty()) {
        let case = serde_json::from_str::<&RawValue>(line);
        cases.push(case.with_context(|| format!("{}:{}", file.display(), index + 1))?);
    }
    let cases: Vec<_> = cases.into_iter().step_by(every.map_or(1, usize::from)).collect();
    let first: Value = serde_json::from_str(cases.first().context("the file has no cases")?.get())?;
    let answers = if first.get("expr").is_some() {
        record_expressions(&cases)?
    } else {
        record_objects(&cases, file.parent().unwrap_or(Path::new("")), all_stored)?
    };
    if check {
        return compare(&cases, &answers);
    }
    let output = output.unwrap_or(file);
    workspace::write(&output, &(answers.join("\n") + "\n"))?;
    println!("recorded {} cases in {}", answers.len(), output.display());
    Ok(())
}

fn record_expressions(cases: &[&RawValue]) -> Result<Vec<String>> {
    let mut oracle = Peer::oracle()?;
    cases.iter().map(|case| Ok(oracle.ask::<Box<RawValue>>(case)?.to_string())).collect()
}

fn record_objects(lines: &[&RawValue], folder: &Path, all_stored: bool) -> Result<Vec<String>> {
    let mut groups: BTreeMap<Vec<PathBuf>, Vec<(usize, Case)>> = BTreeMap::new();
    for (index, line) in lines.iter().enumerate() {
        let case: Case =
            serde_json::from_str(line.get()).with_context(|| format!("case {}", index + 1))?;
        let rules = case.rules.iter().map(|path| folder.join(path)).collect();
        groups.entry(rules).or_default().push((index, case));
    }
    let mut answers = vec![String::new(); lines.len()];
    let mut cluster = Cluster::start()?;
    for (rules, cases) in groups {
        cluster.replace_rules(&rules).with_context(|| format!("cannot install {rules:?}"))?;
        for (index, mut case) in cases {
            case.answer(&mut cluster, all_stored).with_context(|| format!("case {}", case.id))?;
            answers[index] = serde_json::to_string(&case)?;
        }
    }
    Ok(answers)
}

fn compare(cases: &[&RawValue], answers: &[String]) -> Result<()> {
    let mut differing = 0;
    for (case, answer) in cases.iter().zip(answers) {
        let (case, answer): (Value, Value) =
            (serde_json::from_str(case.get())?, serde_json::from_str(answer)?);
        let keys = differing_keys(&case, &answer);
        for key in &keys {
            println!("{} {key}\n  recorded {}\n  now      {}", case["id"], case[key], answer[key]);
        }
        differing += usize::from(!keys.is_empty());
    }
    ensure!(differing == 0, "{differing} of {} cases differ", cases.len());
    println!("all {} cases agree", cases.len());
    Ok(())
}

/// The keys of `case` that `answer` does not repeat. The server reports in Go's map order, so
/// errors and warnings are compared as sets.
fn differing_keys<'a>(case: &'a Value, answer: &Value) -> Vec<&'a str> {
    let members = |list: &Value| -> std::collections::BTreeSet<String> {
        list.as_array().into_iter().flatten().map(Value::to_string).collect()
    };
    let entries = case.as_object().into_iter().flatten();
    let differing = entries.filter(|&(key, recorded)| match key.as_str() {
        "errors" | "warnings" => members(recorded) != members(&answer[key]),
        _ => !same_json(recorded, &answer[key]),
    });
    differing.map(|(key, _)| key.as_str()).collect()
}

/// Equality in which 1 is 1.0.
pub fn same_json(left: &Value, right: &Value) -> bool {
    match (left, right) {
        (Value::Number(a), Value::Number(b)) if a.is_f64() || b.is_f64() => {
            a.as_f64() == b.as_f64()
        }
        (Value::Array(a), Value::Array(b)) => {
            a.len() == b.len() && a.iter().zip(b).all(|(a, b)| same_json(a, b))
        }
        (Value::Object(a), Value::Object(b)) => {
            a.keys().eq(b.keys()) && a.values().zip(b.values()).all(|(a, b)| same_json(a, b))
        }
        _ => left == right,
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn compares_only_what_was_recorded() {
        let case = json!({"allowed": true, "warnings": ["a", "b"], "stored": {"n": [1]}});
        let same = json!({"allowed": true, "warnings": ["b", "a"], "stored": {"n": [1.0]}, "x": 1});
        let other = json!({"allowed": true, "warnings": ["a"], "stored": {"n": [2]}});
        assert_eq!(differing_keys(&case, &same), [""; 0]);
        assert_eq!(differing_keys(&case, &other), ["stored", "warnings"]);
    }
}
