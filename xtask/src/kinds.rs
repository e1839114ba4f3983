//! The files of `kubernetes/builtin/data`, each of which holds every release.

#[path = "../../kubernetes/builtin/build/releases.rs"]
mod releases;

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use anyhow::Result;
use kcel_value::Release;
use serde_json::{Map, Value, json};

use crate::workspace;

pub const REFERENCE_PREFIX: &str = "#/components/schemas/";

pub type Members = Map<String, Value>;

/// A file's members in each release.
pub type ByRelease = BTreeMap<Release, Members>;

pub fn path(file: &str) -> PathBuf {
    workspace::root().join("kubernetes/builtin/data").join(file)
}

pub fn read(file: &str) -> Result<ByRelease> {
    let all: Members = serde_json::from_str(&workspace::read(&path(file))?)?;
    let of = |release: Release| {
        let select = |json| releases::select(json, release.minor());
        (release, all.iter().filter_map(|(key, json)| Some((key.clone(), select(json)?))).collect())
    };
    Ok(Release::supported().map(of).collect())
}

pub fn read_release(file: &str, release: Release) -> Result<Members> {
    Ok(read(file)?.remove(&release).unwrap_or_default())
}

/// A member a line.
pub fn write(file: &str, releases: &ByRelease) -> Result<()> {
    let each: Vec<_> = releases.iter().map(|(release, it)| (release.minor(), it)).collect();
    let lines: Vec<_> =
        merged_members(&each).map(|(key, it)| format!("{}:{it}", json!(key))).collect();
    workspace::write(&path(file), &format!("{{\n{}\n}}\n", lines.join(",\n")))
}

fn merged_members(each: &[(u16, &Members)]) -> impl Iterator<Item = (String, Value)> {
    let keys: BTreeSet<_> = each.iter().flat_map(|(_, members)| members.keys()).collect();
    keys.into_iter().map(|key| {
        let values: Vec<_> = each.iter().map(|&(minor, it)| (minor, it.get(key))).collect();
        (key.clone(), merged(&values))
    })
}

/// One value from which each release's can be selected, with the differences as deep down as they go.
fn merged(each: &[(u16, Option<&Value>)]) -> Value {
    let objects = |first, last| -> Option<Value> {
        let within = each.iter().filter(|(minor, _)| (first..=last).contains(minor));
        let objects: Option<Vec<_>> =
            within.map(|&(minor, it)| Some((minor, it?.as_object()?))).collect();
        Some(Value::Object(merged_members(&objects?).collect()))
    };
    // Objects make one run, however they differ.
    let alike =
        each.iter().map(|&(minor, it)| (minor, it.map(|it| (!it.is_object()).then_some(it))));
    let mut spans = Map::new();
    for (first, last, value) in releases::runs(alike) {
        let value = value.cloned().or_else(|| objects(first, last)).unwrap_or_default();
        if (first, last) == (each[0].0, each[each.len() - 1].0) {
            return value;
        }
        let last = if last == Release::LATEST.minor() { String::new() } else { last.to_string() };
        spans.insert(format!("{first}-{last}"), value);
    }
    json!({releases::KEY: spans})
}

/// How the files name a version of a kind.
pub fn key(group: &str, version: &str, kind: &str) -> String {
    format!("{group}/{version} {kind}").trim_start_matches('/').to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_release_comes_back_out_of_the_merged_value() {
        let values =
            [None, Some(json!({"a": 1, "b": [1]})), Some(json!({"a": 1, "b": [2], "c": {}}))];
        let each: Vec<_> = (31..).zip(values.iter().map(Option::as_ref)).collect();
        let all = merged(&each);
        assert_eq!(all["$releases"]["32-33"]["a"], 1);
        assert_eq!([31, 32, 33].map(|minor| releases::select(&all, minor)), values);
    }
}
