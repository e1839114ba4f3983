//! `json.Marshal` of the server's internal types, which is how its messages show a struct.

use serde_json::Value as Json;

use super::declared::{Form, Struct, Type};

/// What becomes of an empty list or map.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Empty {
    Kept,
    /// As in what has been stored, and for `Semantic.DeepEqual`.
    Nil,
}

/// `value` has the published names, and lacks the fields that are zero.
pub fn marshal(ty: &Type, value: &Json, empty: Empty) -> String {
    let mut printer = Printer { text: String::new(), empty };
    printer.value(ty, value, &Json::Null);
    printer.text
}

struct Printer {
    text: String,
    empty: Empty,
}

impl Printer {
    /// `owner` is the struct that has it as a field.
    fn value(&mut self, ty: &Type, value: &Json, owner: &Json) {
        match (&ty.form, value) {
            (_, Json::Null) if ty.is_pointer => self.text += "null",
            (Form::Text, Json::Null) => self.text += "\"\"",
            (Form::Bool, Json::Null) => self.text += "false",
            (Form::Int32 | Form::Int64 | Form::Float, Json::Null) => self.text += "0",
            (Form::Raw(zero), Json::Null) => self.text += zero,
            (Form::List(_) | Form::Map(_), _) if self.empty == Empty::Nil && is_empty(value) => {
                self.text += "null";
            }
            (Form::List(item), Json::Array(items)) => self.enclosed(['[', ']'], |this| {
                for one in items {
                    this.separate();
                    this.value(item, one, &Json::Null);
                }
            }),
            (Form::Map(of), Json::Object(entries)) => self.enclosed(['{', '}'], |this| {
                let mut entries: Vec<_> = entries.iter().collect();
                entries.sort_by_key(|(key, _)| *key);
                for (key, entry) in entries {
                    this.key(key).value(of, entry, &Json::Null);
                }
            }),
            (Form::Struct(of), Json::Object(_) | Json::Null) => {
                self.enclosed(['{', '}'], |this| this.fields(of, value, owner));
            }
            (Form::SchemaOr(other), _) if !value.is_null() => self.schema_or(other, value),
            _ => self.text += &kcel_status::marshal(value),
        }
    }

    fn fields(&mut self, of: &Struct, object: &Json, owner: &Json) {
        for field in of.printed_fields() {
            let value =
                field.name.strip_prefix('^').map_or(&object[field.name], |name| &owner[name]);
            let is_zero = || is_empty(value) || *value == "" || *value == 0 || *value == false;
            let is_omitted = match value {
                // A struct is shown as the default release has it, and with any newer field that is set.
                Json::Null => field.omit_empty || field.is_addition || field.since > 0,
                _ => field.omit_empty && !field.ty.is_pointer && is_zero(),
            };
            match field.ty.form {
                Form::Struct(inner) if field.is_embedded => self.fields(inner, value, object),
                _ if is_omitted => {}
                _ => self.key(&field.printed_name).value(&field.ty, value, object),
            }
        }
    }

    #[inline(never)]
    fn schema_or(&mut self, other: &Type, value: &Json) {
        let schema = Type {
            name: String::new(),
            is_pointer: true,
            form: Form::Struct(Struct::of_schemas()),
        };
        let (own, rest) =
            if value.is_object() { (value, &Json::Null) } else { (&Json::Null, value) };
        let allows = Json::Bool(*value != false);
        let fields = match &other.form {
            Form::List(item) if matches!(item.form, Form::Text) => {
                [("Schema", &schema, own), ("Property", other, rest)]
            }
            Form::List(_) => [("Schema", &schema, own), ("JSONSchemas", other, rest)],
            _ => [("Allows", other, &allows), ("Schema", &schema, own)],
        };
        self.enclosed(['{', '}'], |this| {
            for (name, ty, value) in fields {
                this.key(name).value(ty, value, &Json::Null);
            }
        });
    }

    fn enclosed(&mut self, [opening, closing]: [char; 2], print: impl FnOnce(&mut Self)) {
        self.text.push(opening);
        print(self);
        self.text.push(closing);
    }

    fn separate(&mut self) {
        if !self.text.ends_with(['[', '{']) {
            self.text.push(',');
        }
    }

    fn key(&mut self, name: &str) -> &mut Self {
        self.separate();
        self.text += &kcel_status::marshal(&name.into());
        self.text.push(':');
        self
    }
}

fn is_empty(value: &Json) -> bool {
    value.as_array().is_some_and(Vec::is_empty)
        || value.as_object().is_some_and(serde_json::Map::is_empty)
}

/// `json.Indent` by one space, of text that has none between its tokens.
pub fn indented(json: &str) -> String {
    let (mut out, mut depth, mut letters) = (String::new(), 0, json.chars().peekable());
    let new_line = |out: &mut String, depth| {
        out.push('\n');
        out.extend(std::iter::repeat_n(' ', depth));
    };
    while let Some(letter) = letters.next() {
        if matches!(letter, ']' | '}') {
            depth -= 1;
            new_line(&mut out, depth);
        }
        out.push(letter);
        match letter {
            '[' | '{' => match letters.next_if(|next| matches!(next, ']' | '}')) {
                Some(closing) => out.push(closing),
                None => {
                    depth += 1;
                    new_line(&mut out, depth);
                }
            },
            ',' => new_line(&mut out, depth),
            ':' => out.push(' '),
            '"' => {
                while let Some(inner) = letters.next().inspect(|&inner| out.push(inner)) {
                    match inner {
                        '\\' => out.extend(letters.next()),
                        '"' => break,
                        _ => {}
                    }
                }
            }
            _ => {}
        }
    }
    out
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn printed(name: &str, value: Json) -> String {
        marshal(&Type::named(name).unwrap(), &value, Empty::Kept)
    }

    #[test]
    fn internal_types_have_all_their_fields_and_meta_types_their_tags() {
        assert_eq!(
            printed(
                "policy.v1.PodDisruptionBudgetSpec",
                json!({"minAvailable": 1, "selector": {"matchLabels": {"app": "web"}}})
            ),
            r#"{"MinAvailable":1,"Selector":{"matchLabels":{"app":"web"}},"MaxUnavailable":null,"UnhealthyPodEvictionPolicy":null}"#
        );
        assert_eq!(
            printed("[]core.v1.Capabilities", json!([{"add": []}])),
            r#"[{"Add":[],"Drop":null}]"#
        );
    }

    #[test]
    fn a_template_shows_its_metadata_inline_and_its_hosts_namespaces_in_the_security_context() {
        let template = json!({"metadata": {"labels": {"a": "b"}}, "spec": {"hostPID": true, "securityContext": {}}});
        let text = printed("core.v1.PodTemplateSpec", template);
        assert!(text.starts_with(r#"{"labels":{"a":"b"},"Spec":{"Volumes":null,"#), "{text}");
        assert!(
            text.contains(r#""SecurityContext":{"HostNetwork":false,"HostPID":true,"#),
            "{text}"
        );
    }

    #[test]
    fn indenting_leaves_strings_and_empty_values_alone() {
        assert_eq!(
            indented(r#"{"a":[],"b":["{,\":\\",{}]}"#),
            "{\n \"a\": [],\n \"b\": [\n  \"{,\\\":\\\\\",\n  {}\n ]\n}"
        );
    }
}
