//! Rules, their export, and random requests for both to judge.

use std::fs;
use std::sync::Arc;

use kcel::{
    Document, Export, ExportOptions, Operation, Release, Request, Scratch, Strictness, Validator,
    Verdict,
};
use kcel_openapi::Schema;
use kcel_search::Generator;
use serde_json::{Value as Json, json};

use crate::support::repository;

/// The fields of a Deployment that rules here read.
pub const CONTAINERS: &[&str] = &[
    "replicas",
    "containers",
    "initContainers",
    "image",
    "env",
    "name",
    "workingDir",
    "ports",
    "containerPort",
    "protocol",
    "nodeSelector",
    "zone",
];

pub fn documents(name: &str, text: &str) -> Vec<Document> {
    Document::read(name, text.as_bytes()).map(Result::unwrap).collect()
}

pub fn file(path: &str) -> Vec<Document> {
    documents(path, &fs::read_to_string(repository().join(path)).unwrap())
}

pub fn inputs(names: &[&str]) -> Vec<Document> {
    names.iter().flat_map(|name| file(&format!("cli/tests/inputs/export/{name}.yaml"))).collect()
}

pub fn parsed(json: &str) -> Json {
    serde_json::from_str(json).unwrap()
}

pub fn seeds(kinds: &[&str]) -> Vec<Json> {
    let all = inputs(&["objects"]).into_iter().filter(|it| kinds.contains(&it.header().kind()));
    all.map(|it| parsed(it.json())).collect()
}

pub fn load(documents: &[Document], release: Release, extensions: bool) -> Validator {
    let builder = Validator::builder().release(release).extensions(extensions);
    builder.bundle("rules", documents.to_vec()).build().unwrap_or_else(|error| panic!("{error}"))
}

pub fn export(rules: &[Document], release: Release, options: &ExportOptions) -> Export {
    load(rules, release, true).export(rules, options).unwrap_or_else(|error| panic!("{error}"))
}

#[derive(Clone, Debug)]
pub struct Write {
    pub object: Json,
    pub old: Option<Json>,
    pub subresource: &'static str,
    pub deletes: bool,
    pub groups: Vec<String>,
}

impl Write {
    pub fn create(object: Json) -> Self {
        Self {
            object,
            old: None,
            subresource: "",
            deletes: false,
            groups: vec!["system:masters".into()],
        }
    }

    pub fn judged_by(&self, validator: &Validator) -> Verdict {
        let old = self.old.as_ref().map(Json::to_string);
        let mut request = Request::new()
            .user("jo", &self.groups)
            .mutate(true)
            .keep_stored(true)
            .unknown_fields(Strictness::Warn);
        request =
            old.iter().fold(request, |request, old| request.old(old)).subresource(self.subresource);
        if self.deletes {
            request = request.operation(Operation::Delete);
        }
        validator.validate_with(&mut Scratch::new(), &self.object.to_string(), &request)
    }
}

/// The schema of an object's kind, with the parts of the metadata that rules here read.
pub fn schema_of(object: &Json, rules: &[Document]) -> Schema {
    let mut builder = kcel_pipeline::Builder::default();
    (builder.extensions, builder.lazy) = (true, true);
    let crds = rules.iter().filter(|it| it.header().kind() == "CustomResourceDefinition");
    let validator =
        crds.fold(builder, |all, crd| all.file("crd.json", crd.json().as_bytes())).build().unwrap();
    let [api_version, kind] = ["apiVersion", "kind"].map(|key| object[key].as_str().unwrap());
    let mut schema =
        validator.catalogue().find(api_version, kind).unwrap().version().schema.clone().unwrap();
    let label = json!({"type": "string", "enum": ["a", "b", "A.b", ""]});
    let metadata = json!({"type": "object", "properties": {
        "labels": {"type": "object", "properties": {"team": label, "tier": label}},
        "annotations": {"type": "object", "properties": {"note": {"type": "string"}}},
    }});
    let metadata = kcel_openapi::Reader::new(false).read(&metadata, &Default::default()).unwrap();
    schema.properties.insert("metadata".into(), Arc::new(metadata));
    schema
}

/// Creates, updates and deletes of `stored`, each a few changes away from it. Only the fields with one
/// of the `names` change, if any are given.
pub fn writes(
    stored: &[Json],
    schema: &Schema,
    names: &[&str],
    seed: u64,
    count: usize,
) -> Vec<Write> {
    let mut generator = Generator::conforming(seed, kcel_pipeline::Builder::default().release);
    stored.iter().for_each(|object| generator.learn(object, schema));
    let is_wanted = |path: &str| {
        let last = path.trim_end_matches(|it: char| it.is_ascii_digit() || "[]".contains(it));
        !["apiVersion", "kind", "metadata"].contains(&path)
            && (!path.starts_with("metadata.")
                || path.contains(".labels")
                || path.contains(".annotations"))
            && (names.is_empty() || names.iter().any(|name| last.ends_with(name)))
    };
    let each = (0..count).map(|_| {
        let old = &stored[generator.rng.usize(..stored.len())];
        let mut write = Write::create(old.clone());
        for _ in 0..generator.rng.usize(1..=3) {
            generator.mutate(&mut write.object, schema, |path| is_wanted(&path.to_string()));
        }
        write.groups.extend(
            ["admins", "storage"].map(String::from).into_iter().filter(|_| generator.rng.bool()),
        );
        match generator.rng.u8(..20) {
            0 => (write.object, write.deletes) = (old.clone(), true),
            1 if schema.properties.contains_key("status") && names.is_empty() => {
                write.object["status"] = json!({"phase": generator.rng.choice(["Ready", "Gone"])});
                (write.old, write.subresource) = (Some(old.clone()), "status");
            }
            2..10 => write.old = Some(old.clone()),
            _ => {
                let labels = write.object["metadata"].as_object_mut().unwrap();
                labels.retain(|name, _| ["labels", "annotations"].contains(&&**name));
                labels.insert(
                    "name".into(),
                    if generator.rng.u8(..20) == 0 { "a.b" } else { "new" }.into(),
                );
            }
        }
        write
    });
    each.collect()
}
