//! Schemas for kubeconform, in the form that it is usually given: stand-alone and strict.

use anyhow::{Context, Result};
use kcel_value::Release;
use serde_json::Value;

use crate::kinds;

pub fn of_crd(crd: &Value, version: &str) -> Result<Value> {
    let mut versions = crd["spec"]["versions"].as_array().into_iter().flatten();
    let version = versions.find(|one| one["name"] == version).context("no such version")?;
    Ok(strict(&version["schema"]["openAPIV3Schema"], &Value::Null))
}

/// From the schemas that kcel embeds, which have no descriptions for it to read.
pub fn of_built_in(name: &str) -> Result<Value> {
    let schemas = Value::Object(kinds::read_release("schemas.json", Release::DEFAULT)?);
    Ok(strict(schemas.get(name).context("no such schema")?, &schemas))
}

/// With references replaced by what they name, and no unknown fields allowed.
fn strict(schema: &Value, components: &Value) -> Value {
    let reference = schema.get("$ref").unwrap_or(&schema["allOf"][0]["$ref"]).as_str();
    if let Some((_, name)) = reference.and_then(|reference| reference.rsplit_once('/')) {
        return strict(&components[name], components);
    }
    let mut schema = schema.clone();
    for keyword in ["items", "additionalProperties"] {
        schema.get_mut(keyword).into_iter().for_each(|inner| *inner = strict(inner, components));
    }
    if let Some(properties) = schema.get_mut("properties").and_then(Value::as_object_mut) {
        properties.values_mut().for_each(|property| *property = strict(property, components));
        schema["additionalProperties"] = false.into();
    }
    schema
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    #[test]
    fn references_are_inlined_and_objects_closed() {
        let components = json!({"A": {"properties": {"b": {"type": "string"}}}});
        let list = json!({"items": {"allOf": [{"$ref": "#/components/schemas/A"}]}});
        let closed =
            json!({"properties": {"b": {"type": "string"}}, "additionalProperties": false});
        assert_eq!(super::strict(&list, &components), json!({"items": closed}));
    }
}
