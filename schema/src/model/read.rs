//! Reading a schema from JSON. Keywords are laid over what a node already has, which is
//! how a `$ref` takes its siblings and a rule set amends a kind.

use std::fmt;

use serde_json::{Map, Value as Json};

use super::{Additional, Advisory, ComputedDefault, Rule, Schema, Variable, embed};
use crate::path::{Path, Segment};

/// Schemas inside schemas, counting each `$ref`. Every walk of a schema recurses this deep.
const MAX_DEPTH: usize = 250;
/// Nodes after `$ref`s are expanded.
const MAX_NODES: usize = 200_000;
/// A recursive definition is unrolled further only while it stays under both of these.
const UNROLLED_NODES: usize = 2_000;
const UNROLLED_LEVELS: usize = 16;

/// A document that is not of the shape that its kind has.
#[derive(Clone, Debug, PartialEq)]
pub struct ReadError {
    pub path: Path,
    pub message: String,
}

impl ReadError {
    pub fn new(path: Path, message: impl Into<String>) -> Self {
        Self { path, message: message.into() }
    }

    pub fn expected(path: Path, what: &str, found: &Json) -> Self {
        let found = match found {
            Json::Null => "null",
            Json::Bool(_) => "a boolean",
            Json::Number(_) => "a number",
            Json::String(_) => "a string",
            Json::Array(_) => "a list",
            Json::Object(_) => "an object",
        };
        Self::new(path, format!("expected {what}, found {found}"))
    }
}

impl fmt::Display for ReadError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.path.is_root() {
            true => f.write_str(&self.message),
            false => write!(f, "{}: {}", self.path, self.message),
        }
    }
}

impl std::error::Error for ReadError {}

/// Finds what a `$ref` names, and where that is in its document.
type Resolve<'a> = &'a dyn Fn(&str) -> Option<(&'a Json, Path)>;

/// How to read the schemas of one document.
#[derive(Clone, Copy, Default)]
pub struct Reader<'a> {
    /// Whether `$ref` and our keywords mean anything.
    pub extensions: bool,
    /// The caller's number for the document, which each rule remembers.
    pub source: usize,
    /// What a `$ref` such as `#/components/schemas/Name` points into, and its place in the
    /// document. By default, the schema being read.
    pub root: Option<(&'a Json, &'a Path)>,
    /// Asked first about each `$ref`.
    pub resolve: Option<Resolve<'a>>,
}

impl<'a> Reader<'a> {
    pub fn new(extensions: bool) -> Self {
        Self { extensions, ..Self::default() }
    }

    /// Reads `json`, which is at `at` in its document.
    pub fn read(&self, json: &Json, at: &Path) -> Result<Schema, ReadError> {
        self.amend(&Schema::default(), json, at)
    }

    /// `base` with the keywords of `json` laid over it. Properties merge by name; `required`,
    /// `allOf`, rules and variables add up, a later one replacing its namesake; any other
    /// keyword replaces the earlier, and under extensions `null` removes it.
    pub fn amend(&self, base: &Schema, json: &Json, at: &Path) -> Result<Schema, ReadError> {
        let mut best = None;
        for levels in 1.. {
            let mut pass = Pass {
                reader: self,
                root: self.root.unwrap_or((json, at)),
                at: at.clone(),
                open: Vec::new(),
                levels,
                depth: 0,
                nodes: 0,
                cut: false,
            };
            let mut schema = base.clone();
            match pass.apply(&mut schema, json) {
                Err(error) if best.is_none() => return Err(error),
                Err(_) => break,
                Ok(()) => best = Some(schema),
            }
            if !pass.cut || pass.nodes > UNROLLED_NODES || levels == UNROLLED_LEVELS {
                break;
            }
        }
        let mut schema = best.unwrap_or_default();
        if self.extensions {
            embed::settle(&mut schema);
        }
        Ok(schema)
    }
}

struct Pass<'r, 'a> {
    reader: &'r Reader<'a>,
    root: (&'r Json, &'r Path),
    at: Path,
    /// The `$ref`s being expanded, and how often one may be among them.
    open: Vec<&'r str>,
    levels: usize,
    depth: usize,
    nodes: usize,
    cut: bool,
}

type Read<T = ()> = Result<T, ReadError>;

impl<'r> Pass<'r, '_> {
    fn apply(&mut self, schema: &mut Schema, json: &'r Json) -> Read {
        if json.is_null() {
            return Ok(());
        }
        let keywords = self.object(json)?;
        self.depth += 1;
        self.nodes += 1;
        if self.depth > MAX_DEPTH {
            return Err(self.error(format!("the schema is nested more than {MAX_DEPTH} deep")));
        } else if self.nodes > MAX_NODES {
            return Err(self.error(format!("the schema has more than {MAX_NODES} nodes")));
        }
        if self.reader.extensions {
            self.inherit(schema, keywords)?;
        }
        for (keyword, value) in keywords {
            self.inside(Segment::Field(keyword.clone()), |pass| {
                pass.keyword(schema, keyword, value)
            })?;
        }
        self.depth -= 1;
        Ok(())
    }

    /// Lays down what the node's own keywords go over: its `$ref`, and those in its `allOf`.
    fn inherit(&mut self, schema: &mut Schema, keywords: &'r Map<String, Json>) -> Read {
        if let Some(reference) = keywords.get("$ref") {
            self.inside(Segment::Field("$ref".into()), |pass| pass.expand(schema, reference))?;
        }
        let Some(Json::Array(members)) = keywords.get("allOf") else { return Ok(()) };
        self.inside(Segment::Field("allOf".into()), |pass| {
            let mut embedded =
                members.iter().enumerate().filter(|(_, member)| is_reference(member));
            embedded.try_for_each(|(index, member)| {
                pass.inside(Segment::Index(index), |pass| pass.apply(schema, member))
            })
        })
    }

    fn expand(&mut self, schema: &mut Schema, reference: &'r Json) -> Read {
        let name = reference.as_str().ok_or_else(|| self.expected("a string", reference))?;
        if self.open.iter().filter(|open| **open == name).count() >= self.levels {
            self.cut = true;
            schema.truncated = true;
            schema.preserve_unknown_fields = Some(true);
            return Ok(());
        }
        let found =
            self.reader.resolve.and_then(|resolve| resolve(name)).or_else(|| self.point(name));
        let (target, place) =
            found.ok_or_else(|| self.error(format!("{name:?} names no schema")))?;
        self.open.push(name);
        let here = std::mem::replace(&mut self.at, place);
        self.apply(schema, target)?;
        self.at = here;
        self.open.pop();
        Ok(())
    }

    fn point(&self, reference: &str) -> Option<(&'r Json, Path)> {
        let pointer = reference.strip_prefix('#')?;
        let steps = pointer.split('/').skip(1);
        let steps = steps.map(|step| Segment::Field(step.replace("~1", "/").replace("~0", "~")));
        Some((self.root.0.pointer(pointer)?, self.root.1.join(&steps.collect())))
    }

    /// The keywords that hold schemas. The rest are apart to keep the recursion's frames small.
    fn keyword(&mut self, schema: &mut Schema, keyword: &str, value: &'r Json) -> Read {
        match (keyword, value) {
            ("properties", Json::Object(properties)) => {
                properties.iter().try_for_each(|(name, json)| {
                    let property = property(schema, name);
                    self.inside(Segment::Key(name.clone()), |pass| pass.apply(property, json))
                })
            }
            ("items", Json::Object(_)) => self.apply(boxed(&mut schema.items), value),
            ("not", Json::Object(_)) => {
                schema.not = None;
                self.apply(boxed(&mut schema.not), value)
            }
            ("additionalProperties", Json::Object(_)) => {
                let mut earlier = match schema.additional_properties.take() {
                    Some(Additional::Schema(values)) => Some(values),
                    _ => None,
                };
                self.apply(boxed(&mut earlier), value)?;
                schema.additional_properties = earlier.map(Additional::Schema);
                Ok(())
            }
            ("allOf", Json::Array(members)) => {
                self.members(&mut schema.all_of, members, self.reader.extensions)
            }
            ("anyOf" | "oneOf", Json::Array(members)) => {
                let list = if keyword == "anyOf" { &mut schema.any_of } else { &mut schema.one_of };
                list.clear();
                self.members(list, members, false)
            }
            _ => self.plain_keyword(schema, keyword, value),
        }
    }

    fn members(
        &mut self,
        list: &mut Vec<Schema>,
        members: &'r [Json],
        skip_references: bool,
    ) -> Read {
        for (index, json) in members.iter().enumerate() {
            if !(skip_references && is_reference(json)) {
                list.resize_with(list.len() + 1, Schema::default);
                let Some(member) = list.last_mut() else { continue };
                self.inside(Segment::Index(index), |pass| pass.apply(member, json))?;
            }
        }
        Ok(())
    }

    #[inline(never)]
    fn plain_keyword(&mut self, schema: &mut Schema, keyword: &str, value: &'r Json) -> Read {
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
        let mut rule = Rule { extensions, source, location: self.at.clone(), ..Rule::default() };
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
        Ok(Variable { name, expression, location: self.at.clone(), source: self.reader.source })
    }

    fn computed_default(&mut self, json: &'r Json) -> Read<ComputedDefault> {
        let (field, expression) = self.named_expression(json, "field")?;
        Ok(ComputedDefault {
            field,
            expression,
            location: self.at.clone(),
            source: self.reader.source,
        })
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

    fn inside<T>(&mut self, step: Segment, read: impl FnOnce(&mut Self) -> Read<T>) -> Read<T> {
        self.at.push(step);
        let result = read(self);
        self.at.pop();
        result
    }

    fn entries(
        &mut self,
        json: &'r Json,
        mut read: impl FnMut(&mut Self, &str, &'r Json) -> Read,
    ) -> Read {
        let mut entries = self.object(json)?.iter();
        entries.try_for_each(|(key, value)| {
            self.inside(Segment::Field(key.clone()), |pass| read(pass, key, value))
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
            .map(|(index, item)| self.inside(Segment::Index(index), |pass| read(pass, item)))
            .collect()
    }

    fn object(&self, json: &'r Json) -> Read<&'r Map<String, Json>> {
        json.as_object().ok_or_else(|| self.expected("an object", json))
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

    fn expected(&self, what: &str, found: &Json) -> ReadError {
        ReadError::expected(self.at.clone(), what, found)
    }

    fn error(&self, message: impl Into<String>) -> ReadError {
        ReadError::new(self.at.clone(), message)
    }
}

fn is_reference(json: &Json) -> bool {
    json.get("$ref").is_some()
}

// A `Schema` is large: these two build it outside the recursion's frames.
#[inline(never)]
fn property<'s>(schema: &'s mut Schema, name: &str) -> &'s mut Schema {
    schema.properties.entry(name.to_owned()).or_default()
}

#[inline(never)]
fn boxed(slot: &mut Option<Box<Schema>>) -> &mut Schema {
    slot.get_or_insert_default()
}

/// Appends each entry, or puts it in the place of an earlier one of its name.
pub(super) fn add_named<T>(list: &mut Vec<T>, added: Vec<T>, name: impl Fn(&T) -> &String) {
    for entry in added {
        let named = !name(&entry).is_empty();
        match list.iter_mut().take_while(|_| named).find(|earlier| name(earlier) == name(&entry)) {
            Some(earlier) => *earlier = entry,
            None => list.push(entry),
        }
    }
}
