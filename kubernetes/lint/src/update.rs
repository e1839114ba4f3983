//! The stored CRD of an update: what it fixes for good, and which checks it waives.
//!
//! The server never holds a CRD to a check that the stored one fails, since that may be older than
//! the check.

use std::collections::HashSet;

use kcel_libs::go::Quoted;
use kcel_openapi::go::declared::Type;
use kcel_openapi::{Reader, Schema};
use kcel_status::{Behaviour, Cause, Path};
use kcel_value::Release;
use serde_json::Value as Json;

use crate::cursor::Cursor;
use crate::dump::{SCHEMA, are_equal};
use crate::json_node::JsonNode;
use crate::problems::Problems;
use crate::{
    Finding, Mark, Options, Problem, conversion, defaults, keywords, structural, warnings,
};

/// The checks that are not made. A create waives only the first.
#[derive(Clone, Default)]
pub(crate) struct Waivers {
    /// That a conversion webhook's `caBundle` holds a certificate.
    pub ca_bundle: bool,
    pub known_review_version: bool,
    /// That every version has a schema.
    pub schemas: bool,
    pub structure: bool,
    pub type_names: bool,
    pub pruned_defaults: bool,
    pub atomic_set_items: bool,
    /// That the keys of a list are always there, and neither they nor its items null.
    pub list_keys: bool,
    /// That `spec.preserveUnknownFields` is false.
    pub pruning: bool,
    /// These may use the libraries that a release has only for stored expressions.
    pub rules: HashSet<String>,
    pub message_expressions: HashSet<String>,
}

impl Waivers {
    pub fn of_create() -> Self {
        Self { ca_bundle: true, ..Self::default() }
    }
}

pub(crate) struct Stored {
    pub crd: Json,
    pub waivers: Waivers,
    /// What the server warned of when it took this CRD.
    pub warnings: Vec<Finding>,
}

impl Stored {
    /// `crd` is as the server decodes it.
    pub fn new(crd: Json, options: Options) -> Self {
        let spec = JsonNode { json: &crd["spec"], path: Path::of(&["spec"]) };
        let webhook = spec.get("conversion").get("webhook");
        let mut waivers = Waivers {
            ca_bundle: !is_established(&crd) || conversion::has_bad_bundle(&webhook),
            known_review_version: conversion::has_only_unknown_versions(&webhook),
            pruning: spec.get("preserveUnknownFields").is_set(),
            ..Waivers::default()
        };
        let mut warnings = Vec::new();
        for version in spec.get("versions").items() {
            let written = version.get("schema").get("openAPIV3Schema");
            if !written.is_set() {
                waivers.schemas = true;
            } else if let Ok(schema) =
                Reader::new(options.extensions).read(written.json, &written.path).map(Box::new)
            {
                let root = Cursor::new(&schema, &written.path);
                waivers.add_those_of(&root, options);
                root.walk(&mut |node| warnings::check(node, options, &mut warnings));
            }
        }
        Self { crd, waivers, warnings }
    }

    fn versions(&self) -> &[Json] {
        self.crd["spec"]["versions"].as_array().map_or(&[], Vec::as_slice)
    }

    pub fn version(&self, name: &Json) -> Option<&Json> {
        self.versions().iter().find(|version| version["name"] == *name)
    }

    /// Whether a version's schema is unchanged. One that all stored versions share answers for any
    /// name (`GetSchemaForVersion`).
    pub fn has_schema_of(&self, version: &Json) -> bool {
        let is_same = |stored: &Json| {
            let [old, new] = [stored, version].map(|it| &it["schema"]["openAPIV3Schema"]);
            are_equal(&Type::expected(SCHEMA), old, new)
        };
        match self.version(&version["name"]) {
            Some(stored) => is_same(stored),
            None => !self.versions().is_empty() && self.versions().iter().all(is_same),
        }
    }

    /// The versions that objects may be stored in. With no status, that is the storage version.
    pub fn stored_versions(&self) -> Vec<&str> {
        let listed = self.crd["status"]["storedVersions"].as_array().into_iter().flatten();
        let mut names: Vec<&str> = listed.filter_map(Json::as_str).collect();
        if names.is_empty() {
            let storage = self.versions().iter().filter(|version| version["storage"] == true);
            names.extend(storage.filter_map(|version| version["name"].as_str()).take(1));
        }
        names
    }

    /// What no update may change or take away.
    pub fn check(&self, crd: &JsonNode<'_>, release: Release, out: &mut Problems) {
        let fixed: [(&[&str], bool); 4] = [
            (&["spec", "scope"], is_established(&self.crd)),
            (&["spec", "names", "kind"], is_established(&self.crd)),
            (&["spec", "group"], true),
            (&["spec", "names", "plural"], true),
        ];
        for (path, _) in fixed.into_iter().filter(|(_, is_fixed)| *is_fixed) {
            let [old, new] = [&self.crd, crd.json]
                .map(|crd| path.iter().fold(crd, |json, name| &json[name]).as_str().unwrap_or(""));
            if old != new {
                out.add(Cause::invalid(Path::of(path), new, "field is immutable"))
                    .help(format!("the stored CRD has {}", Quoted(old)));
            }
        }
        self.check_finalizers(&crd.get("metadata").get("finalizers"), out);

        let versions = crd.get("spec").get("versions");
        let kept: Vec<_> = versions.items().iter().map(|one| one.get("name").text()).collect();
        for (index, name) in self.stored_versions().into_iter().enumerate() {
            if !kept.contains(&name) {
                out.add(dropped_version(&versions.path, index, name, release));
            }
        }
    }

    fn check_finalizers(&self, finalizers: &JsonNode<'_>, out: &mut Problems) {
        let stored = &self.crd["metadata"];
        let had = |one: &JsonNode<'_>| {
            stored["finalizers"].as_array().is_some_and(|all| all.contains(one.json))
        };
        let mut added: Vec<_> = finalizers.items();
        added.retain(|one| !had(one) && !stored["deletionTimestamp"].is_null());
        let mut names: Vec<_> = added.iter().map(|one| Quoted(one.text()).to_string()).collect();
        names.sort();
        names.dedup();
        if !names.is_empty() {
            let detail = format!(
                "no new finalizers can be added if the object is being deleted, \
                 found new finalizers []string{{{}}}",
                names.join(", ")
            );
            out.add(Cause::forbidden(finalizers.path.clone(), detail));
        }
    }
}

/// A CRD with no conditions comes from a file, and stands for one that is in use.
fn is_established(crd: &Json) -> bool {
    crd["status"]["conditions"].as_array().is_none_or(|all| {
        all.is_empty()
            || all.iter().any(|one| one["type"] == "Established" && one["status"] == "True")
    })
}

fn dropped_version(versions: &Path, index: usize, name: &str, release: Release) -> Problem {
    let detail = match Behaviour::of(release).explains_stored_versions {
        true => format!(
            "missing from spec.versions; {name} was previously a storage version, and must remain \
             in spec.versions until a storage migration ensures no data remains persisted in \
             {name} and removes {name} from status.storedVersions"
        ),
        false => "must appear in spec.versions".to_owned(),
    };
    let cause = Cause::invalid(versions.clone(), name, detail)
        .with_field(format!("status.storedVersions[{index}]"));
    let text = format!("the version {} is gone, but objects may be stored in it", Quoted(name));
    let finding = Finding::new("", Mark::Key(versions.clone()), text).with_help(
        "keep it with `served: false` until they are migrated and `status.storedVersions` no \
         longer lists it",
    );
    Problem::worded(cause, finding)
}

impl Waivers {
    fn add_those_of(&mut self, root: &Cursor<'_>, options: Options) {
        let fails = |check: &dyn Fn(&Cursor<'_>, &mut Problems)| {
            let mut found = Problems::default();
            root.walk(&mut |node| {
                if found.is_empty() {
                    check(node, &mut found);
                }
            });
            !found.is_empty()
        };
        let mut has_obstacle = false;
        root.walk(&mut |node| {
            has_obstacle |= structural::obstacle(node.schema()).is_some();
            for rule in &node.schema().rules {
                self.rules.insert(rule.rule.clone());
                self.message_expressions.insert(rule.message_expression.clone());
            }
        });
        let is_structural =
            !has_obstacle && !fails(&|node, out| structural::check(node, options, out));
        self.structure |= !is_structural;
        self.type_names |= fails(&keywords::type_name);
        self.atomic_set_items |= fails(&keywords::set_items);
        self.list_keys |= fails(&keywords::list_keys);
        if is_structural {
            root.walk(&mut |node| {
                self.pruned_defaults |= defaults::is_unpruned(node, options.release)
            });
        }
    }
}

/// Whether a schema has what only a structural one may: a default, or most of the `x-kubernetes-`
/// keywords.
pub(crate) fn needs_structure(schema: &Schema) -> bool {
    schema.default.is_some()
        || schema.embedded_resource
        || schema.int_or_string
        || schema.preserve_unknown_fields.is_some()
        || schema.list_type.is_some()
        || !schema.list_map_keys.is_empty()
        || !schema.rules.is_empty()
}
