//! The type of a JSON Schema or an OpenAPI schema.
//!
//! A CRD's schema has a reader of its own, which must refuse and hide what the API server does. Here
//! any dialect is taken, and what says no single type is `dyn`.

use std::collections::{BTreeMap, HashMap};

use kcel_value::Type;
use serde_json::Value as Json;

/// Schemas inside schemas, counting each `$ref`.
const MAX_DEPTH: usize = 128;

/// Objects are named by their place below `name`, or by the `$ref` that leads to them.
pub fn type_of_schema(name: &str, schema: &Json) -> Result<Type, String> {
    Reader::new(schema).root("#", name)
}

/// The type of what a `$ref` would name in `document`.
pub fn type_of_reference(document: &Json, reference: &str) -> Result<Type, String> {
    Reader::new(document).root(reference, name_of(reference))
}

/// What a schema says of a type, if it says anything.
type Read = Result<Option<Found>, String>;

#[derive(Clone)]
struct Found {
    ty: Type,
    is_nullable: bool,
}

impl Default for Found {
    fn default() -> Self {
        Self { ty: Type::Dyn, is_nullable: false }
    }
}

impl Found {
    /// Null is absence only in a field. Elsewhere `dyn` alone can hold it.
    fn of_value(self) -> Type {
        if self.is_nullable { Type::Dyn } else { self.ty }
    }
}

struct Reader<'d> {
    document: &'d Json,
    /// By JSON pointer. One that is still being read is `dyn`, since no type can hold itself.
    referred: HashMap<String, Option<Found>>,
    depth: usize,
}

impl<'d> Reader<'d> {
    fn new(document: &'d Json) -> Self {
        Self { document, referred: HashMap::new(), depth: 0 }
    }

    fn root(mut self, reference: &str, name: &str) -> Result<Type, String> {
        Ok(self.referred(reference, name)?.unwrap_or_default().of_value())
    }

    fn referred(&mut self, reference: &str, name: &str) -> Read {
        if let Some(known) = self.referred.get(reference) {
            return Ok(known.clone());
        }
        let pointer = reference.strip_prefix('#');
        let schema = pointer.and_then(|pointer| self.document.pointer(pointer));
        let schema =
            schema.ok_or_else(|| format!("{reference:?} names no schema of this document"))?;
        self.referred.insert(reference.to_owned(), Some(Found::default()));
        let found = self.schema(schema, name, reference)?;
        self.referred.insert(reference.to_owned(), found.clone());
        Ok(found)
    }

    /// `at` is where the schema is, for errors.
    fn schema(&mut self, schema: &Json, name: &str, at: &str) -> Read {
        match schema {
            Json::Bool(_) => return Ok(None),
            Json::Object(_) if self.depth < MAX_DEPTH => self.depth += 1,
            Json::Object(_) => {
                return Err(format!("the schema is nested more than {MAX_DEPTH} deep"));
            }
            other => return Err(format!("{at}: expected a schema, found {other}")),
        }
        // Each of these holds for the value.
        let mut all = Vec::from_iter(self.own(schema, name, at)?);
        if let Some(reference) = schema.get("$ref") {
            let reference =
                reference.as_str().ok_or_else(|| format!("{at}/$ref: expected a string"))?;
            all.extend(self.referred(reference, name_of(reference))?);
        }
        all.extend(self.members(schema, "allOf", name, at)?.into_iter().flatten());
        for keyword in ["anyOf", "oneOf"] {
            all.extend(either(self.members(schema, keyword, name, at)?));
        }
        self.depth -= 1;
        let is_nullable = schema["nullable"] == true;
        let found = all.into_iter().reduce(|first, second| both(first, second, name));
        Ok(found.map(|found| Found { is_nullable: found.is_nullable || is_nullable, ..found }))
    }

    fn members(
        &mut self,
        schema: &Json,
        keyword: &str,
        name: &str,
        at: &str,
    ) -> Result<Vec<Option<Found>>, String> {
        let Some(members) = schema.get(keyword) else { return Ok(Vec::new()) };
        let members =
            members.as_array().ok_or_else(|| format!("{at}/{keyword}: expected a list"))?;
        let is_choice =
            keyword != "allOf" && members.iter().filter(|it| it["type"] != "null").count() > 1;
        let read = |(index, member)| {
            let name = if is_choice { &format!("{name}.@{index}") } else { name };
            self.schema(member, name, &format!("{at}/{keyword}/{index}"))
        };
        members.iter().enumerate().map(read).collect()
    }

    /// What the schema's own keywords say.
    fn own(&mut self, schema: &Json, name: &str, at: &str) -> Read {
        if schema["x-kubernetes-int-or-string"] == true || schema["format"] == "int-or-string" {
            return Ok(Some(Found::default()));
        }
        let mut kinds: Vec<&str> = match &schema["type"] {
            Json::Null => implied_kinds(schema),
            Json::Array(kinds) => {
                kinds.iter().map(|kind| kind.as_str().unwrap_or_default()).collect()
            }
            kind => vec![kind.as_str().unwrap_or_default()],
        };
        kinds.sort_unstable();
        kinds.dedup();
        let read = |kind| {
            let ty = self.of_kind(kind, schema, name, at)?;
            Ok(Some(Found { is_nullable: ty == Type::Null, ty }))
        };
        Ok(either(kinds.into_iter().map(read).collect::<Result<_, String>>()?))
    }

    fn of_kind(&mut self, kind: &str, schema: &Json, name: &str, at: &str) -> Result<Type, String> {
        let mut part = |keyword: &str, step: &str| match &schema[keyword] {
            // A list of `items` describes a tuple.
            Json::Null | Json::Array(_) => Ok(Type::Dyn),
            part => (self.schema(part, &format!("{name}.{step}"), &format!("{at}/{keyword}")))
                .map(|found| found.unwrap_or_default().of_value()),
        };
        let has = |keyword| schema.get(keyword).is_some();
        Ok(match (kind, schema["format"].as_str().unwrap_or_default()) {
            ("null", _) => Type::Null,
            ("boolean", _) => Type::Bool,
            ("integer", _) => Type::Int,
            ("number", _) => Type::Double,
            ("string", "date" | "date-time") => Type::Timestamp,
            ("string", "duration") => Type::Duration,
            ("string", format) if format == "byte" || schema["contentEncoding"] == "base64" => {
                Type::Bytes
            }
            ("string", _) => Type::String,
            ("array", _) if has("prefixItems") => Type::list(Type::Dyn),
            ("array", _) => Type::list(part("items", "@idx")?),
            ("object", _) if has("patternProperties") => untyped_map(),
            ("object", _) if !has("properties") => {
                Type::map(Type::String, part("additionalProperties", "@elem")?)
            }
            ("object", _) if schema["additionalProperties"].is_object() => untyped_map(),
            ("object", _) => self.object(&schema["properties"], name, at)?,
            _ => return Err(format!("{at}/type: {} is not a type of JSON Schema", schema["type"])),
        })
    }

    fn object(&mut self, properties: &Json, name: &str, at: &str) -> Result<Type, String> {
        let properties =
            properties.as_object().ok_or_else(|| format!("{at}/properties: expected an object"))?;
        let mut fields = Vec::new();
        for (field, schema) in properties {
            let found = self.schema(
                schema,
                &format!("{name}.{field}"),
                &format!("{at}/properties/{field}"),
            )?;
            fields.push((field, found.unwrap_or_default().ty));
        }
        Ok(Type::object(name, fields))
    }
}

/// The name of the type that a `$ref` leads to.
fn name_of(reference: &str) -> &str {
    const HOMES: [&str; 3] = ["#/$defs/", "#/definitions/", "#/components/schemas/"];
    HOMES.iter().find_map(|home| reference.strip_prefix(home)).unwrap_or(reference)
}

fn untyped_map() -> Type {
    Type::map(Type::String, Type::Dyn)
}

/// For a schema without `type`.
fn implied_kinds(schema: &Json) -> Vec<&'static str> {
    let kind_of = |value: &Json| match value {
        Json::Null => "null",
        Json::Bool(_) => "boolean",
        Json::Number(number) if number.is_i64() => "integer",
        Json::Number(_) => "number",
        Json::String(_) => "string",
        Json::Array(_) => "array",
        Json::Object(_) => "object",
    };
    let listed = schema["enum"].as_array().into_iter().flatten().chain(schema.get("const"));
    let structure = [("properties", "object"), ("items", "array")].into_iter();
    let structure = structure.filter_map(|(keyword, kind)| schema.get(keyword).map(|_| kind));
    listed.map(kind_of).chain(structure).collect()
}

/// The type of a value that fits one of several schemas.
fn either(choices: Vec<Option<Found>>) -> Option<Found> {
    choices.into_iter().collect::<Option<Vec<_>>>()?.into_iter().reduce(|first, second| Found {
        is_nullable: first.is_nullable || second.is_nullable,
        ty: match (first.ty, second.ty) {
            (Type::Null, ty) | (ty, Type::Null) => ty,
            (first, second) if first == second => first,
            _ => Type::Dyn,
        },
    })
}

/// The type of a value that fits two schemas.
fn both(first: Found, second: Found, name: &str) -> Found {
    let is_nullable = [&first, &second].iter().all(|it| it.is_nullable || it.ty == Type::Dyn);
    let ty = match (first.ty, second.ty) {
        (Type::Object(first), Type::Object(second)) => {
            let mut fields = BTreeMap::from_iter(first.fields.entries());
            for (field, ty) in second.fields.entries() {
                let known = fields.entry(field).or_insert(ty);
                *known = if is_vague(known) { ty } else { known };
            }
            Type::object(name, fields.into_iter().map(|(field, ty)| (field, ty.clone())))
        }
        (first, second) if is_vague(&first) && second != Type::Dyn => second,
        (first, _) => first,
    };
    Found { ty, is_nullable }
}

fn is_vague(ty: &Type) -> bool {
    [Type::Dyn, untyped_map(), Type::list(Type::Dyn)].contains(ty)
}
