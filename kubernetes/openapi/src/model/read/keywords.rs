//! The keywords that hold no schema.

use kcel_status::SegmentRef;
use serde_json::Value as Json;

use super::{Pass, Read, Reader, add_named};
use crate::model::{Additional, Advisory, ComputedDefault, Rule, Schema, Variable};

impl<'r> Pass<'r, '_> {
    #[inline(never)]
    pub(super) fn plain_keyword(
        &mut self,
        schema: &mut Schema,
        keyword: &str,
        value: &'r Json,
    ) -> Read {
        let extensions = self.reader.extensions;
        match (keyword, value) {
            ("type", _) => schema.type_name = self.text(value)?,
            ("title", _) => schema.title = self.text(value)?,
            ("description", _) => schema.description = self.text(value)?,
            ("format", _) => {
                (schema.format, schema.added_formats) = (self.text(value)?, extensions)
            }
            ("pattern", _) => schema.pattern = self.text(value)?,
            ("nullable", _) => schema.nullable = self.flag(value)?,
            ("default", _) => {
                schema.default = Some(value).filter(|value| !value.is_null()).cloned()
            }
            ("enum", _) => schema.allowed = self.list(value, |_, item| Ok(item.clone()))?,
            ("minimum", _) => schema.minimum = self.optional(value, "a number", Json::as_f64)?,
            ("maximum", _) => schema.maximum = self.optional(value, "a number", Json::as_f64)?,
            ("multipleOf", _) => {
                schema.multiple_of = self.optional(value, "a number", Json::as_f64)?
            }
            ("exclusiveMinimum", _) => schema.exclusive_minimum = self.flag(value)?,
            ("exclusiveMaximum", _) => schema.exclusive_maximum = self.flag(value)?,
            ("minLength", _) => schema.min_length = self.count(value)?,
            ("maxLength", _) => schema.max_length = self.count(value)?,
            ("minItems", _) => schema.min_items = self.count(value)?,
            ("maxItems", _) => schema.max_items = self.count(value)?,
            ("minProperties", _) => schema.min_properties = self.count(value)?,
            ("maxProperties", _) => schema.max_properties = self.count(value)?,
            ("uniqueItems", _) => schema.unique_items = self.flag(value)?,
            ("required", Json::Null) => schema.required.clear(),
            ("required", _) => {
                let names = self.texts(value)?;
                schema.required.retain(|name| !names.contains(name));
                schema.advisory.required.retain(|name| !names.contains(name));
                schema.required.extend(names);
            }
            ("additionalProperties", _) => {
                let allowed = self.optional(value, "a schema or a boolean", Json::as_bool)?;
                schema.additional_properties = allowed.map(Additional::Allowed);
            }
            ("properties" | "items", Json::Null) => {}
            ("not", Json::Null) => schema.not = None,
            ("allOf", Json::Null) => schema.all_of.clear(),
            ("anyOf", Json::Null) => schema.any_of.clear(),
            ("oneOf", Json::Null) => schema.one_of.clear(),
            ("items", Json::Array(_)) => _ = schema.other.insert(keyword.to_owned(), value.clone()),
            ("properties" | "items" | "not", _) => return Err(self.expected("an object", value)),
            ("allOf" | "anyOf" | "oneOf", _) => return Err(self.expected("a list", value)),
            ("x-kubernetes-preserve-unknown-fields", _) => {
                schema.preserve_unknown_fields =
                    self.optional(value, "a boolean", Json::as_bool)?;
            }
            ("x-kubernetes-embedded-resource", _) => schema.embedded_resource = self.flag(value)?,
            ("x-kubernetes-int-or-string", _) => schema.int_or_string = self.flag(value)?,
            ("x-kubernetes-list-type", _) => schema.list_type = self.optional_text(value)?,
            ("x-kubernetes-map-type", _) => schema.map_type = self.optional_text(value)?,
            ("x-kubernetes-list-map-keys", _) => schema.list_map_keys = self.texts(value)?,
            ("x-kubernetes-validations", Json::Null) => schema.rules.clear(),
            ("x-kubernetes-validations", _) => {
                add_named(&mut schema.rules, self.list(value, Self::rule)?, |rule| &rule.name);
            }
            ("x-kcel-variables", _) if extensions => {
                add_named(&mut schema.variables, self.list(value, Self::variable)?, |variable| {
                    &variable.name
                });
            }
            ("x-kcel-defaults", _) if extensions => {
                let defaults = self.list(value, Self::computed_default)?;
                add_named(&mut schema.computed_defaults, defaults, |default| &default.field);
            }
            ("x-kcel-advisory", _) if extensions => self.advisory(&mut schema.advisory, value)?,
            ("$ref" | "definitions", _) if extensions => {}
            _ => _ = schema.other.insert(keyword.to_owned(), value.clone()),
        }
        Ok(())
    }

    fn rule(&mut self, json: &'r Json) -> Read<Rule> {
        let Reader { extensions, source, .. } = *self.reader;
        let mut rule = Rule { extensions, source, location: self.at().into(), ..Rule::default() };
        self.entries(json, |pass, key, value| {
            match key {
                "rule" => rule.rule = pass.text(value)?,
                "message" => rule.message = pass.text(value)?,
                "messageExpression" => rule.message_expression = pass.text(value)?,
                "reason" => rule.reason = pass.optional_text(value)?,
                "fieldPath" => rule.field_path = pass.text(value)?,
                "optionalOldSelf" => {
                    rule.optional_old_self = pass.optional(value, "a boolean", Json::as_bool)?
                }
                "name" if extensions => rule.name = pass.text(value)?,
                "fieldExpression" if extensions => rule.field_expression = pass.text(value)?,
                "valueExpression" if extensions => rule.value_expression = pass.text(value)?,
                "forEach" if extensions => rule.for_each = pass.text(value)?,
                "always" if extensions => rule.always = pass.flag(value)?,
                "severity" if extensions => {
                    rule.warning = match pass.text(value)?.as_str() {
                        "Warning" => true,
                        "Error" | "" => false,
                        other => {
                            return Err(
                                pass.error(format!("expected Error or Warning, found {other:?}"))
                            );
                        }
                    }
                }
                _ => _ = rule.other.insert(key.to_owned(), value.clone()),
            }
            Ok(())
        })?;
        Ok(rule)
    }

    fn variable(&mut self, json: &'r Json) -> Read<Variable> {
        let (name, expression) = self.named_expression(json, "name")?;
        Ok(Variable { name, expression, location: self.at(), source: self.reader.source })
    }

    fn computed_default(&mut self, json: &'r Json) -> Read<ComputedDefault> {
        let (field, expression) = self.named_expression(json, "field")?;
        Ok(ComputedDefault { field, expression, location: self.at(), source: self.reader.source })
    }

    fn named_expression(&mut self, json: &'r Json, name_key: &str) -> Read<(String, String)> {
        let (mut name, mut expression) = (String::new(), String::new());
        self.entries(json, |pass, key, value| {
            match key {
                "expression" => expression = pass.text(value)?,
                _ if key == name_key => name = pass.text(value)?,
                _ => return Err(pass.error(format!("expected `{name_key}` or `expression`"))),
            }
            Ok(())
        })?;
        if name.is_empty() || expression.is_empty() {
            return Err(self.error(format!("both `{name_key}` and `expression` are required")));
        }
        Ok((name, expression))
    }

    fn advisory(&mut self, advisory: &mut Advisory, json: &'r Json) -> Read {
        self.entries(json, |pass, key, value| {
            match key {
                "required" => advisory.required = pass.texts(value)?,
                "enum" => advisory.allowed = pass.flag(value)?,
                "listKeys" => advisory.list_keys = pass.flag(value)?,
                _ => return Err(pass.error("expected `required`, `enum` or `listKeys`")),
            }
            Ok(())
        })
    }

    fn entries(
        &mut self,
        json: &'r Json,
        mut read: impl FnMut(&mut Self, &str, &'r Json) -> Read,
    ) -> Read {
        let mut entries = self.object(json)?.iter();
        entries.try_for_each(|(key, value)| {
            self.inside(SegmentRef::Field(key), |pass| read(pass, key, value))
        })
    }

    fn list<T>(
        &mut self,
        json: &'r Json,
        read: impl Fn(&mut Self, &'r Json) -> Read<T>,
    ) -> Read<Vec<T>> {
        let items = self.optional(json, "a list", Json::as_array)?.into_iter().flatten();
        items
            .enumerate()
            .map(|(index, item)| self.inside(SegmentRef::Index(index), |pass| read(pass, item)))
            .collect()
    }

    fn optional<T>(
        &self,
        json: &'r Json,
        what: &str,
        cast: fn(&'r Json) -> Option<T>,
    ) -> Read<Option<T>> {
        match json {
            Json::Null => Ok(None),
            _ => cast(json).map(Some).ok_or_else(|| self.expected(what, json)),
        }
    }

    fn optional_text(&self, json: &'r Json) -> Read<Option<String>> {
        Ok(self.optional(json, "a string", Json::as_str)?.map(str::to_owned))
    }

    fn text(&self, json: &'r Json) -> Read<String> {
        Ok(self.optional_text(json)?.unwrap_or_default())
    }

    fn texts(&mut self, json: &'r Json) -> Read<Vec<String>> {
        self.list(json, |pass, item| pass.text(item))
    }

    fn flag(&self, json: &'r Json) -> Read<bool> {
        Ok(self.optional(json, "a boolean", Json::as_bool)?.unwrap_or_default())
    }

    fn count(&self, json: &'r Json) -> Read<Option<i64>> {
        self.optional(json, "an integer", Json::as_i64)
    }
}
