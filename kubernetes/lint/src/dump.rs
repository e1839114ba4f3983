//! The Go structs that the server prints into its messages.

use kcel_libs::go::Quoted;
use kcel_openapi::Rule;
use kcel_status::{Behaviour, Shown, marshal};
use kcel_value::Release;
use serde_json::{Value as Json, json};

use crate::structs::{Alternative, Go, RULE, SCHEMA, SCHEMAS, field_name};

/// A decoded value as the JSON of its internal type, which has no tags.
pub(crate) fn dump(go: Go, value: &Json) -> Shown {
    Shown::Verbatim(Dump::of(go, value, false))
}

/// `Semantic.DeepEqual`, for which an empty list or map is an absent one.
pub(crate) fn are_equal(go: Go, one: &Json, other: &Json) -> bool {
    one == other || Dump::of(go, one, true) == Dump::of(go, other, true)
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
        return dump(Go::Struct(&RULE), &fields);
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

/// A `[]string`, which is nil if empty.
pub(crate) fn dump_texts(texts: &[impl AsRef<str>], release: Release) -> Shown {
    let texts = texts.iter().map(AsRef::as_ref);
    match (Behaviour::of(release).plain_wording, texts.len()) {
        (true, 0) => Json::Null.into(),
        (true, _) => texts.collect::<Json>().into(),
        (false, 0) => Shown::Verbatim("[]string(nil)".into()),
        (false, _) => {
            let quoted: Vec<String> = texts.map(|text| Quoted(text).to_string()).collect();
            Shown::Verbatim(format!("[]string{{{}}}", quoted.join(", ")))
        }
    }
}

struct Dump {
    text: String,
    empty_is_nil: bool,
}

impl Dump {
    fn of(go: Go, value: &Json, empty_is_nil: bool) -> String {
        let mut dump = Self { text: String::new(), empty_is_nil };
        dump.value(go, value);
        dump.text
    }

    fn value(&mut self, go: Go, value: &Json) {
        match (go, value) {
            (Go::Named(_, inner), _) => self.value(*inner, value),
            (Go::Text, Json::Null) => self.text += "\"\"",
            (Go::Flag, Json::Null) => self.text += "false",
            (Go::Int32 | Go::Int64, Json::Null) => self.text += "0",
            (_, Json::Null) => self.text += "null",
            (Go::Pointer(inner), _) => self.value(*inner, value),
            (Go::List(_) | Go::Map(_), _) if self.empty_is_nil && is_empty(value) => {
                self.text += "null";
            }
            (Go::List(item), Json::Array(items)) => {
                self.text.push('[');
                for (position, one) in items.iter().enumerate() {
                    self.text += if position > 0 { "," } else { "" };
                    self.value(*item, one);
                }
                self.text.push(']');
            }
            (Go::Map(of), Json::Object(entries)) => {
                self.object(&mut entries.iter().map(|(key, entry)| (key.clone(), *of, entry)));
            }
            (Go::Struct(of), _) => {
                let present = |&&(name, go): &&(&str, Go)| {
                    !matches!(go, Go::Addition) || !value[name].is_null()
                };
                let fields = of.fields.iter().filter(present);
                self.object(&mut fields.map(|&(name, go)| (field_name(name), go, &value[name])));
            }
            (Go::SchemaOr(alternative), _) => self.schema_or(alternative, value),
            _ => self.text += &marshal(value),
        }
    }

    #[inline(never)]
    fn schema_or(&mut self, alternative: Alternative, value: &Json) {
        let (schema, other) = match value {
            Json::Object(_) => (value, &Json::Null),
            _ => (&Json::Null, value),
        };
        let schema = ("Schema".to_owned(), Go::Struct(&SCHEMA), schema);
        let allows = Json::Bool(*value != false);
        let fields = match alternative {
            Alternative::Flag => [("Allows".to_owned(), Go::Flag, &allows), schema],
            Alternative::Schemas => [schema, ("JSONSchemas".to_owned(), SCHEMAS, other)],
            Alternative::Texts => [schema, ("Property".to_owned(), Go::Raw, other)],
        };
        self.object(&mut fields.into_iter());
    }

    fn object(&mut self, fields: &mut dyn Iterator<Item = (String, Go, &Json)>) {
        self.text.push('{');
        for (position, (name, go, value)) in fields.enumerate() {
            self.text += if position > 0 { "," } else { "" };
            self.text += &marshal(&name.into());
            self.text.push(':');
            self.value(go, value);
        }
        self.text.push('}');
    }
}

fn is_empty(value: &Json) -> bool {
    value.as_array().is_some_and(Vec::is_empty)
        || value.as_object().is_some_and(serde_json::Map::is_empty)
}
