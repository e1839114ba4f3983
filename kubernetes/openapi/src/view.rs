//! What rules see of a value where that is not its JSON (`UnstructuredToVal`).

use kcel_libs::{go, strfmt};
use kcel_status::{SegmentRef, go_type};
use kcel_value::{Arena, Kind, Value};

use crate::edit::map_children;
use crate::node::{Conversion, Expected, Node};

/// Formatted strings become times and bytes, and a `number` is a double. Wrongly typed data,
/// which ratcheting lets through, fails the rule that reads it. Only what changes is copied.
pub fn view<'a>(node: &Node, value: Value<'a>, arena: &'a Arena) -> Value<'a> {
    let invalid = |message: &str| Value::invalid(arena.str(message));
    let mistyped =
        |wanted| invalid(&format!("invalid data, expected {wanted}, got {}", go_type(value)));
    match (node.expected, value.kind()) {
        (_, Kind::Null) if !node.nullable => {
            invalid("invalid data, got null for schema with nullable=false")
        }
        (_, Kind::Null)
        | (Expected::Anything | Expected::Nothing, _)
        | (Expected::Boolean, Kind::Bool)
        | (Expected::Integer, Kind::Int)
        | (Expected::Number | Expected::NumberOrString, Kind::Double)
        | (Expected::IntOrString | Expected::NumberOrString, Kind::Int | Kind::String) => value,
        (Expected::Number, Kind::Int) => Value::double(value.as_int().unwrap_or_default() as f64),
        (Expected::String, Kind::String) => {
            converted(node.conversion, value.as_str().unwrap_or_default(), arena)
                .unwrap_or_else(|message| invalid(&message))
        }
        (Expected::Array, Kind::List) | (Expected::Object, Kind::Map | Kind::Object) => {
            map_children(value, arena, &mut |step, child| {
                let child_node = match step {
                    SegmentRef::Index(_) => node.items.as_deref(),
                    SegmentRef::Field(name) | SegmentRef::Key(name) => node.child(name),
                };
                child_node.map_or(child, |child_node| view(child_node, child, arena))
            })
        }
        (Expected::Boolean, _) => mistyped("bool"),
        (Expected::Integer, _) => mistyped("int"),
        (Expected::Number, _) => mistyped("float"),
        (Expected::String, _) => mistyped("string"),
        (Expected::IntOrString | Expected::NumberOrString, _) => {
            invalid("invalid data, expected XIntOrString value to be either a string or integer")
        }
        (Expected::Array, _) => {
            invalid("invalid data, expected an array for the provided schema with type=array")
        }
        (Expected::Object, _) => {
            invalid("invalid data, expected a map for the provided schema with type=object")
        }
    }
}

fn converted<'a>(
    conversion: Conversion,
    text: &'a str,
    arena: &'a Arena,
) -> Result<Value<'a>, String> {
    let (what, result) = match conversion {
        Conversion::None => return Ok(Value::string(text)),
        Conversion::Duration => ("duration", strfmt::parse_duration(text).map(Value::duration)),
        Conversion::DateTime => {
            ("date-time formatted string", strfmt::parse_date_time(text).map(Value::timestamp))
        }
        Conversion::Date => (
            "date formatted string",
            go::parse_date(text)
                .map(Value::timestamp)
                .ok_or_else(|| go::time_error(text, go::TimeLayout::Date)),
        ),
        Conversion::Bytes(alphabet) => (
            "byte formatted string",
            strfmt::decode_base64(text, alphabet).map(|bytes| Value::bytes(arena.slice(&bytes))),
        ),
    };
    result.map_err(|error| format!("Invalid {what} {text}: {error}"))
}
