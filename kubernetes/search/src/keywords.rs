//! A quick test of a value against one node's own keywords, to choose what is worth judging. The
//! validator has the last word.

use kcel_formats::re2::Pattern;
use kcel_openapi::Schema;
use kcel_openapi::formats::Format;
use kcel_value::{Meter, Release};
use serde_json::Value as Json;

/// Children, rules and junctors other than `allOf` do not count.
pub fn admit(schema: &Schema, value: &Json, release: Release) -> bool {
    let within = |size: usize, least: Option<i64>, most: Option<i64>| {
        (least.unwrap_or(0)..=most.unwrap_or(i64::MAX)).contains(&(size as i64))
    };
    let is_same = |one: &Json| one == value || one.is_number() && one.as_f64() == value.as_f64();
    let fits = match value {
        Json::Null => return schema.nullable,
        Json::Bool(_) => true,
        Json::Number(number) => number.as_f64().is_some_and(|number| in_range(schema, number)),
        Json::String(text) => {
            within(text.chars().count(), schema.min_length, schema.max_length)
                && Format::named(&schema.format, release, schema.added_formats)
                    .is_none_or(|format| format.accepts(text))
                && (schema.pattern.is_empty()
                    || Pattern::new(&schema.pattern)
                        .is_ok_and(|it| it.is_match(text, &Meter::unlimited()) == Ok(true)))
        }
        Json::Array(items) => within(items.len(), schema.min_items, schema.max_items),
        Json::Object(members) => {
            within(members.len(), schema.min_properties, schema.max_properties)
                && schema.required.iter().all(|name| {
                    members.contains_key(name)
                        || schema.property(name).is_some_and(|it| it.default.is_some())
                })
        }
    };
    fits && has_type(schema, value)
        && (schema.allowed.is_empty() || schema.allowed.iter().any(is_same))
        && schema.all_of.iter().all(|member| admit(member, value, release))
}

fn has_type(schema: &Schema, value: &Json) -> bool {
    match schema.type_name.as_str() {
        _ if schema.int_or_string => value.is_string() || value.is_i64(),
        "array" => value.is_array(),
        "boolean" => value.is_boolean(),
        "integer" => value.is_i64(),
        "number" => value.is_number(),
        "object" => value.is_object(),
        "string" => value.is_string(),
        _ => true,
    }
}

fn in_range(schema: &Schema, number: f64) -> bool {
    schema
        .minimum
        .is_none_or(|least| number > least || number == least && !schema.exclusive_minimum)
        && schema
            .maximum
            .is_none_or(|most| number < most || number == most && !schema.exclusive_maximum)
        && schema.multiple_of.is_none_or(|unit| (number / unit).fract() == 0.0)
}
