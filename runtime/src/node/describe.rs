//! Values in error messages, as Go prints them.

use kcel_value::{Float, Kind, Value, View};

/// Go's `%v`, for what can be a key.
pub fn key_text(key: Value<'_>) -> String {
    match key.view() {
        View::String(text) | View::Type(text) => text.to_owned(),
        View::Int(number) => number.to_string(),
        View::Uint(number) => number.to_string(),
        View::Double(number) => Float(number).to_string(),
        View::Bool(truth) => truth.to_string(),
        View::Null => "0".to_owned(),
        _ => key.type_name().to_owned(),
    }
}

/// The Go type behind a library's value, if cel-go's adapter cannot turn it back into one.
pub fn unadaptable_go_type(value: Value<'_>) -> Option<&'static str> {
    value.as_opaque()?.class.native_go_type
}

/// Go's `%T`.
pub fn go_type(value: Value<'_>) -> String {
    let name = match value.kind() {
        Kind::Null => "types.Null",
        Kind::Bool => "types.Bool",
        Kind::Int => "types.Int",
        Kind::Uint => "types.Uint",
        Kind::Double => "types.Double",
        Kind::Duration => "types.Duration",
        Kind::Timestamp => "types.Timestamp",
        Kind::String => "types.String",
        Kind::Bytes => "types.Bytes",
        Kind::Type => "*types.Type",
        Kind::List => "*types.baseList",
        Kind::Map | Kind::Object => "*types.baseMap",
        Kind::Message => "*types.protoObj",
        Kind::Optional => "*types.Optional",
        Kind::Absent | Kind::Invalid | Kind::Deferred => "*types.Err",
        Kind::Opaque if let Some(name) = value.as_opaque().and_then(|it| it.class.go_type) => name,
        Kind::Opaque => {
            return format!("cel.{}", value.type_name().rsplit('.').next().unwrap_or_default());
        }
    };
    name.to_owned()
}
