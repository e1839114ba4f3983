//! Building values for a schema.

use std::collections::HashMap;
use std::marker::PhantomData;

use fastrand::Rng;
use kcel_openapi::Schema;
use kcel_value::Release;
use serde_json::{Map, Value as Json, json};

use crate::hints::Literals;
use crate::node::{children, schema_at, weight};
use crate::{keywords, number};

/// The [weight] of the largest collection that is built.
pub(crate) const MAX_WEIGHT: usize = 20_000;
/// How many values are drawn in looking for one that a node's keywords admit.
const DRAWS: usize = 12;
/// How many values are remembered for a node.
const MAX_SEEN: usize = 64;

pub struct Generator<'s> {
    pub rng: Rng,
    release: Release,
    /// Whether values keep to their node's keywords where they can.
    pub(crate) conforms: bool,
    /// By the address of their node, which built-in kinds share where they share a type.
    seen: HashMap<*const Schema, Vec<Json>>,
    schemas: PhantomData<&'s Schema>,
}

impl<'s> Generator<'s> {
    /// One whose values keep to the schema's keywords, so that rules are what decides.
    pub fn conforming(seed: u64, release: Release) -> Self {
        let (rng, seen) = (Rng::with_seed(seed), HashMap::new());
        Self { rng, release, conforms: true, seen, schemas: PhantomData }
    }

    /// One whose values have the right types, and may break any other keyword.
    pub fn unruly(seed: u64) -> Self {
        Self { conforms: false, ..Self::conforming(seed, Release::default()) }
    }

    /// Keeps the parts of a value, to put into others.
    pub fn learn(&mut self, value: &Json, schema: &'s Schema) {
        for (segment, part) in children(value) {
            let Some(schema) = schema_at(schema, &[segment]) else { continue };
            let seen = self.seen.entry(schema).or_default();
            if !seen.contains(part) {
                let replaced = if seen.len() < MAX_SEEN {
                    seen.len()..seen.len()
                } else {
                    let index = self.rng.usize(..MAX_SEEN);
                    index..index + 1
                };
                seen.splice(replaced, [part.clone()]);
            }
            self.learn(part, schema);
        }
    }

    fn seen(&self, schema: &Schema) -> &[Json] {
        self.seen.get(&std::ptr::from_ref(schema)).map_or(&[], Vec::as_slice)
    }

    pub(crate) fn admits(&self, schema: &Schema, value: &Json) -> bool {
        keywords::admit(schema, value, self.release)
    }

    /// A value from `draw`: if it can, one that the node's keywords admit.
    pub(crate) fn drawn(
        &mut self,
        schema: &Schema,
        mut draw: impl FnMut(&mut Self) -> Json,
    ) -> Json {
        let mut value = draw(self);
        for _ in 1..DRAWS {
            if !self.conforms || self.admits(schema, &value) {
                break;
            }
            value = draw(self);
        }
        value
    }

    /// A small value to start from: the smallest that was learnt, or else the simplest.
    pub fn small(&mut self, schema: &Schema) -> Json {
        let smallest = self.seen(schema).iter().min_by_key(|value| weight(value)).cloned();
        smallest.unwrap_or_else(|| self.simplest(schema))
    }

    /// A value with only what the keywords require.
    pub(crate) fn simplest(&mut self, schema: &Schema) -> Json {
        let mut options = schema.allowed.clone();
        options.sort_by_key(|value| value == "");
        match schema.type_name.as_str() {
            _ if !options.is_empty() => {}
            "boolean" => return false.into(),
            "array" => return self.resized(Vec::new(), least(schema.min_items), schema),
            "integer" | "number" => options.extend(number::plain(schema)),
            _ if schema.int_or_string => options.extend(number::plain(schema)),
            "string" => {
                let member =
                    schema.one_of.iter().chain(&schema.any_of).chain(&schema.all_of).next();
                options.extend(member.and_then(|member| member.allowed.first().cloned()));
                for source in member.into_iter().chain([schema]) {
                    options.extend(self.plain_texts(source).into_iter().map(Json::from));
                }
            }
            _ => {
                let member = schema.one_of.first().or(schema.any_of.first());
                return self.object(schema, member, &mut |_| false, Self::small);
            }
        }
        let admitted = options.into_iter().find(|value| self.admits(schema, value));
        admitted.unwrap_or_else(|| {
            self.drawn(schema, |own| own.scalar(None, schema, &Literals::default()))
        })
    }

    /// A random value. `depth` is how far it is inside another that is being built.
    pub(crate) fn random(&mut self, schema: &Schema, literals: &Literals, depth: usize) -> Json {
        let seen = self.seen.get(&std::ptr::from_ref(schema));
        if let Some(seen) =
            seen.filter(|_| self.rng.u8(..10) < if literals.is_empty() { 5 } else { 1 })
        {
            return self.rng.choice(seen).cloned().unwrap_or_default();
        }
        if schema.nullable && self.conforms && self.rng.u8(..20) == 0 {
            return Json::Null;
        }
        match schema.type_name.as_str() {
            "array" => {
                let Some(items) = &schema.items else { return json!([]) };
                let count = self.rng.usize(..if depth < 3 { 3 } else { 2 });
                let items = (0..count).map(|_| self.random(items, literals, depth + 1)).collect();
                self.resized(items, count.max(least(schema.min_items)), schema)
            }
            "object" => {
                let members =
                    if schema.one_of.is_empty() { &schema.any_of } else { &schema.one_of };
                let (member, mut rng) = (self.rng.choice(members), self.rng.fork());
                let is_added = &mut |among| depth < 3 && rng.usize(..=among) < 2;
                let mut value = self.object(schema, member, is_added, |own, schema| {
                    match own.conforms && own.rng.bool() {
                        true => own.small(schema),
                        false => own.random(schema, &Literals::default(), depth + 1),
                    }
                });
                if let (Some(values), Some(entries)) =
                    (schema.additional_schema(), value.as_object_mut())
                {
                    for _ in 0..self.rng.usize(..3) {
                        entries.insert(
                            self.key(None, literals),
                            self.random(values, literals, depth + 1),
                        );
                    }
                }
                value
            }
            "" if !schema.int_or_string && self.rng.u8(..4) == 0 => json!({}),
            _ => self.drawn(schema, |own| own.scalar(None, schema, literals)),
        }
    }

    pub(crate) fn key(&mut self, now: Option<&str>, literals: &Literals) -> String {
        self.text(now, &Schema::default(), literals)
    }

    /// A random scalar, which may be near `now`.
    pub(crate) fn scalar(
        &mut self,
        now: Option<&Json>,
        schema: &Schema,
        literals: &Literals,
    ) -> Json {
        if !schema.allowed.is_empty() && (self.conforms || self.rng.u8(..10) < 8) {
            let is_named = |value: &&Json| literals.texts.iter().any(|text| *value == text);
            let named: Vec<_> = schema.allowed.iter().filter(is_named).collect();
            let value = self.rng.choice(named).filter(|_| self.rng.bool());
            return value.or_else(|| self.rng.choice(&schema.allowed)).cloned().unwrap_or_default();
        }
        let members: Vec<_> =
            schema.one_of.iter().chain(&schema.any_of).chain(&schema.all_of).collect();
        let source = self.rng.choice(members).filter(|_| self.rng.bool()).unwrap_or(schema);
        let is_number = match schema.type_name.as_str() {
            _ if !source.allowed.is_empty() && !std::ptr::eq(source, schema) => {
                return self.scalar(now, source, literals);
            }
            "boolean" => {
                return now.and_then(Json::as_bool).map_or(self.rng.bool(), |now| !now).into();
            }
            "integer" | "number" => true,
            "string" if !schema.int_or_string => false,
            _ => self.rng.bool(),
        };
        match is_number {
            true => {
                number::typed(self.number(now.and_then(Json::as_f64), source, literals), schema)
            }
            false => self.text(now.and_then(Json::as_str), source, literals).into(),
        }
    }

    /// What the node and one `member` of a junctor require, and the properties that `is_added`
    /// picks, given their number.
    fn object(
        &mut self,
        schema: &Schema,
        member: Option<&Schema>,
        is_added: &mut dyn FnMut(usize) -> bool,
        mut build: impl FnMut(&mut Self, &Schema) -> Json,
    ) -> Json {
        let demanding: Vec<_> = [schema].into_iter().chain(member).chain(&schema.all_of).collect();
        let mut members = Map::new();
        for (name, property) in &schema.properties {
            let is_required = demanding.iter().any(|one| one.required.contains(name))
                && property.default.is_none()
                && (self.conforms || self.rng.u8(..10) > 0);
            if is_required || is_added(schema.properties.len()) {
                members.insert(name.clone(), build(self, property));
            }
        }
        if let Some(values) = schema.additional_schema() {
            members.extend(schema.required.iter().map(|name| (name.clone(), build(self, values))));
        }
        if schema.embedded_resource {
            members.extend([("apiVersion".into(), "v1".into()), ("kind".into(), "A".into())]);
        }
        let size = members.len().max(least(schema.min_properties));
        self.filled(members, size, schema)
    }

    /// A map or an object with `size` members, as far as its schema has them.
    pub(crate) fn filled(
        &mut self,
        mut members: Map<String, Json>,
        size: usize,
        schema: &Schema,
    ) -> Json {
        let surplus: Vec<_> = members.keys().skip(size).cloned().collect();
        surplus.iter().for_each(|name| _ = members.remove(name));
        for (name, property) in &schema.properties {
            if members.len() < size && !members.contains_key(name) {
                members.insert(name.clone(), self.small(property));
            }
        }
        if members.len() < size && schema.properties.is_empty() {
            let (stem, value) = match members.iter().next() {
                Some((key, value)) => (key.clone(), value.clone()),
                None => (
                    "a".to_owned(),
                    schema.additional_schema().map_or(1.into(), |it| self.small(it)),
                ),
            };
            let count = (size - members.len()).min(MAX_WEIGHT / weight(&value));
            members.extend((0..count).map(|number| (format!("{stem}{number}"), value.clone())));
        }
        members.into()
    }

    /// A list with `size` items. Those that are added differ, unless the schema lets them repeat.
    pub(crate) fn resized(&mut self, mut items: Vec<Json>, size: usize, schema: &Schema) -> Json {
        items.truncate(size);
        let Some(of_items) = schema.items.as_deref().filter(|_| items.len() < size) else {
            return items.into();
        };
        if items.is_empty() {
            items.push(self.small(of_items));
        }
        let must_differ =
            self.conforms && matches!(schema.list_type.as_deref(), Some("set" | "map"));
        let (last, differ) = (items[items.len() - 1].clone(), must_differ || self.rng.bool());
        for number in items.len()..size.min(MAX_WEIGHT / weight(&last)) {
            items.push(match differ {
                true => self.variant(&last, number, of_items, &schema.list_map_keys),
                false => last.clone(),
            });
        }
        items.into()
    }

    /// The `number`th of many values like this one. Of an object, `keys` differ, or else all that it has.
    fn variant(&mut self, value: &Json, number: usize, schema: &Schema, keys: &[String]) -> Json {
        let numbered = match value {
            _ if !schema.allowed.is_empty() => {
                vec![schema.allowed[number % schema.allowed.len()].clone()]
            }
            Json::String(text) => {
                let letters: String = number
                    .to_string()
                    .bytes()
                    .map(|digit| char::from(digit - b'0' + b'a'))
                    .collect();
                vec![format!("{text}{number}").into(), format!("{text}{letters}").into()]
            }
            Json::Number(now) => {
                vec![number::typed(now.as_f64().unwrap_or_default() + number as f64, schema)]
            }
            Json::Object(members) => {
                let vary = |(name, member): (&String, &Json)| {
                    let is_key = |it: &&Schema| {
                        keys.contains(name) || keys.is_empty() && it.allowed.is_empty()
                    };
                    let property = schema.property(name).filter(is_key);
                    (
                        name.clone(),
                        property.map_or(member.clone(), |it| self.variant(member, number, it, &[])),
                    )
                };
                return Json::Object(members.iter().map(vary).collect());
            }
            _ => return value.clone(),
        };
        let admitted = numbered.into_iter().find(|value| self.admits(schema, value));
        admitted.unwrap_or_else(|| {
            self.drawn(schema, |own| own.scalar(Some(value), schema, &Literals::default()))
        })
    }
}

fn least(bound: Option<i64>) -> usize {
    bound.unwrap_or(0).max(0) as usize
}
