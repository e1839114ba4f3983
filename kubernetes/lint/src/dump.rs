//! The Go structs that the server prints into its messages.

use kcel_libs::go::Quoted;
use kcel_openapi::Rule;
use kcel_openapi::go::declared::Type;
use kcel_openapi::go::{Empty, marshal};
use kcel_status::{Behaviour, Shown};
use kcel_value::Release;
use serde_json::{Value as Json, json};

pub(crate) const SCHEMA: &str = "apiextensions.v1.JSONSchemaProps";

/// A decoded value as the JSON of its internal type.
pub(crate) fn dump(type_name: &'static str, value: &Json) -> Shown {
    Shown::Verbatim(marshal(&Type::expected(type_name), value, Empty::Kept))
}

/// `Semantic.DeepEqual`.
pub(crate) fn are_equal(ty: &Type, one: &Json, other: &Json) -> bool {
    let marshalled = |own, other| marshal(ty, &without_shared(own, other), Empty::Nil);
    one == other || marshalled(one, other) == marshalled(other, one)
}

/// Less the members that `other` has too. Two versions' schemas are large, and mostly the same.
fn without_shared(own: &Json, other: &Json) -> Json {
    let (Some(own), Some(other)) = (own.as_object(), other.as_object()) else { return own.clone() };
    let differing = own.iter().filter_map(|(key, value)| match other.get(key) {
        Some(theirs) if theirs == value => None,
        theirs => Some((key.clone(), without_shared(value, theirs.unwrap_or(&Json::Null)))),
    });
    Json::Object(differing.collect())
}

pub(crate) fn dump_rule(rule: &Rule, release: Release) -> Shown {
    if Behaviour::of(release).plain_wording {
        let fields = json!({
            "rule": rule.rule,
            "message": rule.message,
            "messageExpression": rule.message_expression,
            "reason": rule.reason,
            "fieldPath": rule.field_path,
            "optionalOldSelf": rule.optional_old_self,
        });
        return dump("apiextensions.v1.ValidationRule", &fields);
    }
    // The server prints an address, which no one can know.
    let pointer = |is_set| if is_set { "0x0" } else { "nil" };
    Shown::Verbatim(format!(
        "apiextensions.ValidationRule{{Rule:{}, Message:{}, MessageExpression:{}, \
         Reason:(*apiextensions.FieldValueErrorReason)({}), FieldPath:{}, OptionalOldSelf:(*bool)({})}}",
        Quoted(&rule.rule),
        Quoted(&rule.message),
        Quoted(&rule.message_expression),
        pointer(rule.reason.is_some()),
        Quoted(&rule.field_path),
        pointer(rule.optional_old_self.is_some()),
    ))
}
