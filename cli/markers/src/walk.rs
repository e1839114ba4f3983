//! Follows a schema and its Go type together.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use serde_json::{Map, Value as Json, json};

use crate::go::{File, Type};
use crate::marker::Meaning;
use crate::origins::{Node, Origins, Owner, RULES};
use crate::sources::{Declared, Sources};

/// Of the types that one type may be declared in terms of, or embed.
const MAX_OWNERS: usize = 64;
/// Of the nodes that are made for what the CRD does not have yet, and of the path to one in bytes.
const MAX_NEW_NODES: usize = 10_000;
const MAX_NEW_PATH: usize = 600;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    AsGenerated,
    Regenerate,
}

/// `folders` are the packages of the CRD's group.
pub fn crd(
    sources: &mut Sources,
    folders: &[PathBuf],
    mut crd: Json,
    mode: Mode,
) -> Option<Origins> {
    let kind = crd["spec"]["names"]["kind"].as_str()?.to_owned();
    let mut walk = Walk { sources, mode, nodes: BTreeMap::new(), new_nodes: 0 };
    for (index, version) in
        crd.pointer_mut("/spec/versions")?.as_array_mut()?.iter_mut().enumerate()
    {
        let name = version["name"].as_str().unwrap_or_default();
        let mut folders = folders.iter().filter(|folder| folder.ends_with(name));
        if let Some(root) = folders.find_map(|folder| walk.sources.find_in(folder, &kind))
            && let Some(schema) = version.pointer_mut("/schema/openAPIV3Schema")
        {
            walk.declared(schema, format!("spec.versions[{index}].schema.openAPIV3Schema"), &root);
        }
    }
    let nodes = walk.nodes;
    (!nodes.is_empty()).then_some(Origins { crd, nodes })
}

struct Walk<'s> {
    sources: &'s mut Sources,
    mode: Mode,
    nodes: BTreeMap<String, Node>,
    new_nodes: usize,
}

impl Walk<'_> {
    fn declared(&mut self, schema: &mut Json, path: String, declared: &Declared) {
        let node = Node {
            owners: vec![Owner::of(declared)],
            bounded_by: Some(Owner::of(declared)),
            ..Node::default()
        };
        let (file, declaration) = declared;
        match declaration.markers.iter().any(|it| matches!(it.meaning, Meaning::Schemaless)) {
            true => self.node(schema, path, node, file, &Type::Named("any".to_owned())),
            false => self.node(schema, path, node, file, &declaration.ty),
        }
    }

    /// `node` has the owners that are known so far, and `ty` is written in `file`.
    fn node(
        &mut self,
        schema: &mut Json,
        path: String,
        mut node: Node,
        file: &Arc<File>,
        ty: &Type,
    ) {
        if let Type::Named(name) = ty
            && node.owners.len() < MAX_OWNERS
            && let Some(named) = self.sources.resolve(file, name)
        {
            node.owners.push(Owner::of(&named));
            node.bounded_by = Some(Owner::of(&named));
            return self.node(schema, path, node, &named.0, &named.1.ty);
        }
        let Some(schema) = schema.as_object_mut() else { return };
        let is_new = self.mode == Mode::Regenerate && schema.is_empty();
        if is_new {
            self.new_nodes += 1;
            schema.extend(outline(ty, self.new_nodes < MAX_NEW_NODES && path.len() < MAX_NEW_PATH));
        }
        match ty {
            // A marker on a field cannot bound a type that is declared elsewhere.
            Type::Named(name) => _ = node.bounded_by.take_if(|_| name.contains('.')),
            Type::List(item) => {
                let for_items = |owner: &Owner| (!owner.is_for_items).then(|| owner.for_items());
                let owners = node.owners.iter().filter_map(for_items).collect();
                let inner = Node {
                    owners,
                    bounded_by: node.bounded_by.as_ref().and_then(for_items),
                    ..Node::default()
                };
                if let Some(items) = schema.get_mut("items") {
                    self.node(items, format!("{path}.items"), inner, file, item);
                }
            }
            Type::Map(value) => {
                if let Some(values) = schema.get_mut("additionalProperties") {
                    let path = format!("{path}.additionalProperties");
                    self.node(values, path, Node::default(), file, value);
                }
            }
            Type::Struct(_) => self.fields(schema, &path, &mut node, file, ty),
        }
        if self.mode == Mode::Regenerate {
            apply_markers(schema, &node);
        }
        node.written_rules = schema.get(RULES).cloned().unwrap_or_default();
        self.nodes.insert(path, node);
    }

    /// Those of a struct, and of the structs that it embeds, which own the node too.
    fn fields(
        &mut self,
        schema: &mut Map<String, Json>,
        path: &str,
        node: &mut Node,
        file: &Arc<File>,
        ty: &Type,
    ) {
        let fields = match ty {
            Type::Struct(fields) => fields,
            Type::Named(name) if node.owners.len() < MAX_OWNERS => {
                let Some(named) = self.sources.resolve(file, name) else { return };
                node.owners.push(Owner::of(&named));
                return self.fields(schema, path, node, &named.0, &named.1.ty);
            }
            _ => return,
        };
        for field in fields {
            let declared = (file.clone(), field.clone());
            match field.json.as_deref().and_then(|tag| tag.split(',').next()) {
                None | Some("-") => {}
                Some("") => {
                    node.owners.push(Owner::of(&declared));
                    self.fields(schema, path, node, file, &field.ty);
                }
                Some(name) => {
                    if self.mode == Mode::Regenerate {
                        declare(schema, name, &declared);
                    }
                    if let Some(property) =
                        schema.get_mut("properties").and_then(|it| it.get_mut(name))
                    {
                        self.declared(property, format!("{path}.properties[{name}]"), &declared);
                    }
                }
            }
        }
    }
}

/// Adds a property that the schema lacks, with no keywords yet.
fn declare(schema: &mut Map<String, Json>, name: &str, (_, field): &Declared) {
    let Some(Json::Object(properties)) = schema.get_mut("properties") else { return };
    if properties.contains_key(name) {
        return;
    }
    properties.insert(name.to_owned(), json!({}));
    let marked = field.markers.iter().filter_map(|marker| match marker.meaning {
        Meaning::IsAlwaysThere(is_there) => Some(is_there),
        _ => None,
    });
    let is_always_there =
        marked.max().unwrap_or(!field.json.iter().any(|tag| tag.contains(",omit")));
    if is_always_there && let Json::Array(required) = schema.entry("required").or_insert(json!([]))
    {
        required.push(name.into());
    }
}

/// The keywords that a type gives a node, with empty nodes below. To rules, what is not known is `dyn`.
fn outline(ty: &Type, may_grow: bool) -> Map<String, Json> {
    let schema = match ty {
        Type::List(_) if may_grow => json!({"type": "array", "items": {}}),
        Type::Map(_) if may_grow => json!({"type": "object", "additionalProperties": {}}),
        Type::Struct(_) if may_grow => json!({"type": "object", "properties": {}}),
        Type::Named(name) if name == "string" => json!({"type": "string"}),
        Type::Named(name) if name == "bool" => json!({"type": "boolean"}),
        Type::Named(name)
            if name.trim_end_matches(char::is_numeric).trim_start_matches('u') == "int" =>
        {
            json!({"type": "integer"})
        }
        _ => json!({"x-kubernetes-int-or-string": true}),
    };
    schema.as_object().cloned().unwrap_or_default()
}

/// Rules that no marker here makes are dropped, since nothing could be said of them in Go.
fn apply_markers(schema: &mut Map<String, Json>, node: &Node) {
    let mut rules = Vec::new();
    for (_, marker) in node.markers() {
        match &marker.meaning {
            Meaning::Rule(arguments) => {
                let member = |(name, value): &(String, kcel_ide::Unquoted)| match value.text() {
                    flag if name == "optionalOldSelf" => (name.clone(), Json::from(flag == "true")),
                    text => (name.clone(), text.into()),
                };
                rules.push(Json::Object(arguments.iter().map(member).collect()));
            }
            Meaning::Bound(keyword, value) => {
                let bound = value.text().parse::<i64>().ok();
                schema.extend(bound.map(|bound| ((*keyword).to_owned(), bound.into())));
            }
            Meaning::IsAlwaysThere(_) | Meaning::Schemaless => {}
        }
    }
    schema.remove(RULES);
    schema.extend((!rules.is_empty()).then(|| (RULES.to_owned(), rules.into())));
}
