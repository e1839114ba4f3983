//! What the server says of an object that it cannot read after a patch.

use kcel_openapi::Schema;
use kcel_patch::pointer;
use kcel_rules::{Undecodable, Validator};
use kcel_status::{Path, Segment};
use serde_json::Value as Json;

/// What the server's decoder says of the `apiVersion` and `kind` that a JSON Patch has left.
pub(super) fn check_type(patched: &mut Json, before: &Json, is_native: bool) -> Result<(), String> {
    let Some(fields) = patched.as_object_mut() else {
        return Err("couldn't get version/kind; json parse error: json: cannot unmarshal array into \
            Go value of type struct { APIVersion string \"json:\\\"apiVersion,omitempty\\\"\"; Kind \
            string \"json:\\\"kind,omitempty\\\"\" }"
            .to_owned());
    };
    if is_native {
        for name in ["apiVersion", "kind"] {
            let own = &before[name];
            let found = fields.entry(name).or_insert_with(|| own.clone());
            if found != own {
                return Err(format!(
                    "failed to convert object: its {name} is {found}, and not {own}"
                ));
            }
        }
    } else if before["kind"].is_string() && patched["kind"].as_str().is_none_or(str::is_empty) {
        return Err("Object 'Kind' is missing in the patched object".to_owned());
    }
    Ok(())
}

pub(super) fn check_version(kind: &Validator, found: &str) -> Result<(), String> {
    let own = kind.definition().api_version(kind.version());
    let why = match found {
        _ if found == own => return Ok(()),
        "" => format!(
            "/, Kind={} is unstructured and is not suitable for converting to {own:?}",
            kind.definition().kind
        ),
        _ => format!("request to convert CR from an invalid group/version: {found}"),
    };
    Err(format!("failed to convert object: {why}"))
}

/// A merged object reaches its Go struct through `FromUnstructured`, which has words of its own.
pub(super) fn unconvertible(
    kind: Option<&Validator>,
    object: &Json,
    failure: Undecodable,
) -> String {
    let Some(kind) = kind else { return failure.problem };
    let schema = schema_at(kind.version().schema.as_ref(), &failure.path);
    let value = object.pointer(&pointer(&failure.path)).unwrap_or(&Json::Null);
    let problem = match schema {
        Some(schema) if schema.go.format == "byte" => {
            format!("error decoding from json: {}", failure.problem)
        }
        Some(schema) if schema.int_or_string && value.is_boolean() => {
            "json: cannot unmarshal bool into Go value of type int32".to_owned()
        }
        Some(schema) if schema.type_name == "integer" && value.is_f64() => {
            format!("cannot convert float64 to {}", schema.go.name)
        }
        _ => failure.problem,
    };
    let (definition, version) = (kind.definition(), &kind.version().name);
    let (group, name) = (&definition.group, &definition.kind);
    format!("unable to convert unstructured object to {group}/{version}, Kind={name}: {problem}")
}

fn schema_at<'s>(root: Option<&'s Schema>, path: &Path) -> Option<&'s Schema> {
    path.segments().iter().try_fold(root?, |schema, segment| match segment {
        Segment::Index(_) => schema.items.as_deref(),
        Segment::Field(name) | Segment::Key(name) => {
            schema.property(name).or(schema.additional_schema())
        }
    })
}
