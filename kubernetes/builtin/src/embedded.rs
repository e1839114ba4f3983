//! The generated data, as each release has it. Only the rows in use are parsed.

use std::sync::OnceLock;

use kcel_openapi::ForeignField;
use kcel_rules::Definition;
use kcel_value::Release;
use serde_json::Value as Json;

use crate::adapt::{Resource, Types, native};

include!(concat!(env!("OUT_DIR"), "/data.rs"));

/// What the minor releases from `first` to `last` say of a type.
struct Row {
    name: &'static str,
    first: u16,
    last: u16,
    json: &'static str,
}

/// What they do with a version of a kind.
pub(crate) struct KindRow {
    pub group: &'static str,
    pub version: &'static str,
    pub kind: &'static str,
    pub first: u16,
    pub last: u16,
    pub state: State,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum State {
    Served {
        plural: &'static str,
        namespaced: bool,
        status: bool,
        scale: bool,
        schema: &'static str,
    },
    /// A cluster can switch it on.
    Off,
    /// With the first minor release that lacks it, if that is known.
    Removed(Option<u16>),
}

impl KindRow {
    pub fn is_for(&self, release: Release) -> bool {
        (self.first..=self.last).contains(&release.minor())
    }

    pub fn is_served(&self) -> bool {
        matches!(self.state, State::Served { .. })
    }

    /// What discovery says of it.
    pub fn resource(&self) -> Option<Resource> {
        let State::Served { plural, namespaced, status, scale, schema } = self.state else {
            return None;
        };
        let [group, version, kind, plural, schema] =
            [self.group, self.version, self.kind, plural, schema].map(str::to_owned);
        Some(Resource { group, version, kind, plural, namespaced, status, scale, schema })
    }
}

fn find(
    rows: &[Row],
    parsed: &'static [OnceLock<Box<Json>>],
    name: &str,
    release: Release,
) -> Option<&'static Json> {
    let index = rows.partition_point(|row| (row.name, row.last) < (name, release.minor()));
    let row = rows.get(index).filter(|row| row.name == name && row.first <= release.minor())?;
    Some(parsed[index].get_or_init(|| serde_json::from_str(row.json).unwrap_or_default()))
}

fn schema(name: &str, release: Release) -> Option<&'static Json> {
    static PARSED: [OnceLock<Box<Json>>; SCHEMAS.len()] = [const { OnceLock::new() }; _];
    find(&SCHEMAS, &PARSED, name, release)
}

/// Of every release.
pub(crate) fn type_names() -> impl Iterator<Item = &'static str> {
    SCHEMAS.iter().map(|row| row.name)
}

pub(crate) fn served(release: Release) -> impl Iterator<Item = &'static KindRow> {
    KINDS.iter().filter(move |row| row.is_served() && row.is_for(release))
}

/// The group and name of each kind that the release serves.
pub(crate) fn kinds(release: Release) -> Vec<(&'static str, &'static str)> {
    let mut kinds: Vec<_> = served(release).map(|row| (row.group, row.kind)).collect();
    kinds.sort_unstable();
    kinds.dedup();
    kinds
}

pub(crate) fn definition(group: &str, kind: &str, types: &Types) -> Definition {
    let release = types.release;
    let rows = served(release).filter(|row| row.kind == kind && row.group == group);
    let versions = rows.filter_map(KindRow::resource).filter_map(|resource| {
        native(&resource, &|name| schema(name, release), types, Definition::BUILT_IN).ok()
    });
    let merged = versions.reduce(|mut all, one| {
        all.versions.extend(one.versions);
        all
    });
    merged.unwrap_or_default()
}

/// For each field of a struct, as [`go_field`] reads it.
pub(crate) fn go_fields(schema: &str, release: Release) -> &'static Json {
    static PARSED: [OnceLock<Box<Json>>; GO_TYPES.len()] = [const { OnceLock::new() }; _];
    find(&GO_TYPES, &PARSED, schema, release).unwrap_or(&Json::Null)
}

/// The Go type of a struct's field, empty if its schema gives it away, and whether it is a value
/// whose zero stands for absence.
pub(crate) fn go_field(fields: &'static Json, field: &str) -> (&'static str, bool) {
    let fact = fields[field].as_str().unwrap_or_default();
    fact.strip_suffix(",omitempty").map_or((fact, false), |name| (name, true))
}

/// The fields that a type has in some releases only.
pub(crate) fn changing_fields(schema: &str) -> impl Iterator<Item = ForeignField> {
    let start = CHANGING_FIELDS.partition_point(|&(name, ..)| name < schema);
    let own = CHANGING_FIELDS[start..].iter().take_while(move |&&(name, ..)| name == schema);
    own.map(|&(_, name, first, last)| ForeignField {
        name,
        releases: Release::v1(first)..=Release::v1(last),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_version_of_every_kind_can_be_read_in_every_release() {
        for release in Release::supported() {
            let types = Types::of(release);
            let versions = |(group, kind)| definition(group, kind, &types).versions.len();
            let read: usize = kinds(release).into_iter().map(versions).sum();
            assert_eq!(read, served(release).count(), "{release}");
        }
    }
}
