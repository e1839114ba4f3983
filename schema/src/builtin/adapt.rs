//! From a published schema to one that says what the server's decoder does.

use serde_json::Value as Json;

use super::embedded::go_field;
use crate::definition::{Decoding, Definition, Version};
use crate::model::{Additional, Advisory, GoType, ReadError, Reader, Schema};
use crate::path::Path;

const REFERENCE_PREFIX: &str = "#/components/schemas/";

/// One version of a kind, as discovery describes it.
pub(super) struct Resource {
    pub group: String,
    pub version: String,
    pub kind: String,
    pub plural: String,
    pub namespaced: bool,
    pub status: bool,
    /// The name of its schema.
    pub schema: String,
}

/// Finds a schema by name.
pub(super) type Components<'c, 'j> = &'c dyn Fn(&str) -> Option<&'j Json>;

/// The name of the schema that this one stands for.
pub(super) fn reference(json: &Json) -> Option<&str> {
    json.get("$ref").or(json["allOf"][0].get("$ref"))?.as_str()?.strip_prefix(REFERENCE_PREFIX)
}

/// A kind that is judged by its schema, as a custom resource is.
pub(super) fn custom(
    resource: &Resource,
    components: Components<'_, '_>,
    source: usize,
) -> Result<Definition, ReadError> {
    let place = |name: &str| Path::of(&["components", "schemas"]).key(name);
    let resolve = |reference: &str| {
        let name = reference.strip_prefix(REFERENCE_PREFIX)?;
        Some((components(name)?, place(name)))
    };
    let reader = Reader { source, resolve: Some(&resolve), ..Reader::new(true) };
    let json = components(&resource.schema).unwrap_or(&Json::Null);
    let mut schema = reader.read(json, &place(&resource.schema))?;
    // The decoder knows a resource's own metadata.
    schema.properties.remove("metadata");
    Ok(Definition {
        group: resource.group.clone(),
        kind: resource.kind.clone(),
        plural: resource.plural.clone(),
        namespaced: resource.namespaced,
        versions: vec![Version {
            name: resource.version.clone(),
            served: true,
            storage: true,
            status: resource.status,
            schema: Some(schema),
            ..Version::default()
        }],
        source,
        ..Definition::default()
    })
}

/// A kind that the server reads into Go structs.
pub(super) fn native(
    resource: &Resource,
    components: Components<'_, '_>,
    source: usize,
) -> Result<Definition, ReadError> {
    let mut definition = custom(resource, components, source)?;
    let root = serde_json::json!({"$ref": format!("{REFERENCE_PREFIX}{}", resource.schema)});
    for schema in definition.versions.iter_mut().filter_map(|version| version.schema.as_mut()) {
        adapt(schema, &root, "", components);
    }
    // A review is answered and never stored, so it needs no name.
    let name_format = if resource.kind.ends_with("Review") { "" } else { "pathSegmentName" };
    Ok(Definition { decoding: Decoding::Native, name_format: name_format.into(), ..definition })
}

/// `written` is the JSON that `schema` was read from, and `declared` its Go type if that is known.
fn adapt(schema: &mut Schema, written: &Json, declared: &str, components: Components<'_, '_>) {
    let name = reference(written).unwrap_or_default();
    let written = components(name).unwrap_or(written);
    let is_zero = |value: &mut Json| {
        *value == ""
            || *value == 0
            || *value == false
            || value.as_object().is_some_and(|it| it.is_empty())
    };
    let always = schema.default.take_if(is_zero).is_some();
    schema.advisory =
        Advisory { required: schema.required.clone(), allowed: true, list_keys: true };

    for (field, property) in &mut schema.properties {
        let (declared, omit_empty) = go_field(name, field);
        adapt(property, &written["properties"][field], declared, components);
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
        adapt(element, &written[keyword], element_type, components);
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
