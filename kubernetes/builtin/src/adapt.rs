//! From a published schema to one that says what the server's decoder does.

use std::cell::RefCell;
use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};

use kcel_openapi::{
    Additional, Advisory, ForeignField, GoType, NamedType, ReadError, Reader, Schema,
};
use kcel_rules::{Decoding, Definition, Version};
use kcel_status::Path;
use kcel_value::Release;
use serde_json::Value as Json;

use crate::embedded::{changing_fields, go_field, go_fields};

const REFERENCE_PREFIX: &str = "#/components/schemas/";

/// One version of a kind, as discovery describes it.
pub(crate) struct Resource {
    pub group: String,
    pub version: String,
    pub kind: String,
    pub plural: String,
    pub namespaced: bool,
    pub status: bool,
    pub scale: bool,
    /// The name of its schema.
    pub schema: String,
}

/// Finds a schema by name.
pub(crate) type Components<'c, 'j> = &'c dyn Fn(&str) -> Option<&'j Json>;

/// The name of the schema that this one stands for.
pub(crate) fn reference(json: &Json) -> Option<&str> {
    json.get("$ref").or(json["allOf"][0].get("$ref"))?.as_str()?.strip_prefix(REFERENCE_PREFIX)
}

/// The named types of one set of schemas, each read once.
pub(crate) struct Types {
    /// The one whose Go structs stand behind them.
    pub release: Release,
    read: Mutex<HashMap<String, Option<Arc<Schema>>>>,
}

impl Types {
    pub fn of(release: Release) -> Self {
        Self { release, read: Mutex::default() }
    }
}

/// Reads schemas that refer to named types.
struct TypeReader<'r, 'j> {
    components: Components<'r, 'j>,
    source: usize,
    release: Release,
    /// `None` for one that is being read, or cannot be. A reference to it is expanded in place.
    types: RefCell<&'r mut HashMap<String, Option<Arc<Schema>>>>,
}

impl TypeReader<'_, '_> {
    fn read(&self, name: &str) -> Result<Schema, ReadError> {
        let known = |reference: &str| self.named(reference.strip_prefix(REFERENCE_PREFIX)?);
        let mut schema = read(name, self.components, self.source, Some(&known))?;
        adapt(&mut schema, &Json::Null, name, "", self);
        let lacks = |field: &ForeignField| !schema.properties.contains_key(field.name);
        schema.go.foreign_fields = changing_fields(name).filter(lacks).collect();
        schema.named = (!schema.properties.is_empty()).then(|| NamedType::new(name));
        Ok(schema)
    }

    fn named(&self, name: &str) -> Option<Arc<Schema>> {
        if let Some(known) = self.types.borrow().get(name) {
            return known.clone();
        }
        (self.components)(name)?;
        self.types.borrow_mut().insert(name.to_owned(), None);
        let schema = self.read(name).ok().map(Arc::new);
        self.types.borrow_mut().insert(name.to_owned(), schema.clone());
        schema
    }
}

type Known<'k> = &'k dyn Fn(&str) -> Option<Arc<Schema>>;

fn read(
    name: &str,
    components: Components<'_, '_>,
    source: usize,
    known: Option<Known<'_>>,
) -> Result<Schema, ReadError> {
    let place = |name: &str| Path::of(&["components", "schemas"]).key(name);
    let resolve = |reference: &str| {
        let name = reference.strip_prefix(REFERENCE_PREFIX)?;
        Some((components(name)?, place(name)))
    };
    let reader = Reader { source, known, resolve: Some(&resolve), ..Reader::new(true) };
    reader.read(components(name).unwrap_or(&Json::Null), &place(name))
}

/// A kind that is judged by its schema, as a custom resource is.
pub(crate) fn custom(
    resource: &Resource,
    components: Components<'_, '_>,
    source: usize,
) -> Result<Definition, ReadError> {
    Ok(kind_of(resource, read(&resource.schema, components, source, None)?, source))
}

fn kind_of(resource: &Resource, mut schema: Schema, source: usize) -> Definition {
    // The decoder knows a resource's own metadata.
    schema.properties.remove("metadata");
    Definition {
        group: resource.group.clone(),
        kind: resource.kind.clone(),
        plural: resource.plural.clone(),
        namespaced: resource.namespaced,
        versions: vec![Version {
            name: resource.version.clone(),
            served: true,
            storage: true,
            status: resource.status,
            scale: resource.scale.then(kcel_openapi::check::scale::Scale::conventional),
            schema: Some(schema),
            ..Version::default()
        }],
        source,
        ..Definition::default()
    }
}

/// A kind that the server reads into Go structs.
pub(crate) fn native(
    resource: &Resource,
    components: Components<'_, '_>,
    types: &Types,
    source: usize,
) -> Result<Definition, ReadError> {
    let (release, mut types) =
        (types.release, types.read.lock().unwrap_or_else(PoisonError::into_inner));
    let reader = TypeReader { components, source, release, types: RefCell::new(&mut types) };
    let definition = kind_of(resource, reader.read(&resource.schema)?, source);
    // The server does not check the metadata of what it never stores.
    let is_transient = resource.kind.ends_with("Review") || resource.kind == "Binding";
    let name_format = if is_transient { "" } else { "pathSegmentName" };
    Ok(Definition { decoding: Decoding::Native, name_format: name_format.into(), ..definition })
}

/// `written` is the JSON that `schema` was read from, `name` that of the type that it stands for, and
/// `declared` its Go type if that is known.
fn adapt(
    schema: &mut Schema,
    written: &Json,
    name: &str,
    declared: &str,
    reader: &TypeReader<'_, '_>,
) {
    let is_zero = |value: &mut Json| {
        *value == ""
            || *value == 0
            || *value == false
            || value.as_object().is_some_and(|it| it.is_empty())
    };
    let always = schema.default.take_if(is_zero).is_some();
    if !schema.go.name.is_empty() {
        // It is a copy of a named type.
        schema.go.always = always;
        return;
    }
    let written = (reader.components)(name).unwrap_or(written);
    let part = |schema: &mut Schema, written: &Json, declared: &str| {
        adapt(schema, written, reference(written).unwrap_or_default(), declared, reader);
    };
    schema.advisory =
        Advisory { required: schema.required.clone(), allowed: true, list_keys: true };

    let facts = if name.is_empty() { &Json::Null } else { go_fields(name, reader.release) };
    for (field, property) in &mut schema.properties {
        let (declared, omit_empty) = go_field(facts, field);
        let property = Arc::make_mut(property);
        part(property, &written["properties"][field], declared);
        property.go.omit_empty = omit_empty;
        property.go.always &= !omit_empty;
    }
    let element_type = declared.split_once(']').map_or("", |(_, element)| element);
    let element = match (&mut schema.items, &mut schema.additional_properties) {
        (Some(items), _) => Some((items, "items", "[]")),
        (_, Some(Additional::Schema(values))) => {
            Some((values, "additionalProperties", "map[string]"))
        }
        _ => None,
    };
    let collection = element.map(|(element, keyword, prefix)| {
        let element = Arc::make_mut(element);
        part(element, &written[keyword], element_type);
        // A null there is the element's zero.
        element.nullable = true;
        format!("{prefix}{}", element.go.name)
    });

    let name = match name.rmatch_indices('.').nth(1) {
        Some((dot, _)) => name[dot + 1..].to_owned(),
        None if !declared.is_empty() => declared.to_owned(),
        None => collection.unwrap_or_else(|| evident_type(schema).to_owned()),
    };
    match name.as_str() {
        // Rules see it as the server writes it.
        "resource.Quantity" => {
            (schema.type_name, schema.int_or_string, schema.fractions) =
                ("string".into(), false, false);
        }
        "runtime.RawExtension" | "v1.FieldsV1" => schema.type_name.clear(),
        _ => {}
    }
    if schema.type_name.is_empty() && !schema.int_or_string {
        schema.preserve_unknown_fields = Some(true);
    }
    // Go reads base64 otherwise than the format does, and checks widths itself.
    if schema.format != "date-time" {
        schema.go.format = std::mem::take(&mut schema.format);
    }
    schema.go = GoType { name, always, ..std::mem::take(&mut schema.go) };
}

fn evident_type(schema: &Schema) -> &'static str {
    match (schema.type_name.as_str(), schema.format.as_str()) {
        ("string", "byte") => "[]uint8",
        ("string", _) => "string",
        ("boolean", _) => "bool",
        ("integer", "int32") => "int32",
        ("integer", _) => "int64",
        ("number", _) => "float64",
        _ => "map[string]interface {}",
    }
}
