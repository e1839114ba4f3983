//! `cargo xtask record`: the reference's answers to a file of cases.

mod case;
mod cluster;
pub mod generated;
mod reference;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf, absolute};

use anyhow::{Context, Result, bail, ensure};
use kcel_differential::GO_RELEASE;
use kcel_value::Release;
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
    let release: Option<Release> = args.opt_value_from_str("--kubernetes")?;
    let only_differing = args.contains("--differing");
    let files = crate::files(args)?;
    let [first, others @ ..] = files.as_slice() else { bail!("record needs a file of cases") };
    let is_in_place = !check && output.is_none();
    let is_partial = every.is_some() || only_differing || !others.is_empty();
    ensure!(
        !(is_in_place && is_partial),
        "several files, --every and --differing need --check or --output"
    );

    let output = output.as_ref().unwrap_or(first);
    let mut questions = Vec::new();
    for file in &files {
        questions.extend(read(file)?.into_iter().step_by(every.map_or(1, usize::from)));
    }
    let first = &questions.first().context("the file has no cases")?.json;
    let release = release.or(first["release"].as_str().map(str::parse).transpose()?);
    let answers = if first.get("expr").is_some() {
        record_expressions(&questions, release.unwrap_or(GO_RELEASE))?
    } else {
        let cluster = Cluster::start(release.unwrap_or_default())?;
        record_objects(&questions, cluster, folder_of(output), all_stored)?
    };
    let answered = questions.iter().zip(answers);
    let answered: Vec<_> =
        answered.filter_map(|(question, answer)| Some((&question.json, answer?))).collect();
    if check {
        return compare(&answered);
    }
    ensure!(!is_in_place || answered.len() == questions.len(), "not every case has an answer");
    let mut lines = String::new();
    for (case, answer) in &answered {
        if !only_differing || !differing_keys(case, &serde_json::from_str(answer)?).is_empty() {
            lines += &format!("{answer}\n");
        }
    }
    workspace::write(output, &lines)?;
    println!(
        "recorded {} of {} cases in {}",
        lines.lines().count(),
        answered.len(),
        output.display()
    );
    Ok(())
}

/// A line of a file of cases.
struct Question {
    text: String,
    json: Value,
    folder: PathBuf,
}

fn read(file: &Path) -> Result<Vec<Question>> {
    let text = workspace::read(file)?;
    let lines = text.lines().zip(1..).filter(|(line, _)| !line.trim().is_empty());
    let questions = lines.map(|(line, number)| {
        let json = serde_json::from_str(line);
        let json = json.with_context(|| format!("{}:{number}", file.display()))?;
        Ok(Question { text: line.to_owned(), json, folder: folder_of(file).to_owned() })
    });
    questions.collect()
}

fn folder_of(file: &Path) -> &Path {
    file.parent().filter(|folder| *folder != Path::new("")).unwrap_or(Path::new("."))
}

fn record_expressions(questions: &[Question], release: Release) -> Result<Vec<Option<String>>> {
    let mut oracle = Peer::oracle(release)?;
    let answers = questions.iter().map(|question| {
        // As text, since the spelling of a number is part of a case.
        let mut case: BTreeMap<String, Box<RawValue>> = serde_json::from_str(&question.text)?;
        if release != GO_RELEASE {
            case.insert("release".into(), serde_json::value::to_raw_value(&release.to_string())?);
        }
        Ok(Some(oracle.ask::<Box<RawValue>>(&case)?.to_string()))
    });
    answers.collect()
}

/// The answers name their rules from `folder`.
fn record_objects(
    questions: &[Question],
    mut cluster: Cluster,
    folder: &Path,
    all_stored: bool,
) -> Result<Vec<Option<String>>> {
    let mut groups: BTreeMap<Vec<PathBuf>, Vec<(usize, Case)>> = BTreeMap::new();
    let release = Some(cluster.reference.release).filter(|&release| release != Release::DEFAULT);
    for (index, question) in questions.iter().enumerate() {
        let mut case: Case =
            serde_json::from_str(&question.text).with_context(|| format!("case {}", index + 1))?;
        let rules = case.rules.iter().map(|path| question.folder.join(path)).collect();
        let way = pathdiff::diff_paths(absolute(&question.folder)?, absolute(folder)?);
        let way = way.unwrap_or_default();
        case.rules.iter_mut().for_each(|path| *path = way.join(&path).display().to_string());
        case.release = release.map(|release| release.to_string());
        groups.entry(rules).or_default().push((index, case));
    }
    let mut answers = vec![None; questions.len()];
    for (rules, cases) in groups {
        if let Err(refusal) = cluster.replace_rules(&rules) {
            // Another release may refuse the rules, and then has no answer to their cases.
            ensure!(release.is_some(), "cannot install {rules:?}: {refusal:#}");
            eprintln!("left out {} cases of {rules:?}: {refusal:#}", cases.len());
            continue;
        }
        for (index, mut case) in cases {
            case.answer(&mut cluster, all_stored).with_context(|| format!("case {}", case.id))?;
            answers[index] = Some(serde_json::to_string(&case)?);
        }
    }
    Ok(answers)
}

fn compare(cases: &[(&Value, String)]) -> Result<()> {
    let mut differing = 0;
    for (case, answer) in cases {
        let answer: Value = serde_json::from_str(answer)?;
        let keys = differing_keys(case, &answer);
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
        "release" | "rules" => false,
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
