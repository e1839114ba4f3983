//! A schema as a stock cluster takes it: `$ref`s written out, and our formats as patterns. Its rules are
//! added later.

use kcel_libs::strfmt;
use kcel_lower::{NamePattern, name_pattern};
use kcel_openapi::{Additional, Schema};
use kcel_status::Path;
use kcel_value::Release;
use serde_json::{Map, Value as Json, json};

use crate::keywords::format_name;
use crate::notes::{Notes, Spot};

/// What a member of `allOf` has handed to its node, and a server does not let it keep.
const STRUCTURAL: [&str; 6] =
    ["type", "title", "description", "default", "nullable", "x-kubernetes-int-or-string"];

pub(crate) struct Writer<'w, 'v> {
    pub release: Release,
    pub document: usize,
    pub notes: &'w mut Notes<'v>,
}

impl Writer<'_, '_> {
    /// `at` is its place in the author's CRD.
    pub fn write(&mut self, schema: &Schema, at: &Path) -> Json {
        let mut node = plain_keywords(schema);
        let mut members = |keyword: &str, all: &[Schema]| {
            Vec::from_iter(
                all.iter()
                    .enumerate()
                    .map(|(index, it)| self.write(it, &at.field(keyword).index(index))),
            )
        };
        let mut all_of = members("allOf", &schema.all_of);
        let [any_of, one_of] = [members("anyOf", &schema.any_of), members("oneOf", &schema.one_of)];
        let properties = schema.properties.iter();
        let properties = properties
            .map(|(name, it)| (name.clone(), self.write(it, &at.field("properties").key(name))));
        put(&mut node, "properties", Map::from_iter(properties));
        for (keyword, inner) in [
            ("items", &schema.items),
            ("not", &schema.not),
            ("additionalProperties", &schema.values().cloned()),
        ] {
            node.extend(
                inner.iter().map(|it| (keyword.to_owned(), self.write(it, &at.field(keyword)))),
            );
        }
        let mut node = Json::from(node);
        all_of.iter_mut().for_each(|member| settle(member, &mut node));
        all_of.extend(self.format(schema, &mut node, at));
        all_of.retain(|member| *member != json!({}));
        for (keyword, members) in [("allOf", all_of), ("anyOf", any_of), ("oneOf", one_of)] {
            node.as_object_mut().into_iter().for_each(|node| put(node, keyword, members.clone()));
        }
        let spot = |keyword| Spot::new(self.document, at.field(keyword));
        if schema.advisory.list_keys {
            self.notes.refuse_with(
                &spot("x-kcel-advisory"),
                "a server refuses every repeat in a set or a map list",
                "",
            );
        }
        if schema.fractions {
            self.notes.refuse_with(
                &spot("oneOf"),
                "a stock int-or-string takes no fraction",
                "write `integer` for `number`",
            );
        }
        node
    }

    /// Puts patterns in the place of a format that the release ignores. Gives those that need an `allOf`.
    fn format(&mut self, schema: &Schema, node: &mut Json, at: &Path) -> Vec<Json> {
        let written = schema.format.as_str();
        let name = format_name(written)
            .filter(|_| strfmt::find(written, self.release.previous()).is_none());
        let Some((name, node)) = name.zip(node.as_object_mut()) else { return Vec::new() };
        node.remove("format");
        let Some(NamePattern { patterns, max_length }) = name_pattern(name) else {
            let help = if name.starts_with("strict") {
                format!("write the rule `!format.{name}().validate(self).hasValue()`")
            } else {
                String::new()
            };
            let reason = format!("no pattern states the format `{written}`");
            self.notes.refuse_with(&Spot::new(self.document, at.field("format")), reason, &help);
            return Vec::new();
        };
        put(
            node,
            "maxLength",
            max_length.map(|most| most as i64).into_iter().chain(schema.max_length).min(),
        );
        let mut patterns = patterns.into_iter();
        if schema.pattern.is_empty() {
            put(node, "pattern", patterns.next());
        }
        patterns.map(|pattern| json!({"pattern": pattern})).collect()
    }
}

/// Leaves out what stands for an absent keyword.
fn put(node: &mut Map<String, Json>, keyword: &str, value: impl Into<Json>) {
    let value = value.into();
    if ![Json::Null, json!(false), json!(""), json!([]), json!({})].contains(&value) {
        node.insert(keyword.to_owned(), value);
    }
}

fn plain_keywords(schema: &Schema) -> Map<String, Json> {
    let number = |number: Option<f64>| match number {
        Some(whole) if whole.fract() == 0.0 && whole.abs() < 1e18 => json!(whole as i64),
        other => json!(other),
    };
    let required = schema.required.iter().filter(|name| !schema.advisory.required.contains(name));
    let keywords = [
        ("type", json!(schema.type_name)),
        ("title", json!(schema.title)),
        ("description", json!(schema.description)),
        ("format", json!(schema.format)),
        ("nullable", json!(schema.nullable)),
        ("enum", json!(Some(&schema.allowed).filter(|_| !schema.advisory.allowed))),
        ("minimum", number(schema.minimum)),
        ("maximum", number(schema.maximum)),
        ("exclusiveMinimum", json!(schema.exclusive_minimum)),
        ("exclusiveMaximum", json!(schema.exclusive_maximum)),
        ("multipleOf", number(schema.multiple_of)),
        ("minLength", json!(schema.min_length)),
        ("maxLength", json!(schema.max_length)),
        ("pattern", json!(schema.pattern)),
        ("minItems", json!(schema.min_items)),
        ("maxItems", json!(schema.max_items)),
        ("uniqueItems", json!(schema.unique_items)),
        ("required", json!(Vec::from_iter(required))),
        ("minProperties", json!(schema.min_properties)),
        ("maxProperties", json!(schema.max_properties)),
        ("x-kubernetes-preserve-unknown-fields", json!(schema.preserve_unknown_fields)),
        ("x-kubernetes-embedded-resource", json!(schema.embedded_resource)),
        ("x-kubernetes-int-or-string", json!(schema.int_or_string)),
        ("x-kubernetes-list-type", json!(schema.list_type)),
        ("x-kubernetes-list-map-keys", json!(schema.list_map_keys)),
        ("x-kubernetes-map-type", json!(schema.map_type)),
    ];
    let mut node = schema.other.clone();
    keywords.into_iter().for_each(|(keyword, value)| put(&mut node, keyword, value));
    node.extend(schema.default.iter().map(|default| ("default".to_owned(), default.clone())));
    if let Some(Additional::Allowed(allowed)) = schema.additional_properties {
        node.insert("additionalProperties".into(), allowed.into());
    }
    node
}

/// Leaves a member of `allOf` only its checks. Those of a map's values move to the node's own.
fn settle(member: &mut Json, node: &mut Json) {
    let Some(keywords) = member.as_object_mut() else { return };
    // A type that is not the node's stays, for lint to refuse.
    keywords.retain(|keyword, value| {
        !STRUCTURAL.contains(&&**keyword) || keyword == "type" && *value != node["type"]
    });
    if let Some(own) = node.get_mut("additionalProperties").filter(|it| it.is_object())
        && let Some(mut values) = keywords.remove("additionalProperties")
    {
        settle(&mut values, own);
        if values != json!({}) {
            append(own, "allOf", values);
        }
    }
    for (keyword, inner) in keywords {
        match (keyword.as_str(), inner) {
            ("allOf", Json::Array(members)) => members.iter_mut().for_each(|it| settle(it, node)),
            ("items", inner) if let Some(own) = node.get_mut("items") => settle(inner, own),
            ("properties", Json::Object(properties)) => {
                for (name, inner) in properties.iter_mut() {
                    node.get_mut("properties")
                        .and_then(|it| it.get_mut(name))
                        .into_iter()
                        .for_each(|own| settle(inner, own));
                }
                properties.retain(|_, inner| *inner != json!({}));
            }
            _ => {}
        }
    }
    member.as_object_mut().into_iter().for_each(|it| it.retain(|_, value| *value != json!({})));
}

/// Adds to the list of a keyword, and gives the position.
pub(crate) fn append(node: &mut Json, keyword: &str, entry: Json) -> usize {
    let mut all = node[keyword].as_array_mut().map(std::mem::take).unwrap_or_default();
    let position = all.len();
    all.push(entry);
    node[keyword] = all.into();
    position
}

/// Takes a keyword out of a node and all below it.
pub(crate) fn remove(node: &mut Json, keyword: &str) {
    let Some(keywords) = node.as_object_mut() else { return };
    keywords.remove(keyword);
    for (name, inner) in keywords {
        match (name.as_str(), inner) {
            ("properties", Json::Object(all)) => {
                all.values_mut().for_each(|it| remove(it, keyword))
            }
            ("items" | "additionalProperties", inner) => remove(inner, keyword),
            _ => {}
        }
    }
}
