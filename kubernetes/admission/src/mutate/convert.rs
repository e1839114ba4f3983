//! From the result of a mutation's expression to its patch.
//!
//! The server converts through Go's native values, and until 1.37 only one level at a time. What it
//! leaves unconverted is a wrong type to the merge.

use std::cell::OnceCell;
use std::collections::HashSet;

use base64::prelude::{BASE64_STANDARD, Engine};
use kcel_libs::go::{Float, Printed, Quoted, Rfc3339};
use kcel_patch::json_patch::Operation;
use kcel_patch::merge::{foreign, foreign_type, nil_list};
use kcel_status::{Behaviour, go_type, to_json};
use kcel_value::{Arena, Kind, Map, Release, Value, View};
use serde_json::Value as Json;

use super::language::{JSON_PATCH, OBJECT, Origin, Origins, address};
use super::subject::{Failure, too_large};
use crate::policy::{Expression, Inputs};

/// The most that a result may take, with each part counted as often as it occurs.
const MOST_BYTES: usize = 16 << 20;
/// A double holds every integer up to this.
const LARGEST_EXACT: u64 = (1 << 53) - 1;

pub(super) struct Converter<'c, 'a> {
    origins: &'c Origins,
    inputs: &'c Inputs<'a>,
    /// The addresses of their lists and maps.
    input_parts: OnceCell<HashSet<usize>>,
    is_deep: bool,
    arena: &'a Arena,
}

impl<'c, 'a> Converter<'c, 'a> {
    pub fn new(
        origins: &'c Origins,
        inputs: &'c Inputs<'a>,
        release: Release,
        arena: &'a Arena,
    ) -> Self {
        let is_deep = Behaviour::of(release).converts_nested_literals;
        Self { origins, inputs, input_parts: OnceCell::new(), is_deep, arena }
    }

    pub fn apply_configuration(&self, result: Value<'a>) -> Result<Value<'a>, Failure> {
        room_after(result, MOST_BYTES, 0).ok_or_else(too_large)?;
        let Some(fields) = object_fields(result) else {
            let found = result.type_name();
            return Err(format!(
                "unsupported return type from ApplyConfiguration expression: {found}"
            )
            .into());
        };
        self.check_names(result)?;
        self.object(fields).map_err(|_| "invalid return type: *dynamic.ObjectVal".to_owned().into())
    }

    pub fn json_patch(
        &self,
        result: Value<'a>,
        expression: &Expression,
    ) -> Result<Vec<Operation<'a>>, Failure> {
        const MISMATCH: &str = "type mismatch: JSONPatchType.expression should evaluate to array";
        room_after(result, MOST_BYTES, 0).ok_or_else(too_large)?;
        let items = result.as_items().ok_or_else(|| MISMATCH.to_owned())?;
        let operation = |&item: &Value<'a>| {
            if item.literal_type() != Some(JSON_PATCH) {
                return Err(Failure::Invalid(format!(
                    "{MISMATCH} of JSONPatch: unsupported type conversion from '{}' to \
                     *mutation.JSONPatchVal",
                    item.type_name()
                )));
            }
            let mut operation = Operation { op: "", path: "", from: "", value: None };
            for (name, field) in item.as_map().into_iter().flat_map(named) {
                let text = match name {
                    "op" => &mut operation.op,
                    "path" => &mut operation.path,
                    "from" => &mut operation.from,
                    "value" => {
                        operation.value = Some(self.patch_value(field)?);
                        continue;
                    }
                    _ => {
                        let cause = format!("unexpected JSONPatchType field: {name}");
                        return Err(expression.error_text(&cause).into());
                    }
                };
                *text = field.as_str().ok_or_else(|| {
                    let found = self.native(field);
                    let found = foreign_type(found).unwrap_or(go_type(found));
                    let cause = format!("unexpected type {found} for JSONPatchType '{name}' field");
                    expression.error_text(&cause)
                })?;
            }
            Ok(operation)
        };
        items.iter().map(operation).collect()
    }

    fn origin(&self, value: Value<'_>) -> Origin {
        let inputs = self.input_parts.get_or_init(|| {
            let (mut found, mut pending) = (HashSet::new(), self.inputs.to_vec());
            while let Some(part) = pending.pop() {
                found.extend(address(part));
                pending.extend(parts(part));
            }
            found
        });
        // What is empty has no address of its own.
        let is_input = address(value)
            .filter(|_| value.size() != Some(0))
            .is_some_and(|address| inputs.contains(&address));
        self.origins.of(value).unwrap_or(if is_input { Origin::Input } else { Origin::Built })
    }

    /// The name of each `Object` below this one must be its path.
    fn check_names(&self, object: Value<'_>) -> Result<(), String> {
        let mut faults = Vec::new();
        self.find_wrong_names(object, object.literal_type().unwrap_or_default(), &mut faults);
        if faults.is_empty() {
            Ok(())
        } else {
            Err(format!("type mismatch: {}", faults.join("\n")))
        }
    }

    fn find_wrong_names(&self, value: Value<'_>, path: &str, faults: &mut Vec<String>) {
        if let Some((name, fields)) = value.literal_type().zip(object_fields(value)) {
            if name != path {
                faults.push(format!(
                    "unexpected type name {}, expected {}, which matches field name path from root \
                     Object type",
                    Quoted(name),
                    Quoted(path)
                ));
            }
            for (name, field) in named(fields) {
                self.find_wrong_names(field, &format!("{path}.{name}"), faults);
            }
        } else if self.origin(unwrapped(value)) == Origin::Built {
            parts(unwrapped(value)).for_each(|part| self.find_wrong_names(part, path, faults));
        }
    }

    fn object(&self, fields: Map<'a>) -> Result<Value<'a>, String> {
        let field = |(name, field)| {
            let converted = self.field(field);
            converted
                .map(|converted| (Value::string(name), converted))
                .map_err(|why| format!("fail to convert field {}: {why}", Quoted(name)))
        };
        Ok(self.arena.map(named(fields).map(field).collect::<Result<Vec<_>, _>>()?))
    }

    /// `dynamic.convertField`.
    fn field(&self, given: Value<'a>) -> Result<Value<'a>, String> {
        let value = unwrapped(given);
        let is_opened = self.is_deep || self.origin(value) == Origin::Built;
        let part = |part| if self.is_deep { self.field(part) } else { Ok(self.native(part)) };
        match value.view() {
            View::List(list) if is_opened && list.items.is_empty() => Ok(nil_list()),
            View::List(list) if is_opened => {
                let items: Result<Vec<_>, _> = list.items.iter().copied().map(part).collect();
                Ok(self.arena.list(items?))
            }
            View::Map(map) if is_opened && value.literal_type().is_none() => {
                let entry = |(key, member): (Value<'a>, _)| match key.kind() {
                    Kind::String => Ok((key, part(member)?)),
                    _ => Err(format!("map key {} is not a string", Printed(key))),
                };
                Ok(self.arena.map(map.iter().map(entry).collect::<Result<Vec<_>, _>>()?))
            }
            _ => Ok(self.native(given)),
        }
    }

    /// `ref.Val.Value`.
    fn native(&self, value: Value<'a>) -> Value<'a> {
        if let Some(fields) = object_fields(value) {
            return self
                .object(fields)
                .unwrap_or_else(|why| foreign("*types.Err", &why, self.arena));
        }
        let go_type = match value.view() {
            View::Bool(_) | View::Int(_) | View::String(_) => return value,
            View::Double(number) if number.is_finite() => return value,
            View::Optional(inner) => return inner.map_or(Value::NULL, |inner| self.native(inner)),
            View::Null => return foreign("structpb.NullValue", "NULL_VALUE", self.arena),
            View::Map(_) if value.literal_type().is_some() => "*mutation.JSONPatchVal",
            View::List(_) | View::Map(_) => match (self.origin(value), value.kind()) {
                (Origin::Input, _) => return value,
                (Origin::Joined, _) => {
                    return self.arena.list(parts(value).map(|it| self.native(it)));
                }
                (Origin::Strings, _) => "[]string",
                (Origin::Built, Kind::List) => "[]ref.Val",
                (Origin::Built, _) => "map[ref.Val]ref.Val",
            },
            View::Bytes(bytes) => {
                return foreign("[]uint8", &BASE64_STANDARD.encode(bytes), self.arena);
            }
            View::Uint(_) => "uint64",
            View::Duration(_) => "time.Duration",
            View::Timestamp(_) => "time.Time",
            View::Opaque(opaque) if opaque.class.name == "kubernetes.Quantity" => {
                "*resource.Quantity"
            }
            View::Opaque(opaque) => opaque.class.name,
            _ => "a value with no JSON form",
        };
        let printed = match value.as_items() {
            Some(items) => {
                let items: Vec<_> = items.iter().map(|&item| Printed(item).to_string()).collect();
                format!("[{}]", items.join(" "))
            }
            None => Printed(value).to_string(),
        };
        foreign(go_type, &printed, self.arena)
    }

    fn patch_value(&self, value: Value<'a>) -> Result<Json, Failure> {
        if object_fields(value).is_some() {
            self.check_names(value)?;
        }
        self.protobuf(value, false).map_err(|failure| match failure {
            Failure::Invalid(why) => Failure::Invalid(format!(
                "JSONPath valueExpression evaluated to a type that could not marshal to JSON: {why}"
            )),
            other => other,
        })
    }

    /// The JSON of a `google.protobuf.Value`.
    fn protobuf(&self, value: Value<'a>, is_nested: bool) -> Result<Json, Failure> {
        let integer = |size: u64, number: Json| match size > LARGEST_EXACT {
            true => number.to_string().into(),
            false => number,
        };
        Ok(match value.view() {
            View::Int(number) => integer(number.unsigned_abs(), number.into()),
            View::Uint(number) => integer(number, number.into()),
            View::Double(number) if !number.is_finite() => {
                return Err(format!("invalid {} value", Float(number)).into());
            }
            View::Null | View::Bool(_) | View::Double(_) | View::String(_) => to_json(value),
            View::Bytes(bytes) => BASE64_STANDARD.encode(bytes).into(),
            View::Timestamp(time) => Rfc3339(time).to_string().into(),
            View::Duration(nanoseconds) => format!("{}s", seconds(nanoseconds)).into(),
            View::Optional(inner) => {
                let inner = inner.ok_or_else(|| "optional.none() dereference".to_owned())?;
                self.protobuf(inner, is_nested)?
            }
            View::List(list) => {
                let is_built = self.origin(value) == Origin::Built;
                let items = list.items.iter().map(|&item| self.protobuf(item, is_built));
                items.collect::<Result<_, _>>()?
            }
            View::Map(_) if value.literal_type() == Some(JSON_PATCH) => {
                return Err("cannot convert to native type: *structpb.Value".to_owned().into());
            }
            View::Map(_) if value.literal_type().is_some() && is_nested && !self.is_deep => {
                return Err(Failure::Internal(
                    "the API server panics on a list or a map of Object values as the value of a \
                     JSONPatch: write them as maps"
                        .to_owned(),
                ));
            }
            View::Map(fields) if value.literal_type().is_some() => structure(self.object(fields)?)?,
            View::Map(map) => {
                let entry = |(key, member): (Value<'a>, _)| {
                    let name = key.as_str().ok_or_else(|| {
                        format!("unsupported type conversion from '{}' to string", key.type_name())
                    })?;
                    Ok::<_, Failure>((name, self.protobuf(member, true)?))
                };
                map.iter().map(entry).collect::<Result<_, _>>()?
            }
            // Only `google.protobuf.Empty` can be written here.
            View::Message => Json::Object(Default::default()),
            View::Opaque(opaque) => {
                let name = opaque.class.name.rsplit('.').next().unwrap_or_default();
                return Err(
                    format!("type conversion error from '{name}' to '*structpb.Value'").into()
                );
            }
            _ => {
                let name = value.type_name();
                return Err(format!("type conversion not supported for '{name}'").into());
            }
        })
    }
}

/// What `structpb.NewStruct` makes of native values: every number is a double.
fn structure(value: Value<'_>) -> Result<Json, String> {
    let text = || Printed(value).to_string();
    Ok(match (value.view(), foreign_type(value)) {
        (_, Some("[]uint8")) => text().into(),
        (_, Some("uint64")) => text().parse::<f64>().unwrap_or_default().into(),
        // Protobuf puts a no-break space here, or not, by a hash of the program.
        (_, Some(other)) => return Err(format!("proto:\u{a0}invalid type: {other}")),
        (View::Int(number), _) if number.unsigned_abs() > LARGEST_EXACT => (number as f64).into(),
        (View::List(_), _) => parts(value).map(structure).collect::<Result<_, _>>()?,
        (View::Map(map), _) => {
            let members = named(map).map(|(name, member)| Ok((name, structure(member)?)));
            members.collect::<Result<_, String>>()?
        }
        _ => to_json(value),
    })
}

/// As `Duration.Seconds` has them.
fn seconds(nanoseconds: i64) -> f64 {
    (nanoseconds / 1_000_000_000) as f64 + (nanoseconds % 1_000_000_000) as f64 / 1e9
}

fn object_fields(value: Value<'_>) -> Option<Map<'_>> {
    value.as_map().filter(|_| value.literal_type().is_some_and(|name| name.starts_with(OBJECT)))
}

/// The entries whose keys are strings, which a literal's type is not.
fn named(map: Map<'_>) -> impl Iterator<Item = (&str, Value<'_>)> {
    map.iter().filter_map(|(name, value)| Some((name.as_str()?, value)))
}

fn parts(value: Value<'_>) -> impl Iterator<Item = Value<'_>> {
    let members = value.as_map().into_iter().flat_map(|map| map.iter()).map(|(_, member)| member);
    value.as_items().unwrap_or_default().iter().copied().chain(members)
}

fn unwrapped(mut value: Value<'_>) -> Value<'_> {
    while let Some(Some(inner)) = value.as_optional() {
        value = inner;
    }
    value
}

/// A value can hold one part many times over at little cost.
fn room_after(value: Value<'_>, room: usize, depth: usize) -> Option<usize> {
    let value = unwrapped(value);
    let keys = value.as_map().into_iter().flat_map(named).map(|(name, _)| name.len());
    let text = value.as_str().map(str::len).or(value.as_bytes().map(<[u8]>::len));
    let room = room.checked_sub(size_of::<Json>() + text.unwrap_or(0) + keys.sum::<usize>())?;
    (depth < kcel_document::MAX_DEPTH as usize).then_some(())?;
    parts(value).try_fold(room, |room, part| room_after(part, room, depth + 1))
}
