//! The schemas that a server would publish, worked out from the Go structs and their markers.

use anyhow::{Context, Result};
use serde_json::{Value, json};

use super::declarations::OPAQUE;
use super::source::{self, Declared, Field, Sources};
use crate::kinds::{Members, REFERENCE_PREFIX};

/// A marker, and the keyword that it becomes.
const KEYWORDS: [(&str, &str); 5] = [
    ("listType", "x-kubernetes-list-type"),
    ("mapType", "x-kubernetes-map-type"),
    ("structType", "x-kubernetes-map-type"),
    ("patchMergeKey", "x-kubernetes-patch-merge-key"),
    ("patchStrategy", "x-kubernetes-patch-strategy"),
];

/// Adds what is not read from the source: unions, and the values of an enum that Go computes.
fn carry_over(schema: &mut Value, previous: &Value) {
    if let Some(unions) = previous.get("x-kubernetes-unions") {
        schema["x-kubernetes-unions"] = unions.clone();
    }
    let properties = schema.get_mut("properties").and_then(Value::as_object_mut);
    for (name, property) in properties.into_iter().flatten() {
        if let Some(Value::Array(values)) = property.get_mut("enum") {
            values.extend(
                previous["properties"][name]["enum"].as_array().cloned().unwrap_or_default(),
            );
            values.sort_by(|one, other| one.as_str().cmp(&other.as_str()));
            values.dedup();
        }
    }
}

pub struct Generator<'g> {
    pub sources: &'g mut Sources,
    /// The schemas of the release before.
    pub previous: &'g Members,
    pub schemas: Members,
}

impl Generator<'_> {
    /// Adds a schema and all that it refers to.
    pub fn add(&mut self, name: &str) -> Result<()> {
        if self.schemas.contains_key(name) {
            return Ok(());
        }
        let Some((path, own)) = source::locate(name).filter(|(_, own)| !OPAQUE.contains(own))
        else {
            return self.inherit(name);
        };
        self.schemas.insert(name.to_owned(), Value::Null);
        let mut schema = json!({"type": "object"});
        self.add_fields(&mut schema, &path, own)?;
        if let Some(kind) = self.sources.package(&path)?.markers[own].values("structType").next() {
            schema["x-kubernetes-map-type"] = json!(kind);
        }
        if let Some(previous) = self.previous.get(name) {
            carry_over(&mut schema, previous);
        }
        self.schemas.insert(name.to_owned(), schema);
        Ok(())
    }

    /// For a type that writes its own schema, and for a CRD's, which lint knows better.
    fn inherit(&mut self, name: &str) -> Result<()> {
        let schema = self.previous.get(name).with_context(|| format!("no schema for {name}"))?;
        self.schemas.insert(name.to_owned(), schema.clone());
        let text = schema.to_string();
        let mut references =
            text.split(REFERENCE_PREFIX).skip(1).filter_map(|it| it.split('"').next());
        references.try_for_each(|name| self.add(name))
    }

    fn add_fields(&mut self, schema: &mut Value, path: &str, name: &str) -> Result<()> {
        let Some(Declared::Struct(fields)) = self.sources.package(path)?.types.get(name).cloned()
        else {
            anyhow::bail!("{path} has no struct {name}");
        };
        for field in fields {
            if field.name.is_empty() {
                let (path, name) = self.sources.package(path)?.resolve(path, &field.go_type)?;
                self.add_fields(schema, &path, &name)?;
                continue;
            }
            schema["properties"][&field.name] = self.property(&field, path)?;
            let is_optional = field.omit_empty || field.markers.has("optional");
            if !is_optional || field.markers.has("required") {
                let mut required = schema["required"].as_array().cloned().unwrap_or_default();
                required.push(json!(field.name));
                schema["required"] = required.into();
            }
        }
        Ok(())
    }

    fn property(&mut self, field: &Field, path: &str) -> Result<Value> {
        let mut schema = self.of_type(&field.go_type, path, field.omit_empty)?;
        if let Some(reference) = schema.get("$ref") {
            schema = json!({"allOf": [{"$ref": reference}]});
        }
        for (marker, keyword) in KEYWORDS {
            if let Some(value) = field.markers.values(marker).next() {
                schema[keyword] = json!(value);
            }
        }
        let keys: Vec<_> = field.markers.values("listMapKey").collect();
        if !keys.is_empty() {
            schema["x-kubernetes-list-map-keys"] = json!(keys);
        }
        if let Some(default) = field.markers.values("default").next() {
            schema["default"] = match default.strip_prefix("ref(") {
                Some(rest) => {
                    let constant =
                        self.sources.package(path)?.constants.get(rest.trim_end_matches(')'));
                    json!(constant.with_context(|| format!("no constant for {default}"))?.1)
                }
                None => serde_json::from_str(default)?,
            };
        }
        Ok(schema)
    }

    /// A value that Go always writes has its zero for a default.
    fn of_type(&mut self, written: &str, path: &str, omit_empty: bool) -> Result<Value> {
        let (is_pointer, written) = (written.starts_with('*'), written.trim_start_matches('*'));
        let (mut schema, zero) = match (written, written.split_once(']')) {
            ("string", _) => (json!({"type": "string"}), json!("")),
            ("bool", _) => (json!({"type": "boolean"}), json!(false)),
            ("int32" | "int64", _) => (json!({"type": "integer", "format": written}), json!(0)),
            ("float64", _) => (json!({"type": "number", "format": "double"}), json!(0)),
            ("[]byte", _) => return Ok(json!({"type": "string", "format": "byte"})),
            (_, Some((opening, element))) => {
                let element = self.of_type(element, path, false)?;
                return Ok(match opening {
                    "[" => json!({"type": "array", "items": element}),
                    _ => json!({"type": "object", "additionalProperties": element}),
                });
            }
            _ => return self.of_named(written, path, is_pointer, omit_empty),
        };
        if !is_pointer && !omit_empty {
            schema["default"] = zero;
        }
        Ok(schema)
    }

    fn of_named(
        &mut self,
        written: &str,
        path: &str,
        is_pointer: bool,
        omit_empty: bool,
    ) -> Result<Value> {
        let (path, name) = self.sources.package(path)?.resolve(path, written)?;
        let is_opaque = OPAQUE.contains(&&*name);
        if !is_opaque
            && let package = self.sources.package(&path)?
            && let Some(Declared::Other(underlying)) = package.types.get(&name).cloned()
        {
            let own = package.constants.values().filter(|(of, _)| *of == name);
            let mut values: Vec<_> = own.map(|(_, text)| text.clone()).collect();
            let is_enum = ["enum", "k8s:enum"].iter().any(|it| package.markers[&name].has(it));
            let mut schema = self.of_type(&underlying, &path, omit_empty || is_pointer)?;
            if is_enum {
                values.sort();
                values.dedup();
                schema["enum"] = json!(values);
            }
            return Ok(schema);
        }
        let name = source::schema_name(&path, &name);
        self.add(&name)?;
        let reference = json!({"$ref": format!("{REFERENCE_PREFIX}{name}")});
        Ok(if is_pointer || is_opaque {
            reference
        } else {
            json!({"allOf": [reference], "default": {}})
        })
    }
}
