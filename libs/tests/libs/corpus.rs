//! Replays the answers recorded from the Go library.
//!
//! `KCEL_CASES=prefix` runs the cases whose id starts so, and `KCEL_CASE_FILE=path` replays another
//! file in place of the repository's.

use std::path::PathBuf;
use std::{env, fs};

use kcel_checker::{Bounds, SizeHints};
use kcel_runtime::{Environment, Planning};
use kcel_value::{Release, Type};
use serde_json::{Value as Json, json};

use crate::support::{declaring, outcome, repository};

/// The accidents of the Go code that docs/compatibility.md names, and that kcel does not copy.
const ACCIDENTS: [&str; 2] = ["lists/168", "quantity/173"];

#[test]
fn answers_are_the_servers() {
    replay(Planning::Optimised, |case| case["extensions"] == true);
}

#[test]
fn a_plain_plan_gives_the_same_answers() {
    replay(Planning::Plain, |case| case["extensions"] == true);
}

#[test]
fn the_additions_change_nothing_that_kubernetes_accepts() {
    replay(Planning::Optimised, |case| {
        case["extensions"] == true || case["compile_error"].is_null()
    });
}

fn replay(planning: Planning, has_additions: fn(&Json) -> bool) {
    let cases = cases();
    assert!(!cases.is_empty(), "no case was selected");
    let mut failures = Vec::new();
    for case in &cases {
        let (id, source) = (case["id"].as_str().unwrap_or(""), case["expr"].as_str().unwrap());
        let release = case["release"].as_str().map_or(Release::v1(36), |it| it.parse().unwrap());
        let mut environment = kcel_libs::environment(release, has_additions(case));
        for (name, declared) in case["types"].as_object().into_iter().flatten() {
            environment.add_variable(name, parse_type(declared.as_str().unwrap()));
        }
        let mut got = outcome(&environment, source, &case["vars"], planning);
        got["estimate"] = estimate(&environment, source, case);
        let mut keys = vec!["value", "type", "error", "compile_error", "estimate"];
        keys.extend(case.get("value").map(|_| "cost"));
        keys.retain(|&key| {
            case.get(key).is_some_and(|wanted| !got.get(key).is_some_and(|got| same(wanted, got)))
        });
        match (keys.first(), ACCIDENTS.contains(&id)) {
            (Some(&key), false) => failures.push(format!(
                "{id} {source} {}\n  {key}: {}\n  got {got}",
                case["vars"], case[key]
            )),
            (None, true) => failures.push(format!("{id} is no longer an accident")),
            _ => {}
        }
    }
    assert!(
        failures.is_empty(),
        "{}\n{} of {} differ",
        failures.join("\n"),
        failures.len(),
        cases.len()
    );
}

fn cases() -> Vec<Json> {
    let files: Vec<PathBuf> = match env::var_os("KCEL_CASE_FILE") {
        Some(file) => vec![file.into()],
        None => ["corpus/expressions", "corpus/extensions"]
            .into_iter()
            .flat_map(|folder| fs::read_dir(repository(folder)).unwrap())
            .map(|entry| entry.unwrap().path())
            .filter(|path| path.extension().is_some_and(|extension| extension == "jsonl"))
            .collect(),
    };
    let prefix = env::var("KCEL_CASES").unwrap_or_default();
    let text: String = files.iter().map(|file| fs::read_to_string(file).unwrap()).collect();
    let cases = text.lines().map(|line| serde_json::from_str::<Json>(line).unwrap());
    cases.filter(|case| case["id"].as_str().unwrap_or("").starts_with(&prefix)).collect()
}

/// Equality in which `1` is `1.0`, and the wording of a syntax error is ours to choose.
fn same(wanted: &Json, got: &Json) -> bool {
    match (wanted, got) {
        (Json::Number(a), Json::Number(b)) if a.is_f64() || b.is_f64() => a.as_f64() == b.as_f64(),
        (Json::String(a), Json::String(b)) if a.contains("Syntax error") => {
            b.contains("Syntax error")
        }
        (Json::Array(a), Json::Array(b)) => {
            a.len() == b.len() && a.iter().zip(b).all(|(a, b)| same(a, b))
        }
        (Json::Object(a), Json::Object(b)) => {
            a.len() == b.len() && a.iter().all(|(key, a)| b.get(key).is_some_and(|b| same(a, b)))
        }
        _ => wanted == got,
    }
}

fn estimate(environment: &Environment, source: &str, case: &Json) -> Json {
    struct Sizes<'a>(&'a Json);
    impl SizeHints for Sizes<'_> {
        fn size(&self, path: &[&str]) -> Option<Bounds> {
            self.0[path.join(".")].as_u64().map(Bounds::up_to)
        }
    }
    if case["estimate"].is_null() {
        return Json::Null;
    }
    let checked = declaring(environment, &case["vars"]).check(source);
    checked.map_or(Json::Null, |checked| {
        let Bounds { min, max } = kcel_checker::estimate(&checked, &Sizes(&case["sizes"]));
        json!({"min": min, "max": max})
    })
}

fn parse_type(text: &str) -> Type {
    let text = text.trim();
    match text.strip_suffix(')').and_then(|text| text.split_once('(')) {
        Some(("list", item)) => Type::list(parse_type(item)),
        Some(("optional_type", inner)) => Type::optional(parse_type(inner)),
        Some((_, entry)) => {
            let (key, value) = entry.split_once(',').unwrap();
            Type::map(parse_type(key), parse_type(value))
        }
        None => [
            Type::Dyn,
            Type::Bool,
            Type::Int,
            Type::Uint,
            Type::Double,
            Type::String,
            Type::Bytes,
            Type::Duration,
            Type::Timestamp,
        ]
        .into_iter()
        .find(|scalar| scalar.to_string() == text)
        .unwrap(),
    }
}
