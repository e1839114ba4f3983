//! Random changes to an object of a built-in kind, guided by its schema.

use std::collections::{BTreeMap, HashSet};

use anyhow::Result;
use fastrand::Rng;
use kcel_value::Release;
use serde_json::{Map, Value, json};

use crate::kinds;

const TEXTS: [&str; 40] = [
    "",
    "a",
    "A",
    "a.b",
    "a_b",
    "-a",
    "a b",
    " a",
    "a/b",
    "a/b/c",
    "/a",
    "../a",
    "..",
    "*",
    "*.example.com",
    "example.com/a",
    "kubernetes.io/a",
    "0",
    "80",
    "-1",
    "0%",
    "50%",
    "101%",
    "1.5",
    "1Gi",
    "100m",
    "-1Gi",
    "None",
    "10.96.0.77",
    "010.1.2.3",
    "127.0.0.1",
    "0.0.0.0",
    "2001:db8::1",
    "2001:DB8:0::1",
    "::ffff:1.2.3.4",
    "10.0.0.0/8",
    "10.0.0.1/8",
    "2001:db8::/64",
    "https://example.com",
    "é",
];
const NUMBERS: [i64; 16] = [
    -1,
    0,
    1,
    2,
    10,
    100,
    101,
    256,
    512,
    3601,
    30_080,
    65_535,
    65_536,
    100_001,
    1_000_000_001,
    2_147_483_647,
];
/// What says which request it is, and what only the server writes.
const UNTOUCHED: [&str; 6] =
    ["creationTimestamp", "generation", "managedFields", "namespace", "resourceVersion", "uid"];

pub struct Mutator {
    schemas: Map<String, Value>,
    kinds: Map<String, Value>,
    /// The values seen so far, by their type's name and their field's.
    seen: BTreeMap<String, Vec<Value>>,
    known: HashSet<String>,
}

/// A place in an object that is there, or that could be.
struct Site<'s> {
    owner: String,
    key: String,
    schema: &'s Value,
    /// Its key in [`Mutator::seen`].
    field: String,
    is_present: bool,
}

impl Site<'_> {
    fn pointer(&self) -> String {
        format!("{}/{}", self.owner, self.key.replace('~', "~0").replace('/', "~1"))
    }
}

impl Mutator {
    pub fn new(release: Release) -> Result<Self> {
        let schemas = kinds::read_release("schemas.json", release)?;
        let kinds = kinds::read_release("kinds.json", release)?;
        Ok(Self { schemas, kinds, seen: BTreeMap::new(), known: HashSet::new() })
    }

    /// Keeps the parts of an object, valid or not, to put into others.
    pub fn learn(&mut self, object: &Value) {
        let sites = self.sites(object).into_iter();
        let parts: Vec<_> =
            sites.filter_map(|site| Some((object.pointer(&site.pointer())?, site.field))).collect();
        for (part, field) in parts {
            if self.known.insert(format!("{field}{part}")) {
                self.seen.entry(field).or_default().push(part.clone());
            }
        }
    }

    /// Changes one place whose JSON pointer `is_wanted`, and gives that.
    pub fn mutate(
        &self,
        object: &mut Value,
        is_wanted: impl Fn(&str) -> bool,
        rng: &mut Rng,
    ) -> String {
        let wants_present = rng.u8(..10) < 6;
        let mut sites = self.sites(object);
        sites.retain(|site| {
            let pointer = site.pointer();
            let in_metadata = pointer.strip_prefix("/metadata/");
            site.is_present == wants_present
                && !["/apiVersion", "/kind", "/metadata"].contains(&pointer.as_str())
                // Metadata is the same for every kind.
                && in_metadata.is_none_or(|name| !UNTOUCHED.contains(&name) && rng.u8(..4) == 0)
                && is_wanted(&pointer)
        });
        let Some(site) = rng.choice(&sites) else { return String::new() };
        let changed = match object.pointer(&site.pointer()) {
            Some(_) if rng.u8(..5) == 0 => None,
            Some(value) if rng.bool() => Some(self.near(value, site, rng)),
            _ => Some(self.generate(site.schema, &site.field, 0, rng)),
        };
        match (object.pointer_mut(&site.owner), changed) {
            (Some(Value::Object(fields)), Some(value)) => {
                _ = fields.insert(site.key.clone(), value)
            }
            (Some(Value::Object(fields)), None) => _ = fields.remove(&site.key),
            (Some(Value::Array(items)), changed) => {
                let index: usize = site.key.parse().unwrap_or_default();
                items.splice(index..=index, changed);
            }
            _ => {}
        }
        site.pointer()
    }

    /// The schema that one refers to, with its name.
    fn resolve<'s>(&'s self, schema: &'s Value) -> (&'s str, &'s Value) {
        let reference = schema.get("$ref").unwrap_or(&schema["allOf"][0]["$ref"]).as_str();
        let name = reference.and_then(|it| it.rsplit('/').next());
        name.and_then(|name| Some((name, self.schemas.get(name)?))).unwrap_or(("", schema))
    }

    fn sites(&self, object: &Value) -> Vec<Site<'_>> {
        let key = format!("{} {}", object["apiVersion"], object["kind"]).replace('"', "");
        let name = self.kinds.get(&key).and_then(|kind| kind["schema"].as_str());
        let mut sites = Vec::new();
        if let Some((name, schema)) = name.and_then(|name| self.schemas.get_key_value(name)) {
            self.gather(object, schema, name, "", &mut sites);
        }
        sites
    }

    fn gather<'s>(
        &'s self,
        value: &Value,
        schema: &'s Value,
        field: &str,
        pointer: &str,
        sites: &mut Vec<Site<'s>>,
    ) {
        let (name, schema) = self.resolve(schema);
        let name = if name.is_empty() { field } else { name };
        let mut visit = |key: String, schema: &'s Value, field: String, part: Option<&Value>| {
            let site =
                Site { owner: pointer.to_owned(), key, schema, field, is_present: part.is_some() };
            part.into_iter()
                .for_each(|part| self.gather(part, schema, &site.field, &site.pointer(), sites));
            sites.push(site);
        };
        match (value, schema["properties"].as_object()) {
            (Value::Object(fields), Some(properties)) => {
                properties.iter().for_each(|(key, it)| {
                    visit(key.clone(), it, format!("{name}.{key}"), fields.get(key))
                });
            }
            (Value::Object(entries), None) if schema["additionalProperties"].is_object() => {
                let values = &schema["additionalProperties"];
                entries.iter().for_each(|(key, it)| {
                    visit(key.clone(), values, format!("{name}[]"), Some(it))
                });
            }
            (Value::Array(items), _) => {
                let items = items.iter().enumerate();
                items.for_each(|(index, it)| {
                    visit(index.to_string(), &schema["items"], format!("{name}[]"), Some(it))
                });
            }
            _ => {}
        }
    }

    /// A value of the schema: one that has been seen in this field, or a new one.
    fn generate(&self, written: &Value, field: &str, depth: usize, rng: &mut Rng) -> Value {
        if let Some(seen) = self.seen.get(field).filter(|_| rng.u8(..10) < 6) {
            return rng.choice(seen).cloned().unwrap_or_default();
        }
        let (name, schema) = self.resolve(written);
        if let Some(allowed) = schema["enum"].as_array().filter(|_| rng.u8(..10) < 8) {
            return rng.choice(allowed).cloned().unwrap_or_default();
        }
        let element = |keyword: &str, rng: &mut Rng| {
            self.generate(&schema[keyword], &format!("{field}[]"), depth + 1, rng)
        };
        match (schema["type"].as_str(), schema["format"].as_str()) {
            (Some("boolean"), _) => json!(rng.bool()),
            (Some("integer"), _) => json!(rng.choice(NUMBERS)),
            (_, Some("date-time")) if name.ends_with("MicroTime") => {
                json!("2024-05-06T07:08:09.000000Z")
            }
            (_, Some("date-time")) => json!("2024-05-06T07:08:09Z"),
            (_, Some("byte")) => json!(rng.choice(["", "YQ==", "e30="])),
            (Some("string"), _) => json!(rng.choice(TEXTS)),
            (Some("array"), _) => (0..rng.usize(..3)).map(|_| element("items", rng)).collect(),
            (Some("object"), _) if schema["additionalProperties"].is_object() => {
                let entries = (0..rng.usize(..3)).map(|_| {
                    (rng.choice(TEXTS).unwrap_or_default(), element("additionalProperties", rng))
                });
                entries.collect()
            }
            (Some("object"), _) => {
                let properties: Vec<_> =
                    schema["properties"].as_object().into_iter().flatten().collect();
                let is_required = |key: &str| {
                    schema["required"].as_array().is_some_and(|all| all.contains(&json!(key)))
                };
                let fields = properties.iter().filter_map(|(key, it)| {
                    let is_chosen = if is_required(key) {
                        rng.u8(..10) < 9
                    } else {
                        depth < 3 && rng.usize(..=properties.len()) < 2
                    };
                    let is_chosen = is_chosen
                        && !(name.ends_with("ObjectMeta") && UNTOUCHED.contains(&key.as_str()));
                    is_chosen.then(|| {
                        (key.as_str(), self.generate(it, &format!("{name}.{key}"), depth + 1, rng))
                    })
                });
                fields.collect()
            }
            _ if name.ends_with("Quantity") => {
                json!(rng.choice(["0", "1", "-1", "1500m", "1Gi", "1024Mi", "1e3"]))
            }
            _ if rng.bool() => json!(rng.choice(NUMBERS)),
            _ => json!(rng.choice(TEXTS)),
        }
    }

    /// A value that differs a little from this one.
    fn near(&self, value: &Value, site: &Site<'_>, rng: &mut Rng) -> Value {
        match value {
            Value::Bool(truth) => json!(!truth),
            Value::Number(number) => {
                let number = number.as_i64().unwrap_or_default();
                json!(rng.choice([
                    number.saturating_sub(1),
                    number.saturating_add(1),
                    number.saturating_neg(),
                    0
                ]))
            }
            Value::String(text) => json!(near_text(text, rng)),
            Value::Array(items) => {
                let (mut items, schema) = (items.clone(), &self.resolve(site.schema).1["items"]);
                match (rng.u8(..12), rng.choice(&items).cloned()) {
                    (0, _) => items.clear(),
                    (1, _) => items.reverse(),
                    (2, Some(item)) => {
                        items.resize(rng.choice([9, 17, 33, 65, 101]).unwrap_or_default(), item)
                    }
                    (3..=6, Some(item)) => items.push(item),
                    _ => items.push(self.generate(schema, &format!("{}[]", site.field), 1, rng)),
                }
                items.into()
            }
            Value::Object(entries)
                if self.resolve(site.schema).1["additionalProperties"].is_object() =>
            {
                let mut entries = entries.clone();
                match rng.choice(entries.clone()).filter(|_| rng.bool()) {
                    Some((key, value)) => _ = entries.insert(near_text(&key, rng), value),
                    None => entries.extend(
                        self.generate(site.schema, &site.field, 1, rng)
                            .as_object()
                            .cloned()
                            .unwrap_or_default(),
                    ),
                }
                entries.into()
            }
            _ => json!({}),
        }
    }
}

fn near_text(text: &str, rng: &mut Rng) -> String {
    let mark = rng.choice(["-", ".", "/", "_", " ", ":", "%", "0", "x"]).unwrap_or_default();
    match rng.u8(..8) {
        0 => String::new(),
        1 => text.to_uppercase(),
        2 => text.to_lowercase(),
        3 => format!("{mark}{text}"),
        4 => {
            format!("{text:a<0$}", rng.choice([16, 53, 63, 64, 253, 254, 1025]).unwrap_or_default())
        }
        5 => text.chars().take(text.len().saturating_sub(1)).collect(),
        _ => format!("{text}{mark}"),
    }
}
