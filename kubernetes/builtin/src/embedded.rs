//! The generated data. Each file has one entry a line, so only the lines in use are parsed.

use std::collections::BTreeMap;
use std::sync::{LazyLock, OnceLock};

use kcel_rules::Definition;
use serde_json::Value as Json;

use crate::adapt::{Resource, Types, native};

const KINDS: &str = include_str!("../data/kinds.json");

static SCHEMAS: LazyLock<Lines> = LazyLock::new(|| Lines::of(include_str!("../data/schemas.json")));

static GO_TYPES: LazyLock<Lines> =
    LazyLock::new(|| Lines::of(include_str!("../data/go-types.json")));

/// The members of a JSON object.
struct Lines(BTreeMap<&'static str, (&'static str, OnceLock<Json>)>);

impl Lines {
    fn of(text: &'static str) -> Self {
        let members = text.lines().filter_map(|line| line.strip_prefix('"')?.split_once("\":"));
        Self(
            members
                .map(|(name, json)| (name, (json.trim_end_matches(','), OnceLock::new())))
                .collect(),
        )
    }

    fn get(&self, name: &str) -> Option<&Json> {
        let (text, parsed) = self.0.get(name)?;
        Some(parsed.get_or_init(|| serde_json::from_str(text).unwrap_or_default()))
    }
}

/// Each line of the kinds, with its group and kind: the first and the third of its strings.
fn kind_lines() -> impl Iterator<Item = ((&'static str, &'static str), &'static str)> {
    KINDS.lines().filter_map(|line| {
        let mut values = line.split('"').skip(3).step_by(4);
        Some(((values.next()?, values.nth(1)?), line.trim_end_matches(',')))
    })
}

/// The group and name of each kind that has an embedded schema.
pub(crate) fn kinds() -> Vec<(&'static str, &'static str)> {
    let mut kinds: Vec<_> = kind_lines().map(|(kind, _)| kind).collect();
    kinds.sort_unstable();
    kinds.dedup();
    kinds
}

/// What discovery says of each version of a kind.
pub(crate) fn resources(group: &str, kind: &str) -> impl Iterator<Item = Resource> {
    kind_lines().filter(move |(found, _)| *found == (group, kind)).filter_map(|(_, line)| {
        let entry: Json = serde_json::from_str(line).ok()?;
        let text = |key: &str| entry[key].as_str().map(str::to_owned);
        Some(Resource {
            group: text("group")?,
            version: text("version")?,
            kind: text("kind")?,
            plural: text("plural")?,
            namespaced: entry["namespaced"] == true,
            status: entry["subresources"].as_array()?.iter().any(|name| name == "status"),
            scale: entry["subresources"].as_array()?.iter().any(|name| name == "scale"),
            schema: text("schema")?,
        })
    })
}

pub(crate) fn definition(group: &str, kind: &str, types: &Types) -> Definition {
    let versions = resources(group, kind).filter_map(|resource| {
        native(&resource, &|name| SCHEMAS.get(name), types, Definition::BUILT_IN).ok()
    });
    let merged = versions.reduce(|mut all, one| {
        all.versions.extend(one.versions);
        all
    });
    merged.unwrap_or_default()
}

/// The Go type of a struct's field, empty if its schema gives it away, and whether it is a value
/// whose zero stands for absence.
pub(crate) fn go_field(schema: &str, field: &str) -> (&'static str, bool) {
    let fact = GO_TYPES.get(schema).and_then(|fields| fields[field].as_str()).unwrap_or_default();
    fact.strip_suffix(",omitempty").map_or((fact, false), |name| (name, true))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_version_of_every_kind_can_be_read() {
        let types = Types::default();
        let read =
            kinds().into_iter().map(|(group, kind)| definition(group, kind, &types).versions.len());
        assert_eq!(read.sum::<usize>(), KINDS.matches("\"kind\"").count());
    }
}
