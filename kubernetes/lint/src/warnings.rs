//! The Warning headers of a CRD that is accepted.

use kcel_libs::go::Quoted;
use kcel_openapi::Schema;
use kcel_openapi::formats::Format;
use kcel_status::Behaviour;

use crate::cursor::Cursor;
use crate::{Finding, Mark, Options};

/// Whether the node has no format, or one that goes with its type.
pub(crate) fn is_recognized(schema: &Schema, options: Options) -> bool {
    match (schema.type_name.as_str(), schema.format.as_str()) {
        (_, "") | ("integer", "int32" | "int64") | ("number", "float" | "double") => true,
        ("string" | "", name) => Format::named(name, options.release, options.extensions).is_some(),
        _ => false,
    }
}

pub(crate) fn is_warned_of(schema: &Schema, options: Options) -> bool {
    let is_examined =
        Behaviour::of(options.release).numeric_formats || schema.type_name == "string";
    options.release.minor() >= 34 && is_examined && !is_recognized(schema, options)
}

pub(crate) fn check(node: &Cursor<'_>, options: Options, out: &mut Vec<Finding>) {
    let schema = node.schema();
    if is_warned_of(schema, options) {
        let text = format!("unrecognized format {}", Quoted(&schema.format));
        out.push(Finding::new("unknown-format", Mark::Value(node.keyword("format")), text));
    }
    if let (Some("set"), Some(items)) = (schema.list_type.as_deref(), &schema.items)
        && matches!(&*items.type_name, "object" | "array")
        && options.release.minor() >= 37
    {
        let text = format!(
            "x-kubernetes-list-type: set for items of type \"{}\" is not supported by \
             server-side apply or CEL validation rules",
            items.type_name
        );
        out.push(Finding::new(
            "set-of-collections",
            Mark::Value(node.keyword("x-kubernetes-list-type")),
            text,
        ));
    }
}
