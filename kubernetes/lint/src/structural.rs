//! Whether a schema is structural: every field has one type, given outside the junctors.

use kcel_libs::re2::Pattern;
use kcel_openapi::{Additional, Schema};
use kcel_status::{Cause, Path};

use crate::Options;
use crate::cursor::{Cursor, Edge};
use crate::problems::Problems;

/// Why the server cannot even take this node for part of a structural schema (`NewStructural`).
pub(crate) fn obstacle(schema: &Schema) -> Option<String> {
    const UNSUPPORTED: [&str; 7] = [
        "id",
        "$schema",
        "$ref",
        "patternProperties",
        "dependencies",
        "additionalItems",
        "definitions",
    ];
    let unsupported = UNSUPPORTED.into_iter().find(|keyword| {
        has_content(schema, keyword)
            || *keyword == "additionalItems" && schema.other.contains_key(*keyword)
    });
    if let Some(keyword) = unsupported {
        Some(format!("OpenAPIV3Schema '{}' is not supported", keyword.replace("$schema", "schema")))
    } else if schema.preserve_unknown_fields == Some(false) {
        Some(
            "internal error: 'x-kubernetes-preserve-unknown-fields' must be true or undefined"
                .into(),
        )
    } else {
        has_content(schema, "items")
            .then(|| "OpenAPIV3Schema 'items' must be a schema, but is an array".into())
    }
}

/// Whether a keyword that the model does not know is set, and not empty.
pub(crate) fn has_content(schema: &Schema, keyword: &str) -> bool {
    use serde_json::Value::{Array, Object, String};
    match schema.other.get(keyword) {
        Some(String(text)) => !text.is_empty(),
        Some(Array(items)) => !items.is_empty(),
        Some(Object(entries)) => !entries.is_empty(),
        other => other.is_some(),
    }
}

pub(crate) fn check(node: &Cursor<'_>, options: Options, out: &mut Problems) {
    let schema = node.schema();
    let junctor =
        node.steps.iter().position(|(step, _)| matches!(step, Edge::Member(..) | Edge::Not));
    match junctor.map(|depth| &node.steps[depth..]) {
        None => specified(node, options, out),
        Some(steps) => {
            // Extensions take declarations out of `allOf`.
            let is_hoisted = options.extensions
                && steps.iter().all(|(step, _)| {
                    !matches!(step, Edge::Member("anyOf" | "oneOf", _) | Edge::Not)
                });
            if !is_hoisted {
                if steps.iter().any(|(step, _)| *step == Edge::Values) {
                    return;
                }
                nested(node, steps, out);
            }
            if junctor == Some(0) {
                complete(node, options, out);
            }
        }
    }
    if let Some(Err(error)) =
        Some(&schema.pattern).filter(|text| !text.is_empty()).map(|text| Pattern::new(text))
    {
        let detail = format!("must be a valid regular expression, but isn't: {error}");
        out.add(Cause::invalid(node.keyword("pattern"), &*schema.pattern, detail))
            .help("patterns are RE2, which has no look-around and no back-references");
    }
}

/// The error for a `type` that is missing or is not the one that `detail` asks for.
pub(crate) fn wrong_type(node: &Cursor<'_>, detail: &str) -> Cause {
    match node.schema().type_name.as_str() {
        "" => Cause::required(node.keyword("type"), detail),
        found => Cause::invalid(node.keyword("type"), found, detail),
    }
}

fn specified(node: &Cursor<'_>, options: Options, out: &mut Problems) {
    let schema = node.schema();
    let (type_name, preserves) = (schema.type_name.as_str(), schema.preserves_unknown_fields());
    if type_name == "array" && schema.items.is_none() {
        out.add(Cause::required(node.keyword("items"), "must be specified"));
    }
    if node.is_root() && schema.additional_properties.is_some() {
        out.add(Cause::forbidden(
            node.keyword("additionalProperties"),
            "must not be used at the root",
        ));
    }
    let exclusive = [
        ("x-kubernetes-preserve-unknown-fields", preserves),
        ("x-kubernetes-embedded-resource", schema.embedded_resource),
    ];
    for (keyword, _) in exclusive.into_iter().filter(|(_, is_set)| *is_set && schema.int_or_string)
    {
        out.add(Cause::invalid(
            node.keyword(keyword),
            true,
            "must be false if x-kubernetes-int-or-string is true",
        ));
    }
    if schema.embedded_resource {
        embedded(node, out);
    } else if type_name.is_empty() && !schema.int_or_string && !preserves {
        let place = match node.last_step() {
            None => "at the root",
            Some(Edge::Items) => "for specified array items",
            Some(_) => "for specified object fields",
        };
        out.add(wrong_type(node, &format!("must not be empty {place}"))).help(
            "give it a `type`, or `x-kubernetes-preserve-unknown-fields: true` to take any value",
        );
    }
    if node.is_root() && !matches!(type_name, "" | "object") {
        out.add(wrong_type(node, "must be object at the root"));
    }
    if node.is_resource_at(node.depth()) {
        resource(node, options, out);
    }
}

fn embedded(node: &Cursor<'_>, out: &mut Problems) {
    let schema = node.schema();
    if schema.type_name != "object" {
        out.add(wrong_type(node, "must be object if x-kubernetes-embedded-resource is true"));
    }
    if schema.additional_properties.is_some() {
        let detail = "must not be used if x-kubernetes-embedded-resource is set";
        out.add(Cause::forbidden(node.keyword("additionalProperties"), detail));
    }
    if !schema.preserves_unknown_fields() && schema.properties.is_empty() {
        let detail = "must not be empty if x-kubernetes-embedded-resource is true without \
            x-kubernetes-preserve-unknown-fields";
        out.add(Cause::required(node.keyword("properties"), detail));
    }
}

fn resource(node: &Cursor<'_>, options: Options, out: &mut Problems) {
    let properties = &node.schema().properties;
    let place = |name: &str| node.keyword("properties").key(name);
    for (name, wanted) in [("apiVersion", "string"), ("kind", "string"), ("metadata", "object")] {
        if let Some(found) = properties.get(name).filter(|found| found.type_name != wanted) {
            out.add(Cause::invalid(
                place(name).field("type"),
                &*found.type_name,
                format!("must be {wanted}"),
            ));
        }
    }
    let Some(mut rest) =
        properties.get("metadata").filter(|_| node.is_root()).map(|it| Schema::clone(it))
    else {
        return;
    };
    rest.properties.retain(|name, _| !matches!(name.as_str(), "name" | "generateName"));
    // `example` and `externalDocs` are part of a structural schema from 1.36.
    let annotations_count = options.release.minor() >= 36;
    rest.other.retain(|keyword, _| {
        annotations_count && matches!(keyword.as_str(), "example" | "externalDocs")
    });
    if (Schema { type_name: String::new(), default: None, ..rest }) != Schema::default() {
        let detail = "must not specify anything other than name and generateName, but \
            metadata is implicitly specified";
        out.add(Cause::forbidden(place("metadata"), detail)).help(
            "keep only `type: object`, and properties `name` and `generateName`; even a \
                description is refused",
        );
    }
}

/// `steps` are those from the outermost junctor on.
fn nested(node: &Cursor<'_>, steps: &[(Edge<'_>, &Schema)], out: &mut Problems) {
    if let [(Edge::Member("anyOf", _), _)]
    | [(Edge::Member("allOf", 0), _), (Edge::Member("anyOf", _), _)] = steps
        && is_int_or_string_pattern(&node.ancestor(node.depth() - 1).any_of)
    {
        return;
    }
    let schema = node.schema();
    let has_additional =
        !matches!(schema.additional_properties, None | Some(Additional::Allowed(false)));
    let forbidden = [
        ("type", "empty", !schema.type_name.is_empty()),
        ("additionalProperties", "undefined", has_additional),
        ("default", "undefined", schema.default.is_some()),
        ("title", "empty", !schema.title.is_empty()),
        ("description", "empty", !schema.description.is_empty()),
        ("nullable", "false", schema.nullable),
        ("x-kubernetes-preserve-unknown-fields", "false", schema.preserves_unknown_fields()),
        ("x-kubernetes-embedded-resource", "false", schema.embedded_resource),
        ("x-kubernetes-int-or-string", "false", schema.int_or_string),
        ("x-kubernetes-list-map-keys", "empty", !schema.list_map_keys.is_empty()),
        ("x-kubernetes-list-type", "undefined", schema.list_type.is_some()),
        ("x-kubernetes-map-type", "undefined", schema.map_type.is_some()),
        ("x-kubernetes-validations", "empty", !schema.rules.is_empty()),
    ];
    for (keyword, state, _) in forbidden.into_iter().filter(|(.., is_set)| *is_set) {
        out.add(Cause::forbidden(
            node.keyword(keyword),
            format!("must be {state} to be structural"),
        ))
        .help(format!(
            "allOf, anyOf, oneOf and not may only check values: move \
                `{keyword}` out to the field itself"
        ));
    }
    if schema.properties.contains_key("metadata") {
        let path = node.keyword("properties").key("metadata");
        out.add(Cause::forbidden(path, "must not be specified in a nested context"));
    }
}

fn is_int_or_string_pattern(members: &[Schema]) -> bool {
    let bare = |name: &str| Schema { type_name: name.into(), ..Schema::default() };
    members == [bare("integer"), bare("string")]
}

/// A field that a junctor names must be declared outside it. The server checks this only for the
/// junctors of the root (`validateStructuralCompleteness`).
fn complete(node: &Cursor<'_>, options: Options, out: &mut Problems) {
    let mut declared = node.cut(0);
    for (depth, _, step) in node.links() {
        let parent = declared.schema();
        let child = match step {
            Edge::Member(..) | Edge::Not => continue,
            Edge::Property(name) => {
                parent.property(name).or(parent.additional_schema().filter(|_| options.extensions))
            }
            Edge::Items => parent.items.as_deref(),
            Edge::Values => parent.additional_schema(),
        };
        if child.is_none() && depth + 1 == node.depth() {
            let missing: Path = declared.then(step, parent).path();
            let cause =
                Cause::required(missing, format!("because it is defined in {}", node.path()));
            let problem = out.add(cause);
            problem
                .finding
                .iter_mut()
                .for_each(|finding| finding.marks = vec![super::Mark::Key(node.path())]);
        }
        let Some(child) = child else { return };
        declared.steps.push((step, child));
    }
}
