//! The checks of one node's keywords that do not need a structural schema.

use std::cell::LazyCell;
use std::collections::HashSet;

use kcel_openapi::go::declared::Struct;
use kcel_openapi::{Additional, Reader, Rule, Schema, resolve_field_path};
use kcel_status::{Behaviour, Cause, Path, Reason};
use kcel_value::Release;
use serde_json::Value as Json;

use crate::cursor::{Cursor, Edge};
use crate::dump::{SCHEMA, dump};
use crate::json_node::JsonNode;
use crate::problems::Problems;
use crate::structural::{has_content, obstacle, wrong_type};
use crate::update::Waivers;
use crate::{Finding, Mark, Options, Problem};

const LIST_TYPE: &str = "x-kubernetes-list-type";
const MAP_TYPE: &str = "x-kubernetes-map-type";
const MAP_KEYS: &str = "x-kubernetes-list-map-keys";

pub(crate) fn check(node: &Cursor<'_>, options: Options, waivers: &Waivers, out: &mut Problems) {
    let schema = node.schema();
    if !waivers.type_names {
        type_name(node, out);
    }
    if schema.type_name == "null" {
        out.add(Cause::forbidden(
            node.keyword("type"),
            "type cannot be set to null, use nullable as an alternative",
        ));
    }
    unsupported(node, options, waivers, out);
    in_metadata(node, out);
    if !schema.properties.is_empty()
        && !matches!(schema.additional_properties, None | Some(Additional::Allowed(true)))
    {
        let detail = "additionalProperties and properties are mutual exclusive";
        out.add(Cause::forbidden(node.keyword("additionalProperties"), detail))
            .help("remove it: the server prunes unknown fields by itself");
    }
    if schema.preserve_unknown_fields == Some(false) {
        let path = node.keyword("x-kubernetes-preserve-unknown-fields");
        out.add(Cause::invalid(path, false, "must be true or undefined"));
    }
    list_and_map_types(node, out);
    if !waivers.atomic_set_items {
        set_items(node, out);
    }
    if schema.list_type.as_deref() == Some("map") {
        map_list(node, options.release, out);
    }
    if !waivers.list_keys {
        list_keys(node, out);
    }
    let is_structural = LazyCell::new(|| {
        let mut is_clear = true;
        node.walk(&mut |inner| is_clear &= obstacle(inner.schema()).is_none());
        is_clear
    });
    for rule in &schema.rules {
        rule_fields(rule, options, out);
        // The server cannot follow a path through a schema that it cannot convert.
        if let Err(error) = resolve_field_path(schema, &rule.field_path)
            && *is_structural
        {
            out.add(invalid_field(
                rule,
                "fieldPath",
                &rule.field_path,
                "must be a valid path",
                options,
            ))
            .help(format!(
                "{error}; a path is made of `.name` and `['key']` steps from the rule's own node, \
                 and cannot enter a list"
            ));
        }
    }
}

/// The checks that only the root gets. `root` is the same schema as it was decoded.
pub(crate) fn check_root(
    root: &JsonNode<'_>,
    schema: &Schema,
    has_status: bool,
    out: &mut Problems,
) {
    const WITH_STATUS: [&str; 22] = [
        "description",
        "type",
        "format",
        "title",
        "maximum",
        "exclusiveMaximum",
        "minimum",
        "exclusiveMinimum",
        "maxLength",
        "minLength",
        "pattern",
        "maxItems",
        "minItems",
        "uniqueItems",
        "multipleOf",
        "required",
        "items",
        "properties",
        "externalDocs",
        "example",
        "x-kubernetes-preserve-unknown-fields",
        "x-kubernetes-validations",
    ];
    const WHERE: &str = "at the root of the schema if the status subresource is enabled";
    let keywords = Struct::of_schemas().fields();
    let stock = keywords.iter().filter(|keyword| has_status && !keyword.is_addition);
    let offender = stock.map(|keyword| keyword.name).find(|&keyword| match keyword {
        _ if root.json[keyword].is_null() => false,
        "type" => schema.type_name != "object",
        // Extensions resolve these two away.
        "$ref" | "definitions" => schema.other.contains_key(keyword),
        _ => !WITH_STATUS.contains(&keyword),
    });
    match offender {
        None => {}
        Some("type") => {
            _ = out.add(
                root.get("type").invalid(format!("only \"object\" is allowed as the type {WHERE}")),
            )
        }
        Some(keyword) => {
            let go_name = |name: &'static str| {
                keywords.iter().find(|it| it.name == name).map_or(name, |it| &it.printed_name)
            };
            let detail =
                format!("only [{}] fields are allowed {WHERE}", WITH_STATUS.map(go_name).join(" "));
            let cause = Cause::invalid(root.path.clone(), dump(SCHEMA, root.json), detail);
            let path = root.path.field(keyword);
            let finding = Finding::new(
                "",
                Mark::Key(path.clone()),
                format!("`{keyword}` is not allowed {WHERE}"),
            )
            .with_help("move it to `spec`, or say the same with a rule");
            out.add(Problem::worded(Cause { path, ..cause }, finding));
        }
    }
    if schema.nullable {
        out.add(Cause::forbidden(
            root.path.field("nullable"),
            "nullable cannot be true at the root",
        ));
    }
}

pub(crate) fn type_name(node: &Cursor<'_>, out: &mut Problems) {
    const TYPES: [&str; 6] = ["array", "boolean", "integer", "number", "object", "string"];
    let name = node.schema().type_name.as_str();
    if !name.is_empty() && !TYPES.contains(&name) {
        out.add(Cause::not_supported(node.keyword("type"), name, &TYPES))
            .finding
            .take_if(|_| name == "null");
    }
}

fn unsupported(node: &Cursor<'_>, options: Options, waivers: &Waivers, out: &mut Problems) {
    let schema = node.schema();
    if schema.unique_items {
        let detail =
            "uniqueItems cannot be set to true since the runtime complexity becomes quadratic";
        out.add(Cause::forbidden(node.keyword("uniqueItems"), detail))
            .help(format!("write `{LIST_TYPE}: set` instead"));
    }
    for (keyword, value) in &schema.other {
        let detail = match keyword.as_str() {
            "additionalItems" | "dependencies" | "$ref" => format!("{keyword} is not supported"),
            _ if !has_content(schema, keyword) => continue,
            "id" | "patternProperties" | "definitions" => format!("{keyword} is not supported"),
            "items" => "items must be a schema object and not an array".into(),
            _ => continue,
        };
        let path = node.keyword(keyword);
        out.add(Cause::forbidden(path.clone(), detail));
        // The server goes on to check the schemas that these three hold.
        let held: Vec<(Path, &Json)> = match (keyword.as_str(), value) {
            ("items", Json::Array(items)) => {
                items.iter().enumerate().map(|(at, json)| (path.index(at), json)).collect()
            }
            ("definitions" | "dependencies", Json::Object(entries)) => {
                entries.iter().map(|(name, json)| (path.key(name), json)).collect()
            }
            _ => continue,
        };
        for (path, json) in held {
            check_held(json, &path, options, waivers, out);
        }
    }
}

#[inline(never)]
fn check_held(json: &Json, path: &Path, options: Options, waivers: &Waivers, out: &mut Problems) {
    let Ok(schema) = Reader::new(options.extensions).read(json, path).map(Box::new) else { return };
    Cursor::new(&schema, path).walk(&mut |node| {
        if !out.is_full() {
            check(node, options, waivers, out);
        }
    });
}

fn in_metadata(node: &Cursor<'_>, out: &mut Problems) {
    let schema = node.schema();
    if schema.default.is_none() && !schema.embedded_resource {
        return;
    }
    let Some(resource) = node.resources_above_meta().next() else { return };
    let reason = match node.steps[resource].0 {
        _ if node.steps[resource..].iter().any(|(step, _)| *step == Edge::Values) => {
            Some("inside additionalProperties applying to object metadata".to_owned())
        }
        Edge::Property(name) if resource == 0 => Some(format!("in top-level {name}")),
        _ => None,
    };
    if let Some(reason) = reason.filter(|_| schema.default.is_some()) {
        out.add(Cause::forbidden(node.keyword("default"), format!("must not be set {reason}")));
    }
    if schema.embedded_resource {
        let path = node.keyword("x-kubernetes-embedded-resource");
        out.add(Cause::forbidden(path, "must not be used inside of resource meta"));
    }
}

fn list_and_map_types(node: &Cursor<'_>, out: &mut Problems) {
    let schema = node.schema();
    let keywords: [(_, _, _, &[&str]); 2] = [
        (MAP_TYPE, &schema.map_type, "object", &["atomic", "granular"]),
        (LIST_TYPE, &schema.list_type, "array", &["atomic", "set", "map"]),
    ];
    for (keyword, value, wanted, supported) in keywords {
        let Some(value) = value.as_deref() else { continue };
        if schema.type_name != wanted {
            out.add(wrong_type(node, &format!("must be {wanted} if {keyword} is specified")));
        }
        if !supported.contains(&value) {
            out.add(Cause::not_supported(node.keyword(keyword), value, supported));
        }
    }
    if !schema.list_map_keys.is_empty() {
        let (path, detail) =
            (node.keyword(LIST_TYPE), format!("must be map if {MAP_KEYS} is non-empty"));
        match schema.list_type.as_deref() {
            None => _ = out.add(Cause::required(path, detail)),
            Some("map") => {}
            Some(other) => _ = out.add(Cause::invalid(path, other, detail)),
        }
    }
}

pub(crate) fn set_items(node: &Cursor<'_>, out: &mut Problems) {
    let schema = node.schema();
    let is_set = schema.type_name == "array" && schema.list_type.as_deref() == Some("set");
    let Some(items) = schema.items.as_deref().filter(|_| is_set) else { return };
    let keyword = match items.type_name.as_str() {
        "array" if items.list_type.as_deref().is_some_and(|name| name != "atomic") => LIST_TYPE,
        "object" if items.map_type.as_deref() != Some("atomic") => MAP_TYPE,
        _ => return,
    };
    // The server shows the list type in both cases.
    let detail = format!("must be atomic as item of a list with {LIST_TYPE}=set");
    out.add(Cause::invalid(node.keyword("items").field(keyword), items.list_type.clone(), detail));
}

fn map_list(node: &Cursor<'_>, release: Release, out: &mut Problems) {
    let (schema, at) = (node.schema(), node.keyword("items"));
    let keys = &schema.list_map_keys;
    if keys.is_empty() {
        out.add(Cause::required(
            node.keyword(MAP_KEYS),
            format!("must not be empty if {LIST_TYPE} is map"),
        ));
    }
    let Some(items) = schema.items.as_deref() else {
        out.add(match schema.other.get("items") {
            None => Cause::required(at, format!("must have a schema if {LIST_TYPE} is map")),
            Some(list) => {
                let shown = dump("apiextensions.v1.JSONSchemaPropsOrArray", list);
                Cause::invalid(
                    at,
                    shown,
                    format!("must only have a single schema if {LIST_TYPE} is map"),
                )
            }
        });
        return;
    };
    let is_object = items.type_name == "object";
    if !is_object {
        let detail = format!("must be object if parent array's {LIST_TYPE} is map");
        out.add(Cause::invalid(at.field("type"), &*items.type_name, detail));
    }
    let all_keys = |detail| {
        Cause::invalid(node.keyword(MAP_KEYS), kcel_status::Shown::texts(keys, release), detail)
    };
    let (mut seen, mut has_unknown, mut has_repeats) = (HashSet::new(), false, false);
    for key in keys {
        if !seen.insert(key) {
            has_repeats = true;
            continue;
        }
        let Some(property) = items.properties.get(key) else {
            has_unknown = true;
            continue;
        };
        let place = |keyword| at.field("properties").key(key).field(keyword);
        if is_object && matches!(property.type_name.as_str(), "array" | "object") {
            // The server shows the type of the items, not the key's.
            let detail = format!("must be a scalar type if parent array's {LIST_TYPE} is map");
            out.add(Cause::invalid(place("type"), "object", detail));
        }
    }
    if is_object && has_unknown {
        out.add(all_keys("entries must all be names of item properties"));
    }
    if is_object && has_repeats {
        out.add(all_keys("must not contain duplicate entries"));
    }
}

/// What tells the items of a set or a map list apart must always be there.
pub(crate) fn list_keys(node: &Cursor<'_>, out: &mut Problems) {
    let schema = node.schema();
    let (Some(list_type @ ("set" | "map")), Some(items)) =
        (schema.list_type.as_deref(), &schema.items)
    else {
        return;
    };
    let at = node.keyword("items");
    let (required, mut seen) = (items.required.iter().collect::<HashSet<_>>(), HashSet::new());
    for key in schema.list_map_keys.iter().filter(|key| list_type == "map" && seen.insert(*key)) {
        let Some(property) = items.properties.get(key) else { continue };
        let place = |keyword| at.field("properties").key(key).field(keyword);
        if !required.contains(key) && property.default.is_none() {
            let detail = format!(
                "this property is in {MAP_KEYS}, so it must have a default or be a required property"
            );
            out.add(Cause::required(place("default"), detail));
        }
        if property.nullable {
            let detail = format!("this property is in {MAP_KEYS}, so it cannot be nullable");
            out.add(Cause::forbidden(place("nullable"), detail));
        }
    }
    if items.nullable {
        let detail = format!("cannot be nullable when {LIST_TYPE} is {list_type}");
        out.add(Cause::forbidden(at.field("nullable"), detail));
    }
}

fn invalid_field(rule: &Rule, field: &str, value: &str, detail: &str, options: Options) -> Cause {
    let path = rule.location.field(field);
    match Behaviour::of(options.release).plain_wording {
        true => Cause::invalid(path, value, detail),
        false => Cause::invalid(path, value, format!("{field} {detail}")),
    }
}

fn rule_fields(rule: &Rule, options: Options, out: &mut Problems) {
    const REASONS: [&str; 4] =
        ["FieldValueDuplicate", "FieldValueForbidden", "FieldValueInvalid", "FieldValueRequired"];
    let at = |field: &str| rule.location.field(field);
    let invalid = |field, value, detail| invalid_field(rule, field, value, detail, options);
    let is_blank = |text: &str| !text.is_empty() && text.trim().is_empty();
    let has_breaks = |text: &str| text.contains(['\n', '\r']);

    // With the additions, the messages or the items may be the test.
    let has_other_test = !(rule.message_expression.is_empty() && rule.for_each.is_empty());
    if is_blank(&rule.rule) || rule.rule.is_empty() && !(options.extensions && has_other_test) {
        out.add(Cause::required(at("rule"), "rule is not specified"));
    } else if is_blank(&rule.message) {
        out.add(invalid("message", &rule.message, "must be non-empty if specified"));
    } else if has_breaks(rule.message.trim()) {
        out.add(invalid("message", &rule.message, "must not contain line breaks"))
            .help("YAML's `>-` folds the lines of a long message into one");
    } else if has_breaks(rule.rule.trim()) && rule.message.is_empty() {
        out.add(Cause::required(
            at("message"),
            "message must be specified if rule contains line breaks",
        ));
    }
    if is_blank(&rule.message_expression) {
        out.add(Cause::required(
            at("messageExpression"),
            "messageExpression must be non-empty if specified",
        ));
    }
    if let Some(reason) =
        rule.reason.as_deref().filter(|name| Reason::of_rule(name, options.extensions).is_none())
    {
        out.add(Cause::not_supported(at("reason"), reason, &REASONS));
    }
    let path = rule.field_path.as_str();
    if is_blank(path) {
        out.add(invalid("fieldPath", path, "must be non-empty if specified"));
    }
    if has_breaks(path) {
        out.add(invalid("fieldPath", path, "must not contain line breaks"));
    }
}
